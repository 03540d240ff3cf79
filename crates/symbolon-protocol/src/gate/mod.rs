//! The gate: what plain SHACL validation leaves open, closed.

mod admitted;
mod error;
mod root;

use foldhash::HashSet;
use symbolon_rdf::oxrdf::{NamedNodeRef, Term};
use symbolon_rdf::{Graph, IdTriple, Limit, Limits, TermId};
use symbolon_shacl::{Constraint, Path, Shape, ShapeId, Shapes, Target, Validation};

pub use admitted::Admitted;
pub use error::GateError;
pub(crate) use root::{Marks, Rooting};

use crate::intent::read::{self, Reading};
use crate::json::{Layout, Violations};
use crate::vocab::{a2a, renamed};
use crate::{Intent, IntentError, describe};

/// The shapes that one kind of message answers to.
pub(crate) struct Gate {
    pub shapes: Shapes,
    pub rooting: Rooting,
    linked: Vec<ShapeId>,
    /// `sh:targetNode` selects these whether or not the message mentions them.
    fixed_nodes: Vec<Term>,
    /// False if the shapes are plainly for something else. An intent that is also typed as an
    /// order has two readings, and must not get in as the order.
    pub takes_intents: bool,
    /// How its messages hold JSON, if its shapes came from JSON Schema.
    pub json: Option<Layout>,
}

/// A message that has met every rule.
#[derive(Debug, Clone)]
pub(crate) struct Passed {
    pub graph: Graph,
    pub root: TermId,
    pub intent: Option<Intent>,
    /// The triples of an intent's graph that the intent does not stand for.
    pub extras: Vec<IdTriple>,
    /// Those triples as JSON, under a protocol from JSON Schema.
    pub json: Option<String>,
}

impl Gate {
    pub fn new(shapes: Shapes, linked: Vec<ShapeId>, rooting: Rooting) -> Self {
        let targets = linked.iter().filter_map(|&id| shapes.get(id)).flat_map(Shape::targets);
        let fixed = targets.filter_map(|target| match target {
            Target::Node(node) => Some(node.term().clone()),
            _ => None,
        });
        let mut gate = Self {
            fixed_nodes: fixed.collect(),
            shapes,
            rooting,
            linked,
            takes_intents: false,
            json: None,
        };
        let is_other_class =
            |target: &_| matches!(target, Target::Class(class) if **class != a2a::INTENT);
        gate.takes_intents = !gate.root_targets().all(is_other_class)
            || (gate.rooting == Rooting::Selected && gate.in_use().any(speaks_of_intents));
        gate
    }

    /// Plain SHACL: every active shape checks the nodes that it targets.
    pub fn rootless(shapes: Shapes) -> Self {
        let is_targeted = |shape: &Shape| !shape.is_deactivated() && !shape.targets().is_empty();
        let linked = shapes.iter().filter(|(_, shape)| is_targeted(shape)).map(|(id, _)| id);
        Self::new(shapes.clone(), linked.collect(), Rooting::Rootless)
    }

    /// The linked shapes, and all that they refer to.
    pub fn in_use(&self) -> impl Iterator<Item = &Shape> {
        let mut seen = HashSet::default();
        let mut pending = self.linked.clone();
        std::iter::from_fn(move || {
            let id = std::iter::from_fn(|| pending.pop()).find(|&id| seen.insert(id))?;
            let shape = self.shapes.get(id)?;
            pending.extend(shape.constraints().iter().flat_map(Constraint::shapes));
            Some(shape)
        })
    }

    /// The shapes that the document links.
    pub fn linked(&self) -> impl Iterator<Item = (ShapeId, &Shape)> {
        self.linked.iter().filter_map(|&id| Some((id, self.shapes.get(id)?)))
    }

    /// The linked shapes whose targets say what the root is.
    pub fn roots(&self) -> impl Iterator<Item = (ShapeId, &Shape)> {
        self.linked().filter(|(_, shape)| shape.targets().iter().any(|t| self.selects_root(t)))
    }

    /// Whether a target of a linked shape says what the root is.
    pub fn selects_root(&self, target: &Target) -> bool {
        match (&self.rooting, target) {
            (Rooting::Selected, _) => true,
            (Rooting::ByClass(classes), Target::Class(class)) => classes.contains(class.term()),
            _ => false,
        }
    }

    fn root_targets(&self) -> impl Iterator<Item = &Target> {
        self.linked().flat_map(|(_, shape)| shape.targets()).filter(|t| self.selects_root(t))
    }

    /// The classes by which the root is found, perhaps some twice.
    pub fn root_classes(&self) -> impl Iterator<Item = NamedNodeRef<'_>> {
        self.root_targets().filter_map(|target| match target {
            Target::Class(class) => Some(class.as_ref()),
            _ => None,
        })
    }

    /// The verdict alone, which a gate with no root can give too.
    pub fn check(&self, graph: &Graph, limits: &Limits) -> Result<(), GateError> {
        match self.rooting {
            Rooting::Rootless => {
                self.check_every_target(&mut self.shapes.validation(graph, limits))
            }
            _ => self.pass(graph.clone(), limits).map(drop),
        }
    }

    /// Applies every rule but the first, which is the reader's.
    pub fn pass(&self, graph: Graph, limits: &Limits) -> Result<Passed, GateError> {
        limits.check(Limit::MessageTriples, graph.len())?;
        let graph = renamed(&graph).unwrap_or(graph);
        let (root, reading, json) = self.examine(&graph, limits)?;
        let (intent, extras) = reading.map(|Reading { intent, rest }| (intent, rest)).unzip();
        Ok(Passed { graph, root, intent, extras: extras.unwrap_or_default(), json })
    }

    fn examine(
        &self,
        graph: &Graph,
        limits: &Limits,
    ) -> Result<(TermId, Option<Reading>, Option<String>), GateError> {
        let mut validation = self.shapes.validation(graph, limits);
        let root = match &self.rooting {
            Rooting::ByClass(classes) => root::outermost_instance(graph, classes)?
                .ok_or_else(|| GateError::NoRoot(self.describe_targets()))?,
            _ => self.only_focus_node(graph, &mut validation)?,
        };

        // A reading that takes in every triple has reached them all, and met no rdfs:subClassOf.
        let reading = read::is_intent(graph, root).then(|| read::read(graph, root));
        if !matches!(&reading, Some(Ok(reading)) if reading.rest.is_empty()) {
            root::check_structure(graph, root)?;
        }

        let arguments = match (&self.json, &reading) {
            (Some(layout), Some(Ok(read))) => Some(layout.arguments(graph, &read.rest, limits)?),
            _ => None,
        };

        let selected;
        let applying = if self.linked.len() == 1 {
            &self.linked
        } else {
            selected = self.selecting_shapes(&mut validation)?;
            &selected
        };
        if self.rooting == Rooting::Selected {
            for &shape in applying {
                if !validation.conforms(root, shape)? {
                    let value = arguments.as_ref().map(|(value, _)| value);
                    return Err(self.refusal(graph, value, applying, &mut validation, limits)?);
                }
            }
        } else {
            self.check_every_target(&mut validation)?;
        }

        if reading.is_some() && !self.takes_intents {
            return Err(GateError::UnwantedIntent(self.describe_targets()));
        }
        let reading = reading.transpose()?;
        if let Some(Reading { rest, .. }) = reading.as_ref().filter(|read| !read.rest.is_empty())
            && arguments.is_none()
            && let Some(unread) = self.unconstrained(rest, root, applying, &mut validation)?
        {
            return Err(IntentError::unread(graph, unread).into());
        }
        Ok((root, reading, arguments.map(|(_, text)| text)))
    }

    /// Why the root does not conform. A fault in its JSON is told in JSON's words.
    fn refusal(
        &self,
        graph: &Graph,
        value: Option<&Term>,
        applying: &[ShapeId],
        validation: &mut Validation<'_>,
        limits: &Limits,
    ) -> Result<GateError, GateError> {
        if let (Some(layout), Some(value)) = (&self.json, value)
            && let Some(found) =
                layout.violations(graph, value, &self.shapes, validation, limits)?
        {
            return Ok(Violations::new(found, validation.report(applying).ok()).into());
        }
        Ok(GateError::NotConforming(validation.report(applying)?.into()))
    }

    fn check_every_target(&self, validation: &mut Validation<'_>) -> Result<(), GateError> {
        let report = validation.report(&self.linked)?;
        if report.conforms() { Ok(()) } else { Err(GateError::NotConforming(report.into())) }
    }

    /// The first of some triples that no shape constrains at a node that it selects.
    fn unconstrained(
        &self,
        triples: &[IdTriple],
        root: TermId,
        applying: &[ShapeId],
        validation: &mut Validation<'_>,
    ) -> Result<Option<IdTriple>, GateError> {
        let mut starts = vec![(root, applying)];
        if self.rooting != Rooting::Selected {
            starts.clear();
            for shape in applying.chunks(1) {
                starts.extend(validation.focus_nodes(shape)?.into_iter().map(|node| (node, shape)));
            }
        }
        let mut left: HashSet<_> = triples.iter().copied().collect();
        for (node, shapes) in starts {
            for triple in validation.constrained_triples(node, shapes)?.iter() {
                left.remove(&triple);
            }
        }
        Ok(triples.iter().copied().find(|triple| left.contains(triple)))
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
        match validation.focus_nodes(&self.linked)?[..] {
            [root] if graph.outgoing(root).is_empty() => Err(GateError::SilentRoot(name(root))),
            [root] => Ok(root),
            [first, second, ..] => Err(GateError::SeveralRoots(name(first), name(second))),
            [] => Err(GateError::NoRoot(self.describe_targets())),
        }
    }

    /// The linked shapes whose own targets select a node.
    fn selecting_shapes(&self, validation: &mut Validation<'_>) -> Result<Vec<ShapeId>, GateError> {
        let mut selecting = Vec::new();
        for &shape in &self.linked {
            if !validation.focus_nodes(&[shape])?.is_empty() {
                selecting.push(shape);
            }
        }
        Ok(selecting)
    }

    fn describe_targets(&self) -> String {
        const MOST_NAMED: usize = 10;
        let names = self.root_targets().take(MOST_NAMED).filter_map(|target| match target {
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
