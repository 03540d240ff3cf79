//! Hostile input gets the right answer or a named limit, and ordinary input meets no limit.

use symbolon_rdf::{Limit, Limits};
use symbolon_shacl::{ShapesError, ValidationError};

use crate::support::{compile, graph, lines, messages, on_small_stack, try_validate, validate};

fn compile_limit(shapes: &str) -> Limit {
    match compile(shapes) {
        Err(ShapesError::Limit(overrun)) => overrun.limit,
        other => panic!("expected a limit, got {other:?}"),
    }
}

fn assert_runs_out(shapes: &str, data: &str) {
    match try_validate(shapes, data) {
        Err(ValidationError::Limit(overrun)) => assert_eq!(overrun.limit, Limit::ValidationSteps),
        other => panic!("expected a limit, got {:?}", other.map(|report| report.conforms())),
    }
}

#[test]
fn a_cyclic_list_or_path_is_ill_formed() {
    for shapes in [
        ":S sh:in _:l . _:l rdf:first 1 ; rdf:rest _:l .",
        ":S sh:or _:l . _:l rdf:first :S ; rdf:rest [ rdf:first :S ; rdf:rest _:l ] .",
        ":S sh:minCount 1 ; sh:path _:p . _:p sh:inversePath _:p .",
        ":S sh:minCount 1 ; sh:path _:p . _:p rdf:first :a ; rdf:rest ( _:p ) .",
    ] {
        let error = compile(shapes).unwrap_err().to_string();
        assert!(error.starts_with(":S is ill-formed") && error.ends_with("cyclic"), "{error}");
    }
}

#[test]
fn cyclic_data_ends_paths_and_hierarchies() {
    let shapes = ":S sh:targetClass :A ; sh:property [ sh:path [ sh:oneOrMorePath :next ] ; sh:minCount 2 ; sh:maxCount 2 ; sh:class :A ] .";
    let data =
        ":A rdfs:subClassOf :B . :B rdfs:subClassOf :A . :x a :B ; :next :y . :y a :A ; :next :x .";
    let report = validate(shapes, data);
    assert!(report.conforms());
    assert_eq!(report.focus_nodes(), 2);
}

#[test]
fn deep_shapes_and_paths_meet_the_nesting_limit() {
    on_small_stack(|| {
        let shapes = lines(0..10_000, |this, next| format!(":S{this} sh:node :S{next} ."));
        assert_eq!(compile_limit(&shapes), Limit::Nesting);
        let path = lines(0..10_000, |this, next| format!("_:p{this} sh:inversePath _:p{next} ."));
        assert_eq!(compile_limit(&(path + ":S sh:minCount 1 ; sh:path _:p0 .")), Limit::Nesting);
    });
}

#[test]
fn the_deepest_shapes_allowed_fit_a_small_stack() {
    on_small_stack(|| {
        // Each level is also a cycle of its own, which takes the most stack.
        let shapes = lines(0..64, |this, next| {
            format!(
                ":S{this} sh:node :S{this} ; sh:property :P{this} . :P{this} sh:path :p ; sh:node :S{next} ; sh:property :P{this} ."
            )
        });
        let report =
            validate(&(shapes + ":S0 sh:targetNode :x . :S64 sh:class :C ."), ":x :p :x .");
        assert!(report.to_string().contains(":x is not an instance of :C"));
        assert!(serde_json::to_string(&report).unwrap().contains("ClassConstraintComponent"));
        assert!(!report.to_graph().is_empty());
    });
}

#[test]
fn a_cycle_of_ten_thousand_shapes_is_solved() {
    on_small_stack(|| {
        let ring = lines(0..10_000, |this, next| format!(":S{this} sh:node :S{} .", next % 10_000));
        let shapes = ring + ":S0 sh:targetNode :x . :S9999 sh:class :C .";
        assert!(validate(&shapes, ":x a :C .").conforms());
        assert_eq!(
            validate(&shapes, "").results()[0].innermost().message(),
            ":x is not an instance of :C"
        );
    });
}

#[test]
fn doubling_forty_deep_gets_the_right_answer() {
    for operator in ["sh:and", "sh:or"] {
        let doubling =
            lines(0..40, |this, next| format!(":S{this} {operator} ( :S{next} :S{next} ) ."));
        let shapes = doubling + ":S0 sh:targetNode :x . :S40 sh:class :C .";
        assert!(validate(&shapes, ":x a :C .").conforms());
        let report = validate(&shapes, "");
        assert_eq!(report.results().len(), 1);
        assert!(report.to_string().contains(":x is not an instance of :C"));
        assert!(serde_json::to_string(&report).unwrap().len() < 50_000);
    }
}

#[test]
fn nested_shapes_over_a_clique_get_the_right_answer() {
    let shapes = lines(0..40, |this, next| {
        format!(":S{this} sh:property [ sh:path :p ; sh:node :S{next} ] .")
    });
    let clique = lines(0..100, |pair, _| format!(":n{} :p :n{} .", pair / 10, pair % 10));
    assert!(
        validate(&(shapes + ":S0 sh:targetNode :n0 . :S40 sh:nodeKind sh:IRI ."), &clique)
            .conforms()
    );
}

#[test]
fn what_really_is_exponential_meets_the_step_limit() {
    let path = lines(0..30, |this, next| {
        format!("_:p{this} sh:alternativePath ( _:p{next} _:p{next} ) .")
    });
    let shapes = path + "_:p30 sh:inversePath :p . :S sh:minCount 1 ; sh:path _:p0 .";
    assert_eq!(compile_limit(&shapes), Limit::ValidationSteps);

    // SHACL asks for a result for each way to the innermost property shape.
    let nested = lines(0..40, |this, next| format!(":P{this} sh:path :p ; sh:property :P{next} ."));
    let shapes = nested + ":P0 sh:targetNode :a . :P40 sh:path :q ; sh:minCount 1 .";
    assert_runs_out(&shapes, ":a :p :a, :b . :b :p :a, :b .");
}

#[test]
fn patterns_never_backtrack() {
    let shapes = r#"[] sh:targetObjectsOf :p ; sh:pattern "^(a+)+$" ."#;
    let text = "a".repeat(100_000);
    assert!(validate(shapes, &format!(":x :p '{text}' .")).conforms());
    assert!(!validate(shapes, &format!(":x :p '{text}!' .")).conforms());
}

#[test]
fn costly_patterns_meet_the_step_limit() {
    assert_eq!(compile_limit("[] sh:pattern '((a{1000}){1000}){1000}' ."), Limit::ValidationSteps);
    let folding = format!("[] sh:flags 'i' ; sh:pattern '{}' .", r"[\\s\\S]".repeat(1_000));
    assert_eq!(compile_limit(&folding), Limit::ValidationSteps);
    let shapes = "[] sh:targetObjectsOf :p ; sh:pattern '[ab]*a[ab]{2000}$' .";
    assert_runs_out(shapes, &format!(":x :p '{}' .", "ab".repeat(250_000)));
}

#[test]
fn five_thousand_equal_members_work() {
    on_small_stack(|| {
        let ones = "1 ".repeat(5_000);
        let shapes = format!(
            "[] sh:targetNode :x ; sh:property [ sh:path ( :list [ sh:zeroOrMorePath rdf:rest ] rdf:first ) ; sh:in ( {ones} ) ; sh:or ( {} ) ] .
             :Small sh:maxInclusive 5 .",
            ":Small ".repeat(5_000)
        );
        assert!(validate(&shapes, &format!(":x :list ( {ones} ) .")).conforms());
        assert_eq!(validate(&shapes, &format!(":x :list ( {ones} 7 ) .")).results().len(), 2);
    });
}

#[test]
fn five_hundred_similar_property_shapes_work() {
    let shapes = lines(0..500, |this, _| {
        format!(
            r":S sh:property [ sh:path :p{this} ; sh:maxCount 1 ; sh:datatype xsd:string ; sh:pattern '^\\w+-{this}$' ] ."
        )
    });
    let data = lines(0..500, |this, _| format!(":n{this} a :C ; :p{this} 'é-{this}' ."));
    let report = validate(&(shapes + ":S sh:targetClass :C ."), &(data + ":n1 :p2 'é-1' ."));
    assert_eq!(messages(&report), [r#":p2 has "é-1", which does not match "^\\w+-2$""#]);
}

#[test]
fn a_long_disjunction_is_explained_only_as_far_as_is_shown() {
    let alternatives = lines(0..500, |this, _| format!("[ sh:path :p{this} ; sh:minCount 1 ]"));
    let shapes = format!(":S sh:targetClass :C ; sh:or ({alternatives}) .");
    let report = validate(&shapes, &lines(0..500, |this, _| format!(":n{this} a :C .")));
    assert_eq!((report.results().len(), report.results()[0].details().len()), (500, 32));
}

#[test]
fn many_patterns_that_ignore_case_work() {
    let shapes = lines(0..200, |this, _| {
        format!(r":S{this} sh:flags 'i' ; sh:pattern '^[\\w\\s.-]+[à-ü]{this}$' .")
    });
    assert!(validate(&(shapes + ":S7 sh:targetNode 'a. É7' ."), "").conforms());
}

#[test]
fn an_overrun_is_never_a_pass() {
    let shapes = compile("[] sh:targetClass :C ; sh:not [ sh:property [ sh:path :p ; sh:node :T ] ] . :T sh:property [ sh:path :p ; sh:node :T ] .").unwrap();
    let data = graph(":x a :C ; :p :y . :y :p :x .");
    let verdict = |steps| {
        let mut limits = Limits::peer();
        (limits.steps, limits.steps_per_triple) = (steps, 0);
        shapes.validate(&data, &limits).ok().map(|report| report.conforms())
    };
    assert_eq!((verdict(0), verdict(1_000)), (None, Some(false)));
    assert!((0..1_000).all(|steps| verdict(steps) != Some(true)));
}
