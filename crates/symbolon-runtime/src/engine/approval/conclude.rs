//! Ending a request that has waited: with its call, or with the reason why there is none.

use std::sync::Arc;
use std::time::Duration;

use futures::future::{BoxFuture, FutureExt};
use symbolon_agent::Effect;

use super::held::{Content, StoredBody};
use super::{ApprovalState, Approvals, Excerpt, Held, Stage, review};
use crate::engine::record::Ending;
use crate::engine::run::{Run, Stop};
use crate::engine::{
    Asked, Authorized, Engine, EngineError, Outcome, Refusal, Response, ResponseMode, State,
    Submission,
};
use crate::ledger::Claimed;
use crate::wire::{Body, ErrorCode, JsonPart, Request, Status};

impl Engine {
    /// The approval that an outcome waits for, if it no longer does.
    pub(in crate::engine) async fn decided(
        &self,
        outcome: &Outcome,
    ) -> Result<Option<Held>, EngineError> {
        let Some(waiting) = outcome.approval() else { return Ok(None) };
        let row = Box::pin(self.ledger.approval(&waiting.id)).await?;
        row.filter(|row| row.state != ApprovalState::Waiting).map(Held::read).transpose()
    }

    /// Ends a decided request, unless another run has or is doing so.
    ///
    /// The future is boxed, since a run may watch a task, which may lead here.
    pub(super) fn conclude(
        self: &Arc<Self>,
        held: Held,
        mode: ResponseMode,
    ) -> BoxFuture<'_, Result<Option<Response>, EngineError>> {
        let concluded = async move {
            let claim = match self.ledger.claim_approval(&held.row, Duration::ZERO).await? {
                Claimed::Fresh(claim) => claim,
                Claimed::Running(_) => return Ok(None),
                // A process that died in the call has left its stand-in as the receipt.
                _ => return Ok(self.ledger.close_approval(&held.row).await.map(|()| None)?),
            };
            let submission = Submission {
                caller: held.caller(),
                message_id: held.record.message_id.clone(),
                digest: held.record.digest,
                task: None,
                context: None,
                read: Box::new(|_, _| Err(erased())),
                mode,
                permit: None,
                is_withdrawn: Box::new(|| false),
                is_from_model: false,
            };
            self.latest().start(submission, Some((claim, Box::new(held)))).await.map(Some)
        };
        concluded.boxed()
    }

    /// Runs an approved request whose result may not be stored, now that its caller asks for it.
    pub(in crate::engine) async fn collect(
        self: &Arc<Self>,
        outcome: Outcome,
    ) -> Result<Outcome, EngineError> {
        let Some(held) = self.decided(&outcome).await?.filter(Held::awaits_collection) else {
            return Ok(outcome);
        };
        let response = self.conclude(held, ResponseMode::Immediate).await?;
        Ok(response.map_or(outcome, |response| response.outcome))
    }

    /// Cancels a request if it still waits, and says whether it did.
    pub(in crate::engine) async fn withdraw(
        self: &Arc<Self>,
        id: &str,
    ) -> Result<bool, EngineError> {
        if !self.ledger.decide_approval(id, ApprovalState::Canceled, None, None).await? {
            return Ok(false);
        }
        // It is cancelled either way, and a sweep writes the receipt if this cannot.
        let ended = Approvals::of_engine(self).carry_out(id).await;
        ended.map(|_| true).map_err(|_| EngineError::LedgerUnavailable)
    }
}

impl Run {
    /// Makes this the run that ends the request, in its task and with its decision on record.
    pub(in crate::engine) fn take_over(&mut self, held: Held) {
        let Held { row, record, .. } = &held;
        (self.outcome.task, self.outcome.context) = (record.task.clone(), record.context.clone());
        let draft = self.trace.draft.approval(&row.id);
        if let Some((approver, at)) = row.decided_by.as_ref().zip(row.decided) {
            match row.state {
                ApprovalState::Denied => draft.denied_by(approver, row.reason.as_deref()),
                _ => draft.approved_by(approver),
            }
            .decided(at, &record.shown, &record.digest);
        }
        self.approval = Some(Box::new(Stage::Closing(held)));
    }

    /// The request as it was stored, in place of the message.
    pub(in crate::engine) async fn restore(&mut self) -> Result<(Asked, Request), Stop> {
        let Some(Stage::Closing(held)) = self.approval.as_deref_mut() else {
            return Err(erased().into());
        };
        // A ledger that fails here leaves the approval as it is, for the next attempt.
        let unavailable = |error| Stop::Unavailable(EngineError::from(error));
        let (ledger, id) = (&self.engine.ledger, &held.row.id);
        let content = ledger.approval_content(id).await.map_err(unavailable)?.ok_or_else(erased)?;
        let Content { body, reply_form, words, failure, review } =
            Content::read(&content).map_err(Stop::Unavailable)?;
        held.failure = failure;

        let mut request = Request::default();
        request.reply_form = reply_form;
        if let Some(Excerpt { media_type, size, digest, .. }) = review.attachment {
            self.trace.draft.request_attachment(&digest);
            // Only a call needs the content, so a request can always be ended without it.
            if held.row.state == ApprovalState::Approved {
                let restored = self.engine.stored_attachment(&self.caller, id, size, &media_type);
                request.attachment = restored.await.map_err(Stop::Unavailable)?;
            }
        }
        if let Some((words, translator)) = &words {
            self.trace.draft.words(words, Some(translator));
        }
        let asked = match body {
            StoredBody::Json { text, protocol } => Asked::Json(JsonPart::new(text).under(protocol)),
            StoredBody::Rdf(rdf) => Asked::Body(Body::Rdf(rdf)),
        };
        Ok((asked, request))
    }

    /// Stops a request that has waited and was not approved, whatever the gate now says of it.
    pub(in crate::engine) fn check_decision(&mut self) -> Result<(), Stop> {
        let Some(Stage::Closing(Held { row, .. })) = self.approval.as_deref() else {
            return Ok(());
        };
        let sentence = match row.state {
            ApprovalState::Approved => return Ok(()),
            ApprovalState::Canceled => return Err(self.withdrawn().into()),
            ApprovalState::Denied => {
                let approver = row.decided_by.as_deref().unwrap_or("an approver");
                let reason = row.reason.as_ref().map(|it| format!(" The reason: {it}"));
                let reason = reason.unwrap_or_default();
                format!("The request was denied by {approver}, and nothing was done.{reason}")
            }
            _ if row.decided_by.is_some() => {
                "The request was approved, but expired before it could be carried out.".to_owned()
            }
            _ => "The request expired before anyone approved it, and nothing was done.".to_owned(),
        };
        Err(Refusal::new(ErrorCode::Denied, sentence).into())
    }

    fn withdrawn(&mut self) -> Ending {
        let mut status = Status::new("The request was cancelled before anyone approved it.");
        status.effect = Some(Effect::NotRun);
        self.trace.lineage.fail_with("canceled", &status.text, Effect::NotRun);
        self.end(State::Canceled, Some(status))
    }

    /// Lets the call go on if it is the one that was approved, by someone whom policy still names.
    pub(super) fn check_approved(&mut self, call: &mut Authorized) -> Result<(), Refusal> {
        let Some(Stage::Closing(Held { row, record, failure })) = self.approval.as_deref() else {
            return Err(erased());
        };
        if review::covered(call.request(), &self.engine.capacity.rdf)? != record.covers {
            let sentence = "The request is no longer read as the one that was approved, so \
                nothing was done. Ask again, under a new message id.";
            return Err(Refusal::new(ErrorCode::Conflict, sentence));
        }
        let approver = row.decided_by.as_deref().unwrap_or_default();
        if let Some(rule) = call.approve(approver, record.version.clone())? {
            self.trace.draft.rule(rule);
        }
        match failure {
            Some(status) => {
                let code = status.error.unwrap_or(ErrorCode::Conflict);
                Err(Refusal { status: status.clone(), ..Refusal::new(code, "") })
            }
            None => Ok(()),
        }
    }
}

fn erased() -> Refusal {
    Refusal::new(ErrorCode::Conflict, "The request is no longer kept, so nothing was done.")
}
