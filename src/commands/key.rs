//! `symbolon key`: the key that signs receipts.

use std::path::PathBuf;

use symbolon_runtime::folder::Folder;
use symbolon_runtime::receipt::SigningKey;

use crate::failure::{Answer, Failure, Outcome};
use crate::output;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Make a new signing key and print its id; older public keys stay served
    New {
        /// The agent's folder
        dir: PathBuf,
    },
}

pub fn run(Args { command: Command::New { dir } }: Args) -> Outcome {
    let path = Folder::open(&dir).map_err(Failure::input)?.signing_key_path();
    let key = SigningKey::rotate(&path).map_err(Failure::input)?;
    output::line(key.public().id())?;
    output::note(format_args!(
        "The agent signs with {} from its next start. Give auditors {}.",
        path.display(),
        SigningKey::public_file(&path).display()
    ));
    Ok(Answer::Yes)
}
