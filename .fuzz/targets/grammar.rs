//! Any text is read without a panic, and a reading holds only what was said.
#![no_main]

use std::sync::LazyLock;

use symbolon_fuzz::assert_round_trips;
use symbolon_protocol::words::Grammar;

static GRAMMAR: LazyLock<Grammar> = LazyLock::new(Grammar::new);

libfuzzer_sys::fuzz_target!(|text: &str| {
    let reading = GRAMMAR.parse(text);
    let Some(intent) = reading.intent() else { return };
    for address in [intent.target(), intent.recipient(), intent.agent()].into_iter().flatten() {
        assert!(text.contains(address.as_str()), "{address} was made up");
    }
    // RDF in this namespace is meant to be read as `a2a:`.
    if !text.contains("https://jeswr.org/ns/a2a#") {
        assert_round_trips(intent);
    }
    for changed in [format!("Do not {text}"), format!("{text} unless it rains")] {
        assert_eq!(GRAMMAR.parse(&changed).intent(), None, "{changed}");
    }
});
