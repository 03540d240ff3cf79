//! One compiled shape.

use symbolon_rdf::oxrdf::{Literal, NamedNode, NamedNodeRef, Term, TermRef};

use super::{Constant, Constraint, Iri, Path};

/// Names a shape within the [`Shapes`](crate::Shapes) that gave it out.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ShapeId(pub(crate) u32);

impl ShapeId {
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

/// A way in which a shape selects its focus nodes.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Target {
    /// `sh:targetNode`.
    Node(Constant),
    /// `sh:targetClass`, or a shape that is itself a class.
    Class(Iri),
    /// `sh:targetSubjectsOf`.
    SubjectsOf(Iri),
    /// `sh:targetObjectsOf`.
    ObjectsOf(Iri),
}

/// A node shape or, if it has a path, a property shape.
#[derive(Debug)]
pub struct Shape {
    pub(crate) node: Term,
    pub(crate) targets: Vec<Target>,
    #[cfg(feature = "sparql")]
    pub(crate) custom_targets: Vec<crate::sparql::Query>,
    pub(crate) path: Option<Path>,
    pub(crate) constraints: Vec<Constraint>,
    pub(crate) deactivated: bool,
    pub(crate) severity: NamedNode,
    pub(crate) messages: Vec<Literal>,
    pub(crate) name: Option<String>,
    pub(crate) description: Option<String>,
    pub(crate) plan: Plan,
}

/// How the engine decides whether a node conforms to a shape.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Plan {
    /// Every node does.
    Pass,
    /// Check its constraints.
    Direct,
    /// The same question can be reached in many ways, so keep the answers.
    Remember,
    /// Solve it together with the other shapes of this cycle of references.
    Cycle(usize),
    /// Its cycle of references passes through a negation, so follow the data down.
    Descend,
}

impl Shape {
    /// The shape's IRI or blank node in the shapes graph.
    pub fn node(&self) -> TermRef<'_> {
        self.node.as_ref()
    }

    pub(crate) fn has_targets(&self) -> bool {
        #[cfg(feature = "sparql")]
        if !self.custom_targets.is_empty() {
            return true;
        }
        !self.targets.is_empty()
    }

    /// Its targets of SHACL Core.
    pub fn targets(&self) -> &[Target] {
        &self.targets
    }

    /// Its path, if it is a property shape.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_ref()
    }

    /// Its constraints, whether or not it is deactivated.
    pub fn constraints(&self) -> &[Constraint] {
        &self.constraints
    }

    /// Whether `sh:deactivated` makes every node conform.
    pub fn is_deactivated(&self) -> bool {
        self.deactivated
    }

    /// Whether it refers to itself, directly or through other shapes.
    pub fn is_recursive(&self) -> bool {
        matches!(self.plan, Plan::Cycle(_) | Plan::Descend)
    }

    /// Its `sh:severity`, by default `sh:Violation`.
    pub fn severity(&self) -> NamedNodeRef<'_> {
        self.severity.as_ref()
    }

    /// Its `sh:message`s.
    pub fn messages(&self) -> &[Literal] {
        &self.messages
    }

    /// Its `sh:name`: of several, the untagged or English one.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// Its `sh:description`: of several, the untagged or English one.
    pub fn description(&self) -> Option<&str> {
        self.description.as_deref()
    }
}
