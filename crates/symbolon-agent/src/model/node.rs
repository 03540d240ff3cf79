//! Reading one node of a model, and insisting on exactly one value where one is meant.

use std::fmt;

use symbolon_rdf::Graph;
use symbolon_rdf::oxrdf::{NamedNode, NamedNodeRef, TermRef};
use symbolon_rdf::sparql::spareval::QuerySolution;
use symbolon_rdf::vocab::{dcterms, rdf, xsd};

use crate::ModelError;
use crate::vocab::{self, eska};

/// The properties whose value a discovery query may give itself, with the variable for each.
const QUERY_VARIABLES: [(NamedNodeRef<'static>, &str); 10] = [
    (dcterms::IDENTIFIER, "adapterKey"),
    (eska::INPUT_TYPE, "inputType"),
    (eska::OUTPUT_TYPE, "outputType"),
    (eska::HTTP_METHOD, "method"),
    (eska::PATH, "path"),
    (eska::MEDIA_TYPE, "mediaType"),
    (eska::REQUEST_FIELD, "requestField"),
    (eska::RESULT_FIELD, "resultField"),
    (eska::RELATION_FIELD, "relationField"),
    (eska::CAPABILITY_FIELD, "capabilityField"),
];

#[derive(Clone, Copy)]
pub(super) struct Node<'a> {
    graph: &'a Graph,
    pub term: TermRef<'a>,
    row: Option<&'a QuerySolution>,
}

impl<'a> Node<'a> {
    pub fn new(graph: &'a Graph, term: impl Into<TermRef<'a>>) -> Self {
        Self { graph, term: term.into(), row: None }
    }

    /// The nodes that are stated to be of a class.
    pub fn instances(graph: &'a Graph, class: NamedNodeRef<'a>) -> Vec<Self> {
        Self::new(graph, class).referrers(rdf::TYPE).collect()
    }

    /// Prefers the values in a row of discovery to those in the graph.
    pub fn in_row(self, row: &'a QuerySolution) -> Self {
        Self { row: Some(row), ..self }
    }

    /// Its IRI. A blank node gets one, since lineage and reports must name it.
    pub fn name(self) -> NamedNode {
        match self.term {
            TermRef::NamedNode(iri) => iri.into_owned(),
            other => {
                let index = self.graph.id(other).map_or(0, |id| id.index());
                NamedNode::new_unchecked(format!("urn:symbolon:unnamed:{index}"))
            }
        }
    }

    pub fn has(self, property: NamedNodeRef<'a>, value: impl Into<TermRef<'a>>) -> bool {
        self.graph.has(self.term, property, value)
    }

    pub fn is_a(self, class: NamedNodeRef<'a>) -> bool {
        self.has(rdf::TYPE, class)
    }

    pub fn values(self, property: NamedNodeRef<'a>) -> impl Iterator<Item = Self> {
        self.graph.objects_of(self.term, property).map(move |term| Self::new(self.graph, term))
    }

    pub fn referrers(self, property: NamedNodeRef<'a>) -> impl Iterator<Item = Self> {
        self.graph.subjects_of(property, self.term).map(move |term| Self::new(self.graph, term))
    }

    /// The values that are IRIs, in order.
    pub fn iris(self, property: NamedNodeRef<'a>) -> Vec<NamedNode> {
        let iris = self.values(property).filter(|value| value.term.is_named_node());
        let mut iris: Vec<_> = iris.map(Self::name).collect();
        iris.sort();
        iris
    }

    pub fn optional(self, property: NamedNodeRef<'a>) -> Result<Option<Self>, ModelError> {
        let variable = QUERY_VARIABLES.iter().find(|(known, _)| *known == property);
        if let Some(term) = self.row.zip(variable).and_then(|(row, (_, name))| row.get(*name)) {
            return Ok(Some(Self::new(self.graph, term)));
        }
        let mut values = self.values(property);
        match (values.next(), values.next()) {
            (first, None) => Ok(first),
            _ => Err(ModelError::ambiguous(
                format!("{self} has more than one {}", short(property)),
                self.values(property).map(|value| value.to_string()),
            )),
        }
    }

    pub fn required(self, property: NamedNodeRef<'a>) -> Result<Self, ModelError> {
        self.optional(property)?.ok_or_else(|| self.lacks(property))
    }

    pub fn iri(self, property: NamedNodeRef<'a>) -> Result<NamedNode, ModelError> {
        match self.required(property)?.term {
            TermRef::NamedNode(iri) => Ok(iri.into_owned()),
            _ => Err(self.invalid(property, "must be an IRI")),
        }
    }

    pub fn optional_text(self, property: NamedNodeRef<'a>) -> Result<Option<String>, ModelError> {
        match self.optional(property)?.map(Self::literal) {
            None => Ok(None),
            Some(Some(text)) if !text.is_empty() => Ok(Some(text.to_owned())),
            Some(_) => Err(self.invalid(property, "must be a string that is not empty")),
        }
    }

    pub fn text(self, property: NamedNodeRef<'a>) -> Result<String, ModelError> {
        self.optional_text(property)?.ok_or_else(|| self.lacks(property))
    }

    /// A boolean that is false when absent.
    pub fn flag(self, property: NamedNodeRef<'a>) -> Result<bool, ModelError> {
        let Some(value) = self.optional(property)? else { return Ok(false) };
        boolean(value.term).ok_or_else(|| self.invalid(property, "must be true or false, unquoted"))
    }

    /// Text for people: of several, the one with no language, or else the English one.
    pub fn label(self, property: NamedNodeRef<'a>) -> Option<String> {
        let ranked = self.values(property).filter_map(|value| match value.term {
            TermRef::Literal(text) => {
                let language = text.language();
                let foreign = language.is_some_and(|tag| tag.split('-').next() != Some("en"));
                Some((foreign, language, text.value()))
            }
            _ => None,
        });
        ranked.min().map(|(_, _, text)| text.to_owned())
    }

    pub fn literal(self) -> Option<&'a str> {
        match self.term {
            TermRef::Literal(literal) => Some(literal.value()),
            _ => None,
        }
    }

    pub fn lacks(self, property: NamedNodeRef<'_>) -> ModelError {
        ModelError::Missing(format!("{self} has no {}", short(property)))
    }

    pub fn invalid(self, property: NamedNodeRef<'_>, rule: impl fmt::Display) -> ModelError {
        ModelError::Invalid(format!("the {} of {self} {rule}", short(property)))
    }
}

impl fmt::Display for Node<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.term.fmt(f)
    }
}

/// A term with a well-known prefix, if it has one.
pub(crate) fn short<'a>(term: impl Into<TermRef<'a>>) -> String {
    vocab::prefixes().display(term)
}

/// The value of a well-formed `xsd:boolean`.
pub(crate) fn boolean(term: TermRef<'_>) -> Option<bool> {
    match term {
        TermRef::Literal(literal) if literal.datatype() == xsd::BOOLEAN => match literal.value() {
            "true" | "1" => Some(true),
            "false" | "0" => Some(false),
            _ => None,
        },
        _ => None,
    }
}
