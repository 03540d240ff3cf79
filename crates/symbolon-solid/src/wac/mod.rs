//! Web Access Control: a resource is governed by its own access control list (ACL), or else by the
//! default rules of the nearest container that has one.

mod condition;
mod rule;
mod rules;

use symbolon_agent::{CallError, CallErrorKind};
use symbolon_rdf::Graph;

use self::rules::Rules;
use crate::access::{Access, Effective, Modes, RuleSet, Stored, System};

pub struct Wac;

impl System for Wac {
    fn inherits_from_all(&self) -> bool {
        false
    }

    fn read(&self, rules: &RuleSet, effective: &mut Effective) -> Result<(), CallError> {
        match &rules.own {
            Some(own) => Rules::own(own).read(own, effective),
            None => {
                nearest(rules).and_then(|it| Rules::defaults(&rules.target, it).read(it, effective))
            }
        }
    }

    /// A first ACL replaces all that was inherited, so it starts as a copy of that.
    fn grant(&self, rules: &RuleSet, url: &str, access: Access<'_>) -> Result<Graph, CallError> {
        let mut list = match &rules.own {
            Some(own) => Rules::own(own),
            None => Rules::copied(&rules.target, nearest(rules)?)?,
        };
        list.grant(access);
        Ok(list.to_graph(url))
    }

    fn revoke(&self, rules: &RuleSet, url: &str, access: Access<'_>) -> (Modes, Option<Graph>) {
        let Some(own) = &rules.own else { return (Modes::default(), None) };
        let mut list = Rules::own(own);
        let lost = list.revoke(access);
        let inherited = nearest(rules).and_then(|above| Rules::copied(&rules.target, above));
        let is_needed = !inherited.is_ok_and(|inherited| list.is_same_as(&inherited));
        (lost, is_needed.then(|| list.to_graph(url)))
    }
}

/// The ACL that the target inherits from while it has none.
fn nearest(rules: &RuleSet) -> Result<&Stored, CallError> {
    match (rules.above.first(), &rules.unread) {
        (Some(nearest), _) => Ok(nearest),
        (None, Some((_, refusal))) => Err(refusal.clone()),
        (None, None) => {
            let why = format!("{} has no rules, and inherits none", rules.target);
            Err(CallError::new(CallErrorKind::Upstream, why))
        }
    }
}
