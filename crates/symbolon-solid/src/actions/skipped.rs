//! What an action on many resources had to leave out, and why.

use std::collections::BTreeMap;
use std::fmt::Display;

use symbolon_protocol::Action;

use super::Job;
use crate::Target;
use crate::pod::{Listing, Member};

/// How many resources a sentence names before it counts the rest.
const MOST_NAMED: usize = 10;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cause {
    NotText,
    NotRdf,
    TooLarge,
    Unreadable,
    /// Given with the container, since the members must not be named.
    Hidden,
    /// Given with the container.
    UnusableName,
    OverLimit,
}

#[derive(Default)]
pub struct Skipped(BTreeMap<Cause, Vec<Target>>);

impl Skipped {
    pub fn add(&mut self, cause: Cause, resource: Target) {
        self.0.entry(cause).or_default().push(resource);
    }

    /// The members on which the caller may use `action`. This notes it if there are others.
    pub fn usable_members(
        &mut self,
        job: Job<'_>,
        action: &Action,
        container: &Target,
        listing: &Listing,
    ) -> Vec<Member> {
        let mut members = listing.described();
        members.retain(|member| job.scope.allows(action, member.url.iri()));
        if members.len() < listing.members.len() {
            self.add(Cause::Hidden, container.clone());
        }
        if listing.has_unusable_names {
            self.add(Cause::UnusableName, container.clone());
        }
        members
    }

    pub fn first_cause(&self) -> Option<Cause> {
        self.0.keys().next().copied()
    }

    /// One phrase for each cause.
    pub fn phrases(&self) -> impl Iterator<Item = String> {
        self.0.iter().map(|(cause, resources)| {
            let what = match cause {
                Cause::NotText => "what is not text",
                Cause::NotRdf => "what is not RDF",
                Cause::TooLarge => "what is too large",
                Cause::Unreadable => "what could not be read",
                Cause::Hidden => "the members that policy does not cover",
                Cause::UnusableName => "the members whose names cannot be used as targets",
                Cause::OverLimit => "what lies past the limits of one call",
            };
            let is_of_members = matches!(cause, Cause::Hidden | Cause::UnusableName);
            format!("{what} ({}{})", if is_of_members { "in " } else { "" }, some_of(resources))
        })
    }

    pub fn warnings(&self) -> impl Iterator<Item = String> {
        self.phrases().map(|phrase| format!("Not searched: {phrase}."))
    }
}

/// The first few, and how many more there are.
pub fn some_of(all: &[impl Display]) -> String {
    let named = Vec::from_iter(all.iter().take(MOST_NAMED).map(ToString::to_string)).join(", ");
    match all.len().saturating_sub(MOST_NAMED) {
        0 => named,
        more => format!("{named} and {more} more"),
    }
}
