//! What an agent counts. No label holds a caller's text, so the number of series is fixed.

use std::time::Duration;

use prometheus_client::encoding::text::encode;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

use crate::wire::ErrorCode;

pub(crate) struct Metrics {
    registry: Registry,
    calls: Family<[(&'static str, String); 2], Counter>,
    refusals: Family<[(&'static str, &'static str); 1], Counter>,
    pub translations: Counter,
    pub replays: Counter,
    durations: Histogram,
    running: Gauge,
    streams: Gauge,
}

impl Metrics {
    pub fn new() -> Self {
        let mut metrics = Self {
            registry: Registry::with_prefix("symbolon"),
            calls: Family::default(),
            refusals: Family::default(),
            translations: Counter::default(),
            replays: Counter::default(),
            durations: Histogram::new(exponential_buckets(0.001, 3.0, 11)),
            running: Gauge::default(),
            streams: Gauge::default(),
        };
        let Self { registry, calls, refusals, translations, replays, durations, running, streams } =
            &mut metrics;
        registry.register("calls", "Calls, by capability and outcome", calls.clone());
        registry.register("refusals", "Refusals and failures, by code", refusals.clone());
        registry.register("translator_calls", "Words sent to the translator", translations.clone());
        registry.register("replays", "Retries that got the first answer", replays.clone());
        registry.register("call_duration_seconds", "Time to a call's answer", durations.clone());
        registry.register("calls_running", "Calls being carried out", running.clone());
        registry.register("streams_open", "Subscriptions and their watchers", streams.clone());
        metrics
    }

    pub fn called(&self, capability: &str, outcome: &str, took: Duration) {
        let labels = [("capability", capability.to_owned()), ("outcome", outcome.to_owned())];
        self.calls.get_or_create(&labels).inc();
        self.durations.observe(took.as_secs_f64());
    }

    pub fn refused(&self, code: ErrorCode) {
        self.refusals.get_or_create(&[("code", code.as_str())]).inc();
    }

    pub fn encode(&self, running: usize, streams: usize) -> String {
        self.running.set(running.try_into().unwrap_or(i64::MAX));
        self.streams.set(streams.try_into().unwrap_or(i64::MAX));
        let mut text = String::new();
        // Writing to a string cannot fail.
        let _ = encode(&mut text, &self.registry);
        text
    }
}
