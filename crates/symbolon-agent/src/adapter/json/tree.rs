//! Writing a graph as the nested objects that an ordinary service expects.

use std::collections::HashSet;

use serde_json::{Map, Number, Value};
use symbolon_rdf::oxrdf::{LiteralRef, NamedNodeRef, Term, TermRef};
use symbolon_rdf::vocab::{rdf, xsd};
use symbolon_rdf::{Graph, IdTriple, Limit, Limits, TermId};

use super::context::{Context, Key};
use crate::model::boolean;
use crate::{CallError, CallErrorKind};

/// Writes every triple, or refuses. Only the root's being of the capability's input type may go
/// unwritten, since the contract says as much.
pub(super) fn write(
    graph: &Graph,
    context: &Context,
    input_type: NamedNodeRef<'_>,
    limits: &Limits,
) -> Result<Value, CallError> {
    let subjects: HashSet<_> = graph.ids().iter().map(|triple| triple.subject).collect();
    let mut roots = subjects.iter().filter(|&&node| graph.incoming(node).next().is_none());
    let (Some(&root), None) = (roots.next(), roots.next()) else { return Err(not_a_tree()) };
    let implied = context.alias("@type").is_none().then_some((root, input_type));
    let mut writer = Writer { graph, context, limits, implied, written: HashSet::new() };
    let json = writer.object(root, 1)?;
    if writer.written == subjects { Ok(json) } else { Err(not_a_tree()) }
}

struct Writer<'a> {
    graph: &'a Graph,
    context: &'a Context,
    limits: &'a Limits,
    implied: Option<(TermId, NamedNodeRef<'a>)>,
    written: HashSet<TermId>,
}

impl Writer<'_> {
    fn object(&mut self, node: TermId, depth: usize) -> Result<Value, CallError> {
        let too_deep = |limit| CallError::new(CallErrorKind::Limit, limit);
        self.limits.check(Limit::Nesting, depth).map_err(too_deep)?;
        let (graph, context) = (self.graph, self.context);
        let mut object = Map::new();
        let triples = graph.outgoing(node);
        let first_visit = triples.is_empty() || self.written.insert(node);
        match graph.term(node) {
            TermRef::NamedNode(iri) => {
                let key = context.alias("@id").unwrap_or("@id");
                object.insert(key.to_owned(), context.relative(iri).into());
            }
            _ if graph.incoming(node).nth(1).is_some() => return Err(not_a_tree()),
            _ => {}
        }
        if first_visit {
            for values in triples.chunk_by(|a, b| a.predicate == b.predicate) {
                self.property(&mut object, values, depth)?;
            }
        }
        Ok(object.into())
    }

    fn property(
        &mut self,
        object: &mut Map<String, Value>,
        triples: &[IdTriple],
        depth: usize,
    ) -> Result<(), CallError> {
        let Some(&first) = triples.first() else { return Ok(()) };
        let property = self.graph.triple(first).predicate;
        let (name, mut values, always_array) = match self.context.key(property) {
            Some(key) => {
                let values = triples.iter().map(|triple| self.value(triple.object, key, depth));
                (key.name.as_str(), values.collect::<Result<_, _>>()?, key.always_array)
            }
            None if property == rdf::TYPE => {
                (self.context.alias("@type").unwrap_or("@type"), self.types(triples)?, false)
            }
            None => {
                let message = format!("the service's context has no key for {property}");
                return Err(CallError::unsupported(message));
            }
        };
        if always_array || values.len() > 1 {
            object.insert(name.to_owned(), values.into());
        } else if let Some(only) = values.pop() {
            object.insert(name.to_owned(), only);
        }
        Ok(())
    }

    fn types(&self, triples: &[IdTriple]) -> Result<Vec<Value>, CallError> {
        let name = |triple: &IdTriple| match self.graph.term(triple.object) {
            TermRef::NamedNode(class) if self.implied == Some((triple.subject, class)) => None,
            TermRef::NamedNode(class) => {
                Some(Ok(self.context.key(class).map_or(class.as_str(), |key| &key.name).into()))
            }
            other => Some(Err(CallError::unsupported(format!("the type {other} is not an IRI")))),
        };
        triples.iter().filter_map(name).collect()
    }

    fn value(&mut self, value: TermId, key: &Key, depth: usize) -> Result<Value, CallError> {
        let is_leaf = self.graph.outgoing(value).is_empty();
        match self.graph.term(value) {
            TermRef::Literal(text) => literal(text, key).ok_or_else(|| {
                CallError::unsupported(format!("the key {:?} cannot hold {text} exactly", key.name))
            }),
            TermRef::NamedNode(iri) if is_leaf && key.sample.is_named_node() => {
                Ok(self.context.relative(iri).into())
            }
            _ => self.object(value, depth + 1),
        }
    }
}

/// Numbers and booleans as JSON's own, and anything else as a string that reads back the same.
fn literal(literal: LiteralRef<'_>, key: &Key) -> Option<Value> {
    let text = literal.value();
    match literal.datatype() {
        xsd::BOOLEAN => boolean(literal.into()).map(Value::from),
        xsd::INTEGER | xsd::INT | xsd::LONG | xsd::NON_NEGATIVE_INTEGER | xsd::POSITIVE_INTEGER => {
            text.parse::<i64>().ok().map(Value::from)
        }
        xsd::DOUBLE | xsd::FLOAT => number(text),
        // A double holds any decimal of up to 15 digits.
        xsd::DECIMAL if significant_digits(text) <= f64::DIGITS as usize => number(text),
        xsd::DECIMAL => None,
        datatype => match &key.sample {
            Term::Literal(sample)
                if sample.datatype() == datatype && sample.language() == literal.language() =>
            {
                Some(text.into())
            }
            _ => None,
        },
    }
}

fn number(text: &str) -> Option<Value> {
    Number::from_f64(text.parse().ok()?).map(Value::Number)
}

fn significant_digits(decimal: &str) -> usize {
    decimal.replace(['+', '-', '.'], "").trim_matches('0').len()
}

fn not_a_tree() -> CallError {
    CallError::unsupported(
        "a JSON service takes one tree: the input needs exactly one root, from which every \
         triple can be reached, and no blank node that is used twice",
    )
}
