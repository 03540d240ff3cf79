//! SQLite's one writer. Writes that arrive while it waits for the disk share the next commit.

use sqlx::{AnyConnection, Connection, Executor};
use tokio::sync::{mpsc, oneshot};
use tokio_util::sync::CancellationToken;

use super::LedgerError;
use super::statement::{Statement, Transaction, check_guard, sql};

/// The most writes in one commit, and in the queue; further callers wait their turn.
const BATCH: usize = 256;

const RELAX: &str = "PRAGMA synchronous = NORMAL";
const SYNC: &str = "PRAGMA synchronous = FULL";

/// What a write must survive once it has returned.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Durability {
    /// The death of the process. It is enough for what only other live processes need to know.
    Shared,
    /// A loss of power.
    Synced,
}

struct Write {
    durability: Durability,
    transaction: Transaction,
    done: oneshot::Sender<Result<u64, LedgerError>>,
}

pub(super) struct Writer {
    queue: mpsc::Sender<Write>,
    stop: CancellationToken,
}

impl Writer {
    pub fn start(connection: AnyConnection) -> Self {
        let (queue, writes) = mpsc::channel(BATCH);
        let stop = CancellationToken::new();
        tokio::spawn(Session { connection, relaxed: false }.serve(writes, stop.clone()));
        Self { queue, stop }
    }

    pub async fn write(
        &self,
        durability: Durability,
        transaction: Transaction,
    ) -> Result<u64, LedgerError> {
        let closed = || LedgerError::writing(sqlx::Error::PoolClosed);
        let (done, result) = oneshot::channel();
        self.queue.send(Write { durability, transaction, done }).await.map_err(|_| closed())?;
        result.await.map_err(|_| closed())?
    }

    pub async fn close(&self) {
        self.stop.cancel();
        self.queue.closed().await;
    }
}

struct Session {
    connection: AnyConnection,
    /// Whether the connection may be set not to wait for the disk.
    relaxed: bool,
}

impl Session {
    async fn serve(mut self, mut writes: mpsc::Receiver<Write>, stop: CancellationToken) {
        let mut batch = Vec::new();
        while let Some(1..) = stop.run_until_cancelled(writes.recv_many(&mut batch, BATCH)).await {
            self.commit(&mut batch).await;
        }
        // All that was acknowledged is in the log already.
        let _ = self.connection.close().await;
    }

    async fn commit(&mut self, batch: &mut Vec<Write>) {
        if batch.len() > 1 {
            let strictest = batch.iter().map(|write| write.durability).max();
            let all = batch.iter().map(|write| write.transaction.clone()).collect();
            if let Ok(counts) = self.execute(strictest.unwrap_or(Durability::Synced), all).await {
                for (write, count) in batch.drain(..).zip(counts) {
                    let _ = write.done.send(Ok(count));
                }
            }
        }
        // If the batch failed, each write gets its own try, so that one cannot fail the others.
        for Write { durability, transaction, done } in batch.drain(..) {
            let counts = self.execute(durability, vec![transaction]).await;
            let _ = done.send(counts.map(|counts| counts.iter().sum()));
        }
    }

    /// Commits the transactions as one, and counts the rows that each changed.
    async fn execute(
        &mut self,
        durability: Durability,
        transactions: Vec<Transaction>,
    ) -> Result<Vec<u64>, LedgerError> {
        if self.relaxed {
            self.run([sql!(SYNC)]).await?;
        }
        self.relaxed = durability == Durability::Shared;
        let is_single = matches!(&transactions[..], [only] if only.is_single());
        let before = [self.relaxed.then_some(RELAX), (!is_single).then_some("BEGIN IMMEDIATE")];
        let after = [(!is_single).then_some("COMMIT"), self.relaxed.then_some(SYNC)];
        let [before, after] =
            [before, after].map(|all| all.into_iter().flatten().map(Statement::new));
        let counts = match <[_; 1]>::try_from(transactions) {
            Ok([Transaction { guard: None, statements }]) => {
                self.run(before.chain(statements).chain(after)).await.map(|count| vec![count])
            }
            Ok(guarded) => self.run_each(before, guarded.into(), after).await,
            Err(several) => self.run_each(before, several, after).await,
        };
        match counts {
            Ok(_) => self.relaxed = false,
            // It fails if none is open, as when SQLite has rolled back by itself on a full disk.
            Err(_) => drop(self.connection.execute("ROLLBACK").await),
        }
        counts
    }

    async fn run_each(
        &mut self,
        before: impl Iterator<Item = Statement>,
        transactions: Vec<Transaction>,
        after: impl Iterator<Item = Statement>,
    ) -> Result<Vec<u64>, LedgerError> {
        self.run(before).await?;
        let mut counts = Vec::with_capacity(transactions.len());
        for Transaction { guard, statements } in transactions {
            check_guard(guard, &mut self.connection).await?;
            counts.push(self.run(statements).await?);
        }
        self.run(after).await?;
        Ok(counts)
    }

    async fn run(
        &mut self,
        statements: impl IntoIterator<Item = Statement>,
    ) -> Result<u64, LedgerError> {
        let done = Statement::join(statements).into_query().execute(&mut self.connection).await;
        Ok(done.map_err(LedgerError::writing)?.rows_affected())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FULL: i64 = 2;

    #[tokio::test]
    async fn a_synced_write_is_synced_whatever_came_before() {
        sqlx::any::install_default_drivers();
        let mut connection = AnyConnection::connect("sqlite::memory:").await.unwrap();
        connection.execute("CREATE TABLE seen (id PRIMARY KEY, level)").await.unwrap();
        let mut session = Session { connection, relaxed: false };
        let note = |id: i64| sql!("INSERT INTO seen SELECT $1, * FROM pragma_synchronous", id);

        // Every other relaxed write repeats an id, and so fails before it can restore the setting.
        for (relaxed, synced) in [(-1, 1), (-1, 2), (-2, 3), (-2, 4)] {
            let written = session.execute(Durability::Shared, vec![note(relaxed).into()]).await;
            assert_eq!(written.ok(), (synced % 2 == 1).then(|| vec![1]));
            session.execute(Durability::Synced, vec![note(synced).into()]).await.unwrap();
        }
        let levels = sqlx::query_scalar("SELECT level FROM seen ORDER BY id");
        let levels: Vec<i64> = levels.fetch_all(&mut session.connection).await.unwrap();
        assert_eq!(levels, [FULL - 1, FULL - 1, FULL, FULL, FULL, FULL]);
    }
}
