//! The requests that wait, and those that were decided lately.

use axum::Extension;
use maud::{Markup, html};

use super::badge;
use crate::doors::console::form::Form;
use crate::doors::console::view::{
    Page, Section, count, empty, outcome, path, relative_time, text,
};
use crate::doors::console::viewer::Viewer;
use crate::engine::{Approval, ApprovalQuery, ApprovalState};

const PAGE: usize = 50;
const DECIDED: usize = 10;

/// It has no button that decides, since a new request can move a row under a finger.
pub async fn list(
    Extension(viewer): Extension<Viewer>,
    Extension(query): Extension<Form>,
) -> Result<Page, Page> {
    let before = query.get("before").filter(|id| uuid::Uuid::try_parse(id).is_ok());
    let mut waiting = read(&viewer, false, before, PAGE + 1).await?;
    let decided = read(&viewer, true, None, DECIDED).await?;
    let has_more = waiting.len() > PAGE;
    waiting.truncate(PAGE);
    let (own, more) = (Section::Approvals.path(), if has_more { "+" } else { "" });
    let announcement = format!("{} waiting", count(waiting.len(), "request"));
    let content = html! {
        div.heading {
            div { h1 { "Approvals" } p.muted { "Nothing here runs until a person approves it." } }
        }
        div.stack id="requests" data-live=(query.link(own, &[])) data-announce=(announcement) {
            div.card.flush id="waiting" {
                @if waiting.is_empty() {
                    (empty("Nothing is waiting", html! { "A request that needs approval appears here as it comes." }))
                } @else { (rows(&waiting)) }
            }
            @if before.is_some() || has_more {
                div.pager {
                    @if before.is_some() { a.button id="newest" href=(own) { "Newest" } }
                    @if let Some(last) = waiting.last().filter(|_| has_more) {
                        a.button id="older" href=(query.link(own, &[("before", &last.id)])) { "Older" }
                    }
                }
            }
            @if !decided.is_empty() {
                h2.subheading { "Ended lately" }
                div.card.flush id="ended" { (rows(&decided)) }
            }
        }
    };
    let title = match waiting.len() {
        0 => "Approvals".to_owned(),
        number => format!("({number}{more}) Approvals"),
    };
    Ok(Page::new(Section::Approvals, &title, content))
}

async fn read(
    viewer: &Viewer,
    decided: bool,
    before: Option<&str>,
    limit: usize,
) -> Result<Vec<Approval>, Page> {
    let query = ApprovalQuery {
        approver: (!viewer.is_operator()).then(|| viewer.caller().clone()),
        decided,
        before: before.map(str::to_owned),
        limit: limit.try_into().ok(),
    };
    Ok(viewer.agent.approvals().list(&query).await?)
}

fn rows(approvals: &[Approval]) -> Markup {
    html! { ul.plain.request-list { @for approval in approvals { li { (row(approval)) } } } }
}

fn row(approval: &Approval) -> Markup {
    let is_approved = approval.state == ApprovalState::Approved;
    let ran_otherwise = approval.outcome.as_deref().filter(|it| is_approved && *it != "completed");
    html! {
        a id={ "request-" (approval.id) } href=(path(Section::Approvals, &approval.id)) {
            span {
                span { (text::line(&approval.sentence)) }
                span.muted {
                    "Asked " (relative_time(approval.requested_at))
                    @if approval.state == ApprovalState::Waiting { " · expires " (relative_time(approval.expires_at)) }
                    @if let Some(approver) = &approval.decided_by { " · decided by " (text::line(approver)) }
                }
            }
            @match ran_otherwise { Some(name) => (outcome::badge(name)), None => (badge(approval)), }
        }
    }
}
