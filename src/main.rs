//! The `symbolon` command. It reads arguments and prints; the libraries do the work.

mod commands;
mod failure;
mod input;
mod log_queue;
mod output;
mod process;

use std::process::ExitCode;

use clap::Parser;

// The system allocator takes an eighth of a busy agent's CPU time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const EXIT_CODES: &str =
    "Exit codes: 0 yes; 1 no; 2 wrong usage or unreadable input; 3 could not tell.";

/// Contracts that agents can trust.
#[derive(Parser)]
#[command(name = "symbolon", version, after_help = EXIT_CODES)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

fn main() -> ExitCode {
    failure::set_style();
    match Cli::parse().command.run() {
        Ok(answer) => answer.into(),
        Err(failure) => failure.report(),
    }
}
