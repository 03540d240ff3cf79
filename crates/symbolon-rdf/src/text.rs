//! Text as people save it, and text that is safe to show.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use crate::decoder::decode_as;

/// Bytes that are not text in the encoding that they claim.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DecodeError {
    /// A sequence of bytes is no character.
    #[error("line {line} is not valid {encoding}; save the file as UTF-8")]
    Malformed {
        /// The encoding that was tried.
        encoding: &'static str,
        /// The line of the first bad byte, from 1.
        line: usize,
    },
    /// The encoding is not one that can be read.
    #[error("the encoding {0:?} is not supported; save the file as UTF-8")]
    Unsupported(String),
}

/// Decodes UTF-8 or UTF-16, with or without a byte-order mark, and drops the mark. No character
/// is ever replaced, and UTF-8 is not copied.
///
/// ```
/// assert_eq!(symbolon_rdf::text::decode(b"\xFF\xFEh\0i\0")?, "hi");
/// # Ok::<_, symbolon_rdf::text::DecodeError>(())
/// ```
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, DecodeError> {
    decode_or(bytes, || Ok(UTF_8))
}

/// As [`decode`], but heeds an XML declaration.
pub(crate) fn decode_xml(bytes: &[u8]) -> Result<Cow<'_, str>, DecodeError> {
    decode_or(bytes, || match declared_encoding(bytes) {
        // A declaration that reads as ASCII is not UTF-16, whatever it says.
        Some(label) => Encoding::for_label_no_replacement(label.as_bytes())
            .map(Encoding::output_encoding)
            .ok_or_else(|| DecodeError::Unsupported(label.to_owned())),
        None => Ok(UTF_8),
    })
}

fn decode_or(
    bytes: &[u8],
    unmarked: impl FnOnce() -> Result<&'static Encoding, DecodeError>,
) -> Result<Cow<'_, str>, DecodeError> {
    let (encoding, body) = match bytes {
        [0xFF, 0xFE, 0, 0, ..] | [0, 0, 0xFE, 0xFF, ..] => {
            return Err(DecodeError::Unsupported("UTF-32".to_owned()));
        }
        _ if let Some((encoding, mark)) = Encoding::for_bom(bytes) => (encoding, &bytes[mark..]),
        [1..=0x7F, 0, ..] => (UTF_16LE, bytes),
        [0, 1..=0x7F, ..] => (UTF_16BE, bytes),
        _ => (unmarked()?, bytes),
    };
    decode_as(encoding, body)
}

fn declared_encoding(bytes: &[u8]) -> Option<&str> {
    let declaration = bytes.strip_prefix(b"<?xml")?.split(|&byte| byte == b'>').next()?;
    let (_, value) = str::from_utf8(declaration).ok()?.split_once("encoding")?;
    value.split(['"', '\'']).nth(1)
}

/// Escapes what could drive a terminal or reorder the text around it: control characters other
/// than line feed and tab, and bidirectional overrides.
///
/// ```
/// assert_eq!(symbolon_rdf::text::printable("\x1b[2Jgone\n"), "\\u001B[2Jgone\n");
/// ```
pub fn printable(text: &str) -> Cow<'_, str> {
    escape(text, |c| is_unprintable(c) && !matches!(c, '\n' | '\t'))
}

/// As [`printable`], but escapes line feeds and tabs too, so that the text stays on its line.
pub fn printable_line(text: &str) -> Cow<'_, str> {
    escape(text, is_unprintable)
}

/// Escapes text so that it stays text inside a quoted label of a Mermaid diagram.
///
/// ```
/// assert_eq!(symbolon_rdf::text::mermaid_label("a \"b\""), "a #34;b#34;");
/// ```
pub fn mermaid_label(text: &str) -> String {
    let mut label = String::with_capacity(text.len());
    for c in text.chars() {
        // At the start, Markdown would see a list.
        let is_plain_inside = !label.is_empty() && "0123456789 .-".contains(c);
        if c.is_alphabetic() || ",:/".contains(c) || is_plain_inside {
            label.push(c);
        } else {
            label.push_str(&format!("#{};", u32::from(c)));
        }
    }
    // Mermaid takes these for the start of a link, and shows an error in place of the label.
    label.replace("://", "#58;//").replace("www.", "www#46;")
}

fn is_unprintable(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

fn escape(text: &str, needs_escape: impl Fn(char) -> bool) -> Cow<'_, str> {
    if !text.chars().any(&needs_escape) {
        return Cow::Borrowed(text);
    }
    let mut escaped = String::with_capacity(text.len() + 8);
    for c in text.chars() {
        if needs_escape(c) {
            escaped.push_str(&format!("\\u{:04X}", u32::from(c)));
        } else {
            escaped.push(c);
        }
    }
    Cow::Owned(escaped)
}
