//! What an approver is shown of a request.

use symbolon_agent::{Attachment, Call, Reply};
use symbolon_protocol::GateError;
use symbolon_rdf::{Digest, Limits, text};

use super::held::Covered;
use super::{DryRun, Excerpt, Review, TextChange, secrets};
use crate::engine::{Refusal, Route};

/// More than a person reads before deciding.
const EXCERPT_BYTES: usize = 256 * 1024;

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
        text: whole.map(|text| text[..text.floor_char_boundary(EXCERPT_BYTES)].to_owned()),
    }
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
