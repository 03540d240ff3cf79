//! Whatever is written reads back as the same graph.

use fastrand::Rng;
use symbolon_rdf::{Graph, Prefixes, Syntax, write};

use crate::{canonical, generate, on_small_stack, repeated, strict, turtle};

fn assert_round_trips(graph: &Graph) {
    let prefixes = Prefixes::common().with("", "urn:x:").with("x", "urn:x:");
    let prefixes =
        prefixes.with("ex", "http://example.org/").with("no name", "http://example.org/a/");
    let expected = canonical(graph);
    for (syntax, text) in [
        (Syntax::Turtle, write::turtle(graph, &prefixes)),
        (Syntax::NTriples, write::n_triples(graph)),
        (Syntax::JsonLd, write::json_ld(graph, &prefixes)),
        (Syntax::JsonLd, write::expanded_json_ld(graph)),
        (Syntax::JsonLd, write::expanded_json_ld_within(graph, usize::MAX).unwrap()),
    ] {
        let read =
            strict().graph(text.as_bytes(), syntax).unwrap_or_else(|e| panic!("{e}\n{text}"));
        assert_eq!(canonical(&read), expected, "{text}");
    }
}

#[test]
fn generated_graphs_round_trip() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..400 {
        assert_round_trips(&turtle(&generate::statements(&mut rng, false).concat()));
    }
}

#[test]
fn lists_and_deep_nodes_round_trip() {
    let chain = repeated(300, |n| format!("_:n{n} :p (_:n{} {n}), {n} .", n + 1));
    for text in [
        "",
        ":s :p (), (1 () (2 [ :q [] ]) 1) . (3) :q 4 .",
        ":s :p [ rdf:first 1 ; rdf:rest :o ] .",
        &chain,
    ] {
        on_small_stack(|| assert_round_trips(&turtle(text)));
    }
}

#[test]
fn a_large_graph_is_written_in_pieces_and_within_a_size() {
    let graph = turtle(&repeated(5000, |n| format!("_:s :p {n} . _:t a :C ; :q _:s .")));
    let text = write::expanded_json_ld_within(&graph, usize::MAX).unwrap();
    assert_eq!(
        canonical(&strict().graph(text.as_bytes(), Syntax::JsonLd).unwrap()),
        canonical(&graph)
    );
    assert!(write::expanded_json_ld_within(&graph, text.len()).is_some());
    assert_eq!(write::expanded_json_ld_within(&graph, text.len() - 1), None);
}

#[test]
fn turtle_is_nested_and_declares_what_it_uses() {
    let graph = turtle(":s :property [ :in (1 'b') ; :n true ] ; a :Shape .");
    let expected = "@prefix : <urn:x:> .\n\n:s a :Shape ;\n    :property [\n        :in ( 1 \"b\" ) ;\n        :n true\n    ] .\n";
    assert_eq!(write::turtle(&graph, &Prefixes::common().with("", "urn:x:")), expected);
}
