//! What a caller wants.

use symbolon_agent::Attachment;
use symbolon_protocol::words::Missing;
use symbolon_protocol::{Intent, PinnedProtocol};
use symbolon_rdf::{Graph, Prefixes, Syntax, write};
use url::Url;

use symbolon_wire::Wording;

/// A request, before any check.
#[derive(Debug, Clone)]
#[must_use]
pub struct Ask {
    pub(super) content: Content,
    /// What the words lacked, and the answer.
    pub(super) completion: Option<(Missing, String)>,
    pub(super) protocol: Option<PinnedProtocol>,
    pub(super) skill: Option<String>,
    pub(super) source: Option<Url>,
    pub(super) extras: Extras,
}

#[derive(Debug, Clone)]
pub(super) enum Content {
    Words(String),
    Intent(Intent),
    Rdf(String, Syntax),
    Json(String),
}

/// What travels with a request, whatever its form.
#[derive(Debug, Clone, Default)]
pub(super) struct Extras {
    pub(super) attachment: Option<Attachment>,
    /// The attachment, once it is settled that it follows the message as a file.
    pub(super) file: Option<Attachment>,
    pub(super) message_id: Option<String>,
    /// The conversation in which the protocol was agreed.
    pub(super) context_id: Option<String>,
    pub(super) dry_run: bool,
    pub(super) expected_version: Option<String>,
    pub(super) requires_pin: bool,
    pub(super) waits_for_approval: bool,
    pub(super) words: Option<Wording>,
}

impl Ask {
    /// Words, which the client turns into an intent.
    pub fn words(text: impl Into<String>) -> Self {
        Self::new(Content::Words(text.into()))
    }

    /// An intent.
    pub fn intent(intent: Intent) -> Self {
        Self::new(Content::Intent(intent))
    }

    /// A message in RDF: an intent, or a request with no wording, such as an order.
    pub fn rdf(text: impl Into<String>, syntax: Syntax) -> Self {
        Self::new(Content::Rdf(text.into(), syntax))
    }

    /// A message as a graph.
    pub fn graph(graph: &Graph) -> Self {
        Self::rdf(write::turtle(graph, &Prefixes::default()), Syntax::Turtle)
    }

    /// Arguments in plain JSON, for a [skill](Self::skill) or [under](Self::under) a protocol.
    pub fn json(text: impl Into<String>) -> Self {
        Self::new(Content::Json(text.into()))
    }

    /// The same, from any value that serde can write.
    pub fn serialize(arguments: &impl serde::Serialize) -> Result<Self, serde_json::Error> {
        serde_json::to_string(arguments).map(Self::json)
    }

    /// Goes under the preferred protocol of this [skill](super::Client::skills).
    pub fn skill(self, name: impl Into<String>) -> Self {
        Self { skill: Some(name.into()), ..self }
    }

    fn new(content: Content) -> Self {
        let extras = Extras::default();
        Self { content, completion: None, protocol: None, skill: None, source: None, extras }
    }

    /// Goes on with words that [lacked something](super::ClientError::missing), given the answer
    /// to its question. The agent's receipt holds the words and then each answer, a line each.
    pub fn complete(mut self, missing: Missing, answer: impl Into<String>) -> Self {
        if let Content::Words(text) = &mut self.content {
            let answer = answer.into();
            text.extend(["\n", answer.as_str()]);
            self.completion = Some((missing, answer));
        }
        self
    }

    /// Goes under this protocol and no other. If the card does not list it, it is offered.
    pub fn under(self, protocol: PinnedProtocol) -> Self {
        Self { protocol: Some(protocol), ..self }
    }

    /// Where the agent can fetch an offered protocol. The default is the document's own IRI.
    pub fn source(self, source: Url) -> Self {
        Self { source: Some(source), ..self }
    }

    /// Never goes in words, even if it only reads.
    pub fn require_pin(mut self, requires_pin: bool) -> Self {
        self.extras.requires_pin = requires_pin;
        self
    }

    /// Sends content beside the request: the graph to validate, the bytes to store.
    pub fn attach(mut self, attachment: Attachment) -> Self {
        self.extras.attachment = Some(attachment);
        self
    }

    /// Names the message, so that asking again gets the first answer and runs nothing twice.
    pub fn message_id(mut self, id: impl Into<String>) -> Self {
        self.extras.message_id = Some(id.into());
        self
    }

    /// Has a change made only if its target still has this [version](crate::Answer::version).
    pub fn expected_version(mut self, version: impl Into<String>) -> Self {
        self.extras.expected_version = Some(version.into());
        self
    }

    /// Waits while a person's approval is needed, up to its expiry, in place of failing with
    /// `approval-required`. If the future is dropped, the request still waits at the agent.
    pub fn wait_for_approval(mut self, waits: bool) -> Self {
        self.extras.waits_for_approval = waits;
        self
    }

    /// Asks what would happen, without having it happen.
    pub fn dry_run(mut self, dry_run: bool) -> Self {
        self.extras.dry_run = dry_run;
        self
    }
}
