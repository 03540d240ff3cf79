//! The filters of `symbolon receipts list`, under the same names in a query.

use maud::{Markup, html};
use symbolon_solid::Target;

use super::BEFORE;
use crate::doors::console::form::Form;
use crate::doors::console::view::outcome::OUTCOMES;
use crate::doors::console::view::{Section, text};
use crate::doors::console::viewer::Viewer;
use crate::engine::Route;
use crate::ledger::ReceiptFilter;
use crate::receipt::Period;

/// Each filter's name, its label, and an example.
const FILTERS: [(&str, &str, Option<&str>); 9] = [
    ("caller", "Caller", None),
    ("skill", "Skill", None),
    ("action", "Action", None),
    ("outcome", "Outcome", None),
    ("message-id", "Message id", None),
    ("target", "Target", Some("a URL or IRI")),
    ("within", "Within", Some("a container's URL")),
    ("since", "Since", Some("7d or 2027-03")),
    ("until", "Until", Some("2027-03-31")),
];

/// The receipts that the query asks for, among those that the viewer may see.
pub fn read(viewer: &Viewer, query: &Form) -> Result<ReceiptFilter, String> {
    // A misspelled filter must not pass for one that matched everything.
    let is_known = |name: &str| name == BEFORE || FILTERS.iter().any(|(known, ..)| *known == name);
    if let Some((name, _)) = query.iter().find(|(name, _)| !is_known(name)) {
        return Err(format!("There is no filter `{name:.40}`."));
    }
    let given = |name| query.get(name).map(str::trim);
    let iri = |name| {
        let iri = given(name).map(symbolon_protocol::iri).transpose();
        iri.map(|iri| iri.map(|it| it.into_string())).map_err(|error| format!("{name}: {error}"))
    };
    let period = |name| {
        given(name)
            .map(str::parse::<Period>)
            .transpose()
            .map_err(|error| format!("{name}: {error}"))
    };
    let mut filter = ReceiptFilter::default();
    filter.caller = match (given("caller"), viewer.caller().name()) {
        (caller, _) if viewer.is_operator() => caller,
        (caller, own) if caller.is_none() || caller == own => own,
        _ => return Err("You can see only your own calls.".to_owned()),
    }
    .map(str::to_owned);
    filter.action = match (given("skill"), given("action")) {
        (Some(_), Some(_)) => return Err("Give a skill or an action, not both.".to_owned()),
        (skill, action) => skill.or(action).map(|name| {
            let route = viewer.engine().routes.iter().find(|route| route.name == name);
            route.map_or(name, |route| recorded_action(route)).to_owned()
        }),
    };
    filter.outcome = given("outcome").map(str::to_owned);
    if let Some(outcome) =
        given("outcome").filter(|it| OUTCOMES.iter().all(|(name, ..)| name != it))
    {
        return Err(format!("There is no outcome `{outcome:.40}`."));
    }
    filter.message_id = query.get("message-id").map(str::to_owned);
    (filter.target, filter.within) = (iri("target")?, iri("within")?);
    if let Some(Err(error)) = filter.within.as_deref().map(Target::parse) {
        return Err(format!("within: {error}"));
    }
    filter.since = period("since")?.map(|period| period.start);
    filter.until = period("until")?.map(|period| period.end);
    match filter.since.zip(filter.until) {
        Some((since, until)) if since > until => Err("`since` is later than `until`.".to_owned()),
        _ => Ok(filter),
    }
}

fn recorded_action(route: &Route) -> &str {
    match (route.preferred.skill(), &route.action) {
        (Some(_), _) => &route.name,
        (None, Some(action)) => action.name(),
        (None, None) => route.request_type.as_str(),
    }
}

pub fn form(viewer: &Viewer, query: &Form, is_open: bool) -> Markup {
    let is_offered = |name| match name {
        // The skill's field takes an action too.
        "action" => query.get(name).is_some(),
        "caller" => viewer.is_operator(),
        _ => true,
    };
    html! {
        details.card.filters open[is_open] {
            summary {
                "Filters"
                @for (name, label, _) in FILTERS {
                    @if let Some(value) = query.get(name) {
                        " " span.chip { (label) ": " (text::line(&text::shortened(value, 60))) }
                    }
                }
            }
            form action=(Section::Activity.path()) {
                @for (name, label, example) in FILTERS.into_iter().filter(|(name, ..)| is_offered(*name)) {
                    label.field {
                        span { (label) }
                        @if name == "outcome" { (outcomes(query.get(name))) } @else {
                            input name=(name) value=[query.get(name)] placeholder=[example] autocapitalize="off";
                        }
                    }
                }
                div.actions {
                    button.primary { "Apply" }
                    a.button href=(Section::Activity.path()) { "Clear" }
                }
            }
        }
    }
}

fn outcomes(chosen: Option<&str>) -> Markup {
    html! {
        select name="outcome" {
            option value="" { "Any" }
            @for (name, label, _) in OUTCOMES { option value=(name) selected[chosen == Some(name)] { (label) } }
        }
    }
}
