//! Who may do what, and where.

mod access;
mod coverage;
mod targets;

use symbolon_protocol::Mode;
use symbolon_rdf::Digest;
use symbolon_rdf::oxrdf::NamedNode;
use symbolon_solid::{PodAction, Target};

pub(crate) use self::access::Access;
pub(super) use self::targets::document;
use self::targets::places;
use super::routes::{Route, Routes};
use super::{Caller, Rule};

/// What policy says of a request. Rules are counted from 1, in the order that they were given.
#[derive(Debug)]
pub(crate) enum Decision {
    Allow { rule: usize },
    Deny { nearest_rule: Option<usize>, reason: String },
}

/// An agent's rules, with their names resolved.
pub(crate) struct Policy {
    rules: Vec<ResolvedRule>,
    webid_documents: Vec<Target>,
    /// The rules as they were given, which is what the digest is of.
    json: String,
    digest: Digest,
}

struct ResolvedRule {
    number: usize,
    /// `None` is everyone.
    callers: Option<Vec<String>>,
    request_types: Vec<NamedNode>,
    within: Option<Vec<Target>>,
    grantable: Vec<Mode>,
    webid_documents: Vec<Target>,
}

impl Policy {
    /// `webids` are those known to live where the agent can write, beside the callers' own.
    pub fn new(rules: &[Rule], routes: &Routes, webids: &[String]) -> Result<Self, String> {
        let resolve = |(number, rule)| {
            ResolvedRule::new(number, rule, routes)
                .map_err(|cause| format!("allow rule {number}: {cause}"))
        };
        let resolved: Vec<_> = (1..).zip(rules).map(resolve).collect::<Result<_, _>>()?;
        let webids = rules.iter().flat_map(|rule| &rule.callers).chain(webids);
        let named = resolved.iter().flat_map(|rule| rule.webid_documents.iter().cloned());
        let webid_documents = webids.filter_map(|id| document(id).ok()).chain(named).collect();
        let json = serde_json::to_string(rules).map_err(|error| error.to_string())?;
        Ok(Self { rules: resolved, webid_documents, digest: Digest::of_bytes(&json), json })
    }

    pub fn json(&self) -> &str {
        &self.json
    }

    pub fn digest(&self) -> &Digest {
        &self.digest
    }

    /// Whether the caller may use anything at all.
    pub fn knows(&self, caller: &Caller) -> bool {
        self.of(caller).next().is_some()
    }

    /// Whether the caller may use the capability on some target.
    pub fn offers(&self, caller: &Caller, route: &Route) -> bool {
        self.of(caller).any(|rule| rule.covers(route))
    }

    /// The `within` of each of the caller's rules.
    pub fn within(&self, caller: &Caller) -> Vec<Option<&[Target]>> {
        let own = self.rules.iter().filter(|rule| rule.is_for(caller));
        own.map(|rule| rule.within.as_deref()).collect()
    }

    /// Whether any rule's `within` covers the target.
    pub fn names_place(&self, target: &Target) -> bool {
        self.rules.iter().any(|rule| rule.within.is_some() && rule.reaches(Some(target)))
    }

    /// One rule must allow the whole request: rules are never combined into a wider one.
    pub fn decide(&self, caller: &Caller, route: &Route, access: &Access) -> Decision {
        if let Some(agent) = access.agent.as_deref().filter(|agent| Some(*agent) != caller.name()) {
            let reason = format!("The request acts as {agent}, but comes from {caller}.");
            return Decision::Deny { nearest_rule: None, reason };
        }
        let mut nearest = None;
        for rule in self.of(caller).filter(|rule| rule.covers(route)) {
            match self.check_under(rule, caller, route, access) {
                Ok(()) => return Decision::Allow { rule: rule.number },
                // The rule that got furthest says best what stands in the way.
                Err(obstacle) => nearest = nearest.max(Some((obstacle, rule.number))),
            }
        }
        let (obstacle, nearest_rule) = nearest.unzip();
        let obstacle = obstacle.map(|obstacle| format!(": {obstacle}")).unwrap_or_default();
        let target = access.target.as_ref().map(|iri| format!(" on {iri}")).unwrap_or_default();
        let reason =
            format!("Policy does not let {caller} use `{}`{target}{obstacle}.", route.name);
        Decision::Deny { nearest_rule, reason }
    }

    fn of<'a>(&'a self, caller: &'a Caller) -> impl Iterator<Item = &'a ResolvedRule> {
        self.rules.iter().filter(|rule| rule.is_for(caller))
    }
}

impl ResolvedRule {
    fn new(number: usize, rule: &Rule, routes: &Routes) -> Result<Self, String> {
        if rule.public != rule.callers.is_empty() {
            return Err("give either `public = true` or `callers`".into());
        }
        if rule.grant_modes.contains(&Mode::Control) && !rule.grant_control {
            return Err("Control can be granted only with `grant_control = true`".into());
        }
        let named = rule.capabilities.iter().map(|name| routes.named(name));
        let named = named.collect::<Result<Vec<_>, _>>()?.concat();
        if let Some(route) =
            named.iter().find(|route| route.traits.is_confined && rule.within.is_none())
        {
            return Err(format!(
                "`{}` acts on any URL that it is given, so the rule needs `within`",
                route.name
            ));
        }
        let shares_publicly = Some(PodAction::SHARE_PUBLIC.action());
        if !rule.grant_public && named.iter().any(|route| route.action == shares_publicly) {
            return Err("`share-public` can be allowed only with `grant_public = true`".into());
        }
        if let Some(url) = rule.within.iter().flatten().find(|url| url.contains('#')) {
            return Err(format!("{url} has a fragment, but `within` covers whole documents"));
        }
        let control = rule.grant_control.then_some(Mode::Control);
        Ok(Self {
            number,
            callers: (!rule.public).then(|| rule.callers.clone()),
            request_types: named.iter().map(|route| route.request_type.clone()).collect(),
            within: rule.within.as_deref().map(places).transpose()?,
            grantable: rule.grant_modes.iter().copied().chain(control).collect(),
            webid_documents: places(&rule.webid_documents)?,
        })
    }

    fn is_for(&self, caller: &Caller) -> bool {
        let is_named = |name: &String| Some(name.as_str()) == caller.name();
        self.callers.as_ref().is_none_or(|names| names.iter().any(is_named))
    }

    fn covers(&self, route: &Route) -> bool {
        self.request_types.contains(&route.request_type)
    }

    fn reaches(&self, target: Option<&Target>) -> bool {
        self.within.as_ref().is_none_or(|within| {
            target.is_some_and(|target| within.iter().any(|place| place.covers(target)))
        })
    }
}
