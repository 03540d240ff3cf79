//! The questions that a gate asks.

use symbolon_rdf::Limits;

use crate::support::{compile, graph, prefixes};

#[test]
fn only_the_chosen_shapes_are_targeted() {
    let shapes = compile(":Request sh:targetClass :A ; sh:nodeKind sh:IRI . :Reply sh:targetSubjectsOf :p ; sh:class :B .").unwrap();
    let name = |name| prefixes().expand(name).unwrap();
    let [request, reply] = [":Request", ":Reply"].map(|shape| shapes.find(&name(shape)).unwrap());
    let data = graph(":x a :A ; :p 1 .");
    let x = data.id(&name(":x")).unwrap();

    let mut validation = shapes.validation(&data, &Limits::peer());
    assert_eq!(validation.focus_nodes(&[request, reply]).unwrap(), [x]);
    assert!(validation.report(&[request]).unwrap().conforms());
    assert!(!validation.conforms(x, reply).unwrap());
    assert_eq!(validation.report_on(x, &[request, reply]).unwrap().results().len(), 1);
}

#[test]
fn a_triple_is_constrained_only_where_a_satisfied_shape_reaches_it() {
    let shapes = compile(
        ":S sh:class :C ; sh:ignoredProperties ( :ignored ) ;
            sh:property [ sh:path ( :first :second ) ], [ sh:path :nested ; sh:node :N ; sh:disjoint :pair ],
                        [ sh:path :off ; sh:deactivated true ] ;
            sh:or ( [ sh:path :failing ; sh:maxCount 0 ] [ sh:path :passing ] ) ;
            sh:not [ sh:path :negated ; sh:maxCount 0 ] .
         :N sh:property [ sh:path :inner ], [ sh:path :back ; sh:node :N ] .",
    )
    .unwrap();
    let data = graph(
        ":x a :C, :Extra ; :first :y ; :nested :z ; :pair 1 ; :passing 1 ; :failing 1 ; :negated 1 ; :off 1 ; :ignored 1 ; :inner 1 .
         :y :second 2 . :z :inner 3 ; :back :z ; :second 3 .",
    );
    let name = |name| prefixes().expand(name).unwrap();
    let (x, shape) = (data.id(&name(":x")).unwrap(), shapes.find(&name(":S")).unwrap());
    let constrained =
        shapes.validation(&data, &Limits::peer()).constrained_triples(x, &[shape]).unwrap();

    let free =
        data.ids().iter().filter(|t| !constrained.contains(t.subject, t.predicate, t.object));
    let show = |id| prefixes().display(data.term(id));
    let mut free: Vec<_> =
        free.map(|t| format!("{} {}", show(t.predicate), show(t.object))).collect();
    free.sort();
    assert_eq!(
        free,
        [
            ":failing 1",
            ":ignored 1",
            ":inner 1",
            ":negated 1",
            ":off 1",
            ":second 3",
            "rdf:type :Extra"
        ]
    );
}
