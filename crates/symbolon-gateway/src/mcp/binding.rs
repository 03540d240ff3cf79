//! The binding of a capability to one tool.

use std::sync::Arc;

use async_trait::async_trait;
use serde_json::value::RawValue;
use symbolon_agent::vocab::symbolon;
use symbolon_agent::{
    Attachment, Binding, Call, CallError, Contract, Deployment, Model, ModelError, Provenance,
    Replies, Reply, Traits,
};
use symbolon_rdf::Digest;
use symbolon_rdf::oxrdf::TermRef;

use super::{McpServer, result};

/// Calls a tool of an [`McpServer`], for as long as the server describes it as it was imported.
pub struct McpBinding {
    server: Arc<McpServer>,
    tool: String,
    digest: Digest,
    is_read_only: bool,
    provenance: Arc<Provenance>,
}

impl McpBinding {
    /// Reads the contract's `symbolon:McpAccessBinding` from the model.
    pub fn new(
        contract: &Contract,
        model: &Model,
        deployment: &Deployment,
        server: Arc<McpServer>,
    ) -> Result<Self, ModelError> {
        let node = &contract.operation.binding;
        let text = |property| match model.graph().objects_of(node, property).collect::<Vec<_>>()[..]
        {
            [TermRef::Literal(only)] => Ok(only.value()),
            _ => Err(ModelError::Invalid(format!("{node} needs one string as its {property}"))),
        };
        let digest = text(symbolon::TOOL_DIGEST)?.parse().map_err(|error| {
            ModelError::Invalid(format!("the symbolon:toolDigest of {node} is wrong: {error}"))
        })?;
        Ok(Self {
            server,
            tool: text(symbolon::TOOL_NAME)?.to_owned(),
            digest,
            is_read_only: contract.operation.capability.read_only,
            provenance: Arc::new(Provenance::of(contract, deployment)),
        })
    }

    fn arguments<'a>(&self, call: &'a Call) -> Result<&'a RawValue, CallError> {
        let refuse = |why| CallError::unsupported(format!("The tool {} {why}.", self.tool));
        if call.attachment.is_some() {
            return Err(refuse("takes no attachment"));
        }
        let arguments = call.request.json().filter(|text| text.trim_start().starts_with('{'));
        let arguments = arguments.and_then(|text| serde_json::from_str(text).ok());
        arguments.ok_or_else(|| refuse("takes a JSON object, under a protocol from JSON Schema"))
    }
}

#[async_trait]
impl Binding for McpBinding {
    fn check(&self, call: &Call) -> Result<(), CallError> {
        self.arguments(call).map(drop)
    }

    async fn call(&self, call: &Call) -> Result<Replies, CallError> {
        let (name, arguments) = (&self.tool, self.arguments(call)?);
        if call.dry_run {
            let summary =
                format!("Would call the tool {name} with these arguments; nothing was sent.");
            let arguments = Attachment::new(arguments.get().to_owned(), "application/json");
            return Ok(Reply::new(summary).with_attachment(arguments).into());
        }
        let (tool, answer) = self.server.call(name, &self.digest, arguments).await?;
        result::reply(&tool, &answer).map(Replies::from)
    }

    fn provenance(&self) -> Arc<Provenance> {
        self.provenance.clone()
    }

    fn traits(&self) -> Traits {
        if self.is_read_only { Traits::default().read_only() } else { Traits::default() }
    }
}
