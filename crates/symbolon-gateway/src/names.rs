//! IRIs and file names for what a stranger's document has named.

use std::collections::HashMap;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use symbolon_rdf::Digest;
use symbolon_rdf::oxrdf::NamedNode;

/// Everything but RFC 3986's unreserved characters.
pub(crate) const RESERVED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// This leaves room for a suffix within any disk's limit on a name.
const LONGEST_STEM: usize = 100;
const LONGEST_SLUG: usize = 40;

/// The namespace of a service with this title.
pub(crate) fn namespace(title: &str) -> String {
    format!("urn:symbolon:api:{}:", slug(title))
}

/// The first few words of a text in lower-case ASCII, joined by hyphens. It is never empty.
pub(crate) fn slug(text: &str) -> String {
    let mut slug = words(text).collect::<Vec<_>>().join("-").to_ascii_lowercase();
    slug.truncate(LONGEST_SLUG);
    if slug.is_empty() { short_hash(text) } else { slug.trim_end_matches('-').to_owned() }
}

/// The runs of ASCII letters and digits in a text.
pub(crate) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty())
}

/// The IRI of one part of an operation, such as its `protocol`. The namespace must be an IRI.
pub(crate) fn part(namespace: &str, kind: &str, operation: &str) -> NamedNode {
    let operation = utf8_percent_encode(operation, RESERVED);
    NamedNode::new_unchecked(format!("{namespace}{kind}:{operation}"))
}

/// A file's stem for each name. A name that is unsafe, or that differs from another only in case,
/// gets its hash after a `~`, which no plain stem holds.
pub(crate) fn file_stems(names: &[&str]) -> Vec<String> {
    let mut uses = HashMap::<_, usize>::new();
    for name in names {
        *uses.entry(name.to_ascii_lowercase()).or_default() += 1;
    }
    let stem = |name: &&str| {
        if is_safe(name) && uses.get(&name.to_ascii_lowercase()) == Some(&1) {
            return (*name).to_owned();
        }
        let mut stem = words(name).collect::<Vec<_>>().join("_");
        stem.truncate(LONGEST_STEM);
        format!("{stem}~{}", short_hash(name))
    };
    names.iter().map(stem).collect()
}

fn is_safe(name: &str) -> bool {
    // Windows takes these for devices, whatever their extension.
    let first = name.split('.').next().unwrap_or_default().to_ascii_lowercase();
    let is_device = matches!(
        first.as_bytes(),
        b"con" | b"prn" | b"aux" | b"nul" | [b'c', b'o', b'm', _] | [b'l', b'p', b't', _]
    );
    name.len() <= LONGEST_STEM
        && name.starts_with(|letter: char| letter.is_ascii_alphanumeric())
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_.".contains(letter))
        && !is_device
}

fn short_hash(text: &str) -> String {
    Digest::of_bytes(text).to_hex().chars().take(12).collect()
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn stems_are_distinct_on_any_disk_and_stay_in_their_directory() {
        let long = "x".repeat(300);
        let names =
            ["listPets", "get", "GET", "../up", "a/b", "a:b", "nul", ".hidden", "猫", &long];
        let stems = file_stems(&names);
        assert_eq!(stems[0], "listPets");
        let distinct: HashSet<_> = stems.iter().map(|stem| stem.to_lowercase()).collect();
        assert_eq!(distinct.len(), names.len());
        for stem in &stems[1..] {
            assert!(stem.len() < 128 && stem.contains('~'), "{stem}");
            assert!(stem.chars().all(|c| c.is_ascii_alphanumeric() || "_~".contains(c)), "{stem}");
        }
    }

    #[test]
    fn any_title_and_name_give_an_iri() {
        for text in ["", "Café <API> v2", "猫", "a b/{c}%"] {
            NamedNode::new(part(&namespace(text), "protocol", text).as_str()).unwrap();
        }
    }
}
