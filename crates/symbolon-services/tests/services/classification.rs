//! Classification of small ontologies, whole and flawed.

use std::time::Duration;

use serde_json::{Value, json};
use symbolon_services::{Services, StartError};

use crate::support::{assert_fails, call, iri, start};

const GENRES: &str = "
:about a owl:ObjectProperty .
:Book a owl:Class . :Crime a owl:Class . :Fact a owl:Class . :Fiction a owl:Class .
:Mystery a owl:Class ; owl:equivalentClass [ a owl:Class ; owl:intersectionOf
    ( :Book [ a owl:Restriction ; owl:onProperty :about ; owl:someValuesFrom :Crime ] ) ] .
:Noir a owl:Class ; rdfs:subClassOf :Book , [ a owl:Restriction ; owl:onProperty :about ; owl:someValuesFrom :Crime ] .
";

const FUNCTIONAL: &str = "# Genres (two of them
Prefix (:=<https://library.example/ns#>)
Ontology(Declaration(Class(:Book)) Declaration(Class(:Noir)) SubClassOf(:Noir :Book))
";

fn with_turtle(more: &str) -> Services {
    start(|host, files| host.ontology(files.prefixed("genres.ttl", &format!("{GENRES}{more}"))))
        .unwrap()
}

pub fn with_file(content: impl AsRef<[u8]>) -> Result<Services, StartError> {
    start(|host, files| host.ontology(files.raw("genres.owl", content)))
}

pub async fn classify(services: &Services, class: &str) -> (u16, Value) {
    let class: String = url::form_urlencoded::byte_serialize(class.as_bytes()).collect();
    call(services, "GET", &format!("/v1/genres?genre={class}"), "").await
}

#[track_caller]
fn assert_warns(reply: &Value, cause: &str) {
    assert!(reply["warnings"].to_string().contains(cause), "{reply}");
}

#[tokio::test]
async fn an_entailed_superclass_comes_in_the_contracts_fields() {
    let expected = json!({
        "broader": [iri("Book"), iri("Mystery")],
        "cap": iri("GenreLookUpCapability"),
        "rel": "http://www.w3.org/2000/01/rdf-schema#subClassOf",
        "input": iri("Noir"),
        "operation": iri("lookUp"),
        "service": iri("Desk"),
        "semanticArtifact": "genres.ttl",
    });
    assert_eq!(classify(&with_turtle(""), &iri("Noir")).await, (200, expected));
}

#[tokio::test]
async fn a_root_an_unknown_and_a_foreign_class_get_three_answers() {
    let services = with_turtle("");
    let (status, root) = classify(&services, &iri("Book")).await;
    assert_eq!((status, &root["broader"]), (200, &json!([])));
    let (status, unknown) = classify(&services, &iri("Boook")).await;
    assert_eq!((status, &unknown["error"]), (404, &json!("class-not-found-or-unclassified")));
    let (status, foreign) = classify(&services, "urn:wine:Port").await;
    assert_eq!((status, &foreign["error"]), (422, &json!("outside-capability-scope")));
}

#[tokio::test]
async fn all_disjoint_classes_count_even_with_an_expression_among_them() {
    let services = with_turtle(
        "[] a owl:AllDisjointClasses ; owl:members
            ( :Fact :Fiction [ a owl:Restriction ; owl:onProperty :about ; owl:someValuesFrom :Crime ] ) .
        :Faction a owl:Class ; rdfs:subClassOf :Fact , :Fiction .
        :TrueCrime a owl:Class ; rdfs:subClassOf :Fact , :Noir .",
    );
    for class in ["Faction", "TrueCrime"] {
        let (status, reply) = classify(&services, &iri(class)).await;
        assert_eq!((status, &reply["error"]), (422, &json!("unsatisfiable-class")), "{class}");
    }
    let (_, noir) = classify(&services, &iri("Noir")).await;
    assert_eq!(noir["broader"], json!([iri("Book"), iri("Mystery")]));
    assert!(!noir["warnings"].to_string().contains("dropped"), "{noir}");
}

#[tokio::test]
async fn an_inconsistent_ontology_gives_no_answer() {
    let services = with_turtle(
        ":Fact owl:disjointWith :Fiction . :it a owl:NamedIndividual , :Fact , :Fiction .",
    );
    let (status, reply) = classify(&services, &iri("Noir")).await;
    assert_eq!((status, &reply["error"]), (422, &json!("inconsistent-ontology")));
}

#[tokio::test]
async fn an_import_is_named_in_every_reply() {
    for name in [":genres", "[]"] {
        let services = with_turtle(&format!("{name} a owl:Ontology ; owl:imports <urn:more> ."));
        assert_warns(&classify(&services, &iri("Noir")).await.1, "<urn:more> is not followed");
        assert_warns(&classify(&services, &iri("Elsewhere")).await.1, "urn:more");
    }
}

#[tokio::test]
async fn triples_that_make_no_axiom_are_owned_up_to() {
    let services =
        with_turtle(":Noir rdfs:subClassOf [ a owl:Restriction ; owl:onProperty :about ] .");
    assert_warns(&classify(&services, &iri("Noir")).await.1, "dropped");
}

#[tokio::test]
async fn a_spent_budget_is_said() {
    let hard =
        ":Pulp a owl:Class ; owl:equivalentClass [ a owl:Class ; owl:unionOf ( :Noir :Fiction ) ] .
        :Clean a owl:Class ; owl:equivalentClass [ a owl:Restriction ; owl:onProperty :about ;
            owl:allValuesFrom [ a owl:Class ; owl:complementOf :Crime ] ] .";
    let services = start(|host, files| {
        host.ontology(files.prefixed("g.ttl", &format!("{GENRES}{hard}")))
            .reasoning_budget(Duration::ZERO)
    });
    assert_warns(&classify(&services.unwrap(), &iri("Noir")).await.1, "budget of 0ns was spent");
}

#[tokio::test]
async fn syntax_follows_content_however_the_file_was_saved() {
    let utf16 = format!("\u{feff}{FUNCTIONAL}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let windows = format!("\u{feff}{}", FUNCTIONAL.replace('\n', "\r\n")).into_bytes();
    let xml = r#"<Ontology xmlns="http://www.w3.org/2002/07/owl#"> <SubClassOf>
        <Class IRI="https://library.example/ns#Noir"/> <Class IRI="https://library.example/ns#Book"/>
        </SubClassOf> </Ontology>"#;
    for content in [Vec::from(FUNCTIONAL), windows, utf16, xml.into()] {
        let (_, reply) = classify(&with_file(content).unwrap(), &iri("Noir")).await;
        assert_eq!(reply["broader"], json!([iri("Book")]));
    }
}

#[test]
fn a_file_that_cannot_be_classified_stops_the_start() {
    assert_fails(with_file(FUNCTIONAL.replace(":Noir :Book", ":Noir")), "line 3");
    assert_fails(with_file("<urn:a> <urn:b> ."), "genres.owl");
    assert_fails(with_file("Ontology()"), "no OWL class");
}

#[test]
fn deep_expressions_meet_the_nesting_limit() {
    let nest = |open: &str, core: &str, close: &str| open.repeat(5000) + core + &close.repeat(5000);
    let functional =
        format!("Ontology(SubClassOf(<urn:a> {}))", nest("ObjectComplementOf(", "<urn:b>", ")"));
    let xml = format!(
        "<Ontology>{}</Ontology>",
        nest("<ObjectComplementOf>", "", "</ObjectComplementOf>")
    );
    let triples: String = (0..5000)
        .map(|n| format!("_:b{n} <http://www.w3.org/2002/07/owl#complementOf> _:b{} .\n", n + 1))
        .collect();
    for content in [functional, xml, triples] {
        assert!(assert_fails(with_file(content), "levels of nesting").is_limit());
    }
}
