//! Graphs as the dataset of a query.

use std::cell::RefCell;
use std::iter;
use std::rc::Rc;

use oxrdf::{NamedNodeRef, Term, TermRef};
use spareval::{ExpressionTerm, InternalQuad, QueryableDataset};

use super::operators::numbers::operand;
use super::operators::written::note_read;
use crate::{Budget, Graph, IdTriple, LimitExceeded, TermId};

/// The steps that the evaluator takes over one look-up or one matching triple.
const STEPS_PER_MATCH: u64 = 8;
/// The steps that it takes over one term of an expression or a solution.
const STEPS_PER_READ: u64 = 4;

type Matches<'a> = Box<dyn Iterator<Item = Result<InternalQuad<QueryTerm>, LimitExceeded>> + 'a>;

/// A default graph, with named graphs or a budget. A plain `&Graph` needs no view.
#[derive(Debug, Clone)]
pub struct View<'a> {
    default: &'a Graph,
    named: Vec<(QueryTerm, &'a Graph)>,
    budget: Option<&'a RefCell<Budget>>,
}

/// A term while a query runs.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct QueryTerm(Held);

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
enum Held {
    /// Every term of the default graph has this form, so that equal terms compare equal.
    Interned(TermId),
    Other(Rc<Term>),
}

impl QueryTerm {
    fn new(term: TermRef<'_>, default: &Graph) -> Self {
        Self(default.id(term).map_or_else(|| Held::Other(term.into_owned().into()), Held::Interned))
    }

    fn term<'a>(&'a self, default: &'a Graph) -> TermRef<'a> {
        match &self.0 {
            Held::Interned(id) => default.term(*id),
            Held::Other(term) => Term::as_ref(term),
        }
    }
}

impl<'a> View<'a> {
    /// A view of one graph.
    pub fn new(default: &'a Graph) -> Self {
        Self { default, named: Vec::new(), budget: None }
    }

    /// Adds a named graph.
    #[must_use]
    pub fn with_named(mut self, name: NamedNodeRef<'_>, graph: &'a Graph) -> Self {
        self.named.push((QueryTerm::new(name.into(), self.default), graph));
        self
    }

    /// Charges for each look-up, triple and term read. The evaluator may swallow the error of an
    /// overrun, as under `EXISTS`, so check afterwards with `budget.spend(0)`.
    #[must_use]
    pub fn with_budget(mut self, budget: &'a RefCell<Budget>) -> Self {
        self.budget = Some(budget);
        self
    }

    fn matches(
        &self,
        pattern: [Option<&QueryTerm>; 3],
        name: Option<Option<&QueryTerm>>,
    ) -> Matches<'a> {
        let budget = self.budget;
        let charge = move || budget.map_or(Ok(()), |b| b.borrow_mut().spend(STEPS_PER_MATCH));
        if let Err(overrun) = charge() {
            return Box::new(iter::once(Err(overrun)));
        }
        let graphs: Vec<_> = match name {
            Some(None) => vec![self.quads(self.default, None, pattern)],
            _ => (self.named.iter())
                .filter(|(own, _)| name.flatten().is_none_or(|wanted| wanted == own))
                .map(|(own, graph)| self.quads(graph, Some(own.clone()), pattern))
                .collect(),
        };
        Box::new(graphs.into_iter().flatten().flatten().map(move |quad| charge().map(|()| quad)))
    }

    /// Expressions read their operands here, which is the only sign of rows that a join multiplies.
    fn read(&self, term: &QueryTerm) -> Result<Term, LimitExceeded> {
        self.budget.map_or(Ok(()), |budget| budget.borrow_mut().spend(STEPS_PER_READ))?;
        Ok(term.term(self.default).into_owned())
    }

    /// `None` if the graph lacks a term of the pattern.
    fn quads(
        &self,
        graph: &'a Graph,
        name: Option<QueryTerm>,
        pattern: [Option<&QueryTerm>; 3],
    ) -> Option<impl Iterator<Item = InternalQuad<QueryTerm>> + use<'a>> {
        let (default, is_default) = (self.default, name.is_none());
        let [subject, predicate, object] = pattern.map(|term| match term {
            None => Some(None),
            Some(QueryTerm(Held::Interned(id))) if is_default => Some(Some(*id)),
            Some(term) => graph.id(term.term(default)).map(Some),
        });
        let held = move |id| match is_default {
            true => QueryTerm(Held::Interned(id)),
            false => QueryTerm::new(graph.term(id), default),
        };
        Some(triples(graph, subject?, predicate?, object?).map(move |triple| InternalQuad {
            subject: held(triple.subject),
            predicate: held(triple.predicate),
            object: held(triple.object),
            graph_name: name.clone(),
        }))
    }
}

fn triples(
    graph: &Graph,
    subject: Option<TermId>,
    predicate: Option<TermId>,
    object: Option<TermId>,
) -> Box<dyn Iterator<Item = IdTriple> + '_> {
    let triple = |subject, predicate, object| IdTriple { subject, predicate, object };
    match (subject, predicate, object) {
        (Some(s), Some(p), Some(o)) => {
            Box::new(graph.contains(s, p, o).then(|| triple(s, p, o)).into_iter())
        }
        (Some(s), Some(p), None) => Box::new(graph.objects(s, p).map(move |o| triple(s, p, o))),
        (Some(s), None, _) => {
            let outgoing = graph.outgoing(s).iter().copied();
            Box::new(outgoing.filter(move |triple| object.is_none_or(|o| o == triple.object)))
        }
        (None, Some(p), Some(o)) => Box::new(graph.subjects(p, o).map(move |s| triple(s, p, o))),
        (None, Some(p), None) => Box::new(graph.with_predicate(p)),
        (None, None, Some(o)) => Box::new(graph.incoming(o)),
        (None, None, None) => Box::new(graph.ids().iter().copied()),
    }
}

macro_rules! queryable {
    ($dataset:ty, |$this:ident| $view:expr) => {
        #[allow(refining_impl_trait, reason = "the box is what both datasets share")]
        impl<'a> QueryableDataset<'a> for $dataset {
            type InternalTerm = QueryTerm;
            type Error = LimitExceeded;

            fn internal_quads_for_pattern(
                &$this,
                subject: Option<&QueryTerm>,
                predicate: Option<&QueryTerm>,
                object: Option<&QueryTerm>,
                graph_name: Option<Option<&QueryTerm>>,
            ) -> Matches<'a> {
                $view.matches([subject, predicate, object], graph_name)
            }

            fn internalize_term(&$this, term: Term) -> Result<QueryTerm, LimitExceeded> {
                Ok(QueryTerm::new(term.as_ref(), $view.default))
            }

            fn externalize_term(&$this, term: QueryTerm) -> Result<Term, LimitExceeded> {
                $view.read(&term)
            }

            fn externalize_expression_term(
                &$this,
                term: QueryTerm,
            ) -> Result<ExpressionTerm, LimitExceeded> {
                $view.read(&term).inspect(|term| note_read(term.as_ref())).map(operand)
            }
        }
    };
}

queryable!(View<'a>, |self| self);
queryable!(&'a Graph, |self| View::new(self));
