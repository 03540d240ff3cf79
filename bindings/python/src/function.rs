//! The binding that is a Python function.

use std::sync::{Arc, Mutex, PoisonError};

use async_trait::async_trait;
use pyo3::prelude::*;
use symbolon_agent::{
    Attachment, Binding, Call, CallError, CallErrorKind, Effect, Provenance, Replies, Reply,
};
use tokio::sync::oneshot;

use crate::error::{Error, Result};
use crate::runtime::Callback;

type Outcome = std::result::Result<Reply, CallError>;

/// Hands each call to Python as an [`Invocation`].
pub struct Function {
    pub run: Callback,
    /// A dry run goes here, so that no slip in Python can make it a change.
    pub preview: Callback,
}

/// One call, which waits until Python settles it.
#[pyclass(frozen, module = "symbolon._native")]
pub struct Invocation {
    #[pyo3(get)]
    arguments: String,
    #[pyo3(get)]
    caller: Option<String>,
    #[pyo3(get)]
    idempotency_key: Option<String>,
    outcome: Mutex<Option<oneshot::Sender<Outcome>>>,
}

#[async_trait]
impl Binding for Function {
    fn check(&self, call: &Call) -> std::result::Result<(), CallError> {
        match (&call.attachment, call.request.json()) {
            (None, Some(_)) => Ok(()),
            _ => Err(CallError::unsupported("This skill takes JSON arguments, and no attachment.")),
        }
    }

    async fn call(&self, call: &Call) -> std::result::Result<Replies, CallError> {
        let (sender, outcome) = oneshot::channel();
        let callback = if call.dry_run { &self.preview } else { &self.run };
        callback.call(Ok(Invocation {
            arguments: call.request.json().unwrap_or_default().to_owned(),
            caller: call.caller.clone(),
            idempotency_key: call.idempotency_key.clone(),
            outcome: Mutex::new(Some(sender)),
        }));
        outcome
            .await
            .unwrap_or_else(|_| Err(unknown("the function gave no result")))
            .map(Into::into)
    }

    fn provenance(&self) -> Arc<Provenance> {
        Arc::default()
    }
}

#[pymethods]
impl Invocation {
    /// Whether the engine has stopped waiting, so that the function should not be started.
    fn is_abandoned(&self) -> bool {
        let outcome = self.outcome.lock().unwrap_or_else(PoisonError::into_inner);
        outcome.as_ref().is_none_or(oneshot::Sender::is_closed)
    }

    /// The function returned this JSON.
    fn reply(&self, json: &[u8]) {
        let result = Attachment::new(json.to_vec(), "application/json");
        self.settle(Ok(Reply::new("It was carried out.").with_attachment(result)));
    }

    /// The function would do this.
    fn describe(&self, summary: String) {
        self.settle(Ok(Reply::new(summary)));
    }

    /// Nothing was changed, for the reason that this code of the wire's names.
    fn refuse(&self, code: &str, message: &str, details: Option<&str>) -> Result<()> {
        let kind = match code {
            "not-conforming" => CallErrorKind::Rejected,
            "denied" => CallErrorKind::Denied,
            "conflict" => CallErrorKind::Conflict,
            "limit" => CallErrorKind::Limit,
            "upstream-failed" => CallErrorKind::Upstream,
            _ => return Err(Error::input(format!("{code:?} is not the code of a refusal"))),
        };
        let details = details.map(serde_json::from_str).transpose().map_err(Error::input)?;
        let refusal = CallError::new(kind, message);
        self.settle(Err(details.into_iter().fold(refusal, CallError::with_details)));
        Ok(())
    }

    /// The function failed, at a point that nobody knows.
    fn fail(&self, message: &str) {
        self.settle(Err(unknown(message)));
    }

    /// The function returned, but its result cannot be sent.
    fn withhold(&self, message: &str) {
        self.settle(Err(CallError::bad_reply(message)));
    }
}

impl Invocation {
    fn settle(&self, outcome: Outcome) {
        if let Some(sender) = self.outcome.lock().unwrap_or_else(PoisonError::into_inner).take() {
            // The engine has already answered a call that took too long.
            let _ = sender.send(outcome);
        }
    }
}

fn unknown(message: &str) -> CallError {
    CallError::new(CallErrorKind::Upstream, message).with_effect(Effect::Unknown)
}
