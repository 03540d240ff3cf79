//! `symbolon ask`.
