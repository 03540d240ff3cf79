//! The engine's steps, and how far a receipt shows that its call came.

use maud::{Markup, html};

use crate::doors::console::view::outcome::Group;
use crate::doors::console::view::{Section, path, text};
use crate::receipt::{Details, Envelope};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Step {
    Claim,
    Read,
    Gate,
    Route,
    Policy,
    Approval,
    Call,
    ReplyGate,
    Record,
}

const STEPS: [(Step, &str); 9] = [
    (Step::Claim, "Claim"),
    (Step::Read, "Read"),
    (Step::Gate, "Gate"),
    (Step::Route, "Route"),
    (Step::Policy, "Policy"),
    (Step::Approval, "Approval"),
    (Step::Call, "Call"),
    (Step::ReplyGate, "Reply gate"),
    (Step::Record, "Record"),
];

pub fn steps(details: &Details) -> Markup {
    let stop = stop(details);
    html! {
        ol.steps {
            @for (step, name) in STEPS {
                @if stop == Some(step) {
                    li.stopped.(Group::of(&details.summary.outcome).class()) {
                        (icon("M10 5.5v5.5M10 14.5v0")) b { (name) }
                        span { "Stopped here. " (text::lines(details.error.as_deref().unwrap_or_default())) }
                    }
                } @else if stop.is_some_and(|stop| stop < step && step != Step::Record) {
                    li.other { (icon("M7 10h6")) b { (name) } span { "Not reached." } }
                } @else if let Some(reason) = skipped(step, details) {
                    li.other { (icon("M7 10h6")) b { (name) } span { (reason) } }
                } @else {
                    li.good { (icon("M6 10l3 3 5-6")) b { (name) } span { (passed(step, details)) } }
                }
            }
        }
    }
}

/// A receipt leaves out what its call did not get as far as, so its last fact tells the step.
fn stop(details: &Details) -> Option<Step> {
    let (outcome, request) = (details.summary.outcome.as_str(), details.request.as_ref());
    let verdicts = request.map(Envelope::verdicts).unwrap_or_default();
    let is_admitted = !verdicts.is_empty() && verdicts.iter().all(|verdict| verdict.admitted);
    let is_unapproved = details.approval.is_some() && details.approved_by.is_none();
    Some(match outcome {
        "completed" | "dry-run" => return None,
        _ if is_unapproved => Step::Approval,
        "canceled" => Step::Call,
        _ if details.reply.is_some() => Step::ReplyGate,
        _ if details.rule.is_some() => Step::Call,
        "denied" => Step::Policy,
        "unknown-protocol" if is_admitted => Step::Route,
        "unresolved" | "pin-mismatch" => Step::Read,
        "unknown-protocol" | "upgrade-required" => Step::Gate,
        _ if request.is_some() => Step::Gate,
        "conflict" => Step::Claim,
        _ => Step::Read,
    })
}

fn skipped(step: Step, details: &Details) -> Option<&'static str> {
    let has_verdict =
        |it: &Option<Envelope>| it.as_ref().is_some_and(|it| !it.verdicts().is_empty());
    match step {
        Step::Gate if !has_verdict(&details.request) => Some("It gave no verdict on this message."),
        Step::Route if details.capability.is_none() => Some("It went to no capability."),
        Step::Policy if details.rule.is_none() => Some("No rule is recorded."),
        Step::Approval if details.approved_by.is_none() => Some("None was needed."),
        Step::ReplyGate if !has_verdict(&details.reply) => Some("There was no result to check."),
        _ => None,
    }
}

fn passed(step: Step, details: &Details) -> Markup {
    let text = |value: &Option<String>| text::line(value.as_deref().unwrap_or_default());
    html! {
        @match step {
            Step::Claim => "The message had not run before.",
            Step::Read if details.words.is_some() => {
                q { (text(&details.words)) } ", read by " (text(&details.translated_by)) "."
            }
            Step::Read => "The message could be read.",
            Step::Gate => "The request conforms to its protocol.",
            Step::Route => { "To " (text(&details.capability)) "." }
            Step::Policy => { "Rule " (details.rule.unwrap_or_default()) " allows it." }
            Step::Approval => {
                a href=(path(Section::Approvals, details.approval.as_deref().unwrap_or_default())) { "Approved" }
                " by " (text(&details.approved_by)) "."
            }
            Step::Call if details.dry_run => "A dry run: nothing was done.",
            Step::Call => "The capability answered.",
            Step::ReplyGate => "The reply conforms.",
            Step::Record => "This receipt was written.",
        }
    }
}

fn icon(outline: &str) -> Markup {
    html! { svg viewBox="0 0 20 20" aria-hidden="true" { path d=(outline) {} } }
}
