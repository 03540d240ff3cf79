//! Whether a property links to individuals, to data, or only annotates.
//!
//! OWL 2 asks for declarations, and people leave them out. The kind nearly always follows from how
//! the term is used.

use std::collections::HashMap;

use symbolon_rdf::Graph;
use symbolon_rdf::oxrdf::{NamedNodeRef, TermRef};
use symbolon_rdf::vocab::{rdf, rdfs, xsd};

use super::vocab::{CHARACTERISTICS, PLAIN_LITERAL, is_reserved, owl};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Object,
    Data,
    Annotation,
}

type Iri = NamedNodeRef<'static>;

/// Of two declarations for one property, the earlier counts.
const DECLARATIONS: [(Iri, Kind); 3] = [
    (owl::OBJECT_PROPERTY, Kind::Object),
    (owl::DATATYPE_PROPERTY, Kind::Data),
    (owl::ANNOTATION_PROPERTY, Kind::Annotation),
];
const FILLERS: [Iri; 5] = [
    owl::SOME_VALUES_FROM,
    owl::ALL_VALUES_FROM,
    owl::HAS_VALUE,
    owl::ON_DATA_RANGE,
    owl::ON_CLASS,
];
/// The two ends of each are properties of one kind.
const LINKS: [Iri; 4] =
    [rdfs::SUB_PROPERTY_OF, owl::EQUIVALENT_PROPERTY, owl::INVERSE_OF, owl::PROPERTY_DISJOINT_WITH];

/// How many definitions and lists to look through for a sign that a term is data.
const MOST_STEPS: usize = 16;

/// The kind of each property that an axiom mentions: as stated or shown, else that of a linked
/// property, else object property. Any other property bears on no class.
pub(super) fn of_properties(graph: &Graph) -> HashMap<TermRef<'_>, Kind> {
    let mut known = HashMap::new();
    let mut pending = Vec::new();
    for property in properties(graph) {
        known.entry(property).or_insert_with(|| {
            let kind = evident_kind(graph, property);
            pending.extend(kind.map(|kind| (property, kind)));
            kind
        });
    }
    // An annotation property passes its kind on last, since that takes axioms away.
    pending.sort_by_key(|&(_, kind)| kind != Kind::Annotation);
    while let Some((property, kind)) = pending.pop() {
        for link in LINKS {
            for other in graph.objects_of(property, link).chain(graph.subjects_of(link, property)) {
                if let Some(unknown @ None) = known.get_mut(&other) {
                    *unknown = Some(kind);
                    pending.push((other, kind));
                }
            }
        }
    }
    known.into_iter().map(|(term, kind)| (term, kind.unwrap_or(Kind::Object))).collect()
}

fn properties(graph: &Graph) -> impl Iterator<Item = TermRef<'_>> {
    let types = DECLARATIONS.map(|(class, _)| class).into_iter().chain(CHARACTERISTICS);
    let typed = types.chain([rdf::PROPERTY]).flat_map(|class| graph.subjects_of(rdf::TYPE, class));
    let described = [rdfs::DOMAIN, rdfs::RANGE, owl::PROPERTY_CHAIN_AXIOM].into_iter().chain(LINKS);
    let described = described.flat_map(|link| graph.triples_of(link));
    let referring = [owl::ON_PROPERTY, owl::ASSERTION_PROPERTY].into_iter().chain(LINKS);
    let referred = referring.flat_map(|link| graph.triples_of(link));
    let disjoint = graph.subjects_of(rdf::TYPE, owl::ALL_DISJOINT_PROPERTIES);
    let lists = [owl::PROPERTY_CHAIN_AXIOM, owl::HAS_KEY]
        .into_iter()
        .flat_map(|link| graph.triples_of(link).map(|triple| triple.object))
        .chain(disjoint.flat_map(|axiom| graph.objects_of(axiom, owl::MEMBERS)));
    typed
        .chain(described.map(|triple| triple.subject.into()))
        .chain(referred.map(|triple| triple.object))
        .chain(lists.flat_map(|list| graph.list_of(list).unwrap_or_default()))
}

fn evident_kind(graph: &Graph, property: TermRef<'_>) -> Option<Kind> {
    let TermRef::NamedNode(name) = property else { return Some(Kind::Object) };
    match name {
        owl::TOP_OBJECT_PROPERTY | owl::BOTTOM_OBJECT_PROPERTY => return Some(Kind::Object),
        owl::TOP_DATA_PROPERTY | owl::BOTTOM_DATA_PROPERTY => return Some(Kind::Data),
        _ => {}
    }
    let stated = DECLARATIONS.into_iter().find(|&(class, _)| graph.has(name, rdf::TYPE, class));
    if let Some((_, kind)) = stated {
        return Some(kind);
    }
    if is_reserved(name) {
        return Some(Kind::Annotation);
    }
    let fillers = graph.subjects_of(owl::ON_PROPERTY, name).flat_map(|restriction| {
        FILLERS.into_iter().flat_map(move |filler| graph.objects_of(restriction, filler))
    });
    let denied = graph.subjects_of(owl::ASSERTION_PROPERTY, name);
    let denied = denied.flat_map(|axiom| graph.objects_of(axiom, owl::TARGET_VALUE));
    let values = graph.triples_of(name).map(|triple| triple.object).chain(denied);
    let value = graph.objects_of(name, rdfs::RANGE).chain(fillers).chain(values).next()?;
    Some(if is_data(graph, value) { Kind::Data } else { Kind::Object })
}

/// Whether a term is a literal or a data range, by its own triples or by those that define it.
pub(super) fn is_data<'g>(graph: &'g Graph, term: TermRef<'g>) -> bool {
    let first = |term, links: &[Iri]| {
        links.iter().find_map(|&link| graph.objects_of::<TermRef<'g>>(term, link).next())
    };
    let definition =
        [rdf::FIRST, owl::ONE_OF, owl::UNION_OF, owl::INTERSECTION_OF, owl::EQUIVALENT_CLASS];
    let is_class =
        |term: TermRef<'_>| term.is_named_node() && graph.has(term, rdf::TYPE, owl::CLASS);
    let mut parts = std::iter::successors(Some(term), |&part| {
        first(part, &definition).filter(|_| !is_class(part))
    })
    .take(MOST_STEPS);
    parts.any(|part| {
        part.is_literal()
            || matches!(part, TermRef::NamedNode(name) if is_built_in_datatype(name))
            || [rdfs::DATATYPE, owl::DATA_RANGE].iter().any(|&of| graph.has(part, rdf::TYPE, of))
            || first(part, &[owl::ON_DATATYPE, owl::DATATYPE_COMPLEMENT_OF]).is_some()
    })
}

fn is_built_in_datatype(name: NamedNodeRef<'_>) -> bool {
    let others = [
        rdfs::LITERAL,
        rdf::HTML,
        rdf::LANG_STRING,
        rdf::XML_LITERAL,
        PLAIN_LITERAL,
        owl::RATIONAL,
        owl::REAL,
    ];
    name.as_str().starts_with(xsd::NAMESPACE) || others.contains(&name)
}
