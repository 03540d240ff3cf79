//! Settling what dead processes left.

use super::claim::interrupt_tasks;
use super::messages::OUTCOME_UNKNOWN;
use super::statement::{Transaction, sql};
use super::{Ledger, LedgerError};

/// A change whose process died after sending it.
#[doc(hidden)]
#[derive(Debug)]
pub struct CutOff {
    /// The id of its `outcome-unknown` receipt.
    pub receipt: String,
    /// Who asked for it.
    pub caller: Option<String>,
    /// Its action, as the receipt names it.
    pub action: Option<String>,
}

impl Ledger {
    /// Gives one change that a crash cut off. Of all who ask, one gets it.
    #[doc(hidden)]
    pub async fn take_cut_off(&self) -> Result<Option<CutOff>, LedgerError> {
        self.recover().await?;
        let first = sql!(
            "SELECT u.receipt, r.caller, r.action
             FROM unreported u LEFT JOIN receipts r ON r.id = u.receipt LIMIT 1"
        );
        while let Some((receipt, caller, action)) = self.database.read_one(first.clone()).await? {
            let change = CutOff { receipt, caller, action };
            let take = sql!("DELETE FROM unreported WHERE receipt = $1", change.receipt.as_str());
            if self.database.write(take).await? > 0 {
                return Ok(Some(change));
            }
        }
        Ok(None)
    }

    /// Settles the work of every process that has died.
    pub(super) async fn recover(&self) -> Result<(), LedgerError> {
        let runners = sql!(
            "SELECT runner FROM receipts WHERE runner <> 0
             UNION SELECT runner FROM tasks WHERE runner <> 0"
        );
        for (runner,) in self.database.read(runners).await? {
            if !self.database.is_alive(runner).await? {
                self.recover_runner(runner).await?;
            }
        }
        Ok(())
    }

    /// Lets a dead runner's stand-ins stand, and ends its tasks.
    pub(super) async fn recover_runner(&self, runner: i64) -> Result<(), LedgerError> {
        // This process may be a command, which has no metrics and whose log nobody reads.
        let note = sql!(
            "INSERT INTO unreported SELECT id FROM receipts
             WHERE runner <> 0 AND runner = $1 AND outcome = $2 ON CONFLICT DO NOTHING",
            runner,
            OUTCOME_UNKNOWN,
        );
        let reveal =
            sql!("UPDATE receipts SET runner = 0 WHERE runner <> 0 AND runner = $1", runner);
        self.database.write(Transaction::of([note, reveal])).await?;
        self.database.write(interrupt_tasks(runner, None)).await.map(drop)
    }
}
