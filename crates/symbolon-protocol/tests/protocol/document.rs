//! Building, loading and pinning Protocol Documents.

use symbolon_protocol::{
    Action, Digest, PinnedProtocol, ProtocolBuilder, ProtocolError, Syntax, iri, matches_pin,
};

use crate::support::{
    LIMITS, admit, assert_fails, document, graph, intent_protocol, load, order_protocol, protocol,
    turtle,
};

fn custom(name: &str) -> Action {
    format!("https://shop.example/ns#{name}").parse().unwrap()
}

#[test]
fn a_document_that_would_check_nothing_does_not_load() {
    let targeted = ":Request sh:targetClass :Order";
    for (body, cause) in [
        (format!("{targeted} ."), "no node is an a2a:ProtocolDocument"),
        (document(&format!("{targeted} . :b a next:ProtocolDocument .")), "more than one node"),
        (format!(":p a a2a:ProtocolDocument . {targeted} ."), "names no a2a:requestShape"),
        (document(""), "is not a shape"),
        (document(":Request a sh:NodeShape ."), "has no target"),
        (document(&format!("{targeted} ; sh:deactivated true .")), "is deactivated"),
        (document(&format!("{targeted} . :protocol a2a:requestShape 'Other' .")), "is not a shape"),
        (document(&format!("{targeted} . :protocol a2a:responseShape :Gone .")), "is not a shape"),
        (
            document(&format!("{targeted} ; sh:property [ sh:path :p ; sh:minCont 1 ] .")),
            "minCount",
        ),
        (document(&format!("{targeted} ; sh:node :Elsewhere .")), "nothing is fetched"),
        (document(&format!("{targeted} ; a sh:NodeShap .")), "NodeShap"),
        (document(&format!("{targeted} ; <https://www.w3.org/ns/shacl#closed> true .")), "closed"),
        (document(&format!("{targeted} ; sh:property [ sh:minCount 1 ] .")), "path"),
        (document(&format!("{targeted} ; sh:sparql [ sh:select 'SELECT $this {{}}' ] .")), "Core"),
    ] {
        assert_fails(load(&body), cause);
    }
}

#[test]
fn a_pin_of_json_ld_with_the_numbers_of_the_first_release_still_holds() {
    let shapes =
        ":Request sh:targetClass :Book ; sh:property [ sh:path :price ; sh:maxInclusive 9.95E0 ] .";
    let old = load(&document(shapes)).unwrap();
    let mut json = old.to_json_ld();
    let value = json.find(r#""9.95E0""#).unwrap();
    json.replace_range(value..value + 8, "9.95");
    let verified = PinnedProtocol::verify(json.as_bytes(), Syntax::JsonLd, old.hash(), &LIMITS);
    assert_eq!(verified.unwrap().hash(), old.hash());
    assert!(matches_pin(json.as_bytes(), Syntax::JsonLd, &old.hash().to_string(), &LIMITS));
    let loaded = PinnedProtocol::load(json.as_bytes(), Syntax::JsonLd, &LIMITS).unwrap();
    assert_ne!(loaded.hash(), old.hash());
}

#[test]
fn the_pin_is_checked_before_the_shapes_and_fetches_nothing() {
    let pin = Digest::of_bytes("another");
    let verify = |body: &[u8], syntax| PinnedProtocol::verify(body, syntax, &pin, &LIMITS);
    let mismatch = verify(&turtle(":a sh:minCont 1 ."), Syntax::Turtle);
    assert!(
        matches!(mismatch, Err(ProtocolError::PinMismatch { expected, .. }) if expected == pin)
    );

    let remote = br#"{"@context": "https://context.example/c.jsonld", "@id": "urn:p"}"#;
    assert!(matches!(verify(remote, Syntax::JsonLd), Err(ProtocolError::Unreadable(_))));
    assert!(!matches_pin(remote, Syntax::JsonLd, &Digest::of_bytes("").to_string(), &LIMITS));
}

#[test]
fn the_next_namespace_is_read_after_hashing() {
    let body = ":p a NS:ProtocolDocument ; NS:requestShape NS:Shape .
        NS:Shape sh:targetClass NS:Intent ; sh:property [ sh:path NS:action ; sh:class NS:QueryAction ] .";
    let [old, next] = ["a2a:", "next:"].map(|prefix| load(&body.replace("NS:", prefix)).unwrap());
    assert_ne!(old.hash(), next.hash());
    assert_eq!(next.actions(), [Action::Query]);
    admit(&next, ":i a a2a:Intent ; next:action [ a a2a:QueryAction ] .").unwrap();
    PinnedProtocol::verify(next.to_turtle().as_bytes(), Syntax::Turtle, next.hash(), &LIMITS)
        .unwrap();
}

#[test]
fn it_knows_which_actions_it_is_for() {
    let read = "[ sh:property [ sh:path rdf:type ; sh:hasValue schema:ReadAction ] ]";
    for (action, expected) in [
        (format!("sh:node {read}"), vec![Action::Read]),
        (format!("sh:or ( [ sh:class :Book ] {read} )"), vec![Action::Read, custom("Book")]),
        (format!("sh:xone ( [ sh:class :Book ] {read} ) ; sh:class :Book"), vec![custom("Book")]),
        (format!("sh:or ( [ sh:nodeKind sh:IRI ] {read} )"), vec![]),
        (format!("sh:not {read}"), vec![]),
        ("sh:node [ sh:deactivated true ; sh:class :Book ]".into(), vec![]),
        (
            "sh:property [ sh:path rdf:type ; sh:in ( :B :A ) ]".into(),
            vec![custom("A"), custom("B")],
        ),
        (
            "sh:qualifiedValueShape [ sh:class :A ] ; sh:qualifiedMinCount 1".into(),
            vec![custom("A")],
        ),
    ] {
        let protocol = intent_protocol(&action);
        assert!(protocol.is_for_intents());
        assert_eq!(protocol.actions(), expected, "{action}");
    }
    let by_sequence = ":Request sh:targetSubjectsOf a2a:action ;
        sh:property [ sh:path ( a2a:action rdf:type ) ; sh:hasValue :Book ] .";
    assert_eq!(protocol(by_sequence).actions(), [custom("Book")]);

    let orders = order_protocol("sh:node :Request");
    assert!(!orders.is_for_intents());
    assert_eq!(orders.root_classes(), [iri("https://shop.example/ns#Order").unwrap()]);
}

#[test]
fn several_actions_make_one_shape() {
    let build = |actions: Vec<Action>| {
        ProtocolBuilder::for_actions(iri("urn:example:p").unwrap(), actions).build().unwrap()
    };
    let all = build(Action::BUILT_IN.to_vec());
    assert_eq!(all.actions(), Action::BUILT_IN);
    assert!(
        Action::BUILT_IN.iter().all(|action| all.needs_target(action) == action.needs_target())
    );
    assert_eq!(all, build(Action::BUILT_IN.into_iter().rev().chain([Action::Read]).collect()));
}

#[test]
fn verbs_and_prefixes_are_under_the_pin() {
    let builder = ProtocolBuilder::for_actions(iri("urn:example:p").unwrap(), [custom("Book")]);
    let worded =
        builder.clone().verb("reserve").verb("book").prefix("shop", "https://shop.example/ns#");
    let worded = worded.prefix("x", "urn:a:").prefix("x", "urn:b:").build().unwrap();
    assert_ne!(worded, builder.build().unwrap());

    let body = worded.to_json_ld();
    let loaded =
        PinnedProtocol::verify(body.as_bytes(), Syntax::JsonLd, worded.hash(), &LIMITS).unwrap();
    assert_eq!(loaded.verbs(), ["book", "reserve"]);
    assert_eq!(loaded.prefixes(), [("shop".into(), "https://shop.example/ns#".into())]);
}

#[test]
fn the_builder_links_only_outermost_shapes() {
    let build = |shapes| ProtocolBuilder::new(iri("urn:example:p").unwrap(), graph(shapes)).build();
    let orders = build(
        ":OrderShape sh:targetClass :Order ; sh:property [ sh:path :line ; sh:node :LineShape ] .
         :LineShape a sh:NodeShape ; sh:targetClass :Line ; sh:nodeKind sh:BlankNode .",
    );
    admit(&orders.unwrap(), ":o a :Order ; :line [ a :Line ] .").unwrap();
    assert_fails(build(":Shape a sh:NodeShape ."), "has a target");
}

#[test]
fn shapes_that_branch_at_every_level_cost_no_more_than_their_size() {
    let level = |n| format!(":s{n} sh:and ( :s{0} :s{0} ) ; sh:or ( :s{0} :s{0} ) .", n + 1);
    let levels: String = (0..50).map(level).collect();
    let deep = protocol(&format!(
        ":Request sh:targetClass a2a:Intent ; sh:property [ sh:path a2a:action ; sh:node :s0 ] .
         {levels} :s50 sh:class a2a:QueryAction ."
    ));
    assert_eq!(deep.actions(), [Action::Query]);
    admit(&deep, ":i a a2a:Intent ; a2a:action [ a a2a:QueryAction ] .").unwrap();
}

#[test]
fn a_long_cycle_of_shapes_does_not_fill_the_stack() {
    let link = |n| format!(":s{n} sh:node :s{} .", (n + 1) % 10_000);
    let cycle: String = (0..10_000).map(link).collect();
    match load(&document(&format!(":Request sh:targetClass a2a:Intent ; sh:node :s0 . {cycle}"))) {
        Ok(protocol) => {
            assert!(protocol.actions().is_empty() && !protocol.needs_target(&Action::Read))
        }
        Err(error) => assert!(error.is_limit(), "{error}"),
    }
}
