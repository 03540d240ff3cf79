//! `symbolon model show`.

use std::collections::HashSet;
use std::sync::Arc;

use serde_json::{Value, json};
use symbolon_agent::{Access, Contract, Deployments, Model, ModelError, Operation};
use symbolon_rdf::text::printable_line;
use symbolon_rdf::{Document, Prefixes};

use super::{mermaid, unusable};
use crate::failure::{Answer, Outcome};
use crate::output;

#[derive(Debug, Clone, Copy, Default, clap::ValueEnum)]
pub enum Format {
    /// A table
    #[default]
    Text,
    /// For programs
    Json,
    /// A Mermaid flowchart
    Mermaid,
}

/// An operation, the contract that an agent has for it if there is one, and where it runs.
pub struct Row {
    pub operation: Operation,
    pub contract: Option<Contract>,
    /// Each environment, with its base URL.
    pub locations: Vec<(String, String)>,
}

impl Row {
    /// How the operation is reached, in a few words.
    pub fn access(&self, prefixes: &Prefixes) -> String {
        let access = &self.operation.access;
        match (access, access.method_and_path()) {
            (_, Some((method, path))) => format!("{method} {path}"),
            (Access::Solid, _) => "Solid".to_owned(),
            (Access::Mcp, _) => "MCP".to_owned(),
            _ => prefixes.display(&self.operation.binding),
        }
    }
}

pub fn run(document: Document, format: Format) -> Outcome {
    let graph = Arc::new(document.graph);
    let rows = rows(&Model::new(graph.clone()), &Deployments::new(graph)).map_err(unusable)?;
    match format {
        Format::Text if rows.is_empty() => output::line("No service has an operation.")?,
        Format::Text => output::line(table(&rows, &document.prefixes))?,
        Format::Json => {
            output::json(&json!({ "contracts": rows.iter().map(json).collect::<Value>() }))?
        }
        Format::Mermaid => output::line(mermaid::flowchart(&rows, &document.prefixes))?,
    }
    Ok(Answer::Yes)
}

fn rows(model: &Model, deployments: &Deployments) -> Result<Vec<Row>, ModelError> {
    let contracts = model.discover()?.contracts()?;
    let key =
        |found: &Operation| [&found.service, &found.iri, &found.capability.iri].map(Clone::clone);
    let contracted: HashSet<_> =
        contracts.iter().map(|contract| key(&contract.operation)).collect();
    let others = model.operations()?.into_iter().filter(|found| !contracted.contains(&key(found)));
    let pairs = contracts.into_iter().map(|contract| (contract.operation.clone(), Some(contract)));
    let rows =
        pairs.chain(others.map(|operation| (operation, None))).map(|(operation, contract)| Row {
            locations: deployments.locations(operation.service.as_ref()),
            operation,
            contract,
        });
    Ok(rows.collect())
}

fn json(row: &Row) -> Value {
    let Row { operation, contract, locations } = row;
    let (capability, http) = (&operation.capability, operation.access.method_and_path());
    let adapter = contract.as_ref().map(|contract| &contract.adapter);
    let relation = contract.as_ref().map(|contract| &contract.relation);
    let deployments =
        locations.iter().map(|(name, url)| json!({ "environment": name, "baseURL": url }));
    json!({
        "agent": contract.as_ref().map(|contract| contract.agent.iri.as_str()),
        "capability": capability.iri.as_str(),
        "inputType": capability.input_type.as_str(),
        "outputType": capability.output_type.as_str(),
        "relation": relation.or(capability.relations.first()).map(|iri| iri.as_str()),
        "protocols": capability.protocols.iter().map(|iri| iri.as_str()).collect::<Value>(),
        "readOnly": capability.read_only,
        "adapter": adapter.map(|adapter| json!({ "iri": adapter.iri.as_str(), "key": adapter.key })),
        "service": operation.service.as_str(),
        "operation": operation.iri.as_str(),
        "accessBinding": operation.binding.as_str(),
        "method": http.map(|(method, _)| method.as_str()),
        "path": http.map(|(_, path)| path),
        "deployments": deployments.collect::<Value>(),
    })
}

fn table(rows: &[Row], prefixes: &Prefixes) -> String {
    let heading = ["CAPABILITY", "AGENT", "ADAPTER", "SERVICE", "ACCESS", "ENVIRONMENTS"];
    let cells = |row: &Row| {
        let contract = row.contract.as_ref();
        let environments: Vec<_> = row.locations.iter().map(|(name, _)| name.as_str()).collect();
        [
            prefixes.display(&row.operation.capability.iri),
            contract.map(|contract| prefixes.display(&contract.agent.iri)).unwrap_or_default(),
            contract.map(|contract| contract.adapter.key.clone()).unwrap_or_default(),
            prefixes.display(&row.operation.service),
            row.access(prefixes),
            environments.join(", "),
        ]
        .map(|cell| if cell.is_empty() { "-".into() } else { printable_line(&cell).into_owned() })
    };
    let lines: Vec<_> =
        [heading.map(String::from)].into_iter().chain(rows.iter().map(cells)).collect();
    let mut widths = heading.map(|_| 0);
    for cells in &lines {
        for (width, cell) in widths.iter_mut().zip(cells) {
            *width = cell.chars().count().max(*width);
        }
    }
    let line = |cells: &[String; 6]| {
        let gaps = cells.iter().zip(widths).map(|(cell, width)| width + 2 - cell.chars().count());
        let padded = cells.iter().zip(gaps).map(|(cell, gap)| cell.clone() + &" ".repeat(gap));
        padded.collect::<String>().trim_end().to_owned()
    };
    lines.iter().map(line).collect::<Vec<_>>().join("\n")
}
