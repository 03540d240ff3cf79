//! What approvers do: list, look, approve and deny.

use std::sync::Arc;
use std::time::Duration;

use symbolon_rdf::Digest;
use symbolon_rdf::oxrdf::NamedNodeRef;
use url::Url;

use super::held::{Content, Held};
use super::{Approval, ApprovalError, ApprovalState, HOST_USER};
use crate::engine::{Caller, Engine, ResponseMode};
use crate::ledger::Ledger;

const LONGEST_REASON: usize = 2000;
const DEFAULT_LIMIT: u32 = 100;
const POLL: Duration = Duration::from_millis(50);

/// The requests that wait for approval in one ledger. Clones share it.
///
/// It authenticates nobody: the program says who the approver is, and shows a request only to
/// the operator or to those whom it [is for](Approval::is_for).
#[derive(Clone)]
pub struct Approvals {
    ledger: Ledger,
    engine: Option<Arc<Engine>>,
}

/// Which approvals to list.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct ApprovalQuery {
    /// Only those that name this approver. The default is everyone's.
    pub approver: Option<Caller>,
    /// Those that no longer wait, in place of those that do.
    pub decided: bool,
    /// Only those older than the one with this id, for the next page.
    pub before: Option<String>,
    /// The most to give; 100 if not given.
    pub limit: Option<u32>,
}

impl Approvals {
    /// Works on the ledger alone. Whichever agent runs on that ledger carries the decisions out.
    /// [`Agent::approvals`](crate::server::Agent::approvals) carries them out itself.
    pub fn in_ledger(ledger: Ledger) -> Self {
        Self { ledger, engine: None }
    }

    pub(crate) fn of_engine(engine: &Arc<Engine>) -> Self {
        Self { ledger: engine.ledger.clone(), engine: Some(engine.clone()) }
    }

    /// Makes the links of this agent's later requests `CONSOLE/approvals/ID`, unless its
    /// [settings](super::ApprovalSettings::console_url) name a console.
    pub fn link_to(&self, console: Url) {
        if let Some(engine) = &self.engine {
            engine.approvals.console.get_or_init(|| console);
        }
    }

    /// The approvals that match, the newest first.
    pub async fn list(&self, query: &ApprovalQuery) -> Result<Vec<Approval>, ApprovalError> {
        let approver = query.approver.as_ref();
        let name = approver.map(|approver| approver.name().unwrap_or_default());
        let limit = query.limit.unwrap_or(DEFAULT_LIMIT);
        let rows = self.ledger.approvals(name, query.decided, query.before.as_deref(), limit);
        let mut found = Vec::new();
        for row in rows.await? {
            found.push(self.view(Held::read(row)?));
        }
        found.retain(|approval| approver.is_none_or(|approver| approval.is_for(approver)));
        Ok(found)
    }

    /// One approval, with its [review](Approval::review) unless it has ended.
    pub async fn get(&self, id: &str) -> Result<Approval, ApprovalError> {
        let mut approval = self.view(self.find(id).await?);
        let content = Box::pin(self.ledger.approval_content(&approval.id)).await?;
        approval.review = content.map(|text| Content::read(&text)).transpose()?.map(|it| it.review);
        Ok(approval)
    }

    /// Approves the request whose [digest](Approval::digest) the approver was shown. Of two who
    /// decide at once, one succeeds.
    ///
    /// An agent's own handle then makes the call, which goes on if this future is dropped. Its
    /// [outcome](Approval::outcome) may still be a refusal, as when the target has changed.
    pub async fn approve(
        &self,
        approver: &Caller,
        id: &str,
        shown: &Digest,
    ) -> Result<Approval, ApprovalError> {
        let approval = self.view(self.find(id).await?);
        approval.may_decide(approver)?;
        if approval.digest != *shown {
            return Err(ApprovalError::OtherDigest);
        }
        self.decide(&approval.id, ApprovalState::Approved, approver.name(), None).await?;
        self.carry_out(id).await
    }

    /// Denies the request for good. Its caller is told the reason.
    pub async fn deny(
        &self,
        approver: &Caller,
        id: &str,
        reason: Option<&str>,
    ) -> Result<Approval, ApprovalError> {
        let approval = self.view(self.find(id).await?);
        approval.may_decide(approver)?;
        let reason = reason.map(str::trim).filter(|reason| !reason.is_empty());
        if reason.is_some_and(|reason| reason.len() > LONGEST_REASON) {
            return Err(ApprovalError::LongReason(LONGEST_REASON));
        }
        self.decide(&approval.id, ApprovalState::Denied, approver.name(), reason).await?;
        self.carry_out(id).await
    }

    /// Carries out a decision that was made elsewhere, unless an agent has or is doing so, and
    /// gives the approval as it then is. A handle [on a ledger alone](Self::in_ledger) only looks.
    pub async fn carry_out(&self, id: &str) -> Result<Approval, ApprovalError> {
        let held = self.find(id).await?;
        if let Some(engine) = self.engine.as_ref().filter(|_| held.is_due()) {
            engine.conclude(held, ResponseMode::Blocking).await?;
            return self.wait_for_end(id, engine.capacity.call_timeout).await;
        }
        Ok(self.view(held))
    }

    /// Waits up to `timeout` for some agent to carry out a decision, and gives the approval.
    pub async fn wait_for_end(
        &self,
        id: &str,
        timeout: Duration,
    ) -> Result<Approval, ApprovalError> {
        let start = tokio::time::Instant::now();
        loop {
            let held = self.find(id).await?;
            if !held.is_due() || start.elapsed() >= timeout {
                return Ok(self.view(held));
            }
            tokio::time::sleep(POLL).await;
        }
    }

    /// Records what the user of the caller's MCP host has answered to the review with this digest.
    pub(crate) async fn answer_for_host(
        &self,
        caller: &Caller,
        (id, shown): (&str, &Digest),
        is_approved: bool,
    ) -> Result<(), ApprovalError> {
        let approval = self.view(self.find(id).await?);
        if approval.caller.as_deref() != caller.name() || !approval.is_for_host_user() {
            return Err(ApprovalError::NotApprover(HOST_USER.to_owned()));
        }
        if approval.digest != *shown {
            return Err(ApprovalError::OtherDigest);
        }
        let state = if is_approved { ApprovalState::Approved } else { ApprovalState::Denied };
        self.decide(&approval.id, state, Some(HOST_USER), None).await
    }

    /// The state alone, which is cheap to poll.
    pub(crate) async fn state(&self, id: &str) -> Result<ApprovalState, ApprovalError> {
        Ok(self.find(id).await?.row.state)
    }

    async fn decide(
        &self,
        id: &str,
        state: ApprovalState,
        by: Option<&str>,
        reason: Option<&str>,
    ) -> Result<(), ApprovalError> {
        if Box::pin(self.ledger.decide_approval(id, state, by, reason)).await? {
            return Ok(());
        }
        Err(ApprovalError::Decided(self.state(id).await?))
    }

    /// The ledger's futures are large, and doors call this from deep in their stacks.
    async fn find(&self, id: &str) -> Result<Held, ApprovalError> {
        let row = Box::pin(self.ledger.approval(id)).await?;
        Ok(Held::read(row.ok_or_else(|| ApprovalError::NotFound(id.to_owned()))?)?)
    }

    /// An approver whom today's policy no longer names can neither see nor decide what waits.
    fn view(&self, held: Held) -> Approval {
        let (caller, request_type) = (held.caller(), held.record.request_type.clone());
        let mut approval = held.into_view();
        let request_type = NamedNodeRef::new_unchecked(&request_type);
        if let Some(engine) = self.engine.as_ref().filter(|_| approval.decided_by.is_none()) {
            let engine = engine.latest();
            let named = engine.policy.approvers(&caller, request_type);
            approval.approvers.retain(|name| named.contains(&name.as_str()));
        }
        approval
    }
}

impl std::fmt::Debug for Approvals {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Approvals").finish_non_exhaustive()
    }
}
