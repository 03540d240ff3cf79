//! An operation's request body.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use symbolon_rdf::media_type::essence;

use super::listing::Listed;
use super::{parameters, schema};
use crate::openapi::access::{Body, Encoding, Field, Place};
use crate::openapi::document::{items, members, prose};
use crate::openapi::{Document, media};

pub(super) struct Imported {
    pub access: Body,
    /// The schema of the argument `body`. Bytes are no argument.
    pub schema: Option<Value>,
    pub is_argument_required: bool,
    /// What a caller must know of the attachment.
    pub note: Option<String>,
    /// The schema of bytes, which the gate cannot check.
    pub unchecked: Option<String>,
}

impl Document {
    pub(super) fn body(&self, listed: &Listed<'_>) -> Result<Option<Imported>, String> {
        let body = self.resolve(&listed.operation["requestBody"])?;
        let offered =
            members(&body["content"]).map(|(name, it)| (self.encoding(name, it), name, it));
        let best =
            offered.min_by_key(|(encoding, name, _)| (*encoding, essence(name) != media::JSON));
        let Some((encoding, media_type, object)) = best else { return Ok(None) };
        let required = body["required"] == true;
        let media_types = match encoding {
            Encoding::Bytes => members(&body["content"]).map(|(name, _)| name.to_owned()).collect(),
            Encoding::Json if media::is_range(media_type) => vec![media::JSON.to_owned()],
            _ => vec![media_type.to_owned()],
        };
        let mut imported = Imported {
            access: Body { encoding, media_types, required, fields: Vec::new() },
            schema: Some(schema::of(object)),
            is_argument_required: required,
            note: None,
            unchecked: None,
        };
        match encoding {
            Encoding::Form | Encoding::Multipart => self.add_fields(&mut imported, object)?,
            Encoding::Bytes => {
                let types = imported.access.media_types.join(" or ");
                let has_schema = self.is_structured(&object["schema"]);
                imported.unchecked = has_schema.then(|| format!("schema (of the {types} body)"));
                imported.schema = None;
                imported.note = Some(format!("The body is the request's attachment: {types}."));
            }
            Encoding::Json | Encoding::Text => {}
        }
        imported.schema = imported.schema.map(|schema| schema::described(schema, body));
        Ok(Some(imported))
    }

    fn encoding(&self, media_type: &str, object: &Value) -> Encoding {
        let schema = &object["schema"];
        match essence(media_type).as_str() {
            "application/x-www-form-urlencoded" => Encoding::Form,
            "multipart/form-data" => Encoding::Multipart,
            _ if self.is_binary(schema) => Encoding::Bytes,
            _ if media::holds_json(media_type) => Encoding::Json,
            "*/*" | "application/*" if !schema.is_null() => Encoding::Json,
            _ if self.is_string(schema) && !media::is_range(media_type) => Encoding::Text,
            _ => Encoding::Bytes,
        }
    }

    fn add_fields(&self, imported: &mut Imported, object: &Value) -> Result<(), String> {
        let mut fields = BTreeMap::new();
        for (name, encoding) in members(&object["encoding"]) {
            fields.insert(name.to_owned(), field(name, encoding)?);
        }
        if imported.access.encoding == Encoding::Multipart
            && let Some(schema) = &mut imported.schema
        {
            let files = self.take_files(schema)?;
            let names: Vec<_> = files.iter().map(|(name, _)| format!("`{name}`")).collect();
            if !files.is_empty() {
                let names = names.join(" or ");
                imported.note =
                    Some(format!("The request's attachment is sent as the file {names}."));
                // The attachment alone may be the whole form.
                imported.is_argument_required &= ["required", "allOf", "anyOf", "oneOf"]
                    .iter()
                    .any(|it| schema.get(it).is_some());
            }
            for (name, required) in files {
                let field = fields.entry(name.clone()).or_default();
                (field.name, field.file, field.required) = (name, true, required);
            }
        }
        imported.access.fields = fields.into_values().collect();
        Ok(())
    }

    /// The files of a form, and whether each is required. The schema then requires none of them,
    /// since the attachment may stand for one.
    fn take_files(&self, schema: &mut Value) -> Result<Vec<(String, bool)>, String> {
        let mut form = self.resolve(schema)?.clone();
        // Some generators wrap a lone reference, to put a title beside it.
        if let ([only], None) = (items(&form["allOf"]), form.get("properties"))
            && form.get("required").is_none()
        {
            form = self.resolve(only)?.clone();
        }
        let files = members(&form["properties"]).filter(|(_, schema)| self.is_file(schema));
        let is_required = |name: &str| items(&form["required"]).iter().any(|it| it == name);
        let files: Vec<_> = files.map(|(name, _)| (name.to_owned(), is_required(name))).collect();
        let others = items(&form["required"]).iter();
        let others: Vec<_> =
            others.filter(|it| !files.iter().any(|(name, _)| *it == name)).cloned().collect();
        if let Some(members) = form.as_object_mut().filter(|_| !files.is_empty()) {
            members.remove("required");
            members.extend((!others.is_empty()).then(|| ("required".to_owned(), json!(others))));
            *schema = form;
        }
        Ok(files)
    }
}

fn field(name: &str, encoding: &Value) -> Result<Field, String> {
    let mut field = Field { name: name.to_owned(), ..Field::default() };
    if ["style", "explode", "allowReserved"].iter().any(|key| encoding.get(key).is_some()) {
        let style = parameters::style(encoding, Place::Query);
        let style = style.map_err(|fault| format!("its form's field {name:?} {fault}"))?;
        (field.style, field.explode) = (Some(style), parameters::explode(encoding, style));
    }
    field.media_type = prose(&encoding["contentType"]).map(str::to_owned);
    Ok(field)
}
