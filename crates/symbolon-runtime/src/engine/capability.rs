//! One thing that an agent can do.

use std::sync::Arc;

use symbolon_agent::{Binding, Call, CallError, Replies};
use symbolon_protocol::PinnedProtocol;
use symbolon_rdf::oxrdf::NamedNode;

use super::function::Function;

/// A binding, and the protocols under which it takes requests.
#[derive(Clone)]
#[must_use]
pub struct Capability {
    pub(super) protocols: Vec<PinnedProtocol>,
    pub(super) binding: Arc<dyn Binding>,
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
            read_only: false,
            title: None,
            description: None,
            example_targets: Vec::new(),
            service: None,
        }
    }

    /// Hands them to an async function, which returns a [`Reply`](symbolon_agent::Reply) or a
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
}
