//! Names that hosts accept, for tools and for their arguments.

use std::collections::HashSet;

use symbolon_protocol::PinnedProtocol;
use symbolon_rdf::Digest;
use symbolon_rdf::oxrdf::NamedNodeRef;

/// What the models' APIs allow in a tool's name and in a property's key.
const LONGEST: usize = 64;
/// For a name that is made here. Hosts add a prefix of their own.
const LONGEST_DERIVED: usize = 32;

/// A name for each protocol. The first to want a name gets it, and any other adds its hash's start.
pub(super) fn tool_names(protocols: &[&PinnedProtocol]) -> Vec<String> {
    let wanted = |protocol: &PinnedProtocol| match protocol.skill() {
        Some(skill) => acceptable(skill, "_-"),
        None => derived(protocol),
    };
    let mut names: Vec<_> = protocols.iter().map(|protocol| wanted(protocol)).collect();
    // A name that had to be changed never displaces one that did not.
    let mut order: Vec<_> = protocols.iter().zip(&mut names).collect();
    order.sort_by_key(|(protocol, name)| protocol.skill().is_some_and(|skill| skill != *name));
    let mut taken = HashSet::new();
    for (protocol, name) in order {
        if taken.contains(name) {
            *name = suffixed(name, protocol.hash());
        }
        *name = unused(name, |name| taken.contains(name));
        taken.insert(name.clone());
    }
    names
}

/// The key as hosts accept it, which is the key itself if it needs no change.
pub(super) fn property_key(key: &str) -> String {
    // Filters often differ by nothing else, as `date<` and `date>` do.
    let spelled = [("<=", "_lte"), (">=", "_gte"), ("<", "_lt"), (">", "_gt")]
        .iter()
        .fold(key.to_owned(), |key, (sign, word)| key.replace(sign, word));
    acceptable(&spelled, "_-.")
}

/// The name, or else the first of `name_2`, `name_3` and so on that is free.
pub(super) fn unused(name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let numbered = (2..).map(|number: usize| {
        let suffix = format!("_{number}");
        format!("{name:.0$}{suffix}", LONGEST - suffix.len())
    });
    let mut candidates = std::iter::once(name.to_owned()).chain(numbered);
    candidates.find(|candidate| !is_taken(candidate)).unwrap_or_default()
}

/// Joins the runs of ASCII letters, digits and `marks` with `_`, within the longest length.
fn acceptable(name: &str, marks: &str) -> String {
    let runs = name.split(|it: char| !it.is_ascii_alphanumeric() && !marks.contains(it));
    let joined = runs.filter(|run| !run.is_empty()).collect::<Vec<_>>().join("_");
    match joined.len() {
        1..=LONGEST => joined,
        _ => suffixed(&joined, &Digest::of_bytes(name.as_bytes())),
    }
}

fn suffixed(name: &str, hash: &Digest) -> String {
    let suffix = format!("_{:.12}", hash.to_hex());
    format!("{name:.0$}{suffix}", LONGEST - suffix.len())
}

/// The name of a protocol that has no skill: its actions or root classes.
fn derived(protocol: &PinnedProtocol) -> String {
    let names: Vec<_> = protocol.route_types().map(snake_case).collect();
    let name: String = names.join("_or_").chars().take(LONGEST_DERIVED).collect();
    if name.is_empty() { "request".to_owned() } else { name }
}

/// `PlaceOrderAction` becomes `place_order`. `heck` would split `HTTPCall` otherwise, and hosts
/// know a tool by its name.
fn snake_case(class: NamedNodeRef<'_>) -> String {
    let local = class.as_str().rsplit(['#', '/', ':']).next().unwrap_or_default();
    let mut name = String::new();
    let mut after_lower_case = false;
    for character in local.strip_suffix("Action").unwrap_or(local).chars() {
        if !character.is_ascii_alphanumeric() || (character.is_uppercase() && after_lower_case) {
            name.push('_');
        }
        name.extend(character.is_ascii_alphanumeric().then(|| character.to_ascii_lowercase()));
        after_lower_case = character.is_lowercase();
    }
    name
}
