//! Prints one report, or those of several files.

use std::path::Path;

use serde::Serialize;
use symbolon_rdf::text::printable_line;
use symbolon_rdf::vocab::{dcterms, sh};
use symbolon_rdf::{Graph, GraphBuilder, Prefixes, write};
use symbolon_shacl::Report;

use crate::failure::Failure;
use crate::{input, output};

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// For people
    #[default]
    Text,
    /// For programs
    Json,
    /// The W3C validation report
    Turtle,
    /// The W3C validation report
    Jsonld,
}

pub fn one(report: &Report, format: Format, prefixes: &Prefixes) -> Result<(), Failure> {
    match format {
        Format::Text => output::line(report.display(prefixes)),
        Format::Json => output::json(report),
        Format::Turtle | Format::Jsonld => graph(&report.to_graph(), format, prefixes),
    }
}

fn graph(graph: &Graph, format: Format, prefixes: &Prefixes) -> Result<(), Failure> {
    let write = if format == Format::Turtle { write::turtle } else { write::json_ld };
    output::bytes(write(graph, prefixes))
}

/// The reports of several files. Text is printed as it comes; any other format is one document.
pub struct Printer {
    format: Format,
    entries: Vec<Entry>,
    graph: GraphBuilder,
    prefixes: Prefixes,
}

#[derive(Serialize)]
struct Entry {
    file: String,
    #[serde(flatten)]
    report: Option<Report>,
}

impl Printer {
    pub fn new(format: Format) -> Self {
        Self { format, entries: Vec::new(), graph: GraphBuilder::new(), prefixes: Prefixes::new() }
    }

    /// Takes a file's report, or `None` if it has no verdict.
    pub fn add(
        &mut self,
        path: &Path,
        report: Option<Report>,
        prefixes: &Prefixes,
    ) -> Result<(), Failure> {
        let file = path.to_string_lossy().into_owned();
        match (self.format, report) {
            (Format::Text, report) => {
                let text =
                    report.map_or("No verdict.".to_owned(), |it| it.display(prefixes).to_string());
                output::line(format_args!("== {}\n{text}\n", printable_line(&file)))?;
            }
            (Format::Json, report) => self.entries.push(Entry { file, report }),
            (_, Some(report)) => {
                let graph = report.to_graph();
                let mut sourced = GraphBuilder::from(graph.clone());
                for (node, iri) in graph.triples_of(sh::CONFORMS).zip(input::file_iri(path)) {
                    sourced.add(node.subject, dcterms::SOURCE, &iri);
                }
                self.graph.merge(&sourced.build());
                self.prefixes.extend(prefixes.iter());
            }
            (_, None) => {}
        }
        Ok(())
    }

    pub fn finish(self, passing: usize, all: usize) -> Result<(), Failure> {
        match self.format {
            Format::Text => output::line(format_args!("{passing} of {all} files passed.")),
            Format::Json => output::json(&self.entries),
            format => graph(&self.graph.build(), format, &self.prefixes),
        }
    }
}
