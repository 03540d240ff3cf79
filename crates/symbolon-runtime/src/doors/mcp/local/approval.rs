//! Calls whose host can ask its user for approval.

use std::ops::ControlFlow;

use futures::channel::mpsc::UnboundedSender;
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use super::Local;
use crate::doors::mcp::elicitation::{OpenQuestions, Question, can_show};
use crate::doors::mcp::refusal::Refusal;
use crate::doors::mcp::result::Answered;
use crate::doors::mcp::tool::ToolCall;
use crate::engine::{Approval, Approvals};

type Called = Result<Answered, Refusal>;

impl Local {
    /// Calls, and if the request waits for the host's user, asks them and collects the outcome.
    pub async fn call_and_ask(
        &self,
        mut call: ToolCall,
        questions: &OpenQuestions,
        host: &UnboundedSender<String>,
        cancel: &CancellationToken,
    ) -> Called {
        let called = Box::pin(self.call(call.clone(), cancel)).await;
        let Some(approval) = self.to_ask(&called).await else { return called };
        let approvals = Approvals::of_engine(&self.engine);
        if cancel.run_until_cancelled(questions.ask(host, &approvals, &approval)).await.is_none() {
            return called;
        }
        call.retry_key = Some(approval.message_id);
        Box::pin(self.call(call, cancel)).await
    }

    /// The same for a host that calls again with the answer. It continues with what to ask.
    pub async fn call_or_ask(
        &self,
        call: ToolCall,
        answer: Option<(Question, Value)>,
        cancel: &CancellationToken,
    ) -> ControlFlow<Called, Box<Approval>> {
        if let Some((question, answer)) = answer {
            self.record(&question, &answer).await;
            return ControlFlow::Break(Box::pin(self.call(call, cancel)).await);
        }
        let called = Box::pin(self.call(call, cancel)).await;
        let to_ask = self.to_ask(&called).await.map(Box::new);
        to_ask.map_or(ControlFlow::Break(called), ControlFlow::Continue)
    }

    pub async fn record(&self, question: &Question, answer: &Value) {
        if !self.is_anonymous() {
            question.record(&Approvals::of_engine(&self.engine), &self.caller, answer).await;
        }
    }

    /// The approval that the call waits for, if the host's user may decide. Anyone could claim to
    /// be the host of an anonymous caller.
    async fn to_ask(&self, called: &Called) -> Option<Approval> {
        let id = &called.as_ref().err()?.approval().filter(|_| !self.is_anonymous())?.id;
        let approval = Approvals::of_engine(&self.engine).get(id).await.ok()?;
        (approval.is_for_host_user() && can_show(&approval)).then_some(approval)
    }
}
