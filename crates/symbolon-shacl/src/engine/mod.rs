//! Runs compiled shapes over a data graph.
//!
//! A verdict is sought first, with no allocation for small data. Only a node that fails is gone
//! over again, to explain it.

#[cfg(feature = "sparql")]
mod advanced;
mod check;
mod constrained;
mod cycle;
mod data;
mod descent;
mod explain;
mod fault;
mod pairs;
mod paths;
#[cfg(feature = "sparql")]
mod rules;
mod targets;

use foldhash::HashMap;
use symbolon_rdf::{Budget, Graph, Limit, Limits, TermId};

use crate::model::Plan;
use crate::{Report, ShapeId, Shapes, ValidationError, Warning};
pub use constrained::ConstrainedTriples;
use cycle::Cycle;
use data::{Data, Node, Nodes};
pub(crate) use data::{subclasses, text_length};
use descent::Descent;
use explain::Explanations;
use fault::{Faults, Stop};
#[cfg(feature = "sparql")]
pub(crate) use rules::apply_rules;

/// Until this many steps are spent, asking again is cheaper than keeping answers.
const STEPS_BEFORE_REMEMBERING: u64 = 256;

/// Does this node conform to this shape?
type Question = (Node, ShapeId);

/// One data graph under one [`Shapes`]. Its calls share a budget and what they have found out.
///
/// Ids must come from the same graph and shapes; others give wrong answers or panic.
pub struct Validation<'a> {
    shapes: &'a Shapes,
    data: Data<'a>,
    budget: Budget,
    answers: HashMap<Question, bool>,
    cycles: HashMap<usize, Cycle>,
    descent: Descent,
    explanations: Explanations,
    #[cfg(feature = "sparql")]
    scope: crate::sparql::Scope<'a>,
    limits: Limits,
}

impl<'a> Validation<'a> {
    pub(crate) fn new(shapes: &'a Shapes, graph: &'a Graph, limits: &Limits) -> Self {
        Self {
            shapes,
            data: Data::new(graph, &shapes.0.constants),
            budget: limits
                .budget(Limit::ValidationSteps, graph.len() + shapes.0.constants.members().len()),
            answers: HashMap::default(),
            cycles: HashMap::default(),
            descent: Descent::default(),
            explanations: Explanations::default(),
            #[cfg(feature = "sparql")]
            scope: crate::sparql::Scope::new(graph, &shapes.0.functions),
            limits: *limits,
        }
    }

    /// Stops reporting after about this many bytes.
    pub(crate) fn within(mut self, report_bytes: usize) -> Self {
        self.explanations.room = Some(report_bytes.max(1));
        self
    }

    /// The nodes of the data that these shapes target, each once. A `sh:targetNode` that the data
    /// never mentions has no id and is left out; [`Validation::report`] does check and count it.
    ///
    /// # Errors
    /// If a limit is reached.
    pub fn focus_nodes(&mut self, shapes: &[ShapeId]) -> Result<Vec<TermId>, ValidationError> {
        Ok(self.targeted_by(shapes)?.nodes.into_iter().filter_map(Node::id).collect())
    }

    /// Whether a node conforms to a shape, whatever the shape's targets.
    ///
    /// # Errors
    /// If a limit is reached or a query fails.
    pub fn conforms(&mut self, node: TermId, shape: ShapeId) -> Result<bool, ValidationError> {
        self.holds(Node::Data(node), shape)
    }

    /// Validates with only these shapes targeted.
    ///
    /// # Errors
    /// If a limit is reached or a query fails.
    pub fn report(&mut self, shapes: &[ShapeId]) -> Result<Report, ValidationError> {
        let mut report = self.empty_report();
        let mut counted = self.data.node_set();
        #[cfg(feature = "sparql")]
        let mut computed = crate::TermSet::default();
        for &shape in shapes {
            let targets = self.targeted_by(&[shape])?;
            for node in targets.nodes {
                report.focus_nodes += usize::from(counted.insert(node));
                self.report_into(&mut report, node, shape)?;
            }
            #[cfg(feature = "sparql")]
            for term in &targets.computed {
                let is_new = !computed.contains(term);
                computed.insert(term.as_ref());
                report.focus_nodes += usize::from(is_new);
                self.at(term.as_ref(), |this, node| this.report_into(&mut report, node, shape))?;
            }
        }
        if report.focus_nodes == 0 {
            report.warnings.push(Warning::NoFocusNodes);
        }
        Ok(report)
    }

    /// Validates one node against these shapes, whatever their targets.
    ///
    /// # Errors
    /// If a limit is reached or a query fails.
    pub fn report_on(
        &mut self,
        node: TermId,
        shapes: &[ShapeId],
    ) -> Result<Report, ValidationError> {
        let mut report = Report { focus_nodes: 1, ..self.empty_report() };
        for &shape in shapes {
            self.report_into(&mut report, Node::Data(node), shape)?;
        }
        Ok(report)
    }

    fn empty_report(&mut self) -> Report {
        self.explanations.start_report();
        Report {
            results: Vec::new(),
            focus_nodes: 0,
            warnings: self.shapes.warnings().to_vec(),
            checks_not_run: self.shapes.0.checks_not_run,
            options: self.shapes.0.options,
            is_cut: false,
            sketches: HashMap::default(),
        }
    }

    fn holds(&mut self, node: Node, id: ShapeId) -> Result<bool, ValidationError> {
        self.budget.spend(1)?;
        match self.shapes[id].plan {
            Plan::Pass => Ok(true),
            Plan::Cycle(cycle) => self.holds_in_cycle((node, id), cycle),
            Plan::Descend => self.holds_by_descent((node, id)),
            Plan::Remember if self.budget.spent() > STEPS_BEFORE_REMEMBERING => {
                if let Some(&answer) = self.answers.get(&(node, id)) {
                    return Ok(answer);
                }
                self.budget.spend(4)?;
                let answer = self.passes_constraints(node, id)?;
                self.answers.insert((node, id), answer);
                Ok(answer)
            }
            Plan::Remember | Plan::Direct => self.passes_constraints(node, id),
        }
    }

    fn passes_constraints(&mut self, node: Node, id: ShapeId) -> Result<bool, ValidationError> {
        match self.check(node, id, &mut Faults::up_to(0)) {
            Ok(()) => Ok(true),
            Err(Stop::Enough) => Ok(false),
            Err(Stop::Error(error)) => Err(error),
        }
    }
}

impl std::fmt::Debug for Validation<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Validation").field("budget", &self.budget).finish_non_exhaustive()
    }
}
