//! Any Turtle gets one verdict from the gate, and one hash.
#![no_main]

use symbolon_fuzz::{assert_gate_holds, assert_hash_is_stable, limits, with_prefixes};
use symbolon_rdf::{Reader, Syntax};

libfuzzer_sys::fuzz_target!(|turtle: &[u8]| {
    if let Ok(graph) = Reader::message(&limits()).graph(&with_prefixes(turtle), Syntax::Turtle) {
        assert_gate_holds(&graph);
        assert_hash_is_stable(&graph);
    }
});
