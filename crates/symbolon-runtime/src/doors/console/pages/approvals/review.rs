//! All that an approver decides on.

use maud::{Markup, html};

use crate::doors::console::view::content::all_of;
use crate::doors::console::view::diff::diff;
use crate::doors::console::view::{card, count, text};
use crate::engine::{Excerpt, Review};

/// The request is shown whole, however long it is.
pub fn review(review: &Review) -> Markup {
    let Review { dry_run, attachment, .. } = review;
    let turtle = review.turtle.as_deref().map(|turtle| all_of(turtle, "text/turtle"));
    let shown = html! {
        (card("The request", html! {
            @match (&review.json, turtle) {
                (Some(json), turtle) => {
                    (all_of(json, "application/json"))
                    @if let Some(turtle) = turtle { details { summary { "As RDF" } (turtle) } }
                }
                (None, Some(turtle)) => (turtle),
                (None, None) => p.notice.warn { "It may hold a secret, and cannot be shown." },
            }
        }))
        (card("What the dry run says", html! {
            p { (text::lines(&dry_run.summary)) }
            @for warning in &dry_run.warnings { p.notice.warn { (text::lines(warning)) } }
            @if let Some(more) = &dry_run.details { details { summary { "In detail" } (excerpt(more)) } }
        }))
        @if let Some(change) = &dry_run.text_change {
            (card("The change", diff(&change.before, &change.after)))
        }
        @if let Some(attachment) = attachment { (card("Attached", excerpt(attachment))) }
    };
    html! {
        @if text::shows_invisible(&shown) {
            p.notice.bad {
                "This request has characters that are invisible, or that change the direction of \
                 text. Each is shown as its code, in a box."
            }
        }
        (shown)
    }
}

fn excerpt(excerpt: &Excerpt) -> Markup {
    html! {
        div.stack {
            p.muted { (count(excerpt.size, "byte")) " of " (text::line(&excerpt.media_type)) }
            @match &excerpt.text {
                Some(text) => (all_of(text, &excerpt.media_type)),
                None => p.notice.warn { "It is not shown, since it is not text or may hold a secret." },
            }
            @if excerpt.is_cut { p.notice.warn { "Only its start is shown." } }
        }
    }
}
