//! How deep the brackets of a Turtle document go.
//!
//! The parser keeps hundreds of bytes for each open bracket, and may yield no triple until one
//! closes, so depth has to be caught beforehand.

use memchr::{memchr, memchr2, memchr2_iter};

use crate::{Limit, LimitExceeded, Limits};

pub(super) fn check_depth(text: &str, limits: &Limits) -> Result<(), LimitExceeded> {
    let (mut rest, most) = (text.as_bytes(), limits.get(Limit::TurtleNesting));
    if rest.len() <= most || memchr2_iter(b'[', b'(', rest).count() <= most {
        return Ok(());
    }
    let mut depth = 0_usize;
    while let Some((&byte, after)) = rest.split_first() {
        let skipped = match byte {
            b'[' | b'(' => {
                depth += 1;
                limits.check(Limit::TurtleNesting, depth).map(|()| 0)?
            }
            b']' | b')' => {
                depth = depth.saturating_sub(1);
                0
            }
            b'\\' => 1,
            b'<' => memchr(b'>', after).unwrap_or(after.len()),
            b'#' => memchr2(b'\n', b'\r', after).unwrap_or(after.len()),
            b'"' | b'\'' => string_length(rest, byte) - 1,
            _ => 0,
        };
        rest = after.get(skipped..).unwrap_or_default();
    }
    Ok(())
}

/// The length of the string at the start of the text, with its quotes.
fn string_length(text: &[u8], quote: u8) -> usize {
    let (short, long) = ([quote], [quote; 3]);
    let delimiter: &[u8] = if text.starts_with(&long) { &long } else { &short };
    let mut at = delimiter.len();
    while let Some(rest) = text.get(at..) {
        if rest.starts_with(delimiter) {
            return at + delimiter.len();
        }
        at += if rest.starts_with(b"\\") { 2 } else { 1 };
    }
    text.len()
}
