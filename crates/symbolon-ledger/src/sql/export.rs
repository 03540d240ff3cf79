//! Writing a ledger's receipts as an export.

use std::collections::HashSet;
use std::io::{self, Write};
use std::pin::pin;

use futures::TryStreamExt;
use sha2::{Digest as _, Sha256};
use symbolon_rdf::Digest;

use super::{Ledger, LedgerError, ReceiptFilter};
use crate::receipt::export::{AFTER_RECORD, AFTER_SEAL, FIRST_LINE, Record, seal_text};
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

/// Writes the receipts that match, seals them with `key`, and counts them.
pub async fn export(
    ledger: &Ledger,
    filter: &ReceiptFilter,
    key: &SigningKey,
    output: impl Write,
) -> Result<u64, ExportError> {
    let mut export = Export {
        ledger,
        output,
        hasher: Sha256::new(),
        keys: HashSet::from([key.public().id().to_owned()]),
        protocols: HashSet::new(),
    };
    export.line(FIRST_LINE)?;
    export.record(&Record::Key(Box::new(key.public().clone())))?;

    let mut receipts = pin!(ledger.receipts(filter));
    let mut count = 0;
    while let Some(receipt) = receipts.try_next().await? {
        export.receipt(receipt).await?;
        count += 1;
    }
    export.seal(key)?;
    Ok(count)
}

struct Export<'a, Output> {
    ledger: &'a Ledger,
    output: Output,
    hasher: Sha256,
    keys: HashSet<String>,
    protocols: HashSet<Digest>,
}

impl<Output: Write> Export<'_, Output> {
    /// A damaged receipt, or one whose key or protocol is lost, goes out too: verifying names it.
    async fn receipt(&mut self, receipt: Receipt) -> Result<(), ExportError> {
        if self.keys.insert(receipt.key_id().to_owned())
            && let Some(key) = self.ledger.public_keys().await?.get(receipt.key_id())
        {
            self.record(&Record::Key(Box::new(key.clone())))?;
        }
        let protocols = receipt.details().map(|details| details.protocols().collect::<Vec<_>>());
        for hash in protocols.unwrap_or_default() {
            if self.protocols.insert(hash)
                && let Some(turtle) = self.ledger.protocol(&hash).await?
            {
                self.record(&Record::Protocol { hash, turtle })?;
            }
        }
        Ok(self.record(&Record::Receipt(receipt.signed))?)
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
    fn seal(mut self, key: &SigningKey) -> io::Result<()> {
        let hash = Digest::from(<[u8; 32]>::from(self.hasher.finalize()));
        let key_id = key.public().id().to_owned();
        let seal = Record::Seal { hash, key_id, signature: key.sign(&seal_text(&hash)) };
        write!(self.output, "{}{AFTER_SEAL}", serde_json::to_string(&seal)?)?;
        self.output.flush()
    }
}
