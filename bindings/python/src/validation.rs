//! Compiled shapes, and their reports.

use pyo3::prelude::*;
use symbolon::internal::{Compiled, Validator};
use symbolon_rdf::oxrdf::TermRef;
use symbolon_rdf::oxrdf::vocab::xsd;
use symbolon_rdf::{Prefixes, write};

use crate::document::{Document, Reading, inputs};
use crate::error::{Error, Result, to_json};

/// A term's kind, its text, and any datatype or language. Writing RDF would relabel blank nodes.
type Term = (&'static str, String, Option<String>);

#[pyclass(frozen, module = "symbolon._native")]
pub struct Shapes(Compiled);

#[pyclass(frozen, module = "symbolon._native")]
pub struct Report(symbolon_shacl::Report, Prefixes);

#[pymethods]
impl Shapes {
    #[new]
    fn new(
        py: Python<'_>,
        shapes: Vec<Document>,
        ontology: Vec<Document>,
        options: &str,
        max_steps: Option<u64>,
        reading: Reading,
        data: Vec<Document>,
    ) -> Result<Self> {
        py.detach(|| {
            let validator = Validator {
                shapes: inputs(&shapes)?,
                ontology: inputs(&ontology)?,
                options: serde_json::from_str(options).map_err(Error::input)?,
                max_steps,
                reading: reading.options()?,
            };
            Ok(Self(validator.compile(&inputs(&data)?)?))
        })
    }

    fn warnings(&self) -> Vec<String> {
        self.0.warnings().iter().map(ToString::to_string).collect()
    }

    fn validate(&self, py: Python<'_>, data: Vec<Document>) -> Result<Report> {
        py.detach(|| {
            let (report, prefixes) = self.0.validate(&inputs(&data)?, "")?;
            Ok(Report(report, prefixes))
        })
    }
}

#[pymethods]
impl Report {
    fn conforms(&self) -> bool {
        self.0.conforms()
    }

    fn passes(&self) -> bool {
        self.0.passes()
    }

    fn prefixes(&self) -> Vec<(&str, &str)> {
        self.1.iter().collect()
    }

    fn json(&self, py: Python<'_>) -> Result<String> {
        py.detach(|| to_json(&self.0))
    }

    fn text(&self, py: Python<'_>) -> String {
        py.detach(|| self.0.display(&self.1).to_string())
    }

    fn turtle(&self, py: Python<'_>) -> String {
        py.detach(|| write::turtle(&self.0.to_graph(), &self.1))
    }

    fn triples(&self, py: Python<'_>, keeps_shape_labels: bool) -> Vec<(Term, Term, Term)> {
        py.detach(|| {
            let graph = match keeps_shape_labels {
                true => self.0.to_graph_with_shape_labels(),
                false => self.0.to_graph(),
            };
            let triples = graph.iter();
            triples.map(|it| (term(it.subject), term(it.predicate), term(it.object))).collect()
        })
    }
}

fn term<'a>(term: impl Into<TermRef<'a>>) -> Term {
    match term.into() {
        TermRef::NamedNode(iri) => ("iri", iri.as_str().into(), None),
        TermRef::BlankNode(node) => ("blank", node.as_str().into(), None),
        TermRef::Literal(it) => match (it.language(), it.datatype()) {
            (None, datatype) if datatype != xsd::STRING => {
                ("typed", it.value().into(), Some(datatype.as_str().into()))
            }
            (language, _) => ("text", it.value().into(), language.map(Into::into)),
        },
    }
}
