//! How much an agent takes on at once.

use std::num::{NonZeroU32, NonZeroU64, NonZeroUsize};
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Deserializer};

use super::Shares;
use super::memory::Memory;
use super::storage::Storage;

/// Limits on rate, concurrency and slow connections. Past one, a caller is refused at once.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Capacity {
    /// For each caller, with a burst of the same size. Anonymous callers count by address.
    pub requests_per_second: NonZeroU32,
    /// Requests that are being carried out. A caller may hold three quarters of those that other
    /// callers leave.
    pub concurrent_requests: NonZeroU32,
    /// Open connections. Those with a request under way are shared as requests are, and an idle one
    /// makes room for a new one.
    pub connections: NonZeroU32,
    /// Subscriptions and open event streams. They last, so they are counted apart. A caller may
    /// hold half of those that other callers leave.
    pub streams: NonZeroU32,
    /// The memory that all requests together stay under. The default is 768 MiB, or more if the
    /// limits on one request are raised.
    pub memory_bytes: Option<NonZeroUsize>,
    /// The largest file that is streamed to or from a binding, unless `rdf.data_bytes` is larger.
    pub file_bytes: usize,
    /// The temporary space for files on their way. The default is that of 32 of the largest.
    pub spool_bytes: Option<NonZeroUsize>,
    /// What each caller may add to the ledger in a day, beside its share of the disk.
    pub stored_bytes_per_day: Option<NonZeroU64>,
    /// How long a caller may take to send its headers, to send its body, or to read on.
    #[serde(deserialize_with = "duration")]
    pub read_timeout: Duration,
    /// How long a capability may take to answer.
    #[serde(deserialize_with = "duration")]
    pub call_timeout: Duration,
    /// The size past which the text or JSON of an MCP tool's result is cut.
    pub tool_result_bytes: usize,
    /// The sizes of messages, protocols and attachments, and the work spent on them.
    pub rdf: symbolon_rdf::Limits,
}

impl Default for Capacity {
    fn default() -> Self {
        let count = |n| NonZeroU32::new(n).unwrap_or(NonZeroU32::MIN);
        Self {
            // More than a few cores serve, so that it stops only a runaway until it is lowered.
            requests_per_second: count(10_000),
            concurrent_requests: count(768),
            // Below the usual 1,024 file descriptors, which the ledger and services need too.
            connections: count(900),
            streams: count(256),
            memory_bytes: None,
            // A phone's photo, at its largest short of a raw one.
            file_bytes: 32 << 20,
            spool_bytes: None,
            stored_bytes_per_day: None,
            read_timeout: Duration::from_secs(10),
            call_timeout: Duration::from_secs(60),
            // Some 25,000 tokens, which leaves a model room to go on.
            tool_result_bytes: 100_000,
            rdf: symbolon_rdf::Limits::peer(),
        }
    }
}

impl Capacity {
    pub(crate) fn largest_file(&self) -> usize {
        self.file_bytes.max(self.rdf.data_bytes)
    }
}

/// The memory and the disks that an agent shares out among its callers.
pub(crate) struct Resources {
    pub memory: Arc<Memory>,
    pub spool: Shares,
    pub storage: Storage,
}

impl Resources {
    pub fn new(capacity: &Capacity) -> Arc<Self> {
        let spool_bytes = capacity.largest_file().saturating_mul(32);
        Arc::new(Self {
            memory: Memory::new(capacity),
            spool: Shares::halves(capacity.spool_bytes.map_or(spool_bytes, Into::into)),
            storage: Storage::new(capacity.stored_bytes_per_day.map(Into::into)),
        })
    }
}

/// Reads a length of time such as `10s` or `90d`.
pub(crate) fn duration<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Duration, D::Error> {
    const CENTURY: Duration = Duration::from_hours(100 * 366 * 24);
    let text = String::deserialize(deserializer)?;
    match humantime::parse_duration(&text) {
        Ok(time) if !time.is_zero() && time <= CENTURY => Ok(time),
        Ok(_) => Err(serde::de::Error::custom("a time must be above zero and at most 100 years")),
        Err(error) => {
            Err(serde::de::Error::custom(format!("{error}; write a time as \"10s\" or \"90d\"")))
        }
    }
}
