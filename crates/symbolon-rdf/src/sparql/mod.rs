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
mod grouping;
mod operators;
mod plan;
mod syntax;
mod tokens;
mod view;

use oxrdf::{NamedNodeRef, Variable};
pub use plan::{CustomFunction, Plan, check_regexes};
use spargebra::algebra::GraphPattern;
use spargebra::{Query, SparqlParser};
pub use syntax::undeclared_prefixes;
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
    match parse_lenient(text, prefixes, base, limits)? {
        (mut query, sampled) if sampled.is_empty() => check_regexes(&mut query).map(|()| query),
        (_, sampled) => Err(QueryError::Syntax(format!(
            "it selects {}, which GROUP BY does not name",
            Vec::from_iter(sampled.iter().map(Variable::to_string)).join(" and ")
        ))),
    }
}

/// Parses as [`parse`] does, but a variable that is selected without being grouped takes any one
/// value of its group, as in RDFLib. Gives those variables too. It is left to the caller to
/// [`check_regexes`].
pub fn parse_lenient(
    text: &str,
    prefixes: &Prefixes,
    base: Option<NamedNodeRef<'_>>,
    limits: &Limits,
) -> Result<(Query, Vec<Variable>), QueryError> {
    let depth = depth::check_text(text, limits)?;
    depth::check_repeats(text, limits)?;
    let parser =
        base.into_iter().try_fold(SparqlParser::new(), |p, iri| p.with_base_iri(iri.as_str()));
    let parser = parser.and_then(|parser| {
        prefixes.iter().try_fold(parser, |parser, (name, iri)| parser.with_prefix(name, iri))
    });
    let parser = parser.map_err(|error| QueryError::Syntax(error.to_string()))?;
    let escaped = syntax::add_flags(&syntax::escape_dots(text));
    let read = |parser: SparqlParser| match parser.clone().parse_query(&escaped) {
        Ok(query) => Ok((query, Vec::new())),
        Err(error) => grouping::parse_with_samples(&escaped, parser, limits).ok_or(error),
    };
    let parsed = stack::with_room(depth, || {
        read(parser.clone()).map_err(|error| {
            // The parser never names a prefix that is missing.
            let missing = undeclared_prefixes(text, prefixes);
            let complete =
                missing.iter().try_fold(parser, |p, name| p.with_prefix(*name, "urn:x:"));
            match complete.map(read) {
                Ok(Ok(_)) => format!("no prefix is declared for {}:", missing.join(": or ")),
                Ok(Err(other)) => syntax::explain(&other, text),
                Err(_) => syntax::explain(&error, text),
            }
        })
    })?;
    let (mut query, sampled) = parsed.map_err(QueryError::Syntax)?;
    depth::check_algebra(&mut query, limits)?;
    let calls_service = algebra::any(&mut query, |it| matches!(it, GraphPattern::Service { .. }));
    if calls_service { Err(QueryError::Service) } else { Ok((query, sampled)) }
}
