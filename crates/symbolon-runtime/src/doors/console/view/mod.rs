//! The parts that pages are made of. The templates escape all that is put in them.

pub mod chart;
pub mod content;
pub mod diff;
mod json;
pub mod layout;
pub mod lineage;
pub mod outcome;
pub mod text;

use std::fmt::Display;

use chrono::{DateTime, SecondsFormat, TimeDelta, Utc};
use maud::{Markup, html};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

pub use self::layout::{Page, Section};

/// The path of one thing in a section, whatever characters its name has.
pub fn path(section: Section, name: &str) -> String {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_');
    format!("{}/{}", section.path(), utf8_percent_encode(name, RESERVED))
}

/// A number and its noun, as in "1 call" and "1,000 calls".
pub fn count(number: usize, noun: &str) -> String {
    let mut digits = number.to_string();
    for place in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(place, ',');
    }
    format!("{digits} {noun}{}", if number == 1 { "" } else { "s" })
}

pub fn rfc_3339(time: DateTime<Utc>) -> String {
    time.to_rfc3339_opts(SecondsFormat::AutoSi, true)
}

/// Times are in UTC, as they are in filters and receipts.
pub fn time(time: DateTime<Utc>) -> Markup {
    html! { time datetime=(rfc_3339(time)) { (time.format("%F %T UTC")) } }
}

/// "5 minutes ago" or "in 2 hours".
pub fn relative_time(time: DateTime<Utc>) -> Markup {
    let ahead = time - Utc::now();
    let whole = |number: i64, unit| count(number.unsigned_abs() as usize, unit);
    let length = match ahead.abs() {
        length if length.num_days() > 1 => whole(length.num_days(), "day"),
        length if length.num_hours() > 1 => whole(length.num_hours(), "hour"),
        length if length.num_minutes() > 0 => whole(length.num_minutes(), "minute"),
        _ => "less than a minute".to_owned(),
    };
    html! {
        time datetime=(rfc_3339(time)) title=(time.format("%F %T UTC")) {
            @if ahead > TimeDelta::zero() { "in " (length) } @else { (length) " ago" }
        }
    }
}

pub fn caller(name: Option<&str>) -> Markup {
    html! { @if let Some(name) = name { (text::line(name)) } @else { em { "anonymous" } } }
}

/// An id, a hash or an IRI.
pub fn code(value: impl Display) -> Markup {
    html! { code { (text::line(&value.to_string())) } }
}

/// A list of the facts that are known.
pub fn facts<'a>(facts: impl IntoIterator<Item = (&'a str, Option<Markup>)>) -> Markup {
    html! {
        dl.facts {
            @for (name, value) in facts {
                @if let Some(value) = value { div { dt { (name) } dd { (value) } } }
            }
        }
    }
}

pub fn card(title: &str, content: Markup) -> Markup {
    html! { section.card { h2 { (title) } (content) } }
}

/// What stands in the place of a list with nothing in it.
pub fn empty(title: &str, advice: Markup) -> Markup {
    html! {
        div.empty {
            svg viewBox="0 0 24 24" aria-hidden="true" {
                path d="M3 13l3-8h12l3 8v6H3zM3 13h5l1 3h6l1-3h5" {}
            }
            h2 { (title) }
            p { (advice) }
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn numbers_are_grouped_by_thousands() {
        let counts = [1, 999, 1000, 123_456, 1_234_567].map(|number| super::count(number, "call"));
        assert_eq!(
            counts,
            ["1 call", "999 calls", "1,000 calls", "123,456 calls", "1,234,567 calls"]
        );
    }
}
