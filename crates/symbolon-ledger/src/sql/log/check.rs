//! Holding receipts against the log.

use std::pin::pin;

use futures::TryStreamExt;
use serde::Serialize;
use symbolon_log::{Frontier, Proof, Query};

use super::Logged;
use crate::receipt::{KeySet, Receipt};
use crate::sql::statement::sql;
use crate::sql::{Ledger, LedgerError, ReceiptFilter};

/// Checking stops after this many problems.
const MOST_PROBLEMS: usize = 20;

/// What checking the whole log found.
#[derive(Debug, Clone, Default, Serialize)]
#[non_exhaustive]
pub struct LogCheck {
    /// How many leaves were checked.
    pub leaves: u64,
    /// How many of those are of receipts that retention has removed.
    pub expired: u64,
    /// What is wrong, up to the first 20.
    pub problems: Vec<String>,
}

/// What checking one receipt found.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct ReceiptCheck {
    /// Whether it is as one of the agent's published keys signed it.
    pub is_signed: bool,
    /// The index of its leaf, if the inclusion proof holds.
    pub leaf: Option<u64>,
    /// The size of the log that the proof is for.
    pub log_size: u64,
}

impl Ledger {
    /// Checks one receipt's signature, and its inclusion in the log as that is now.
    pub async fn check_receipt(&self, receipt: &Receipt) -> Result<ReceiptCheck, LedgerError> {
        let is_signed = is_signed(receipt, &self.public_keys().await?);
        let mut leaf = self.index_of(receipt.id(), receipt.hash()).await?;
        let size = self.size().await?;
        if let Some(index) = leaf {
            let path = Proof::from_iter(self.answer(Query::Inclusion { index, size }).await?);
            let holds = path.includes(&receipt.leaf(), index, size, &self.root(size).await?);
            leaf = holds.then_some(index);
        }
        Ok(ReceiptCheck { is_signed, leaf, log_size: size })
    }

    /// Checks that each leaf has its signed receipt or has expired, that each receipt has a leaf,
    /// and that the leaves still give the stored subtrees. A gap among the leaves is an error.
    pub async fn check_log(&self) -> Result<LogCheck, LedgerError> {
        // A change that a crash cut off gets its leaf only now.
        super::unless_unwritable(self.recover().await)?;
        let (size, all) = (self.settled_size().await?, ReceiptFilter::default().ids());
        // A key is published before it signs, so these cover every leaf so far.
        let keys = self.public_keys().await?;
        let (mut found, mut frontier) = (LogCheck::default(), Frontier::default());
        let mut leaves = pin!(self.leaves(size, &all));
        while found.problems.len() < MOST_PROBLEMS
            && let Some(Logged { id, leaf, is_expired, receipt }) = leaves.try_next().await?
        {
            match receipt {
                Some(receipt) if is_signed(&receipt, &keys) => {}
                Some(_) => found.problems.push(format!("receipt {id} is not as it was signed")),
                None if is_expired => found.expired += 1,
                None => found.problems.push(format!("receipt {id} was removed or replaced")),
            }
            for (subtree, hash) in frontier.push(&leaf) {
                if self.stored_hash(subtree).await?.is_some_and(|stored| stored != hash) {
                    let (first, last) = (subtree.leaves().start, subtree.leaves().end - 1);
                    found.problems.push(format!("leaves {first} to {last} have been rewritten"));
                }
            }
        }
        found.leaves = frontier.size();
        found.problems.extend(self.signs_of_truncation().await?);
        found.problems.truncate(MOST_PROBLEMS);
        Ok(found)
    }

    /// Fails with [`LedgerError::Damaged`] if a leaf was removed from within the log. It reads no
    /// receipt, so it is much quicker than [`check_log`](Self::check_log).
    pub async fn check_gaps(&self) -> Result<(), LedgerError> {
        let count = sql!("SELECT COALESCE(MAX(seq), -1) + 1 - COUNT(seq) FROM leaves");
        match self.database.read_one::<(i64,)>(count).await? {
            Some((1..,)) => Err(LedgerError::damaged("a leaf was removed from its log")),
            _ => Ok(()),
        }
    }

    /// What is left when leaves are removed from the log's end.
    async fn signs_of_truncation(&self) -> Result<Vec<String>, LedgerError> {
        let unlogged = sql!(
            "SELECT id FROM receipts WHERE runner = 0
             AND NOT EXISTS (SELECT 1 FROM leaves WHERE receipt = receipts.id) LIMIT $1",
            MOST_PROBLEMS as i64,
        );
        let beyond = sql!(
            "SELECT seq FROM subtrees WHERE level = $1
             AND (seq + 1) * $2 > (SELECT COALESCE(MAX(seq), -1) + 1 FROM leaves) LIMIT 1",
            i64::from(super::STORED_LEVEL),
            1_i64 << super::STORED_LEVEL,
        );
        let unlogged = self.database.read::<(String,)>(unlogged).await?.into_iter();
        let beyond = self.database.read_one::<(i64,)>(beyond).await?;
        let problems = unlogged.map(|(id,)| format!("receipt {id} has no leaf in the log"));
        Ok(problems.chain(beyond.map(|_| "the log was once longer".to_owned())).collect())
    }
}

/// The columns that lists show must also say what the signed graph says.
fn is_signed(receipt: &Receipt, keys: &KeySet) -> bool {
    let signed = &receipt.signed;
    let details = signed.read_checked().ok().filter(|(_, is_intact)| *is_intact);
    let key = keys.get(&signed.key_id);
    details.is_some_and(|(details, _)| details.summary.as_stored() == receipt.summary)
        && key.is_some_and(|key| key.has_signed(&signed.hash.to_string(), &signed.signature))
}
