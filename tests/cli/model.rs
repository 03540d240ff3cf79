//! `symbolon model`.
