//! The `symbolon` command.

use std::process::ExitCode;

// The system allocator takes an eighth of a busy agent's CPU time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    symbolon::run(std::env::args_os()).into()
}
