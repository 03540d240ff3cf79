//! `symbolon hash`.
