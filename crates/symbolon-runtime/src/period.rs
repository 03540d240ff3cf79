//! Times as people write them in a filter of receipts.

use std::str::FromStr;

use chrono::{DateTime, Days, Months, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta, Utc};

/// A month, a day or an instant, read from `2027-03`, `2027-03-01`, RFC 3339 or an age such as `7d`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Period {
    /// Its first instant.
    pub start: DateTime<Utc>,
    /// The instant after a month or a day, and otherwise the same as `start`.
    pub end: DateTime<Utc>,
}

/// Text that is not a [`Period`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error(
    "expected a month (2027-03), a day (2027-03-01), a time (2027-03-01T09:30:00Z; UTC if it has \
     no offset) or an age (7d)"
)]
#[non_exhaustive]
pub struct PeriodError;

impl FromStr for Period {
    type Err = PeriodError;

    fn from_str(text: &str) -> Result<Self, PeriodError> {
        let text = text.trim();
        calendar_period(text)
            .or_else(|| instant(text).map(|time| Self { start: time, end: time }))
            .ok_or(PeriodError)
    }
}

fn calendar_period(text: &str) -> Option<Period> {
    // Without all four digits of the year, 01-03-27 would be read as a day in the year 1.
    text.split_once('-').filter(|(year, _)| year.len() == 4)?;
    let (first, after) = match text.parse::<NaiveDate>() {
        Ok(day) => (day, day.checked_add_days(Days::new(1))?),
        Err(_) => {
            let first = format!("{text}-01").parse::<NaiveDate>().ok()?;
            (first, first.checked_add_months(Months::new(1))?)
        }
    };
    let midnight = |day: NaiveDate| day.and_time(NaiveTime::MIN).and_utc();
    Some(Period { start: midnight(first), end: midnight(after) })
}

fn instant(text: &str) -> Option<DateTime<Utc>> {
    if let Ok(age) = humantime::parse_duration(text) {
        return Utc::now().checked_sub_signed(TimeDelta::from_std(age).ok()?);
    }
    text.split_once('-').filter(|(year, _)| year.len() == 4)?;
    let in_utc = |format| NaiveDateTime::parse_from_str(&text.replacen(' ', "T", 1), format).ok();
    text.parse().ok().or_else(|| Some(in_utc("%FT%T%.f").or_else(|| in_utc("%FT%R"))?.and_utc()))
}
