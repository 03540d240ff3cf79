//! Who may do what, and where.

mod access;
mod condition;
mod coverage;
mod decision;
mod keywords;
mod properties;
mod shapes;
mod summary;
mod targets;

use symbolon_protocol::Mode;
use symbolon_rdf::Digest;
use symbolon_rdf::oxrdf::{NamedNode, NamedNodeRef};
use symbolon_solid::{PodAction, Target};

pub(crate) use self::access::Access;
use self::condition::Condition;
pub(super) use self::decision::{Approver, Decision, Evidence};
pub(crate) use self::summary::RuleSummary;
pub(super) use self::targets::document;
use self::targets::places;
use super::routes::{Route, Routes};
use super::{Caller, Rule};

/// An agent's rules, with their names resolved.
pub(crate) struct Policy {
    rules: Vec<ResolvedRule>,
    webid_documents: Vec<Target>,
    has_approvers: bool,
    text: String,
    digest: Digest,
}

struct ResolvedRule {
    number: usize,
    /// `None` is everyone.
    callers: Option<Vec<String>>,
    request_types: Vec<NamedNode>,
    skills: Vec<String>,
    condition: Option<Condition>,
    /// With none, the rule allows outright.
    approvers: Vec<String>,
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
        let webids =
            rules.iter().flat_map(Rule::named_callers).chain(webids.iter().map(String::as_str));
        let named = resolved.iter().flat_map(|rule| rule.webid_documents.iter().cloned());
        let webid_documents = webids.filter_map(|id| document(id).ok()).chain(named).collect();
        let has_approvers = resolved.iter().any(|rule| !rule.approvers.is_empty());
        let text = serde_json::to_string(rules).map_err(|error| error.to_string())?;
        let digest = Digest::of_bytes(&text);
        Ok(Self { rules: resolved, webid_documents, has_approvers, text, digest })
    }

    /// The text that the digest is of: the rules as JSON, with the content of their conditions.
    pub fn json(&self) -> &str {
        &self.text
    }

    pub fn digest(&self) -> &Digest {
        &self.digest
    }

    /// Whether the caller may use anything at all.
    pub fn knows(&self, caller: &Caller) -> bool {
        self.all_of(caller).next().is_some()
    }

    /// Whether the caller may use the capability on some target.
    pub fn offers(&self, caller: &Caller, route: &Route) -> bool {
        self.all_of(caller).any(|rule| rule.covers(route))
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

    /// Whether any rule has approvers.
    pub fn has_approvers(&self) -> bool {
        self.has_approvers
    }

    /// Whether some caller's request for the capability may have to wait for approval.
    pub fn may_wait(&self, route: &Route) -> bool {
        self.rules.iter().any(|rule| rule.covers(route) && !rule.approvers.is_empty())
    }

    /// Whether any rule has this approver.
    pub fn names_approver(&self, name: &str) -> bool {
        self.rules.iter().flat_map(|rule| &rule.approvers).any(|other| other == name)
    }

    /// All who may approve some request of this type from the caller.
    pub fn approvers(&self, caller: &Caller, request_type: NamedNodeRef<'_>) -> Vec<&str> {
        let rules = self.rules.iter().filter(|rule| {
            rule.is_for(caller) && rule.request_types.iter().any(|of| *of == request_type)
        });
        rules.flat_map(|rule| &rule.approvers).map(String::as_str).collect()
    }

    /// The caller's rules that allow outright, with no condition and no approval.
    fn of<'a>(&'a self, caller: &'a Caller) -> impl Iterator<Item = &'a ResolvedRule> {
        self.all_of(caller).filter(|rule| rule.condition.is_none() && rule.approvers.is_empty())
    }

    fn all_of<'a>(&'a self, caller: &'a Caller) -> impl Iterator<Item = &'a ResolvedRule> {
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
        if rule.approvers.as_ref().is_some_and(|all| all.is_empty() || all.contains(&String::new()))
        {
            return Err("`approvers` must name somebody; to allow outright, leave it out".into());
        }
        let condition = rule.when.as_ref().map(|when| {
            Condition::new(when, &named).map_err(|cause| format!("when {}: {cause}", when.name))
        });
        let control = rule.grant_control.then_some(Mode::Control);
        Ok(Self {
            number,
            callers: (!rule.public).then(|| rule.callers.clone()),
            request_types: named.iter().map(|route| route.request_type.clone()).collect(),
            skills: named.iter().map(|route| route.name.clone()).collect(),
            condition: condition.transpose()?,
            approvers: rule.approvers.clone().unwrap_or_default(),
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
