//! Ontologies as people and their editors write them.

use serde_json::{Value, json};

use crate::classification::{classify, with_file};
use crate::support::{PREFIXES, assert_fails, iri};

async fn classify_a(content: &str) -> Value {
    classify(&with_file(content).unwrap(), &iri("A")).await.1
}

fn turtle(triples: &str) -> String {
    format!(
        "{PREFIXES} PREFIX rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#>
         PREFIX xsd: <http://www.w3.org/2001/XMLSchema#> {triples}"
    )
}

async fn assert_a_is_a_b(content: &str) {
    let reply = classify_a(content).await;
    assert_eq!(reply["broader"], json!([iri("B")]), "{content}");
    assert!(!reply["warnings"].to_string().contains("dropped"), "{content}: {reply}");
}

#[tokio::test]
async fn what_is_not_declared_takes_its_kind_from_its_use() {
    for triples in [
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
        assert_a_is_a_b(&turtle(triples)).await;
    }
}

#[tokio::test]
async fn every_form_of_an_axiom_is_kept() {
    let inverse = "owl:onProperty [ owl:inverseOf :p ] ; owl:onClass :C";
    for triples in [
        &format!(":A rdfs:subClassOf [ {inverse} ; owl:minQualifiedCardinality 2 ] . :p rdfs:range :B ."),
        &format!(":A rdfs:subClassOf [ {inverse} ; owl:qualifiedCardinality 1 ] . :p rdfs:range :B ."),
        &format!(
            ":A rdfs:subClassOf [ {inverse} ; owl:maxQualifiedCardinality 1 ] .
             :B owl:equivalentClass [ {inverse} ; owl:maxQualifiedCardinality 2 ] ."
        ),
        ":A rdfs:subClassOf [ owl:onProperty :p ; owl:someValuesFrom :C ; rdfs:comment 'why' ] .
         :p rdfs:domain :B .",
        ":A rdfs:subClassOf [ owl:intersectionOf _:both ] . :D rdfs:subClassOf [ owl:unionOf _:both ] .
         _:both rdf:first :B ; rdf:rest () .",
        ":A rdfs:subClassOf :B . [] a owl:Axiom ; owl:annotatedSource :A ; a rdfs:Resource ;
            owl:annotatedProperty rdfs:subClassOf ; owl:annotatedTarget :B ; :source [ :page 3 ] .",
        ":A rdfs:subClassOf :B . [] a owl:AllDisjointProperties ; owl:members ( :p :q :r ) .",
        ":A rdfs:subClassOf :B ; :author _:ann . _:ann :knows [ :knows _:ann ] .",
        ":B owl:disjointUnionOf ( :A :C ) .",
    ] {
        assert_a_is_a_b(&turtle(triples)).await;
    }
}

#[tokio::test]
async fn a_triple_outside_owl_2_dl_is_dropped_alone_and_named() {
    for (triples, named) in [
        (":ont a owl:Ontology , :Vocabulary .", "`:ont rdf:type :Vocabulary` was dropped"),
        (
            ":name rdfs:subPropertyOf rdfs:label . :name a owl:AnnotationProperty ; owl:equivalentProperty :title .",
            "`:name owl:equivalentProperty :title` was dropped",
        ),
        (
            ":p a owl:ObjectProperty ; owl:equivalentProperty :d ; owl:propertyDisjointWith :d . :d a owl:DatatypeProperty .",
            "and 1 more like it were dropped",
        ),
        (":id a owl:DatatypeProperty , owl:InverseFunctionalProperty .", "`:id rdf:type"),
        (":C rdfs:subClassOf [ owl:onProperty rdfs:label ; owl:minCardinality 1 ] .", "annotation"),
        (":p owl:propertyChainAxiom ( :q 'r' ) .", "`:p owl:propertyChainAxiom […]`"),
        (
            ":A rdfs:subClassOf [ owl:onProperty :p ; owl:minCardinality 2 ] ,
                [ owl:onProperty :p ; owl:maxCardinality 1 ; <urn:draft:onClass> :C ] .",
            "one too many",
        ),
        (":C owl:hasKey ( :p ) .", "keys"),
        ("[] a <http://www.w3.org/2003/11/swrl#Imp> .", "SWRL"),
        (
            ":small owl:equivalentClass [ a rdfs:Datatype ; owl:onDatatype xsd:integer ;
                owl:withRestrictions ( [ xsd:maxInclusive 9 ] ) ] .",
            "1 DatatypeDefinition",
        ),
    ] {
        let reply = classify_a(&turtle(&format!(":A rdfs:subClassOf :B . {triples}"))).await;
        assert_eq!(reply["broader"], json!([iri("B")]), "{triples}");
        let warnings = reply["warnings"].to_string();
        assert!(warnings.contains(named) && warnings.contains("may be incomplete"), "{warnings}");
    }
}

#[tokio::test]
async fn an_answer_is_called_incomplete_only_beyond_what_is_decided() {
    let within = turtle(":A rdfs:subClassOf :B , [ owl:onProperty :p ; owl:someValuesFrom :C ] .");
    assert_eq!(classify_a(&within).await.get("warnings"), None);
    for beyond in [
        format!("{within} :C rdfs:subClassOf [ owl:unionOf ( :D :E ) ] ."),
        "Prefix(:=<https://library.example/ns#>) Ontology(SubClassOf(:A :B)
         DLSafeRule(Body(ClassAtom(:A Variable(:x))) Head(ClassAtom(:C Variable(:x)))))"
            .to_owned(),
    ] {
        let reply = classify_a(&beyond).await;
        assert!(reply["warnings"].to_string().contains("may be incomplete"), "{reply}");
    }
}

#[tokio::test]
async fn an_rdf_id_may_be_used_twice() {
    assert_a_is_a_b(
        r##"<?xml version="1.0"?><!DOCTYPE rdf:RDF [ <!ENTITY ns "https://library.example/ns"> ]>
        <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xml:base="&ns;"
            xmlns:rdfs="http://www.w3.org/2000/01/rdf-schema#"><rdfs:Class rdf:ID="A"/>
        <rdfs:Class rdf:ID="A" rdfs:label="R&amp;D"><rdfs:subClassOf rdf:resource="#B"/></rdfs:Class>
        </rdf:RDF>"##,
    )
    .await;
}

#[test]
fn expressions_that_multiply_meet_a_limit() {
    let doubling: String =
        (0..50).map(|n| format!("_:b{} owl:unionOf ( _:b{n} _:b{n} ) .", n + 1)).collect();
    let triples = format!("_:b0 owl:complementOf :B . {doubling} :A rdfs:subClassOf _:b50 .");
    assert!(assert_fails(with_file(turtle(&triples)), "limit").is_limit());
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
