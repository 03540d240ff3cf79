//! One skill: its contract, its versions, who may call it, and a form to try it.

mod contract;
mod fields;
mod inputs;
mod trial;

use std::sync::Arc;

use axum::Extension;
use axum::extract::Path;
use maud::{Markup, html};
use serde_json::Value;
use symbolon_protocol::PinnedProtocol;

use self::fields::Field;
use self::trial::Trial;
use super::skills::{about, effect, names, rules};
use crate::doors::console::form::Form;
use crate::doors::console::view::{Page, Section, card, code, path, text};
use crate::doors::console::viewer::Viewer;
use crate::engine::{Route, RuleSummary};

const PIN: &str = "pin";

/// A skill under one of its protocols.
struct Skill {
    route: Arc<Route>,
    protocol: PinnedProtocol,
    schema: Value,
    arguments: Field,
    path: String,
}

pub async fn show(
    Extension(viewer): Extension<Viewer>,
    Extension(query): Extension<Form>,
    Path(name): Path<String>,
) -> Result<Page, Page> {
    // A link must not fill in a form that one click then sends.
    page(&viewer, &Skill::find(&viewer, &name, query.get(PIN))?, &Form::default(), None)
}

pub async fn try_out(
    Extension(viewer): Extension<Viewer>,
    Extension(form): Extension<Form>,
    Path(name): Path<String>,
) -> Result<Page, Page> {
    let skill = Skill::find(&viewer, &name, form.get(PIN))?;
    let trial = Trial::run(&viewer, &skill, &form).await;
    page(&viewer, &skill, &form, Some(&trial))
}

impl Skill {
    fn find(viewer: &Viewer, name: &str, pin: Option<&str>) -> Result<Self, Page> {
        let engine = viewer.engine();
        let route = engine.routes.iter().find(|route| route.name == name);
        let route = route.filter(|it| rules(viewer, it).is_some()).ok_or_else(Page::not_found)?;
        let is_named = |it: &&PinnedProtocol| pin.is_none_or(|pin| it.hash().to_string() == pin);
        let protocol = engine.routes.versions(route).find(is_named).ok_or_else(Page::not_found)?;
        let schema = protocol.request_schema(&engine.capacity.rdf).map_err(Page::unavailable)?;
        Ok(Self {
            route: route.clone(),
            protocol: protocol.clone(),
            arguments: Field::of_schema(&schema),
            schema,
            path: path(Section::Skills, name),
        })
    }
}

fn page(viewer: &Viewer, skill: &Skill, sent: &Form, trial: Option<&Trial>) -> Result<Page, Page> {
    let (Skill { route, protocol, .. }, engine) = (skill, viewer.engine());
    let result = protocol.response_schema(&engine.capacity.rdf).map_err(Page::unavailable)?;
    let content = html! {
        div.heading {
            div {
                (Section::Skills.back())
                h1 { (text::line(&route.name)) }
                p.muted { (text::lines(about(route))) }
            }
            (effect(route))
        }
        div.columns {
            div.stack {
                @if !protocol.unchecked().is_empty() {
                    p.notice.warn { "The gate does not check: " (text::line(&protocol.unchecked().join(", "))) }
                }
                (card("Arguments", contract::table(&skill.schema, &skill.arguments)))
                (card("Result", html! {
                    @match &result {
                        Some(schema) => (contract::table(schema, &Field::of_schema(schema))),
                        None => p.muted { "The contract says nothing of the result." },
                    }
                }))
                (card("Try it", html! {
                    @if engine.policy.offers(viewer.caller(), route) {
                        p.muted { "It is sent as " (code(viewer.caller())) ", under policy, and leaves a receipt." }
                        (trial::forms(viewer, skill, sent))
                    } @else {
                        p.muted { "No rule lets " (code(viewer.caller())) " call this skill." }
                    }
                }))
                @if let Some(trial) = trial { (trial.render()) }
            }
            div.stack {
                (card("Who may call it", callers(&rules(viewer, route).unwrap_or_default())))
                (card("Pin and versions", versions(viewer, skill)))
                p { a href=(Form::default().link(Section::Activity.path(), &[("skill", &route.name)])) { "See its calls" } }
            }
        }
    };
    Ok(Page::new(Section::Skills, &route.name, content))
}

fn callers(rules: &[RuleSummary<'_>]) -> Markup {
    html! {
        @if rules.is_empty() { p.muted { "Nobody. No rule names this skill." } } @else {
            ul.plain.entries {
                @for rule in rules {
                    li {
                        p {
                            b { @match &rule.callers { Some(callers) => (names(callers)), None => "Anyone", } }
                            span.muted { " · rule " (rule.number) }
                        }
                        @if let Some(places) = &rule.within { p { "within " (names(places)) } }
                        @if let Some(file) = rule.when { p { "when the request passes " (code(file)) } }
                        @if !rule.approvers.is_empty() { p { "with the approval of " (names(&rule.approvers)) } }
                    }
                }
            }
        }
    }
}

fn versions(viewer: &Viewer, skill: &Skill) -> Markup {
    html! {
        ul.plain.entries {
            @for protocol in viewer.engine().routes.versions(&skill.route) {
                li {
                    p {
                        b { @match protocol.version() { Some(it) => { "Version " (text::line(it)) } None => "Unnumbered", } }
                        @if *protocol == skill.route.preferred { span.muted { " · preferred" } }
                        @if *protocol != skill.protocol {
                            " · "
                            a href=(Form::default().link(&skill.path, &[(PIN, &protocol.hash().to_string())])) {
                                "Show this one"
                            }
                        }
                    }
                    (code(protocol.hash()))
                }
            }
        }
    }
}
