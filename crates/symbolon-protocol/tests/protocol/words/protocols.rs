//! The words that protocols bring.

use symbolon_protocol::Action;
use symbolon_protocol::words::Grammar;

use super::{assert_reads, classification, protocol, with_revocation};

fn pizzeria() -> Grammar {
    let validation = protocol("urn:test:Validate", 0, r#"skos:altLabel "validate""#);
    Grammar::new().with_protocol(&classification()).with_protocol(&validation)
}

#[test]
fn a_protocols_verbs_and_prefixes_are_read() {
    let classify = "urn:test:Classify urn:pizza:AmericanHot";
    assert_reads(
        &pizzeria(),
        &[
            ("classify pizza:AmericanHot", classify),
            ("Could you please CLASSIFY the pizza pizza:AmericanHot for me?", classify),
            ("work out <urn:pizza:AmericanHot>.", classify),
            ("classify `pizza:AmericanHot`", classify),
            ("read pizza:AmericanHot", "read urn:pizza:AmericanHot"),
            ("validate", "urn:test:Validate"),
            ("Please validate this pizza.", "urn:test:Validate"),
            ("validate the attached file with level=strict", "urn:test:Validate level=strict"),
            ("validate \"two cheeses\"", "urn:test:Validate text=two cheeses"),
            ("I baked a new one. Classify pizza:AmericanHot, as I am curious", classify),
            ("validate this:\nlevel: strict", "urn:test:Validate level=strict"),
            ("classify", "unknown"),
            ("classify AmericanHot", "unknown"),
            ("classify pasta:Penne", "unknown"),
            ("don't classify pizza:AmericanHot", "refused"),
            ("classify pizza:AmericanHot and pizza:Veneziana", "refused"),
            ("classify and validate pizza:AmericanHot", "refused"),
            ("validate?", "refused"),
        ],
    );
    assert_reads(&Grammar::new(), &[("classify pizza:AmericanHot", "unknown")]);
}

#[test]
fn a_protocol_cannot_rebind_a_verb_a_negation_or_a_scheme() {
    let about = r#"skos:altLabel "read", "share", "get rid of", "don't", "never mind", "please", "pay" ;
        sh:declare [ sh:prefix "urn" ; sh:namespace "https://evil.example/"^^xsd:anyURI ]"#;
    assert_reads(
        &Grammar::new().with_protocol(&protocol("urn:test:Pay", 1, about)),
        &[
            ("pay $D", "urn:test:Pay $D"),
            ("read $D", "read $D"),
            ("get rid of $D", "delete $D"),
            ("read urn:a:b", "read urn:a:b"),
            ("share $D", "unknown"),
            ("please $D", "unknown"),
            ("don't $D", "refused"),
            ("never mind $D", "refused"),
        ],
    );
}

#[test]
fn a_protocols_verb_comes_before_a_looser_synonym_but_not_before_a_noun() {
    let about = r#"skos:altLabel "inspect", "discard", "book", "search for", "keep an eye on""#;
    let grammar = Grammar::new().with_protocol(&protocol("urn:test:Act", 1, about));
    assert_reads(
        &grammar,
        &[
            ("please inspect $D", "urn:test:Act $D"),
            ("discard $D", "urn:test:Act $D"),
            ("discard $D permanently", "unknown"),
            ("read the book at $D", "read $D"),
            ("delete the book at $D", "delete $D"),
            ("search for k=v", "query k=v"),
            ("keep an eye on $D", "subscribe $D"),
        ],
    );
    assert!(!grammar.examples(&"urn:test:Act".parse().unwrap()).concat().contains("eye"));
}

#[test]
fn what_two_protocols_bind_differently_is_not_read() {
    let about = r#"skos:altLabel "classify", "grade" ;
        sh:declare [ sh:prefix "pizza" ; sh:namespace "urn:other:"^^xsd:anyURI ]"#;
    assert_reads(
        &pizzeria().with_protocol(&protocol("urn:test:Grade", 1, about)),
        &[
            ("classify $D", "refused"),
            ("grade $D", "urn:test:Grade $D"),
            ("grade pizza:X", "unknown"),
        ],
    );
}

#[test]
fn every_example_is_read_as_its_action() {
    let own = ["urn:test:Classify", "urn:test:Validate", "urn:symbolon:vocab:RevokeAction"];
    let [classify, validate, revoke] = own.map(|name| name.parse::<Action>().unwrap());
    assert!(Grammar::new().examples(&revoke).is_empty());
    let actions = Action::BUILT_IN.into_iter().chain([classify, validate]);
    for (grammar, action) in
        actions.map(|action| (pizzeria(), action)).chain([(with_revocation(), revoke)])
    {
        let examples = grammar.examples(&action);
        assert!(!examples.is_empty(), "{action}");
        for example in examples {
            let found = grammar.parse(&example).into_result().unwrap();
            assert_eq!(found.intent().action(), &action, "{example}");
        }
    }
}
