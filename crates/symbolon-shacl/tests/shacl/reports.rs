//! What reports say.

use serde_json::json;
use symbolon_rdf::vocab::sh;
use symbolon_shacl::Warning;

use crate::support::{lines, messages, prefixes, validate};

const REQUEST: &str = "
    :Request sh:targetClass :Intent ; sh:property [ sh:path :action ; sh:or ( :Read :Grant ) ] .
    :Read sh:property [ sh:path rdf:type ; sh:hasValue :ReadAction ] .
    :Grant sh:property [ sh:path rdf:type ; sh:hasValue :GrantAction ], [ sh:path :mode ; sh:minCount 1 ] .";

#[test]
fn text_gives_the_innermost_cause() {
    let report = validate(REQUEST, ":i a :Intent ; :action [ a :GrantAction ] .");
    assert_eq!(
        report.to_string(),
        ":i\n  violation: in :action, :mode is missing\n\nDoes not conform: 1 result (1 focus node)."
    );
    assert!(report.results()[0].message().ends_with("sh:or: :mode is missing"));
    assert_eq!(report.summary(&prefixes()), "in :action, :mode is missing");
    assert_eq!(report.results()[0].innermost().component(), sh::MIN_COUNT_CONSTRAINT_COMPONENT);
}

#[test]
fn text_lists_alternatives_when_none_fits() {
    let text = validate(REQUEST, ":i a :Intent ; :action :a .").to_string();
    assert!(text.contains("sh:or\n    - rdf:type lacks the value :ReadAction\n    - rdf:type lacks the value :GrantAction"), "{text}");
}

#[test]
fn text_is_grouped_by_focus_node_and_cannot_drive_a_terminal() {
    let shapes = r":A sh:targetNode :x, :y ; sh:class :C ; sh:severity sh:Warning .
                   :B sh:targetNode :x ; sh:nodeKind sh:Literal ; sh:message 'nein'@de, 'no\u001B[2J\nmore'@en .";
    let text = validate(shapes, "").to_string();
    let lines: Vec<_> = text.lines().collect();
    assert_eq!(lines[..2], [":x", "  warning: :x is not an instance of :C"]);
    assert!(
        lines[2].starts_with("  violation: no") && lines[2].ends_with("more (:x is not a literal)"),
        "{text}"
    );
    assert_eq!(lines[4], ":y");
    assert!(!text.contains('\u{1B}'));
}

#[test]
fn text_shows_a_blank_focus_node_by_what_it_says() {
    let text = validate(REQUEST, "[] a :Intent ; :action [] ; :note 'mine' .").to_string();
    assert!(text.starts_with("[ rdf:type :Intent ; :note \"mine\" ; … ]\n"), "{text}");
}

#[test]
fn sentences_name_the_path_and_the_value() {
    for (constraint, sentence) in [
        ("sh:minCount 2", ":p has 1 value, but needs at least 2"),
        ("sh:datatype xsd:string", ":p has 5, which is not of datatype xsd:string"),
        ("sh:minExclusive 5", ":p has 5, which is not greater than 5"),
        ("sh:in ( 1 :a )", ":p has 5, which is not one of (1 :a)"),
        ("sh:lessThan :q", ":p has 5, which is not less than :q 4"),
        ("sh:equals :r", ":p and :r differ in 5"),
        ("sh:not [ sh:hasValue 5 ]", ":p has 5, which must not conform to [ sh:hasValue 5 ]"),
        ("sh:xone ( [] [] )", ":p has 5, which conforms to 2 shapes of sh:xone, not exactly one"),
    ] {
        let report = validate(
            &format!("[] sh:targetNode :x ; sh:path :p ; {constraint} ."),
            ":x :p 5 ; :q 4 .",
        );
        assert_eq!(messages(&report), [sentence]);
    }
}

#[test]
fn json_has_bare_terms_and_nested_details() {
    let shapes = ":P sh:targetNode :x ; sh:path [ sh:inversePath :p ] ; sh:node :N . :N sh:closed true ; sh:ignoredProperties ( :p ) .";
    let report = serde_json::to_value(validate(shapes, ":y :p :x ; :q 'a'@en .")).unwrap();
    assert_eq!((&report["conforms"], &report["focusNodes"]), (&json!(false), &json!(1)));
    assert_eq!(report["results"][0]["path"], "^<http://example.org/p>");
    let detail = json!([{
        "focusNode": "http://example.org/y",
        "path": "http://example.org/q",
        "value": "a",
        "valueDatatype": "http://www.w3.org/1999/02/22-rdf-syntax-ns#langString",
        "valueLanguage": "en",
        "message": ":q is not allowed",
        "severity": "http://www.w3.org/ns/shacl#Violation",
        "sourceConstraintComponent": "http://www.w3.org/ns/shacl#ClosedConstraintComponent",
        "sourceShape": "http://example.org/N",
        "details": [],
    }]);
    assert_eq!(report["results"][0]["details"], detail);
}

#[test]
fn details_are_bounded_but_results_are_not() {
    let shapes = ":S sh:targetNode :x ; sh:node :N . :N sh:targetNode :x ; sh:property [ sh:path :p ; sh:class :C ] .";
    let report = validate(shapes, &lines(0..1_000, |this, _| format!(":x :p {this} .")));
    assert_eq!((report.results().len(), report.results()[0].details().len()), (1_001, 32));
}

#[test]
fn the_graph_keeps_the_blank_nodes_of_shapes_and_data_apart() {
    let graph = validate("_:b sh:targetSubjectsOf :p ; sh:class :C .", "_:b :p 1 .").to_graph();
    let only = |property| graph.triples_of(property).next().unwrap().object;
    assert_ne!(only(sh::FOCUS_NODE), only(sh::SOURCE_SHAPE));
}

#[test]
fn finding_no_target_is_a_warning() {
    let report = validate(REQUEST, ":i a :Other .");
    assert!(report.conforms());
    assert_eq!(report.warnings(), [Warning::NoFocusNodes]);
    assert_eq!(validate(REQUEST, ":i a :Intent .").warnings(), []);
}
