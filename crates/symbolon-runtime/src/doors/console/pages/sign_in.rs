//! Signing in with a token or the operator's link, and signing out.

use std::sync::Arc;
use std::time::Instant;

use axum::body::Body;
use axum::extract::State;
use axum::response::{IntoResponse, Redirect, Response};
use http::header::SET_COOKIE;
use http::request::Parts;
use http::{HeaderMap, StatusCode};
use maud::{Markup, html};
use secrecy::SecretString;

use crate::doors::console::Site;
use crate::doors::console::form::Form;
use crate::doors::console::guard::SEC_FETCH_SITE;
use crate::doors::console::view::Page;
use crate::doors::console::viewer::holder;
use crate::doors::http::admission::network;
use crate::engine::Caller;

/// Room for a JWT, and the path to go on to.
const MOST_FORM_BYTES: usize = 16 * 1024;

pub async fn show(State(site): State<Arc<Site>>, head: Parts) -> Result<Response, Page> {
    let query = Form::of_query(head.uri.query());
    let next = own_path(&site, query.get("next"));
    let is_signed_in = site.sessions.find(&head.headers, Instant::now()).is_some();
    // What only asks for the headers, as a link checker does, must not use the link up.
    if let Some(code) = query.get("code").filter(|_| head.method == http::Method::GET) {
        if site.sessions.redeem(code, Instant::now()) {
            return start(&site, &head, Caller::local(), None, &next);
        } else if !is_signed_in {
            let cause = "This link has been used, or has expired.";
            return Err(refusal(&site, &next, StatusCode::FORBIDDEN, cause));
        }
    }
    Ok(if is_signed_in {
        Redirect::to(&next).into_response()
    } else if head.headers.get(SEC_FETCH_SITE).is_some_and(|from| from == "cross-site") {
        // A link on another site is followed without the cookie. From this page, it is sent.
        let content =
            html! { div.empty { h1 { "One moment" } a.button href=(next) { "Continue" } } };
        Page::new(None, "One moment", content).continuing_to(&next).into_response()
    } else {
        page(&site, &next, html! {}).into_response()
    })
}

pub async fn with_token(
    State(site): State<Arc<Site>>,
    head: Parts,
    body: Body,
) -> Result<Response, Page> {
    let agent = site.agent();
    let form = Form::read(body, MOST_FORM_BYTES, agent.engine().capacity.read_timeout).await?;
    let next = own_path(&site, form.get("next"));
    count_attempt(&site, &head, &next)?;
    let token = form.get("token").unwrap_or_default().trim();
    let Some(caller) = holder(&agent, token, &head).await? else {
        let cause = "This token is not known, or has expired or been revoked.";
        return Err(refusal(&site, &next, StatusCode::FORBIDDEN, cause));
    };
    start(&site, &head, caller, Some(token.into()), &next)
}

/// The link goes to where the agent runs, and never to whoever asks for it.
pub async fn request_link(State(site): State<Arc<Site>>, head: Parts) -> Result<Page, Page> {
    let announce = site.announce_link.get().ok_or_else(Page::not_found)?;
    count_attempt(&site, &head, "/")?;
    announce(&site.operator_link().map_err(Page::unavailable)?);
    let notice =
        html! { p.notice.good role="status" { "A link has been printed where the agent runs." } };
    Ok(page(&site, "/", notice))
}

pub async fn sign_out(State(site): State<Arc<Site>>, headers: HeaderMap) -> Response {
    ([(SET_COOKIE, site.sessions.end(&headers))], Redirect::to("/sign-in")).into_response()
}

fn start(
    site: &Site,
    head: &Parts,
    caller: Caller,
    token: Option<SecretString>,
    next: &str,
) -> Result<Response, Page> {
    site.sessions.end(&head.headers);
    tracing::info!(caller = caller.name(), "signed in to the console");
    let cookie = site.sessions.start(caller, token, Instant::now()).map_err(Page::unavailable)?;
    Ok(([(SET_COOKIE, cookie)], Redirect::to(next)).into_response())
}

fn count_attempt(site: &Site, head: &Parts, next: &str) -> Result<(), Page> {
    site.attempts.retain_recent();
    site.attempts.check_key(&network(head)).map_err(|_| {
        let cause = "There have been too many attempts. Wait a minute.";
        refusal(site, next, StatusCode::TOO_MANY_REQUESTS, cause)
    })
}

/// Where to go after signing in. It is never another site, however that is spelled.
fn own_path(site: &Site, next: Option<&str>) -> String {
    let url = next.and_then(|next| site.url.join(next).ok());
    let url = url.filter(|url| url.origin() == site.url.origin());
    let path = url.map(|url| url[url::Position::BeforePath..url::Position::AfterQuery].to_owned());
    path.filter(|path| path.starts_with('/') && !path.starts_with("//"))
        .unwrap_or_else(|| "/".into())
}

fn refusal(site: &Site, next: &str, status: StatusCode, cause: &str) -> Page {
    page(site, next, html! { p.notice.bad role="alert" { (cause) } }).with_status(status)
}

fn page(site: &Site, next: &str, notice: Markup) -> Page {
    let content = html! {
        div.sign-in {
            form.card method="post" action="/sign-in" {
                h1 { "Sign in" }
                p.muted { "Decide on requests, and see your own calls." }
                (notice)
                input type="hidden" name="next" value=(next);
                div.field {
                    label for="token" { "Your token" }
                    input id="token" name="token" type="password" required autocomplete="current-password"
                        aria-describedby="token-hint";
                    p.hint id="token-hint" { "The operator makes one with " code { "symbolon token new" } "." }
                }
                button.primary { "Sign in" }
            }
            form.operator method="post" action="/sign-in/link" {
                p.muted { "The operator opens the one-time link that the agent printed." }
                @if site.announce_link.get().is_some() { button.quiet { "Print a new link" } }
            }
        }
    };
    Page::new(None, "Sign in", content)
}
