//! Receipts: the list, one of them, and an export.

mod export;
mod filter;
mod receipt;
mod steps;

use axum::Extension;
use http::StatusCode;
use maud::{Markup, html};

pub use self::export::export;
pub use self::receipt::show;
use crate::doors::console::form::Form;
use crate::doors::console::view::chart::chart;
use crate::doors::console::view::outcome::{self, Group};
use crate::doors::console::view::{self, Page, Section, caller, count, empty, path, text};
use crate::doors::console::viewer::Viewer;
use crate::engine::Engine;
use crate::ledger::{LedgerError, ReceiptPage};
use crate::receipt::Summary;
use crate::wire::ErrorCode;

const ROWS: usize = 50;
/// The chart is of the latest calls alone, so that a page costs the same however long the history.
const CHARTED: usize = 1000;
const TARGET_CHARACTERS: usize = 120;
const BEFORE: &str = "before";

pub async fn list(
    Extension(viewer): Extension<Viewer>,
    Extension(query): Extension<Form>,
) -> Result<Page, Page> {
    let refused = |cause: &str| {
        let notice = html! { p.notice.bad role="alert" { (text::line(cause)) } };
        page(&viewer, &query, false, notice).with_status(StatusCode::BAD_REQUEST)
    };
    let ledger = &viewer.engine().ledger;
    let mut filter = filter::read(&viewer, &query).map_err(|cause| refused(&cause))?;
    let found = match ledger.receipt_page(&filter, query.get(BEFORE), CHARTED).await {
        Err(LedgerError::PageToken) => return Err(refused("`before` is not a receipt's id.")),
        found => found?,
    };
    // However old one is, someone has to look at it.
    let unknown = match filter.outcome.replace(ErrorCode::OutcomeUnknown.to_string()) {
        None => ledger.receipt_page(&filter, None, ROWS).await?,
        Some(_) => ReceiptPage::default(),
    };
    let content = html! { (unknown_notice(&query, &unknown)) (calls(&viewer, &query, &found)) };
    Ok(page(&viewer, &query, true, content))
}

fn page(viewer: &Viewer, query: &Form, is_valid: bool, content: Markup) -> Page {
    let content = html! {
        div.heading {
            div {
                h1 { "Activity" }
                p.muted { @if viewer.is_operator() { "Every call" } @else { "Each of your calls" } " leaves a signed receipt." }
            }
            @if viewer.is_operator() && is_valid {
                a.button href=(query.link("/activity/export", &[(BEFORE, "")])) { "Export" }
            }
        }
        div.stack { (filter::form(viewer, query, !is_valid)) (content) }
    };
    Page::new(Section::Activity, "Activity", content)
}

fn unknown_notice(query: &Form, unknown: &ReceiptPage) -> Markup {
    let only = [("outcome", ErrorCode::OutcomeUnknown.as_str()), (BEFORE, "")];
    html! {
        @if !unknown.summaries.is_empty() {
            p.notice.unknown {
                b { @if unknown.next.is_some() { "At least " } (count(unknown.summaries.len(), "change")) " may or may not have run." }
                " Only the service can tell. "
                a href=(query.link(Section::Activity.path(), &only)) { "Show unknown outcomes" }
            }
        }
    }
}

fn calls(viewer: &Viewer, query: &Form, found: &ReceiptPage) -> Markup {
    let (own, all) = (Section::Activity.path(), &found.summaries);
    let shown = all.get(..ROWS).unwrap_or(all);
    let older = shown.last().filter(|_| all.len() > ROWS).map(|it| &it.id).or(found.next.as_ref());
    let calls = count(all.len(), "call");
    let title = match (query.get(BEFORE), &found.next) {
        (Some(_), _) => format!("{calls}, from this page back"),
        (None, Some(_)) => format!("The latest {calls}"),
        (None, None) => calls,
    };
    html! {
        (chart(all, &title))
        div.card.flush {
            @if !shown.is_empty() {
                table.rows {
                    thead { tr { th { "Call" } th { "Outcome" } th { "Caller" } th { "Started" } } }
                    tbody { @for call in shown { (row(viewer.engine(), call)) } }
                }
            } @else if older.is_some() {
                (empty("No match so far", html! { "Older receipts have not been searched yet." }))
            } @else if query.iter().next().is_some() {
                (empty("No receipt matches", html! { a href=(own) { "Clear the filters" } }))
            } @else {
                (empty("No calls yet", html! { "To make one, " a href=(Section::Skills.path()) { "try a skill" } "." }))
            }
        }
        div.pager {
            @if query.get(BEFORE).is_some() { a.button href=(query.link(own, &[(BEFORE, "")])) { "Newest" } }
            @if let Some(id) = older { a.button href=(query.link(own, &[(BEFORE, id)])) { "Older" } }
        }
    }
}

fn row(engine: &Engine, call: &Summary) -> Markup {
    html! {
        tr class=(Group::of(&call.outcome).class()) {
            th scope="row" {
                a href=(path(Section::Activity, &call.id)) { (text::line(&text::shortened(skill_name(engine, call), TARGET_CHARACTERS))) }
                @if let Some(target) = &call.target {
                    span.detail { (text::line(&text::shortened(target, TARGET_CHARACTERS))) }
                }
            }
            td.tight { (outcome::badge(&call.outcome)) }
            td { (caller(call.caller.as_deref())) }
            td.tight.muted { (view::time(call.started)) }
        }
    }
}

/// A receipt names an action of the agent's own by its IRI.
fn skill_name<'a>(engine: &'a Engine, call: &'a Summary) -> &'a str {
    let Some(action) = call.action.as_deref() else { return "(no action)" };
    let route = engine.routes.iter().find(|route| route.request_type.as_str() == action);
    route.map_or(action, |route| &route.name)
}
