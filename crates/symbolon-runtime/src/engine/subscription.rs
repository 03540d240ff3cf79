//! A stream of replies, each gated and shown as it comes.

use std::sync::Arc;
use std::time::Duration;

use futures::stream::{BoxStream, StreamExt};
use symbolon_agent::{CallError, Effect, Reply};

use super::record::Ending;
use super::run::Run;
use super::{Authorized, Identified, Kind, Refusal, State};
use crate::ledger::Claim;
use crate::wire::{self, ErrorCode, Status};

/// How many of its latest events a task holds, so that one that runs for weeks stays small.
const EVENTS_KEPT: usize = 16;
/// How long an anonymous subscription outlives its last watcher, at most.
const ABANDONED_AFTER: Duration = Duration::from_secs(30);

/// How long a quiet subscription outlives the credential that opened it, at most.
const RECHECK_EVERY: Duration = Duration::from_secs(5);

impl Run {
    pub(super) async fn subscribe(
        &mut self,
        claim: &mut Claim,
        call: &Authorized,
        mut replies: BoxStream<'static, Result<Reply, CallError>>,
    ) -> Result<Ending, Refusal> {
        self.kind = Kind::Subscription;
        // A change has run by now, so it must not be refused as one that may be repeated.
        if !call.changes() {
            if self.stream_permit.is_none() {
                self.stream_permit = Some(self.engine.stream_permit(&self.caller)?);
            }
            self.write_stand_in(claim, stopped()).await?;
        }
        let mut status = Status::new("Events follow until the task is cancelled.");
        status.offer = call.offer().cloned();
        self.outcome = self.outcome.clone().with_state(State::Working, Some(status));
        self.publish(claim).await.map_err(|refusal| match call.changes() {
            true => call.failure(&CallError::bad_reply("the agent's ledger cannot be written.")),
            false => refusal,
        })?;
        self.request_permit.take_if(|_| !call.changes());
        self.respond_early();

        let mut is_storable = true;
        let ending = loop {
            let reply = tokio::select! {
                reply = replies.next() => reply,
                () = self.cancelled() => break self.canceled(),
                () = self.abandoned() => break self.canceled(),
                refusal = self.until_forbidden(), if !call.changes() => return Err(refusal),
                () = self.engine.stopping.cancelled() => return Err(stopped()),
            };
            if !call.changes() {
                self.check_still_allowed()?;
            }
            let Some(reply) = reply else {
                self.trace.lineage.succeed(&Reply::new(""));
                break self.end(State::Completed, Some(Status::new("There are no more events.")));
            };
            let reply = reply.map_err(|error| call.failure(&error))?;
            is_storable &= call.may_store(&reply);
            let reply = call.gate_reply(reply, &mut self.trace)?;
            self.add_event(reply).await;
            // Only watchers on other replicas need this, and they can catch up at the next event.
            if is_storable && let Err(error) = self.save(claim, &self.current()).await {
                tracing::warn!(%error, "an event was not stored");
            }
        };
        Ok(Ending { is_storable, ..ending })
    }

    /// Fails once the caller's credential is withdrawn, or a reloaded policy denies the request.
    fn check_still_allowed(&self) -> Result<(), Refusal> {
        if (self.is_withdrawn)() {
            return Err(denied("The token has expired or been revoked, so the events end here."));
        }
        self.engine.reauthorize(&self.caller, self.trace.access.as_ref()).map_err(|_| {
            denied("The agent's policy no longer allows this, so the events end here.")
        })
    }

    async fn until_forbidden(&self) -> Refusal {
        loop {
            let _ = tokio::time::timeout(RECHECK_EVERY, self.engine.reloaded()).await;
            if let Err(refusal) = self.check_still_allowed() {
                return refusal;
            }
        }
    }

    async fn add_event(&self, reply: wire::Reply) {
        let Some(publisher) = &self.publisher else { return };
        let mut outcome = publisher.live.snapshot();
        outcome.replies.push(Arc::new(Identified::new(reply)));
        outcome.replies.drain(..outcome.replies.len().saturating_sub(EVENTS_KEPT));
        publisher.replace(outcome).await;
    }

    /// Nobody can list an anonymous task, so one that its caller forgot would run for ever.
    async fn abandoned(&self) {
        let Some(publisher) = self.publisher.as_ref().filter(|_| self.caller.name().is_none())
        else {
            return std::future::pending().await;
        };
        while self.started.elapsed() < ABANDONED_AFTER || publisher.live.is_watched() {
            tokio::time::sleep(ABANDONED_AFTER).await;
        }
    }
}

fn denied(sentence: &str) -> Refusal {
    Refusal::new(ErrorCode::Denied, sentence).with_effect(Effect::Ran)
}

fn stopped() -> Refusal {
    Refusal::new(ErrorCode::UpstreamFailed, "The agent stopped, so the events end here. Ask again.")
        .with_effect(Effect::Ran)
}
