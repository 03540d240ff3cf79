//! A schema as a table.

use maud::{Markup, html};
use serde_json::Value;

use super::fields::{Field, spelled};
use crate::doors::console::view::{code, text};

/// More than a row has room for.
const MOST_CHOICES: usize = 24;

pub fn table(schema: &Value, root: &Field) -> Markup {
    html! {
        @if root.members.is_empty() && root.only_type() == Some("object") && !root.is_cut {
            p.muted { "No fields are named." }
        } @else {
            table.contract {
                thead { tr { th { "Field" } th { "Type" } th { "Meaning" } } }
                tbody {
                    @if root.members.is_empty() { (rows(root, html! { em { "the whole" } }, 0)) }
                    @for member in &root.members { (rows(member, code(&member.name), 0)) }
                }
            }
        }
        details {
            summary { "JSON Schema" }
            pre { code { (text::lines(&format!("{schema:#}"))) } }
        }
    }
}

fn rows(field: &Field, name: Markup, depth: usize) -> Markup {
    // A list and what it holds share a row.
    let levels = || std::iter::successors(Some(field), |field| field.item.as_deref());
    html! {
        tr {
            th class={ "depth-" (depth) } scope="row" {
                (name)
                @if field.is_required && !field.name.is_empty() { " " span.required { "required" } }
            }
            td.type { (text::line(&field.kind())) }
            td {
                @for level in levels() { (meaning(level)) }
                @if levels().any(|level| level.is_cut) { p.muted { "Its fields are in the JSON Schema." } }
            }
        }
        @for member in levels().flat_map(|level| &level.members) {
            (rows(member, code(&member.name), depth + 1))
        }
    }
}

fn meaning(field: &Field) -> Markup {
    html! {
        @if let Some(description) = &field.description { p { (text::lines(description)) } }
        @if !field.choices.is_empty() {
            p {
                @if field.choices.len() > 1 { "One of " }
                @for choice in field.choices.iter().take(MOST_CHOICES) {
                    span.chip { (text::line(&spelled(choice))) } " "
                }
                @if field.choices.len() > MOST_CHOICES { "and " (field.choices.len() - MOST_CHOICES) " more" }
            }
        }
        @if !field.constraints.is_empty() { p.muted { (text::line(&field.constraints.join(", "))) } }
    }
}
