//! The document that holds one resource's own rules: its ACL or its ACR.

use std::borrow::Cow;
use std::sync::Arc;

use http::Method;
use symbolon_agent::{CallError, CallErrorKind};
use symbolon_protocol::Mode;
use symbolon_rdf::oxrdf::NamedNode;
use symbolon_rdf::{Graph, Prefixes, Syntax, write};
use url::Url;

use super::System;
use crate::Target;
use crate::acp::Acp;
use crate::pod::{Answer, Only, Pod};
use crate::vocab::{self, acl, acp, foaf};
use crate::wac::Wac;

const TURTLE: &str = Syntax::Turtle.media_type();

/// A resource's own rules, as they were when they were read. There need not be any.
pub struct Document {
    /// The answer about the resource itself.
    pub resource: Answer,
    pub target: Target,
    pub system: &'static dyn System,
    pub stored: Option<Arc<Stored>>,
    /// The answer about the document, which may be that it is missing.
    pub(super) answer: Arc<Answer>,
}

/// The content of a document.
pub struct Stored {
    /// The resource whose own rules these are.
    pub target: Target,
    pub url: String,
    pub graph: Graph,
    /// The answer that held them, unless they are only planned.
    pub(super) answer: Option<Arc<Answer>>,
}

impl Document {
    pub async fn read(pod: &Pod, target: &Target) -> Result<Self, CallError> {
        Self::behind(pod, target, pod.head(target).await?, false).await
    }

    /// As [`read`](Self::read), on the way to a write.
    pub(super) async fn read_settled(pod: &Pod, target: &Target) -> Result<Self, CallError> {
        Self::behind(pod, target, pod.head(target).await?, true).await
    }

    /// Follows the link in an answer about the target.
    pub(super) async fn behind(
        pod: &Pod,
        target: &Target,
        resource: Answer,
        must_settle: bool,
    ) -> Result<Self, CallError> {
        let resource = resource.ok()?;
        let url = resource.links("acl").next().filter(|url| {
            // Rules are named by fragments of it.
            url.fragment().is_none() && NamedNode::new(url.as_str()).is_ok()
        });
        let url = url.ok_or_else(|| resource.fault("names no document of access rules"))?;
        resource.require(Mode::Control)?;
        let (host, url) = (host_of(pod, url.as_str())?, String::from(url));
        let answer = Arc::new(match must_settle {
            true => host.get_settled(&url, TURTLE).await?,
            false => host.get_turtle(&url).await?,
        });
        let system: &'static dyn System =
            if answer.has_type(acp::ACCESS_CONTROL_RESOURCE.as_str()) || url.ends_with(".acr") {
                &Acp
            } else {
                &Wac
            };
        let stored = if answer.is_missing() {
            None
        } else if answer.status.is_success() {
            let (graph, answer) = (answer.graph(&pod.limits)?, Some(Arc::clone(&answer)));
            Some(Arc::new(Stored { target: target.clone(), url, graph, answer }))
        } else {
            return Err(answer.refusal());
        };
        Ok(Self { resource, target: target.clone(), system, stored, answer })
    }

    pub fn url(&self) -> &str {
        self.answer.url()
    }

    /// The container that it may inherit from. The root of a storage has none.
    pub(super) fn container(&self) -> Option<Target> {
        self.target.parent().filter(|_| !self.resource.has_type(vocab::STORAGE))
    }

    /// Stores the graph, or with none deletes the document.
    pub(super) async fn write(
        &self,
        pod: &Pod,
        graph: Option<&Graph>,
        only: Only<'_>,
    ) -> Result<Answer, CallError> {
        let host = host_of(pod, self.url())?;
        let Some(graph) = graph else { return host.delete(self.url(), only).await };
        let prefixes = Prefixes::new()
            .with("acl", acl::NAMESPACE)
            .with("acp", acp::NAMESPACE)
            .with("foaf", foaf::NAMESPACE);
        let body = (TURTLE, write::turtle(graph, &prefixes).into());
        host.write(Method::PUT, self.url(), only, body).await
    }
}

/// The pod itself, or another origin that the operator has named for its rules.
fn host_of<'a>(pod: &'a Pod, url: &str) -> Result<Cow<'a, Pod>, CallError> {
    let origin = |url: &str| Url::parse(url).map(|url| url.origin().ascii_serialization()).ok();
    let wanted = origin(url).unwrap_or_default();
    let is_there = |root: &Target| origin(root.as_str()).is_some_and(|origin| origin == wanted);
    if is_there(&pod.root) {
        return Ok(Cow::Borrowed(pod));
    }
    let named = pod.elsewhere.rule_origins.iter().find(|(root, _)| is_there(root));
    let (root, transport) = named.ok_or_else(|| {
        let why = format!(
            "the pod keeps its access rules at {wanted}, but requests go only to its own origin. \
             To trust that one with the agent's login, the operator adds it to `rule_origins` \
             under [pod] in agent.toml"
        );
        CallError::new(CallErrorKind::Upstream, why)
    })?;
    Ok(Cow::Owned(Pod::new(root.clone(), Arc::clone(transport))))
}
