//! Terms to try: plain ones first, then those at and around each limit.

use oxsdatatypes::{Date, DateTime, DayTimeDuration, Decimal};
use regex_syntax::hir::{Class, Hir, HirKind};
use symbolon_rdf::oxrdf::{BlankNode, Literal, NamedNode, NamedNodeRef, Term};
use symbolon_rdf::vocab::{rdf, xsd};
use symbolon_shacl::Constraint;

use super::ranges::{enclosing_integers, integer_datatype, is_number};
use super::values::Values;

/// No sample is longer, so that a message of them stays within its limit.
const LONGEST: u64 = 100_000;

/// Only this many of a node's tests suggest samples.
const MOST_TESTS: usize = 16;

/// What makes a sample differ from those before it.
#[derive(Clone, Copy)]
pub(super) struct Serial {
    /// Counts the nodes of the message.
    pub node: u64,
    /// Counts the values of the predicate.
    pub value: u64,
}

/// Terms that may be among `values`. Those near the limits of `beside` come last.
pub(super) fn samples(
    values: &Values<'_>,
    beside: Option<&Constraint>,
    serial: Serial,
) -> Vec<Term> {
    if let Some(only) = &values.only {
        return turned(only.clone(), serial.value);
    }
    let mut datatypes: Vec<_> = values.datatypes().take(1).collect();
    if datatypes.is_empty() {
        datatypes.extend(values.ranges().take(1).map(|(_, limit)| limit.datatype()));
        datatypes.extend([xsd::STRING, xsd::INTEGER, xsd::DECIMAL, xsd::BOOLEAN, rdf::LANG_STRING]);
    }
    let mut terms = Vec::new();
    for datatype in datatypes {
        let texts = texts(
            plain_text(datatype, values, serial.value),
            datatype,
            values,
            beside,
            serial.value,
        );
        terms.extend(
            texts.into_iter().flat_map(|text| literals(text, datatype, values, serial.value)),
        );
    }
    let plain_iri = format!("https://example.org/{}", serial.node);
    let mut iris = texts(plain_iri.clone(), xsd::ANY_URI, values, beside, serial.node);
    // A pattern may describe only the end of an IRI, as `\.ttl$` does.
    let ends = iris.iter().filter(|text| !text.contains(':') && values.patterns().next().is_some());
    iris.extend(ends.map(|end| format!("{plain_iri}{end}")).collect::<Vec<_>>());
    iris.extend([format!("x:{}", serial.node), "x:".to_owned()]);
    terms.extend(iris.into_iter().filter_map(|text| NamedNode::new(text).ok()).map(Term::from));
    terms.push(BlankNode::new_unchecked(format!("node{}", serial.node)).into());
    terms
}

/// The same choices, with another first for each value of a predicate.
fn turned<T>(mut choices: Vec<T>, serial: u64) -> Vec<T> {
    let turn = (serial as usize).checked_rem(choices.len()).unwrap_or(0);
    choices.rotate_left(turn);
    choices
}

fn literals(
    text: String,
    datatype: NamedNodeRef<'_>,
    values: &Values<'_>,
    serial: u64,
) -> Vec<Term> {
    if datatype != rdf::LANG_STRING {
        return vec![Literal::new_typed_literal(text, datatype).into()];
    }
    // Each value of a predicate tries another language first, for `sh:uniqueLang`.
    let named = values.languages().flatten().take(MOST_TESTS).map(String::as_str).collect();
    let common = vec!["en", "mi", "fr", "de", "es", "ja", "pt", "it"];
    turned(named, serial)
        .into_iter()
        .chain(turned(common, serial).into_iter().take(2))
        .filter_map(|tag| Literal::new_language_tagged_literal(&text, tag).ok())
        .map(Term::from)
        .collect()
}

fn plain_text(datatype: NamedNodeRef<'_>, values: &Values<'_>, serial: u64) -> String {
    let (nth, year) = (i128::from(serial) + 1, 2030 + serial);
    if let Some((least, most)) = values.integer_bounds().or_else(|| integer_datatype(datatype)) {
        let start = least.unwrap_or(1).max(1).min(most.unwrap_or(i128::MAX));
        let upward = start + nth - 1;
        return most
            .filter(|&most| upward > most)
            .map_or(upward, |most| most + 1 - nth)
            .to_string();
    }
    match datatype.as_str().strip_prefix(xsd::NAMESPACE).unwrap_or_default() {
        "decimal" | "double" | "float" => format!("{nth}.5"),
        "boolean" => ["true", "false", "1", "0"][serial as usize % 4].to_owned(),
        "date" => format!("{year}-01-01"),
        "dateTime" | "dateTimeStamp" => format!("{year}-01-01T12:00:00Z"),
        "time" => format!("12:{:02}:00", serial % 60),
        "gYear" => year.to_string(),
        "gYearMonth" => format!("{year}-01"),
        "gMonth" => format!("--{:02}", serial % 12 + 1),
        "gMonthDay" => format!("--01-{:02}", serial % 31 + 1),
        "gDay" => format!("---{:02}", serial % 31 + 1),
        "duration" | "dayTimeDuration" => format!("P{nth}D"),
        "yearMonthDuration" => format!("P{nth}M"),
        "hexBinary" | "base64Binary" => format!("{nth:04}"),
        "language" => format!("en-x-{nth}"),
        "anyURI" => format!("https://example.org/{nth}"),
        _ if serial == 0 => "example".to_owned(),
        _ => format!("example{nth}"),
    }
}

/// The plain text, others that the tests suggest, and each of them at a length that is allowed:
/// just across `beside`, if that is a length.
fn texts(
    plain: String,
    datatype: NamedNodeRef<'_>,
    values: &Values<'_>,
    beside: Option<&Constraint>,
    serial: u64,
) -> Vec<String> {
    let (mut texts, mut limits) = (vec![plain], Vec::new());
    for test in values.tests.iter().copied().take(MOST_TESTS).chain(beside) {
        match test {
            Constraint::Range(_, limit) => limits.push(limit),
            Constraint::Pattern(pattern) => {
                let parsed = regex_syntax::parse(pattern.as_str());
                let matches =
                    parsed.iter().flat_map(|hir| [0, 1, 8].map(|more| matching(hir, more, serial)));
                texts.extend(
                    matches.flatten().flat_map(|text| [format!("{text}{serial}"), text]).rev(),
                );
            }
            _ => {}
        }
    }
    texts.extend(limits.iter().flat_map(|limit| around(limit, serial)));
    texts.extend(limits.windows(2).filter_map(midpoint));
    if is_number(datatype) {
        // Another spelling of a number is another term, so it gets past any sh:in.
        let longer = texts.iter().map(|text| resized(text, text.len() + 2, datatype));
        texts.extend(longer.collect::<Vec<_>>());
        texts.extend(["0", "-1", "1000000", "-1000000"].map(String::from));
    } else {
        if [xsd::DATE, xsd::DATE_TIME, xsd::TIME].contains(&datatype) {
            // A zone makes it longer, and leaves it with no order against a close limit that has none.
            texts.extend(texts.iter().map(|text| format!("{text}+00:00")).collect::<Vec<_>>());
        }
        texts.extend(["?", "false", "0", ""].map(String::from));
    }
    let (least, most) = values.lengths();
    let across = match beside {
        Some(Constraint::MinLength(length)) => length.checked_sub(1),
        Some(Constraint::MaxLength(length)) => length.checked_add(1),
        _ => None,
    };
    let sized = texts.iter().filter_map(|text| {
        let count = text.chars().count() as u64;
        let length = across.unwrap_or(count).max(least).min(most.unwrap_or(u64::MAX));
        (length != count && length < LONGEST).then(|| resized(text, length as usize, datatype))
    });
    let sized: Vec<_> = sized.collect();
    texts.extend(sized);
    texts
}

/// Numbers grow by leading zeros. Other text keeps its end, which tells one sample from the next.
fn resized(text: &str, length: usize, datatype: NamedNodeRef<'_>) -> String {
    let count = text.chars().count();
    match length.checked_sub(count) {
        Some(more) if is_number(datatype) => {
            let (sign, digits) = text.strip_prefix('-').map_or(("", text), |digits| ("-", digits));
            [sign, &"0".repeat(more), digits].concat()
        }
        Some(more) => text.to_owned() + &"x".repeat(more),
        None if datatype == xsd::ANY_URI && length > 2 => {
            "x:".chars().chain(text.chars().skip(count - length + 2)).collect()
        }
        None => text.chars().skip(count - length).collect(),
    }
}

/// A limit, and values just to each side of it.
fn around(limit: &Literal, serial: u64) -> Vec<String> {
    let text = limit.value();
    let mut near = vec![text.to_owned()];
    let step = i128::from(serial) + 1;
    if let Some((floor, ceiling)) = enclosing_integers(limit) {
        near.extend([floor + step, ceiling - step].map(|value| value.to_string()));
    }
    if is_number(limit.datatype()) {
        let value = text.parse::<Decimal>().ok();
        let nudges = [1_000, -1_000].map(|part| Decimal::from(serial + 1).checked_div(part));
        near.extend(
            nudges.into_iter().filter_map(|nudge| Some(value?.checked_add(nudge?)?.to_string())),
        );
        let scaled =
            text.parse::<f64>().into_iter().flat_map(|value| [value * 1.001, value * 0.999]);
        near.extend(scaled.map(|value| value.to_string()));
        return near;
    }
    let days = [step, -step].map(|days| Decimal::from(days as i64 * 86_400));
    let moments = [1_000, -1_000].into_iter().filter_map(|part| Decimal::from(1).checked_div(part));
    let (date, time) = (text.parse::<Date>().ok(), text.parse::<DateTime>().ok());
    for by in days.into_iter().chain(moments).map(DayTimeDuration::new) {
        let date = date.and_then(|date| date.checked_add_day_time_duration(by));
        let time = time.and_then(|time| time.checked_add_day_time_duration(by));
        near.extend(date.map(|date| date.to_string()).or(time.map(|time| time.to_string())));
    }
    near.extend(
        text.parse::<i64>()
            .into_iter()
            .flat_map(|year| [-1, 1].map(|by| format!("{:04}", year.saturating_add(by)))),
    );
    near.push(format!("{text}{serial}"));
    near
}

fn midpoint(limits: &[&Literal]) -> Option<String> {
    let [first, second] = limits else { return None };
    Some(f64::midpoint(first.value().parse().ok()?, second.value().parse().ok()?).to_string())
}

/// A text that matches, with each repetition taken `more` times beyond its least. The parser bounds
/// how deep an expression nests.
pub(super) fn matching(hir: &Hir, more: u32, serial: u64) -> Option<String> {
    let text = match hir.kind() {
        HirKind::Empty | HirKind::Look(_) => String::new(),
        HirKind::Literal(literal) => String::from_utf8(literal.0.to_vec()).ok()?,
        HirKind::Class(Class::Bytes(_)) => return None,
        HirKind::Class(Class::Unicode(class)) => {
            let holds =
                |c: &char| class.iter().any(|range| (range.start()..=range.end()).contains(c));
            let readable: Vec<_> =
                ('a'..='z').chain('A'..='Z').chain('0'..='9').filter(holds).collect();
            let chosen = readable.get((serial as usize).checked_rem(readable.len()).unwrap_or(0));
            chosen.copied().or_else(|| Some(class.iter().next()?.start()))?.to_string()
        }
        HirKind::Capture(group) => matching(&group.sub, more, serial)?,
        HirKind::Repetition(repeated) => {
            let once = matching(&repeated.sub, more, serial)?;
            let times = repeated.min.saturating_add(more).min(repeated.max.unwrap_or(u32::MAX));
            (once.len() as u64 * u64::from(times) < LONGEST).then(|| once.repeat(times as usize))?
        }
        HirKind::Concat(parts) => {
            parts.iter().map(|part| matching(part, more, serial)).collect::<Option<_>>()?
        }
        HirKind::Alternation(parts) => matching(
            parts.get((serial as usize + more as usize).checked_rem(parts.len())?)?,
            more,
            serial,
        )?,
    };
    ((text.len() as u64) < LONGEST).then_some(text)
}
