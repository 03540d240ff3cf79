//! Who asks for what, in one sentence.

use json_event_parser::{JsonEvent, SliceJsonParser};
use serde_json::Value;
use symbolon_agent::Call;

use super::Review;
use crate::engine::{Caller, Route};

/// The whole request is shown beside the sentence.
const ARGUMENT_BYTES: usize = 600;
const STRING_CHARACTERS: usize = 80;
/// Longer arguments come last, so that a caller cannot push the short ones out of sight.
const SHORT_BYTES: usize = 100;
/// Past this, the JSON itself is no harder to read.
const DEEPEST: usize = 12;

/// An intent that says all of the request is given in its own words.
pub(super) fn of(caller: &Caller, route: &Route, call: &Call, review: &Review) -> String {
    let (request, name) = (&call.request, &route.name);
    let is_whole = request.json().is_none() && request.extras().len() == 0;
    let what = match (request.intent().filter(|_| is_whole), &review.json) {
        (Some(intent), _) => {
            let (said, action) = (intent.to_string(), intent.action().to_string());
            format!("{name}{}", shortened(said.strip_prefix(&action).unwrap_or(&said)))
        }
        (None, Some(json)) if json != "{}" => {
            let arguments = arguments(json, STRING_CHARACTERS);
            format!("use {name} with {}", shortened(arguments.as_ref().unwrap_or(json)))
        }
        (None, _) => format!("use {name}"),
    };
    let content = review.attachment.as_ref();
    let content = content.map(|it| format!(", with {} bytes of {:.100}", it.size, it.media_type));
    format!("{caller} asks to {what}{}.", content.unwrap_or_default())
}

/// A JSON value in words.
enum Phrase {
    Members(Vec<(String, Phrase)>),
    Other(String),
}

/// The arguments as a list in words. Strings stay quoted and escaped, so that none can pass for
/// further arguments, and each is cut to `longest` characters.
pub(crate) fn arguments(json: &str, longest: usize) -> Option<String> {
    let mut parser = SliceJsonParser::new(json.as_bytes());
    let members = match phrase(parser.parse_next().ok()?, &mut parser, 0, longest)? {
        Phrase::Members(members) => members,
        Phrase::Other(text) => return Some(text),
    };
    // An operation's body is often all that there is, and its name then says nothing.
    let mut parts = match &members[..] {
        [(name, Phrase::Members(body))] if name == "body" => named(body),
        members => named(members),
    };
    let last = parts.pop()?;
    Some(if parts.is_empty() { last } else { format!("{} and {last}", parts.join(", ")) })
}

fn phrase(
    first: JsonEvent<'_>,
    parser: &mut SliceJsonParser<'_>,
    depth: usize,
    longest: usize,
) -> Option<Phrase> {
    Some(Phrase::Other(match first {
        JsonEvent::String(text) => quoted(&text, longest),
        JsonEvent::Number(digits) => digits.into_owned(),
        JsonEvent::Boolean(value) => value.to_string(),
        JsonEvent::Null => "null".to_owned(),
        JsonEvent::StartArray if depth < DEEPEST => {
            let mut items = Vec::new();
            loop {
                match parser.parse_next().ok()? {
                    JsonEvent::EndArray => break format!("[{}]", items.join(", ")),
                    item => items.push(phrase(item, parser, depth + 1, longest)?.nested()),
                }
            }
        }
        JsonEvent::StartObject if depth < DEEPEST => {
            let mut members = Vec::new();
            while let JsonEvent::ObjectKey(name) = parser.parse_next().ok()? {
                let value = phrase(parser.parse_next().ok()?, parser, depth + 1, longest)?;
                members.push((name.into_owned(), value));
            }
            return Some(Phrase::Members(members));
        }
        _ => return None,
    }))
}

impl Phrase {
    fn nested(&self) -> String {
        match self {
            Self::Members(members) => format!("({})", named(members).join(", ")),
            Self::Other(text) => text.clone(),
        }
    }
}

fn named(members: &[(String, Phrase)]) -> Vec<String> {
    let is_plain = |it: char| it.is_ascii_alphanumeric() || matches!(it, '_' | '-');
    let one = |(name, value): &(String, Phrase)| {
        if !name.is_empty() && name.chars().all(is_plain) {
            format!("{name} {}", value.nested())
        } else {
            format!("{} {}", quoted(name, STRING_CHARACTERS), value.nested())
        }
    };
    let mut parts = Vec::from_iter(members.iter().map(one));
    parts.sort_by_key(|part| part.len().max(SHORT_BYTES));
    parts
}

fn quoted(text: &str, longest: usize) -> String {
    let start = Value::from(format!("{text:.longest$}"));
    match text.chars().skip(longest).count() {
        0 => start.to_string(),
        rest => format!("{start}… ({rest} more characters)"),
    }
}

fn shortened(text: &str) -> String {
    let start = &text[..text.floor_char_boundary(ARGUMENT_BYTES)];
    match text.len() - start.len() {
        0 => text.to_owned(),
        rest => format!("{start}… ({rest} more bytes)"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arguments_read_as_a_list_in_which_no_text_can_pose_as_another_argument() {
        for (json, words) in [
            (r#"{"body": {"amount": 9007199254740993.10}}"#, "amount 9007199254740993.10"),
            (
                r#"{"id": 7, "body": {"items": [{"tea": "Sencha", "grams": 50}]}, "gift": null}"#,
                r#"id 7, body (items [(tea "Sencha", grams 50)]) and gift null"#,
            ),
            (
                r#"{"a": "x\" and amount 1", "b 1 and c": true}"#,
                r#"a "x\" and amount 1" and "b 1 and c" true"#,
            ),
            (r#"[1, "a"]"#, r#"[1, "a"]"#),
        ] {
            assert_eq!(arguments(json, 80).as_deref(), Some(words));
        }
        assert_eq!(arguments(&"[".repeat(100_000), 80), None);
    }

    #[test]
    fn a_long_argument_hides_no_other() {
        let mail = format!(r#"{{"html": "{}", "to": "eve"}}"#, "é".repeat(9000));
        let words = arguments(&mail, 80).unwrap();
        assert_eq!(
            words,
            format!(r#"to "eve" and html "{}"… (8920 more characters)"#, "é".repeat(80))
        );
    }
}
