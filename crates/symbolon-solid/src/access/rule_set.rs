//! All the documents that govern one resource.

use std::sync::Arc;

use symbolon_agent::{CallError, CallErrorKind};
use symbolon_rdf::{Digest, Graph};

use super::{Document, Effective, Stored, System};
use crate::Target;
use crate::pod::Pod;

/// Cheap to clone.
#[derive(Clone)]
pub struct RuleSet {
    pub target: Target,
    pub system: &'static dyn System,
    pub own: Option<Arc<Stored>>,
    /// The documents that it inherits from, or would without its own, the nearest first.
    pub above: Vec<Arc<Stored>>,
    /// A container above whose rules the agent may not see, and the refusal.
    pub unread: Option<(Target, CallError)>,
}

impl RuleSet {
    pub async fn read(pod: &Pod, target: &Target) -> Result<Self, CallError> {
        Self::around(pod, &Document::read(pod, target).await?).await
    }

    /// The rules that a resource would have if it were made now, with any container on its way.
    pub async fn of_new(pod: &Pod, target: &Target) -> Result<Self, CallError> {
        for container in std::iter::successors(target.parent(), Target::parent) {
            let answer = pod.head(&container).await?;
            if !answer.is_missing() {
                let document = Document::behind(pod, &container, answer, false).await?;
                return Ok(Self::around(pod, &document).await?.below(target, None));
            }
        }
        Err(CallError::new(CallErrorKind::Conflict, format!("no container holds {target}")))
    }

    /// Reads the documents above this one.
    pub(super) async fn around(pod: &Pod, document: &Document) -> Result<Self, CallError> {
        let Document { target, system, stored, .. } = document;
        let (target, system, own) = (target.clone(), *system, stored.clone());
        let mut rules = Self { target, system, own, above: Vec::new(), unread: None };
        let mut next = document.container();
        while let Some(container) = next.take() {
            match Document::read(pod, &container).await {
                Ok(above) => {
                    let goes_on = above.stored.is_none() || system.inherits_from_all();
                    next = above.container().filter(|_| goes_on);
                    rules.above.extend(above.stored);
                }
                // An agent may control a resource and yet not see the rules above it.
                Err(error) if error.kind() == CallErrorKind::Denied => {
                    rules.unread = Some((container, error));
                }
                Err(error) => return Err(error),
            }
        }
        Ok(rules)
    }

    /// The rules of a resource in this container, given its own.
    pub fn below(&self, member: &Target, own: Option<Arc<Stored>>) -> Self {
        let mut rules = Self { target: member.clone(), own, ..self.clone() };
        if let Some(nearest) = &self.own {
            if !self.system.inherits_from_all() {
                (rules.above, rules.unread) = (Vec::new(), None);
            }
            rules.above.insert(0, Arc::clone(nearest));
        }
        rules
    }

    /// The rules as they would be with this as the target's own document, or with none.
    pub fn with_own(&self, url: &str, graph: Option<Graph>) -> Self {
        let (target, url) = (self.target.clone(), url.to_owned());
        let own = graph.map(|graph| Arc::new(Stored { target, url, graph, answer: None }));
        Self { own, ..self.clone() }
    }

    /// The rules of each container above that has its own, taken alone.
    pub fn containers(&self) -> impl Iterator<Item = Self> {
        self.above.iter().map(|stored| Self {
            target: stored.target.clone(),
            system: self.system,
            own: Some(Arc::clone(stored)),
            above: Vec::new(),
            unread: None,
        })
    }

    pub fn effective(&self) -> Result<Effective, CallError> {
        let mut effective = Effective::new(&self.target);
        self.system.read(self, &mut effective)?;
        effective.gaps.sort();
        effective.gaps.dedup();
        Ok(effective)
    }

    /// Names the state of all the documents, whatever validators the server has.
    pub fn version(&self) -> String {
        let answers = self.own.iter().chain(&self.above).flat_map(|stored| &stored.answer);
        let states = answers.map(|it| format!("{} {}\n", it.url(), Digest::of_bytes(&it.body)));
        format!("rules-{}", Digest::of_bytes(String::from_iter(states)).to_hex())
    }
}
