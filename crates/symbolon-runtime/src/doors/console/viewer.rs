//! The check that stands before every page but the sign-in: a session, its token, and a form's key.

use std::sync::Arc;
use std::time::Instant;

use axum::body::Body;
use axum::extract::{Request, State};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};
use http::header::AUTHORIZATION;
use http::request::Parts;
use http::{HeaderValue, StatusCode};
use maud::{Markup, html};
use secrecy::ExposeSecret;

use super::Site;
use super::form::Form;
use super::sessions::{Session, is_same_secret};
use super::view::{Page, layout};
use crate::engine::{Caller, Engine};
use crate::server::Agent;

const FORM_KEY: &str = "form-key";
/// As large as a request can be by default.
const MOST_FORM_BYTES: usize = 1 << 20;

/// Whoever is signed in, with the agent as it was when the request came.
#[derive(Clone)]
pub(super) struct Viewer {
    pub agent: Agent,
    session: Session,
}

impl Viewer {
    pub fn engine(&self) -> &Arc<Engine> {
        self.agent.engine()
    }

    pub fn caller(&self) -> &Caller {
        &self.session.caller
    }

    /// The operator sees everything, but acts as `local`, under policy.
    pub fn is_operator(&self) -> bool {
        self.session.token.is_none()
    }

    /// Whether the viewer may see a call in which these callers had a part.
    pub fn may_see<'a>(&self, parties: impl IntoIterator<Item = &'a Option<String>>) -> bool {
        self.is_operator() || parties.into_iter().any(|it| it.as_deref() == self.caller().name())
    }

    /// The field that each posted form must have.
    pub fn form_key(&self) -> Markup {
        html! { input type="hidden" name=(FORM_KEY) value=(self.session.form_key); }
    }

    /// The fields that were posted, or else those of the query.
    async fn read_form(&self, head: &Parts, body: Body) -> Result<Form, Page> {
        if head.method.is_safe() {
            return Ok(Form::of_query(head.uri.query()));
        }
        let form = Form::read(body, MOST_FORM_BYTES, self.engine().capacity.read_timeout).await?;
        let is_own = is_same_secret(&self.session.form_key, form.get(FORM_KEY).unwrap_or_default());
        if is_own { Ok(form) } else { Err(Page::forged()) }
    }
}

/// Gives the handler a [`Viewer`] and a [`Form`], or sends the browser to sign in.
pub(super) async fn require_session(
    State(site): State<Arc<Site>>,
    request: Request,
    next: Next,
) -> Result<Response, Page> {
    let (agent, (mut head, body)) = (site.agent(), request.into_parts());
    let Some(session) = site.sessions.find(&head.headers, Instant::now()) else {
        return Ok(to_sign_in(&head));
    };
    if let Some(token) = &session.token
        && holder(&agent, token.expose_secret(), &head).await?.as_ref() != Some(&session.caller)
    {
        site.sessions.end(&head.headers);
        return Ok(to_sign_in(&head));
    }
    let viewer = Viewer { agent, session };
    let mut response = match viewer.read_form(&head, body).await {
        Ok(form) => {
            head.extensions.insert(form);
            head.extensions.insert(viewer.clone());
            next.run(Request::from_parts(head, Body::empty())).await
        }
        Err(page) => page.into_response(),
    };
    layout::apply(&mut response, &viewer.agent, Some(&viewer));
    Ok(response)
}

/// Whose token it is, as the agent's other doors would say, and against the same rate.
pub(super) async fn holder(
    agent: &Agent,
    token: &str,
    head: &Parts,
) -> Result<Option<Caller>, Page> {
    let Ok(bearer) = HeaderValue::try_from(format!("Bearer {token}")) else { return Ok(None) };
    let mut head = head.clone();
    head.headers.insert(AUTHORIZATION, bearer);
    match agent.server().identify(&head).await {
        Ok(identity) => Ok(Some(identity.caller).filter(|caller| caller.name().is_some())),
        Err(rejection) if rejection.status == StatusCode::UNAUTHORIZED => Ok(None),
        Err(rejection) => Err(Page::error(rejection.status, "Try again", &rejection.sentence)),
    }
}

fn to_sign_in(head: &Parts) -> Response {
    let wanted = head.uri.path_and_query().filter(|it| head.method.is_safe() && *it != "/");
    let next = wanted.map_or("", |path| path.as_str());
    Redirect::to(&Form::default().link("/sign-in", &[("next", next)])).into_response()
}
