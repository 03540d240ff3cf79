//! The envelope of a reply.

use symbolon_rdf::oxrdf::{
    BlankNode, NamedNode, NamedNodeRef, NamedOrBlankNode, Term, TermRef, Triple,
};
use symbolon_rdf::vocab::rdf;
use symbolon_rdf::{Digest, Graph, GraphBuilder, Limits, Reader, Syntax, write};

use crate::gate::Passed;
use crate::vocab::schema;
use crate::{Admitted, GateError, PinnedProtocol};

/// The value of `schema:actionStatus`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum ActionStatus {
    /// It was carried out.
    Completed,
    /// It goes on, as a subscription does.
    Active,
    /// It could be carried out, as after a dry run.
    Potential,
    /// It failed.
    Failed,
}

impl ActionStatus {
    pub(crate) const ALL: [Self; 4] =
        [Self::Completed, Self::Active, Self::Potential, Self::Failed];

    /// Its IRI.
    pub fn iri(self) -> NamedNodeRef<'static> {
        match self {
            Self::Completed => schema::COMPLETED_ACTION_STATUS,
            Self::Active => schema::ACTIVE_ACTION_STATUS,
            Self::Potential => schema::POTENTIAL_ACTION_STATUS,
            Self::Failed => schema::FAILED_ACTION_STATUS,
        }
    }
}

/// A reply to be sent: one node of the action's type, with a status and results.
///
/// ```
/// use symbolon_protocol::{Action, Envelope, Intent, Limits, PinnedProtocol, Syntax, iri};
///
/// let (protocol, limits) = (PinnedProtocol::for_action(Action::List)?, Limits::peer());
/// let list = Intent::new(iri("urn:example:1")?, Action::List).with_target(iri("https://alice.pod/")?);
/// let request = protocol.admit_intent(&list, &limits)?;
///
/// let sent = Envelope::answering(&request).with_values([iri("https://alice.pod/a")?]).to_turtle();
/// let reply = protocol.admit_reply(sent.as_bytes(), Syntax::Turtle, &limits)?;
/// assert!(reply.answers(&request));
/// assert_eq!(reply.values(), [iri("https://alice.pod/a")?]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone)]
#[must_use]
pub struct Envelope {
    pub(crate) protocol: PinnedProtocol,
    pub(crate) node: NamedOrBlankNode,
    status: ActionStatus,
    properties: Vec<(NamedNode, Term)>,
    /// A service's data.
    pub(crate) triples: Vec<Triple>,
}

impl Envelope {
    /// A completed reply with no results. It has the type of the request's action or root, and
    /// also the class that the response shapes target, if that is one other.
    pub fn answering(request: &Admitted) -> Self {
        let protocol = request.protocol().clone();
        let class = request.route_type().unwrap_or(schema::ACTION);
        let envelope = Self {
            protocol,
            node: BlankNode::new_unchecked("reply").into(),
            status: ActionStatus::Completed,
            properties: Vec::new(),
            triples: Vec::new(),
        };
        let classes = [Some(class), sole_reply_class(request.protocol())].into_iter().flatten();
        classes.fold(envelope, |envelope, class| envelope.with_property(rdf::TYPE, class))
    }

    /// Sets its status.
    pub fn with_status(mut self, status: ActionStatus) -> Self {
        self.status = status;
        self
    }

    /// Adds IRIs as `schema:result`.
    pub fn with_values(self, values: impl IntoIterator<Item = NamedNode>) -> Self {
        values
            .into_iter()
            .fold(self, |envelope, value| envelope.with_property(schema::RESULT, value))
    }

    /// Adds the digest of what travels beside it as a `schema:result`, written `<sha256:…>`.
    pub fn with_attachment(self, digest: Digest) -> Self {
        self.with_values([NamedNode::new_unchecked(digest.to_string())])
    }

    /// Adds a property that the protocol's response shapes ask for.
    pub fn with_property(
        mut self,
        predicate: impl Into<NamedNode>,
        value: impl Into<Term>,
    ) -> Self {
        self.properties.push((predicate.into(), value.into()));
        self
    }

    /// Its triples.
    pub fn to_graph(&self) -> Graph {
        let mut graph = GraphBuilder::new();
        for (predicate, value) in &self.properties {
            graph.add(&self.node, predicate, value);
        }
        graph.add(&self.node, schema::ACTION_STATUS, self.status.iri());
        graph.extend(self.triples.iter().map(Triple::as_ref));
        graph.build()
    }

    /// Its triples as Turtle.
    pub fn to_turtle(&self) -> String {
        write::turtle(&self.to_graph(), self.protocol.abbreviations())
    }
}

/// The one class that replies are selected by, unless it is a request's own.
fn sole_reply_class(protocol: &PinnedProtocol) -> Option<NamedNodeRef<'_>> {
    let mut classes = protocol.reply_gate().root_classes();
    let first = classes.next()?;
    let own = protocol.route_types().any(|class| class == first);
    (!own && classes.all(|class| class == first)).then_some(first)
}

/// A reply that a protocol's gate has admitted. There is no other way to make one.
#[derive(Debug, Clone)]
pub struct AdmittedReply {
    pub(crate) protocol: PinnedProtocol,
    passed: Passed,
    values: Vec<NamedNode>,
    digests: Vec<Digest>,
}

impl PinnedProtocol {
    /// Checks a response by plain SHACL, which is all that the a2a-rdf extension asks of one. It
    /// may have any number of roots, but the response shapes must select something in it.
    pub fn check_response(&self, graph: &Graph, limits: &Limits) -> Result<(), GateError> {
        if !self.has_response_shapes() {
            return Ok(());
        }
        let gate = self.reply_gate();
        let linked: Vec<_> = gate.linked().map(|(id, _)| id).collect();
        let report = gate.shapes.validation(graph, limits).report(&linked)?;
        match report.focus_nodes() {
            0 => Err(GateError::NoRoot("that they target".into())),
            _ if report.conforms() => Ok(()),
            _ => Err(GateError::NotConforming(report.into())),
        }
    }

    /// Admits a reply by the rules of [`admit`](Self::admit), under the response shapes. Where the
    /// protocol has none, the reply must be an [`Envelope`] for one of its actions.
    pub fn admit_reply(
        &self,
        bytes: &[u8],
        syntax: Syntax,
        limits: &Limits,
    ) -> Result<AdmittedReply, GateError> {
        self.admit_reply_graph(Reader::message(limits).graph(bytes, syntax)?, limits)
    }

    /// [`admit_reply`](Self::admit_reply), for a reply that is already a graph.
    pub fn admit_reply_graph(
        &self,
        graph: Graph,
        limits: &Limits,
    ) -> Result<AdmittedReply, GateError> {
        let passed = self.reply_gate().pass(graph, limits)?;
        let (graph, mut values, mut digests) = (&passed.graph, Vec::new(), Vec::new());
        let results =
            graph.id(schema::RESULT).into_iter().flat_map(|p| graph.objects(passed.root, p));
        for result in results {
            match (graph.text(result).parse(), graph.term(result)) {
                (Ok(digest), _) => digests.push(digest),
                (_, TermRef::NamedNode(value)) => values.push(value.into_owned()),
                _ => {}
            }
        }
        Ok(AdmittedReply { protocol: self.clone(), passed, values, digests })
    }
}

impl AdmittedReply {
    /// Its triples, which hold whatever else the response shapes allowed.
    pub fn graph(&self) -> &Graph {
        &self.passed.graph
    }

    /// The one node that the shapes selected.
    pub fn root(&self) -> TermRef<'_> {
        self.graph().term(self.passed.root)
    }

    /// Its results that are IRIs, but for digests.
    pub fn values(&self) -> &[NamedNode] {
        &self.values
    }

    /// The digest of its attachment, if exactly one result is a digest.
    pub fn attachment(&self) -> Option<&Digest> {
        self.digests.first().filter(|_| self.digests.len() == 1)
    }

    /// Its status, if it has exactly one, and that is known.
    pub fn status(&self) -> Option<ActionStatus> {
        let mut given = self.graph().objects_of(self.root(), schema::ACTION_STATUS);
        let only = given.next().filter(|_| given.next().is_none())?;
        ActionStatus::ALL.into_iter().find(|status| only == status.iri().into())
    }

    /// Whether it has the type that a reply to this request has, and that of no other request.
    pub fn answers(&self, request: &Admitted) -> bool {
        let has = |class| self.graph().has(self.root(), rdf::TYPE, class);
        let asked = request.route_type();
        self.protocol.route_types().all(|class| Some(class) == asked || !has(class))
            && (asked.is_none_or(has) || sole_reply_class(&self.protocol).is_some_and(has))
    }
}
