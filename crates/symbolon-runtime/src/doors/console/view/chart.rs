//! Outcomes over time, as stacked bars.

use chrono::{DateTime, TimeDelta, Utc};
use maud::{Markup, html};

use super::count;
use super::outcome::Group;
use crate::receipt::Summary;

const BARS: i64 = 36;
const HEIGHT: f64 = 96.0;
/// One call among a thousand must still be seen.
const LEAST_HEIGHT: f64 = 3.0;
/// The lengths of time that a bar can stand for, in seconds.
const STEPS: [(i64, &str); 14] = [
    (1, "second"),
    (5, "5 seconds"),
    (15, "15 seconds"),
    (60, "minute"),
    (300, "5 minutes"),
    (900, "15 minutes"),
    (3600, "hour"),
    (3 * 3600, "3 hours"),
    (6 * 3600, "6 hours"),
    (86_400, "day"),
    (3 * 86_400, "3 days"),
    (7 * 86_400, "week"),
    (30 * 86_400, "30 days"),
    (365 * 86_400, "365 days"),
];

struct Bar {
    start: DateTime<Utc>,
    /// In the order of [`Group::ALL`].
    counts: [usize; Group::ALL.len()],
}

/// `calls` are the newest first, and `title` says which they are.
pub fn chart(calls: &[Summary], title: &str) -> Markup {
    let (Some(newest), Some(oldest)) = (calls.first(), calls.last()) else { return html! {} };
    let (first, last) = (oldest.started.timestamp(), newest.started.timestamp());
    let [.., longest] = STEPS;
    let fits = |&(step, _): &(i64, _)| last / step - first / step < BARS;
    let (step, step_name) = STEPS.into_iter().find(fits).unwrap_or(longest);
    let bar = |slot: i64| {
        let within = calls.iter().filter(|call| call.started.timestamp() / step == slot);
        let groups: Vec<_> = within.map(|call| Group::of(&call.outcome)).collect();
        Bar {
            start: DateTime::from_timestamp(slot * step, 0).unwrap_or_default(),
            counts: Group::ALL.map(|group| groups.iter().filter(|it| **it == group).count()),
        }
    };
    let bars: Vec<_> = (last / step - BARS + 1..=last / step).map(bar).collect();
    let highest = bars.iter().map(|bar| bar.counts.iter().sum()).max().unwrap_or(0_usize).max(1);
    let end = bars.last().map(|bar| bar.start + TimeDelta::seconds(step));
    let format = if step < 60 { "%b %-d, %T" } else { "%b %-d, %R" };
    html! {
        figure.card.chart {
            figcaption {
                h2 { (title) }
                ul.legend {
                    @for (index, group) in Group::ALL.into_iter().enumerate() {
                        @let total: usize = bars.iter().map(|bar| bar.counts[index]).sum();
                        @if total > 0 { li class=(group.class()) { b { (total) } " " (group.class()) } }
                    }
                }
            }
            svg width="100%" height=(HEIGHT + 4.0 * LEAST_HEIGHT) role="img"
                aria-label={ "Outcomes over time. The busiest " (step_name) " had " (count(highest, "call")) "." } {
                @for (index, bar) in bars.iter().enumerate() { (bar.render(index, highest, format)) }
            }
            p.axis {
                @if let Some(bar) = bars.first() { span { (bar.start.format(format)) } }
                span.scale { "Up to " (count(highest, "call")) " per " (step_name) }
                @if let Some(end) = end { span { (end.format(format)) " UTC" } }
            }
        }
    }
}

impl Bar {
    fn render(&self, index: usize, highest: usize, format: &str) -> Markup {
        let width = 100.0 / BARS as f64;
        let parts = Group::ALL.into_iter().zip(self.counts).filter(|(_, calls)| *calls > 0);
        let stacked = parts.clone().scan(HEIGHT + 4.0 * LEAST_HEIGHT, |top, (group, calls)| {
            let height = (HEIGHT * calls as f64 / highest as f64).max(LEAST_HEIGHT);
            *top -= height;
            Some((group, *top, height))
        });
        html! {
            g {
                title {
                    (self.start.format(format))
                    @for (group, calls) in parts { " · " (calls) " " (group.class()) }
                }
                @for (group, top, height) in stacked {
                    rect class=(group.class())
                        x=(format!("{:.2}%", width * (index as f64 + 0.1))) y=(format!("{top:.1}"))
                        width=(format!("{:.2}%", width * 0.8)) height=(format!("{height:.1}")) {}
                }
            }
        }
    }
}
