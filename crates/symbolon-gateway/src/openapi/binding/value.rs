//! JSON values as parameters and forms see them, with every digit of a number.

use std::collections::BTreeMap;

use serde_json::value::RawValue;

/// An exponent that would add more zeros than this stays an exponent.
const MOST_ZEROS: i64 = 400;

pub(super) type Members<'a> = BTreeMap<String, &'a RawValue>;

/// One level of a JSON value.
pub(super) enum Level<'a> {
    Null,
    /// A string, a number or a boolean, as text.
    Scalar(String),
    Array(Vec<&'a RawValue>),
    Object(Members<'a>),
}

impl<'a> Level<'a> {
    pub fn of(value: &'a RawValue) -> Result<Self, String> {
        let text = value.get().trim();
        let level = match text.bytes().next() {
            Some(b'n') => Ok(Self::Null),
            Some(b't' | b'f') => Ok(Self::Scalar(text.to_owned())),
            Some(b'"') => serde_json::from_str(text).map(Self::Scalar),
            Some(b'[') => serde_json::from_str(text).map(Self::Array),
            Some(b'{') => serde_json::from_str(text).map(Self::Object),
            _ => Ok(Self::Scalar(as_integer(text).unwrap_or_else(|| text.to_owned()))),
        };
        level.map_err(|error| format!("is not usable JSON: {error}"))
    }
}

/// The text of a member of an array or an object, in a style that has one level.
pub(super) fn scalar(value: &RawValue) -> Result<String, String> {
    match Level::of(value)? {
        Level::Scalar(text) => Ok(text),
        Level::Null => Err("holds a null, which its style cannot write".into()),
        _ => Err("is nested, which its style cannot write".into()),
    }
}

/// JSON Schema takes `1.0` and `1e2` for integers, but a service's parser of integers does not.
fn as_integer(number: &str) -> Option<String> {
    let (mantissa, exponent) = number.split_once(['e', 'E']).unwrap_or((number, "0"));
    let (sign, mantissa) = mantissa.strip_prefix('-').map_or(("", mantissa), |rest| ("-", rest));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = format!("{whole}{fraction}");
    let significant = digits.trim_end_matches('0');
    if significant.is_empty() {
        return Some("0".into());
    }
    let shift = i64::try_from(significant.len()).ok()? - i64::try_from(whole.len()).ok()?;
    let zeros = exponent.parse::<i64>().ok()?.checked_sub(shift).filter(|it| *it <= MOST_ZEROS)?;
    let zeros = "0".repeat(usize::try_from(zeros).ok()?);
    Some(format!("{sign}{}{zeros}", significant.trim_start_matches('0')))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whole_numbers_lose_their_fraction_and_others_stay() {
        for (number, expected) in [
            ("1.0", Some("1")),
            ("-120", Some("-120")),
            ("1e2", Some("100")),
            ("0.25E+2", Some("25")),
            ("1200e-2", Some("12")),
            ("-0.0", Some("0")),
            ("123456789012345678901234567890.0", Some("123456789012345678901234567890")),
            ("19.90", None),
            ("1e-1", None),
            ("1e999999999", None),
            ("1e-9223372036854775808", None),
        ] {
            assert_eq!(as_integer(number).as_deref(), expected, "{number}");
        }
    }
}
