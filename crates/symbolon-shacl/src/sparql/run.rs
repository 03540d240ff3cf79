//! Runs a query with its pre-bound variables, under a budget.

use std::cell::RefCell;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use spareval::{QueryEvaluationError, QueryResults, QuerySolution};
use symbolon_rdf::oxrdf::{Literal, NamedNode, Term, TermRef, Triple};
use symbolon_rdf::sparql::{CustomFunction, View};
use symbolon_rdf::vocab::{rdf, xsd};
use symbolon_rdf::{Budget, Graph};

use super::dataset::{PreBound, SHAPES_GRAPH};
use super::{Functions, Query};
use crate::engine::text_length;
use crate::{Pattern, ValidationError};

/// Steps to plan a query, and to take one solution from it.
const QUERY_STEPS: u64 = 50;
const SOLUTION_STEPS: u64 = 40;

/// What a query can see.
#[derive(Clone)]
pub(crate) struct Scope<'a> {
    data: &'a Graph,
    pub(super) functions: &'a Arc<Functions>,
    /// The evaluator's functions cannot borrow, so the first query that calls one copies the data.
    /// It is `None` where there is no function.
    copy: Option<Arc<OnceLock<Graph>>>,
    /// The calls that are under way.
    pub(super) depth: usize,
}

impl<'a> Scope<'a> {
    pub(crate) fn new(data: &'a Graph, functions: &'a Arc<Functions>) -> Self {
        Self { data, functions, copy: (!functions.is_empty()).then(Arc::default), depth: 0 }
    }
}

pub(crate) enum Answer {
    Rows(Vec<QuerySolution>),
    Boolean(bool),
    Triples(Vec<Triple>),
}

impl Query {
    pub(crate) fn run(
        &self,
        scope: &Scope<'_>,
        bindings: &[(&str, TermRef<'_>)],
        budget: &mut Budget,
    ) -> Result<Answer, ValidationError> {
        budget.spend(QUERY_STEPS)?;
        let before = budget.spent();
        let has_calls = !self.calls.is_empty() || !self.patterns.is_empty();
        let calls = has_calls.then(|| Calls::new(scope, budget));
        let own = RefCell::new(budget.clone());
        let answer = self.execute(scope.data, bindings, &own, calls.as_ref());
        // The evaluator may swallow an overrun, or pass it on as an error of its own.
        *budget = own.into_inner();
        budget.spend(0)?;
        if let Some(calls) = calls {
            budget.spend(calls.state().clone()?.spent() - before)?;
        }
        answer
    }

    pub(super) fn failure(&self, cause: impl std::fmt::Display) -> ValidationError {
        ValidationError::Query(format!("the query of {} failed: {cause}", self.owner).into())
    }

    fn execute(
        &self,
        data: &Graph,
        bindings: &[(&str, TermRef<'_>)],
        budget: &RefCell<Budget>,
        calls: Option<&Arc<Calls>>,
    ) -> Result<Answer, ValidationError> {
        let mut view = View::new(data).with_budget(budget);
        if let Some(shapes) = &self.shapes_graph {
            view = view.with_named(SHAPES_GRAPH, shapes);
        }
        let arguments = self.arguments.iter().map(|(name, term)| (name.as_str(), term.as_ref()));
        let dataset =
            PreBound::new(view, &Vec::from_iter(bindings.iter().copied().chain(arguments)))?;
        let results = match calls {
            None => self.plan.execute(dataset),
            Some(calls) => {
                let functions = self.calls.iter().map(|name| (name.clone(), calls.function(name)));
                let patterns =
                    self.patterns.iter().map(|(name, it)| (name.clone(), calls.matcher(it)));
                self.plan.execute_with(dataset, functions.chain(patterns))
            }
        };
        Ok(match results.map_err(|error| self.failure(error))? {
            QueryResults::Solutions(rows) => Answer::Rows(self.collect(rows, budget)?),
            QueryResults::Graph(triples) => Answer::Triples(self.collect(triples, budget)?),
            QueryResults::Boolean(answer) => Answer::Boolean(answer),
        })
    }

    fn collect<T>(
        &self,
        items: impl Iterator<Item = Result<T, QueryEvaluationError>>,
        budget: &RefCell<Budget>,
    ) -> Result<Vec<T>, ValidationError> {
        let charged = items.map(|item| {
            budget.borrow_mut().spend(SOLUTION_STEPS)?;
            item.map_err(|error| self.failure(error))
        });
        charged.collect()
    }
}

/// The calls of SHACL functions and lenient patterns in one run of a query.
struct Calls {
    data: Option<Arc<OnceLock<Graph>>>,
    functions: Arc<Functions>,
    depth: usize,
    /// What they have spent, or the first failure, which the evaluator would take for no value.
    state: Mutex<Result<Budget, ValidationError>>,
}

impl Calls {
    fn new(scope: &Scope<'_>, budget: &Budget) -> Arc<Self> {
        let data = scope.copy.clone().inspect(|copy| _ = copy.get_or_init(|| scope.data.clone()));
        Arc::new(Self {
            data,
            functions: Arc::clone(scope.functions),
            depth: scope.depth + 1,
            state: Mutex::new(Ok(budget.clone())),
        })
    }

    fn state(&self) -> MutexGuard<'_, Result<Budget, ValidationError>> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn function(self: &Arc<Self>, name: &NamedNode) -> CustomFunction {
        let (calls, name) = (Arc::clone(self), name.clone());
        Arc::new(move |arguments| calls.call(&name, arguments))
    }

    fn matcher(self: &Arc<Self>, pattern: &Pattern) -> CustomFunction {
        let (calls, pattern) = (Arc::clone(self), pattern.clone());
        Arc::new(move |arguments| {
            let [Term::Literal(text), ..] = arguments else { return None };
            matches!(text.datatype(), xsd::STRING | rdf::LANG_STRING).then_some(())?;
            let mut state = calls.state();
            // An overrun stays in the budget, where the end of the run finds it.
            let is_match = pattern.is_match(text.value(), state.as_mut().ok()?).ok()?;
            Some(Literal::from(is_match).into())
        })
    }

    fn call(&self, name: &NamedNode, arguments: &[Term]) -> Option<Term> {
        let mut budget = self.state().clone().ok()?;
        let (data, copy) = (self.data.as_ref()?.get()?, self.data.clone());
        let scope = Scope { data, functions: &self.functions, copy, depth: self.depth };
        // A function that calls itself may double a text each time.
        let bytes: u64 = arguments.iter().map(|term| text_length(term.as_ref())).sum();
        let arguments = Vec::from_iter(arguments.iter().map(Some));
        let charged = budget.spend(bytes / 4).map_err(ValidationError::from);
        let result = charged.and_then(|()| scope.call(name, &arguments, &mut budget));
        *self.state() = result.as_ref().map(|_| budget).map_err(Clone::clone);
        result.ok()?
    }
}
