//! Finding and writing the access control list of a resource.

use http::Method;
use symbolon_agent::{CallError, CallErrorKind};
use symbolon_protocol::Mode;
use symbolon_rdf::oxrdf::NamedNode;
use symbolon_rdf::{Graph, Syntax};

use super::Rules;
use crate::pod::{Answer, Only, Pod};
use crate::{Target, vocab};

/// A resource's own ACL, as it was when it was read. It need not exist.
pub struct Acl {
    /// The answer about the resource itself.
    pub resource: Answer,
    target: Target,
    url: String,
    stored: Option<(Graph, Answer)>,
}

/// The rules that a resource has while it has no ACL of its own.
pub struct Inheritance {
    pub container: Target,
    pub rules: Rules,
    /// Those of the container, which also has rules that nothing inherits.
    pub container_rules: Rules,
}

impl Acl {
    pub async fn read(pod: &Pod, target: &Target) -> Result<Self, CallError> {
        let resource = pod.head(target).await?.ok()?;
        let url = resource.links("acl").next().filter(|url| {
            // Rules are named by fragments of it.
            url.fragment().is_none() && NamedNode::new(url.as_str()).is_ok()
        });
        let url = String::from(url.ok_or_else(|| resource.fault("names no access control list"))?);
        let answer = pod.get_turtle(&url).await?;
        if answer.has_type(vocab::ACCESS_CONTROL_RESOURCE) || url.ends_with(".acr") {
            return Err(CallError::unsupported(format!(
                "{target} is under Access Control Policies (ACP), and access is changed only \
                 under Web Access Control (WAC)"
            )));
        }
        resource.require(Mode::Control)?;
        let stored = match answer {
            answer if answer.is_missing() => None,
            answer => Some(answer.ok().and_then(|it| Ok((it.graph(&pod.limits)?, it)))?),
        };
        Ok(Self { resource, target: target.clone(), url, stored })
    }

    /// The resource's own rules.
    pub fn rules(&self) -> Option<Rules> {
        self.stored.as_ref().map(|(graph, _)| Rules::own(&self.target, graph))
    }

    /// From the nearest container that has an ACL. The root of a storage inherits nothing.
    pub async fn inheritance(&self, pod: &Pod) -> Result<Option<Inheritance>, CallError> {
        let mut next = self.container();
        while let Some(container) = next {
            let above = Self::read(pod, &container).await?;
            if let Some((graph, _)) = &above.stored {
                let rules = Rules::inherited(&self.target, &container, graph);
                let container_rules = Rules::own(&container, graph);
                return Ok(Some(Inheritance { container, rules, container_rules }));
            }
            next = above.container();
        }
        Ok(None)
    }

    /// As [`inheritance`](Self::inheritance), for a resource that has no rules of its own.
    pub async fn required_inheritance(&self, pod: &Pod) -> Result<Inheritance, CallError> {
        self.inheritance(pod)
            .await?
            .ok_or_else(|| self.resource.fault("has no rules, and inherits none"))
    }

    /// Refuses rules that nobody could change again. A pod would accept them.
    pub fn check(&self, rules: &Rules) -> Result<(), CallError> {
        self.condition()?;
        if rules.has_controller() {
            return Ok(());
        }
        let why = format!(
            "this would leave nobody with Control of {}, so nothing was changed",
            self.target
        );
        Err(CallError::new(CallErrorKind::Denied, why))
    }

    /// Stores the rules, unless the ACL has changed since it was read.
    pub async fn write(&self, pod: &Pod, rules: &Rules) -> Result<Answer, CallError> {
        self.check(rules)?;
        let body = (Syntax::Turtle.media_type(), rules.to_turtle(&self.url).into());
        pod.write(Method::PUT, &self.url, self.condition()?, body).await
    }

    /// Lets the resource inherit again, unless the ACL has changed since it was read.
    pub async fn delete(&self, pod: &Pod) -> Result<Answer, CallError> {
        pod.delete(&self.url, self.condition()?).await
    }

    fn container(&self) -> Option<Target> {
        self.target.parent().filter(|_| !self.resource.has_type(vocab::STORAGE))
    }

    fn condition(&self) -> Result<Only<'_>, CallError> {
        match &self.stored {
            Some((_, answer)) => answer.strong_etag().map(Only::IfStill),
            None => Ok(Only::IfAbsent),
        }
    }
}
