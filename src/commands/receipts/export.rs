//! `symbolon receipts export`.

use std::io::{self, BufWriter};
use std::path::PathBuf;

use symbolon_runtime::folder::Folder;
use symbolon_runtime::ledger::{Ledger, Location};
use symbolon_runtime::receipt::{ExportError, SigningKey, export};

use super::filter::Filter;
use crate::failure::{Answer, Failure, Outcome};

#[derive(clap::Args)]
pub struct Args {
    /// The agent's folder
    pub dir: PathBuf,
    #[command(flatten)]
    filter: Filter,
}

pub async fn run(args: &Args, folder: &Folder, ledger: &Ledger) -> Outcome {
    let filter = args.filter.for_ledger()?;
    let key = match folder.ledger_location().map_err(Failure::input)? {
        Location::Folder(_) => SigningKey::load_or_create(folder.signing_key_path()),
        _ => SigningKey::load(folder.signing_key_path()),
    };
    let stdout = BufWriter::new(io::stdout().lock());
    match export(ledger, &filter, &key.map_err(Failure::input)?, stdout).await {
        Err(ExportError::Output(error)) if error.kind() == io::ErrorKind::BrokenPipe => {
            Ok(Answer::Yes)
        }
        exported => exported.map(|_| Answer::Yes).map_err(Failure::undecided),
    }
}
