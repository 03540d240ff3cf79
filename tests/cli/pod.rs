//! `symbolon pod`.
