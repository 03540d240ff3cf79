//! Each caller's share of the ledger's disk.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use lru::LruCache;

use super::run::{Run, Stop};
use super::{Caller, EngineError};
use crate::ledger::Claim;

/// What a caller has stored counts for less as time passes, so that a steady writer's count is
/// what it stores in this long.
const PERIOD: Duration = Duration::from_hours(24);
/// The disk is looked at again once this much has been stored. A caller who has stored less is
/// never refused for want of space.
const STEP_BYTES: u64 = 256 * 1024;
const MOST_CALLERS: usize = 100_000;

/// What callers have lately added to the ledger, through this process.
pub(crate) struct Storage {
    daily_bytes: Option<u64>,
    counts: Mutex<Counts>,
}

struct Counts {
    by_caller: LruCache<Caller, Usage>,
    /// The free space as it was last seen, and what has been stored since.
    free: Option<(u64, u64)>,
}

#[derive(Clone, Copy)]
struct Usage {
    bytes: f64,
    at: Instant,
}

impl Usage {
    fn as_of(self, at: Instant) -> Self {
        let periods = at.saturating_duration_since(self.at).div_duration_f64(PERIOD);
        Self { bytes: self.bytes * (-periods).exp(), at }
    }
}

impl Storage {
    pub fn new(daily_bytes: Option<u64>) -> Self {
        let counts = Counts { by_caller: LruCache::unbounded(), free: None };
        Self { daily_bytes, counts: Mutex::new(counts) }
    }

    pub fn add(&self, caller: &Caller, bytes: usize, now: Instant) {
        let mut counts = self.lock();
        let usage =
            counts.by_caller.get_or_insert_mut(caller.clone(), || Usage { bytes: 0.0, at: now });
        *usage = Usage { bytes: usage.as_of(now).bytes + bytes as f64, at: now };
        if counts.by_caller.len() > MOST_CALLERS {
            counts.by_caller.pop_lru();
        }
        if let Some((_, since)) = &mut counts.free {
            *since += bytes as u64;
        }
    }

    /// Whether the caller may store more. It may take half of the space that the others leave,
    /// which is as much as is still free.
    fn has_room(&self, caller: &Caller, now: Instant, free: impl FnOnce() -> Option<u64>) -> bool {
        let mut counts = self.lock();
        let own = counts.by_caller.peek(caller).map_or(0, |usage| usage.as_of(now).bytes as u64);
        if self.daily_bytes.is_some_and(|most| own >= most) {
            return false;
        }
        if own < STEP_BYTES
            || counts.free.is_some_and(|(seen, since)| own < seen && since < STEP_BYTES)
        {
            return true;
        }
        let free = free().unwrap_or(u64::MAX);
        counts.free = Some((free, 0));
        own < free
    }

    fn lock(&self) -> MutexGuard<'_, Counts> {
        self.counts.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Run {
    /// Stops a message that would be recorded, if its caller has used up its share. A retry still
    /// gets its first answer.
    pub(super) fn check_storage(&self, claimed: Result<Claim, Stop>) -> Result<Claim, Stop> {
        let (engine, now) = (&self.engine, self.started);
        let free = || engine.ledger.free_bytes();
        match claimed {
            Ok(_) | Err(Stop::Refused(_))
                if !engine.resources.storage.has_room(&self.caller, now, free) =>
            {
                engine.metrics.refused(crate::wire::ErrorCode::Limit);
                // A refusal may be of a retry, of whose first attempt this says nothing.
                Err(Stop::Unavailable(match claimed {
                    Ok(_) => EngineError::StorageShare,
                    Err(_) => EngineError::LedgerUnavailable,
                }))
            }
            claimed => claimed,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_takes_half_of_a_disk_and_leaves_others_served() {
        let (storage, now, mut free) = (Storage::new(None), Instant::now(), 40_000_000);
        while storage.has_room(&Caller::ANONYMOUS, now, || Some(free)) {
            storage.add(&Caller::ANONYMOUS, 300_000, now);
            free -= 300_000;
        }
        assert!((19_000_000..21_000_000).contains(&free), "{free}");
        assert!(storage.has_room(&Caller::named("alice"), now, || Some(free)));
        assert!(storage.has_room(&Caller::ANONYMOUS, now, || Some(2 * free)));
    }

    #[test]
    fn a_daily_limit_is_earned_back() {
        let (storage, now) = (Storage::new(Some(1000)), Instant::now());
        storage.add(&Caller::ANONYMOUS, 2000, now);
        assert!(!storage.has_room(&Caller::ANONYMOUS, now + PERIOD / 2, || None));
        assert!(storage.has_room(&Caller::ANONYMOUS, now + PERIOD, || None));
    }
}
