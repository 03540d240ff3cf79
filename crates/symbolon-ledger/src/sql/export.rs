//! Writing a ledger's receipts as an export.

use std::collections::HashSet;
use std::io::{self, Write};
use std::pin::pin;

use chrono::Utc;
use futures::TryStreamExt;
use sha2::{Digest as _, Sha256};
use symbolon_rdf::Digest;

use super::log::{Logged, unless_unwritable};
use super::receipts::Stored;
use super::statement::sql;
use super::{Ledger, LedgerError, ReceiptFilter};
use crate::receipt::export::{AFTER_RECORD, AFTER_SEAL, Record, Version};
use crate::receipt::{Receipt, SigningKey};

/// Why an export was not completed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ExportError {
    /// The ledger could not be read.
    #[error(transparent)]
    Ledger(#[from] LedgerError),
    /// The output could not be written.
    #[error("cannot write the export: {0}")]
    Output(#[from] io::Error),
}

/// Writes the receipts that match and the leaves of all others, seals them with `key`, and counts
/// the receipts. It works on a ledger that cannot be written.
pub async fn export(
    ledger: &Ledger,
    filter: &ReceiptFilter,
    key: &SigningKey,
    output: impl Write,
) -> Result<u64, ExportError> {
    // An export is complete for its range, so that cannot reach into what has yet to happen.
    let until = filter.until.map(|until| until.min(Utc::now()));
    let filter = &ReceiptFilter { until, ..filter.clone() };
    let is_settled =
        unless_unwritable(ledger.recover().await)? && unless_unwritable(ledger.sequence().await)?;
    let checkpoint = ledger.checkpoint(key).await?;
    let mut export = Export {
        ledger,
        filter,
        output,
        hasher: Sha256::new(),
        keys: HashSet::from([key.public().id().to_owned()]),
        documents: HashSet::new(),
        receipts: 0,
    };
    export.line(Version::Two.first_line())?;
    export.record(&Record::Key(Box::new(key.public().clone())))?;
    if let Some(selection) = filter.selection() {
        export.record(&Record::Filter(selection))?;
    }
    export.record(&Record::Checkpoint(checkpoint.to_string()))?;

    let ids = filter.ids();
    let mut leaves = pin!(ledger.leaves(checkpoint.size(), &ids));
    while let Some(Logged { id, leaf, is_expired, receipt }) = leaves.try_next().await? {
        let (started, hash) = (leaf.started, leaf.receipt);
        let record = match receipt {
            Some(receipt) if export.admit(&receipt).await? => Record::Receipt(receipt.signed),
            None if ids.contains(&id) && is_expired => Record::Expired { started, hash },
            None if ids.contains(&id) => Record::Missing { id, started, hash },
            _ => Record::Omitted { started, hash },
        };
        export.record(&record)?;
    }
    if !is_settled {
        export.unlogged(checkpoint.size()).await?;
    }
    Ok(export.seal(key)?)
}

struct Export<'a, Output> {
    ledger: &'a Ledger,
    filter: &'a ReceiptFilter,
    output: Output,
    hasher: Sha256,
    keys: HashSet<String>,
    /// The protocols and policies that have been looked for.
    documents: HashSet<Digest>,
    receipts: u64,
}

impl<Output: Write> Export<'_, Output> {
    /// Says whether the receipt matches, by its signed graph, and if so writes what it names.
    ///
    /// A damaged receipt, or one whose key or protocol is lost, goes out too: verifying names it.
    async fn admit(&mut self, receipt: &Receipt) -> Result<bool, ExportError> {
        let details = receipt.details().ok();
        let is_unwanted = details.as_ref().is_some_and(|details| !self.filter.matches(details));
        // Were an altered receipt left out, altering it would be a way to hide it.
        if is_unwanted && receipt.signed.read_checked().is_ok_and(|(_, is_intact)| is_intact) {
            return Ok(false);
        }
        if self.keys.insert(receipt.key_id().to_owned())
            && let Some(key) = self.ledger.public_keys().await?.get(receipt.key_id())
        {
            self.record(&Record::Key(Box::new(key.clone())))?;
        }
        let protocols: Vec<_> = details.iter().flat_map(|details| details.protocols()).collect();
        for hash in protocols {
            if self.documents.insert(hash)
                && let Some(turtle) = self.ledger.protocol(&hash).await?
            {
                self.record(&Record::Protocol { hash, turtle })?;
            }
        }
        if let Some(hash) = details.and_then(|details| details.policy_hash)
            && self.documents.insert(hash)
            && let Some(json) = self.ledger.policy(&hash).await?
        {
            self.record(&Record::Policy { hash, json })?;
        }
        self.receipts += 1;
        Ok(true)
    }

    /// Writes the receipts that only a failed write has kept out of the log: those that wait for an
    /// index, and the stand-ins of dead processes.
    async fn unlogged(&mut self, size: u64) -> Result<(), ExportError> {
        let database = &self.ledger.database;
        let waiting = sql!(
            "SELECT receipt FROM leaves WHERE seq IS NULL OR seq >= $1
             UNION SELECT id FROM receipts WHERE runner <> 0",
            size.cast_signed(),
        );
        for (id,) in database.read::<(String,)>(waiting).await? {
            let runner = sql!("SELECT runner FROM receipts WHERE id = $1", id.as_str());
            let Some((runner,)) = database.read_one(runner).await? else { continue };
            let row = sql!("SELECT * FROM receipts WHERE id = $1", id);
            if !database.is_alive(runner).await?
                && let Some(Stored::<Receipt>(receipt)) = database.read_one(row).await?
                && self.admit(&receipt).await?
            {
                self.record(&Record::Unlogged(receipt.signed))?;
            }
        }
        Ok(())
    }

    fn record(&mut self, record: &Record) -> io::Result<()> {
        self.line(&(serde_json::to_string(record)? + AFTER_RECORD))
    }

    fn line(&mut self, line: &str) -> io::Result<()> {
        self.hasher.update(line);
        self.hasher.update("\n");
        writeln!(self.output, "{line}")
    }

    /// No line end follows, so the file has no character that could be removed unnoticed.
    fn seal(mut self, key: &SigningKey) -> io::Result<u64> {
        let hash = Digest::from(<[u8; 32]>::from(self.hasher.finalize()));
        let key_id = key.public().id().to_owned();
        let signature = key.sign(&Version::Two.seal_text(&hash));
        let seal = serde_json::to_string(&Record::Seal { hash, key_id, signature })?;
        write!(self.output, "{seal}{AFTER_SEAL}")?;
        self.output.flush()?;
        Ok(self.receipts)
    }
}
