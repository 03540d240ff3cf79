//! The quads of an expanded document.

use foldhash::HashMap;
use json_ld_core::object::Literal as Scalar;
use json_ld_core::{Object, Value};
use oxrdf::{
    BlankNode, GraphNameRef, Literal, NamedNode, NamedNodeRef, NamedOrBlankNode, QuadRef, Term,
};
use rdf_types::BlankIdBuf;

use super::processor::{self, ExactIri, Expanded, Id};
use super::{compact_iri, invalid, is_kept};
use crate::read::{ReadError, Sink};
use crate::vocab::{rdf, xsd};

type Node = json_ld_core::Node<ExactIri, BlankIdBuf>;
type Item = Object<ExactIri, BlankIdBuf>;

const RDF_JSON: NamedNodeRef<'_> =
    NamedNodeRef::new_unchecked("http://www.w3.org/1999/02/22-rdf-syntax-ns#JSON");

/// Puts the quads of one document into a sink, a part at a time. A term that RDF cannot hold is
/// `None` here, and a quad with such a term is dropped, as the standard says.
#[derive(Default)]
pub(super) struct Quads {
    /// The nodes for labels that other syntaxes do not allow.
    labels: HashMap<String, BlankNode>,
    pub has_dropped: bool,
}

impl Quads {
    pub fn add(&mut self, document: &Expanded, sink: &mut Sink<'_>) -> Result<(), ReadError> {
        let graph = Some(GraphNameRef::DefaultGraph);
        document.iter().try_for_each(|item| self.top(item, graph, sink))
    }

    fn top(
        &mut self,
        item: &Item,
        graph: Option<GraphNameRef<'_>>,
        sink: &mut Sink<'_>,
    ) -> Result<(), ReadError> {
        match item {
            Object::Node(node) => drop(self.node(node, graph, sink)?),
            _ => self.has_dropped = true,
        }
        Ok(())
    }

    fn node(
        &mut self,
        node: &Node,
        graph: Option<GraphNameRef<'_>>,
        sink: &mut Sink<'_>,
    ) -> Result<Option<NamedOrBlankNode>, ReadError> {
        let subject = match &node.id {
            Some(id) => self.identifier(id, sink)?,
            None => Some(BlankNode::default().into()),
        };
        for class in node.types() {
            let class = self.identifier(class, sink)?.map(Term::from);
            self.push(subject.as_ref(), Some(rdf::TYPE), class, graph, sink)?;
        }
        for (property, items) in &node.properties {
            let predicate = iri(property, sink)?;
            let is_stated = subject.is_some() && predicate.is_some();
            for item in items {
                let object = self.object(item, is_stated, graph, sink)?;
                self.push(subject.as_ref(), predicate, object, graph, sink)?;
            }
        }
        for (property, others) in node.reverse_properties.iter().flatten() {
            let predicate = iri(property, sink)?;
            for other in others {
                let other = self.node(other, graph, sink)?;
                self.push(other.as_ref(), predicate, subject.clone().map(Term::from), graph, sink)?;
            }
        }
        for item in node.graph.iter().flatten() {
            self.top(item, subject.as_ref().map(|name| name.as_ref().into()), sink)?;
        }
        for included in node.included.iter().flatten() {
            self.node(included, graph, sink)?;
        }
        Ok(subject)
    }

    /// The term for a value. A list has cells only if the quad that leads to it `is_stated`.
    fn object(
        &mut self,
        item: &Item,
        is_stated: bool,
        graph: Option<GraphNameRef<'_>>,
        sink: &mut Sink<'_>,
    ) -> Result<Option<Term>, ReadError> {
        let list = match item {
            Object::Node(node) => return Ok(self.node(node, graph, sink)?.map(Term::from)),
            Object::Value(value) => return Ok(literal(value, sink)?.map(Term::from)),
            Object::List(list) => list,
        };
        let mut rest = Term::from(rdf::NIL);
        for item in list.iter().rev() {
            let cell = NamedOrBlankNode::from(BlankNode::default());
            let first = self.object(item, is_stated, graph, sink)?;
            let subject = Some(&cell).filter(|_| is_stated);
            self.push(subject, Some(rdf::FIRST), first, graph, sink)?;
            self.push(subject, Some(rdf::REST), Some(rest), graph, sink)?;
            rest = cell.into();
        }
        Ok(Some(rest))
    }

    fn identifier(
        &mut self,
        id: &Id,
        sink: &Sink<'_>,
    ) -> Result<Option<NamedOrBlankNode>, ReadError> {
        let Some(label) = processor::text(id).strip_prefix("_:") else {
            return Ok(iri(id, sink)?.map(|iri| iri.into_owned().into()));
        };
        let node = BlankNode::new(label)
            .unwrap_or_else(|_| self.labels.entry(label.to_owned()).or_default().clone());
        Ok(Some(node.into()))
    }

    fn push(
        &mut self,
        subject: Option<&NamedOrBlankNode>,
        predicate: Option<NamedNodeRef<'_>>,
        object: Option<Term>,
        graph: Option<GraphNameRef<'_>>,
        sink: &mut Sink<'_>,
    ) -> Result<(), ReadError> {
        match (subject, predicate, object, graph) {
            (Some(subject), Some(predicate), Some(object), Some(graph)) => {
                sink.push(QuadRef::new(subject, predicate, &object, graph))
            }
            _ => {
                self.has_dropped = true;
                Ok(())
            }
        }
    }
}

fn iri<'i>(id: &'i Id, sink: &Sink<'_>) -> Result<Option<NamedNodeRef<'i>>, ReadError> {
    let text = processor::text(id);
    (id.is_iri() || is_kept(text, sink.reader)).then(|| named(text)).transpose()
}

fn named(iri: &str) -> Result<NamedNodeRef<'_>, ReadError> {
    if compact_iri::has_alias(iri) {
        return Err(invalid("a context has a compact IRI whose prefix is not defined"));
    }
    Ok(NamedNodeRef::new_unchecked(iri))
}

fn literal(value: &Value<ExactIri>, sink: &Sink<'_>) -> Result<Option<Literal>, ReadError> {
    let forms = sink.reader.forms;
    let (scalar, stated) = match value {
        Value::Literal(scalar, datatype) => (scalar, datatype.as_ref()),
        Value::LangString(string) => {
            return Ok(match string.language() {
                Some(tag) => {
                    Literal::new_language_tagged_literal(string.as_str(), tag.as_str()).ok()
                }
                None => Some(string.as_str().into()),
            });
        }
        Value::Json(json) => {
            let mut text = String::new();
            forms.json(json, &mut text);
            return Ok(Some(Literal::new_typed_literal(text, RDF_JSON)));
        }
    };
    let stated = stated.map(|datatype| named(datatype.as_str())).transpose()?;
    let (text, natural) = match scalar {
        Scalar::Null => return Ok(None),
        Scalar::Boolean(value) => (value.to_string(), xsd::BOOLEAN),
        Scalar::Number(number) => forms.number(number.as_str(), stated == Some(xsd::DOUBLE)),
        Scalar::String(text) => (text.as_str().to_owned(), xsd::STRING),
    };
    let datatype = NamedNode::from(stated.unwrap_or(natural));
    Ok((datatype != rdf::LANG_STRING).then(|| Literal::new_typed_literal(text, datatype)))
}
