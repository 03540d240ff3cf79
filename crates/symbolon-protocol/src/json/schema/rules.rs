//! What a schema asks of a value, in the few forms that SHACL can say.
//!
//! SHACL gives no meaning to recursion through `sh:not`, and a keyword that is left out beneath a
//! negation would refuse too much. So such a negation is pushed down to the leaves.

use foldhash::HashMap;
use symbolon_rdf::oxrdf::{NamedNodeRef, Term};

use super::{SchemaError, unusable};
use crate::json::explain::SEVERAL;

/// An index into [`Rules`]. Equal rules have equal ids.
pub(super) type Id = usize;

pub(super) const ANYTHING: Id = 0;
pub(super) const NOTHING: Id = 1;

/// A type of JSON Schema.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Array,
    Boolean,
    Integer,
    Null,
    Number,
    Object,
    String,
}

impl Kind {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "array" => Self::Array,
            "boolean" => Self::Boolean,
            "integer" => Self::Integer,
            "null" => Self::Null,
            "number" => Self::Number,
            "object" => Self::Object,
            "string" => Self::String,
            _ => return None,
        })
    }
}

/// A way from a node to others.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) enum Step {
    Link(NamedNodeRef<'static>),
    /// To the values of these keys.
    Keys(Vec<String>),
    /// To the cells of an array from this index on, and the `rdf:nil` that ends it.
    Cells(usize),
    /// To the items from this index on.
    Items(usize),
    /// To the item at this index.
    Item(usize),
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) enum Rule {
    All(Vec<Id>),
    Any(Vec<Id>),
    One(Vec<Id>),
    Not(Id),
    /// One of the schema's `$defs`.
    Definition(usize),
    /// Something that cannot be said. Both it and its negation admit anything.
    Unchecked,
    /// A SHACL parameter that tests the node itself.
    Test(NamedNodeRef<'static>, Term),
    In(Vec<Term>),
    /// An object has no keys but these.
    Closed(Vec<String>),
    Values {
        step: Step,
        min: u64,
        max: Option<u64>,
        each: Id,
    },
    AtLeast(u64, Step, Id),
    AtMost(u64, Step, Id),
    /// A rule, with what to say if it fails.
    Worded(String, Id),
}

impl Rule {
    fn parts(&self) -> &[Id] {
        match self {
            Self::All(parts) | Self::Any(parts) | Self::One(parts) => parts,
            Self::Not(part)
            | Self::Values { each: part, .. }
            | Self::AtLeast(_, _, part)
            | Self::AtMost(_, _, part)
            | Self::Worded(_, part) => std::slice::from_ref(part),
            _ => &[],
        }
    }
}

pub(super) struct Rules {
    rules: Vec<Rule>,
    ids: HashMap<Rule, Id>,
    /// Whether each rule is free of recursion and of what is unchecked, so that SHACL can negate it.
    plain: Vec<bool>,
    definitions: Vec<Id>,
}

impl Rules {
    pub fn new() -> Self {
        let (rules, ids, plain, definitions) = Default::default();
        let mut new = Self { rules, ids, plain, definitions };
        new.add(Rule::All(Vec::new()));
        new.add(Rule::Any(Vec::new()));
        new
    }

    pub fn get(&self, id: Id) -> &Rule {
        &self.rules[id]
    }

    pub fn is_plain(&self, id: Id) -> bool {
        self.plain[id]
    }

    /// The rule that a chain of references leads to.
    pub fn resolved(&self, mut id: Id) -> Id {
        while let Rule::Definition(index) = self.rules[id] {
            id = self.definitions[index];
        }
        id
    }

    pub fn add(&mut self, rule: Rule) -> Id {
        if let Some(&id) = self.ids.get(&rule) {
            return id;
        }
        self.plain.push(self.holds_of_parts(&rule, &self.plain) && rule != Rule::Unchecked);
        self.ids.insert(rule.clone(), self.rules.len());
        self.rules.push(rule);
        self.rules.len() - 1
    }

    pub fn all(&mut self, parts: impl IntoIterator<Item = Id>) -> Id {
        let mut flat = Vec::new();
        for part in parts {
            match &self.rules[part] {
                Rule::All(inner) => flat.extend(inner),
                _ => flat.push(part),
            }
        }
        self.joined(flat, NOTHING, Rule::All)
    }

    pub fn any(&mut self, parts: impl IntoIterator<Item = Id>) -> Id {
        self.joined(
            parts.into_iter().filter(|&part| part != NOTHING).collect(),
            ANYTHING,
            Rule::Any,
        )
    }

    fn joined(&mut self, mut parts: Vec<Id>, decisive: Id, join: fn(Vec<Id>) -> Rule) -> Id {
        parts.sort_unstable();
        parts.dedup();
        match parts[..] {
            _ if parts.contains(&decisive) => decisive,
            [only] => only,
            _ => self.add(join(parts)),
        }
    }

    pub fn not(&mut self, id: Id) -> Id {
        match self.rules[id] {
            _ if id == ANYTHING => NOTHING,
            _ if id == NOTHING => ANYTHING,
            Rule::Not(inner) => inner,
            _ => self.add(Rule::Not(id)),
        }
    }

    /// If the first holds, so must the second.
    pub fn implies(&mut self, condition: Id, consequence: Id) -> Id {
        let otherwise = self.not(condition);
        self.any([otherwise, consequence])
    }

    pub fn values(&mut self, step: Step, min: u64, max: Option<u64>, each: Id) -> Id {
        match (min, max, each) {
            (0, None, ANYTHING) => ANYTHING,
            _ => self.add(Rule::Values { step, min, max, each }),
        }
    }

    pub fn worded(&mut self, message: impl Into<String>, id: Id) -> Id {
        if id == ANYTHING { id } else { self.add(Rule::Worded(message.into(), id)) }
    }

    /// Gives the definitions their rules, once all have been read.
    pub fn define(&mut self, definitions: Vec<Id>) -> Result<(), SchemaError> {
        self.definitions = definitions;
        let goes_deeper = |rule: &Rule| {
            matches!(rule, Rule::Values { .. } | Rule::AtLeast(..) | Rule::AtMost(..))
        };
        let ends = self.least_fixed_point(|rule, of_parts| of_parts || goes_deeper(rule));
        if ends.contains(&false) {
            return Err(unusable("it refers to itself without going further into the value"));
        }
        self.plain = self.least_fixed_point(|rule, of_parts| of_parts && *rule != Rule::Unchecked);
        Ok(())
    }

    /// The rules of which something can be shown, given whether it has been of all their parts.
    fn least_fixed_point(&self, holds: impl Fn(&Rule, bool) -> bool) -> Vec<bool> {
        let mut users = vec![Vec::new(); self.rules.len()];
        for (id, rule) in self.rules.iter().enumerate() {
            self.parts(rule).iter().for_each(|&part| users[part].push(id));
        }
        let mut known = vec![false; self.rules.len()];
        let mut pending: Vec<_> = (0..self.rules.len()).rev().collect();
        while let Some(id) = pending.pop() {
            let rule = &self.rules[id];
            if !known[id] && holds(rule, self.holds_of_parts(rule, &known)) {
                known[id] = true;
                pending.extend(&users[id]);
            }
        }
        known
    }

    fn parts<'a>(&'a self, rule: &'a Rule) -> &'a [Id] {
        match rule {
            Rule::Definition(index) => self.definitions.get(*index..=*index).unwrap_or_default(),
            _ => rule.parts(),
        }
    }

    fn holds_of_parts(&self, rule: &Rule, known: &[bool]) -> bool {
        self.parts(rule).iter().rev().all(|&part| known[part])
    }

    /// The negation of a rule, with `Not` one level further down; `None` if it cannot be said.
    pub fn negation(&mut self, id: Id) -> Option<Id> {
        Some(match self.rules[id].clone() {
            Rule::All(parts) => {
                let parts = self.each_not(&parts);
                self.any(parts)
            }
            Rule::Any(parts) => self.none_of(&parts),
            Rule::One(parts) => {
                let spelled_out = self.exactly_one(&parts);
                self.not(spelled_out)
            }
            Rule::Definition(index) => self.not(self.definitions[index]),
            Rule::Worded(_, inner) => self.not(inner),
            Rule::Unchecked => ANYTHING,
            Rule::Values { step, min, max, each } => {
                let counts = self.values(step.clone(), min, max, ANYTHING);
                let [other_count, other] = [counts, each].map(|it| self.not(it));
                let some_other = self.add(Rule::AtLeast(1, step, other));
                self.any([other_count, some_other])
            }
            Rule::AtLeast(1, step, of) => {
                let other = self.not(of);
                self.values(step, 0, None, other)
            }
            Rule::AtLeast(..) => return None,
            Rule::AtMost(most, step, of) => {
                self.add(Rule::AtLeast(most.saturating_add(1), step, of))
            }
            Rule::Not(_) | Rule::Test(..) | Rule::In(_) | Rule::Closed(_) => self.not(id),
        })
    }

    /// `oneOf` without `sh:xone`.
    pub fn exactly_one(&mut self, parts: &[Id]) -> Id {
        let (some, at_most_one) = (self.any(parts.iter().copied()), self.at_most_one(parts));
        let at_most_one = self.worded(SEVERAL, at_most_one);
        self.all([some, at_most_one])
    }

    /// By halves, since naming every pair would be quadratic.
    fn at_most_one(&mut self, parts: &[Id]) -> Id {
        if parts.len() < 2 {
            return ANYTHING;
        }
        let (left, right) = parts.split_at(parts.len() / 2);
        let ways = [(left, right), (right, left)].map(|(some, none)| {
            let both = [self.at_most_one(some), self.none_of(none)];
            self.all(both)
        });
        self.any(ways)
    }

    fn none_of(&mut self, parts: &[Id]) -> Id {
        let parts = self.each_not(parts);
        self.all(parts)
    }

    fn each_not(&mut self, parts: &[Id]) -> Vec<Id> {
        parts.iter().map(|&part| self.not(part)).collect()
    }
}
