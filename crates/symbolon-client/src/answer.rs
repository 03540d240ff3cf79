//! The reply gate, and what comes out of it.

use std::sync::OnceLock;

use a2a::{Artifact, PartContent};
use serde::de::DeserializeOwned;
use symbolon_agent::{Attachment, Effect};
use symbolon_protocol::json::is_json_type;
use symbolon_protocol::{ActionStatus, Admitted, AdmittedReply, GateError, PinnedProtocol};
use symbolon_rdf::oxrdf::NamedNode;
use symbolon_rdf::{Limit, Limits, Reader};

use super::prepare::Form;
use super::{Client, ClientError, StepKind};
use symbolon_wire::{self as wire, Dialect, ErrorCode, RdfPart, Reply, Route};

/// An agent's answer. Its sentences and its attachment are the agent's own: escape them before
/// they reach a terminal.
#[derive(Debug, Clone, Default)]
pub struct Answer {
    protocol: Option<PinnedProtocol>,
    reply: Option<AdmittedReply>,
    attachment: Option<Attachment>,
    summary: Option<String>,
    warnings: Vec<String>,
    verdict: Option<bool>,
    version: Option<String>,
    receipt: Option<String>,
    went_in_words: bool,
    lowered: OnceLock<Option<String>>,
}

impl Answer {
    /// The reply as the gate admitted it, or `None` if it came in words, from a dry run, or as a
    /// graph with no single root.
    pub fn reply(&self) -> Option<&AdmittedReply> {
        self.reply.as_ref()
    }

    /// The protocol that the reply came under.
    pub fn protocol(&self) -> Option<&PinnedProtocol> {
        self.protocol.as_ref()
    }

    /// The results that are IRIs.
    pub fn values(&self) -> &[NamedNode] {
        self.reply().map_or(&[], AdmittedReply::values)
    }

    /// The report, graph or document that the reply names by its digest; or else all of a reply that is no envelope.
    pub fn attachment(&self) -> Option<&Attachment> {
        self.attachment.as_ref()
    }

    /// The result as JSON text: the service's own, checked against the response schema, or else the
    /// reply of a hand-written protocol, if it can be lowered.
    pub fn json(&self) -> Option<&str> {
        let attached = self.attachment.as_ref().filter(|it| is_json_type(it.media_type()));
        let lowered = self.lowered.get_or_init(|| {
            let is_by_hand = self.protocol().is_some_and(|it| !it.is_from_json_schema());
            self.reply().filter(|_| is_by_hand)?.to_json(&Limits::peer()).ok()
        });
        lowered.as_deref().or_else(|| str::from_utf8(attached?.bytes()).ok())
    }

    /// [That result](Self::json) as any type that serde can read. No result reads as `null`.
    pub fn deserialize<T: DeserializeOwned>(&self) -> Result<T, serde_json::Error> {
        serde_json::from_str(self.json().unwrap_or("null"))
    }

    /// The reply in a sentence.
    pub fn summary(&self) -> Option<&str> {
        self.summary.as_deref()
    }

    /// Sentences that qualify it.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Names the state of the target, for [`Ask::expected_version`](crate::Ask::expected_version).
    pub fn version(&self) -> Option<&str> {
        self.version.as_deref()
    }

    /// Whether the data conforms, if that was the question.
    pub fn verdict(&self) -> Option<bool> {
        self.verdict
    }

    /// The id of the receipt that the agent kept.
    pub fn receipt(&self) -> Option<&str> {
        self.receipt.as_deref()
    }

    /// Whether the request went in words, with no pin.
    pub fn went_in_words(&self) -> bool {
        self.went_in_words
    }

    pub(super) fn with_receipt(self, receipt: Option<String>) -> Self {
        Self { receipt, ..self }
    }
}

impl Client {
    /// The answer in what the agent produced. `said` is the text of its status.
    pub(super) fn answer(
        &self,
        form: &Form,
        mut artifacts: Vec<Artifact>,
        file: Option<Attachment>,
        said: &str,
        is_activated: bool,
    ) -> Result<Answer, ClientError> {
        let dialect = Dialect::of_parts(artifacts.iter().flat_map(|artifact| &artifact.parts));
        let is_foreign = is_activated && !self.is_symbolon() && dialect == Dialect::Standard;
        let file = file.map(|file| match artifacts.first_mut() {
            Some(artifact) => Ok(wire::file::take(&mut artifact.parts, file)?),
            None => Err(ClientError::upstream("a file came with no artifact")),
        });
        let artifacts = artifacts.as_slice();
        let answer = file.transpose().and_then(|file| match form {
            Form::Rdf(request, _) if is_foreign => self.gate_foreign(request, artifacts, said),
            Form::Rdf(request, _) | Form::Json(request) => self.gate(request, artifacts, file),
            Form::Words(words) => match self.protocol_named_in(artifacts) {
                Some(protocol) => protocol
                    .admit_intent(&words.intent, &self.limits)
                    .map_err(ClientError::from)
                    .and_then(|request| self.gate(&request, artifacts, file)),
                None if file.is_some() => Ok(Answer { attachment: file, ..Answer::default() }),
                None => self.unchecked(artifacts, said),
            },
        });
        let went_in_words = matches!(form, Form::Words(_));
        answer.map(|answer| Answer { went_in_words, ..answer }).map_err(|error| {
            // The request was fine, so this is the agent's failure and not a "no".
            let is_limit = error.code() == ErrorCode::Limit;
            let code = if is_limit { ErrorCode::Limit } else { ErrorCode::UpstreamFailed };
            let ran = "the agent says that the action ran, but its reply cannot be accepted";
            ClientError::new(code, error).with_effect(Effect::Ran).context(ran)
        })
    }

    /// The answer to a dry run. It has no result yet, so the response shapes do not apply.
    pub(super) fn preview(
        &self,
        form: &Form,
        artifacts: &[Artifact],
    ) -> Result<Answer, ClientError> {
        let Reply { envelope, attachment, summary, warnings, version, .. } =
            self.only_reply(artifacts)?;
        let graph = Reader::message(&self.limits).graph(envelope.text.as_bytes(), envelope.syntax);
        let graph = graph.unwrap_or_default();
        if graph.id(ActionStatus::Potential.iri()).is_none() {
            let cause = "the agent's reply is not that of a dry run, so the action may have run";
            return Err(ClientError::new(ErrorCode::OutcomeUnknown, cause));
        }
        let digest =
            attachment.as_ref().map(|it| NamedNode::new_unchecked(it.digest().to_string()));
        if digest.is_some_and(|digest| graph.id(&digest).is_none()) {
            return Err(ClientError::upstream("the reply does not name its attachment's digest"));
        }
        let protocol = form.protocol().cloned();
        Ok(Answer { protocol, attachment, summary, warnings, version, ..Answer::default() })
    }

    fn only_reply(&self, artifacts: &[Artifact]) -> Result<Reply, ClientError> {
        match artifacts {
            [artifact] => Ok(Reply::read(artifact, &self.limits)?),
            _ => {
                let no_artifact = || ClientError::upstream("the task has no artifact");
                Ok(Reply::read(&joined(artifacts).ok_or_else(no_artifact)?, &self.limits)?)
            }
        }
    }

    fn gate(
        &self,
        request: &Admitted,
        artifacts: &[Artifact],
        file: Option<Attachment>,
    ) -> Result<Answer, ClientError> {
        let mut reply = self.only_reply(artifacts)?;
        if file.is_some() && reply.attachment.is_some() {
            return Err(ClientError::upstream("it has more than one attachment"));
        }
        reply.attachment = reply.attachment.or(file);
        self.gate_envelope(request, reply)
    }

    /// An agent that knows only the extension's text owes no envelope: its reply is any graph that
    /// conforms to the response shapes, and need not come if there are none.
    fn gate_foreign(
        &self,
        request: &Admitted,
        artifacts: &[Artifact],
        said: &str,
    ) -> Result<Answer, ClientError> {
        let protocol = request.protocol();
        let reply =
            joined(artifacts).map(|all| Reply::read_if_any(&all, &self.limits)).transpose()?;
        let Some(reply) = reply.flatten() else {
            if protocol.has_response_shapes() {
                return Err(ClientError::upstream(
                    "it holds no RDF, which the response shapes ask for",
                ));
            }
            self.steps.report(
                StepKind::ReplyGate,
                "the protocol has no response shapes, and no RDF came",
            );
            return Ok(Answer {
                protocol: Some(protocol.clone()),
                ..self.unchecked(artifacts, said)?
            });
        };
        let RdfPart { text, syntax, protocol: named, .. } = &reply.envelope;
        let graph = Reader::message(&self.limits).graph(text.as_bytes(), *syntax);
        let graph = graph.map_err(GateError::from)?;
        let admitted = protocol.admit_reply_graph(graph.clone(), &self.limits).ok();
        let is_envelope =
            admitted.as_ref().is_some_and(|it| it.status().is_some() && it.answers(request));
        if is_envelope || named.is_some_and(|named| named != *request.hash()) {
            return self.gate_envelope(request, reply);
        }
        protocol.check_response(&graph, &self.limits)?;
        if graph.id(ActionStatus::Failed.iri()).is_some() {
            return Err(ClientError::upstream("its status says that it failed"));
        }
        let mut warnings = reply.warnings;
        if protocol.has_response_shapes() {
            self.steps.report(StepKind::ReplyGate, "the reply conforms");
        } else {
            warnings
                .push("The protocol has no response shapes, so the reply was not checked.".into());
        }
        if let Some(other) = reply.attachment {
            warnings.push(format!(
                "A part of type {} came beside the reply, and is left out.",
                other.media_type()
            ));
        }
        Ok(Answer {
            protocol: Some(protocol.clone()),
            reply: admitted,
            attachment: Some(Attachment::new(text.clone(), syntax.media_type())),
            summary: reply.summary,
            warnings,
            ..Answer::default()
        })
    }

    fn gate_envelope(&self, request: &Admitted, reply: Reply) -> Result<Answer, ClientError> {
        let Reply { envelope, attachment, summary, warnings, verdict, version, route, .. } = reply;
        route.iter().for_each(|route| self.report_route(route));
        if let Some(other) = envelope.protocol.filter(|named| named != request.hash()) {
            return Err(ClientError::upstream(format!("it is under another protocol, {other}")));
        }
        let protocol = request.protocol().clone();
        let reply =
            protocol.admit_reply(envelope.text.as_bytes(), envelope.syntax, &self.limits)?;
        check(&reply, request, attachment.as_ref()).map_err(ClientError::upstream)?;
        // No other protocol looks at the content, which may be too large to read.
        let content = attachment.as_ref().filter(|_| protocol.is_from_json_schema());
        let content = content.map(|it| (it.media_type(), it.bytes().as_ref()));
        protocol.check_result(content, &self.limits)?;
        let digest = if attachment.is_some() { ", and its attachment has its digest" } else { "" };
        self.steps.report(StepKind::ReplyGate, format_args!("the reply conforms{digest}"));
        let (protocol, reply) = (Some(protocol), Some(reply));
        Ok(Answer {
            protocol,
            reply,
            attachment,
            summary,
            warnings,
            verdict,
            version,
            ..Answer::default()
        })
    }

    /// An agent with the extension answers words in RDF too, under a protocol on its card.
    fn protocol_named_in(&self, artifacts: &[Artifact]) -> Option<&PinnedProtocol> {
        let reply = Reply::read(artifacts.first()?, &self.limits).ok()?;
        self.catalog.find(&reply.envelope.protocol?)
    }

    /// One part is kept as it is; several are joined as lines of text.
    fn unchecked(&self, artifacts: &[Artifact], said: &str) -> Result<Answer, ClientError> {
        let parts: Vec<_> = artifacts.iter().flat_map(|artifact| &artifact.parts).collect();
        let mut pieces = Vec::new();
        for part in parts {
            pieces.push(match &part.content {
                PartContent::Url(url) => Attachment::new(url.clone(), "text/uri-list"),
                _ => wire::read_attachment(part, &self.limits)?,
            });
        }
        let attachment = match pieces.as_slice() {
            [] => Attachment::new(said.to_owned(), "text/plain"),
            [only] => only.clone(),
            several => {
                let lines: Vec<&[u8]> = several.iter().map(|it| it.bytes().as_ref()).collect();
                Attachment::new(lines.join(&b'\n'), "text/plain")
            }
        };
        self.limits.check(Limit::DataBytes, attachment.bytes().len())?;
        Ok(Answer { attachment: Some(attachment), ..Answer::default() })
    }

    fn report_route(&self, route: &Route) {
        let detail = match (&route.capability, &route.service) {
            (Some(capability), Some(service)) => format!("to {capability}; called {service}"),
            (Some(only), None) | (None, Some(only)) => format!("to {only}"),
            (None, None) => return,
        };
        self.steps.report(StepKind::Routed, detail);
        if route.continuity {
            self.steps.report(StepKind::Continuity, "the service's answer keeps its contract");
        }
    }
}

/// Some SDKs make an artifact of each part, so the attachment may have one of its own.
fn joined(artifacts: &[Artifact]) -> Option<Artifact> {
    let parts = artifacts.iter().flat_map(|it| &it.parts).cloned().collect();
    Some(Artifact { parts, ..artifacts.first()?.clone() })
}

/// What the shapes cannot say: that the reply belongs to this request, and to this attachment.
fn check(
    reply: &AdmittedReply,
    request: &Admitted,
    attachment: Option<&Attachment>,
) -> Result<(), &'static str> {
    if !reply.answers(request) {
        return Err("it answers another action");
    }
    if reply.status() == Some(ActionStatus::Failed) {
        return Err("its status says that it failed");
    }
    match (reply.attachment(), attachment.map(Attachment::digest)) {
        (Some(named), Some(found)) if *named == found => Ok(()),
        (None, None) => Ok(()),
        (Some(_), None) => Err("it names an attachment that did not come"),
        (_, Some(_)) => Err("it does not name its attachment's digest"),
    }
}
