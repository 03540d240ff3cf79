//! Requests that wait for a person's approval.

mod row;

use std::time::Duration;

use chrono::{DateTime, TimeDelta, Utc};

use self::row::erase;
pub use self::row::{ApprovalState, NewApproval, StoredApproval};
use super::statement::{Transaction, key_of, sql, text_of};
use super::{Claimed, Ledger, LedgerError};
use crate::receipt::id::{first_id_at, normal_id};

/// What an approval at the last moment still has, to be carried out.
const TIME_TO_RUN: TimeDelta = TimeDelta::minutes(5);
/// The most that one sweep takes on.
const SWEEP: i64 = 256;
const LARGEST_PAGE: u32 = 1000;
/// Sorts after every id.
const LAST_ID: &str = "g";

/// Selects [`StoredApproval`]s.
macro_rules! select_approvals {
    ($($condition:expr),+) => {
        concat!(
            "SELECT a.id, a.owner, a.state, a.requested, a.expires, a.on_collection, a.decided,
                 a.decided_by, a.reason, a.receipt, a.record, r.outcome
             FROM approvals a LEFT JOIN receipts r ON r.id = a.receipt WHERE ",
            $($condition),+
        )
    };
}

/// One page of an approver's, or of everyone's.
macro_rules! paged {
    () => {
        " AND a.id < $1 AND ($2 IS NULL
             OR EXISTS (SELECT 1 FROM approvers p WHERE p.approval = a.id AND p.name = $2))
         ORDER BY a.id DESC LIMIT $3"
    };
}

#[doc(hidden)]
impl Ledger {
    /// The approval with this id, in any spelling of the UUID.
    pub async fn approval(&self, id: &str) -> Result<Option<StoredApproval>, LedgerError> {
        let Some(id) = normal_id(id) else { return Ok(None) };
        let select = sql!(select_approvals!("a.id = $1"), id);
        match self.database.read_one(select.clone()).await? {
            Some(found) if is_overdue(&found) => {
                self.expire_approvals().await?;
                self.database.read_one(select).await
            }
            found => Ok(found),
        }
    }

    /// Those that wait, or those that no longer do, the newest first.
    pub async fn approvals(
        &self,
        approver: Option<&str>,
        are_decided: bool,
        before: Option<&str>,
        limit: u32,
    ) -> Result<Vec<StoredApproval>, LedgerError> {
        let before = before.map(|id| normal_id(id).ok_or(LedgerError::PageToken)).transpose()?;
        self.expire_approvals().await?;
        let text = match are_decided {
            true => select_approvals!("a.state <> 'waiting'", paged!()),
            false => select_approvals!("a.receipt IS NULL AND a.state = 'waiting'", paged!()),
        };
        let (before, limit) = (before.as_deref().unwrap_or(LAST_ID), limit.min(LARGEST_PAGE));
        self.database.read(sql!(text, before, approver, i64::from(limit))).await
    }

    /// Those that have a decision which any agent may carry out.
    pub async fn due_approvals(&self) -> Result<Vec<StoredApproval>, LedgerError> {
        self.expire_approvals().await?;
        let text = select_approvals!(
            "a.receipt IS NULL AND a.state <> 'waiting'
             AND (a.state <> 'approved' OR a.on_collection = 0) ORDER BY a.id LIMIT $1"
        );
        self.database.read(sql!(text, SWEEP)).await
    }

    /// How many of a caller's requests may yet run, and their bytes.
    pub async fn open_approvals(&self, caller: Option<&str>) -> Result<(u64, u64), LedgerError> {
        let statement = sql!(
            "SELECT COUNT(*), CAST(COALESCE(SUM(size), 0) AS BIGINT) FROM approvals
             WHERE receipt IS NULL AND owner = $1 AND expires > $2",
            caller.unwrap_or_default(),
            Utc::now().timestamp_micros(),
        );
        let (count, bytes): (i64, i64) = self.database.read_one(statement).await?.unwrap_or((0, 0));
        Ok((count.unsigned_abs(), bytes.unsigned_abs()))
    }

    /// Its content, unless that has been erased.
    pub async fn approval_content(&self, id: &str) -> Result<Option<String>, LedgerError> {
        let statement = sql!("SELECT content FROM approval_contents WHERE id = $1", id);
        self.database.read_one(statement).await?.map(|(bytes,)| text_of(bytes)).transpose()
    }

    /// Its attachment, if it has one that has not been erased.
    pub async fn approval_attachment(&self, id: &str) -> Result<Option<Vec<u8>>, LedgerError> {
        let statement = sql!("SELECT attachment FROM approval_contents WHERE id = $1", id);
        let row: Option<(Option<Vec<u8>>,)> = self.database.read_one(statement).await?;
        Ok(row.and_then(|(bytes,)| bytes))
    }

    /// Decides a request that still waits. Says whether it did, so of two that race, one wins.
    pub async fn decide_approval(
        &self,
        id: &str,
        state: ApprovalState,
        by: Option<&str>,
        reason: Option<&str>,
    ) -> Result<bool, LedgerError> {
        let now = Utc::now();
        let at_least = if state == ApprovalState::Approved { now + TIME_TO_RUN } else { now };
        let statement = sql!(
            "UPDATE approvals SET state = $1, decided_by = $2, reason = $3, decided = $4,
                 expires = CASE WHEN expires < $5 THEN $5 ELSE expires END
             WHERE id = $6 AND state = 'waiting' AND expires > $4",
            state.as_str(),
            by,
            reason.map(str::as_bytes),
            now.timestamp_micros(),
            at_least.timestamp_micros(),
            id,
        );
        Ok(self.database.write(statement).await? > 0)
    }

    /// Claims the one run that ends a decided request, as `claim_or_wait` does for a message.
    pub async fn claim_approval(
        &self,
        approval: &StoredApproval,
        timeout: Duration,
    ) -> Result<Claimed, LedgerError> {
        let (owner, key) = (approval.caller.as_deref().unwrap_or_default(), claim_key(approval));
        Self::wait_for_claim(timeout, || self.claim_key(owner, key, key)).await
    }

    /// Ends an approval whose run has left only its stand-in, with that as the receipt.
    pub async fn close_approval(&self, approval: &StoredApproval) -> Result<(), LedgerError> {
        let close = sql!(
            "UPDATE approvals
             SET state = 'approved', receipt = (SELECT receipt FROM messages WHERE key = $1)
             WHERE id = $2 AND receipt IS NULL",
            claim_key(approval).as_slice(),
            &*approval.id,
        );
        let statements = vec![close, erase(&approval.id)];
        self.database.write(Transaction::from_iter(statements)).await?;
        self.flush_erased().await;
        Ok(())
    }

    /// Empties SQLite's write-ahead log, which still has what was erased. If a long read is in the
    /// way, later writes overwrite it instead.
    pub async fn flush_erased(&self) {
        self.database.flush_deleted().await;
    }

    /// Removes those that have ended, and were asked before a time.
    pub(super) async fn prune_approvals(&self, before: DateTime<Utc>) -> Result<(), LedgerError> {
        let ended = [
            "DELETE FROM approvers WHERE approval IN (SELECT id FROM approvals
                 WHERE id < $1 AND receipt IS NOT NULL AND COALESCE(decided, expires) < $2)",
            "DELETE FROM approvals
             WHERE id < $1 AND receipt IS NOT NULL AND COALESCE(decided, expires) < $2",
        ];
        let statements =
            ended.map(|text| sql!(text, first_id_at(before), before.timestamp_micros()));
        self.database.write(Transaction::from_iter(statements)).await.map(drop)
    }

    /// Expiry is written down, so that replicas whose clocks differ agree on it. A run that has
    /// begun goes on, and writes back the state that it acted on.
    async fn expire_approvals(&self) -> Result<(), LedgerError> {
        macro_rules! overdue {
            () => {
                " WHERE receipt IS NULL AND state IN ('waiting', 'approved') AND expires <= $1"
            };
        }
        let now = Utc::now().timestamp_micros();
        let any = sql!(concat!("SELECT id FROM approvals", overdue!(), " LIMIT 1"), now);
        if self.database.read_one::<(String,)>(any).await?.is_some() {
            let expire = sql!(concat!("UPDATE approvals SET state = 'expired'", overdue!()), now);
            self.database.write(expire).await?;
        }
        Ok(())
    }
}

fn is_overdue(approval: &StoredApproval) -> bool {
    let may_run = matches!(approval.state, ApprovalState::Waiting | ApprovalState::Approved);
    may_run && approval.receipt.is_none() && approval.expires <= Utc::now()
}

/// A message's key has two parts, so no caller can choose this one.
fn claim_key(approval: &StoredApproval) -> [u8; 32] {
    key_of(&[&approval.id])
}
