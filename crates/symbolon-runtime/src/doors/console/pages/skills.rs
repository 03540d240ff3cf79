//! The list of skills.

use axum::Extension;
use maud::{Markup, html};

use crate::doors::console::form::Form;
use crate::doors::console::view::{Page, Section, empty, path, text};
use crate::doors::console::viewer::Viewer;
use crate::engine::{Route, RuleSummary};

const SUMMARY_CHARACTERS: usize = 140;

pub async fn list(Extension(viewer): Extension<Viewer>, Extension(query): Extension<Form>) -> Page {
    let wanted = query.get("q").unwrap_or_default().trim().to_lowercase();
    let is_wanted = |route: &Route| {
        [route.name.as_str(), about(route)].iter().any(|it| it.to_lowercase().contains(&wanted))
    };
    let routes = viewer.engine().routes.iter().filter(|route| is_wanted(route));
    let skills: Vec<_> = routes.filter_map(|it| Some((it, rules(&viewer, it)?))).collect();
    let content = html! {
        div.heading {
            div { h1 { "Skills" } p.muted { "What this agent can do, each under a pinned contract." } }
            form.search role="search" {
                input type="search" name="q" value=[query.get("q")] aria-label="Find a skill";
                button { "Find" }
            }
        }
        div.card.flush {
            @if !skills.is_empty() {
                table.rows {
                    thead { tr { th { "Skill" } th { "Effect" } th { "Who may call it" } } }
                    tbody { @for (route, rules) in &skills { (row(route, rules)) } }
                }
            } @else if wanted.is_empty() {
                (empty("No skill for you", html! { "No rule lets you call a skill, or approve its calls." }))
            } @else {
                (empty("No skill matches", html! { a href=(Section::Skills.path()) { "Show all skills" } }))
            }
        }
    };
    Page::new(Section::Skills, "Skills", content)
}

/// The rules for a skill that the viewer may see, or `None` if the skill is none of theirs.
pub fn rules<'a>(viewer: &'a Viewer, route: &Route) -> Option<Vec<RuleSummary<'a>>> {
    let mut rules = viewer.engine().policy.summaries(route);
    if viewer.is_operator() {
        return Some(rules);
    }
    let is_viewer = |name: &&str| Some(*name) == viewer.caller().name();
    rules.retain_mut(|rule| {
        // An approver learns whose requests come to them. A caller learns of no other caller.
        if !rule.approvers.iter().any(is_viewer) {
            rule.callers.iter_mut().for_each(|callers| callers.retain(is_viewer));
        }
        rule.callers.as_ref().is_none_or(|callers| !callers.is_empty())
    });
    Some(rules).filter(|rules| !rules.is_empty())
}

pub fn about(route: &Route) -> &str {
    let protocol = &route.preferred;
    let described = route.description.as_deref().or(protocol.description());
    described.or(route.title.as_deref()).or(protocol.name()).unwrap_or_default()
}

pub fn effect(route: &Route) -> Markup {
    html! {
        @if route.traits.is_read_only { span.badge.other { "Reads" } } @else { span.badge.warn { "Changes" } }
    }
}

pub fn names(names: &[&str]) -> Markup {
    html! { @for (index, name) in names.iter().enumerate() { @if index > 0 { ", " } (text::line(name)) } }
}

fn row(route: &Route, rules: &[RuleSummary<'_>]) -> Markup {
    let mut callers: Vec<_> =
        rules.iter().flat_map(|rule| rule.callers.clone()).flatten().collect();
    callers.sort_unstable();
    callers.dedup();
    let summary = about(route).lines().next().unwrap_or_default();
    html! {
        tr {
            th scope="row" {
                a href=(path(Section::Skills, &route.name)) { (text::line(&route.name)) }
                span.detail { (text::line(&text::shortened(summary, SUMMARY_CHARACTERS))) }
            }
            td.tight { (effect(route)) }
            td {
                @if rules.is_empty() { span.muted { "Nobody" } }
                @else if rules.iter().any(|rule| rule.callers.is_none()) { "Anyone" }
                @else { (names(&callers)) }
                @let waiting = rules.iter().filter(|rule| !rule.approvers.is_empty()).count();
                @if waiting > 0 {
                    span.detail { @if waiting < rules.len() { "in some cases " } "with approval" }
                }
            }
        }
    }
}
