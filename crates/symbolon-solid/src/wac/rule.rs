//! One authorization, with every statement that was made about it.

use std::collections::BTreeSet;

use symbolon_rdf::Graph;
use symbolon_rdf::oxrdf::{NamedNode, NamedNodeRef, NamedOrBlankNode, Term, TermRef};
use symbolon_rdf::vocab::rdf;

use super::condition::{in_words, short};
use crate::Target;
use crate::access::{Grantee, Modes, Reach};
use crate::vocab::{self, acl, foaf};

/// The properties that say whom a rule is for.
pub const SUBJECTS: [NamedNodeRef<'_>; 3] = [acl::AGENT, acl::AGENT_CLASS, acl::AGENT_GROUP];
/// The properties that say what a rule is about.
pub const AIMS: [NamedNodeRef<'_>; 3] = [acl::ACCESS_TO, acl::DEFAULT, acl::DEFAULT_FOR_NEW];

/// How a rule comes to be about a resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Aim {
    /// By `acl:defaultForNew` or another spelling of the URL, which Node Solid Server honours and
    /// Community Solid Server does not.
    Loose,
    Exact,
}

#[derive(Clone, Default)]
pub struct Rule {
    /// `None` until the rule is first written.
    pub id: Option<NamedOrBlankNode>,
    /// Unknown properties are kept, since one may be a restriction that the pod enforces.
    pub properties: Vec<(NamedNode, Term)>,
}

impl Rule {
    pub fn read(graph: &Graph, id: TermRef<'_>) -> Self {
        let pairs = graph.outgoing_of(id).map(|it| (it.predicate.into(), Term::from(it.object)));
        Self { id: NamedOrBlankNode::try_from(id.into_owned()).ok(), properties: pairs.collect() }
    }

    pub fn add<'a>(&mut self, property: NamedNodeRef<'_>, value: impl Into<TermRef<'a>>) {
        self.properties.push((property.into_owned(), value.into().into_owned()));
    }

    pub fn remove(&mut self, property: NamedNodeRef<'_>, value: NamedNodeRef<'_>) {
        self.properties.retain(|(key, held)| *key != property || held.as_ref() != value.into());
    }

    /// A new rule that is the same but for these properties, which it lacks.
    pub fn without(&self, properties: &[NamedNodeRef<'_>]) -> Self {
        let kept = self.properties.iter().filter(|(key, _)| !properties.contains(&key.as_ref()));
        Self { id: None, properties: kept.cloned().collect() }
    }

    pub fn values(&self, property: NamedNodeRef<'_>) -> impl Iterator<Item = TermRef<'_>> {
        self.properties.iter().filter(move |(key, _)| *key == property).map(|(_, it)| it.as_ref())
    }

    pub fn has(&self, property: NamedNodeRef<'_>, value: NamedNodeRef<'_>) -> bool {
        self.values(property).any(|held| held == value.into())
    }

    pub fn aim_at(&mut self, target: &Target) {
        for &reach in Reach::of(target) {
            self.add(property_for(reach), target.iri());
        }
    }

    pub fn aim(&self, target: &Target, reach: Reach) -> Option<Aim> {
        if self.has(property_for(reach), target.iri()) {
            return Some(Aim::Exact);
        }
        let outdated = self.values(acl::DEFAULT_FOR_NEW).filter(|_| reach == Reach::Members);
        let mut named = self.values(property_for(reach)).chain(outdated);
        let is_target = |value| Target::parse(&vocab::text(value)).is_ok_and(|it| it == *target);
        named.any(is_target).then_some(Aim::Loose)
    }

    pub fn modes(&self) -> Modes {
        Modes::named(self.values(acl::MODE))
    }

    pub fn is_for_anyone(&self) -> bool {
        SUBJECTS.iter().any(|&property| self.values(property).next().is_some())
    }

    /// Node Solid Server enforces a rule that lacks its type. WAC says that none should.
    pub fn is_typed(&self) -> bool {
        self.has(rdf::TYPE, acl::AUTHORIZATION)
    }

    pub fn grantees(&self) -> impl Iterator<Item = Grantee> {
        self.properties.iter().filter_map(|(key, value)| {
            let name = vocab::text(value.as_ref());
            match value.as_ref() {
                _ if *key == acl::AGENT => Some(Grantee::Agent(name)),
                _ if *key == acl::AGENT_GROUP => Some(Grantee::Group(name)),
                _ if *key != acl::AGENT_CLASS => None,
                class if class == foaf::AGENT.into() => Some(Grantee::Everyone),
                class if class == acl::AUTHENTICATED_AGENT.into() => Some(Grantee::SignedIn),
                _ => Some(Grantee::Other(format!("any member of the class {name}"))),
            }
        })
    }

    /// Whether a property is one of WAC's, such as `acl:origin`, that may narrow a rule.
    pub fn narrows(property: NamedNodeRef<'_>) -> bool {
        property.as_str().starts_with(acl::NAMESPACE) && !is_plain(property)
    }

    /// What narrows it, as `graph` describes that. Each continues "if".
    pub fn conditions(&self, graph: &Graph) -> Vec<String> {
        let narrowing = self.properties.iter().filter(|(key, _)| Self::narrows(key.as_ref()));
        let words = narrowing.map(|(key, value)| {
            let (key, value) = (short(key.as_ref().into()), in_words(graph, value.as_ref()));
            format!("the request meets the rule's {key} {value}")
        });
        BTreeSet::from_iter(words).into_iter().collect()
    }

    /// Its statements other than type, subjects, resources and modes, in order.
    pub fn extras(&self) -> BTreeSet<String> {
        let extras = self.properties.iter().filter(|(key, _)| !is_plain(key.as_ref()));
        extras.map(|(key, value)| format!("{key} {value}")).collect()
    }
}

fn is_plain(property: NamedNodeRef<'_>) -> bool {
    [&SUBJECTS[..], &AIMS, &[rdf::TYPE, acl::MODE]].iter().any(|plain| plain.contains(&property))
}

fn property_for(reach: Reach) -> NamedNodeRef<'static> {
    match reach {
        Reach::Itself => acl::ACCESS_TO,
        Reach::Members => acl::DEFAULT,
    }
}
