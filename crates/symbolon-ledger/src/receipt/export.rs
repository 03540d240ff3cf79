//! The format of an export: one file with receipts, and all that it takes to check them.
//!
//! It is JSON with a record on each line, so it is written and checked as a stream. A key, a
//! protocol or a policy comes before the first receipt that needs it. After the checkpoint comes a
//! record for each of its leaves, in their order. The last line seals all before it.

use std::fmt;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use symbolon_rdf::Digest;

use super::{PublicKey, Signed};

pub(crate) const AFTER_RECORD: &str = ",";
pub(crate) const AFTER_SEAL: &str = "]}";

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Version {
    /// That of release 0.1.0, which had no log.
    One,
    #[default]
    Two,
}

impl Version {
    pub fn first_line(self) -> &'static str {
        match self {
            Self::One => r#"{"format":"symbolon-receipts/1","records":["#,
            Self::Two => r#"{"format":"symbolon-receipts/2","records":["#,
        }
    }

    /// What a seal signs. No receipt's signature can stand for it.
    pub fn seal_text(self, hash: &Digest) -> String {
        match self {
            Self::One => format!("symbolon-receipts/1 {hash}"),
            Self::Two => format!("symbolon-receipts/2 {hash}"),
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase", deny_unknown_fields)]
pub(crate) enum Record {
    Key(Box<PublicKey>),
    Filter(Selection),
    Checkpoint(String),
    Protocol {
        hash: Digest,
        turtle: String,
    },
    Policy {
        hash: Digest,
        json: String,
    },
    Receipt(Signed),
    /// The leaf of a receipt that the filter leaves out.
    Omitted {
        started: i64,
        hash: Digest,
    },
    /// The leaf of a receipt that retention has removed.
    Expired {
        started: i64,
        hash: Digest,
    },
    /// The leaf of a receipt that should be in the ledger, and is not.
    Missing {
        id: String,
        started: i64,
        hash: Digest,
    },
    /// A receipt that is not under the checkpoint, since the ledger could not be written.
    Unlogged(Signed),
    Seal {
        hash: Digest,
        key_id: String,
        signature: String,
    },
}

/// The filter that an export was made with, as it says under its seal.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct Selection {
    /// Only this caller's calls.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub caller: Option<String>,
    /// Only this action.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub action: Option<String>,
    /// Only calls with this target, or that read this document.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<String>,
    /// Only targets in this container.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub within: Option<String>,
    /// Only this outcome.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outcome: Option<String>,
    /// Only messages with this id.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message_id: Option<String>,
    /// Only calls that started at or after this time.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub since: Option<DateTime<Utc>>,
    /// Only calls that started before this time.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub until: Option<DateTime<Utc>>,
}

impl Selection {
    /// Whether it chooses by time alone, which is all that a leaf shows of its receipt.
    pub fn is_range(&self) -> bool {
        *self == Self { since: self.since, until: self.until, ..Self::default() }
    }

    /// Whether a call that started then is within its times.
    pub(crate) fn spans(&self, started: DateTime<Utc>) -> bool {
        self.since.is_none_or(|since| started >= since)
            && self.until.is_none_or(|until| started < until)
    }
}

/// Its conditions, as in `caller "alice", since 2027-03-01T00:00:00Z`.
impl fmt::Display for Selection {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let quoted = |text: &Option<String>| text.as_ref().map(|text| format!("{text:?}"));
        let time = |time: Option<DateTime<Utc>>| time.map(|time| format!("{time:?}"));
        let conditions = [
            ("caller", quoted(&self.caller)),
            ("action", quoted(&self.action)),
            ("target", quoted(&self.target)),
            ("within", quoted(&self.within)),
            ("outcome", quoted(&self.outcome)),
            ("message id", quoted(&self.message_id)),
            ("since", time(self.since)),
            ("until", time(self.until)),
        ];
        let given = conditions.into_iter().filter_map(|(name, it)| Some(format!("{name} {}", it?)));
        formatter.write_str(&Vec::from_iter(given).join(", "))
    }
}
