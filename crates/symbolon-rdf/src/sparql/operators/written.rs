//! `STR` and `DATATYPE` of a term as it is written.

use std::cell::Cell;

use oxrdf::{Literal, Term, TermRef};

use crate::vocab::{rdf, xsd};

thread_local! {
    /// The evaluator gives a function `10.5` for `10.50`, and `xsd:integer` for `xsd:int`. It reads
    /// a variable just before it calls the function, so the term as written is the last one read.
    static LAST_READ: Cell<Option<Literal>> = const { Cell::new(None) };
}

/// Notes a term that the evaluator is reading.
pub(in crate::sparql) fn note_read(term: TermRef<'_>) {
    let is_text = |datatype| [xsd::STRING, rdf::LANG_STRING].contains(&datatype);
    LAST_READ.set(match term {
        TermRef::Literal(literal) if !is_text(literal.datatype()) => Some(literal.into_owned()),
        _ => None,
    });
}

pub(super) fn text(variable: &[Term]) -> Option<Term> {
    match as_written(variable)? {
        Term::NamedNode(iri) => Some(Literal::from(iri.into_string()).into()),
        Term::Literal(literal) => Some(Literal::from(literal.value()).into()),
        _ => None,
    }
}

pub(super) fn datatype(variable: &[Term]) -> Option<Term> {
    match as_written(variable)? {
        Term::Literal(literal) => Some(literal.datatype().into_owned().into()),
        _ => None,
    }
}

fn as_written(variable: &[Term]) -> Option<Term> {
    LAST_READ.take().map(Term::from).or_else(|| variable.first().cloned())
}
