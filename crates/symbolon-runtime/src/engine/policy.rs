//! Who may do what, and where.

use serde::{Deserialize, Serialize};
use symbolon_protocol::{Action, Intent, Mode};
use symbolon_rdf::Digest;
use symbolon_rdf::oxrdf::NamedNode;
use symbolon_solid::{Target, TargetError};

use super::routes::{Route, Routes};
use super::{Caller, Rule};

/// Where Solid servers put a WebID document. Others are known only if a WebID is.
const PROFILE_CONTAINER: &str = "/profile/";
const PROFILE_DOCUMENT: &str = "/profile/card";

/// All that policy looks at in a request. It is kept with the answer, so that a retry is judged
/// on what was done the first time, whatever its words would be taken to mean now.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Access {
    pub(super) request_type: String,
    pub(super) target: Option<String>,
    modes: Vec<Mode>,
    agent: Option<String>,
}

impl Access {
    pub fn new(route: &Route, intent: Option<&Intent>) -> Self {
        Self {
            request_type: route.request_type.as_str().to_owned(),
            target: intent.and_then(Intent::target).map(|iri| iri.as_str().to_owned()),
            modes: intent.map(|intent| intent.modes().to_vec()).unwrap_or_default(),
            agent: intent.and_then(Intent::agent).map(|iri| iri.as_str().to_owned()),
        }
    }

    pub fn to_target(route: &Route, target: &str) -> Self {
        Self { target: Some(target.to_owned()), ..Self::new(route, None) }
    }
}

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
        let text = serde_json::to_vec(rules).map_err(|error| error.to_string())?;
        Ok(Self { rules: resolved, webid_documents, digest: Digest::of_bytes(&text) })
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

    fn check_under(
        &self,
        rule: &ResolvedRule,
        caller: &Caller,
        route: &Route,
        access: &Access,
    ) -> Result<(), Obstacle> {
        let grants = route.action == Some(Action::Grant);
        if rule.within.is_none() && route.traits.is_read_only && !grants {
            return Ok(());
        }
        let place = match access.target.as_deref().map(document) {
            Some(Ok(place)) => Some(place),
            Some(Err(why)) if rule.within.is_some() => {
                return Err(Obstacle::BadTarget(why.to_string()));
            }
            _ => None,
        };
        if !rule.reaches(place.as_ref()) {
            return Err(Obstacle::Outside);
        }
        if let Some(place) = place.as_ref().filter(|_| !route.traits.is_read_only) {
            // A grant on a container reaches all that is below it.
            let lends_writing = grants && access.modes.iter().any(|mode| *mode != Mode::Read);
            self.check_webid_documents(rule, place, lends_writing)?;
        }
        for &mode in access.modes.iter().filter(|_| grants) {
            if !rule.grantable.contains(&mode) {
                return Err(Obstacle::NotGrantable(mode));
            }
            if !self.holds(caller, mode, place.as_ref()) {
                return Err(Obstacle::NotHeld(mode));
            }
        }
        Ok(())
    }

    fn check_webid_documents(
        &self,
        rule: &ResolvedRule,
        target: &Target,
        and_below: bool,
    ) -> Result<(), Obstacle> {
        let touches =
            |document: &Target| target == document || and_below && target.covers(document);
        let known = self.webid_documents.iter().filter(|document| touches(document));
        let mut touched: Vec<_> = known.collect();
        if target.as_str().ends_with(PROFILE_DOCUMENT)
            || and_below && touched.is_empty() && target.as_str().ends_with(PROFILE_CONTAINER)
        {
            touched.push(target);
        }
        match touched.into_iter().find(|document| !rule.webid_documents.contains(document)) {
            Some(document) => Err(Obstacle::WebIdDocument(document.to_string())),
            None => Ok(()),
        }
    }

    /// Whether the caller could itself do all that the mode lets its recipient do.
    fn holds(&self, caller: &Caller, mode: Mode, place: Option<&Target>) -> bool {
        let may = |action: Action| {
            let mut resolved = self.of(caller).filter(|rule| rule.reaches(place));
            resolved.any(|rule| rule.request_types.iter().any(|of| *of == action.type_iri()))
        };
        let may_write = || may(Action::Create) && may(Action::Update) && may(Action::Delete);
        let may_list = || !place.is_some_and(Target::is_container) || may(Action::List);
        let may_read = || may(Action::Read) && may_list();
        match mode {
            Mode::Read => may_read(),
            Mode::Append => may(Action::Append) || may_write(),
            Mode::Write => may_write(),
            Mode::Control => may_read() && may_write(),
        }
    }

    fn of<'a>(&'a self, caller: &'a Caller) -> impl Iterator<Item = &'a ResolvedRule> {
        self.rules.iter().filter(|rule| rule.is_for(caller))
    }
}

/// Why a rule that names the caller and the capability does not allow a request.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
enum Obstacle {
    #[error("{0}")]
    BadTarget(String),
    #[error("the target is outside what its rules cover")]
    Outside,
    #[error("this reaches the WebID document {0}, which no rule names")]
    WebIdDocument(String),
    #[error("no rule lets it grant {0}")]
    NotGrantable(Mode),
    #[error("it does not hold {0} access there itself")]
    NotHeld(Mode),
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

/// The resource that an IRI is in, in the one spelling that is compared and sent.
pub(super) fn document(iri: &str) -> Result<Target, TargetError> {
    Target::parse(iri.split(['?', '#']).next().unwrap_or(iri))
}

fn places(urls: &[String]) -> Result<Vec<Target>, String> {
    let place = |url: &String| match document(url) {
        Ok(_) if url.contains('?') => Err(format!("{url} cannot be used: it has a query")),
        place => place.map_err(|why| format!("{url} cannot be used: {why}")),
    };
    urls.iter().map(place).collect()
}
