//! How much an agent takes on at once.

use std::num::NonZeroU32;
use std::time::Duration;

use serde::{Deserialize, Deserializer};

/// Limits on rate, concurrency and slow connections. Past one, a caller is refused at once.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Capacity {
    /// For each caller, with a burst of the same size. Anonymous callers count by address.
    pub requests_per_second: NonZeroU32,
    /// Requests that are being read or carried out, over all callers.
    pub concurrent_requests: NonZeroU32,
    /// Open connections.
    pub connections: NonZeroU32,
    /// Subscriptions and open event streams. They last, so they are counted apart. A caller may
    /// hold half of those that other callers leave.
    pub streams: NonZeroU32,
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
            concurrent_requests: count(512),
            // Below the usual 1,024 file descriptors, which the ledger and services need too.
            connections: count(900),
            streams: count(256),
            read_timeout: Duration::from_secs(10),
            call_timeout: Duration::from_secs(60),
            // Some 25,000 tokens, which leaves a model room to go on.
            tool_result_bytes: 100_000,
            rdf: symbolon_rdf::Limits::peer(),
        }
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
