//! What an agent says about a task: a refusal, an offer, an answer to one.

use a2a::{Message, Part, Role};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use symbolon_agent::Effect;
use symbolon_protocol::{Handshake, Offer, Response};
use symbolon_rdf::Limits;

use super::code::{effect_named, ran};
use super::parts::{self, Kind, RdfPart, WireError, only};
use super::{APPROVAL, CODE, DETAILS, Dialect, ERROR, ErrorCode, RAN, RESULTS, SERVICE_STATUS};

/// A task's status message. Its serde form is for storage.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Status {
    /// What happened, for people.
    pub text: String,
    /// Why the request was not carried out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<ErrorCode>,
    /// Whether the action ran, if the request failed and that is recorded.
    #[serde(default, skip_serializing_if = "Option::is_none", with = "crate::storage::effect")]
    pub effect: Option<Effect>,
    /// The validation results behind `not-conforming`, as a JSON array.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub results: Option<Value>,
    /// The SHACL report of those results, in Turtle.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub report: Option<String>,
    /// The HTTP status with which a service refused or failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub service_status: Option<u16>,
    /// What that service said.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub details: Option<Value>,
    /// The agent's offer of a protocol.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub offer: Option<Offer>,
    /// The agent's answer to the caller's offer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub response: Option<Response>,
    /// The intent that the agent read in the caller's words, ready to be sent back.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub understood: Option<RdfPart>,
    /// The approval behind `approval-required`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub approval: Option<Waiting>,
}

/// The approval that a request waits for.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Waiting {
    /// The id by which an approver finds it.
    pub id: String,
    /// A page for the approver, if the agent has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    /// The id under which the caller sends the request again, for its outcome. An anonymous
    /// caller has none, and gets the task.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message_id: Option<String>,
    /// When it expires, in RFC 3339.
    pub expires_at: String,
}

impl Waiting {
    /// An approval with no page and no message id.
    pub fn new(id: impl Into<String>, expires_at: impl Into<String>) -> Self {
        Self { id: id.into(), url: None, message_id: None, expires_at: expires_at.into() }
    }
}

impl Status {
    /// A status that is only a sentence.
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    /// A refusal.
    pub fn refusal(error: ErrorCode, text: impl Into<String>) -> Self {
        Self { error: Some(error), ..Self::new(text) }
    }

    /// Reads an agent's message. Parts that are none of the above are passed over.
    pub fn read(message: &Message, limits: &Limits) -> Result<Self, WireError> {
        let all =
            || [&message.metadata].into_iter().chain(message.parts.iter().map(|it| &it.metadata));
        let code = |key| all().find_map(|metadata| ErrorCode::read(metadata.as_ref()?.get(key)?));
        let prose: Vec<&str> = message.parts.iter().filter_map(parts::prose).collect();
        let mut status = Self {
            error: code(CODE).or_else(|| code(ERROR)),
            effect: super::entry::<String>(&message.metadata, RAN)
                .as_deref()
                .and_then(effect_named),
            results: super::entry(&message.metadata, RESULTS),
            // Metadata holds only doubles.
            service_status: super::entry(&message.metadata, SERVICE_STATUS)
                .map(|it: f64| it as u16),
            details: super::entry(&message.metadata, DETAILS).map(with_integers),
            approval: super::entry(&message.metadata, APPROVAL),
            ..Self::new(prose.join("\n"))
        };
        for part in &message.parts {
            let handshake = parts::read_handshake(part, limits)?;
            match handshake.or_else(|| parts::unlabelled_handshake(part, limits)) {
                Some(Handshake::Offer(offer)) => only(&mut status.offer, offer, "offer")?,
                Some(Handshake::Response(response)) => {
                    only(&mut status.response, response, "answer to an offer")?;
                }
                None if Kind::of(part)? == Some(Kind::Intent) => {
                    only(&mut status.understood, RdfPart::read(part, limits)?, "intent")?;
                }
                None if status.error.is_some() && parts::is_report(part) => {
                    status.report = Some(RdfPart::read(part, limits)?.text);
                }
                None => {}
            }
        }
        Ok(status)
    }

    /// The message that carries the status, under a new id.
    pub fn into_message(self, task_id: &str, context_id: &str) -> Message {
        // A reply that broke its shapes is the agent's failure to us, and a failed validation to others.
        let of_report = self.report.as_ref().map(|_| ErrorCode::NotConforming);
        let in_extension =
            self.error.into_iter().chain(of_report).find_map(ErrorCode::in_extension);
        let effect = self.effect.or(self.error.map(ErrorCode::implied_effect));
        let parts = [
            Some(Part::text(self.text)),
            self.response.map(parts::handshake_part),
            self.offer.map(parts::handshake_part),
            self.understood.map(|intent| intent.into_part(Kind::Intent, Dialect::Standard)),
            self.report.map(|report| Part::text(report).with_media_type(parts::TURTLE)),
        ];
        Message {
            task_id: Some(task_id.to_owned()),
            context_id: Some(context_id.to_owned()),
            metadata: super::metadata([
                (ERROR, in_extension.map(Into::into)),
                (CODE, self.error.map(|code| code.as_str().into())),
                (RAN, effect.map(|effect| ran(effect).into())),
                (RESULTS, self.results),
                (SERVICE_STATUS, self.service_status.map(Into::into)),
                (DETAILS, self.details),
                (APPROVAL, self.approval.map(|waiting| json!(waiting))),
            ]),
            extensions: super::extensions(),
            ..Message::new(Role::Agent, parts.into_iter().flatten().collect())
        }
    }
}

/// A number that may have been rounded stays as it came, since details only inform.
fn with_integers(mut details: Value) -> Value {
    _ = super::json::restore_integers(&mut details);
    details
}
