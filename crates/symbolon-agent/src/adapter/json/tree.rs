//! Writing a graph as the nested objects that an ordinary service expects.

use std::collections::HashSet;

use serde_json::{Map, Number, Value};
use symbolon_protocol::IdBase;
use symbolon_protocol::analysis::JsonLayout;
use symbolon_rdf::oxrdf::{LiteralRef, NamedNodeRef, Term, TermRef};
use symbolon_rdf::vocab::{rdf, xsd};
use symbolon_rdf::{Graph, IdTriple, Limit, Limits, TermId};

use super::context::{Context, Key};
use crate::model::boolean;
use crate::{CallError, CallErrorKind};

/// Writes every triple, or refuses. Unless the context has a key for types, those that the contract
/// or the shapes dictate go unwritten.
pub(super) fn write(
    graph: &Graph,
    layout: &JsonLayout,
    context: &Context,
    input_type: NamedNodeRef<'_>,
    limits: &Limits,
) -> Result<Value, CallError> {
    let subjects: HashSet<_> = graph.ids().iter().map(|triple| triple.subject).collect();
    let mut roots = subjects.iter().filter(|&&node| graph.incoming(node).next().is_none());
    let (Some(&root), None) = (roots.next(), roots.next()) else { return Err(not_a_tree()) };
    let implied = context.alias("@type").is_none().then_some((root, input_type));
    let mut writer = Writer { graph, layout, context, limits, implied, written: HashSet::new() };
    let json = writer.object(root, 1)?;
    if writer.written == subjects { Ok(json) } else { Err(not_a_tree()) }
}

struct Writer<'a> {
    graph: &'a Graph,
    layout: &'a JsonLayout,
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
        let is_shared = graph.incoming(node).nth(1).is_some();
        match graph.term(node) {
            // Such a name was made up to turn words or JSON into RDF.
            TermRef::NamedNode(iri)
                if IdBase::default().has_minted(iri) && !is_shared && !triples.is_empty() => {}
            TermRef::NamedNode(iri) => {
                let key = context.alias("@id").unwrap_or("@id");
                object.insert(key.to_owned(), context.relative(iri).into());
            }
            _ if is_shared => return Err(not_a_tree()),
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
                let mut triples = triples.to_vec();
                self.layout.sort(&mut triples);
                let values = triples.into_iter().map(|triple| self.value(triple, key, depth));
                let values = values.collect::<Result<_, _>>()?;
                (key.name.as_str(), values, key.always_array || self.layout.is_in_array(first))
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
            _ if self.is_implied(*triple) => None,
            TermRef::NamedNode(class) => {
                Some(Ok(self.context.key(class).map_or(class.as_str(), |key| &key.name).into()))
            }
            other => Some(Err(CallError::unsupported(format!("the type {other} is not an IRI")))),
        };
        triples.iter().filter_map(name).collect()
    }

    /// Whether it is a type that the service need not be told.
    fn is_implied(&self, triple: IdTriple) -> bool {
        self.implied.is_some_and(|(root, class)| {
            let stated = self.graph.triple(triple);
            let is_input_type = stated.predicate == rdf::TYPE && stated.object == class.into();
            triple.subject == root && is_input_type
                || self.layout.is_implied(triple) && self.context.key(rdf::TYPE).is_none()
        })
    }

    fn value(&mut self, triple: IdTriple, key: &Key, depth: usize) -> Result<Value, CallError> {
        let (value, is_string) = (triple.object, self.layout.is_string(triple));
        let about = self.graph.outgoing(value);
        let is_leaf = about.iter().all(|&triple| self.is_implied(triple));
        // A context with a key for names may mean the service to get `{"id": …}`.
        let is_name =
            key.sample.is_named_node() || is_string && self.context.alias("@id").is_none();
        match self.graph.term(value) {
            TermRef::Literal(text) => literal(text, key, is_string).ok_or_else(|| {
                CallError::unsupported(format!("the key {:?} cannot hold {text} exactly", key.name))
            }),
            TermRef::NamedNode(iri) if is_leaf && is_name => {
                self.written.extend(about.first().map(|_| value));
                Ok(self.context.relative(iri).into())
            }
            _ => self.object(value, depth + 1),
        }
    }
}

/// Numbers and booleans as JSON's own, and anything else as a string that reads back the same,
/// by the context or by the shapes.
fn literal(literal: LiteralRef<'_>, key: &Key, is_string: bool) -> Option<Value> {
    let text = literal.value();
    let integer = || text.parse::<i128>().ok().and_then(Number::from_i128).map(Value::Number);
    let is_in_context = matches!(&key.sample, Term::Literal(sample)
        if sample.datatype() == literal.datatype() && sample.language() == literal.language());
    match literal.datatype() {
        xsd::BOOLEAN => boolean(literal.into()).map(Value::from),
        xsd::INTEGER | xsd::INT | xsd::LONG | xsd::NON_NEGATIVE_INTEGER | xsd::POSITIVE_INTEGER => {
            integer()
        }
        xsd::DOUBLE | xsd::FLOAT => number(text),
        // A double holds any decimal of up to 15 digits.
        xsd::DECIMAL => integer()
            .or_else(|| number(text).filter(|_| significant_digits(text) <= f64::DIGITS as usize)),
        _ if is_in_context || is_string => Some(text.into()),
        xsd::SHORT
        | xsd::BYTE
        | xsd::NEGATIVE_INTEGER
        | xsd::NON_POSITIVE_INTEGER
        | xsd::UNSIGNED_LONG
        | xsd::UNSIGNED_INT
        | xsd::UNSIGNED_SHORT
        | xsd::UNSIGNED_BYTE => integer(),
        _ => None,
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
