//! From triples to JSON text. Only a graph that lifting could have made is lowered, so the shapes
//! and the service read the same value.

use std::borrow::Cow;

use foldhash::HashSet;
use json_event_parser::{JsonEvent, WriterJsonSerializer};
use symbolon_rdf::oxrdf::{NamedNodeRef, TermRef};
use symbolon_rdf::vocab::{rdf, xsd};
use symbolon_rdf::{Budget, Graph, IdTriple, Limit, Limits, TermId};

use super::layout::{Keys, key_of};
use super::number;
use crate::vocab::json;
use crate::{GateError, describe};

/// The text of a value, and how many triples it stands for.
pub(super) fn lower(
    graph: &Graph,
    value: TermId,
    keys: &Keys,
    limits: &Limits,
) -> Result<(String, usize), GateError> {
    let mut lowerer = Lowerer {
        writer: WriterJsonSerializer::new(Vec::new()),
        seen: vec![false; graph.term_count()],
        bytes: Budget::new(Limit::DataBytes, limits.data_bytes as u64),
        triples: 0,
        graph,
        keys,
        limits,
    };
    lowerer.value(value, 0)?;
    let bytes = lowerer.writer.finish().map_err(not_json)?;
    Ok((String::from_utf8(bytes).map_err(not_json)?, lowerer.triples))
}

struct Lowerer<'a> {
    writer: WriterJsonSerializer<Vec<u8>>,
    seen: Vec<bool>,
    /// One literal can be the value of many triples.
    bytes: Budget,
    triples: usize,
    graph: &'a Graph,
    keys: &'a Keys,
    limits: &'a Limits,
}

impl<'a> Lowerer<'a> {
    fn write(&mut self, event: JsonEvent<'_>) -> Result<(), GateError> {
        if let JsonEvent::String(text) | JsonEvent::Number(text) | JsonEvent::ObjectKey(text) =
            &event
        {
            self.bytes.spend(text.len() as u64)?;
        }
        self.writer.serialize_event(event).map_err(not_json)
    }

    fn value(&mut self, node: TermId, depth: usize) -> Result<(), GateError> {
        self.limits.check(Limit::Nesting, depth)?;
        let graph = self.graph;
        let event = match graph.term(node) {
            TermRef::NamedNode(json::NULL) => JsonEvent::Null,
            TermRef::NamedNode(rdf::NIL) => return self.array(node, depth + 1),
            TermRef::BlankNode(_) if graph.has(graph.term(node), rdf::TYPE, json::OBJECT) => {
                return self.object(node, depth + 1);
            }
            TermRef::BlankNode(_) => return self.array(node, depth + 1),
            TermRef::Literal(literal) => match (literal.datatype(), literal.value()) {
                (xsd::STRING, text) => JsonEvent::String(text.into()),
                (xsd::BOOLEAN, text @ ("true" | "false")) => JsonEvent::Boolean(text == "true"),
                (_, text) if number::is_lifted(literal) => JsonEvent::Number(text.into()),
                _ => return Err(self.unfit(node, "is not a JSON string, number or boolean")),
            },
            _ => return Err(self.unfit(node, "is not a JSON value")),
        };
        self.write(event)
    }

    fn array(&mut self, mut cell: TermId, depth: usize) -> Result<(), GateError> {
        self.write(JsonEvent::StartArray)?;
        while self.graph.term(cell) != rdf::NIL.into() {
            let [item, rest] = self.pair(cell, [rdf::FIRST, rdf::REST])?;
            self.value(item, depth)?;
            cell = rest;
        }
        self.write(JsonEvent::EndArray)
    }

    fn object(&mut self, node: TermId, depth: usize) -> Result<(), GateError> {
        self.write(JsonEvent::StartObject)?;
        let graph = self.graph;
        let (mut keys, mut listed) = (HashSet::default(), HashSet::default());
        for &triple in self.visit(node)? {
            let (key, value) = match graph.triple(triple).predicate {
                rdf::TYPE if graph.term(triple.object) == json::OBJECT.into() => continue,
                json::HAS_KEY if self.keys.are_listed => {
                    listed.insert(self.string(triple.object)?);
                    continue;
                }
                json::MEMBER => {
                    let [key, value] = self.pair(triple.object, [json::KEY, json::VALUE])?;
                    (Some(self.string(key)?).filter(|key| !self.keys.is_predicate(key)), value)
                }
                other => {
                    let key = key_of(other.as_str()).filter(|key| self.keys.is_predicate(key));
                    (key.map(Cow::Owned), triple.object)
                }
            };
            let key = key.filter(|key| keys.insert(key.clone())).ok_or_else(|| {
                not_json(format!(
                    "`{}` is not a member of its own",
                    describe::triple(graph, triple)
                ))
            })?;
            self.write(JsonEvent::ObjectKey(key))?;
            self.value(value, depth)?;
        }
        if self.keys.are_listed && listed != keys {
            return Err(self.unfit(node, "does not list just its own keys"));
        }
        self.write(JsonEvent::EndObject)
    }

    /// The triples of a blank node that has not been met before.
    fn visit(&mut self, node: TermId) -> Result<&'a [IdTriple], GateError> {
        let is_new = self.seen.get_mut(node.index()).is_some_and(|it| !std::mem::replace(it, true));
        if !is_new || !self.graph.term(node).is_blank_node() {
            return Err(self.unfit(node, "must be a blank node that stands in one place"));
        }
        let triples = self.graph.outgoing(node);
        self.triples += triples.len();
        Ok(triples)
    }

    /// The values of a node that has these two properties and nothing else.
    fn pair(
        &mut self,
        node: TermId,
        links: [NamedNodeRef<'_>; 2],
    ) -> Result<[TermId; 2], GateError> {
        let triples = self.visit(node)?;
        let find = |link: NamedNodeRef<'_>| {
            triples.iter().find(|triple| self.graph.text(triple.predicate) == link.as_str())
        };
        match (links.map(find), triples.len()) {
            ([Some(first), Some(second)], 2) => Ok([first.object, second.object]),
            _ => {
                let [first, second] = links.map(describe::term);
                Err(self.unfit(node, &format!("must have one {first}, one {second} and no more")))
            }
        }
    }

    fn string(&self, node: TermId) -> Result<Cow<'a, str>, GateError> {
        match self.graph.term(node) {
            TermRef::Literal(text) if text.datatype() == xsd::STRING => Ok(text.value().into()),
            _ => Err(self.unfit(node, "is not a key")),
        }
    }

    fn unfit(&self, node: TermId, cause: &str) -> GateError {
        not_json(format!("{} {cause}", describe::term(self.graph.term(node))))
    }
}

fn not_json(cause: impl ToString) -> GateError {
    GateError::NotLifted(cause.to_string())
}
