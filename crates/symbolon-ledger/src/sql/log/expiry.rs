//! Removing receipts in the one way that an auditor accepts.

use chrono::{DateTime, Utc};

use super::sequencer::LOCK_LOG;
use crate::receipt::id::first_id_at;
use crate::sql::maintenance::BATCH;
use crate::sql::statement::{Transaction, sql};
use crate::sql::{Ledger, LedgerError};

impl Ledger {
    /// Removes the receipts of calls that ended before a time, marks their leaves as expired in
    /// the same commit, and counts them.
    pub(in crate::sql) async fn expire_receipts(
        &self,
        before: DateTime<Utc>,
    ) -> Result<u64, LedgerError> {
        let (end, ended) = (first_id_at(before), before.timestamp_micros());
        let (mut after, mut count, mut batch) = (String::new(), 0, BATCH);
        loop {
            let due = sql!(
                "SELECT id FROM receipts WHERE id > $1 AND id < $2 AND ended < $3 AND runner = 0
                 ORDER BY id LIMIT $4",
                after.as_str(),
                end.as_str(),
                ended,
                batch,
            );
            let mut ids: Vec<(String,)> = self.database.read(due).await?;
            let found = ids.len() as u64;
            let Some((last,)) = ids.pop() else { break };
            let mark = "UPDATE leaves SET expired = 1 WHERE receipt IN
                (SELECT id FROM receipts WHERE id > $1 AND id <= $2 AND ended < $3 AND runner = 0)";
            // A stand-in may have come to stand since the leaves were marked.
            let remove =
                "DELETE FROM receipts WHERE id > $1 AND id <= $2 AND ended < $3 AND runner = 0
                AND NOT EXISTS (SELECT 1 FROM leaves WHERE receipt = receipts.id AND expired = 0)";
            let [mark, remove] = [mark, remove].map(|text| sql!(text, &*after, &*last, ended));
            let removal = Transaction::of([sql!(LOCK_LOG), mark, remove]);
            if self.remove(&mut batch, removal).await?.is_some() {
                (after, count) = (last, count + found);
            }
        }
        if count > 0 {
            self.remove_keys_up_to(&after).await?;
        }
        Ok(count)
    }
}
