//! Retention under a clock that is wrong.

use std::time::Duration;

use chrono::{TimeDelta, Utc};

use super::support::*;

on_both_databases!(a_clock_that_has_leapt_prunes_nothing_until_it_has_held_for_a_day);

async fn a_clock_that_has_leapt_prunes_nothing_until_it_has_held_for_a_day(place: Place) {
    let ledger = place.open().await;
    let lag = async || {
        let horizon = ledger.horizon(Duration::ZERO).await.unwrap();
        Utc::now() - horizon
    };
    assert!(lag().await < TimeDelta::hours(1));

    // To the ledger, a past that moves back by a year is a clock that leaps ahead by one.
    place.execute("UPDATE times SET time = time - 31536000000000 WHERE name <> 'leapt'").await;
    for _ in 0..2 {
        assert_eq!(lag().await.num_days(), 365);
    }
    place.execute("UPDATE times SET time = time - 90000000000 WHERE name = 'leapt'").await;
    assert!(lag().await < TimeDelta::hours(1));
}
