//! Contracts as a Mermaid flowchart.

use std::collections::{BTreeSet, HashMap};

use symbolon_rdf::Prefixes;
use symbolon_rdf::text::mermaid_label;

use super::show::Row;

pub fn flowchart(rows: &[Row], prefixes: &Prefixes) -> String {
    let mut chart = Chart::default();
    for row in rows {
        let capability = chart.node(prefixes.display(&row.operation.capability.iri), ("([", "])"));
        let service = chart.node(prefixes.display(&row.operation.service), ("[[", "]]"));
        if let Some(contract) = &row.contract {
            let agent = chart.node(prefixes.display(&contract.agent.iri), ("[", "]"));
            chart.link(agent, "-->", &contract.adapter.key, capability);
        }
        chart.link(capability, "-->", &row.access(prefixes), service);
        for (environment, url) in &row.locations {
            let place = chart.node(url.clone(), ("[(", ")]"));
            chart.link(service, "-.->", environment, place);
        }
    }
    let lines = chart.nodes.into_iter().chain(chart.links);
    lines.fold("flowchart LR".to_owned(), |text, line| text + "\n  " + &line)
}

#[derive(Default)]
struct Chart {
    numbers: HashMap<String, usize>,
    nodes: Vec<String>,
    links: BTreeSet<String>,
}

impl Chart {
    fn node(&mut self, label: String, (open, close): (&str, &str)) -> usize {
        *self.numbers.entry(label).or_insert_with_key(|label| {
            let number = self.nodes.len();
            self.nodes.push(format!("n{number}{open}\"{}\"{close}", mermaid_label(label)));
            number
        })
    }

    fn link(&mut self, from: usize, arrow: &str, label: &str, to: usize) {
        self.links.insert(format!("n{from} {arrow}|\"{}\"| n{to}", mermaid_label(label)));
    }
}
