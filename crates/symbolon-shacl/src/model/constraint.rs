//! Constraints, with their parameters read and checked.

use std::cmp::Ordering;

use symbolon_rdf::oxrdf::{Literal, NamedNode, NamedNodeRef, TermRef};
use symbolon_rdf::vocab::sh;

use super::{Constant, Iri, ShapeId, TermSet};
use crate::pattern::Pattern;
use crate::{ShapesFault, value};

/// One constraint of a shape. Each variant is named after its SHACL parameter.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum Constraint {
    /// There are at least this many values.
    MinCount(u64),
    /// There are at most this many values.
    MaxCount(u64),
    /// Each value is an instance of the class.
    Class(Iri),
    /// Each value is a well-formed literal of the datatype.
    Datatype(NamedNode),
    /// Each value is of this kind.
    NodeKind(NodeKind),
    /// `sh:minInclusive`, `sh:minExclusive`, `sh:maxInclusive` or `sh:maxExclusive`.
    Range(Bound, Literal),
    /// Each value has at least this many characters.
    MinLength(u64),
    /// Each value has at most this many characters.
    MaxLength(u64),
    /// Each value matches.
    Pattern(Pattern),
    /// Each value's language tag matches one of these ranges.
    LanguageIn(Vec<String>),
    /// No two values share a language tag.
    UniqueLang,
    /// The values are those of the predicate.
    Equals(Iri),
    /// No value is one of the predicate.
    Disjoint(Iri),
    /// Each value is less than each value of the predicate.
    LessThan(Iri),
    /// No value is greater than a value of the predicate.
    LessThanOrEquals(Iri),
    /// The term is among the values.
    HasValue(Constant),
    /// Each value is one of these.
    In(TermSet),
    /// Values have only these predicates: the shape's own and its `sh:ignoredProperties`.
    Closed(TermSet),
    /// No value conforms to the shape.
    Not(ShapeId),
    /// Each value conforms to all the shapes.
    And(Vec<ShapeId>),
    /// Each value conforms to at least one of the shapes.
    Or(Vec<ShapeId>),
    /// Each value conforms to exactly one of the shapes.
    Xone(Vec<ShapeId>),
    /// Each value conforms to the node shape.
    Node(ShapeId),
    /// Each value conforms to the property shape.
    Property(ShapeId),
    /// At least this many values qualify.
    QualifiedMinCount(Qualifier, u64),
    /// At most this many values qualify.
    QualifiedMaxCount(Qualifier, u64),
    /// `sh:sparql`, or a constraint component that a query defines.
    #[cfg(feature = "sparql")]
    Sparql(Box<crate::sparql::SparqlConstraint>),
    /// `sh:expression`: for each value, the node expression gives `true`.
    #[cfg(feature = "sparql")]
    Expression(Box<crate::ExpressionConstraint>),
    /// A part of a shape that could not be read. Only a lenient compiler gives one.
    IllFormed(Box<IllFormedConstraint>),
}

/// A part of a shape that could not be read.
#[derive(Debug, Clone)]
pub struct IllFormedConstraint {
    pub(crate) fault: ShapesFault,
    pub(crate) effect: Effect,
}

/// What an ill-formed constraint does to the nodes that reach it.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Effect {
    /// Any focus node is an error.
    StopsFocusNodes,
    /// Any value is an error.
    StopsValues,
    /// Each value is a result of this component.
    FailsValues(NamedNodeRef<'static>),
}

impl IllFormedConstraint {
    /// What is wrong with it.
    pub fn fault(&self) -> &ShapesFault {
        &self.fault
    }
}

impl Constraint {
    /// The constraint component, as a report names it.
    pub fn component(&self) -> NamedNodeRef<'_> {
        match self {
            Self::MinCount(_) => sh::MIN_COUNT_CONSTRAINT_COMPONENT,
            Self::MaxCount(_) => sh::MAX_COUNT_CONSTRAINT_COMPONENT,
            Self::Class(_) => sh::CLASS_CONSTRAINT_COMPONENT,
            Self::Datatype(_) => sh::DATATYPE_CONSTRAINT_COMPONENT,
            Self::NodeKind(_) => sh::NODE_KIND_CONSTRAINT_COMPONENT,
            Self::Range(Bound::MinInclusive, _) => sh::MIN_INCLUSIVE_CONSTRAINT_COMPONENT,
            Self::Range(Bound::MinExclusive, _) => sh::MIN_EXCLUSIVE_CONSTRAINT_COMPONENT,
            Self::Range(Bound::MaxInclusive, _) => sh::MAX_INCLUSIVE_CONSTRAINT_COMPONENT,
            Self::Range(Bound::MaxExclusive, _) => sh::MAX_EXCLUSIVE_CONSTRAINT_COMPONENT,
            Self::MinLength(_) => sh::MIN_LENGTH_CONSTRAINT_COMPONENT,
            Self::MaxLength(_) => sh::MAX_LENGTH_CONSTRAINT_COMPONENT,
            Self::Pattern(_) => sh::PATTERN_CONSTRAINT_COMPONENT,
            Self::LanguageIn(_) => sh::LANGUAGE_IN_CONSTRAINT_COMPONENT,
            Self::UniqueLang => sh::UNIQUE_LANG_CONSTRAINT_COMPONENT,
            Self::Equals(_) => sh::EQUALS_CONSTRAINT_COMPONENT,
            Self::Disjoint(_) => sh::DISJOINT_CONSTRAINT_COMPONENT,
            Self::LessThan(_) => sh::LESS_THAN_CONSTRAINT_COMPONENT,
            Self::LessThanOrEquals(_) => sh::LESS_THAN_OR_EQUALS_CONSTRAINT_COMPONENT,
            Self::HasValue(_) => sh::HAS_VALUE_CONSTRAINT_COMPONENT,
            Self::In(_) => sh::IN_CONSTRAINT_COMPONENT,
            Self::Closed(_) => sh::CLOSED_CONSTRAINT_COMPONENT,
            Self::Not(_) => sh::NOT_CONSTRAINT_COMPONENT,
            Self::And(_) => sh::AND_CONSTRAINT_COMPONENT,
            Self::Or(_) => sh::OR_CONSTRAINT_COMPONENT,
            Self::Xone(_) => sh::XONE_CONSTRAINT_COMPONENT,
            Self::Node(_) => sh::NODE_CONSTRAINT_COMPONENT,
            Self::Property(_) => sh::PROPERTY_CONSTRAINT_COMPONENT,
            Self::QualifiedMinCount(..) => sh::QUALIFIED_MIN_COUNT_CONSTRAINT_COMPONENT,
            Self::QualifiedMaxCount(..) => sh::QUALIFIED_MAX_COUNT_CONSTRAINT_COMPONENT,
            #[cfg(feature = "sparql")]
            Self::Sparql(constraint) => constraint.component(),
            #[cfg(feature = "sparql")]
            Self::Expression(_) => crate::vocabulary::af::EXPRESSION_CONSTRAINT_COMPONENT,
            Self::IllFormed(constraint) => match constraint.effect {
                Effect::FailsValues(component) => component,
                _ => sh::CONSTRAINT_COMPONENT,
            },
        }
    }

    /// The shapes that the constraint refers to.
    pub fn shapes(&self) -> impl Iterator<Item = ShapeId> {
        let (wanted, negated) = self.references();
        wanted.iter().chain(negated).copied()
    }

    /// The shapes for which conforming can only help, and those for which it can hurt.
    pub(crate) fn references(&self) -> (&[ShapeId], &[ShapeId]) {
        use std::slice::from_ref;
        match self {
            Self::Node(shape) | Self::Property(shape) => (from_ref(shape), &[]),
            Self::And(shapes) | Self::Or(shapes) => (shapes, &[]),
            Self::Not(shape) => (&[], from_ref(shape)),
            Self::Xone(shapes) => (&[], shapes),
            Self::QualifiedMinCount(qualifier, _) => {
                (from_ref(&qualifier.shape), &qualifier.siblings)
            }
            Self::QualifiedMaxCount(qualifier, _) => {
                (&qualifier.siblings, from_ref(&qualifier.shape))
            }
            #[cfg(feature = "sparql")]
            Self::Expression(constraint) => (&[], &constraint.filter_shapes),
            _ => (&[], &[]),
        }
    }
}

/// Which values a qualified count counts.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Qualifier {
    /// `sh:qualifiedValueShape`, to which they conform.
    pub shape: ShapeId,
    /// The shapes to which they do not, under `sh:qualifiedValueShapesDisjoint`.
    pub siblings: Vec<ShapeId>,
}

/// Which end of a range a limit is, and whether the limit itself is inside.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Bound {
    /// `sh:minInclusive`.
    MinInclusive,
    /// `sh:minExclusive`.
    MinExclusive,
    /// `sh:maxInclusive`.
    MaxInclusive,
    /// `sh:maxExclusive`.
    MaxExclusive,
}

impl Bound {
    /// Whether the value is on the right side of the limit. One that cannot be compared is not.
    pub fn admits(self, value: TermRef<'_>, limit: TermRef<'_>) -> bool {
        let (TermRef::Literal(value), TermRef::Literal(limit)) = (value, limit) else {
            return false;
        };
        value::compare(value, limit).is_some_and(match self {
            Self::MinInclusive => Ordering::is_ge,
            Self::MinExclusive => Ordering::is_gt,
            Self::MaxInclusive => Ordering::is_le,
            Self::MaxExclusive => Ordering::is_lt,
        })
    }
}

/// The value of `sh:nodeKind`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum NodeKind {
    /// `sh:IRI`.
    Iri,
    /// `sh:BlankNode`.
    BlankNode,
    /// `sh:Literal`.
    Literal,
    /// `sh:BlankNodeOrIRI`.
    BlankNodeOrIri,
    /// `sh:BlankNodeOrLiteral`.
    BlankNodeOrLiteral,
    /// `sh:IRIOrLiteral`.
    IriOrLiteral,
}

impl NodeKind {
    /// Whether the term is of this kind.
    pub fn admits(self, term: TermRef<'_>) -> bool {
        match self {
            Self::Iri => term.is_named_node(),
            Self::BlankNode => term.is_blank_node(),
            Self::Literal => term.is_literal(),
            Self::BlankNodeOrIri => !term.is_literal(),
            Self::BlankNodeOrLiteral => !term.is_named_node(),
            Self::IriOrLiteral => !term.is_blank_node(),
        }
    }

    pub(crate) fn named(iri: NamedNodeRef<'_>) -> Option<Self> {
        Some(match iri {
            sh::IRI => Self::Iri,
            sh::BLANK_NODE => Self::BlankNode,
            sh::LITERAL => Self::Literal,
            sh::BLANK_NODE_OR_IRI => Self::BlankNodeOrIri,
            sh::BLANK_NODE_OR_LITERAL => Self::BlankNodeOrLiteral,
            sh::IRI_OR_LITERAL => Self::IriOrLiteral,
            _ => return None,
        })
    }
}
