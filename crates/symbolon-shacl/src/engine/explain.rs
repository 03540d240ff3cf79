//! Turns the faults of a failing node into results, with their causes as details.
//!
//! Details are bounded, so that a report stays in proportion to the data: each result carries only
//! so many, and a failure that came through recursion points straight at its origin.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use symbolon_rdf::LimitExceeded;
use symbolon_rdf::oxrdf::{BlankNodeRef, TermRef, TripleRef};

use super::fault::{Evidence, Fault, Faults, Stop};
use super::{Node, Question, Validation, text_length};
use crate::model::Plan;
use crate::report::{Finding, Sketch};
use crate::{Constraint, Report, ShapeId, Shapes, ValidationError, ValidationResult};

/// The details under one result, at all levels, unless one chain of causes is longer.
const MOST_DETAILS: usize = 32;
const SKETCH_TRIPLES: usize = 3;
/// Bytes of a report that one step pays for.
const BYTES_PER_STEP: u64 = 32;
/// Steps to keep the causes of one question, and to free them.
const KEEPING_STEPS: u64 = 30;
/// Bytes of SHACL's own vocabulary in a result that is written out in full.
const VOCABULARY_BYTES: usize = 512;

/// The results of one failing question, as details.
type Causes = Arc<[ValidationResult]>;

#[derive(Default)]
pub(super) struct Explanations {
    details: HashMap<(Question, Scope), Causes>,
    /// The bytes that each result of a constraint repeats from its shape.
    boilerplate: HashMap<(ShapeId, usize), u64>,
    /// The questions about recursive shapes that the report has results for.
    reported: HashSet<Question>,
    /// The bytes that further results may take, if the report has a size.
    pub(super) room: Option<usize>,
    /// Whether a result has been left out for want of room.
    is_cut: bool,
}

impl Explanations {
    pub(super) fn start_report(&mut self) {
        self.reported.clear();
    }

    /// Takes room for a result of the report, and says whether there was any left.
    fn has_room_for(&mut self, result: &ValidationResult) -> bool {
        let Some(room) = &mut self.room else { return true };
        let (has_room, bytes) = (*room > 0, usize::try_from(result.bytes).unwrap_or(usize::MAX));
        *room = room.saturating_sub(bytes.saturating_add(result.count * VOCABULARY_BYTES));
        self.is_cut |= !has_room;
        has_room
    }

    fn is_unreported(&mut self, question: Question, shapes: &Shapes) -> bool {
        !shapes[question.1].is_recursive() || self.reported.insert(question)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Scope {
    /// Every result.
    Report,
    /// The first few.
    Details,
    /// The first few that do not lead back into this cycle of shapes.
    Origin(usize),
}

impl Validation<'_> {
    pub(super) fn report_into(
        &mut self,
        report: &mut Report,
        node: Node,
        shape: ShapeId,
    ) -> Result<(), ValidationError> {
        if !report.is_cut
            && !self.holds(node, shape)?
            && self.explanations.is_unreported((node, shape), self.shapes)
        {
            for result in self.explain((node, shape), Scope::Report)? {
                if let TermRef::BlankNode(blank) = result.focus_node()
                    && !report.sketches.contains_key(blank.as_str())
                {
                    report.sketches.insert(blank.as_str().to_owned(), self.sketch(blank)?);
                }
                report.results.push(result);
            }
            report.is_cut = self.explanations.is_cut;
        }
        Ok(())
    }

    fn sketch(&mut self, node: BlankNodeRef<'_>) -> Result<Sketch, LimitExceeded> {
        let triples =
            self.data.graph.outgoing_of(node).filter(|triple| !triple.object.is_blank_node());
        let copy = |triple: TripleRef<'_>| {
            let bytes = text_length(triple.predicate.into()) + text_length(triple.object);
            self.budget.spend(bytes / BYTES_PER_STEP)?;
            Ok((triple.predicate.into_owned(), triple.object.into_owned()))
        };
        triples.take(SKETCH_TRIPLES).map(copy).collect()
    }

    /// The results of a failing question. Those of its property shapes count as its own.
    fn explain(
        &mut self,
        question: Question,
        scope: Scope,
    ) -> Result<Vec<ValidationResult>, ValidationError> {
        let shapes = self.shapes;
        let room = if scope == Scope::Report { usize::MAX } else { MOST_DETAILS };
        let mut results = Vec::new();
        let mut expanded = HashSet::default();
        let mut pending = vec![question];
        while let Some((focus, id)) = pending.pop().filter(|_| results.len() < room) {
            let first_property = pending.len();
            for fault in self.faults((focus, id), room)? {
                match (&shapes[id].constraints[fault.constraint], fault.value) {
                    (Constraint::Node(inner) | Constraint::Property(inner), _)
                        if self.leads_back(*inner, scope) => {}
                    (&Constraint::Property(inner), Some(value)) => {
                        let is_new = match scope {
                            Scope::Report => {
                                self.explanations.is_unreported((value, inner), shapes)
                            }
                            _ => expanded.insert((value, inner)),
                        };
                        if is_new {
                            pending.push((value, inner));
                        }
                    }
                    _ => {
                        let result = self.result((focus, id), fault, scope)?;
                        if scope == Scope::Report && !self.explanations.has_room_for(&result) {
                            return Ok(results);
                        }
                        results.push(result);
                    }
                }
            }
            pending[first_property..].reverse();
        }
        Ok(results)
    }

    fn leads_back(&self, shape: ShapeId, scope: Scope) -> bool {
        matches!(scope, Scope::Origin(cycle) if self.shapes[shape].plan == Plan::Cycle(cycle))
    }

    fn faults(
        &mut self,
        (focus, shape): Question,
        room: usize,
    ) -> Result<Vec<Fault>, ValidationError> {
        let mut faults = Faults::up_to(room);
        let outcome = match self.shapes[shape].plan {
            Plan::Descend => {
                self.while_open((focus, shape), |this| this.check(focus, shape, &mut faults))
            }
            _ => self.check(focus, shape, &mut faults),
        };
        match outcome {
            Ok(()) | Err(Stop::Enough) => Ok(faults.kept),
            Err(Stop::Error(error)) => Err(error),
        }
    }

    fn result(
        &mut self,
        (focus, shape): Question,
        fault: Fault,
        scope: Scope,
    ) -> Result<ValidationResult, ValidationError> {
        let failing = self.failing_shapes(shape, &fault, scope)?;
        let details = first_details(&failing);
        self.budget.spend(5 * details.len() as u64)?;
        let term = |node| self.data.term(node).into_owned();
        let mut result = ValidationResult {
            shapes: self.shapes.clone(),
            shape,
            constraint: fault.constraint,
            focus_node: term(focus),
            value: fault.value.map(term),
            finding: match fault.evidence {
                Evidence::None => Finding::None,
                Evidence::Count(count) => Finding::Count(count),
                Evidence::Node(node) => Finding::Term(Box::new(term(node))),
                #[cfg(feature = "sparql")]
                Evidence::Solution(solution) => Finding::Solution(solution),
            },
            has_one_alternative: failing.len() == 1,
            count: 1 + details.iter().map(|detail| detail.count).sum::<usize>(),
            bytes: details.iter().map(|detail| detail.bytes).sum(),
            details: (!details.is_empty()).then(|| details.into()),
        };
        let boilerplate = self.explanations.boilerplate.entry((shape, fault.constraint));
        result.bytes += *boilerplate.or_insert_with(|| result.boilerplate());
        result.bytes += result.data_terms().map(text_length).sum::<u64>();
        self.budget.spend(result.bytes / BYTES_PER_STEP)?;
        Ok(result)
    }

    /// Why the fault's value does not conform: the causes for each shape that its constraint names.
    /// Of alternatives, those meant for another type are left out if any other remains.
    fn failing_shapes(
        &mut self,
        shape: ShapeId,
        fault: &Fault,
        scope: Scope,
    ) -> Result<Vec<Causes>, ValidationError> {
        let shapes = self.shapes;
        let constraint = &shapes[shape].constraints[fault.constraint];
        let (value, are_alternatives) = match (fault.value, constraint, &fault.evidence) {
            (Some(value), Constraint::Node(_) | Constraint::And(_), _) => (value, false),
            (Some(value), Constraint::Or(_), _)
            | (Some(value), Constraint::Xone(_), Evidence::Count(0)) => (value, true),
            _ => return Ok(Vec::new()),
        };
        let fits = |causes: &Causes| {
            !are_alternatives || !causes.iter().any(ValidationResult::is_about_type)
        };
        let (mut failing, mut fitting) = (Vec::new(), 0);
        for inner in constraint.shapes() {
            if fitting > MOST_DETAILS {
                break;
            }
            if !self.leads_back(inner, scope) && !self.holds(value, inner)? {
                let causes = self.causes((value, inner), shapes[shape].plan)?;
                self.budget
                    .spend(10 + causes.iter().map(|cause| cause.count as u64).sum::<u64>())?;
                fitting += usize::from(!causes.is_empty() && fits(&causes));
                failing.push(causes);
            }
        }
        if failing.iter().any(fits) {
            failing.retain(fits);
        }
        Ok(failing)
    }

    fn causes(&mut self, question: Question, referrer: Plan) -> Result<Causes, ValidationError> {
        let key = match self.shapes[question.1].plan {
            Plan::Cycle(cycle) if referrer == Plan::Cycle(cycle) => {
                (self.origin(question, cycle), Scope::Origin(cycle))
            }
            // The causes could lead round a cycle of the data for ever.
            Plan::Descend if referrer == Plan::Descend => return Ok(Causes::default()),
            _ => (question, Scope::Details),
        };
        if let Some(causes) = self.explanations.details.get(&key) {
            return Ok(Arc::clone(causes));
        }
        self.budget.spend(KEEPING_STEPS)?;
        let causes: Arc<[_]> = self.explain(key.0, key.1)?.into();
        self.explanations.details.insert(key, Arc::clone(&causes));
        Ok(causes)
    }
}

/// As many causes as one result may carry, and always the first.
fn first_details(failing: &[Causes]) -> Vec<ValidationResult> {
    let mut count = 0;
    let has_room = |cause: &&ValidationResult| {
        let is_first = count == 0;
        count += cause.count;
        is_first || count <= MOST_DETAILS
    };
    failing.iter().flat_map(|causes| causes.iter()).take_while(has_room).cloned().collect()
}
