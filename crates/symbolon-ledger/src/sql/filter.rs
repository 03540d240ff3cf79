//! Which receipts are wanted.

use std::ops::Range;

use chrono::{DateTime, Utc};
use symbolon_solid::Target;

use crate::receipt::id::first_id_at;
use crate::receipt::{Details, Selection, Summary};

/// Sorts after every id.
const LAST_ID: &str = "z";

/// Which receipts to give. The default matches all.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct ReceiptFilter {
    /// Only this caller's.
    pub caller: Option<String>,
    /// Only those of this action: one of the nine names, or a type IRI.
    pub action: Option<String>,
    /// Only those with this target, or whose call read this document. Spellings of one URL, such
    /// as `%6E` for `n`, are one target.
    pub target: Option<String>,
    /// Only those whose target is this container, or anywhere below it.
    pub within: Option<String>,
    /// Only those with this outcome, such as `completed` or `denied`.
    pub outcome: Option<String>,
    /// Only those of messages with this id.
    pub message_id: Option<String>,
    /// Only calls that started at or after this time.
    pub since: Option<DateTime<Utc>>,
    /// Only calls that started before this time.
    pub until: Option<DateTime<Utc>>,
}

impl ReceiptFilter {
    /// Whether the receipt that says this is wanted.
    pub fn matches(&self, details: &Details) -> bool {
        self.matches_summary(&details.summary)
            && is_any_or(&self.message_id, details.message_id.as_deref())
            && self.matches_places(details.summary.target.iter().chain(&details.sources))
    }

    /// Whether a receipt is wanted, if its summary is enough to tell.
    pub(super) fn decide(&self, summary: &Summary) -> Option<bool> {
        if !self.matches_summary(summary) {
            return Some(false);
        }
        (self.message_id.is_none() && self.matches_places(summary.target.iter())).then_some(true)
    }

    /// The ids of the calls that started within the times.
    pub(super) fn ids(&self) -> Range<String> {
        let end = self.until.map_or_else(|| LAST_ID.to_owned(), first_id_at);
        self.since.map(first_id_at).unwrap_or_default()..end
    }

    /// The filter as an export states it, unless it matches all.
    pub(super) fn selection(&self) -> Option<Selection> {
        let Self { caller, action, target, within, outcome, message_id, since, until } =
            self.clone();
        Some(Selection { caller, action, target, within, outcome, message_id, since, until })
            .filter(|selection| *selection != Selection::default())
    }

    /// The container in its normal spelling, whether or not it was given with its last slash.
    pub(super) fn container(&self) -> Option<String> {
        let url = self.within.as_deref()?;
        Some(normal(&format!("{}/", url.strip_suffix('/').unwrap_or(url))))
    }

    fn matches_summary(&self, summary: &Summary) -> bool {
        is_any_or(&self.caller, summary.caller.as_deref())
            && is_any_or(&self.action, summary.action.as_deref())
            && is_any_or(&self.outcome, Some(&summary.outcome))
            && self.since.is_none_or(|since| summary.started >= since)
            && self.until.is_none_or(|until| summary.started < until)
    }

    fn matches_places<'a>(&self, places: impl Iterator<Item = &'a String> + Clone) -> bool {
        let target = self.target.as_deref().map(normal);
        let mut documents = places.clone().filter_map(|place| document(place));
        target.is_none_or(|target| places.into_iter().any(|place| normal(place) == target))
            && self.container().is_none_or(|url| documents.any(|it| it.as_str().starts_with(&url)))
    }
}

fn is_any_or(wanted: &Option<String>, value: Option<&str>) -> bool {
    wanted.is_none() || wanted.as_deref() == value
}

/// The one spelling of a pod's URL. Any other IRI is left as it is.
pub(super) fn normal(target: &str) -> String {
    document(target).as_ref().map_or(target, Target::as_str).to_owned()
}

/// The target, if it is a resource that a container can hold.
pub(super) fn document(target: &str) -> Option<Target> {
    Target::parse(target).ok()
}
