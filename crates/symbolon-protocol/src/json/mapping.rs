//! A protocol's messages as JSON, whether its shapes came from JSON Schema or were written by hand.

use serde_json::Value;
use symbolon_rdf::oxrdf::{BlankNode, Term};
use symbolon_rdf::vocab::rdf;
use symbolon_rdf::{Graph, GraphBuilder, IdTriple, Limit, LimitExceeded, Limits, media_type};
use symbolon_shacl::{Shapes, Validation};

use super::explain::explain;
use super::lift::lift;
use super::lower::lower;
use super::{Layout, Violation, Violations};
use crate::analysis::schema as forms;
use crate::vocab::{a2a, json};
use crate::{Admitted, AdmittedReply, GateError, IdBase, PinnedProtocol};

/// A reply is data, so the limit on its bytes scales the number of its values.
const REPLY_BYTES_PER_VALUE: usize = 16;

/// Whether a media type is JSON's own, or ends in `+json`.
pub fn is_json_type(media_type: &str) -> bool {
    let essence = media_type::essence(media_type);
    essence == "application/json" || essence.ends_with("+json")
}

impl PinnedProtocol {
    /// Whether its shapes were made from JSON Schema, so that its messages are any JSON, unchanged.
    pub fn is_from_json_schema(&self) -> bool {
        self.request_gate().json.is_some()
    }

    /// The JSON Schema of its requests, in draft 2020-12. The gate still decides.
    pub fn request_schema(&self, limits: &Limits) -> Result<Value, LimitExceeded> {
        match &self.request_gate().json {
            Some(layout) => Ok(layout.schema()),
            None => forms::request_schema(self, limits),
        }
    }

    /// The JSON Schema of its replies, if it says anything of them.
    pub fn response_schema(&self, limits: &Limits) -> Result<Option<Value>, LimitExceeded> {
        match &self.reply_gate().json {
            None if !self.is_from_json_schema() => forms::response_schema(self, limits),
            layout => Ok(layout.as_ref().map(Layout::schema)),
        }
    }

    /// Whether the schema of its requests marks anything `writeOnly`, or of the format `password`.
    pub fn takes_secrets(&self) -> bool {
        // The schema is written compactly, and a quote within a string would be escaped.
        let marks = [r#""writeOnly":true"#, r#""format":"password""#];
        let layout = self.request_gate().json.as_ref();
        layout.is_some_and(|layout| marks.iter().any(|mark| layout.schema.contains(mark)))
    }

    /// Whether a reply may hold no JSON, although it has a [schema](Self::response_schema).
    pub fn is_response_optional(&self) -> bool {
        self.reply_gate().json.as_ref().is_some_and(|layout| layout.is_optional)
    }

    /// [`admit`](Self::admit), for a request in plain JSON.
    pub fn admit_json(&self, text: &str, limits: &Limits) -> Result<Admitted, GateError> {
        limits.check(Limit::MessageBytes, text.len())?;
        let (Some(layout), [action]) = (&self.request_gate().json, self.actions()) else {
            return forms::admit_json(self, text, limits);
        };
        let mut graph = GraphBuilder::new();
        let value = lift(text, &layout.keys, &mut graph, limits.json_values, limits)?;
        let intent = IdBase::default().mint(&format!("{} {text}", self.hash()));
        let node = BlankNode::new_unchecked("action");
        graph.add(&intent, rdf::TYPE, a2a::INTENT).add(&intent, a2a::ACTION, &node);
        graph.add(&node, rdf::TYPE, action.type_iri()).add(&node, json::VALUE, &value);
        // Lifting has counted its values, each of which is a few triples.
        let mut limits = *limits;
        limits.message_triples = usize::MAX;
        self.admit_graph(graph.build(), &limits)
    }

    /// Checks the media type and bytes that travel beside a reply's envelope. Under a protocol
    /// from JSON Schema they are the result; any other protocol has no say in them.
    pub fn check_result(
        &self,
        content: Option<(&str, &[u8])>,
        limits: &Limits,
    ) -> Result<(), GateError> {
        let gate = self.reply_gate();
        let Some(layout) = &gate.json else { return Ok(()) };
        let Some((_, bytes)) = content.filter(|(media_type, _)| is_json_type(media_type)) else {
            let missing = Violations::new(vec![Violation::new("", "is missing")], None);
            return if layout.is_optional { Ok(()) } else { Err(missing.into()) };
        };
        limits.check(Limit::DataBytes, bytes.len())?;
        let text = str::from_utf8(bytes).map_err(|error| GateError::NotJson(error.to_string()))?;
        let most_values = limits.json_values.max(limits.data_bytes / REPLY_BYTES_PER_VALUE);
        let mut graph = GraphBuilder::new();
        let value = lift(text, &layout.keys, &mut graph, most_values, limits)?;
        graph.add(&BlankNode::new_unchecked("reply"), json::VALUE, &value);
        let graph = graph.build();
        let mut validation = gate.shapes.validation(&graph, limits);
        match layout.violations(&graph, &value, &gate.shapes, &mut validation, limits)? {
            Some(violations) => Err(Violations::new(violations, None).into()),
            None => Ok(()),
        }
    }
}

impl Admitted {
    /// The request as JSON, however it came. Under hand-written shapes, a triple that they do not
    /// name is given under its predicate's IRI.
    pub fn to_json(&self, limits: &Limits) -> Result<String, GateError> {
        match self.json() {
            Some(json) => Ok(json.to_owned()),
            None => Ok(forms::lower_request(self, limits)?),
        }
    }
}

impl AdmittedReply {
    /// The reply of a hand-written protocol as JSON, which fits its
    /// [schema](PinnedProtocol::response_schema). With no response shapes, it is `{"result": […]}`.
    pub fn to_json(&self, limits: &Limits) -> Result<String, GateError> {
        Ok(forms::lower_reply(self, &self.protocol, limits)?)
    }
}

impl Layout {
    /// A peer's schema that does not parse says nothing, and the shapes still do.
    fn schema(&self) -> Value {
        serde_json::from_str(&self.schema).unwrap_or_else(|_| Value::Object(Default::default()))
    }

    /// The JSON of an intent, given the triples that its reading left over. They must all be in it.
    pub(crate) fn arguments(
        &self,
        graph: &Graph,
        rest: &[IdTriple],
        limits: &Limits,
    ) -> Result<(Term, String), GateError> {
        let actions: Vec<_> = graph.triples_of(a2a::ACTION).map(|triple| triple.object).collect();
        let value =
            actions.first().and_then(|&action| graph.objects_of(action, json::VALUE).next());
        let missing = || GateError::NotLifted(format!("its action has no {}", json::VALUE));
        let (value, id) = value.and_then(|it| Some((it, graph.id(it)?))).ok_or_else(missing)?;
        let (text, triples) = lower(graph, id, &self.keys, limits)?;
        if triples + 1 != rest.len() {
            return Err(GateError::NotLifted("it has triples beside its one value".into()));
        }
        Ok((value.into_owned(), text))
    }

    /// Why a value of the graph does not conform, unless it does.
    pub(crate) fn violations(
        &self,
        graph: &Graph,
        value: &Term,
        shapes: &Shapes,
        validation: &mut Validation<'_>,
        limits: &Limits,
    ) -> Result<Option<Vec<Violation>>, GateError> {
        let value =
            graph.id(value).ok_or_else(|| GateError::Unchecked("it has no value".into()))?;
        let conforms = validation.conforms(value, self.shape)?;
        Ok((!conforms).then(|| explain((graph, value), (shapes, self.shape), validation, limits)))
    }
}
