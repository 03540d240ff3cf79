//! Protocol Documents, and their gate.

use pyo3::prelude::*;
use serde::Deserialize;
use serde_json::Value;
use symbolon::internal::{Open, default_action, explain_protocol};
use symbolon_protocol::json::{JsonProtocol, SchemaError};
use symbolon_protocol::{GateError, PinnedProtocol, ProtocolError, analysis, iri};
use symbolon_rdf::{Digest, Limit, Limits};
use symbolon_runtime::client::ClientError;

use crate::document::Document;
use crate::error::{Error, Result, to_json};

#[pyclass(frozen, module = "symbolon._native")]
pub struct Protocol(pub PinnedProtocol);

#[derive(Deserialize)]
struct Schemas {
    id: String,
    action_type: Option<String>,
    request: Value,
    response: Option<Value>,
    skill: Option<String>,
    name: Option<String>,
    description: Option<String>,
    version: Option<String>,
    allow_unchecked: bool,
}

impl Schemas {
    fn builder(self) -> Result<JsonProtocol<'static>> {
        let id = iri(&self.id).map_err(Error::input)?;
        let action = match &self.action_type {
            Some(given) => iri(given).map_err(Error::input)?,
            None => default_action(&id)?,
        };
        let mut builder = JsonProtocol::new(id, action, self.request);
        builder = self.response.into_iter().fold(builder, JsonProtocol::response_schema);
        builder = self.skill.into_iter().fold(builder, JsonProtocol::skill);
        builder = self.name.into_iter().fold(builder, JsonProtocol::name);
        builder = self.description.into_iter().fold(builder, JsonProtocol::description);
        builder = self.version.into_iter().fold(builder, JsonProtocol::version);
        Ok(if self.allow_unchecked { builder.allow_unchecked() } else { builder })
    }
}

#[pymethods]
impl Protocol {
    #[new]
    fn new(py: Python<'_>, document: Document, pin: Option<&str>) -> Result<Self> {
        py.detach(|| {
            let limits = Limits::peer();
            let source = document.input()?.open(&limits, Limit::ProtocolBytes)?;
            let (bytes, syntax) = (source.bytes(), source.syntax(None));
            let loaded = match pin.map(str::parse::<Digest>).transpose().map_err(Error::input)? {
                Some(pin) => PinnedProtocol::verify(bytes, syntax, &pin, &limits),
                None => PinnedProtocol::load(bytes, syntax, &limits),
            };
            loaded.map(Self).map_err(|error| match error {
                ProtocolError::PinMismatch { .. } => ClientError::from(error).into(),
                _ => explain_protocol(&source, &error).into(),
            })
        })
    }

    #[staticmethod]
    fn from_json_schema(py: Python<'_>, schemas: &str) -> Result<Self> {
        py.detach(|| {
            let schemas: Schemas = serde_json::from_str(schemas).map_err(Error::input)?;
            schemas.builder()?.build().map(Self).map_err(|error| match &error {
                SchemaError::Protocol(cause) if cause.is_limit() => Error::undecided(error),
                SchemaError::Unchecked(_) => Error::input(format!(
                    "{error}\nto go on without those checks, pass allow_unchecked=True"
                )),
                _ => Error::input(error),
            })
        })
    }

    fn hash(&self) -> String {
        self.0.hash().to_string()
    }

    fn id(&self) -> Option<&str> {
        self.0.id().map(|id| id.as_str())
    }

    fn name(&self) -> Option<&str> {
        self.0.name()
    }

    fn description(&self) -> Option<&str> {
        self.0.description()
    }

    fn skill(&self) -> Option<&str> {
        self.0.skill()
    }

    fn unchecked(&self) -> Vec<String> {
        self.0.unchecked().to_vec()
    }

    fn turtle(&self, py: Python<'_>) -> String {
        py.detach(|| self.0.to_turtle())
    }

    fn request_schema(&self, py: Python<'_>) -> Result<String> {
        py.detach(|| to_json(&self.0.request_schema(&Limits::local()).map_err(Error::undecided)?))
    }

    fn response_schema(&self, py: Python<'_>) -> Result<String> {
        py.detach(|| to_json(&self.0.response_schema(&Limits::local()).map_err(Error::undecided)?))
    }

    fn diff(&self, py: Python<'_>, new: &Self) -> Result<String> {
        py.detach(|| to_json(&analysis::diff(&self.0, &new.0, &Limits::local())))
    }

    fn check_json(&self, py: Python<'_>, json: &str, is_reply: bool) -> Result<()> {
        let limits = Limits::peer();
        if is_reply && !(self.0.is_from_json_schema() && self.0.has_response_shapes()) {
            return Err(Error::input("a reply in JSON needs a protocol with a response schema"));
        }
        Ok(py.detach(|| match is_reply {
            true => self.0.check_result(Some(("application/json", json.as_bytes())), &limits),
            false => self.0.admit_json(json, &limits).map(drop),
        })?)
    }

    fn check_rdf(&self, py: Python<'_>, message: Document, is_reply: bool) -> Result<()> {
        py.detach(|| {
            let limits = Limits::peer();
            let source = message.input()?.open(&limits, Limit::MessageBytes)?;
            let (bytes, syntax) = (source.bytes(), source.syntax(None));
            let verdict = match is_reply {
                true => self.0.admit_reply(bytes, syntax, &limits).map(drop),
                false => self.0.admit(bytes, syntax, &limits).map(drop),
            };
            verdict.map_err(|error| match error {
                GateError::Unreadable(error) => source.explain(&error).into(),
                _ => error.into(),
            })
        })
    }
}
