//! A compiled shapes graph.

use std::fmt;
use std::sync::Arc;

use symbolon_rdf::oxrdf::TermRef;
use symbolon_rdf::{Document, Graph, Limits, Prefixes};

use crate::inference::Ontology;
use crate::{
    Compiler, Options, Report, Shape, ShapeId, ShapesError, TermSet, Validation, ValidationError,
    Warning,
};

/// Every shape of a graph, checked and ready to run. Clones share it, across threads too.
#[derive(Clone)]
pub struct Shapes(pub(crate) Arc<Compiled>);

pub(crate) struct Compiled {
    pub(crate) shapes: Vec<Shape>,
    /// The node of each shape, at the same position.
    pub(crate) nodes: TermSet,
    /// The term of each [`Constant`](crate::Constant), at its slot.
    pub(crate) constants: TermSet,
    pub(crate) targeted: Vec<ShapeId>,
    pub(crate) warnings: Vec<Warning>,
    pub(crate) checks_not_run: usize,
    pub(crate) prefixes: Prefixes,
    pub(crate) options: Options,
    pub(crate) ontology: Option<Arc<Ontology>>,
    /// In the order in which they run.
    #[cfg(feature = "sparql")]
    pub(crate) rules: Vec<crate::advanced::Rule>,
    #[cfg(feature = "sparql")]
    pub(crate) functions: Arc<crate::sparql::Functions>,
}

impl Shapes {
    /// Compiles with the defaults of [`Compiler`].
    ///
    /// # Errors
    /// If a shape is ill-formed or cannot run, or a limit is reached.
    pub fn compile(graph: &Graph, limits: &Limits) -> Result<Self, ShapesError> {
        Compiler::new(limits).compile(graph)
    }

    /// Validates a graph against every shape that has a target, after [inference](Shapes::infer).
    ///
    /// # Errors
    /// If a limit is reached or a query fails.
    pub fn validate(&self, data: &Graph, limits: &Limits) -> Result<Report, ValidationError> {
        self.validation(&*self.infer(data, limits)?, limits).report(&self.0.targeted)
    }

    /// As [`validate`](Self::validate), but [stops](Report::is_cut) once the report would take about
    /// `report_bytes` to write. Whether the data conforms is known all the same.
    ///
    /// # Errors
    /// If a limit is reached or a query fails.
    pub fn validate_within(
        &self,
        data: &Graph,
        limits: &Limits,
        report_bytes: usize,
    ) -> Result<Report, ValidationError> {
        let data = self.infer(data, limits)?;
        self.validation(&data, limits).within(report_bytes).report(&self.0.targeted)
    }

    /// Validates a file's graph, and counts what its reader left out among the warnings.
    ///
    /// # Errors
    /// If a limit is reached or a query fails.
    pub fn validate_document(
        &self,
        data: &Document,
        limits: &Limits,
    ) -> Result<Report, ValidationError> {
        let mut report = self.validate(&data.graph, limits)?;
        report.warnings.extend(data.warnings.iter().cloned().map(Warning::Reading));
        Ok(report)
    }

    /// Starts a validation, to put several questions about one graph under one budget.
    /// It takes the graph as it is, with no inference.
    pub fn validation<'a>(&'a self, data: &'a Graph, limits: &Limits) -> Validation<'a> {
        Validation::new(self, data, limits)
    }

    /// The shape that this node of the shapes graph is.
    pub fn find<'a>(&self, node: impl Into<TermRef<'a>>) -> Option<ShapeId> {
        self.0.nodes.position(node.into()).map(|position| ShapeId(position as u32))
    }

    /// The shape with this id. It is `None` only for an id from other shapes.
    pub fn get(&self, id: ShapeId) -> Option<&Shape> {
        self.0.shapes.get(id.index())
    }

    /// Every shape, in the order of the graph.
    pub fn iter(&self) -> impl Iterator<Item = (ShapeId, &Shape)> {
        (0..).map(ShapeId).zip(&self.0.shapes)
    }

    /// What the compiler found suspect. Each report repeats these.
    pub fn warnings(&self) -> &[Warning] {
        &self.0.warnings
    }
}

impl std::ops::Index<ShapeId> for Shapes {
    type Output = Shape;

    /// # Panics
    /// May panic if the id came from other shapes.
    fn index(&self, id: ShapeId) -> &Shape {
        &self.0.shapes[id.index()]
    }
}

impl fmt::Debug for Shapes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Shapes({})", self.0.shapes.len())
    }
}
