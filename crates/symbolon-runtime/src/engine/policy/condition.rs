//! A rule's `when`: a JSON Schema or SHACL shapes that the request must also pass.

use std::path::Path;
use std::sync::Arc;

use serde_json::Value;
use symbolon_protocol::json::JsonProtocol;
use symbolon_protocol::{Admitted, GateError, PinnedProtocol};
use symbolon_rdf::oxrdf::NamedNode;
use symbolon_rdf::{Digest, Limits};
use symbolon_shacl::Shapes;

use super::{keywords, properties, shapes};
use crate::engine::Route;
use crate::engine::rule::When;

/// The IRI of a schema's protocol, which nobody is shown.
const SCHEMA_IRI: &str = "urn:symbolon:condition";

pub(super) struct Condition {
    pub name: String,
    pub digest: Digest,
    test: Test,
}

enum Test {
    /// Judges the request's JSON, whichever syntax it came in: as the schema is written, and with
    /// the types that its keywords imply. Both must hold, so those types can only narrow it.
    Schema([PinnedProtocol; 2]),
    Shapes(Shapes),
}

/// Why a request does not meet a condition.
pub(super) enum Unmet {
    Fails(String),
    /// There is no verdict, as when a limit is reached.
    Unchecked(String),
}

impl Condition {
    /// Refuses a condition that could not be checked in full on the requests of these routes.
    pub fn new(when: &When, routes: &[Arc<Route>]) -> Result<Self, String> {
        let name = when.name.clone();
        let text = when.content.as_deref().ok_or("it has not been read; use `Rule::when`")?;
        let path = Path::new(&name);
        let is_json = text.trim_start().starts_with('{')
            || path.extension().is_some_and(|end| end.eq_ignore_ascii_case("json"));
        let json = is_json.then(|| serde_json::from_str::<Value>(text)).transpose();
        let json = json.map_err(|error| format!("it is not JSON: {error}"))?;
        let is_rdf =
            |json: &Value| ["@context", "@graph", "@id"].iter().any(|it| json.get(it).is_some());
        let test = match json.filter(|json| !is_rdf(json)) {
            Some(schema) => Test::Schema(compile_schema(schema, routes)?),
            None => Test::Shapes(shapes::compile(text, path, routes)?),
        };
        Ok(Self { name, digest: Digest::of_bytes(text), test })
    }

    pub fn check(&self, request: &Admitted, route: &Route, limits: &Limits) -> Result<(), Unmet> {
        let shapes = match &self.test {
            Test::Schema(schema) => return Ok(check_json(schema, request, limits)?),
            Test::Shapes(shapes) => shapes,
        };
        let report = shapes.validate(request.graph(), limits).map_err(GateError::from)?;
        match report.results().first() {
            None if report.focus_nodes() > 0 => Ok(()),
            None => Err(Unmet::Fails("its shapes select nothing in the request".to_owned())),
            // A result may quote the value, and a denial is stored.
            Some(_) if route.takes_secrets => Err(Unmet::Fails("it breaks the shapes".to_owned())),
            Some(result) => Err(Unmet::Fails(result.message())),
        }
    }
}

fn check_json(
    schemas: &[PinnedProtocol],
    request: &Admitted,
    limits: &Limits,
) -> Result<(), GateError> {
    let json = request.to_json(limits)?;
    schemas.iter().try_for_each(|schema| schema.admit_json(&json, limits).map(drop))
}

impl From<GateError> for Unmet {
    fn from(error: GateError) -> Self {
        match error {
            GateError::Json(violations) => Self::Fails(violations.to_string()),
            other => Self::Unchecked(other.to_string()),
        }
    }
}

fn compile_schema(schema: Value, routes: &[Arc<Route>]) -> Result<[PinnedProtocol; 2], String> {
    keywords::check_known(&schema)?;
    let requests = routes.iter().map(|route| route.preferred.request_schema(&Limits::local()));
    let requests = requests.collect::<Result<Vec<_>, _>>().map_err(|error| error.to_string())?;
    let compile = |schema| {
        let id = NamedNode::new_unchecked(SCHEMA_IRI);
        let action = NamedNode::new_unchecked([SCHEMA_IRI, ":Action"].concat());
        JsonProtocol::new(id, action, schema).build().map_err(|error| error.to_string())
    };
    let fails = |part: &Value, value: &Value| {
        let verdict = |it: PinnedProtocol| it.admit_json(&value.to_string(), &Limits::local());
        matches!(compile(part.clone()).map(verdict), Ok(Err(GateError::Json(_))))
    };
    properties::check(&schema, &requests, &fails)?;
    let mut typed = schema.clone();
    keywords::imply_types(&mut typed);
    Ok([compile(schema)?, compile(typed)?])
}
