//! Which of the agent's names, and whether its root, a caller may use.

use symbolon_protocol::Action;
use symbolon_protocol::words::Names;
use symbolon_solid::{Target, media_type_by_name, revoke_action};

use super::policy::document;
use super::{Caller, Engine};

impl Engine {
    /// The root and the places that the caller's rules reach, and the people if it may grant or
    /// revoke. An anonymous caller has none, as its names would be public.
    pub(crate) fn names_for(&self, caller: &Caller) -> Names {
        let Some(own) = caller.name() else { return Names::new() };
        let reach = self.reach(caller);
        let shares = [Action::Grant, revoke_action()].iter().any(|action| {
            let route = self.routes.of_type(action.type_iri());
            route.is_some_and(|route| self.policy.offers(caller, route))
        });
        let may_use = |iri: &str| {
            if self.is_place(iri) { reach.covers(iri) } else { shares || iri == own }
        };
        let root = self.names.root().filter(|root| reach.overlaps(root.as_str()));
        let rooted =
            root.into_iter().try_fold(Names::new(), |it, root| it.with_root(root.as_str()));
        let mut usable = self.names.iter().filter(|(_, iri)| may_use(iri.as_str()));
        // Each has passed the same checks before, so this cannot fail.
        rooted
            .and_then(|it| usable.try_fold(it, |it, (name, iri)| it.with_name(name, iri.as_str())))
            .unwrap_or_default()
    }

    fn reach(&self, caller: &Caller) -> Reach<'_> {
        let within = self.policy.within(caller);
        // Beside a pod, a rule with no `within` is for another service, and reaches none of it.
        let is_confined = self.routes.iter().any(|route| route.traits.is_confined);
        Reach {
            is_unlimited: !is_confined && within.contains(&None),
            places: within.into_iter().flatten().flatten().collect(),
        }
    }

    /// Whether an IRI is a resource's. Any other is taken for a person's.
    fn is_place(&self, iri: &str) -> bool {
        !iri.contains('#')
            && (iri.ends_with('/')
                || media_type_by_name(iri).is_some()
                || self.names.root().is_some_and(|root| iri.starts_with(root.as_str()))
                || document(iri).is_ok_and(|target| self.policy.names_place(&target)))
    }
}

/// Where a caller's rules let it do anything.
struct Reach<'a> {
    is_unlimited: bool,
    places: Vec<&'a Target>,
}

impl Reach<'_> {
    fn covers(&self, iri: &str) -> bool {
        self.is_unlimited
            || document(iri).is_ok_and(|it| self.places.iter().any(|place| place.covers(&it)))
    }

    fn overlaps(&self, iri: &str) -> bool {
        self.covers(iri)
            || document(iri).is_ok_and(|it| self.places.iter().any(|place| it.covers(place)))
    }
}
