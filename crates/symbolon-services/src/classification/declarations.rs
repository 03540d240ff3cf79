//! The types that OWL 2's mapping to RDF asks for, and that people leave out.
//!
//! horned-owl drops an axiom, or fails, if a term in it has no stated kind. The kind nearly always
//! follows from how the term is used.

use std::collections::HashMap;

use symbolon_rdf::oxrdf::{BlankNode, NamedNodeRef, NamedOrBlankNodeRef, TermRef, TripleRef};
use symbolon_rdf::vocab::{rdf, rdfs, xsd};
use symbolon_rdf::{Graph, GraphBuilder};

mod owl {
    pub(super) use symbolon_rdf::vocab::owl::{
        ANNOTATION_PROPERTY, CLASS, DATATYPE_PROPERTY, EQUIVALENT_CLASS, OBJECT_PROPERTY, ONTOLOGY,
    };

    symbolon_rdf::vocabulary! { "http://www.w3.org/2002/07/owl#":
        RESTRICTION = "Restriction",
        ASYMMETRIC_PROPERTY = "AsymmetricProperty",
        FUNCTIONAL_PROPERTY = "FunctionalProperty",
        INVERSE_FUNCTIONAL_PROPERTY = "InverseFunctionalProperty",
        IRREFLEXIVE_PROPERTY = "IrreflexiveProperty",
        REFLEXIVE_PROPERTY = "ReflexiveProperty",
        SYMMETRIC_PROPERTY = "SymmetricProperty",
        TRANSITIVE_PROPERTY = "TransitiveProperty",
        ALL_VALUES_FROM = "allValuesFrom",
        ASSERTION_PROPERTY = "assertionProperty",
        COMPLEMENT_OF = "complementOf",
        EQUIVALENT_PROPERTY = "equivalentProperty",
        HAS_VALUE = "hasValue",
        INTERSECTION_OF = "intersectionOf",
        INVERSE_OF = "inverseOf",
        ON_DATA_RANGE = "onDataRange",
        ON_DATATYPE = "onDatatype",
        ON_PROPERTY = "onProperty",
        ONE_OF = "oneOf",
        PROPERTY_CHAIN_AXIOM = "propertyChainAxiom",
        PROPERTY_DISJOINT_WITH = "propertyDisjointWith",
        SOME_VALUES_FROM = "someValuesFrom",
        UNION_OF = "unionOf",
    }
}

mod swrl {
    symbolon_rdf::vocabulary!("http://www.w3.org/2003/11/swrl#": PROPERTY_PREDICATE = "propertyPredicate");
}

type Iri = NamedNodeRef<'static>;

/// horned-owl reads a header, and so its imports, only if the ontology has a name.
const UNNAMED_ONTOLOGY: Iri = NamedNodeRef::new_unchecked("urn:symbolon:vocab:unnamedOntology");

const CONSTRUCTORS: [Iri; 4] =
    [owl::INTERSECTION_OF, owl::UNION_OF, owl::COMPLEMENT_OF, owl::ONE_OF];
const FILLERS: [Iri; 4] =
    [owl::SOME_VALUES_FROM, owl::ALL_VALUES_FROM, owl::HAS_VALUE, owl::ON_DATA_RANGE];
const KINDS: [Iri; 3] = [owl::OBJECT_PROPERTY, owl::DATATYPE_PROPERTY, owl::ANNOTATION_PROPERTY];
const PROPERTY_TYPES: [Iri; 8] = [
    rdf::PROPERTY,
    owl::ASYMMETRIC_PROPERTY,
    owl::IRREFLEXIVE_PROPERTY,
    owl::REFLEXIVE_PROPERTY,
    owl::FUNCTIONAL_PROPERTY,
    owl::INVERSE_FUNCTIONAL_PROPERTY,
    owl::SYMMETRIC_PROPERTY,
    owl::TRANSITIVE_PROPERTY,
];
/// The two ends of each are properties of one kind.
const PROPERTY_LINKS: [Iri; 4] =
    [rdfs::SUB_PROPERTY_OF, owl::EQUIVALENT_PROPERTY, owl::INVERSE_OF, owl::PROPERTY_DISJOINT_WITH];

/// The same ontology with the kinds stated, and without annotations that were never declared.
pub(super) fn complete(graph: &Graph) -> Graph {
    let kinds = property_kinds(graph);
    let mut completed = GraphBuilder::new();
    for triple in graph.iter() {
        let predicate = TermRef::from(triple.predicate);
        // No axiom mentions any other property, so its statements bear on no class.
        if is_reserved(predicate) || kinds.contains_key(&predicate) {
            restate(graph, triple, &mut completed);
        }
    }
    for property in properties(graph).filter(|property| !is_reserved(*property)) {
        if let (TermRef::NamedNode(name), Some(kind)) = (property, kinds.get(&property)) {
            completed.add(name, rdf::TYPE, *kind);
        }
    }
    completed.build()
}

/// Adds a triple in the form that OWL 2 gives it, with the type that it implies for its subject.
fn restate(graph: &Graph, triple: TripleRef<'_>, completed: &mut GraphBuilder) {
    let TripleRef { subject, predicate, object } = triple;
    let is_named = matches!(subject, NamedOrBlankNodeRef::NamedNode(_));
    let is_class = || !is_data(graph, subject.into()) && !is_data(graph, object);
    if !is_named && graph.has(subject, rdf::TYPE, owl::ONTOLOGY) {
        completed.add(UNNAMED_ONTOLOGY, predicate, object);
    } else if predicate == rdf::TYPE
        && (object == rdfs::CLASS.into() || object == owl::CLASS.into())
    {
        // An expression gets its one type from its constructor.
        if is_named && is_class() {
            completed.add(subject, rdf::TYPE, owl::CLASS);
        }
    } else if CONSTRUCTORS.contains(&predicate) && is_class() && is_named {
        // OWL 1 put the constructor on the class itself.
        let expression = BlankNode::default();
        completed.add(subject, rdf::TYPE, owl::CLASS);
        completed.add(subject, owl::EQUIVALENT_CLASS, &expression);
        completed.add(&expression, rdf::TYPE, owl::CLASS).add(&expression, predicate, object);
    } else {
        completed.insert(triple);
        let defines = CONSTRUCTORS.contains(&predicate)
            || (predicate == owl::EQUIVALENT_CLASS && is_named && !is_reserved(subject.into()));
        if defines && is_class() {
            completed.add(subject, rdf::TYPE, owl::CLASS);
        } else if predicate == owl::ON_PROPERTY {
            completed.add(subject, rdf::TYPE, owl::RESTRICTION);
        }
    }
}

/// The terms that an axiom uses as properties.
fn properties(graph: &Graph) -> impl Iterator<Item = TermRef<'_>> {
    let types = KINDS.into_iter().chain(PROPERTY_TYPES);
    let typed = types.flat_map(|class| graph.subjects_of(rdf::TYPE, class));
    let described =
        [rdfs::DOMAIN, rdfs::RANGE, owl::PROPERTY_CHAIN_AXIOM].into_iter().chain(PROPERTY_LINKS);
    let described = described.flat_map(|link| graph.triples_of(link));
    let referring = [owl::ON_PROPERTY, owl::ASSERTION_PROPERTY, swrl::PROPERTY_PREDICATE];
    let referred =
        referring.into_iter().chain(PROPERTY_LINKS).flat_map(|link| graph.triples_of(link));
    // Chains, keys and sets of disjoint properties list theirs.
    let listed = graph.triples_of(rdf::FIRST).map(|cell| cell.object).filter(|member| {
        matches!(member, TermRef::NamedNode(name) if graph.triples_of(*name).next().is_some())
    });
    typed
        .chain(described.map(|triple| triple.subject.into()))
        .chain(referred.map(|triple| triple.object))
        .chain(listed)
}

/// Each property's kind: as stated or shown, else that of a linked property, else object property.
fn property_kinds(graph: &Graph) -> HashMap<TermRef<'_>, Iri> {
    let mut known = HashMap::new();
    let mut pending = Vec::new();
    for property in properties(graph) {
        known.entry(property).or_insert_with(|| {
            let kind = evident_kind(graph, property);
            pending.extend(kind.map(|kind| (property, kind)));
            kind
        });
    }
    while let Some((property, kind)) = pending.pop() {
        for link in PROPERTY_LINKS {
            for other in graph.objects_of(property, link).chain(graph.subjects_of(link, property)) {
                if let Some(unknown @ None) = known.get_mut(&other) {
                    *unknown = Some(kind);
                    pending.push((other, kind));
                }
            }
        }
    }
    known.into_iter().map(|(term, kind)| (term, kind.unwrap_or(owl::OBJECT_PROPERTY))).collect()
}

fn evident_kind(graph: &Graph, property: TermRef<'_>) -> Option<Iri> {
    let TermRef::NamedNode(name) = property else { return Some(owl::OBJECT_PROPERTY) };
    if let Some(stated) = KINDS.into_iter().find(|kind| graph.has(name, rdf::TYPE, *kind)) {
        return Some(stated);
    }
    if name.as_str().starts_with(rdfs::NAMESPACE) {
        return Some(owl::ANNOTATION_PROPERTY);
    }
    let fillers = graph.subjects_of(owl::ON_PROPERTY, name).flat_map(|restriction| {
        FILLERS.into_iter().flat_map(move |filler| graph.objects_of(restriction, filler))
    });
    let values = graph.triples_of(name).map(|triple| triple.object);
    let value = graph.objects_of(name, rdfs::RANGE).chain(fillers).chain(values).next()?;
    Some(if is_data(graph, value) { owl::DATATYPE_PROPERTY } else { owl::OBJECT_PROPERTY })
}

/// Whether a term is a literal or a data range, or a list that starts with one.
fn is_data(graph: &Graph, term: TermRef<'_>) -> bool {
    let term = graph.objects_of(term, rdf::FIRST).next().unwrap_or(term);
    let is_built_in = matches!(term, TermRef::NamedNode(name)
        if name.as_str().starts_with(xsd::NAMESPACE)
            || [rdfs::LITERAL, rdf::LANG_STRING, rdf::XML_LITERAL].contains(&name));
    is_built_in
        || term.is_literal()
        || graph.has(term, rdf::TYPE, rdfs::DATATYPE)
        || graph.objects_of(term, owl::ON_DATATYPE).next().is_some()
}

/// A term in these namespaces is left for the OWL reader, which reports a misspelled one. The
/// scheme is not compared, since `https` there is a misspelling too.
fn is_reserved(term: TermRef<'_>) -> bool {
    let TermRef::NamedNode(name) = term else { return false };
    [rdf::NAMESPACE, rdfs::NAMESPACE, owl::NAMESPACE, xsd::NAMESPACE, swrl::NAMESPACE]
        .iter()
        .any(|namespace| name.as_str().contains(namespace.trim_start_matches("http")))
}
