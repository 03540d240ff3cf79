//! A page, and the frame that is put around it.

use std::fmt::Display;

use axum::response::{IntoResponse, Response};
use http::header::{CONTENT_LENGTH, CONTENT_TYPE};
use http::{HeaderValue, StatusCode};
use maud::{DOCTYPE, Markup, html};

use super::text;
use crate::doors::console::assets;
use crate::doors::console::viewer::Viewer;
use crate::ledger::LedgerError;
use crate::server::Agent;

/// What a handler gives, whether it succeeds or not.
#[derive(Clone)]
pub struct Page {
    status: StatusCode,
    title: String,
    section: Option<Section>,
    content: Markup,
    next: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Section {
    Approvals,
    Activity,
    Skills,
}

impl Section {
    pub fn path(self) -> &'static str {
        match self {
            Self::Approvals => "/approvals",
            Self::Activity => "/activity",
            Self::Skills => "/skills",
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Approvals => "Approvals",
            Self::Activity => "Activity",
            Self::Skills => "Skills",
        }
    }

    /// The link from one of its things back to the list.
    pub fn back(self) -> Markup {
        html! { a.back href=(self.path()) { (self.name()) } }
    }
}

impl Page {
    pub fn new(section: impl Into<Option<Section>>, title: &str, content: Markup) -> Self {
        let (title, section) = (text::plain(title, 80), section.into());
        Self { status: StatusCode::OK, title, section, content, next: None }
    }

    pub fn with_status(self, status: StatusCode) -> Self {
        Self { status, ..self }
    }

    /// Has the browser go on to a path by itself.
    pub fn continuing_to(self, path: &str) -> Self {
        Self { next: Some(path.to_owned()), ..self }
    }

    pub fn error(status: StatusCode, title: &str, advice: &str) -> Self {
        let content = html! {
            div.empty {
                p.status { (status.as_u16()) }
                h1 { (title) }
                p { (text::line(advice)) }
                a.button href="/" { "Go to the start" }
            }
        };
        Self::new(None, title, content).with_status(status)
    }

    /// What is another caller's looks the same as what does not exist.
    pub fn not_found() -> Self {
        let advice = "There is nothing at this address, or it is not yours to see.";
        Self::error(StatusCode::NOT_FOUND, "Not found", advice)
    }

    pub fn forged() -> Self {
        let advice = "It came from another site, or from a session that has ended. Nothing was \
            done. Load the page again, and send it from there.";
        Self::error(StatusCode::FORBIDDEN, "The form was not accepted", advice)
    }

    /// The cause can name hosts and files, so only the log has it.
    pub fn unavailable(cause: impl Display) -> Self {
        tracing::error!(%cause, "the console cannot show a page");
        let advice = "Try again in a moment. The agent's log has the cause.";
        Self::error(StatusCode::SERVICE_UNAVAILABLE, "The agent cannot answer", advice)
    }

    fn render(&self, agent: &Agent, viewer: Option<&Viewer>) -> Markup {
        html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    meta name="color-scheme" content="light dark";
                    @if let Some(path) = &self.next {
                        meta http-equiv="refresh" content={ "0; url=" (path) };
                    }
                    title { (self.title) " · " (text::plain(agent.name(), 80)) }
                    link rel="icon" href=(assets::path("icon.svg"));
                    link rel="stylesheet" href=(assets::path("console.css"));
                    script type="module" src=(assets::path("console.js")) {}
                }
                body {
                    header.top {
                        a.skip href="#main" { "Skip to the content" }
                        a.brand href="/" {
                            img src=(assets::path("icon.svg")) alt="" width="24" height="24";
                            span { (text::line(agent.name())) }
                        }
                        @if let Some(viewer) = viewer { (self.navigation(viewer)) }
                    }
                    main id="main" tabindex="-1" {
                        p.notice.warn id="offline" role="alert" hidden {
                            "The agent does not answer, so this page may be out of date. Trying again…"
                        }
                        (self.content)
                        p.hidden-label id="announcer" role="status" {}
                    }
                }
            }
        }
    }

    fn navigation(&self, viewer: &Viewer) -> Markup {
        html! {
            nav aria-label="Sections" {
                @for section in [Section::Approvals, Section::Activity, Section::Skills] {
                    @let current = (self.section == Some(section)).then_some("page");
                    a href=(section.path()) aria-current=[current] { (section.name()) }
                }
            }
            form.account method="post" action="/sign-out" {
                (viewer.form_key())
                span.who {
                    span.hidden-label { "Signed in as " }
                    @if viewer.is_operator() { "Operator" } @else { (super::caller(viewer.caller().name())) }
                }
                button.quiet { "Sign out" }
            }
        }
    }
}

impl IntoResponse for Page {
    /// It has no body until [`apply`] gives it one.
    fn into_response(self) -> Response {
        let mut response = self.status.into_response();
        response.extensions_mut().insert(self);
        response
    }
}

impl From<LedgerError> for Page {
    fn from(error: LedgerError) -> Self {
        Self::unavailable(error)
    }
}

/// Writes the response's page, if it holds one that is not written yet.
pub fn apply(response: &mut Response, agent: &Agent, viewer: Option<&Viewer>) {
    let Some(page) = response.extensions_mut().remove::<Page>() else { return };
    let html = page.render(agent, viewer).into_string();
    let headers = response.headers_mut();
    headers.insert(CONTENT_TYPE, HeaderValue::from_static("text/html; charset=utf-8"));
    headers.insert(CONTENT_LENGTH, html.len().into());
    *response.body_mut() = html.into();
}
