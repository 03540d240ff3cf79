//! The binding of a contract to a Knowledge Service over HTTP.

mod input;
mod large_graph;
mod request;
mod response;
mod secret;
mod unique_keys;

use std::sync::Arc;

use async_trait::async_trait;
use serde_json::Value;
use symbolon_rdf::{Graph, Limits};

use crate::adapter::JSON;
use crate::{
    Adapter, Adapters, Binding, Call, CallError, Contract, Deployment, Input, InputKind,
    Interpretation, ModelError, Provenance, Replies, Reply, Transport,
};
use input::Source;
use large_graph::Payload;
use request::Endpoint;
pub use secret::Secret;

/// The most characters of an error or a warning, which may quote a service at any length.
const LONGEST_MESSAGE: usize = 1_000;

/// A contract, its adapter and a deployment, ready to be called. The crate's own documentation has
/// an example.
pub struct HttpBinding {
    contract: Contract,
    deployment: Deployment,
    endpoint: Endpoint,
    secret: Option<Secret>,
    adapter: Box<dyn Adapter>,
    transport: Arc<dyn Transport>,
    limits: Limits,
    provenance: Arc<Provenance>,
}

impl HttpBinding {
    /// Checks that the contract can be carried out, and reads the deployment's secret, if it names
    /// one, from the environment.
    pub fn new(
        contract: Contract,
        deployment: Deployment,
        adapters: &Adapters,
        transport: Arc<dyn Transport>,
    ) -> Result<Self, ModelError> {
        let (endpoint, adapter) = parts(&contract, &deployment, adapters)?;
        Ok(Self {
            adapter,
            secret: deployment.secret.as_ref().map(Secret::from_environment).transpose()?,
            provenance: Arc::new(Provenance::of(&contract, &deployment)),
            limits: Limits::peer(),
            contract,
            deployment,
            endpoint,
            transport,
        })
    }

    /// Finds what [`HttpBinding::new`] would refuse, but for a secret that is not set.
    pub(crate) fn check_contract(
        contract: &Contract,
        deployment: &Deployment,
        adapters: &Adapters,
    ) -> Result<(), ModelError> {
        parts(contract, deployment, adapters).map(drop)
    }

    /// Sets the limits on attachments and replies, in place of [`Limits::peer`].
    #[must_use]
    pub fn with_limits(mut self, limits: Limits) -> Self {
        self.limits = limits;
        self
    }

    /// The contract.
    pub fn contract(&self) -> &Contract {
        &self.contract
    }

    /// The deployment.
    pub fn deployment(&self) -> &Deployment {
        &self.deployment
    }

    /// The deployment's base URL with the binding's path.
    pub fn endpoint(&self) -> &str {
        &self.endpoint.name
    }

    /// What [`HttpBinding::invoke`] is to be given.
    pub fn takes(&self) -> InputKind {
        self.adapter.takes()
    }

    /// Sends one request, checks that the reply answers it, and interprets the result.
    pub async fn invoke(&self, input: Input<'_>) -> Result<Interpretation, CallError> {
        self.send(input, self.encode(input, None)).await
    }

    /// `shared` is the input's graph, if that has an owner already.
    fn encode(&self, input: Input<'_>, shared: Option<&Arc<Graph>>) -> Result<Payload, CallError> {
        if let Input::Graph(graph) = input
            && let Some(payload) =
                self.large_graph(graph, || shared.cloned().unwrap_or_else(|| graph.clone().into()))?
        {
            return Ok(payload);
        }
        self.adapter.encode(input, &self.limits).map(Payload::Json)
    }

    async fn send(
        &self,
        input: Input<'_>,
        encoded: Result<Payload, CallError>,
    ) -> Result<Interpretation, CallError> {
        let exchange = async { self.exchange(encoded?).await };
        let mut interpretation = exchange.await.map_err(|error| self.presentable_error(&error))?;
        for warning in &mut interpretation.reply.warnings {
            *warning = self.presentable(std::mem::take(warning));
        }
        interpretation.reply.warnings.extend(input::base_warning(input));
        Ok(interpretation)
    }

    async fn exchange(&self, payload: Payload) -> Result<Interpretation, CallError> {
        let mut request = self.request(&payload)?;
        if let Some(secret) = &self.secret {
            secret.add_to(request.headers_mut());
        }
        let mut response = self.transport.send(request).await?;
        if let Some(secret) = &self.secret {
            secret.hide_in_body(response.body_mut());
        }
        let body = response::body(&response, self)?;
        let sent = match payload {
            Payload::Json(json) => json,
            // Only a service that repeats its input needs it as values.
            Payload::Written(json) if body.as_ref().is_some_and(|it| it.get("input").is_some()) => {
                unique_keys::parse(json.get(), &self.limits).unwrap_or_default()
            }
            _ => Value::Null,
        };
        let envelope =
            response::Envelope::open(body, &self.contract, &self.endpoint.access, &sent)?;
        envelope.interpret(|result| self.adapter.decode(result, &self.limits))
    }

    /// What errors call the service. A hosted one's URL is internal, and would mislead a caller.
    fn service_name(&self) -> &str {
        if self.deployment.hosted {
            self.contract.operation.service.as_str()
        } else {
            self.endpoint()
        }
    }

    fn rehearse(&self, encoded: &Payload) -> Result<Reply, CallError> {
        let request = self.request(encoded)?;
        let (method, service) = (request.method(), &self.contract.operation.service);
        Ok(Reply::new(format!("Would send a {method} request to {service}; nothing was sent.")))
    }

    fn presentable_error(&self, error: &CallError) -> CallError {
        let shown = CallError::new(error.kind(), self.presentable(error.to_string()));
        let shown = error.status().into_iter().fold(shown, CallError::with_status);
        let details = error.details().map(|details| match &self.secret {
            Some(secret) => secret.hide_in_json(details),
            None => details.clone(),
        });
        details.into_iter().fold(shown, CallError::with_details).with_effect(error.effect())
    }

    fn presentable(&self, mut text: String) -> String {
        if let Some(secret) = &self.secret {
            text = secret.hide_in(&text);
        }
        if let Some((end, _)) = text.char_indices().nth(LONGEST_MESSAGE) {
            text.replace_range(end.., "…");
        }
        text
    }

    fn source<'a>(&self, call: &'a Call) -> Result<Source<'a>, CallError> {
        Source::of(call, &self.contract.operation.capability, self.takes())
    }
}

fn parts(
    contract: &Contract,
    deployment: &Deployment,
    adapters: &Adapters,
) -> Result<(Endpoint, Box<dyn Adapter>), ModelError> {
    let endpoint = Endpoint::new(&contract.operation, deployment)?;
    if endpoint.access.json_context.is_some() && contract.adapter.key != JSON {
        return Err(ModelError::Invalid(format!(
            "{} has a symbolon:jsonContext, which is for the json adapter, not for {:?}",
            contract.operation.binding, contract.adapter.key
        )));
    }
    Ok((endpoint, adapters.make(contract)?))
}

#[async_trait]
impl Binding for HttpBinding {
    fn check(&self, call: &Call) -> Result<(), CallError> {
        self.source(call).map(drop)
    }

    async fn call(&self, call: &Call) -> Result<Replies, CallError> {
        let attached;
        let (input, encoded, warnings) = match self.source(call)? {
            Source::Target(target) => {
                (Input::Iri(target), self.encode(Input::Iri(target), None), Vec::new())
            }
            Source::Request(request) => {
                let encoded = self.adapter.encode_request(request, &self.limits);
                (Input::Graph(request.graph()), encoded.map(Payload::Json), Vec::new())
            }
            Source::Attachment(attachment, syntax) => {
                let read = input::read(attachment, syntax, &self.limits)?;
                let warnings = read.warnings.iter().map(|text| format!("attachment: {text}"));
                attached = Arc::new(read.graph);
                let input = Input::Graph(&attached);
                (input, self.encode(input, Some(&attached)), warnings.collect())
            }
        };
        let mut reply = if call.dry_run {
            self.rehearse(&encoded?)?
        } else {
            self.send(input, encoded).await?.reply
        };
        reply.warnings.extend(warnings);
        Ok(reply.into())
    }

    fn traits(&self) -> crate::Traits {
        let is_read_only = self.contract.operation.capability.read_only;
        crate::Traits { is_read_only, ..crate::Traits::default() }
    }

    fn provenance(&self) -> Arc<Provenance> {
        self.provenance.clone()
    }
}
