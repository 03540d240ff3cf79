//! XML Schema's numbers. Integers and decimals stay digits, so they may be of any size.

use std::cmp::Ordering;

#[derive(Clone, Copy)]
pub(super) enum Number<'a> {
    Exact(&'a str, Digits<'a>),
    Float(f32),
    Double(f64),
}

/// A decimal number without its leading and trailing zeros.
#[derive(Clone, Copy)]
pub(super) struct Digits<'a> {
    negative: bool,
    whole: &'a str,
    fraction: &'a str,
}

impl<'a> Number<'a> {
    /// `None` if the datatype is not numeric or the text is not in its lexical space.
    pub(super) fn parse(text: &'a str, datatype: &str) -> Option<Self> {
        match datatype {
            "decimal" => Some(Self::Exact(text, Digits::parse(text)?)),
            "float" => is_floating(text).then(|| text.parse().ok())?.map(Self::Float),
            "double" => is_floating(text).then(|| text.parse().ok())?.map(Self::Double),
            _ => {
                let (least, most) = integer_range(datatype)?;
                let digits = Digits::parse(text).filter(|_| !text.contains('.'))?;
                let fits = datatype == "integer" || (least..=most).contains(&digits.saturated());
                fits.then_some(Self::Exact(text, digits))
            }
        }
    }

    pub(super) fn is_datatype(datatype: &str) -> bool {
        matches!(datatype, "decimal" | "float" | "double") || integer_range(datatype).is_some()
    }

    /// Compares after XPath's promotion: decimal to float, and either to double.
    pub(super) fn compare(self, other: Self) -> Option<Ordering> {
        match (self, other) {
            (Self::Exact(_, left), Self::Exact(_, right)) => Some(left.compare(right)),
            (Self::Exact(text, _), Self::Float(right)) => {
                text.parse::<f32>().ok()?.partial_cmp(&right)
            }
            (Self::Exact(text, _), Self::Double(right)) => {
                text.parse::<f64>().ok()?.partial_cmp(&right)
            }
            (_, Self::Exact(..)) => other.compare(self).map(Ordering::reverse),
            (Self::Float(left), _) => Self::Double(left.into()).compare(other),
            (Self::Double(left), Self::Float(right)) => left.partial_cmp(&right.into()),
            (Self::Double(left), Self::Double(right)) => left.partial_cmp(&right),
        }
    }
}

impl<'a> Digits<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
        let whole_length = unsigned.bytes().take_while(u8::is_ascii_digit).count();
        let (whole, rest) = unsigned.split_at_checked(whole_length)?;
        let fraction = if rest.is_empty() { rest } else { rest.strip_prefix('.')? };
        if !all_digits(fraction) || (whole.is_empty() && fraction.is_empty()) {
            return None;
        }
        let (whole, fraction) = (whole.trim_start_matches('0'), fraction.trim_end_matches('0'));
        let negative = text.starts_with('-') && !(whole.is_empty() && fraction.is_empty());
        Some(Self { negative, whole, fraction })
    }

    fn compare(self, other: Self) -> Ordering {
        let size = |digits: Self| (digits.whole.len(), digits.whole, digits.fraction);
        match (self.negative, other.negative) {
            (false, false) => size(self).cmp(&size(other)),
            (true, true) => size(other).cmp(&size(self)),
            (left, right) => right.cmp(&left),
        }
    }

    /// The whole part, or the nearest value that fits.
    fn saturated(self) -> i128 {
        let size = if self.whole.is_empty() { 0 } else { self.whole.parse().unwrap_or(i128::MAX) };
        if self.negative { -size } else { size }
    }
}

fn all_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Rust also reads `inf`, `infinity` and `nan`, which XML Schema does not.
fn is_floating(text: &str) -> bool {
    let mantissa = text.split(['e', 'E']).next().unwrap_or(text);
    matches!(text, "INF" | "+INF" | "-INF" | "NaN") || Digits::parse(mantissa).is_some()
}

fn integer_range(datatype: &str) -> Option<(i128, i128)> {
    Some(match datatype {
        "integer" => (i128::MIN, i128::MAX),
        "nonNegativeInteger" => (0, i128::MAX),
        "positiveInteger" => (1, i128::MAX),
        "nonPositiveInteger" => (i128::MIN, 0),
        "negativeInteger" => (i128::MIN, -1),
        "long" => (i64::MIN.into(), i64::MAX.into()),
        "int" => (i32::MIN.into(), i32::MAX.into()),
        "short" => (i16::MIN.into(), i16::MAX.into()),
        "byte" => (i8::MIN.into(), i8::MAX.into()),
        "unsignedLong" => (0, u64::MAX.into()),
        "unsignedInt" => (0, u32::MAX.into()),
        "unsignedShort" => (0, u16::MAX.into()),
        "unsignedByte" => (0, u8::MAX.into()),
        _ => return None,
    })
}
