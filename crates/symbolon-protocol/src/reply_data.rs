//! A service's own data, put where response shapes can see it.

use symbolon_rdf::oxrdf::{BlankNode, NamedOrBlankNode, Term, TermRef, Triple};
use symbolon_rdf::vocab::{rdf, rdfs};
use symbolon_rdf::{Graph, Limit, Limits, TermId};
use symbolon_shacl::Shape;

use crate::analysis::schema::add_types;
use crate::gate::Marks;
use crate::vocab::schema;
use crate::{Envelope, GateError, PinnedProtocol};

/// What a service stated, for [`Envelope::with_data`].
#[derive(Debug, Clone)]
#[must_use]
pub struct ReplyData {
    graph: Graph,
    top: Top,
    is_untyped: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
enum Top {
    Unknown,
    Node(Term),
    Members(Vec<Term>),
}

impl ReplyData {
    /// Any graph. If its only outermost node is of a class that the response shapes target, that
    /// node is the reply. Otherwise each outermost node is an `rdfs:member` of the reply.
    pub fn new(graph: Graph) -> Self {
        Self { graph, top: Top::Unknown, is_untyped: false }
    }

    /// Says that this node is the reply.
    pub fn about(self, node: impl Into<Term>) -> Self {
        Self { top: Top::Node(node.into()), ..self }
    }

    /// Says that each of these nodes is an `rdfs:member` of the reply, as those of an array are.
    pub fn listing(self, members: impl IntoIterator<Item = Term>) -> Self {
        Self { top: Top::Members(members.into_iter().collect()), ..self }
    }

    /// Says that it was read from plain JSON, so that the response shapes give it the classes and
    /// datatypes that JSON cannot state.
    pub fn untyped(self) -> Self {
        Self { is_untyped: true, ..self }
    }

    /// The node that is the reply, if there is one, and the reply's members.
    fn outline(&self, protocol: &PinnedProtocol) -> (Option<Term>, Vec<Term>) {
        let graph = &self.graph;
        let (root, mut members) = match &self.top {
            Top::Unknown => (None, Vec::new()),
            Top::Node(node) => (Some(node), Vec::new()),
            Top::Members(members) => (None, members.clone()),
        };
        // The gate admits no triple that does not hang from the root.
        let mut reached = Marks::new(graph);
        let below = |node: TermId| graph.outgoing(node).iter().map(|triple| triple.object);
        for node in root.into_iter().chain(&members).filter_map(|node| graph.id(node)) {
            reached.spread(node, below);
        }
        let subjects = graph.ids().iter().map(|triple| triple.subject);
        let outermost = subjects.clone().filter(|&node| graph.incoming(node).next().is_none());
        for node in outermost.chain(subjects) {
            if !reached.has(node) {
                reached.spread(node, below);
                members.push(graph.term(node).into_owned());
            }
        }
        let mut classes = protocol.reply_gate().root_classes();
        match &members[..] {
            [only]
                if self.top == Top::Unknown && classes.any(|it| graph.has(only, rdf::TYPE, it)) =>
            {
                (members.pop(), Vec::new())
            }
            _ => (root.cloned(), members),
        }
    }
}

impl PartialEq for ReplyData {
    fn eq(&self, other: &Self) -> bool {
        (&self.top, self.is_untyped) == (&other.top, other.is_untyped)
            && self.graph.iter().eq(other.graph.iter())
    }
}

impl Eq for ReplyData {}

impl PinnedProtocol {
    /// Whether its response shapes speak of more than an envelope's class, status and results.
    pub fn constrains_reply_data(&self) -> bool {
        let is_beyond = |path: &symbolon_shacl::Path| {
            !matches!(path.as_predicate(), Some(rdf::TYPE | schema::ACTION_STATUS | schema::RESULT))
        };
        self.has_response_shapes()
            && self.reply_gate().in_use().filter_map(Shape::path).any(is_beyond)
    }
}

impl Envelope {
    /// Adds a service's data, so that the response shapes judge it.
    ///
    /// # Errors
    /// If it passes a limit, or if untyped data has a plain value where the shapes describe a node.
    pub fn with_data(mut self, data: &ReplyData, limits: &Limits) -> Result<Self, GateError> {
        let graph = &data.graph;
        limits.check(Limit::MessageTriples, graph.len())?;
        let (root, members) = data.outline(&self.protocol);
        if let Some(Term::NamedNode(name)) = &root {
            self.node = name.clone().into();
        }
        let reply = self.node.clone();
        // The prefix keeps the data's blank nodes apart from the envelope's.
        let place = |term: TermRef<'_>| match term {
            _ if root.as_ref().is_some_and(|root| root.as_ref() == term) => reply.clone().into(),
            TermRef::BlankNode(node) => {
                Term::from(BlankNode::new_unchecked(format!("data{}", node.as_str())))
            }
            other => other.into_owned(),
        };
        let member =
            |member: &Term| Triple::new(reply.clone(), rdfs::MEMBER, place(member.as_ref()));
        self.triples.extend(members.iter().map(member));
        self.triples.extend(graph.iter().filter_map(|triple| {
            let subject = NamedOrBlankNode::try_from(place(triple.subject.into())).ok()?;
            Some(Triple::new(subject, triple.predicate, place(triple.object)))
        }));
        if data.is_untyped {
            let (forms, whole) = (self.protocol.reply_forms(limits)?, self.to_graph());
            add_types(&mut self.triples, (forms, &whole, reply.as_ref().into()), limits)?;
        }
        Ok(self)
    }
}
