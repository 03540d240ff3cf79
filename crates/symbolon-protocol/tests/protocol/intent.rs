//! Intents, their ids and their round trips.

use fastrand::Rng;
use serde_json::json;
use symbolon_protocol::{Action, IdBase, Intent, Mode, Syntax, iri};
use symbolon_rdf::oxrdf::NamedNode;

use crate::support::{LIMITS, assert_fails, graph};

fn random_text(rng: &mut Rng) -> String {
    let pieces =
        ["a", " ", "\"", "'''", "\\", "\n", "\r", "\t", "\0", "\u{7f}", "é", "😀", "@id", "1"];
    (0..rng.usize(..5)).map(|_| rng.choice(pieces).unwrap()).collect()
}

/// Some of these schemes are also prefixes or terms of the JSON-LD context.
fn random_iri(rng: &mut Rng) -> NamedNode {
    let starts = [
        "https://a.example/",
        "HTTP://A:80/../",
        "urn:x:",
        "schema:",
        "acl:",
        "action:",
        "https://schema.org/",
    ];
    let pieces = ["a", " b", "<", "%2e", "é", "😀", ".", "/", "'", "?q=1", ":", "-"];
    let tail: String = (0..rng.usize(1..4)).map(|_| rng.choice(pieces).unwrap()).collect();
    iri(&[rng.choice(starts).unwrap(), &tail].concat()).unwrap()
}

fn random_intent(rng: &mut Rng) -> Intent {
    let custom = Action::from_type(&random_iri(rng));
    let action = Action::BUILT_IN.get(rng.usize(..11)).cloned().unwrap_or(custom);
    let mut intent = Intent::new(random_iri(rng), action)
        .with_target(rng.bool().then(|| random_iri(rng)))
        .with_recipient(rng.bool().then(|| random_iri(rng)))
        .with_agent(rng.bool().then(|| random_iri(rng)))
        .with_modes(Mode::ALL.into_iter().filter(|_| rng.bool()));
    for _ in 0..rng.usize(..13) {
        intent = intent.with_parameter(random_text(rng), random_text(rng));
    }
    intent
}

#[test]
fn every_form_is_lossless() {
    let mut rng = Rng::with_seed(3);
    for _ in 0..400 {
        let intent = random_intent(&mut rng);
        let json_ld = intent.to_json_ld().to_string();
        for (body, syntax) in [(intent.to_turtle(), Syntax::Turtle), (json_ld, Syntax::JsonLd)] {
            let back = Intent::from_rdf(body.as_bytes(), syntax, &LIMITS);
            assert_eq!(back.unwrap_or_else(|error| panic!("{error}\n{body}")), intent, "{body}");
        }
        assert_eq!(serde_json::from_value::<Intent>(json!(intent)).unwrap(), intent);
    }
}

#[test]
fn ids_follow_their_base() {
    let digest = "ba7816bf8f01cfea414140de5dae2223";
    assert_eq!(IdBase::default().mint("abc").as_str(), format!("urn:a2a:intent:{digest}"));
    for (base, start) in [
        ("urn:example:", "urn:example:"),
        ("https://a.example/i#", "https://a.example/i#"),
        ("https://a.example/i", "https://a.example/i#intent-"),
        ("URN:example:", "URN:example:#intent-"),
    ] {
        assert_eq!(IdBase::new(base).unwrap().mint("abc").as_str(), [start, digest].concat());
    }
    assert_fails(IdBase::new("intents/"), "not an absolute IRI");
}

#[test]
fn json_with_an_unknown_member_or_mode_is_refused() {
    let read = serde_json::from_value::<Intent>;
    assert_fails(read(json!({ "id": "urn:i", "action": "delete", "onlyIf": "empty" })), "onlyIf");
    assert_fails(read(json!({ "id": "urn:i", "action": "grant", "modes": ["Root"] })), "Root");
    assert_fails(read(json!({ "id": "urn:i", "action": "Read" })), "not an action");
}

#[test]
fn reading_drops_nothing() {
    let read = |body| Intent::from_graph(&graph(body));
    assert_fails(read(""), "there is no a2a:Intent");
    assert_fails(read(":i a a2a:Intent . :j a a2a:Intent ."), "more than one a2a:Intent");
    assert_fails(
        read(":i a a2a:Intent ; a2a:action [ a schema:DeleteAction ; :if true ] ."),
        "#if",
    );
    let next = read(":i a next:Intent ; next:action [ a next:QueryAction ] .");
    assert_eq!(next.unwrap().action(), &Action::Query);
}
