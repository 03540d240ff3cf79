//! Protocols from JSON Schema.

mod generated;
mod suite;

use serde_json::{Value, json};
use symbolon_protocol::json::{Dialect, JsonProtocol, SchemaError};
use symbolon_protocol::{GateError, PinnedProtocol, Syntax, iri};

use crate::support::{LIMITS, assert_fails};

fn builder(schema: Value) -> JsonProtocol<'static> {
    JsonProtocol::new(iri("urn:example:p").unwrap(), iri("urn:example:Act").unwrap(), schema)
}

fn protocol(schema: Value) -> PinnedProtocol {
    builder(schema).build().unwrap()
}

#[track_caller]
fn admits(protocol: &PinnedProtocol, text: &str) -> bool {
    match protocol.admit_json(text, &LIMITS) {
        Ok(_) => true,
        Err(GateError::Json(_)) => false,
        Err(other) => panic!("no verdict on {text}: {other}"),
    }
}

fn violations(schema: Value, text: &str) -> Vec<String> {
    let error = protocol(schema).admit_json(text, &LIMITS).unwrap_err();
    error.violations().iter().map(ToString::to_string).collect()
}

#[test]
fn lowering_gives_what_was_lifted_in_json_and_through_turtle() {
    let texts = [
        "null",
        "[]",
        "[[],[1],[1,1],{}]",
        r#"{"@id":null,"":"","a/b c%":{"é":"\u0000\n"}}"#,
        "[123456789012345678901234567890,0.1000000000000000000001,1.50,-0,1.0]",
    ];
    for schema in [
        json!({}),
        json!({ "additionalProperties": { "not": { "const": 7 } }, "maxProperties": 9 }),
    ] {
        let protocol = protocol(schema);
        for text in texts {
            let request = protocol.admit_json(text, &LIMITS).unwrap();
            assert_eq!(request.json(), Some(text));
            let again =
                protocol.admit(request.to_turtle().as_bytes(), Syntax::Turtle, &LIMITS).unwrap();
            let [before, after] =
                [text, again.json().unwrap()].map(|it| it.parse::<Value>().unwrap());
            assert_eq!((before, text.len()), (after, again.json().unwrap().len()));
        }
    }
    let request = protocol(json!({})).admit_json("[1e3,-1.25E-3,12e-1,0e5]", &LIMITS).unwrap();
    assert_eq!(request.json(), Some("[1000.0,-0.00125,1.2,0.0]"));
}

#[test]
fn json_with_no_single_reading_or_past_a_limit_is_refused() {
    let any = protocol(json!({}));
    assert_fails(any.admit_json(r#"{"a":[{"b":1,"b":2}]}"#, &LIMITS), "/a/0/b is given twice");
    assert_fails(any.admit_json("[1e999]", &LIMITS), "/0 has an exponent");
    assert_fails(any.admit_json("{} {}", &LIMITS), "not JSON");
    assert_fails(any.admit_json(&"[".repeat(100_000), &LIMITS), "nesting");
    assert_fails(any.admit_json(&json!(vec![0; 100_000]).to_string(), &LIMITS), "values in JSON");
}

#[test]
fn triples_that_no_json_lifts_to_are_refused() {
    let protocol = protocol(json!({
        "properties": { "n": { "maximum": 1 } }, "additionalProperties": { "type": ["array", "integer"] },
    }));
    let admit = |value: &str| {
        let turtle = format!(
            "PREFIX a2a: <https://w3id.org/jeswr/a2a#> PREFIX json: <urn:symbolon:json:>
             PREFIX key: <urn:symbolon:key:> PREFIX rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#>
             <urn:example:1> a a2a:Intent ; a2a:action [ a <urn:example:Act> ; json:value {value} ] ."
        );
        protocol.admit(turtle.as_bytes(), Syntax::Turtle, &LIMITS)
    };
    assert_eq!(admit("[ a json:Object ; key:n 1 ]").unwrap().json(), Some(r#"{"n":1}"#));
    assert_fails(admit("[ a json:Object ; key:n 2 ]"), "/n must be at most 1");
    for smuggled in [
        r#"[ a json:Object ; json:member [ json:key "n" ; json:value 5 ] ]"#,
        "[ a json:Object ; <urn:symbolon:key:%6E> 5 ]",
        r#"[ a json:Object ; key:other "text" ]"#,
        "[ a json:Object ; key:n 0, 1 ]",
        "[ a json:Object ; key:n 5e0 ]",
        "[ a json:Object ], [ a json:Object ; key:n 1 ]",
        "[ rdf:first _:a ; rdf:rest _:a ]",
    ] {
        assert_fails(admit(smuggled), "does not stand for JSON");
    }
    assert_fails(
        admit("1 ; <https://schema.org/object> <urn:example:ignored>"),
        "does not conform",
    );
}

#[test]
fn a_violation_is_told_by_pointer_in_json_words() {
    let line = json!({
        "type": "object", "required": ["sku"], "additionalProperties": false,
        "properties": {
            "sku": { "type": "string", "pattern": "^\\d+$" },
            "size": { "anyOf": [{ "enum": ["s", "m"] }, { "type": "null" }] },
            "count": { "type": ["integer", "null"], "minimum": 1 },
            "on": { "type": "string", "format": "date" },
        },
    });
    let order =
        json!({ "properties": { "a/b": { "type": "array", "minItems": 1, "items": line } } });
    for (lines, expected) in [
        ("[]", "/a~1b must have at least 1 item"),
        ("{}", "/a~1b must be of type array"),
        (r#"[{"sku":"1"},{}]"#, "/a~1b/1/sku is required"),
        (r#"[{"sku":"١"}]"#, r"/a~1b/0/sku must match ^\d+$"),
        (r#"[{"sku":"1","size":"xl"}]"#, r#"/a~1b/0/size must be one of "s", "m""#),
        (r#"[{"sku":"1","count":0}]"#, "/a~1b/0/count must be at least 1"),
        (r#"[{"sku":"1","count":1.5}]"#, "/a~1b/0/count must be of type integer or null"),
        (r#"[{"sku":"1","on":"2031-02-29"}]"#, "/a~1b/0/on must be a date such as 2031-01-31"),
        (r#"[{"sku":"1","extra":1}]"#, "/a~1b/0/extra is not allowed"),
    ] {
        assert_eq!(violations(order.clone(), &format!(r#"{{"a/b":{lines}}}"#)), [expected]);
    }
    let pet = |kind, field: &str| json!({ "properties": { "kind": { "const": kind } }, "required": ["kind", field] });
    let pets = json!({ "type": "object", "oneOf": [pet("cat", "lives"), pet("dog", "breed")] });
    assert_eq!(violations(pets, r#"{"kind":"dog"}"#), ["/breed is required"]);
    let counts = json!({ "additionalProperties": { "type": "integer" } });
    assert_eq!(violations(counts, r#"{"a":1,"b":"2"}"#), ["/b must be of type integer"]);
}

#[test]
fn openapi_30_has_its_own_keywords_and_each_direction_its_own_properties() {
    let document = json!({ "components": { "schemas": { "User": {
        "allOf": [{ "required": ["id", "password"] }],
        "properties": {
            "id": { "type": "integer", "readOnly": true },
            "password": { "type": "string", "writeOnly": true },
            "age": { "type": "integer", "nullable": true, "minimum": 0, "exclusiveMinimum": true },
            "friend": { "$ref": "#/components/schemas/User", "maxProperties": 0 },
        },
    } } } });
    let user = json!({ "$ref": "#/components/schemas/User" });
    let built = builder(user.clone()).response_schema(user).dialect(Dialect::OpenApi30);
    let protocol = built.document(&document).build().unwrap();
    assert!(admits(&protocol, r#"{"password":"x","age":null,"friend":{"password":"y"}}"#));
    assert!(!admits(&protocol, r#"{"password":"x","age":0}"#));
    assert_fails(protocol.admit_json(r#"{"password":"x","id":1}"#, &LIMITS), "/id is read-only");
    let reply =
        |text: &str| protocol.check_result(Some(("application/json", text.as_bytes())), &LIMITS);
    reply(r#"{"id":1}"#).unwrap();
    assert_fails(reply("{}"), "/id is required");
    assert_fails(protocol.check_result(None, &LIMITS), "is missing");
}

#[test]
fn what_shacl_cannot_say_is_named_and_never_refuses_more_than_the_schema() {
    let schema = json!({ "not": { "type": "array", "uniqueItems": true }, "pattern": "^(?!a)" });
    assert_fails(builder(schema.clone()).build(), "pattern, uniqueItems");
    let protocol = builder(schema).allow_unchecked().build().unwrap();
    assert_eq!(protocol.unchecked(), ["pattern", "uniqueItems"]);
    assert!(admits(&protocol, "[1,1]"));
    for unusable in
        [json!({ "$ref": "https://example.org/a.json" }), json!({ "$ref": "#" }), json!(1)]
    {
        assert!(matches!(builder(unusable).build(), Err(SchemaError::Unusable(_))));
    }
}

#[test]
fn patterns_mean_what_they_do_in_ecmascript() {
    for (pattern, matching, other) in [
        (r"^\w+$", "a_1", "é"),
        (r"^[\W_]$", "é", "a"),
        (r"^[\w-.]+$", "a-.", "a,"),
        (r"^\s$", "\u{FEFF}", "\u{85}"),
        (r"^.$", "😀", "\u{2028}"),
        (r"^(?<n>\uD83D\uDE00|\x41)\/{x}$", "😀/{x}", "B/{x}"),
        (r"^[^]$", "\n", ""),
        (r"^[a-c[]+$", "a[", "d"),
    ] {
        let protocol = protocol(json!({ "pattern": pattern }));
        assert!(admits(&protocol, &json!(matching).to_string()), "{pattern}");
        assert!(!admits(&protocol, &json!(other).to_string()), "{pattern}");
    }
}

#[test]
fn multiples_are_judged_by_their_digits() {
    for (factor, multiples, others) in [
        (0.01, ["19.99", "-3", "0.100"], ["0.001", "1e-3"]),
        (0.5, ["1.5", "2", "-0.50"], ["0.25", "1.2"]),
        (20.0, ["0", "-40.0", "1e2"], ["10", "20.1"]),
    ] {
        let protocol = protocol(json!({ "multipleOf": factor }));
        assert!(multiples.iter().all(|it| admits(&protocol, it)), "{factor}");
        assert!(!others.iter().any(|it| admits(&protocol, it)), "{factor}");
    }
    assert_fails(builder(json!({ "multipleOf": 3 })).build(), "multipleOf");
}

#[test]
fn a_schema_has_one_pin_which_its_document_keeps() {
    let [first, second] = [
        r##"{"type":"object","properties":{"a":{"enum":[1,"x"]},"b":{"items":{"$ref":"#/$defs/c"}}},"$defs":{"c":{}}}"##,
        r##"{"$defs":{"c":{}},"properties":{"b":{"items":{"$ref":"#/$defs/c"}},"a":{"enum":[1,"x"]}},"type":"object"}"##,
    ]
    .map(|text| protocol(text.parse().unwrap()));
    assert_eq!(first.hash(), second.hash());
    let read =
        PinnedProtocol::verify(first.to_turtle().as_bytes(), Syntax::Turtle, first.hash(), &LIMITS)
            .unwrap();
    assert!(admits(&read, r#"{"a":1.0}"#) && !admits(&read, r#"{"a":2}"#));
}
