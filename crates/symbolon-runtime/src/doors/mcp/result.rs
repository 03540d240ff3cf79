//! Answers as tool results. Hosts show a model either the blocks or the structured content, so
//! each says all that it can.

use std::borrow::Cow;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use rmcp::model::{ContentBlock, ResourceContents};
use symbolon_agent::Attachment;
use symbolon_protocol::{AdmittedReply, PinnedProtocol};
use symbolon_rdf::media_type::{essence, is_json};
use symbolon_rdf::vocab::{rdf, schema};
use symbolon_rdf::{Graph, Limits, Prefixes, text, write};
use symbolon_solid::Entries;

use super::cut::{self, Cut};
use super::raw::{Members, Raw, compact, raw};
use super::schema::JsonOutput;
use super::tool::Interface;

/// The images that models' APIs take. They refuse a whole conversation that holds another.
const IMAGE_TYPES: [&str; 4] = ["image/png", "image/jpeg", "image/gif", "image/webp"];
/// Binary content cannot be cut, and a model does not read it as text, so its cap is at least this.
const BINARY_BYTES: usize = 3 << 20;

pub(super) struct ToolResult {
    pub content: Vec<ContentBlock>,
    pub structured: Option<Raw>,
    pub is_error: bool,
    pub meta: Members,
}

/// A call that was carried out, or tried as a dry run.
#[derive(Default)]
pub(super) struct Answered {
    pub summary: Option<String>,
    pub warnings: Vec<String>,
    pub verdict: Option<bool>,
    pub version: Option<String>,
    /// Needed only of a hand-written protocol.
    pub reply: Option<AdmittedReply>,
    pub attachment: Option<Attachment>,
    pub receipt: Option<String>,
    pub is_dry_run: bool,
}

/// A result in the making.
struct Draft {
    cap: usize,
    blocks: Vec<ContentBlock>,
    /// What the last block says after the summary.
    lines: Vec<String>,
    fields: Members,
    /// What has been cut or left out.
    cuts: Vec<String>,
}

impl Answered {
    /// A subscription that had no event.
    pub fn silence(wait: Duration) -> Self {
        let summary = format!("No change came within {}.", humantime::format_duration(wait));
        Self { summary: Some(summary), ..Self::default() }
    }

    pub fn into_result(
        mut self,
        protocol: &PinnedProtocol,
        interface: &Interface,
        cap: usize,
        limits: &Limits,
    ) -> ToolResult {
        let (blocks, lines, fields, cuts) = Default::default();
        let mut draft = Draft { cap, blocks, lines, fields, cuts };
        let whole = match &interface.output {
            Some(output) => self.show_json(&mut draft, output),
            None => {
                self.show_fields(&mut draft, protocol, limits);
                draft.fields.set("protocolHash", protocol.hash());
                draft.fields.set("receipt", &self.receipt);
                None
            }
        };
        let Draft { mut blocks, lines, mut fields, cuts, .. } = draft;
        let truncated = (!cuts.is_empty()).then_some(true);
        self.warnings.extend(truncated.map(|_| cut::notice(&cuts.join("; "), cap)));

        let mut lines: Vec<_> = self.summary.iter().cloned().chain(lines).collect();
        lines.extend(self.warnings.iter().map(|warning| format!("Warning: {warning}")));
        lines.extend(self.receipt.iter().map(|receipt| format!("Receipt: {receipt}")));
        // Models' APIs refuse a block of text that is empty.
        let said = if lines.is_empty() { "Done.".to_owned() } else { lines.join("\n") };
        blocks.push(ContentBlock::text(said));

        let structured = whole.unwrap_or_else(|| {
            fields.set("summary", &self.summary);
            fields.set("warnings", &self.warnings);
            fields.set("truncated", truncated);
            interface.output.iter().fold(raw(&fields), |fields, it| under(&it.notice, fields))
        });
        let mut meta = Members::default();
        meta.set("protocolHash", protocol.hash());
        meta.set("receipt", self.receipt);
        meta.set("warnings", Some(self.warnings).filter(|all| !all.is_empty()));
        meta.set("truncated", truncated);
        ToolResult { content: blocks, structured: Some(structured), is_error: false, meta }
    }

    /// Shows the reply of a protocol from JSON Schema, and gives it if it is whole and fits the
    /// output schema.
    fn show_json(&self, draft: &mut Draft, output: &JsonOutput) -> Option<Raw> {
        draft.fields.set("dryRun", self.is_dry_run.then_some(true));
        let attachment = self.attachment.as_ref()?;
        let text = is_json(attachment.media_type()).then(|| text::decode(attachment.bytes()));
        let Some(json) = text.and_then(|text| compact(&text.ok()?)) else {
            draft.add_content(attachment);
            return None;
        };
        let json = draft.add_json(json);
        if !self.is_dry_run && draft.cuts.is_empty() {
            let is_object = json.get().starts_with('{');
            if output.is_wrapped.unwrap_or(!is_object) {
                return Some(under(JsonOutput::RESULT, json));
            } else if is_object {
                return Some(json);
            }
        }
        draft.fields.0.insert("json".into(), json);
        None
    }

    /// Shows the reply of a hand-written protocol.
    fn show_fields(&mut self, draft: &mut Draft, protocol: &PinnedProtocol, limits: &Limits) {
        let entries = self.attachment.as_ref().filter(|it| it.media_type() == Entries::MEDIA_TYPE);
        // A pod's entries hold their URLs, so the values would only repeat them.
        if let Some(json) = entries.and_then(|it| compact(str::from_utf8(it.bytes()).ok()?)) {
            let json = draft.add_json(json);
            draft.fields.0.insert("json".into(), json);
            return;
        }
        self.attachment.iter().for_each(|attachment| draft.add_content(attachment));
        draft.fields.set("conforms", self.verdict);
        draft.fields.set("version", &self.version);
        draft.lines.extend(self.version.iter().map(|version| format!("Version: {version}")));
        let values = self.reply.iter().flat_map(AdmittedReply::values).map(|it| it.as_str());
        let values: Vec<_> = values.collect();
        let Cut { kept, extent } = cut::list(&values, draft.cap);
        if kept.len() < values.len() {
            draft.cuts.push(format!("values has only {extent}"));
        }
        draft.fields.set("values", kept);
        draft.lines.extend(kept.iter().map(|value| (*value).to_owned()));

        let Some(reply) = &self.reply else { return };
        if says_more(reply.graph()) {
            let turtle = write::turtle(reply.graph(), &Prefixes::default());
            if draft.has_room("reply", &turtle) {
                draft.fields.set("reply", &turtle);
                draft.lines.push(turtle);
            }
        }
        if protocol.has_response_shapes() {
            match reply.to_json(limits) {
                Ok(json) if draft.has_room("json", &json) => {
                    draft.fields.set("json", compact(&json))
                }
                Ok(_) => {}
                Err(error) => self.warnings.push(format!("The reply has no JSON form: {error}")),
            }
        }
    }
}

impl Draft {
    fn has_room(&mut self, field: &str, value: &str) -> bool {
        let fits = value.len() <= self.cap;
        self.cuts.extend((!fits).then(|| format!("{field} is left out")));
        fits
    }

    /// Adds JSON as a block, and gives as much of it as was kept.
    fn add_json(&mut self, mut json: Raw) -> Raw {
        if json.get().len() > self.cap {
            let Cut { kept, extent } = cut::json(&json, self.cap);
            json = kept;
            self.cuts.push(extent);
        }
        self.blocks.push(ContentBlock::text(json.get()));
        json
    }

    fn add_content(&mut self, attachment: &Attachment) {
        let (bytes, media_type) = (attachment.bytes(), attachment.media_type());
        self.fields.set("mediaType", media_type);
        if let Some(whole) = as_text(attachment) {
            let Cut { kept, extent } = cut::text(&whole, self.cap);
            if kept.len() < whole.len() {
                self.cuts.push(format!("the content has only {extent}"));
            }
            self.fields.set("content", kept);
            self.blocks.push(ContentBlock::text(kept));
        } else if bytes.len() > self.cap.max(BINARY_BYTES) {
            self.cuts.push(format!("{} bytes of {media_type} are left out", bytes.len()));
        } else if let Some(image) = IMAGE_TYPES.iter().find(|it| essence(media_type) == **it) {
            self.blocks.push(ContentBlock::image(BASE64_STANDARD.encode(bytes), *image));
        } else {
            let uri = attachment.digest().to_string();
            let blob = ResourceContents::blob(BASE64_STANDARD.encode(bytes), uri);
            self.blocks.push(ContentBlock::resource(blob.with_mime_type(media_type)));
        }
    }
}

/// An object with one member.
fn under(key: &str, value: Raw) -> Raw {
    raw(&Members([(key.to_owned(), value)].into()))
}

/// Whether a reply has properties that `values` and the attachment do not show.
fn says_more(reply: &Graph) -> bool {
    let envelope = [rdf::TYPE, schema::ACTION_STATUS, schema::RESULT];
    reply.iter().any(|triple| !envelope.contains(&triple.predicate))
}

/// Text may have been saved as UTF-16, and binary content may happen to be valid UTF-8.
fn as_text(attachment: &Attachment) -> Option<Cow<'_, str>> {
    let text = match attachment.media_type() {
        declared if declared.starts_with("text/") => text::decode(attachment.bytes()).ok(),
        _ => str::from_utf8(attachment.bytes()).ok().map(Cow::from),
    };
    text.filter(|text| !text.contains('\0'))
}
