//! Requests that have passed the gate.

use symbolon_rdf::oxrdf::{NamedNode, NamedNodeRef, TermRef, TripleRef};
use symbolon_rdf::vocab::rdf;
use symbolon_rdf::{Digest, Graph, Limits, Reader, Syntax, write};

use super::{GateError, Passed};
use crate::analysis::schema::Order;
use crate::{Intent, PinnedProtocol};

/// A request that a protocol's gate has admitted. There is no other way to make one.
#[derive(Debug, Clone)]
pub struct Admitted {
    protocol: PinnedProtocol,
    passed: Passed,
    /// The order of its arrays, if it came as JSON under a hand-written protocol.
    pub(crate) order: Order,
}

impl PinnedProtocol {
    /// Admits a request only if:
    ///
    /// 1. it parses within the limits as one graph with absolute IRIs, with nothing fetched or
    ///    dropped;
    /// 2. it has one root, from which every triple can be reached, and holds no `rdfs:subClassOf`.
    ///    The root is the outermost node of a class that the protocol names as its root, or else
    ///    the only node that the request shapes select;
    /// 3. it conforms to those shapes;
    /// 4. where the root is an `a2a:Intent`, it has exactly one reading, and the shapes constrain
    ///    every triple beyond it.
    pub fn admit(
        &self,
        bytes: &[u8],
        syntax: Syntax,
        limits: &Limits,
    ) -> Result<Admitted, GateError> {
        self.admit_graph(Reader::message(limits).graph(bytes, syntax)?, limits)
    }

    /// [`admit`](Self::admit), for a request that is already a graph.
    pub fn admit_graph(&self, graph: Graph, limits: &Limits) -> Result<Admitted, GateError> {
        let passed = self.request_gate().pass(graph, limits)?;
        Ok(Admitted { protocol: self.clone(), passed, order: Order::default() })
    }

    /// [`admit`](Self::admit), for an intent.
    ///
    /// ```
    /// use symbolon_protocol::{Action, Intent, Limits, Mode, PinnedProtocol, iri};
    ///
    /// let protocol = PinnedProtocol::for_action(Action::Grant)?;
    /// let grant = Intent::new(iri("urn:example:1")?, Action::Grant)
    ///     .with_target(iri("https://alice.pod/notes.ttl")?)
    ///     .with_recipient(iri("https://bob.pod/me")?);
    ///
    /// let refusal = protocol.admit_intent(&grant, &Limits::peer()).unwrap_err();
    /// assert!(refusal.is_incomplete() && refusal.to_string().contains("a2a:mode"));
    /// protocol.admit_intent(&grant.with_modes([Mode::Read]), &Limits::peer())?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn admit_intent(&self, intent: &Intent, limits: &Limits) -> Result<Admitted, GateError> {
        self.admit_graph(intent.to_graph(), limits)
    }
}

impl Admitted {
    /// The protocol that admitted it.
    pub fn protocol(&self) -> &PinnedProtocol {
        &self.protocol
    }

    /// The hash of that protocol.
    pub fn hash(&self) -> &Digest {
        self.protocol.hash()
    }

    /// Its triples.
    pub fn graph(&self) -> &Graph {
        &self.passed.graph
    }

    /// The node from which every triple hangs.
    pub fn root(&self) -> TermRef<'_> {
        self.graph().term(self.passed.root)
    }

    /// Its reading, if its root is an `a2a:Intent`.
    pub fn intent(&self) -> Option<&Intent> {
        self.passed.intent.as_ref()
    }

    /// The triples of an intent that the shapes allowed but [`Admitted::intent`] does not hold.
    /// Whoever carries out the intent must honour them or refuse it.
    pub fn extras(&self) -> impl ExactSizeIterator<Item = TripleRef<'_>> {
        self.passed.extras.iter().map(|&triple| self.graph().triple(triple))
    }

    /// Its arguments, under a protocol from JSON Schema. They are lowered from the graph that was
    /// checked, with every digit of each number.
    pub fn json(&self) -> Option<&str> {
        self.passed.json.as_deref()
    }

    /// The type of its action; or else its root's class, if it has exactly one of the protocol's.
    pub fn route_type(&self) -> Option<NamedNodeRef<'_>> {
        if let Some(intent) = self.intent() {
            return Some(intent.action().type_iri());
        }
        let classes = self.protocol.root_classes().iter().map(NamedNode::as_ref);
        let mut held = classes.filter(|&class| self.graph().has(self.root(), rdf::TYPE, class));
        held.next().filter(|_| held.next().is_none())
    }

    /// Its triples as Turtle.
    pub fn to_turtle(&self) -> String {
        write::turtle(self.graph(), self.protocol.abbreviations())
    }

    /// Puts it through another protocol's gate, which must select the same root.
    pub fn readmit(&self, other: &PinnedProtocol, limits: &Limits) -> Result<Self, GateError> {
        let again = other.admit_graph(self.graph().clone(), limits)?;
        if again.root() == self.root() {
            return Ok(Self { order: self.order.clone(), ..again });
        }
        let [first, second] = [self.root(), again.root()].map(crate::describe::term);
        Err(GateError::SeveralRoots(first, second))
    }
}
