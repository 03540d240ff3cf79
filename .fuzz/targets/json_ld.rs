//! No JSON-LD trips the parser, and what the gate reads is all that a lenient reader would.
#![no_main]

use symbolon_fuzz::{assert_gate_holds, assert_hash_is_stable, limits};
use symbolon_rdf::{Reader, Syntax};

libfuzzer_sys::fuzz_target!(|json: &[u8]| {
    let lenient = Reader::data(&limits()).read(json, Syntax::JsonLd);
    if let Ok(graph) = Reader::message(&limits()).graph(json, Syntax::JsonLd) {
        let lenient = lenient.unwrap();
        assert_eq!((lenient.graph.len(), lenient.warnings), (graph.len(), Vec::new()));
        assert_gate_holds(&graph);
        assert_hash_is_stable(&graph);
    }
});
