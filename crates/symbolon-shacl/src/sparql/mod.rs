//! SHACL-SPARQL: the queries of constraints, constraint components, targets, rules and functions.

mod constraints;
mod dataset;
mod functions;
mod parameters;
mod prebinding;
mod prefixes;
mod read;
mod run;
mod solutions;
mod usage;

use std::sync::Arc;

use symbolon_rdf::Graph;
use symbolon_rdf::oxrdf::{Literal, NamedNode, NamedNodeRef, Term, TermRef};
use symbolon_rdf::sparql::Plan;

pub(crate) use functions::Functions;
pub(crate) use parameters::Parameters;
pub(crate) use read::Queries;
pub(crate) use run::{Answer, Scope};
pub(crate) use usage::{Role, Usage};

/// The pre-bound variables that are the same for every focus node.
pub(crate) type Arguments = Vec<(String, Term)>;

/// A query of the shapes graph, ready to run.
#[derive(Debug, Clone)]
pub(crate) struct Query {
    /// The shape or function, as errors name it.
    owner: String,
    /// Already rewritten to take its pre-bound variables from the dataset.
    plan: Plan,
    arguments: Arguments,
    /// The SHACL functions that it calls.
    calls: Vec<NamedNode>,
    /// The functions that stand for a `REGEX` with look-around.
    patterns: Vec<(NamedNode, crate::Pattern)>,
    /// Present only if the query can reach it.
    shapes_graph: Option<Arc<Graph>>,
}

/// A `sh:sparql` constraint, or one use of a constraint component that a query defines.
#[derive(Debug, Clone)]
pub struct SparqlConstraint {
    component: NamedNode,
    node: Option<Term>,
    is_on_property: bool,
    query: Query,
    messages: Vec<Literal>,
}

impl SparqlConstraint {
    /// The constraint component.
    pub fn component(&self) -> NamedNodeRef<'_> {
        self.component.as_ref()
    }

    /// The value of `sh:sparql`, unless a component defines the constraint.
    pub fn node(&self) -> Option<TermRef<'_>> {
        self.node.as_ref().map(Term::as_ref)
    }
}

/// What a query says of one result.
#[derive(Debug, Clone)]
pub(crate) struct Solution {
    pub(crate) value: Option<Term>,
    pub(crate) path: Option<Term>,
    pub(crate) messages: Vec<Literal>,
}
