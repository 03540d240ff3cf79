//! A small cache of what was fetched.

use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use lru::LruCache;
use tokio::time::Instant;

/// Strangers choose the keys, so their number is bounded.
const MAX_ENTRIES: NonZeroUsize = NonZeroUsize::new(256).unwrap();

pub(super) struct Cache<T>(Mutex<LruCache<String, (Instant, Arc<T>)>>);

impl<T> Cache<T> {
    pub fn new() -> Self {
        Self(Mutex::new(LruCache::new(MAX_ENTRIES)))
    }

    /// The value under `key` if it is younger than `age`, or else what `fetch` gives.
    pub async fn get<E>(
        &self,
        key: &str,
        age: Duration,
        fetch: impl Future<Output = Result<T, E>>,
    ) -> Result<Arc<T>, E> {
        let entries = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, value)) = entries().get(key).filter(|(fetched, _)| fetched.elapsed() < age)
        {
            return Ok(Arc::clone(value));
        }
        let value = Arc::new(fetch.await?);
        entries().put(key.to_owned(), (Instant::now(), Arc::clone(&value)));
        Ok(value)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn an_entry_in_use_outlasts_strangers_but_not_its_age() {
        let (cache, hour) = (Cache::new(), Duration::from_secs(3600));
        let get = async |key: &str, age, fetched: usize| {
            *cache.get(key, age, async { Ok::<_, ()>(fetched) }).await.unwrap()
        };
        get("busy", hour, 1).await;
        get("idle", hour, 1).await;
        for stranger in 0..MAX_ENTRIES.get() {
            get(&stranger.to_string(), hour, 0).await;
            assert_eq!(get("busy", hour, 2).await, 1);
        }
        assert_eq!(get("idle", hour, 2).await, 2);
        assert_eq!(get("busy", Duration::ZERO, 2).await, 2);
    }
}
