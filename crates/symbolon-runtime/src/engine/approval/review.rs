//! What an approver is shown of a request.

use symbolon_agent::{Attachment, Call, Reply};
use symbolon_protocol::GateError;
use symbolon_rdf::{Digest, Limits, text};

use super::held::Covered;
use super::{DryRun, Excerpt, Review, TextChange, secrets};
use crate::engine::{Caller, Refusal, Route};

/// More than a person reads before deciding.
const EXCERPT_BYTES: usize = 256 * 1024;
const SENTENCE_ARGUMENT_BYTES: usize = 300;

pub(super) fn covered(call: &Call, limits: &Limits) -> Result<Covered, Refusal> {
    let request = match call.request.json() {
        Some(json) => Digest::of_bytes(json),
        None => Digest::of_graph(call.request.graph(), limits).map_err(GateError::from)?,
    };
    let attachment = call.attachment.as_ref().map(Attachment::digest);
    Ok(Covered { protocol: *call.request.hash(), request, attachment })
}

pub(super) fn of(
    route: &Route,
    call: &Call,
    attachment: Option<&Attachment>,
    covers: &Covered,
    dry_run: DryRun,
    limits: &Limits,
) -> Review {
    let request = &call.request;
    let mut json = request.to_json(limits).ok();
    if route.takes_secrets {
        let schema = request.protocol().request_schema(limits).ok();
        json = json.zip(schema).map(|(json, schema)| secrets::masked(&json, &schema));
    }
    Review {
        protocol_hash: covers.protocol,
        request_hash: covers.request,
        json,
        turtle: request.json().is_none().then(|| request.to_turtle()),
        attachment: attachment.map(|it| excerpt(it, !route.takes_secrets)),
        dry_run,
    }
}

/// A dry run quotes what would be sent, so nothing of it is shown where that holds a secret.
pub(super) fn dry_run(reply: Reply, route: &Route) -> DryRun {
    let version = reply.version;
    if route.takes_secrets {
        let summary = "It can be sent. The dry run is not shown, as it may hold a secret.".into();
        return DryRun { summary, version, ..DryRun::default() };
    }
    DryRun {
        summary: reply.summary,
        warnings: reply.warnings,
        details: reply.attachment.map(|details| excerpt(&details, true)),
        version,
        text_change: reply.text_change.map(|it| TextChange { before: it.before, after: it.after }),
    }
}

fn excerpt(content: &Attachment, may_show: bool) -> Excerpt {
    let whole = may_show.then(|| text::decode(content.bytes()).ok()).flatten();
    let whole = whole.filter(|text| !text.contains('\0'));
    Excerpt {
        media_type: content.media_type().to_owned(),
        size: content.bytes().len(),
        digest: content.digest(),
        is_cut: whole.as_ref().is_some_and(|text| text.len() > EXCERPT_BYTES),
        text: whole.map(|text| start_of(&text, EXCERPT_BYTES).to_owned()),
    }
}

/// Who asks for what. An intent that says all of the request is given in its own words.
pub(super) fn sentence(caller: &Caller, route: &Route, call: &Call, review: &Review) -> String {
    let (request, name) = (&call.request, &route.name);
    let is_whole = request.json().is_none() && request.extras().len() == 0;
    let what = match (request.intent().filter(|_| is_whole), &review.json) {
        (Some(intent), _) => {
            let (said, action) = (intent.to_string(), intent.action().to_string());
            format!("{name}{}", shortened(said.strip_prefix(&action).unwrap_or(&said)))
        }
        (None, Some(json)) => format!("use {name} with {}", shortened(json)),
        (None, None) => format!("use {name}"),
    };
    let content = review.attachment.as_ref();
    let content = content.map(|it| format!(", with {} bytes of {:.100}", it.size, it.media_type));
    format!("{caller} asks to {what}{}.", content.unwrap_or_default())
}

/// What was shown, as far as a receipt may keep it. Its digest covers the rest.
pub(super) fn for_receipt(sentence: &str, dry_run: &DryRun, is_storable: bool) -> String {
    let mut lines = vec![sentence.to_owned()];
    if is_storable {
        lines.push(format!("Dry run: {}", dry_run.summary));
        lines.extend(dry_run.warnings.iter().map(|warning| format!("Warning: {warning}")));
    }
    lines.extend(dry_run.version.iter().map(|version| format!("Version: {version}")));
    lines.join("\n")
}

fn shortened(text: &str) -> String {
    let start = start_of(text, SENTENCE_ARGUMENT_BYTES);
    match text.len() - start.len() {
        0 => text.to_owned(),
        rest => format!("{start}… ({rest} more bytes)"),
    }
}

fn start_of(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}
