//! One operation on the wire: the request's field in, the contract's envelope out.

use std::collections::BTreeMap;
use std::sync::Arc;

use axum::Json;
use axum::http::Method;
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use symbolon_agent::Operation;
use symbolon_rdf::Graph;

use crate::StartError;
use crate::engine::{Answer, Engine, Input};
use crate::refusal::Refusal;

const MEDIA_TYPE: &str = "application/json";

/// An operation with its binding checked and its engine loaded.
pub(crate) struct Endpoint {
    pub operation: Operation,
    pub method: Method,
    pub path: String,
    pub engine: Arc<dyn Engine>,
    fields: Fields,
    relation: String,
}

struct Fields {
    request: String,
    result: String,
    relation: String,
    capability: String,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Member {
    Value(Value),
    Written(Box<RawValue>),
}

impl Endpoint {
    pub fn new(operation: Operation, engine: Arc<dyn Engine>) -> Result<Self, StartError> {
        let unusable = |cause: &str| StartError::Contract(format!("{} {cause}", operation.binding));
        let http = operation.access.http().ok_or_else(|| unusable("is no HTTP binding"))?;
        if http.method != Method::POST && http.method != Method::GET {
            return Err(unusable(&format!("asks for {}; GET and POST are served", http.method)));
        }
        if !http.media_type.eq_ignore_ascii_case(MEDIA_TYPE) {
            return Err(unusable(&format!("asks for {}; {MEDIA_TYPE} is served", http.media_type)));
        }
        let field = |value: &Option<String>, name: &str| {
            value.clone().ok_or_else(|| unusable(&format!("has no eska:{name}")))
        };
        let fields = Fields {
            request: field(&http.request_field, "requestField")?,
            result: field(&http.result_field, "resultField")?,
            relation: field(&http.relation_field, "relationField")?,
            capability: field(&http.capability_field, "capabilityField")?,
        };
        let Fields { result, relation, capability, .. } = &fields;
        if result == relation || result == capability || relation == capability {
            return Err(unusable("gives two fields of the reply one name"));
        }
        // A reply names one relation. Of several, agent and service both take the first by IRI.
        let relation = operation.capability.relations.first();
        Ok(Self {
            relation: relation.ok_or_else(|| unusable("produces no relation"))?.as_str().to_owned(),
            method: http.method.clone(),
            path: format!("/{}", http.path.trim_start_matches('/')),
            operation,
            engine,
            fields,
        })
    }

    /// The capability description.
    pub fn describe(&self) -> Value {
        let capability = &self.operation.capability;
        json!({
            "service": self.operation.service.as_str(),
            "capability": capability.iri.as_str(),
            "operation": self.operation.iri.as_str(),
            "method": self.method.as_str(),
            "path": self.path,
            "mediaType": MEDIA_TYPE,
            "inputType": capability.input_type.as_str(),
            "outputType": capability.output_type.as_str(),
            "relation": self.relation,
        })
    }

    /// Answers a POST's body or a GET's query, or the graph that was handed over in their place.
    pub fn respond(&self, content: &[u8], graph: Option<&Graph>) -> Response {
        let answer = if let Some(graph) = graph {
            self.answer(Input::Graph(graph))
        } else if self.method == Method::GET {
            self.answer_query(content)
        } else {
            self.answer_body(content)
        };
        let standing = self.engine.warnings();
        match answer {
            Ok(answer) => Json(self.envelope(answer)).into_response(),
            Err(refusal) if standing.is_empty() => refusal.into_response(),
            Err(refusal) => refusal.with("warnings", standing).into_response(),
        }
    }

    fn answer_query(&self, query: &[u8]) -> Result<Answer, Refusal> {
        let mut values = url::form_urlencoded::parse(query)
            .filter_map(|(name, value)| (name == self.fields.request).then_some(value));
        match (values.next(), values.next()) {
            (None, _) => self.answer(Input::Absent),
            (Some(value), None) => self.answer(Input::Parameter(&value)),
            _ => Err(Refusal::bad_request("repeated-parameter")),
        }
    }

    fn answer_body(&self, body: &[u8]) -> Result<Answer, Refusal> {
        // JSON between systems is UTF-8 (RFC 8259), so no other mark is looked for.
        let body = body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body).trim_ascii();
        let invalid = |_| Refusal::bad_request("invalid-json");
        match body.first() {
            None => self.answer(Input::Absent),
            Some(b'{') => {
                let members: BTreeMap<String, &RawValue> =
                    serde_json::from_slice(body).map_err(invalid)?;
                let member = members.get(&self.fields.request).copied();
                self.answer(member.map_or(Input::Absent, Input::Member))
            }
            Some(_) => {
                serde_json::from_slice::<&RawValue>(body).map_err(invalid)?;
                self.answer(Input::NoObject)
            }
        }
    }

    fn answer(&self, input: Input<'_>) -> Result<Answer, Refusal> {
        self.engine.answer(input, self.operation.capability.iri.as_ref())
    }

    fn envelope(&self, answer: Answer) -> BTreeMap<&str, Member> {
        let warnings = [self.engine.warnings(), &answer.warnings].concat();
        let text = |text: &str| Member::Value(text.into());
        let mut envelope = BTreeMap::from([
            ("service", text(self.operation.service.as_str())),
            ("operation", text(self.operation.iri.as_str())),
            ("semanticArtifact", text(self.engine.artifact())),
        ]);
        for (name, value) in answer.members {
            envelope.insert(name, Member::Value(value));
        }
        if !warnings.is_empty() {
            envelope.insert("warnings", Member::Value(warnings.into()));
        }
        // The contract's fields come last, so that they win over a standard member of the same name.
        envelope.insert(&self.fields.capability, text(self.operation.capability.iri.as_str()));
        envelope.insert(&self.fields.relation, text(&self.relation));
        envelope.insert(&self.fields.result, Member::Written(answer.result));
        envelope
    }
}
