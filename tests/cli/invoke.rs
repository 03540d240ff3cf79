//! `symbolon invoke`.
