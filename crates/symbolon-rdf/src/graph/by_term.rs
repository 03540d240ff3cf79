//! Asking a graph by term, where convenience counts for more than speed.

use oxrdf::{NamedNodeRef, TermRef, TripleRef};

use super::{Graph, ListError};
use crate::vocab::rdf;

impl Graph {
    /// Whether the graph holds this triple.
    pub fn has<'a>(
        &self,
        subject: impl Into<TermRef<'a>>,
        predicate: NamedNodeRef<'_>,
        object: impl Into<TermRef<'a>>,
    ) -> bool {
        match (self.id(subject), self.id(predicate), self.id(object)) {
            (Some(subject), Some(predicate), Some(object)) => {
                self.contains(subject, predicate, object)
            }
            _ => false,
        }
    }

    /// The values of a property, each once.
    pub fn objects_of<'g, 'a, S: Into<TermRef<'a>>>(
        &'g self,
        subject: S,
        predicate: NamedNodeRef<'_>,
    ) -> impl Iterator<Item = TermRef<'g>> + Clone + use<'g, S> {
        let key = self.id(subject).zip(self.id(predicate));
        key.into_iter().flat_map(|(s, p)| self.objects(s, p)).map(|id| self.term(id))
    }

    /// The subjects that have this value for a property, each once.
    pub fn subjects_of<'g, 'a, O: Into<TermRef<'a>>>(
        &'g self,
        predicate: NamedNodeRef<'_>,
        object: O,
    ) -> impl Iterator<Item = TermRef<'g>> + Clone + use<'g, O> {
        let key = self.id(predicate).zip(self.id(object));
        key.into_iter().flat_map(|(p, o)| self.subjects(p, o)).map(|id| self.term(id))
    }

    /// The triples about a subject.
    pub fn outgoing_of<'g, 'a, S: Into<TermRef<'a>>>(
        &'g self,
        subject: S,
    ) -> impl Iterator<Item = TripleRef<'g>> + Clone + use<'g, S> {
        let triples = self.id(subject).map_or(&[][..], |subject| self.outgoing(subject));
        triples.iter().map(|&triple| self.triple(triple))
    }

    /// The triples that use a predicate.
    pub fn triples_of<'g>(
        &'g self,
        predicate: NamedNodeRef<'_>,
    ) -> impl Iterator<Item = TripleRef<'g>> + Clone + use<'g> {
        let triples = self.id(predicate).into_iter().flat_map(|p| self.with_predicate(p));
        triples.map(|triple| self.triple(triple))
    }

    /// The members of the list that starts at `head`.
    pub fn list_of<'a>(&self, head: impl Into<TermRef<'a>>) -> Result<Vec<TermRef<'_>>, ListError> {
        let head = head.into();
        match self.id(head) {
            Some(head) => Ok(self.list(head)?.into_iter().map(|id| self.term(id)).collect()),
            None if head == rdf::NIL.into() => Ok(Vec::new()),
            None => Err(ListError::Malformed),
        }
    }
}
