//! A schema in any dialect, with all that it refers to, as one well-formed schema in draft 2020-12.

use std::collections::{BTreeSet, VecDeque};

use foldhash::{HashMap, HashSet};
use serde_json::{Map, Value, json};

use super::references::{Base, References, within};
use super::rules::Kind;
use super::{Dialect, Direction, SchemaError, Source, unusable};

const DRAFT_2020: &str = "https://json-schema.org/draft/2020-12/schema";
/// A JSON reader takes 128 levels, and a schema within `properties` is two.
const DEEPEST: usize = 56;
/// Bounds the search for a property's `readOnly`.
const MOST_PARTS: usize = 256;
/// A reply with more subschemas than this is abridged. In some APIs every reply can expand into
/// every other, and each protocol would hold the whole API.
const MOST_SUBSCHEMAS: usize = 4_000;
/// How many subschemas an abridged schema keeps, nearest first.
const KEPT_SUBSCHEMAS: usize = 500;
/// What an abridged schema does not check.
const ABRIDGED: &str = "$ref (far within a very large reply)";
/// What still counts beside a `$ref` in the older dialects. `nullable` is meant to, if it is there.
const BESIDE_REFERENCE: [&str; 6] =
    ["$ref", "description", "nullable", "readOnly", "title", "writeOnly"];

type Object = Map<String, Value>;

/// The standalone schema, and the keywords that had to be left out of it.
pub(super) fn bundle(source: &Source<'_>) -> Result<(Value, BTreeSet<String>), SchemaError> {
    if !source.may_abridge {
        return bundle_nearest(source, usize::MAX);
    }
    match bundle_nearest(source, MOST_SUBSCHEMAS)? {
        (_, unchecked) if unchecked.contains(ABRIDGED) => bundle_nearest(source, KEPT_SUBSCHEMAS),
        whole => Ok(whole),
    }
}

/// Follows references, breadth first, until `most` subschemas have been read.
fn bundle_nearest(
    source: &Source<'_>,
    most: usize,
) -> Result<(Value, BTreeSet<String>), SchemaError> {
    let declared = source.schema["$schema"].as_str();
    let dialect = match declared {
        None => source.dialect,
        Some(iri) if iri.contains("//json-schema.org/draft-0") => Dialect::OpenApi30,
        Some(iri) if iri.contains("//json-schema.org/") || iri.contains("//spec.openapis.org/") => {
            Dialect::Draft2020
        }
        Some(iri) => return Err(unusable(format!("its dialect, {iri:?}, is not known"))),
    };
    let mut bundler = Bundler {
        references: References::new(source.document.unwrap_or(source.schema)),
        dialect,
        has_nullable: declared.is_none(),
        direction: source.direction,
        names: HashMap::default(),
        taken: HashSet::default(),
        pending: VecDeque::new(),
        subschemas: 0,
        unchecked: BTreeSet::new(),
    };
    if !is_schema(source.schema) {
        return Err(unusable("a schema is an object or a boolean"));
    }
    let root = bundler.root(source.schema)?;
    let mut root = match root {
        Value::Object(root) => root,
        Value::Bool(false) => Object::from_iter([("not".to_owned(), json!({}))]),
        _ => Object::new(),
    };
    let mut definitions = Object::new();
    while let Some((name, schema, base)) = bundler.pending.pop_front() {
        let definition = if bundler.subschemas < most {
            bundler.schema(schema, &base, 0, &BTreeSet::new())?
        } else {
            bundler.unchecked.insert(ABRIDGED.to_owned());
            json!({ "$comment": UNCHECKED })
        };
        definitions.insert(name, definition);
    }
    if !definitions.is_empty() {
        root.insert("$defs".into(), definitions.into());
    }
    root.insert("$schema".into(), DRAFT_2020.into());
    Ok((root.into(), bundler.unchecked))
}

struct Bundler<'a> {
    references: References<'a>,
    dialect: Dialect,
    has_nullable: bool,
    direction: Direction,
    /// The name in `$defs` of each schema that is referred to, by its place in the document.
    names: HashMap<*const Value, String>,
    taken: HashSet<String>,
    pending: VecDeque<(String, &'a Value, Base)>,
    subschemas: usize,
    unchecked: BTreeSet<String>,
}

impl<'a> Bundler<'a> {
    /// A root that only refers is replaced by its target, since tools look for `type` there.
    fn root(&mut self, schema: &'a Value) -> Result<Value, SchemaError> {
        let mut root = (schema, self.references.base());
        if let Some(reference) = schema["$ref"].as_str()
            && schema.as_object().is_some_and(|members| members.len() == 1)
        {
            root = self.references.resolve(reference, &root.1)?;
        }
        self.schema(root.0, &root.1, 0, &BTreeSet::new())
    }

    /// `absent` are the properties that an enclosing `allOf` says do not go in this direction.
    fn schema(
        &mut self,
        schema: &'a Value,
        outside: &Base,
        depth: usize,
        absent: &BTreeSet<&'a str>,
    ) -> Result<Value, SchemaError> {
        self.subschemas += 1;
        let members = match schema {
            Value::Object(members) if depth <= DEEPEST => members,
            Value::Object(_) => return Err(unusable(format!("it is nested over {DEEPEST} deep"))),
            Value::Bool(_) => return Ok(schema.clone()),
            _ => return Err(unusable("a reference leads to something that is not a schema")),
        };
        let is_reference = self.dialect == Dialect::OpenApi30 && schema["$ref"].is_string();
        let base = if is_reference { outside.clone() } else { within(schema, outside) };
        let mut absent = absent.clone();
        absent.extend(self.absent_properties(schema, outside));
        let mut out = Object::new();
        for (keyword, value) in members {
            if !is_reference || BESIDE_REFERENCE.contains(&keyword.as_str()) {
                let place = Place { schema, base: &base, depth: depth + 1, absent: &absent };
                self.keyword(keyword, value, &place, &mut out)?;
            }
        }
        Ok(if self.has_nullable && schema["nullable"] == true { nullable(out) } else { out.into() })
    }

    fn keyword(
        &mut self,
        keyword: &str,
        value: &'a Value,
        place: &Place<'_, 'a>,
        out: &mut Object,
    ) -> Result<(), SchemaError> {
        let Place { schema, base, depth, absent } = *place;
        let none = BTreeSet::new();
        let is_tuple = schema["items"].is_array();
        let is_exclusive = |flag: &str| schema[flag] == true;
        let (keyword, value) = match (keyword, value) {
            ("$ref", Value::String(reference)) => (keyword, self.reference(reference, base)?),
            ("allOf" | "anyOf" | "oneOf" | "prefixItems" | "items", Value::Array(members))
                if !members.is_empty() && members.iter().all(is_schema) =>
            {
                let absent = if keyword.ends_with("Of") { absent } else { &none };
                let members = members.iter().map(|it| self.schema(it, base, depth, absent));
                (
                    if keyword == "items" { "prefixItems" } else { keyword },
                    members.collect::<Result<_, _>>()?,
                )
            }
            ("additionalItems", _) if !is_tuple => return Ok(()),
            (
                "additionalItems"
                | "additionalProperties"
                | "contains"
                | "else"
                | "if"
                | "items"
                | "not"
                | "propertyNames"
                | "then"
                | "unevaluatedItems"
                | "unevaluatedProperties",
                _,
            ) if is_schema(value) => (
                if keyword == "additionalItems" { "items" } else { keyword },
                self.schema(value, base, depth, &none)?,
            ),
            ("properties" | "patternProperties" | "dependentSchemas", Value::Object(members))
                if members.values().all(is_schema) =>
            {
                let mut schemas = Object::new();
                for (name, member) in members {
                    let is_refused = keyword == "properties"
                        && self.direction == Direction::Request
                        && absent.contains(name.as_str());
                    let member = match is_refused {
                        true => json!({ "not": {}, "readOnly": true }),
                        false => self.schema(member, base, depth, &none)?,
                    };
                    schemas.insert(name.clone(), member);
                }
                (keyword, schemas.into())
            }
            ("dependencies" | "dependentRequired", Value::Object(members))
                if members.values().all(|it| is_names(it) || is_schema(it)) =>
            {
                for (name, member) in members {
                    let (keyword, member) = match is_names(member) {
                        true => ("dependentRequired", member.clone()),
                        false => ("dependentSchemas", self.schema(member, base, depth, &none)?),
                    };
                    out.entry(keyword).or_insert_with(|| json!({}))[name] = member;
                }
                return Ok(());
            }
            ("required", Value::Array(names)) if is_names(value) => {
                let names: BTreeSet<_> = names.iter().filter_map(Value::as_str).collect();
                (keyword, names.difference(absent).copied().collect())
            }
            ("required", Value::Bool(false))
            | ("exclusiveMinimum" | "exclusiveMaximum", Value::Bool(_)) => return Ok(()),
            ("minimum", Value::Number(_)) if is_exclusive("exclusiveMinimum") => {
                ("exclusiveMinimum", value.clone())
            }
            ("maximum", Value::Number(_)) if is_exclusive("exclusiveMaximum") => {
                ("exclusiveMaximum", value.clone())
            }
            _ => match is_well_formed(keyword, value) {
                Some(true) => (keyword, value.clone()),
                Some(false) => {
                    self.unchecked.insert(keyword.to_owned());
                    // Later passes must still know that something is missing here.
                    ("$comment", UNCHECKED.into())
                }
                None => return Ok(()),
            },
        };
        out.insert(keyword.to_owned(), value);
        Ok(())
    }

    fn reference(&mut self, reference: &str, base: &Base) -> Result<Value, SchemaError> {
        let (target, base) = self.references.resolve(reference, base)?;
        let name = self.names.entry(target).or_insert_with(|| {
            let last = reference.rsplit(['/', '#']).next().unwrap_or_default();
            let is_plain = |c: &char| c.is_ascii_alphanumeric() || "._-".contains(*c);
            let stem: String = last.chars().filter(is_plain).collect();
            let mut name = if stem.is_empty() { "schema".to_owned() } else { stem };
            while !self.taken.insert(name.clone()) {
                name = format!("{name}_{}", self.taken.len());
            }
            self.pending.push_back((name.clone(), target, base));
            name
        });
        Ok(format!("#/$defs/{name}").into())
    }

    /// The properties that are `readOnly` in a request, or `writeOnly` in a reply.
    fn absent_properties(&mut self, schema: &'a Value, base: &Base) -> Vec<&'a str> {
        let flag = if self.direction == Direction::Request { "readOnly" } else { "writeOnly" };
        let mut absent = Vec::new();
        if ["properties", "required", "allOf"].iter().any(|keyword| schema.get(keyword).is_some()) {
            for (part, base) in self.parts(schema, base) {
                for (name, property) in part["properties"].as_object().into_iter().flatten() {
                    if self.parts(property, &base).iter().any(|(part, _)| part[flag] == true) {
                        absent.push(name.as_str());
                    }
                }
            }
        }
        absent
    }

    /// A schema, and those that `$ref` and `allOf` make part of it, each with the base inside it.
    fn parts(&mut self, schema: &'a Value, base: &Base) -> Vec<(&'a Value, Base)> {
        let (mut parts, mut pending) = (Vec::new(), vec![(schema, base.clone())]);
        while let Some((part, outside)) = pending.pop().filter(|_| parts.len() < MOST_PARTS) {
            let base = within(part, &outside);
            let target = part["$ref"].as_str().map(|it| self.references.resolve(it, &base));
            pending.extend(target.and_then(Result::ok));
            pending.extend(
                part["allOf"].as_array().into_iter().flatten().map(|it| (it, base.clone())),
            );
            parts.push((part, base));
        }
        parts
    }
}

/// The `$comment` that stands for a keyword which was left out.
pub(super) const UNCHECKED: &str = "A keyword here is not checked.";

/// The schema whose keywords are being read.
#[derive(Clone, Copy)]
struct Place<'p, 'a> {
    schema: &'a Value,
    base: &'p Base,
    depth: usize,
    absent: &'p BTreeSet<&'a str>,
}

fn is_schema(value: &Value) -> bool {
    value.is_object() || value.is_boolean()
}

fn is_names(value: &Value) -> bool {
    value.as_array().is_some_and(|names| names.iter().all(Value::is_string))
}

/// Whether a keyword that holds no schema can be kept, or `None` if it asks nothing.
fn is_well_formed(keyword: &str, value: &Value) -> Option<bool> {
    let is_kind = |name: &Value| name.as_str().and_then(Kind::named).is_some();
    Some(match keyword {
        "const" | "default" => true,
        "enum" => value.is_array(),
        "type" => is_kind(value) || value.as_array().is_some_and(|all| all.iter().all(is_kind)),
        "pattern" => value.is_string(),
        "uniqueItems" => value.is_boolean(),
        "exclusiveMaximum" | "exclusiveMinimum" | "maximum" | "minimum" | "multipleOf" => {
            value.is_number()
        }
        "maxContains" | "maxItems" | "maxLength" | "maxProperties" | "minContains" | "minItems"
        | "minLength" | "minProperties" => {
            value.as_f64().is_some_and(|it| it >= 0.0 && it.fract() == 0.0)
        }
        "contentEncoding" | "contentMediaType" | "description" | "format" | "title"
            if value.is_string() =>
        {
            true
        }
        "deprecated" | "readOnly" | "writeOnly" if value.is_boolean() => true,
        "$dynamicRef"
        | "$recursiveRef"
        | "$ref"
        | "additionalItems"
        | "additionalProperties"
        | "allOf"
        | "anyOf"
        | "contains"
        | "dependencies"
        | "dependentRequired"
        | "dependentSchemas"
        | "else"
        | "if"
        | "items"
        | "not"
        | "oneOf"
        | "patternProperties"
        | "prefixItems"
        | "properties"
        | "propertyNames"
        | "required"
        | "then"
        | "unevaluatedItems"
        | "unevaluatedProperties" => false,
        _ => return None,
    })
}

/// The same schema, but for taking `null` too.
fn nullable(mut schema: Object) -> Value {
    let refuses_null = ["$ref", "allOf", "anyOf", "const", "enum", "if", "not", "oneOf"];
    if refuses_null.iter().any(|keyword| schema.contains_key(*keyword)) {
        let description = schema.remove("description");
        let mut either = json!({ "anyOf": [schema, { "type": "null" }] });
        if let Some(description) = description {
            either["description"] = description;
        }
        return either;
    }
    match schema.get_mut("type") {
        Some(Value::Array(types)) if !types.contains(&"null".into()) => types.push("null".into()),
        Some(only @ Value::String(_)) if *only != "null" => *only = json!([only.take(), "null"]),
        _ => {}
    }
    schema.into()
}
