//! The graph that a request carries as expanded JSON-LD.

use std::borrow::Cow;

use serde_json::Value;
use symbolon_rdf::{Graph, Limits, Reader, Syntax};

use crate::engine::Input;
use crate::refusal::Refusal;

/// Reads the request field as one graph, with named graphs merged into it.
pub(crate) fn read<'a>(input: Input<'a>, limits: &Limits) -> Result<Cow<'a, Graph>, Refusal> {
    let json = match input {
        Input::Graph(graph) => return Ok(Cow::Borrowed(graph)),
        Input::NoObject => return Err(Refusal::bad_request("request-must-be-json-object")),
        Input::Absent => "",
        Input::Member(member) => member.get(),
        Input::Parameter(text) => text.trim_start(),
    };
    if !json.starts_with(['{', '[']) {
        return Err(Refusal::bad_request("missing-jsonld-data"));
    }
    if has_context(json) {
        return Err(invalid("JSON-LD must be sent expanded, with no @context"));
    }
    let document = Reader::data(limits).read(json.as_bytes(), Syntax::JsonLd).map_err(|error| {
        if error.limit().is_some() { Refusal::limit(error) } else { invalid(error) }
    })?;
    // An answer about part of the data would pass for one about all of it.
    if let Some(dropped) = document.warnings.first() {
        return Err(invalid(dropped));
    }
    if document.graph.is_empty() {
        return Err(invalid("the graph is empty"));
    }
    Ok(Cow::Owned(document.graph))
}

fn invalid(cause: impl std::fmt::Display) -> Refusal {
    Refusal::unprocessable("invalid-rdf-input", cause)
}

fn has_context(json: &str) -> bool {
    fn within(value: &Value) -> bool {
        match value {
            // What `@value` holds is a literal, even if it is JSON with a context.
            Value::Object(members) => members
                .iter()
                .any(|(key, value)| key == "@context" || (key != "@value" && within(value))),
            Value::Array(items) => items.iter().any(within),
            _ => false,
        }
    }
    // Most requests need no second parse. serde_json bounds the depth of those that do.
    let may_have = json.contains("@context") || json.contains("\\u");
    may_have && serde_json::from_str(json).is_ok_and(|value| within(&value))
}
