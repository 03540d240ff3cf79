//! Receipts, their keys, and exports.

mod contents;
mod exports;
mod keys;
