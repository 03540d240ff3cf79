//! Where a service runs, in one environment.

use std::path::PathBuf;
use std::sync::Arc;

use http::HeaderName;
use symbolon_rdf::Graph;
use symbolon_rdf::oxrdf::{NamedNode, NamedNodeRef, TermRef};
use symbolon_rdf::vocab::dcterms;
use url::{ParseError, Url};

use super::error::list;
use super::node::Node;
use crate::vocab::{eska, symbolon};
use crate::{Entity, ModelError};

/// The base URL of a service that a command starts. The command is kept out of it, and so out of
/// receipts, since it may hold a secret.
const STDIO_URL: &str = "stdio:server";

/// A deployment model. Cheap to clone.
#[derive(Clone)]
pub struct Deployments {
    graph: Arc<Graph>,
    sources: Arc<[Entity]>,
    agent_address: Option<Url>,
}

/// An `eska:ServiceDeployment`.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Deployment {
    /// Its IRI.
    pub iri: NamedNode,
    /// Its `dcterms:identifier`, or else its IRI.
    pub identifier: String,
    /// Its environment.
    pub environment: NamedNode,
    /// The environment's `dcterms:identifier`, or else its IRI.
    pub environment_identifier: String,
    /// Its deployment binding.
    pub binding: NamedNode,
    /// The absolute base URL. With a [`command`](Self::command) it is `stdio:server`.
    pub base_url: Url,
    /// The base URL as the model writes it.
    pub written_base_url: String,
    /// Whether the base URL was relative, which places the service on the agent's own address.
    pub hosted: bool,
    /// The secret that the service asks for.
    pub secret: Option<SecretHeader>,
    /// The command that starts the service, if its binding is a `symbolon:CommandDeploymentBinding`.
    pub command: Option<ServerCommand>,
    pub(crate) sources: Arc<[Entity]>,
}

/// How to start a service that is spoken to over its stdin and stdout.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct ServerCommand {
    /// The program and its arguments, quoted as for a POSIX shell.
    pub line: String,
    /// The directory that it runs in.
    pub directory: Option<PathBuf>,
    /// The names of the environment variables that it is given.
    pub variables: Vec<String>,
}

/// Where a secret goes and where it comes from. A model never holds the secret itself.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct SecretHeader {
    /// The request header.
    pub header: HeaderName,
    /// The environment variable that holds the header's whole value.
    pub variable: String,
}

impl ServerCommand {
    /// A command with no directory or variables of its own.
    pub fn new(line: impl Into<String>) -> Self {
        Self { line: line.into(), directory: None, variables: Vec::new() }
    }
}

impl SecretHeader {
    /// A header whose value is that of an environment variable.
    pub fn new(header: HeaderName, variable: impl Into<String>) -> Self {
        Self { header, variable: variable.into() }
    }
}

impl Deployment {
    /// The URL of a path, which stays under the base URL even if it starts with a slash.
    pub fn endpoint(&self, path: &str) -> String {
        format!("{}/{}", self.base_url.as_str().trim_end_matches('/'), path.trim_start_matches('/'))
    }
}

impl Deployments {
    /// A deployment model from its graph.
    pub fn new(graph: impl Into<Arc<Graph>>) -> Self {
        Self { graph: graph.into(), sources: Arc::default(), agent_address: None }
    }

    /// Names a file that the graph was read from, for lineage.
    #[must_use]
    pub fn with_source(mut self, source: Entity) -> Self {
        self.sources = self.sources.iter().cloned().chain([source]).collect();
        self
    }

    /// Sets the address that relative base URLs resolve against. Without one they are errors.
    #[must_use]
    pub fn relative_to(mut self, agent_address: Url) -> Self {
        self.agent_address = Some(agent_address);
        self
    }

    /// The graph.
    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    /// The one deployment of a service in the environment with this identifier or IRI.
    pub fn resolve(
        &self,
        service: NamedNodeRef<'_>,
        environment: &str,
    ) -> Result<Deployment, ModelError> {
        let place = self.environment(environment)?;
        let mut found: Vec<_> = self
            .deployments_of(service)
            .filter(|node| node.has(eska::IN_ENVIRONMENT, place.term))
            .collect();
        if found.len() > 1 {
            let problem = format!("{service} has several deployments in {environment:?}");
            return Err(ModelError::ambiguous(problem, found.iter().map(Node::to_string)));
        }
        let node = found.pop().ok_or_else(|| {
            ModelError::Missing(format!(
                "{service} has no eska:ServiceDeployment in {environment:?}"
            ))
        })?;
        let binding = node.required(eska::HAS_DEPLOYMENT_BINDING)?;
        let command = command(binding)?;
        if command.is_none() && !binding.is_a(eska::HTTP_DEPLOYMENT_BINDING) {
            let rule =
                "must be an eska:HTTPDeploymentBinding or a symbolon:CommandDeploymentBinding";
            return Err(node.invalid(eska::HAS_DEPLOYMENT_BINDING, rule));
        }
        let written_base_url = written_base_url(binding)?;
        let located = match command {
            Some(_) => Url::parse(STDIO_URL).map(|url| (url, false)).map_err(|it| it.to_string()),
            None => self.base_url(&written_base_url),
        };
        let (base_url, hosted) = located.map_err(|rule| binding.invalid(eska::BASE_URL, rule))?;
        Ok(Deployment {
            iri: node.name(),
            identifier: identifier(node),
            environment: place.name(),
            environment_identifier: identifier(place),
            binding: binding.name(),
            base_url,
            written_base_url,
            hosted,
            secret: secret(binding)?,
            command,
            sources: self.sources.clone(),
        })
    }

    /// Each environment that a service is deployed in, by identifier, with the base URL as written.
    pub fn locations(&self, service: NamedNodeRef<'_>) -> Vec<(String, String)> {
        let mut locations = Vec::new();
        for deployment in self.deployments_of(service) {
            let bindings = deployment.values(eska::HAS_DEPLOYMENT_BINDING);
            for url in bindings.filter_map(|binding| written_base_url(binding).ok()) {
                let places = deployment.values(eska::IN_ENVIRONMENT);
                locations.extend(places.map(|place| (identifier(place), url.clone())));
            }
        }
        locations.sort();
        locations
    }

    fn deployments_of<'a>(&'a self, service: NamedNodeRef<'a>) -> impl Iterator<Item = Node<'a>> {
        let nodes = Node::new(&self.graph, service).referrers(eska::DEPLOYS_SERVICE);
        nodes.filter(|node| node.is_a(eska::SERVICE_DEPLOYMENT))
    }

    fn environment(&self, name: &str) -> Result<Node<'_>, ModelError> {
        let all = Node::instances(&self.graph, eska::DEPLOYMENT_ENVIRONMENT);
        let is_named = |node: &&Node<'_>| {
            node.name() == name
                || node.values(dcterms::IDENTIFIER).any(|id| id.literal() == Some(name))
        };
        match all.iter().filter(is_named).collect::<Vec<_>>().as_slice() {
            [only] => Ok(**only),
            [] => {
                let mut known: Vec<_> = all.iter().copied().map(identifier).collect();
                known.sort();
                let others = if known.is_empty() { "it has none" } else { "it has:" };
                Err(ModelError::Missing(format!(
                    "the deployment model has no environment {name:?}; {others}{}",
                    list(&known)
                )))
            }
            several => Err(ModelError::ambiguous(
                format!("several environments are called {name:?}"),
                several.iter().map(|node| node.to_string()),
            )),
        }
    }

    /// The absolute URL, and whether it was relative. A refusal leaves the text out: it may hold
    /// a password.
    fn base_url(&self, written: &str) -> Result<(Url, bool), String> {
        let (url, hosted) = match (Url::parse(written), &self.agent_address) {
            (Ok(url), _) => (url, false),
            (Err(ParseError::RelativeUrlWithoutBase), Some(address)) => {
                let url = address.join(written).ok().filter(|url| url.origin() == address.origin());
                (url.ok_or("is relative, but leaves the agent's address")?, true)
            }
            (Err(ParseError::RelativeUrlWithoutBase), None) => {
                return Err("must start with http:// or https://, since only an agent that hosts \
                            a service can reach it by a relative URL"
                    .into());
            }
            (Err(error), _) => return Err(format!("is not a URL: {error}")),
        };
        if !matches!(url.scheme(), "http" | "https") {
            Err("must start with http:// or https://".into())
        } else if !url.username().is_empty() || url.password().is_some() {
            Err("must not hold a user name or password; use symbolon:secretHeader".into())
        } else if url.query().is_some() || url.fragment().is_some() {
            Err("must not have a query or a fragment".into())
        } else {
            Ok((url, hosted))
        }
    }
}

fn identifier(node: Node<'_>) -> String {
    node.label(dcterms::IDENTIFIER).unwrap_or_else(|| node.name().into_string())
}

fn written_base_url(binding: Node<'_>) -> Result<String, ModelError> {
    if binding.is_a(symbolon::COMMAND_DEPLOYMENT_BINDING) {
        return Ok(STDIO_URL.to_owned());
    }
    match binding.required(eska::BASE_URL)?.term {
        TermRef::NamedNode(iri) => Ok(iri.as_str().to_owned()),
        _ => binding.text(eska::BASE_URL),
    }
}

fn command(binding: Node<'_>) -> Result<Option<ServerCommand>, ModelError> {
    if !binding.is_a(symbolon::COMMAND_DEPLOYMENT_BINDING) {
        return Ok(None);
    }
    let names = binding.values(symbolon::PASS_VARIABLE).map(|it| it.literal().map(str::to_owned));
    let variables = names.collect::<Option<_>>();
    Ok(Some(ServerCommand {
        line: binding.text(symbolon::COMMAND)?,
        directory: binding.optional_text(symbolon::WORKING_DIRECTORY)?.map(PathBuf::from),
        variables: variables
            .ok_or_else(|| binding.invalid(symbolon::PASS_VARIABLE, "must be a string"))?,
    }))
}

fn secret(binding: Node<'_>) -> Result<Option<SecretHeader>, ModelError> {
    let header = binding.optional_text(symbolon::SECRET_HEADER)?;
    match (header, binding.optional_text(symbolon::SECRET_VARIABLE)?) {
        (None, None) => Ok(None),
        (None, Some(_)) => Err(binding.lacks(symbolon::SECRET_HEADER)),
        (Some(_), None) => Err(binding.lacks(symbolon::SECRET_VARIABLE)),
        (Some(header), Some(variable)) => match HeaderName::try_from(header) {
            Ok(header) => Ok(Some(SecretHeader { header, variable })),
            Err(_) => Err(binding.invalid(symbolon::SECRET_HEADER, "is not a header name")),
        },
    }
}
