//! The gate: what plain SHACL validation leaves open, closed.

mod admitted;
mod error;

use foldhash::HashSet;
use symbolon_rdf::oxrdf::Term;
use symbolon_rdf::vocab::rdfs;
use symbolon_rdf::{Graph, IdTriple, Limit, Limits, TermId};
use symbolon_shacl::{Constraint, Path, Shape, ShapeId, Shapes, Target, Validation};

pub use admitted::Admitted;
pub use error::GateError;

use crate::intent::read::{self, Reading};
use crate::vocab::{a2a, renamed};
use crate::{Intent, IntentError, describe};

/// The shapes that one kind of message answers to.
pub(crate) struct Gate {
    pub shapes: Shapes,
    roots: Vec<ShapeId>,
    /// `sh:targetNode` selects these whether or not the message mentions them.
    fixed_nodes: Vec<Term>,
    /// False if the shapes are plainly for something else. An intent that is also typed as an
    /// order has two readings, and must not get in as the order.
    pub takes_intents: bool,
}

/// A message that has met every rule.
#[derive(Debug, Clone)]
pub(crate) struct Passed {
    pub graph: Graph,
    pub root: TermId,
    pub intent: Option<Intent>,
    /// The triples of an intent's graph that the intent does not stand for.
    pub extras: Vec<IdTriple>,
}

impl Gate {
    pub fn new(shapes: Shapes, roots: Vec<ShapeId>) -> Self {
        let targets = roots.iter().filter_map(|&id| shapes.get(id)).flat_map(Shape::targets);
        let fixed = targets.filter_map(|target| match target {
            Target::Node(node) => Some(node.term().clone()),
            _ => None,
        });
        let mut gate = Self { fixed_nodes: fixed.collect(), shapes, roots, takes_intents: false };
        let by_class = |(_, shape): (_, &Shape)| {
            let other_class =
                |target: &_| matches!(target, Target::Class(class) if **class != a2a::INTENT);
            shape.targets().iter().all(other_class)
        };
        gate.takes_intents = !gate.roots().all(by_class) || gate.in_use().any(speaks_of_intents);
        gate
    }

    /// The linked shapes, and all that they refer to.
    pub fn in_use(&self) -> impl Iterator<Item = &Shape> {
        let mut seen = HashSet::default();
        let mut pending = self.roots.clone();
        std::iter::from_fn(move || {
            let id = std::iter::from_fn(|| pending.pop()).find(|&id| seen.insert(id))?;
            let shape = self.shapes.get(id)?;
            pending.extend(shape.constraints().iter().flat_map(Constraint::shapes));
            Some(shape)
        })
    }

    /// The shapes that the document links.
    pub fn roots(&self) -> impl Iterator<Item = (ShapeId, &Shape)> {
        self.roots.iter().filter_map(|&id| Some((id, self.shapes.get(id)?)))
    }

    /// Applies every rule but the first, which is the reader's.
    pub fn pass(&self, graph: Graph, limits: &Limits) -> Result<Passed, GateError> {
        limits.check(Limit::MessageTriples, graph.len())?;
        let graph = renamed(&graph).unwrap_or(graph);
        let (root, reading) = self.examine(&graph, limits)?;
        let (intent, extras) = reading.map(|Reading { intent, rest }| (intent, rest)).unzip();
        Ok(Passed { graph, root, intent, extras: extras.unwrap_or_default() })
    }

    fn examine(
        &self,
        graph: &Graph,
        limits: &Limits,
    ) -> Result<(TermId, Option<Reading>), GateError> {
        let mut validation = self.shapes.validation(graph, limits);
        let root = self.only_focus_node(graph, &mut validation)?;

        // A reading that takes in every triple has reached them all, and met no rdfs:subClassOf.
        let reading = read::is_intent(graph, root).then(|| read::read(graph, root));
        if !matches!(&reading, Some(Ok(reading)) if reading.rest.is_empty()) {
            check_structure(graph, root)?;
        }

        let selected;
        let applying = if self.roots.len() == 1 {
            &self.roots
        } else {
            selected = self.selecting_roots(&mut validation)?;
            &selected
        };
        for &shape in applying {
            if !validation.conforms(root, shape)? {
                return Err(GateError::NotConforming(validation.report(applying)?.into()));
            }
        }

        if reading.is_some() && !self.takes_intents {
            return Err(GateError::UnwantedIntent(self.describe_targets()));
        }
        let reading = reading.transpose()?;
        if let Some(Reading { rest, .. }) = reading.as_ref().filter(|read| !read.rest.is_empty()) {
            let constrained = validation.constrained_triples(root, applying)?;
            if let Some(&unread) = rest.iter().find(|triple| {
                !constrained.contains(triple.subject, triple.predicate, triple.object)
            }) {
                return Err(IntentError::unread(graph, unread).into());
            }
        }
        Ok((root, reading))
    }

    fn only_focus_node(
        &self,
        graph: &Graph,
        validation: &mut Validation<'_>,
    ) -> Result<TermId, GateError> {
        if let Some(absent) = self.fixed_nodes.iter().find(|&node| graph.id(node).is_none()) {
            return Err(GateError::SilentRoot(describe::term(absent)));
        }
        let name = |node| describe::term(graph.term(node));
        match validation.focus_nodes(&self.roots)?[..] {
            [root] if graph.outgoing(root).is_empty() => Err(GateError::SilentRoot(name(root))),
            [root] => Ok(root),
            [first, second, ..] => Err(GateError::SeveralRoots(name(first), name(second))),
            [] => Err(GateError::NoRoot(self.describe_targets())),
        }
    }

    /// The linked shapes whose own targets select the root.
    fn selecting_roots(&self, validation: &mut Validation<'_>) -> Result<Vec<ShapeId>, GateError> {
        let mut selecting = Vec::new();
        for &shape in &self.roots {
            if !validation.focus_nodes(&[shape])?.is_empty() {
                selecting.push(shape);
            }
        }
        Ok(selecting)
    }

    fn describe_targets(&self) -> String {
        const MOST_NAMED: usize = 10;
        let targets = self.roots().flat_map(|(_, shape)| shape.targets());
        let names = targets.take(MOST_NAMED).filter_map(|target| match target {
            Target::Class(class) => Some(format!("of type {}", describe::term(class.term()))),
            Target::SubjectsOf(link) => Some(format!("with {}", describe::term(link.term()))),
            Target::ObjectsOf(link) => Some(format!("given as {}", describe::term(link.term()))),
            _ => None,
        });
        let mut names: Vec<_> = names.collect();
        names.dedup();
        names.join(" or ")
    }
}

fn speaks_of_intents(shape: &Shape) -> bool {
    let first_step = match shape.path() {
        Some(Path::Sequence(steps)) => steps.first(),
        path => path,
    };
    first_step.and_then(Path::as_predicate) == Some(a2a::ACTION)
        || shape.constraints().iter().any(|constraint| match constraint {
            Constraint::Class(class) => **class == a2a::INTENT,
            Constraint::HasValue(value) => value.as_ref() == a2a::INTENT.into(),
            Constraint::In(values) => values.contains(a2a::INTENT),
            _ => false,
        })
}

/// Every triple hangs from the root, and none changes what a class means.
fn check_structure(graph: &Graph, root: TermId) -> Result<(), GateError> {
    let subclass = graph.id(rdfs::SUB_CLASS_OF);
    if let Some(&triple) = graph.ids().iter().find(|triple| Some(triple.predicate) == subclass) {
        return Err(GateError::Subclass(describe::triple(graph, triple)));
    }
    let mut reached = vec![false; graph.term_count()];
    let mut pending = vec![root];
    while let Some(node) = pending.pop() {
        if reached.get_mut(node.index()).is_some_and(|seen| !std::mem::replace(seen, true)) {
            pending.extend(graph.outgoing(node).iter().map(|triple| triple.object));
        }
    }
    match graph.ids().iter().find(|triple| reached.get(triple.subject.index()) != Some(&true)) {
        Some(&triple) => Err(GateError::Unreachable(describe::triple(graph, triple))),
        None => Ok(()),
    }
}
