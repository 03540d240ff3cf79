//! A request that policy allows only once a person has approved it.

use symbolon_agent::{Call, Replies, Reply};
use symbolon_protocol::{Action, Intent};

use super::Authorized;
use crate::engine::Refusal;
use crate::wire::{ErrorCode, ReplyForm};

const WOULD_WAIT: &str = "The request would wait for a person's approval.";

impl Authorized {
    pub(in crate::engine) fn request(&self) -> &Call {
        &self.call
    }

    pub(in crate::engine) fn reply_form(&self) -> ReplyForm {
        self.reply_form
    }

    pub(in crate::engine) fn must_wait(&self) -> bool {
        !self.approvers.is_empty() && !self.call.dry_run
    }

    pub(in crate::engine) fn approver_names(&self) -> Vec<String> {
        self.approvers.iter().map(|approver| approver.name.clone()).collect()
    }

    /// The dry run that is made for the approver. Its reply is not for the caller.
    pub(in crate::engine) fn as_dry_run(&self) -> Self {
        let mut call = self.call.clone();
        call.dry_run = true;
        let (engine, route, theirs) =
            (self.engine.clone(), self.route.clone(), self.theirs.clone());
        Self { engine, route, call, theirs, approvers: Vec::new(), ..*self }
    }

    /// Takes this person's approval of this version, and gives the rule that names them. There is
    /// none if policy has come to allow the request outright.
    pub(in crate::engine) fn approve(
        &mut self,
        approver: &str,
        version: Option<String>,
    ) -> Result<Option<usize>, Refusal> {
        let rule = self.approvers.iter().find(|it| it.name == approver).map(|it| it.rule);
        if rule.is_none() && !self.approvers.is_empty() {
            let sentence =
                format!("Policy no longer lets {approver} approve this, so nothing was done.");
            return Err(Refusal::new(ErrorCode::Denied, sentence));
        }
        (self.approvers, self.call.expected_version) = (Vec::new(), version);
        Ok(rule)
    }

    /// Whether a dry run says only what would be sent, and nothing of what is there.
    fn dry_run_reveals_nothing(&self) -> bool {
        !self.route.traits.is_read_only && !self.route.traits.has_private_reads
    }

    /// Whether the caller may learn why the dry run failed, such as that its target is missing.
    pub(in crate::engine) fn may_see_failure(&self) -> bool {
        let target = self.call.request.intent().and_then(Intent::target);
        let may_read = || target.is_some_and(|it| self.call.scope.allows(&Action::Read, it));
        self.dry_run_reveals_nothing() || !self.route.traits.is_read_only && may_read()
    }

    /// All that the caller can have without approval: a dry run that reveals nothing.
    pub(super) async fn call_unapproved(&self) -> Result<Replies, Refusal> {
        if !self.call.dry_run {
            return Err(Refusal::new(ErrorCode::Denied, "The request has not been approved."));
        }
        if !self.dry_run_reveals_nothing() {
            return Ok(Reply::new(format!("{WOULD_WAIT} Nothing was looked at or run.")).into());
        }
        Ok(match self.call_binding().await? {
            Replies::One(reply) => reply.with_warning(WOULD_WAIT).into(),
            stream => stream,
        })
    }
}
