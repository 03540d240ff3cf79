//! The ledger in PostgreSQL. A process shows that it lives by holding an advisory lock.

use std::time::{Duration, Instant};

use secrecy::SecretString;
use sqlx::any::AnyRow;
use sqlx::postgres::{PgConnectOptions, PgPoolOptions};
use sqlx::{Connection, Executor, PgConnection, PgPool};
use tokio::sync::watch;
use tokio_util::sync::{CancellationToken, DropGuard};
use tokio_util::task::TaskTracker;

use super::LedgerError;
use super::database::{TIMEOUT, migrate, with_timeout};
use super::error::cause;
use super::postgres_url::connect_options;
use super::statement::{Statement, Transaction, taken_over};

const MIGRATIONS: &[&str] = &[
    include_str!("../../migrations/postgres/0001_ledger.sql"),
    include_str!("../../migrations/postgres/0002_answers.sql"),
    include_str!("../../migrations/postgres/0003_log.sql"),
    include_str!("../../migrations/postgres/0004_operation.sql"),
    include_str!("../../migrations/postgres/0005_approvals.sql"),
    include_str!("../../migrations/postgres/0006_task_filters.sql"),
];

const CONNECTIONS: u32 = 8;
const HEARTBEAT: Duration = Duration::from_secs(1);
/// A server that does not answer must not keep the process from ending.
const CLOSE_TIMEOUT: Duration = Duration::from_secs(1);

/// A restart or a failover frees every lock. Live processes get this long to take theirs again.
const GRACE: Duration = Duration::from_secs(5);

/// Whether a process holds its lock, or the lock says nothing: ours is free too, or the server is new.
const MAY_BE_ALIVE: &str = "
    SELECT NOT pg_try_advisory_xact_lock_shared($1) OR pg_try_advisory_xact_lock_shared($2)
        OR pg_postmaster_start_time() > now() - make_interval(secs => $3)";

/// Raises a server's default that would acknowledge a commit early, and lowers none.
const SYNCHRONOUS_COMMIT: &str = "
    SELECT set_config('synchronous_commit', 'on', FALSE)
    WHERE current_setting('synchronous_commit') = 'off'";

/// A machine that vanishes closes no socket. With these, the server notices in half a minute.
const KEEPALIVES: &str = "
    SET tcp_keepalives_idle = 15;
    SET tcp_keepalives_interval = 5;
    SET tcp_keepalives_count = 3;
    SET tcp_user_timeout = 30000;";

/// The tables that rows are removed from. The database may hold those of other programs too.
const VACUUM: &str = "VACUUM FULL receipts, receipt_keys, tasks, messages, proofs";

pub(super) struct Postgres {
    pool: PgPool,
    runner: i64,
    /// When this process last set out to take its lock again.
    relocked: watch::Receiver<Option<Instant>>,
    stop: DropGuard,
    liveness: TaskTracker,
}

impl Postgres {
    pub async fn open(url: &SecretString, runner: i64) -> sqlx::Result<Self> {
        let options = connect_options(url)?;
        let mut connection = with_timeout(take_lock(&options, runner)).await?;
        migrate(&mut connection, MIGRATIONS).await?;

        let (stop, liveness) = (CancellationToken::new(), TaskTracker::new());
        let (on_relock, relocked) = watch::channel(None);
        liveness.spawn(hold_lock(connection, options.clone(), runner, on_relock, stop.clone()));
        liveness.close();

        let pool = PgPoolOptions::new()
            .max_connections(CONNECTIONS)
            .acquire_timeout(TIMEOUT)
            .after_connect(|connection, _| {
                Box::pin(async move { connection.execute(SYNCHRONOUS_COMMIT).await.map(drop) })
            })
            .connect_lazy_with(options);
        Ok(Self { pool, runner, relocked, stop: stop.drop_guard(), liveness })
    }

    pub async fn read(&self, statement: Statement) -> sqlx::Result<Vec<AnyRow>> {
        statement.into_query().fetch_all(&self.pool).await?.iter().map(AnyRow::try_from).collect()
    }

    pub async fn write(&self, transaction: Transaction) -> Result<u64, LedgerError> {
        let write = async {
            let mut connection = self.pool.acquire().await?;
            if transaction.is_single() {
                return execute_all(transaction.statements, &mut connection).await.map(Ok);
            }
            // Dropping it rolls it back.
            let mut open = connection.begin().await?;
            if let Some(guard) = transaction.guard
                && execute_all(vec![guard], &mut open).await? == 0
            {
                return Ok(Err(taken_over()));
            }
            let changed = execute_all(transaction.statements, &mut open).await?;
            open.commit().await?;
            Ok(Ok(changed))
        };
        with_timeout(write).await.map_err(LedgerError::writing)?
    }

    /// It takes as long as the tables are large, so it has no time limit.
    pub async fn compact(&self) -> Result<(), LedgerError> {
        self.pool.execute(VACUUM).await.map(drop).map_err(LedgerError::writing)
    }

    pub async fn is_alive(&self, runner: i64) -> sqlx::Result<bool> {
        let query = sqlx::query_scalar(MAY_BE_ALIVE).bind(runner).bind(self.runner);
        let may_be_alive: bool = query.bind(GRACE.as_secs_f64()).fetch_one(&self.pool).await?;
        Ok(may_be_alive || self.relocked.borrow().is_some_and(|time| time.elapsed() < GRACE))
    }

    pub async fn close(&self) {
        let closed = async {
            self.pool.close().await;
            self.stop.token().cancel();
            self.liveness.wait().await;
        };
        if tokio::time::timeout(CLOSE_TIMEOUT, closed).await.is_err() {
            self.stop.token().cancel();
            tracing::warn!("the database did not answer while the ledger was closed");
        }
    }
}

async fn execute_all(
    statements: Vec<Statement>,
    connection: &mut PgConnection,
) -> sqlx::Result<u64> {
    let mut changed = 0;
    for statement in statements {
        changed += statement.into_query().execute(&mut *connection).await?.rows_affected();
    }
    Ok(changed)
}

async fn take_lock(options: &PgConnectOptions, runner: i64) -> sqlx::Result<PgConnection> {
    let mut connection = PgConnection::connect_with(options).await?;
    connection.execute(KEEPALIVES).await?;
    connection.execute(sqlx::query("SELECT 1 FROM pg_advisory_lock($1)").bind(runner)).await?;
    Ok(connection)
}

/// Takes the lock again whenever its connection breaks. If no other's broke, they meanwhile take
/// this process for dead, which is safe: a claim that was taken over cannot be marked as sent.
async fn hold_lock(
    mut connection: PgConnection,
    options: PgConnectOptions,
    runner: i64,
    on_relock: watch::Sender<Option<Instant>>,
    stop: CancellationToken,
) {
    let watch = async {
        loop {
            tokio::time::sleep(HEARTBEAT).await;
            if with_timeout(connection.ping()).await.is_err() {
                // Before the lock is held, so that there is no moment without the grace.
                on_relock.send_replace(Some(Instant::now()));
                match with_timeout(take_lock(&options, runner)).await {
                    Ok(again) => connection = again,
                    Err(error) => {
                        tracing::warn!(cause = cause(&error), "the ledger is out of reach")
                    }
                }
            }
        }
    };
    stop.run_until_cancelled(watch).await;
    // Unlocking takes effect before it returns, where closing may not. If it fails, closing will do.
    let _ = with_timeout(connection.execute("SELECT 1 FROM pg_advisory_unlock_all()")).await;
    let _ = with_timeout(connection.close()).await;
}
