//! Numbers that the evaluator cannot read, multiply or divide.

use oxrdf::{NamedNodeRef, Term};
use oxsdatatypes::{Decimal, Double, Float, Integer};
use spareval::ExpressionTerm;

use crate::vocab::xsd;

/// The datatypes whose values can outgrow the evaluator's.
const UNBOUNDED: [NamedNodeRef<'_>; 7] = [
    xsd::DECIMAL,
    xsd::INTEGER,
    xsd::NEGATIVE_INTEGER,
    xsd::NON_NEGATIVE_INTEGER,
    xsd::NON_POSITIVE_INTEGER,
    xsd::POSITIVE_INTEGER,
    xsd::UNSIGNED_LONG,
];

/// A term as an operand. A number with too many digits is the nearest that fits, where the
/// evaluator would take it for no number.
pub(in crate::sparql) fn operand(term: Term) -> ExpressionTerm {
    let term = term.into();
    match &term {
        ExpressionTerm::OtherTypedLiteral { value, datatype }
            if UNBOUNDED.contains(&datatype.as_ref()) =>
        {
            nearest(value, *datatype == xsd::DECIMAL).unwrap_or(term)
        }
        _ => term,
    }
}

fn nearest(text: &str, is_decimal: bool) -> Option<ExpressionTerm> {
    let (whole, fraction) = text.split_once('.').filter(|_| is_decimal).unwrap_or((text, ""));
    let mut digits =
        whole.strip_prefix(['+', '-']).unwrap_or(whole).bytes().chain(fraction.bytes());
    if !digits.all(|digit| digit.is_ascii_digit()) {
        return None;
    }
    let kept = fraction.get(..PLACES as usize).unwrap_or(fraction);
    let decimal = format!("{whole}.{kept}").parse().ok().map(ExpressionTerm::DecimalLiteral);
    decimal.or_else(|| text.parse().ok().map(ExpressionTerm::DoubleLiteral))
}

/// Two numbers, promoted to one type.
pub(super) enum Operands {
    Integers(Integer, Integer),
    Decimals(Decimal, Decimal),
    Floats(Float, Float),
    Doubles(Double, Double),
}

impl Operands {
    pub(super) fn of(terms: &[Term]) -> Option<Self> {
        use ExpressionTerm as E;
        let [left, right] = terms else { return None };
        let (left, right) = (E::from(left.clone()), E::from(right.clone()));
        let decimal = |term: &E| match *term {
            E::IntegerLiteral(value) => Some(Decimal::from(value)),
            E::DecimalLiteral(value) => Some(value),
            _ => None,
        };
        let float = |term: &E| match *term {
            E::FloatLiteral(value) => Some(value),
            _ => decimal(term).map(Float::from),
        };
        let double = |term: &E| match *term {
            E::DoubleLiteral(value) => Some(value),
            E::FloatLiteral(value) => Some(value.into()),
            _ => decimal(term).map(Double::from),
        };
        if let (E::IntegerLiteral(left), E::IntegerLiteral(right)) = (&left, &right) {
            return Some(Self::Integers(*left, *right));
        }
        (decimal(&left).zip(decimal(&right)).map(|(a, b)| Self::Decimals(a, b)))
            .or_else(|| Some(Self::Floats(float(&left)?, float(&right)?)))
            .or_else(|| Some(Self::Doubles(double(&left)?, double(&right)?)))
    }

    pub(super) fn product(self) -> Option<Term> {
        Some(Term::Literal(match self {
            Self::Integers(left, right) => left.checked_mul(right)?.into(),
            Self::Decimals(left, right) => scaled(left, right, scaled_product)?.into(),
            Self::Floats(left, right) => (left * right).into(),
            Self::Doubles(left, right) => (left * right).into(),
        }))
    }

    pub(super) fn quotient(self) -> Option<Term> {
        Some(Term::Literal(match self {
            Self::Integers(left, right) => {
                scaled(left.into(), right.into(), scaled_quotient)?.into()
            }
            Self::Decimals(left, right) => scaled(left, right, scaled_quotient)?.into(),
            Self::Floats(left, right) => (left / right).into(),
            Self::Doubles(left, right) => (left / right).into(),
        }))
    }
}

/// A [`Decimal`] is an integer with this many of its digits after the point. Its own operators
/// fail on a result that needs more, as `10 / 3 * 1.5` does, and on `0 / 1.5`. These cut it short.
const PLACES: u32 = 18;
const ONE: i128 = 10_i128.pow(PLACES);

fn scaled(left: Decimal, right: Decimal, apply: fn(i128, i128) -> Option<i128>) -> Option<Decimal> {
    let [left, right] = [left, right].map(|value| i128::from_be_bytes(value.to_be_bytes()));
    Some(Decimal::from_be_bytes(apply(left, right)?.to_be_bytes()))
}

fn scaled_product(left: i128, right: i128) -> Option<i128> {
    let (whole, fraction) = (left / ONE, left % ONE);
    let of_fraction = (fraction * (right / ONE)).checked_add(fraction * (right % ONE) / ONE)?;
    whole.checked_mul(right)?.checked_add(of_fraction)
}

fn scaled_quotient(left: i128, right: i128) -> Option<i128> {
    let (mut quotient, mut rest) = (left.checked_div(right)?, left % right);
    for _ in 0..PLACES {
        rest = rest.checked_mul(10)?;
        quotient = quotient.checked_mul(10)?.checked_add(rest / right)?;
        rest %= right;
    }
    Some(quotient)
}
