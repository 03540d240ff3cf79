//! The memory that all requests together stay under.
//!
//! A request reserves what it may come to take before it builds anything: first for its body, and
//! then for the content that its call reads. These are two parts of the budget, so that requests
//! which wait for the second cannot be what keeps it full. The estimates are measured peaks.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use futures::future::BoxFuture;
use futures::{FutureExt, TryFutureExt};
use symbolon_agent::TransportError;
use symbolon_rdf::Limits;
use symbolon_rdf::media_type::essence;

use super::{Caller, Capacity, Share, Shares};

/// The budget, unless the limits on one request need more.
const DEFAULT_BYTES: usize = 768 << 20;
/// Content up to this size is covered by the part of the budget that is not shared out.
const SMALL_BYTES: usize = 16 * 1024;
/// How many copies of text there are at once, between a body, the SDK, a receipt and the ledger.
const COPIES: usize = 7;
/// What each triple of the largest graph takes, with its terms, indexes and result.
const TRIPLE_BYTES: usize = 136;
/// What each value of a body takes at most, where objects are as many as they may be.
const VALUE_BYTES: usize = 2000;

tokio::task_local! {
    /// The ledger and the HTTP client meet a request's content far from where it came in.
    static ACCOUNT: Arc<Account>;
}

/// An agent's budget.
pub(crate) struct Memory {
    total: usize,
    bodies: Shares,
    content: Shares,
    /// What the largest graph takes, however much more text describes it.
    graph_bytes: usize,
    timeout: Duration,
}

/// What one request holds of the budget, until its call has ended and its response is sent.
pub(crate) struct Account {
    memory: Arc<Memory>,
    body: Mutex<Share>,
    content: Mutex<Share>,
}

/// How many bytes of memory a byte of content may take once it is read, at its densest.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Expansion {
    /// It is only passed on.
    None = 0,
    /// A request, whose triples and values have tight limits.
    Request = 64,
    /// RDF or JSON data.
    Data = 256,
}

/// Why a request cannot have the memory that it needs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Shortage {
    #[error("The limit on this caller's share of memory has been hit. Try again.")]
    Share,
    #[error(
        "This needs more memory than `memory_bytes`, the limit of {0}, leaves for one request."
    )]
    Budget(usize),
}

impl Memory {
    pub fn new(capacity: &Capacity) -> Arc<Self> {
        let Limits { data_bytes, data_triples, message_bytes, json_values, .. } = capacity.rdf;
        let graph_bytes = data_triples.saturating_mul(TRIPLE_BYTES);
        let content = data_bytes.saturating_mul(COPIES).saturating_add(graph_bytes);
        let text = data_bytes.saturating_add(message_bytes).saturating_mul(2 * COPIES);
        let body = text.max(json_values.saturating_mul(VALUE_BYTES));
        // By default two callers can each have the largest content read at once.
        let needed = content.saturating_mul(4).max(body.saturating_mul(3));
        let total = capacity.memory_bytes.map_or(DEFAULT_BYTES.max(needed), Into::into);
        // The last eighth is for the process itself, and for small requests.
        let (bodies, content) = (Shares::halves(total / 8 * 3), Shares::halves(total / 2));
        Arc::new(Self { total, bodies, content, graph_bytes, timeout: capacity.call_timeout })
    }

    pub fn account(self: &Arc<Self>, caller: &Caller) -> Arc<Account> {
        let (body, content) = (self.bodies.of(caller).into(), self.content.of(caller).into());
        Arc::new(Account { memory: self.clone(), body, content })
    }

    fn needed(&self, bytes: usize, expansion: Expansion) -> usize {
        let graph = bytes.saturating_mul(expansion as usize).min(self.graph_bytes);
        copies(bytes).saturating_add(graph)
    }

    /// Takes memory now.
    fn take(&self, share: &Mutex<Share>, of: &Shares, bytes: usize) -> Result<(), Shortage> {
        match lock(share).grow_to(bytes) {
            true => Ok(()),
            false if bytes > of.capacity() => Err(Shortage::Budget(self.total)),
            false => Err(Shortage::Share),
        }
    }

    /// Takes memory, in its turn.
    async fn wait(
        &self,
        (share, of): (&Mutex<Share>, &Shares),
        bytes: usize,
        timeout: Duration,
    ) -> Result<(), Shortage> {
        match self.take(share, of, bytes) {
            Err(Shortage::Share) => lock(share).shrink_to(0),
            taken => return taken,
        }
        let is_taken = of.wait(timeout, || lock(share).grow_to(bytes)).await;
        is_taken.then_some(()).ok_or(Shortage::Share)
    }
}

impl Account {
    /// The account of the request that this task serves.
    pub fn current() -> Option<Arc<Self>> {
        ACCOUNT.try_with(Arc::clone).ok()
    }

    /// Makes it the current one while the work runs.
    pub fn scope<F: Future>(self: Arc<Self>, work: F) -> impl Future<Output = F::Output> {
        ACCOUNT.scope(self, work)
    }

    /// Waits for room for a body that is yet to be read.
    pub async fn expect_body(&self, bytes: usize, timeout: Duration) -> Result<(), Shortage> {
        self.memory.wait((&self.body, &self.memory.bodies), copies(bytes), timeout).await
    }

    /// Reserves for a body's text, and for what its values take beyond that.
    pub fn reserve_body(&self, bytes: usize, values_bytes: usize) -> Result<(), Shortage> {
        let needed = copies(bytes).saturating_add(values_bytes);
        self.memory.take(&self.body, &self.memory.bodies, needed)
    }

    /// Waits until the current request has room for content.
    pub async fn reserve_content(
        bytes: usize,
        expansion: impl FnOnce() -> Expansion,
    ) -> Result<(), Shortage> {
        let Some(account) = (bytes > SMALL_BYTES).then(Self::current).flatten() else {
            return Ok(());
        };
        let (memory, needed) = (&account.memory, account.memory.needed(bytes, expansion()));
        // Few requests wait, so the rest are spared a future of this size.
        Box::pin(memory.wait((&account.content, &memory.content), needed, memory.timeout)).await
    }

    /// Takes room at once for content that the current request has read already.
    pub fn take_content(bytes: usize, expansion: Expansion) -> Result<(), Shortage> {
        let Some(account) = (bytes > SMALL_BYTES).then(Self::current).flatten() else {
            return Ok(());
        };
        let memory = &account.memory;
        memory.take(&account.content, &memory.content, memory.needed(bytes, expansion))
    }

    /// Gives back all that the current request holds, since its work goes on without end.
    pub fn release() {
        if let Some(account) = Self::current() {
            [&account.body, &account.content].into_iter().for_each(|it| lock(it).shrink_to(0));
        }
    }
}

impl Expansion {
    /// What content of this type may become. A sender's label is often `text/plain` or none.
    pub fn of(media_type: &str) -> Self {
        let essence = essence(media_type);
        let is_media = ["image/", "audio/", "video/"].iter().any(|it| essence.starts_with(it));
        let is_packed =
            matches!(&*essence, "application/pdf" | "application/zip" | "application/gzip");
        if (is_media || is_packed) && !essence.ends_with("json") { Self::None } else { Self::Data }
    }
}

/// Holds a service's reply back until the request that asked for it has room.
pub(crate) fn meter(
    media_type: &str,
    bytes: usize,
) -> BoxFuture<'static, Result<(), TransportError>> {
    let expansion = if bytes > SMALL_BYTES { Expansion::of(media_type) } else { Expansion::None };
    let unread = |shortage| TransportError::TooLarge(format!("the reply was not read: {shortage}"));
    Account::reserve_content(bytes, move || expansion).map_err(unread).boxed()
}

fn copies(bytes: usize) -> usize {
    if bytes > SMALL_BYTES { bytes.saturating_mul(COPIES) } else { 0 }
}

fn lock(share: &Mutex<Share>) -> MutexGuard<'_, Share> {
    share.lock().unwrap_or_else(PoisonError::into_inner)
}
