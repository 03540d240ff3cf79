//! Generated schemas and values, judged by the gate and by the `jsonschema` crate.

use fastrand::Rng;
use serde_json::{Map, Value, json};
use symbolon_protocol::{GateError, Syntax};

use super::builder;
use crate::support::LIMITS;

const KEYS: [&str; 5] = ["a", "b", "ab", "@id", ""];
const TYPES: [&str; 7] = ["array", "boolean", "integer", "null", "number", "object", "string"];

fn pick<'a>(rng: &mut Rng, from: &[&'a str]) -> &'a str {
    from[rng.usize(..from.len())]
}

fn value(rng: &mut Rng, depth: u8) -> Value {
    match rng.u8(..if depth == 0 { 5 } else { 9 }) {
        0 => Value::Null,
        1 => rng.bool().into(),
        2 => rng.i8(-1..4).into(),
        3 => (f64::from(rng.i8(-2..7)) / 2.0).into(),
        4 => pick(rng, &["", "a", "ab", "b1", "é😀"]).into(),
        5 | 6 => (0..rng.u8(..4)).map(|_| value(rng, depth - 1)).collect(),
        _ => (0..rng.u8(..4)).map(|_| (pick(rng, &KEYS), value(rng, depth - 1))).collect(),
    }
}

/// A schema may refer to the root only once it has gone into the value.
fn schema(rng: &mut Rng, depth: u8, may_recur: bool) -> Value {
    if rng.u8(..12) == 0 {
        return rng.bool().into();
    }
    let mut keywords = Map::new();
    for _ in 0..rng.u8(1..4) {
        let inside = |rng: &mut Rng| schema(rng, depth - 1, true);
        let beside = |rng: &mut Rng| schema(rng, depth - 1, may_recur);
        let (keyword, argument) = match rng.u8(..if depth == 0 { 11 } else { 25 }) {
            0 => ("type", pick(rng, &TYPES).into()),
            1 => ("type", json!([pick(rng, &TYPES[..3]), pick(rng, &TYPES[3..])])),
            2 => ("enum", (0..rng.u8(1..4)).map(|_| value(rng, 1)).collect()),
            3 => (
                pick(rng, &["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"]),
                (f64::from(rng.u8(..5)) / 2.0).into(),
            ),
            4 => (
                pick(
                    rng,
                    &[
                        "minLength",
                        "maxLength",
                        "minItems",
                        "maxItems",
                        "minProperties",
                        "maxProperties",
                        "minContains",
                        "maxContains",
                    ],
                ),
                rng.u8(..3).into(),
            ),
            5 => ("pattern", pick(rng, &["^a", "b$", r"\d", "^..$"]).into()),
            6 => ("required", json!([pick(rng, &KEYS)])),
            7 => ("dependentRequired", json!({ pick(rng, &KEYS): [pick(rng, &KEYS)] })),
            8 if rng.u8(..4) == 0 => ("uniqueItems", true.into()),
            8..=10 if may_recur => ("$ref", "#".into()),
            8..=10 => ("const", value(rng, 1)),
            11..=13 => ("properties", (0..2).map(|_| (pick(rng, &KEYS), inside(rng))).collect()),
            14..=16 => (
                pick(rng, &["items", "contains", "additionalProperties", "propertyNames"]),
                inside(rng),
            ),
            17 => ("patternProperties", json!({ pick(rng, &["^a", "b"]): inside(rng) })),
            18 => ("prefixItems", (0..rng.u8(1..3)).map(|_| inside(rng)).collect()),
            19 => ("dependentSchemas", json!({ pick(rng, &KEYS): beside(rng) })),
            20..=22 => (
                pick(rng, &["allOf", "anyOf", "oneOf"]),
                (0..rng.u8(1..4)).map(|_| beside(rng)).collect(),
            ),
            23 => ("not", beside(rng)),
            _ => {
                keywords.insert(pick(rng, &["then", "else"]).into(), beside(rng));
                ("if", beside(rng))
            }
        };
        keywords.insert(keyword.into(), argument);
    }
    keywords.into()
}

#[test]
fn the_gate_agrees_with_another_validator_and_loses_nothing() {
    let (mut rng, mut verdicts) = (Rng::with_seed(14), [0; 2]);
    for _ in 0..300 {
        let schema = schema(&mut rng, 3, false);
        let protocol = builder(schema.clone())
            .allow_unchecked()
            .build()
            .unwrap_or_else(|error| panic!("{schema}: {error}"));
        let shown = protocol.request_schema(&LIMITS).unwrap();
        let validators = [&schema, &shown].map(|it| jsonschema::draft202012::new(it).unwrap());
        for _ in 0..15 {
            let value = value(&mut rng, 3);
            let [is_valid, fits_shown] = validators.each_ref().map(|it| it.is_valid(&value));
            assert_eq!(is_valid, fits_shown, "{schema} is shown as {shown}, on {value}");
            match protocol.admit_json(&value.to_string(), &LIMITS) {
                Ok(request) => {
                    assert!(
                        is_valid || !protocol.unchecked().is_empty(),
                        "{schema} admits {value}"
                    );
                    let turtle = request.to_turtle();
                    let again = protocol.admit(turtle.as_bytes(), Syntax::Turtle, &LIMITS).unwrap();
                    for lowered in [request.json(), again.json()] {
                        assert_eq!(lowered.unwrap().parse::<Value>().unwrap(), value);
                    }
                }
                Err(error @ GateError::Json(_)) => {
                    assert!(!is_valid, "{schema} refuses {value}: {error}");
                    for violation in error.violations() {
                        let place = violation
                            .pointer
                            .rsplit_once('/')
                            .filter(|_| violation.message == "is required");
                        let place = place.map_or(&*violation.pointer, |(parent, _)| parent);
                        assert!(
                            value.pointer(place).is_some(),
                            "{violation} in {value}, under {schema}"
                        );
                    }
                }
                Err(error) => panic!("{schema} gives no verdict on {value}: {error}"),
            }
            verdicts[usize::from(is_valid)] += 1;
        }
    }
    assert!(verdicts.iter().all(|&count| count > 1000), "{verdicts:?}");
}
