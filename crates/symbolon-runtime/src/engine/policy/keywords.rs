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
/// Each type, with the keywords that pass over a value of any other.
const TYPED: [(&str, &str); 4] = [
    ("number", "maximum minimum exclusiveMaximum exclusiveMinimum multipleOf"),
    ("string", "pattern format maxLength minLength"),
    ("array", "items prefixItems contains maxItems minItems"),
    (
        "object",
        "properties required additionalProperties patternProperties propertyNames maxProperties \
         minProperties",
    ),
];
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

/// Gives each schema with no `type` the types that its keywords are about. Otherwise `maximum`
/// would pass any string, and `pattern` any array.
pub(super) fn imply_types(schema: &mut Value) {
    let Some(schema) = schema.as_object_mut() else { return };
    let is_about = |keywords: &str| keywords.split(' ').any(|it| schema.contains_key(it));
    let types = TYPED.iter().filter(|(_, keywords)| is_about(keywords)).map(|(name, _)| *name);
    let types = Vec::from_iter(types);
    if !types.is_empty() && !is_about("type enum const") {
        schema.insert("type".to_owned(), types.into());
    }
    for (keyword, value) in schema {
        match (keyword.as_str(), value) {
            // A narrower schema there would not make a narrower condition.
            ("not" | "if" | "oneOf", _) => {}
            (keyword, Value::Object(map)) if MAPS.contains(&keyword) => {
                map.values_mut().for_each(imply_types);
            }
            (keyword, _) if !APPLICATORS.contains(&keyword) => {}
            (_, Value::Array(all)) => all.iter_mut().for_each(imply_types),
            (_, one) => imply_types(one),
        }
    }
}
