//! Shapes that are in no Protocol Document.

use foldhash::HashSet;
use symbolon_rdf::oxrdf::{NamedNode, NamedNodeRef, TripleRef};
use symbolon_rdf::vocab::{rdf, sh};
use symbolon_rdf::{Digest, Graph, GraphBuilder, LimitExceeded, Limits, Prefixes};
use symbolon_shacl::Compiler;

use crate::document::{FaultKind, with_implicit_targets};
use crate::gate::Gate;
use crate::vocab::{a2a, prefixes, renamed};
use crate::{CoreShapes, ProtocolError, ShapeFault};

/// The namespace of the predicates that stand in for checks outside SHACL Core.
const STAND_IN: &str = "urn:symbolon:unchecked:";

/// A shapes graph as people publish it, ready for [`diff_shapes`](super::diff_shapes). It need not
/// be fit for a protocol.
pub struct PlainShapes {
    pub(super) gate: Gate,
    pub(super) prefixes: Prefixes,
    pub(super) triples: usize,
    faults: Vec<ShapeFault>,
}

impl PlainShapes {
    /// Whether a graph is plain shapes, as against a Protocol Document or an attempt at one.
    pub fn is_plain(graph: &Graph) -> bool {
        let renamed = renamed(graph);
        let graph = renamed.as_ref().unwrap_or(graph);
        graph.subjects_of(rdf::TYPE, a2a::PROTOCOL_DOCUMENT).next().is_none()
            && graph.triples_of(a2a::REQUEST_SHAPE).next().is_none()
    }

    /// Compiles what is well-formed SHACL Core. Any other check is recognised only where it is
    /// unchanged, and a term that SHACL does not define is ignored, as validators ignore it.
    ///
    /// # Errors
    /// If no shape has a target, or as [`CoreShapes::of`].
    pub fn new(graph: &Graph, own: &Prefixes, limits: &Limits) -> Result<Self, ProtocolError> {
        let shapes = Self::compile(graph, own, limits)?;
        if shapes.gate.linked().next().is_none() {
            return Err(ProtocolError::IllFormed(
                "it has no a2a:ProtocolDocument, and no shape that has a target".to_owned(),
            ));
        }
        Ok(shapes)
    }

    pub(super) fn compile(
        graph: &Graph,
        own: &Prefixes,
        limits: &Limits,
    ) -> Result<Self, ProtocolError> {
        let core = CoreShapes::of(graph.clone(), own, limits)?;
        let faults = core.faults().to_vec();
        let mut marked = GraphBuilder::from(core.into_graph());
        let checks = faults.iter().filter(|f| f.loses_check && f.kind != FaultKind::UnknownTerm);
        for triple in checks.flat_map(|fault| &fault.triples) {
            // A rule is no check. No node has the stand-in predicate, so `sh:disjoint` always holds.
            let link = match triple.predicate.as_str().strip_prefix(sh::NAMESPACE) {
                Some("rule") => continue,
                Some(name) if name.starts_with("target") => sh::TARGET_SUBJECTS_OF,
                _ => sh::DISJOINT,
            };
            marked.add(&triple.subject, link, &stand_in(graph, triple.as_ref(), limits)?);
        }
        let mut all = own.clone();
        all.extend(prefixes().iter());
        let compiler = Compiler::new(limits).strict().prefixes(&all);
        let marked = marked.build();
        let shapes = compiler.compile(&marked)?;
        let gate = Gate::rootless(compiler.compile(&with_implicit_targets(marked, &shapes))?);
        Ok(Self { gate, prefixes: all, triples: graph.len(), faults })
    }

    /// What it holds beyond well-formed SHACL Core.
    pub fn faults(&self) -> &[ShapeFault] {
        &self.faults
    }
}

impl std::fmt::Debug for PlainShapes {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("PlainShapes").field("triples", &self.triples).finish_non_exhaustive()
    }
}

/// An IRI that is the same for two parameters only if they and their values are written alike.
fn stand_in(
    graph: &Graph,
    triple: TripleRef<'_>,
    limits: &Limits,
) -> Result<NamedNode, LimitExceeded> {
    let mut value = GraphBuilder::new();
    value.add(triple.predicate, rdf::VALUE, triple.object);
    let (mut pending, mut seen) = (vec![triple.object], HashSet::default());
    while let Some(node) = pending.pop() {
        for part in seen.insert(node).then(|| graph.outgoing_of(node)).into_iter().flatten() {
            value.insert(part);
            pending.extend(Some(part.object).filter(|next| next.is_blank_node()));
        }
    }
    let name = triple.predicate.as_str().rsplit(['#', '/', ':']).next().unwrap_or_default();
    let digest = Digest::of_graph(&value.build(), limits)?.to_hex();
    Ok(NamedNode::new_unchecked(format!("{STAND_IN}{name}:{digest}")))
}

/// The local name of the parameter that a predicate stands in for, if it does.
pub(super) fn stands_in_for(predicate: NamedNodeRef<'_>) -> Option<&str> {
    predicate.as_str().strip_prefix(STAND_IN)?.split(':').next()
}
