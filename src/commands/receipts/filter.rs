//! The options that choose receipts.

use chrono::{DateTime, Days, Months, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta, Utc};
use symbolon_protocol::{Action, UnknownAction};
use symbolon_runtime::ledger::ReceiptFilter;
use symbolon_runtime::wire::ErrorCode;
use symbolon_solid::Target;

use crate::failure::Failure;

const TIME_FORMS: &str = "expected a month (2027-03), a day (2027-03-01), a time \
    (2027-03-01T09:30:00Z; UTC if it has no offset) or an age (7d)";

#[derive(clap::Args)]
pub struct Filter {
    /// Only this caller's calls
    #[arg(long)]
    caller: Option<String>,
    /// Only this action: a name such as read, revoke or move, or a type IRI
    #[arg(long, value_parser = action)]
    action: Option<Action>,
    /// Only this skill of an imported API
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
    #[arg(long, value_name = "TIME", value_parser = span)]
    since: Option<Span>,
    /// Only calls up to the end of this month or day, or before this time
    #[arg(long, value_name = "TIME", value_parser = span)]
    until: Option<Span>,
}

impl Filter {
    pub fn for_ledger(&self) -> Result<ReceiptFilter, Failure> {
        let mut filter = ReceiptFilter::default();
        filter.caller.clone_from(&self.caller);
        filter.action = self.action.as_ref().map(Action::to_string).or(self.skill.clone());
        filter.target = self.target.as_deref().map(|text| iri("--target", text)).transpose()?;
        filter.within = self.within.as_deref().map(container).transpose()?;
        filter.outcome.clone_from(&self.outcome);
        filter.message_id.clone_from(&self.message_id);
        filter.since = self.since.map(|span| span.start);
        filter.until = self.until.map(|span| span.end);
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

/// A month, a day or an instant.
#[derive(Clone, Copy)]
struct Span {
    start: DateTime<Utc>,
    end: DateTime<Utc>,
}

fn span(text: &str) -> Result<Span, &'static str> {
    let text = text.trim();
    calendar_span(text)
        .or_else(|| instant(text).map(|time| Span { start: time, end: time }))
        .ok_or(TIME_FORMS)
}

fn calendar_span(text: &str) -> Option<Span> {
    // Without all four digits of the year, 01-03-27 would be read as a day in the year 1.
    text.split_once('-').filter(|(year, _)| year.len() == 4)?;
    let (first, after) = match text.parse::<NaiveDate>() {
        Ok(day) => (day, day.checked_add_days(Days::new(1))?),
        Err(_) => {
            let first = format!("{text}-01").parse::<NaiveDate>().ok()?;
            (first, first.checked_add_months(Months::new(1))?)
        }
    };
    let midnight = |day: NaiveDate| day.and_time(NaiveTime::MIN).and_utc();
    Some(Span { start: midnight(first), end: midnight(after) })
}

fn instant(text: &str) -> Option<DateTime<Utc>> {
    if let Ok(age) = humantime::parse_duration(text) {
        return Utc::now().checked_sub_signed(TimeDelta::from_std(age).ok()?);
    }
    text.split_once('-').filter(|(year, _)| year.len() == 4)?;
    let in_utc = |format| NaiveDateTime::parse_from_str(&text.replacen(' ', "T", 1), format).ok();
    text.parse().ok().or_else(|| Some(in_utc("%FT%T%.f").or_else(|| in_utc("%FT%R"))?.and_utc()))
}
