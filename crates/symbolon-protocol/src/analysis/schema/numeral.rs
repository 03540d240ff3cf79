//! Numbers as JSON and XML Schema spell them, changed from one to the other with no rounding.

use crate::json::LARGEST_EXPONENT;

/// The parts of a number as it is written.
pub(super) struct Numeral<'a> {
    sign: &'static str,
    whole: &'a str,
    fraction: &'a str,
    exponent: Option<&'a str>,
}

impl<'a> Numeral<'a> {
    /// `None` for anything else, such as `INF`.
    pub fn parse(text: &'a str) -> Option<Self> {
        let unsigned = |text: &'a str| text.strip_prefix(['+', '-']).unwrap_or(text);
        let (mantissa, exponent) =
            text.split_once(['e', 'E']).map_or((text, None), |(left, right)| (left, Some(right)));
        let mantissa = unsigned(mantissa);
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let power = exponent.map_or("0", unsigned);
        let is_number = whole.len() + fraction.len() > 0
            && !power.is_empty()
            && [whole, fraction, power].iter().all(|part| part.bytes().all(|b| b.is_ascii_digit()));
        let sign = if text.starts_with('-') { "-" } else { "" };
        is_number.then_some(Self { sign, whole, fraction, exponent })
    }

    /// As JSON, which has no plus sign, leading zero or bare point.
    pub fn to_json(&self) -> String {
        let mut text = spell(self.sign, self.whole, self.fraction);
        text.extend(self.exponent.into_iter().flat_map(|exponent| ["e", exponent]));
        text
    }

    /// As an `xsd:decimal`, which has no exponent.
    pub fn to_decimal(&self) -> Option<String> {
        let exponent: i64 = self.exponent.map_or(Some(0), |text| text.parse().ok())?;
        let places = exponent.checked_abs().filter(|places| *places <= LARGEST_EXPONENT)? as usize;
        let (whole, fraction) = (self.whole, self.fraction);
        let (digits, point) = if exponent < 0 {
            (format!("{whole:0>places$}{fraction}"), whole.len().saturating_sub(places))
        } else {
            (format!("{whole}{fraction:0<places$}"), whole.len() + places)
        };
        let (whole, fraction) = digits.split_at_checked(point)?;
        Some(spell(self.sign, whole, fraction))
    }

    /// The one spelling that all equal numbers have.
    pub fn to_canonical(&self) -> Option<String> {
        let decimal = self.to_decimal()?;
        let shortest = if decimal.contains('.') {
            decimal.trim_end_matches('0').trim_end_matches('.')
        } else {
            &decimal
        };
        Some(if shortest == "-0" { "0" } else { shortest }.to_owned())
    }
}

fn spell(sign: &str, whole: &str, fraction: &str) -> String {
    let whole = Some(whole.trim_start_matches('0')).filter(|rest| !rest.is_empty()).unwrap_or("0");
    [sign, whole, if fraction.is_empty() { "" } else { "." }, fraction].concat()
}
