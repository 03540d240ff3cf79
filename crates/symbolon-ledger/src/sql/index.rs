//! The index that finds receipts by what a filter asks for. It only narrows a search: the filter
//! still judges each receipt, so keys that collide do no harm.

use super::filter::{document, normal};
use super::statement::{Statement, Transaction, key_of, sql};
use super::{Ledger, LedgerError, ReceiptFilter};
use crate::receipt::{Receipt, Summary};

/// A caller chooses how deep its target is, so only the outer containers get keys.
const MOST_CONTAINERS: usize = 8;

/// Most calls end so, and a key would find them no sooner than reading in order does.
const COMPLETED: &str = "completed";

/// Receipts whose keys are written at once.
const BATCH: i64 = 256;

/// How many parts a pass over all keys is split into, so that calls get their turn in between.
const SLICES: i64 = 16;

/// The keys of a receipt with this summary and message id, whose call read these documents.
pub(super) fn keys(summary: &Summary, message_id: Option<&str>, sources: &[String]) -> Vec<i64> {
    let fields = [
        ("message", message_id),
        ("caller", summary.caller.as_deref()),
        ("action", summary.action.as_deref()),
        ("outcome", Some(summary.outcome.as_str()).filter(|outcome| *outcome != COMPLETED)),
    ];
    let mut keys: Vec<_> =
        fields.into_iter().filter_map(|(field, value)| Some(key(field, value?))).collect();
    for place in summary.target.iter().chain(sources) {
        let document = document(place);
        keys.push(key("target", document.as_ref().map_or(place, |it| it.as_str())));
        let containers = document.iter().flat_map(|it| containers(it.as_str()));
        keys.extend(containers.map(|container| key("within", container)));
    }
    keys.sort_unstable();
    keys.dedup();
    keys
}

/// The keys, read from the receipt's graph. One that is damaged still has its summary.
pub(super) fn keys_of(receipt: &Receipt) -> Vec<i64> {
    match receipt.details() {
        Ok(details) => keys(&receipt.summary, details.message_id.as_deref(), &details.sources),
        Err(_) => keys(&receipt.summary, None, &[]),
    }
}

/// Every statement has four rows, so that it is prepared once. The last repeats keys to fill them.
pub(super) fn insert_keys(id: &str, keys: &[i64]) -> Vec<Statement> {
    let insert = |keys: &[i64]| {
        let text = "INSERT INTO receipt_keys VALUES ($2, $1), ($3, $1), ($4, $1), ($5, $1)
            ON CONFLICT DO NOTHING";
        keys.iter().copied().cycle().take(4).fold(sql!(text, id), Statement::bind)
    };
    keys.chunks(4).map(insert).collect()
}

impl ReceiptFilter {
    /// The key that all matches have and that the fewest others are likely to.
    pub(super) fn key(&self) -> Option<i64> {
        let container = self.container();
        let fields = [
            ("message", self.message_id.clone()),
            ("target", self.target.as_deref().map(normal)),
            ("outcome", self.outcome.clone().filter(|outcome| outcome != COMPLETED)),
            ("within", container.and_then(|url| containers(&url).last().map(str::to_owned))),
            ("action", self.action.clone()),
            ("caller", self.caller.clone()),
        ];
        fields.into_iter().find_map(|(field, value)| Some(key(field, &value?)))
    }
}

impl Ledger {
    /// Indexes the receipts that were written with no keys: older ones, and stand-ins that stood.
    pub(super) async fn complete_index(&self) -> Result<(), LedgerError> {
        loop {
            let waiting = sql!("SELECT receipt FROM unindexed ORDER BY receipt LIMIT $1", BATCH);
            let mut statements = Vec::new();
            for (id,) in self.database.read::<(String,)>(waiting).await? {
                let keys = self.stored_receipt(&id).await?.as_ref().map(keys_of);
                statements.extend(insert_keys(&id, &keys.unwrap_or_default()));
                statements.push(sql!("DELETE FROM unindexed WHERE receipt = $1", id));
            }
            if statements.is_empty() {
                return Ok(());
            }
            self.database.write(Transaction { guard: None, statements }).await?;
        }
    }

    /// Removes the keys of receipts that are gone, up to this id.
    pub(super) async fn remove_keys_up_to(&self, id: &str) -> Result<(), LedgerError> {
        let width = i64::MAX / (SLICES / 2) + 1;
        for first in (-SLICES / 2..SLICES / 2).map(|slice| slice * width) {
            let remove = sql!(
                "DELETE FROM receipt_keys WHERE key >= $1 AND key <= $2 AND receipt <= $3
                 AND NOT EXISTS (SELECT 1 FROM receipts WHERE id = receipt_keys.receipt)",
                first,
                first + (width - 1),
                id,
            );
            // A slice cannot be made smaller, so it gets just one more try.
            let mut batch = 2;
            while self.remove(&mut batch, remove.clone()).await?.is_none() {}
        }
        Ok(())
    }
}

fn key(field: &str, value: &str) -> i64 {
    let [a, b, c, d, e, f, g, h, ..] = key_of(&[field, value]);
    i64::from_be_bytes([a, b, c, d, e, f, g, h])
}

/// The containers that a URL is or is in, from its root inwards.
fn containers(url: &str) -> impl Iterator<Item = &str> {
    // The first two slashes follow the scheme.
    let ends = url.match_indices('/').skip(2).take(MOST_CONTAINERS);
    ends.filter_map(|(end, _)| url.get(..=end))
}
