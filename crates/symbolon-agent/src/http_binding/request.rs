//! The HTTP request for an encoded input.

use std::borrow::Cow;
use std::collections::BTreeMap;

use bytes::Bytes;
use http::header::{ACCEPT, CONTENT_TYPE};
use http::{HeaderValue, Method, Request};
use percent_encoding::percent_decode_str;
use serde_json::value::RawValue;
use serde_json::{Map, Value};
use symbolon_rdf::media_type::is_json;
use url::Url;

use crate::{CallError, Deployment, HttpAccess, ModelError, Operation};

const METHODS: [Method; 5] =
    [Method::GET, Method::POST, Method::PUT, Method::PATCH, Method::DELETE];

pub(super) struct Endpoint {
    pub access: HttpAccess,
    /// The URL with its path as the model writes it.
    pub name: String,
    url: Url,
    media_type: HeaderValue,
}

impl Endpoint {
    pub fn new(operation: &Operation, deployment: &Deployment) -> Result<Self, ModelError> {
        let invalid = |fault: String| ModelError::Invalid(format!("{} {fault}", operation.binding));
        let access = operation.access.http().cloned();
        let access = access.ok_or_else(|| invalid("is not an eska:HTTPAccessBinding".into()))?;
        let HttpAccess { method, path, media_type, .. } = &access;
        if !METHODS.contains(method) {
            return Err(invalid(format!(
                "has the method {method}; the agent sends GET, POST, PUT, PATCH and DELETE"
            )));
        }
        let media_type =
            HeaderValue::try_from(media_type).ok().filter(|_| is_json(media_type)).ok_or_else(
                || invalid(format!("has the media type {media_type:?}, which is not JSON")),
            )?;
        let name = deployment.endpoint(path);
        let url = Url::parse(&name)
            .ok()
            .filter(|url| {
                url.fragment().is_none() && url.as_str().starts_with(&deployment.endpoint(""))
            })
            .ok_or_else(|| {
                invalid(format!("has the path {path:?}, which is not one under the base URL"))
            })?;
        Ok(Self { access, name, url, media_type })
    }

    /// The input goes under the request field. Members that the path names, as `{name}`, go there;
    /// the rest make up the body or, for GET and DELETE, the query.
    pub fn request(&self, input: &Value) -> Result<Request<Bytes>, CallError> {
        let mut members = match (&self.access.request_field, input) {
            (Some(field), _) => Map::from_iter([(field.clone(), input.clone())]),
            (None, Value::Object(members)) => members.clone(),
            (None, _) => return Err(CallError::unsupported("the input is not a JSON object")),
        };
        let mut url = self.url_for(&mut members)?;
        let method = &self.access.method;
        // The media type of a patch, such as application/merge-patch+json, is not its reply's.
        let accepted = match *method {
            Method::PATCH => HeaderValue::from_static("application/json"),
            _ => self.media_type.clone(),
        };
        let request = Request::builder().method(method).header(ACCEPT, accepted);
        let (request, body) = if matches!(*method, Method::GET | Method::DELETE) {
            for (name, value) in &members {
                self.add_parameter(&mut url, name, value)?;
            }
            (request, Bytes::new())
        } else {
            (
                request.header(CONTENT_TYPE, &self.media_type),
                Value::Object(members).to_string().into(),
            )
        };
        request.uri(url.as_str()).body(body).map_err(|error| {
            CallError::unsupported(format!("the input does not fit in a URL: {error}"))
        })
    }

    /// Whether the input is one member of the body, and nothing else depends on it.
    pub fn sends_input_whole(&self) -> bool {
        let HttpAccess { request_field, method, path, .. } = &self.access;
        request_field.is_some()
            && !matches!(*method, Method::GET | Method::DELETE)
            && !path.contains('{')
    }

    /// For an endpoint that [sends its input whole](Self::sends_input_whole).
    pub fn request_with_text(&self, input: &RawValue) -> Result<Request<Bytes>, CallError> {
        let members: BTreeMap<_, _> =
            self.access.request_field.iter().map(|field| (field, input)).collect();
        let body = serde_json::to_vec(&members).map_err(CallError::unsupported)?;
        Ok(self.request(&Value::Null)?.map(|_| body.into()))
    }

    fn url_for(&self, members: &mut Map<String, Value>) -> Result<Url, CallError> {
        let mut url = self.url.clone();
        if !self.access.path.contains('{') {
            return Ok(url);
        }
        let (mut path, mut names) = (String::new(), Vec::new());
        for mut rest in self.url.path_segments().into_iter().flatten() {
            path.push('/');
            while let Some((before, name, after)) = split_at_placeholder(rest) {
                path.extend([before, &path_value(&name, members.get(&*name))?]);
                names.push(name);
                rest = after;
            }
            path += rest;
        }
        // A path may name a member twice, so none is taken out before the end.
        members.retain(|member, _| !names.iter().any(|name| name == member));
        url.set_path(&path);
        Ok(url)
    }

    fn add_parameter(&self, url: &mut Url, name: &str, value: &Value) -> Result<(), CallError> {
        // A whole input that is no string, such as a graph, travels as JSON text.
        if self.access.request_field.is_some() {
            url.query_pairs_mut()
                .append_pair(name, &scalar(value).unwrap_or_else(|| value.to_string()));
            return Ok(());
        }
        for value in value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice) {
            let text = scalar(value).ok_or_else(|| {
                CallError::unsupported(format!("{name:?} is nested, so it does not fit in a query"))
            })?;
            url.query_pairs_mut().append_pair(name, &text);
        }
        Ok(())
    }
}

/// The text before a segment's first `{name}`, the name, and the text after it.
fn split_at_placeholder(segment: &str) -> Option<(&str, Cow<'_, str>, &str)> {
    // The URL parser has escaped the braces, and any space or non-ASCII letter between them.
    let (before, rest) = segment.split_once("%7B")?;
    let (name, after) = rest.split_once("%7D")?;
    Some((before, percent_decode_str(name).decode_utf8_lossy(), after))
}

/// A value that stays within its segment, whatever it holds.
fn path_value(name: &str, value: Option<&Value>) -> Result<String, CallError> {
    let value = match value.and_then(Value::as_array).map(Vec::as_slice) {
        Some([only]) => Some(only),
        _ => value,
    };
    let text = value.and_then(scalar).filter(|text| !matches!(text.as_str(), "" | "." | ".."));
    let text = text.ok_or_else(|| {
        CallError::unsupported(format!("the service's path needs one plain value for {name:?}"))
    })?;
    // Form encoding escapes all that a path must, but writes a space as a plus.
    Ok(url::form_urlencoded::byte_serialize(text.as_bytes())
        .collect::<String>()
        .replace('+', "%20"))
}

fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}
