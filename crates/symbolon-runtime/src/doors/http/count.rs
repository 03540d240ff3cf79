//! Counting what a body's JSON would become, before anything is built from it.
//!
//! The count follows tokens and checks no syntax. A parser would stop at the first thing that it
//! dislikes, such as `1e999`, where the door's own parser may read on.

use std::borrow::Cow;

use http::StatusCode;
use symbolon_rdf::Limits;

use super::admission::Rejection;
use crate::wire::KIND;

/// Values outside a request's content: its ids, parts and metadata.
const FRAME_VALUES: usize = 10_000;
/// Room for a handshake or a remark beside JSON that is at its limit.
const SPARE_VALUES: usize = 100;
/// The values of an ordinary request, which come out of nobody's share.
const SMALL_VALUES: usize = 128;
/// The bytes that a value takes at the peak, when the SDK holds four copies of it.
const VALUE_MEMORY: usize = 200;
/// The bytes that an object with members takes beyond that.
const OBJECT_MEMORY: usize = 2100;
/// Bytes of an id, a media type, a kind, a file name or a key outside the content.
const FIELD_BYTES: usize = 4096;
/// `serde_json` reads the string under this key as JSON, which would hide values from the count.
const RAW_VALUE_KEY: &[u8] = b"$serde_json::private::RawValue";

/// Where in a request a value is.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    /// Among the protocol's own fields, which are short.
    Field,
    /// In a part of a message, or the file of a part in A2A 0.3.
    Part,
    Metadata,
    /// In what a part holds, or in a tool's arguments. The gate bounds its bytes.
    Content,
}

impl Place {
    fn of_member(self, key: &[u8]) -> Self {
        match (self, key) {
            (Self::Content, _) | (Self::Field, b"arguments") => Self::Content,
            (Self::Part, b"text" | b"raw" | b"url" | b"data" | b"bytes" | b"uri") => Self::Content,
            (Self::Metadata, _) if key == KIND.as_bytes() || key == b"mimeType" => Self::Field,
            (Self::Metadata, _) | (_, b"metadata" | b"_meta" | b"clientInfo") => Self::Metadata,
            (Self::Field, b"parts") | (Self::Part, b"file") => Self::Part,
            _ => Self::Field,
        }
    }
}

#[derive(Default)]
struct Count {
    content_values: usize,
    frame_values: usize,
    frame_bytes: usize,
    /// Those that have members, in any place.
    objects: usize,
}

/// The memory that a body's values will take, unless they are past a limit.
pub(crate) fn memory(body: &[u8], limits: &Limits) -> Result<usize, Rejection> {
    let mut count = Count::default();
    // The arrays and objects that are open, and the place of the next value.
    let (mut open, mut place) = (Vec::new(), Place::Field);
    let mut rest = body.trim_ascii_start();
    while !rest.is_empty() {
        let (token, after) = rest.split_at(token_length(rest));
        rest = after.trim_ascii_start();
        match token {
            b":" => {}
            b"," => place = open.last().copied().unwrap_or(Place::Field),
            b"]" | b"}" => _ = open.pop(),
            [b'"', ..] if rest.starts_with(b":") => {
                let key = unquoted(token);
                if *key == *RAW_VALUE_KEY {
                    let sentence = "No key may be `$serde_json::private::RawValue`.";
                    return Err(Rejection::malformed(StatusCode::BAD_REQUEST, sentence));
                }
                let object = open.last().copied().unwrap_or(Place::Field);
                count.add_text(object, token, limits)?;
                place = object.of_member(&key);
            }
            _ => {
                count.add_value(place, limits)?;
                count.add_text(place, token, limits)?;
                if token == b"{" && !rest.starts_with(b"}") {
                    count.add_object(place, limits)?;
                }
                if matches!(token, b"[" | b"{") {
                    open.push(place);
                }
            }
        }
    }
    let values = count.content_values + count.frame_values;
    let is_small = values <= SMALL_VALUES;
    Ok(if is_small { 0 } else { values * VALUE_MEMORY + count.objects * OBJECT_MEMORY })
}

impl Count {
    fn add_value(&mut self, place: Place, limits: &Limits) -> Result<(), Rejection> {
        if place == Place::Content {
            self.content_values += 1;
            let counted = self.content_values.saturating_sub(SPARE_VALUES);
            return check(counted, limits.json_values, "values in JSON");
        }
        self.frame_values += 1;
        check(self.frame_values, FRAME_VALUES, "values in a request's fields and metadata")
    }

    fn add_object(&mut self, place: Place, limits: &Limits) -> Result<(), Rejection> {
        self.objects += 1;
        let most = (limits.json_values / 3 * 2).max(FRAME_VALUES);
        check(if place == Place::Content { self.objects } else { 0 }, most, "objects in JSON")
    }

    fn add_text(&mut self, place: Place, token: &[u8], limits: &Limits) -> Result<(), Rejection> {
        if place == Place::Content {
            return Ok(());
        }
        if place != Place::Metadata {
            let what = "bytes in an id, a media type, a kind, a name or another short field";
            check(token.len().saturating_sub(2), FIELD_BYTES, what)?;
        }
        self.frame_bytes += token.len();
        let most = limits.message_bytes.max(super::body::FRAME_BYTES);
        check(self.frame_bytes, most, "bytes in a request's fields and metadata")
    }
}

fn check(amount: usize, most: usize, what: &str) -> Result<(), Rejection> {
    if amount <= most {
        return Ok(());
    }
    let sentence = format!("The limit of {most} {what} was exceeded.");
    Err(Rejection::limit(StatusCode::PAYLOAD_TOO_LARGE, sentence))
}

/// The length of the first token, which is at least 1 and at most that of the text.
fn token_length(text: &[u8]) -> usize {
    if text.first() != Some(&b'"') {
        let ends_word = |byte: &u8| b"{}[],:\"".contains(byte) || byte.is_ascii_whitespace();
        return text.iter().position(ends_word).unwrap_or(text.len()).max(1);
    }
    let mut at = 1;
    while let Some(byte) = text.get(at) {
        match byte {
            b'"' => return at + 1,
            b'\\' => at += 2,
            _ => at += 1,
        }
    }
    text.len()
}

fn unquoted(string: &[u8]) -> Cow<'_, [u8]> {
    match string {
        [b'"', inside @ .., b'"'] if !inside.contains(&b'\\') => inside.into(),
        _ => serde_json::from_slice::<String>(string).unwrap_or_default().into_bytes().into(),
    }
}
