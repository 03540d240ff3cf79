//! Compact IRIs that the processor does not take for such.
//!
//! It expands `prefix:suffix` only if that is a valid IRI as it stands, which `my_terms:name` is
//! not. In a context, such a prefix gets an alias that is a valid scheme.

use std::borrow::Cow;
use std::fmt::Write;

use oxiri::Iri;

use super::processor::{ActiveContext, Term, text};
use crate::read::iri::is_scheme;

const ALIAS: &str = "x-symbolon-prefix-";

/// The alias of a prefix that needs one.
pub(super) fn prefix_alias(prefix: &str) -> Option<String> {
    let is_prefix = !matches!(prefix, "" | "_") && !prefix.contains([':', '/']);
    (is_prefix && !is_scheme(prefix)).then(|| {
        prefix.bytes().fold(ALIAS.to_owned(), |mut alias, byte| {
            let _ = write!(alias, "{byte:02x}");
            alias
        })
    })
}

/// Whether an IRI was left with an alias, as its prefix was not defined.
pub(super) fn has_alias(iri: &str) -> bool {
    iri.starts_with(ALIAS)
}

/// How a name is spelled in a context.
pub(super) fn in_context(name: &str) -> Cow<'_, str> {
    let aliased = split(name).and_then(|(prefix, rest)| Some(prefix_alias(prefix)? + ":" + rest));
    aliased.map_or(name.into(), Cow::Owned)
}

/// How a name is spelled in a document, where `context` is active.
pub(super) fn in_document<'n>(name: &'n str, context: &ActiveContext) -> Cow<'n, str> {
    let Some((prefix, suffix)) = split(name) else { return name.into() };
    let term = in_context(name);
    if context.contains_term(&*term) {
        return term;
    }
    match context.get(prefix).filter(|prefix| prefix.prefix()).and_then(|prefix| prefix.value()) {
        Some(Term::Id(namespace)) if Iri::parse(name).is_err() => {
            [text(namespace), suffix].concat().into()
        }
        _ => name.into(),
    }
}

fn split(name: &str) -> Option<(&str, &str)> {
    name.split_once(':').filter(|(prefix, suffix)| *prefix != "_" && !suffix.starts_with("//"))
}
