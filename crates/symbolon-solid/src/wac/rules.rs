//! The rules of one resource.

use std::collections::{BTreeSet, HashSet};

use symbolon_agent::CallError;
use symbolon_rdf::oxrdf::{NamedNodeRef, TermRef, Triple};
use symbolon_rdf::vocab::rdf;
use symbolon_rdf::{Digest, Graph, GraphBuilder};

use super::condition;
use super::rule::{AIMS, Aim, Rule, SUBJECTS};
use crate::Target;
use crate::access::{Access, Clause, Effective, Matcher, Modes, Reach, Stored};
use crate::vocab::{self, acl, foaf};

const IF_ENFORCED: &str = "the server enforces a rule that does not conform to WAC, such as one \
                           that lacks `a acl:Authorization`";

pub struct Rules {
    target: Target,
    rules: Vec<Rule>,
    /// What the document says of anything but the target's rules: groups, conditions, comments.
    others: HashSet<Triple>,
}

impl Rules {
    /// Reads a resource's own ACL.
    pub fn own(Stored { target, graph, .. }: &Stored) -> Self {
        let is_about =
            |rule: &Rule| Reach::of(target).iter().any(|&it| rule.aim(target, it).is_some());
        let rules = Vec::from_iter(all_rules(graph).filter(is_about));
        let ids: HashSet<_> =
            rules.iter().flat_map(|rule| &rule.id).map(|id| id.as_ref()).collect();
        let others = graph.iter().filter(|triple| !ids.contains(&triple.subject));
        let others = others.map(Triple::from).collect();
        Self { target: target.clone(), rules, others }
    }

    /// The default rules of a container above the target, aimed at the target.
    pub fn defaults(target: &Target, above: &Stored) -> Self {
        let inherit = |rule: Rule| {
            let aim = rule.aim(&above.target, Reach::Members)?;
            let mut rule = rule.without(&AIMS);
            // With no type, the copy is enforced by just the servers that enforce the original.
            if aim == Aim::Loose {
                rule.remove(rdf::TYPE, acl::AUTHORIZATION);
            }
            rule.aim_at(target);
            Some(rule)
        };
        let rules = all_rules(&above.graph).filter_map(inherit).collect();
        Self { target: target.clone(), rules, others: HashSet::new() }
    }

    /// As [`defaults`](Self::defaults), with all that they need in a document of their own.
    pub fn copied(target: &Target, above: &Stored) -> Result<Self, CallError> {
        let mut copy = Self::defaults(target, above);
        copy.others.extend(condition::descriptions(&copy.rules, above)?);
        Ok(copy)
    }

    /// Adds a clause for each subject of each rule. `source` is where they were read.
    pub fn read(&self, source: &Stored, effective: &mut Effective) -> Result<(), CallError> {
        for rule in &self.rules {
            let narrowed = rule.conditions(&source.graph);
            for aim in [Aim::Exact, Aim::Loose] {
                let mut reaches = Reach::of(&self.target).to_vec();
                reaches.retain(|&reach| rule.aim(&self.target, reach) == Some(aim));
                let doubt = (aim == Aim::Loose || !rule.is_typed()).then(|| IF_ENFORCED.to_owned());
                let conditions = Vec::from_iter(narrowed.iter().cloned().chain(doubt));
                let allow = rule.modes();
                for grantee in rule.grantees().filter(|_| !reaches.is_empty()) {
                    effective.count(conditions.len())?;
                    effective.add(Clause {
                        source: source.target.clone(),
                        allow,
                        deny: Modes::default(),
                        all_of: vec![Matcher::new(grantee, conditions.clone())],
                        any_of: Vec::new(),
                        none_of: Vec::new(),
                        reaches: reaches.clone(),
                    })?;
                }
            }
        }
        Ok(())
    }

    pub fn grant(&mut self, access: Access<'_>) {
        let ((property, subject), mut rule) = (subject_of(access), Rule::default());
        rule.add(rdf::TYPE, acl::AUTHORIZATION);
        rule.add(property, subject);
        rule.aim_at(&self.target);
        access.modes.iter().for_each(|mode| rule.add(acl::MODE, mode.iri()));
        self.rules.push(rule);
    }

    /// Takes the modes from every rule that names the grantee, and gives those that it found.
    pub fn revoke(&mut self, access: Access<'_>) -> Modes {
        let ((property, subject), mut lost) = (subject_of(access), Modes::default());
        for mut rule in std::mem::take(&mut self.rules) {
            let taken = rule.modes() & access.modes;
            if taken.is_empty() || !rule.has(property, subject) {
                self.rules.push(rule);
                continue;
            }
            lost = lost | taken;
            // The rule may be shared, so what the grantee keeps goes into one of its own.
            let mut kept = rule.without(&SUBJECTS);
            kept.add(property, subject);
            taken.iter().for_each(|mode| kept.remove(acl::MODE, mode.iri()));
            rule.remove(property, subject);
            self.rules.extend(Some(rule).filter(Rule::is_for_anyone));
            self.rules.extend(Some(kept).filter(|kept| !kept.modes().is_empty()));
        }
        lost
    }

    /// Whether these say just what `other` says, however the rules are named and grouped. Blank
    /// nodes of two documents cannot be told to be the same.
    pub fn is_same_as(&self, other: &Self) -> bool {
        self.others.iter().all(|it| !it.subject.is_blank_node())
            && self.others == other.others
            && self.statements() == other.statements()
    }

    /// The document that is to be stored at `url`.
    pub fn to_graph(&self, url: &str) -> Graph {
        let mut graph = GraphBuilder::new();
        for Rule { id, properties } in &self.rules {
            let id = id.clone().unwrap_or_else(|| vocab::new_fragment(url).into());
            for (property, value) in properties {
                graph.add(&id, property, value);
            }
        }
        graph.extend(self.others.iter().map(Triple::as_ref));
        graph.build()
    }

    /// For each subject of a rule, each mode and each reach, one line with all else that it says.
    fn statements(&self) -> BTreeSet<String> {
        let mut statements = BTreeSet::new();
        for rule in &self.rules {
            let rest = Digest::of_bytes(format!("{} {:?}", rule.is_typed(), rule.extras()));
            let reaches = Reach::of(&self.target).iter();
            let aims =
                Vec::from_iter(reaches.filter_map(|&it| Some((it, rule.aim(&self.target, it)?))));
            let modes = Vec::from_iter(rule.values(acl::MODE));
            for grantee in rule.grantees() {
                for mode in &modes {
                    statements
                        .extend(aims.iter().map(|on| format!("{grantee:?} {mode} {on:?} {rest}")));
                }
            }
        }
        statements
    }
}

/// Whatever is aimed at any resource, whether or not it has the type of a rule.
fn all_rules(graph: &Graph) -> impl Iterator<Item = Rule> {
    let mut seen = HashSet::new();
    let ids =
        AIMS.into_iter().flat_map(|aim| graph.triples_of(aim)).map(|it| TermRef::from(it.subject));
    ids.filter(move |id| seen.insert(*id)).map(|id| Rule::read(graph, id))
}

/// The statement by which a rule names the grantee.
fn subject_of(access: Access<'_>) -> (NamedNodeRef<'static>, NamedNodeRef<'_>) {
    access.agent.map_or((acl::AGENT_CLASS, foaf::AGENT), |agent| (acl::AGENT, agent))
}
