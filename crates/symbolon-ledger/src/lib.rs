//! Signed receipts, their exports, and the ledger that runs a message once.
//!
//! [`receipt`] needs no database, so an auditor's program can check an export with
//! `default-features = false`. The feature `sql` adds the ledger, in SQLite or PostgreSQL.

pub use symbolon_log as log;

#[doc(hidden)]
pub mod private;
pub mod receipt;
#[cfg(feature = "sql")]
pub mod sql;
