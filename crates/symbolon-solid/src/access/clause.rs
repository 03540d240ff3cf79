//! One rule, in the form that both languages are read into. It is ACP's policy, of which a WAC
//! authorization is a simple case.

use std::collections::BTreeSet;

use super::{Grantee, Groups, Modes, Reach};
use crate::Target;

/// Whether something holds, as far as a client can tell.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Truth {
    No,
    Maybe,
    Yes,
}

#[derive(Clone)]
pub struct Clause {
    /// The resource whose own rules hold it.
    pub source: Target,
    pub allow: Modes,
    pub deny: Modes,
    pub all_of: Vec<Matcher>,
    pub any_of: Vec<Matcher>,
    pub none_of: Vec<Matcher>,
    pub reaches: Vec<Reach>,
}

/// Matches any of its grantees, if all its conditions hold.
#[derive(Clone)]
pub struct Matcher {
    pub grantees: BTreeSet<Grantee>,
    /// What only the server can evaluate. Each continues "if".
    pub conditions: Vec<String>,
}

impl Clause {
    /// The matchers that can make it apply.
    pub fn positive(&self) -> impl Iterator<Item = &Matcher> {
        self.all_of.iter().chain(&self.any_of)
    }

    pub fn matchers(&self) -> impl Iterator<Item = &Matcher> {
        self.positive().chain(&self.none_of)
    }

    pub fn applies_to(&self, who: &Grantee, groups: &Groups) -> Truth {
        let matches = |matcher: &Matcher| matcher.matches(who, groups);
        let positive = self.all_of.iter().map(matches).chain(self.any_of.iter().map(matches).max());
        let positive = positive.min().unwrap_or(Truth::No);
        match self.none_of.iter().map(matches).max() {
            Some(Truth::Yes) => Truth::No,
            Some(Truth::Maybe) => positive.min(Truth::Maybe),
            _ => positive,
        }
    }

    /// What it depends on, where it may apply. This continues "if".
    pub fn condition(&self, who: &Grantee, groups: &Groups) -> String {
        let doubts = |matchers: &[Matcher]| {
            let unsure = matchers.iter().filter(|it| it.matches(who, groups) == Truth::Maybe);
            let mut doubts = Vec::from_iter(unsure.map(|it| it.condition(who, groups)));
            doubts.sort();
            doubts
        };
        let mut parts = doubts(&self.all_of);
        if self.any_of.iter().map(|it| it.matches(who, groups)).max() == Some(Truth::Maybe) {
            parts.push(doubts(&self.any_of).join(", or "));
        }
        parts.extend(doubts(&self.none_of).iter().map(|it| format!("it is not so that {it}")));
        parts.join(" and ")
    }

    /// The class or group through which it applies to somebody, unless it is for them by name.
    pub fn through(&self, who: &Grantee, groups: &Groups) -> Option<Grantee> {
        let truth = self.applies_to(who, groups);
        let classes = std::iter::successors(who.class(), Grantee::class);
        let widest = classes.filter(|class| self.applies_to(class, groups) >= truth).last();
        if widest.is_some() || self.positive().any(|matcher| matcher.grantees.contains(who)) {
            return widest;
        }
        self.positive().flat_map(Matcher::collectives).next().cloned()
    }
}

impl Matcher {
    pub fn new(grantee: Grantee, conditions: Vec<String>) -> Self {
        Self { grantees: [grantee].into(), conditions }
    }

    fn matches(&self, who: &Grantee, groups: &Groups) -> Truth {
        let at_most = if self.conditions.is_empty() { Truth::Yes } else { Truth::Maybe };
        self.includes(who, groups).min(at_most)
    }

    fn includes(&self, who: &Grantee, groups: &Groups) -> Truth {
        let names = |grantee: &Grantee| self.grantees.contains(grantee);
        if names(who)
            || names(&Grantee::Everyone)
            || *who != Grantee::Everyone && names(&Grantee::SignedIn)
        {
            return Truth::Yes;
        }
        self.collectives().map(|it| groups.includes(it, who)).max().unwrap_or(Truth::No)
    }

    /// Its groups, and whatever else may have members.
    fn collectives(&self) -> impl Iterator<Item = &Grantee> {
        self.grantees.range(Grantee::Group(String::new())..)
    }

    fn condition(&self, who: &Grantee, groups: &Groups) -> String {
        let mut parts = self.conditions.clone();
        if self.includes(who, groups) == Truth::Maybe {
            let unsure = self.collectives().filter(|it| groups.includes(it, who) == Truth::Maybe);
            parts.push(Vec::from_iter(unsure.map(|it| groups.condition(it))).join(" or "));
        }
        parts.join(" and ")
    }
}
