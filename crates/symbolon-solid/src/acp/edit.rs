//! Changing an ACR. Whatever a change does not concern stays as it is.

use std::collections::HashSet;

use symbolon_rdf::Graph;
use symbolon_rdf::oxrdf::{NamedNode, NamedNodeRef, NamedOrBlankNode as Node, Term, Triple};
use symbolon_rdf::vocab::rdf;

use super::controls;
use crate::Target;
use crate::access::{Access, Modes, Reach, RuleSet};
use crate::vocab::{self, acp};

const POSITIVE: [NamedNodeRef<'_>; 2] = [acp::ALL_OF, acp::ANY_OF];

pub struct Editor<'a> {
    url: &'a str,
    triples: Vec<Triple>,
}

impl<'a> Editor<'a> {
    pub fn new(rules: &RuleSet, url: &'a str) -> Self {
        let triples = rules.own.iter().flat_map(|own| own.graph.iter()).map(Triple::from);
        Self { url, triples: triples.collect() }
    }

    pub fn finish(self) -> Graph {
        self.triples.into_iter().collect()
    }

    /// Adds an access control of its own, so that no other policy's matchers are widened.
    pub fn grant(&mut self, target: &Target, Access { agent, modes }: Access<'_>) {
        let acr = self.subjects(acp::RESOURCE, &target.iri().into()).pop().unwrap_or_else(|| {
            let acr = self.new_node(acp::ACCESS_CONTROL_RESOURCE);
            self.add(&acr, acp::RESOURCE, target.iri());
            acr
        });
        let [control, policy, matcher] =
            [acp::ACCESS_CONTROL_CLASS, acp::POLICY, acp::MATCHER].map(|it| self.new_node(it));
        for &reach in Reach::of(target) {
            self.add(&acr, controls(reach), control.clone());
        }
        self.add(&control, acp::APPLY, policy.clone());
        modes.iter().for_each(|mode| self.add(&policy, acp::ALLOW, mode.iri()));
        self.add(&policy, acp::ALL_OF, matcher.clone());
        self.add(&matcher, acp::AGENT, agent.unwrap_or(acp::PUBLIC_AGENT));
    }

    /// Takes the modes from every policy that names the agent, and gives those that it found.
    pub fn revoke(&mut self, Access { agent, modes }: Access<'_>) -> Modes {
        let agent = Term::from(agent.unwrap_or(acp::PUBLIC_AGENT));
        let applied = self.triples.iter().filter(|triple| triple.predicate == acp::APPLY);
        let policies = applied.filter_map(|triple| Node::try_from(triple.object.clone()).ok());
        let mut seen = HashSet::new();
        let mut lost = Modes::default();
        for policy in Vec::from_iter(policies.filter(|policy| seen.insert(policy.clone()))) {
            let allowed = self.modes(&policy, acp::ALLOW);
            if (allowed & modes).is_empty() || !self.is_for(&policy, &agent) {
                continue;
            }
            lost = lost | (allowed & modes);
            // The policy may be shared, so what still holds for the agent goes into a copy.
            if !(allowed - modes).is_empty() || !self.objects(&policy, acp::DENY).is_empty() {
                let kept = self.copy(&policy);
                modes.iter().for_each(|mode| self.remove(&kept, acp::ALLOW, &mode.iri().into()));
                for control in self.subjects(acp::APPLY, &policy.clone().into()) {
                    self.add(&control, acp::APPLY, kept.clone());
                }
                self.narrow(&kept, &agent, |other| *other == agent);
            }
            self.narrow(&policy, &agent, |other| *other != agent);
        }
        lost
    }

    /// Keeps only some agents in those of the policy's matchers that name this one.
    fn narrow(&mut self, policy: &Node, agent: &Term, keeps: impl Fn(&Term) -> bool) {
        for (property, mut matcher) in self.naming(policy, agent) {
            let name = Term::from(matcher.clone());
            // A matcher with no agent left would match everyone who meets its other attributes.
            if !self.objects(&matcher, acp::AGENT).iter().any(&keeps) {
                self.remove(policy, property, &name);
                self.discard(matcher);
                if property == acp::ALL_OF || self.objects(policy, property).is_empty() {
                    return self.withdraw(policy);
                }
                continue;
            }
            // Another policy may use the matcher to deny.
            if self.triples.iter().filter(|triple| triple.object == name).count() > 1 {
                self.remove(policy, property, &name);
                matcher = self.copy(&matcher);
                self.add(policy, property, matcher.clone());
            }
            self.triples.retain(|it| {
                it.subject != matcher || it.predicate != acp::AGENT || keeps(&it.object)
            });
        }
    }

    /// Removes a policy that nobody can satisfy, and each access control that had no other.
    fn withdraw(&mut self, policy: &Node) {
        let name = Term::from(policy.clone());
        for control in self.subjects(acp::APPLY, &name) {
            self.remove(&control, acp::APPLY, &name);
            if self.objects(&control, acp::APPLY).is_empty() {
                let name = Term::from(control.clone());
                let links = [Reach::Itself, Reach::Members].map(controls);
                self.triples
                    .retain(|it| it.object != name || !links.contains(&it.predicate.as_ref()));
                self.discard(control);
            }
        }
        self.discard(policy.clone());
    }

    /// Removes the description of a node that nothing refers to, and then those of its matchers.
    fn discard(&mut self, node: Node) {
        let mut pending = vec![node];
        while let Some(node) = pending.pop() {
            let name = Term::from(node.clone());
            if self.triples.iter().all(|triple| triple.object != name) {
                for property in [acp::ALL_OF, acp::ANY_OF, acp::NONE_OF] {
                    pending.extend(self.nodes(&node, property));
                }
                self.triples.retain(|triple| triple.subject != node);
            }
        }
    }

    /// Whether a policy names this agent. One that names everyone may still be for only a few.
    fn is_for(&self, policy: &Node, agent: &Term) -> bool {
        let is_person = agent.as_ref() != acp::PUBLIC_AGENT.into();
        let admits = |matcher: &Node| {
            let named = self.objects(matcher, acp::AGENT);
            is_person || named.is_empty() || named.contains(agent)
        };
        let any_of = self.nodes(policy, acp::ANY_OF);
        !self.naming(policy, agent).is_empty()
            && self.nodes(policy, acp::ALL_OF).iter().all(admits)
            && (any_of.is_empty() || any_of.iter().any(admits))
    }

    /// The matchers by which a policy applies to this agent by name.
    fn naming(&self, policy: &Node, agent: &Term) -> Vec<(NamedNodeRef<'static>, Node)> {
        let named: HashSet<_> = self.subjects(acp::AGENT, agent).into_iter().collect();
        let matchers = POSITIVE.into_iter().flat_map(|property| {
            self.nodes(policy, property).into_iter().map(move |matcher| (property, matcher))
        });
        matchers.filter(|(_, matcher)| named.contains(matcher)).collect()
    }

    fn modes(&self, policy: &Node, property: NamedNodeRef<'_>) -> Modes {
        Modes::named(self.objects(policy, property).iter().map(Term::as_ref))
    }

    fn new_node(&mut self, class: NamedNodeRef<'_>) -> Node {
        let node = vocab::new_fragment(self.url).into();
        self.add(&node, rdf::TYPE, class);
        node
    }

    fn copy(&mut self, node: &Node) -> Node {
        let copy = Node::from(vocab::new_fragment(self.url));
        let described = self.triples.iter().filter(|triple| triple.subject == *node);
        let copied = described.map(|triple| Triple { subject: copy.clone(), ..triple.clone() });
        self.triples.extend(Vec::from_iter(copied));
        copy
    }

    fn add(&mut self, subject: &Node, property: NamedNodeRef<'_>, value: impl Into<Term>) {
        self.triples.push(Triple::new(subject.clone(), NamedNode::from(property), value));
    }

    fn remove(&mut self, subject: &Node, property: NamedNodeRef<'_>, value: &Term) {
        self.triples
            .retain(|it| it.subject != *subject || it.predicate != property || it.object != *value);
    }

    fn objects(&self, subject: &Node, property: NamedNodeRef<'_>) -> Vec<Term> {
        let found =
            self.triples.iter().filter(|it| it.subject == *subject && it.predicate == property);
        found.map(|triple| triple.object.clone()).collect()
    }

    fn nodes(&self, subject: &Node, property: NamedNodeRef<'_>) -> Vec<Node> {
        self.objects(subject, property).into_iter().filter_map(|it| it.try_into().ok()).collect()
    }

    fn subjects(&self, property: NamedNodeRef<'_>, value: &Term) -> Vec<Node> {
        let found =
            self.triples.iter().filter(|it| it.predicate == property && it.object == *value);
        found.map(|triple| triple.subject.clone()).collect()
    }
}
