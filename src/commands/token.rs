//! `symbolon token`.

use std::path::PathBuf;
use std::time::Duration;

use symbolon_runtime::folder::Folder;
use symbolon_runtime::server::{ExposeSecret, TokenError, TokenInfo};

use crate::failure::{Answer, Failure, Outcome};
use crate::output::{self, Format};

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

pub fn run(args: Args) -> Outcome {
    match args.command {
        Command::New { dir, caller, expires_in, format } => {
            issue(&Folder::open(dir)?, &caller, expires_in, format)?;
        }
        Command::List { dir, format } => {
            print(&Folder::open(dir)?.tokens().list().map_err(failure)?, format)?;
        }
        Command::Revoke { dir, caller_or_id, format } => {
            let revoked = Folder::open(dir)?.tokens().revoke(&caller_or_id).map_err(failure)?;
            if revoked.is_empty() {
                return Err(Failure::refused("no token has that caller or id"));
            }
            print(&revoked, format)?;
        }
    }
    Ok(Answer::Yes)
}

fn issue(folder: &Folder, caller: &str, lifetime: Duration, format: Format) -> Result<(), Failure> {
    let token = folder.tokens().issue(caller, lifetime).map_err(failure)?;
    if !folder.names_caller(caller) {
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
