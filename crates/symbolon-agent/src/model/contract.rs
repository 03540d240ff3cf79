//! The parts of a contract, as read from a model.

use std::sync::Arc;

use http::Method;
use symbolon_rdf::oxrdf::NamedNode;

use crate::Entity;

/// An `eska:KnowledgeAgent`.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Agent {
    /// Its IRI.
    pub iri: NamedNode,
    /// Its `dcterms:title`.
    pub title: Option<String>,
    /// Its `dcterms:description`.
    pub description: Option<String>,
    /// Its `dcterms:identifier`.
    pub identifier: Option<String>,
    /// The capabilities that it targets, in IRI order.
    pub capabilities: Vec<NamedNode>,
}

/// An `eska:SemanticCapability`: what is done, with no word on how or where.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Capability {
    /// Its IRI.
    pub iri: NamedNode,
    /// Its `dcterms:title`.
    pub title: Option<String>,
    /// Its `dcterms:description`.
    pub description: Option<String>,
    /// What it takes.
    pub input_type: NamedNode,
    /// What it gives.
    pub output_type: NamedNode,
    /// The relations that it produces, in IRI order; at least one.
    pub relations: Vec<NamedNode>,
    /// The IRIs among its `eska:exampleInput`s.
    pub example_inputs: Vec<NamedNode>,
    /// The Protocol Documents that it `dcterms:conformsTo`: its `symbolon:preferredProtocol`
    /// first, then the others in IRI order.
    pub protocols: Vec<NamedNode>,
    /// Whether the model marks it `symbolon:readOnly true`.
    pub read_only: bool,
}

/// An `eska:ServiceOperation` with one of its access bindings.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Operation {
    /// Its IRI.
    pub iri: NamedNode,
    /// The service that has it.
    pub service: NamedNode,
    /// The capability that it realizes.
    pub capability: Capability,
    /// The IRI of the access binding.
    pub binding: NamedNode,
    /// How it is reached.
    pub access: Access,
}

/// The kind of an access binding, with its details.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Access {
    /// An `eska:HTTPAccessBinding`.
    Http(HttpAccess),
    /// A `symbolon:SolidAccessBinding`; the pod is the deployment's base URL.
    Solid,
    /// A `symbolon:OpenApiAccessBinding`.
    OpenApi(OpenApiAccess),
    /// A `symbolon:McpAccessBinding`, whose details `symbolon-gateway` reads.
    Mcp,
    /// A binding of another type, which this crate leaves to its user.
    Other(NamedNode),
}

impl Access {
    /// The details, if this is an HTTP binding.
    pub fn http(&self) -> Option<&HttpAccess> {
        match self {
            Self::Http(http) => Some(http),
            _ => None,
        }
    }

    /// The method and the path, if the binding has them.
    pub fn method_and_path(&self) -> Option<(&Method, &str)> {
        match self {
            Self::Http(HttpAccess { method, path, .. })
            | Self::OpenApi(OpenApiAccess { method, path }) => Some((method, path)),
            _ => None,
        }
    }
}

/// An operation of an OpenAPI document. `symbolon-gateway` reads its parameters and responses.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct OpenApiAccess {
    /// The method.
    pub method: Method,
    /// The path under the deployment's base URL, with its `{placeholders}`.
    pub path: String,
}

/// The envelope of an HTTP operation.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct HttpAccess {
    /// The method. The agent sends GET, POST, PUT, PATCH and DELETE.
    pub method: Method,
    /// The path under the deployment's base URL, as the model writes it.
    pub path: String,
    /// The media type of request and response.
    pub media_type: String,
    /// The member of the body, or for GET and DELETE the query parameter, that holds the input.
    /// Only the binding of a plain JSON service may lack this field and the next three.
    pub request_field: Option<String>,
    /// The member of the response that holds the result.
    pub result_field: Option<String>,
    /// The member of the response that names the relation.
    pub relation_field: Option<String>,
    /// The member of the response that names the capability.
    pub capability_field: Option<String>,
    /// The `symbolon:jsonContext` that gives a plain JSON service's keys their meaning.
    pub json_context: Option<String>,
}

/// An `eska:SemanticInvocationAdapter`, as the model declares it.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct DeclaredAdapter {
    /// Its IRI.
    pub iri: NamedNode,
    /// Its `dcterms:identifier`, by which the registry finds the code.
    pub key: String,
}

/// All that an agent needs to invoke a capability, but for the service's location.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Contract {
    /// The agent that targets the capability.
    pub agent: Arc<Agent>,
    /// The operation that realizes it.
    pub operation: Operation,
    /// The adapter that supports its types and relation.
    pub adapter: DeclaredAdapter,
    /// The relation that capability and adapter share.
    pub relation: NamedNode,
    pub(crate) sources: Arc<[Entity]>,
}
