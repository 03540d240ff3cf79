//! SPARQL over a [`Graph`](crate::Graph), for queries that the user wrote. A running query cannot
//! always be stopped, so never run a stranger's.
//!
//! ```
//! use symbolon_rdf::sparql::spareval::QueryResults;
//! use symbolon_rdf::{Limits, Prefixes, Reader, Syntax, sparql};
//!
//! let limits = Limits::local();
//! let graph = Reader::data(&limits).graph(b"<urn:a> <urn:age> 7 .", Syntax::Turtle)?;
//! let query = sparql::parse("ASK { ?who <urn:age> 7 }", &Prefixes::new(), None, &limits)?;
//! let answer = sparql::Plan::new(query).execute(&graph)?;
//! assert!(matches!(answer, QueryResults::Boolean(true)));
//! # Ok::<_, Box<dyn std::error::Error>>(())
//! ```

pub mod algebra;
mod depth;
mod exists;
mod operators;
mod plan;
mod view;

use std::collections::BTreeSet;

use oxrdf::NamedNodeRef;
pub use plan::Plan;
use spargebra::algebra::GraphPattern;
use spargebra::{Query, SparqlParser};
pub use view::{QueryTerm, View};
pub use {spareval, spargebra};

use crate::{LimitExceeded, Limits, Prefixes, stack};

/// A query that will not be run.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum QueryError {
    /// It breaks the rules of SPARQL.
    #[error("not a valid SPARQL query: {0}")]
    Syntax(String),
    /// It would call another server.
    #[error("the query uses SERVICE, which is never followed")]
    Service,
    /// It holds a regular expression that cannot be run.
    #[error(
        "the regular expression {0} is invalid, too large, or uses look-around or a back-reference"
    )]
    Regex(String),
    /// It is too deep.
    #[error(transparent)]
    Limit(#[from] LimitExceeded),
}

/// Parses a query that is shallow enough to run, and that asks no other server.
pub fn parse(
    text: &str,
    prefixes: &Prefixes,
    base: Option<NamedNodeRef<'_>>,
    limits: &Limits,
) -> Result<Query, QueryError> {
    let depth = depth::check_text(text, limits)?;
    let parser =
        base.into_iter().try_fold(SparqlParser::new(), |p, iri| p.with_base_iri(iri.as_str()));
    let parser = parser.and_then(|parser| {
        prefixes.iter().try_fold(parser, |parser, (name, iri)| parser.with_prefix(name, iri))
    });
    let parser = parser.map_err(|error| QueryError::Syntax(error.to_string()))?;
    let query = stack::with_room(depth, || {
        let query = parser.clone().parse_query(text);
        query.map_err(|error| {
            undeclared_prefixes(text, prefixes, parser).unwrap_or(error.to_string())
        })
    })?;
    let mut query = query.map_err(QueryError::Syntax)?;
    depth::check_algebra(&mut query, limits)?;
    plan::check_regexes(&mut query)?;
    let calls_service = algebra::any(&mut query, |it| matches!(it, GraphPattern::Service { .. }));
    if calls_service { Err(QueryError::Service) } else { Ok(query) }
}

/// Names the prefixes that the query lacks, if that is all that is wrong. The parser never does.
fn undeclared_prefixes(text: &str, given: &Prefixes, parser: SparqlParser) -> Option<String> {
    let tokens: Vec<_> = depth::tokens(text).collect();
    let (mut used, mut declared) = (BTreeSet::new(), BTreeSet::new());
    for before in tokens.split_inclusive(|token| token.starts_with(':')) {
        let [before @ .., last] = before else { continue };
        let is_name = |token: &str| token.starts_with(|c: char| c.is_alphanumeric() || c == '-');
        let mut words = before.rsplit(|token| !is_name(token)).map(<[_]>::concat);
        let name = words.next().filter(|_| last.starts_with(':') && before.last() != Some(&"_"));
        match words.find(|word| !word.is_empty()) {
            Some(word) if word.eq_ignore_ascii_case("PREFIX") => declared.extend(name),
            _ => used.extend(name),
        }
    }
    let missing: Vec<_> =
        used.difference(&declared).filter(|name| given.get(name).is_none()).collect();
    let parser =
        missing.iter().try_fold(parser, |parser, name| parser.with_prefix(*name, "urn:x:"));
    parser.ok()?.parse_query(text).ok()?;
    let names: Vec<_> = missing.iter().map(|name| format!("{name}:")).collect();
    Some(format!("no prefix is declared for {}", names.join(" or ")))
}
