//! JSON numbers as literals, digit for digit.

use symbolon_rdf::oxrdf::{Literal, LiteralRef};
use symbolon_rdf::vocab::xsd;

/// Every double is within it, and it bounds what a few bytes can grow to.
pub(crate) const LARGEST_EXPONENT: i64 = 400;

/// The literal of a JSON number. `xsd:decimal` has no exponent, so one is written out, with a
/// point, since a service may read a number without one as another type.
pub(super) fn literal(number: &str) -> Option<Literal> {
    let Some((mantissa, exponent)) = number.split_once(['e', 'E']) else {
        let datatype = if number.contains('.') { xsd::DECIMAL } else { xsd::INTEGER };
        return Some(Literal::new_typed_literal(number, datatype));
    };
    let exponent: i64 = exponent.parse().ok()?;
    if !(-LARGEST_EXPONENT..=LARGEST_EXPONENT).contains(&exponent) {
        return None;
    }
    let (sign, mantissa) = mantissa.split_at(usize::from(mantissa.starts_with('-')));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let zeros = "0".repeat(exponent.unsigned_abs() as usize);
    let digits = [&zeros, whole, fraction, &zeros].concat();
    let point = (zeros.len() + whole.len()).checked_add_signed(exponent as isize)?;
    let (whole, fraction) = digits.split_at_checked(point)?;
    let (whole, fraction) = (whole.trim_start_matches('0'), fraction.trim_end_matches('0'));
    Some(Literal::new_typed_literal(format!("{sign}{whole:0>1}.{fraction:0>1}"), xsd::DECIMAL))
}

/// Whether a literal is one that [`literal`] gives, so that its text is the JSON number.
pub(super) fn is_lifted(literal: LiteralRef<'_>) -> bool {
    let text = literal.value();
    let unsigned = text.strip_prefix('-').unwrap_or(text);
    let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let is_whole = |text: &str| is_digits(text) && (text == "0" || !text.starts_with('0'));
    match (literal.datatype(), unsigned.split_once('.')) {
        (xsd::INTEGER, None) => is_whole(unsigned),
        (xsd::DECIMAL, Some((whole, fraction))) => is_whole(whole) && is_digits(fraction),
        _ => false,
    }
}
