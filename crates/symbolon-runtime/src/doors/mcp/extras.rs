//! The arguments that travel beside a request, and so are not in its protocol's schema.

use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use rmcp::model::JsonObject;
use serde_json::{Value, json};
use symbolon_agent::Attachment;
use symbolon_protocol::analysis::LiftError;
use symbolon_protocol::{Action, PinnedProtocol};
use symbolon_rdf::Syntax;
use symbolon_solid::media_type_by_name;

use super::outcome::Refusal;
use super::tool::only_reads;

/// Below the minute after which hosts commonly give a call up.
const DEFAULT_WAIT_SECONDS: u64 = 30;
const LONGEST_WAIT_SECONDS: u64 = 600;

/// The extra arguments of one tool, with their schemas.
#[derive(Debug)]
pub(super) struct Extras(JsonObject);

/// Their values in one call.
pub(super) struct Given(Value);

impl Extras {
    /// A name that the protocol uses itself stays the protocol's.
    pub fn of(protocol: &PinnedProtocol, schema: &Value, has_dry_runs: bool) -> Self {
        let takes_content = |action: &Action| match action {
            Action::Create | Action::Update | Action::Append => true,
            // With no target, what it acts on must be attached.
            _ => !action.is_built_in() && !protocol.needs_target(action),
        };
        let groups = [
            (protocol.actions().iter().any(takes_content), content_schemas()),
            (has_dry_runs && !only_reads(protocol), dry_run_schema()),
            (protocol.actions().contains(&Action::Subscribe), wait_schema()),
        ];
        let is_free = |name: &String| schema["properties"].get(name).is_none();
        let mut extras = JsonObject::new();
        for (applies, group) in groups {
            if let Value::Object(group) = group
                && applies
                && group.keys().all(is_free)
            {
                extras.extend(group);
            }
        }
        Self(extras)
    }

    pub fn added_to(&self, schema: &Value) -> JsonObject {
        let mut schema = schema.clone();
        // The root's alternatives are closed objects too.
        let mut pending = vec![&mut schema];
        while let Some(next) = pending.pop() {
            for (keyword, value) in next.as_object_mut().into_iter().flatten() {
                match (keyword.as_str(), value) {
                    ("properties", Value::Object(properties)) => properties.extend(self.0.clone()),
                    ("anyOf", Value::Array(options)) => pending.extend(options),
                    ("if" | "else", branch) => pending.push(branch),
                    _ => {}
                }
            }
        }
        schema.as_object_mut().map(std::mem::take).unwrap_or_default()
    }

    /// The protocol's schema lists only its own members. A model that took that list for the whole
    /// would mend a misspelled `dryRun` by leaving it out.
    pub fn explain(&self, mut error: LiftError) -> LiftError {
        if let LiftError::Unfit { pointer, cause } = &mut error
            && pointer.is_empty()
            && !self.0.is_empty()
        {
            let names: Vec<_> = self.0.keys().map(String::as_str).collect();
            *cause += &format!("; the tool also takes: {}", names.join(", "));
        }
        error
    }

    /// A value of the wrong type is refused: `"dryRun": "true"` must never run.
    pub fn take_from(&self, arguments: &mut JsonObject) -> Result<Given, Refusal> {
        let mut given = JsonObject::new();
        for (name, schema) in &self.0 {
            let Some(value) = arguments.remove(name) else { continue };
            match (schema["type"].as_str().unwrap_or_default(), &value) {
                (_, Value::Null) => {}
                ("string", Value::String(_))
                | ("boolean", Value::Bool(_))
                | ("integer", Value::Number(_)) => drop(given.insert(name.clone(), value)),
                (kind, _) => return Err(Refusal::unfit(format!("/{name} must be of type {kind}"))),
            }
        }
        Ok(Given(given.into()))
    }
}

impl Given {
    pub fn is_dry_run(&self) -> bool {
        self.0["dryRun"] == true
    }

    pub fn wait(&self) -> Result<Duration, Refusal> {
        // To JSON Schema, 1.0 is an integer.
        let whole = |value: &Value| value.as_f64().filter(|n| n.fract() == 0.0).map(|n| n as u64);
        let seconds = self.0.get("waitSeconds").map_or(Some(DEFAULT_WAIT_SECONDS), whole);
        let seconds = seconds.filter(|seconds| (1..=LONGEST_WAIT_SECONDS).contains(seconds));
        seconds.map(Duration::from_secs).ok_or_else(|| {
            Refusal::unfit(format!("/waitSeconds must be from 1 to {LONGEST_WAIT_SECONDS}"))
        })
    }

    /// Content that `replaces` a document is given no default type, which would relabel it.
    pub fn attachment(
        &self,
        target: Option<&str>,
        replaces: bool,
    ) -> Result<Option<Attachment>, Refusal> {
        let [content, media_type, encoding] =
            ["content", "mediaType", "contentEncoding"].map(|name| self.0[name].as_str());
        let bytes = match (content, encoding) {
            (None, None) if media_type.is_none() => return Ok(None),
            (None, _) => return Err(Refusal::unfit("/content is missing")),
            (Some(text), None) => text.as_bytes().to_vec(),
            (Some(text), Some("base64")) => BASE64_STANDARD
                .decode(text)
                .map_err(|error| Refusal::unfit(format!("/content is not base64: {error}")))?,
            (_, Some(_)) => return Err(Refusal::unfit("/contentEncoding can only be \"base64\"")),
        };
        let default = if encoding.is_some() { "application/octet-stream" } else { "text/plain" };
        let implied = match target {
            None => Some(Syntax::detect(None, &bytes).media_type()),
            Some(target) => media_type_by_name(target).or((!replaces).then_some(default)),
        };
        let media_type = media_type.or(implied).ok_or_else(|| {
            Refusal::unfit("/mediaType is missing, and the target's name does not tell it")
        })?;
        Ok(Some(Attachment::new(bytes, media_type)))
    }
}

fn content_schemas() -> Value {
    json!({
        "content": {"type": "string", "description": "The attachment: what to store, add or examine."},
        "mediaType": {
            "type": "string",
            "description": "The content's media type, such as text/plain or text/turtle.",
        },
        "contentEncoding": {
            "type": "string", "enum": ["base64"], "description": "Only for binary content.",
        },
    })
}

fn dry_run_schema() -> Value {
    json!({"dryRun": {"type": "boolean", "description": "Say what would happen, and do nothing."}})
}

fn wait_schema() -> Value {
    json!({"waitSeconds": {
        "type": "integer", "minimum": 1, "maximum": LONGEST_WAIT_SECONDS,
        "default": DEFAULT_WAIT_SECONDS, "description": "How long to wait for a change.",
    }})
}
