//! The closure of a graph under the entailment rules of RDF Schema (RDF 1.1 Semantics, 9.2.1).
//!
//! Each triple is taken up once, and joined with those taken up before it.

use foldhash::{HashMap, HashSet};
use symbolon_rdf::oxrdf::{NamedNodeRef, NamedOrBlankNodeRef, TermRef};
use symbolon_rdf::vocab::{rdf, rdfs};
use symbolon_rdf::{Budget, Graph, GraphBuilder, LimitExceeded, TermId};

/// Steps to find that a triple is known, and to keep and index a new one.
const LOOKUP_STEPS: u64 = 2;
const TRIPLE_STEPS: u64 = 20;

/// A term of the rules, which the graph may lack, or any other term of the graph.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    Type,
    Property,
    Class,
    Resource,
    Literal,
    Datatype,
    MembershipProperty,
    Member,
    Domain,
    Range,
    SubClassOf,
    SubPropertyOf,
    Other(TermId),
}

const VOCABULARY: [(Node, NamedNodeRef<'_>); 12] = [
    (Node::Type, rdf::TYPE),
    (Node::Property, rdf::PROPERTY),
    (Node::Class, rdfs::CLASS),
    (Node::Resource, rdfs::RESOURCE),
    (Node::Literal, rdfs::LITERAL),
    (Node::Datatype, rdfs::DATATYPE),
    (Node::MembershipProperty, rdfs::CONTAINER_MEMBERSHIP_PROPERTY),
    (Node::Member, rdfs::MEMBER),
    (Node::Domain, rdfs::DOMAIN),
    (Node::Range, rdfs::RANGE),
    (Node::SubClassOf, rdfs::SUB_CLASS_OF),
    (Node::SubPropertyOf, rdfs::SUB_PROPERTY_OF),
];

type Triple = [Node; 3];

/// The graph with all that follows from it. A literal gets no type, as it cannot be a subject.
pub(super) fn closure(graph: &Graph, budget: &mut Budget) -> Result<Graph, LimitExceeded> {
    let known: HashMap<TermId, Node> =
        VOCABULARY.iter().filter_map(|&(node, iri)| Some((graph.id(iri)?, node))).collect();
    let node = |id| known.get(&id).copied().unwrap_or(Node::Other(id));
    let term = |node| match node {
        Node::Other(id) => Some(graph.term(id)),
        _ => VOCABULARY.iter().find(|(known, _)| *known == node).map(|&(_, iri)| iri.into()),
    };
    let mut triples: Vec<Triple> =
        graph.ids().iter().map(|t| [t.subject, t.predicate, t.object].map(node)).collect();
    let mut seen: HashSet<Triple> = triples.iter().copied().collect();
    let (mut index, mut entailed) = (Index::default(), Vec::new());
    let mut builder = GraphBuilder::from(graph.clone());
    let mut position = 0;
    while let Some(&triple @ [subject, _, object]) = triples.get(position) {
        index.add(triple);
        index.entail(triple, &mut entailed);
        if position < graph.len() {
            entailed.extend([subject, object].map(|node| [node, Node::Type, Node::Resource]));
        }
        position += 1;
        budget.spend(LOOKUP_STEPS * entailed.len() as u64)?;
        for triple in entailed.drain(..).filter(|&triple| seen.insert(triple)) {
            budget.spend(TRIPLE_STEPS)?;
            let [Some(subject), Some(predicate), Some(object)] = triple.map(term) else { continue };
            let subject: NamedOrBlankNodeRef<'_> = match subject {
                TermRef::NamedNode(iri) => iri.into(),
                TermRef::BlankNode(node) => node.into(),
                TermRef::Literal(_) => continue,
            };
            triples.push(triple);
            // A blank property passes its triples on, but is no predicate in RDF.
            if let TermRef::NamedNode(predicate) = predicate {
                builder.add(subject, predicate, object);
            }
        }
    }
    Ok(builder.build())
}

/// The triples taken up so far.
#[derive(Default)]
struct Index {
    by_predicate: HashMap<Node, Vec<(Node, Node)>>,
    /// These two hold only the predicates that the rules name.
    objects: HashMap<(Node, Node), Vec<Node>>,
    subjects: HashMap<(Node, Node), Vec<Node>>,
}

impl Index {
    fn add(&mut self, [subject, predicate, object]: Triple) {
        self.by_predicate.entry(predicate).or_default().push((subject, object));
        if !matches!(predicate, Node::Other(_)) {
            self.subjects.entry((predicate, object)).or_default().push(subject);
        }
        if !matches!(predicate, Node::Other(_) | Node::Type) {
            self.objects.entry((subject, predicate)).or_default().push(object);
        }
    }

    /// Adds what follows from this triple, with at most one other.
    fn entail(&self, [s, p, o]: Triple, entailed: &mut Vec<Triple>) {
        use Node::{Domain, Range, SubClassOf, SubPropertyOf, Type};
        let objects = |s, p| self.objects.get(&(s, p)).into_iter().flatten().copied();
        let subjects = |p, o| self.subjects.get(&(p, o)).into_iter().flatten().copied();
        let uses = |p| self.by_predicate.get(&p).into_iter().flatten().copied();
        entailed.push([p, Type, Node::Property]);
        entailed.extend(objects(p, Domain).map(|class| [s, Type, class]));
        entailed.extend(objects(p, Range).map(|class| [o, Type, class]));
        entailed.extend(objects(p, SubPropertyOf).map(|above| [s, above, o]));
        match p {
            Domain => entailed.extend(uses(s).map(|(subject, _)| [subject, Type, o])),
            Range => entailed.extend(uses(s).map(|(_, object)| [object, Type, o])),
            SubPropertyOf => entailed.extend(uses(s).map(|(subject, object)| [subject, o, object])),
            SubClassOf => entailed.extend(subjects(Type, s).map(|instance| [instance, Type, o])),
            Type => entailed.extend(objects(o, SubClassOf).map(|above| [s, Type, above])),
            _ => {}
        }
        match (p, o) {
            (SubClassOf | SubPropertyOf, _) => {
                entailed.extend(objects(o, p).map(|above| [s, p, above]));
                entailed.extend(subjects(p, s).map(|below| [below, p, o]));
            }
            (Type, Node::Property) => entailed.push([s, SubPropertyOf, s]),
            (Type, Node::Class) => {
                entailed.extend([[s, SubClassOf, s], [s, SubClassOf, Node::Resource]]);
            }
            (Type, Node::MembershipProperty) => entailed.push([s, SubPropertyOf, Node::Member]),
            (Type, Node::Datatype) => entailed.push([s, SubClassOf, Node::Literal]),
            _ => {}
        }
    }
}
