//! Printing requests for approval. A caller's text cannot pass for a field, or drive the terminal.

use symbolon_rdf::text::printable_line;
use symbolon_runtime::engine::{Approval, ApprovalState, Excerpt, Review};

use crate::failure::Failure;
use crate::output::{self, Format};

const TIME: &str = "%FT%TZ";

pub fn list(approvals: &[Approval], format: Format) -> Result<(), Failure> {
    if format == Format::Json {
        return output::json(&approvals);
    }
    if approvals.is_empty() {
        output::note("There is no such request.");
    }
    approvals.iter().try_for_each(|Approval { id, requested_at, state, sentence, .. }| {
        let (time, sentence) = (requested_at.format(TIME), printable_line(sentence));
        output::line(format_args!("{id}  {time}  {state:<8}  {sentence}"))
    })
}

pub fn whole(approval: &Approval, format: Format) -> Result<(), Failure> {
    if format == Format::Json {
        return output::json(approval);
    }
    let is_open = approval.receipt.is_none();
    let mut text = fields([
        ("Approval", Some(approval.id.clone())),
        ("State", Some(approval.state.to_string())),
        ("Request", Some(approval.sentence.clone())),
        ("Message id", Some(approval.message_id.clone())),
        ("Approvers", Some(approval.approvers.join(", "))),
        ("Asked", Some(approval.requested_at.format(TIME).to_string())),
        ("Expires", is_open.then(|| approval.expires_at.format(TIME).to_string())),
        ("Decided by", approval.decided_by.clone()),
        ("Decided", approval.decided_at.map(|time| time.format(TIME).to_string())),
        ("Reason", approval.reason.clone()),
        ("Outcome", approval.outcome.clone()),
        ("Receipt", approval.receipt.clone()),
        ("Digest", Some(approval.digest.to_string())),
    ]);
    text.extend(approval.review.as_ref().map(review));
    output::line(text.trim_end())
}

pub fn decision(approval: &Approval, failure: Option<&str>, format: Format) -> Result<(), Failure> {
    if format == Format::Json {
        return output::json(approval);
    }
    let is_approved = approval.state == ApprovalState::Approved;
    let next = match (&approval.outcome, &approval.receipt) {
        (Some(outcome), Some(receipt)) => format!("Outcome: {outcome}, with the receipt {receipt}"),
        _ if is_approved && approval.runs_on_collection => {
            "It runs when its caller asks for the result.".to_owned()
        }
        _ => "It has not ended yet. An agent that runs on this ledger will see to it.".to_owned(),
    };
    let verb = if approval.state == ApprovalState::Denied { "Denied" } else { "Approved" };
    output::line(format_args!("{verb}: {}\n{next}", printable_line(&approval.sentence)))?;
    failure.map_or(Ok(()), |sentence| output::line(printable_line(sentence)))
}

fn review(Review { json, turtle, attachment, dry_run, .. }: &Review) -> String {
    let mut text = fields([("Dry run", Some(dry_run.summary.clone()))]);
    text += &fields(dry_run.warnings.iter().map(|it| ("Warning", Some(it.clone()))));
    text += &fields([("Version", dry_run.version.clone())]);
    text.extend(json.as_ref().or(turtle.as_ref()).map(|it| quoted("The request", it)));
    text.extend(dry_run.details.as_ref().map(|it| excerpt("From the dry run", it)));
    match &dry_run.text_change {
        Some(change) => {
            text += &quoted("The text now", &change.before);
            text += &quoted("The text afterwards", &change.after);
        }
        None => text.extend(attachment.as_ref().map(|it| excerpt("The attachment", it))),
    }
    text
}

fn excerpt(title: &str, Excerpt { media_type, size, text, is_cut, .. }: &Excerpt) -> String {
    let extent = match text {
        None => ", not shown",
        Some(_) if *is_cut => ", of which only the start is shown",
        Some(_) => "",
    };
    let title = format!("{title} ({size} bytes of {}{extent})", printable_line(media_type));
    quoted(&title, text.as_deref().unwrap_or_default())
}

fn quoted(title: &str, content: &str) -> String {
    let lines = content.lines().map(|line| format!("  | {}\n", printable_line(line)));
    format!("\n{title}\n{}", lines.collect::<String>())
}

fn fields<'a>(all: impl IntoIterator<Item = (&'a str, Option<String>)>) -> String {
    let line = |(name, value): (&str, Option<String>)| {
        Some(format!("{name:<12}{}\n", printable_line(&value?)))
    };
    all.into_iter().filter_map(line).collect()
}
