//! The `Link` and `WAC-Allow` headers.

use symbolon_protocol::Mode;

use crate::access::Modes;

/// The targets, as written, of the links with this relation (RFC 8288).
pub fn links<'a>(header: &'a str, relation: &str) -> impl Iterator<Item = &'a str> {
    split(header, ',').filter_map(move |link| {
        let (target, parameters) = link.trim().strip_prefix('<')?.split_once('>')?;
        let value_of = |name| split(parameters, ';').find_map(|pair| value(pair, name));
        let mut relations = value_of("rel")?.split_whitespace();
        // With an anchor, the link is about another resource.
        let is_wanted = relations.any(|found| found.eq_ignore_ascii_case(relation));
        (is_wanted && value_of("anchor").is_none()).then_some(target)
    })
}

/// What the sender of the request may do.
pub fn allowed(header: &str) -> Modes {
    let names = split(header, ',').filter_map(|group| value(group, "user"));
    let named =
        |name: &str| Mode::ALL.into_iter().find(|mode| mode.name().eq_ignore_ascii_case(name));
    names.flat_map(str::split_whitespace).filter_map(named).collect()
}

fn value<'a>(pair: &'a str, name: &str) -> Option<&'a str> {
    let (key, value) = pair.split_once('=')?;
    key.trim().eq_ignore_ascii_case(name).then(|| value.trim().trim_matches('"'))
}

/// Splits at separators that are outside quotes and angle brackets.
fn split(text: &str, separator: char) -> impl Iterator<Item = &str> {
    let (mut closer, mut is_escaped) = (None, false);
    text.split(move |letter| {
        let was_escaped = std::mem::take(&mut is_escaped);
        match (closer, letter) {
            _ if was_escaped => {}
            (Some('"'), '\\') => is_escaped = true,
            (Some(end), _) if end == letter => closer = None,
            (None, '<') => closer = Some('>'),
            (None, '"') => closer = Some('"'),
            (None, _) => return letter == separator,
            (Some(_), _) => {}
        }
        false
    })
}
