//! One thing that an agent can do.

use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;
use symbolon_agent::{Attachment, Binding, Call, CallError, Replies, Reply};
use symbolon_protocol::{PinnedProtocol, ProtocolError};
use symbolon_rdf::Digest;
use symbolon_rdf::oxrdf::NamedNode;

use super::function::Function;

/// A binding, and the protocols under which it takes requests.
#[derive(Clone)]
#[must_use]
pub struct Capability {
    pub(super) protocols: Vec<PinnedProtocol>,
    pub(super) binding: Arc<dyn Binding>,
    pub(super) advisory: Vec<(Digest, PinnedProtocol)>,
    pub(super) replies_only_warn: bool,
    pub(super) read_only: bool,
    pub(crate) title: Option<String>,
    pub(crate) description: Option<String>,
    pub(crate) example_targets: Vec<NamedNode>,
    pub(crate) service: Option<NamedNode>,
}

impl Capability {
    /// Hands the requests that `protocol` admits to any [`Binding`], whose
    /// [traits](Binding::traits) say how it must be run.
    pub fn new(protocol: PinnedProtocol, binding: Arc<dyn Binding>) -> Self {
        Self {
            protocols: vec![protocol],
            binding,
            advisory: Vec::new(),
            replies_only_warn: false,
            read_only: false,
            title: None,
            description: None,
            example_targets: Vec::new(),
            service: None,
        }
    }

    /// Hands them to an async function, which returns a [`Reply`] or a
    /// stream of them. A request with an attachment is refused, and a dry run never reaches it.
    pub fn function<F, Fut, R>(protocol: PinnedProtocol, function: F) -> Self
    where
        F: Fn(Call) -> Fut + Send + Sync + 'static,
        Fut: Future<Output = Result<R, CallError>> + Send + 'static,
        R: Into<Replies> + 'static,
    {
        Self::new(protocol, Arc::new(Function::new(function, false)))
    }

    /// As [`function`](Self::function), for one that reads [`Call::attachment`].
    pub fn function_with_attachment<F, Fut, R>(protocol: PinnedProtocol, function: F) -> Self
    where
        F: Fn(Call) -> Fut + Send + Sync + 'static,
        Fut: Future<Output = Result<R, CallError>> + Send + 'static,
        R: Into<Replies> + 'static,
    {
        Self::new(protocol, Arc::new(Function::new(function, true)))
    }

    /// Hands the arguments of a protocol [from JSON Schema](symbolon_protocol::json::JsonProtocol)
    /// to an async function on serde types. Its result must pass the response schema.
    ///
    /// ```
    /// use serde::Deserialize;
    /// use serde_json::json;
    /// use symbolon_protocol::{iri, json::JsonProtocol};
    /// use symbolon_runtime::engine::Capability;
    ///
    /// #[derive(Deserialize)]
    /// struct Sum { terms: Vec<f64> }
    ///
    /// let schema = json!({ "required": ["terms"], "properties": { "terms": { "items": { "type": "number" } } } });
    /// let protocol = JsonProtocol::new(iri("urn:example:sum")?, iri("urn:example:Sum")?, schema).skill("sum").build()?;
    /// let sum = Capability::json(protocol, async |sum: Sum, _call| Ok(sum.terms.iter().sum::<f64>()));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn json<A, R, F, Fut>(protocol: PinnedProtocol, function: F) -> Self
    where
        A: DeserializeOwned,
        R: Serialize,
        F: Fn(A, Call) -> Fut + Send + Sync + 'static,
        Fut: Future<Output = Result<R, CallError>> + Send + 'static,
    {
        Self::function(protocol, move |call| {
            let result = arguments(&call).map(|arguments| function(arguments, call));
            async move {
                let json = serde_json::to_vec(&result?.await?).map_err(CallError::bad_reply)?;
                Ok(Reply::new("It was carried out.")
                    .with_attachment(Attachment::new(json, "application/json")))
            }
        })
    }

    /// Takes requests under a further protocol, such as an older version. The first is preferred.
    pub fn also(mut self, protocol: PinnedProtocol) -> Self {
        self.protocols.push(protocol);
        self
    }

    /// Promises that it changes nothing, so that it may be carried out from words.
    pub fn read_only(mut self) -> Self {
        self.read_only = true;
        self
    }

    /// Serves the protocols without their response shapes if one is this, so that no pin promises
    /// what is not enforced. Those shapes then only warn.
    pub(crate) fn loosen_replies(&mut self, of: &PinnedProtocol) -> Result<(), ProtocolError> {
        if self.protocols.contains(of) {
            self.replies_only_warn = true;
            for protocol in self.protocols.iter_mut().filter(|it| it.has_response_shapes()) {
                let loose = protocol.without_response_shapes()?;
                self.advisory.push((*loose.hash(), std::mem::replace(protocol, loose)));
            }
        }
        Ok(())
    }
}

fn arguments<A: DeserializeOwned>(call: &Call) -> Result<A, CallError> {
    let json = call
        .request
        .json()
        .ok_or_else(|| CallError::unsupported("Its protocol was not made from JSON Schema."))?;
    serde_json::from_str(json)
        .map_err(|error| CallError::unsupported(format!("The arguments cannot be used: {error}")))
}
