//! The four rules of the gate, and their corners.

use symbolon_protocol::{Action, GateError, PinnedProtocol, ProtocolBuilder, Syntax, iri};

use crate::support::{
    LIMITS, admit, assert_fails, intent_protocol, order_protocol, protocol, turtle,
};

fn prebuilt(actions: &[Action]) -> PinnedProtocol {
    ProtocolBuilder::for_actions(iri("urn:example:p").unwrap(), actions.to_vec()).build().unwrap()
}

/// A read of `:notes`, with more said of its action.
fn read(more: &str) -> String {
    format!(
        ":i a a2a:Intent ; a2a:action [ a schema:ReadAction ; schema:object :notes ; {more} ] ."
    )
}

#[test]
fn a_message_is_one_whole_graph() {
    let reads = prebuilt(&[Action::Read]);
    let relative = read("").replace(":notes", "<../secret>");
    let json = |body: &str| body.as_bytes().to_vec();
    for (message, syntax) in [
        (turtle(&relative), Syntax::Turtle),
        (turtle(&format!(":g {{ {} }}", read(""))), Syntax::TriG),
        (json(r#"{"@context": "https://context.example/", "@id": "urn:i"}"#), Syntax::JsonLd),
        (json(r#"{"@id": "urn:i", "@type": "urn:T", "onlyIf": "empty"}"#), Syntax::JsonLd),
    ] {
        let refusal = reads.admit(&message, syntax, &LIMITS).unwrap_err();
        assert!(refusal.is_unreadable(), "{refusal}");
    }
    let based = admit(&reads, &format!("BASE <https://a.example/b/c> {relative}")).unwrap();
    assert_eq!(based.intent().unwrap().target().unwrap().as_str(), "https://a.example/secret");
}

#[test]
fn a_limit_is_never_a_verdict() {
    let reads = prebuilt(&[Action::Read]);
    let (mut few_triples, mut few_steps) = (LIMITS, LIMITS);
    few_triples.message_triples = 3;
    (few_steps.steps, few_steps.steps_per_triple) = (2, 0);
    for limits in [few_triples, few_steps] {
        assert!(
            reads.admit_graph(crate::support::graph(&read("")), &limits).unwrap_err().is_limit()
        );
    }
}

#[test]
fn there_is_one_root_and_all_hangs_from_it() {
    let orders = order_protocol("a sh:NodeShape");
    admit(&orders, "[] a :Order ; :next :a . :a :next :b . :b :next :a .").unwrap();
    for (message, cause) in [
        ("", "no node of type"),
        (":o a :Order ; :next [ a :Order ] .", "one root"),
        (":o a :Order . :x :about :o .", "cannot be reached"),
        (":o a :Order ; :p 1 . :p :means 2 .", "cannot be reached"),
        (":o a :Order . :a :p :b . :b :p :a .", "cannot be reached"),
        (":o a :Rush . :Rush rdfs:subClassOf :Order .", "rdfs:subClassOf"),
    ] {
        assert_fails(admit(&orders, message), cause);
    }
}

#[test]
fn a_root_is_the_subject_of_a_triple() {
    let fixed = protocol(":Request sh:targetNode :o .");
    admit(&fixed, ":o :p 1 .").unwrap();
    assert_fails(admit(&fixed, ""), "says nothing about it");
    assert_fails(admit(&fixed, ":x :p :o ."), "says nothing about it");
    assert_fails(admit(&order_protocol("sh:targetNode :absent"), ":o a :Order ."), "absent");
    assert_fails(admit(&protocol(":Request sh:targetObjectsOf :p ."), ":x :p 1 ."), "says nothing");
}

#[test]
fn linked_shapes_apply_by_their_targets_and_no_others_do() {
    let protocol = protocol(
        ":protocol a2a:requestShape :Refund, :Dated .
         :Request sh:targetClass :Order .
         :Refund sh:targetClass :Return ; sh:property [ sh:path :reason ; sh:minCount 1 ] .
         :Dated sh:targetSubjectsOf :on ; sh:property [ sh:path :on ; sh:datatype xsd:date ] .
         :Unlinked sh:targetClass :Order, :Line ; sh:in () .",
    );
    admit(&protocol, ":o a :Order ; :line [ a :Line ] .").unwrap();
    assert_fails(admit(&protocol, ":o a :Return ."), "reason");
    assert_fails(admit(&protocol, ":o a :Order ; :on 5 ."), "xsd:date");
    let both = admit(&protocol, ":o a :Order, :Return ; :reason 1 .").unwrap();
    assert_eq!(both.route_type(), None);
}

#[test]
fn a_warning_also_refuses() {
    let orders =
        order_protocol("sh:property [ sh:path :p ; sh:minCount 1 ; sh:severity sh:Warning ]");
    assert!(matches!(admit(&orders, ":o a :Order ."), Err(GateError::NotConforming(_))));
}

#[test]
fn a_refusal_names_the_innermost_cause() {
    let grant = ":i a a2a:Intent ; a2a:action [ a a2a:GrantAction ; schema:object :a ; schema:recipient :b ] .";
    for actions in [&[Action::Grant][..], &Action::BUILT_IN] {
        let refusal = admit(&prebuilt(actions), grant).unwrap_err();
        let said = refusal.to_string();
        assert!(said.contains("a2a:mode") && !said.contains("ReadAction"), "{said}");
        assert!(refusal.is_incomplete());
    }
    for actions in [&[Action::Grant][..], &[Action::Grant, Action::List]] {
        assert!(!admit(&prebuilt(actions), &read("")).unwrap_err().is_incomplete());
    }
}

#[test]
fn an_intent_has_exactly_one_reading() {
    let any = protocol(":Request sh:targetClass a2a:Intent .");
    let parameter = |body| format!("{} :i a2a:parameter [ {body} ] .", read(""));
    for (message, cause) in [
        (read("").replace(":i ", "[] "), "the id must be an IRI"),
        (":i a a2a:Intent .".into(), "there is no action"),
        (":i a a2a:Intent ; a2a:action :i .".into(), "a node of its own"),
        (":i a a2a:Intent ; a2a:action 'read' .".into(), "no type of action"),
        (":i a a2a:Intent ; a2a:action [ a 'read' ] .".into(), "must be an IRI"),
        (read("") + &read(""), "more than one action"),
        (read("a schema:DeleteAction"), "more than one type"),
        (read("schema:object :other"), "more than one target"),
        (read("schema:target :other"), "schema:target"),
        (read("").replace(":notes", "[]"), "the target must be an IRI"),
        (read("schema:recipient 'bob'"), "the recipient must be an IRI"),
        (read("schema:agent :a") + ":i schema:agent :b .", "more than one agent"),
        (read("a2a:mode acl:Read, acl:Root"), "acl:Root"),
        (read("") + ":i a2a:mode acl:Control .", "no part of an intent"),
        (read("") + ":i a :Urgent .", "no part of an intent"),
        (read("") + ":notes :ownedBy :me .", "no part of an intent"),
        (parameter("a2a:paramValue 'v'"), "no key"),
        (parameter("a2a:paramKey 'k' ; a2a:paramValue 'a', 'b'"), "more than one value"),
        (parameter("a2a:paramKey 'k' ; a2a:paramValue :v"), "must be a literal"),
        (parameter("a2a:paramKey 'k' ; a2a:paramValue 'v'@en"), "must be a plain string"),
        (parameter("a2a:paramKey 'k' ; a2a:paramValue 'v' ; :unit :kg"), "no part of an intent"),
    ] {
        assert_fails(admit(&any, &message), cause);
    }
    let both_namespaces = read("next:mode acl:Read ; a2a:mode acl:Read") + ":i a next:Intent .";
    assert_eq!(admit(&any, &both_namespaces).unwrap().intent().unwrap().modes().len(), 1);
}

#[test]
fn a_further_triple_must_be_constrained_at_its_node() {
    let reason = "sh:property [ sh:path :reason ; sh:datatype xsd:string ]";
    let said = read(":reason 'audit'");
    let typed_target = "sh:property [ sh:path schema:object ; sh:class :Note ]";
    let two_steps = "sh:property [ sh:path ( :note :text ) ; sh:maxCount 1 ]";
    for (shape, message, extras) in [
        (reason.to_owned(), said.clone(), Some(1)),
        (reason.into(), read("") + ":i :reason 'audit' .", None),
        (reason.into(), read("") + ":notes :reason 'audit' .", None),
        (format!("sh:node [ sh:deactivated true ; {reason} ]"), said.clone(), None),
        (format!("sh:not [ sh:class :Other ; {reason} ]"), said.clone(), None),
        (
            format!("sh:or ( [ sh:class schema:ReadAction ; {reason} ] [ sh:class :B ] )"),
            said.clone(),
            Some(1),
        ),
        (
            format!("sh:or ( [ sh:class schema:ReadAction ] [ sh:class :B ; {reason} ] )"),
            said.clone(),
            None,
        ),
        (
            "sh:node [ sh:closed true ; sh:ignoredProperties ( rdf:type schema:object :reason ) ]"
                .into(),
            said,
            None,
        ),
        ("sh:property [ sh:path :note ]".into(), read(":note [ :text 'x' ]"), None),
        (two_steps.into(), read(":note [ :text 'x' ]"), Some(2)),
        (two_steps.into(), read(":text 'x'"), None),
        (typed_target.into(), read("") + ":notes a :Note .", Some(1)),
        (typed_target.into(), read("") + ":notes a :Note, :Secret .", None),
    ] {
        match (admit(&intent_protocol(&shape), &message), extras) {
            (Ok(admitted), _) => {
                assert_eq!(Some(admitted.extras().len()), extras, "{shape}\n{message}")
            }
            (refused, None) => assert_fails(refused, "no shape constrains it"),
            (Err(error), _) => panic!("{error}\n{shape}\n{message}"),
        }
    }
}

#[test]
fn only_request_shapes_make_room_for_a_triple() {
    let protocol = protocol(
        ":Request sh:targetClass a2a:Intent . :protocol a2a:responseShape :Reply .
         :Reply sh:targetClass schema:ReadAction ; sh:property [ sh:path schema:result ] .",
    );
    assert_fails(admit(&protocol, &read("schema:result :x")), "no shape constrains it");
}

#[test]
fn an_intent_does_not_get_in_as_something_else() {
    let disguised = read("") + ":i a :Order .";
    let orders = order_protocol("sh:property [ sh:path rdf:type ]");
    assert_fails(admit(&orders, &disguised), "the root is an a2a:Intent");
    admit(&order_protocol("sh:class a2a:Intent, :Order"), &disguised).unwrap();
}

#[test]
fn a_second_gate_must_see_the_same_root() {
    let wrapper = order_protocol("a sh:NodeShape");
    let cyclic = admit(&wrapper, ":o a :Order ; :p :r . :r a :Refund ; :p :o .").unwrap();
    assert_eq!(cyclic.readmit(&wrapper, &LIMITS).unwrap().root(), cyclic.root());
    assert_fails(
        cyclic.readmit(&protocol(":Request sh:targetClass :Refund ."), &LIMITS),
        "one root",
    );
}
