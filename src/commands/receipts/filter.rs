//! The options that choose receipts.

use symbolon_protocol::{Action, UnknownAction};
use symbolon_runtime::ledger::ReceiptFilter;
use symbolon_runtime::receipt::Period;
use symbolon_runtime::wire::ErrorCode;
use symbolon_solid::Target;

use crate::failure::Failure;

#[derive(clap::Args)]
pub struct Filter {
    /// Only this caller's calls
    #[arg(long)]
    caller: Option<String>,
    /// Only this action: a name such as read, revoke or move, or a type IRI
    #[arg(long, value_parser = action)]
    action: Option<Action>,
    /// Only this skill from JSON Schema; for a hand-written one, give --action its type IRI
    #[arg(long, value_name = "NAME", conflicts_with = "action")]
    skill: Option<String>,
    /// Only calls with this target, and queries that read this document
    #[arg(long, value_name = "IRI")]
    target: Option<String>,
    /// Only calls on this container, or on anything below it
    #[arg(long, visible_alias = "container", value_name = "URL")]
    within: Option<String>,
    /// Only this outcome: completed, dry-run, input-required, canceled, or an error code
    #[arg(long, value_parser = outcome)]
    outcome: Option<String>,
    /// Only messages with this id
    #[arg(long, value_name = "ID")]
    message_id: Option<String>,
    /// Only calls from this month, day or time on (2027-03, 2027-03-01, RFC 3339), or this recent (7d)
    #[arg(long, value_name = "TIME")]
    since: Option<Period>,
    /// Only calls up to the end of this month or day, or before this time
    #[arg(long, value_name = "TIME")]
    until: Option<Period>,
}

impl Filter {
    /// What to say when nothing matches.
    pub fn no_match(&self) -> &'static str {
        if self.skill.is_some() {
            "No receipt matches. For a hand-written skill, give --action its type IRI."
        } else {
            "No receipt matches."
        }
    }

    pub fn for_ledger(&self) -> Result<ReceiptFilter, Failure> {
        let mut filter = ReceiptFilter::default();
        filter.caller.clone_from(&self.caller);
        filter.action = self.action.as_ref().map(Action::to_string).or(self.skill.clone());
        filter.target = self.target.as_deref().map(|text| iri("--target", text)).transpose()?;
        filter.within = self.within.as_deref().map(container).transpose()?;
        filter.outcome.clone_from(&self.outcome);
        filter.message_id.clone_from(&self.message_id);
        filter.since = self.since.map(|period| period.start);
        filter.until = self.until.map(|period| period.end);
        match (filter.since, filter.until) {
            (Some(since), Some(until)) if since > until => {
                Err(Failure::input("--since is later than --until"))
            }
            _ => Ok(filter),
        }
    }
}

/// A target is recorded as an intent spells it, with spaces and the like escaped.
fn iri(option: &str, text: &str) -> Result<String, Failure> {
    let iri = symbolon_protocol::iri(text);
    Ok(iri.map_err(|error| Failure::input(format!("{option}: {error}")))?.into_string())
}

fn container(text: &str) -> Result<String, Failure> {
    let url = iri("--within", text)?;
    Target::parse(&url).map_err(|error| Failure::input(format!("--within: {error}")))?;
    Ok(url)
}

/// A misspelt outcome would match nothing, and so pass for a clean record.
fn outcome(name: &str) -> Result<String, String> {
    const OTHERS: [&str; 4] = ["completed", "dry-run", "input-required", "canceled"];
    match OTHERS.contains(&name) || serde_json::from_value::<ErrorCode>(name.into()).is_ok() {
        true => Ok(name.to_owned()),
        false => Err(format!("expected {}, or an error code such as denied", OTHERS.join(", "))),
    }
}

fn action(name: &str) -> Result<Action, UnknownAction> {
    match symbolon_solid::PodAction::ALL.iter().find(|action| action.name == name) {
        Some(further) => Ok(further.action()),
        None if name == "revoke" => Ok(symbolon_solid::revoke_action()),
        None => name.parse(),
    }
}
