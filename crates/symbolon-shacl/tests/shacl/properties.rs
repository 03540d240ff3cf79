//! What must hold of any shapes and data.

use symbolon_rdf::{Graph, Limits, Reader, Syntax, write};
use symbolon_shacl::{Report, Shapes};

use crate::generate::Case;
use crate::support::{graph, prefixes, validate};

/// The results, without what depends on labels or order.
fn outline(report: &Report) -> (usize, Vec<String>) {
    let outline = |result: &symbolon_shacl::ValidationResult| {
        let terms = [Some(result.focus_node()), result.value()]
            .map(|term| term.filter(|term| !term.is_blank_node()));
        format!("{} {} {terms:?}", result.source_shape().node(), result.component())
    };
    let mut results: Vec<_> = report.results().iter().map(outline).collect();
    results.sort();
    (report.focus_nodes(), results)
}

#[test]
fn labels_order_and_syntax_never_change_a_report() {
    let limits = Limits::peer();
    let mut conforming = 0;
    for seed in 0..300 {
        let Case { mut shapes, mut data } = Case::new(seed);
        let original = validate(&shapes.join("\n"), &data.join("\n"));
        conforming += usize::from(original.conforms());

        let mut random = fastrand::Rng::with_seed(seed);
        random.shuffle(&mut shapes);
        random.shuffle(&mut data);
        let syntax = random.choice([Syntax::Turtle, Syntax::NTriples, Syntax::JsonLd]).unwrap();
        let rewritten = |statements: &[String]| -> Graph {
            let relabelled = graph(&statements.join("\n").replace("_:x", "_:z"));
            let text = write::graph(&relabelled, syntax, &prefixes()).unwrap();
            Reader::data(&limits).graph(text.as_bytes(), syntax).unwrap()
        };
        let shapes = Shapes::compile(&rewritten(&shapes), &limits).unwrap();
        assert_eq!(
            outline(&shapes.validate(&rewritten(&data), &limits).unwrap()),
            outline(&original),
            "seed {seed}"
        );
    }
    assert!((50..250).contains(&conforming), "{conforming} of the cases conform");
}

/// A shape that also requires itself means the same, but is solved as a cycle.
#[test]
fn the_solver_for_cycles_agrees_with_direct_checking() {
    let limits = Limits::peer();
    for seed in 0..300 {
        let case = Case::new(seed);
        let (statements, data) = (case.shapes.join("\n"), graph(&case.data.join("\n")));
        let direct = Shapes::compile(&graph(&statements), &limits).unwrap();
        let node_shapes = direct.iter().filter(|(_, shape)| shape.path().is_none());
        let loops: String =
            node_shapes.map(|(_, shape)| format!("{0} sh:node {0} .", shape.node())).collect();
        let looped = Shapes::compile(&graph(&(statements + &loops)), &limits).unwrap();

        let mut validations = [&direct, &looped].map(|shapes| shapes.validation(&data, &limits));
        for ((id, shape), triple) in
            direct.iter().flat_map(|shape| data.ids().iter().map(move |t| (shape, t)))
        {
            let verdict = validations[0].conforms(triple.object, id).unwrap();
            let same = looped.find(shape.node()).unwrap();
            assert_eq!(
                validations[1].conforms(triple.object, same).unwrap(),
                verdict,
                "seed {seed}"
            );
            assert_eq!(
                validations[1].report_on(triple.object, &[same]).unwrap().conforms(),
                verdict,
                "seed {seed}"
            );
        }
    }
}

/// Under a shape that all successors must meet, a node fails exactly if it can reach a bad one.
#[test]
fn recursion_agrees_with_reachability() {
    let recursive = ":S sh:targetSubjectsOf :p ; sh:property [ sh:path :p ; sh:node :S ] ; sh:not [ sh:class :Bad ] .";
    let by_path =
        ":S sh:targetSubjectsOf :p ; sh:path [ sh:zeroOrMorePath :p ] ; sh:not [ sh:class :Bad ] .";
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..200 {
        let links: String =
            (0..14).map(|_| format!(":n{} :p :n{} . ", random.u8(..10), random.u8(..10))).collect();
        let data = links + ":n0 a :Bad .";
        let failing = |shapes| -> std::collections::BTreeSet<_> {
            validate(shapes, &data)
                .results()
                .iter()
                .map(|result| result.focus_node().to_string())
                .collect()
        };
        assert_eq!(failing(recursive), failing(by_path), "{data}");
    }
}
