//! Text that @jeswr/solid-a2a, or an older canonicalizer, would hash differently.

use std::collections::BTreeSet;

use symbolon_rdf::oxrdf::{LiteralRef, TermRef};
use symbolon_rdf::{Graph, Limit, LimitExceeded, Limits, Reader, Syntax, canonicalize, text};

use super::{Finding, Rule};
use crate::describe;

pub(super) fn findings(
    bytes: &[u8],
    graph: &Graph,
    limits: &Limits,
) -> Result<Vec<Finding>, LimitExceeded> {
    let literals = graph.iter().filter_map(|triple| match triple.object {
        TermRef::Literal(literal) => Some(literal),
        _ => None,
    });
    let source = text::decode(bytes).unwrap_or_default();
    let mut findings = mixed_case_tags(&source, literals.clone());
    findings.extend(literals.filter_map(control_characters));
    findings.extend(utf16_order(&canonicalize(graph, limits)?));
    Ok(findings)
}

/// The reader has put tags in lower case, so their spelling is found in the source: after `"@` in
/// Turtle, and between quotes in JSON-LD and XML.
fn mixed_case_tags<'g>(
    source: &str,
    literals: impl Iterator<Item = LiteralRef<'g>>,
) -> Vec<Finding> {
    let tags: BTreeSet<_> = literals.filter_map(|literal| literal.language()).collect();
    let pieces: Vec<_> = source.split(['"', '\'']).collect();
    let spellings =
        pieces.windows(3).chain(pieces.rchunks(2).take(1)).filter_map(|window| match window {
            [key, _, value] if key.ends_with("@language") => Some(*value),
            [key, value, ..] if key.ends_with("xml:lang=") => Some(*value),
            [_, after, ..] => after
                .strip_prefix('@')?
                .split(|c: char| !c.is_ascii_alphanumeric() && c != '-')
                .next(),
            _ => None,
        });
    let is_mixed =
        |tag: &&str| !tags.contains(tag) && tags.contains(tag.to_ascii_lowercase().as_str());
    let mixed: BTreeSet<_> = spellings.filter(is_mixed).collect();
    let finding = |tag: &str| {
        let message =
            format!("the language tag {tag} is hashed in lower case here, but not by every parser");
        Finding::new(Rule::UnportableHash, message, format!("write {}", tag.to_ascii_lowercase()))
    };
    mixed.into_iter().map(finding).collect()
}

/// A reader counts statements and a graph only distinct ones, so repeats exceed the graph's size.
pub(super) fn repeated_triples(
    bytes: &[u8],
    syntax: Syntax,
    graph: &Graph,
    limits: &Limits,
) -> Option<Finding> {
    let mut exact = *limits;
    exact.protocol_triples = graph.len();
    let overrun = Reader::protocol(&exact).graph(bytes, syntax).err()?.limit()?;
    let message =
        "a triple is stated twice, and an implementation that keeps both gets another hash";
    (overrun.limit == Limit::ProtocolTriples)
        .then(|| Finding::new(Rule::UnportableHash, message, "state each triple once"))
}

/// RDFC-1.0 escapes these, and URDNA2015, which it replaced, does not.
fn control_characters(literal: LiteralRef<'_>) -> Option<Finding> {
    let found =
        literal.value().chars().find(|&c| c.is_ascii_control() && !matches!(c, '\n' | '\r'))?;
    let message = format!(
        "{} holds U+{:04X}, which canonicalizers older than RDFC-1.0 write differently",
        describe::term(literal),
        u32::from(found)
    );
    Some(Finding::new(Rule::UnportableHash, message, "replace it with a space, or remove it"))
}

/// RDFC-1.0 sorts by code point, and JavaScript by UTF-16 unit.
fn utf16_order(canonical: &str) -> Option<Finding> {
    let mut pairs = canonical.lines().zip(canonical.lines().skip(1));
    let (first, second) =
        pairs.find(|(first, second)| first.encode_utf16().gt(second.encode_utf16()))?;
    let (low, high) = first.chars().zip(second.chars()).find(|(low, high)| low != high)?;
    let message = format!(
        "two triples first differ in U+{:04X} and U+{:04X}, which JavaScript sorts the other way",
        u32::from(low),
        u32::from(high)
    );
    Some(Finding::new(
        Rule::UnportableHash,
        message,
        "make the two texts differ earlier, or remove one",
    ))
}
