//! A capacity that callers share, so that no one of them can take it all.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::sync::Notify;

use super::Caller;

/// A number of units, of which each caller may hold a part of what the others leave. Anonymous
/// callers count as one. A caller's only share may take all that is left, so that the capacity need
/// not be a multiple of the largest request.
#[derive(Clone)]
pub(crate) struct Shares(Arc<Inner>);

struct Inner {
    capacity: usize,
    /// A caller leaves one in this many of the units that the others leave.
    leaves_one_in: usize,
    held: Mutex<Held>,
    released: Notify,
}

#[derive(Default)]
struct Held {
    by_all: usize,
    by_caller: HashMap<Caller, usize>,
}

/// Units that a caller holds until this is dropped.
pub(crate) struct Share {
    shares: Shares,
    caller: Caller,
    units: usize,
}

impl Shares {
    /// A caller may hold half of what the others leave.
    pub fn halves(capacity: usize) -> Self {
        Self::new(capacity, 2)
    }

    /// A caller may hold three quarters of it, for a capacity that one busy caller has use for.
    pub fn three_quarters(capacity: usize) -> Self {
        Self::new(capacity, 4)
    }

    fn new(capacity: usize, leaves_one_in: usize) -> Self {
        let (held, released) = Default::default();
        Self(Arc::new(Inner { capacity, leaves_one_in, held, released }))
    }

    /// A share of no units yet.
    pub fn of(&self, caller: &Caller) -> Share {
        Share { shares: self.clone(), caller: caller.clone(), units: 0 }
    }

    /// A share of one unit, if the caller may hold another.
    pub fn one_for(&self, caller: &Caller) -> Option<Share> {
        let mut share = self.of(caller);
        share.grow_to(1).then_some(share)
    }

    pub fn capacity(&self) -> usize {
        self.0.capacity
    }

    /// The units that all callers hold.
    pub fn held(&self) -> usize {
        self.lock().by_all
    }

    /// Makes an attempt each time that units are released, and says whether one succeeded in time.
    /// An attempt that fails must hold nothing, or two that wait could each keep the other out.
    pub async fn wait(&self, timeout: Duration, mut attempt: impl FnMut() -> bool) -> bool {
        let attempts = async {
            loop {
                let released = self.0.released.notified();
                if attempt() {
                    return;
                }
                released.await;
            }
        };
        tokio::time::timeout(timeout, attempts).await.is_ok()
    }

    fn lock(&self) -> MutexGuard<'_, Held> {
        self.0.held.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Share {
    /// Takes more, up to this many units, and says whether the caller may hold that much.
    #[must_use]
    pub fn grow_to(&mut self, units: usize) -> bool {
        let more = units.saturating_sub(self.units);
        if more == 0 {
            return true;
        }
        let Inner { capacity, leaves_one_in, .. } = *self.shares.0;
        let mut held = self.shares.lock();
        let own = held.by_caller.get(&self.caller).copied().unwrap_or_default();
        let left_by_others = capacity - (held.by_all - own);
        let kept_free = if own == self.units { 0 } else { left_by_others / leaves_one_in };
        if own.saturating_add(more) > left_by_others - kept_free {
            return false;
        }
        held.by_caller.insert(self.caller.clone(), own + more);
        held.by_all += more;
        self.units = units;
        true
    }

    /// Gives back what it holds beyond this many units.
    pub fn shrink_to(&mut self, units: usize) {
        let less = self.units.saturating_sub(units);
        if less == 0 {
            return;
        }
        self.units = units;
        let mut held = self.shares.lock();
        held.by_all -= less;
        match held.by_caller.get_mut(&self.caller) {
            Some(own) if *own > less => *own -= less,
            _ => _ = held.by_caller.remove(&self.caller),
        }
        drop(held);
        self.shares.0.released.notify_waiters();
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        self.shrink_to(0);
    }
}
