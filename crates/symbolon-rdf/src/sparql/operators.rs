//! Operators that stand in for the evaluator's own, where those give a wrong answer or none. A
//! filter that fails drops its row in silence, which a constraint would take for a pass.

use std::cell::Cell;
use std::mem::replace;
use std::sync::LazyLock;

use oxrdf::{Literal, NamedNodeRef, Term, TermRef};
use oxsdatatypes::{Decimal, Double, Float, Integer};
use spareval::{ExpressionTerm, QueryEvaluator};
use spargebra::algebra::{Expression, Function};

use crate::vocab::{rdf, xsd};

const STR: NamedNodeRef<'_> = NamedNodeRef::new_unchecked("urn:symbolon:vocab:str");
const DATATYPE: NamedNodeRef<'_> = NamedNodeRef::new_unchecked("urn:symbolon:vocab:datatype");
const MULTIPLY: NamedNodeRef<'_> = NamedNodeRef::new_unchecked("urn:symbolon:vocab:multiply");
const DIVIDE: NamedNodeRef<'_> = NamedNodeRef::new_unchecked("urn:symbolon:vocab:divide");

/// An evaluator that has these operators.
pub(super) static EVALUATOR: LazyLock<QueryEvaluator> = LazyLock::new(|| {
    QueryEvaluator::new()
        .with_custom_function(STR.into(), |terms| match as_written(terms.first()?) {
            Term::NamedNode(iri) => Some(Literal::from(iri.into_string()).into()),
            Term::Literal(literal) => Some(Literal::from(literal.value()).into()),
            _ => None,
        })
        .with_custom_function(DATATYPE.into(), |terms| match as_written(terms.first()?) {
            Term::Literal(literal) => Some(literal.datatype().into_owned().into()),
            _ => None,
        })
        .with_custom_function(MULTIPLY.into(), |terms| Operands::of(terms)?.product())
        .with_custom_function(DIVIDE.into(), |terms| Operands::of(terms)?.quotient())
});

/// Replaces an expression's own operator, if there is one here for it.
pub(super) fn substitute(expression: &mut Expression) {
    let taken = |operand: &mut Expression| replace(operand, Literal::from(false).into());
    let (name, operands) = match expression {
        Expression::Multiply(left, right) => (MULTIPLY, vec![taken(left), taken(right)]),
        Expression::Divide(left, right) => (DIVIDE, vec![taken(left), taken(right)]),
        Expression::FunctionCall(function, operands) => match (function, &mut operands[..]) {
            (Function::Str, [only @ Expression::Variable(_)]) => (STR, vec![taken(only)]),
            (Function::Datatype, [only @ Expression::Variable(_)]) => (DATATYPE, vec![taken(only)]),
            _ => return,
        },
        _ => return,
    };
    *expression = Expression::FunctionCall(Function::Custom(name.into()), operands);
}

thread_local! {
    /// The evaluator gives a function `10.5` for `10.50`, and `xsd:integer` for `xsd:int`. It reads
    /// a variable just before it calls the function, so the term as written is the last one read.
    static LAST_READ: Cell<Option<Literal>> = const { Cell::new(None) };
}

/// Notes a term that the evaluator is reading.
pub(super) fn note_read(term: TermRef<'_>) {
    LAST_READ.set(match term {
        TermRef::Literal(literal) if !is_text(literal.datatype()) => Some(literal.into_owned()),
        _ => None,
    });
}

fn is_text(datatype: NamedNodeRef<'_>) -> bool {
    [xsd::STRING, rdf::LANG_STRING].contains(&datatype)
}

fn as_written(normal: &Term) -> Term {
    LAST_READ.take().map_or_else(|| normal.clone(), Term::from)
}

/// Two numbers, promoted to one type.
enum Operands {
    Integers(Integer, Integer),
    Decimals(Decimal, Decimal),
    Floats(Float, Float),
    Doubles(Double, Double),
}

impl Operands {
    fn of(terms: &[Term]) -> Option<Self> {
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

    fn product(self) -> Option<Term> {
        Some(Term::Literal(match self {
            Self::Integers(left, right) => left.checked_mul(right)?.into(),
            Self::Decimals(left, right) => scaled(left, right, scaled_product)?.into(),
            Self::Floats(left, right) => (left * right).into(),
            Self::Doubles(left, right) => (left * right).into(),
        }))
    }

    fn quotient(self) -> Option<Term> {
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
