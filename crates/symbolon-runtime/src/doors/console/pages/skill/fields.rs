//! A JSON Schema as a tree of fields, for the table of a contract and for its form.
//!
//! It may say less than the schema does. The gate still decides.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::doors::mcp::schema::Split;

/// A schema can be recursive, and can have thousands of properties.
const DEEPEST: usize = 5;
const MOST_FIELDS: usize = 200;

/// Keywords, with the words that stand before and after their values.
const CONSTRAINTS: [(&str, &str, &str); 12] = [
    ("format", "", ""),
    ("minimum", "at least ", ""),
    ("exclusiveMinimum", "above ", ""),
    ("maximum", "at most ", ""),
    ("exclusiveMaximum", "below ", ""),
    ("multipleOf", "a multiple of ", ""),
    ("minLength", "at least ", " character"),
    ("maxLength", "at most ", " character"),
    ("minItems", "at least ", " item"),
    ("maxItems", "at most ", " item"),
    ("pattern", "matches ", ""),
    ("default", "by default ", ""),
];

#[derive(Default)]
pub struct Field {
    pub name: String,
    pub is_required: bool,
    /// JSON Schema's names. With none, it can be anything.
    pub types: Vec<String>,
    pub description: Option<String>,
    /// The only values that it can have, if they are listed.
    pub choices: Vec<Value>,
    pub constraints: Vec<String>,
    pub is_secret: bool,
    /// An object's properties, the required ones first.
    pub members: Vec<Field>,
    /// What a list holds.
    pub item: Option<Box<Field>>,
    /// Whether it has members or items that are left out here.
    pub is_cut: bool,
}

impl Field {
    pub fn of_schema(schema: &Value) -> Self {
        let split = Split::new(schema.clone());
        let mut budget = MOST_FIELDS;
        Self { is_required: true, ..Self::read(&split, &[&split.body], 0, &mut budget) }
    }

    /// Its one type, apart from `null`.
    pub fn only_type(&self) -> Option<&str> {
        let mut types = self.types.iter().filter(|name| *name != "null");
        types.next().filter(|_| types.next().is_none()).map(String::as_str)
    }

    fn read(split: &Split, schemas: &[&Value], depth: usize, budget: &mut usize) -> Self {
        let parts = split.parts(schemas.iter().copied());
        let all = |keyword| parts.iter().filter_map(move |part| part.schema.get(keyword));
        // "This or null" is how many documents say "optional".
        let forms = all("type").filter(|name| *name != "null").count();
        let has_one_form = forms <= 1 && all("enum").chain(all("const")).count() <= 1;
        let applying = parts.iter().filter(|part| part.is_certain || has_one_form);
        let stated = |keyword| applying.clone().filter_map(move |part| part.schema.get(keyword));
        let first = |keyword| stated(keyword).next();

        let mut field = Self {
            description: first("description").and_then(Value::as_str).map(str::to_owned),
            choices: first("enum").map(listed).unwrap_or_default().into(),
            is_secret: all("writeOnly").any(|it| it == true)
                || all("format").any(|it| it == "password"),
            ..Self::default()
        };
        if let Some(only) = first("const") {
            field.choices = vec![only.clone()];
        }
        field.types =
            all("type").flat_map(listed).filter_map(Value::as_str).map(Into::into).collect();
        field.types.sort_by(|a, b| (a == "null", a).cmp(&(b == "null", b)));
        field.types.dedup();
        field.constraints = (CONSTRAINTS.iter())
            .filter_map(|&(keyword, before, unit)| Some(constraint(before, first(keyword)?, unit)))
            .collect();

        let required: Vec<_> =
            stated("required").flat_map(listed).filter_map(Value::as_str).collect();
        let mut properties = BTreeMap::<_, Vec<_>>::new();
        for (name, schema) in all("properties").filter_map(Value::as_object).flatten() {
            properties.entry((!required.contains(&name.as_str()), name)).or_default().push(schema);
        }
        properties.retain(|_, schemas| schemas.iter().any(|schema| **schema != false));
        let items: Vec<_> = all("items").filter(|schema| schema.is_object()).collect();
        let wanted = properties.len() + usize::from(!items.is_empty());
        if depth == DEEPEST || wanted > *budget {
            return Self { is_cut: wanted > 0, ..field };
        }
        *budget -= wanted;
        for ((is_optional, name), schemas) in properties {
            let member = Self::read(split, &schemas, depth + 1, budget);
            field.members.push(Self { name: name.clone(), is_required: !is_optional, ..member });
        }
        field.item =
            (!items.is_empty()).then(|| Self::read(split, &items, depth + 1, budget).into());
        field
    }

    /// Its type in words, such as "list of integer".
    pub fn kind(&self) -> String {
        let word = |name: &String| match (name.as_str(), &self.item) {
            ("array", Some(item)) if !item.types.is_empty() => format!("list of {}", item.kind()),
            ("array", _) => "list".to_owned(),
            _ => name.clone(),
        };
        let words: Vec<_> = self.types.iter().map(word).collect();
        match (words.is_empty(), self.members.is_empty()) {
            (false, _) => words.join(" or "),
            (true, true) => "any".to_owned(),
            (true, false) => "object".to_owned(),
        }
    }
}

/// A value as people write it: a string has no quotes.
pub fn spelled(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

fn listed(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

fn constraint(before: &str, value: &Value, unit: &str) -> String {
    let plural = if unit.is_empty() || value == 1 { "" } else { "s" };
    format!("{before}{}{unit}{plural}", spelled(value))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn size(field: &Field) -> usize {
        1 + field.members.iter().chain(field.item.as_deref()).map(size).sum::<usize>()
    }

    #[test]
    fn references_conjunctions_and_optional_values_are_followed() {
        let root = Field::of_schema(&json!({
            "allOf": [{ "required": ["size"] }, { "properties": { "size": { "minimum": 1 } } }],
            "properties": { "kind": { "anyOf": [{ "$ref": "#/$defs/Kind" }, { "type": "null" }] } },
            "$defs": { "Kind": { "type": "string", "enum": ["a", "b"] } },
        }));
        let [size, kind] = &root.members[..] else { panic!() };
        assert!(size.is_required && size.constraints == ["at least 1"]);
        assert_eq!((kind.kind(), kind.choices.len()), ("string or null".to_owned(), 2));
    }

    #[test]
    fn a_recursive_schema_is_cut() {
        let properties: BTreeMap<_, _> =
            (0..30).map(|it| (it.to_string(), json!({ "$ref": "#/$defs/Node" }))).collect();
        let node =
            json!({ "$ref": "#/$defs/Node", "$defs": { "Node": { "properties": properties } } });
        let root = Field::of_schema(&node);
        assert!(size(&root) <= MOST_FIELDS + 1 && root.members[29].is_cut);
    }
}
