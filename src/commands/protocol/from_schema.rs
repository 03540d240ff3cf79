//! `symbolon protocol new --json-schema`.

use std::path::{Path, PathBuf};

use serde_json::Value;
use symbolon_protocol::json::{Dialect, JsonProtocol, SchemaError};
use symbolon_protocol::{PinnedProtocol, iri};
use symbolon_rdf::oxrdf::NamedNode;
use symbolon_rdf::{Limit, Limits, text};

use super::shapes;
use crate::failure::Failure;
use crate::input::Source;
use crate::output;

#[derive(clap::Args)]
#[group(id = "schemas")]
pub struct SchemaArgs {
    /// A JSON Schema for the requests
    #[arg(long, value_name = "FILE", conflicts_with_all = [
        "root_class", "ontology", "verb", "prefix", "response_class", "response_shape",
    ])]
    json_schema: Option<PathBuf>,

    /// A JSON Schema for the replies
    #[arg(long, value_name = "FILE", requires = "json_schema")]
    response_json_schema: Option<PathBuf>,

    /// The name by which callers and rules know the action
    #[arg(long, value_name = "NAME", requires = "json_schema")]
    skill: Option<String>,

    /// The type of the action [default: the document's IRI, with the fragment `Action`]
    #[arg(long, value_name = "IRI", value_parser = iri, requires = "json_schema")]
    action_type: Option<NamedNode>,

    /// Read the schemas as OpenAPI 3.0 does, which ignores what stands beside a $ref
    #[arg(long, requires = "json_schema")]
    openapi_30: bool,
}

impl SchemaArgs {
    /// The document's builder, if there is a schema.
    pub fn builder(&self, id: &NamedNode) -> Result<Option<JsonProtocol<'static>>, Failure> {
        let Some(path) = &self.json_schema else { return Ok(None) };
        let action = self.action_type.clone().map_or_else(|| default_action(id), Ok)?;
        let mut builder = JsonProtocol::new(id.clone(), action, read(path)?);
        if let Some(path) = &self.response_json_schema {
            builder = builder.response_schema(read(path)?);
        }
        if self.openapi_30 {
            builder = builder.dialect(Dialect::OpenApi30);
        }
        Ok(Some(self.skill.iter().fold(builder, JsonProtocol::skill)))
    }
}

/// The type of a protocol's action, if it is given none.
pub fn default_action(id: &NamedNode) -> Result<NamedNode, Failure> {
    let joint = if id.as_str().contains('#') { '-' } else { '#' };
    iri(&format!("{}{joint}Action", id.as_str())).map_err(Failure::input)
}

pub fn build(builder: JsonProtocol<'_>, allows_unchecked: bool) -> Result<PinnedProtocol, Failure> {
    let builder = if allows_unchecked { builder.allow_unchecked() } else { builder };
    let protocol = builder.build().map_err(|error| match error {
        SchemaError::Protocol(error) => shapes::failure(error),
        SchemaError::Unchecked(_) => Failure::input(format!(
            "{error}\nto go on without those checks, and say so in the document, add --allow-unchecked"
        )),
        _ => Failure::input(error),
    })?;
    if !protocol.unchecked().is_empty() {
        let keywords = protocol.unchecked().join(", ");
        output::note(format_args!("warning: left unchecked: {}", text::printable_line(&keywords)));
    }
    Ok(protocol)
}

fn read(path: &Path) -> Result<Value, Failure> {
    let source = Source::open(path, &Limits::peer(), Limit::DataBytes)?;
    serde_json::from_str(&source.text()?)
        .map_err(|error| Failure::input(format!("{} is not JSON: {error}", source.name())))
}
