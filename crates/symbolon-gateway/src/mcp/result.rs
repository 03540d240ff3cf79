//! From a tool's result to a reply.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use symbolon_agent::{Attachment, CallError, CallErrorKind, Effect, Reply};

use super::rpc::Fault;
use super::tool::Tool;

const JSON: &str = "application/json";
const TEXT: &str = "text/plain; charset=utf-8";
/// The most characters that a message quotes. The details hold the rest.
const LONGEST_QUOTE: usize = 1_000;
/// The errors of JSON-RPC and MCP that a server gives before it runs anything.
const REFUSALS: [i64; 7] = [-32700, -32600, -32601, -32602, -32020, -32021, -32022];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ToolResult<'a> {
    #[serde(borrow)]
    content: Option<Vec<&'a RawValue>>,
    #[serde(borrow)]
    structured_content: Option<&'a RawValue>,
    is_error: Option<bool>,
    result_type: Option<String>,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "lowercase", rename_all_fields = "camelCase")]
enum Block {
    Text {
        text: String,
    },
    #[serde(alias = "audio")]
    Image {
        data: String,
        mime_type: String,
    },
    #[serde(other)]
    Other,
}

pub(super) fn reply(tool: &Tool, raw: &RawValue) -> Result<Reply, CallError> {
    let result: ToolResult<'_> = serde_json::from_str(raw.get())
        .map_err(|error| CallError::bad_reply(Fault::malformed("a result", error)))?;
    let (name, content) = (&tool.name, result.content.unwrap_or_default());
    if let Some(kind) = result.result_type.filter(|kind| kind != "complete") {
        let why = format!("the tool {name} answered {:?}, which is not supported", quote(&kind));
        return Err(CallError::new(CallErrorKind::Upstream, why).with_effect(Effect::Unknown));
    }
    let blocks: Vec<_> = content.iter().map(|block| Block::read(block)).collect();
    if result.is_error == Some(true) {
        let text = quote(&Vec::from_iter(blocks.iter().filter_map(Block::text)).join("\n"));
        let why = format!("The tool {name} reported an error: {text}");
        let details = serde_json::from_str(raw.get()).unwrap_or_else(|_| json!(raw.get()));
        let refusal = CallError::new(CallErrorKind::Rejected, why.trim_end_matches([':', ' ']));
        // A tool reports a failure after its work in the same way as one before it.
        return Err(refusal.with_details(details).with_effect(Effect::Unknown));
    }
    let has_schema = tool.get("/outputSchema").is_some();
    let reply = Reply::new(format!("The tool {name} answered."));
    let attachment = match (result.structured_content, blocks.as_slice()) {
        (Some(structured), _) => {
            let (reply, unplaced) = beside(reply, structured, &blocks, &content);
            if unplaced == 0 {
                return Ok(
                    reply.with_attachment(Attachment::new(structured.get().to_owned(), JSON))
                );
            } else if has_schema {
                let warning = format!(
                    "Content that is not text came beside the structured result, and was left \
                     out, because the pin does not cover it. Blocks: {unplaced}."
                );
                let attachment = Attachment::new(structured.get().to_owned(), JSON);
                return Ok(reply.with_attachment(attachment).with_warning(warning));
            }
            return Ok(reply.with_attachment(Attachment::new(raw.get().to_owned(), JSON)));
        }
        (None, []) => return Ok(reply),
        (None, [Block::Text { text }]) => Some(Attachment::new(text.clone(), TEXT)),
        (None, [Block::Image { data, mime_type }]) if is_media(mime_type) => {
            BASE64_STANDARD.decode(data).ok().map(|bytes| Attachment::new(bytes, mime_type))
        }
        (None, _) => None,
    };
    match attachment {
        Some(attachment) => Ok(reply.with_attachment(attachment)),
        // The whole result is JSON, and the reply gate would take it for the structured one.
        None if has_schema => Err(CallError::bad_reply(format!(
            "the tool {name} gave no structuredContent, although it has an output schema"
        ))),
        None => Ok(reply.with_attachment(Attachment::new(raw.get().to_owned(), JSON))),
    }
}

/// Makes the summary of any text that does not just repeat the structured result, and counts the
/// other blocks that do not.
fn beside(
    mut reply: Reply,
    structured: &RawValue,
    blocks: &[Block],
    content: &[&RawValue],
) -> (Reply, usize) {
    let parse = |text: &str| serde_json::from_str::<Value>(text).ok();
    let whole = parse(structured.get()).unwrap_or_default();
    // SDKs wrap a result that is no object in one member, and give a list as one block per item.
    let members = whole.as_object().into_iter().flat_map(|members| members.values());
    let items = members.clone().filter_map(Value::as_array).flatten();
    let parts: std::collections::HashSet<_> = members.chain(items).chain([&whole]).collect();
    let is_repeat = |value: Option<Value>| value.is_some_and(|value| parts.contains(&value));
    let (mut texts, mut unplaced) = (Vec::new(), 0);
    for (block, raw) in blocks.iter().zip(content) {
        match block.text() {
            Some(text) if is_repeat(parse(text)) || is_repeat(Some(text.into())) => {}
            Some(text) => texts.push(text),
            None => unplaced += usize::from(!is_repeat(parse(raw.get()))),
        }
    }
    if !texts.is_empty() {
        reply.summary = texts.join("\n");
    }
    (reply, unplaced)
}

/// Says whether a call that has no result may have run.
pub(super) fn failed_call(fault: Fault) -> CallError {
    let message = quote(&fault.to_string());
    let upstream = CallError::new(CallErrorKind::Upstream, &message);
    match fault {
        Fault::Transport(error) => error.into(),
        Fault::Closed(_) | Fault::Status(300..500, _) => upstream,
        Fault::Rpc(error) if REFUSALS.contains(&error.code) => {
            CallError::new(CallErrorKind::Rejected, message).with_details(json!(error))
        }
        Fault::Rpc(_) | Fault::Status(..) => upstream.with_effect(Effect::Unknown),
    }
}

impl Block {
    fn read(block: &RawValue) -> Self {
        serde_json::from_str(block.get()).unwrap_or(Self::Other)
    }

    fn text(&self) -> Option<&str> {
        if let Self::Text { text } = self { Some(text) } else { None }
    }
}

/// A block cannot pass itself off as JSON or RDF.
fn is_media(media_type: &str) -> bool {
    let subtype = media_type.strip_prefix("image/").or_else(|| media_type.strip_prefix("audio/"));
    let is_token = |it: &str| it.bytes().all(|b| b.is_ascii_alphanumeric() || b"+-.".contains(&b));
    subtype.is_some_and(|it| is_token(it) && !it.ends_with("+json"))
}

fn quote(text: &str) -> String {
    match text.char_indices().nth(LONGEST_QUOTE) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
