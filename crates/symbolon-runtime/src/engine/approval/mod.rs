//! The approval step: a request under a rule with `approvers` waits in the ledger for a person.
//!
//! The caller's message ends there, with an answer that names the approval. Once that is decided,
//! the stored request goes through the gate and policy again, under a claim of the approval's own.
//! So it runs once, whoever comes to it first: an approver, a retry or any replica's sweep.

mod api;
mod conclude;
mod held;
mod hold;
mod notify;
mod review;
mod secrets;
mod sentence;
mod sweep;
mod view;

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use tokio::sync::{Mutex, OwnedMutexGuard};
use url::Url;

pub use self::api::{ApprovalQuery, Approvals};
pub(super) use self::held::Held;
pub(crate) use self::notify::Webhook;
pub(crate) use self::sentence::arguments as arguments_in_words;
pub use self::view::{Approval, ApprovalError, DryRun, Excerpt, Review, TextChange};
use super::run::{Run, Stop};
use super::{Asked, Authorized};
pub use crate::ledger::ApprovalState;
use crate::ledger::{Entry, NewApproval};

/// The approver who is the user of the caller's MCP host, and is asked by elicitation.
pub const HOST_USER: &str = "@host";

/// How long requests wait for approval, and how many may.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct ApprovalSettings {
    /// How long a request waits before it expires.
    pub expiry: Duration,
    /// How many of one caller's requests may wait. Anonymous callers count as one.
    pub waiting_per_caller: u32,
    /// The bytes that one caller's waiting requests may take, beyond its first.
    pub waiting_bytes_per_caller: u64,
    /// Where approvers reach the console, for links.
    pub console_url: Option<Url>,
    /// The environment variables from which this process has its services' credentials.
    pub(crate) variables: Vec<String>,
}

impl Default for ApprovalSettings {
    fn default() -> Self {
        Self {
            expiry: Duration::from_hours(24),
            // More than a person would go through, so that it stops only a runaway.
            waiting_per_caller: 100,
            waiting_bytes_per_caller: 256 << 20,
            console_url: None,
            variables: Vec::new(),
        }
    }
}

/// What the engine keeps for this step.
pub(crate) struct ApprovalStep {
    settings: ApprovalSettings,
    agent_url: Url,
    /// Where this process serves a console.
    console: Arc<OnceLock<Url>>,
    webhook: Option<Webhook>,
    /// Held from counting a caller's waiting requests until the new one is written.
    counting: Arc<Mutex<()>>,
}

impl ApprovalStep {
    pub fn configured_console(&self) -> Option<&Url> {
        self.settings.console_url.as_ref()
    }

    pub fn new(settings: ApprovalSettings, agent_url: Url, webhook: Option<Webhook>) -> Self {
        Self { settings, agent_url, console: Arc::default(), webhook, counting: Arc::default() }
    }

    /// Shares what outlives a reload.
    pub fn inherit(&mut self, previous: &Self) {
        (self.console, self.counting) = (previous.console.clone(), previous.counting.clone());
    }

    fn console(&self) -> Option<&Url> {
        self.settings.console_url.as_ref().or(self.console.get())
    }
}

/// What a run has to do with an approval.
#[expect(clippy::large_enum_variant, reason = "a run holds it in a box")]
pub(super) enum Stage {
    /// Its request is about to wait.
    Opening { approval: NewApproval, _counting: OwnedMutexGuard<()> },
    /// It ends a request that has waited.
    Closing(Held),
}

impl Run {
    /// Lets the call go on if it needs no approval or has one, and otherwise has it wait.
    pub(super) async fn approve(
        &mut self,
        call: &mut Authorized,
        asked: Option<Asked>,
    ) -> Result<(), Stop> {
        match (self.approval.is_some(), asked) {
            (true, _) => Ok(self.check_approved(call)?),
            (false, Some(asked)) if call.must_wait() => {
                Err(Box::pin(self.hold(call, asked)).await?.into())
            }
            _ => Ok(()),
        }
    }

    /// Adds what opens or closes the approval, so that it is written with the receipt.
    pub(super) fn with_approval(&self, entry: Entry) -> Entry {
        match self.approval.as_deref() {
            None => entry,
            Some(Stage::Opening { approval, .. }) => entry.opening(approval.clone()),
            Some(Stage::Closing(held)) => entry.closing(&held.row),
        }
    }

    /// What follows once that entry is in the ledger.
    pub(super) fn approval_recorded(&mut self) {
        match self.approval.take().map(|stage| *stage) {
            None => {}
            Some(Stage::Opening { approval, .. }) => self.engine.notify(&approval),
            Some(Stage::Closing(_)) => {
                let ledger = self.engine.ledger.clone();
                self.engine.calls.spawn(async move { ledger.flush_erased().await });
            }
        }
    }
}
