//! An approval's row, and the statements that open and close it with a receipt.

use std::fmt;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use sqlx::any::AnyRow;
use sqlx::{FromRow, Row};
use symbolon_agent::Attachment;

use crate::sql::statement::{Statement, sql};
use crate::sql::{Entry, OnRetry};

/// What has become of a request for approval. Every state but the first is final, except that an
/// approved request expires if nothing carries it out in time.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ApprovalState {
    /// Nobody has decided yet.
    Waiting,
    /// An approver has said yes.
    Approved,
    /// An approver has said no.
    Denied,
    /// Its time has run out.
    Expired,
    /// Its caller has taken it back.
    Canceled,
}

/// A request that is about to wait. The ledger does not look inside its record or content.
#[doc(hidden)]
#[derive(Debug, Clone)]
pub struct NewApproval {
    pub id: String,
    pub approvers: Vec<String>,
    pub requested: DateTime<Utc>,
    pub expires: DateTime<Utc>,
    pub runs_on_collection: bool,
    /// What outlasts the request.
    pub record: String,
    /// What is erased when it ends, as the attachment is.
    pub content: String,
    pub attachment: Option<Attachment>,
}

/// An approval as it is now.
#[doc(hidden)]
#[derive(Debug, Clone)]
pub struct StoredApproval {
    pub id: String,
    pub caller: Option<String>,
    pub state: ApprovalState,
    pub requested: DateTime<Utc>,
    pub expires: DateTime<Utc>,
    pub runs_on_collection: bool,
    pub decided: Option<DateTime<Utc>>,
    pub decided_by: Option<String>,
    pub reason: Option<String>,
    pub receipt: Option<String>,
    pub outcome: Option<String>,
    pub record: String,
}

impl ApprovalState {
    /// The state as it is written.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Waiting => "waiting",
            Self::Approved => "approved",
            Self::Denied => "denied",
            Self::Expired => "expired",
            Self::Canceled => "canceled",
        }
    }
}

impl fmt::Display for ApprovalState {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.as_str())
    }
}

impl NewApproval {
    /// The bytes that it keeps until it ends.
    pub fn size(&self) -> u64 {
        (self.content.len() + self.attachment.as_ref().map_or(0, |it| it.bytes().len())) as u64
    }
}

impl FromRow<'_, AnyRow> for StoredApproval {
    fn from_row(row: &AnyRow) -> sqlx::Result<Self> {
        let time = |micros| DateTime::from_timestamp_micros(micros).unwrap_or_default();
        let text = |bytes: Vec<u8>| String::from_utf8(bytes).map_err(sqlx::Error::decode);
        let state = serde_json::Value::String(row.try_get("state")?);
        Ok(Self {
            id: row.try_get("id")?,
            caller: Some(row.try_get::<String, _>("owner")?).filter(|name| !name.is_empty()),
            state: serde_json::from_value(state).map_err(sqlx::Error::decode)?,
            requested: time(row.try_get("requested")?),
            expires: time(row.try_get("expires")?),
            runs_on_collection: row.try_get::<i64, _>("on_collection")? != 0,
            decided: row.try_get::<Option<i64>, _>("decided")?.map(time),
            decided_by: row.try_get("decided_by")?,
            reason: row.try_get::<Option<Vec<u8>>, _>("reason")?.map(text).transpose()?,
            receipt: row.try_get("receipt")?,
            outcome: row.try_get("outcome")?,
            record: text(row.try_get("record")?)?,
        })
    }
}

impl Entry {
    /// Has the receipt's request wait for approval.
    #[must_use]
    pub fn opening(mut self, new: NewApproval) -> Self {
        let (id, size) = (new.id.as_str(), new.size().cast_signed());
        self.also.push(sql!(
            "INSERT INTO approvals (id, owner, state, requested, expires, on_collection, size, record)
             VALUES ($1, $2, 'waiting', $3, $4, $5, $6, $7)",
            id,
            self.receipt.caller().unwrap_or_default(),
            new.requested.timestamp_micros(),
            new.expires.timestamp_micros(),
            i64::from(new.runs_on_collection),
            size,
            new.record.into_bytes(),
        ));
        let approver = |name: String| sql!("INSERT INTO approvers VALUES ($1, $2)", id, name);
        self.also.extend(new.approvers.into_iter().map(approver));
        self.also.push(sql!(
            "INSERT INTO approval_contents VALUES ($1, $2, $3)",
            id,
            new.content.into_bytes(),
            new.attachment.map(|attachment| attachment.bytes().to_vec()),
        ));
        // With a body of its own, the task stays in sight while its call has a stand-in.
        if let Some(task) = &self.task {
            let text = "UPDATE tasks SET body = $1 WHERE id = $2";
            self.also.push(sql!(text, self.answer.as_bytes(), task.id.as_bytes()));
        }
        self
    }

    /// Ends the approval with this receipt, and erases its contents. Whatever the answer is, it is
    /// final, since an approval is for one call.
    #[must_use]
    pub fn closing(mut self, approval: &StoredApproval) -> Self {
        let text = "UPDATE approvals SET receipt = $1, state = $2 WHERE id = $3";
        self.also.push(sql!(text, self.receipt.id(), approval.state.as_str(), &*approval.id));
        self.also.push(erase(&approval.id));
        self.on_retry(OnRetry::Replay)
    }
}

pub(super) fn erase(id: &str) -> Statement {
    sql!("DELETE FROM approval_contents WHERE id = $1", id)
}
