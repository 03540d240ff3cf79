//! Calling an imported operation.

mod body;
mod form;
mod multipart;
mod oauth;
mod path;
mod request;
mod response;
mod secrets;
mod service;
mod style;
mod value;

use std::sync::Arc;

use async_trait::async_trait;
use http::{Method, StatusCode};
use symbolon_agent::{
    Binding, Call, CallError, Contract, ModelError, Provenance, Replies, Reply, Traits,
};

use super::access::Access;
use super::triples;
use request::Prepared;
pub use service::Service;

/// An operation of an OpenAPI document at one deployment, ready to be called.
pub struct OpenApiBinding {
    service: Arc<Service>,
    method: Method,
    path: String,
    access: Access,
    is_read_only: bool,
    provenance: Arc<Provenance>,
}

impl OpenApiBinding {
    /// Reads the contract's `symbolon:OpenApiAccessBinding` from the service's model.
    pub fn new(contract: &Contract, service: Arc<Service>) -> Result<Self, ModelError> {
        let operation = &contract.operation;
        let invalid = |fault: &str| ModelError::Invalid(format!("{} {fault}", operation.binding));
        let symbolon_agent::Access::OpenApi(route) = &operation.access else {
            return Err(invalid("is not a symbolon:OpenApiAccessBinding"));
        };
        let access = triples::read(service.model.graph(), operation.binding.as_ref().into());
        Ok(Self {
            access: access.map_err(|fault| invalid(&format!("cannot be read: {fault}")))?,
            method: route.method.clone(),
            path: format!("/{}", route.path.trim_start_matches('/')),
            is_read_only: operation.capability.read_only,
            provenance: Arc::new(Provenance::of(contract, &service.deployment)),
            service,
        })
    }

    async fn exchange(&self, call: &Call, prepared: &Prepared) -> Result<Reply, CallError> {
        let Service { secrets, transport, .. } = &*self.service;
        let chosen = secrets.choose(&self.access.security);
        let mut may_renew = true;
        loop {
            let proof = chosen.prove(transport.as_ref()).await?;
            let response = transport.send(prepared.to_request(&self.method, &proof)?).await?;
            // A 401 means that nothing ran, so a token that the service has dropped is renewed once.
            if response.status() == StatusCode::UNAUTHORIZED
                && chosen.forget(&proof).await
                && std::mem::take(&mut may_renew)
            {
                continue;
            }
            return self.interpret(call, response, &proof, &chosen.unset);
        }
    }
}

#[async_trait]
impl Binding for OpenApiBinding {
    fn check(&self, call: &Call) -> Result<(), CallError> {
        self.prepare(call).map(drop)
    }

    async fn call(&self, call: &Call) -> Result<Replies, CallError> {
        let prepared = self.prepare(call)?;
        let mut reply = if call.dry_run {
            prepared.describe(&self.method)
        } else {
            self.exchange(call, &prepared).await?
        };
        reply.warnings.extend(prepared.warnings);
        Ok(reply.into())
    }

    fn provenance(&self) -> Arc<Provenance> {
        self.provenance.clone()
    }

    fn traits(&self) -> Traits {
        if self.is_read_only { Traits::default().read_only() } else { Traits::default() }
    }
}

/// The start of a text that may be of any length.
fn excerpt(text: &str, characters: usize) -> String {
    match text.char_indices().nth(characters) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
