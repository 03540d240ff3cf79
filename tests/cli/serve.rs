//! `symbolon serve`.
