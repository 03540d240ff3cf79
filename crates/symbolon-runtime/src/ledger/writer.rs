//! SQLite's one writer. Writes that arrive while it waits for the disk share the next commit.

use sqlx::{AnyConnection, Connection, Executor};
use tokio::sync::{mpsc, oneshot};
use tokio_util::sync::CancellationToken;

use super::LedgerError;
use super::statement::{Statement, sql};

/// The most writes in one commit, and in the queue; further callers wait their turn.
const BATCH: usize = 256;

const RELAX: &str = "PRAGMA synchronous = NORMAL;";
const SYNC: &str = "PRAGMA synchronous = FULL;";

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
        tokio::spawn(Session { connection, relaxed: false }.serve(writes, stop.clone()));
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
        let [before, after] = self.start(durability).await?;
        let done =
            statement.into_query_between(before, after).execute(&mut self.connection).await?;
        self.relaxed = false;
        Ok(done.rows_affected())
    }

    async fn together(&mut self, batch: &[Write]) -> sqlx::Result<Vec<u64>> {
        let counts = self.transact(batch).await;
        if counts.is_err() {
            // It fails if SQLite has rolled back by itself, as it does on a full disk.
            let _ = self.connection.execute("ROLLBACK").await;
        }
        counts
    }

    async fn transact(&mut self, batch: &[Write]) -> sqlx::Result<Vec<u64>> {
        let strictest = batch.iter().map(|write| write.durability).max();
        let [before, after] = self.start(strictest.unwrap_or(Durability::Synced)).await?;
        self.connection.execute(sql!("BEGIN IMMEDIATE").into_query_between(before, "")).await?;
        let mut counts = Vec::with_capacity(batch.len());
        for write in batch {
            let done = write.statement.clone().into_query().execute(&mut self.connection).await?;
            counts.push(done.rows_affected());
        }
        self.connection.execute(sql!("COMMIT").into_query_between("", after)).await?;
        self.relaxed = false;
        Ok(counts)
    }

    /// The SQL to put before and after a commit. It travels with the statement, since each trip
    /// to SQLite's thread costs as much as a small write.
    async fn start(&mut self, durability: Durability) -> sqlx::Result<[&'static str; 2]> {
        if self.relaxed {
            self.connection.execute(SYNC).await?;
        }
        self.relaxed = durability == Durability::Shared;
        Ok(if self.relaxed { [RELAX, SYNC] } else { ["", ""] })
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
            let written = session.alone(Durability::Shared, note(relaxed)).await;
            assert_eq!(written.ok(), (synced % 2 == 1).then_some(1));
            session.alone(Durability::Synced, note(synced)).await.unwrap();
        }
        let levels = sqlx::query_scalar("SELECT level FROM seen ORDER BY id");
        let levels: Vec<i64> = levels.fetch_all(&mut session.connection).await.unwrap();
        assert_eq!(levels, [FULL - 1, FULL - 1, FULL, FULL, FULL, FULL]);
    }
}
