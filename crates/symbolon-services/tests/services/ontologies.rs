//! Ontologies as people and their editors write them.

use serde_json::{Value, json};

use crate::classification::{classify, with_file};
use crate::support::{PREFIXES, assert_fails, iri};

async fn classify_a(content: &str) -> Value {
    classify(&with_file(content).unwrap(), &iri("A")).await.1
}

async fn assert_a_is_a_b(content: &str) {
    let reply = classify_a(content).await;
    assert_eq!((&reply["broader"], reply.get("warnings")), (&json!([iri("B")]), None), "{content}");
}

#[tokio::test]
async fn what_is_not_declared_takes_its_kind_from_its_use() {
    for turtle in [
        ":A owl:equivalentClass :B .",
        "[] a owl:Ontology ; rdfs:label 'Genres' . :A rdfs:subClassOf :B .",
        ":A a rdfs:Class ; rdfs:subClassOf :B . :p a rdf:Property ; rdfs:range xsd:string .",
        ":B owl:unionOf ( :A :C ) .",
        ":A rdfs:subClassOf [ owl:intersectionOf ( :B [ owl:complementOf :C ] ) ] .",
        ":A rdfs:subClassOf [ a owl:Class , owl:Restriction ; owl:onProperty :p ; owl:someValuesFrom :C ] .
         :p rdfs:subPropertyOf :q . :q rdfs:domain :B .",
        ":A rdfs:subClassOf [ owl:onProperty :p ; owl:hasValue :i ] . :i a :C .
         :B owl:equivalentClass [ owl:onProperty :p ; owl:someValuesFrom :C ] .",
        ":A rdfs:subClassOf [ owl:onProperty :p ; owl:hasValue 500 ] . :p rdfs:subPropertyOf :q .
         :B owl:equivalentClass [ owl:onProperty :p ; owl:someValuesFrom [ a rdfs:Datatype ;
            owl:onDatatype xsd:integer ; owl:withRestrictions ( [ xsd:minInclusive 400 ] ) ] ] .",
        ":A rdfs:subClassOf :B ; :title 'A' ; :author [ :name 'N' ] ; :nick 'a' .
         :nick rdfs:subPropertyOf rdfs:label .",
    ] {
        assert_a_is_a_b(&format!(
            "{PREFIXES} PREFIX rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#>
             PREFIX xsd: <http://www.w3.org/2001/XMLSchema#> {turtle}"
        ))
        .await;
    }
}

#[tokio::test]
async fn a_misspelled_axiom_does_not_pass_for_an_annotation() {
    for predicate in ["rdfs:subclassOf", "<https://www.w3.org/2002/07/owl#equivalentClass>"] {
        let reply = classify_a(&format!("{PREFIXES} :A a owl:Class ; {predicate} :B .")).await;
        assert!(reply["warnings"].to_string().contains("dropped"), "{reply}");
    }
}

#[tokio::test]
async fn functional_syntax_has_the_standard_prefixes() {
    assert_a_is_a_b(
        r#"Prefix(:=<https://library.example/ns#>) Ontology(SubClassOf(:A :B)
        SubClassOf(:B owl:Thing) AnnotationAssertion(rdfs:label :A "a"^^xsd:string))"#,
    )
    .await;
}

fn owl_xml(entities: &str) -> String {
    format!(
        r#"<?xml version="1.0"?><!DOCTYPE Ontology [ {entities} ]>
        <Ontology xmlns="http://www.w3.org/2002/07/owl#"><!-- R&D -->
        <SubClassOf><Class IRI="&ns;A"/><Class IRI="&ns;B"/></SubClassOf></Ontology>"#
    )
}

#[tokio::test]
async fn owl_xml_may_use_entities() {
    assert_a_is_a_b(&owl_xml(
        r#"<!ENTITY site 'https://library.example/'> <!ENTITY ns "&site;ns#" >"#,
    ))
    .await;
}

#[test]
fn entities_that_multiply_meet_a_limit() {
    let doubling: String =
        (0..60).map(|n| format!("<!ENTITY e{} '&e{n};&e{n};'>", n + 1)).collect();
    let xml = owl_xml(&format!("<!ENTITY e0 'urn:'>{doubling}<!ENTITY ns '&e60;'>"));
    assert!(assert_fails(with_file(xml), "limit").is_limit());
}
