//! JSON-LD documents with scoped contexts, containers, numbers and JSON literals.

use fastrand::Rng;
use serde_json::{Map, Value, json};

pub const BASE: &str = "http://base.example/a/b";
pub const REMOTE: &str = "http://context.example/";

const PLAIN: [&str; 3] = ["a", "b", "c"];
const SCOPED: [&str; 2] = ["p", "q"];
const TYPES: [&str; 3] = ["A", "B", "C"];
const CONTAINERS: [&str; 10] =
    ["list", "set", "texts", "indexed", "keyed", "ids", "types", "graph", "graphs", "json"];

/// A document, and the remote context that it may use.
pub fn document(rng: &mut Rng) -> (Value, Value) {
    let terms = terms(rng);
    let local = overrides(rng, 1);
    let context = match rng.u8(..4) {
        0 => terms.clone(),
        1 => json!([terms, local]),
        2 => json!([REMOTE, {"@base": "c/"}, local]),
        _ => json!([REMOTE, local]),
    };
    let mut document = match rng.u8(..3) {
        0 => {
            let twice = node(rng, 1);
            json!({rng.choice(["@graph", "@included"]).unwrap(): [twice, node(rng, 2), twice]})
        }
        _ => node(rng, 3),
    };
    document["@context"] = match document.get("@context") {
        Some(own) => {
            let outer = context.as_array().cloned().unwrap_or_else(|| vec![context]);
            outer.into_iter().chain([own.clone()]).collect()
        }
        None => context,
    };
    (document, json!({"@context": terms}))
}

fn terms(rng: &mut Rng) -> Value {
    let mut terms = json!({
        "@version": 1.1, "@vocab": "urn:v:", "id": "@id", "type": "@type", "more": "@nest",
        "x": "http://x.example/", "my_x": "http://my.example/#",
        "list": {"@container": "@list"}, "set": {"@id": "my_x:set", "@container": "@set"},
        "texts": {"@container": "@language"}, "indexed": {"@container": "@index"},
        "keyed": {"@container": "@index", "@index": "key"}, "ids": {"@container": "@id"},
        "types": {"@container": "@type"}, "graph": {"@container": "@graph"},
        "graphs": {"@container": ["@graph", rng.choice(["@id", "@index"])]},
        "json": {"@type": "@json"}, "back": {"@reverse": "x:forth"},
    });
    for name in SCOPED.into_iter().chain(TYPES) {
        let mut context = overrides(rng, 1);
        // If a term redefines itself, jsonld.js applies the new definition's context too early.
        context.as_object_mut().unwrap().remove(name);
        terms[name] = json!({"@id": format!("x:{name}"), "@context": context});
    }
    for name in ["list", "indexed", "ids", "graph", "graphs"] {
        if rng.bool() {
            terms[name]["@context"] = overrides(rng, 0);
        }
    }
    terms
}

/// A context that gives some terms another meaning.
fn overrides(rng: &mut Rng, depth: u8) -> Value {
    let mut context = Map::new();
    for _ in 0..rng.u8(1..4) {
        let iri = format!("{}{}", rng.choice(["urn:o:", "x:", "my_x:"]).unwrap(), rng.u8(..50));
        let plain = rng.choice(PLAIN).unwrap();
        let (key, value) = match rng.u8(..if depth == 0 { 8 } else { 10 }) {
            0..3 => (plain, json!(iri)),
            3 => (plain, json!({"@id": iri, "@type": rng.choice(["@id", "@vocab", "x:type"])})),
            4 => (plain, json!({"@id": iri, "@language": rng.choice([Some("de-CH"), None])})),
            5 => (plain, json!({"@id": iri, "@container": "@list"})),
            6 => ("@vocab", json!(format!("urn:w{}:", rng.u8(..9)))),
            7 => ("@language", json!("en")),
            _ => (rng.choice(SCOPED).unwrap(), json!({"@id": iri, "@context": overrides(rng, 0)})),
        };
        context.insert(key.to_owned(), value);
    }
    context.into()
}

fn identifier(rng: &mut Rng) -> String {
    let start = rng.choice(["urn:n:", "x:", "my_x:", "_:b", "_:b.", "#", "../", "./d/../"]);
    format!("{}{}", start.unwrap(), rng.u8(..5))
}

fn node(rng: &mut Rng, depth: u8) -> Value {
    let mut node = json!({});
    if rng.bool() {
        node[rng.choice(["@id", "id"]).unwrap()] = identifier(rng).into();
    }
    if rng.u8(..8) == 0 {
        node["@context"] = overrides(rng, 1);
    }
    let mut types = TYPES;
    rng.shuffle(&mut types);
    let types = &types[..rng.usize(..3)];
    if !types.is_empty() {
        node[rng.choice(["@type", "type"]).unwrap()] = json!(types);
    }
    node[rng.choice(PLAIN).unwrap()] = scalar(rng);
    for _ in 0..if depth == 0 { 0 } else { rng.u8(1..4) } {
        let keys = [&PLAIN[..], &SCOPED, &SCOPED, &CONTAINERS, &["back", "more"]];
        let key = rng.choice(keys.concat()).unwrap();
        // Under a type's context, jsonld.js does not read these maps in the scope that the standard gives.
        if types.is_empty() || !["ids", "types", "graphs"].contains(&key) {
            node[key] = value_of(key, rng, depth - 1);
        }
    }
    node
}

fn value_of(key: &str, rng: &mut Rng, depth: u8) -> Value {
    match key {
        "texts" => json!({"en": "one", "fr-CA": ["deux", "trois"], "@none": "four"}),
        "indexed" | "keyed" => json!({"one": node(rng, depth), "two": [node(rng, depth)]}),
        "ids" | "graphs" => json!({identifier(rng): node(rng, depth), "@none": node(rng, depth)}),
        "types" => json!({rng.choice(TYPES).unwrap(): node(rng, 0)}),
        "graph" | "back" => json!([node(rng, depth), node(rng, 0)]),
        "more" => json!({rng.choice(PLAIN).unwrap(): scalar(rng)}),
        "json" => literal(rng, 2),
        "list" => json!([scalar(rng), [scalar(rng)], node(rng, depth)]),
        _ => match rng.u8(..7) {
            0 => scalar(rng),
            1 => json!({"@value": number(rng), "@type": "http://www.w3.org/2001/XMLSchema#double"}),
            2 => json!({"@value": literal(rng, 1), "@type": "@json"}),
            3 => {
                let (reference, item) = (json!({"id": identifier(rng)}), scalar(rng));
                // In a list, jsonld.js does not look a scoped term up again, as the standard does.
                json!([
                    reference,
                    if SCOPED.contains(&key) { item } else { json!({"@list": [item]}) }
                ])
            }
            _ => node(rng, depth),
        },
    }
}

fn scalar(rng: &mut Rng) -> Value {
    match rng.u8(..5) {
        0 => rng.bool().into(),
        1 | 2 => number(rng),
        _ => rng.choice(["word", "x:name", "my_x:name", "../up"]).into(),
    }
}

/// A number that a double holds. jsonld.js takes one such as 1e-7 for zero, so none is so short.
fn number(rng: &mut Rng) -> Value {
    match rng.u8(..5) {
        0 => rng.i32(..).into(),
        1 => (f64::from(rng.i16(..)) / 100.0).into(),
        2 => (f64::from(rng.u8(..)) * 10_f64.powi(rng.i32(15..24))).into(),
        3 => (rng.u64(1 << 50..1 << 52) as f64 + 0.5).into(),
        _ => ((rng.f64() - 0.5) * 10_f64.powi(rng.i32(-30..30))).into(),
    }
}

fn literal(rng: &mut Rng, depth: u8) -> Value {
    let texts = ["@id", "", "é", "？", "👍", "\n\u{1}\u{7f}\"", "10", "9"];
    match rng.u8(..if depth == 0 { 3 } else { 6 }) {
        0 => rng.choice([json!(null), json!(true), json!(1e-7)]).unwrap(),
        1 => number(rng),
        2 => rng.choice(texts).into(),
        3 => (0..rng.u8(..3)).map(|_| literal(rng, depth - 1)).collect(),
        _ => (0..rng.u8(..5))
            .map(|_| (rng.choice(texts).unwrap(), literal(rng, depth - 1)))
            .collect(),
    }
}
