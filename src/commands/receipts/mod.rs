//! `symbolon receipts`: who did what, and the proof of it.

mod export;
mod filter;
mod list;
mod show;
mod source;
mod verify;

use std::path::Path;

use symbolon_runtime::folder::Folder;
use symbolon_runtime::ledger::Ledger;

use crate::failure::{Failure, Outcome};
use crate::process;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// List calls, the earliest first
    List(list::Args),
    /// Show one receipt
    Show(show::Args),
    /// Print one file with receipts, their protocols, policies and keys, and the log
    Export(export::Args),
    /// Check an export offline: its signatures, its gate verdicts, and that it is complete
    Verify(verify::Args),
}

pub fn run(args: Args) -> Outcome {
    match args.command {
        Command::List(args) if source::is_export(&args.dir) => list::of_export(&args),
        Command::Show(args) if source::is_export(&args.dir) => show::of_export(&args),
        Command::List(args) => process::run_once(with_ledger(&args.dir, async |_, ledger| {
            list::run(&args, ledger).await
        })),
        Command::Show(args) => process::run_once(with_ledger(&args.dir, async |_, ledger| {
            show::run(&args, ledger).await
        })),
        Command::Export(args) => {
            process::run_once(with_ledger(&args.dir, async |folder, ledger| {
                export::run(&args, folder, ledger).await
            }))
        }
        Command::Verify(args) => verify::run(&args),
    }
}

async fn with_ledger(dir: &Path, work: impl AsyncFnOnce(&Folder, &Ledger) -> Outcome) -> Outcome {
    let folder = Folder::open(dir).map_err(Failure::input)?;
    let ledger = folder.open_ledger().await?;
    let outcome = work(&folder, &ledger).await;
    ledger.close().await;
    outcome
}
