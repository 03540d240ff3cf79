//! Bodies of type `application/x-www-form-urlencoded`.

use serde_json::value::RawValue;
use symbolon_agent::CallError;

use super::request::Omissions;
use super::style::{self, Pair};
use super::value::{Level, Members};
use crate::openapi::access::{Body, Field};
use crate::openapi::media;

pub(super) fn text(
    body: &Body,
    members: &Members<'_>,
    omissions: &mut Omissions,
) -> Result<String, CallError> {
    let mut all = Vec::new();
    for (name, value) in members {
        let field = body.fields.iter().find(|field| field.name == *name);
        let pairs = pairs(name, value, field, omissions).map_err(|fault| refusal(name, &fault))?;
        if let Some((key, _)) =
            pairs.iter().find(|(key, _)| key != name && members.contains_key(key))
        {
            return Err(refusal(name, &format!("would also set the field `{key}`")));
        }
        all.extend(pairs);
    }
    Ok(style::joined(&all))
}

fn pairs(
    name: &str,
    value: &RawValue,
    field: Option<&Field>,
    omissions: &mut Omissions,
) -> Result<Vec<Pair>, String> {
    if let Some(Field { style: Some(style), explode, .. }) = field {
        let is_omitted = omissions.omits(&format!("body.{name}"), value, false)?;
        return if is_omitted {
            Ok(Vec::new())
        } else {
            style::in_query(name, value, *style, *explode)
        };
    }
    let values = values(name, value, field, omissions)?.into_iter();
    Ok(values.map(|(text, _)| (name.to_owned(), style::encode(&text))).collect())
}

/// What a field with no style sends, each with whether it is JSON. An array repeats the field, and
/// an object goes as JSON.
pub(super) fn values(
    name: &str,
    value: &RawValue,
    field: Option<&Field>,
    omissions: &mut Omissions,
) -> Result<Vec<(String, bool)>, String> {
    let media_type =
        field.filter(|field| !field.file).and_then(|field| field.media_type.as_deref());
    let one = |value: &RawValue| match Level::of(value)? {
        Level::Scalar(text) => Ok((text, false)),
        Level::Null => Err("holds a null, which a form cannot write".to_owned()),
        _ => Ok((value.get().to_owned(), true)),
    };
    match Level::of(value)? {
        _ if media_type.is_some_and(media::holds_json) => Ok(vec![(value.get().to_owned(), true)]),
        Level::Object(_) => Ok(vec![one(value)?]),
        _ if omissions.omits(&format!("body.{name}"), value, false)? => Ok(Vec::new()),
        Level::Array(items) => items.into_iter().map(one).collect(),
        _ => Ok(vec![one(value)?]),
    }
}

pub(super) fn refusal(name: &str, fault: &str) -> CallError {
    CallError::unsupported(format!("`body.{name}` {fault}"))
}
