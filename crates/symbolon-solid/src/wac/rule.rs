//! One authorization, with every statement that was made about it.

use symbolon_protocol::Mode;
use symbolon_rdf::oxrdf::{NamedNode, NamedNodeRef, NamedOrBlankNode, Term, TermRef};
use symbolon_rdf::vocab::rdf;

use super::{Modes, Reach};
use crate::Target;
use crate::vocab::acl;

/// The properties that say whom a rule is for.
pub const SUBJECTS: [NamedNodeRef<'_>; 3] = [acl::AGENT, acl::AGENT_CLASS, acl::AGENT_GROUP];

#[derive(Clone, Default)]
pub struct Rule {
    /// `None` until the rule is first written.
    pub id: Option<NamedOrBlankNode>,
    /// Unknown properties are kept, since one may be a restriction that the pod enforces.
    pub properties: Vec<(NamedNode, Term)>,
}

impl Rule {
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
        for reach in Reach::of(target) {
            self.add(reach.predicate(), target.iri());
        }
    }

    pub fn reaches(&self, target: &Target, reach: Reach) -> bool {
        self.has(reach.predicate(), target.iri())
    }

    pub fn modes(&self) -> Modes {
        Mode::ALL.into_iter().filter(|mode| self.has(acl::MODE, mode.iri())).collect()
    }

    pub fn is_for_anyone(&self) -> bool {
        SUBJECTS.iter().any(|&property| self.values(property).next().is_some())
    }

    /// Pods ignore a rule that lacks its type.
    pub fn is_in_force(&self) -> bool {
        self.has(rdf::TYPE, acl::AUTHORIZATION) && self.is_for_anyone()
    }

    /// Its statements other than type, subjects, resources and modes, in order.
    pub fn extras(&self) -> Vec<String> {
        let plain = [&SUBJECTS[..], &[rdf::TYPE, acl::ACCESS_TO, acl::DEFAULT, acl::MODE]].concat();
        let extras = self.without(&plain).properties.into_iter();
        let mut extras = Vec::from_iter(extras.map(|(key, value)| format!("{key} {value}")));
        extras.sort();
        extras
    }

    /// Whether it has a WAC property, such as `acl:origin`, that may narrow it.
    pub fn is_restricted(&self) -> bool {
        self.extras().iter().any(|extra| extra.trim_start_matches('<').starts_with(acl::NAMESPACE))
    }
}
