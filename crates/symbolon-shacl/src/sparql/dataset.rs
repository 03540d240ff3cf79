//! The dataset of a query, which also answers for its pre-bound variables.
//!
//! The algebra cannot hold a blank node of the data. So each pre-bound variable is the object of a
//! reserved triple pattern, and the dataset matches that pattern with the variable's value.

use spareval::{ExpressionTerm, InternalQuad, QueryableDataset};
use spargebra::term::TriplePattern;
use symbolon_rdf::LimitExceeded;
use symbolon_rdf::oxrdf::{NamedNode, NamedNodeRef, Term, TermRef, Variable};
use symbolon_rdf::sparql::{QueryTerm, View};

/// The value of `$shapesGraph`.
pub(super) const SHAPES_GRAPH: NamedNodeRef<'_> =
    NamedNodeRef::new_unchecked("urn:symbolon:vocab:shapesGraph");

fn marker(variable: &str) -> NamedNode {
    NamedNode::new_unchecked(format!("urn:symbolon:vocab:preBound:{variable}"))
}

/// The pattern that binds a variable to its value.
pub(super) fn binding_pattern(variable: &str) -> TriplePattern {
    TriplePattern {
        subject: marker(variable).into(),
        predicate: marker(variable).into(),
        object: Variable::new_unchecked(variable).into(),
    }
}

pub(super) struct PreBound<'a> {
    view: View<'a>,
    /// Each variable's marker and value.
    bindings: Vec<(QueryTerm, QueryTerm)>,
    shapes_graph: QueryTerm,
}

impl<'a> PreBound<'a> {
    pub(super) fn new(
        view: View<'a>,
        bindings: &[(&str, TermRef<'_>)],
    ) -> Result<Self, LimitExceeded> {
        let intern = |&(variable, value): &(&str, TermRef<'_>)| {
            Ok((
                view.internalize_term(marker(variable).into())?,
                view.internalize_term(value.into_owned())?,
            ))
        };
        let bindings = bindings.iter().map(intern).collect::<Result<_, LimitExceeded>>()?;
        Ok(Self { bindings, shapes_graph: view.internalize_term(SHAPES_GRAPH.into())?, view })
    }
}

type Quads<'a> = Box<dyn Iterator<Item = Result<InternalQuad<QueryTerm>, LimitExceeded>> + 'a>;

impl<'a> QueryableDataset<'a> for PreBound<'a> {
    type InternalTerm = QueryTerm;
    type Error = LimitExceeded;

    fn internal_quads_for_pattern(
        &self,
        subject: Option<&QueryTerm>,
        predicate: Option<&QueryTerm>,
        object: Option<&QueryTerm>,
        graph_name: Option<Option<&QueryTerm>>,
    ) -> impl Iterator<Item = Result<InternalQuad<QueryTerm>, LimitExceeded>> + use<'a> {
        let Some((marker, value)) =
            self.bindings.iter().find(|(marker, _)| predicate == Some(marker))
        else {
            return self.view.internal_quads_for_pattern(subject, predicate, object, graph_name);
        };
        let quad = object.is_none_or(|object| object == value).then(|| InternalQuad {
            subject: marker.clone(),
            predicate: marker.clone(),
            object: value.clone(),
            graph_name: graph_name.unwrap_or(Some(&self.shapes_graph)).cloned(),
        });
        Box::new(quad.map(Ok).into_iter()) as Quads<'a>
    }

    fn internalize_term(&self, term: Term) -> Result<QueryTerm, LimitExceeded> {
        self.view.internalize_term(term)
    }

    fn externalize_term(&self, term: QueryTerm) -> Result<Term, LimitExceeded> {
        self.view.externalize_term(term)
    }

    fn externalize_expression_term(
        &self,
        term: QueryTerm,
    ) -> Result<ExpressionTerm, LimitExceeded> {
        self.view.externalize_expression_term(term)
    }
}
