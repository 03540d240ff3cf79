//! A small cache of what was fetched.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use tokio::time::Instant;

/// Strangers choose the keys, so their number is bounded.
const MAX_ENTRIES: usize = 256;

pub(super) struct Cache<T>(Mutex<HashMap<String, (Instant, Arc<T>)>>);

impl<T> Cache<T> {
    pub fn new() -> Self {
        Self(Mutex::default())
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
        let mut entries = entries();
        if entries.len() >= MAX_ENTRIES
            && let Some(oldest) = entries.values().map(|(fetched, _)| *fetched).min()
        {
            entries.retain(|_, (fetched, _)| *fetched > oldest);
        }
        entries.insert(key.to_owned(), (Instant::now(), Arc::clone(&value)));
        Ok(value)
    }
}
