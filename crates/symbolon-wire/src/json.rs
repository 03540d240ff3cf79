//! Requests and replies in plain JSON.

use a2a::{Message, Part, PartContent};
use json_event_parser::{JsonEvent, SliceJsonParser};
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use symbolon_rdf::{Digest, Limit, Limits};

use super::parts::{self, JSON, Kind, WireError};
use super::request::is_labelled_request;
use super::{Metadata, PLAIN_JSON, PROTOCOL_HASH, SKILL};

/// A2A has no field for the skill, and these are the keys that callers use for one.
const SKILL_KEYS: [&str; 3] = [SKILL, "skill", "skillId"];
/// A data part holds doubles, and from here on they skip whole numbers.
const INEXACT: f64 = (1_u64 << 53) as f64;
/// The decimal digits that any double keeps.
const EXACT_DIGITS: usize = 15;

/// A request in plain JSON, before any gate has seen it.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct JsonPart {
    /// The arguments.
    pub text: String,
    /// The protocol that it says it is written under.
    pub protocol: Option<Digest>,
    /// The skill that it asks for.
    pub skill: Option<String>,
}

/// The parts in which a caller is shown a reply.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ReplyForm {
    /// The envelope, and its attachment byte for byte.
    #[default]
    Rdf,
    /// The result as a data part.
    Json,
    /// The first, and then the second.
    Both,
}

impl JsonPart {
    /// Arguments that name no protocol and no skill yet.
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), protocol: None, skill: None }
    }

    /// Names the protocol that they are written under.
    #[must_use]
    pub fn under(self, protocol: Digest) -> Self {
        Self { protocol: Some(protocol), ..self }
    }

    /// Names the skill that they are for. A change needs its [pin](Self::under) too.
    #[must_use]
    pub fn for_skill(self, skill: impl Into<String>) -> Self {
        Self { skill: Some(skill.into()), ..self }
    }

    pub(super) fn read(part: &Part, message: &Message, limits: &Limits) -> Result<Self, WireError> {
        let text = match &part.content {
            PartContent::Data(json) => {
                let mut json = json.clone();
                restore_integers(&mut json)?;
                json.to_string()
            }
            _ => str::from_utf8(parts::read_attachment(part, limits)?.bytes())
                .map_err(|_| WireError::malformed("the JSON part is not UTF-8"))?
                .to_owned(),
        };
        limits.check(Limit::MessageBytes, text.len())?;
        let hashes =
            [parts::protocol_hash(&part.metadata)?, parts::protocol_hash(&message.metadata)?];
        let skill = skill_of(part, message).map(str::to_owned);
        Ok(Self { text, protocol: hashes.into_iter().flatten().next(), skill })
    }

    /// It travels as text, so that no digit is lost.
    pub(super) fn into_part(self) -> Part {
        let mut part = Part::text(self.text).with_media_type(JSON);
        part.metadata = super::metadata([
            (PLAIN_JSON, Some(true.into())),
            (PROTOCOL_HASH, self.protocol.map(|hash| hash.to_string().into())),
            (SKILL, self.skill.map(Into::into)),
        ]);
        part
    }
}

impl ReplyForm {
    /// The form for the sender of a message who accepts these media types.
    pub fn for_caller(message: &Message, accepted: &[String]) -> Self {
        let accepts =
            |wanted| accepted.iter().any(|it| symbolon_rdf::media_type::essence(it) == wanted);
        let request = request_part(message);
        let is_data = request.is_some_and(|part| matches!(part.content, PartContent::Data(_)));
        match request {
            Some(_) if accepts(JSON) || is_data && accepted.is_empty() => Self::Json,
            None if accepts(JSON) && !accepts(parts::TURTLE) && !accepts(parts::JSON_LD) => {
                Self::Both
            }
            _ => Self::Rdf,
        }
    }

    pub(super) fn is_rdf(&self) -> bool {
        *self == Self::Rdf
    }
}

/// The part that is a request in plain JSON. Beside words or RDF, JSON that nothing marks as the
/// request is their attachment.
pub(super) fn request_part(message: &Message) -> Option<&Part> {
    let is_marked =
        |part: &Part| skill_in(&part.metadata).is_some() || has(&part.metadata, PLAIN_JSON);
    let is_json = |part: &&Part| {
        let is_json = match parts::essence(part) {
            Some(media_type) => media_type == JSON,
            None => matches!(part.content, PartContent::Data(_)),
        };
        is_json
            && matches!(Kind::of(part), Ok(None | Some(Kind::Intent)))
            && !parts::is_marked_attachment(part)
            && (is_marked(part) || !is_json_ld(part) && !is_handshake(part))
    };
    let mut candidates = message.parts.iter().filter(is_json);
    if let Some(part) = candidates.clone().find(|part| is_marked(part) || is_labelled_request(part))
    {
        return Some(part);
    }
    let is_named = skill_in(&message.metadata).is_some() || has(&message.metadata, PROTOCOL_HASH);
    let is_other_request = |part: &Part| {
        is_labelled_request(part)
            || parts::rdf_syntax(part).is_some()
            || !is_named && parts::prose(part).is_some()
    };
    candidates.next().filter(|_| !message.parts.iter().any(is_other_request))
}

pub(super) fn skill_of<'a>(part: &'a Part, message: &'a Message) -> Option<&'a str> {
    skill_in(&part.metadata).or_else(|| skill_in(&message.metadata))
}

fn skill_in(metadata: &Metadata) -> Option<&str> {
    SKILL_KEYS.iter().find_map(|key| metadata.as_ref()?.get(*key)?.as_str())
}

fn has(metadata: &Metadata, key: &str) -> bool {
    metadata.as_ref().is_some_and(|entries| entries.contains_key(key))
}

fn is_handshake(part: &Part) -> bool {
    !matches!(parts::read_handshake(part, &Limits::peer()), Ok(None))
}

fn is_json_ld(part: &Part) -> bool {
    let text = match &part.content {
        PartContent::Text(text) => text.as_bytes(),
        PartContent::Raw(bytes) => bytes,
        _ => return parts::rdf_syntax(part).is_some(),
    };
    has_keyword(text) && serde_json::from_slice::<IgnoredAny>(text).is_ok()
}

/// Whether the object, or the first item of the array, has a key that starts with `@`. Nothing is
/// built, since the text may be an attachment of millions of values.
fn has_keyword(text: &[u8]) -> bool {
    let mut parser = SliceJsonParser::new(text);
    let mut first = parser.parse_next();
    if matches!(first, Ok(JsonEvent::StartArray)) {
        first = parser.parse_next();
    }
    let mut depth = usize::from(matches!(first, Ok(JsonEvent::StartObject)));
    while depth > 0 {
        match parser.parse_next() {
            Ok(JsonEvent::ObjectKey(key)) if depth == 1 && key.starts_with('@') => return true,
            Ok(JsonEvent::StartObject) => depth += 1,
            Ok(JsonEvent::EndObject) => depth -= 1,
            Ok(JsonEvent::Eof) | Err(_) => break,
            Ok(_) => {}
        }
    }
    false
}

/// In a data part 2 arrives as 2.0, which a service may refuse where it wants an integer.
pub(super) fn restore_integers(json: &mut Value) -> Result<(), WireError> {
    match json {
        Value::Array(items) => items.iter_mut().try_for_each(restore_integers),
        Value::Object(members) => members.values_mut().try_for_each(restore_integers),
        Value::Number(number) if number.is_f64() => match number.as_f64() {
            // Beyond 64 bits it is no id, and can only have been meant as a double.
            Some(large) if (INEXACT..=u64::MAX as f64).contains(&large.abs()) => {
                Err(WireError::malformed(format!(
                    "the number {large} may have been rounded, as a data part holds only doubles; \
                     send the JSON as a text part of type {JSON}"
                )))
            }
            Some(whole) if whole.fract() == 0.0 && whole.abs() < INEXACT => {
                *number = (whole as i64).into();
                Ok(())
            }
            _ => Ok(()),
        },
        _ => Ok(()),
    }
}

/// A result as a data part. It is text if a double would change one of its numbers, or if it is too
/// large to build.
pub(super) fn result_part(text: &str, protocol: Option<&Digest>) -> Part {
    let data = fits_data_part(text).then(|| serde_json::from_str(text).ok()).flatten();
    let mut part = data.map_or_else(|| Part::text(text), Part::data).with_media_type(JSON);
    part.metadata = super::metadata([(PROTOCOL_HASH, protocol.map(|it| it.to_string().into()))]);
    part
}

fn fits_data_part(text: &str) -> bool {
    // The SDK copies each value several times over, and an object takes the most.
    const MOST_VALUES: usize = 600_000;
    const OBJECT_VALUES: usize = 8;
    let digits = |number: &str| {
        let mantissa = number.split(['e', 'E']).next().unwrap_or_default();
        mantissa.replace(['-', '.'], "").trim_matches('0').to_owned()
    };
    let fits = |number: &str| {
        let is_short = number.len() <= EXACT_DIGITS;
        is_short
            || number.parse::<f64>().is_ok_and(|double| {
                let is_rounded_integer =
                    double.abs() >= INEXACT && !number.contains(['.', 'e', 'E']);
                !is_rounded_integer && digits(&format!("{double:e}")) == digits(number)
            })
    };
    let (mut parser, mut values) = (SliceJsonParser::new(text.as_bytes()), 0);
    loop {
        match parser.parse_next() {
            Ok(JsonEvent::Eof) => return values <= MOST_VALUES,
            Ok(JsonEvent::Number(number)) if !fits(&number) => return false,
            Ok(JsonEvent::StartObject) => values += OBJECT_VALUES,
            Ok(JsonEvent::ObjectKey(_) | JsonEvent::EndObject | JsonEvent::EndArray) => {}
            Ok(_) => values += 1,
            Err(_) => return false,
        }
    }
}
