//! The mistakes that JSON Schema itself lets pass, and that would make a condition always hold.

use serde_json::Value;

/// Keywords whose value is a schema, or a list of them.
const APPLICATORS: [&str; 15] = [
    "additionalItems",
    "additionalProperties",
    "allOf",
    "anyOf",
    "contains",
    "else",
    "if",
    "items",
    "not",
    "oneOf",
    "prefixItems",
    "propertyNames",
    "then",
    "unevaluatedItems",
    "unevaluatedProperties",
];
/// Keywords whose value maps names to schemas.
const MAPS: [&str; 6] =
    ["$defs", "definitions", "dependencies", "dependentSchemas", "patternProperties", "properties"];
/// The other assertions, and the annotations that promise no check.
const OTHERS: &str = "const dependentRequired enum exclusiveMaximum exclusiveMinimum format \
    maxContains maxItems maxLength maxProperties maximum minContains minItems minLength \
    minProperties minimum multipleOf nullable pattern required type uniqueItems \
    $anchor $comment $dynamicAnchor $dynamicRef $id $ref $schema default deprecated description \
    example examples id title";
const CHECKED_FORMATS: [&str; 3] = ["date", "date-time", "uuid"];

/// Refuses a keyword that would be passed over, such as a misspelled one.
pub(super) fn check_known(schema: &Value) -> Result<(), String> {
    for (keyword, value) in schema.as_object().into_iter().flatten() {
        let keyword = keyword.as_str();
        if APPLICATORS.contains(&keyword) {
            let all = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
            all.iter().try_for_each(check_known)?;
        } else if MAPS.contains(&keyword) {
            value.as_object().into_iter().flatten().try_for_each(|(_, it)| check_known(it))?;
        } else if !keyword.starts_with("x-") && !OTHERS.split(' ').any(|known| known == keyword) {
            return Err(format!("the keyword `{keyword}` would not be checked"));
        }
    }
    let format = schema["format"].as_str().filter(|format| !CHECKED_FORMATS.contains(format));
    let is_narrowed = ["pattern", "enum", "const"].iter().any(|it| schema.get(it).is_some());
    match format
        .filter(|_| !is_narrowed && schema["type"] != "integer" && schema["type"] != "number")
    {
        Some(format) => {
            Err(format!("the `format` {format} would not be checked; give a `pattern`"))
        }
        None => Ok(()),
    }
}

/// Refuses a condition on properties of which no request can have any, as when it speaks of
/// `amount` and requests have `body.amount`.
pub(super) fn check_properties(condition: &Value, requests: &[Value]) -> Result<(), String> {
    let places: Vec<_> = requests.iter().map(|root| (root, root)).collect();
    check_at(condition, &places, "")
}

/// Each place is a request's schema at this pointer, with the root that it refers to.
fn check_at(condition: &Value, places: &[(&Value, &Value)], pointer: &str) -> Result<(), String> {
    let Some(named) = condition["properties"].as_object().filter(|named| !named.is_empty()) else {
        return Ok(());
    };
    let resolved = places.iter().map(|&(schema, root)| {
        let referred = schema["$ref"].as_str().and_then(|it| root.pointer(it.strip_prefix('#')?));
        (referred.unwrap_or(schema), root)
    });
    let places: Vec<_> = resolved.collect();
    let is_closed = |(schema, _): &(&Value, &Value)| {
        schema["additionalProperties"] == false && schema.get("patternProperties").is_none()
    };
    let mut is_possible = places.is_empty() || !places.iter().all(is_closed);
    for (name, condition) in named {
        let below =
            places.iter().filter_map(|&(it, root)| Some((it["properties"].get(name)?, root)));
        let below: Vec<_> = below.collect();
        is_possible |= !below.is_empty();
        check_at(condition, &below, &format!("{pointer}/{name}"))?;
    }
    if is_possible {
        return Ok(());
    }
    let known = places.iter().filter_map(|(schema, _)| schema["properties"].as_object());
    let known: Vec<_> = known.flatten().take(20).map(|(it, _)| format!("{pointer}/{it}")).collect();
    let first = named.keys().next().map(String::as_str).unwrap_or_default();
    Err(format!("no request has {pointer}/{first}; there can be: {}", known.join(", ")))
}
