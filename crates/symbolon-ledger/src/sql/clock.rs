//! The time that retention goes by. A clock that leaps ahead is doubted until it has held for a day,
//! since a leap looks the same as a long stop, and what is pruned cannot be brought back.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use chrono::{DateTime, TimeDelta, Utc};

use super::statement::{Transaction, sql};
use super::writer::Durability;
use super::{Ledger, LedgerError};

/// A longer step between two readings is a leap. A running agent reads the clock more often.
const LONGEST_STEP: TimeDelta = TimeDelta::hours(1);
/// How long the clock must go on from a leap before the leap is believed.
const PROBATION: TimeDelta = TimeDelta::days(1);
/// Readings that are closer than this are not worth a write.
const PRECISION: TimeDelta = TimeDelta::minutes(1);

const NAMES: [&str; 3] = ["trusted", "read", "leapt"];
/// It lies before every date, and so reads back as none.
const NO_TIME: i64 = i64::MIN;

/// What is known of the clock.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
struct Readings {
    /// A time that has surely been reached.
    trusted: DateTime<Utc>,
    /// The last reading.
    read: DateTime<Utc>,
    /// The earliest reading that is in doubt.
    leapt: Option<DateTime<Utc>>,
}

impl Readings {
    fn certain(time: DateTime<Utc>) -> Self {
        Self { trusted: time, read: time, leapt: None }
    }

    fn after(self, now: DateTime<Utc>) -> Self {
        if now - self.trusted <= LONGEST_STEP {
            return Self::certain(now);
        }
        let leapt = self.leapt.map_or(now, |leapt| leapt.min(now));
        if now - leapt < PROBATION {
            Self { read: now, leapt: Some(leapt), ..self }
        } else if now - self.read <= LONGEST_STEP {
            Self::certain(now)
        } else {
            // The earlier leap has held, and this is another.
            Self { trusted: leapt, read: now, leapt: Some(now) }
        }
    }
}

/// Reads the clock for one process.
#[derive(Default)]
pub(super) struct Clock {
    /// The last trusted time, and when that was by a clock that nobody can set.
    last: Option<(DateTime<Utc>, Instant)>,
    pub is_in_doubt: bool,
}

impl Clock {
    /// The time, or an earlier one if the clock is in doubt.
    pub async fn now(&mut self, ledger: &Ledger) -> Result<DateTime<Utc>, LedgerError> {
        let now = Utc::now();
        let stored = ledger.readings().await?;
        let mut before = match stored {
            Some(stored) => stored,
            None => Readings::certain(ledger.last_call().await?.unwrap_or(now)),
        };
        if let Some((time, at)) = self.last {
            let passed = TimeDelta::from_std(at.elapsed()).unwrap_or_default();
            before.trusted = before.trusted.max(time.checked_add_signed(passed).unwrap_or(time));
        }
        let after = before.after(now);
        self.last = Some((after.trusted, Instant::now()));
        self.is_in_doubt = after.leapt.is_some();
        if stored.is_none_or(|stored| (after.read - stored.read).abs() >= PRECISION) {
            // A full disk must still be pruned.
            let _ = ledger.store_readings(after).await;
        }
        Ok(after.trusted)
    }
}

/// The time that long before another, or the earliest that there is.
pub(super) fn before(time: DateTime<Utc>, age: Duration) -> DateTime<Utc> {
    let earlier = TimeDelta::from_std(age).ok().and_then(|age| time.checked_sub_signed(age));
    earlier.unwrap_or(DateTime::<Utc>::MIN_UTC)
}

impl Ledger {
    /// The time before which a record has surely reached this age. If the clock has leapt ahead
    /// within the last day, the age is counted from before the leap.
    pub async fn horizon(&self, age: Duration) -> Result<DateTime<Utc>, LedgerError> {
        Ok(before(Clock::default().now(self).await?, age))
    }

    async fn readings(&self) -> Result<Option<Readings>, LedgerError> {
        let rows = self.database.read(sql!("SELECT name, time FROM times")).await?;
        let times: HashMap<String, i64> = rows.into_iter().collect();
        Ok(match NAMES.map(|name| DateTime::from_timestamp_micros(*times.get(name)?)) {
            [Some(trusted), Some(read), leapt] => Some(Readings { trusted, read, leapt }),
            _ => None,
        })
    }

    async fn store_readings(&self, readings: Readings) -> Result<u64, LedgerError> {
        let times = [Some(readings.trusted), Some(readings.read), readings.leapt];
        let upserts = NAMES.into_iter().zip(times).map(|(name, time)| {
            sql!(
                "INSERT INTO times VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET time = $2",
                name,
                time.map_or(NO_TIME, |time| time.timestamp_micros()),
            )
        });
        self.database.write_as(Durability::Shared, Transaction::of(upserts)).await
    }

    /// A ledger of an earlier version has no readings, but its receipts have times.
    async fn last_call(&self) -> Result<Option<DateTime<Utc>>, LedgerError> {
        let latest = sql!("SELECT ended FROM receipts ORDER BY id DESC LIMIT 1");
        let latest = self.database.read_one(latest).await?;
        Ok(latest.and_then(|(ended,)| DateTime::from_timestamp_micros(ended)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const DAY: i64 = 24;
    const YEAR: i64 = 365 * DAY;

    /// The trusted hour after each reading, from hour 0 on.
    fn trusted(hours: impl IntoIterator<Item = i64>) -> Vec<i64> {
        let mut readings = Readings::certain(DateTime::UNIX_EPOCH);
        let read = |hour| {
            readings = readings.after(DateTime::UNIX_EPOCH + TimeDelta::hours(hour));
            (readings.trusted - DateTime::UNIX_EPOCH).num_hours()
        };
        hours.into_iter().map(read).collect()
    }

    #[test]
    fn a_leap_that_is_taken_back_is_never_trusted() {
        assert_eq!(trusted([1, YEAR, YEAR + 1, 2, 3]), [1, 1, 1, 2, 3]);
        assert_eq!(trusted([YEAR, 5 * DAY, YEAR]), [0, 0, 5 * DAY]);
    }

    #[test]
    fn a_clock_that_holds_for_a_day_is_trusted() {
        let hours = trusted(YEAR..=YEAR + DAY + 1);
        assert_eq!(hours[23..], [0, YEAR + DAY, YEAR + DAY + 1]);
    }

    #[test]
    fn an_agent_that_runs_once_a_week_is_one_run_behind() {
        assert_eq!(trusted([7 * DAY, 14 * DAY, 21 * DAY]), [0, 7 * DAY, 14 * DAY]);
    }
}
