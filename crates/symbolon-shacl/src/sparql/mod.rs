//! SHACL-SPARQL: constraints and constraint components that queries define.

mod dataset;
mod prebinding;
mod read;
mod run;

use std::sync::Arc;

use symbolon_rdf::Graph;
use symbolon_rdf::oxrdf::{Literal, NamedNode, NamedNodeRef, Term, TermRef};
use symbolon_rdf::sparql::Plan;

pub(crate) use read::Queries;

/// A `sh:sparql` constraint, or one use of a constraint component that a query defines.
#[derive(Debug, Clone)]
pub struct SparqlConstraint {
    component: NamedNode,
    node: Option<Term>,
    /// The shape, as errors name it.
    shape: String,
    is_on_property: bool,
    /// Already rewritten to take its pre-bound variables from the dataset.
    plan: Plan,
    /// The pre-bound variables that are the same for every focus node.
    parameters: Vec<(String, Term)>,
    messages: Vec<Literal>,
    /// Present only if the query can reach it.
    shapes_graph: Option<Arc<Graph>>,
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
