//! The ontology and RDFS, as passes before validation.

use symbolon_rdf::Limits;
use symbolon_shacl::{Compiler, Inference, Options, ValidationError};

use crate::support::{compile_with, file, graph, lines, options, validate_with, warnings};

fn rdfs() -> Options {
    options(|options| options.inference = Inference::Rdfs)
}

#[test]
fn an_ontology_gives_its_schema_and_its_named_individuals() {
    let ontology = ":Pump rdfs:subClassOf :Device . :red a owl:NamedIndividual, :Colour ; :near :pink . :pink a :Colour .
                    :example a :Pump .";
    let shapes =
        graph("[] sh:targetClass :Device ; sh:path :colour ; sh:class :Colour ; sh:minCount 1 .");
    let compiler =
        Compiler::new(&Limits::peer()).ontology(&[file("o", ontology)].into_iter().collect());
    let data = graph(":good a :Pump ; :colour :red, :pink . :bad a :Pump .");
    let report = compiler.compile(&shapes).unwrap().validate(&data, &Limits::peer()).unwrap();
    assert_eq!((report.focus_nodes(), report.results().len()), (2, 1));
    assert!(warnings(&report).contains("<http://example.org/example> (1 such in all)"));
}

#[test]
fn rdfs_entails_the_same_in_any_order() {
    let mut statements = [
        ":x :p :y, 1 .",
        ":p rdfs:subPropertyOf [ rdfs:subPropertyOf :q ] .",
        ":q rdfs:domain :A ; rdfs:range :B .",
        ":A :kindOf :C .",
        ":kindOf rdfs:subPropertyOf rdfs:subClassOf .",
        ":C rdfs:subClassOf :D .",
    ];
    let entailed =
        graph(":x :q :y, 1 ; a :A, :C, :D, rdfs:Resource . :y a :B . :A rdfs:subClassOf :D .");
    let (shapes, mut random) = (compile_with(rdfs(), "").unwrap(), fastrand::Rng::with_seed(3));
    for _ in 0..30 {
        random.shuffle(&mut statements);
        let data = graph(&statements.concat());
        let closure = shapes.infer(&data, &Limits::peer()).unwrap();
        let holds = |triple| closure.iter().any(|found| found == triple);
        assert!(entailed.iter().all(holds), "{statements:?}");
        assert!(
            !graph(":y a :A . :x a :B .").iter().any(|it| closure.iter().any(|found| found == it))
        );
    }
}

#[test]
fn being_a_resource_breaks_no_closed_shape() {
    let shapes = "[] sh:entailment <http://www.w3.org/ns/entailment/RDFS> .
        [] sh:targetNode :x ; sh:closed true ; sh:property [ sh:path :p ; sh:class rdfs:Resource ] .";
    assert!(validate_with(rdfs(), shapes, ":x :p :y .").unwrap().conforms());
}

#[test]
fn a_huge_closure_is_a_limit() {
    let mut limits = Limits::peer();
    limits.steps = 100_000;
    let chain = lines(0..500, |this, next| format!(":C{this} rdfs:subClassOf :C{next} ."));
    let outcome = compile_with(rdfs(), "").unwrap().validate(&graph(&chain), &limits);
    assert!(matches!(outcome, Err(ValidationError::Limit(_))));
}
