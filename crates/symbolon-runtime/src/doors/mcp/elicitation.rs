//! Asking the host's user to approve a call.
//!
//! The answer comes in a part of MCP that only the host writes, never in a tool's arguments, so
//! the model cannot give it. A question names its approval, so any replica can take the answer.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use futures::channel::mpsc::UnboundedSender;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use symbolon_rdf::Digest;
use symbolon_rdf::text::printable_line;
use tokio_util::sync::CancellationToken;

use super::raw::Members;
use crate::engine::{Approval, ApprovalState, Approvals, Caller, Review, arguments_in_words};

const METHOD: &str = "elicitation/create";
/// The name of the question among a call's input requests, and of its form's one field.
const APPROVE: &str = "approve";
/// A host shows the question in a small dialog.
const SHOWN_CHARACTERS: usize = 4000;
/// After this long with no answer, the call gives the link, and the request still waits.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(600);
const POLL: Duration = Duration::from_millis(250);

/// How the host of one request can be asked.
#[derive(Clone, Default)]
pub(super) enum Host {
    #[default]
    CannotAsk,
    /// The result holds the question, and the host calls again with the answer.
    CallsAgain,
    /// It is sent a request, as a line of JSON, while its call waits.
    Listens(UnboundedSender<String>),
}

/// What an answer is to. It travels as the id of a request, or as a call's `requestState`.
#[derive(Serialize, Deserialize)]
pub(super) struct Question {
    approval: String,
    digest: Digest,
    pub message_id: String,
    /// A session may not use an id twice.
    nonce: String,
}

/// The questions that calls in this process wait on, by their ids.
#[derive(Default)]
pub(super) struct OpenQuestions(Mutex<HashMap<String, CancellationToken>>);

/// Forgets a question however its call ends.
struct Open<'a>(&'a OpenQuestions, String);

/// Whether a host with these capabilities shows forms. One that names no mode does.
pub(super) fn shows_forms(capabilities: Option<Value>) -> bool {
    let modes = capabilities.as_ref().and_then(|all| all.get("elicitation")?.as_object());
    modes.is_some_and(|modes| modes.contains_key("form") || !modes.contains_key("url"))
}

impl Question {
    pub fn about(approval: &Approval) -> Self {
        Self {
            approval: approval.id.clone(),
            digest: approval.digest,
            message_id: approval.message_id.clone(),
            nonce: uuid::Uuid::now_v7().simple().to_string(),
        }
    }

    pub fn read(text: &str) -> Option<Self> {
        serde_json::from_str(text).ok()
    }

    /// The question and the answer with which a host calls again.
    pub fn answered_in(params: &Members) -> Option<(Self, Value)> {
        let question = Self::read(&params.get::<String>("requestState")?)?;
        let answers: Value = params.get("inputResponses").unwrap_or_default();
        Some((question, answers[APPROVE].clone()))
    }

    /// Records an answer. A dismissed question decides nothing, and only a plain yes approves.
    pub async fn record(&self, approvals: &Approvals, caller: &Caller, answer: &Value) {
        let is_approved = match (answer["action"].as_str(), answer["content"][APPROVE].as_bool()) {
            (Some("accept"), Some(is_approved)) => is_approved,
            (Some("decline"), _) => false,
            _ => return,
        };
        let shown = (self.approval.as_str(), &self.digest);
        // The call then says where the request stands.
        if let Err(error) = approvals.answer_for_host(caller, shown, is_approved).await {
            tracing::debug!(%error, "a host's answer decided nothing");
        }
    }

    fn to_text(&self) -> String {
        json!(self).to_string()
    }
}

/// The result that has the host ask, and call again.
pub(super) fn input_required(approval: &Approval) -> Members {
    let mut result = Members::default();
    result.set("resultType", "input_required");
    result.set("inputRequests", json!({APPROVE: {"method": METHOD, "params": form(approval)}}));
    result.set("requestState", Question::about(approval).to_text());
    result
}

impl OpenQuestions {
    /// Sends the question, and waits for its answer, or for a decision that is made elsewhere.
    pub async fn ask(
        &self,
        host: &UnboundedSender<String>,
        approvals: &Approvals,
        approval: &Approval,
    ) {
        let (id, answered) = (Question::about(approval).to_text(), CancellationToken::new());
        self.lock().insert(id.clone(), answered.clone());
        let _open = Open(self, id.clone());
        let request =
            json!({"jsonrpc": "2.0", "id": id, "method": METHOD, "params": form(approval)});
        if host.unbounded_send(request.to_string()).is_err() {
            return;
        }
        let decided = async {
            while approvals.state(&approval.id).await == Ok(ApprovalState::Waiting) {
                tokio::time::sleep(POLL).await;
            }
        };
        answered.run_until_cancelled(tokio::time::timeout(ANSWER_TIMEOUT, decided)).await;
        if !answered.is_cancelled() {
            let params = json!({"requestId": id});
            let notice =
                json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": params});
            // A host that has gone has no dialog to close.
            let _ = host.unbounded_send(notice.to_string());
        }
    }

    /// Wakes the call that waits on this question, if it is in this process.
    pub fn close(&self, id: &str) {
        if let Some(answered) = self.lock().remove(id) {
            answered.cancel();
        }
    }

    fn lock(&self) -> MutexGuard<'_, HashMap<String, CancellationToken>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Open<'_> {
    fn drop(&mut self) {
        self.0.close(&self.1);
    }
}

/// The field must be set, since some hosts accept a form with no fields unasked.
fn form(approval: &Approval) -> Value {
    let field = json!({"type": "boolean", "title": "Approve this request", "default": false});
    json!({
        "message": message(approval),
        "requestedSchema": {"type": "object", "properties": {APPROVE: field}, "required": [APPROVE]},
    })
}

/// Whether a dialog has room for every field of the request. If not, the caller gets the link.
pub(super) fn can_show(approval: &Approval) -> bool {
    approval.review.as_ref().and_then(request_text).is_some()
}

/// The whole request if it fits, or else every field with the start of each long one.
fn request_text(review: &Review) -> Option<String> {
    let whole = review.json.as_ref().or(review.turtle.as_ref());
    let fits = |text: &String| text.chars().nth(SHOWN_CHARACTERS).is_none();
    let shortened = || arguments_in_words(review.json.as_ref()?, SHOWN_CHARACTERS / 8);
    whole.filter(|text| fits(text)).cloned().or_else(|| shortened().filter(fits))
}

/// A caller's text stays on its own line, with whatever is invisible escaped.
fn message(approval: &Approval) -> String {
    let request = approval.review.as_ref().and_then(request_text);
    let mut lines = vec![("Approve?", approval.sentence.as_str())];
    if let Some(review) = &approval.review {
        lines.push(("Dry run:", &review.dry_run.summary));
        lines.extend(review.dry_run.warnings.iter().map(|warning| ("Warning:", warning.as_str())));
        lines.extend(request.as_deref().map(|it| ("Request:", it)));
        lines.extend(
            review.attachment.iter().filter_map(|it| Some(("Content:", it.text.as_deref()?))),
        );
    }
    let lines = lines.into_iter().map(|(label, text)| {
        let is_cut = text.chars().nth(SHOWN_CHARACTERS).is_some();
        let rest = if is_cut { "… (only the start is shown)" } else { "" };
        format!("{label} {}{rest}", printable_line(&format!("{text:.SHOWN_CHARACTERS$}")))
    });
    lines.collect::<Vec<_>>().join("\n")
}
