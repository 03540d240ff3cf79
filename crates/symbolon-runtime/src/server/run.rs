//! Taking a message down the path.

use a2a::{Message, SendMessageResponse, TaskState};
use symbolon_agent::{Effect, Replies, Reply};
use symbolon_protocol::{Action, Response};

use super::answer::{self, Ending, Work};
use super::exchange::{Exchange, Manner};
use crate::ledger::{Claim, OnRetry};
use crate::path::{Authorized, Refusal};
use crate::receipt::Outcome;
use crate::wire::{Request, Status};

impl Exchange {
    pub async fn carry_out(
        &mut self,
        claim: &mut Claim,
        message: Message,
    ) -> Result<Ending, Refusal> {
        let path = self.core.path.clone();
        let mut request = Request::read(&message, &path.limits)?;
        drop(message);
        self.note(&request);
        let mut accepted = None;
        if let Some(offer) = &request.offer {
            self.trace.draft.protocol(offer.hash());
            accepted = Some(path.consider(&self.caller, offer).await?);
        }
        let Some(body) = request.body.take() else {
            return self.shake_hands(request.response.as_ref(), accepted);
        };
        let (attachment, dry_run) = (request.attachment, request.dry_run);
        let result = async {
            let routed = path.admit(&self.caller, body, &mut self.trace).await?;
            let call =
                path.authorize(&self.caller, routed, attachment, dry_run, &mut self.trace)?;
            self.call(claim, &call, accepted.clone()).await
        };
        result.await.map_err(|mut refusal| {
            refusal.status.response = accepted;
            refusal
        })
    }

    fn note(&mut self, request: &Request) {
        let draft = &mut self.trace.draft;
        if let Some(attachment) = &request.attachment {
            draft.request_attachment(&attachment.digest());
        }
        if request.dry_run {
            draft.dry_run();
        }
        // Only the caller says that its RDF came from these words, so the receipt says who does.
        if let Some(words) = &request.words {
            let translator = words.translator.as_deref().unwrap_or("grammar");
            draft.words(&words.text, Some(&format!("caller: {translator}")));
        }
    }

    /// Answers a message that is only a handshake.
    fn shake_hands(
        &mut self,
        theirs: Option<&Response>,
        ours: Option<Response>,
    ) -> Result<Ending, Refusal> {
        let mut said = match theirs.filter(|_| ours.is_none()) {
            Some(response) => self.core.path.hear(response)?,
            None => Status::new("The offer is accepted. Send requests as RDF under its hash."),
        };
        said.response = ours;
        self.trace.lineage.succeed(&Reply::new(""));
        // A paused task still waits for its request.
        Ok(if self.continues {
            self.ending(TaskState::InputRequired, said, Outcome::InputRequired)
        } else {
            self.ending(TaskState::Completed, said, Outcome::Completed)
        })
    }

    async fn call(
        &mut self,
        claim: &mut Claim,
        call: &Authorized,
        accepted: Option<Response>,
    ) -> Result<Ending, Refusal> {
        let reads_pod = call.route().on_pod && !call.changes();
        let subscribes = call.route().action == Some(Action::Subscribe);
        let place = subscribes.then(|| self.core.stream_place()).transpose()?;
        if call.changes() {
            self.work = Work::Change;
            self.mark_change(claim).await?;
        }
        // Pod content is not stored, so a caller who came back for it later would find none. And
        // a subscription is shown as working only once no event can be missed.
        let shows_progress = match self.manner {
            Manner::Blocking => false,
            Manner::Immediate => !reads_pod,
            Manner::Streaming => !subscribes,
        };
        if shows_progress {
            self.go_live(claim).await?;
            self.open_live();
        }
        let replies = tokio::select! {
            replies = call.call() => replies,
            () = self.cancelled(), if !call.changes() => return Ok(self.canceled()),
        };
        let mut ending = match replies {
            Ok(Replies::One(reply)) => self.replied(call, reply, accepted)?,
            Ok(Replies::Stream(events)) => return self.relay(claim, call, events, place).await,
            Err(refusal) if reads_pod => self.refused(refusal),
            Err(refusal) => return Err(refusal),
        };
        let is_private_read = reads_pod || !ending.storable && !call.changes();
        if is_private_read && ending.on_retry == OnRetry::Replay {
            ending.on_retry = OnRetry::RunAgain;
        }
        Ok(ending)
    }

    fn replied(
        &mut self,
        call: &Authorized,
        reply: Reply,
        accepted: Option<Response>,
    ) -> Result<Ending, Refusal> {
        let storable = reply.storable;
        let mut said = Status::new(&reply.summary);
        (said.offer, said.response) = (call.offer().cloned(), accepted);
        let artifact = call.seal(reply, &mut self.trace)?.into_artifact();
        let mut task = self.task.clone();
        task.artifacts = Some(vec![artifact]);
        // A caller under a pin finds the sentence on the artifact.
        if said.offer.is_none() && said.response.is_none() {
            task.status = answer::status(TaskState::Completed);
        } else {
            answer::set_status(&mut task, TaskState::Completed, said);
        }
        Ok(Ending { storable, ..Ending::new(SendMessageResponse::Task(task), Outcome::Completed) })
    }

    /// Completes when the task's owner cancels it, here or on another replica.
    pub async fn cancelled(&self) {
        let Some(publisher) = &self.publisher else { return std::future::pending().await };
        let elsewhere = self.core.ledger.cancel_requested(&self.task.id);
        publisher.live.cancel.run_until_cancelled(elsewhere).await;
    }

    pub fn canceled(&mut self) -> Ending {
        let sentence = "The task was cancelled.";
        self.trace.lineage.fail_with("canceled", sentence, Effect::Unknown);
        self.ending(TaskState::Canceled, Status::new(sentence), Outcome::Canceled)
    }

    pub fn ending(&self, state: TaskState, said: Status, outcome: Outcome) -> Ending {
        let mut task = self.current_task();
        answer::set_status(&mut task, state, said);
        Ending::new(SendMessageResponse::Task(task), outcome)
    }
}
