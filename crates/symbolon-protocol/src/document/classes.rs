//! What shapes take for granted about classes, written out in SHACL Core.
//!
//! A message may not hold a class hierarchy, and a peer has nothing but the pinned document. So the
//! document spells it out, and any validator gives the same verdict.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

use symbolon_rdf::oxrdf::{Literal, NamedNode, NamedNodeRef, TermRef};
use symbolon_rdf::vocab::{owl, rdf, rdfs, sh};
use symbolon_rdf::{Digest, Graph, GraphBuilder, Limit, LimitExceeded, Limits};
use symbolon_shacl::{Shapes, Target};

use super::target_classes;

/// Has each shape that is an `owl:Class` target its instances, as SHACL says of an `rdfs:Class`.
pub(crate) fn with_implicit_targets(graph: Graph, shapes: &Shapes) -> Graph {
    let implicit: Vec<_> = shapes
        .iter()
        .filter_map(|(_, shape)| match shape.node() {
            TermRef::NamedNode(class) if graph.has(class, rdf::TYPE, owl::CLASS) => {
                target_classes(shape).all(|other| other != class).then_some(class)
            }
            _ => None,
        })
        .collect();
    let mut targeted = GraphBuilder::from(graph);
    for class in implicit {
        targeted.add(class, sh::TARGET_CLASS, class);
    }
    targeted.build()
}

/// Widens each target and `sh:class` to the subclasses and individuals that the ontology has for it.
pub(super) fn with_hierarchy(
    graph: &Graph,
    shapes: &Shapes,
    ontology: &Graph,
    limits: &Limits,
) -> Result<Graph, LimitExceeded> {
    let mut budget = limits.budget(Limit::ValidationSteps, graph.len() + ontology.len());
    let mut widened = GraphBuilder::new();
    let mut instance_shapes = BTreeMap::new();
    for triple in graph.iter() {
        let (sh::CLASS, TermRef::NamedNode(class)) = (triple.predicate, triple.object) else {
            widened.insert(triple);
            continue;
        };
        if let Entry::Vacant(unwritten) = instance_shapes.entry(class) {
            let members = Members::of(class, ontology);
            budget.spend(200 * (members.subclasses.len() + members.individuals.len()) as u64)?;
            unwritten.insert(members.write(class, &mut widened));
        }
        match instance_shapes.get(&class) {
            Some(Some(shape)) => widened.add(triple.subject, sh::NODE, shape),
            _ => widened.insert(triple),
        };
    }
    for (_, shape) in shapes.iter().filter(|(_, shape)| !shape.constraints().is_empty()) {
        let Some(subject) = graph.outgoing_of(shape.node()).next().map(|t| t.subject) else {
            continue;
        };
        for target in shape.targets() {
            let Target::Class(class) = target else { continue };
            for subclass in subclasses(class.as_ref(), ontology) {
                budget.spend(100)?;
                widened.add(subject, sh::TARGET_CLASS, subclass);
            }
        }
    }
    Ok(widened.build())
}

/// The named classes below one, at any depth.
fn subclasses<'o>(class: NamedNodeRef<'_>, ontology: &'o Graph) -> BTreeSet<NamedNodeRef<'o>> {
    let mut found = BTreeSet::new();
    let mut pending: Vec<_> = named(ontology.subjects_of(rdfs::SUB_CLASS_OF, class)).collect();
    while let Some(next) = pending.pop() {
        if next != class && found.insert(next) {
            pending.extend(named(ontology.subjects_of(rdfs::SUB_CLASS_OF, next)));
        }
    }
    found
}

fn named<'g>(terms: impl Iterator<Item = TermRef<'g>>) -> impl Iterator<Item = NamedNodeRef<'g>> {
    terms.filter_map(|term| match term {
        TermRef::NamedNode(iri) => Some(iri),
        _ => None,
    })
}

/// The ways in which an ontology lets a node be an instance of a class, besides having it as a type.
struct Members<'o> {
    subclasses: BTreeSet<NamedNodeRef<'o>>,
    individuals: BTreeSet<NamedNodeRef<'o>>,
}

impl<'o> Members<'o> {
    fn of(class: NamedNodeRef<'_>, ontology: &'o Graph) -> Self {
        let subclasses = subclasses(class, ontology);
        let mut individuals: BTreeSet<_> = named(ontology.subjects_of(rdf::TYPE, class)).collect();
        individuals
            .extend(subclasses.iter().flat_map(|&c| named(ontology.subjects_of(rdf::TYPE, c))));
        Self { subclasses, individuals }
    }

    /// Writes the shape of the class's instances, unless `sh:class` says it all. Every node gets an
    /// IRI, since the lists of related classes look alike and would be costly to hash.
    fn write(&self, class: NamedNodeRef<'_>, graph: &mut GraphBuilder) -> Option<NamedNode> {
        if self.subclasses.is_empty() && self.individuals.is_empty() {
            return None;
        }
        let key = Digest::of_bytes(class.as_str()).to_hex();
        let part =
            |name: &str| NamedNode::new_unchecked(format!("urn:symbolon:class:{key:.16}:{name}"));
        let list = |graph: &mut GraphBuilder, name: &str, members: Vec<NamedNodeRef<'_>>| {
            members.into_iter().enumerate().rfold(rdf::NIL.into_owned(), |rest, (index, member)| {
                let cell = part(&format!("{name}{index}"));
                graph.add(&cell, rdf::FIRST, member).add(&cell, rdf::REST, &rest);
                cell
            })
        };
        let [shape, known, own, below, types] = ["any", "known", "own", "below", "types"].map(part);
        let mut branches = Vec::new();
        if !self.individuals.is_empty() {
            let individuals = list(graph, "i", self.individuals.iter().copied().collect());
            graph.add(&known, sh::IN, &individuals);
            branches.push(known.as_ref());
        }
        graph.add(&own, sh::CLASS, class);
        branches.push(own.as_ref());
        if !self.subclasses.is_empty() {
            let subclasses = list(graph, "c", self.subclasses.iter().copied().collect());
            graph.add(&below, sh::PATH, rdf::TYPE).add(&below, sh::QUALIFIED_VALUE_SHAPE, &types);
            graph.add(&below, sh::QUALIFIED_MIN_COUNT, &Literal::from(1));
            graph.add(&types, sh::IN, &subclasses);
            branches.push(below.as_ref());
        }
        let branches = list(graph, "or", branches);
        let message = Literal::from(format!("it is not an instance of {class}"));
        graph.add(&shape, sh::OR, &branches).add(&shape, sh::MESSAGE, &message);
        Some(shape)
    }
}
