//! An operation's parameters, each with its schema and its name among the arguments.

use std::collections::HashSet;

use http::HeaderName;
use serde::Deserialize;
use serde_json::{Value, json};

use super::listing::Listed;
use super::schema;
use crate::openapi::access::{BODY, IDEMPOTENCY_KEY, Parameter, Place, Style};
use crate::openapi::document::{items, label, members};
use crate::openapi::{Document, media, template};

/// OpenAPI says to ignore the first three as parameters. The rest belong to the HTTP client.
const RESERVED_HEADERS: [&str; 12] = [
    "accept",
    "authorization",
    "content-type",
    "accept-encoding",
    "connection",
    "content-length",
    "expect",
    "host",
    "te",
    "trailer",
    "transfer-encoding",
    "upgrade",
];

impl Document {
    pub(super) fn parameters(
        &self,
        listed: &Listed<'_>,
        has_body: bool,
        is_secret: impl Fn(Place, &str) -> bool,
    ) -> Result<Vec<(Parameter, Value)>, String> {
        let placeholders: Vec<_> = template::names(&listed.path).collect();
        let (mut found, mut seen) = (Vec::new(), HashSet::new());
        // The operation's own come first, since they override those of its path.
        for object in [listed.operation, listed.item].iter().flat_map(|it| items(&it["parameters"]))
        {
            let (mut parameter, schema) = parameter(self.resolve(object)?)?;
            let key = match parameter.place {
                Place::Header => parameter.name.to_ascii_lowercase(),
                _ => parameter.name.clone(),
            };
            let is_ignored = match parameter.place {
                Place::Path => !placeholders.contains(&key.as_str()),
                Place::Header => RESERVED_HEADERS.contains(&key.as_str()),
                _ => false,
            };
            if parameter.place == Place::Header && key == IDEMPOTENCY_KEY && !listed.is_read_only()
            {
                parameter.required = false;
            }
            if seen.insert((parameter.place, key.clone()))
                && !is_ignored
                && !is_secret(parameter.place, &key)
            {
                found.push((parameter, schema));
            }
        }
        for name in placeholders {
            if seen.insert((Place::Path, name.to_owned())) {
                let undeclared =
                    json!({ "name": name, "in": "path", "schema": { "type": "string" } });
                found.push(parameter(&undeclared)?);
            }
        }
        found.sort_by_key(|(parameter, _)| parameter.place);
        name_arguments(&mut found, has_body);
        Ok(found)
    }
}

fn parameter(object: &Value) -> Result<(Parameter, Value), String> {
    let name = label(&object["name"]).ok_or("one of its parameters has no name")?;
    let place = Place::deserialize(&object["in"]).map_err(|_| {
        format!("its parameter {name:?} is in {}: not path, query, header or cookie", object["in"])
    })?;
    if matches!(place, Place::Header | Place::Cookie) && HeaderName::try_from(&name).is_err() {
        return Err(format!("its parameter {name:?} has a name that HTTP does not allow"));
    }
    let content = members(&object["content"]).next();
    let style = match content {
        Some((media_type, _)) if media::holds_json(media_type) => Style::Json,
        _ => style(object, place).map_err(|fault| format!("its parameter {name:?} {fault}"))?,
    };
    let schema = schema::described(schema::of(content.map_or(object, |(_, it)| it)), object);
    let required = place == Place::Path || object["required"] == true;
    let explode = explode(object, style);
    Ok((Parameter { name, argument: None, place, style, explode, required }, schema))
}

/// The `style` of a parameter or of a form's field.
pub(super) fn style(object: &Value, place: Place) -> Result<Style, String> {
    let written = &object["style"];
    match (place, Option::<Style>::deserialize(written)) {
        (Place::Path, Ok(Some(style @ (Style::Label | Style::Matrix)))) => Ok(style),
        (
            Place::Query,
            Ok(Some(style @ (Style::SpaceDelimited | Style::PipeDelimited | Style::DeepObject))),
        ) => Ok(style),
        // Documents often put one of the two defaults in the other's place, and mean the default.
        (Place::Path | Place::Header, Ok(None | Some(Style::Simple | Style::Form))) => {
            Ok(Style::Simple)
        }
        (Place::Query | Place::Cookie, Ok(None | Some(Style::Simple | Style::Form))) => {
            Ok(Style::Form)
        }
        _ => Err(format!("has the style {written}, which OpenAPI does not define there")),
    }
}

pub(super) fn explode(object: &Value, style: Style) -> bool {
    object["explode"].as_bool().unwrap_or(style == Style::Form && object["style"] != "simple")
}

/// A parameter whose name is taken gets its place as a suffix, as in `id_query`.
fn name_arguments(found: &mut [(Parameter, Value)], has_body: bool) {
    let mut known: HashSet<_> = found.iter().map(|(it, _)| it.name.clone()).collect();
    let mut taken: HashSet<_> = has_body.then(|| BODY.to_owned()).into_iter().collect();
    for (parameter, _) in found.iter_mut() {
        if taken.insert(parameter.name.clone()) {
            continue;
        }
        let place = format!("{:?}", parameter.place).to_ascii_lowercase();
        let mut argument = format!("{}_{place}", parameter.name);
        while !known.insert(argument.clone()) {
            argument.push('_');
        }
        parameter.argument = Some(argument);
    }
}
