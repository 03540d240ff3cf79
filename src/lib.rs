//! The `symbolon` command. It reads arguments and prints; the libraries do the work.
//!
//! To build on Symbolon, use `symbolon-runtime` or one of the crates below it.

mod commands;
mod failure;
mod input;
mod log_queue;
mod output;
mod process;
mod validator;

use std::ffi::OsString;
use std::io::Write;

use clap::Parser;

/// What the Python package shares with the command. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::commands::{canonical_form, default_action, explain_protocol};
    pub use crate::failure::Failure;
    pub use crate::input::{Input, Open, Options as ReadOptions, Source};
    pub use crate::log_queue::flush as flush_logs;
    pub use crate::process::start_logs;
    pub use crate::validator::{Compiled, Validator};
}

const EXIT_CODES: &str =
    "Exit codes: 0 yes; 1 no; 2 wrong usage or unreadable input; 3 could not tell.";

/// Contracts that agents can trust.
#[derive(Parser)]
#[command(name = "symbolon", version, after_help = EXIT_CODES)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

/// Runs the command, and gives its exit code. The first argument is the program's name.
///
/// It takes over the process's streams and signals, and exits the process on wrong usage or
/// `--help`, so call it once, as the whole of a program.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    failure::set_style();
    let code = match Cli::parse_from(arguments).command.run() {
        Ok(answer) => answer.code(),
        Err(failure) => failure.report(),
    };
    // Only a Rust program flushes this buffer as it ends.
    let _ = std::io::stdout().flush();
    code
}
