//! The released API of `symbolon_rdf::write`.

use serde_json::Value;
use symbolon_rdf::write::{
    expanded_json_ld, expanded_json_ld_value, graph, json_ld, json_ld_value, n_triples, turtle,
};
use symbolon_rdf::{Graph, Prefixes, Syntax};

fn functions() {
    let _: fn(&Graph) -> String = expanded_json_ld;
    let _: fn(&Graph) -> Value = expanded_json_ld_value;
    let _: fn(&Graph, Syntax, &Prefixes) -> Option<String> = graph;
    let _: fn(&Graph, &Prefixes) -> String = json_ld;
    let _: fn(&Graph, &Prefixes) -> Value = json_ld_value;
    let _: fn(&Graph) -> String = n_triples;
    let _: fn(&Graph, &Prefixes) -> String = turtle;
}
