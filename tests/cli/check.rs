//! `symbolon check`.
