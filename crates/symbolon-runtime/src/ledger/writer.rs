//! SQLite's one writer. Writes that arrive while it waits for the disk share the next commit.

use sqlx::{AnyConnection, Connection, Executor};
use tokio::sync::{mpsc, oneshot};
use tokio_util::sync::CancellationToken;

use super::LedgerError;
use super::statement::Statement;

/// The most writes in one commit, and in the queue; further callers wait their turn.
const BATCH: usize = 256;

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
    statement: Statement,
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
        tokio::spawn(Session { connection, durability: None }.serve(writes, stop.clone()));
        Self { queue, stop }
    }

    pub async fn write(
        &self,
        durability: Durability,
        statement: Statement,
    ) -> Result<u64, LedgerError> {
        let closed = || LedgerError::writing(sqlx::Error::PoolClosed);
        let (done, result) = oneshot::channel();
        self.queue.send(Write { durability, statement, done }).await.map_err(|_| closed())?;
        result.await.map_err(|_| closed())?
    }

    pub async fn close(&self) {
        self.stop.cancel();
        self.queue.closed().await;
    }
}

struct Session {
    connection: AnyConnection,
    /// What the connection is set to.
    durability: Option<Durability>,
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
        if batch.len() > 1
            && let Ok(counts) = self.together(batch).await
        {
            for (write, count) in batch.drain(..).zip(counts) {
                let _ = write.done.send(Ok(count));
            }
        }
        // If the batch failed, each write gets its own try, so that one cannot fail the others.
        for Write { durability, statement, done } in batch.drain(..) {
            let _ =
                done.send(self.alone(durability, statement).await.map_err(LedgerError::writing));
        }
    }

    async fn alone(&mut self, durability: Durability, statement: Statement) -> sqlx::Result<u64> {
        self.set(durability).await?;
        Ok(statement.into_query().execute(&mut self.connection).await?.rows_affected())
    }

    async fn together(&mut self, batch: &[Write]) -> sqlx::Result<Vec<u64>> {
        let strictest = batch.iter().map(|write| write.durability).max();
        self.set(strictest.unwrap_or(Durability::Synced)).await?;
        let counts = self.transact(batch).await;
        if counts.is_err() {
            // It fails if SQLite has rolled back by itself, as it does on a full disk.
            let _ = self.connection.execute("ROLLBACK").await;
        }
        counts
    }

    async fn transact(&mut self, batch: &[Write]) -> sqlx::Result<Vec<u64>> {
        self.connection.execute("BEGIN IMMEDIATE").await?;
        let mut counts = Vec::with_capacity(batch.len());
        for write in batch {
            let done = write.statement.clone().into_query().execute(&mut self.connection).await?;
            counts.push(done.rows_affected());
        }
        self.connection.execute("COMMIT").await?;
        Ok(counts)
    }

    async fn set(&mut self, durability: Durability) -> sqlx::Result<()> {
        if self.durability.take() != Some(durability) {
            let pragma = match durability {
                Durability::Shared => "PRAGMA synchronous = NORMAL",
                Durability::Synced => "PRAGMA synchronous = FULL",
            };
            self.connection.execute(pragma).await?;
        }
        self.durability = Some(durability);
        Ok(())
    }
}
