//! From triples to axioms, by [OWL 2's mapping to RDF](https://www.w3.org/TR/owl2-mapping-to-rdf/).
//!
//! horned-owl's own mapping fails as a whole on one triple outside OWL 2 DL, and most published
//! ontologies have one. Here such a triple is dropped alone, and named.

mod axioms;
mod expressions;
mod kinds;
mod vocab;

use std::collections::{BTreeMap, HashMap};

use horned_owl::model::{Build, MutableOntology, RcStr};
use symbolon_rdf::oxrdf::{TermRef, TripleRef};
use symbolon_rdf::{Budget, Document, Graph, Limit, LimitExceeded, Limits, Prefixes};

use self::kinds::Kind;
use super::INCOMPLETE;
use super::ontology::Axioms;

/// A statement is shown up to this many characters for each term.
const MOST_CHARACTERS: usize = 120;

/// Why a triple gives no axiom.
#[derive(Debug, thiserror::Error)]
enum Unmapped {
    #[error("an expression or list lacks a part, or has one too many")]
    Malformed,
    #[error("OWL 2 DL keeps data and data properties apart from individuals and object properties")]
    MixedKinds,
    #[error("OWL 2 DL does not reason with annotation properties")]
    AnnotationProperty,
    #[error("OWL 2 DL does not use that term in that way")]
    UnknownTerm,
    #[error("the ontology's own header is not reasoned with")]
    HeaderType,
    #[error("the reasoner does not use keys")]
    Key,
    #[error("the reasoner does not run SWRL rules")]
    Rule,
    #[error(transparent)]
    Limit(#[from] LimitExceeded),
}

type Mapped<T> = Result<T, Unmapped>;

struct Mapper<'g> {
    graph: &'g Graph,
    kinds: HashMap<TermRef<'g>, Kind>,
    build: Build<RcStr>,
    axioms: Axioms,
    limits: Limits,
    budget: Budget,
    depth: usize,
}

impl<'g> Mapper<'g> {
    fn kind(&self, property: TermRef<'g>) -> Kind {
        self.kinds.get(&property).copied().unwrap_or(Kind::Annotation)
    }
}

/// The axioms of a graph, and a sentence for each cause for which triples were dropped.
pub(super) fn axioms(document: &Document) -> Result<(Axioms, Vec<String>), LimitExceeded> {
    let (graph, limits) = (&document.graph, Limits::local());
    let mut mapper = Mapper {
        graph,
        kinds: kinds::of_properties(graph),
        build: Build::new_rc(),
        axioms: Axioms::new(),
        limits,
        budget: limits.budget(Limit::ReadingSteps, graph.len()),
        depth: 0,
    };
    let mut dropped = BTreeMap::new();
    for triple in graph.iter() {
        match mapper.axiom(triple) {
            Ok(None) => {}
            Ok(Some(axiom)) => _ = mapper.axioms.insert(axiom),
            Err(Unmapped::Limit(limit)) => return Err(limit),
            Err(cause) => dropped.entry(cause.to_string()).or_insert((triple, 0)).1 += 1,
        }
    }
    let mut prefixes = document.prefixes.clone();
    prefixes.extend(Prefixes::common().iter());
    let sentence = |(cause, (first, count)): (String, (_, usize))| {
        let first = show(first, &prefixes);
        let what = match count - 1 {
            0 => format!("`{first}` was"),
            more => format!("`{first}` and {more} more like it were"),
        };
        format!("{what} dropped, {INCOMPLETE}: {cause}")
    };
    Ok((mapper.axioms, dropped.into_iter().map(sentence).collect()))
}

fn show(triple: TripleRef<'_>, prefixes: &Prefixes) -> String {
    let term = |term: TermRef<'_>| match term {
        TermRef::BlankNode(_) => "[…]".to_owned(),
        _ => prefixes.display(term).chars().take(MOST_CHARACTERS).collect(),
    };
    [triple.subject.into(), triple.predicate.into(), triple.object].map(term).join(" ")
}
