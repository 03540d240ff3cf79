//! A server's tools, each under its pin.

use std::collections::BTreeMap;

use serde_json::Value;
use symbolon_agent::vocab::{eska, symbolon};
use symbolon_protocol::json::JsonProtocol;
use symbolon_rdf::oxrdf::{LiteralRef, NamedNode};
use symbolon_rdf::vocab::{rdf, xsd};
use symbolon_rdf::{Graph, GraphBuilder};

use super::process::Launch;
use super::server::Way;
use super::tool::Tool;
use super::{McpError, McpServer};
use crate::{Import, Operation, Skipped, Variable, names};

const UNTITLED: &str = "MCP server";

impl McpServer {
    /// Lists the server's tools, and pins each that can be imported. The IRIs start with
    /// `namespace`, or else with one that is made from the server's name.
    pub async fn import(&self, namespace: Option<&str>) -> Result<Import, McpError> {
        let (about, tools) = self.describe().await?;
        let text = |key| about.get(key).and_then(Value::as_str).filter(|it| !it.trim().is_empty());
        let name = text("name").unwrap_or(UNTITLED);
        let namespace = namespace.map_or_else(|| names::namespace(name), str::to_owned);
        let deployment = NamedNode::new(format!("{namespace}LiveBinding"))
            .map_err(|error| McpError::Input(format!("the namespace is not an IRI: {error}")))?;

        let mut by_name = BTreeMap::<_, Vec<_>>::new();
        for tool in &tools {
            by_name.entry(&tool.name).or_default().push(tool);
        }
        let (mut operations, mut skipped) = (Vec::new(), Vec::new());
        for (name, tools) in by_name {
            let imported = match tools[..] {
                _ if name.is_empty() => Err("it has no name".into()),
                [only] => operation(&namespace, only),
                _ => Err("the server lists several tools of this name".into()),
            };
            match imported {
                Ok(operation) => operations.push(operation),
                Err(reason) => skipped.push(Skipped { name: name.clone(), reason }),
            }
        }
        let variables = variables(&self.way);
        Ok(Import {
            title: text("title").unwrap_or(name).to_owned(),
            description: text("description").map(str::to_owned),
            namespace,
            operations,
            skipped,
            deployment_triples: deployment_triples(&self.way, &deployment),
            deployment,
            service_properties: Vec::new(),
            variables,
        })
    }
}

fn deployment_triples(way: &Way, node: &NamedNode) -> Graph {
    let (mut graph, text) = (GraphBuilder::new(), LiteralRef::new_simple_literal);
    let directory;
    match way {
        Way::Stdio(Launch { command, .. }) => {
            graph.add(node, rdf::TYPE, symbolon::COMMAND_DEPLOYMENT_BINDING);
            graph.add(node, symbolon::COMMAND, text(&command.line));
            if let Some(path) = &command.directory {
                directory = path.to_string_lossy();
                graph.add(node, symbolon::WORKING_DIRECTORY, text(&directory));
            }
            for variable in &command.variables {
                graph.add(node, symbolon::PASS_VARIABLE, text(variable));
            }
        }
        Way::Http(endpoint) => {
            let url = LiteralRef::new_typed_literal(endpoint.url.as_str(), xsd::ANY_URI);
            graph.add(node, rdf::TYPE, eska::HTTP_DEPLOYMENT_BINDING).add(
                node,
                eska::BASE_URL,
                url,
            );
            if let Some((secret, _)) = &endpoint.secret {
                graph.add(node, symbolon::SECRET_HEADER, text(secret.header.as_str()));
                graph.add(node, symbolon::SECRET_VARIABLE, text(&secret.variable));
            }
        }
    }
    graph.build()
}

fn variables(way: &Way) -> Vec<Variable> {
    let variable = |name: &String, purpose| Variable { name: name.clone(), purpose };
    match way {
        Way::Stdio(Launch { command, .. }) => {
            command.variables.iter().map(|it| variable(it, "passed to the server".into())).collect()
        }
        Way::Http(endpoint) => {
            let secrets = endpoint.secret.iter().map(|(secret, _)| secret);
            secrets.map(|it| variable(&it.variable, format!("the header {}", it.header))).collect()
        }
    }
}

fn operation(namespace: &str, tool: &Tool) -> Result<Operation, String> {
    tool.definition.as_ref().map_err(String::clone)?;
    if tool.get("/execution/taskSupport").is_some_and(|support| support == "required") {
        return Err("it can be called only as an MCP task".into());
    }
    let input = tool.get("/inputSchema").and_then(Value::as_object);
    let mut input = input.ok_or("its inputSchema is missing, or is not an object")?.clone();
    // MCP passes arguments as an object, whether or not the schema says so.
    if input.entry("type").or_insert("object".into()) != "object" {
        return Err("its inputSchema does not have the type \"object\"".into());
    }
    let part = |kind| names::part(namespace, kind, &tool.name);
    let mut protocol = JsonProtocol::new(part("protocol"), part("action"), input.into())
        .skill(&tool.name)
        .name(tool.title().unwrap_or(&tool.name))
        .allow_unchecked();
    if let Some(description) = tool.description() {
        protocol = protocol.description(description);
    }
    if let Some(output) = tool.get("/outputSchema") {
        protocol = protocol.response_schema(output.clone());
    }
    let (access, digest) = (part("binding"), tool.digest().to_string());
    let mut triples = GraphBuilder::new();
    triples
        .add(&access, rdf::TYPE, symbolon::MCP_ACCESS_BINDING)
        .add(&access, symbolon::TOOL_NAME, LiteralRef::new_simple_literal(&tool.name))
        .add(&access, symbolon::TOOL_DIGEST, LiteralRef::new_simple_literal(&digest));
    Ok(Operation {
        name: tool.name.clone(),
        protocol: protocol.build().map_err(|error| error.to_string())?,
        is_read_only: tool.is_read_only(),
        access,
        access_triples: triples.build(),
    })
}
