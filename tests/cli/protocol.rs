//! `symbolon protocol`.
