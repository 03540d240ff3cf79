//! `receipts` and `key`, and what the ledger promises of a running agent.

mod audit;
mod kitchen;
mod log;
mod once;
