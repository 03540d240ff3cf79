//! A capacity that callers share, so that no one of them can take it all.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::Caller;

/// A number of units, of which each caller may hold half of what the others leave. Anonymous
/// callers count as one.
#[derive(Clone)]
pub(crate) struct Shares(Arc<Mutex<Held>>);

struct Held {
    capacity: usize,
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
    pub fn new(capacity: usize) -> Self {
        Self(Arc::new(Mutex::new(Held { capacity, by_all: 0, by_caller: HashMap::new() })))
    }

    /// A share of no units yet.
    pub fn of(&self, caller: &Caller) -> Share {
        Share { shares: self.clone(), caller: caller.clone(), units: 0 }
    }

    /// The units that all callers hold.
    pub fn held(&self) -> usize {
        self.lock().by_all
    }

    fn lock(&self) -> MutexGuard<'_, Held> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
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
        let mut held = self.shares.lock();
        let own = held.by_caller.get(&self.caller).copied().unwrap_or_default();
        let left_by_others = held.capacity - (held.by_all - own);
        if own.saturating_add(more) > left_by_others.div_ceil(2) {
            return false;
        }
        held.by_caller.insert(self.caller.clone(), own + more);
        held.by_all += more;
        self.units = units;
        true
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        if self.units == 0 {
            return;
        }
        let mut held = self.shares.lock();
        held.by_all -= self.units;
        if let Some(own) = held.by_caller.remove(&self.caller).filter(|own| *own > self.units) {
            held.by_caller.insert(self.caller.clone(), own - self.units);
        }
    }
}
