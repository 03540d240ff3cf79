//! Reading a message: the task that it continues, its handshake, and its request.

use symbolon_agent::Reply;

use super::run::{Message, Run, Stop};
use super::{Asked, EngineError, Job, State, Stored};
use crate::ledger::Claim;
use crate::wire::{Request, Status};

impl Run {
    pub(super) async fn read(
        &mut self,
        claim: &mut Claim,
        message: Message,
    ) -> Result<Request, Stop> {
        let paused = match &message.task {
            Some(id) => Some(self.resume(claim, id, message.context).await.map_err(Stop::Task)?),
            None => None,
        };
        let mut request = match (message.read)(&self.outcome, paused)? {
            Job::Request(request) => *request,
            Job::Delegated(delegate) => return Err(self.delegate(claim, delegate).await?.into()),
        };
        self.trace.add_remarks(std::mem::take(&mut request.remarks));
        let draft = &mut self.trace.draft;
        if let Some(attachment) =
            request.attachment.as_ref().filter(|_| !request.attachment_may_be_remark)
        {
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
        Ok(request)
    }

    /// Takes over a paused task, and gives it as it was. Of two that try at once, one succeeds.
    async fn resume(
        &mut self,
        claim: &mut Claim,
        id: &str,
        context: Option<String>,
    ) -> Result<Stored, EngineError> {
        let paused = self.engine.find(&self.caller, id).await?;
        let before = &paused.outcome;
        if context.is_some_and(|context| context != before.context) {
            return Err(EngineError::OtherContext);
        }
        let mut resumed = self.outcome.clone();
        (resumed.task, resumed.context) = (before.task.clone(), before.context.clone());
        let (head, body) = (resumed.head(), self.stored(&resumed));
        if !before.state.is_paused()
            || before.approval().is_some()
            || !claim.resume_task(before.state.in_ledger(), &head, &body).await?
        {
            return Err(EngineError::NotPaused);
        }
        (self.outcome, self.is_resumed) = (resumed, true);
        Ok(paused)
    }

    /// Answers the message's handshake. A message with no body ends there.
    pub(super) async fn negotiate(&mut self, request: &mut Request) -> Result<Asked, Stop> {
        let (offer, response) = (request.offer.take(), request.response.take());
        let body = request.body.take().map(Asked::Body).or(request.json.take().map(Asked::Json));
        if let Some(offer) = &offer {
            self.trace.draft.protocol(offer.hash());
            self.accepted = Some(self.engine.answer_offer(&self.caller, offer).await?);
        }
        if let Some(body) = body {
            return Ok(body);
        }
        let mut status = match response.filter(|_| self.accepted.is_none()) {
            Some(response) => self.engine.answer_response(&response)?,
            None => Status::new("The offer is accepted. Send requests as RDF under its hash."),
        };
        status.response = self.accepted.take();
        self.trace.lineage.succeed(&Reply::new(""));
        // A paused task still waits for its request.
        let state = if self.is_resumed { State::InputRequired } else { State::Completed };
        Err(self.end(state, Some(status)).into())
    }
}
