//! The report as JSON. Terms are bare strings: an IRI, a lexical form, or `_:` and a label.

use std::borrow::Cow;

use serde::{Serialize, Serializer};
use symbolon_rdf::oxrdf::TermRef;

use super::{Report, ValidationResult};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ReportFields<'a> {
    conforms: bool,
    passes: bool,
    focus_nodes: usize,
    checks_not_run: usize,
    results: &'a [ValidationResult],
    warnings: Vec<String>,
}

impl Serialize for Report {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let fields = ReportFields {
            conforms: self.conforms(),
            passes: self.passes(),
            focus_nodes: self.focus_nodes,
            checks_not_run: self.checks_not_run,
            results: &self.results,
            warnings: self.warnings.iter().map(ToString::to_string).collect(),
        };
        fields.serialize(serializer)
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ResultFields<'a> {
    focus_node: Cow<'a, str>,
    path: Option<String>,
    value: Option<Cow<'a, str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    value_datatype: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    value_language: Option<&'a str>,
    message: String,
    severity: &'a str,
    source_constraint_component: &'a str,
    source_shape: Cow<'a, str>,
    details: &'a [ValidationResult],
}

impl Serialize for ValidationResult {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let literal = match self.value() {
            Some(TermRef::Literal(literal)) => Some(literal),
            _ => None,
        };
        let path = self.path().map(|path| match path.as_predicate() {
            Some(predicate) => predicate.as_str().to_owned(),
            None => path.to_string(),
        });
        let fields = ResultFields {
            focus_node: bare(self.focus_node()),
            path,
            value: self.value().map(bare),
            value_datatype: literal.map(|literal| literal.datatype().as_str()),
            value_language: literal.and_then(|literal| literal.language()),
            message: self.message(),
            severity: self.severity().as_str(),
            source_constraint_component: self.component().as_str(),
            source_shape: bare(self.source_shape().node()),
            details: self.details(),
        };
        fields.serialize(serializer)
    }
}

fn bare(term: TermRef<'_>) -> Cow<'_, str> {
    match term {
        TermRef::NamedNode(iri) => iri.as_str().into(),
        TermRef::Literal(literal) => literal.value().into(),
        TermRef::BlankNode(node) => node.to_string().into(),
    }
}
