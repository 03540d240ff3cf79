//! Outcomes in words and colours.

use maud::{Markup, html};

use super::text;

/// The outcomes that look alike.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Group {
    Completed,
    Refused,
    Failed,
    Unknown,
    Other,
}

/// Each outcome as a receipt names it, and as people do.
pub const OUTCOMES: [(&str, &str, Group); 15] = [
    ("completed", "Completed", Group::Completed),
    ("dry-run", "Dry run", Group::Other),
    ("approval-required", "Held for approval", Group::Other),
    ("input-required", "Input required", Group::Other),
    ("canceled", "Cancelled", Group::Other),
    ("denied", "Denied", Group::Refused),
    ("not-conforming", "Not conforming", Group::Refused),
    ("unresolved", "Not understood", Group::Refused),
    ("unknown-protocol", "Unknown protocol", Group::Refused),
    ("pin-mismatch", "Pin mismatch", Group::Refused),
    ("upgrade-required", "Pin required", Group::Refused),
    ("conflict", "Conflict", Group::Refused),
    ("limit", "Limit reached", Group::Refused),
    ("upstream-failed", "Failed", Group::Failed),
    ("outcome-unknown", "Outcome unknown", Group::Unknown),
];

impl Group {
    pub const ALL: [Self; 5] =
        [Self::Completed, Self::Other, Self::Refused, Self::Failed, Self::Unknown];

    pub fn of(outcome: &str) -> Self {
        describe(outcome).1
    }

    pub fn class(self) -> &'static str {
        match self {
            Self::Completed => "completed",
            Self::Refused => "refused",
            Self::Failed => "failed",
            Self::Unknown => "unknown",
            Self::Other => "other",
        }
    }
}

pub fn label(outcome: &str) -> &str {
    describe(outcome).0
}

pub fn badge(outcome: &str) -> Markup {
    let (label, group) = describe(outcome);
    html! { span.badge.(group.class()) { (text::line(label)) } }
}

fn describe(outcome: &str) -> (&str, Group) {
    let known = OUTCOMES.iter().find(|(name, ..)| *name == outcome);
    known.map_or((outcome, Group::Other), |&(_, label, group)| (label, group))
}
