//! Evaluating a discovery query within the model's limits.

use std::cell::RefCell;

use symbolon_rdf::sparql::spareval::{QueryResults, QuerySolution};
use symbolon_rdf::sparql::{self, Plan, QueryError, View};
use symbolon_rdf::{Limit, Prefixes};

use crate::{Model, ModelError};

const REQUIRED: [&str; 6] = ["agent", "capability", "adapter", "service", "operation", "binding"];

/// A row is kept, so it is charged for its memory: a join can make many from few triples.
const STEPS_PER_ROW: u64 = 500;

pub(super) fn select(model: &Model, text: &str) -> Result<Vec<QuerySolution>, ModelError> {
    let Model { graph, limits, .. } = model;
    let query =
        sparql::parse(text, &Prefixes::new(), None, limits).map_err(|error| match error {
            QueryError::Limit(limit) => limit.into(),
            other => invalid(other),
        })?;
    let budget = RefCell::new(limits.budget(Limit::ValidationSteps, graph.len()));
    let spend = |steps| {
        let spent = budget.borrow_mut().spend(steps);
        spent.map_err(|overrun| ModelError::DiscoverySteps(overrun.maximum))
    };
    let results = Plan::new(query).execute(View::new(graph).with_budget(&budget));
    spend(0)?;
    let QueryResults::Solutions(solutions) = results.map_err(invalid)? else {
        return Err(invalid("it must be a SELECT"));
    };
    let selected = |name: &&str| solutions.variables().iter().any(|found| found.as_str() == *name);
    if let Some(name) = REQUIRED.into_iter().find(|name| !selected(name)) {
        return Err(invalid(format!("it must select ?{name}")));
    }
    let mut rows = Vec::new();
    for row in solutions {
        spend(STEPS_PER_ROW)?;
        rows.push(row.map_err(invalid)?);
    }
    // The evaluator may have swallowed an overrun, and with it a row.
    spend(0)?;
    Ok(rows)
}

fn invalid(cause: impl std::fmt::Display) -> ModelError {
    ModelError::Invalid(format!("cannot use the discovery query: {cause}"))
}
