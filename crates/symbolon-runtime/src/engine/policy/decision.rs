//! What policy says of a request.

use symbolon_protocol::Admitted;
use symbolon_rdf::Limits;

use super::condition::{Condition, Unmet};
use super::{Access, Policy, ResolvedRule};
use crate::engine::{Caller, Route};

/// How many rules, and how many names of each, a denial lists. It is stored.
const MOST_LISTED: usize = 12;

/// What policy says of a request. Rules are counted from 1, in the order that they were given.
#[derive(Debug)]
pub(crate) enum Decision {
    Allow {
        rule: usize,
    },
    /// It is allowed once one of these has approved it.
    Wait {
        approvers: Vec<Approver>,
    },
    Deny {
        nearest_rule: Option<usize>,
        reason: String,
    },
    /// No rule allows it outright, and the condition of one that might could not be checked.
    Unchecked {
        reason: String,
    },
}

/// Someone who may approve a request, and the first rule that says so.
#[derive(Debug)]
pub(crate) struct Approver {
    pub name: String,
    pub rule: usize,
}

/// What conditions are judged on.
#[derive(Clone, Copy)]
pub(crate) enum Evidence<'a> {
    Request(&'a Admitted, &'a Limits),
    /// Words, which have been through no gate yet, so that no condition has a verdict.
    Words,
    /// What was noted when the request first came.
    Earlier,
}

impl Policy {
    /// Decides on a request, and notes in `access` what the decision rests on.
    pub fn judge(
        &self,
        caller: &Caller,
        route: &Route,
        access: &mut Access,
        evidence: Evidence<'_>,
    ) -> Decision {
        let mut met = Vec::new();
        let decision = match evidence {
            Evidence::Request(request, limits) => self.decide_by(caller, route, access, |it| {
                it.check(request, route, limits).inspect(|()| met.push(it.digest))
            }),
            Evidence::Words => {
                self.decide_by(caller, route, access, |_| Err(Unmet::Unchecked(String::new())))
            }
            Evidence::Earlier => return self.decide(caller, route, access),
        };
        access.conditions = met;
        access.needs_approval = matches!(decision, Decision::Wait { .. });
        decision
    }

    /// Decides with no request at hand. Only a condition that `access` has met holds, and only
    /// if it needed approval will a rule with approvers do.
    pub fn decide(&self, caller: &Caller, route: &Route, access: &Access) -> Decision {
        let decision = self.decide_by(caller, route, access, |condition| {
            let is_met = access.conditions.contains(&condition.digest);
            is_met.then_some(()).ok_or_else(|| Unmet::Fails("it was not judged by it".to_owned()))
        });
        match decision {
            Decision::Wait { approvers } => match approvers.first().map(|it| it.rule) {
                Some(rule) if access.needs_approval => Decision::Allow { rule },
                nearest_rule => {
                    self.denial(caller, route, access, nearest_rule, " without approval")
                }
            },
            other => other,
        }
    }

    /// One rule must allow the whole request: rules are never combined into a wider one.
    fn decide_by(
        &self,
        caller: &Caller,
        route: &Route,
        access: &Access,
        mut check: impl FnMut(&Condition) -> Result<(), Unmet>,
    ) -> Decision {
        if let Some(agent) = access.agent.as_deref().filter(|agent| Some(*agent) != caller.name()) {
            let reason = format!("The request acts as {agent}, but comes from {caller}.");
            return Decision::Deny { nearest_rule: None, reason };
        }
        let (mut nearest, mut unmet, mut unchecked) = (None, None, None);
        let mut approvers: Vec<Approver> = Vec::new();
        for rule in self.all_of(caller).filter(|rule| rule.covers(route)) {
            if let Err(obstacle) = self.check_under(rule, caller, route, access) {
                // The rule that got furthest says best what stands in the way.
                nearest = nearest.max(Some((obstacle, rule.number)));
                continue;
            }
            match rule.condition.as_ref().and_then(|it| Some((&it.name, check(it).err()?))) {
                Some((name, Unmet::Fails(why))) => {
                    unmet = Some((format!(": under the condition {name}, {why}"), rule.number));
                }
                Some((name, Unmet::Unchecked(why))) => {
                    unchecked = Some(format!("The condition {name} has no verdict: {why}"));
                }
                None if rule.approvers.is_empty() => return Decision::Allow { rule: rule.number },
                None => {
                    for name in &rule.approvers {
                        if approvers.iter().all(|other| other.name != *name) {
                            approvers.push(Approver { name: name.clone(), rule: rule.number });
                        }
                    }
                }
            }
        }
        if let Some(reason) = unchecked {
            return Decision::Unchecked { reason };
        }
        if !approvers.is_empty() {
            return Decision::Wait { approvers };
        }
        let nearest = nearest.map(|(obstacle, rule)| (format!(": {obstacle}"), rule));
        let (why, nearest_rule) = unmet.or(nearest).unzip();
        self.denial(caller, route, access, nearest_rule, &why.unwrap_or_default())
    }

    fn denial(
        &self,
        caller: &Caller,
        route: &Route,
        access: &Access,
        nearest_rule: Option<usize>,
        why: &str,
    ) -> Decision {
        let target = access.target.as_ref().map(|iri| format!(" on {iri}")).unwrap_or_default();
        let mut reason = format!("Policy does not let {caller} use `{}`{target}{why}.", route.name);
        let mut rules: Vec<_> = self.all_of(caller).filter(|it| !it.skills.is_empty()).collect();
        rules.sort_by_key(|rule| !rule.covers(route));
        if !rules.is_empty() {
            let allowances = rules.iter().map(|rule| rule.describe(caller));
            reason += &format!(" It may use: {}.", listed(allowances, "; "));
        }
        Decision::Deny { nearest_rule, reason }
    }
}

impl ResolvedRule {
    /// An anonymous caller is told no place, as that would make it public.
    fn describe(&self, caller: &Caller) -> String {
        let mut text = listed(self.skills.iter().cloned(), ", ");
        if let Some(places) = self.within.as_ref().filter(|_| caller.name().is_some()) {
            let places = listed(places.iter().map(ToString::to_string), ", ");
            text += &format!(" within {}", if places.is_empty() { "no place" } else { &places });
        }
        if let Some(condition) = &self.condition {
            text += &format!(" when the request passes {}", condition.name);
        }
        if !self.approvers.is_empty() {
            text += " with approval";
        }
        text
    }
}

fn listed(items: impl ExactSizeIterator<Item = String>, separator: &str) -> String {
    let more = items.len().checked_sub(MOST_LISTED).filter(|more| *more > 0);
    let more = more.map(|more| format!("and {more} more"));
    items.take(MOST_LISTED).chain(more).collect::<Vec<_>>().join(separator)
}
