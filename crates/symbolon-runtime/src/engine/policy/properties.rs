//! Holding the names in a condition's JSON Schema against those that requests have.
//!
//! A schema passes over a property that is absent. So a misspelled one would always hold, and a
//! caller could leave one out to have its default.

use std::collections::HashSet;

use serde_json::Value;

/// Keywords whose schemas describe the same value as the schema that has them.
const IN_PLACE: [&str; 7] = ["allOf", "anyOf", "oneOf", "not", "if", "then", "else"];
const MOST_NAMED: usize = 20;

/// A request's schema at some pointer, with the root that it refers to.
type Place<'a> = (&'a Value, &'a Value);
/// Whether a schema is known to refuse a value.
type Fails<'a> = &'a dyn Fn(&Value, &Value) -> bool;

/// Refuses a condition on a property that no request declares, as when it speaks of `amount` and
/// requests have `body.amount`, or on one whose default `fails` it and that it does not require.
pub(super) fn check(condition: &Value, requests: &[Value], fails: Fails<'_>) -> Result<(), String> {
    check_at(condition, &flattened(requests.iter().map(|root| (root, root))), "", fails)
}

fn check_at(
    condition: &Value,
    places: &[Place<'_>],
    pointer: &str,
    fails: Fails<'_>,
) -> Result<(), String> {
    for (name, inner) in condition["properties"].as_object().into_iter().flatten() {
        let below = inside(places, |schema| schema["properties"].get(name));
        // One that is forbidden or required cannot be passed over.
        let is_decisive = *inner == false || listed(&condition["required"]).any(|it| it == name);
        let is_possible = takes_other_names(places) || (is_decisive && !is_closed(places));
        if below.is_empty() && !is_possible {
            let known = declared(places).take(MOST_NAMED).map(|it| format!("{pointer}/{it}"));
            let known = Vec::from_iter(known).join(", ");
            return Err(format!("no request has {pointer}/{name}; there can be: {known}"));
        }
        let mut defaults = below.iter().filter_map(|(schema, _)| schema.get("default"));
        if let Some(default) = defaults.find(|it| !is_decisive && fails(inner, it)) {
            return Err(format!(
                "a request without {pointer}/{name} would pass, though its default {default} does \
                 not; list it in `required`"
            ));
        }
        check_at(inner, &below, &format!("{pointer}/{name}"), fails)?;
    }
    for inner in ["items", "contains"].iter().filter_map(|it| condition.get(it)) {
        check_at(
            inner,
            &inside(places, |schema| schema.get("items")),
            &format!("{pointer}/*"),
            fails,
        )?;
    }
    // A value may fail an alternative or a negation, and still pass the whole.
    let is_conjunct = |inner| listed(&condition["allOf"]).any(|it| std::ptr::eq(it, inner));
    in_place(condition).try_for_each(|inner| {
        check_at(inner, places, pointer, if is_conjunct(inner) { fails } else { &|_, _| false })
    })
}

/// Whether members are meant to have names that no schema lists, as in a map.
fn takes_other_names(places: &[Place<'_>]) -> bool {
    let is_map = |(schema, _): &Place<'_>| {
        schema["additionalProperties"].is_object() || schema.get("patternProperties").is_some()
    };
    places.iter().any(is_map) || (declared(places).next().is_none() && !is_closed(places))
}

fn is_closed(places: &[Place<'_>]) -> bool {
    places.iter().any(|(schema, _)| schema["additionalProperties"] == false)
}

fn declared<'a>(places: &[Place<'a>]) -> impl Iterator<Item = &'a String> {
    places
        .iter()
        .filter_map(|(schema, _)| schema["properties"].as_object())
        .flat_map(|it| it.keys())
}

fn inside<'a>(
    places: &[Place<'a>],
    step: impl Fn(&'a Value) -> Option<&'a Value>,
) -> Vec<Place<'a>> {
    flattened(places.iter().filter_map(|&(schema, root)| Some((step(schema)?, root))))
}

/// The schemas, with all that they refer to or combine.
fn flattened<'a>(schemas: impl Iterator<Item = Place<'a>>) -> Vec<Place<'a>> {
    let (mut pending, mut seen, mut all) = (Vec::from_iter(schemas), HashSet::new(), Vec::new());
    while let Some((schema, root)) = pending.pop() {
        if seen.insert(std::ptr::from_ref(schema)) {
            let referred =
                schema["$ref"].as_str().and_then(|it| root.pointer(it.strip_prefix('#')?));
            pending.extend(in_place(schema).chain(referred).map(|inner| (inner, root)));
            all.push((schema, root));
        }
    }
    all
}

fn in_place(schema: &Value) -> impl Iterator<Item = &Value> {
    IN_PLACE.iter().filter_map(|keyword| schema.get(keyword)).flat_map(listed)
}

fn listed(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice).iter()
}
