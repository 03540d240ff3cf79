//! `json`: an ordinary JSON service, whose keys get their meaning from a context in the model.

mod context;
mod repeats;
mod tree;

use serde_json::{Value, json};
use symbolon_protocol::analysis::JsonLayout;
use symbolon_protocol::{Admitted, ReplyData};
use symbolon_rdf::oxrdf::{NamedNode, NamedNodeRef, TermRef};
use symbolon_rdf::vocab::{owl, rdfs, xsd};
use symbolon_rdf::{Graph, Limits, Reader, Syntax};

use super::{Adapter, Input, InputKind, Interpretation, graph};
use crate::model::short;
use crate::{CallError, CallErrorKind, Contract, ModelError};
use context::Context;

/// Input types whose instances are given by name, not described by a graph.
const NAMED_TYPES: [NamedNodeRef<'static>; 6] =
    [rdfs::RESOURCE, rdfs::CLASS, owl::CLASS, owl::THING, owl::NAMED_INDIVIDUAL, xsd::ANY_URI];

/// The subject and predicate of the triples that lead to a result's outermost objects.
const OUTERMOST: NamedNodeRef<'static> = NamedNodeRef::new_unchecked("urn:symbolon:outermost");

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

    fn write(
        &self,
        graph: &Graph,
        layout: &JsonLayout,
        limits: &Limits,
    ) -> Result<Value, CallError> {
        tree::write(graph, layout, &self.context, self.input_type.as_ref(), limits)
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
            InputKind::Graph => self.write(input.graph()?, &JsonLayout::default(), limits),
        }
    }

    fn encode_request(&self, request: &Admitted, limits: &Limits) -> Result<Value, CallError> {
        let layout = JsonLayout::of(request, limits)
            .map_err(|limit| CallError::new(CallErrorKind::Limit, limit))?;
        self.write(request.graph(), &layout, limits)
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
        repeats::check(&result, &self.context)?;
        let (context, link) = (self.context.json(), OUTERMOST.as_str());
        let document = json!({ "@context": context, "@id": link, link: objects }).to_string();
        // The standard's 16 digits would spell 9.95 as 9.949999999999999, and round some doubles.
        let read =
            Reader::data(limits).with_legacy_literals().read(document.as_bytes(), Syntax::JsonLd);
        let read = read.map_err(graph::unreadable)?;
        let outermost: Vec<_> =
            read.graph.objects_of(OUTERMOST, OUTERMOST).map(TermRef::into_owned).collect();
        let stated: Graph = read.graph.iter().filter(|it| it.predicate != OUTERMOST).collect();
        let related: Vec<_> = stated.triples_of(self.relation.as_ref()).collect();
        let mut values: Vec<_> = related.iter().filter_map(|triple| iri(triple.object)).collect();
        values.sort();
        values.dedup();
        let names: Vec<_> = values.iter().map(NamedNode::as_str).collect();
        let mut interpretation = Interpretation::new(graph::reply(&stated))
            .with_field("values", names)
            .with_field("tripleCount", stated.len())
            .with_field("graph", symbolon_rdf::write::expanded_json_ld_value(&stated));
        let reply = &mut interpretation.reply;
        reply.values = values;
        reply.warnings.extend(read.warnings.iter().map(ToString::to_string));
        if related.is_empty() {
            reply.warnings.push(format!("the result states no {}", short(&self.relation)));
        }
        let data = ReplyData::new(stated).untyped();
        let data = match outermost.first() {
            Some(only) if result.is_object() => data.about(only.clone()),
            _ => data.listing(outermost),
        };
        reply.data = Some(data.into());
        Ok(interpretation)
    }
}

fn iri(term: TermRef<'_>) -> Option<NamedNode> {
    match term {
        TermRef::NamedNode(iri) => Some(iri.into_owned()),
        _ => None,
    }
}
