//! The terms of OWL 2's mapping to RDF.

use symbolon_rdf::oxrdf::NamedNodeRef;
use symbolon_rdf::vocab::{rdf, rdfs, xsd};

pub(super) mod owl {
    pub(in super::super) use symbolon_rdf::vocab::owl::{
        ALL_DISJOINT_CLASSES, ANNOTATION_PROPERTY, CLASS, DATATYPE_PROPERTY, DISJOINT_WITH,
        EQUIVALENT_CLASS, IMPORTS, MEMBERS, NOTHING, OBJECT_PROPERTY, ONTOLOGY, SAME_AS, THING,
    };

    symbolon_rdf::vocabulary! { "http://www.w3.org/2002/07/owl#":
        ALL_DIFFERENT = "AllDifferent",
        ALL_DISJOINT_PROPERTIES = "AllDisjointProperties",
        ASYMMETRIC_PROPERTY = "AsymmetricProperty",
        DATA_RANGE = "DataRange",
        FUNCTIONAL_PROPERTY = "FunctionalProperty",
        INVERSE_FUNCTIONAL_PROPERTY = "InverseFunctionalProperty",
        IRREFLEXIVE_PROPERTY = "IrreflexiveProperty",
        NEGATIVE_PROPERTY_ASSERTION = "NegativePropertyAssertion",
        REFLEXIVE_PROPERTY = "ReflexiveProperty",
        SYMMETRIC_PROPERTY = "SymmetricProperty",
        TRANSITIVE_PROPERTY = "TransitiveProperty",
        ALL_VALUES_FROM = "allValuesFrom",
        ASSERTION_PROPERTY = "assertionProperty",
        BOTTOM_DATA_PROPERTY = "bottomDataProperty",
        BOTTOM_OBJECT_PROPERTY = "bottomObjectProperty",
        CARDINALITY = "cardinality",
        COMPLEMENT_OF = "complementOf",
        DATATYPE_COMPLEMENT_OF = "datatypeComplementOf",
        DIFFERENT_FROM = "differentFrom",
        DISJOINT_UNION_OF = "disjointUnionOf",
        DISTINCT_MEMBERS = "distinctMembers",
        EQUIVALENT_PROPERTY = "equivalentProperty",
        HAS_KEY = "hasKey",
        HAS_SELF = "hasSelf",
        HAS_VALUE = "hasValue",
        INTERSECTION_OF = "intersectionOf",
        INVERSE_OF = "inverseOf",
        MAX_CARDINALITY = "maxCardinality",
        MAX_QUALIFIED_CARDINALITY = "maxQualifiedCardinality",
        MIN_CARDINALITY = "minCardinality",
        MIN_QUALIFIED_CARDINALITY = "minQualifiedCardinality",
        ON_CLASS = "onClass",
        ON_DATA_RANGE = "onDataRange",
        ON_DATATYPE = "onDatatype",
        ON_PROPERTY = "onProperty",
        ONE_OF = "oneOf",
        PROPERTY_CHAIN_AXIOM = "propertyChainAxiom",
        PROPERTY_DISJOINT_WITH = "propertyDisjointWith",
        QUALIFIED_CARDINALITY = "qualifiedCardinality",
        RATIONAL = "rational",
        REAL = "real",
        SOME_VALUES_FROM = "someValuesFrom",
        SOURCE_INDIVIDUAL = "sourceIndividual",
        TARGET_INDIVIDUAL = "targetIndividual",
        TARGET_VALUE = "targetValue",
        TOP_DATA_PROPERTY = "topDataProperty",
        TOP_OBJECT_PROPERTY = "topObjectProperty",
        UNION_OF = "unionOf",
        WITH_RESTRICTIONS = "withRestrictions",
    }
}

pub(super) mod swrl {
    symbolon_rdf::vocabulary!("http://www.w3.org/2003/11/swrl#": IMP = "Imp");
}

type Iri = NamedNodeRef<'static>;

pub(super) const PLAIN_LITERAL: Iri =
    NamedNodeRef::new_unchecked("http://www.w3.org/1999/02/22-rdf-syntax-ns#PlainLiteral");

/// The predicates that make their subject a class expression or a data range.
pub(super) const CONSTRUCTORS: [Iri; 7] = [
    owl::INTERSECTION_OF,
    owl::UNION_OF,
    owl::COMPLEMENT_OF,
    owl::ONE_OF,
    owl::ON_PROPERTY,
    owl::ON_DATATYPE,
    owl::DATATYPE_COMPLEMENT_OF,
];

/// The predicates of which a restriction has exactly one.
pub(super) const RESTRICTIONS: [Iri; 10] = [
    owl::SOME_VALUES_FROM,
    owl::ALL_VALUES_FROM,
    owl::HAS_VALUE,
    owl::HAS_SELF,
    owl::CARDINALITY,
    owl::MIN_CARDINALITY,
    owl::MAX_CARDINALITY,
    owl::QUALIFIED_CARDINALITY,
    owl::MIN_QUALIFIED_CARDINALITY,
    owl::MAX_QUALIFIED_CARDINALITY,
];

/// The types that say something of a property.
pub(super) const CHARACTERISTICS: [Iri; 7] = [
    owl::ASYMMETRIC_PROPERTY,
    owl::FUNCTIONAL_PROPERTY,
    owl::INVERSE_FUNCTIONAL_PROPERTY,
    owl::IRREFLEXIVE_PROPERTY,
    owl::REFLEXIVE_PROPERTY,
    owl::SYMMETRIC_PROPERTY,
    owl::TRANSITIVE_PROPERTY,
];

/// The other names in the reserved namespaces that make no axiom by themselves: declarations,
/// annotations, and the parts of expressions and of axioms that take several triples.
const WITHOUT_AXIOM: &str = "Annotation AnnotationProperty Axiom DataRange Datatype \
    DatatypeProperty DeprecatedClass DeprecatedProperty List NamedIndividual ObjectProperty \
    Ontology OntologyProperty Property Resource Restriction annotatedProperty annotatedSource \
    annotatedTarget assertionProperty backwardCompatibleWith comment deprecated distinctMembers \
    first incompatibleWith isDefinedBy label members onClass onDataRange priorVersion rest \
    seeAlso sourceIndividual targetIndividual targetValue value versionIRI versionInfo \
    withRestrictions";

/// Whether a term of the reserved namespaces is known, and makes no axiom by itself.
pub(super) fn makes_no_axiom(term: NamedNodeRef<'_>) -> bool {
    let iri = term.as_str();
    let local = [rdf::NAMESPACE, rdfs::NAMESPACE, owl::NAMESPACE]
        .iter()
        .find_map(|namespace| iri.strip_prefix(namespace));
    local.is_some_and(|local| WITHOUT_AXIOM.split(' ').any(|known| known == local))
        || RESTRICTIONS.contains(&term)
        || iri.parse::<horned_owl::vocab::Facet>().is_ok()
        || (iri.starts_with(swrl::NAMESPACE) && term != swrl::IMP)
}

/// Whether a term is in a namespace that OWL reserves. The scheme is not compared, so that `https`
/// there is reported as any other misspelling is.
pub(super) fn is_reserved(term: NamedNodeRef<'_>) -> bool {
    let rest = |iri: &'static str| iri.trim_start_matches("http");
    let iri = term.as_str().trim_start_matches("https").trim_start_matches("http");
    [rdf::NAMESPACE, rdfs::NAMESPACE, owl::NAMESPACE, xsd::NAMESPACE, swrl::NAMESPACE]
        .into_iter()
        .any(|namespace| iri.starts_with(rest(namespace)))
}
