//! Shapes that refer to themselves.

use symbolon_rdf::Limits;
use symbolon_shacl::ShapesError;

use crate::support::{compile, graph, lines, on_small_stack, validate};

const LINK: &str =
    ":Link sh:property [ sh:path :next ; sh:node :Link ], [ sh:path :bad ; sh:maxCount 0 ] .";

#[test]
fn a_cycle_conforms_unless_something_on_it_fails() {
    let shapes = format!("{LINK} :Link sh:targetSubjectsOf :next .");
    let ring = ":a :next :b . :b :next :c . :c :next :a . :d :next :d .";
    assert!(validate(&shapes, ring).conforms());

    let report = validate(&shapes, &format!("{ring} :c :bad 1 ."));
    let failing: Vec<_> =
        report.results().iter().map(|result| result.focus_node().to_string()).collect();
    assert_eq!(failing, ["a", "b", "c", "c"].map(|name| format!("<http://example.org/{name}>")));
    assert!(
        report.results().iter().all(|result| result.innermost().message() == ":bad is not allowed")
    );
}

#[test]
fn an_assumption_that_falls_takes_its_dependents_along() {
    // While :a is assumed to conform, :b does too.
    let shapes = ":S sh:property [ sh:path :p ; sh:node :S ] ; sh:class :C . :T sh:targetNode :a, :b ; sh:not :S .";
    assert!(validate(shapes, ":a :p :b, :c ; a :C . :b :p :a ; a :C .").conforms());
}

#[test]
fn a_recursive_property_shape_reports_each_fault_once() {
    let shapes = ":P sh:targetSubjectsOf :p ; sh:path :p ; sh:class :C ; sh:property :P .";
    assert_eq!(validate(shapes, ":a :p :b . :b :p :a . :a a :C .").results().len(), 1);
}

#[test]
fn a_chain_of_a_hundred_thousand_links_works_on_a_small_stack() {
    on_small_stack(|| {
        let chain = lines(0..100_000, |this, next| format!(":n{this} :next :n{next} ."));
        let data = graph(&(chain + ":n100000 :bad 1 ."));
        let check =
            |shapes: String| compile(&shapes).unwrap().validate(&data, &Limits::local()).unwrap();
        assert!(check(LINK.replace(":bad", ":other") + ":Link sh:targetNode :n0 .").conforms());

        let report = check(format!("{LINK} :Link sh:targetNode :n0 ."));
        assert!(
            report.to_string().contains("in :next … :n100000, :bad is not allowed"),
            "{report}"
        );
        assert!(serde_json::to_string(&report).unwrap().len() < 2_000);
        assert!(report.to_graph().len() < 30);

        let report = check(format!("{LINK} :Link sh:targetSubjectsOf :next ."));
        assert_eq!(report.results().len(), 100_000);
    });
}

#[test]
fn a_hub_is_not_rechecked_for_each_value_that_falls() {
    let shapes = ":S sh:property [ sh:path :next ; sh:node :S ], [ sh:path :bad ; sh:maxCount 0 ],
        [ sh:path :sees ; sh:or ( :S [ sh:nodeKind sh:IRI ] ) ] . :S sh:targetNode :hub .";
    let data =
        lines(0..5_000, |this, next| format!(":n{this} :next :n{next} . :hub :sees :n{this} ."));
    assert!(validate(shapes, &(data + ":n5000 :bad 1 .")).conforms());
}

#[test]
fn recursion_through_negation_is_refused_by_name() {
    let qualified = "sh:path :p ; sh:qualifiedValueShape";
    for (shapes, negation) in [
        (":S sh:not :S .".to_owned(), "sh:not"),
        (":S sh:not :T . :T sh:property [ sh:path :p ; sh:node :S ] .".to_owned(), "sh:not"),
        (":S sh:xone ( :S :T ) .".to_owned(), "sh:xone"),
        (
            format!(":S sh:property [ {qualified} :S ; sh:qualifiedMaxCount 1 ] ."),
            "sh:qualifiedMaxCount",
        ),
        (
            format!(
                ":S sh:property [ {qualified} :S ], [ {qualified} :T ; sh:qualifiedMinCount 1 ; sh:qualifiedValueShapesDisjoint true ] ."
            ),
            "sh:qualifiedValueShapesDisjoint",
        ),
    ] {
        let error = compile(&shapes).unwrap_err();
        assert!(
            matches!(&error, ShapesError::RecursionThroughNegation { shape, parameter } if *parameter == negation && shape.ends_with(":S")),
            "{error}"
        );
    }
    assert!(compile(":S sh:not :T . :T sh:node :T .").is_ok());
}
