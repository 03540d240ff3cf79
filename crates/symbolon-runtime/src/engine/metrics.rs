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
    recovered: Counter,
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
            recovered: Counter::default(),
            durations: Histogram::new(exponential_buckets(0.001, 3.0, 11)),
            running: Gauge::default(),
            streams: Gauge::default(),
        };
        let Self {
            registry,
            calls,
            refusals,
            translations,
            replays,
            recovered,
            durations,
            running,
            streams,
        } = &mut metrics;
        registry.register("calls", "Calls, by capability and outcome", calls.clone());
        registry.register("refusals", "Refusals and failures, by code", refusals.clone());
        registry.register("translator_calls", "Words sent to the translator", translations.clone());
        registry.register("replays", "Retries that got the first answer", replays.clone());
        registry.register("recovered_changes", "Changes that a crash cut off", recovered.clone());
        registry.register("call_duration_seconds", "Time to a call's answer", durations.clone());
        registry.register("calls_running", "Calls being carried out", running.clone());
        registry.register("streams_open", "Subscriptions and their watchers", streams.clone());
        metrics
    }

    pub fn called(&self, capability: &str, outcome: &str, took: Duration) {
        self.count_call(capability, outcome);
        self.durations.observe(took.as_secs_f64());
    }

    /// Counts a change of a process that died, which took no time of this one's.
    pub fn recovered(&self, capability: &str) {
        self.count_call(capability, ErrorCode::OutcomeUnknown.as_str());
        self.refused(ErrorCode::OutcomeUnknown);
        self.recovered.inc();
    }

    fn count_call(&self, capability: &str, outcome: &str) {
        let labels = [("capability", capability.to_owned()), ("outcome", outcome.to_owned())];
        self.calls.get_or_create(&labels).inc();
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
