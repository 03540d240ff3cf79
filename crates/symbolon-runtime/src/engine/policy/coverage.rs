//! What a caller is told of its own rules.

use super::ResolvedRule;
use crate::engine::{Caller, Engine};
use crate::wire::Coverage;

impl Engine {
    /// The caller's rules that name places. An anonymous caller is told none, as the places would
    /// then be public.
    pub(crate) fn coverage(&self, caller: &Caller) -> Vec<Coverage> {
        let own = self.policy.all_of(caller).filter(|_| caller.name().is_some());
        own.filter_map(|rule| self.coverage_of(rule)).collect()
    }

    fn coverage_of(&self, rule: &ResolvedRule) -> Option<Coverage> {
        let mut coverage = Coverage::default();
        coverage.within = rule.within.as_ref()?.iter().map(ToString::to_string).collect();
        coverage.grant_modes.clone_from(&rule.grantable);
        for protocol in self.routes.protocols().iter().map(|served| &served.protocol) {
            let mut routes = protocol.route_types().filter_map(|it| self.routes.of_type(it));
            coverage.protocols.extend(routes.any(|it| rule.covers(it)).then_some(*protocol.hash()));
        }
        Some(coverage)
    }
}
