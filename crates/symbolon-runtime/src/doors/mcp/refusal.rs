//! A call that gave no answer. It is a tool's result, not a protocol error, so the model sees it.

use std::fmt::Display;

use rmcp::model::ContentBlock;
use serde_json::Value;
use symbolon_agent::Effect;

use super::cut;
use super::raw::{Members, raw};
use super::result::ToolResult;
use super::tool::Interface;
use crate::client::ClientError;
use crate::engine::{EngineError, Outcome};
use crate::wire::{ErrorCode, Waiting, ran};

/// What a refusal may take, however little of a reply the caller wants.
const LEAST_CAP: usize = 4096;

pub(super) struct Refusal(Box<Refused>);

struct Refused {
    code: ErrorCode,
    effect: Effect,
    message: String,
    /// The status and the body with which a service refused.
    status: Option<u16>,
    details: Option<Value>,
    results: Option<Value>,
    receipt: Option<String>,
    approval: Option<Waiting>,
}

impl Refusal {
    pub fn new(code: ErrorCode, message: impl Display) -> Self {
        let (effect, message) = (code.implied_effect(), message.to_string());
        let (status, details, results, receipt, approval) = Default::default();
        Self(Box::new(Refused {
            code,
            effect,
            message,
            status,
            details,
            results,
            receipt,
            approval,
        }))
    }

    /// The arguments do not fit the tool's schema.
    pub fn unfit(cause: impl Display) -> Self {
        Self::new(ErrorCode::NotConforming, format_args!("{cause}. Nothing was sent."))
    }

    /// The approval that the call waits for.
    pub fn approval(&self) -> Option<&Waiting> {
        self.0.approval.as_ref()
    }

    pub fn with_effect(mut self, effect: Effect) -> Self {
        self.0.effect = effect;
        self
    }

    /// Adds a sentence, if it was the agent that refused, and with this code.
    pub fn advising(mut self, on: ErrorCode, advice: Option<&str>) -> Self {
        let Refused { code, status, message, .. } = &mut *self.0;
        if let Some(advice) = advice.filter(|_| *code == on && status.is_none()) {
            *message = format!("{}\n{advice}", message.trim_end());
        }
        self
    }

    pub fn into_result(self, interface: &Interface, cap: usize) -> ToolResult {
        let Refused { code, effect, mut message, status, details, results, receipt, approval } =
            *self.0;
        let cap = cap.max(LEAST_CAP);
        if message.len() > cap {
            message = format!("{}…", cut::text(&message, cap).kept);
        }
        let [details, results] = [details, results].map(|value| {
            let whole = raw(&value?);
            if whole.get().len() <= cap {
                return Some(whole);
            }
            let cut::Cut { kept, extent } = cut::json(&whole, cap);
            message += &format!("\nThe details are cut: {extent}.");
            Some(kept)
        });
        if let Some(Waiting { message_id: Some(message_id), .. }) = &approval {
            // The agent's last sentence speaks of a message id, which is no argument of a tool.
            message.truncate(message.rfind(" For the outcome, ").unwrap_or(message.len()));
            message += &format!(
                "\nTell the user, and do not decide for them. Once they have, call this tool again \
                 with the same arguments and the retry key {message_id}."
            );
        }
        let mut lines = vec![format!("{code}: {message}")];
        lines.extend(status.map(|status| format!("Status: {status}")));
        lines.extend(details.iter().map(|details| format!("Details: {details}")));
        let mut error = Members::default();
        error.set("code", code.as_str());
        error.set("message", message);
        error.set("ran", ran(effect));
        error.set("status", status);
        error.set("details", details);
        if let Some(waiting) = approval {
            error.set("approval", waiting.id);
            error.set("approvalUrl", waiting.url);
            error.set("retryKey", waiting.message_id);
            error.set("expiresAt", waiting.expires_at);
        }
        let (mut fields, mut meta) = (Members::default(), Members::default());
        fields.set("error", error);
        fields.set("results", results.filter(|results| results.get().starts_with('[')));
        fields.set("receipt", &receipt);
        meta.set("receipt", receipt);
        if let Some(output) = &interface.output {
            meta.0.extend(fields.0.extract_if(.., |key, _| !output.has_room_for(key)));
        }
        let structured = fields.0.contains_key("error").then(|| raw(&fields));
        let content = vec![ContentBlock::text(lines.join("\n"))];
        ToolResult { content, structured, is_error: true, meta }
    }
}

impl From<ClientError> for Refusal {
    fn from(error: ClientError) -> Self {
        Self(Box::new(Refused {
            code: error.code(),
            effect: error.effect(),
            message: error.to_string(),
            status: error.status(),
            details: error.details().cloned(),
            results: error.results().cloned(),
            receipt: error.receipt().map(str::to_owned),
            approval: error.approval().cloned(),
        }))
    }
}

impl From<Outcome> for Refusal {
    fn from(outcome: Outcome) -> Self {
        let status = outcome.status().cloned().unwrap_or_default();
        // A request that was cancelled while it waited has no code.
        let has_not_run = status.effect == Some(Effect::NotRun);
        let code = if has_not_run { ErrorCode::Denied } else { ErrorCode::UpstreamFailed };
        let code = status.error.unwrap_or(code);
        let silent = || "The call ended with no reply.".to_owned();
        Self(Box::new(Refused {
            code,
            effect: status.effect.unwrap_or(code.implied_effect()),
            message: Some(status.text).filter(|text| !text.is_empty()).unwrap_or_else(silent),
            status: status.service_status,
            details: status.details,
            results: status.results,
            receipt: outcome.receipt,
            approval: status.approval,
        }))
    }
}

impl From<EngineError> for Refusal {
    fn from(error: EngineError) -> Self {
        match error {
            EngineError::StorageShare => Self::new(ErrorCode::Limit, error),
            _ => Self::new(ErrorCode::OutcomeUnknown, error),
        }
    }
}
