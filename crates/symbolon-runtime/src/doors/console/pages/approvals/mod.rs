//! Requests that wait for approval: the list, one request, and the decision.

mod list;
mod review;

use axum::Extension;
use axum::extract::Path;
use axum::response::{IntoResponse, Redirect, Response};
use http::StatusCode;
use maud::{Markup, html};

pub use self::list::list;
use super::skills::names;
use crate::doors::console::form::Form;
use crate::doors::console::view::{
    self, Page, Section, caller, card, code, facts, outcome, path, relative_time, text,
};
use crate::doors::console::viewer::Viewer;
use crate::engine::{Approval, ApprovalError, ApprovalState};

pub async fn show(
    Extension(viewer): Extension<Viewer>,
    Path(id): Path<String>,
) -> Result<Page, Page> {
    Ok(page(&viewer, &find(&viewer, &id).await?, None))
}

/// The one part of a request's page that changes.
pub async fn decision(
    Extension(viewer): Extension<Viewer>,
    Path(id): Path<String>,
) -> Result<Page, Page> {
    let approval = find(&viewer, &id).await?;
    Ok(Page::new(Section::Approvals, &title(&approval), decision_card(&viewer, &approval)))
}

pub async fn decide(
    Extension(viewer): Extension<Viewer>,
    Extension(form): Extension<Form>,
    Path(id): Path<String>,
) -> Result<Response, Page> {
    let (id, approvals) = (find(&viewer, &id).await?.id, viewer.agent.approvals());
    let shown = form.get("digest").and_then(|digest| digest.parse().ok());
    let decided = match (form.get("decision"), shown) {
        (Some("approve"), Some(shown)) => approvals.approve(viewer.caller(), &id, &shown).await,
        (Some("deny"), _) => approvals.deny(viewer.caller(), &id, form.get("reason")).await,
        _ => {
            return Err(Page::error(
                StatusCode::BAD_REQUEST,
                "No decision",
                "The form is incomplete.",
            ));
        }
    };
    match decided {
        Ok(_) => Ok(Redirect::to(&path(Section::Approvals, &id)).into_response()),
        Err(error @ ApprovalError::Unavailable(_)) => Err(error.into()),
        Err(error) => {
            let page = page(&viewer, &find(&viewer, &id).await?, Some(&error));
            Err(page.with_status(StatusCode::CONFLICT))
        }
    }
}

impl From<ApprovalError> for Page {
    fn from(error: ApprovalError) -> Self {
        match error {
            ApprovalError::NotFound(_) => Self::not_found(),
            error => Self::unavailable(error),
        }
    }
}

async fn find(viewer: &Viewer, id: &str) -> Result<Approval, Page> {
    let mut approval = viewer.agent.approvals().get(id).await?;
    if !viewer.is_operator() && !approval.is_for(viewer.caller()) {
        if approval.caller.as_deref() != viewer.caller().name() {
            return Err(Page::not_found());
        }
        // A dry run can tell of what the one who asks may not read.
        approval.review = None;
    }
    Ok(approval)
}

fn title(approval: &Approval) -> String {
    format!("{}: {}", state(approval).1, approval.skill)
}

fn page(viewer: &Viewer, approval: &Approval, refusal: Option<&ApprovalError>) -> Page {
    let content = html! {
        div.heading {
            div {
                (Section::Approvals.back())
                h1.sentence { (text::line(&approval.sentence)) }
                p.muted { "Asked " (relative_time(approval.requested_at)) }
            }
        }
        div.stack {
            @if let Some(refusal) = refusal {
                p.notice.bad role="alert" { "Your decision was not recorded: " (text::line(&refusal.to_string())) "." }
            }
            div.columns {
                div.stack {
                    @if let Some(review) = &approval.review { (review::review(review)) }
                    (card("Details", details(approval)))
                }
                (decision_card(viewer, approval))
            }
        }
    };
    Page::new(Section::Approvals, &title(approval), content)
}

fn details(approval: &Approval) -> Markup {
    let review = approval.review.as_ref();
    let approvers: Vec<_> = approval.approvers.iter().map(String::as_str).collect();
    facts([
        ("Caller", Some(caller(approval.caller.as_deref()))),
        (
            "Skill",
            Some(
                html! { a href=(path(Section::Skills, &approval.skill)) { (text::line(&approval.skill)) } },
            ),
        ),
        ("Target", approval.target.as_ref().map(code)),
        ("Its version", review.and_then(|review| review.dry_run.version.as_ref()).map(code)),
        ("Approvers", Some(names(&approvers))),
        ("Asked", Some(view::time(approval.requested_at))),
        ("Message id", Some(code(&approval.message_id))),
        ("Pin", review.map(|review| code(review.protocol_hash))),
        ("Request hash", review.map(|review| code(review.request_hash))),
    ])
}

/// It must stay the same while the request waits, or a refresh would wipe a reason being typed.
fn decision_card(viewer: &Viewer, approval: &Approval) -> Markup {
    let own = path(Section::Approvals, &approval.id);
    let live = approval.receipt.is_none().then(|| format!("{own}/decision"));
    html! {
        section.card.decision id="decision" data-live=[live] data-announce=(state(approval).1) {
            h2 { "Decision " (badge(approval)) }
            @if approval.state != ApprovalState::Waiting { (ended(viewer, approval)) } @else {
                p.muted { "It expires at " (view::time(approval.expires_at)) "." }
                @match approval.may_decide(viewer.caller()) {
                    Ok(()) => (forms(viewer, approval, &own)),
                    Err(cause) => p.notice.other { "You cannot decide: " (text::line(&cause.to_string())) "." },
                }
            }
        }
    }
}

/// They are two, so that the Enter key in the reason can never approve.
fn forms(viewer: &Viewer, approval: &Approval, action: &str) -> Markup {
    html! {
        form method="post" action=(action) {
            (viewer.form_key())
            input type="hidden" name="digest" value=(approval.digest);
            button.primary name="decision" value="approve" { "Approve" }
            p.hint { "This one request then runs, once, as it is shown here." }
        }
        form method="post" action=(action) {
            (viewer.form_key())
            label.field {
                span { "Reason for denying" }
                input name="reason" maxlength="500" autocomplete="off";
                span.hint { "Optional. The caller is told." }
            }
            button.danger name="decision" value="deny" { "Deny" }
        }
    }
}

fn ended(viewer: &Viewer, approval: &Approval) -> Markup {
    let is_approved = approval.state == ApprovalState::Approved;
    let may_read = |_: &&String| viewer.may_see([&approval.caller, &approval.decided_by]);
    html! {
        (facts([
            ("By", approval.decided_by.as_deref().map(text::line)),
            ("At", Some(view::time(approval.decided_at.unwrap_or(approval.expires_at)))),
            ("Reason", approval.reason.as_deref().map(text::line)),
            ("The call", approval.outcome.as_deref().filter(|_| is_approved).map(outcome::badge)),
        ]))
        @if !is_approved { p.muted { "Nothing was done." } }
        @else if approval.receipt.is_none() && approval.runs_on_collection {
            p.muted { "It runs when its caller comes for the result." }
        } @else if approval.receipt.is_none() { p.working { "It is being carried out." } }
        @if let Some(receipt) = approval.receipt.as_ref().filter(may_read) {
            a.button href=(path(Section::Activity, receipt)) { "See the receipt" }
        }
    }
}

/// The class and the word for its state.
fn state(approval: &Approval) -> (&'static str, &'static str) {
    match approval.state {
        ApprovalState::Waiting => ("warn", "Waiting"),
        ApprovalState::Approved => ("good", "Approved"),
        ApprovalState::Denied => ("bad", "Denied"),
        ApprovalState::Canceled => ("other", "Cancelled"),
        _ => ("other", "Expired"),
    }
}

fn badge(approval: &Approval) -> Markup {
    let (class, word) = state(approval);
    html! { span.badge.(class) { (word) } }
}
