//! Running the discovery query once, and choosing exactly one contract from its rows.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use symbolon_rdf::oxrdf::{NamedNode, NamedNodeRef, Term};
use symbolon_rdf::sparql::spareval::QuerySolution;

use super::node::{Node, short};
use super::{missing, query, read};
use crate::vocab::eska;
use crate::{Agent, Contract, Model, ModelError};

/// Narrows the contracts of a capability to those of one agent or one service.
#[derive(Debug, Clone, Copy, Default)]
pub struct Choice<'a> {
    pub(super) agent: Option<NamedNodeRef<'a>>,
    pub(super) service: Option<NamedNodeRef<'a>>,
}

impl<'a> Choice<'a> {
    /// Only this agent's contracts.
    #[must_use]
    pub fn agent(self, agent: impl Into<Option<NamedNodeRef<'a>>>) -> Self {
        Self { agent: agent.into(), ..self }
    }

    /// Only contracts with this service.
    #[must_use]
    pub fn service(self, service: impl Into<Option<NamedNodeRef<'a>>>) -> Self {
        Self { service: service.into(), ..self }
    }

    fn admits(&self, row: &QuerySolution) -> bool {
        let is = |variable, wanted: Option<NamedNodeRef<'_>>| {
            wanted.is_none_or(|wanted| iri(row, variable) == Some(wanted))
        };
        is("agent", self.agent) && is("service", self.service)
    }
}

/// The contracts that the discovery query found in a model, by capability.
pub struct Discovery {
    model: Model,
    agents: BTreeMap<NamedNode, Arc<Agent>>,
    rows: HashMap<NamedNode, Vec<QuerySolution>>,
}

impl Discovery {
    pub(super) fn run(model: &Model, query: &str) -> Result<Self, ModelError> {
        let mut rows = HashMap::<_, Vec<_>>::new();
        for row in query::select(model, query)? {
            if let Some(capability) = iri(&row, "capability") {
                rows.entry(capability.into_owned()).or_default().push(row);
            }
        }
        let agents = Node::instances(model.graph(), eska::KNOWLEDGE_AGENT);
        let agents = agents.into_iter().map(|node| (node.name(), Arc::new(read::agent(node))));
        Ok(Self { model: model.clone(), agents: agents.collect(), rows })
    }

    /// The agent with this IRI or, if none is given, the model's only agent.
    pub fn agent(&self, iri: Option<NamedNodeRef<'_>>) -> Result<&Arc<Agent>, ModelError> {
        let mut agents = self.agents.values();
        match (iri, agents.next(), agents.next()) {
            (Some(iri), ..) => self.agents.get(&iri.into_owned()).ok_or_else(|| {
                ModelError::Missing(format!("the model has no eska:KnowledgeAgent {iri}"))
            }),
            (None, Some(only), None) => Ok(only),
            (None, None, _) => {
                Err(ModelError::Missing("the model has no eska:KnowledgeAgent".into()))
            }
            (None, ..) => Err(ModelError::ambiguous(
                "the model has several agents, so name one".into(),
                self.agents.keys().map(NamedNode::to_string),
            )),
        }
    }

    /// The one contract for a capability. With several, the error lists them; with none, it
    /// names the link that is missing.
    pub fn contract(
        &self,
        capability: NamedNodeRef<'_>,
        choice: Choice<'_>,
    ) -> Result<Contract, ModelError> {
        let mut contracts = self.contracts_of(capability, choice)?;
        if contracts.len() > 1 {
            let problem = format!("{} contracts fit {capability}", contracts.len());
            return Err(ModelError::ambiguous(problem, contracts.iter().map(describe)));
        }
        contracts.pop().ok_or_else(|| missing::link(self.model.graph(), capability, choice))
    }

    /// Every contract, in the order of capability, agent and service.
    pub fn contracts(&self) -> Result<Vec<Contract>, ModelError> {
        let mut capabilities: Vec<_> = self.rows.keys().collect();
        capabilities.sort();
        let mut contracts = Vec::new();
        for capability in capabilities {
            contracts.extend(self.contracts_of(capability.as_ref(), Choice::default())?);
        }
        Ok(contracts)
    }

    pub(super) fn contracts_of(
        &self,
        capability: NamedNodeRef<'_>,
        choice: Choice<'_>,
    ) -> Result<Vec<Contract>, ModelError> {
        let rows = self.rows.get(&capability.into_owned()).into_iter().flatten();
        let contracts = rows.filter(|row| choice.admits(row)).map(|row| self.read(row));
        let mut contracts = contracts.collect::<Result<Vec<_>, _>>()?;
        contracts.sort_by(|a, b| order(a).cmp(&order(b)));
        // A query without DISTINCT may find the same contract twice.
        contracts.dedup();
        Ok(contracts)
    }

    fn read(&self, row: &QuerySolution) -> Result<Contract, ModelError> {
        let unbound =
            |name| ModelError::Invalid(format!("the discovery query leaves ?{name} unbound"));
        let node = |name| {
            row.get(name)
                .map(|term| Node::new(self.model.graph(), term))
                .ok_or_else(|| unbound(name))
        };
        let agent = node("agent")?;
        let known = self.agents.get(&agent.name()).cloned();
        let (capability, binding) = (node("capability")?.in_row(row), node("binding")?.in_row(row));
        Ok(Contract {
            agent: known.unwrap_or_else(|| Arc::new(read::agent(agent))),
            operation: read::operation(node("service")?, node("operation")?, capability, binding)?,
            adapter: read::adapter(node("adapter")?.in_row(row))?,
            relation: match iri(row, "relation") {
                Some(relation) => relation.into_owned(),
                None => capability.iri(eska::PRODUCES_RELATION)?,
            },
            sources: self.model.sources.clone(),
        })
    }
}

fn iri<'a>(row: &'a QuerySolution, variable: &str) -> Option<NamedNodeRef<'a>> {
    match row.get(variable)? {
        Term::NamedNode(iri) => Some(iri.as_ref()),
        _ => None,
    }
}

fn order(contract: &Contract) -> [&NamedNode; 6] {
    let Contract { agent, operation, adapter, relation, .. } = contract;
    [&agent.iri, &operation.service, &operation.iri, &operation.binding, &adapter.iri, relation]
}

fn describe(contract: &Contract) -> String {
    let [agent, service, operation, binding, adapter, relation] = order(contract);
    format!(
        "service {service}, operation {operation}, binding {binding}, adapter {adapter}, \
         relation {}, agent {agent}",
        short(relation)
    )
}
