//! Each finding, and its absence from a sound document.

use symbolon_protocol::analysis::{Finding, Rule, lint};
use symbolon_protocol::{Action, ProtocolBuilder, Syntax, iri, request_shape};
use symbolon_rdf::GraphBuilder;

use crate::support::{LIMITS, document, turtle};

fn findings(rest: &str) -> Vec<Finding> {
    let body = document(&format!(":Request sh:targetClass :Order ; {rest} ."));
    lint(&turtle(&body), Syntax::Turtle, &LIMITS).unwrap()
}

#[test]
fn a_sound_document_has_none() {
    let all = ProtocolBuilder::for_actions(iri("urn:example:p").unwrap(), Action::BUILT_IN).build();
    assert_eq!(lint(all.unwrap().to_turtle().as_bytes(), Syntax::Turtle, &LIMITS).unwrap(), []);
    assert_eq!(
        findings("sh:name 'Bestellung 😀'@de-ch ; sh:property [ sh:path :p ; sh:maxCount 0 ]"),
        []
    );
}

#[test]
fn each_fault_is_found_once_with_its_remedy() {
    let of_p = |shape| format!("sh:property [ sh:path :p ; {shape} ]");
    for (rest, rule, text) in [
        (of_p("sh:minCont 1"), Rule::UnknownTerm, "write sh:minCount"),
        (of_p("<https://www.w3.org/ns/shacl#minCount> 1"), Rule::UnknownTerm, "write sh:minCount"),
        ("sh:property [ sh:path a2a:acton ]".into(), Rule::UnknownTerm, "a2a#action"),
        (
            "sh:class <http://schema.org/ReadAction>".into(),
            Rule::UnknownTerm,
            "write <https://schema.org/ReadAction>",
        ),
        (of_p("sh:datatype xsd:datetime"), Rule::UnknownTerm, "XMLSchema#dateTime>"),
        (
            of_p("sh:datatype <https://www.w3.org/2001/XMLSchema#string>"),
            Rule::UnknownTerm,
            "write <http://www.w3.org/2001/XMLSchema#string>",
        ),
        (of_p("sh:minCont 1 ; sh:minCount 2"), Rule::UnknownTerm, "write sh:minCount"),
        (
            of_p("sh:datatype xsd:integer ; sh:minInclusive '1'"),
            Rule::NeverMatches,
            "sh:minInclusive",
        ),
        (
            of_p("sh:datatype xsd:date ; sh:minInclusive '2024-01-01'"),
            Rule::NeverMatches,
            "xsd:date",
        ),
        (
            of_p("sh:datatype xsd:dateTime ; sh:minInclusive '2024-01-01'^^xsd:date"),
            Rule::NeverMatches,
            "xsd:dateTime",
        ),
        (
            of_p(
                "sh:qualifiedValueShape [ sh:class :A ] ; sh:qualifiedMinCount 3 ; sh:qualifiedMaxCount 2",
            ),
            Rule::NeverMatches,
            "sh:qualifiedMinCount 3",
        ),
        ("sh:class <Thing>".into(), Rule::RelativeIri, "<Thing>"),
        (of_p("sh:minCount 'one'"), Rule::IllFormed, "sh:minCount"),
        (
            of_p("sh:minCount 2 ; sh:maxCount 1"),
            Rule::NeverMatches,
            "no request can conform: at :p",
        ),
        (of_p("sh:minInclusive 5 ; sh:maxExclusive 5"), Rule::NeverMatches, "the shape of :p"),
        (of_p("sh:datatype xsd:string ; sh:nodeKind sh:IRI"), Rule::NeverMatches, "sh:datatype"),
        (of_p("sh:hasValue 3 ; sh:in ( 1 2 )"), Rule::NeverMatches, "sh:in (1 2)"),
        ("sh:closed true".into(), Rule::NeverMatches, "at rdf:type"),
        (
            ". :Spare a sh:NodeShape ; sh:property [ sh:path :p ]".into(),
            Rule::UnusedShape,
            ":Spare",
        ),
        (". :protocol skos:altLabel 'order'".into(), Rule::NoEffect, "verbs"),
        ("sh:name 'a', 'a'".into(), Rule::UnportableHash, "stated twice"),
        ("sh:name 'Order'@en-GB".into(), Rule::UnportableHash, "write en-gb"),
        (r"sh:name 'a\tb'".into(), Rule::UnportableHash, "U+0009"),
        ("sh:name '😀', '～'".into(), Rule::UnportableHash, "U+FF5E and U+1F600"),
    ] {
        let found = findings(&rest);
        assert!(
            matches!(&found[..], [only] if only.rule == rule && only.to_string().contains(text)),
            "{rest}: {found:#?}"
        );
    }
}

#[test]
fn a_misspelling_does_not_hide_other_faults() {
    let found = findings(
        "sh:propery [ sh:path :p ; sh:minCount 2 ; sh:maxCount 1 ] . :Spare a sh:NodeShape",
    );
    assert_eq!(
        Vec::from_iter(found.iter().map(|finding| finding.rule)),
        [Rule::UnknownTerm, Rule::NeverMatches, Rule::UnusedShape]
    );
}

#[test]
fn the_reference_s_habits_are_flagged() {
    let mut both = GraphBuilder::from(request_shape([Action::Read], None));
    both.merge(&request_shape([Action::Delete], None));
    let protocol = ProtocolBuilder::new(iri("urn:example:p").unwrap(), both.build());
    let protocol = protocol.response_class(Action::Read.type_iri()).build().unwrap();
    let found = lint(protocol.to_turtle().as_bytes(), Syntax::Turtle, &LIMITS).unwrap();
    assert_eq!(
        Vec::from_iter(found.iter().map(|finding| finding.rule)),
        [Rule::NeverMatches, Rule::CannotFail]
    );
    assert!(found[0].message.contains("schema:DeleteAction") && found[0].remedy.contains("sh:or"));
}

#[test]
fn a_built_in_verb_cannot_be_rebound() {
    let book = "urn:example:Book".parse().unwrap();
    let protocol = ProtocolBuilder::for_actions(iri("urn:example:p").unwrap(), [book]);
    let turtle = protocol.verb("book").verb("delete").build().unwrap().to_turtle();
    let found = lint(turtle.as_bytes(), Syntax::Turtle, &LIMITS).unwrap();
    assert!(matches!(&found[..], [only] if only.message.contains("delete")), "{found:#?}");
}
