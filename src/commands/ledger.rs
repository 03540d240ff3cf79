//! `symbolon ledger`: checking, copying and shrinking an agent's ledger.

use std::path::{Path, PathBuf};
use std::time::Duration;

use chrono::{DateTime, Utc};
use serde_json::{Value, json};
use symbolon_runtime::folder::Folder;
use symbolon_runtime::ledger::{Ledger, LedgerError, Location};
use symbolon_runtime::receipt::{Period, SigningKey};

use crate::failure::{Answer, Failure, Outcome};
use crate::output::{self, Format};
use crate::process;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
    #[arg(long, value_enum, default_value_t, global = true)]
    format: Format,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Check the database, the key, every receipt's signature and the log
    Check {
        /// The agent's folder
        dir: PathBuf,
    },
    /// Copy the ledger to a new file, even while the agent runs
    Backup {
        /// The agent's folder
        dir: PathBuf,
        /// The new file [default: one named by the time, in .state/backups/]
        file: Option<PathBuf>,
    },
    /// Put a backup in the place of the ledger, which is moved aside
    Restore {
        /// The agent's folder
        dir: PathBuf,
        /// A file that `ledger backup` wrote
        file: PathBuf,
        /// Restore it even if a receipt in it is damaged, or it has had none of this agent's keys
        #[arg(long)]
        force: bool,
    },
    /// Remove old receipts now, even on a full disk; their leaves stay in the log
    Prune {
        /// The agent's folder
        dir: PathBuf,
        /// Remove those older than this, such as 30d [default: `retention` in agent.toml]
        #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
        older_than: Option<Duration>,
        /// Remove those from before this month, day or time (2027-03, 2027-03-01, RFC 3339)
        #[arg(long, value_name = "TIME", conflicts_with = "older_than")]
        before: Option<Period>,
    },
    /// Apply retention, and write the ledger anew with nothing left of what was removed
    Compact {
        /// The agent's folder
        dir: PathBuf,
    },
    /// Start afresh on purpose: the ledger is moved aside, and its message ids can run again
    Reset {
        /// The agent's folder
        dir: PathBuf,
    },
}

/// What a command has to say, to people and to programs.
struct Report {
    answer: Answer,
    text: String,
    json: Value,
}

impl Report {
    fn done(text: String, json: Value) -> Self {
        Self { answer: Answer::Yes, text, json }
    }
}

pub fn run(Args { command, format }: Args) -> Outcome {
    process::run_once(async {
        let Report { answer, text, json } = carry_out(command).await?;
        match format {
            Format::Text => output::line(text)?,
            Format::Json => output::json(&json)?,
        }
        Ok(answer)
    })
}

async fn carry_out(command: Command) -> Result<Report, Failure> {
    match command {
        Command::Check { dir } => check(&Folder::open(dir)?).await,
        Command::Backup { dir, file } => {
            with_ledger(&dir, async |folder, ledger| back_up(folder, ledger, file).await).await
        }
        Command::Prune { dir, older_than, before } => {
            with_ledger(&dir, async |folder, ledger| {
                let before = match (before, older_than.or(folder.retention())) {
                    (Some(period), _) if period.start > Utc::now() => {
                        return Err(Failure::input(IN_THE_FUTURE));
                    }
                    (Some(period), _) => period.start,
                    (None, Some(age)) => ledger.horizon(age).await?,
                    (None, None) => return Err(Failure::input(NO_AGE)),
                };
                shrink(ledger, Some(before), false).await
            })
            .await
        }
        Command::Compact { dir } => {
            with_ledger(&dir, async |folder, ledger| match folder.retention() {
                Some(age) => shrink(ledger, Some(ledger.horizon(age).await?), true).await,
                None => shrink(ledger, None, true).await,
            })
            .await
        }
        Command::Restore { dir, file, force } => {
            let folder = Folder::open(dir)?;
            if !force {
                folder.check_backup(&file).await.map_err(|error| {
                    Failure::input(format!("{error}. Nothing was replaced; see --force."))
                })?;
            }
            let moved_to = folder.restore_ledger(&file)?;
            Ok(replaced("Restored. A message from after the backup would run again.", moved_to))
        }
        Command::Reset { dir } => {
            let moved_to = Folder::open(dir)?.reset_ledger()?;
            Ok(replaced("The agent may now start on an empty ledger.", moved_to))
        }
    }
}

const IN_THE_FUTURE: &str = "--before is in the future; to remove all, give --older-than 0s";
const NO_AGE: &str = "give --older-than or --before, or set `retention` under [ledger]";

async fn with_ledger(
    dir: &Path,
    work: impl AsyncFnOnce(&Folder, &Ledger) -> Result<Report, Failure>,
) -> Result<Report, Failure> {
    let folder = Folder::open(dir)?;
    let ledger = folder.open_ledger().await?;
    let report = work(&folder, &ledger).await;
    ledger.close().await;
    report
}

/// What a check has found so far.
#[derive(Default)]
struct Findings {
    leaves: u64,
    expired: u64,
    problems: Vec<String>,
}

async fn check(folder: &Folder) -> Result<Report, Failure> {
    let mut found = Findings::default();
    let location = folder.ledger_location()?;
    let checked = async {
        let ledger = Ledger::open(&location).await?;
        let checked = examine(folder, &ledger, &mut found).await;
        ledger.close().await;
        checked
    };
    match checked.await {
        Err(damage @ LedgerError::Damaged(_)) => found.problems.push(damage.to_string()),
        other => other?,
    }
    let Findings { leaves, expired, problems } = found;
    let receipts = leaves - expired;
    let text = match problems.is_empty() {
        true => {
            format!("The ledger is intact: {receipts} receipts, and {expired} that have expired.")
        }
        false => problems.join("\n"),
    };
    let is_intact = problems.is_empty();
    let json = json!({ "intact": is_intact, "receipts": receipts, "expired": expired, "problems": problems });
    Ok(Report { answer: is_intact.into(), text, json })
}

async fn examine(
    folder: &Folder,
    ledger: &Ledger,
    found: &mut Findings,
) -> Result<(), LedgerError> {
    ledger.check_pages(true).await?;
    match folder.check_state(ledger).await {
        Err(error) if !error.is_input() => return Err(LedgerError::Read(error.to_string())),
        checked => found.problems.extend(checked.err().map(|error| error.to_string())),
    }
    let log = ledger.check_log().await?;
    (found.leaves, found.expired) = (log.leaves, log.expired);
    found.problems.extend(log.problems);
    Ok(())
}

async fn back_up(
    folder: &Folder,
    ledger: &Ledger,
    file: Option<PathBuf>,
) -> Result<Report, Failure> {
    let extension = match folder.ledger_location()? {
        Location::Postgres(_) => "dump",
        _ => "sqlite",
    };
    let name = format!("ledger-{}.{extension}", Utc::now().format("%Y%m%dT%H%M%S%.3fZ"));
    let file = match file.unwrap_or_else(|| folder.state_dir().join("backups").join(&name)) {
        folder if folder.is_dir() => folder.join(name),
        file if file.exists() => {
            return Err(Failure::input(format!("{} exists already", file.display())));
        }
        file => file,
    };
    ledger.back_up(&file).await?;
    let (file, key) = (file.display().to_string(), folder.signing_key_path());
    let (private, public) = (key.display(), SigningKey::public_file(&key));
    let mut text =
        format!("Wrote {file}. It holds no key, so keep {private} and {} too.", public.display());
    // Otherwise every backup could be of a damaged ledger, and nobody know until one is needed.
    let problems = match ledger.check_log().await {
        Err(damage @ LedgerError::Damaged(_)) => vec![damage.to_string()],
        checked => checked?.problems,
    };
    if let Some(problem) = problems.first() {
        text += &format!("\nKeep your older backups, since this one is not intact: {problem}");
    }
    let json = json!({ "file": file, "problems": problems });
    Ok(Report { answer: problems.is_empty().into(), text, json })
}

async fn shrink(
    ledger: &Ledger,
    before: Option<DateTime<Utc>>,
    rewrites: bool,
) -> Result<Report, Failure> {
    let bytes_before = ledger.bytes().await?;
    let (mut removed, mut text) = (0, String::new());
    if let Some(before) = before {
        removed = ledger.prune(before).await?;
        text = format!("Removed {removed} receipts from before {}. ", before.format("%FT%TZ"));
    }
    let is_rewritten = rewrites && ledger.compact().await?;
    if rewrites && !is_rewritten {
        output::note("warning: the disk has too little room to write the ledger anew");
    }
    let bytes = ledger.bytes().await?;
    text += &format!("The ledger went from {bytes_before} to {bytes} bytes.");
    let json = json!({
        "removed": removed,
        "before": before,
        "rewritten": is_rewritten,
        "bytesBefore": bytes_before,
        "bytes": bytes,
    });
    Ok(Report::done(text, json))
}

fn replaced(sentence: &str, moved_to: Option<PathBuf>) -> Report {
    let moved_to = moved_to.map(|folder| folder.display().to_string());
    let moved = moved_to.as_ref().map(|folder| format!(" The old ledger is in {folder}."));
    Report::done(format!("{sentence}{}", moved.unwrap_or_default()), json!({ "movedTo": moved_to }))
}

impl From<LedgerError> for Failure {
    fn from(error: LedgerError) -> Self {
        Self::undecided(error)
    }
}
