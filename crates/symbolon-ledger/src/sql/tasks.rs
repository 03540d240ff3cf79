//! Tasks, each seen only by its owner, and their cancellation.

use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use chrono::{DateTime, Utc};

use super::statement::{Statement, sql, text_of};
use super::{Ledger, LedgerError};

const DEFAULT_PAGE: u32 = 50;
const LARGEST_PAGE: u32 = 100;
/// The stored bytes of the tasks on a page. A task that is larger has a page to itself.
const PAGE_BYTES: i64 = 4 << 20;
/// Counting further would make a page cost more the longer the history.
const MOST_COUNTED: i64 = 1000;
const CANCEL_POLL: Duration = Duration::from_millis(250);

/// A task id that cannot be guessed. Ids rise with time, so an index of them grows at one end.
#[doc(hidden)]
pub fn new_task_id() -> String {
    format!("{:012x}{}", Utc::now().timestamp_millis(), uuid::Uuid::new_v4().simple())
}

/// What a task is found by. The ledger does not look inside its body.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TaskHead {
    /// The task's id.
    pub id: String,
    /// The id of its context.
    pub context: String,
    /// The name of its state.
    pub state: String,
}

/// A task as it was last written.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct StoredTask {
    /// What it is found by.
    pub head: TaskHead,
    /// The task itself.
    pub body: String,
    /// When it was written.
    pub updated: DateTime<Utc>,
    /// Work on it stopped with no answer and no change sent, whatever its state says.
    pub interrupted: bool,
}

/// Which of a caller's tasks to list.
#[derive(Debug, Clone, Default)]
pub struct TaskQuery {
    /// Only those in this context.
    pub context: Option<String>,
    /// Only those in this state.
    pub state: Option<String>,
    /// Only those written at or after this time.
    pub updated_after: Option<DateTime<Utc>>,
    /// From 1 to 100; 50 if not given. A page ends early where its tasks would pass 4 MiB.
    pub page_size: Option<u32>,
    /// The token that came with the page before.
    pub page_token: Option<String>,
}

/// Tasks, the latest first.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct TaskPage {
    /// The tasks of this page.
    pub tasks: Vec<StoredTask>,
    /// The token for the next page, if there is one.
    pub next_page_token: Option<String>,
    /// How many tasks match, on all pages. The count stops at 1,000.
    pub total: u64,
}

type TaskRow = (Vec<u8>, Vec<u8>, String, i64, i64, Vec<u8>);

/// Selects [`TaskRow`]s, or other columns. A task whose only body is a stand-in is left out.
macro_rules! select_tasks {
    ($($rest:expr),+) => {
        select_tasks!(
            "t.id, t.context, t.state, t.updated, t.interrupted, COALESCE(t.body, r.answer)";
            $($rest),+
        )
    };
    ($columns:expr; $($rest:expr),+) => {
        concat!(
            "SELECT ",
            $columns,
            " FROM tasks t LEFT JOIN receipts r ON r.id = t.receipt
             WHERE (t.body IS NOT NULL OR (t.runner = 0 AND r.id IS NOT NULL)) AND ",
            $($rest),+
        )
    };
}

/// The state of most tasks. It has no index of its own, which every call would have to write.
const COMPLETED: &str = "TASK_STATE_COMPLETED";

/// The statements that list tasks. [`TaskQuery::bind`] fills in their first four parameters.
struct Listing {
    lengths: &'static str,
    rows: &'static str,
    count: &'static str,
}

/// A database chooses an index only by a condition that holds whatever the parameters are, so each
/// index has a [`Listing`] of its own.
macro_rules! listing {
    ($indexed:literal) => {
        Listing {
            lengths: select_tasks!(
                "CAST(COALESCE(LENGTH(t.body), LENGTH(r.answer), 0) AS BIGINT)";
                matching!($indexed),
                paged!()
            ),
            rows: select_tasks!(matching!($indexed), paged!()),
            count: concat!(
                "SELECT COUNT(*) FROM (SELECT 1 FROM tasks t
                 WHERE (t.body IS NOT NULL OR t.runner = 0) AND ",
                matching!($indexed),
                " ORDER BY t.updated DESC, t.id DESC LIMIT $5) AS counted"
            ),
        }
    };
}

macro_rules! matching {
    ($indexed:literal) => {
        concat!(
            "t.owner = $1 AND t.owner <> '' AND t.updated >= $2
             AND ($3 IS NULL OR t.context = $3) AND ($4 IS NULL OR t.state = $4)",
            $indexed
        )
    };
}

/// The rows of one page: those after a page token's time and id, up to a number.
macro_rules! paged {
    () => {
        " AND (t.updated, t.id) < ($5, $6) ORDER BY t.updated DESC, t.id DESC LIMIT $7"
    };
}

impl TaskQuery {
    fn listing(&self) -> Listing {
        match (&self.context, self.state.as_deref()) {
            (Some(_), _) => listing!(" AND t.context = $3"),
            (None, None | Some(COMPLETED)) => listing!(""),
            (None, Some(_)) => listing!(" AND t.state = $4 AND t.state <> 'TASK_STATE_COMPLETED'"),
        }
    }

    fn bind(&self, text: &'static str, caller: &str) -> Statement {
        let since = self.updated_after.map_or(i64::MIN, |time| time.timestamp_micros());
        sql!(text, caller, since, self.context.as_deref().map(str::as_bytes), self.state.as_deref())
    }
}

impl Ledger {
    /// The task with this id, if it is the caller's. An anonymous task is shown to whoever is
    /// anonymous and knows its id.
    pub async fn task(
        &self,
        caller: Option<&str>,
        id: &str,
    ) -> Result<Option<StoredTask>, LedgerError> {
        self.recover().await?;
        let owner = caller.unwrap_or_default();
        let statement = sql!(select_tasks!("t.id = $1 AND t.owner = $2"), id.as_bytes(), owner);
        self.database.read_one(statement).await?.map(stored_task).transpose()
    }

    /// One page of a caller's tasks.
    pub async fn tasks(&self, caller: &str, query: &TaskQuery) -> Result<TaskPage, LedgerError> {
        let (before, before_id) = match query.page_token.as_deref() {
            None | Some("") => (i64::MAX, Vec::new()),
            Some(token) => read_token(token).ok_or(LedgerError::PageToken)?,
        };
        let size = query.page_size.unwrap_or(DEFAULT_PAGE).clamp(1, LARGEST_PAGE);
        self.recover().await?;

        let page = |text, rows: u32| {
            query.bind(text, caller).bind(before).bind(before_id.clone()).bind(i64::from(rows))
        };
        let listing = query.listing();
        let lengths: Vec<(i64,)> = self.database.read(page(listing.lengths, size)).await?;
        let size = fitting(&lengths).unwrap_or(size);
        let rows = self.database.read(page(listing.rows, size + 1)).await?;
        let more = rows.len() > size as usize;
        let tasks = rows.into_iter().take(size as usize).map(stored_task);
        let tasks = tasks.collect::<Result<Vec<_>, _>>()?;

        let count = query.bind(listing.count, caller).bind(MOST_COUNTED);
        let total = self.database.read_one::<(i64,)>(count).await?;
        Ok(TaskPage {
            next_page_token: tasks.last().filter(|_| more).map(write_token),
            total: total.map_or(0, |(total,)| total.unsigned_abs()),
            tasks,
        })
    }

    /// Rewrites a task of the caller's that is in the state `from` and that nobody is at work on.
    /// Says whether there was one, so of two that race, one wins.
    #[doc(hidden)]
    pub async fn update_task(
        &self,
        caller: Option<&str>,
        from: &str,
        head: &TaskHead,
        body: &str,
    ) -> Result<bool, LedgerError> {
        let statement = sql!(
            "UPDATE tasks SET state = $1, body = $2, updated = $3, interrupted = 0
             WHERE id = $4 AND owner = $5 AND runner = 0 AND state = $6",
            head.state.as_str(),
            body.as_bytes(),
            Utc::now().timestamp_micros(),
            head.id.as_bytes(),
            caller.unwrap_or_default(),
            from,
        );
        Ok(self.database.write(statement).await? > 0)
    }

    /// Asks whichever process is at work on the caller's task to stop. Says whether there is one.
    #[doc(hidden)]
    pub async fn request_cancel(
        &self,
        caller: Option<&str>,
        id: &str,
    ) -> Result<bool, LedgerError> {
        self.recover().await?;
        let statement = sql!(
            "UPDATE tasks SET cancel = 1 WHERE id = $1 AND owner = $2 AND runner <> 0",
            id.as_bytes(),
            caller.unwrap_or_default(),
        );
        Ok(self.database.write(statement).await? > 0)
    }

    /// Completes once any replica has been asked to cancel the task. It outlasts a database that is down.
    #[doc(hidden)]
    pub async fn cancel_requested(&self, id: &str) {
        loop {
            tokio::time::sleep(CANCEL_POLL).await;
            let statement = sql!("SELECT cancel FROM tasks WHERE id = $1", id.as_bytes());
            if let Ok(Some((1,))) = self.database.read_one::<(i64,)>(statement).await {
                return;
            }
        }
    }
}

/// How many tasks of these lengths go on a page: always the first, so that a listing goes on.
fn fitting(lengths: &[(i64,)]) -> Option<u32> {
    let mut total = 0;
    let first_over = lengths.iter().position(|(length,)| {
        total += length;
        total > PAGE_BYTES
    });
    u32::try_from(first_over?.max(1)).ok()
}

fn stored_task(row: TaskRow) -> Result<StoredTask, LedgerError> {
    let (id, context, state, updated, interrupted, body) = row;
    Ok(StoredTask {
        head: TaskHead { id: text_of(id)?, context: text_of(context)?, state },
        body: text_of(body)?,
        updated: DateTime::from_timestamp_micros(updated).unwrap_or_default(),
        interrupted: interrupted != 0,
    })
}

fn write_token(last: &StoredTask) -> String {
    let updated = last.updated.timestamp_micros().to_be_bytes();
    BASE64_URL_SAFE_NO_PAD.encode([&updated, last.head.id.as_bytes()].concat())
}

fn read_token(token: &str) -> Option<(i64, Vec<u8>)> {
    let bytes = BASE64_URL_SAFE_NO_PAD.decode(token).ok()?;
    let (updated, id) = bytes.split_first_chunk()?;
    let updated = i64::from_be_bytes(*updated);
    DateTime::from_timestamp_micros(updated).map(|_| (updated, id.to_vec()))
}
