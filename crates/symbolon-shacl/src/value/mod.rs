//! What literals mean: whether they are well formed, and how they are ordered.

mod lexical;
mod number;

use std::cmp::Ordering;
use std::str::FromStr;

use oxsdatatypes::{Date, DateTime, Duration, GDay, GMonth, GMonthDay, GYear, GYearMonth, Time};
use symbolon_rdf::oxrdf::LiteralRef;

pub use lexical::is_well_formed;
use number::Number;

/// Orders two literals by value, as range constraints and `sh:lessThan` do.
///
/// Numbers of any size and numeric datatype compare with one another. Strings, booleans,
/// durations and each kind of date or time compare with their own kind. Any other pair, and any
/// ill-formed literal, has no order.
///
/// ```
/// use symbolon_rdf::oxrdf::{LiteralRef, vocab::xsd};
///
/// let big = LiteralRef::new_typed_literal("100000000000000000000000000000001", xsd::INTEGER);
/// let round = LiteralRef::new_typed_literal("100000000000000000000000000000000.9", xsd::DECIMAL);
/// assert_eq!(symbolon_shacl::compare(big, round), Some(std::cmp::Ordering::Greater));
/// ```
pub fn compare(left: LiteralRef<'_>, right: LiteralRef<'_>) -> Option<Ordering> {
    let (a, a_type) = (left.value(), xsd_name(left)?);
    let (b, b_type) = (right.value(), xsd_name(right)?);
    if let Some(number) = Number::parse(a, a_type) {
        return number.compare(Number::parse(b, b_type)?);
    }
    let kind = primitive(a_type);
    if kind != primitive(b_type) || !is_well_formed(left) || !is_well_formed(right) {
        return None;
    }
    match kind {
        "string" => Some(a.cmp(b)),
        "boolean" => Some(matches!(a, "true" | "1").cmp(&matches!(b, "true" | "1"))),
        "dateTime" => compare_as::<DateTime>(a, b),
        "date" => compare_as::<Date>(a, b),
        "time" => compare_as::<Time>(a, b),
        "gYear" => compare_as::<GYear>(a, b),
        "gYearMonth" => compare_as::<GYearMonth>(a, b),
        "gMonth" => compare_as::<GMonth>(a, b),
        "gMonthDay" => compare_as::<GMonthDay>(a, b),
        "gDay" => compare_as::<GDay>(a, b),
        "duration" => compare_as::<Duration>(a, b),
        _ => None,
    }
}

fn compare_as<T: FromStr + PartialOrd>(left: &str, right: &str) -> Option<Ordering> {
    temporal::<T>(left)?.partial_cmp(&temporal(right)?)
}

/// Reads a date, time or duration, dropping the decimals of a second that the library cannot hold.
fn temporal<T: FromStr>(text: &str) -> Option<T> {
    const MOST_DECIMALS: usize = 18;
    text.parse().ok().or_else(|| {
        let (whole, fraction) = text.split_once('.')?;
        let (kept, excess) = fraction.split_at_checked(MOST_DECIMALS)?;
        let rest = excess.trim_start_matches(|c: char| c.is_ascii_digit());
        kept.bytes()
            .all(|b| b.is_ascii_digit())
            .then(|| format!("{whole}.{kept}{rest}").parse().ok())?
    })
}

fn primitive(name: &str) -> &str {
    match name {
        "dateTimeStamp" => "dateTime",
        "yearMonthDuration" | "dayTimeDuration" => "duration",
        "normalizedString" | "token" | "language" | "Name" | "NCName" | "NMTOKEN" => "string",
        _ => name,
    }
}

/// The local name of the literal's datatype, if XML Schema defines it.
fn xsd_name(literal: LiteralRef<'_>) -> Option<&str> {
    literal.datatype().as_str().strip_prefix("http://www.w3.org/2001/XMLSchema#")
}

/// Basic filtering of RFC 4647, which SPARQL's `langMatches` uses.
pub(crate) fn language_matches(tag: &str, range: &str) -> bool {
    range == "*"
        || tag.split_at_checked(range.len()).is_some_and(|(head, rest)| {
            head.eq_ignore_ascii_case(range) && (rest.is_empty() || rest.starts_with('-'))
        })
}

/// Of several translations, the one to show: the untagged one, else English, else the first.
pub(crate) fn preferred<'a>(texts: impl Iterator<Item = LiteralRef<'a>>) -> Option<LiteralRef<'a>> {
    texts.min_by_key(|text| text.language().map(|tag| !language_matches(tag, "en")))
}
