//! `symbolon service`.
