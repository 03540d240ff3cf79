//! The released API of `symbolon_rdf::sparql`.

mod algebra;

use std::cell::RefCell;
use std::error::Error;
use std::fmt::Debug;
use std::hash::Hash;
use std::panic::{RefUnwindSafe, UnwindSafe};

use spareval::{QueryEvaluationError, QueryResults, QueryableDataset};
use symbolon_rdf::oxrdf::NamedNodeRef;
use symbolon_rdf::sparql::{Plan, QueryError, QueryTerm, View, parse};
use symbolon_rdf::{Budget, Graph, LimitExceeded, Limits, Prefixes};

use crate::pin::AutoTraits;

fn functions() {
    let _: fn(
        &str,
        &Prefixes,
        Option<NamedNodeRef<'_>>,
        &Limits,
    ) -> Result<spargebra::Query, QueryError> = parse;
}

fn plan() {
    implements!(Plan: AutoTraits + Debug + Clone);
    let _: fn(spargebra::Query) -> Plan = Plan::new;
    let _: fn(&Plan) -> bool = Plan::is_ask;
    fn execute<'a>(
        this: &Plan,
        dataset: impl QueryableDataset<'a>,
    ) -> Result<QueryResults<'a>, QueryEvaluationError> {
        Plan::execute(this, dataset)
    }
}

fn query_error() {
    implements!(QueryError: AutoTraits + Clone + Eq + Error + From<LimitExceeded>);
    let _ = [QueryError::Service];
    let _: fn(String) -> QueryError = QueryError::Syntax;
    let _: fn(String) -> QueryError = QueryError::Regex;
    let _: fn(LimitExceeded) -> QueryError = QueryError::Limit;
}

fn query_term() {
    implements!(QueryTerm: Unpin + UnwindSafe + RefUnwindSafe + Debug + Clone + Eq + Hash);
}

fn view() {
    implements! { View<'static>:
        QueryableDataset<'static, InternalTerm = QueryTerm, Error = LimitExceeded>
    }
    implements!(View<'static>: Unpin + Debug + Clone);
    fn new<'a>(default: &'a Graph) -> View<'a> {
        View::new(default)
    }
    fn with_named<'a>(this: View<'a>, name: NamedNodeRef<'_>, graph: &'a Graph) -> View<'a> {
        View::with_named(this, name, graph)
    }
    fn with_budget<'a>(this: View<'a>, budget: &'a RefCell<Budget>) -> View<'a> {
        View::with_budget(this, budget)
    }
}
