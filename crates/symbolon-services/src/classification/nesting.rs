//! Refusing class expressions so deep that the OWL libraries would overflow the stack.

use quick_xml::events::Event;
use symbolon_rdf::{Limit, LimitExceeded, Limits};

fn check(depth: usize) -> Result<(), LimitExceeded> {
    Limits::local().check(Limit::Nesting, depth)
}

/// Counts parentheses outside strings, IRIs and comments.
pub(super) fn check_functional(text: &str) -> Result<(), LimitExceeded> {
    let mut depth = 0_usize;
    let mut closer = None;
    let mut bytes = text.bytes();
    while let Some(byte) = bytes.next() {
        match (closer, byte) {
            (Some(b'"'), b'\\') => _ = bytes.next(),
            (Some(end), _) if end == byte => closer = None,
            (None, b'"') => closer = Some(b'"'),
            (None, b'<') => closer = Some(b'>'),
            (None, b'#') => closer = Some(b'\n'),
            (None, b'(') => depth += 1,
            (None, b')') => depth = depth.saturating_sub(1),
            _ => {}
        }
        check(depth)?;
    }
    Ok(())
}

/// Counts open elements. XML that is not well formed is left for the OWL parser to report.
pub(super) fn check_xml(text: &str) -> Result<(), LimitExceeded> {
    let mut reader = quick_xml::Reader::from_str(text);
    let mut depth = 0_usize;
    loop {
        match reader.read_event() {
            Ok(Event::Start(_)) => depth += 1,
            Ok(Event::End(_)) => depth = depth.saturating_sub(1),
            Ok(Event::Eof) | Err(_) => return Ok(()),
            Ok(_) => {}
        }
        check(depth)?;
    }
}
