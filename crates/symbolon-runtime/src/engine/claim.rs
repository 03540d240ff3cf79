//! The claim: a message id runs once, and a retry gets the first outcome.

use std::time::Duration;

use symbolon_agent::Effect;

use super::approval::Held;
use super::run::{Message, Run, Stop};
use super::{Access, Kind, Refusal, Response, ResponseMode, Stored};
use crate::ledger::{Claim, Claimed};
use crate::wire::ErrorCode;

const RETRY_POLL: Duration = Duration::from_millis(100);

impl Run {
    /// The right to run the message, unless it has run or is running.
    pub(super) async fn claim(&mut self, message: &Message) -> Result<Claim, Stop> {
        let engine = self.engine.clone();
        let refused = |code, sentence| Err(Refusal::new(code, sentence).into());
        // The approval that the message waited for. It has a claim of its own.
        let mut decided: Option<Box<Held>> = None;
        loop {
            let timeout = engine.capacity.call_timeout.saturating_sub(self.started.elapsed());
            let (ledger, caller) = (&engine.ledger, self.caller.name());
            let claimed = match &decided {
                Some(held) => ledger.claim_approval(held.row(), timeout).await,
                None => ledger.claim_or_wait(caller, &message.id, &message.digest, timeout).await,
            };
            // An earlier attempt may have run, and only the ledger could tell.
            let unknown = |error| Refusal::from(error).with_effect(Effect::Unknown);
            match claimed.map_err(unknown)? {
                Claimed::Fresh(claim) => {
                    if let Some(held) = decided {
                        self.take_over(*held);
                    }
                    return Ok(claim);
                }
                Claimed::Answered(text) | Claimed::OutcomeUnknown(text) => {
                    let stored = engine.read_stored(&text).map_err(Stop::Unavailable)?;
                    let held = engine.decided(&stored.outcome).await;
                    match held.map_err(Stop::Unavailable)? {
                        Some(held) if decided.is_none() => decided = Some(Box::new(held)),
                        _ => return Err(self.replay(stored.access, stored.outcome.into())),
                    }
                }
                Claimed::Running(Some(task)) if !timeout.is_zero() => {
                    let Stored { access, kind, .. } =
                        engine.find(&self.caller, &task).await.map_err(Stop::Unavailable)?;
                    if self.mode != ResponseMode::Blocking || kind == Kind::Subscription {
                        let watched = engine.watch(&self.caller, &task).await;
                        return Err(self.replay(access, watched.map_err(Stop::Unavailable)?));
                    }
                    tokio::time::sleep(RETRY_POLL).await;
                }
                Claimed::Running(_) => {
                    let sentence = "This message is still being carried out. \
                        Send it again later, with the same id, for its answer.";
                    return refused(ErrorCode::OutcomeUnknown, sentence);
                }
                Claimed::Conflict => {
                    let sentence = "This message id has been used for other content.";
                    return refused(ErrorCode::Conflict, sentence);
                }
                Claimed::Expired => {
                    let sentence = "This message has had its answer, which is no longer kept. \
                        It was not run again.";
                    return Err(Refusal::new(ErrorCode::Conflict, sentence)
                        .with_effect(Effect::Unknown)
                        .into());
                }
            }
        }
    }

    /// A retry gets the first response only if policy still allows what was asked.
    fn replay(&mut self, access: Option<Access>, first: Response) -> Stop {
        match access
            .map(|access| self.engine.authorize_retry(&self.caller, access, &mut self.trace))
        {
            // Whether the first attempt ran is part of the answer that is withheld.
            Some(Err(refusal)) => Stop::Refused(refusal.with_effect(Effect::Unknown)),
            _ => Stop::Replay(Box::new(first)),
        }
    }
}
