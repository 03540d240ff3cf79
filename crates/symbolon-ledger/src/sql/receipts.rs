//! Finding receipts.

use std::ops::Range;

use chrono::DateTime;
use futures::{Stream, TryStreamExt, stream};
use sqlx::any::AnyRow;
use sqlx::{FromRow, Row};

use super::log::unless_unwritable;
use super::statement::sql;
use super::{Ledger, LedgerError, ReceiptFilter};
use crate::receipt::id::{normal_id, time_of_id};
use crate::receipt::{Receipt, Signed, Summary};

/// Rows read at once. A receipt may hold a message of a megabyte.
pub(super) const PAGE: usize = 128;

/// The most reads for one [`ReceiptPage`], which bounds its cost when filters seldom agree.
const MOST_READS: usize = 32;

/// Summaries of receipts, the latest first.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct ReceiptPage {
    /// The summaries. There may be fewer than were asked for, though more follow.
    pub summaries: Vec<Summary>,
    /// What to give as `before` for the next page, unless this is the last.
    pub next: Option<String>,
}

/// A search under way, through the ids that are left.
struct Search<'a> {
    filter: &'a ReceiptFilter,
    /// The key to look under. Without one, every receipt is read.
    key: Option<i64>,
    ids: Range<String>,
    is_latest_first: bool,
    wants_receipts: bool,
    is_done: bool,
}

macro_rules! search {
    ($id:literal, $from:literal, $order:literal) => {
        concat!(
            "SELECT id, ended, caller, action, target, outcome, key_id, signature,
                 CASE WHEN $4 = 1 THEN hash END AS hash, CASE WHEN $4 = 1 THEN turtle END AS turtle
             FROM ",
            $from,
            " runner = 0 AND ",
            $id,
            " > $1 AND ",
            $id,
            " < $2 ORDER BY ",
            $id,
            $order,
            " LIMIT $3"
        )
    };
    (all, $order:literal) => {
        search!("id", "receipts WHERE", $order)
    };
    (by_key, $order:literal) => {
        search!("receipt", "receipt_keys JOIN receipts ON id = receipt WHERE key = $5 AND", $order)
    };
}

impl Ledger {
    /// The receipt with this id, whoever its caller is.
    pub async fn receipt(&self, id: &str) -> Result<Option<Receipt>, LedgerError> {
        let Some(id) = normal_id(id) else { return Ok(None) };
        unless_unwritable(self.recover().await)?;
        self.stored_receipt(&id).await
    }

    /// The summaries of the receipts that match, the earliest first.
    pub fn summaries<'a>(
        &'a self,
        filter: &'a ReceiptFilter,
    ) -> impl Stream<Item = Result<Summary, LedgerError>> + Send + 'a {
        self.matches(filter, false).map_ok(|Found { summary, .. }| summary)
    }

    /// The receipts that match, the earliest first.
    pub fn receipts<'a>(
        &'a self,
        filter: &'a ReceiptFilter,
    ) -> impl Stream<Item = Result<Receipt, LedgerError>> + Send + 'a {
        self.matches(filter, true).try_filter_map(|found| std::future::ready(Ok(found.receipt)))
    }

    /// Up to `limit` matches, the latest first, from before the [`next`](ReceiptPage::next) of an
    /// earlier page. A page costs the same however many receipts there are.
    pub async fn receipt_page(
        &self,
        filter: &ReceiptFilter,
        before: Option<&str>,
        limit: usize,
    ) -> Result<ReceiptPage, LedgerError> {
        let before = before.map(|id| normal_id(id).ok_or(LedgerError::PageToken)).transpose()?;
        let mut search = Search { is_latest_first: true, ..self.search(filter).await? };
        if let Some(before) = before {
            search.ids.end = search.ids.end.min(before);
        }
        let (mut summaries, limit) = (Vec::new(), limit.max(1));
        for _ in 0..MOST_READS {
            if search.is_done || summaries.len() > limit {
                break;
            }
            summaries.extend(self.advance(&mut search).await?.into_iter().map(|it| it.summary));
        }
        let has_more = summaries.len() > limit;
        summaries.truncate(limit);
        let next = match summaries.last() {
            Some(last) if has_more => Some(last.id.clone()),
            _ => (!search.is_done).then_some(search.ids.end),
        };
        Ok(ReceiptPage { summaries, next })
    }

    pub(super) async fn stored_receipt(&self, id: &str) -> Result<Option<Receipt>, LedgerError> {
        let statement = sql!("SELECT * FROM receipts WHERE id = $1 AND runner = 0", id);
        Ok(self.database.read_one(statement).await?.map(|Stored::<Receipt>(receipt)| receipt))
    }

    fn matches<'a>(
        &'a self,
        filter: &'a ReceiptFilter,
        wants_receipts: bool,
    ) -> impl Stream<Item = Result<Found, LedgerError>> + Send + 'a {
        let pages = stream::try_unfold(None, move |search: Option<Search<'a>>| async move {
            let mut search = match search {
                Some(search) if search.is_done => return Ok::<_, LedgerError>(None),
                Some(search) => search,
                None => Search { wants_receipts, ..self.search(filter).await? },
            };
            let page = self.advance(&mut search).await?;
            Ok(Some((stream::iter(page.into_iter().map(Ok)), Some(search))))
        });
        pages.try_flatten()
    }

    /// An index that cannot be completed, as on a full disk, is not used.
    async fn search<'a>(&self, filter: &'a ReceiptFilter) -> Result<Search<'a>, LedgerError> {
        unless_unwritable(self.recover().await)?;
        let key = match filter.key() {
            Some(key) => unless_unwritable(self.complete_index().await)?.then_some(key),
            None => None,
        };
        let ids = filter.ids();
        Ok(Search {
            filter,
            key,
            ids,
            is_latest_first: false,
            wants_receipts: false,
            is_done: false,
        })
    }

    /// Reads the next rows, and gives those that match.
    async fn advance(&self, search: &mut Search<'_>) -> Result<Vec<Found>, LedgerError> {
        let Search { filter, key, is_latest_first, wants_receipts, .. } = *search;
        let text = match (key, is_latest_first) {
            (None, false) => search!(all, " ASC"),
            (None, true) => search!(all, " DESC"),
            (Some(_), false) => search!(by_key, " ASC"),
            (Some(_), true) => search!(by_key, " DESC"),
        };
        let Range { start, end } = &mut search.ids;
        let read = sql!(text, start.as_str(), end.as_str(), PAGE as i64, i64::from(wants_receipts));
        let rows: Vec<Found> =
            self.database.read(key.into_iter().fold(read, |read, key| read.bind(key))).await?;
        search.is_done = rows.len() < PAGE;
        if let Some(last) = rows.last() {
            (if is_latest_first { end } else { start }).clone_from(&last.summary.id);
        }
        let mut matches = Vec::new();
        for row in rows {
            let is_match = match filter.decide(&row.summary) {
                Some(is_match) => is_match,
                None => (self.stored_receipt(&row.summary.id).await?)
                    .is_some_and(|it| it.details().is_ok_and(|details| filter.matches(&details))),
            };
            matches.extend(is_match.then_some(row));
        }
        Ok(matches)
    }
}

/// A receipt's summary, and all of it if that was asked for.
struct Found {
    summary: Summary,
    receipt: Option<Receipt>,
}

impl FromRow<'_, AnyRow> for Found {
    fn from_row(row: &AnyRow) -> sqlx::Result<Self> {
        let summary = Stored::<Summary>::from_row(row)?.0;
        Ok(Self { summary, receipt: Stored::<Option<Receipt>>::from_row(row)?.0 })
    }
}

/// Keeps the driver's traits off public types.
pub(super) struct Stored<T>(pub T);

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
            // An unreadable graph fails every check by its receipt's id, and hides no other receipt.
            turtle: super::statement::text_of(row.try_get("turtle")?).unwrap_or_default(),
        };
        Ok(Self(Receipt { summary: Stored::<Summary>::from_row(row)?.0, signed }))
    }
}

/// A row with no hash has no receipt in it.
impl FromRow<'_, AnyRow> for Stored<Option<Receipt>> {
    fn from_row(row: &AnyRow) -> sqlx::Result<Self> {
        let hash: Option<String> = row.try_get("hash")?;
        Ok(Self(hash.map(|_| Stored::<Receipt>::from_row(row)).transpose()?.map(|it| it.0)))
    }
}
