//! The one reading of an intent's triples.

use smallvec::SmallVec;
use symbolon_rdf::oxrdf::{NamedNode, NamedNodeRef, TermRef};
use symbolon_rdf::vocab::{rdf, xsd};
use symbolon_rdf::{Graph, IdTriple, Limits, ReadError, Reader, Syntax, TermId, TermKind};

use super::{Action, Intent, Mode};
use crate::describe;
use crate::vocab::{a2a, renamed, schema};

/// Why RDF is not exactly one intent.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum IntentError {
    /// It could not be read.
    #[error(transparent)]
    Unreadable(#[from] ReadError),
    /// Something that an intent has once is absent.
    #[error("there is no {0}")]
    Missing(&'static str),
    /// Something that an intent has once is there several times.
    #[error("there is more than one {field}: {first} and {second}")]
    Several {
        /// What is repeated.
        field: &'static str,
        /// One value.
        first: String,
        /// Another.
        second: String,
    },
    /// A value is of the wrong sort.
    #[error("the {field} must be {expected}, not {found}")]
    Unfit {
        /// Whose value it is.
        field: &'static str,
        /// What it must be.
        expected: &'static str,
        /// What it is.
        found: String,
    },
    /// A triple would be dropped.
    #[error("`{0}` is no part of an intent, and no shape constrains it")]
    Unread(String),
}

impl IntentError {
    /// The error for a triple that the reading left over.
    pub(crate) fn unread(graph: &Graph, triple: IdTriple) -> Self {
        let predicate = graph.text(triple.predicate);
        match graph.term(triple.object) {
            TermRef::Literal(text)
                if [a2a::PARAM_KEY, a2a::PARAM_VALUE]
                    .iter()
                    .any(|own| own.as_str() == predicate)
                    && text.datatype() != xsd::STRING =>
            {
                Self::Unfit {
                    field: "key or value of a parameter",
                    expected: "a plain string where no shape constrains it",
                    found: describe::term(text),
                }
            }
            _ => Self::Unread(describe::triple(graph, triple)),
        }
    }
}

impl Intent {
    /// Reads a message that holds one intent and nothing else. This checks no protocol: act only
    /// on what [`PinnedProtocol::admit`](crate::PinnedProtocol::admit) gives.
    pub fn from_rdf(bytes: &[u8], syntax: Syntax, limits: &Limits) -> Result<Self, IntentError> {
        Self::from_graph(&Reader::message(limits).graph(bytes, syntax)?)
    }

    /// Reads a graph that holds one intent and nothing else.
    ///
    /// ```
    /// use symbolon_protocol::{Action, Intent, iri};
    ///
    /// let intent = Intent::new(iri("urn:example:1")?, Action::Subscribe);
    /// assert_eq!(Intent::from_graph(&intent.to_graph())?, intent);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn from_graph(graph: &Graph) -> Result<Self, IntentError> {
        let renamed = renamed(graph);
        let graph = renamed.as_ref().unwrap_or(graph);
        let roots = graph.subjects_of(rdf::TYPE, a2a::INTENT).filter_map(|root| graph.id(root));
        let root = at_most_one(graph, "a2a:Intent", roots)?;
        let Reading { intent, rest } =
            read(graph, root.ok_or(IntentError::Missing("a2a:Intent"))?)?;
        match rest.first() {
            Some(&triple) => Err(IntentError::unread(graph, triple)),
            None => Ok(intent),
        }
    }
}

/// An intent, and the triples of its graph that it does not stand for.
pub(crate) struct Reading {
    pub intent: Intent,
    pub rest: Vec<IdTriple>,
}

/// Whether a node is typed `a2a:Intent`.
pub(crate) fn is_intent(graph: &Graph, node: TermId) -> bool {
    graph.outgoing(node).iter().any(|triple| is_type(graph, triple, a2a::INTENT))
}

fn is_type(graph: &Graph, triple: &IdTriple, class: NamedNodeRef<'_>) -> bool {
    graph.text(triple.predicate) == rdf::TYPE.as_str() && graph.term(triple.object) == class.into()
}

/// Reads the intent at `root`.
pub(crate) fn read(graph: &Graph, root: TermId) -> Result<Reading, IntentError> {
    let mut cursor = Cursor { graph, used: SmallVec::new() };
    let intent = cursor.intent(root)?;
    let mut used = cursor.used;
    let mut rest = Vec::new();
    if used.len() < graph.len() {
        used.sort_unstable();
        rest.extend(graph.ids().iter().filter(|triple| used.binary_search(triple).is_err()));
    }
    Ok(Reading { intent, rest })
}

/// Reads values from a graph, and notes the triples that it has read whole.
struct Cursor<'g> {
    graph: &'g Graph,
    /// Each once, since the intent, its action and each parameter are different nodes.
    used: SmallVec<[IdTriple; 16]>,
}

impl<'g> Cursor<'g> {
    fn intent(&mut self, root: TermId) -> Result<Intent, IntentError> {
        let id = self.iri("id", root)?.into_owned();
        self.use_type(root, a2a::INTENT);
        let node = self.one("action", root, a2a::ACTION)?;
        if node == root {
            return Err(self.unfit("action", "a node of its own", node));
        }
        let class = self.one("type of action", node, rdf::TYPE)?;
        let action = Action::from_type(self.iri("type of action", class)?);
        let target = self.optional_iri("target", &[node], action.target_predicate())?;
        let mut intent = Intent::new(id, action)
            .with_target(target)
            .with_recipient(self.optional_iri("recipient", &[node], schema::RECIPIENT)?)
            .with_agent(self.optional_iri("agent", &[root, node], schema::AGENT)?);
        for mode in self.take(node, a2a::MODE) {
            intent.modes.push(self.mode(mode)?);
        }
        intent = intent.with_modes([]);
        for parameter in self.take(root, a2a::PARAMETER) {
            if parameter == root || parameter == node {
                return Err(self.unfit("parameter", "a node of its own", parameter));
            }
            self.use_type(parameter, a2a::PARAMETER_CLASS);
            let key = self.text("key of a parameter", parameter, a2a::PARAM_KEY)?;
            let value = self.text("value of a parameter", parameter, a2a::PARAM_VALUE)?;
            intent = intent.with_parameter(key, value);
        }
        Ok(intent)
    }

    fn use_type(&mut self, node: TermId, class: NamedNodeRef<'_>) {
        let graph = self.graph;
        self.used.extend(graph.outgoing(node).iter().find(|t| is_type(graph, t, class)).copied());
    }

    /// The values of a property. Comparing text beats hashing it, for so few triples.
    fn take(&mut self, node: TermId, predicate: NamedNodeRef<'_>) -> SmallVec<[TermId; 4]> {
        let mut values = SmallVec::new();
        for triple in self.graph.outgoing(node) {
            if self.graph.text(triple.predicate) == predicate.as_str() {
                self.used.push(*triple);
                values.push(triple.object);
            }
        }
        values
    }

    fn one(
        &mut self,
        field: &'static str,
        node: TermId,
        predicate: NamedNodeRef<'_>,
    ) -> Result<TermId, IntentError> {
        at_most_one(self.graph, field, self.take(node, predicate))?
            .ok_or(IntentError::Missing(field))
    }

    fn optional_iri(
        &mut self,
        field: &'static str,
        nodes: &[TermId],
        predicate: NamedNodeRef<'_>,
    ) -> Result<Option<NamedNode>, IntentError> {
        let graph = self.graph;
        let values = nodes.iter().flat_map(|&node| self.take(node, predicate));
        let value = at_most_one(graph, field, values)?;
        value.map(|value| Ok(self.iri(field, value)?.into_owned())).transpose()
    }

    fn iri(&self, field: &'static str, value: TermId) -> Result<NamedNodeRef<'g>, IntentError> {
        match self.graph.kind(value) {
            TermKind::Iri => Ok(NamedNodeRef::new_unchecked(self.graph.text(value))),
            _ => Err(self.unfit(field, "an IRI", value)),
        }
    }

    fn mode(&self, value: TermId) -> Result<Mode, IntentError> {
        let unknown =
            || self.unfit("mode", "acl:Read, acl:Write, acl:Append or acl:Control", value);
        Mode::from_iri(self.iri("mode", value)?).ok_or_else(unknown)
    }

    fn text(
        &mut self,
        field: &'static str,
        node: TermId,
        predicate: NamedNodeRef<'_>,
    ) -> Result<&'g str, IntentError> {
        let value = self.one(field, node, predicate)?;
        let TermRef::Literal(literal) = self.graph.term(value) else {
            return Err(self.unfit(field, "a literal", value));
        };
        if literal.datatype() != xsd::STRING {
            // The reading keeps the text but not its datatype or language.
            self.used.pop();
        }
        Ok(literal.value())
    }

    fn unfit(&self, field: &'static str, expected: &'static str, value: TermId) -> IntentError {
        IntentError::Unfit { field, expected, found: describe::term(self.graph.term(value)) }
    }
}

fn at_most_one(
    graph: &Graph,
    field: &'static str,
    values: impl IntoIterator<Item = TermId>,
) -> Result<Option<TermId>, IntentError> {
    let mut values = values.into_iter();
    let Some(first) = values.next() else { return Ok(None) };
    let Some(second) = values.find(|&value| value != first) else { return Ok(Some(first)) };
    let [first, second] = [first, second].map(|value| describe::term(graph.term(value)));
    Err(IntentError::Several { field, first, second })
}
