//! `diff` for protocols from JSON Schema.

use serde_json::{Value, json};
use symbolon_protocol::analysis::Verdict::{Breaking, Compatible};
use symbolon_protocol::analysis::{Diff, Verdict, diff};
use symbolon_protocol::json::JsonProtocol;
use symbolon_protocol::{Limits, PinnedProtocol, iri};

fn builder(request: Value) -> JsonProtocol<'static> {
    let [id, action] = ["urn:example:protocol", "urn:example:action"].map(|it| iri(it).unwrap());
    JsonProtocol::new(id, action, request).allow_unchecked()
}

fn holding(schema: &Value) -> Value {
    let definitions = json!({"tree": {"type": "array", "items": {"$ref": "#/$defs/tree"}}});
    json!({"type": "object", "properties": {"a": schema}, "required": ["a"], "$defs": definitions})
}

fn taking(schema: &Value) -> PinnedProtocol {
    builder(holding(schema)).build().unwrap()
}

fn giving(schema: &Value) -> PinnedProtocol {
    builder(json!({"type": "object"})).response_schema(holding(schema)).build().unwrap()
}

fn compare(old: &PinnedProtocol, new: &PinnedProtocol) -> Diff {
    diff(old, new, &Limits::local())
}

fn closed(properties: Value, required: &[&str]) -> Value {
    json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
}

#[test]
fn widening_a_request_or_narrowing_a_reply_is_compatible_and_the_reverse_breaks() {
    let text = json!({"type": "string"});
    let pet = |kind: &str| closed(json!({"kind": {"const": kind}}), &["kind"]);
    let narrow_and_wide = [
        (json!({"enum": ["S", "M"]}), json!({"enum": ["L", "M", "S"]})),
        (json!({"enum": ["S", "M"]}), text.clone()),
        (json!({"type": "integer"}), json!({"type": "number"})),
        (json!({"type": "integer", "maximum": 20}), json!({"type": "integer", "maximum": 99})),
        (json!({"type": "number", "exclusiveMinimum": 0}), json!({"type": "number", "minimum": 0})),
        (
            json!({"type": "number", "minimum": 0.2, "maximum": 0.3}),
            json!({"minimum": 0.1, "maximum": 0.3}),
        ),
        (json!({"type": "string", "maxLength": 5}), json!({"type": "string", "maxLength": 500})),
        (json!({"type": "string", "pattern": "^[a-z]+$"}), text.clone()),
        (json!({"type": "string", "format": "uuid"}), text.clone()),
        (text.clone(), json!({"type": ["string", "null"]})),
        (text.clone(), json!({"anyOf": [text, {"type": "null"}]})),
        (json!({"type": "array", "minItems": 1}), json!({"type": "array"})),
        (
            json!({"type": "array", "items": {"enum": [1]}}),
            json!({"type": "array", "items": {"enum": [1, 2]}}),
        ),
        (json!({"$ref": "#/$defs/tree"}), json!({"type": "array", "items": {"type": "array"}})),
        (closed(json!({"x": text}), &[]), closed(json!({"x": text, "y": text}), &[])),
        (closed(json!({"x": text}), &["x"]), closed(json!({"x": text}), &[])),
        (closed(json!({}), &[]), json!({"type": "object"})),
        (json!({"type": "object", "properties": {"x": text}}), json!({"type": "object"})),
        (
            json!({"oneOf": [pet("cat"), pet("dog")]}),
            json!({"oneOf": [pet("cat"), pet("dog"), pet("eel")]}),
        ),
    ];
    for (narrow, wide) in narrow_and_wide {
        let verdicts = [
            compare(&taking(&narrow), &taking(&wide)),
            compare(&giving(&wide), &giving(&narrow)),
            compare(&taking(&wide), &taking(&narrow)),
            compare(&giving(&narrow), &giving(&wide)),
        ];
        let expected = [Compatible, Compatible, Breaking, Breaking];
        assert_eq!(
            verdicts.each_ref().map(|it| it.verdict),
            expected,
            "{narrow} {wide} {verdicts:#?}"
        );
        assert!(verdicts.iter().all(|it| !it.changes.is_empty()), "{narrow} {wide}");
    }
}

#[test]
fn changes_are_told_by_pointer_with_a_witness_in_both_syntaxes() {
    let line = |most: u32, required: &[&str]| {
        let quantity = json!({"type": "integer", "maximum": most});
        json!({"type": "array", "items": closed(json!({"a/b": quantity, "note": {}}), required)})
    };
    let (old, new) = (taking(&line(99, &[])), taking(&line(20, &["note"])));
    let diff = compare(&old, &new);
    assert_eq!(
        Vec::from_iter(diff.changes.iter().map(ToString::to_string)),
        [
            "breaking: request /a/*/a~1b: now requires maximum 20",
            "breaking: request /a/*/note: now requires this member",
        ]
    );
    let (witness, limits) = (diff.witness.unwrap(), Limits::local());
    assert_eq!(witness.json.unwrap(), r#"{"a":[{"a/b":21}]}"#);
    let admits = |it: &PinnedProtocol| {
        it.admit(witness.turtle.as_bytes(), symbolon_rdf::Syntax::Turtle, &limits).is_ok()
    };
    assert!(admits(&old) && !admits(&new), "{}", witness.turtle);
}

#[test]
fn new_wording_is_compatible_and_is_shown() {
    let version = |text: &str| {
        let schema =
            holding(&json!({"not": {"pattern": "^x", "description": text}, "description": text}));
        builder(schema).description(text).build().unwrap()
    };
    let diff = compare(&version("Old."), &version("New."));
    assert_eq!(diff.verdict, Compatible);
    let paths: Vec<_> = diff.changes.iter().map(|change| change.path.as_str()).collect();
    assert_eq!(paths, ["", "/a"]);
    assert!(diff.changes.iter().all(|change| change.message.ends_with(r#"now "New.""#)));
}

#[test]
fn shapes_that_were_edited_are_not_judged_by_their_schema() {
    let generated = taking(&json!({"type": "string", "maxLength": 77}));
    let turtle = generated.to_turtle().replace("sh:maxLength 77", "sh:maxLength 7");
    let edited =
        PinnedProtocol::load(turtle.as_bytes(), symbolon_rdf::Syntax::Turtle, &Limits::local());
    assert_ne!(compare(&generated, &edited.unwrap()).verdict, Compatible);
}

fn random_schema(random: &mut fastrand::Rng, depth: u32) -> Value {
    let mut schema = json!({});
    for _ in 0..random.u32(1..4) {
        let small = random.u32(0..3);
        let choice = random.u32(0..if depth == 0 { 12 } else { 20 });
        let kind = ["string", "integer", "number", "array", "object", "null"][random.usize(..6)];
        let name = ["x", "y"][random.usize(..2)];
        let mut inner = || random_schema(random, depth - 1);
        let (keyword, value) = match choice {
            0..3 => ("type", json!(kind)),
            3 => ("enum", json!([small, name])),
            4 => ("minimum", json!(small)),
            5 => ("exclusiveMaximum", json!(small)),
            6 => ("maxLength", json!(small)),
            7 => ("minItems", json!(small)),
            8 => ("required", json!([name])),
            9 => ("additionalProperties", json!(false)),
            10 => ("pattern", json!(name)),
            11 => ("$ref", json!("#/$defs/tree")),
            12 | 13 => ("properties", json!({name: inner()})),
            14 => ("items", inner()),
            15 => ("additionalProperties", inner()),
            16 => ("not", inner()),
            _ => (["allOf", "anyOf", "oneOf"][small as usize], json!([inner(), inner()])),
        };
        schema[keyword] = value;
    }
    schema
}

#[test]
fn no_value_contradicts_a_proof_and_most_pairs_are_decided() {
    let scalars = [json!(null), json!(true), json!(-1), json!(0), json!(1), json!(1.5), json!(2)];
    let mut values =
        [&scalars[..], &[json!(""), json!("x"), json!("yy"), json!([]), json!({})]].concat();
    for it in values.clone() {
        values.extend([json!([it]), json!([it, 1]), json!({"x": it}), json!({"y": it, "z": it})]);
    }
    let mut random = fastrand::Rng::with_seed(14);
    let versions: Vec<_> = (0..20)
        .map(|_| {
            let schema = random_schema(&mut random, 2);
            let protocol = taking(&schema);
            let admits =
                |it: &Value| protocol.admit_json(&json!({"a": it}).to_string(), &Limits::local());
            let admitted: Vec<_> = values.iter().map(|it| admits(it).is_ok()).collect();
            (schema, protocol, admitted)
        })
        .collect();
    let mut counts = [0; 3];
    for (old, new) in versions.iter().flat_map(|old| versions.iter().map(move |new| (old, new))) {
        let verdict = compare(&old.1, &new.1).verdict;
        let is_lost = old.2.iter().zip(&new.2).any(|(before, after)| *before && !after);
        assert!(verdict != Compatible || !is_lost, "{} to {}", old.0, new.0);
        counts[verdict as usize] += 1;
    }
    assert!(counts[Compatible as usize] > 30, "{counts:?}");
    assert!(counts[Verdict::Unknown as usize] < 400 / 5, "{counts:?}");
}
