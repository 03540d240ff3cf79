//! From a document's operations to protocols and access bindings.

mod body;
mod listing;
mod parameters;
mod responses;
mod schema;
mod security;
mod servers;

use serde_json::{Map, Value, json};
use symbolon_agent::vocab::{eska, symbolon};
use symbolon_protocol::json::JsonProtocol;
use symbolon_rdf::oxrdf::{Literal, LiteralRef, NamedNode};
use symbolon_rdf::vocab::{rdf, xsd};
use symbolon_rdf::{Graph, GraphBuilder};
use url::Url;

use super::access::{Access, BODY};
use super::credential::Credential;
use super::document::{label, prose};
use super::{Document, DocumentError, triples, vocab};
use crate::{Import, Operation, Origin, Skipped, names};
use listing::Listed;
use security::Schemes;

impl Document {
    /// Imports the operations that `origin` selects. One that cannot be imported is
    /// [skipped](Import::skipped) with its reason, and the rest go on.
    pub fn import(&self, origin: &Origin) -> Result<Import, DocumentError> {
        let title = label(&self.root["info"]["title"]).unwrap_or_else(|| "API".into());
        let namespace = origin.namespace.clone().unwrap_or_else(|| names::namespace(&title));
        let deployment = NamedNode::new(format!("{namespace}LiveBinding")).map_err(|error| {
            DocumentError::new(format!("the namespace {namespace:?} is not an IRI: {error}"))
        })?;
        let (all, mut skipped) = self.list();
        if all.is_empty() && skipped.is_empty() {
            return Err(DocumentError::new("the document has no operations under `paths`"));
        }
        let selected: Vec<_> = all.iter().filter(|listed| listed.is_selected(origin)).collect();
        let base_url = self.base_url(origin, &selected)?;
        let schemes = Schemes::new(self, &title, &base_url, &all);
        let importer = Importer { document: self, namespace: &namespace, schemes: &schemes };

        let mut operations = Vec::new();
        for listed in &selected {
            let placed = match origin.base_url {
                Some(_) => Ok(()),
                None => self.check_server(listed, &base_url),
            };
            match placed.and_then(|()| importer.operation(listed)) {
                Ok(operation) => operations.push(operation),
                Err(reason) => skipped.push(Skipped { name: listed.name.clone(), reason }),
            }
        }
        let route = |listed: &Listed<'_>| format!("{} {}", listed.method, listed.path);
        let routes = all.iter().map(|it| (vocab::ROUTE.into(), Literal::from(route(it)).into()));
        Ok(Import {
            description: prose(&self.root["info"]["description"]).map(str::to_owned),
            deployment_triples: deployment_triples(&deployment, &base_url, schemes.credentials()),
            service_properties: routes.collect(),
            variables: schemes.variables(&selected),
            title,
            namespace,
            operations,
            skipped,
            deployment,
        })
    }
}

struct Importer<'a> {
    document: &'a Document,
    namespace: &'a str,
    schemes: &'a Schemes<'a>,
}

impl Importer<'_> {
    fn operation(&self, listed: &Listed<'_>) -> Result<Operation, String> {
        let Self { document, namespace, schemes } = *self;
        listed.check_path()?;
        let security = schemes.requirements(listed);
        let body = document.body(listed)?;
        let has_body = body.as_ref().is_some_and(|body| body.schema.is_some());
        let is_secret = |place, name: &str| schemes.supplies(&security, place, name);
        let parameters = document.parameters(listed, has_body, is_secret)?;
        let responses = document.responses(listed)?;

        let mut arguments = Arguments::default();
        for (parameter, schema) in &parameters {
            arguments.add(parameter.argument(), schema, parameter.required);
        }
        if let Some(body::Imported { schema: Some(schema), is_argument_required, .. }) = &body {
            arguments.add(BODY, schema, *is_argument_required);
        }
        let part = |kind| names::part(namespace, kind, &listed.name);
        let note = body.as_ref().and_then(|body| body.note.as_deref());
        let mut schema = arguments.schema();
        if note.is_some() {
            // This tells a program, such as the MCP door, that the request takes an attachment.
            schema["contentMediaType"] = "application/octet-stream".into();
        }
        let mut protocol = JsonProtocol::new(part("protocol"), part("action"), schema)
            .document(&document.root)
            .dialect(document.dialect)
            .skill(listed.name.as_str())
            .name(listed.text("summary").unwrap_or(&listed.name))
            .allow_unchecked();
        let description: Vec<_> = listed.text("description").into_iter().chain(note).collect();
        if !description.is_empty() {
            protocol = protocol.description(description.join("\n\n"));
        }
        if let Some(unchecked) = body.as_ref().and_then(|body| body.unchecked.as_deref()) {
            protocol = protocol.unchecked(unchecked);
        }
        if let Some(schema) = responses.schema {
            protocol = protocol.response_schema(schema);
            if responses.may_lack_json {
                protocol = protocol.optional_response();
            }
        }
        let access = Access {
            parameters: parameters.into_iter().map(|(parameter, _)| parameter).collect(),
            body: body.map(|body| body.access),
            responses: responses.declared,
            security,
        };
        let binding = part("binding");
        Ok(Operation {
            name: listed.name.clone(),
            protocol: protocol.build().map_err(|error| error.to_string())?,
            is_read_only: listed.is_read_only(),
            access_triples: access_triples(&binding, listed, &access),
            access: binding,
        })
    }
}

/// The one object that holds an operation's parameters and its body.
#[derive(Default)]
struct Arguments {
    properties: Map<String, Value>,
    required: Vec<String>,
}

impl Arguments {
    fn add(&mut self, name: &str, schema: &Value, is_required: bool) {
        self.properties.insert(name.into(), schema.clone());
        self.required.extend(is_required.then(|| name.to_owned()));
    }

    fn schema(mut self) -> Value {
        let mut schema = json!({ "type": "object", "properties": self.properties, "additionalProperties": false });
        if !self.required.is_empty() {
            // The order of a document's parameters must not change the pin.
            self.required.sort();
            schema["required"] = self.required.into();
        }
        schema
    }
}

fn access_triples(node: &NamedNode, listed: &Listed<'_>, access: &Access) -> Graph {
    let mut graph = GraphBuilder::new();
    graph
        .add(node, rdf::TYPE, symbolon::OPEN_API_ACCESS_BINDING)
        .add(node, eska::HTTP_METHOD, LiteralRef::new_simple_literal(listed.method.as_str()))
        .add(node, eska::PATH, LiteralRef::new_simple_literal(&listed.path));
    triples::write(&mut graph, node, access);
    graph.build()
}

fn deployment_triples(node: &NamedNode, base_url: &Url, credentials: &[Credential]) -> Graph {
    let mut graph = GraphBuilder::new();
    let base_url = LiteralRef::new_typed_literal(base_url.as_str(), xsd::ANY_URI);
    graph.add(node, rdf::TYPE, eska::HTTP_DEPLOYMENT_BINDING).add(node, eska::BASE_URL, base_url);
    triples::write(&mut graph, node, &json!({ "credentials": credentials }));
    graph.build()
}
