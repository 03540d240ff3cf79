//! `symbolon validate`.
