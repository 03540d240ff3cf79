//! A small model to edit, and a service that gives a scripted response.

use std::fmt::Display;
use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use bytes::Bytes;
use http::{Request, Response};
use serde_json::{Value, json};
use symbolon_agent::{
    Adapters, CallError, Choice, Contract, Deployment, Deployments, HttpBinding, Input,
    Interpretation, Model, ModelError, Transport, TransportError, vocab,
};
use symbolon_rdf::oxrdf::NamedNode;
use symbolon_rdf::{Graph, Limits, Reader, Syntax};

pub fn iri(name: &str) -> NamedNode {
    NamedNode::new(format!("urn:t:{name}")).unwrap()
}

/// Turtle with the usual prefixes, and `:` for `urn:t:`.
pub fn turtle(body: &str) -> String {
    let prefixes = vocab::prefixes().with("", "urn:t:").with("a2a", "https://w3id.org/jeswr/a2a#");
    let head: String =
        prefixes.iter().map(|(name, iri)| format!("PREFIX {name}: <{iri}>\n")).collect();
    head + body
}

pub fn graph(body: &str) -> Graph {
    Reader::data(&Limits::local()).graph(turtle(body).as_bytes(), Syntax::Turtle).unwrap()
}

#[track_caller]
pub fn fails_with<T, E: Display>(result: Result<T, E>, text: &str) -> E {
    let Err(error) = result else { panic!("no error, where {text:?} was expected") };
    assert!(error.to_string().contains(text), "no {text:?} in: {error}");
    error
}

/// One agent, capability, service and deployment.
pub struct Fixture(String);

impl Fixture {
    pub fn new() -> Self {
        Self(include_str!("model.ttl").to_owned())
    }

    /// The same with another adapter, for a capability that takes a graph.
    pub fn for_graphs(key: &str) -> Self {
        Self::new().edit("iri-list", key).edit("owl:Class", ":Order")
    }

    #[track_caller]
    pub fn edit(self, old: &str, new: &str) -> Self {
        assert!(self.0.contains(old), "the model does not hold {old:?}");
        Self(self.0.replace(old, new))
    }

    pub fn with(self, more: &str) -> Self {
        Self(self.0 + more)
    }

    pub fn model(&self) -> Model {
        Model::new(graph(&self.0))
    }

    pub fn deployments(&self) -> Deployments {
        Deployments::new(graph(&self.0))
    }

    pub fn contract(&self) -> Result<Contract, ModelError> {
        self.model().discover()?.contract(iri("Cap").as_ref(), Choice::default())
    }

    pub fn deployment(&self) -> Result<Deployment, ModelError> {
        self.deployments().resolve(iri("Service").as_ref(), "blue")
    }

    pub fn bind(&self, service: &Arc<Service>) -> Result<HttpBinding, ModelError> {
        HttpBinding::new(
            self.contract()?,
            self.deployment()?,
            &Adapters::standard(),
            service.clone(),
        )
    }

    /// Invokes the capability on `:x`.
    pub async fn on_iri(&self, service: &Arc<Service>) -> Result<Interpretation, CallError> {
        self.bind(service).unwrap().invoke(Input::Iri(iri("x").as_ref())).await
    }

    pub async fn on_graph(
        &self,
        service: &Arc<Service>,
        body: &str,
    ) -> Result<Interpretation, CallError> {
        self.bind(service).unwrap().invoke(Input::Graph(&graph(body))).await
    }
}

pub struct Service {
    response: Result<Response<Bytes>, TransportError>,
    requests: Mutex<Vec<Request<Bytes>>>,
}

impl Service {
    pub fn giving(response: Result<Response<Bytes>, TransportError>) -> Arc<Self> {
        Arc::new(Self { response, requests: Mutex::default() })
    }

    pub fn responding(status: u16, body: impl Display) -> Arc<Self> {
        Self::giving(Ok(Response::builder().status(status).body(body.to_string().into()).unwrap()))
    }

    /// Answers in a correct envelope.
    pub fn answering(result: Value) -> Arc<Self> {
        Self::responding(200, envelope(result))
    }

    pub fn requests(&self) -> Vec<Request<Bytes>> {
        self.requests.lock().unwrap().clone()
    }

    /// The JSON of the only request.
    pub fn received(&self) -> Value {
        let [request] = &self.requests()[..] else { panic!("not exactly one request") };
        serde_json::from_slice(request.body()).unwrap()
    }
}

#[async_trait]
impl Transport for Service {
    async fn send(&self, request: Request<Bytes>) -> Result<Response<Bytes>, TransportError> {
        self.requests.lock().unwrap().push(request);
        self.response.clone()
    }
}

pub fn envelope(result: Value) -> Value {
    json!({ "cap": "urn:t:Cap", "rel": "urn:t:rel", "a": result })
}
