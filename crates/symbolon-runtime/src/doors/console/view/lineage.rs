//! A call's lineage as a picture: what it used, its execution, and what that gave.

use maud::{Markup, html};

use super::outcome::{self, Group};
use super::{code, count, text};
use crate::receipt::{Details, Execution};

const ROW: usize = 38;
const BOX: usize = 28;
/// Room for an arrow and its label.
const ARROW: usize = 40;
const MOST_BOXES: usize = 10;

/// Places are percentages across and pixels down, so that text keeps its size at any width.
pub fn lineage(details: &Details, execution: &Execution) -> Markup {
    let (used, results) = (labels(&execution.used), labels(&execution.results));
    let rows = |labels: &[String]| labels.len().div_ceil(2) * ROW;
    let run = if used.is_empty() { 0 } else { rows(&used) + ARROW - (ROW - BOX) };
    let end = run + BOX + ARROW;
    let height = end + BOX + if results.is_empty() { 0 } else { rows(&results) + ROW - BOX };
    let ran = details.capability.as_deref().map_or("Execution", local_name);
    let ended = &details.summary.outcome;
    html! {
        svg.lineage width="100%" height=(height + 2) role="img"
            aria-label="The lineage as a picture. The list below it says the same." {
            @if !used.is_empty() {
                (arrow(BOX / 2, run, "used by"))
                (branches(&used, 0))
            }
            (node("run", 20, 60, run, &text::plain(ran, 26)))
            (arrow(run + BOX, end, "ended"))
            @if !results.is_empty() {
                line x1="50%" x2="50%" y1=(end + BOX) y2=(height - BOX / 2) {}
                (branches(&results, end + ROW + ROW - BOX))
            }
            (node(Group::of(ended).class(), 20, 60, end, &text::plain(outcome::label(ended), 26)))
        }
        details {
            summary { "As a list" }
            @let list = |names: &[String]| (!names.is_empty()).then(|| html! {
                ul.plain { @for name in names { li { (code(name)) } } }
            });
            (super::facts([
                ("Used", list(&execution.used)),
                ("Executed", details.capability.as_ref().map(code)),
                ("Ended", Some(code(ended))),
                ("Results", list(&execution.results)),
            ]))
        }
    }
}

fn labels(names: &[String]) -> Vec<String> {
    let shown = if names.len() > MOST_BOXES { MOST_BOXES - 1 } else { names.len() };
    let labels = names.iter().take(shown).map(|name| text::plain(local_name(name), 20));
    labels.chain((shown < names.len()).then(|| count(names.len() - shown, "other"))).collect()
}

fn local_name(iri: &str) -> &str {
    iri.rsplit(['#', '/', ':']).find(|part| !part.is_empty()).unwrap_or(iri)
}

/// Boxes on both sides of the middle line, each joined to it.
fn branches(labels: &[String], top: usize) -> Markup {
    html! {
        @for (index, label) in labels.iter().enumerate() {
            @let (top, is_left) = (top + index / 2 * ROW, index % 2 == 0);
            line x1=(if is_left { "46%" } else { "54%" }) x2="50%" y1=(top + BOX / 2) y2=(top + BOX / 2) {}
            (node("entity", if is_left { 0 } else { 54 }, 46, top, label))
        }
    }
}

fn node(class: &str, left: usize, width: usize, top: usize, label: &str) -> Markup {
    html! {
        svg.node.(class) x={ (left) "%" } y=(top) width={ (width) "%" } height=(BOX) {
            rect width="100%" height="100%" rx="6" {}
            text x="50%" y="50%" { (label) }
        }
    }
}

fn arrow(from: usize, to: usize, label: &str) -> Markup {
    html! {
        line x1="50%" x2="50%" y1=(from) y2=(to) {}
        svg.tip x="50%" y=(to) {
            path d="M-4-7h8l-4 7z" {}
            text x="12" y="-16" { (label) }
        }
    }
}
