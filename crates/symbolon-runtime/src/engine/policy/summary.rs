//! Rules as people are shown them.

use symbolon_solid::Target;

use super::Policy;
use crate::engine::Route;

/// Whom one rule lets use a capability, and on what terms.
pub(crate) struct RuleSummary<'a> {
    pub number: usize,
    /// `None` is everyone.
    pub callers: Option<Vec<&'a str>>,
    pub within: Option<Vec<&'a str>>,
    /// The name of its condition.
    pub when: Option<&'a str>,
    pub approvers: Vec<&'a str>,
}

impl Policy {
    /// The rules that name a capability.
    pub fn summaries<'a>(&'a self, route: &Route) -> Vec<RuleSummary<'a>> {
        let names = |names: &'a [String]| names.iter().map(String::as_str).collect::<Vec<_>>();
        let rules = self.rules.iter().filter(|rule| rule.covers(route));
        let summaries = rules.map(|rule| RuleSummary {
            number: rule.number,
            callers: rule.callers.as_deref().map(names),
            within: rule.within.as_ref().map(|places| places.iter().map(Target::as_str).collect()),
            when: rule.condition.as_ref().map(|condition| condition.name.as_str()),
            approvers: names(&rule.approvers),
        });
        summaries.collect()
    }
}
