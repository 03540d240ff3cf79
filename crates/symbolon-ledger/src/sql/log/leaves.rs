//! Reading the leaves in order, each with its receipt.

use std::ops::Range;

use futures::{Stream, TryStreamExt, stream};
use sqlx::any::AnyRow;
use sqlx::{FromRow, Row};
use symbolon_log::Leaf;
use symbolon_rdf::Digest;

use crate::receipt::Receipt;
use crate::receipt::id::time_of_id;
use crate::sql::receipts::{PAGE, Stored};
use crate::sql::statement::sql;
use crate::sql::{Ledger, LedgerError};

/// A leaf, and what the ledger still has of its receipt.
pub(in crate::sql) struct Logged {
    pub id: String,
    pub leaf: Leaf,
    pub is_expired: bool,
    /// The row with that id, if it was asked for and has the leaf's hash.
    pub receipt: Option<Receipt>,
}

struct LeafRow {
    seq: i64,
    id: String,
    digest: Vec<u8>,
    expired: i64,
    receipt: Option<Receipt>,
}

impl FromRow<'_, AnyRow> for LeafRow {
    fn from_row(row: &AnyRow) -> sqlx::Result<Self> {
        Ok(Self {
            seq: row.try_get("seq")?,
            id: row.try_get("receipt")?,
            digest: row.try_get("digest")?,
            expired: row.try_get("expired")?,
            receipt: Stored::<Option<Receipt>>::from_row(row)?.0,
        })
    }
}

impl Ledger {
    /// The first `size` leaves, with the receipts whose ids are in the range.
    pub(in crate::sql) fn leaves<'a>(
        &'a self,
        size: u64,
        ids: &'a Range<String>,
    ) -> impl Stream<Item = Result<Logged, LedgerError>> + Send + 'a {
        let starts = stream::iter((0..size).step_by(PAGE).map(Ok));
        let pages = starts.and_then(move |start| async move {
            let page = self.leaf_page(start..size.min(start + PAGE as u64), ids).await?;
            Ok::<_, LedgerError>(stream::iter(page.into_iter().map(Ok)))
        });
        pages.try_flatten()
    }

    /// One statement reads a leaf's mark and its receipt, so retention cannot come between them.
    async fn leaf_page(
        &self,
        indexes: Range<u64>,
        ids: &Range<String>,
    ) -> Result<Vec<Logged>, LedgerError> {
        let read = sql!(
            "SELECT l.seq, l.receipt, l.digest, l.expired, r.id, r.ended, r.caller, r.action,
                 r.target, r.outcome, r.hash, r.key_id, r.signature, r.turtle
             FROM leaves l
             LEFT JOIN receipts r ON r.id = l.receipt AND l.receipt >= $3 AND l.receipt < $4
             WHERE l.seq >= $1 AND l.seq < $2 ORDER BY l.seq",
            indexes.start.cast_signed(),
            indexes.end.cast_signed(),
            ids.start.as_str(),
            ids.end.as_str(),
        );
        let mut rows = self.database.read::<LeafRow>(read).await?.into_iter();
        let logged = indexes.map(|index| {
            let row = rows.next().filter(|row| row.seq.cast_unsigned() == index);
            let LeafRow { id, digest, expired, receipt, .. } =
                row.ok_or_else(|| self.gap(index))?;
            let leaf = leaf_of(&id, digest)?;
            let receipt = receipt.filter(|receipt| *receipt.hash() == leaf.receipt);
            Ok(Logged { id, leaf, is_expired: expired != 0, receipt })
        });
        logged.collect()
    }

    /// No later receipt could be proved, so no further call is taken.
    pub(super) fn gap(&self, index: u64) -> LedgerError {
        let error = LedgerError::damaged(format_args!("leaf {index} was removed from its log"));
        self.database.note(&error);
        error
    }
}

pub(super) fn leaf_of(id: &str, digest: Vec<u8>) -> Result<Leaf, LedgerError> {
    Ok(Leaf::new(time_of_id(id).unwrap_or_default().timestamp_millis(), digest_of(digest)?))
}

pub(super) fn digest_of(bytes: Vec<u8>) -> Result<Digest, LedgerError> {
    let bytes = <[u8; 32]>::try_from(bytes);
    bytes.map(Digest::from).map_err(|_| LedgerError::damaged("a hash in its log is malformed"))
}
