//! `symbolon parse`.
