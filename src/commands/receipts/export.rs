//! `symbolon receipts export`.

use std::io::{self, BufWriter};
use std::path::PathBuf;
use std::pin::pin;

use futures::TryStreamExt;
use symbolon_runtime::folder::Folder;
use symbolon_runtime::ledger::{Ledger, Location, ReceiptFilter};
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
    // Only an agent that has never run may lack a key. No auditor would know a new one.
    let first = pin!(ledger.summaries(&ReceiptFilter::default())).try_next().await;
    let key = match (
        folder.ledger_location().map_err(Failure::input)?,
        first.map_err(Failure::undecided)?,
    ) {
        (Location::Folder(_), None) => SigningKey::load_or_create(folder.signing_key_path()),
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
