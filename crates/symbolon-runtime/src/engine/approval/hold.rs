//! Having a request wait.

use chrono::{SubsecRound, TimeDelta, Utc};
use serde_json::json;
use symbolon_agent::{Replies, Reply};
use symbolon_protocol::Action;
use symbolon_rdf::Digest;

use super::held::{Content, Record, StoredBody};
use super::{DryRun, HOST_USER, Stage, review, sentence};
use crate::engine::content::load_to_store;
use crate::engine::run::Run;
use crate::engine::{Asked, Authorized, Refusal};
use crate::ledger::NewApproval;
use crate::wire::{Body, ErrorCode, RdfPart, Status};

/// What a dry run has found.
struct Trial {
    dry_run: DryRun,
    /// Whether a receipt may keep what it says.
    is_storable: bool,
    failure: Option<Box<Status>>,
}

impl Run {
    /// Prepares the approval, which is written with the receipt, and gives the caller's answer.
    pub(super) async fn hold(
        &mut self,
        call: &Authorized,
        asked: Asked,
    ) -> Result<Refusal, Refusal> {
        let engine = self.engine.clone();
        let (route, request, limits) = (call.route(), call.request(), &engine.capacity.rdf);
        self.check_room(0).await?;
        let covers = review::covered(request, limits)?;
        let Trial { dry_run, is_storable, failure } = try_out(call).await?;
        let attachment = match &request.attachment {
            Some(attachment) => Some(load_to_store(attachment).await?),
            None => None,
        };
        let review = review::of(route, request, attachment.as_ref(), &covers, dry_run, limits);

        let id = uuid::Uuid::now_v7().to_string();
        let sentence = sentence::of(&self.caller, route, request, &review);
        let approvers = call.approver_names();
        let version = review.dry_run.version.clone().filter(|_| call.changes());
        let record = Record {
            message_id: self.trace.message_id.clone(),
            task: self.outcome.task.clone(),
            context: self.outcome.context.clone(),
            request_type: route.request_type.as_str().to_owned(),
            skill: route.name.clone(),
            target: self.trace.access.as_ref().and_then(|access| access.target.clone()),
            shown: review::for_receipt(&sentence, &review.dry_run, is_storable),
            digest: Digest::of_bytes(json!([id, sentence, review]).to_string()),
            sentence,
            caller_may_decide: self.is_from_model && approvers.iter().any(|it| it == HOST_USER),
            approvers,
            version: version.or(request.expected_version.clone()),
            variables: engine.approvals.settings.variables.clone(),
            covers,
        };
        let (words, reply_form) = (self.trace.draft.wording(), call.reply_form());
        let content = Content { body: body(asked, call), reply_form, words, failure, review };

        let requested = Utc::now().trunc_subsecs(3);
        let lifetime = TimeDelta::from_std(engine.approvals.settings.expiry).ok();
        let expires = lifetime.and_then(|lifetime| requested.checked_add_signed(lifetime));
        let is_private = route.traits.is_read_only && route.traits.has_private_reads;
        let approval = NewApproval {
            id,
            approvers: record.approvers.clone(),
            requested,
            expires: expires.ok_or_else(|| Refusal::unrecorded("its expiry is too far off"))?,
            runs_on_collection: is_private || route.action == Some(Action::Subscribe),
            record: serde_json::to_string(&record).map_err(Refusal::unrecorded)?,
            content: serde_json::to_string(&content).map_err(Refusal::unrecorded)?,
            attachment,
        };

        let counting = engine.approvals.counting.clone().lock_owned().await;
        self.check_room(approval.size()).await?;
        let answer = engine.waiting(&self.caller, &approval, &record);
        self.trace.draft.approval(&approval.id);
        self.approval = Some(Box::new(Stage::Opening { approval, _counting: counting }));
        Ok(answer)
    }

    async fn check_room(&self, more: u64) -> Result<(), Refusal> {
        let settings = &self.engine.approvals.settings;
        let (count, bytes) = self.engine.ledger.open_approvals(self.caller.name()).await?;
        let limit = if count >= u64::from(settings.waiting_per_caller) {
            format!("{} requests", settings.waiting_per_caller)
        } else if count > 0 && bytes.saturating_add(more) > settings.waiting_bytes_per_caller {
            format!("{} bytes", settings.waiting_bytes_per_caller)
        } else {
            return Ok(());
        };
        let sentence = format!(
            "The limit of {limit} waiting for approval has been hit for this caller. \
             Ask again once one has been decided or cancelled."
        );
        Err(Refusal::new(ErrorCode::Limit, sentence))
    }
}

/// A request that cannot be carried out is refused at once, unless the reason would tell the
/// caller something that it may not read. Then the approver is told, and decides whether it is.
async fn try_out(call: &Authorized) -> Result<Trial, Refusal> {
    let trial = call.as_dry_run();
    let mut refusal = match trial.call().await {
        Ok(replies) => {
            let reply = match replies {
                Replies::One(reply) => reply,
                Replies::Stream(_) => Reply::new("Events would follow."),
            };
            let is_storable = trial.may_store(&reply);
            let dry_run = review::dry_run(reply, call.route());
            return Ok(Trial { dry_run, is_storable, failure: None });
        }
        Err(refusal) => refusal,
    };
    if refusal.code.is_undecided() {
        // Nothing has run, so the same message may be sent again.
        refusal.is_transient = true;
        if !call.may_see_failure() {
            *refusal.status = Status::refusal(refusal.code, "The dry run failed. Try again.");
        }
        return Err(refusal);
    }
    if call.may_see_failure() {
        return Err(refusal);
    }
    let dry_run = DryRun {
        summary: format!("It cannot be carried out: {}", refusal.status.text),
        warnings: vec!["Approving runs nothing, and only tells the caller this.".to_owned()],
        ..DryRun::default()
    };
    Ok(Trial { dry_run, is_storable: false, failure: Some(refusal.status) })
}

/// The request as it came, under the pin that admitted it. Words are kept as what they were read
/// as, since names and translators change.
fn body(asked: Asked, call: &Authorized) -> StoredBody {
    let request = &call.request().request;
    let pin = *request.hash();
    match asked {
        Asked::Json(json) => {
            StoredBody::Json { text: json.text, protocol: json.protocol.unwrap_or(pin) }
        }
        Asked::Body(Body::Rdf(mut rdf)) => {
            rdf.protocol.get_or_insert(pin);
            StoredBody::Rdf(rdf)
        }
        Asked::Body(Body::Words(_)) => StoredBody::Rdf(RdfPart::turtle(request.to_turtle(), pin)),
    }
}
