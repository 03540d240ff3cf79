//! Reading a service's response, and checking that it answers the request that was sent.

use bytes::Bytes;
use http::header::LOCATION;
use http::{Method, Response, StatusCode};
use serde_json::{Map, Value};
use symbolon_rdf::oxrdf::NamedNode;
use symbolon_rdf::{Limit, Limits, text};
use symbolon_shacl::Warning;

use super::HttpBinding;
use super::unique_keys::{self, Unread};
use crate::adapter::{JSON, RDF_GRAPH};
use crate::{CallError, CallErrorKind as Kind, Contract, Effect, HttpAccess, Interpretation};

/// The most bytes of a refusal's body that are passed on and stored.
const LONGEST_DETAILS: usize = 16 * 1024;

/// The JSON of a successful response, or `None` if its status is all that it says.
pub(super) fn body(
    response: &Response<Bytes>,
    binding: &HttpBinding,
) -> Result<Option<Value>, CallError> {
    let (status, service, limits) = (response.status(), binding.service_name(), &binding.limits);
    let method = &binding.endpoint.access.method;
    let owes_body = status == StatusCode::OK && matches!(*method, Method::GET | Method::POST);
    let json = match owes_body || !response.body().is_empty() {
        true => parse(response.body(), limits).map(Some),
        false => Ok(None),
    };
    let json = json.map_err(|unread| match unread {
        Unread::Syntax(cause) => {
            CallError::bad_reply(format!("the reply from {service} is not usable JSON: {cause}"))
        }
        Unread::Limit(limit) => {
            CallError::new(Kind::Limit, format!("the reply from {service}: {limit}"))
                .with_effect(Effect::Ran)
        }
    });
    if status.is_success() {
        return json;
    }
    let json = json.ok().flatten();
    let error = failure(response, binding, json.as_ref().unwrap_or(&Value::Null));
    if !status.is_client_error() {
        return Err(error);
    }
    let error = error.with_status(status.as_u16());
    Err(details(response.body(), json).into_iter().fold(error, CallError::with_details))
}

/// A refusal's body as JSON, or else the start of its text.
fn details(body: &[u8], json: Option<Value>) -> Option<Value> {
    let start = body.get(..LONGEST_DETAILS).filter(|_| body.len() > LONGEST_DETAILS);
    match start {
        Some(start) => Some(format!("{}…", String::from_utf8_lossy(start)).into()),
        None if body.is_empty() => None,
        None => json.or_else(|| Some(String::from_utf8_lossy(body).into())),
    }
}

fn parse(bytes: &[u8], limits: &Limits) -> Result<Value, Unread> {
    limits.check(Limit::DataBytes, bytes.len()).map_err(Unread::Limit)?;
    let text = text::decode(bytes).map_err(|error| Unread::Syntax(error.to_string()))?;
    unique_keys::parse(&text, limits)
}

fn failure(response: &Response<Bytes>, binding: &HttpBinding, json: &Value) -> CallError {
    let (status, service) = (response.status(), binding.service_name());
    let code = json.get("error").and_then(Value::as_str);
    let kind = match (status.as_u16(), code) {
        (409, _) => Kind::Conflict,
        // It is the agent's own key that is refused, which no caller can mend.
        (401, _) if binding.secret.is_some() => Kind::Upstream,
        // Only a Knowledge Service gives its statuses and codes the meanings below.
        (400..500, _) if binding.contract.adapter.key == JSON => Kind::Rejected,
        (413 | 429, _) | (422, Some("limit")) => Kind::Limit,
        // The fault is in the deployment, not in the request.
        (404, None | Some("not-found"))
        | (422, Some("inconsistent-ontology" | "validation-failed" | "rule-failed")) => {
            Kind::Upstream
        }
        (400..500, _) => Kind::Rejected,
        _ => Kind::Upstream,
    };
    let mut message = format!("{service} answered {status}");
    if status.is_redirection() {
        let location = response.headers().get(LOCATION).and_then(|value| value.to_str().ok());
        message += &format!(", to {:?}; redirects are not followed", location.unwrap_or_default());
    }
    let explanation = json.get("message").and_then(Value::as_str);
    message.extend(code.into_iter().chain(explanation).flat_map(|part| [": ", part]));
    message.extend(warnings(json.get("warnings")).map(|warning| format!("\nwarning: {warning}")));
    let effect = if status.is_client_error() { Effect::NotRun } else { Effect::Unknown };
    CallError::new(kind, message).with_effect(effect)
}

fn warnings(field: Option<&Value>) -> impl Iterator<Item = String> {
    let members = match field {
        None | Some(Value::Null) => &[],
        Some(Value::Array(members)) => members.as_slice(),
        Some(other) => std::slice::from_ref(other),
    };
    members.iter().map(|member| member.as_str().map_or_else(|| member.to_string(), str::to_owned))
}

/// A reply that has passed the continuity check.
pub(super) struct Envelope {
    result: Value,
    attested: bool,
    /// The members that the contract does not name.
    rest: Map<String, Value>,
}

impl Envelope {
    pub fn open(
        body: Option<Value>,
        contract: &Contract,
        access: &HttpAccess,
        sent: &Value,
    ) -> Result<Self, CallError> {
        let (is_empty, body) = (body.is_none(), body.unwrap_or_else(|| Map::new().into()));
        let operation = &contract.operation;
        let echoes = [
            ("capability", &access.capability_field, &operation.capability.iri),
            ("relation", &access.relation_field, expected_relation(contract, access, &body)),
        ];
        let attested = echoes.iter().all(|(_, field, _)| field.is_some());
        let is_bare = (is_empty || access.result_field.is_none())
            && echoes.iter().all(|(_, field, _)| field.is_none());
        let mut members = match body {
            result if is_bare => return Ok(Self { result, attested, rest: Map::new() }),
            Value::Object(members) => members,
            _ => return Err(CallError::bad_reply("the service's reply is not a JSON object")),
        };
        for (role, field, expected) in echoes {
            if let Some(field) = field {
                let found = members.remove(field).ok_or_else(|| {
                    discontinuity(format!("does not name its {role} in the field {field:?}"))
                })?;
                same(role, &found, &expected.as_str().into())?;
            }
        }
        let result = match &access.result_field {
            Some(field) => members.remove(field).ok_or_else(|| {
                CallError::bad_reply(format!("the service's reply has no field {field:?}"))
            })?,
            None => std::mem::take(&mut members).into(),
        };
        if !attested {
            // To a service that knows nothing of contracts, the other names mean something else.
            members.clear();
        }
        let (service, operation) =
            (operation.service.as_str().into(), operation.iri.as_str().into());
        for (role, expected) in [("service", &service), ("operation", &operation), ("input", sent)]
        {
            if let Some(found) = members.get(role).filter(|found| !found.is_null()) {
                same(role, found, expected)?;
            }
        }
        Ok(Self { result, attested, rest: members })
    }

    /// Decodes the result, and adds what the service said beside it.
    pub fn interpret(
        self,
        decode: impl FnOnce(Value) -> Result<Interpretation, CallError>,
    ) -> Result<Interpretation, CallError> {
        // Whatever an adapter says, the service has acted by now.
        let mut found = decode(self.result).map_err(|error| error.with_effect(Effect::Ran))?;
        found.reply.attested = self.attested;
        found.reply.warnings.extend(warnings(self.rest.get("warnings")));
        if let Some(count) = self.rest.get("focusNodes").and_then(Value::as_u64) {
            let unchecked = (count == 0).then(|| Warning::NoFocusNodes.to_string());
            let warnings = &mut found.reply.warnings;
            warnings.extend(unchecked.filter(|warning| !warnings.contains(warning)));
            found = found.with_field("focusNodes", count);
        }
        Ok(found)
    }
}

/// A mapping produces several relations in one graph, and its reply may name any of them.
fn expected_relation<'a>(
    contract: &'a Contract,
    access: &HttpAccess,
    body: &Value,
) -> &'a NamedNode {
    let field = access.relation_field.as_ref().filter(|_| contract.adapter.key == RDF_GRAPH);
    let named = field.and_then(|field| body.get(field)?.as_str());
    let relations = &contract.operation.capability.relations;
    relations.iter().find(|relation| Some(relation.as_str()) == named).unwrap_or(&contract.relation)
}

fn same(role: &str, found: &Value, expected: &Value) -> Result<(), CallError> {
    match expected {
        _ if found == expected => Ok(()),
        Value::String(_) => Err(discontinuity(format!("names the {role} {found}, not {expected}"))),
        _ => Err(discontinuity(format!("names another {role} than the one that was sent"))),
    }
}

fn discontinuity(fault: String) -> CallError {
    CallError::new(Kind::Continuity, format!("semantic continuity is broken: the reply {fault}"))
        .with_effect(Effect::Ran)
}
