//! A rule's `when`: a JSON Schema or SHACL shapes that the request must also pass.

use std::path::Path;
use std::sync::Arc;

use serde_json::Value;
use symbolon_protocol::json::JsonProtocol;
use symbolon_protocol::vocab::a2a as intents;
use symbolon_protocol::{Admitted, GateError, PinnedProtocol};
use symbolon_rdf::oxrdf::{NamedNode, NamedNodeRef};
use symbolon_rdf::{Digest, Limits, Reader, Syntax};
use symbolon_shacl::{Compiler, Shapes, Target};

use super::keywords;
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
    /// Judges the request's JSON, whichever syntax it came in.
    Schema(PinnedProtocol),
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
            None => Test::Shapes(compile_shapes(text, path, routes)?),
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
    schema: &PinnedProtocol,
    request: &Admitted,
    limits: &Limits,
) -> Result<(), GateError> {
    schema.admit_json(&request.to_json(limits)?, limits).map(drop)
}

impl From<GateError> for Unmet {
    fn from(error: GateError) -> Self {
        match error {
            GateError::Json(violations) => Self::Fails(violations.to_string()),
            other => Self::Unchecked(other.to_string()),
        }
    }
}

fn compile_schema(schema: Value, routes: &[Arc<Route>]) -> Result<PinnedProtocol, String> {
    keywords::check_known(&schema)?;
    let requests = routes.iter().map(|route| route.preferred.request_schema(&Limits::local()));
    let requests = requests.collect::<Result<Vec<_>, _>>().map_err(|error| error.to_string())?;
    keywords::check_properties(&schema, &requests)?;
    let id = NamedNode::new_unchecked(SCHEMA_IRI);
    let action = NamedNode::new_unchecked([SCHEMA_IRI, ":Action"].concat());
    JsonProtocol::new(id, action, schema).build().map_err(|error| error.to_string())
}

fn compile_shapes(text: &str, path: &Path, routes: &[Arc<Route>]) -> Result<Shapes, String> {
    let (limits, bytes) = (Limits::local(), text.as_bytes());
    let document = Reader::data(&limits).read(bytes, Syntax::detect(Some(path), bytes));
    let document = document.map_err(|error| error.to_string())?;
    let shapes = Compiler::new(&limits).compile(&document.graph).map_err(|it| it.to_string())?;
    let mut left_out = shapes.warnings().iter().map(ToString::to_string).chain(document.warnings);
    if let Some(warning) = left_out.next() {
        return Err(format!("it cannot be checked in full: {warning}"));
    }
    let active = shapes.iter().map(|(_, shape)| shape).filter(|shape| !shape.is_deactivated());
    let targeted: Vec<_> = active.filter(|shape| !shape.targets().is_empty()).collect();
    let selects_in =
        |targets: &[Target], route: &Route| targets.iter().any(|it| may_select(it, route));
    if let Some(route) =
        routes.iter().find(|route| !targeted.iter().any(|shape| selects_in(shape.targets(), route)))
    {
        return Err(format!(
            "its shapes target nothing in a request for `{}`, so they would always pass; \
             target the class {}",
            route.name, route.request_type
        ));
    }
    let idle = targeted
        .iter()
        .find(|shape| !routes.iter().any(|route| selects_in(shape.targets(), route)));
    match idle.map(|shape| shape.node().to_string()).filter(|_| !routes.is_empty()) {
        Some(shape) => {
            Err(format!("{shape} targets nothing in a request, so it would always pass"))
        }
        None => Ok(shapes.clone()),
    }
}

/// A request has only the classes and properties that its protocol speaks of. `sh:targetNode`
/// selects its node whether or not the request has it, so it does not count.
fn may_select(target: &Target, route: &Route) -> bool {
    let is_mentioned = |iri: NamedNodeRef<'_>| route.preferred.graph().id(iri).is_some();
    match target {
        Target::Class(class) => {
            let class = class.term().as_ref();
            route.request_type == class
                || route.action.is_some() && class == intents::INTENT
                || is_mentioned(class) && !route.preferred.route_types().any(|it| it == class)
        }
        Target::SubjectsOf(property) | Target::ObjectsOf(property) => {
            is_mentioned(property.term().as_ref())
        }
        _ => false,
    }
}
