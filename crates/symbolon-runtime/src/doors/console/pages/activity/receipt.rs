//! One receipt.

use axum::Extension;
use axum::extract::Path;
use maud::{Markup, html};
use symbolon_rdf::Digest;

use super::skill_name;
use super::steps::steps;
use crate::doors::console::view::content::content;
use crate::doors::console::view::lineage::lineage;
use crate::doors::console::view::outcome::{self, Group};
use crate::doors::console::view::{self, Page, Section, caller, card, code, count, facts, text};
use crate::doors::console::viewer::Viewer;
use crate::ledger::ReceiptCheck;
use crate::receipt::{Details, Envelope, Receipt};

pub async fn show(
    Extension(viewer): Extension<Viewer>,
    Path(id): Path<String>,
) -> Result<Page, Page> {
    let ledger = &viewer.engine().ledger;
    let receipt = ledger.receipt(&id).await?.ok_or_else(Page::not_found)?;
    let details = receipt.details();
    let deciders = details.iter().flat_map(|details| [&details.approved_by, &details.denied_by]);
    if !viewer.may_see(deciders.chain([&receipt.summary().caller])) {
        return Err(Page::not_found());
    }
    let check = ledger.check_receipt(&receipt).await?;
    // The signature covers the graph, and not the ledger's copy of its summary.
    let summary = details.as_ref().map_or(receipt.summary(), |details| &details.summary);
    let name = skill_name(viewer.engine(), summary);
    let page = html! {
        div.heading {
            div {
                (Section::Activity.back())
                h1 { (text::line(name)) }
                p.muted { "Called by " (caller(summary.caller.as_deref())) " at " (view::time(summary.started)) }
            }
            (outcome::badge(&summary.outcome))
        }
        div.stack {
            @if !check.is_signed || check.leaf.is_none() {
                p.notice.bad { b { "This receipt does not verify." } " Do not rely on what it says." }
            }
            @if Group::of(&summary.outcome) == Group::Unknown {
                p.notice.unknown {
                    b { "This change may or may not have run." }
                    " It is not run again under its message id. Only the service can tell."
                }
            }
            div.columns {
                div.stack {
                    @match &details {
                        Ok(details) => (call(details, summary.caller.as_deref() == viewer.caller().name() || viewer.is_operator())),
                        Err(error) => p.notice.bad { "It cannot be read: " (text::line(&error.to_string())) },
                    }
                }
                div.stack {
                    (card("Proof", proof(&receipt, &check)))
                    @if let (Ok(details), Ok(Some(execution))) = (&details, receipt.execution()) {
                        (card("Lineage", lineage(details, &execution)))
                    }
                }
            }
        }
    };
    Ok(Page::new(Section::Activity, &format!("Receipt: {name}"), page))
}

/// An approver let the caller have the reply, which does not let the approver read it.
fn call(details: &Details, shows_reply: bool) -> Markup {
    let took = (details.summary.ended - details.summary.started).num_milliseconds();
    html! {
        (card("Steps", steps(details)))
        (card("Request", envelope(details.request.as_ref(), details.request_attachment)))
        (card("Reply", html! {
            @if shows_reply { (envelope(details.reply.as_ref(), details.reply_attachment)) }
            @else { p.muted { "It is for the caller." } }
        }))
        @if let Some(shown) = details.shown.as_ref().filter(|_| details.decided_at.is_some()) {
            (card("What the approver was shown", content(shown.as_bytes(), "text/plain")))
        }
        (card("Details", facts([
            ("Target", details.summary.target.as_ref().map(code)),
            ("Words", details.words.as_deref().map(text::line)),
            ("Remark", details.remark.as_deref().map(text::line)),
            ("Decided", details.decided_at.map(view::time)),
            ("Took", Some(html! { (took) " ms" })),
            ("Receipt", Some(code(&details.summary.id))),
            ("Message id", details.message_id.as_ref().map(code)),
            ("Task", details.task.as_ref().map(code)),
            ("Pin", details.protocol_hash.map(code)),
            ("Policy", details.policy_hash.map(code)),
            ("Nearest rule", details.nearest_rule.map(|number| html! { (number) })),
        ])))
    }
}

fn envelope(envelope: Option<&Envelope>, attachment: Option<Digest>) -> Markup {
    html! {
        @match envelope.map(|it| (it.bytes(), it.media_type())) {
            Some((Some(bytes), media_type)) => (content(bytes, media_type)),
            Some((None, _)) => p.muted { "Only its digest was kept." },
            None => p.muted { "None is recorded." },
        }
        @if let Some(digest) = attachment { (facts([("Attachment", Some(code(digest)))])) }
    }
}

fn proof(receipt: &Receipt, check: &ReceiptCheck) -> Markup {
    let verdict = |holds: bool| {
        html! {
            @if holds { span.badge.good { "Holds" } } @else { span.badge.bad { "Does not hold" } }
        }
    };
    let size = count(check.log_size.try_into().unwrap_or(usize::MAX), "receipt");
    let place =
        check.leaf.map(|index| html! { p.hint { "Number " (index + 1) " in a log of " (size) } });
    html! {
        (facts([
            ("Signature", Some(verdict(check.is_signed))),
            ("Log proof", Some(html! { (verdict(check.leaf.is_some())) (place.unwrap_or_default()) })),
            ("Hash", Some(code(receipt.hash()))),
            ("Key", Some(code(receipt.key_id()))),
        ]))
        p.hint {
            "The agent checks its own record here. An auditor checks an export, with "
            code { "symbolon receipts verify" } "."
        }
    }
}
