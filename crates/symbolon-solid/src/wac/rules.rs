//! The rules of one resource.

use std::collections::{BTreeSet, HashSet};

use symbolon_protocol::Mode;
use symbolon_rdf::oxrdf::{NamedNode, NamedNodeRef, NamedOrBlankNode, Term, TermRef, Triple};
use symbolon_rdf::vocab::rdf;
use symbolon_rdf::{Graph, GraphBuilder, Prefixes, write};

use super::rule::{Rule, SUBJECTS};
use super::{Access, Modes, Reach};
use crate::Target;
use crate::vocab::{acl, foaf};

#[derive(Clone)]
pub struct Rules {
    target: Target,
    rules: Vec<Rule>,
    /// What the document says of anything but the target's rules: groups, conditions, comments.
    others: Vec<Triple>,
}

impl Rules {
    /// Reads the target's own ACL.
    pub fn own(target: &Target, graph: &Graph) -> Self {
        let mut seen = HashSet::new();
        let ids =
            Reach::of(target).iter().flat_map(|it| graph.subjects_of(it.predicate(), target.iri()));
        let rules = ids.filter(|id| seen.insert(*id)).map(|id| read_rule(graph, id)).collect();
        let others = graph.iter().filter(|triple| !seen.contains(&triple.subject.into()));
        Self { target: target.clone(), rules, others: others.map(Triple::from).collect() }
    }

    /// The default rules of a container above the target, aimed at the target.
    pub fn inherited(target: &Target, container: &Target, graph: &Graph) -> Self {
        let inherit = |id| {
            let mut rule = read_rule(graph, id).without(&[acl::ACCESS_TO, acl::DEFAULT]);
            rule.aim_at(target);
            rule
        };
        let rules: Vec<_> = graph.subjects_of(acl::DEFAULT, container.iri()).map(inherit).collect();
        // A blank node, such as a condition, cannot be referred to in another document.
        let values = rules.iter().flat_map(|rule| &rule.properties).map(|(_, it)| it.as_ref());
        let (mut pending, mut seen, mut others) =
            (Vec::from_iter(values), HashSet::new(), Vec::new());
        while let Some(node) = pending.pop() {
            if node.is_blank_node() && seen.insert(node) {
                pending.extend(graph.outgoing_of(node).map(|triple| triple.object));
                others.extend(graph.outgoing_of(node).map(Triple::from));
            }
        }
        Self { target: target.clone(), rules, others }
    }

    /// The modes that rules give to an agent or class by name, on the target or its members.
    pub fn given_to(&self, property: NamedNodeRef<'_>, subject: NamedNodeRef<'_>) -> Modes {
        modes_of(self.in_force().filter(|rule| rule.has(property, subject)))
    }

    /// Each group that has access, and its modes.
    pub fn groups(&self) -> impl Iterator<Item = (TermRef<'_>, Modes)> {
        self.in_force().flat_map(|rule| rule.values(acl::AGENT_GROUP).map(|it| (it, rule.modes())))
    }

    /// Whether anybody could still change these rules.
    pub fn has_controller(&self) -> bool {
        let rules = self.in_force().filter(|rule| rule.reaches(&self.target, Reach::Itself));
        modes_of(rules).has(Mode::Control)
    }

    /// Adds a rule for those of the modes that the agent lacks anywhere, and gives them.
    pub fn grant(&mut self, Access { agent, modes }: Access<'_>) -> Modes {
        let lacking = |&reach: &Reach| {
            let own = self.in_force().filter(|rule| rule.has(acl::AGENT, agent));
            modes.beyond(modes_of(
                own.filter(|it| it.reaches(&self.target, reach) && !it.is_restricted()),
            ))
        };
        let gained: Modes =
            Reach::of(&self.target).iter().map(lacking).flat_map(Modes::iter).collect();
        if !gained.is_empty() {
            let mut rule = Rule::default();
            rule.add(rdf::TYPE, acl::AUTHORIZATION);
            rule.add(acl::AGENT, agent);
            rule.aim_at(&self.target);
            gained.iter().for_each(|mode| rule.add(acl::MODE, mode.iri()));
            self.rules.push(rule);
        }
        gained
    }

    /// Adds a rule that lets everyone read the target.
    pub fn grant_public_read(&mut self) {
        let mut rule = Rule::default();
        rule.add(rdf::TYPE, acl::AUTHORIZATION);
        rule.add(acl::AGENT_CLASS, foaf::AGENT);
        rule.add(acl::MODE, Mode::Read.iri());
        rule.aim_at(&self.target);
        self.rules.push(rule);
    }

    /// Takes the modes from every rule that names the agent, and gives those that it found.
    pub fn revoke(&mut self, Access { agent, modes }: Access<'_>) -> Modes {
        let mut lost = Modes::default();
        for mut rule in std::mem::take(&mut self.rules) {
            let taken: Modes = rule.modes().iter().filter(|&mode| modes.has(mode)).collect();
            if taken.is_empty() || !rule.has(acl::AGENT, agent) {
                self.rules.push(rule);
                continue;
            }
            lost = lost | taken;
            // The rule may be shared, so what the agent keeps goes into one of its own.
            let mut kept = rule.without(&SUBJECTS);
            kept.add(acl::AGENT, agent);
            taken.iter().for_each(|mode| kept.remove(acl::MODE, mode.iri()));
            rule.remove(acl::AGENT, agent);
            self.rules.extend(Some(rule).filter(Rule::is_for_anyone));
            self.rules.extend(Some(kept).filter(|kept| !kept.modes().is_empty()));
        }
        lost
    }

    /// Whether these say just what `other` says, however the rules are named and grouped.
    pub fn is_same_as(&self, other: &Self) -> bool {
        self.others.is_empty() && self.statements() == other.statements()
    }

    /// The document that is to be stored at `url`.
    pub fn to_turtle(&self, url: &str) -> String {
        let mut graph = GraphBuilder::new();
        for Rule { id, properties } in &self.rules {
            let id = id.clone().unwrap_or_else(|| {
                NamedNode::new_unchecked(format!("{url}#{}", uuid::Uuid::new_v4().simple())).into()
            });
            for (property, value) in properties {
                graph.add(&id, property, value);
            }
        }
        for triple in &self.others {
            graph.insert(triple);
        }
        let prefixes = Prefixes::new().with("acl", acl::NAMESPACE).with("foaf", foaf::NAMESPACE);
        write::turtle(&graph.build(), &prefixes)
    }

    fn in_force(&self) -> impl Iterator<Item = &Rule> {
        self.rules.iter().filter(|rule| rule.is_in_force())
    }

    /// For each subject, mode and reach, one line that holds all else that its rule says.
    fn statements(&self) -> BTreeSet<String> {
        let mut statements = BTreeSet::new();
        for rule in &self.rules {
            let rest = format!("{} {:?}", rule.is_in_force(), rule.extras());
            let subjects =
                rule.properties.iter().filter(|(key, _)| SUBJECTS.contains(&key.as_ref()));
            let reaches =
                Reach::of(&self.target).iter().filter(|it| rule.reaches(&self.target, **it));
            for (kind, subject) in subjects {
                for mode in rule.values(acl::MODE) {
                    let reaches = reaches.clone().map(|reach| reach.predicate());
                    statements
                        .extend(reaches.map(|on| format!("{kind} {subject} {mode} {on} {rest}")));
                }
            }
        }
        statements
    }
}

fn modes_of<'a>(rules: impl Iterator<Item = &'a Rule>) -> Modes {
    rules.flat_map(|rule| rule.modes().iter()).collect()
}

fn read_rule(graph: &Graph, id: TermRef<'_>) -> Rule {
    let pairs = graph.outgoing_of(id).map(|it| (it.predicate.into_owned(), Term::from(it.object)));
    Rule { id: NamedOrBlankNode::try_from(id.into_owned()).ok(), properties: pairs.collect() }
}
