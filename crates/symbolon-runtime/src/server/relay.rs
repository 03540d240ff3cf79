//! Relaying a stream of replies as a task's artifacts.

use std::time::Duration;

use a2a::{Artifact, TaskState};
use futures::stream::{BoxStream, StreamExt};
use symbolon_agent::{CallError, Reply};
use tokio::sync::OwnedSemaphorePermit;

use super::Core;
use super::answer::{self, Ending, Work};
use super::auth::Identity;
use super::exchange::Exchange;
use super::live::artifact_event;
use crate::ledger::Claim;
use crate::path::{Authorized, Refusal};
use crate::receipt::Outcome;
use crate::wire::{ErrorCode, Status};

/// How many of its latest events a task holds, so that one that runs for weeks stays small.
const EVENTS_KEPT: usize = 16;
/// How long an anonymous subscription outlives its last watcher, at most.
const ABANDONED_AFTER: Duration = Duration::from_secs(30);

/// How long a quiet subscription outlives the credential that opened it, at most.
const RECHECK_EVERY: Duration = Duration::from_secs(5);

impl Core {
    pub(super) fn stream_place(&self) -> Result<OwnedSemaphorePermit, Refusal> {
        self.streams.clone().try_acquire_owned().map_err(|_| {
            let most = self.capacity.streams;
            Refusal::new(ErrorCode::Limit, format!("The limit of {most} streams has been hit."))
        })
    }
}

impl Exchange {
    pub async fn relay(
        &mut self,
        claim: &mut Claim,
        call: &Authorized,
        mut replies: BoxStream<'static, Result<Reply, CallError>>,
        place: Option<OwnedSemaphorePermit>,
    ) -> Result<Ending, Refusal> {
        // A change has run by now, so it must not be refused as one that may be repeated.
        let needs_place = place.is_none() && !call.changes();
        let _place = if needs_place { Some(self.core.stream_place()?) } else { place };
        self.work = Work::Subscription;
        if !call.changes() {
            self.mark_sent(claim, stopped()).await?;
        }
        let mut said = Status::new("Events follow until the task is cancelled.");
        said.offer = call.offer().cloned();
        answer::set_status(&mut self.task, TaskState::Working, said);
        self.go_live(claim).await.map_err(|refusal| match call.changes() {
            true => call.failure(&CallError::bad_reply("the agent's ledger cannot be written.")),
            false => refusal,
        })?;
        self.open_live();
        let opener = self.visit.take_if(|_| !call.changes()).map(|visit| visit.identity.clone());
        let is_withdrawn = || opener.as_ref().is_some_and(Identity::is_withdrawn);

        let mut storable = true;
        let ending = loop {
            let reply = tokio::select! {
                reply = replies.next() => reply,
                () = self.cancelled() => break self.canceled(),
                () = self.abandoned() => break self.canceled(),
                () = until(is_withdrawn) => return Err(withdrawn()),
                () = self.core.stopping.cancelled() => return Err(stopped()),
            };
            if is_withdrawn() {
                return Err(withdrawn());
            }
            let Some(reply) = reply else {
                self.trace.lineage.succeed(&Reply::new(""));
                let said = Status::new("There are no more events.");
                break self.ending(TaskState::Completed, said, Outcome::Completed);
            };
            let reply = reply.map_err(|error| call.failure(&error))?;
            storable &= reply.storable;
            let artifact = call.seal(reply, &mut self.trace)?.into_artifact();
            self.publish(artifact).await;
            // Only watchers on other replicas need this, and they can catch up at the next event.
            if storable && let Err(error) = self.save(claim, self.current_task()).await {
                tracing::warn!(%error, "an event was not stored");
            }
        };
        Ok(Ending { storable, ..ending })
    }

    async fn publish(&self, artifact: Artifact) {
        let Some(publisher) = &self.publisher else { return };
        publisher
            .publish(|task| {
                let kept = task.artifacts.get_or_insert_default();
                kept.push(artifact.clone());
                kept.drain(..kept.len().saturating_sub(EVENTS_KEPT));
                vec![artifact_event(task, artifact)]
            })
            .await;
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

async fn until(holds: impl Fn() -> bool) {
    loop {
        tokio::time::sleep(RECHECK_EVERY).await;
        if holds() {
            return;
        }
    }
}

/// Its caller could no longer cancel it, so it would keep its place for ever.
fn withdrawn() -> Refusal {
    Refusal::new(
        ErrorCode::Denied,
        "The token has expired or been revoked, so the events end here.",
    )
}

fn stopped() -> Refusal {
    Refusal::new(ErrorCode::UpstreamFailed, "The agent stopped, so the events end here. Ask again.")
}
