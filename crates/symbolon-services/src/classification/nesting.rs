//! Refusing class expressions so deep that the OWL libraries would overflow the stack.

use std::collections::HashMap;

use quick_xml::events::Event;
use symbolon_rdf::vocab::rdf;
use symbolon_rdf::{Graph, Limit, LimitExceeded, Limits, TermId, TermKind};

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

/// Measures chains of blank nodes. The cells of a list are all on one level.
pub(super) fn check_graph(graph: &Graph) -> Result<(), LimitExceeded> {
    let rest = graph.id(rdf::REST);
    let is_blank = |node| graph.kind(node) == TermKind::Blank;
    let mut deepest: HashMap<TermId, usize> = HashMap::new();
    let subjects = graph.ids().iter().map(|triple| triple.subject);
    let mut pending: Vec<_> =
        subjects.filter(|&node| is_blank(node)).map(|node| (node, 1)).collect();
    while let Some((node, depth)) = pending.pop() {
        check(depth)?;
        let known = deepest.entry(node).or_default();
        if depth > *known {
            *known = depth;
            let links = graph.outgoing(node).iter().filter(|link| is_blank(link.object));
            pending.extend(
                links.map(|link| (link.object, depth + usize::from(Some(link.predicate) != rest))),
            );
        }
    }
    Ok(())
}
