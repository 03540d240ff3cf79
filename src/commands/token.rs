//! `symbolon token`.

use std::error::Error;
use std::path::PathBuf;
use std::time::Duration;

use symbolon_runtime::folder::Folder;
use symbolon_runtime::server::{ExposeSecret, SharedTokens, TokenError, TokenInfo};

use crate::failure::{Answer, Failure, Outcome};
use crate::output::{self, Format};
use crate::process;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Make a token for a caller, and print it this once
    New {
        /// The agent's folder
        dir: PathBuf,
        /// The name by which the rules in agent.toml know the caller
        caller: String,
        /// How long the token lasts, such as 12h or 30d
        #[arg(long, value_name = "TIME", default_value = "90d", value_parser = humantime::parse_duration)]
        expires_in: Duration,
        #[arg(long, value_enum, default_value_t)]
        format: Format,
    },
    /// List tokens by id, caller and expiry
    List {
        /// The agent's folder
        dir: PathBuf,
        #[arg(long, value_enum, default_value_t)]
        format: Format,
    },
    /// Revoke one token, or all of a caller's
    Revoke {
        /// The agent's folder
        dir: PathBuf,
        /// A caller's name, or a token's id from `token list`
        caller_or_id: String,
        #[arg(long, value_enum, default_value_t)]
        format: Format,
    },
}

/// An agent that runs goes on with the settings that it last loaded.
const STILL_VALID: &str =
    "No token was revoked. Mend that, or delete the token's file in .state/tokens/.";

pub fn run(args: Args) -> Outcome {
    process::run_once(async {
        match args.command {
            Command::New { dir, caller, expires_in, format } => {
                issue(&Folder::open(dir)?, &caller, expires_in, format).await?;
            }
            Command::List { dir, format } => print(&list(&Folder::open(dir)?).await?, format)?,
            Command::Revoke { dir, caller_or_id, format } => {
                let folder = Folder::open(dir)
                    .map_err(|error| Failure::input(format!("{error}\n{STILL_VALID}")))?;
                let revoked = revoke(&folder, &caller_or_id).await?;
                if revoked.is_empty() {
                    return Err(Failure::refused("no token has that caller or id"));
                }
                print(&revoked, format)?;
            }
        }
        Ok(Answer::Yes)
    })
}

/// Works on the tokens that replicas share, unless the folder has no ledger yet.
async fn in_ledger<T>(
    folder: &Folder,
    work: impl AsyncFnOnce(&SharedTokens) -> Result<T, TokenError>,
) -> Result<Option<T>, Box<dyn Error>> {
    if !folder.ledger_location()?.has_ledger() {
        return Ok(None);
    }
    let ledger = folder.open_ledger().await?;
    let done = work(&folder.shared_tokens(&ledger)).await;
    ledger.close().await;
    Ok(Some(done?))
}

async fn issue(
    folder: &Folder,
    caller: &str,
    lifetime: Duration,
    format: Format,
) -> Result<(), Failure> {
    let token = folder.tokens().issue(caller, lifetime).map_err(failure)?;
    if let Err(error) = in_ledger(folder, async |tokens| tokens.sync().await).await {
        output::note(format_args!(
            "warning: other replicas will know the token only once this folder's agent has run: {error}"
        ));
    }
    if folder.has_model() && !folder.names_caller(caller) {
        output::note(format_args!(
            "No [[allow]] rule in agent.toml names {caller}, who can use only what is public."
        ));
    }
    let token = token.expose_secret();
    match format {
        Format::Text => output::line(token),
        Format::Json => output::json(&serde_json::json!({ "caller": caller, "token": token })),
    }
}

async fn list(folder: &Folder) -> Result<Vec<TokenInfo>, Failure> {
    let shared =
        in_ledger(folder, async |tokens| tokens.list().await).await.unwrap_or_else(|error| {
            output::note(format_args!(
                "warning: only this folder's own tokens are listed: {error}"
            ));
            None
        });
    shared.map_or_else(|| folder.tokens().list().map_err(failure), Ok)
}

async fn revoke(folder: &Folder, caller_or_id: &str) -> Result<Vec<TokenInfo>, Failure> {
    let here = || folder.tokens().revoke(caller_or_id).map_err(failure);
    match in_ledger(folder, async |tokens| tokens.revoke(caller_or_id).await).await {
        Ok(Some(revoked)) => Ok(revoked),
        Ok(None) => here(),
        Err(error) => {
            here()?;
            Err(Failure::undecided(format!(
                "only this folder has revoked its own tokens of that name, so try again: {error}"
            )))
        }
    }
}

fn print(tokens: &[TokenInfo], format: Format) -> Result<(), Failure> {
    match format {
        Format::Json => output::json(&tokens),
        Format::Text => tokens.iter().try_for_each(|TokenInfo { id, caller, expires, .. }| {
            output::line(format_args!("{id}  {expires}  {caller}"))
        }),
    }
}

fn failure(error: TokenError) -> Failure {
    match error {
        TokenError::Storage { .. } => Failure::undecided(error),
        _ => Failure::input(error),
    }
}
