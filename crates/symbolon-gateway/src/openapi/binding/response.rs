//! From a service's response to a reply, a refusal or a failure.

use bytes::Bytes;
use http::header::{CONTENT_TYPE, LOCATION};
use http::{HeaderName, Method, Response, StatusCode};
use serde_json::Value;
use symbolon_agent::{Attachment, Call, CallError, CallErrorKind, Effect, Reply};

use super::secrets::Proof;
use super::{OpenApiBinding, excerpt};
use crate::openapi::{access, media};

/// The largest body of an error that is passed on whole.
const LARGEST_DETAILS: usize = 16 << 10;
/// The most characters of an error's body, or of a header, in a sentence.
const LONGEST_QUOTE: usize = 500;

impl OpenApiBinding {
    pub(super) fn interpret(
        &self,
        call: &Call,
        response: Response<Bytes>,
        proof: &Proof,
        unset: &[&str],
    ) -> Result<Reply, CallError> {
        let status = response.status();
        let header = |name: HeaderName| {
            let text = String::from_utf8_lossy(response.headers().get(name)?.as_bytes());
            Some(excerpt(&proof.hide_in(&text), LONGEST_QUOTE))
        };
        let mut answer = format!("{} {} answered {status}", self.method, self.path);
        answer.extend(header(LOCATION).map(|location| format!(", with the location {location}")));
        let declared = self.declared(status);
        let is_declared_redirect = status.is_redirection() && declared.is_some();
        if !status.is_success() && !is_declared_redirect {
            return Err(failure(&response, answer, proof, unset));
        }
        let media_type = response.headers().get(CONTENT_TYPE).and_then(|it| it.to_str().ok());
        let expected = declared.map_or(&[][..], |declared| &declared.media_types);
        let has_json = expected.iter().any(|it| media::holds_json(it));
        let media_type = media_type.unwrap_or(if has_json { media::JSON } else { media::BYTES });
        let has_content = !response.body().is_empty() && !status.is_redirection();

        let mut reply = Reply::new(format!("{answer}."));
        if let Some(fault) = self.discontinuity(status, has_content.then_some(media_type)) {
            let fault = format!("{answer}, {}", proof.hide_in(&fault));
            if !call.replies_only_warn {
                let skill = call.request.protocol().skill().unwrap_or_default();
                let fault = format!(
                    "{fault}. The reply is withheld; to have such replies only warn, the operator \
                     adds {skill:?} to `warn` under [replies] in agent.toml."
                );
                return Err(
                    CallError::new(CallErrorKind::Continuity, fault).with_effect(Effect::Ran)
                );
            }
            reply.warnings.push(format!("{fault}."));
        }
        if has_content {
            let media_type = if media::holds_json(media_type) { media::JSON } else { media_type };
            let content = proof.hide_in_body(response.body().clone());
            if content != response.body() {
                reply
                    .warnings
                    .push("The reply quoted a secret of the agent's, which is masked.".into());
            }
            reply = reply.with_attachment(Attachment::new(content, media_type));
        }
        Ok(reply)
    }

    /// What the document says of a status: by its code, or else by its range.
    fn declared(&self, status: StatusCode) -> Option<&access::Response> {
        let find = |key: &str| self.access.responses.iter().find(|it| it.status == key);
        find(status.as_str()).or_else(|| find("2XX").filter(|_| status.is_success()))
    }

    /// How a success departs from the document, if it does. `media_type` is that of its content.
    fn discontinuity(&self, status: StatusCode, media_type: Option<&str>) -> Option<String> {
        let Some(declared) = self.declared(status) else {
            let known: Vec<_> = self.access.responses.iter().map(|it| it.status.as_str()).collect();
            let known = known.join(" or ");
            return (!known.is_empty()).then(|| format!("where its document declares {known}"));
        };
        let expected = &declared.media_types;
        let found = match media_type {
            _ if expected.is_empty() || self.method == Method::HEAD => return None,
            Some(found) if expected.iter().any(|it| media::covers(it, found)) => return None,
            Some(found) => excerpt(found, LONGEST_QUOTE),
            // Text and bytes may be empty, but JSON may not.
            None if !expected.iter().all(|it| media::holds_json(it)) => return None,
            None => "no content".into(),
        };
        Some(format!("with {found}, where its document declares {}", expected.join(" or ")))
    }
}

/// A 4xx is the service's refusal. After anything else, a change may have run.
fn failure(
    response: &Response<Bytes>,
    mut message: String,
    proof: &Proof,
    unset: &[&str],
) -> CallError {
    let status = response.status();
    let details = details(response.body(), proof);
    if status.is_redirection() {
        message += "; redirects are not followed";
    }
    if matches!(status, StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN) && !unset.is_empty() {
        message += &format!(" (not set for the agent: {})", unset.join(", "));
    }
    if let Some(details) = &details {
        let text = details.as_str().map_or_else(|| details.to_string(), str::to_owned);
        message += &format!(": {}", excerpt(&text, LONGEST_QUOTE));
    }
    let error = if status.is_client_error() {
        CallError::new(CallErrorKind::Rejected, message)
    } else {
        CallError::new(CallErrorKind::Upstream, message).with_effect(Effect::Unknown)
    };
    details.into_iter().fold(error.with_status(status.as_u16()), CallError::with_details)
}

/// The body of an error: its JSON, or else the start of its text.
fn details(body: &Bytes, proof: &Proof) -> Option<Value> {
    let json = (body.len() <= LARGEST_DETAILS).then(|| serde_json::from_slice(body).ok());
    if let Some(json) = json.flatten() {
        return Some(hidden(json, proof));
    }
    // Secrets are hidden before the text is cut, so that no part of one is left.
    let text = proof.hide_in(String::from_utf8_lossy(&proof.hide_in_body(body.clone())).trim());
    (!text.is_empty()).then(|| excerpt(&text, LARGEST_DETAILS / 4).into())
}

fn hidden(json: Value, proof: &Proof) -> Value {
    match json {
        Value::String(text) => proof.hide_in(&text).into(),
        Value::Array(items) => items.into_iter().map(|item| hidden(item, proof)).collect(),
        Value::Object(members) => {
            members.into_iter().map(|(key, it)| (proof.hide_in(&key), hidden(it, proof))).collect()
        }
        other => other,
    }
}
