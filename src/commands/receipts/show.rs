//! `symbolon receipts show`.

use std::path::PathBuf;

use serde::Serialize;
use serde_json::Value;
use symbolon_rdf::Digest;
use symbolon_rdf::text::printable_line;
use symbolon_runtime::ledger::Ledger;
use symbolon_runtime::receipt::{Details, Envelope, Receipt};

use super::source;
use crate::failure::{Answer, Failure, Outcome};
use crate::output;

#[derive(clap::Args)]
pub struct Args {
    /// The agent's folder, or an export (- for stdin)
    pub dir: PathBuf,
    /// The receipt's id
    id: String,
    /// How to print the receipt
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    /// For people
    #[default]
    Text,
    /// For programs
    Json,
    /// The graph that was signed
    Turtle,
    /// A flowchart of the call and its lineage
    Mermaid,
}

#[derive(Serialize)]
struct Json<'a> {
    #[serde(flatten)]
    details: Details,
    /// The rules of the policy in force, if they were kept.
    policy: Option<Value>,
    hash: &'a Digest,
    signature: &'a str,
    turtle: &'a str,
}

pub async fn run(args: &Args, ledger: &Ledger) -> Outcome {
    let receipt = ledger.receipt(args.id.trim()).await.map_err(Failure::undecided)?;
    let receipt = receipt.ok_or_else(|| absent(args))?;
    let details = receipt.details().map_err(Failure::undecided)?;
    let policy = match &details.policy_hash {
        Some(hash) => ledger.policy(hash).await.map_err(Failure::undecided)?,
        None => None,
    };
    print(args, &receipt, details, policy)
}

pub fn of_export(args: &Args) -> Outcome {
    // These are all the differences between the spellings of a UUID that the ledger takes.
    let digits = |id: &str| id.to_lowercase().replace("urn:uuid:", "").replace(['-', '{', '}'], "");
    let (wanted, mut found) = (digits(args.id.trim()), None);
    let fault = source::read_export(&args.dir, |receipt, details, policy| {
        if digits(receipt.id()) == wanted {
            found = Some((receipt, details, policy.map(str::to_owned)));
        }
    })?;
    let shown = found.map(|(receipt, details, policy)| print(args, &receipt, details, policy));
    fault.map_or_else(|| shown.unwrap_or_else(|| Err(absent(args))), Err)
}

fn absent(args: &Args) -> Failure {
    Failure::refused(format!(
        "{} has no receipt {}, or it has expired",
        args.dir.display(),
        args.id
    ))
}

fn print(args: &Args, receipt: &Receipt, details: Details, policy: Option<String>) -> Outcome {
    let policy: Option<Value> = policy.and_then(|json| serde_json::from_str(&json).ok());
    match args.format {
        Format::Text => output::line(text(receipt, &details, policy.as_ref()).trim_end()),
        Format::Json => output::json(&Json {
            details,
            policy,
            hash: receipt.hash(),
            signature: receipt.signature(),
            turtle: receipt.turtle(),
        }),
        // What `line` escapes can stand only in strings and IRIs, where Turtle reads it back.
        Format::Turtle => output::line(receipt.turtle().trim_end()),
        Format::Mermaid => output::bytes(receipt.to_mermaid().map_err(Failure::undecided)?),
    }?;
    Ok(Answer::Yes)
}

fn text(receipt: &Receipt, details: &Details, policy: Option<&Value>) -> String {
    let summary = &details.summary;
    let digest = |digest: Option<Digest>| digest.map(|digest| digest.to_string());
    let rule = |number: usize| match policy.and_then(|rules| rules.get(number.checked_sub(1)?)) {
        Some(rule) => format!("{number} {rule}"),
        None => number.to_string(),
    };
    let fields = [
        ("Receipt", Some(summary.id.clone())),
        ("Started", Some(format!("{:?}", summary.started))),
        ("Ended", Some(format!("{:?}", summary.ended))),
        ("Agent", Some(details.agent.clone())),
        ("Caller", Some(summary.caller.as_deref().unwrap_or("(anonymous)").to_owned())),
        ("Message id", details.message_id.clone()),
        ("Task", details.task.clone()),
        ("Words", details.words.clone()),
        ("Remark", details.remark.clone()),
        ("Translated by", details.translated_by.clone()),
        ("Action", summary.action.clone()),
        ("Target", summary.target.clone()),
        ("Recipient", details.recipient.clone()),
        ("Modes", (!details.modes.is_empty()).then(|| details.modes.join(", "))),
        ("Capability", details.capability.clone()),
        ("Dry run", details.dry_run.then(|| "yes".to_owned())),
        ("Outcome", Some(summary.outcome.clone())),
        ("Error", details.error.clone()),
        ("Protocol", digest(details.protocol_hash)),
        ("Policy", digest(details.policy_hash)),
        ("Allowed by rule", details.rule.map(rule)),
        ("Nearest rule", details.nearest_rule.map(rule)),
        ("Approval", details.approval.clone()),
        ("Approved by", details.approved_by.clone()),
        ("Denied by", details.denied_by.clone()),
        ("Decided", details.decided_at.map(|time| format!("{time:?}"))),
        ("Reason", details.reason.clone()),
        ("Shown", details.shown.clone()),
        ("Shown digest", digest(details.shown_digest)),
        ("Attachment in", digest(details.request_attachment)),
        ("Attachment out", digest(details.reply_attachment)),
        ("Lineage", details.execution.clone()),
        ("Hash", digest(Some(*receipt.hash()))),
        ("Key", Some(receipt.key_id().to_owned())),
        ("Signature", Some(receipt.signature().to_owned())),
    ];
    let lists = [("Warning", &details.warnings), ("Read", &details.sources)]
        .into_iter()
        .flat_map(|(name, values)| values.iter().map(move |value| (name, Some(value.clone()))));
    let fields = fields
        .into_iter()
        .chain(lists)
        .filter_map(|(name, value)| Some(format!("{name:<16}{}\n", printable_line(&value?))));
    let envelopes = [("Request", &details.request), ("Reply", &details.reply)]
        .into_iter()
        .filter_map(|(name, envelope)| Some(envelope_text(name, envelope.as_ref()?)));
    fields.chain(envelopes).collect()
}

/// Quotes every line, so that a peer's text cannot pass for a field.
fn envelope_text(name: &str, envelope: &Envelope) -> String {
    let mut text = format!("\n{name} ({})\n", envelope.media_type());
    for verdict in envelope.verdicts() {
        let verb = if verdict.admitted { "admitted" } else { "refused" };
        text += &format!("  {verb} by {}\n", verdict.protocol_hash);
    }
    match envelope.bytes().map(String::from_utf8_lossy) {
        Some(content) => text.extend(content.lines().map(|line| format!("  | {line}\n"))),
        None => text += "  only its digest was kept\n",
    }
    text
}
