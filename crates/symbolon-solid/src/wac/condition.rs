//! What narrows an authorization, such as `acl:condition`: copying it and putting it in words.

use std::collections::{BTreeSet, HashSet};

use symbolon_agent::CallError;
use symbolon_rdf::Graph;
use symbolon_rdf::oxrdf::{TermRef, Triple};
use symbolon_rdf::vocab::rdf;

use super::rule::{AIMS, Rule};
use crate::access::Stored;
use crate::vocab::{self, acl};

/// How many of a condition's statements are put in words.
const MOST_STATEMENTS: usize = 64;

/// All that an ACL says of these rules' conditions and blank nodes, which a copy of the rules must
/// take along. A server ignores a condition whose type it cannot see, so without them a rule would
/// reach further.
pub fn descriptions(rules: &[Rule], from: &Stored) -> Result<Vec<Triple>, CallError> {
    let graph = &from.graph;
    let refuse = |node: TermRef<'_>, why: &str| {
        Err(CallError::unsupported(format!(
            "a rule of {} depends on {}, {why}, so the rules cannot be copied whole and nothing \
             was changed",
            from.target,
            vocab::text(node)
        )))
    };
    let mut pending = Vec::new();
    for (key, value) in rules.iter().flat_map(|rule| &rule.properties) {
        if *key == acl::CONDITION && graph.outgoing_of(value).next().is_none() {
            return refuse(value.as_ref(), "a condition that its ACL does not describe");
        }
        if value.is_blank_node() || Rule::narrows(key.as_ref()) {
            pending.push(value.as_ref());
        }
    }
    let (mut seen, mut triples) = (HashSet::new(), Vec::new());
    while let Some(node) = pending.pop() {
        for triple in graph.outgoing_of(node).filter(|_| !seen.contains(&node)) {
            if AIMS.contains(&triple.predicate) {
                return refuse(node, "which is itself a rule");
            }
            pending.push(triple.object);
            triples.push(triple.into());
        }
        seen.insert(node);
    }
    Ok(triples)
}

/// A value in words that do not depend on what its nodes are called.
pub fn in_words(graph: &Graph, value: TermRef<'_>) -> String {
    let (mut pending, mut seen, mut parts) = (vec![value], HashSet::new(), BTreeSet::new());
    while let Some(node) = pending.pop().filter(|_| seen.len() < MOST_STATEMENTS) {
        for triple in graph.outgoing_of(node) {
            if seen.len() == MOST_STATEMENTS || !seen.insert(triple) {
                break;
            }
            if graph.outgoing_of(triple.object).next().is_some() {
                pending.push(triple.object);
            } else if !vocab::is_annotation(triple.predicate) {
                let object = short(triple.object);
                parts.insert(match triple.predicate {
                    key if key == rdf::TYPE => format!("a {object}"),
                    key => format!("{} {object}", short(key.into())),
                });
            }
        }
    }
    // Two long conditions must not pass for the same because they start alike.
    if seen.len() == MOST_STATEMENTS {
        parts.insert(format!("the rest of {value}"));
    }
    if parts.is_empty() { short(value) } else { format!("[{}]", Vec::from_iter(parts).join(", ")) }
}

/// A term of WAC by its local name, and any other in full.
pub fn short(term: TermRef<'_>) -> String {
    let text = vocab::text(term);
    text.strip_prefix(acl::NAMESPACE).unwrap_or(&text).to_owned()
}
