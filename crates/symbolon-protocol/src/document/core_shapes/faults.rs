//! Finding the triples that a protocol cannot hold.
//!
//! The strict compiler stays the one judge. It is asked about each shape alone, and then about each
//! of its parameters, so that one fault hides no other.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use symbolon_rdf::oxrdf::NamedNodeRef;
use symbolon_rdf::vocab::{rdf, sh};
use symbolon_rdf::{
    Budget, Graph, GraphBuilder, IdTriple, LimitExceeded, Prefixes, TermId, TermKind,
};
use symbolon_shacl::{Compiler, Shapes, ShapesError, unknown_terms};

use super::reach::is_of_shacl;
use super::terms::explain_term;
use crate::gate::Gate;

/// What one run of the compiler costs, and each triple in it.
const STEPS_PER_RUN: u64 = 200;
const STEPS_PER_TRIPLE: u64 = 20;

/// The kind of a [`ShapeFault`](super::ShapeFault).
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum FaultKind {
    /// A term that SHACL does not define, and that validators ignore.
    UnknownTerm,
    /// SHACL beyond its Core.
    Unsupported,
    IllFormed,
    /// A shape that is used and not described.
    Absent,
}

pub(super) struct Found {
    pub node: TermId,
    pub triples: Vec<IdTriple>,
    pub kind: FaultKind,
    pub cause: String,
    pub remedy: String,
}

/// Whether SHACL reads a triple.
pub(super) fn is_parameter(graph: &Graph, triple: IdTriple) -> bool {
    let predicate = graph.text(triple.predicate);
    is_of_shacl(predicate)
        || (predicate == rdf::TYPE.as_str() && is_of_shacl(graph.text(triple.object)))
}

/// The uses of terms that SHACL does not define, and of the graph's own constraint components.
pub(super) fn foreign_terms(graph: &Graph, prefixes: &Prefixes) -> Vec<Found> {
    let mut foreign = HashMap::default();
    for term in unknown_terms(graph) {
        let (cause, remedy) = explain_term(&term);
        let fault = (FaultKind::UnknownTerm, cause, remedy);
        foreign.extend(graph.id(term.iri()).map(|id| (id, fault)));
    }
    let components = [sh::VALIDATOR, sh::NODE_VALIDATOR, sh::PROPERTY_VALIDATOR]
        .into_iter()
        .flat_map(|link| graph.triples_of(link));
    let declared = components.flat_map(|triple| graph.objects_of(triple.subject, sh::PARAMETER));
    let parameters = declared.flat_map(|parameter| graph.objects_of(parameter, sh::PATH));
    for id in
        parameters.filter_map(|path| graph.id(path)).filter(|&id| !is_of_shacl(graph.text(id)))
    {
        let name = prefixes.display(graph.term(id));
        let cause = format!("it uses {name}, a constraint component that is not SHACL Core");
        foreign.insert(id, (FaultKind::Unsupported, cause, SAY_IN_CORE.to_owned()));
    }
    let found = graph.ids().iter().filter_map(|&triple| {
        let elsewhere =
            [triple.object, triple.subject].into_iter().filter_map(|id| foreign.get(&id));
        let mut unknown = elsewhere.filter(|(kind, ..)| *kind == FaultKind::UnknownTerm);
        let (kind, cause, remedy) = foreign.get(&triple.predicate).or(unknown.next())?.clone();
        Some(Found { node: triple.subject, triples: vec![triple], kind, cause, remedy })
    });
    found.collect()
}

const SAY_IN_CORE: &str = "say it in SHACL Core, or check it outside the protocol";

/// The shapes that a target leads to, and of which the graph says nothing.
pub(super) fn absent_shapes(graph: &Graph, shapes: &Shapes) -> Vec<Found> {
    let gate = Gate::rootless(shapes.clone());
    let used = gate.in_use().filter_map(|shape| graph.id(shape.node()));
    used.filter(|&node| graph.kind(node) == TermKind::Iri && graph.outgoing(node).is_empty())
        .map(|node| Found {
            node,
            triples: Vec::new(),
            kind: FaultKind::Absent,
            cause: "it is used as a shape but is not described, and nothing is fetched".to_owned(),
            remedy: "give the file that describes it too".to_owned(),
        })
        .collect()
}

/// The parameters that the compiler refuses.
pub(super) fn refused_parameters(
    graph: &Graph,
    compiler: &Compiler,
    budget: &mut Budget,
) -> Result<Vec<Found>, LimitExceeded> {
    budget.spend(STEPS_PER_TRIPLE * graph.len() as u64)?;
    let mut judge = Judge { graph, compiler, budget, found: Vec::new() };
    for node in graph.term_ids() {
        let own = graph.outgoing(node).iter().copied().filter(|&t| is_parameter(graph, t));
        let own: Vec<_> = own.collect();
        if own.iter().any(|&triple| can_be_refused(graph, triple)) && judge.refusal(&own)?.is_some()
        {
            judge.shape(node, &own)?;
        }
    }
    Ok(judge.found)
}

/// False for the parts of a rule, of which a graph may have thousands.
fn can_be_refused(graph: &Graph, triple: IdTriple) -> bool {
    let local = |id| graph.text(id).strip_prefix(sh::NAMESPACE);
    let name = local(triple.predicate).or_else(|| local(triple.object));
    !matches!(name, Some("subject" | "predicate" | "object" | "TripleRule"))
}

struct Judge<'a> {
    graph: &'a Graph,
    compiler: &'a Compiler,
    budget: &'a mut Budget,
    found: Vec<Found>,
}

impl Judge<'_> {
    /// Adds one parameter after another, the path first, and keeps those that compile.
    fn shape(&mut self, node: TermId, own: &[IdTriple]) -> Result<(), LimitExceeded> {
        let mut parameters = BTreeMap::<_, Vec<_>>::new();
        for &triple in own {
            let name = self.graph.text(triple.predicate);
            parameters.entry((name != sh::PATH.as_str(), name)).or_default().push(triple);
        }
        let mut kept = Vec::new();
        for ((is_constraint, _), values) in parameters {
            let Some(error) = self.refusal(&[&kept[..], &values].concat())? else {
                kept.extend(values);
                continue;
            };
            let before = self.found.len();
            if is_constraint && matches!(error, ShapesError::IllFormed { .. }) {
                for &value in &values {
                    if let Some(error) = self.refusal(&[&kept[..], &[value]].concat())? {
                        self.record(node, vec![value], &error);
                    }
                }
            }
            if self.found.len() == before {
                self.record(node, values, &error);
            }
            if !is_constraint {
                break;
            }
        }
        Ok(())
    }

    fn record(&mut self, node: TermId, triples: Vec<IdTriple>, error: &ShapesError) {
        let mend = "rewrite it in well-formed SHACL Core";
        let (kind, cause, remedy) = match error {
            ShapesError::Unsupported { feature, .. } => {
                (FaultKind::Unsupported, format!("it uses {feature}"), SAY_IN_CORE)
            }
            ShapesError::IllFormed { cause, .. } => (FaultKind::IllFormed, cause.clone(), mend),
            other => (FaultKind::IllFormed, other.to_string(), mend),
        };
        self.found.push(Found { node, triples, kind, cause, remedy: remedy.to_owned() });
    }

    /// Why the compiler refuses these triples of one shape, if it does.
    fn refusal(&mut self, triples: &[IdTriple]) -> Result<Option<ShapesError>, LimitExceeded> {
        let alone = isolated(self.graph, triples);
        self.budget.spend(STEPS_PER_RUN + STEPS_PER_TRIPLE * alone.len() as u64)?;
        match self.compiler.compile(&alone) {
            Err(ShapesError::Limit(limit)) => Err(limit),
            compiled => Ok(compiled.err()),
        }
    }
}

/// Some triples of one shape with their lists and path. Of another shape, only whether it has a
/// path is kept.
fn isolated(graph: &Graph, triples: &[IdTriple]) -> Graph {
    let is = |triple: &IdTriple, any: &[NamedNodeRef<'_>]| {
        any.iter().any(|predicate| predicate.as_str() == graph.text(triple.predicate))
    };
    let mut alone = GraphBuilder::new();
    let mut seen = HashSet::default();
    for head in triples {
        // A reference makes it a shape, as it is in the whole graph, though it have only a path.
        alone.add(rdf::NIL, sh::NOT, graph.term(head.subject));
        let is_path = is(head, &[sh::PATH]);
        let mut pending = vec![*head];
        while let Some(triple) = pending.pop() {
            alone.insert(graph.triple(triple));
            if triple.object == head.subject || !seen.insert((head.predicate, triple.object)) {
                continue;
            }
            let is_inner_path = is_path && graph.kind(triple.object) == TermKind::Blank;
            for next in graph.outgoing(triple.object) {
                if is_inner_path || is(next, &[rdf::FIRST, rdf::REST]) {
                    pending.push(*next);
                } else if is(next, &[sh::PATH]) {
                    alone.add(graph.triple(*next).subject, sh::PATH, rdf::VALUE);
                }
            }
        }
    }
    alone.build()
}
