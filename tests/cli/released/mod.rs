//! Release 0.1.0 keeps working: its stored data, its command, and its client and server.
//!
//! README.md says what is in `data/`, and how the release wrote it.

mod command;
mod comparison;
mod fixture;
mod ledger;
mod memory;
mod replay;
mod wire;
