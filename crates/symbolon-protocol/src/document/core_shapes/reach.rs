//! Which nodes of a shapes graph a target leads to, read from triples that may not compile.

use symbolon_rdf::oxrdf::NamedNodeRef;
use symbolon_rdf::vocab::{owl, rdf, rdfs, sh};
use symbolon_rdf::{Graph, IdTriple, Prefixes, TermId, TermKind};

use super::terms::successor;
use crate::gate::Marks;

/// How far to climb from a blank shape in search of a named one.
const MOST_ANCESTORS: usize = 64;

/// Whether an IRI is in SHACL's namespace, or in a misspelling of it.
pub(super) fn is_of_shacl(iri: &str) -> bool {
    let rest = iri.trim_start_matches("https").trim_start_matches("http");
    rest.starts_with("://www.w3.org/ns/shacl")
}

/// The nodes that have a target, or may be meant to: by a class's own name, or by a misspelled term.
pub(super) fn targeted(graph: &Graph) -> Marks {
    let is_target = |triple: &IdTriple| {
        let predicate = graph.text(triple.predicate);
        let predicate = successor(predicate).map_or(predicate, NamedNodeRef::as_str);
        let local = predicate.rsplit(['#', '/']).next().unwrap_or_default();
        let is_near = || strsim::osa_distance(local.get(..6).unwrap_or(local), "target") <= 2;
        let is_class = || {
            graph.kind(triple.subject) == TermKind::Iri
                && [rdfs::CLASS, owl::CLASS].iter().any(|c| graph.id(*c) == Some(triple.object))
        };
        (is_of_shacl(predicate) && is_near()) || (predicate == rdf::TYPE.as_str() && is_class())
    };
    let mut marks = Marks::new(graph);
    for triple in graph.ids().iter().filter(|triple| is_target(triple)) {
        marks.spread(triple.subject, |_| None);
    }
    marks
}

/// The active shapes that a target leads to, with their lists and paths. In doubt a node is one.
pub(super) fn in_use(graph: &Graph) -> Marks {
    let is_active = |node: &TermId| {
        let mut switches =
            graph.id(sh::DEACTIVATED).into_iter().flat_map(|p| graph.objects(*node, p));
        !switches.any(|value| graph.text(value) == "true")
    };
    let is_link = |triple: &&IdTriple| {
        let predicate = graph.text(triple.predicate);
        is_of_shacl(predicate) || [rdf::FIRST.as_str(), rdf::REST.as_str()].contains(&predicate)
    };
    let parts = |node| {
        graph.outgoing(node).iter().filter(is_link).map(|triple| triple.object).filter(is_active)
    };
    let (targeted, mut marks) = (targeted(graph), Marks::new(graph));
    for shape in graph.term_ids().filter(|&node| targeted.has(node)).filter(is_active) {
        marks.spread(shape, parts);
    }
    marks
}

/// Names a shape by its IRI, or by its path and the shape that holds it.
pub(super) fn name(graph: &Graph, shape: TermId, prefixes: &Prefixes) -> String {
    let show = |node| prefixes.display(graph.term(node));
    let is_named = |node: &TermId| graph.kind(*node) == TermKind::Iri;
    if is_named(&shape) {
        return show(shape);
    }
    let parent = |&node: &TermId| graph.incoming(node).next().map(|triple| triple.subject);
    let lineage = || std::iter::successors(Some(shape), parent).take(MOST_ANCESTORS);
    let value = |node, link: NamedNodeRef<'_>| graph.objects(node, graph.id(link)?).next();
    let subject = |node| value(node, sh::PATH).or_else(|| value(node, sh::TARGET_CLASS));
    let own = match lineage().filter_map(subject).find(is_named) {
        Some(subject) => format!("the shape for {}", show(subject)),
        None => "an unnamed shape".to_owned(),
    };
    lineage().find(is_named).map_or(own.clone(), |owner| format!("{own} in {}", show(owner)))
}
