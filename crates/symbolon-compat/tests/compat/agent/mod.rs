//! The released API of `symbolon_agent`.

mod vocab;

use std::error::Error;
use std::fmt::{Debug, Display};
use std::sync::Arc;

use async_trait::async_trait;
use bytes::Bytes;
use chrono::{DateTime, Utc};
use futures::stream::BoxStream;
use http::{HeaderName, Method};
use serde_json::{Map, Value};
use symbolon_agent::{
    Access, Adapter, Adapters, Agent, Attachment, Binding, ByteStream, Call, CallError,
    CallErrorKind, Capability, Choice, Contract, DeclaredAdapter, Deployment, Deployments,
    Discovery, Effect, Entity, HttpAccess, HttpBinding, Input, InputKind, Interpretation, Lineage,
    Model, ModelError, Operation, Provenance, Replies, Reply, Scope, SecretHeader, Transport,
    TransportError,
};
use symbolon_protocol::{Action, Admitted};
use symbolon_rdf::oxrdf::{NamedNode, NamedNodeRef, Term, Triple};
use symbolon_rdf::{Digest, Graph, LimitExceeded, Limits};
use symbolon_shacl::Report;
use url::Url;
use uuid::Uuid;

use crate::pin::{AutoTraits, same, sendable};

fn access() {
    implements!(Access: AutoTraits + Debug + Clone + Eq);
    let _ = [Access::Solid];
    let _: fn(HttpAccess) -> Access = Access::Http;
    let _: fn(NamedNode) -> Access = Access::Other;
    let _: fn(&Access) -> Option<&HttpAccess> = Access::http;
}

fn adapter() {
    implements!(dyn Adapter: Send + Sync);
    struct Required;
    impl Adapter for Required {
        fn takes(&self) -> InputKind {
            unreachable!()
        }
        fn encode(&self, _: Input<'_>, _: &Limits) -> Result<Value, CallError> {
            unreachable!()
        }
        fn decode(&self, _: Value, _: &Limits) -> Result<Interpretation, CallError> {
            unreachable!()
        }
    }
    fn takes(this: &dyn Adapter) -> InputKind {
        Adapter::takes(this)
    }
    fn encode(this: &dyn Adapter, input: Input<'_>, limits: &Limits) -> Result<Value, CallError> {
        Adapter::encode(this, input, limits)
    }
    fn decode(
        this: &dyn Adapter,
        result: Value,
        limits: &Limits,
    ) -> Result<Interpretation, CallError> {
        Adapter::decode(this, result, limits)
    }
}

fn adapters() {
    implements!(Adapters: Send + Sync + Unpin + Clone);
    let _: fn() -> Adapters = Adapters::standard;
    fn with<A: Adapter + 'static>(
        this: Adapters,
        key: &str,
        make: impl Fn(&Contract) -> Result<A, ModelError> + Send + Sync + 'static,
    ) -> Adapters {
        Adapters::with(this, key, make)
    }
    fn keys(this: &Adapters) -> impl Iterator<Item = &str> {
        sendable(Adapters::keys(this))
    }
}

fn agent() {
    implements!(Agent: AutoTraits + Debug + Clone + Eq);
    some_fields! { Agent {
        iri: NamedNode,
        title: Option<String>,
        description: Option<String>,
        identifier: Option<String>,
        capabilities: Vec<NamedNode>,
    }}
}

fn attachment() {
    implements!(Attachment: AutoTraits + Clone + Eq + Debug);
    let _: fn(&Attachment) -> &Bytes = Attachment::bytes;
    let _: fn(&Attachment) -> &str = Attachment::media_type;
    let _: fn(&Attachment) -> Digest = Attachment::digest;
    fn new(bytes: impl Into<Bytes>, media_type: impl Into<String>) -> Attachment {
        Attachment::new(bytes, media_type)
    }
}

fn binding() {
    implements!(dyn Binding: Send + Sync);
    struct Required;
    #[async_trait]
    impl Binding for Required {
        fn check(&self, _: &Call) -> Result<(), CallError> {
            unreachable!()
        }
        async fn call(&self, _: &Call) -> Result<Replies, CallError> {
            unreachable!()
        }
        fn provenance(&self) -> Arc<Provenance> {
            unreachable!()
        }
    }
    fn check(this: &dyn Binding, call: &Call) -> Result<(), CallError> {
        Binding::check(this, call)
    }
    async fn call(this: &dyn Binding, call: &Call) -> Result<Replies, CallError> {
        sendable(Binding::call(this, call)).await
    }
    fn provenance(this: &dyn Binding) -> Arc<Provenance> {
        Binding::provenance(this)
    }
}

fn byte_stream() {
    same::<ByteStream, BoxStream<'static, Result<Bytes, TransportError>>>();
}

fn call() {
    implements!(Call: Send + Sync + Unpin + Clone);
    some_fields! { Call {
        request: Arc<Admitted>,
        attachment: Option<Attachment>,
        dry_run: bool,
        caller: Option<String>,
        scope: Arc<dyn Scope>,
    }}
    let _: fn(&Call) -> Entity = Call::input;
    fn new(request: impl Into<Arc<Admitted>>) -> Call {
        Call::new(request)
    }
}

fn call_error() {
    implements!(CallError: AutoTraits + Clone + Eq + Error + From<TransportError>);
    let _: fn(CallError, Effect) -> CallError = CallError::with_effect;
    let _: fn(&CallError) -> CallErrorKind = CallError::kind;
    let _: fn(&CallError) -> Effect = CallError::effect;
    let _: fn(&CallError, bool) -> &'static str = CallError::code;
    fn new(kind: CallErrorKind, message: impl Display) -> CallError {
        CallError::new(kind, message)
    }
    fn unsupported(message: impl Display) -> CallError {
        CallError::unsupported(message)
    }
    fn bad_reply(message: impl Display) -> CallError {
        CallError::bad_reply(message)
    }
}

fn call_error_kind() {
    implements!(CallErrorKind: AutoTraits + Debug + Copy + Eq);
    let _ = [
        CallErrorKind::Incomplete,
        CallErrorKind::Unsupported,
        CallErrorKind::Denied,
        CallErrorKind::Limit,
        CallErrorKind::Conflict,
        CallErrorKind::Rejected,
        CallErrorKind::Continuity,
        CallErrorKind::Upstream,
    ];
}

fn capability() {
    implements!(Capability: AutoTraits + Debug + Clone + Eq);
    some_fields! { Capability {
        iri: NamedNode,
        title: Option<String>,
        description: Option<String>,
        input_type: NamedNode,
        output_type: NamedNode,
        relations: Vec<NamedNode>,
        example_inputs: Vec<NamedNode>,
        protocols: Vec<NamedNode>,
        read_only: bool,
    }}
}

fn choice() {
    implements!(Choice<'static>: AutoTraits + Debug + Copy + Default);
    fn agent<'a>(this: Choice<'a>, agent: impl Into<Option<NamedNodeRef<'a>>>) -> Choice<'a> {
        Choice::agent(this, agent)
    }
    fn service<'a>(this: Choice<'a>, service: impl Into<Option<NamedNodeRef<'a>>>) -> Choice<'a> {
        Choice::service(this, service)
    }
}

fn contract() {
    implements!(Contract: AutoTraits + Debug + Clone + Eq);
    some_fields! { Contract {
        agent: Arc<Agent>,
        operation: Operation,
        adapter: DeclaredAdapter,
        relation: NamedNode,
    }}
}

fn declared_adapter() {
    implements!(DeclaredAdapter: AutoTraits + Debug + Clone + Eq);
    some_fields! { DeclaredAdapter { iri: NamedNode, key: String } }
}

fn deployment() {
    implements!(Deployment: AutoTraits + Debug + Clone + Eq);
    some_fields! { Deployment {
        iri: NamedNode,
        identifier: String,
        environment: NamedNode,
        environment_identifier: String,
        binding: NamedNode,
        base_url: Url,
        written_base_url: String,
        hosted: bool,
        secret: Option<SecretHeader>,
    }}
    let _: fn(&Deployment, &str) -> String = Deployment::endpoint;
}

fn deployments() {
    implements!(Deployments: AutoTraits + Clone);
    let _: fn(Deployments, Entity) -> Deployments = Deployments::with_source;
    let _: fn(Deployments, Url) -> Deployments = Deployments::relative_to;
    let _: fn(&Deployments, NamedNodeRef<'_>, &str) -> Result<Deployment, ModelError> =
        Deployments::resolve;
    let _: fn(&Deployments, NamedNodeRef<'_>) -> Vec<(String, String)> = Deployments::locations;
    fn new(graph: impl Into<Arc<Graph>>) -> Deployments {
        Deployments::new(graph)
    }
}

fn discovery() {
    implements!(Discovery: AutoTraits);
    let _: for<'this> fn(
        &'this Discovery,
        Option<NamedNodeRef<'_>>,
    ) -> Result<&'this Arc<Agent>, ModelError> = Discovery::agent;
    let _: fn(&Discovery, NamedNodeRef<'_>, Choice<'_>) -> Result<Contract, ModelError> =
        Discovery::contract;
    let _: fn(&Discovery) -> Result<Vec<Contract>, ModelError> = Discovery::contracts;
}

fn effect() {
    implements!(Effect: AutoTraits + Debug + Copy + Eq);
    let _ = |value: Effect| match value {
        Effect::NotRun | Effect::Ran | Effect::Unknown => {}
    };
}

fn entity() {
    implements!(Entity: AutoTraits + Debug + Clone + Eq);
    some_fields! { Entity { identifier: String, digest: Digest } }
    fn new(identifier: impl Into<String>, digest: Digest) -> Entity {
        Entity::new(identifier, digest)
    }
}

fn http_access() {
    implements!(HttpAccess: AutoTraits + Debug + Clone + Eq);
    some_fields! { HttpAccess {
        method: Method,
        path: String,
        media_type: String,
        request_field: Option<String>,
        result_field: Option<String>,
        relation_field: Option<String>,
        capability_field: Option<String>,
        json_context: Option<String>,
    }}
}

fn http_binding() {
    implements!(HttpBinding: Send + Sync + Unpin + Binding);
    let _: fn(
        Contract,
        Deployment,
        &Adapters,
        Arc<dyn Transport>,
    ) -> Result<HttpBinding, ModelError> = HttpBinding::new;
    let _: fn(HttpBinding, Limits) -> HttpBinding = HttpBinding::with_limits;
    let _: fn(&HttpBinding) -> &Contract = HttpBinding::contract;
    let _: fn(&HttpBinding) -> &Deployment = HttpBinding::deployment;
    let _: fn(&HttpBinding) -> &str = HttpBinding::endpoint;
    let _: fn(&HttpBinding) -> InputKind = HttpBinding::takes;
    async fn invoke(this: &HttpBinding, input: Input<'_>) -> Result<Interpretation, CallError> {
        sendable(HttpBinding::invoke(this, input)).await
    }
}

fn input() {
    implements!(Input<'static>: AutoTraits + Debug + Copy);
    let _: fn(NamedNodeRef<'static>) -> Input<'static> = Input::Iri;
    let _: fn(&'static Graph) -> Input<'static> = Input::Graph;
    let _: NamedNodeRef<'_> = Input::BASE;
    fn iri<'a>(this: Input<'a>) -> Result<NamedNodeRef<'a>, CallError> {
        Input::iri(this)
    }
    fn graph<'a>(this: Input<'a>) -> Result<&'a Graph, CallError> {
        Input::graph(this)
    }
}

fn input_kind() {
    implements!(InputKind: AutoTraits + Debug + Copy + Eq);
    let _ = [InputKind::Iri, InputKind::Graph];
}

fn interpretation() {
    implements!(Interpretation: AutoTraits + Debug + Clone + PartialEq);
    some_fields! { Interpretation { reply: Reply, fields: Map<String, Value> } }
    let _: fn(Reply) -> Interpretation = Interpretation::new;
    fn with_field(this: Interpretation, name: &str, value: impl Into<Value>) -> Interpretation {
        Interpretation::with_field(this, name, value)
    }
}

fn lineage() {
    implements!(Lineage: AutoTraits + Debug + Clone);
    let _: fn() -> Lineage = Lineage::start;
    let _: fn(&Lineage) -> Uuid = Lineage::id;
    let _: fn(&Lineage) -> DateTime<Utc> = Lineage::started;
    let _: fn(&Lineage) -> NamedNode = Lineage::execution;
    let _: fn(&mut Lineage, Arc<Provenance>) = Lineage::set_provenance;
    let _: fn(&mut Lineage, Entity) = Lineage::set_input;
    let _: fn(&mut Lineage, &Reply) = Lineage::succeed;
    let _: fn(&mut Lineage, &CallError, bool) = Lineage::fail;
    let _: fn(&Lineage) -> Vec<Triple> = Lineage::triples;
    fn fail_with(this: &mut Lineage, code: &str, message: impl Display, effect: Effect) {
        Lineage::fail_with(this, code, message, effect)
    }
}

fn model() {
    implements!(Model: AutoTraits + Clone);
    let _: &[&str] = &[Model::SHAPES, Model::QUERY];
    let _: fn(&Model) -> Result<Report, ModelError> = Model::check;
    let _: fn(Model, Entity) -> Model = Model::with_source;
    let _: fn(Model, Limits) -> Model = Model::with_limits;
    let _: fn(&Model) -> &Graph = Model::graph;
    let _: fn(&Model) -> Result<Discovery, ModelError> = Model::discover;
    let _: fn(&Model, &str) -> Result<Discovery, ModelError> = Model::discover_with;
    let _: fn(&Model) -> Result<Vec<Operation>, ModelError> = Model::operations;
    fn new(graph: impl Into<Arc<Graph>>) -> Model {
        Model::new(graph)
    }
}

fn model_error() {
    implements!(ModelError: AutoTraits + Clone + Eq + Error + From<LimitExceeded>);
    let _: fn(String) -> ModelError = ModelError::Missing;
    some_variant_fields! { ModelError::Ambiguous { problem: String, candidates: Vec<String> } }
    let _: fn(String) -> ModelError = ModelError::Invalid;
    let _: fn(LimitExceeded) -> ModelError = ModelError::Limit;
    let _: fn(u64) -> ModelError = ModelError::DiscoverySteps;
}

fn operation() {
    implements!(Operation: AutoTraits + Debug + Clone + Eq);
    some_fields! { Operation {
        iri: NamedNode,
        service: NamedNode,
        capability: Capability,
        binding: NamedNode,
        access: Access,
    }}
}

fn provenance() {
    implements!(Provenance: AutoTraits + Debug + Clone + Default + Eq);
    some_fields! { Provenance {
        agent: Option<NamedNode>,
        agent_title: Option<String>,
        agent_identifier: Option<String>,
        capability: Option<NamedNode>,
        relation: Option<NamedNode>,
        used: Vec<NamedNode>,
        operation: Option<NamedNode>,
        endpoint: Option<String>,
        architecture: Vec<Entity>,
        deployment_model: Vec<Entity>,
    }}
    let _: fn(&Contract, &Deployment) -> Provenance = Provenance::of;
}

fn replies() {
    implements!(Replies: Send + Unpin + From<Reply> + Debug);
    let _ = |value: Replies| match value {
        Replies::One(..) | Replies::Stream(..) => {}
    };
    let _: fn(Reply) -> Replies = Replies::One;
    let _: fn(BoxStream<'static, Result<Reply, CallError>>) -> Replies = Replies::Stream;
}

fn reply() {
    implements!(Reply: AutoTraits + Debug + Clone + Eq);
    implements!(Replies: From<Reply>);
    some_fields! { Reply {
        summary: String,
        values: Vec<NamedNode>,
        attachment: Option<Attachment>,
        properties: Vec<(NamedNode, Term)>,
        conforms: Option<bool>,
        warnings: Vec<String>,
        storable: bool,
        attested: bool,
    }}
    let _: fn(Reply, Attachment) -> Reply = Reply::with_attachment;
    let _: fn(Reply) -> Reply = Reply::private;
    fn new(summary: impl Into<String>) -> Reply {
        Reply::new(summary)
    }
    fn with_values(this: Reply, values: impl IntoIterator<Item = NamedNode>) -> Reply {
        Reply::with_values(this, values)
    }
    fn with_property(this: Reply, property: impl Into<NamedNode>, value: impl Into<Term>) -> Reply {
        Reply::with_property(this, property, value)
    }
    fn with_warning(this: Reply, warning: impl Into<String>) -> Reply {
        Reply::with_warning(this, warning)
    }
}

fn scope() {
    implements!(dyn Scope: Send + Sync);
    struct Required;
    impl Scope for Required {
        fn allows(&self, _: &Action, _: NamedNodeRef<'_>) -> bool {
            unreachable!()
        }
    }
    fn allows(this: &dyn Scope, action: &Action, target: NamedNodeRef<'_>) -> bool {
        Scope::allows(this, action, target)
    }
}

fn secret_header() {
    implements!(SecretHeader: AutoTraits + Debug + Clone + Eq);
    some_fields! { SecretHeader { header: HeaderName, variable: String } }
}

fn transport() {
    implements!(dyn Transport: Send + Sync);
    struct Required;
    #[async_trait]
    impl Transport for Required {
        async fn send(
            &self,
            _: http::Request<Bytes>,
        ) -> Result<http::Response<Bytes>, TransportError> {
            unreachable!()
        }
    }
    struct Overriding;
    #[async_trait]
    impl Transport for Overriding {
        async fn send(
            &self,
            _: http::Request<Bytes>,
        ) -> Result<http::Response<Bytes>, TransportError> {
            unreachable!()
        }
        async fn open(
            &self,
            _: http::Request<Bytes>,
        ) -> Result<http::Response<ByteStream>, TransportError> {
            unreachable!()
        }
    }
    async fn send(
        this: &dyn Transport,
        request: http::Request<Bytes>,
    ) -> Result<http::Response<Bytes>, TransportError> {
        sendable(Transport::send(this, request)).await
    }
    async fn open(
        this: &dyn Transport,
        request: http::Request<Bytes>,
    ) -> Result<http::Response<ByteStream>, TransportError> {
        sendable(Transport::open(this, request)).await
    }
}

fn transport_error() {
    implements!(TransportError: AutoTraits + Clone + Eq + Error);
    implements!(CallError: From<TransportError>);
    let _: fn(String) -> TransportError = TransportError::NotSent;
    let _: fn(String) -> TransportError = TransportError::TimedOut;
    let _: fn(String) -> TransportError = TransportError::Interrupted;
    let _: fn(String) -> TransportError = TransportError::TooLarge;
    let _: fn(&TransportError) -> bool = TransportError::may_have_run;
}
