//! Examples, which only the gate can give out.

use symbolon_protocol::analysis::{ExampleError, example};
use symbolon_protocol::{Action, PinnedProtocol};

use crate::support::{LIMITS, assert_fails, intent_protocol, order_protocol, protocol};

fn of_p(shape: &str) -> PinnedProtocol {
    order_protocol(&format!("sh:property [ sh:path :p ; {shape} ]"))
}

#[test]
fn every_built_in_action_has_one() {
    for action in Action::BUILT_IN {
        let request =
            example(&PinnedProtocol::for_action(action.clone()).unwrap(), &LIMITS).unwrap();
        assert_eq!(request.intent().unwrap().action(), &action);
    }
    example(&protocol(":Request sh:targetClass a2a:Intent ."), &LIMITS).unwrap();
    let by_path = ":Request sh:targetClass a2a:Intent ;
        sh:property [ sh:path ( a2a:action rdf:type ) ; sh:in ( :Book :Cancel ) ] .";
    example(&protocol(by_path), &LIMITS).unwrap();
    example(
        &intent_protocol("sh:property [ sh:path schema:object ; sh:minCount 1 ; sh:class :Room ]"),
        &LIMITS,
    )
    .unwrap();
}

#[test]
fn each_kind_of_constraint_is_met() {
    let datatypes =
        "boolean date dateTime time gYear gYearMonth gMonth gMonthDay gDay duration double anyURI
        negativeInteger unsignedByte hexBinary base64Binary language NCName";
    let typed =
        datatypes.split_whitespace().map(|name| format!("sh:minCount 2 ; sh:datatype xsd:{name}"));
    let others = [
        "sh:minCount 30 ; sh:datatype xsd:integer ; sh:minExclusive -40 ; sh:maxInclusive -3",
        "sh:minCount 2 ; sh:datatype xsd:decimal ; sh:minExclusive 0.1 ; sh:maxExclusive 0.2",
        "sh:minCount 1 ; sh:datatype xsd:dateTime ; sh:minExclusive '2040-05-01T00:00:00Z'^^xsd:dateTime",
        "sh:minCount 3 ; sh:minLength 12 ; sh:maxLength 12",
        r"sh:minCount 2 ; sh:datatype xsd:string ; sh:pattern '^[A-Z]{2}-\\d+$' ; sh:minLength 6",
        r"sh:minCount 2 ; sh:nodeKind sh:IRI ; sh:pattern '^https://shop\\.example/'",
        "sh:minCount 2 ; sh:languageIn ( 'fr' 'de' ) ; sh:uniqueLang true",
        "sh:minCount 3 ; sh:datatype rdf:langString ; sh:uniqueLang true",
        "sh:minCount 3 ; sh:hasValue :b ; sh:in ( :a :b :c )",
        "sh:minCount 1 ; sh:in ( 1 2 3 ) ; sh:not [ sh:in ( 1 2 ) ]",
        "sh:minCount 1 ; sh:xone ( [ sh:nodeKind sh:Literal ] [ sh:datatype xsd:string ] )",
        "sh:qualifiedMinCount 2 ; sh:qualifiedValueShape [ sh:class :A ]",
        "sh:minCount 1 ; sh:equals :q",
        "sh:minCount 1 ; sh:datatype xsd:date ; sh:lessThan :q ], [ sh:path :q ; sh:minCount 1 ; sh:datatype xsd:date",
        r"sh:minCount 2 ; sh:nodeKind sh:IRI ; sh:pattern '\\.ttl$'",
        "], [ sh:path [ sh:alternativePath ( [ sh:inversePath :a ] :b ) ] ; sh:minCount 1",
        "], [ sh:path [ sh:oneOrMorePath :a ] ; sh:minCount 1 ; sh:class :A",
        "], [ sh:path ( :a [ sh:zeroOrMorePath rdf:rest ] rdf:first ) ; sh:minCount 1",
        "], [ sh:path ( :a :b ) ; sh:minCount 1 ; sh:datatype xsd:integer",
    ];
    for shape in typed.chain(others.map(String::from)) {
        example(&of_p(&shape), &LIMITS).unwrap_or_else(|error| panic!("{shape}: {error}"));
    }
}

#[test]
fn a_shape_that_requires_itself_gets_a_cycle() {
    let endless = protocol(
        ":Request sh:targetClass :Order ; sh:node :Link .
         :Link sh:property [ sh:path :next ; sh:minCount 1 ; sh:node :Link ] .",
    );
    assert!(example(&endless, &LIMITS).unwrap().graph().len() < 10);
}

#[test]
fn a_failure_names_the_constraint() {
    let impossible = example(&of_p("sh:minCount 1 ; sh:minLength 5 ; sh:maxLength 2"), &LIMITS);
    assert!(matches!(impossible, Err(ExampleError::Impossible(_))));
    assert_fails(
        impossible,
        "at :p: no value that can stand here meets sh:minLength 5 and sh:maxLength 2",
    );
    assert_fails(
        example(&of_p("sh:minCount 1 ; sh:pattern '^a$' ; sh:minLength 2"), &LIMITS),
        "sh:pattern",
    );
    assert_fails(example(&of_p("sh:minCount 4000000000"), &LIMITS), "limit");
}
