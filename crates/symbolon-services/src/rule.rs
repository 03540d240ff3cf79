//! Rules and mappings: the operator's SPARQL CONSTRUCT over the request's graph.

use std::cell::RefCell;
use std::path::Path;

use symbolon_rdf::oxrdf::{NamedNodeRef, TermRef};
use symbolon_rdf::sparql::spareval::QueryResults;
use symbolon_rdf::sparql::spargebra::Query;
use symbolon_rdf::sparql::{self, Plan, QueryError, View};
use symbolon_rdf::{Graph, GraphBuilder, Limit, Limits, Prefixes};

use crate::engine::{Answer, Engine, Input};
use crate::refusal::Refusal;
use crate::source::Source;
use crate::{StartError, graph_input};

/// The steps that building one triple of the result is charged.
const STEPS_PER_TRIPLE: u64 = 20;

pub(crate) struct Rule {
    plan: Plan,
    artifact: String,
    limits: Limits,
}

impl Rule {
    pub fn load(path: &Path, limits: Limits) -> Result<Self, StartError> {
        let source = Source::open(path)?;
        let query =
            sparql::parse(&source.text()?, &Prefixes::new(), None, &limits).map_err(|error| {
                match error {
                    QueryError::Limit(_) => StartError::limit(path, error),
                    _ => StartError::file(path, error),
                }
            })?;
        match query {
            Query::Construct { dataset: None, .. } => {
                Ok(Self { plan: Plan::new(query), artifact: source.name(), limits })
            }
            Query::Construct { .. } => {
                Err(StartError::file(path, "a rule reads the request's graph, so it takes no FROM"))
            }
            _ => Err(StartError::file(path, "a rule must be a CONSTRUCT query")),
        }
    }

    fn apply(&self, data: &Graph) -> Result<Graph, Refusal> {
        let budget = RefCell::new(self.limits.budget(Limit::ValidationSteps, data.len()));
        let spend = |steps| {
            let spent = budget.borrow_mut().spend(steps);
            spent.map_err(|overrun| {
                Refusal::limit(format!(
                    "the rule took more than its limit of {} steps",
                    overrun.maximum
                ))
            })
        };
        // An overrun reaches us as the evaluator's error, and should keep its own name.
        let failed =
            |error| spend(0).err().unwrap_or_else(|| Refusal::unprocessable("rule-failed", error));
        let results = self.plan.execute(View::new(data).with_budget(&budget));
        let mut derived = GraphBuilder::new();
        if let QueryResults::Graph(triples) = results.map_err(failed)? {
            let mut bytes = 0;
            for (count, triple) in triples.enumerate() {
                let triple = triple.map_err(failed)?;
                bytes +=
                    text_bytes(triple.subject.as_ref().into()) + text_bytes(triple.object.as_ref());
                self.limits.check(Limit::DataTriples, count + 1).map_err(Refusal::limit)?;
                self.limits.check(Limit::TermBytes, bytes).map_err(Refusal::limit)?;
                derived.insert(&triple);
                spend(STEPS_PER_TRIPLE)?;
            }
        }
        spend(0)?;
        Ok(derived.build())
    }
}

fn text_bytes(term: TermRef<'_>) -> usize {
    match term {
        TermRef::NamedNode(iri) => iri.as_str().len(),
        TermRef::BlankNode(node) => node.as_str().len(),
        TermRef::Literal(literal) => literal.value().len(),
    }
}

impl Engine for Rule {
    fn answer(&self, input: Input<'_>, _: NamedNodeRef<'_>) -> Result<Answer, Refusal> {
        let data = graph_input::read(input, &self.limits)?;
        Answer::of_graph(&self.apply(&data)?, &self.limits)
    }

    fn artifact(&self) -> &str {
        &self.artifact
    }

    fn warnings(&self) -> &[String] {
        &[]
    }
}
