//! The handshake's RDF form. Every value has its one type, and no flag has a default.

use symbolon_rdf::oxrdf::{Literal, LiteralRef, NamedNodeRef, TermRef};
use symbolon_rdf::vocab::{rdf, xsd};
use symbolon_rdf::{Graph, GraphBuilder, Limits, Reader, Syntax, write};

use super::{Handshake, HandshakeError, Offer, Response, malformed};
use crate::describe;
use crate::vocab::{a2a, prefixes, renamed};

const SUBJECT: NamedNodeRef<'_> = NamedNodeRef::new_unchecked("urn:a2a:handshake");

impl Handshake {
    /// Its triples, about `<urn:a2a:handshake>`.
    pub fn to_graph(&self) -> Graph {
        let mut graph = GraphBuilder::new();
        let (class, hash, flag, note) = match self {
            Self::Offer(Offer { hash, required, name, .. }) => {
                (a2a::UPGRADE_OFFER, hash, (a2a::REQUIRED, required), (a2a::PROTOCOL_NAME, name))
            }
            Self::Response(Response { hash, accepted, reason }) => {
                (a2a::UPGRADE_RESPONSE, hash, (a2a::ACCEPT, accepted), (a2a::REASON, reason))
            }
        };
        graph.add(SUBJECT, rdf::TYPE, class);
        graph.add(SUBJECT, a2a::PROTOCOL_HASH, &Literal::from(hash.to_string()));
        if let Self::Offer(offer) = self {
            graph.add(SUBJECT, a2a::PROTOCOL_SOURCE, &offer.source);
        }
        graph.add(SUBJECT, flag.0, &Literal::from(*flag.1));
        if let (predicate, Some(text)) = note {
            graph.add(SUBJECT, predicate, LiteralRef::new_simple_literal(text));
        }
        graph.build()
    }

    /// Its triples as Turtle.
    ///
    /// ```
    /// use symbolon_protocol::{Action, Handshake, Limits, PinnedProtocol, Response, Syntax};
    ///
    /// let sent = Handshake::from(Response::accept(*PinnedProtocol::for_action(Action::Read)?.hash()));
    /// let received = Handshake::from_rdf(sent.to_turtle().as_bytes(), Syntax::Turtle, &Limits::peer())?;
    /// assert_eq!(received, sent);
    /// assert_eq!(Handshake::from_graph(&sent.to_graph())?, sent);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn to_turtle(&self) -> String {
        write::turtle(&self.to_graph(), prefixes())
    }

    /// Reads a message that holds exactly one offer or response.
    pub fn from_rdf(bytes: &[u8], syntax: Syntax, limits: &Limits) -> Result<Self, HandshakeError> {
        Self::from_graph(&Reader::message(limits).graph(bytes, syntax)?)
    }

    /// Reads a graph that holds exactly one offer or response.
    pub fn from_graph(graph: &Graph) -> Result<Self, HandshakeError> {
        let renamed = renamed(graph);
        let graph = renamed.as_ref().unwrap_or(graph);
        let mut found = [a2a::UPGRADE_OFFER, a2a::UPGRADE_RESPONSE]
            .into_iter()
            .flat_map(|class| graph.subjects_of(rdf::TYPE, class).map(move |node| (class, node)));
        let (Some((class, subject)), None) = (found.next(), found.next()) else {
            return Err(malformed("it must hold one a2a:UpgradeOffer or one a2a:UpgradeResponse"));
        };
        let node = Node { graph, subject };
        let hash = node.required(a2a::PROTOCOL_HASH, "a string", string)?;
        let hash = hash.parse().map_err(malformed)?;
        Ok(if class == a2a::UPGRADE_OFFER {
            Self::Offer(Offer {
                required: node.required(a2a::REQUIRED, "true or false", boolean)?,
                name: node.optional(a2a::PROTOCOL_NAME, "text", text)?,
                ..Offer::new(hash, node.required(a2a::PROTOCOL_SOURCE, "an IRI", iri)?)?
            })
        } else {
            Self::Response(Response {
                hash,
                accepted: node.required(a2a::ACCEPT, "true or false", boolean)?,
                reason: node.optional(a2a::REASON, "text", text)?,
            })
        })
    }
}

struct Node<'g> {
    graph: &'g Graph,
    subject: TermRef<'g>,
}

impl<'g> Node<'g> {
    fn optional<T>(
        &self,
        predicate: NamedNodeRef<'_>,
        expected: &str,
        read: fn(TermRef<'g>) -> Option<T>,
    ) -> Result<Option<T>, HandshakeError> {
        let mut values = self.graph.objects_of(self.subject, predicate);
        let fault = |fault: &str| malformed(format!("{} {fault}", describe::term(predicate)));
        match (values.next(), values.next()) {
            (None, _) => Ok(None),
            (Some(value), None) => read(value).map(Some).ok_or_else(|| {
                fault(&format!("must be {expected}, not {}", describe::term(value)))
            }),
            _ => Err(fault("has more than one value")),
        }
    }

    fn required<T>(
        &self,
        predicate: NamedNodeRef<'_>,
        expected: &str,
        read: fn(TermRef<'g>) -> Option<T>,
    ) -> Result<T, HandshakeError> {
        self.optional(predicate, expected, read)?
            .ok_or_else(|| malformed(format!("{} is missing", describe::term(predicate))))
    }
}

fn lexical<'g>(term: TermRef<'g>, datatype: NamedNodeRef<'_>) -> Option<&'g str> {
    match term {
        TermRef::Literal(literal) if literal.datatype() == datatype => Some(literal.value()),
        _ => None,
    }
}

fn string(term: TermRef<'_>) -> Option<&str> {
    lexical(term, xsd::STRING)
}

fn text(term: TermRef<'_>) -> Option<String> {
    string(term).or_else(|| lexical(term, rdf::LANG_STRING)).map(str::to_owned)
}

fn boolean(term: TermRef<'_>) -> Option<bool> {
    lexical(term, xsd::BOOLEAN)?.parse().ok()
}

fn iri(term: TermRef<'_>) -> Option<&str> {
    match term {
        TermRef::NamedNode(iri) => Some(iri.as_str()),
        _ => None,
    }
}
