//! Finding receipts.

use chrono::{DateTime, Utc};
use futures::{Stream, TryStreamExt, stream};
use sqlx::any::AnyRow;
use sqlx::{FromRow, Row};
use symbolon_solid::Target;

use super::statement::{key_of, sql};
use super::{Ledger, LedgerError};
use crate::receipt::id::{first_id_at, normal_id, time_of_id};
use crate::receipt::{Receipt, Signed, Summary};

/// Rows read at once. A receipt may hold a message of a megabyte.
const PAGE: i64 = 128;

/// Sorts after every id.
const LAST_ID: &str = "z";

/// Which receipts to give. The default matches all.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct ReceiptFilter {
    /// Only this caller's.
    pub caller: Option<String>,
    /// Only those of this action: one of the nine names, or a type IRI.
    pub action: Option<String>,
    /// Only those with this target. Spellings of one URL, such as `%6E` for `n`, are one target.
    pub target: Option<String>,
    /// Only calls that started at or after this time.
    pub since: Option<DateTime<Utc>>,
    /// Only calls that started before this time.
    pub until: Option<DateTime<Utc>>,
}

/// A row that can be read a page at a time, by one query with a target and one without.
trait Paged: for<'row> FromRow<'row, AnyRow> + Send {
    const QUERIES: [&'static str; 2];

    fn id(&self) -> &str;
}

macro_rules! queries {
    ($columns:expr) => {
        [queries!($columns, ""), queries!($columns, "AND target_key = $6")]
    };
    ($columns:expr, $target:expr) => {
        concat!(
            "SELECT id, ended, caller, action, target, outcome",
            $columns,
            " FROM receipts WHERE runner = 0 AND id > $1 AND id < $2
              AND ($3 IS NULL OR caller = $3) AND ($4 IS NULL OR action = $4) ",
            $target,
            " ORDER BY id LIMIT $5"
        )
    };
}

impl Ledger {
    /// The receipt with this id, whoever its caller is.
    pub async fn receipt(&self, id: &str) -> Result<Option<Receipt>, LedgerError> {
        let Some(id) = normal_id(id) else { return Ok(None) };
        self.recover().await?;
        let statement = sql!("SELECT * FROM receipts WHERE id = $1 AND runner = 0", id);
        Ok(self.database.read_one(statement).await?.map(|Stored(receipt)| receipt))
    }

    /// The summaries of the receipts that match, the earliest first.
    pub fn summaries<'a>(
        &'a self,
        filter: &'a ReceiptFilter,
    ) -> impl Stream<Item = Result<Summary, LedgerError>> + Send + 'a {
        self.pages::<Stored<Summary>>(filter).map_ok(|Stored(summary)| summary)
    }

    /// The receipts that match, the earliest first.
    pub fn receipts<'a>(
        &'a self,
        filter: &'a ReceiptFilter,
    ) -> impl Stream<Item = Result<Receipt, LedgerError>> + Send + 'a {
        self.pages::<Stored<Receipt>>(filter).map_ok(|Stored(receipt)| receipt)
    }

    fn pages<'a, Item: Paged + 'a>(
        &'a self,
        filter: &'a ReceiptFilter,
    ) -> impl Stream<Item = Result<Item, LedgerError>> + Send + 'a {
        let pages = stream::try_unfold(None, move |after: Option<String>| async move {
            if after.is_none() {
                self.recover().await?;
            }
            let page: Vec<Item> = self.page(filter, after).await?;
            let last = page.last().map(|item| item.id().to_owned());
            Ok::<_, LedgerError>(
                last.map(|last| (stream::iter(page.into_iter().map(Ok)), Some(last))),
            )
        });
        pages.try_flatten()
    }

    async fn page<Item: Paged>(
        &self,
        filter: &ReceiptFilter,
        after: Option<String>,
    ) -> Result<Vec<Item>, LedgerError> {
        let [any_target, one_target] = Item::QUERIES;
        let statement = sql!(
            if filter.target.is_some() { one_target } else { any_target },
            after.or_else(|| filter.since.map(first_id_at)).unwrap_or_default(),
            filter.until.map_or_else(|| LAST_ID.to_owned(), first_id_at),
            filter.caller.as_deref(),
            filter.action.as_deref(),
            PAGE,
        );
        let statement = match filter.target.as_deref() {
            Some(target) => statement.bind(target_key(target)),
            None => statement,
        };
        self.database.read(statement).await
    }
}

/// Stands for a target, however it is spelt and however long it is.
pub(super) fn target_key(target: &str) -> i64 {
    let normal = Target::parse(target);
    let [a, b, c, d, e, f, g, h, ..] = key_of(&[normal.as_ref().map_or(target, Target::as_str)]);
    i64::from_be_bytes([a, b, c, d, e, f, g, h])
}

/// Keeps the driver's traits off public types.
struct Stored<T>(T);

impl FromRow<'_, AnyRow> for Stored<Summary> {
    fn from_row(row: &AnyRow) -> sqlx::Result<Self> {
        let id: String = row.try_get("id")?;
        Ok(Self(Summary {
            started: time_of_id(&id).unwrap_or_default(),
            ended: DateTime::from_timestamp_micros(row.try_get("ended")?).unwrap_or_default(),
            caller: row.try_get("caller")?,
            action: row.try_get("action")?,
            target: row.try_get("target")?,
            outcome: row.try_get("outcome")?,
            id,
        }))
    }
}

impl FromRow<'_, AnyRow> for Stored<Receipt> {
    fn from_row(row: &AnyRow) -> sqlx::Result<Self> {
        let signed = Signed {
            hash: row.try_get::<String, _>("hash")?.parse().map_err(sqlx::Error::decode)?,
            key_id: row.try_get("key_id")?,
            signature: row.try_get("signature")?,
            turtle: super::statement::text_of(row.try_get("turtle")?)
                .map_err(sqlx::Error::decode)?,
        };
        Ok(Self(Receipt { summary: Stored::<Summary>::from_row(row)?.0, signed }))
    }
}

impl Paged for Stored<Summary> {
    const QUERIES: [&'static str; 2] = queries!("");

    fn id(&self) -> &str {
        &self.0.id
    }
}

impl Paged for Stored<Receipt> {
    const QUERIES: [&'static str; 2] = queries!(", hash, key_id, signature, turtle");

    fn id(&self) -> &str {
        self.0.id()
    }
}
