//! How much text the prefixes and bases of a Turtle document can stand for.
//!
//! The parser expands them before it yields a triple, so a long prefix that is used very often has
//! to be caught beforehand. The estimate errs on the high side.

use std::cell::LazyCell;

use memchr::{memchr_iter, memchr2, memchr2_iter};
use oxiri::Iri;

/// A document this short cannot expand to much.
const HARMLESS_BYTES: usize = 4096;
/// Nor can one whose abbreviations are no longer than this.
const HARMLESS_REACH: usize = 128;
/// A directive's IRI is looked for this far after its keyword.
const LOOKAHEAD: usize = 80;

/// An upper bound on the bytes that expansion adds, or 0 if it is plainly small.
pub(super) fn worst_expansion(text: &str, base: Option<&str>) -> usize {
    if text.len() <= HARMLESS_BYTES {
        return 0;
    }
    let bytes = text.as_bytes();
    let longest = LazyCell::new(|| {
        memchr_iter(b'<', bytes).map(|open| iri_at(bytes, open).len()).max().unwrap_or(0)
    });
    let prefixes =
        directives(bytes, b"prefix", b'x').map(|iri| iri.map_or_else(|| *longest, <[u8]>::len));
    let prefix = prefixes.max().unwrap_or(0);
    // A relative base builds on the one before it.
    let (mut absolute, mut relative) = (base.map_or(0, str::len), 0_usize);
    for iri in directives(bytes, b"base", b'b') {
        match iri.and_then(|iri| Iri::parse(str::from_utf8(iri).ok()?).ok()) {
            Some(iri) => absolute = absolute.max(iri.len()),
            None => relative = relative.saturating_add(iri.map_or_else(|| *longest, <[u8]>::len)),
        }
    }
    match relative.saturating_add(absolute + prefix) {
        ..=HARMLESS_REACH => 0,
        reach => reach.saturating_mul(memchr2_iter(b':', b'<', bytes).count()),
    }
}

/// The IRI of each place that could be a directive, or `None` where it cannot be made out. The
/// search is for the keyword's `rare` letter.
fn directives<'t>(
    text: &'t [u8],
    keyword: &[u8],
    rare: u8,
) -> impl Iterator<Item = Option<&'t [u8]>> {
    let offset = keyword.iter().position(|&letter| letter == rare).unwrap_or(0);
    memchr2_iter(rare, rare.to_ascii_uppercase(), text).filter_map(move |position| {
        let start = position.checked_sub(offset)?;
        let end = start + keyword.len();
        let before = start.checked_sub(1).and_then(|before| text.get(before));
        let stands_alone = before.is_none_or(|byte| b" \t\r\n@.>}".contains(byte));
        if !stands_alone || !text.get(start..end)?.eq_ignore_ascii_case(keyword) {
            return None;
        }
        // Between the keyword and the IRI come only spaces, comments and a prefix's name.
        let named = keyword == b"prefix";
        let skips = |byte: &&u8| {
            byte.is_ascii_whitespace()
                || named && (!byte.is_ascii_punctuation() || b":_-.".contains(byte))
        };
        let gap = text.get(end..)?.iter().take(LOOKAHEAD).take_while(skips).count();
        match text.get(end + gap)? {
            b'<' => Some(Some(iri_at(text, end + gap))),
            b'#' => Some(None),
            _ => (gap == LOOKAHEAD).then_some(None),
        }
    })
}

fn iri_at(text: &[u8], open: usize) -> &[u8] {
    let rest = text.get(open + 1..).unwrap_or_default();
    rest.split_at(memchr2(b'>', b'<', rest).unwrap_or(0)).0
}
