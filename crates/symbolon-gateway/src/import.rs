//! What an import yields, whatever its source.

use symbolon_protocol::PinnedProtocol;
use symbolon_rdf::Graph;
use symbolon_rdf::oxrdf::{NamedNode, Term};

/// A service as its own description gives it.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Import {
    /// What the service calls itself.
    pub title: String,
    /// What it says that it is for.
    pub description: Option<String>,
    /// The start of the IRIs that name the service and its operations.
    pub namespace: String,
    /// The operations that were imported, ordered by name.
    pub operations: Vec<Operation>,
    /// Those that were not.
    pub skipped: Vec<Skipped>,
    /// The node of the deployment binding, which says where the service is.
    pub deployment: NamedNode,
    /// The triples of that node.
    pub deployment_triples: Graph,
    /// What the architecture says of the service, beyond its operations.
    pub service_properties: Vec<(NamedNode, Term)>,
    /// The environment variables from which the deployment reads its secrets.
    pub variables: Vec<Variable>,
}

/// An OpenAPI operation or an MCP tool, under its pin.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Operation {
    /// The name of its skill: its `operationId`, or the tool's own name.
    pub name: String,
    /// Its protocol, which names any keyword that the gate does not check.
    pub protocol: PinnedProtocol,
    /// Whether it changes nothing.
    pub is_read_only: bool,
    /// The node of its access binding, which says how it is called.
    pub access: NamedNode,
    /// The triples of that node.
    pub access_triples: Graph,
}

/// An operation that cannot be imported.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Skipped {
    /// The name that its skill would have had.
    pub name: String,
    /// Why, in a sentence.
    pub reason: String,
}

/// An environment variable that holds a secret.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Variable {
    /// Its name.
    pub name: String,
    /// What it holds and where that is sent, such as "the header X-Key".
    pub purpose: String,
}
