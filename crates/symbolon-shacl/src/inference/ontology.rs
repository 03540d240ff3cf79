//! The part of an ontology that is added to the data.
//!
//! It is the part that pySHACL takes. Ontologies often hold shapes and examples too, which would
//! become focus nodes and bury the results about the data.

use foldhash::HashSet;
use symbolon_rdf::vocab::{owl, rdf, rdfs, sh};
use symbolon_rdf::{Graph, IdTriple, TermId, TermKind};

use crate::{SourceFiles, Warning};

/// The RDFS and OWL statements of some files, and all that they say of named individuals.
#[derive(Debug)]
pub(crate) struct Ontology {
    pub(super) graph: Graph,
    pub(crate) warnings: Vec<Warning>,
}

impl Ontology {
    pub(crate) fn of(files: &SourceFiles) -> Self {
        let whole = files.graph();
        let kept = kept_triples(&whole);
        let mut warnings = Vec::from_iter(files.warnings());
        warnings.extend(files.missing_imports().into_iter().map(Warning::OntologyImport));
        warnings.extend(individuals_left_out(&whole, &kept));
        let triples = whole.ids().iter().filter(|triple| kept.contains(triple));
        Self { graph: triples.map(|&triple| whole.triple(triple)).collect(), warnings }
    }
}

fn is_in(graph: &Graph, term: TermId, namespaces: &[&str]) -> bool {
    graph.kind(term) == TermKind::Iri
        && namespaces.iter().any(|namespace| graph.text(term).starts_with(namespace))
}

fn kept_triples(graph: &Graph) -> HashSet<IdTriple> {
    let (has_type, thing) = (graph.id(rdf::TYPE), graph.id(owl::THING));
    let individuals = has_type.zip(graph.id(owl::NAMED_INDIVIDUAL));
    let individuals: HashSet<TermId> =
        individuals.into_iter().flat_map(|(p, class)| graph.subjects(p, class)).collect();
    let reached = reached_from(graph, &individuals);
    let is_schema = |term| is_in(graph, term, &[owl::NAMESPACE, rdfs::NAMESPACE]);
    let is_wanted = |&&IdTriple { subject, predicate, object }: &&IdTriple| {
        is_schema(predicate)
            || Some(predicate) == has_type && is_schema(object) && Some(object) != thing
            || reached.contains(&subject)
            || individuals.contains(&object)
    };
    let mut pending: Vec<IdTriple> = graph.ids().iter().filter(is_wanted).copied().collect();
    let (mut kept, mut described) = (HashSet::default(), HashSet::default());
    while let Some(triple) = pending.pop() {
        kept.insert(triple);
        // A blank node, such as a restriction or a list, means nothing without its description.
        for node in [triple.subject, triple.object] {
            if graph.kind(node) == TermKind::Blank && described.insert(node) {
                pending.extend(graph.outgoing(node));
            }
        }
    }
    kept
}

/// The individuals, and the IRIs that their statements lead to, since shapes follow those too.
fn reached_from(graph: &Graph, individuals: &HashSet<TermId>) -> HashSet<TermId> {
    let mut reached = individuals.clone();
    let mut pending = Vec::from_iter(individuals.iter().copied());
    while let Some(node) = pending.pop() {
        let objects = graph.outgoing(node).iter().map(|triple| triple.object);
        pending.extend(objects.filter(|&id| graph.kind(id) == TermKind::Iri && reached.insert(id)));
    }
    reached
}

/// A `sh:class` that relies on these would fail for no reason that the user can see.
fn individuals_left_out(graph: &Graph, kept: &HashSet<IdTriple>) -> Option<Warning> {
    let mut individuals: Vec<TermId> = (graph.with_predicate(graph.id(rdf::TYPE)?))
        .filter(|triple| !kept.contains(triple) && graph.kind(triple.subject) == TermKind::Iri)
        .filter(|triple| !is_in(graph, triple.object, &[rdf::NAMESPACE, sh::NAMESPACE]))
        .map(|triple| triple.subject)
        .collect();
    individuals.dedup();
    let example = graph.term(*individuals.first()?).to_string();
    Some(Warning::IndividualsLeftOut { example, count: individuals.len() })
}
