//! Text with `{placeholders}`, as paths and server URLs have them.

/// A run of literal text, and the name in the placeholder after it, unless the text ends there.
pub(super) fn pieces(template: &str) -> impl Iterator<Item = (&str, Option<&str>)> {
    let mut rest = Some(template);
    std::iter::from_fn(move || {
        let text = rest.take()?;
        let split = text.split_once('{').and_then(|(a, b)| Some((a, b.split_once('}')?)));
        let Some((literal, (name, after))) = split else { return Some((text, None)) };
        rest = Some(after);
        Some((literal, Some(name)))
    })
}

/// The names in its placeholders.
pub(super) fn names(template: &str) -> impl Iterator<Item = &str> {
    pieces(template).filter_map(|(_, name)| name)
}

/// How much of it is literal. Of two templates that match a path, routers take the more literal.
pub(super) fn literal_length(template: &str) -> usize {
    pieces(template).map(|(literal, _)| literal.len()).sum()
}

/// Whether a path fits, with each placeholder standing for part of one segment.
pub(super) fn matches(template: &str, path: &str) -> bool {
    let mut segments = path.split('/');
    template.split('/').all(|part| segments.next().is_some_and(|it| matches_segment(part, it)))
        && segments.next().is_none()
}

fn matches_segment(template: &str, segment: &str) -> bool {
    let mut pieces = pieces(template);
    let Some((first, Some(_))) = pieces.next() else { return template == segment };
    let Some(mut rest) = segment.strip_prefix(first) else { return false };
    for (literal, name) in pieces {
        if name.is_none() {
            return rest.len() > literal.len() && rest.ends_with(literal);
        }
        let Some((_, after)) = rest.split_once(literal) else { return false };
        rest = after;
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_placeholder_stands_for_part_of_one_segment() {
        assert!(matches("/a/{x}/b", "/a/1/b") && matches("/a/{x}.{y}", "/a/1.json"));
        assert!(matches("/a/{x}.json", "/a/1.2.json") && matches("/a/{", "/a/{"));
        assert!(!matches("/a/{x}", "/a/1/b") && !matches("/a/{x}/b", "/a/1"));
        assert!(!matches("/a/{x}", "/a/") && !matches("/a/{x}.json", "/a/1.xml"));
    }
}
