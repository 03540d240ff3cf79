//! Receipt ids are version 7 UUIDs, so a span of time is a range of ids.

use std::sync::{Mutex, PoisonError};

use chrono::{DateTime, TimeDelta, Utc};
use uuid::{ContextV7, Timestamp, Uuid};

/// Ids go on rising while the clock steps back by no more than this.
const JITTER: TimeDelta = TimeDelta::seconds(1);

/// Makes ids that rise. `Uuid::now_v7` would keep a wrong time in the future until it had come.
struct Ids {
    context: ContextV7,
    latest: DateTime<Utc>,
}

impl Ids {
    const fn new() -> Self {
        Self { context: ContextV7::new(), latest: DateTime::UNIX_EPOCH }
    }

    fn at(&mut self, now: DateTime<Utc>) -> Uuid {
        if self.latest - now > JITTER {
            *self = Self::new();
        }
        self.latest = self.latest.max(now);
        let seconds = now.timestamp().try_into().unwrap_or_default();
        Uuid::new_v7(Timestamp::from_unix(&self.context, seconds, now.timestamp_subsec_nanos()))
    }
}

pub(super) fn new_id() -> String {
    static IDS: Mutex<Ids> = Mutex::new(Ids::new());
    IDS.lock().unwrap_or_else(PoisonError::into_inner).at(Utc::now()).to_string()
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_rise_through_jitter_and_follow_a_clock_that_is_put_right() {
        let (mut ids, now) = (Ids::new(), DateTime::from_timestamp(1_800_000_000, 0).unwrap());
        let first = [0, 0, -5, 1].map(|step| ids.at(now + TimeDelta::milliseconds(step)));
        assert!(first.is_sorted());
        for time in [now + TimeDelta::days(365), now + TimeDelta::seconds(2)] {
            assert_eq!(time_of_id(&ids.at(time).to_string()), Some(time));
        }
    }
}
