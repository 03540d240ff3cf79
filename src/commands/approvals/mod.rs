//! `symbolon approvals`: the requests that wait for a person. It decides as the caller `local`.

mod print;

use std::path::PathBuf;
use std::time::Duration;

use symbolon_rdf::Digest;
use symbolon_runtime::engine::{
    Approval, ApprovalError, ApprovalQuery, ApprovalState, Approvals, Caller,
};
use symbolon_runtime::folder::Folder;
use symbolon_runtime::ledger::Ledger;

use crate::failure::{Answer, Failure, Outcome};
use crate::output::{self, Format};
use crate::process;

/// How long a running agent has to carry a decision out, before this command starts one.
const HANDOVER: Duration = Duration::from_millis(1500);

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// List the requests that wait, the earliest first
    List {
        /// The agent's folder
        dir: PathBuf,
        /// List those that no longer wait
        #[arg(long)]
        decided: bool,
        /// How to print the list
        #[arg(long, value_enum, default_value_t)]
        format: Format,
    },
    /// Show a request, and what its dry run says
    Show(Request),
    /// Approve a request, and have it carried out
    Approve {
        #[command(flatten)]
        request: Request,
        /// Approve only if `approvals show` gave this digest
        #[arg(long)]
        digest: Option<Digest>,
    },
    /// Deny a request for good
    Deny {
        #[command(flatten)]
        request: Request,
        /// Why, for the caller and the receipt
        #[arg(long, value_name = "TEXT")]
        reason: Option<String>,
    },
}

#[derive(clap::Args)]
struct Request {
    /// The agent's folder
    dir: PathBuf,
    /// The approval's id
    id: String,
    /// How to print the request
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(Args { command }: Args) -> Outcome {
    process::start_logs("error");
    let folder = Folder::open(match &command {
        Command::List { dir, .. } => dir,
        Command::Show(request)
        | Command::Approve { request, .. }
        | Command::Deny { request, .. } => &request.dir,
    })?;
    process::run_once(async {
        let ledger = folder.open_ledger().await?;
        let outcome = command.run(&folder, &ledger).await;
        ledger.close().await;
        outcome.map(|()| Answer::Yes)
    })
}

impl Command {
    async fn run(&self, folder: &Folder, ledger: &Ledger) -> Result<(), Failure> {
        let approvals = &Approvals::in_ledger(ledger.clone());
        let local = Caller::named("local");
        let (decided, format) = match self {
            Self::List { decided, format, .. } => {
                return print::list(&list(approvals, *decided).await?, *format);
            }
            Self::Show(Request { id, format, .. }) => {
                return print::whole(&approvals.get(id.trim()).await?, *format);
            }
            Self::Approve { request, digest } => {
                let shown = approvals.get(request.id.trim()).await?;
                let digest = digest.unwrap_or(shown.digest);
                (approvals.approve(&local, &shown.id, &digest).await?, request.format)
            }
            Self::Deny { request, reason } => (
                approvals.deny(&local, request.id.trim(), reason.as_deref()).await?,
                request.format,
            ),
        };
        let ended = carry_out(folder, approvals, &decided.id).await?;
        print::decision(&ended, failure_of(&ended, ledger).await.as_deref(), format)
    }
}

async fn list(approvals: &Approvals, decided: bool) -> Result<Vec<Approval>, ApprovalError> {
    let (mut query, mut all) = (ApprovalQuery::default(), Vec::new());
    query.decided = decided;
    loop {
        let page = approvals.list(&query).await?;
        let Some(last) = page.last() else {
            all.reverse();
            return Ok(all);
        };
        query.before = Some(last.id.clone());
        all.extend(page);
    }
}

/// A running agent comes first, since it has the service's credentials and its open sessions.
async fn carry_out(folder: &Folder, approvals: &Approvals, id: &str) -> Result<Approval, Failure> {
    let approval = approvals.wait_for_end(id, HANDOVER).await?;
    let is_for_caller = approval.runs_on_collection && approval.state == ApprovalState::Approved;
    if approval.receipt.is_some() || is_for_caller {
        return Ok(approval);
    }
    // Without a credential the call would fail, and the approval be spent on it.
    let unset = approval.variables.iter().find(|name| std::env::var_os(name).is_none());
    if let Some(name) = unset.filter(|_| approval.state == ApprovalState::Approved) {
        output::note(format_args!("The decision stands, but {name} is not set here."));
        return Ok(approval);
    }
    match folder.start_in_process().await {
        Ok(local) => {
            let ended = local.agent().approvals().carry_out(id).await;
            local.agent().shutdown().await;
            Ok(ended?)
        }
        Err(error) => {
            output::note(format_args!(
                "The decision stands, but the agent cannot start here: {error}"
            ));
            Ok(approval)
        }
    }
}

/// Why an approved call did not complete, if its receipt can be read.
async fn failure_of(approval: &Approval, ledger: &Ledger) -> Option<String> {
    let id = approval.receipt.as_ref().filter(|_| approval.state == ApprovalState::Approved)?;
    ledger.receipt(id).await.ok()??.details().ok()?.error
}

impl From<ApprovalError> for Failure {
    fn from(error: ApprovalError) -> Self {
        match error {
            ApprovalError::Unavailable(_) => Self::undecided(error),
            ApprovalError::LongReason(_) => Self::input(error),
            _ => Self::refused(error),
        }
    }
}
