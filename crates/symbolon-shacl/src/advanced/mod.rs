//! SHACL Advanced Features: custom targets, node expressions and rules, as they are compiled.
//! Functions are in [`crate::sparql`].

mod expressions;
mod rules;
mod targets;

use symbolon_rdf::oxrdf::{Literal, NamedNode, Term, TermRef};

use crate::sparql::Query;
use crate::{Path, ShapeId, ShapesFault};

/// A node expression, which gives a set of nodes for a focus node.
#[derive(Debug, Clone)]
pub(crate) enum Expression {
    This,
    Constant(Term),
    Path { path: Path, from: Box<Expression> },
    Filter { shape: ShapeId, nodes: Box<Expression> },
    Union(Vec<Expression>),
    Intersection(Vec<Expression>),
    Call { function: NamedNode, arguments: Vec<Expression> },
}

/// A `sh:expression` constraint.
#[derive(Debug, Clone)]
pub struct ExpressionConstraint {
    node: Term,
    pub(crate) expression: Expression,
    pub(crate) filter_shapes: Vec<ShapeId>,
    pub(crate) messages: Vec<Literal>,
}

impl ExpressionConstraint {
    /// The value of `sh:expression`.
    pub fn node(&self) -> TermRef<'_> {
        self.node.as_ref()
    }
}

/// A `sh:rule`, which runs on each focus node of its shape that conforms to all its conditions.
pub(crate) struct Rule {
    pub(crate) shape: ShapeId,
    pub(crate) conditions: Vec<ShapeId>,
    pub(crate) body: Body,
}

pub(crate) enum Body {
    /// The subjects, predicates and objects of a `sh:TripleRule`.
    Triple(Box<[Expression; 3]>),
    Construct(Vec<Query>),
    /// A rule that a lenient compiler could not read.
    IllFormed(Box<ShapesFault>),
}
