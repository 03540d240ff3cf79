//! From policy's yes to the binding's call.

mod approval;
mod reply_gate;

use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use futures::FutureExt;
use serde_json::json;
use symbolon_agent::{Call, CallError, CallErrorKind, Effect, Replies, Reply, Scope};
use symbolon_protocol::{Action, Offer, PinnedProtocol};
use symbolon_rdf::Digest;
use symbolon_rdf::oxrdf::NamedNodeRef;

use super::gate::Routed;
use super::policy::{Approver, Decision, Evidence, document};
use super::{Access, Caller, Engine, Refusal, Route, Trace};
use crate::wire::{ErrorCode, ReplyForm, Request};

/// A request that policy allows and that its binding can honour: the only way to a call.
pub struct Authorized {
    engine: Arc<Engine>,
    route: Arc<Route>,
    call: Call,
    theirs: Option<PinnedProtocol>,
    pinned: bool,
    reply_form: ReplyForm,
    /// Until one of these has approved it, there is no call.
    approvers: Vec<Approver>,
}

impl Engine {
    /// Asks policy, and then the binding, whether the request may be carried out.
    pub fn authorize(
        self: &Arc<Self>,
        caller: &Caller,
        Routed { route, request, theirs, pinned }: Routed,
        Request {
            attachment,
            attachment_may_be_remark,
            dry_run,
            expected_version,
            reply_form,
            accepts_file,
            ..
        }: Request,
        trace: &mut Trace,
    ) -> Result<Authorized, Refusal> {
        let access = Access::new(&route, request.intent());
        let evidence = Evidence::Request(&request, &self.capacity.rdf);
        let approvers = self.enforce_policy(caller, &route, access, evidence, trace)?;
        if expected_version.is_some() && !route.traits.checks_versions {
            let why = format!("`{}` has no versions, so none can be required.", route.name);
            return Err(Refusal::of_call(&CallError::unsupported(why), false));
        }
        let mut call = Call::new(request);
        call.expected_version = expected_version;
        call.attachment = attachment;
        call.dry_run = dry_run;
        call.accepts_file = accepts_file && !dry_run && reply_form == ReplyForm::Rdf;
        call.spool = route.traits.streams_files.then(|| self.spool(caller));
        call.caller = caller.name().map(str::to_owned);
        call.replies_only_warn = route.replies_only_warn;
        // Anonymous callers cannot be told apart, and two of them may choose the same id.
        let content = call.request.json().filter(|_| call.caller.is_none());
        let owner =
            json!([self.iri, call.caller, route.request_type.as_str(), trace.message_id, content]);
        call.idempotency_key = Some(Digest::of_bytes(owner.to_string()).to_hex());
        let own = trace.access.as_ref().filter(|access| access.is_conditional()).cloned();
        call.scope = Arc::new(CallerScope { engine: self.clone(), caller: caller.clone(), own });
        if attachment_may_be_remark && let Some(text) = call.attachment.clone() {
            // Only the binding knows whether its action has a use for the text.
            if route.binding.check(&call).is_ok() {
                trace.draft.request_attachment(&text.digest());
            } else {
                call.attachment = None;
                trace.add_remarks([String::from_utf8_lossy(text.bytes()).into_owned()]);
            }
        }
        trace.lineage.set_input(call.input());
        route.binding.check(&call).map_err(|error| Refusal::of_call(&error, false))?;
        Ok(Authorized { engine: self.clone(), route, call, theirs, pinned, reply_form, approvers })
    }

    /// Judges a retry by today's policy.
    pub(super) fn authorize_retry(
        &self,
        caller: &Caller,
        access: Access,
        trace: &mut Trace,
    ) -> Result<(), Refusal> {
        let Some(route) = self.routes.of_type(NamedNodeRef::new_unchecked(&access.request_type))
        else {
            let sentence = "This agent no longer has the capability that the message asked for.";
            return Err(Refusal::new(ErrorCode::Denied, sentence));
        };
        trace.routed(route);
        if let Some(target) = &access.target {
            trace.draft.target(target);
        }
        self.enforce_policy(caller, route, access, Evidence::Earlier, trace).map(drop)
    }

    /// Gives those of whom one must approve the request, if it needs that.
    pub(super) fn enforce_policy(
        &self,
        caller: &Caller,
        route: &Route,
        access: Access,
        evidence: Evidence<'_>,
        trace: &mut Trace,
    ) -> Result<Vec<Approver>, Refusal> {
        // Otherwise another spelling would hide a call from whoever asks who read a resource.
        if let Some(Ok(target)) =
            access.target.as_deref().filter(|_| route.traits.is_confined).map(document)
        {
            trace.draft.target(target.as_str());
        }
        match self.policy.judge(caller, route, trace.access.insert(access), evidence) {
            Decision::Allow { rule } => {
                trace.draft.rule(rule);
                Ok(Vec::new())
            }
            Decision::Wait { approvers } => Ok(approvers),
            // Policy is asked again once the words have been through the gate.
            Decision::Unchecked { .. } if matches!(evidence, Evidence::Words) => Ok(Vec::new()),
            Decision::Unchecked { reason } => Err(Refusal::new(ErrorCode::Limit, reason)),
            Decision::Deny { nearest_rule, reason } => {
                if let Some(rule) = nearest_rule {
                    trace.draft.nearest_rule(rule);
                }
                Err(Refusal::new(ErrorCode::Denied, reason))
            }
        }
    }
}

impl Authorized {
    pub(super) fn route(&self) -> &Route {
        &self.route
    }

    pub(super) fn changes(&self) -> bool {
        !self.route.traits.is_read_only && !self.call.dry_run
    }

    pub(super) fn accepts_file(&self) -> bool {
        self.call.accepts_file
    }

    /// Whether the ledger may keep a reply's content.
    pub(super) fn may_store(&self, reply: &Reply) -> bool {
        let traits = self.route.traits;
        // A dry run shows what would be sent.
        let shows_secrets = self.route.takes_secrets && self.call.dry_run;
        let is_private = traits.has_private_reads && traits.is_read_only;
        let has_file = reply.attachment.as_ref().is_some_and(|it| it.is_in_file());
        reply.storable && !(has_file || shows_secrets || is_private)
    }

    /// What to offer a caller who did not name a protocol.
    pub(super) fn offer(&self) -> Option<&Offer> {
        self.engine.routes.offer(&self.route).filter(|_| !self.pinned)
    }

    /// Calls the binding, within the time limit.
    pub async fn call(&self) -> Result<Replies, Refusal> {
        if !self.approvers.is_empty() {
            return Box::pin(self.call_unapproved()).await;
        }
        self.call_binding().await
    }

    async fn call_binding(&self) -> Result<Replies, Refusal> {
        let timeout = self.engine.capacity.call_timeout;
        let call = AssertUnwindSafe(self.route.binding.call(&self.call)).catch_unwind();
        let unknown = |what: String| {
            Err(CallError::new(CallErrorKind::Upstream, what).with_effect(Effect::Unknown))
        };
        let replies = match tokio::time::timeout(timeout, call).await {
            Ok(Ok(replies)) => replies,
            Ok(Err(_panic)) => unknown("the capability crashed".to_owned()),
            Err(_) => unknown(format!("no answer came in {}", humantime::format_duration(timeout))),
        };
        replies.map_err(|error| self.failure(&error).at_service(&error, &self.route))
    }

    pub(super) fn failure(&self, error: &CallError) -> Refusal {
        Refusal::of_call(error, self.changes())
    }
}

/// Lets a binding ask about the members and events that it meets.
struct CallerScope {
    engine: Arc<Engine>,
    caller: Caller,
    /// The request, if a condition or an approval allows it. That holds for nothing else.
    own: Option<Access>,
}

impl Scope for CallerScope {
    fn allows(&self, action: &Action, target: NamedNodeRef<'_>) -> bool {
        let engine = self.engine.latest();
        engine.routes.of_type(action.type_iri()).is_some_and(|route| {
            let own = self.own.as_ref().and_then(|own| own.narrowed(route, target.as_str()));
            let access = own.unwrap_or_else(|| Access::to_target(route, target.as_str()));
            matches!(engine.policy.decide(&self.caller, route, &access), Decision::Allow { .. })
        })
    }
}
