//! Reasoning about the limits of ranges.

use std::cmp::Ordering;

use symbolon_rdf::oxrdf::{Literal, NamedNodeRef};
use symbolon_rdf::vocab::xsd;
use symbolon_shacl::{Bound, compare, is_well_formed};

/// One end of a range.
type End<'s> = (Bound, &'s Literal);

/// Whether every value inside the first end is inside the second. `is_exact` says that no value is
/// a float or a double.
pub(super) fn is_tighter(
    (own, own_limit): End<'_>,
    (bound, limit): End<'_>,
    is_exact: bool,
) -> bool {
    let limits = [own_limit, limit];
    let round_alike = own_limit.datatype() == limit.datatype()
        || limits.iter().all(|limit| is_exact_number(limit.datatype()))
        || limits.into_iter().all(is_small_integer);
    let as_strict = is_exclusive(own) || !is_exclusive(bound);
    let inward = if is_lower(bound) { Ordering::Greater } else { Ordering::Less };
    is_lower(own) == is_lower(bound)
        && compare(own_limit.as_ref(), limit.as_ref()).is_some_and(|order| match order {
            Ordering::Equal => round_alike && as_strict,
            _ if order != inward => false,
            _ => stay_apart(own_limit, limit) || round_alike && (as_strict || is_exact),
        })
}

/// Whether no value is inside both a lower end and an upper one.
pub(super) fn leave_nothing((low, least): End<'_>, (high, most): End<'_>) -> bool {
    is_lower(low)
        && !is_lower(high)
        && compare(least.as_ref(), most.as_ref()).is_some_and(|order| match order {
            Ordering::Greater => stay_apart(least, most),
            Ordering::Equal => {
                least.datatype() == most.datatype() && (is_exclusive(low) || is_exclusive(high))
            }
            Ordering::Less => false,
        })
}

/// A float is compared with a limit after rounding that, which can make two limits one.
fn stay_apart(first: &Literal, second: &Literal) -> bool {
    let rounded = |limit: &Literal| limit.value().parse::<f32>().ok();
    !is_number(first.datatype()) || rounded(first) != rounded(second)
}

pub(super) fn is_lower(bound: Bound) -> bool {
    matches!(bound, Bound::MinInclusive | Bound::MinExclusive)
}

fn is_exclusive(bound: Bound) -> bool {
    matches!(bound, Bound::MinExclusive | Bound::MaxExclusive)
}

pub(super) fn integer(value: i128) -> Literal {
    Literal::new_typed_literal(value.to_string(), xsd::INTEGER)
}

pub(super) fn is_exact_number(datatype: NamedNodeRef<'_>) -> bool {
    datatype == xsd::DECIMAL || integer_datatype(datatype).is_some()
}

pub(super) fn is_number(datatype: NamedNodeRef<'_>) -> bool {
    is_exact_number(datatype) || datatype == xsd::DOUBLE || datatype == xsd::FLOAT
}

/// Whether it is certain that no value of one datatype has an order against one of the other.
pub(super) fn are_unordered(first: NamedNodeRef<'_>, second: NamedNodeRef<'_>) -> bool {
    let kinds = [xsd::STRING, xsd::BOOLEAN, xsd::DATE, xsd::DATE_TIME, xsd::TIME, xsd::DURATION];
    is_number(first) != is_number(second)
        || first != second && kinds.contains(&first) && kinds.contains(&second)
}

/// Whether it is an integer that even a float holds exactly.
fn is_small_integer(limit: &Literal) -> bool {
    enclosing_integers(limit)
        .is_some_and(|(floor, ceiling)| floor == ceiling && floor.abs() < 1 << 23)
}

/// The floor and ceiling of a number, where comparing integers with it involves no rounding.
pub(super) fn enclosing_integers(limit: &Literal) -> Option<(i128, i128)> {
    let datatype = limit.datatype();
    if !is_number(datatype) || !is_well_formed(limit.as_ref()) {
        return None;
    }
    let near = match limit.value().split('.').next()?.parse::<i128>() {
        Ok(whole) if is_exact_number(datatype) && whole.unsigned_abs() < 1 << 120 => whole,
        _ => limit.value().parse::<f64>().ok().filter(|value| value.abs() < 8e6)? as i128,
    };
    match compare(integer(near).as_ref(), limit.as_ref())? {
        Ordering::Equal => Some((near, near)),
        Ordering::Less => Some((near, near + 1)),
        Ordering::Greater => Some((near - 1, near)),
    }
}

/// The bounds of a datatype of integers.
pub(super) fn integer_datatype(datatype: NamedNodeRef<'_>) -> Option<(Option<i128>, Option<i128>)> {
    let signed = |bits: u32| (Some(-(1 << (bits - 1))), Some((1 << (bits - 1)) - 1));
    let unsigned = |bits: u32| (Some(0), Some((1 << bits) - 1));
    Some(match datatype.as_str().strip_prefix(xsd::NAMESPACE)? {
        "integer" => (None, None),
        "nonNegativeInteger" => (Some(0), None),
        "positiveInteger" => (Some(1), None),
        "nonPositiveInteger" => (None, Some(0)),
        "negativeInteger" => (None, Some(-1)),
        "long" => signed(64),
        "int" => signed(32),
        "short" => signed(16),
        "byte" => signed(8),
        "unsignedLong" => unsigned(64),
        "unsignedInt" => unsigned(32),
        "unsignedShort" => unsigned(16),
        "unsignedByte" => unsigned(8),
        _ => return None,
    })
}
