//! From admitted arguments to an HTTP request.

use std::collections::HashMap;

use bytes::Bytes;
use http::header::{ACCEPT, CONTENT_LENGTH, CONTENT_TYPE, COOKIE};
use http::{HeaderMap, HeaderName, HeaderValue, Method, Request};
use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Map, Value};
use symbolon_agent::{Attachment, Call, CallError, Reply};
use url::Url;

use super::body::{self, Content};
use super::secrets::Proof;
use super::style::{self, Pair};
use super::value::{Level, Members};
use super::{OpenApiBinding, excerpt, path};
use crate::openapi::access::{BODY, IDEMPOTENCY_KEY, Parameter, Place, Style};
use crate::openapi::{media, template};

/// The most characters of a body in a dry run's sentence. Its attachment has them all.
const LONGEST_SHOWN_BODY: usize = 2_000;

/// A request that lacks only its secrets.
pub(super) struct Prepared {
    url: Url,
    headers: HeaderMap,
    content: Option<Content>,
    pub warnings: Vec<String>,
}

/// A request as a dry run shows it.
#[derive(Serialize)]
struct Described<'a> {
    method: &'a str,
    url: &'a Url,
    headers: Map<String, Value>,
    body: Option<Box<RawValue>>,
}

/// The parameters, each written for its place.
#[derive(Default)]
struct Written<'a> {
    path: HashMap<&'a str, String>,
    query: Vec<Pair>,
    headers: HeaderMap,
    cookies: Vec<String>,
}

/// Decides on values that no style can write: null, and an empty array or object.
pub(super) struct Omissions {
    is_read_only: bool,
    warnings: Vec<String>,
}

impl Omissions {
    /// Whether the value is left out, with a warning. Left out of a change, an empty list could
    /// come to mean "all", so there it is refused.
    pub fn omits(
        &mut self,
        name: &str,
        value: &RawValue,
        is_required: bool,
    ) -> Result<bool, String> {
        let (what, may_omit) = match Level::of(value)? {
            Level::Null => ("null", true),
            Level::Array(items) if items.is_empty() => ("empty", self.is_read_only),
            Level::Object(members) if members.is_empty() => ("empty", self.is_read_only),
            _ => return Ok(false),
        };
        if is_required || !may_omit {
            return Err(format!("is {what}, which its style cannot write"));
        }
        self.warnings
            .push(format!("`{name}` is {what}, which its style writes by leaving it out."));
        Ok(true)
    }
}

impl OpenApiBinding {
    pub(super) fn prepare(&self, call: &Call) -> Result<Prepared, CallError> {
        let json = call.request.json().ok_or_else(|| {
            CallError::unsupported("an OpenAPI operation needs a protocol from JSON Schema")
        })?;
        let mut arguments: Members<'_> = serde_json::from_str(json)
            .map_err(|_| CallError::unsupported("the arguments are not a JSON object"))?;
        let mut omissions = Omissions { is_read_only: self.is_read_only, warnings: Vec::new() };
        let mut written = Written::default();
        for parameter in &self.access.parameters {
            let name = parameter.argument();
            let added = match arguments.remove(name) {
                Some(value) => self.add(parameter, value, &mut written, &mut omissions),
                // Only an older pin, which is still served, lets this through.
                None if parameter.required => Err("is required by the service".into()),
                None => Ok(()),
            };
            added.map_err(|fault| CallError::unsupported(format!("`{name}` {fault}")))?;
        }
        let declared = self.access.body.as_ref();
        let argument =
            declared.filter(|it| body::is_argument(it)).and_then(|_| arguments.remove(BODY));
        if let Some(name) = arguments.keys().next() {
            return Err(CallError::unsupported(format!("the operation has no parameter `{name}`")));
        }
        let content = body::content(declared, argument, call.attachment.as_ref(), &mut omissions)?;
        let url = self.url(&written).map_err(CallError::unsupported)?;
        let headers =
            self.headers(written, content.as_ref(), call).map_err(CallError::unsupported)?;
        let prepared = Prepared { url, headers, content, warnings: omissions.warnings };
        self.service.secrets.check_free(&self.access.security, &prepared.url, &prepared.headers)?;
        Ok(prepared)
    }

    fn add<'a>(
        &self,
        parameter: &'a Parameter,
        value: &RawValue,
        written: &mut Written<'a>,
        omissions: &mut Omissions,
    ) -> Result<(), String> {
        let Parameter { ref name, style, explode, required, .. } = *parameter;
        if style != Style::Json && omissions.omits(parameter.argument(), value, required)? {
            return Ok(());
        }
        match parameter.place {
            Place::Path => {
                let text = style::in_path(name, value, style, explode)?;
                path::check_value(&text)?;
                written.path.insert(name, text);
            }
            Place::Query => {
                let pairs = style::in_query(name, value, style, explode)?;
                // The keys of a free-form object must not set a parameter that the gate has not seen.
                let is_other = |key: &str| {
                    let mut others = self.access.parameters.iter();
                    key != name && others.any(|it| it.place == Place::Query && it.name == key)
                };
                if let Some((key, _)) = pairs.iter().find(|(key, _)| is_other(key)) {
                    return Err(format!("would also set the parameter `{key}`"));
                }
                written.query.extend(pairs);
            }
            Place::Header => {
                let name = HeaderName::try_from(name).map_err(|_| "is not a header's name")?;
                written.headers.insert(name, header(&style::in_header(value, style, explode)?)?);
            }
            Place::Cookie => {
                written.cookies.push(format!("{name}={}", style::in_cookie(value, style)?))
            }
        }
        Ok(())
    }

    fn url(&self, written: &Written<'_>) -> Result<Url, String> {
        let mut path = String::new();
        for (literal, name) in template::pieces(&self.path) {
            path += literal;
            if let Some(name) = name {
                path += written.path.get(name).ok_or_else(|| format!("the path needs `{name}`"))?;
            }
        }
        if !written.path.is_empty() {
            self.service.routes.check(self.method.as_str(), &self.path, &path)?;
        }
        let deployment = &self.service.deployment;
        let url = Url::parse(&deployment.endpoint(&path)).ok();
        let url = url.filter(|url| url.as_str().starts_with(&deployment.endpoint("")));
        let mut url = url.ok_or_else(|| format!("the path {path:?} is not under the base URL"))?;
        add_query(&mut url, &written.query);
        http::Uri::try_from(url.as_str())
            .map_err(|error| format!("the URL cannot be sent: {error}"))?;
        Ok(url)
    }

    fn headers(
        &self,
        written: Written<'_>,
        content: Option<&Content>,
        call: &Call,
    ) -> Result<HeaderMap, String> {
        let Written { mut headers, cookies, .. } = written;
        for cookie in cookies {
            add_cookie(&mut headers, &cookie)?;
        }
        headers.insert(ACCEPT, header(&self.accept()).unwrap_or(HeaderValue::from_static("*/*")));
        if let Some(content) = content {
            headers.insert(CONTENT_TYPE, header(&content.media_type)?);
        }
        // Some servers answer 411 unless they are told that there is no body.
        if content.is_none_or(|content| content.bytes.is_empty())
            && [Method::POST, Method::PUT, Method::PATCH].contains(&self.method)
        {
            headers.insert(CONTENT_LENGTH, HeaderValue::from_static("0"));
        }
        if let Some(key) = call.idempotency_key.as_deref().filter(|_| !self.is_read_only) {
            headers.entry(IDEMPOTENCY_KEY).or_insert(header(key)?);
        }
        Ok(headers)
    }

    /// JSON is preferred, since the gate can check it.
    fn accept(&self) -> String {
        let declared = self.access.responses.iter().flat_map(|response| &response.media_types);
        let has_json = declared.clone().any(|media_type| media::holds_json(media_type));
        let mut accepted = Vec::new();
        for media_type in declared {
            let weight = if has_json && !media::holds_json(media_type) { ";q=0.5" } else { "" };
            let entry = format!("{media_type}{weight}");
            if !accepted.contains(&entry) {
                accepted.push(entry);
            }
        }
        if accepted.is_empty() { "application/json, */*;q=0.5".into() } else { accepted.join(", ") }
    }
}

impl Prepared {
    pub fn to_request(&self, method: &Method, proof: &Proof) -> Result<Request<Bytes>, CallError> {
        let (mut url, mut headers) = (self.url.clone(), self.headers.clone());
        add_query(&mut url, &proof.query);
        headers.extend(proof.headers.clone());
        for cookie in &proof.cookies {
            add_cookie(&mut headers, cookie)
                .map_err(|_| CallError::unsupported("a secret does not fit in a cookie"))?;
        }
        let body = self.content.as_ref().map(|content| content.bytes.clone()).unwrap_or_default();
        let request = Request::builder().method(method).uri(url.as_str()).body(body);
        let mut request = request.map_err(CallError::unsupported)?;
        *request.headers_mut() = headers;
        Ok(request)
    }

    /// The reply to a dry run. The secrets have not been added, so it cannot show one.
    pub fn describe(&self, method: &Method) -> Reply {
        let text = |value: &HeaderValue| Value::from(String::from_utf8_lossy(value.as_bytes()));
        let headers: Map<_, _> =
            self.headers.iter().map(|(name, value)| (name.to_string(), text(value))).collect();
        let body = self.content.as_ref().map(Content::describe);
        let with_body =
            body.as_ref().map(|it| format!(" with the body {}", excerpt(it, LONGEST_SHOWN_BODY)));
        let summary = format!(
            "Would send {method} {}{}; nothing was sent.",
            self.url,
            with_body.unwrap_or_default()
        );
        // A JSON body is shown as JSON, with every digit, and any other as a string.
        let body = match body {
            Some(json) if self.content.as_ref().is_some_and(Content::is_json) => {
                RawValue::from_string(json)
            }
            other => to_raw_value(&other),
        };
        let request =
            Described { method: method.as_str(), url: &self.url, headers, body: body.ok() };
        let request = serde_json::to_vec(&request).unwrap_or_default();
        Reply::new(summary).with_attachment(Attachment::new(request, media::JSON))
    }
}

fn header(text: &str) -> Result<HeaderValue, String> {
    HeaderValue::try_from(text).map_err(|_| format!("{text:?} does not fit in a header"))
}

fn add_query(url: &mut Url, pairs: &[Pair]) {
    if !pairs.is_empty() {
        let known = url.query().map(|known| format!("{known}&")).unwrap_or_default();
        url.set_query(Some(&(known + &style::joined(pairs))));
    }
}

fn add_cookie(headers: &mut HeaderMap, cookie: &str) -> Result<(), String> {
    let known = headers.get(COOKIE).and_then(|value| value.to_str().ok());
    let mut all = header(&known.into_iter().chain([cookie]).collect::<Vec<_>>().join("; "))?;
    all.set_sensitive(true);
    headers.insert(COOKIE, all);
    Ok(())
}
