//! SQLite's one writer. Writes that arrive while it waits for the disk share the next commit.
//!
//! It has a thread and a connection of its own. sqlx would cross threads twice for each statement,
//! which costs more than most of them do.

use std::{io, thread};

use rusqlite::types::{ToSqlOutput, ValueRef};
use rusqlite::{Connection, ToSql};
use tokio::sync::{mpsc, oneshot};

use super::LedgerError;
use super::error::failed;
use super::statement::{Statement, Transaction, Value, sql, taken_over};

/// The most writes in one commit, and in the queue; further callers wait their turn.
const BATCH: usize = 256;

/// More than there are statements that write.
const PREPARED_STATEMENTS: usize = 128;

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
    /// `None` stops the thread.
    queue: mpsc::Sender<Option<Write>>,
}

impl Writer {
    pub fn start(connection: Connection) -> io::Result<Self> {
        let (queue, mut writes) = mpsc::channel(BATCH);
        // The connection is closed before the queue is, which is what `close` waits for.
        let serve = move || Session::new(connection).serve(&mut writes);
        thread::Builder::new().name("ledger".into()).spawn(serve)?;
        Ok(Self { queue })
    }

    pub async fn write(
        &self,
        durability: Durability,
        transaction: Transaction,
    ) -> Result<u64, LedgerError> {
        let closed = || LedgerError::writing(sqlx::Error::PoolClosed);
        let (done, result) = oneshot::channel();
        let write = Write { durability, transaction, done };
        self.queue.send(Some(write)).await.map_err(|_| closed())?;
        result.await.map_err(|_| closed())?
    }

    pub async fn close(&self) {
        // It fails only if the thread has stopped already.
        let _ = self.queue.send(None).await;
        self.queue.closed().await;
    }
}

struct Session {
    connection: Connection,
    /// What the connection is known to be set to.
    durability: Option<Durability>,
}

impl Session {
    fn new(connection: Connection) -> Self {
        connection.set_prepared_statement_cache_capacity(PREPARED_STATEMENTS);
        Self { connection, durability: None }
    }

    fn serve(mut self, writes: &mut mpsc::Receiver<Option<Write>>) {
        let mut batch = Vec::new();
        while writes.blocking_recv_many(&mut batch, BATCH) > 0 {
            let is_last = batch.iter().any(Option::is_none);
            self.commit(batch.drain(..).flatten().collect());
            if is_last {
                return;
            }
        }
    }

    fn commit(&mut self, batch: Vec<Write>) {
        if batch.len() > 1
            && let Ok(counts) = self.execute(&batch)
        {
            for (write, count) in batch.into_iter().zip(counts) {
                let _ = write.done.send(Ok(count));
            }
            return;
        }
        // If the batch failed, each write gets its own try, so that one cannot fail the others.
        for write in batch {
            let counts = self.execute(std::slice::from_ref(&write));
            let _ = write.done.send(counts.map(|counts| counts.iter().sum()));
        }
    }

    /// Commits the writes as one, and counts the rows that each changed.
    fn execute(&mut self, batch: &[Write]) -> Result<Vec<u64>, LedgerError> {
        let strictest = batch.iter().map(|write| write.durability).max();
        self.set_durability(strictest.unwrap_or(Durability::Synced))?;
        self.run(&sql!("BEGIN IMMEDIATE"))?;
        let counts: Result<_, _> = batch.iter().map(|it| self.apply(&it.transaction)).collect();
        let counts = counts.and_then(|counts| self.run(&sql!("COMMIT")).map(|_| counts));
        if counts.is_err() {
            // It fails if none is open, as when SQLite has rolled back by itself on a full disk.
            let _ = self.run(&sql!("ROLLBACK"));
        }
        counts
    }

    fn set_durability(&mut self, durability: Durability) -> Result<(), LedgerError> {
        if self.durability.take() != Some(durability) {
            let pragma = match durability {
                Durability::Shared => "PRAGMA synchronous = NORMAL",
                Durability::Synced => "PRAGMA synchronous = FULL",
            };
            // It takes effect when it is prepared, so it must not come from the cache.
            self.connection.execute_batch(pragma).map_err(failed)?;
        }
        self.durability = Some(durability);
        Ok(())
    }

    fn apply(&self, Transaction { guard, statements }: &Transaction) -> Result<u64, LedgerError> {
        if let Some(guard) = guard
            && self.run(guard)? == 0
        {
            return Err(taken_over());
        }
        statements.iter().map(|statement| self.run(statement)).sum()
    }

    fn run(&self, statement: &Statement) -> Result<u64, LedgerError> {
        self.try_run(statement).map_err(failed)
    }

    fn try_run(&self, Statement { text, values }: &Statement) -> rusqlite::Result<u64> {
        let mut prepared = self.connection.prepare_cached(text)?;
        // To SQLite `$2` is a name, whose index is the place where it first stands.
        for index in 1..=prepared.parameter_count() {
            let name = prepared.parameter_name(index).unwrap_or_default();
            let number = name.strip_prefix('$').and_then(|digits| digits.parse::<usize>().ok());
            let value = number.and_then(|number| values.get(number.checked_sub(1)?));
            let value = value.ok_or_else(|| rusqlite::Error::InvalidParameterName(name.into()))?;
            prepared.raw_bind_parameter(index, value)?;
        }
        Ok(prepared.raw_execute()? as u64)
    }
}

impl ToSql for Value {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        Ok(ToSqlOutput::Borrowed(match self {
            Self::Integer(Some(integer)) => ValueRef::Integer(*integer),
            Self::Text(Some(text)) => ValueRef::Text(text.as_bytes()),
            Self::Bytes(Some(bytes)) => ValueRef::Blob(bytes),
            Self::Integer(None) | Self::Text(None) | Self::Bytes(None) => ValueRef::Null,
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FULL: i64 = 2;

    fn session() -> Session {
        let connection = Connection::open_in_memory().unwrap();
        connection.execute_batch("CREATE TABLE seen (id PRIMARY KEY, value)").unwrap();
        Session::new(connection)
    }

    fn write(durability: Durability, statement: Statement) -> Write {
        Write { durability, transaction: statement.into(), done: oneshot::channel().0 }
    }

    fn values(session: &Session) -> Vec<i64> {
        let mut query = session.connection.prepare("SELECT value FROM seen ORDER BY id").unwrap();
        query.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
    }

    #[test]
    fn a_synced_write_is_synced_whatever_came_before() {
        let mut session = session();
        let note = |id: i64| sql!("INSERT INTO seen SELECT $1, * FROM pragma_synchronous", id);

        // Every other relaxed write repeats an id, and so fails.
        for (relaxed, synced) in [(-1, 1), (-1, 2), (-2, 3), (-2, 4)] {
            let written = session.execute(&[write(Durability::Shared, note(relaxed))]);
            assert_eq!(written.ok(), (synced % 2 == 1).then(|| vec![1]));
            session.execute(&[write(Durability::Synced, note(synced))]).unwrap();
        }
        assert_eq!(values(&session), [FULL - 1, FULL - 1, FULL, FULL, FULL, FULL]);
    }

    #[test]
    fn values_are_bound_by_number_and_one_bad_write_fails_no_other() {
        let mut session = session();
        let insert = |id: i64, value: i64| sql!("INSERT INTO seen VALUES ($2, $1 + $1)", value, id);
        let batch = [insert(1, 5), insert(1, 6), insert(2, 7)];
        session.commit(batch.map(|statement| write(Durability::Synced, statement)).into());
        assert_eq!(values(&session), [10, 14]);
    }
}
