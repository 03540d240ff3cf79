//! Whether a rule covers the targets of a request, and the modes of a grant.

use symbolon_protocol::{Action, Mode};
use symbolon_solid::{PodAction, Target, TargetError};

use super::{Access, Policy, ResolvedRule};
use crate::engine::{Caller, Route};

/// Where Solid servers put a WebID document. Others are known only if a WebID is.
const PROFILE_CONTAINER: &str = "/profile/";
const PROFILE_DOCUMENT: &str = "/profile/card";

impl Policy {
    pub(super) fn check_under(
        &self,
        rule: &ResolvedRule,
        caller: &Caller,
        route: &Route,
        access: &Access,
    ) -> Result<(), Obstacle> {
        let further = route.action.as_ref().and_then(PodAction::of);
        let shares_publicly = further == Some(PodAction::SHARE_PUBLIC);
        let grants = route.action == Some(Action::Grant) || shares_publicly;
        let modes = match &access.modes[..] {
            [] if shares_publicly => &[Mode::Read][..],
            modes if grants => modes,
            _ => &[],
        };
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
            let lends_writing = modes.iter().any(|mode| *mode != Mode::Read);
            // A WebID stops working once its document is gone, or no longer public.
            let takes_all =
                access.destination.is_some() || further == Some(PodAction::UNSHARE_PUBLIC);
            self.check_webid_documents(rule, place, lends_writing || takes_all)?;
        }
        if let Some(destination) = &access.destination {
            self.check_destination(rule, destination)?;
            // Otherwise the caller could put what it may not read where it may.
            if !self.holds(caller, Mode::Read, place.as_ref()) {
                return Err(Obstacle::NotHeld(Mode::Read));
            }
        }
        for &mode in modes {
            if !rule.grantable.contains(&mode) {
                return Err(Obstacle::NotGrantable(mode));
            }
            if !self.holds(caller, mode, place.as_ref()) {
                return Err(Obstacle::NotHeld(mode));
            }
        }
        Ok(())
    }

    /// The rule that covers the source of a copy or a move must cover its other end too.
    fn check_destination(
        &self,
        rule: &ResolvedRule,
        destination: &Result<String, String>,
    ) -> Result<(), Obstacle> {
        let place = destination.clone().and_then(|it| document(&it).map_err(|why| why.to_string()));
        match place {
            Ok(place) if rule.reaches(Some(&place)) => {
                self.check_webid_documents(rule, &place, true)
            }
            Ok(place) => Err(Obstacle::DestinationOutside(place.to_string())),
            Err(why) if rule.within.is_some() => Err(Obstacle::BadDestination(why)),
            Err(_) => Ok(()),
        }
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
}

/// Why a rule that names the caller and the capability does not allow a request.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
pub(super) enum Obstacle {
    #[error("{0}")]
    BadTarget(String),
    #[error("the target is outside what its rules cover")]
    Outside,
    #[error("the destination cannot be used, because {0}")]
    BadDestination(String),
    #[error("no one rule covers both it and the destination {0}")]
    DestinationOutside(String),
    #[error("this reaches the WebID document {0}, which no rule names")]
    WebIdDocument(String),
    #[error("no rule lets it grant {0}")]
    NotGrantable(Mode),
    #[error("it does not hold {0} access there itself")]
    NotHeld(Mode),
}

/// The resource that an IRI is in, in the one spelling that is compared and sent.
pub(crate) fn document(iri: &str) -> Result<Target, TargetError> {
    Target::parse(iri.split(['?', '#']).next().unwrap_or(iri))
}

pub(super) fn places(urls: &[String]) -> Result<Vec<Target>, String> {
    let place = |url: &String| match document(url) {
        Ok(_) if url.contains('?') => Err(format!("{url} cannot be used: it has a query")),
        place => place.map_err(|why| format!("{url} cannot be used: {why}")),
    };
    urls.iter().map(place).collect()
}
