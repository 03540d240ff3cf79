//! The successes that an operation declares, and the schema of their JSON.

use http::Method;
use serde_json::{Value, json};

use super::listing::Listed;
use super::schema;
use crate::openapi::access::Response;
use crate::openapi::document::{entries, members};
use crate::openapi::{Document, media};

pub(super) struct Imported {
    pub declared: Vec<Response>,
    pub schema: Option<Value>,
    /// Whether a success may come with no content, or with other content than JSON.
    pub may_lack_json: bool,
}

impl Document {
    pub(super) fn responses(&self, listed: &Listed<'_>) -> Result<Imported, String> {
        let (mut declared, mut schemas, mut may_lack_json) = (Vec::new(), Vec::new(), false);
        for (status, response) in successes(&listed.operation["responses"]) {
            let content = &self.resolve(response)?["content"];
            // These have no content, whatever the document says.
            let is_empty = listed.method == Method::HEAD
                || matches!(status.as_bytes(), b"204" | b"205" | [b'3', ..]);
            let (json, others): (Vec<_>, Vec<_>) = members(content)
                .filter(|_| !is_empty)
                .partition(|(media_type, object)| self.is_json_reply(media_type, object));
            let mut media_types = Vec::new();
            for (media_type, object) in &json {
                let name = if media::is_range(media_type) { media::JSON } else { media_type };
                media_types.push(name.to_owned());
                let schema = schema::of(object);
                if !schemas.contains(&schema) {
                    schemas.push(schema);
                }
            }
            // The same data in another syntax is never asked for, and would go around the gate.
            let is_same_data = |object: &Value| {
                self.is_structured(&object["schema"])
                    && json.iter().any(|(_, it)| it["schema"] == object["schema"])
            };
            let others = others.into_iter().filter(|(_, object)| !is_same_data(object));
            media_types.extend(others.map(|(media_type, _)| media_type.to_owned()));
            may_lack_json |= json.is_empty() || media_types.len() > json.len();
            declared.push(Response { status, media_types });
        }
        // An entry that only shows an example must not switch off the others' schemas.
        let is_free = |response: &Value| *response == json!({});
        if declared
            .iter()
            .filter(|it| it.media_types.iter().any(|it| media::holds_json(it)))
            .count()
            == 1
            && !schemas.iter().all(is_free)
        {
            schemas.retain(|schema| !is_free(schema));
        }
        let schema = match schemas.len() {
            0 | 1 => schemas.pop(),
            _ => Some(json!({ "anyOf": schemas })),
        };
        Ok(Imported { declared, schema, may_lack_json })
    }

    fn is_json_reply(&self, media_type: &str, object: &Value) -> bool {
        let schema = &object["schema"];
        media::holds_json(media_type) && !self.is_binary(schema)
            || media::covers(media_type, media::JSON) && self.is_structured(schema)
    }
}

/// Each 2xx, and each redirect by its code. `default` is a success only where no 2xx is.
fn successes(responses: &Value) -> Vec<(String, &Value)> {
    let all = entries(responses).map(|(status, it)| (status.trim().to_ascii_uppercase(), it));
    let is_success = |status: &str| {
        matches!(status.as_bytes(), [b'2', _, _] | [b'3', b'0', b'1' | b'2' | b'3' | b'7' | b'8'])
    };
    let mut found: Vec<_> = all.filter(|(status, _)| is_success(status)).collect();
    if !found.iter().any(|(status, _)| status.starts_with('2')) {
        // Beside a redirect, `default` describes the errors.
        let default = responses.get("default").filter(|_| found.is_empty());
        found.push(("2XX".into(), default.unwrap_or(&Value::Null)));
    }
    found
}
