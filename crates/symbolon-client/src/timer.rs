//! Waiting: on Tokio's timers, or in WebAssembly on the host's.

use std::pin::pin;
use std::time::Duration;

use futures::future::{Either, select};
#[cfg(not(target_family = "wasm"))]
pub(crate) use tokio::time::sleep;

#[cfg(target_family = "wasm")]
pub(crate) fn sleep(duration: Duration) -> futures_timer::Delay {
    // `setTimeout` fires at once if it is given more than 31 bits.
    futures_timer::Delay::new(duration.min(Duration::from_millis(i32::MAX.unsigned_abs().into())))
}

/// The outcome of the work, or `None` if it takes longer than `limit`.
pub(crate) async fn timeout<T>(limit: Duration, work: impl Future<Output = T>) -> Option<T> {
    match select(pin!(work), pin!(sleep(limit))).await {
        Either::Left((outcome, _)) => Some(outcome),
        Either::Right(_) => None,
    }
}
