//! The released API of `symbolon_shacl`.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::error::Error;
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::ops::{Deref, Index};

use serde::Serialize;
use symbolon_rdf::oxrdf::{Literal, LiteralRef, NamedNode, NamedNodeRef, Term, TermRef};
use symbolon_rdf::{Budget, Graph, LimitExceeded, Limits, Prefixes, TermId};
use symbolon_shacl::{
    Bound, Compiler, Constant, ConstrainedTriples, Constraint, Iri, NodeKind, Path, Pattern,
    Qualifier, Report, Shape, ShapeId, Shapes, ShapesError, SparqlConstraint, Target, TermSet,
    UnknownTerm, Validation, ValidationError, ValidationResult, Warning, compare, is_well_formed,
    unknown_terms,
};

use crate::pin::{AutoTraits, same, sendable};

fn functions() {
    let _: fn(LiteralRef<'_>, LiteralRef<'_>) -> Option<Ordering> = compare;
    let _: fn(LiteralRef<'_>) -> bool = is_well_formed;
    fn call_unknown_terms(graph: &Graph) -> impl Iterator<Item = UnknownTerm> {
        sendable(unknown_terms(graph))
    }
}

fn bound() {
    implements!(Bound: AutoTraits + Debug + Copy + Eq + Hash);
    let _ = |value: Bound| match value {
        Bound::MinInclusive | Bound::MinExclusive | Bound::MaxInclusive | Bound::MaxExclusive => {}
    };
    let _: fn(Bound, TermRef<'_>, TermRef<'_>) -> bool = Bound::admits;
}

fn compiler() {
    implements!(Compiler: AutoTraits + Debug + Clone);
    let _: fn(&Limits) -> Compiler = Compiler::new;
    let _: fn(Compiler) -> Compiler = Compiler::strict;
    let _: fn(Compiler, &Prefixes) -> Compiler = Compiler::prefixes;
    let _: fn(Compiler, NamedNode) -> Compiler = Compiler::holding;
    let _: fn(&Compiler, &Graph) -> Result<Shapes, ShapesError> = Compiler::compile;
}

fn constant() {
    implements!(Constant<Term>: AutoTraits + Debug + Clone + Deref<Target = Term> + Eq + Display);
    fn term<T>(this: &Constant<T>) -> &T {
        Constant::term(this)
    }
}

fn constrained_triples() {
    implements!(ConstrainedTriples: AutoTraits + Debug + Clone + Default);
    let _: fn(&ConstrainedTriples, TermId, TermId, TermId) -> bool = ConstrainedTriples::contains;
}

fn constraint() {
    implements!(Constraint: AutoTraits + Debug + Clone);
    let _ = [Constraint::UniqueLang];
    let _: fn(u64) -> Constraint = Constraint::MinCount;
    let _: fn(u64) -> Constraint = Constraint::MaxCount;
    let _: fn(Iri) -> Constraint = Constraint::Class;
    let _: fn(NamedNode) -> Constraint = Constraint::Datatype;
    let _: fn(NodeKind) -> Constraint = Constraint::NodeKind;
    let _: fn(Bound, Literal) -> Constraint = Constraint::Range;
    let _: fn(u64) -> Constraint = Constraint::MinLength;
    let _: fn(u64) -> Constraint = Constraint::MaxLength;
    let _: fn(Pattern) -> Constraint = Constraint::Pattern;
    let _: fn(Vec<String>) -> Constraint = Constraint::LanguageIn;
    let _: fn(Iri) -> Constraint = Constraint::Equals;
    let _: fn(Iri) -> Constraint = Constraint::Disjoint;
    let _: fn(Iri) -> Constraint = Constraint::LessThan;
    let _: fn(Iri) -> Constraint = Constraint::LessThanOrEquals;
    let _: fn(Constant) -> Constraint = Constraint::HasValue;
    let _: fn(TermSet) -> Constraint = Constraint::In;
    let _: fn(TermSet) -> Constraint = Constraint::Closed;
    let _: fn(ShapeId) -> Constraint = Constraint::Not;
    let _: fn(Vec<ShapeId>) -> Constraint = Constraint::And;
    let _: fn(Vec<ShapeId>) -> Constraint = Constraint::Or;
    let _: fn(Vec<ShapeId>) -> Constraint = Constraint::Xone;
    let _: fn(ShapeId) -> Constraint = Constraint::Node;
    let _: fn(ShapeId) -> Constraint = Constraint::Property;
    let _: fn(Qualifier, u64) -> Constraint = Constraint::QualifiedMinCount;
    let _: fn(Qualifier, u64) -> Constraint = Constraint::QualifiedMaxCount;
    let _: fn(Box<SparqlConstraint>) -> Constraint = Constraint::Sparql;
    let _: fn(&Constraint) -> NamedNodeRef<'_> = Constraint::component;
    fn shapes(this: &Constraint) -> impl Iterator<Item = ShapeId> {
        sendable(Constraint::shapes(this))
    }
}

fn iri() {
    same::<Iri, Constant<NamedNode>>();
}

fn node_kind() {
    implements!(NodeKind: AutoTraits + Debug + Copy + Eq + Hash);
    let _ = |value: NodeKind| match value {
        NodeKind::Iri
        | NodeKind::BlankNode
        | NodeKind::Literal
        | NodeKind::BlankNodeOrIri
        | NodeKind::BlankNodeOrLiteral
        | NodeKind::IriOrLiteral => {}
    };
    let _: fn(NodeKind, TermRef<'_>) -> bool = NodeKind::admits;
}

fn path() {
    implements!(Path: AutoTraits + Debug + Clone + Eq + Display);
    let _: fn(Iri) -> Path = Path::Predicate;
    let _: fn(Vec<Path>) -> Path = Path::Sequence;
    let _: fn(Vec<Path>) -> Path = Path::Alternative;
    let _: fn(Box<Path>) -> Path = Path::Inverse;
    let _: fn(Box<Path>) -> Path = Path::ZeroOrMore;
    let _: fn(Box<Path>) -> Path = Path::OneOrMore;
    let _: fn(Box<Path>) -> Path = Path::ZeroOrOne;
    let _: fn(&Path) -> Option<NamedNodeRef<'_>> = Path::as_predicate;
}

fn pattern() {
    implements!(Pattern: AutoTraits + Debug + Clone + PartialEq);
    let _: fn(&Pattern) -> &str = Pattern::as_str;
    let _: fn(&Pattern) -> &str = Pattern::flags;
    let _: fn(&Pattern, &str, &mut Budget) -> Result<bool, LimitExceeded> = Pattern::is_match;
}

fn qualifier() {
    implements!(Qualifier: AutoTraits + Debug + Clone + Eq);
    some_fields! { Qualifier { shape: ShapeId, siblings: Vec<ShapeId> } }
}

fn report() {
    implements!(Report: AutoTraits + Serialize + Display + Debug + Clone);
    let _: fn(&Report) -> Graph = Report::to_graph;
    let _: fn(&Report, &Prefixes) -> String = Report::summary;
    let _: fn(&Report) -> bool = Report::conforms;
    let _: fn(&Report) -> usize = Report::focus_nodes;
    let _: fn(&Report) -> &[ValidationResult] = Report::results;
    let _: fn(&Report) -> &[Warning] = Report::warnings;
    fn display(this: &Report, prefixes: &Prefixes) -> impl Display {
        sendable(Report::display(this, prefixes))
    }
}

fn shape() {
    implements!(Shape: AutoTraits + Debug);
    let _: fn(&Shape) -> TermRef<'_> = Shape::node;
    let _: fn(&Shape) -> &[Target] = Shape::targets;
    let _: fn(&Shape) -> Option<&Path> = Shape::path;
    let _: fn(&Shape) -> &[Constraint] = Shape::constraints;
    let _: fn(&Shape) -> bool = Shape::is_deactivated;
    let _: fn(&Shape) -> bool = Shape::is_recursive;
    let _: fn(&Shape) -> NamedNodeRef<'_> = Shape::severity;
    let _: fn(&Shape) -> &[Literal] = Shape::messages;
    let _: fn(&Shape) -> Option<&str> = Shape::name;
    let _: fn(&Shape) -> Option<&str> = Shape::description;
}

fn shape_id() {
    implements!(ShapeId: AutoTraits + Debug + Copy + Ord + Hash);
    implements!(Shapes: Index<ShapeId, Output = Shape>);
}

fn shapes() {
    implements!(Shapes: AutoTraits + Clone + Index<ShapeId, Output = Shape> + Debug);
    let _: fn(&Graph, &Limits) -> Result<Shapes, ShapesError> = Shapes::compile;
    let _: fn(&Shapes, &Graph, &Limits) -> Result<Report, ValidationError> = Shapes::validate;
    let _: fn(&Shapes, ShapeId) -> Option<&Shape> = Shapes::get;
    let _: fn(&Shapes) -> &[Warning] = Shapes::warnings;
    fn validation<'a>(this: &'a Shapes, data: &'a Graph, limits: &Limits) -> Validation<'a> {
        Shapes::validation(this, data, limits)
    }
    fn find<'a>(this: &Shapes, node: impl Into<TermRef<'a>>) -> Option<ShapeId> {
        Shapes::find(this, node)
    }
    fn iter(this: &Shapes) -> impl Iterator<Item = (ShapeId, &Shape)> {
        sendable(Shapes::iter(this))
    }
}

fn shapes_error() {
    implements!(ShapesError: AutoTraits + Clone + Eq + Error + From<LimitExceeded>);
    all_variant_fields! { ShapesError::IllFormed { shape: String, cause: String } }
    all_variant_fields! { ShapesError::Unsupported { shape: String, feature: String } }
    let _: fn(UnknownTerm) -> ShapesError = ShapesError::UnknownTerm;
    all_variant_fields! { ShapesError::RecursionThroughNegation {
        shape: String,
        parameter: &'static str,
    }}
    let _: fn(LimitExceeded) -> ShapesError = ShapesError::Limit;
}

fn sparql_constraint() {
    implements!(SparqlConstraint: AutoTraits + Debug + Clone);
    let _: fn(&SparqlConstraint) -> NamedNodeRef<'_> = SparqlConstraint::component;
    let _: fn(&SparqlConstraint) -> Option<TermRef<'_>> = SparqlConstraint::node;
}

fn target() {
    implements!(Target: AutoTraits + Debug + Clone + Eq);
    let _: fn(Constant) -> Target = Target::Node;
    let _: fn(Iri) -> Target = Target::Class;
    let _: fn(Iri) -> Target = Target::SubjectsOf;
    let _: fn(Iri) -> Target = Target::ObjectsOf;
}

fn term_set() {
    implements!(TermSet: AutoTraits + Debug + Clone + Default + FromIterator<TermRef<'static>>);
    implements!(TermSet: PartialEq);
    let _: fn(&TermSet) -> &[Term] = TermSet::members;
    fn contains<'a>(this: &TermSet, term: impl Into<TermRef<'a>>) -> bool {
        TermSet::contains(this, term)
    }
}

fn unknown_term() {
    implements!(UnknownTerm: AutoTraits + Clone + Eq + Error);
    let _: fn(&UnknownTerm) -> NamedNodeRef<'_> = UnknownTerm::iri;
    let _: fn(&UnknownTerm) -> Option<NamedNode> = UnknownTerm::nearest;
}

fn validation() {
    implements!(Validation<'static>: AutoTraits + Debug);
    fn constrained_triples<'a>(
        this: &mut Validation<'a>,
        node: TermId,
        shapes: &[ShapeId],
    ) -> Result<ConstrainedTriples, ValidationError> {
        Validation::constrained_triples(this, node, shapes)
    }
    fn focus_nodes<'a>(
        this: &mut Validation<'a>,
        shapes: &[ShapeId],
    ) -> Result<Vec<TermId>, ValidationError> {
        Validation::focus_nodes(this, shapes)
    }
    fn conforms<'a>(
        this: &mut Validation<'a>,
        node: TermId,
        shape: ShapeId,
    ) -> Result<bool, ValidationError> {
        Validation::conforms(this, node, shape)
    }
    fn report<'a>(
        this: &mut Validation<'a>,
        shapes: &[ShapeId],
    ) -> Result<Report, ValidationError> {
        Validation::report(this, shapes)
    }
    fn report_on<'a>(
        this: &mut Validation<'a>,
        node: TermId,
        shapes: &[ShapeId],
    ) -> Result<Report, ValidationError> {
        Validation::report_on(this, node, shapes)
    }
}

fn validation_error() {
    implements!(ValidationError: AutoTraits + Clone + Eq + Error + From<LimitExceeded>);
    let _: fn(LimitExceeded) -> ValidationError = ValidationError::Limit;
    let _: fn(Box<str>) -> ValidationError = ValidationError::Query;
}

fn validation_result() {
    implements!(ValidationResult: AutoTraits + Serialize + Debug + Clone);
    let _: fn(&ValidationResult) -> TermRef<'_> = ValidationResult::focus_node;
    let _: fn(&ValidationResult) -> Option<Cow<'_, Path>> = ValidationResult::path;
    let _: fn(&ValidationResult) -> Option<TermRef<'_>> = ValidationResult::value;
    let _: fn(&ValidationResult) -> String = ValidationResult::message;
    let _: fn(&ValidationResult) -> NamedNodeRef<'_> = ValidationResult::severity;
    let _: fn(&ValidationResult) -> NamedNodeRef<'_> = ValidationResult::component;
    let _: fn(&ValidationResult) -> &Shape = ValidationResult::source_shape;
    let _: fn(&ValidationResult) -> &Constraint = ValidationResult::constraint;
    let _: fn(&ValidationResult) -> &[ValidationResult] = ValidationResult::details;
    let _: fn(&ValidationResult) -> &ValidationResult = ValidationResult::innermost;
}

fn warning() {
    implements!(Warning: AutoTraits + Clone + Eq + Error);
    let _ = [Warning::NoFocusNodes];
    let _: fn(NamedNode) -> Warning = Warning::Import;
    let _: fn(UnknownTerm) -> Warning = Warning::UnknownTerm;
    all_variant_fields! { Warning::NoEffect { shape: String, cause: String } }
}
