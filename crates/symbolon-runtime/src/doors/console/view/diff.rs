//! A change of text, line by line.

use std::time::Duration;

use maud::{Markup, html};
use similar::{Change, ChangeTag, TextDiff};

use super::{count, text};

/// Unchanged lines on each side of a change.
const CONTEXT: usize = 3;
/// Past this the diff is still right, but may not be the shortest.
const TIMEOUT: Duration = Duration::from_millis(250);
/// More than anyone reads, and as many as a phone lays out.
const MOST_LINES: usize = 5000;

pub fn diff(before: &str, after: &str) -> Markup {
    let diff = TextDiff::configure().timeout(TIMEOUT).diff_lines(before, after);
    let total = |tag| diff.iter_all_changes().filter(|change| change.tag() == tag).count();
    let hunks = diff.grouped_ops(CONTEXT);
    // `None` is the gap between two hunks.
    let mut rows = hunks.iter().flat_map(|hunk| {
        let changes = hunk.iter().flat_map(|operation| diff.iter_changes(operation));
        [None].into_iter().chain(changes.map(Some))
    });
    rows.next();
    html! {
        @if hunks.is_empty() {
            p.muted { "The text stays as it is." }
        } @else {
            p.muted {
                (count(total(ChangeTag::Insert), "line")) " added, "
                (count(total(ChangeTag::Delete), "line")) " removed"
            }
            table.diff {
                thead.hidden-label { tr { th { "Old line" } th { "New line" } th { "Change" } th { "Text" } } }
                tbody {
                    @for change in rows.by_ref().take(MOST_LINES) {
                        @if let Some(change) = change { (row(&change)) }
                        @else { tr.gap { td colspan="4" { "Unchanged lines" } } }
                    }
                }
            }
            @let left = rows.flatten().filter(|change| change.tag() != ChangeTag::Equal).count();
            @if left > 0 {
                p.notice.warn { "Too long to show in full: " (count(left, "more changed line")) "." }
            }
        }
    }
}

fn row(change: &Change<&str>) -> Markup {
    let (class, sign) = match change.tag() {
        ChangeTag::Equal => ("same", ""),
        ChangeTag::Delete => ("removed", "−"),
        ChangeTag::Insert => ("added", "+"),
    };
    let line = change.value();
    html! {
        tr class=(class) {
            @for index in [change.old_index(), change.new_index()] {
                td.number { @if let Some(index) = index { (index + 1) } }
            }
            td.sign { span aria-hidden="true" { (sign) } span.hidden-label { (class) } }
            td {
                (text::lines(line.strip_suffix('\n').unwrap_or(line)))
                @if change.missing_newline() { span.no-line-end { "no line end" } }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_changed_line_end_shows_and_what_is_left_out_is_counted() {
        let shown = diff("a\n<b>\n", "a\n<b>\r\n").0;
        assert!(shown.contains("1 line added, 1 line removed"), "{shown}");
        assert!(shown.contains("&lt;b&gt;<mark") && shown.contains("U+000D"), "{shown}");
        assert!(diff("", &"a\n".repeat(MOST_LINES + 7)).0.contains("7 more changed lines"));
    }
}
