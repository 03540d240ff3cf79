//! The part of a shapes graph that a protocol can hold, and every fault in the rest.

mod faults;
mod reach;
mod terms;

use std::fmt;

use foldhash::{HashMap, HashSet};
use symbolon_rdf::oxrdf::{LiteralRef, NamedNodeRef, NamedOrBlankNodeRef, TermRef, Triple};
use symbolon_rdf::vocab::sh;
use symbolon_rdf::{Graph, GraphBuilder, IdTriple, Limit, Limits, Prefixes, TermId, TermKind};
use symbolon_shacl::{Compiler, ShapesError};

use super::ProtocolError;
use crate::gate::Marks;
use crate::vocab::{self, symbolon};
pub(crate) use faults::FaultKind;
use faults::Found;
pub(crate) use terms::{explain_term, meant_term};

/// What the note on a shape says if the whole of it is missing.
const WHOLE_SHAPE: &str = "a shape that was not given";

/// The parameters that play no part in a verdict. The gate refuses a result of any severity.
const ANNOTATIONS: [NamedNodeRef<'_>; 4] = [sh::MESSAGE, sh::SEVERITY, sh::NAME, sh::DESCRIPTION];

/// Shapes as a protocol can hold them: well-formed SHACL Core, with every shape that they use.
///
/// A triple that stands in the way is left out, and named in a fault. Where that takes a check
/// away, the shape says so with `symbolon:unchecked`.
///
/// ```
/// use symbolon_protocol::{CoreShapes, Limits, Syntax};
/// use symbolon_rdf::Reader;
///
/// let turtle = b"PREFIX sh: <http://www.w3.org/ns/shacl#>
///     <urn:S> sh:targetClass <urn:Pump> ; sh:nodeKind sh:IRI ; sh:sparql [] ; sh:minLength 'one' .";
/// let limits = Limits::local();
/// let shapes = Reader::data(&limits).read(turtle, Syntax::Turtle)?;
/// let core = CoreShapes::of(shapes.graph, &shapes.prefixes, &limits)?;
/// assert_eq!(core.faults().len(), 2);
/// assert!(core.faults().iter().all(|fault| fault.loses_check));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone)]
pub struct CoreShapes {
    graph: Graph,
    faults: Vec<ShapeFault>,
}

/// Something in a shape that a protocol cannot hold.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct ShapeFault {
    /// The shape, named as people can find it.
    pub shape: String,
    /// What is wrong.
    pub cause: String,
    /// How to mend it.
    pub remedy: String,
    /// False where leaving it out changes no verdict: it only annotates, or no target leads to it.
    pub loses_check: bool,
    pub(crate) kind: FaultKind,
    /// The triples that were left out.
    pub(crate) triples: Vec<Triple>,
}

impl fmt::Display for ShapeFault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.shape, self.cause)
    }
}

impl CoreShapes {
    /// Sorts a shapes graph. One with no fault is kept as it is. `prefixes` shorten the sentences.
    ///
    /// # Errors
    /// If a limit is reached, or shapes are at fault only together, as in recursion through negation.
    pub fn of(graph: Graph, prefixes: &Prefixes, limits: &Limits) -> Result<Self, ProtocolError> {
        let mut prefixes = prefixes.clone();
        prefixes.extend(vocab::prefixes().iter());
        let compiler = Compiler::new(limits).strict().prefixes(&prefixes);
        let mut budget = limits.budget(Limit::ValidationSteps, graph.len());
        let mut core = Self { graph, faults: Vec::new() };
        core.leave_out(faults::foreign_terms(&core.graph, &prefixes), &prefixes);
        // Leaving out a path is a fault in the shapes that refer to it, so there may be more rounds.
        loop {
            let error = match compiler.compile(&core.graph) {
                Ok(shapes) => {
                    core.leave_out(faults::absent_shapes(&core.graph, &shapes), &prefixes);
                    return Ok(core);
                }
                Err(ShapesError::Limit(limit)) => return Err(limit.into()),
                Err(error) => error,
            };
            let found = faults::refused_parameters(&core.graph, &compiler, &mut budget)?;
            if found.is_empty() {
                return Err(error.into());
            }
            core.leave_out(found, &prefixes);
        }
    }

    /// The faults, in no particular order.
    pub fn faults(&self) -> &[ShapeFault] {
        &self.faults
    }

    /// The shapes that are left.
    pub fn into_graph(self) -> Graph {
        self.graph
    }

    fn leave_out(&mut self, found: Vec<Found>, prefixes: &Prefixes) {
        if found.is_empty() {
            return;
        }
        let graph = &self.graph;
        let in_use = reach::in_use(graph);
        let removed = with_pathless_shapes(graph, &found);
        let orphans = orphans(graph, &removed);
        let mut rest = GraphBuilder::new();
        let is_kept = |t: &&IdTriple| !removed.contains(t) && !orphans.contains(&t.subject);
        rest.extend(graph.ids().iter().filter(is_kept).map(|&triple| graph.triple(triple)));
        for Found { node, triples, kind, cause, remedy } in found {
            let predicate = triples.first().map(|triple| graph.text(triple.predicate));
            let only_annotates = kind == FaultKind::IllFormed
                && ANNOTATIONS.iter().any(|annotation| Some(annotation.as_str()) == predicate);
            let loses_check =
                (in_use.has(node) && !only_annotates) || predicate == Some(sh::ENTAILMENT.as_str());
            let is_noted = (loses_check || kind == FaultKind::Absent) && !orphans.contains(&node);
            if let Some(shape) = subject(graph, node, kind).filter(|_| is_noted) {
                let what = LiteralRef::new_simple_literal(predicate.unwrap_or(WHOLE_SHAPE));
                rest.add(shape, symbolon::UNCHECKED, what);
            }
            let triples = triples.iter().map(|&t| graph.triple(t).into_owned()).collect();
            let shape = reach::name(graph, node, prefixes);
            self.faults.push(ShapeFault { shape, cause, remedy, loses_check, kind, triples });
        }
        self.graph = rest.build();
    }
}

/// A node that a note can be about. One in SHACL's namespace may be the fault itself, unless
/// it only stands where a shape should, as in `sh:node sh:IRI`.
fn subject(graph: &Graph, node: TermId, kind: FaultKind) -> Option<NamedOrBlankNodeRef<'_>> {
    match graph.term(node) {
        TermRef::NamedNode(iri)
            if kind == FaultKind::Absent || !reach::is_of_shacl(iri.as_str()) =>
        {
            Some(iri.into())
        }
        TermRef::BlankNode(node) => Some(node.into()),
        _ => None,
    }
}

/// The triples at fault, with all that SHACL says of a shape that loses its path. Its constraints
/// would otherwise apply to the focus node.
fn with_pathless_shapes(graph: &Graph, found: &[Found]) -> HashSet<IdTriple> {
    let mut removed: HashSet<_> = found.iter().flat_map(|found| &found.triples).copied().collect();
    let paths = removed.iter().filter(|triple| Some(triple.predicate) == graph.id(sh::PATH));
    let shapes: HashSet<_> = paths.map(|triple| triple.subject).collect();
    let parts = shapes.into_iter().flat_map(|shape| graph.outgoing(shape));
    removed.extend(parts.filter(|&&triple| faults::is_parameter(graph, triple)));
    removed
}

/// The blank nodes that only the removed triples led to. One with a target stands by itself.
fn orphans(graph: &Graph, removed: &HashSet<IdTriple>) -> HashSet<TermId> {
    let targeted: Marks = reach::targeted(graph);
    let mut uses = HashMap::<TermId, usize>::default();
    let mut orphans = HashSet::default();
    let mut pending: Vec<_> = removed.iter().map(|triple| triple.object).collect();
    while let Some(node) = pending.pop() {
        if graph.kind(node) != TermKind::Blank || targeted.has(node) {
            continue;
        }
        let left = uses.entry(node).or_insert_with(|| graph.incoming(node).count());
        *left = left.saturating_sub(1);
        if *left == 0 && orphans.insert(node) {
            let kept = graph.outgoing(node).iter().filter(|triple| !removed.contains(triple));
            pending.extend(kept.map(|triple| triple.object));
        }
    }
    orphans
}
