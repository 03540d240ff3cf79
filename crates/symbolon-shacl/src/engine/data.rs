//! The data graph as the engine sees it.

use foldhash::{HashMap, HashSet};
use smallvec::{SmallVec, smallvec};
use symbolon_rdf::oxrdf::TermRef;
use symbolon_rdf::{Budget, Graph, IdTriple, LimitExceeded, TermId};

use crate::compile::{SUBCLASS_SLOT, TYPE_SLOT};
use crate::{Iri, TermSet};

/// A focus node or a value.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Node {
    Data(TermId),
    /// The constant at this slot, which the data never mentions.
    Absent(u32),
    /// [`Data::computed`].
    #[cfg(feature = "sparql")]
    Computed,
}

impl Node {
    pub(super) fn id(self) -> Option<TermId> {
        match self {
            Self::Data(id) => Some(id),
            _ => None,
        }
    }
}

/// Distinct nodes, sorted.
pub(super) type Nodes = SmallVec<[Node; 4]>;

pub(super) struct Data<'a> {
    pub(super) graph: &'a Graph,
    constants: &'a TermSet,
    /// The node of each constant, looked up when it is first needed.
    bindings: SmallVec<[Option<Node>; 24]>,
    subclasses: HashMap<TermId, HashSet<TermId>>,
    /// A term that a query gave, which is neither in the data nor a constant.
    #[cfg(feature = "sparql")]
    pub(super) computed: TermRef<'a>,
}

impl<'a> Data<'a> {
    pub(super) fn new(graph: &'a Graph, constants: &'a TermSet) -> Self {
        let bindings = smallvec![None; constants.members().len()];
        Self {
            graph,
            constants,
            bindings,
            subclasses: HashMap::default(),
            #[cfg(feature = "sparql")]
            computed: symbolon_rdf::vocab::rdf::NIL.into(),
        }
    }

    #[inline]
    pub(super) fn bind(&mut self, slot: u32) -> Node {
        *self.bindings[slot as usize].get_or_insert_with(|| {
            let id = self.graph.id(&self.constants.members()[slot as usize]);
            id.map_or(Node::Absent(slot), Node::Data)
        })
    }

    #[inline]
    pub(super) fn term(&self, node: Node) -> TermRef<'a> {
        match node {
            Node::Data(id) => self.graph.term(id),
            Node::Absent(slot) => self.constants.members()[slot as usize].as_ref(),
            #[cfg(feature = "sparql")]
            Node::Computed => self.computed,
        }
    }

    #[cfg(feature = "sparql")]
    pub(super) fn node(&self, term: TermRef<'_>) -> Option<Node> {
        let constant = || self.constants.position(term).map(|slot| Node::Absent(slot as u32));
        self.graph.id(term).map(Node::Data).or_else(constant)
    }

    pub(super) fn outgoing(&self, node: Node) -> &'a [IdTriple] {
        node.id().map_or(&[], |id| self.graph.outgoing(id))
    }

    #[inline]
    pub(super) fn objects(&mut self, node: Node, predicate: &Iri) -> Nodes {
        match (node, self.bind(predicate.slot)) {
            (Node::Data(s), Node::Data(p)) => self.graph.objects(s, p).map(Node::Data).collect(),
            _ => Nodes::new(),
        }
    }

    /// A triple that makes the node an instance of the class.
    pub(super) fn typing(
        &mut self,
        node: Node,
        class: &Iri,
        budget: &mut Budget,
    ) -> Result<Option<IdTriple>, LimitExceeded> {
        let (Node::Data(subject), Node::Data(predicate), Node::Data(class)) =
            (node, self.bind(TYPE_SLOT), self.bind(class.slot))
        else {
            return Ok(None);
        };
        let graph = self.graph;
        let object = if graph.contains(subject, predicate, class) {
            Some(class)
        } else if let Some(classes) = self.subclasses_of(class, budget)? {
            let mut types = graph.objects(subject, predicate);
            budget.spend(types.len() as u64)?;
            types.find(|candidate| classes.contains(candidate))
        } else {
            None
        };
        Ok(object.map(|object| IdTriple { subject, predicate, object }))
    }

    /// Adds the instances of a class, perhaps some twice.
    pub(super) fn instances(
        &mut self,
        class: &Iri,
        nodes: &mut Nodes,
        budget: &mut Budget,
    ) -> Result<(), LimitExceeded> {
        let (Node::Data(has_type), Node::Data(class)) =
            (self.bind(TYPE_SLOT), self.bind(class.slot))
        else {
            return Ok(());
        };
        let graph = self.graph;
        let direct = |&class: &TermId| graph.subjects(has_type, class).map(Node::Data);
        match self.subclasses_of(class, budget)? {
            Some(classes) => {
                budget.spend(classes.len() as u64)?;
                nodes.extend(classes.iter().flat_map(direct));
            }
            None => nodes.extend(direct(&class)),
        }
        Ok(())
    }

    /// The class and all below it, or `None` if the data has no hierarchy.
    fn subclasses_of(
        &mut self,
        class: TermId,
        budget: &mut Budget,
    ) -> Result<Option<&HashSet<TermId>>, LimitExceeded> {
        let Node::Data(subclass_of) = self.bind(SUBCLASS_SLOT) else { return Ok(None) };
        if !self.subclasses.contains_key(&class) {
            self.subclasses
                .insert(class, subclasses(self.graph, class, Some(subclass_of), budget)?);
        }
        Ok(self.subclasses.get(&class))
    }

    pub(super) fn node_set(&self) -> NodeSet {
        let terms = self.graph.term_count();
        NodeSet { terms, bits: smallvec![0; (terms + self.bindings.len()).div_ceil(64)] }
    }
}

/// A bit for each node.
pub(super) struct NodeSet {
    terms: usize,
    bits: SmallVec<[u64; 2]>,
}

impl NodeSet {
    /// Whether the node is new.
    pub(super) fn insert(&mut self, node: Node) -> bool {
        let index = match node {
            Node::Data(id) => id.index(),
            Node::Absent(slot) => self.terms + slot as usize,
            #[cfg(feature = "sparql")]
            Node::Computed => return true,
        };
        let (word, bit) = (&mut self.bits[index / 64], 1 << (index % 64));
        std::mem::replace(word, *word | bit) & bit == 0
    }
}

/// The class and all below it.
pub(crate) fn subclasses(
    graph: &Graph,
    class: TermId,
    subclass_of: Option<TermId>,
    budget: &mut Budget,
) -> Result<HashSet<TermId>, LimitExceeded> {
    let mut classes = HashSet::from_iter([class]);
    let mut pending = vec![class];
    while let (Some(class), Some(subclass_of)) = (pending.pop(), subclass_of) {
        for subclass in graph.subjects(subclass_of, class) {
            budget.spend(4)?;
            if classes.insert(subclass) {
                pending.push(subclass);
            }
        }
    }
    Ok(classes)
}

/// The bytes that copying, hashing or printing a term goes over.
pub(crate) fn text_length(term: TermRef<'_>) -> u64 {
    let length = match term {
        TermRef::NamedNode(iri) => iri.as_str().len(),
        TermRef::BlankNode(node) => node.as_str().len(),
        TermRef::Literal(literal) => {
            literal.value().len() + literal.language().unwrap_or(literal.datatype().as_str()).len()
        }
    };
    length as u64
}
