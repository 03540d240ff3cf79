//! The form in which the ledger keeps a request that waits.

use serde::{Deserialize, Serialize};
use symbolon_rdf::Digest;

use super::{Approval, ApprovalState, Review};
use crate::engine::{Caller, EngineError};
use crate::ledger::StoredApproval;
use crate::wire::{RdfPart, ReplyForm, Status};

/// An approval's row, with its record read.
pub(crate) struct Held {
    pub(super) row: StoredApproval,
    pub(super) record: Record,
    /// What the dry run failed with, once the content has been read.
    pub(super) failure: Option<Box<Status>>,
}

/// What outlasts the request. It holds nothing that a receipt may not.
#[derive(Serialize, Deserialize)]
pub(super) struct Record {
    pub message_id: String,
    pub task: String,
    pub context: String,
    pub request_type: String,
    pub skill: String,
    pub target: Option<String>,
    pub sentence: String,
    pub approvers: Vec<String>,
    pub caller_may_decide: bool,
    pub variables: Vec<String>,
    pub covers: Covered,
    /// The version that a change must find.
    pub version: Option<String>,
    /// The review in a few lines, for the receipt.
    pub shown: String,
    pub digest: Digest,
}

/// The one request that an approval is for.
#[derive(PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Covered {
    pub protocol: Digest,
    pub request: Digest,
    pub attachment: Option<Digest>,
}

/// What is erased when the request ends, as its attachment is.
#[derive(Serialize, Deserialize)]
pub(super) struct Content {
    pub body: StoredBody,
    pub reply_form: ReplyForm,
    /// The words that it came from, and who read them.
    pub words: Option<(String, String)>,
    /// The dry run's refusal, if the caller could not be told of it without approval.
    pub failure: Option<Box<Status>>,
    pub review: Review,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum StoredBody {
    Json { text: String, protocol: Digest },
    Rdf(RdfPart),
}

impl Content {
    pub fn read(text: &str) -> Result<Self, EngineError> {
        serde_json::from_str(text).map_err(|_| EngineError::UnknownFormat)
    }
}

impl Held {
    pub(super) fn read(row: StoredApproval) -> Result<Self, EngineError> {
        let record = serde_json::from_str(&row.record).map_err(|_| EngineError::UnknownFormat)?;
        Ok(Self { row, record, failure: None })
    }

    pub(crate) fn row(&self) -> &StoredApproval {
        &self.row
    }

    pub(super) fn caller(&self) -> Caller {
        self.row.caller.as_deref().map_or(Caller::ANONYMOUS, Caller::named)
    }

    /// Whether it is approved, and runs once its caller is there to take the result.
    pub(super) fn awaits_collection(&self) -> bool {
        let row = &self.row;
        row.receipt.is_none() && row.runs_on_collection && row.state == ApprovalState::Approved
    }

    /// Whether it has a decision that any agent may carry out.
    pub(super) fn is_due(&self) -> bool {
        self.row.receipt.is_none()
            && self.row.state != ApprovalState::Waiting
            && !self.awaits_collection()
    }

    pub(super) fn into_view(self) -> Approval {
        let Self { row, record, .. } = self;
        Approval {
            id: row.id,
            state: row.state,
            caller: row.caller,
            message_id: record.message_id,
            skill: record.skill,
            target: record.target,
            sentence: record.sentence,
            approvers: record.approvers,
            requested_at: row.requested,
            expires_at: row.expires,
            decided_by: row.decided_by,
            decided_at: row.decided,
            reason: row.reason,
            runs_on_collection: row.runs_on_collection,
            receipt: row.receipt,
            outcome: row.outcome,
            digest: record.digest,
            review: None,
            variables: record.variables,
            caller_may_decide: record.caller_may_decide,
        }
    }
}
