//! Indexes, lists and merging.

use fastrand::Rng;
use symbolon_rdf::oxrdf::NamedNodeRef;
use symbolon_rdf::{GraphBuilder, IdTriple, ListError};

use crate::turtle;

#[test]
fn every_index_agrees_with_a_scan() {
    let mut rng = Rng::with_seed(4);
    for size in [0, 3, 24, 40, 200] {
        let mut triple = |_| format!(":n{} :n{} :n{} .", rng.u8(..8), rng.u8(..3), rng.u8(..10));
        let graph = turtle(&(0..size).map(&mut triple).collect::<String>());
        let scan = |keep: &dyn Fn(&IdTriple) -> bool| {
            Vec::from_iter(graph.ids().iter().copied().filter(keep))
        };
        for a in graph.term_ids() {
            assert_eq!(graph.id(graph.term(a)), Some(a));
            assert_eq!(graph.outgoing(a), scan(&|t| t.subject == a));
            assert_eq!(Vec::from_iter(graph.with_predicate(a)), scan(&|t| t.predicate == a));
            let mut incoming = Vec::from_iter(graph.incoming(a));
            incoming.sort();
            assert_eq!(incoming, scan(&|t| t.object == a));
            for b in graph.term_ids() {
                let objects = scan(&|t| (t.subject, t.predicate) == (a, b));
                assert!(graph.objects(a, b).eq(objects.iter().map(|t| t.object)));
                let subjects = scan(&|t| (t.predicate, t.object) == (a, b));
                assert!(graph.subjects(a, b).eq(subjects.iter().map(|t| t.subject)));
            }
        }
    }
}

#[test]
fn terms_with_the_same_text_stay_apart() {
    let graph =
        turtle("_:a :p 'a', 'a'@en, 'a'@de, 'a'^^:t, 'a'^^xsd:string, _:a, 'urn:x:p', :p .");
    assert_eq!(graph.len(), 7);
}

#[test]
fn broken_lists_are_named() {
    let length =
        |text| turtle(text).list_of(NamedNodeRef::new("urn:x:l").unwrap()).map(|list| list.len());
    assert_eq!(length(":l rdf:first 1 ; rdf:rest (1 2) ."), Ok(3));
    assert_eq!(length(":l rdf:first 1, 2 ; rdf:rest () ."), Err(ListError::Malformed));
    assert_eq!(length(":l rdf:first 1 ; rdf:rest :end ."), Err(ListError::Malformed));
    let lasso =
        ":l rdf:first 1 ; rdf:rest :a . :a rdf:first 2 ; rdf:rest [ rdf:first 3 ; rdf:rest :a ] .";
    assert_eq!(length(lasso), Err(ListError::Cyclic));
}

#[test]
fn merging_keeps_blank_nodes_apart() {
    let graph = turtle("_:a :p _:a . :s :p 1 .");
    let mut builder = GraphBuilder::from(graph.clone());
    builder.merge(&graph);
    let expected = turtle("_:a :p _:a . _:b :p _:b . :s :p 1 .");
    assert_eq!(crate::canonical(&builder.build()), crate::canonical(&expected));
}
