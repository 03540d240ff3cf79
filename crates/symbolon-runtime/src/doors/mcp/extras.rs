//! The arguments that travel beside a request, and so are not in its protocol's schema.

use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use rmcp::model::JsonObject;
use serde_json::{Value, json};
use symbolon_agent::Attachment;

use super::raw::Members;
use super::refusal::Refusal;

/// Below the minute after which hosts commonly give a call up.
const DEFAULT_WAIT_SECONDS: u64 = 30;
const LONGEST_WAIT_SECONDS: u64 = 600;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Extra {
    Content,
    MediaType,
    ContentEncoding,
    DryRun,
    ExpectedVersion,
    RetryKey,
    WaitSeconds,
}

/// The extra arguments of one tool, each under the name that it has there.
pub(super) struct Extras(Vec<(Extra, String)>);

/// Their values in one call.
pub(super) struct Given<'a> {
    extras: &'a Extras,
    values: Vec<(Extra, Value)>,
}

impl Extra {
    fn name(self) -> &'static str {
        match self {
            Self::Content => "content",
            Self::MediaType => "mediaType",
            Self::ContentEncoding => "contentEncoding",
            Self::DryRun => "dryRun",
            Self::ExpectedVersion => "expectedVersion",
            Self::RetryKey => "retryKey",
            Self::WaitSeconds => "waitSeconds",
        }
    }

    fn schema(self) -> Value {
        let (kind, description) = match self {
            Self::Content => ("string", "The attachment: what to store, add or examine."),
            Self::MediaType => {
                ("string", "The content's media type, such as text/plain or text/turtle.")
            }
            Self::ContentEncoding => ("string", "Only for binary content."),
            Self::DryRun => ("boolean", "Say what would happen, and do nothing."),
            Self::ExpectedVersion => (
                "string",
                "The version that the target must still have. By default, the one that you last \
                 read.",
            ),
            Self::RetryKey => (
                "string",
                "A unique name for this call. Calling again with it gives the first result, and \
                 changes nothing.",
            ),
            Self::WaitSeconds => ("integer", "How long to wait for a change."),
        };
        let mut schema = json!({"type": kind, "description": description});
        if self == Self::ContentEncoding {
            schema["enum"] = json!(["base64"]);
        } else if self == Self::WaitSeconds {
            (schema["minimum"], schema["maximum"]) = (1.into(), LONGEST_WAIT_SECONDS.into());
            schema["default"] = DEFAULT_WAIT_SECONDS.into();
        }
        schema
    }

    /// A value of the wrong type is refused: `"dryRun": "true"` must never run.
    fn read(self, name: &str, json: &str) -> Result<Value, Refusal> {
        match (self.schema()["type"].as_str().unwrap_or_default(), serde_json::from_str(json)) {
            ("string", Ok(value @ Value::String(_)))
            | ("boolean", Ok(value @ Value::Bool(_)))
            | ("integer", Ok(value @ Value::Number(_))) => Ok(value),
            (kind, _) => Err(Refusal::unfit(format!("{name} must be of type {kind}"))),
        }
    }
}

impl Extras {
    /// Adds them to a schema. A name that the protocol uses stays the protocol's, and the extra
    /// takes a leading `_`.
    pub fn add(wanted: Vec<Extra>, schema: &mut JsonObject) -> Self {
        let mut root = Value::Object(std::mem::take(schema));
        let mut own = Vec::new();
        for_each_form(&mut root, |properties| own.extend(properties.keys().cloned()));
        let named = wanted.into_iter().map(|extra| {
            let mut name = extra.name().to_owned();
            while own.contains(&name) {
                name.insert(0, '_');
            }
            (extra, name)
        });
        let extras = Self(named.collect());
        for_each_form(&mut root, |properties| {
            properties.extend(extras.0.iter().map(|(extra, name)| (name.clone(), extra.schema())));
        });
        *schema = super::schema::into_object(root);
        extras
    }

    /// The protocol's refusal lists only its own members. A model that took that list for the whole
    /// would mend a misspelled `dryRun` by leaving it out.
    pub fn advice(&self) -> Option<String> {
        let names: Vec<_> = self.0.iter().map(|(_, name)| name.as_str()).collect();
        (!names.is_empty()).then(|| format!("The tool also takes: {}.", names.join(", ")))
    }

    /// Refuses a name such as `dry_run`, which the tool does not declare. An open schema would take
    /// it, and the change would be made.
    pub fn refuse_misspelling(&self, unknown: &str) -> Result<(), Refusal> {
        let letters = |name: &str| name.replace(['_', '-', ' '], "").to_ascii_lowercase();
        let mut guards =
            self.0.iter().filter(|(extra, _)| matches!(extra, Extra::DryRun | Extra::RetryKey));
        match guards.find(|(_, name)| letters(name) == letters(unknown)) {
            Some((_, name)) => {
                Err(Refusal::unfit(format!("{unknown:.40} is no argument, but {name} is")))
            }
            None => Ok(()),
        }
    }

    /// Takes them out of a call's arguments. A program may put its retry key in `_meta`.
    pub fn take(&self, arguments: &mut Members, meta: &mut Members) -> Result<Given<'_>, Refusal> {
        let mut given = Given { extras: self, values: Vec::new() };
        for (extra, name) in &self.0 {
            if let Some(json) = arguments.take(name) {
                given.values.push((*extra, extra.read(&format!("/{name}"), json.get())?));
            }
        }
        let name = Extra::RetryKey.name();
        if let Some(json) = meta.take(name) {
            let key = Extra::RetryKey.read(&format!("_meta.{name}"), json.get())?;
            if given.get(Extra::RetryKey).is_some_and(|argument| *argument != key) {
                return Err(Refusal::unfit("the call has two different retry keys"));
            }
            given.values.push((Extra::RetryKey, key));
        }
        Ok(given)
    }
}

/// Calls `edit` on the properties of the root and of its alternatives, which are closed objects too.
fn for_each_form(schema: &mut Value, mut edit: impl FnMut(&mut JsonObject)) {
    let mut pending = vec![schema];
    while let Some(next) = pending.pop() {
        for (keyword, value) in next.as_object_mut().into_iter().flatten() {
            match (keyword.as_str(), value) {
                ("properties", Value::Object(properties)) => edit(properties),
                ("anyOf", Value::Array(options)) => pending.extend(options),
                ("if" | "else", branch) => pending.push(branch),
                _ => {}
            }
        }
    }
}

impl Given<'_> {
    fn get(&self, wanted: Extra) -> Option<&Value> {
        self.values.iter().find(|(extra, _)| *extra == wanted).map(|(_, value)| value)
    }

    fn text(&self, extra: Extra) -> Option<&str> {
        self.get(extra)?.as_str()
    }

    fn unfit(&self, wanted: Extra, cause: impl std::fmt::Display) -> Refusal {
        let named = self.extras.0.iter().find(|(extra, _)| *extra == wanted);
        Refusal::unfit(format!("/{} {cause}", named.map_or(wanted.name(), |(_, name)| name)))
    }

    pub fn is_dry_run(&self) -> bool {
        self.get(Extra::DryRun) == Some(&Value::Bool(true))
    }

    pub fn expected_version(&self) -> Option<String> {
        self.text(Extra::ExpectedVersion).map(str::to_owned)
    }

    /// A dry run leaves the key unused, for the call that follows it.
    pub fn retry_key(&self) -> Option<String> {
        self.text(Extra::RetryKey).filter(|_| !self.is_dry_run()).map(str::to_owned)
    }

    pub fn wait(&self) -> Result<Duration, Refusal> {
        // To JSON Schema, 1.0 is an integer.
        let whole = |value: &Value| value.as_f64().filter(|n| n.fract() == 0.0).map(|n| n as u64);
        let seconds = self.get(Extra::WaitSeconds).map_or(Some(DEFAULT_WAIT_SECONDS), whole);
        let seconds = seconds.filter(|seconds| (1..=LONGEST_WAIT_SECONDS).contains(seconds));
        seconds.map(Duration::from_secs).ok_or_else(|| {
            self.unfit(Extra::WaitSeconds, format!("must be from 1 to {LONGEST_WAIT_SECONDS}"))
        })
    }

    /// `implied` gives the type of content that names none, from its bytes and the type that its
    /// encoding suggests.
    pub fn attachment<'a>(
        &'a self,
        implied: impl FnOnce(&[u8], &'static str) -> Option<&'a str>,
    ) -> Result<Option<Attachment>, Refusal> {
        let [content, media_type, encoding] =
            [Extra::Content, Extra::MediaType, Extra::ContentEncoding].map(|it| self.text(it));
        let bytes = match (content, encoding) {
            (None, None) if media_type.is_none() => return Ok(None),
            (None, _) => return Err(self.unfit(Extra::Content, "is missing")),
            (Some(text), None) => text.as_bytes().to_vec(),
            (Some(text), Some("base64")) => BASE64_STANDARD
                .decode(text)
                .map_err(|error| self.unfit(Extra::Content, format!("is not base64: {error}")))?,
            (_, Some(_)) => {
                return Err(self.unfit(Extra::ContentEncoding, "can only be \"base64\""));
            }
        };
        let suggested = if encoding.is_some() { "application/octet-stream" } else { "text/plain" };
        let media_type = media_type.or_else(|| implied(&bytes, suggested)).ok_or_else(|| {
            self.unfit(Extra::MediaType, "is missing, and the target's name does not tell it")
        })?;
        Ok(Some(Attachment::new(bytes, media_type)))
    }
}
