//! The call, and the reply gate.

use std::sync::Arc;

use symbolon_agent::{Replies, Reply};
use symbolon_protocol::Action;

use super::record::Ending;
use super::run::{Run, Stop};
use super::{Account, Authorized, Identified, Kind, Refusal, ResponseMode, State};
use crate::ledger::{Claim, OnRetry};
use crate::wire::Status;

impl Run {
    /// Calls the binding. A change is in the ledger before it is sent.
    pub(super) async fn call(
        &mut self,
        claim: &mut Claim,
        call: &Authorized,
    ) -> Result<Replies, Stop> {
        let is_private = call.route().traits.has_private_reads && !call.changes();
        let subscribes = call.route().action == Some(Action::Subscribe);
        self.stream_permit =
            subscribes.then(|| self.engine.stream_permit(&self.caller)).transpose()?;
        if call.changes() {
            self.kind = Kind::Change;
            self.mark_change(claim).await?;
            // Its task would otherwise still say that it waits.
            if self.approval.is_some() {
                self.publish(claim).await?;
            }
        }
        // Private content is not stored, so a caller who came back for it later would find none.
        // And a subscription is shown as working only once no event can be missed.
        let shows_progress = match self.mode {
            ResponseMode::Blocking => false,
            ResponseMode::Immediate => !is_private,
            ResponseMode::Streaming => !subscribes,
        };
        if shows_progress {
            self.publish(claim).await?;
            self.respond_early();
        }
        let replies = tokio::select! {
            replies = call.call() => replies,
            () = self.cancelled(), if !call.changes() => return Err(self.canceled().into()),
        };
        if is_private && !matches!(replies, Ok(Replies::Stream(_))) {
            self.on_retry = OnRetry::RunAgain;
        }
        Ok(replies?)
    }

    pub(super) async fn gate_replies(
        &mut self,
        claim: &mut Claim,
        call: &Authorized,
        replies: Replies,
    ) -> Result<Ending, Stop> {
        Ok(match replies {
            Replies::One(mut reply) => {
                self.engine.reserve_for_reply(call, &mut reply).await?;
                self.gate_reply(call, reply)?
            }
            Replies::Stream(events) => {
                Account::release();
                self.subscribe(claim, call, events).await?
            }
        })
    }

    fn gate_reply(&mut self, call: &Authorized, reply: Reply) -> Result<Ending, Refusal> {
        let is_storable = call.may_store(&reply);
        let mut status = Status::new(&reply.summary);
        status.text.extend(self.trace.reading.iter().flat_map(|it| [" ", it.as_str()]));
        let reply = call.gate_reply(reply, &mut self.trace)?;
        (status.offer, status.response) = (call.offer().cloned(), self.accepted.take());
        if !is_storable && !call.changes() {
            self.on_retry = OnRetry::RunAgain;
        }
        // A caller under a pin finds the sentence on the reply.
        let has_handshake = status.offer.is_some() || status.response.is_some();
        let mut ending = self.end(State::Completed, has_handshake.then_some(status));
        ending.outcome.replies = vec![Arc::new(Identified::new(reply))];
        Ok(Ending { is_storable, ..ending })
    }
}
