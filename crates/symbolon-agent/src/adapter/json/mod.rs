//! `json`: an ordinary JSON service, whose keys get their meaning from a context in the model.

mod context;
mod tree;

use serde_json::{Value, json};
use symbolon_rdf::oxrdf::{NamedNode, NamedNodeRef, TermRef};
use symbolon_rdf::vocab::{owl, rdfs, xsd};
use symbolon_rdf::{Limits, Reader, Syntax};

use super::{Adapter, Input, InputKind, Interpretation, graph};
use crate::model::short;
use crate::{CallError, Contract, ModelError};
use context::Context;

/// Input types whose instances are given by name, not described by a graph.
const NAMED_TYPES: [NamedNodeRef<'static>; 6] =
    [rdfs::RESOURCE, rdfs::CLASS, owl::CLASS, owl::THING, owl::NAMED_INDIVIDUAL, xsd::ANY_URI];

pub(super) struct PlainJson {
    context: Context,
    takes: InputKind,
    input_type: NamedNode,
    relation: NamedNode,
}

impl PlainJson {
    pub fn new(contract: &Contract) -> Result<Self, ModelError> {
        let operation = &contract.operation;
        let invalid = |fault| ModelError::Invalid(format!("{} {fault}", operation.binding));
        let http = operation.access.http();
        let text = http.and_then(|http| http.json_context.as_deref()).ok_or_else(|| {
            invalid("has no symbolon:jsonContext, which the json adapter needs".to_owned())
        })?;
        let context = Context::parse(text)
            .map_err(|cause| invalid(format!("has an unusable symbolon:jsonContext: {cause}")))?;
        let input_type = operation.capability.input_type.clone();
        let named = NAMED_TYPES.contains(&input_type.as_ref());
        if named && http.is_some_and(|http| http.request_field.is_none()) {
            return Err(invalid("has no eska:requestField to send an IRI in".to_owned()));
        }
        let takes = if named { InputKind::Iri } else { InputKind::Graph };
        Ok(Self { context, takes, input_type, relation: contract.relation.clone() })
    }

    /// Removes null members, and keys that the context maps to null, so that they give no
    /// warning, and respells the rest. The JSON parser has bounded the depth.
    fn prepare(&self, value: &mut Value) -> Result<(), CallError> {
        match value {
            Value::Object(members) if members.contains_key("@context") => {
                Err(CallError::bad_reply(
                    "the service's result has an @context, but only the model's may give it meaning",
                ))
            }
            Value::Object(members) => {
                let is_ignored =
                    |key: &str| self.context.json().get(key).is_some_and(Value::is_null);
                members.retain(|key, member| !member.is_null() && !is_ignored(key));
                members.iter_mut().try_for_each(|(key, member)| {
                    self.context.respell(key, member);
                    self.prepare(member)
                })
            }
            Value::Array(members) => members.iter_mut().try_for_each(|member| self.prepare(member)),
            _ => Ok(()),
        }
    }
}

impl Adapter for PlainJson {
    fn takes(&self) -> InputKind {
        self.takes
    }

    fn encode(&self, input: Input<'_>, limits: &Limits) -> Result<Value, CallError> {
        match self.takes {
            InputKind::Iri => Ok(self.context.relative(input.iri()?).into()),
            InputKind::Graph => {
                tree::write(input.graph()?, &self.context, self.input_type.as_ref(), limits)
            }
        }
    }

    fn decode(&self, mut result: Value, limits: &Limits) -> Result<Interpretation, CallError> {
        self.prepare(&mut result)?;
        let objects = match &result {
            Value::Array(members) => members.as_slice(),
            other => std::slice::from_ref(other),
        };
        if !objects.iter().all(Value::is_object) {
            return Err(CallError::bad_reply("the service's result is not made of JSON objects"));
        }
        let document = json!({ "@context": self.context.json(), "@graph": objects }).to_string();
        // The standard's 16 digits would spell 9.95 as 9.949999999999999, and round some doubles.
        let read =
            Reader::data(limits).with_legacy_literals().read(document.as_bytes(), Syntax::JsonLd);
        let read = read.map_err(graph::unreadable)?;
        let related: Vec<_> = read.graph.triples_of(self.relation.as_ref()).collect();
        let mut values: Vec<_> = related.iter().filter_map(|triple| iri(triple.object)).collect();
        values.sort();
        values.dedup();
        let names: Vec<_> = values.iter().map(NamedNode::as_str).collect();
        let mut interpretation = Interpretation::new(graph::reply(&read.graph))
            .with_field("values", names)
            .with_field("tripleCount", read.graph.len())
            .with_field("graph", graph::to_json_ld(&read.graph)?);
        let reply = &mut interpretation.reply;
        reply.values = values;
        reply.warnings.extend(read.warnings.iter().map(ToString::to_string));
        if related.is_empty() {
            reply.warnings.push(format!("the result states no {}", short(&self.relation)));
        }
        Ok(interpretation)
    }
}

fn iri(term: TermRef<'_>) -> Option<NamedNode> {
    match term {
        TermRef::NamedNode(iri) => Some(iri.into_owned()),
        _ => None,
    }
}
