//! Holding an export's records against its checkpoint, which shows that none was left out.

use chrono::DateTime;
use serde::Serialize;
use symbolon_log::{Checkpoint, Frontier, Leaf};
use symbolon_rdf::Digest;

use super::{Check, Problem};
use crate::receipt::Selection;

/// What an export shows of the agent's log.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct LogSummary {
    /// The name of the log.
    pub origin: String,
    /// How many leaves it had.
    pub size: u64,
    /// The signed checkpoint, to keep and to hold a later export against.
    pub checkpoint: String,
    /// How many receipts the filter left out.
    pub omitted: u64,
    /// How many receipts of the export's range retention has removed.
    pub expired: u64,
    /// When the latest of those started, to compare with the retention that was promised.
    pub latest_expired: Option<DateTime<chrono::Utc>>,
    /// How many of the export's receipts are not under the checkpoint.
    pub unlogged: u64,
}

/// The tree that the records so far make.
#[derive(Default)]
pub(super) struct Tree {
    checkpoint: Option<Checkpoint>,
    frontier: Frontier,
    /// The root at the size of the auditor's own checkpoint.
    earlier_root: Option<Digest>,
}

impl Check<'_> {
    pub(super) fn filter(&mut self, selection: Selection) -> Result<(), Problem> {
        // It decides what the leaves mean, so it cannot change once they have begun.
        if self.tree.checkpoint.is_some() || self.found.filter.is_some() {
            return Err("a filter is out of its place".into());
        }
        self.found.filter = Some(selection);
        Ok(())
    }

    pub(super) fn checkpoint(&mut self, note: &str) -> Result<(), Problem> {
        if self.tree.checkpoint.is_some() {
            return Err("there is a second checkpoint".into());
        }
        let checkpoint: Checkpoint =
            note.parse().map_err(|error| format!("the checkpoint is unreadable: {error}"))?;
        let signer = self.keys.iter().find(|key| checkpoint.is_signed_by(key.as_bytes()));
        let signer = signer.map(|key| key.id().to_owned());
        self.found.log = Some(LogSummary {
            origin: checkpoint.origin().to_owned(),
            size: checkpoint.size(),
            checkpoint: checkpoint.to_string(),
            omitted: 0,
            expired: 0,
            latest_expired: None,
            unlogged: 0,
        });
        self.tree.checkpoint = Some(checkpoint);
        self.note_earlier_root();
        let signer = signer.ok_or("the checkpoint bears no signature of the export's keys")?;
        Ok(self.accept_signer(&signer).map_err(|cause| format!("the checkpoint {cause}"))?)
    }

    pub(super) fn leaf(&mut self, leaf: &Leaf) {
        self.tree.frontier.push(leaf);
        self.note_earlier_root();
    }

    pub(super) fn omitted(&mut self, leaf: &Leaf) -> Result<(), Problem> {
        self.leaf(leaf);
        self.log()?.omitted += 1;
        let started = DateTime::from_timestamp_millis(leaf.started).unwrap_or_default();
        match &self.found.filter {
            Some(filter) if !filter.is_range() || !filter.spans(started) => Ok(()),
            _ => Err(format!("the receipt of a call at {started:?} was left out").into()),
        }
    }

    pub(super) fn expired(&mut self, leaf: &Leaf) -> Result<(), Problem> {
        self.leaf(leaf);
        let log = self.log()?;
        log.expired += 1;
        log.latest_expired = log.latest_expired.max(DateTime::from_timestamp_millis(leaf.started));
        Ok(())
    }

    pub(super) fn log(&mut self) -> Result<&mut LogSummary, Problem> {
        self.found.log.as_mut().ok_or_else(|| "no checkpoint comes before this record".into())
    }

    /// Checks, at the seal, that the records were the checkpoint's leaves.
    pub(super) fn all_leaves(&self) -> Result<(), Problem> {
        let Tree { checkpoint, frontier, earlier_root } = &self.tree;
        let checkpoint = checkpoint.as_ref().ok_or("the export has no checkpoint")?;
        let (size, found) = (checkpoint.size(), frontier.size());
        if found != size {
            return Err(format!("the log has {size} leaves, but the export has {found}").into());
        }
        if frontier.root() != *checkpoint.root() {
            return Err("the receipts are not those that the checkpoint was signed for".into());
        }
        let Some(earlier) = self.earlier else { return Ok(()) };
        let fault = if earlier.origin() != checkpoint.origin() {
            "is another log than"
        } else if earlier.size() > size {
            "is shorter than"
        } else if earlier_root.as_ref() != Some(earlier.root()) {
            "has been rewritten since"
        } else {
            return Ok(());
        };
        Err(format!("the export's log {fault} that of the checkpoint that you gave").into())
    }

    fn note_earlier_root(&mut self) {
        if self.earlier.is_some_and(|earlier| earlier.size() == self.tree.frontier.size()) {
            self.tree.earlier_root = Some(self.tree.frontier.root());
        }
    }
}

#[cfg(test)]
#[cfg(feature = "sql")]
mod tests {
    use super::*;
    use crate::receipt::export::{AFTER_RECORD, AFTER_SEAL, Record, Version};
    use crate::receipt::{SigningKey, verify};

    /// What is wrong with an export that the key's holder made of a log of calls at 1 and 2 ms.
    fn problem(records: impl FnOnce(Record, [Leaf; 2]) -> Vec<Record>) -> Option<String> {
        let key = SigningKey::generate().unwrap();
        let leaves = [1, 2].map(|time| Leaf::new(time, Digest::of_bytes(time.to_string())));
        let mut frontier = Frontier::default();
        leaves.iter().for_each(|leaf| drop(frontier.push(leaf)));
        let checkpoint = key.sign_checkpoint("log", 2, &frontier.root()).unwrap();
        let records = records(Record::Checkpoint(checkpoint.to_string()), leaves);

        let mut file = format!("{}\n", Version::Two.first_line());
        for record in [Record::Key(Box::new(key.public().clone()))].iter().chain(&records) {
            file += &format!("{}{AFTER_RECORD}\n", serde_json::to_string(record).unwrap());
        }
        let (hash, key_id) = (Digest::of_bytes(&file), key.public().id().to_owned());
        let signature = key.sign(&Version::Two.seal_text(&hash));
        file += &serde_json::to_string(&Record::Seal { hash, key_id, signature }).unwrap();
        let found = verify((file + AFTER_SEAL).as_bytes(), None).unwrap();
        found.problems.into_iter().next().map(|problem| problem.message)
    }

    fn omitted(leaf: Leaf) -> Record {
        Record::Omitted { started: leaf.started, hash: leaf.receipt }
    }

    fn since(time: i64) -> Record {
        let since = DateTime::from_timestamp_millis(time);
        Record::Filter(Selection { since, ..Selection::default() })
    }

    #[test]
    fn a_seal_does_not_excuse_a_receipt_that_was_left_out() {
        assert_eq!(problem(|head, [a, b]| vec![since(3), head, omitted(a), omitted(b)]), None);
        let backdated = |leaf: Leaf| omitted(Leaf::new(0, leaf.receipt));
        for (found, cause) in [
            (problem(|head, [a, b]| vec![since(2), head, omitted(a), omitted(b)]), "left out"),
            (problem(|head, [a, b]| vec![since(2), head, omitted(a), backdated(b)]), "not those"),
            (problem(|head, [a, b]| vec![since(3), head, omitted(b), omitted(a)]), "not those"),
            (problem(|head, [a, _]| vec![since(2), head, omitted(a)]), "the export has 1"),
            (problem(|head, [a, _]| vec![since(3), head, omitted(a), since(0)]), "its place"),
            (problem(|_, _| vec![]), "has no checkpoint"),
        ] {
            assert!(found.as_ref().is_some_and(|it| it.contains(cause)), "{cause}: {found:?}");
        }
    }
}
