//! The command, run as a user runs it.
#![cfg(test)]

mod approvals;
mod ask;
mod check;
mod console;
mod hash;
mod init;
mod invoke;
mod json_adapter;
mod mcp;
mod memory;
mod model;
mod openapi;
#[cfg(unix)]
mod operation;
mod parse;
mod pod;
mod postgres;
mod protocol;
mod receipts;
mod released;
mod serve;
mod service;
mod support;
mod upstream;
mod validate;
