//! JSON Schemas, and the lifting of JSON to requests.

use serde_json::{Value, json};
use symbolon_protocol::analysis::RequestSchema;
use symbolon_protocol::{Action, Admitted, Digest, PinnedProtocol, ProtocolBuilder, iri};

use crate::support::{LIMITS, assert_fails, graph, order_protocol, protocol};

fn schema(protocol: &PinnedProtocol) -> Value {
    RequestSchema::of(protocol, &LIMITS).unwrap().json_schema().clone()
}

fn send(protocol: &PinnedProtocol, request: Value) -> Result<Admitted, String> {
    let lifted = RequestSchema::of(protocol, &LIMITS).unwrap().lift(&request);
    protocol
        .admit_graph(lifted.map_err(|error| error.to_string())?, &LIMITS)
        .map_err(|error| error.to_string())
}

/// Asserts that the JSON is admitted, and says this of a blank root.
#[track_caller]
fn assert_lifts(protocol: &PinnedProtocol, request: Value, expected: &str) {
    let admitted = send(protocol, request).unwrap();
    let expected = graph(&format!("{} a :Order ; {expected} .", admitted.root()));
    let hash = |graph| Digest::of_graph(graph, &LIMITS).unwrap();
    assert_eq!(hash(admitted.graph()), hash(&expected), "{}", admitted.to_turtle());
}

fn orders() -> PinnedProtocol {
    protocol(
        ":Request sh:targetClass :Order ;
            sh:property [ sh:path :line ; sh:minCount 1 ; sh:node :Line ; sh:description 'What to send' ] .
         :Line sh:class :Line ; sh:property
            [ sh:path :sku ; sh:datatype xsd:string ; sh:pattern '^[A-Z]' ; sh:minCount 1 ; sh:maxCount 1 ],
            [ sh:path :quantity ; sh:datatype xsd:integer ; sh:minExclusive 0 ; sh:maxCount 1 ],
            [ sh:path :size ; sh:in ( :Small :Large ) ; sh:maxCount 1 ] .",
    )
}

#[test]
fn an_order_has_nested_lines() {
    let line = json!({
        "type": "object", "additionalProperties": false, "required": ["sku"],
        "properties": {
            "sku": { "type": "string", "pattern": "^[A-Z]" },
            "quantity": { "type": "integer", "minimum": 1 },
            "size": { "type": "string", "enum": ["https://shop.example/ns#Small", "https://shop.example/ns#Large"] },
        },
    });
    let lines =
        json!({ "type": "array", "minItems": 1, "items": line, "description": "What to send" });
    assert_eq!(schema(&orders())["properties"], json!({ "line": lines }));
    assert_lifts(
        &orders(),
        json!({ "line": [{ "sku": "N-1", "quantity": 2.0, "size": null }, { "sku": "B", "size": "https://shop.example/ns#Large" }] }),
        ":line [ a :Line ; :sku 'N-1' ; :quantity 2 ], [ a :Line ; :sku 'B' ; :size :Large ]",
    );
}

#[test]
fn what_does_not_fit_is_named_and_the_gate_decides_the_rest() {
    for (request, cause) in [
        (json!([]), "the request must be an object"),
        (json!({}), "/line is required"),
        (json!({ "line": [{ "sku": "A" }], "onlyIf": "cheap" }), "has the member \"onlyIf\""),
        (
            json!({ "line": [{ "sku": "A" }, { "sku": "B", "quantity": 1.5 }] }),
            "/line/1/quantity must be of type integer",
        ),
        (json!({ "line": [{ "sku": "A", "size": "Huge" }] }), "must be one of"),
        (json!({ "line": [{ "sku": "A", "quantity": 0 }] }), "does not conform"),
    ] {
        assert_fails(send(&orders(), request), cause);
    }
}

#[test]
fn an_intent_is_flat_and_its_action_is_never_guessed() {
    let all = ProtocolBuilder::for_actions(iri("urn:example:p").unwrap(), Action::BUILT_IN);
    let all = all.prefix("pod", "https://alice.pod/").build().unwrap();
    let schema = schema(&all);
    assert_eq!((&schema["type"], &schema["required"]), (&json!("object"), &json!(["action"])));
    assert_eq!(schema["properties"]["action"]["enum"], json!(Action::BUILT_IN));
    assert_eq!(
        schema["properties"]["modes"]["items"]["enum"],
        json!(["Read", "Write", "Append", "Control"])
    );

    for request in [
        json!({ "action": "list", "target": "https://alice.pod/" }),
        json!({ "action": "query", "parameters": [{ "key": "q", "value": "x" }] }),
        json!({ "action": "grant", "target": "urn:a", "recipient": "urn:b", "modes": ["Read", "Write"] }),
    ] {
        let admitted = send(&all, request.clone()).unwrap();
        let mut read = json!(admitted.intent());
        read.as_object_mut().unwrap().remove("id");
        assert_eq!((read, admitted.extras().len()), (request, 0));
    }
    let short = send(&all, json!({ "action": "read", "target": "pod:notes" })).unwrap();
    assert_eq!(short.intent().unwrap().target().unwrap().as_str(), "https://alice.pod/notes");
    assert_fails(send(&all, json!({ "target": "urn:a" })), "must have \"action\"");
    assert_fails(
        send(&all, json!({ "action": "grant", "target": "urn:a", "recipient": "urn:b" })),
        "/modes is required",
    );
    assert_fails(
        send(&all, json!({ "action": "query", "parameters": [{ "key": "n", "value": 1 }] })),
        "string",
    );
}

#[test]
fn a_choice_takes_the_branch_that_fits() {
    let payment = order_protocol(
        "sh:property [ sh:path :code ; sh:or ( [ sh:datatype xsd:date ] [ sh:datatype xsd:integer ] [ sh:datatype xsd:string ] ) ],
            [ sh:path :by ; sh:maxCount 1 ; sh:or (
                [ sh:class :Card ; sh:property [ sh:path :number ; sh:maxCount 1 ] ]
                [ sh:class :Bank ; sh:property [ sh:path :number ; sh:maxCount 1 ] ] ) ]",
    );
    assert_lifts(
        &payment,
        json!({ "code": ["2030-01-01", 7, "soon"], "by": { "type": "Bank", "number": "1" } }),
        ":code '2030-01-01'^^xsd:date, 7, 'soon' ; :by [ a :Bank ; :number '1' ]",
    );
    assert_fails(send(&payment, json!({ "by": { "number": "1" } })), "\"Card\", \"Bank\"");
}

#[test]
fn a_recursive_shape_refers_to_itself_and_lifting_is_bounded() {
    let parts = protocol(
        ":Request sh:targetClass :Order ; sh:node :Part .
         :Part sh:property [ sh:path :part ; sh:maxCount 1 ; sh:node :Part ] .",
    );
    let schema = schema(&parts);
    let reference = schema["properties"]["part"]["$ref"].as_str().unwrap();
    assert_eq!(schema.pointer(&reference[1..]).unwrap()["properties"]["part"]["$ref"], reference);

    let nested = |depth| (0..depth).fold(json!({}), |inner, _| json!({ "part": inner }));
    assert_lifts(&parts, nested(2), ":part [ :part [] ]");
    assert_fails(send(&parts, nested(100)), "levels of nesting");
}

#[test]
fn predicates_with_one_local_name_stay_apart() {
    let named = order_protocol(
        "sh:property [ sh:path :name ; sh:maxCount 1 ], [ sh:path schema:name ; sh:maxCount 1 ]",
    );
    for key in ["_name", ":name"] {
        assert_lifts(&named, json!({ "name": "a", key: "b" }), "schema:name 'a' ; :name 'b'");
    }
    assert_fails(send(&named, json!({ "_name": "a", ":name": "b" })), "are one member");
}

#[test]
fn every_key_is_one_that_hosts_accept() {
    let long = "n".repeat(70);
    let paths = format!(
        ":größe :gr__e :grüße :名前 :値段 :{long}1 :{long}2 :a%20b <urn:x:a.b> <urn:y:a.b>"
    );
    let shapes = paths.split(' ').map(|path| format!("[ sh:path {path} ; sh:maxCount 1 ]"));
    let wide = order_protocol(&format!("sh:property {}", shapes.collect::<Vec<_>>().join(",")));
    let schema = schema(&wide);
    let keys: Vec<_> = schema["properties"].as_object().unwrap().keys().collect();
    for key in &keys {
        let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte);
        assert!((1..=64).contains(&key.len()) && key.bytes().all(is_allowed), "{key}");
    }
    let all = send(&wide, keys.iter().map(|key| (key.as_str(), 1)).collect()).unwrap();
    assert_eq!((keys.len(), all.graph().len()), (10, 11));
    assert_lifts(&wide, json!({ "gr__e": 1, "größe": 2 }), ":gr__e 1 ; :größe 2");
}

#[test]
fn sequence_paths_give_the_same_members_as_nested_shapes() {
    let by_path = protocol(
        ":Request sh:targetClass a2a:Intent ; sh:property
            [ sh:path ( a2a:action rdf:type ) ; sh:in ( schema:ReadAction schema:DeleteAction ) ],
            [ sh:path ( a2a:action schema:object ) ; sh:minCount 1 ],
            [ sh:path ( a2a:action :copies ) ; sh:datatype xsd:integer ; sh:maxCount 1 ] .",
    );
    let schema = RequestSchema::of(&by_path, &LIMITS).unwrap();
    let members = &schema.json_schema()["properties"];
    assert_eq!(members["action"]["enum"], json!(["read", "delete"]));
    assert_eq!(members["copies"], json!({ "type": "integer" }));
    assert_eq!(schema.json_schema()["required"], json!(["action", "target"]));
    let graph =
        schema.lift(&json!({ "action": "read", "target": "urn:a:b", "copies": 2 })).unwrap();
    assert_eq!(by_path.admit_graph(graph, &LIMITS).unwrap().extras().count(), 1);
}

#[test]
fn a_pattern_is_given_only_if_it_means_the_same_in_json_schema() {
    for (pattern, expected) in [
        ("^[A-Z]{2}-[0-9]+?$", Some("^[A-Z]{2}-[0-9]+?$")),
        (r"^[\[a-z]\\w$", Some(r"^[\[a-z]\\w$")),
        (r"^[A-Z]\-[0-9\-\_]+\@\.\/$", Some(r"^[A-Z]-[0-9\-_]+@\.\/$")),
        (r"(?:a|\x20){1,}]}", Some(r"(?:a|\x20){1,}\]\}")),
        (r"^.\s\S[^\s-]", Some(r"^[^\n\r][ \t\n\r][^ \t\n\r][^ \t\n\r-]")),
        ("^[a-z-[aeiou]]$", None),
        (r"^\w+$", None),
        (r"^\d+$", None),
        (r"\bword", None),
        (r"\x{41}", None),
        (r"[\S]", None),
        ("(?i)a", None),
        ("[]a]", None),
        ("^*a", None),
        ("a**", None),
    ] {
        let protocol = order_protocol(&format!(
            "sh:property [ sh:path :p ; sh:maxCount 1 ; sh:datatype xsd:string ; sh:pattern {pattern:?} ]"
        ));
        let member = &schema(&protocol)["properties"]["p"];
        assert_eq!(member["pattern"].as_str(), expected);
        assert_eq!(member["description"].to_string().contains("XPath"), expected.is_none());
    }
}
