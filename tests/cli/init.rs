//! `symbolon init`.
