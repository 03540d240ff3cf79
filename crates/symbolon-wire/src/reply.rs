//! What an agent answers, as a task artifact.

use a2a::{Artifact, Part};
use serde::{Deserialize, Serialize};
use serde_json::json;
use symbolon_agent::Attachment;
use symbolon_protocol::json::is_json_type;
use symbolon_rdf::Limits;

use super::json::{ReplyForm, result_part};
use super::parts::{self, Kind, RdfPart, WireError, only};
use super::{Dialect, ROUTE, VERDICT, VERSION, WARNINGS};

/// One reply: its envelope, and what travels beside it. Its serde form is for storage.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Reply {
    /// The node of the action's type, with its status and results.
    pub envelope: RdfPart,
    /// A report, a graph or a document, whose digest the envelope names.
    #[serde(default, skip_serializing_if = "Option::is_none", with = "crate::storage::attachment")]
    pub attachment: Option<Attachment>,
    /// The reply in a sentence, for people.
    pub summary: Option<String>,
    /// Sentences that qualify it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    /// Whether the data conforms, if that was the question.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verdict: Option<bool>,
    /// Names the state of the target, for a later request to require.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
    /// The way that the request took.
    pub route: Option<Route>,
    /// The parts in which it is shown.
    #[serde(default, skip_serializing_if = "ReplyForm::is_rdf")]
    pub form: ReplyForm,
    /// The envelope as JSON, for a caller who wants that under a hand-written protocol.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lowered: Option<String>,
}

/// The way that a request took inside the agent, by the agent's own account.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Route {
    /// The IRI of the capability that was executed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub capability: Option<String>,
    /// The IRI of the service that was called.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub service: Option<String>,
    /// Whether the service's answer was compared with its contract.
    pub continuity: bool,
}

impl Reply {
    /// A reply that is only its envelope.
    pub fn new(envelope: RdfPart) -> Self {
        let (attachment, summary, warnings, verdict, route, form, lowered) = Default::default();
        Self {
            envelope,
            attachment,
            summary,
            warnings,
            verdict,
            version: None,
            route,
            form,
            lowered,
        }
    }

    /// Its result, if that is JSON.
    pub fn json(&self) -> Option<&str> {
        let attached = self.attachment.as_ref().filter(|it| is_json_type(it.media_type()));
        self.lowered.as_deref().or_else(|| str::from_utf8(attached?.bytes()).ok())
    }

    /// Reads an artifact. Its envelope is the part labelled so, or else the first that is RDF.
    pub fn read(artifact: &Artifact, limits: &Limits) -> Result<Self, WireError> {
        let is_labelled = |part| matches!(Kind::of(part), Ok(Some(Kind::Response)));
        let has_label = artifact.parts.iter().any(is_labelled);
        let (mut envelope, mut attachment) = (None, None);
        let mut summary = artifact.description.clone();
        for part in &artifact.parts {
            let may_be_envelope = !has_label && envelope.is_none();
            if is_labelled(part) || may_be_envelope && parts::rdf_syntax(part).is_some() {
                only(&mut envelope, RdfPart::read(part, limits)?, "reply")?;
            } else if let Some(prose) = parts::prose(part).filter(|_| envelope.is_none()) {
                summary = Some(prose.to_owned());
            } else if !Kind::of(part)?.is_some_and(Kind::is_handshake) {
                only(&mut attachment, parts::read_attachment(part, limits)?, "attachment")?;
            }
        }
        Ok(Self {
            envelope: envelope.ok_or_else(|| WireError::malformed("the reply holds no RDF"))?,
            attachment,
            summary,
            warnings: super::entry(&artifact.metadata, WARNINGS).unwrap_or_default(),
            verdict: super::entry(&artifact.metadata, VERDICT),
            version: super::entry(&artifact.metadata, VERSION),
            route: super::entry(&artifact.metadata, ROUTE),
            form: ReplyForm::Rdf,
            lowered: None,
        })
    }

    /// Reads the reply of an agent that may know only the extension's text. There a reply is a
    /// labelled part among any others, and need not come at all.
    ///
    /// Prose is its summary, unless the reply names that text by its digest.
    pub fn read_if_any(artifact: &Artifact, limits: &Limits) -> Result<Option<Self>, WireError> {
        let is_reply = |part| {
            matches!(Kind::of(part), Ok(Some(Kind::Response))) || parts::rdf_syntax(part).is_some()
        };
        let Some(first) = artifact.parts.iter().find(|part| is_reply(*part)) else {
            return Ok(None);
        };
        if RdfPart::read(first, limits)?.text.contains("sha256:") {
            return Self::read(artifact, limits).map(Some);
        }
        let mut ordered = artifact.clone();
        ordered.parts.sort_by_key(|part| parts::prose(part).is_none());
        Self::read(&ordered, limits).map(Some)
    }

    /// The artifact that carries the reply, under a new id.
    pub fn into_artifact(self) -> Artifact {
        let result = (!self.form.is_rdf()).then(|| self.json()).flatten();
        let result = result.map(|text| result_part(text, self.envelope.protocol.as_ref()));
        let is_shown = self.form == ReplyForm::Json && result.is_some() && self.lowered.is_none();
        let attachment = self.attachment.as_ref().filter(|_| !is_shown).map(parts::attachment_part);
        let parts = match self.form {
            // An artifact must have a part, even if the service gave nothing.
            ReplyForm::Json if result.is_none() && attachment.is_none() => {
                vec![Part::text(self.summary.clone().unwrap_or_default())]
            }
            ReplyForm::Json => result.into_iter().chain(attachment).collect(),
            _ => {
                let envelope = self.envelope.into_part(Kind::Response, Dialect::Standard);
                [envelope].into_iter().chain(attachment).chain(result).collect()
            }
        };
        Artifact {
            artifact_id: a2a::new_artifact_id(),
            name: Some("reply".to_owned()),
            description: self.summary,
            parts,
            metadata: super::metadata([
                (WARNINGS, (!self.warnings.is_empty()).then(|| self.warnings.into())),
                (VERDICT, self.verdict.map(Into::into)),
                (VERSION, self.version.map(Into::into)),
                (ROUTE, self.route.map(|route| json!(route))),
            ]),
            extensions: super::extensions(),
        }
    }
}
