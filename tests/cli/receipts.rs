//! `receipts` and `key`, and what the ledger promises of a running agent.

mod audit;
pub mod kitchen;
mod log;
mod once;
