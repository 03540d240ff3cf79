//! Answers and refusals as tool results. Hosts show a model either the blocks or the structured
//! content, so each says everything.

use std::borrow::Cow;
use std::fmt::Display;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use rmcp::model::{CallToolResult, ContentBlock, ResourceContents};
use serde_json::{Value, json};
use symbolon_agent::{Attachment, Effect};
use symbolon_protocol::AdmittedReply;
use symbolon_protocol::analysis::LiftError;
use symbolon_rdf::vocab::{rdf, schema};
use symbolon_rdf::{Graph, Prefixes, text, write};

use crate::client::{Answer, ClientError};
use crate::wire::{ErrorCode, ran};

pub(super) fn answer(answer: &Answer) -> CallToolResult {
    let values: Vec<_> = answer.values().iter().map(|value| value.as_str()).collect();
    let reply = answer.reply().map(AdmittedReply::graph).filter(|graph| says_more(graph));
    let reply = reply.map(|graph| write::turtle(graph, &Prefixes::default()));
    let mut fields = json!({
        "summary": answer.summary(),
        "values": values,
        "conforms": answer.verdict(),
        "warnings": answer.warnings(),
        "reply": reply,
        "protocolHash": answer.protocol().map(|protocol| protocol.hash().to_string()),
        "receipt": answer.receipt(),
    });
    let mut lines: Vec<_> = answer.summary().into_iter().chain(values).map(str::to_owned).collect();
    lines.extend(answer.warnings().iter().map(|warning| format!("Warning: {warning}")));
    lines.extend(reply);
    lines.extend(answer.receipt().map(|receipt| format!("Receipt: {receipt}")));
    let mut blocks = Vec::from_iter(answer.attachment().map(|it| content(it, &mut fields)));
    blocks.push(ContentBlock::text(lines.join("\n")));
    with_fields(CallToolResult::success(blocks), fields)
}

/// Whether a reply has properties that `values` and the attachment do not show.
fn says_more(reply: &Graph) -> bool {
    let envelope = [rdf::TYPE, schema::ACTION_STATUS, schema::RESULT];
    reply.iter().any(|triple| !envelope.contains(&triple.predicate))
}

fn content(attachment: &Attachment, fields: &mut Value) -> ContentBlock {
    let media_type = attachment.media_type();
    fields["mediaType"] = media_type.into();
    if let Some(text) = as_text(attachment) {
        fields["content"] = text.as_ref().into();
        return ContentBlock::text(text);
    }
    let encoded = BASE64_STANDARD.encode(attachment.bytes());
    if media_type.starts_with("image/") {
        return ContentBlock::image(encoded, media_type);
    }
    let blob = ResourceContents::blob(encoded, attachment.digest().to_string());
    ContentBlock::resource(blob.with_mime_type(media_type))
}

/// Text may have been saved as UTF-16, and binary content may happen to be valid UTF-8.
fn as_text(attachment: &Attachment) -> Option<Cow<'_, str>> {
    let text = match attachment.media_type() {
        declared if declared.starts_with("text/") => text::decode(attachment.bytes()).ok(),
        _ => str::from_utf8(attachment.bytes()).ok().map(Cow::from),
    };
    text.filter(|text| !text.contains('\0'))
}

pub(super) fn silence(wait: Duration) -> CallToolResult {
    let summary = format!("No change came within {}.", humantime::format_duration(wait));
    let fields = json!({"summary": summary, "values": []});
    with_fields(CallToolResult::success(vec![ContentBlock::text(summary)]), fields)
}

fn with_fields(mut result: CallToolResult, mut fields: Value) -> CallToolResult {
    if let Value::Object(fields) = &mut fields {
        fields.retain(|_, value| !value.is_null());
    }
    result.structured_content = Some(fields);
    result
}

/// A call that gave no answer. It is a tool's result, not a protocol error, so the model sees it.
pub(super) struct Refusal {
    code: ErrorCode,
    effect: Effect,
    message: String,
    results: Option<Value>,
    receipt: Option<String>,
}

impl Refusal {
    /// The arguments do not fit the tool's schema.
    pub fn unfit(cause: impl Display) -> Self {
        let message = format!("{cause}. Nothing was sent.");
        Self {
            code: ErrorCode::NotConforming,
            effect: Effect::NotRun,
            message,
            results: None,
            receipt: None,
        }
    }
}

impl From<LiftError> for Refusal {
    fn from(error: LiftError) -> Self {
        match error {
            LiftError::Limit(limit) => ClientError::from(limit).into(),
            unfit => Self::unfit(unfit),
        }
    }
}

impl From<ClientError> for Refusal {
    fn from(error: ClientError) -> Self {
        let (results, receipt) = (error.results().cloned(), error.receipt().map(str::to_owned));
        Self {
            code: error.code(),
            effect: error.effect(),
            message: error.to_string(),
            results,
            receipt,
        }
    }
}

impl From<Refusal> for CallToolResult {
    fn from(Refusal { code, effect, message, results, receipt }: Refusal) -> Self {
        let text = ContentBlock::text(format!("{code}: {message}"));
        let error = json!({"code": code.to_string(), "message": message, "ran": ran(effect)});
        let fields = json!({"error": error, "results": results, "receipt": receipt});
        with_fields(Self::error(vec![text]), fields)
    }
}
