//! Forms as JSON Schema.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value, json};

use super::form::{Field, Form, Forms, ID, Naming, Object};
use super::scalar::Scalar;
use crate::PinnedProtocol;
use crate::analysis::Side;

/// Deeper objects go under `$defs`, which keeps the schema shallow enough for any JSON reader.
const INLINE_DEPTH: usize = 12;

pub(super) fn schema(forms: &Forms, protocol: &PinnedProtocol, side: Side) -> Value {
    let mut uses = vec![0; forms.objects.len()];
    for form in
        forms.objects.iter().flat_map(|object| &object.fields).flat_map(|field| &field.forms)
    {
        if let Form::Object(index) = form {
            uses[*index] += 1;
        }
    }
    let mut writer =
        Writer { forms, protocol, side, uses, referenced: BTreeSet::new(), pending: Vec::new() };
    let mut schema =
        one_object(forms.roots.iter().map(|root| writer.form(root, 0)).collect(), side);
    while let Some(index) = writer.pending.pop() {
        schema["$defs"][format!("node{index}")] = writer.object(&forms.objects[index], 0);
    }
    schema["$schema"] = "https://json-schema.org/draft/2020-12/schema".into();
    annotate(&mut schema, protocol.name(), protocol.description());
    schema
}

struct Writer<'a> {
    forms: &'a Forms,
    protocol: &'a PinnedProtocol,
    side: Side,
    uses: Vec<usize>,
    referenced: BTreeSet<usize>,
    pending: Vec<usize>,
}

impl Writer<'_> {
    fn form(&mut self, form: &Form, depth: usize) -> Value {
        match *form {
            Form::Scalar(ref scalar) => self.scalar(scalar),
            Form::Object(index) if self.uses[index] > 1 || depth > INLINE_DEPTH => {
                if self.referenced.insert(index) {
                    self.pending.push(index);
                }
                json!({ "$ref": format!("#/$defs/node{index}") })
            }
            Form::Object(index) => self.object(&self.forms.objects[index], depth),
        }
    }

    fn scalar(&self, scalar: &Scalar) -> Value {
        if self.side == Side::Request {
            return scalar.schema(self.protocol.prefixes()).into();
        }
        // Some hosts check a result's formats, which are narrower than the datatypes of XML Schema.
        let mut schema = scalar.schema(&[]);
        if let Some(format) = schema.remove("format") {
            schema.entry("description").or_insert(format);
        }
        if scalar.is_open {
            json!({ "anyOf": [schema, { "type": "object" }] })
        } else {
            schema.into()
        }
    }

    fn object(&mut self, object: &Object, depth: usize) -> Value {
        let (mut properties, mut required) = (Map::new(), Vec::new());
        if let Naming::Given(name) = &object.naming {
            properties.insert(ID.to_owned(), self.scalar(name));
            required.push(ID);
        }
        for field in &object.fields {
            properties.insert(field.key.clone(), self.field(field, depth));
            required.extend((field.min > 0).then_some(field.key.as_str()));
        }
        object_schema(properties, &required, self.side)
    }

    fn field(&mut self, field: &Field, depth: usize) -> Value {
        let mut schema =
            any_of(field.forms.iter().map(|form| self.form(form, depth + 1)).collect());
        if field.is_list() {
            schema = json!({ "type": "array", "items": schema });
            if field.min > 0 {
                schema["minItems"] = field.min.into();
            }
            if let Some(max) = field.max {
                schema["maxItems"] = max.into();
            }
        }
        let title = field.title.as_deref().filter(|title| *title != field.key);
        annotate(&mut schema, title, field.description.as_deref());
        schema
    }
}

/// A reply's objects are open, since lowering gives further members for what no shape names.
fn object_schema(properties: Map<String, Value>, required: &[&str], side: Side) -> Value {
    let mut schema = json!({ "type": "object", "properties": properties, "required": required });
    if side == Side::Request {
        schema["additionalProperties"] = false.into();
    }
    schema
}

fn annotate(schema: &mut Value, title: Option<&str>, description: Option<&str>) {
    if let Some(title) = title {
        schema["title"] = title.into();
    }
    if let Some(description) = description {
        let hint = schema["description"].as_str().map(|hint| format!(" ({hint})"));
        schema["description"] = [description, hint.as_deref().unwrap_or_default()].concat().into();
    }
}

fn any_of(mut options: Vec<Value>) -> Value {
    let mut seen = foldhash::HashSet::default();
    options.retain(|option| seen.insert(option.to_string()));
    let lists: Option<Vec<_>> = options.iter().map(listed_strings).collect();
    match (&options[..], lists) {
        ([], _) => json!({ "not": {} }),
        ([only], _) => only.clone(),
        (_, Some(lists)) => json!({ "type": "string", "enum": lists.concat() }),
        _ => json!({ "anyOf": options }),
    }
}

fn listed_strings(schema: &Value) -> Option<&[Value]> {
    schema["enum"].as_array().filter(|_| schema["type"] == "string").map(Vec::as_slice)
}

/// Tool-calling APIs want one object at the root and refuse `anyOf` there. So the root lists the
/// members of every alternative, and `if` with `else` says how they go together.
fn one_object(mut alternatives: Vec<Value>, side: Side) -> Value {
    if alternatives.len() == 1 {
        return alternatives.remove(0);
    }
    let mut members = BTreeMap::<&str, Vec<Value>>::new();
    for (key, schema) in
        alternatives.iter().filter_map(|one| one["properties"].as_object()).flatten()
    {
        members.entry(key).or_default().push(schema.clone());
    }
    let is_required = |key: &&str| {
        alternatives
            .iter()
            .all(|one| one["required"].as_array().is_some_and(|keys| keys.contains(&json!(key))))
    };
    let required: Vec<_> = members.keys().copied().filter(is_required).collect();
    let properties = members.into_iter().map(|(key, options)| (key.to_owned(), any_of(options)));
    let mut schema = object_schema(properties.collect(), &required, side);
    schema["if"] = alternatives.first().cloned().unwrap_or(false.into());
    schema["else"] = any_of(alternatives.into_iter().skip(1).collect());
    schema
}
