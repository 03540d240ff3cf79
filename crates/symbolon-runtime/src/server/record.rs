//! Writing a call down before its caller hears of it.

use a2a::{A2AError, SendMessageResponse, Task, TaskState, error_code};
use symbolon_agent::Effect;

use super::answer::{self, Ending, Stored};
use super::exchange::{Exchange, Manner, Opened};
use crate::ledger::{Claim, Entry, LedgerError, OnRetry};
use crate::path::Refusal;
use crate::receipt::{Draft, Outcome};
use crate::wire::ErrorCode;

impl Exchange {
    pub fn refused(&mut self, mut refusal: Refusal) -> Ending {
        let code = refusal.code;
        if refusal.is_passing && self.continues {
            refusal.state = TaskState::InputRequired;
        }
        self.trace.lineage.fail_with(code.as_str(), &refusal.status.text, refusal.effect);
        // A denial gives nothing away, so a retry may have it as it is.
        self.trace.access.take_if(|_| code == ErrorCode::Denied);
        let forgotten = refusal.is_passing;
        let mut ending = refusal_ending(self.current_task(), refusal);
        if forgotten {
            ending.on_retry = OnRetry::Forget;
        }
        ending
    }

    pub fn current_task(&self) -> Task {
        self.publisher
            .as_ref()
            .map_or_else(|| self.task.clone(), |publisher| publisher.live.snapshot())
    }

    /// Records what stands if this process dies before it concludes.
    pub async fn mark_sent(
        &mut self,
        claim: &mut Claim,
        mut stands: Refusal,
    ) -> Result<(), Refusal> {
        stands.effect = Effect::Unknown;
        let mut lineage = self.trace.lineage.clone();
        lineage.fail_with(stands.code.as_str(), &stands.status.text, stands.effect);
        let mut draft = self.trace.draft.fork();
        draft.task(&self.task.id).lineage(&lineage);
        let mut task = self.task.clone();
        answer::set_receipt(&mut task, draft.id());
        claim.mark_sent(self.entry(&draft, &refusal_ending(task, stands))?).await?;
        self.stand_in = Some(draft.id().to_owned());
        Ok(())
    }

    /// Records that something is about to be changed. Nothing is, unless this succeeds.
    pub async fn mark_change(&mut self, claim: &mut Claim) -> Result<(), Refusal> {
        let sentence = "The action was sent, but its result was never recorded, so it may have \
            run. It will not be run again under this message id.";
        self.mark_sent(claim, Refusal::new(ErrorCode::OutcomeUnknown, sentence)).await
    }

    pub async fn save(&self, claim: &mut Claim, task: Task) -> Result<(), LedgerError> {
        let head = answer::head(&task);
        claim.save_task(&head, &self.stored(&SendMessageResponse::Task(task))).await
    }

    /// Lets the task be seen, watched and cancelled while the work goes on.
    pub async fn go_live(&mut self, claim: &mut Claim) -> Result<(), Refusal> {
        self.save(claim, self.task.clone()).await?;
        if self.publisher.is_none() {
            let (caller, patience) = (self.caller.clone(), self.core.capacity.read_timeout);
            self.publisher = Some(self.core.live.start(caller, self.task.clone(), patience));
        }
        Ok(())
    }

    /// Answers the caller with the live task, without waiting for its end.
    pub fn open_live(&mut self) {
        let Some(publisher) = &self.publisher else { return };
        let opened = if self.manner == Manner::Streaming {
            let (task, events) = publisher.live.watch();
            Opened { first: SendMessageResponse::Task(task), events }
        } else {
            SendMessageResponse::Task(publisher.live.snapshot()).into()
        };
        self.open(Ok(opened));
    }

    /// Writes the receipt and the answer, and only then gives the answer.
    pub async fn conclude(mut self, claim: Option<Claim>, mut ending: Ending) {
        self.trace.draft.task(&self.task.id).lineage(&self.trace.lineage);
        if let Err(refusal) = self.write(claim, &ending).await {
            ending = self.unrecorded(refusal);
        }
        self.count(&ending);
        if let (Some(publisher), SendMessageResponse::Task(task)) =
            (&self.publisher, &ending.answer)
        {
            publisher.replace(task.clone()).await;
        }
        // The caller may send its next request at once, and should find this one's place free.
        (self.publisher, self.visit) = (None, None);
        self.open(Ok(ending.answer.into()));
    }

    /// Ends a message that cannot continue the task that it names. A2A answers that with an error
    /// and no task, so a receipt is all that it leaves.
    pub async fn reject(mut self, error: A2AError) {
        let code = match error.code {
            error_code::INTERNAL_ERROR => ErrorCode::UpstreamFailed,
            _ => ErrorCode::Conflict,
        };
        self.core.metrics.refused(code);
        self.trace.lineage.fail_with(code.as_str(), &error.message, Effect::NotRun);
        let outcome = Outcome::Error { code: code.to_string(), message: error.message.clone() };
        let receipt = self.trace.draft.lineage(&self.trace.lineage).sign(outcome, &self.core.key);
        let recorded = async {
            let entry = Entry::new(receipt.map_err(Refusal::unrecorded)?, "");
            Ok::<_, Refusal>(self.core.ledger.record(entry).await?)
        };
        // A failure has been logged, and the caller's answer is a refusal either way.
        let _ = recorded.await;
        self.visit = None;
        self.open(Err(error));
    }

    async fn write(&self, claim: Option<Claim>, ending: &Ending) -> Result<(), Refusal> {
        let entry = self.entry(&self.trace.draft, ending)?;
        match claim {
            Some(claim) => Ok(claim.finish(entry).await?),
            None => Ok(self.core.ledger.record(entry).await?),
        }
    }

    /// A result that is not recorded is not given.
    fn unrecorded(&self, mut refusal: Refusal) -> Ending {
        let mut task = Task { metadata: None, artifacts: None, ..self.task.clone() };
        if let Some(stand_in) = &self.stand_in {
            answer::set_receipt(&mut task, stand_in);
            let sentence = "The action was sent and may have run, but the agent's ledger cannot \
                be written, so its result is lost.";
            refusal = Refusal::new(ErrorCode::OutcomeUnknown, sentence);
        }
        refusal_ending(task, refusal)
    }

    fn entry(&self, draft: &Draft, ending: &Ending) -> Result<Entry, Refusal> {
        let receipt =
            draft.sign(ending.outcome.clone(), &self.core.key).map_err(Refusal::unrecorded)?;
        let entry = match &ending.answer {
            SendMessageResponse::Task(task) if ending.storable => {
                Entry::new(receipt, self.stored(&ending.answer)).task(answer::head(task))
            }
            SendMessageResponse::Task(task) => {
                let bare = SendMessageResponse::Task(answer::without_content(task));
                Entry::new(receipt, self.stored(&bare)).task(answer::head(task))
            }
            SendMessageResponse::Message(_) => Entry::new(receipt, self.stored(&ending.answer)),
        };
        Ok(entry.on_retry(ending.on_retry))
    }

    fn stored(&self, answer: &SendMessageResponse) -> String {
        Stored::write(answer, self.trace.access.as_ref(), self.work)
    }

    /// A caller's own words are left to the receipt, which has a retention and an owner.
    fn count(&self, ending: &Ending) {
        let capability = self.trace.route.as_ref().map_or("none", |route| &route.name);
        let outcome = match (ending.refusal, &ending.outcome) {
            (Some(code), _) => code.as_str(),
            (None, Outcome::Canceled) => "canceled",
            (None, Outcome::InputRequired) => "input-required",
            (None, _) => "completed",
        };
        let (caller, receipt) = (self.caller.name(), self.trace.draft.id());
        let took = self.started.elapsed();
        self.core.metrics.called(capability, outcome, took);
        ending.refusal.inspect(|code| self.core.metrics.refused(*code));
        if matches!(ending.refusal, Some(ErrorCode::UpstreamFailed | ErrorCode::OutcomeUnknown)) {
            tracing::warn!(caller, capability, outcome, receipt, ?took, "a call failed");
        } else {
            tracing::debug!(caller, capability, outcome, receipt, ?took, "a call ended");
        }
    }
}

fn refusal_ending(mut task: Task, refusal: Refusal) -> Ending {
    let code = refusal.code;
    let outcome = Outcome::Error { code: code.to_string(), message: refusal.status.text.clone() };
    answer::set_refusal(&mut task, refusal);
    // Any artifacts are a subscription's events, which may not be storable.
    let ending = Ending::new(SendMessageResponse::Task(task), outcome);
    Ending { refusal: Some(code), storable: false, ..ending }
}
