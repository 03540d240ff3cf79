//! The lexical forms of JSON numbers and JSON literals.

use json_ld_syntax::Value;
use oxrdf::NamedNodeRef;

use crate::vocab::xsd;

/// A whole number with more digits than this is a double.
const INTEGER_DIGITS: usize = 21;

/// Which forms are given.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::read) enum Forms {
    Standard,
    /// Those of release 0.1.0.
    Legacy,
}

impl Forms {
    /// The lexical form of a number, and its datatype unless another is stated.
    pub(super) fn number(self, json: &str, is_double: bool) -> (String, NamedNodeRef<'static>) {
        let digits = json.strip_prefix('-').unwrap_or(json);
        let value = json.parse::<f64>().unwrap_or_default();
        // Zero has no sign.
        let value = if value == 0.0 { 0.0 } else { value };
        let most_digits = if self == Self::Legacy { INTEGER_DIGITS - 1 } else { INTEGER_DIGITS };
        if !is_double && value.fract() == 0.0 {
            // A double could not hold every digit of a long integer.
            let is_plain = value != 0.0 && digits.bytes().all(|byte| byte.is_ascii_digit());
            let integer = if is_plain { json.to_owned() } else { format!("{value:.0}") };
            if integer.trim_start_matches('-').len() <= most_digits {
                return (integer, xsd::INTEGER);
            }
        }
        let text = match self {
            Self::Standard => sixteen_digits(value),
            Self::Legacy => format!("{value:E}"),
        };
        let (mantissa, exponent) = text.split_once('E').unwrap_or((&text, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        (format!("{whole}.{:0<1}E{exponent}", fraction.trim_end_matches('0')), xsd::DOUBLE)
    }

    /// Appends JSON in the canonical form of RFC 8785.
    pub(super) fn json(self, value: &Value, text: &mut String) {
        let string = |string: &str| serde_json::Value::from(string).to_string();
        match value {
            Value::Null => *text += "null",
            Value::Boolean(value) => *text += &value.to_string(),
            Value::Number(number) => {
                let number = number.as_str().parse::<f64>().unwrap_or_default();
                *text += ryu_js::Buffer::new().format(number);
            }
            Value::String(value) => *text += &string(value),
            Value::Array(items) => {
                text.push('[');
                for (position, item) in items.iter().enumerate() {
                    *text += if position > 0 { "," } else { "" };
                    self.json(item, text);
                }
                text.push(']');
            }
            Value::Object(object) => {
                let mut members = Vec::from_iter(object.iter());
                members.sort_by(|a, b| match self {
                    Self::Standard => a.key.encode_utf16().cmp(b.key.encode_utf16()),
                    Self::Legacy => a.key.cmp(&b.key),
                });
                text.push('{');
                for (position, member) in members.into_iter().enumerate() {
                    *text += if position > 0 { "," } else { "" };
                    *text += &(string(&member.key) + ":");
                    self.json(&member.value, text);
                }
                text.push('}');
            }
        }
    }
}

/// A number in 16 digits. The standard rounds as ECMAScript does, which takes a tie away from zero,
/// where Rust takes it to the even digit.
fn sixteen_digits(value: f64) -> String {
    let exact = format!("{value:.40E}");
    let (mantissa, exponent) = exact.split_once('E').unwrap_or((&exact, "0"));
    let (kept, rest) = mantissa.split_at(mantissa.len().saturating_sub(25));
    match kept.split_at(kept.len().saturating_sub(1)) {
        (start, last @ ("0" | "2" | "4" | "6" | "8")) if rest.trim_end_matches('0') == "5" => {
            format!("{start}{}E{exponent}", last.parse::<u8>().unwrap_or_default() + 1)
        }
        _ => format!("{value:.15E}"),
    }
}
