//! The terms of well-known vocabularies.
//!
//! A constant is its term's name in upper case. Where a class and a property differ only in case,
//! the class ends in `_CLASS`; `sh:namespace` is `NAMESPACE_PROPERTY`.

/// Declares a namespace's `NAMESPACE` and its terms, as `NamedNodeRef` constants.
///
/// ```
/// mod ex {
///     symbolon_rdf::vocabulary!("https://example.org/": PIZZA = "Pizza", TOPPING = "topping");
/// }
/// assert_eq!(ex::PIZZA.as_str(), "https://example.org/Pizza");
/// assert!(ex::TOPPING.as_str().starts_with(ex::NAMESPACE));
/// ```
#[macro_export]
macro_rules! vocabulary {
    ($namespace:literal: $($(#[$attribute:meta])* $name:ident = $local:literal),* $(,)?) => {
        /// The IRI that every term here starts with.
        pub const NAMESPACE: &str = $namespace;
        $(
            #[doc = concat!("`", $namespace, $local, "`")]
            #[doc = ""]
            $(#[$attribute])*
            pub const $name: $crate::oxrdf::NamedNodeRef<'static> =
                $crate::oxrdf::NamedNodeRef::new_unchecked(concat!($namespace, $local));
        )*
    };
}

/// RDF.
pub mod rdf {
    pub use oxrdf::vocab::rdf::*;
    vocabulary!("http://www.w3.org/1999/02/22-rdf-syntax-ns#":);
}

/// RDF Schema.
pub mod rdfs {
    pub use oxrdf::vocab::rdfs::*;
    vocabulary!("http://www.w3.org/2000/01/rdf-schema#":);
}

/// XML Schema datatypes.
pub mod xsd {
    pub use oxrdf::vocab::xsd::*;
    vocabulary!("http://www.w3.org/2001/XMLSchema#":);
}

/// OWL 2.
pub mod owl {
    vocabulary! { "http://www.w3.org/2002/07/owl#":
        ALL_DISJOINT_CLASSES = "AllDisjointClasses",
        ANNOTATION_PROPERTY = "AnnotationProperty",
        CLASS = "Class",
        DATATYPE_PROPERTY = "DatatypeProperty",
        NAMED_INDIVIDUAL = "NamedIndividual",
        NOTHING = "Nothing",
        OBJECT_PROPERTY = "ObjectProperty",
        ONTOLOGY = "Ontology",
        THING = "Thing",
        DISJOINT_WITH = "disjointWith",
        EQUIVALENT_CLASS = "equivalentClass",
        IMPORTS = "imports",
        MEMBERS = "members",
        SAME_AS = "sameAs",
        VERSION_IRI = "versionIRI",
        VERSION_INFO = "versionInfo",
    }
}

/// SHACL.
pub mod sh {
    vocabulary! { "http://www.w3.org/ns/shacl#":
        BLANK_NODE = "BlankNode",
        BLANK_NODE_OR_IRI = "BlankNodeOrIRI",
        BLANK_NODE_OR_LITERAL = "BlankNodeOrLiteral",
        IRI = "IRI",
        IRI_OR_LITERAL = "IRIOrLiteral",
        LITERAL = "Literal",
        CONSTRAINT_COMPONENT = "ConstraintComponent",
        INFO = "Info",
        WARNING = "Warning",
        VIOLATION = "Violation",
        NODE_SHAPE = "NodeShape",
        PROPERTY_SHAPE = "PropertyShape",
        SHAPE = "Shape",
        PARAMETER_CLASS = "Parameter",
        VALIDATION_REPORT = "ValidationReport",
        VALIDATION_RESULT = "ValidationResult",
        SPARQL_ASK_VALIDATOR = "SPARQLAskValidator",
        SPARQL_SELECT_VALIDATOR = "SPARQLSelectValidator",
        SPARQL_CONSTRAINT = "SPARQLConstraint",
        ALTERNATIVE_PATH = "alternativePath",
        AND = "and",
        ASK = "ask",
        CLASS = "class",
        CLOSED = "closed",
        CONFORMS = "conforms",
        DATATYPE = "datatype",
        DEACTIVATED = "deactivated",
        DECLARE = "declare",
        DEFAULT_VALUE = "defaultValue",
        DESCRIPTION = "description",
        DETAIL = "detail",
        DISJOINT = "disjoint",
        ENTAILMENT = "entailment",
        EQUALS = "equals",
        FLAGS = "flags",
        FOCUS_NODE = "focusNode",
        GROUP = "group",
        HAS_VALUE = "hasValue",
        IGNORED_PROPERTIES = "ignoredProperties",
        IN = "in",
        INVERSE_PATH = "inversePath",
        LABEL_TEMPLATE = "labelTemplate",
        LANGUAGE_IN = "languageIn",
        LESS_THAN = "lessThan",
        LESS_THAN_OR_EQUALS = "lessThanOrEquals",
        MAX_COUNT = "maxCount",
        MAX_EXCLUSIVE = "maxExclusive",
        MAX_INCLUSIVE = "maxInclusive",
        MAX_LENGTH = "maxLength",
        MESSAGE = "message",
        MIN_COUNT = "minCount",
        MIN_EXCLUSIVE = "minExclusive",
        MIN_INCLUSIVE = "minInclusive",
        MIN_LENGTH = "minLength",
        NAME = "name",
        NAMESPACE_PROPERTY = "namespace",
        NODE = "node",
        NODE_KIND = "nodeKind",
        NODE_VALIDATOR = "nodeValidator",
        NOT = "not",
        ONE_OR_MORE_PATH = "oneOrMorePath",
        OPTIONAL = "optional",
        OR = "or",
        ORDER = "order",
        PARAMETER = "parameter",
        PATH = "path",
        PATTERN = "pattern",
        PREFIX = "prefix",
        PREFIXES = "prefixes",
        PROPERTY = "property",
        PROPERTY_VALIDATOR = "propertyValidator",
        QUALIFIED_MAX_COUNT = "qualifiedMaxCount",
        QUALIFIED_MIN_COUNT = "qualifiedMinCount",
        QUALIFIED_VALUE_SHAPE = "qualifiedValueShape",
        QUALIFIED_VALUE_SHAPES_DISJOINT = "qualifiedValueShapesDisjoint",
        RESULT = "result",
        RESULT_MESSAGE = "resultMessage",
        RESULT_PATH = "resultPath",
        RESULT_SEVERITY = "resultSeverity",
        SELECT = "select",
        SEVERITY = "severity",
        SHAPES_GRAPH = "shapesGraph",
        SOURCE_CONSTRAINT = "sourceConstraint",
        SOURCE_CONSTRAINT_COMPONENT = "sourceConstraintComponent",
        SOURCE_SHAPE = "sourceShape",
        SPARQL = "sparql",
        TARGET = "target",
        TARGET_CLASS = "targetClass",
        TARGET_NODE = "targetNode",
        TARGET_OBJECTS_OF = "targetObjectsOf",
        TARGET_SUBJECTS_OF = "targetSubjectsOf",
        UNIQUE_LANG = "uniqueLang",
        VALIDATOR = "validator",
        VALUE = "value",
        XONE = "xone",
        ZERO_OR_MORE_PATH = "zeroOrMorePath",
        ZERO_OR_ONE_PATH = "zeroOrOnePath",
        AND_CONSTRAINT_COMPONENT = "AndConstraintComponent",
        CLASS_CONSTRAINT_COMPONENT = "ClassConstraintComponent",
        CLOSED_CONSTRAINT_COMPONENT = "ClosedConstraintComponent",
        DATATYPE_CONSTRAINT_COMPONENT = "DatatypeConstraintComponent",
        DISJOINT_CONSTRAINT_COMPONENT = "DisjointConstraintComponent",
        EQUALS_CONSTRAINT_COMPONENT = "EqualsConstraintComponent",
        HAS_VALUE_CONSTRAINT_COMPONENT = "HasValueConstraintComponent",
        IN_CONSTRAINT_COMPONENT = "InConstraintComponent",
        LANGUAGE_IN_CONSTRAINT_COMPONENT = "LanguageInConstraintComponent",
        LESS_THAN_CONSTRAINT_COMPONENT = "LessThanConstraintComponent",
        LESS_THAN_OR_EQUALS_CONSTRAINT_COMPONENT = "LessThanOrEqualsConstraintComponent",
        MAX_COUNT_CONSTRAINT_COMPONENT = "MaxCountConstraintComponent",
        MAX_EXCLUSIVE_CONSTRAINT_COMPONENT = "MaxExclusiveConstraintComponent",
        MAX_INCLUSIVE_CONSTRAINT_COMPONENT = "MaxInclusiveConstraintComponent",
        MAX_LENGTH_CONSTRAINT_COMPONENT = "MaxLengthConstraintComponent",
        MIN_COUNT_CONSTRAINT_COMPONENT = "MinCountConstraintComponent",
        MIN_EXCLUSIVE_CONSTRAINT_COMPONENT = "MinExclusiveConstraintComponent",
        MIN_INCLUSIVE_CONSTRAINT_COMPONENT = "MinInclusiveConstraintComponent",
        MIN_LENGTH_CONSTRAINT_COMPONENT = "MinLengthConstraintComponent",
        NODE_CONSTRAINT_COMPONENT = "NodeConstraintComponent",
        NODE_KIND_CONSTRAINT_COMPONENT = "NodeKindConstraintComponent",
        NOT_CONSTRAINT_COMPONENT = "NotConstraintComponent",
        OR_CONSTRAINT_COMPONENT = "OrConstraintComponent",
        PATTERN_CONSTRAINT_COMPONENT = "PatternConstraintComponent",
        PROPERTY_CONSTRAINT_COMPONENT = "PropertyConstraintComponent",
        QUALIFIED_MAX_COUNT_CONSTRAINT_COMPONENT = "QualifiedMaxCountConstraintComponent",
        QUALIFIED_MIN_COUNT_CONSTRAINT_COMPONENT = "QualifiedMinCountConstraintComponent",
        SPARQL_CONSTRAINT_COMPONENT = "SPARQLConstraintComponent",
        UNIQUE_LANG_CONSTRAINT_COMPONENT = "UniqueLangConstraintComponent",
        XONE_CONSTRAINT_COMPONENT = "XoneConstraintComponent",
    }
}

/// PROV-O.
pub mod prov {
    vocabulary! { "http://www.w3.org/ns/prov#":
        ACTIVITY = "Activity",
        AGENT = "Agent",
        ENTITY = "Entity",
        PLAN = "Plan",
        SOFTWARE_AGENT = "SoftwareAgent",
        ACTED_ON_BEHALF_OF = "actedOnBehalfOf",
        AT_LOCATION = "atLocation",
        ENDED_AT_TIME = "endedAtTime",
        GENERATED = "generated",
        GENERATED_AT_TIME = "generatedAtTime",
        HAD_PLAN = "hadPlan",
        HAD_PRIMARY_SOURCE = "hadPrimarySource",
        SPECIALIZATION_OF = "specializationOf",
        STARTED_AT_TIME = "startedAtTime",
        USED = "used",
        VALUE = "value",
        WAS_ASSOCIATED_WITH = "wasAssociatedWith",
        WAS_ATTRIBUTED_TO = "wasAttributedTo",
        WAS_DERIVED_FROM = "wasDerivedFrom",
        WAS_GENERATED_BY = "wasGeneratedBy",
        WAS_INFORMED_BY = "wasInformedBy",
    }
}

/// Dublin Core terms.
pub mod dcterms {
    vocabulary! { "http://purl.org/dc/terms/":
        CONFORMS_TO = "conformsTo",
        CREATED = "created",
        CREATOR = "creator",
        DESCRIPTION = "description",
        FORMAT = "format",
        HAS_PART = "hasPart",
        HAS_VERSION = "hasVersion",
        IDENTIFIER = "identifier",
        LICENSE = "license",
        MODIFIED = "modified",
        REFERENCES = "references",
        RELATION = "relation",
        REQUIRES = "requires",
        SOURCE = "source",
        TITLE = "title",
        TYPE = "type",
    }
}

/// SKOS.
pub mod skos {
    vocabulary! { "http://www.w3.org/2004/02/skos/core#":
        ALT_LABEL = "altLabel",
        DEFINITION = "definition",
        EXAMPLE = "example",
        PREF_LABEL = "prefLabel",
    }
}

/// Schema.org.
pub mod schema {
    vocabulary! { "https://schema.org/":
        ACTION = "Action",
        ACTIVE_ACTION_STATUS = "ActiveActionStatus",
        COMPLETED_ACTION_STATUS = "CompletedActionStatus",
        FAILED_ACTION_STATUS = "FailedActionStatus",
        POTENTIAL_ACTION_STATUS = "PotentialActionStatus",
        ACTION_STATUS = "actionStatus",
        AGENT = "agent",
        DESCRIPTION = "description",
        ERROR = "error",
        NAME = "name",
        OBJECT = "object",
        RECIPIENT = "recipient",
        RESULT = "result",
        TARGET = "target",
    }
}
