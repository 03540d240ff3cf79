//! The lexical spaces of XML Schema's datatypes.

use std::str::FromStr;

use oxsdatatypes::{Date, DateTime, Duration, GDay, GMonth, GMonthDay, GYear, GYearMonth, Time};
use symbolon_rdf::oxrdf::LiteralRef;
use symbolon_rdf::oxrdf::vocab::rdf;

use super::number::Number;
use super::{temporal, xsd_name};

/// Whether the literal's text is in the lexical space of its datatype, as `sh:datatype` demands.
///
/// A datatype that XML Schema does not define admits any text.
pub fn is_well_formed(literal: LiteralRef<'_>) -> bool {
    let text = literal.value();
    let Some(datatype) = xsd_name(literal) else {
        return literal.datatype() != rdf::LANG_STRING || literal.language().is_some();
    };
    match datatype {
        "string" | "anyURI" => true,
        _ if Number::is_datatype(datatype) => Number::parse(text, datatype).is_some(),
        "boolean" => matches!(text, "true" | "false" | "1" | "0"),
        "dateTime" => parses::<DateTime>(text),
        "dateTimeStamp" => {
            temporal::<DateTime>(text).is_some_and(|at| at.timezone_offset().is_some())
        }
        "date" => parses::<Date>(text),
        "time" => parses::<Time>(text),
        "gYear" => parses::<GYear>(text),
        "gYearMonth" => parses::<GYearMonth>(text),
        "gMonth" => parses::<GMonth>(text),
        // The library takes February to have 28 days where there is no year.
        "gMonthDay" => parses::<GMonthDay>(&text.replacen("--02-29", "--02-28", 1)),
        "gDay" => parses::<GDay>(text),
        "duration" => is_duration(text),
        "yearMonthDuration" => is_duration(text) && !text.contains(['D', 'T']),
        "dayTimeDuration" => {
            is_duration(text) && text.split('T').take(1).all(|date| !date.contains(['Y', 'M']))
        }
        "hexBinary" => text.len().is_multiple_of(2) && text.bytes().all(|b| b.is_ascii_hexdigit()),
        "base64Binary" => is_base64(text),
        "normalizedString" => is_one_line(text),
        "token" => is_one_line(text) && is_collapsed(text),
        "language" => is_language(text),
        "NMTOKEN" => !text.is_empty() && text.chars().all(is_name_part),
        "Name" => is_name(text),
        "NCName" => is_name(text) && !text.contains(':'),
        _ => true,
    }
}

fn parses<T: FromStr>(text: &str) -> bool {
    temporal::<T>(text).is_some()
}

fn is_duration(text: &str) -> bool {
    parses::<Duration>(text) && !text.ends_with('T')
}

fn is_one_line(text: &str) -> bool {
    !text.contains(['\t', '\n', '\r'])
}

fn is_collapsed(text: &str) -> bool {
    !(text.starts_with(' ') || text.ends_with(' ') || text.contains("  "))
}

fn is_language(text: &str) -> bool {
    text.split('-').enumerate().all(|(position, subtag)| {
        let fits = |b: u8| b.is_ascii_alphabetic() || (position > 0 && b.is_ascii_digit());
        (1..=8).contains(&subtag.len()) && subtag.bytes().all(fits)
    })
}

fn is_base64(text: &str) -> bool {
    let packed = text.replace(' ', "");
    let body = packed.trim_end_matches('=');
    // The bits that padding leaves unused must be zero.
    let ends_well = match packed.len() - body.len() {
        0 => true,
        1 => body.ends_with(|last| "AEIMQUYcgkosw048".contains(last)),
        2 => body.ends_with(['A', 'Q', 'g', 'w']),
        _ => false,
    };
    ends_well
        && is_collapsed(text)
        && packed.len().is_multiple_of(4)
        && body.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'+' || b == b'/')
}

fn is_name(text: &str) -> bool {
    text.starts_with(is_name_start) && text.chars().all(is_name_part)
}

fn is_name_start(character: char) -> bool {
    crate::pattern::NAME_START.iter().any(|range| range.contains(&character))
}

fn is_name_part(character: char) -> bool {
    is_name_start(character)
        || crate::pattern::NAME_REST.iter().any(|range| range.contains(&character))
}
