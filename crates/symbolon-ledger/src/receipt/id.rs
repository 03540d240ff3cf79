//! Receipt ids are version 7 UUIDs, so a span of time is a range of ids.

use chrono::{DateTime, Utc};
use uuid::Uuid;

pub(super) fn new_id() -> String {
    Uuid::now_v7().to_string()
}

/// An id as the ledger spells it, from any spelling of the UUID or its IRI.
#[cfg(feature = "sql")]
pub fn normal_id(text: &str) -> Option<String> {
    Uuid::try_parse(text.strip_prefix(super::vocab::ID_PREFIX).unwrap_or(text))
        .ok()
        .map(String::from)
}

/// The millisecond in which an id was made.
pub fn time_of_id(id: &str) -> Option<DateTime<Utc>> {
    let (seconds, nanoseconds) = Uuid::try_parse(id).ok()?.get_timestamp()?.to_unix();
    DateTime::from_timestamp(seconds.try_into().ok()?, nanoseconds)
}

/// Text that sorts after every id from before this time, and before every other.
#[cfg(feature = "sql")]
pub fn first_id_at(time: DateTime<Utc>) -> String {
    const LAST_MILLISECOND: i64 = (1 << 48) - 1;
    let rounded_up = i64::from(!time.timestamp_subsec_nanos().is_multiple_of(1_000_000));
    let millisecond = (time.timestamp_millis() + rounded_up).clamp(0, LAST_MILLISECOND);
    format!("{:08x}-{:04x}", millisecond >> 16, millisecond & 0xFFFF)
}
