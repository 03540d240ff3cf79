//! The log: a leaf for each receipt, and the checkpoints and proofs that are made of the leaves.
//!
//! A trigger adds the leaf in the commit that makes its receipt stand. Nothing here needs a write
//! to succeed, so a ledger on a full disk still proves what it holds.

mod check;
mod expiry;
mod leaves;
mod sequencer;

use symbolon_log::{Checkpoint, Frontier, Inclusion, Proof, Query, Subtree};
use symbolon_rdf::Digest;

pub use self::check::{LogCheck, ReceiptCheck};
pub(super) use self::leaves::Logged;
use self::leaves::{digest_of, leaf_of};
pub(super) use self::sequencer::Sequencer;
use super::statement::sql;
use super::writer::Durability;
use super::{Ledger, LedgerError};
use crate::receipt::SigningKey;
use crate::receipt::id::normal_id;

/// The level from which subtrees are stored. A smaller one is hashed from its leaves each time.
const STORED_LEVEL: u8 = 8;

impl Ledger {
    /// Signs the log as it is now, with every receipt that was committed before this call.
    pub async fn checkpoint(&self, key: &SigningKey) -> Result<Checkpoint, LedgerError> {
        let size = self.settled_size().await?;
        let origin = self.database.read_one(sql!("SELECT origin FROM log")).await?;
        let (origin,): (String,) =
            origin.ok_or_else(|| LedgerError::damaged("its log has no name"))?;
        key.sign_checkpoint(&origin, size, &self.root(size).await?).map_err(LedgerError::damaged)
    }

    /// Proves that the log at `size` starts with its `old` leaves, if it has had both sizes.
    pub async fn prove_consistency(
        &self,
        old: u64,
        size: u64,
    ) -> Result<Option<Proof>, LedgerError> {
        if old > size || size > self.size().await? {
            return Ok(None);
        }
        Ok(Some(self.answer(Query::Consistency { old, size }).await?.into_iter().collect()))
    }

    /// Proves that the receipt with this id and hash is in the log, even if it has expired.
    pub async fn prove_inclusion(
        &self,
        id: &str,
        hash: &Digest,
        key: &SigningKey,
    ) -> Result<Option<Inclusion>, LedgerError> {
        let Some(index) = self.index_of(id, hash).await? else { return Ok(None) };
        let checkpoint = self.checkpoint(key).await?;
        let path = self.answer(Query::Inclusion { index, size: checkpoint.size() }).await?;
        Ok(Some(Inclusion::new(index, path.into_iter().collect(), checkpoint)))
    }

    async fn index_of(&self, id: &str, hash: &Digest) -> Result<Option<u64>, LedgerError> {
        let Some(id) = normal_id(id) else { return Ok(None) };
        let text = "SELECT seq FROM leaves WHERE receipt = $1 AND digest = $2";
        let lookup = sql!(text, id, &hash.as_bytes()[..]);
        let mut found: Option<(Option<i64>,)> = self.database.read_one(lookup.clone()).await?;
        if found == Some((None,)) {
            self.sequence().await?;
            found = self.database.read_one(lookup).await?;
        }
        Ok(found.and_then(|(index,)| index).map(i64::cast_unsigned))
    }

    /// The log's size, once the waiting leaves are sequenced, if they can be.
    async fn settled_size(&self) -> Result<u64, LedgerError> {
        unless_unwritable(self.sequence().await)?;
        self.size().await
    }

    async fn size(&self) -> Result<u64, LedgerError> {
        let size = self.database.read_one(sql!("SELECT COALESCE(MAX(seq), -1) + 1 FROM leaves"));
        Ok(size.await?.map_or(0, |(size,): (i64,)| size.cast_unsigned()))
    }

    async fn root(&self, size: u64) -> Result<Digest, LedgerError> {
        let root = self.answer(Query::Root { size }).await?.pop();
        root.ok_or_else(|| LedgerError::damaged("its log has no root"))
    }

    async fn answer(&self, query: Query) -> Result<Vec<Digest>, LedgerError> {
        let _turn = self.database.sequencer.hashing.lock().await;
        let (mut hashes, mut can_store) = (Vec::new(), true);
        for subtree in query.subtrees().map_err(LedgerError::damaged)? {
            hashes.push(self.hash_of(subtree, &mut can_store).await?);
        }
        query.answer(&hashes).map_err(LedgerError::damaged)
    }

    async fn hash_of(&self, subtree: Subtree, can_store: &mut bool) -> Result<Digest, LedgerError> {
        if let Some(hash) = self.stored_hash(subtree).await? {
            return Ok(hash);
        }
        let hash = match subtree.halves().filter(|_| subtree.level > STORED_LEVEL) {
            Some([left, right]) => {
                let left = Box::pin(self.hash_of(left, can_store)).await?;
                Subtree::join(&left, &Box::pin(self.hash_of(right, can_store)).await?)
            }
            None => self.hash_leaves(subtree).await?,
        };
        if *can_store && subtree.level >= STORED_LEVEL {
            let store = sql!(
                "INSERT INTO subtrees VALUES ($1, $2, $3) ON CONFLICT DO NOTHING",
                i64::from(subtree.level),
                subtree.index.cast_signed(),
                &hash.as_bytes()[..],
            );
            // If it is lost, it is computed again.
            *can_store = self.database.write_as(Durability::Shared, store.into()).await.is_ok();
        }
        Ok(hash)
    }

    async fn stored_hash(&self, subtree: Subtree) -> Result<Option<Digest>, LedgerError> {
        if subtree.level < STORED_LEVEL {
            return Ok(None);
        }
        let text = "SELECT hash FROM subtrees WHERE level = $1 AND seq = $2";
        let lookup = sql!(text, i64::from(subtree.level), subtree.index.cast_signed());
        self.database.read_one(lookup).await?.map(|(hash,)| digest_of(hash)).transpose()
    }

    async fn hash_leaves(&self, subtree: Subtree) -> Result<Digest, LedgerError> {
        let leaves = subtree.leaves();
        let text =
            "SELECT seq, receipt, digest FROM leaves WHERE seq >= $1 AND seq < $2 ORDER BY seq";
        let read = sql!(text, leaves.start.cast_signed(), leaves.end.cast_signed());
        let mut rows = self.database.read::<(i64, String, Vec<u8>)>(read).await?.into_iter();
        let mut frontier = Frontier::default();
        for index in leaves {
            let row = rows.next().filter(|(seq, ..)| seq.cast_unsigned() == index);
            let (_, id, digest) = row.ok_or_else(|| self.gap(index))?;
            frontier.push(&leaf_of(&id, digest)?);
        }
        Ok(frontier.root())
    }
}

/// Lets a reader go on when the tidying that it tried first could not be written. Says if it was.
pub(super) fn unless_unwritable(tidied: Result<(), LedgerError>) -> Result<bool, LedgerError> {
    match tidied {
        Err(LedgerError::Write(_) | LedgerError::Unconfirmed(_)) => Ok(false),
        other => other.map(|()| true),
    }
}
