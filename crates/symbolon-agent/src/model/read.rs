//! From the nodes of a model to the parts of a contract.

use http::Method;
use symbolon_rdf::vocab::{dcterms, rdf};

use super::node::Node;
use crate::vocab::{eska, symbolon};
use crate::{
    Access, Agent, Capability, DeclaredAdapter, HttpAccess, ModelError, OpenApiAccess, Operation,
};

pub(super) fn agent(node: Node<'_>) -> Agent {
    Agent {
        iri: node.name(),
        title: node.label(dcterms::TITLE),
        description: node.label(dcterms::DESCRIPTION),
        identifier: node.label(dcterms::IDENTIFIER),
        capabilities: node.iris(eska::TARGETS_CAPABILITY),
    }
}

pub(super) fn adapter(node: Node<'_>) -> Result<DeclaredAdapter, ModelError> {
    Ok(DeclaredAdapter { iri: node.name(), key: node.text(dcterms::IDENTIFIER)? })
}

pub(super) fn operation(
    service: Node<'_>,
    operation: Node<'_>,
    realized: Node<'_>,
    binding: Node<'_>,
) -> Result<Operation, ModelError> {
    Ok(Operation {
        iri: operation.name(),
        service: service.name(),
        capability: capability(realized)?,
        binding: binding.name(),
        access: access(binding)?,
    })
}

fn capability(node: Node<'_>) -> Result<Capability, ModelError> {
    let relations = node.iris(eska::PRODUCES_RELATION);
    if relations.is_empty() {
        return Err(node.lacks(eska::PRODUCES_RELATION));
    }
    let mut protocols = node.iris(dcterms::CONFORMS_TO);
    if let Some(preferred) = node.optional(symbolon::PREFERRED_PROTOCOL)?.map(Node::name) {
        if !protocols.contains(&preferred) {
            let rule = "must be one that it dcterms:conformsTo";
            return Err(node.invalid(symbolon::PREFERRED_PROTOCOL, rule));
        }
        protocols.sort_by_key(|protocol| *protocol != preferred);
    }
    Ok(Capability {
        iri: node.name(),
        title: node.label(dcterms::TITLE),
        description: node.label(dcterms::DESCRIPTION),
        input_type: node.iri(eska::INPUT_TYPE)?,
        output_type: node.iri(eska::OUTPUT_TYPE)?,
        relations,
        example_inputs: node.iris(eska::EXAMPLE_INPUT),
        protocols,
        read_only: node.flag(symbolon::READ_ONLY)?,
    })
}

fn access(node: Node<'_>) -> Result<Access, ModelError> {
    if node.is_a(symbolon::OPEN_API_ACCESS_BINDING) {
        let (method, path) = (method(node)?, node.text(eska::PATH)?);
        return Ok(Access::OpenApi(OpenApiAccess { method, path }));
    }
    if node.is_a(symbolon::MCP_ACCESS_BINDING) {
        return Ok(Access::Mcp);
    }
    let http = node.is_a(eska::HTTP_ACCESS_BINDING) || node.optional(eska::HTTP_METHOD)?.is_some();
    match (http, node.is_a(symbolon::SOLID_ACCESS_BINDING)) {
        (true, true) => Err(node.invalid(rdf::TYPE, "must be HTTP or Solid, not both")),
        (true, false) => http_access(node).map(Access::Http),
        (false, true) => Ok(Access::Solid),
        (false, false) => node.iri(rdf::TYPE).map(Access::Other),
    }
}

fn method(node: Node<'_>) -> Result<Method, ModelError> {
    Method::from_bytes(node.text(eska::HTTP_METHOD)?.to_ascii_uppercase().as_bytes())
        .map_err(|_| node.invalid(eska::HTTP_METHOD, "is not an HTTP method"))
}

fn http_access(node: Node<'_>) -> Result<HttpAccess, ModelError> {
    let method = method(node)?;
    let json_context = node.optional_text(symbolon::JSON_CONTEXT)?;
    let field = |property| match json_context {
        Some(_) => node.optional_text(property),
        None => node.text(property).map(Some),
    };
    Ok(HttpAccess {
        method,
        path: node.text(eska::PATH)?,
        media_type: node.text(eska::MEDIA_TYPE)?,
        request_field: field(eska::REQUEST_FIELD)?,
        result_field: field(eska::RESULT_FIELD)?,
        relation_field: field(eska::RELATION_FIELD)?,
        capability_field: field(eska::CAPABILITY_FIELD)?,
        json_context,
    })
}
