//! Where every parser puts its statements, and where they are counted.

use oxrdf::{GraphNameRef, QuadRef, TermRef};

use super::error::excerpt;
use super::{Findings, ReadError, ReadErrorKind, Reader};
use crate::graph::Terms;
use crate::{Budget, Dataset, IdTriple, Limit, LimitExceeded, Prefixes, TermId};

/// Bytes that are copied and hashed in one step.
const BYTES_PER_STEP: usize = 16;
/// The bytes of a document that earn it the steps of one triple.
const BYTES_PER_TRIPLE: usize = 64;
/// Statements between two reports of progress.
const PROGRESS_INTERVAL: usize = 1 << 13;

pub(super) struct Sink<'r> {
    pub reader: &'r Reader,
    pub dataset: Dataset,
    /// `None` when nobody wants them.
    pub prefixes: Option<Prefixes>,
    pub findings: Findings<'r>,
    one_graph: bool,
    statements: usize,
    budget: Budget,
}

impl<'r> Sink<'r> {
    pub fn new(reader: &'r Reader, text: &'r str, one_graph: bool) -> Self {
        let bytes = text.len();
        // Enough that a message never grows its tables; a large file grows them as it needs.
        let terms = (bytes / 16).clamp(28, 448);
        let dataset = Dataset {
            terms: Terms::with_capacity(terms, terms * 36),
            default: Vec::with_capacity(terms),
            named: Vec::new(),
        };
        let budget = reader.limits.budget(Limit::ReadingSteps, bytes / BYTES_PER_TRIPLE);
        let findings = Findings::new(reader, text);
        Self { reader, dataset, prefixes: None, findings, one_graph, statements: 0, budget }
    }

    /// Charges for text that a parser builds, which abbreviations can make far more than it read.
    pub fn expand(&mut self, bytes: usize) -> Result<(), LimitExceeded> {
        self.spend(bytes / BYTES_PER_STEP)
    }

    /// Charges for other work, in steps.
    pub fn spend(&mut self, steps: usize) -> Result<(), LimitExceeded> {
        self.budget.spend(steps as u64)
    }

    /// Forgets the statements so far, for a second reading.
    pub fn restart(&mut self) {
        (self.dataset, self.statements) = Default::default();
    }

    pub fn declare<'a>(&mut self, bindings: impl Iterator<Item = (&'a str, &'a str)>) {
        if let Some(prefixes) = &mut self.prefixes {
            prefixes.extend(bindings);
        }
    }

    pub fn push(&mut self, quad: QuadRef<'_>) -> Result<(), ReadError> {
        self.count()?;
        let last = self.dataset.default.last().copied();
        let triple = IdTriple {
            subject: match last {
                Some(last) if self.dataset.terms.is(last.subject, quad.subject) => last.subject,
                _ => self.intern(quad.subject.into()),
            },
            predicate: self.intern(quad.predicate.into()),
            object: self.intern(quad.object),
        };
        let mut bytes = self.dataset.terms.text(triple.subject).len()
            + quad.predicate.as_str().len()
            + self.dataset.terms.text(triple.object).len();
        if let TermRef::Literal(literal) = quad.object {
            bytes += literal.language().unwrap_or(literal.datatype().as_str()).len();
        }
        match self.graph_name(quad.graph_name)? {
            Some(name) => {
                bytes += self.dataset.terms.text(name).len();
                self.dataset.named.push((triple, name));
            }
            None => self.dataset.default.push(triple),
        }
        self.reader.limits.check(Limit::TermBytes, self.dataset.terms.bytes())?;
        Ok(self.expand(bytes)?)
    }

    fn count(&mut self) -> Result<(), LimitExceeded> {
        self.statements += 1;
        if self.statements.is_multiple_of(PROGRESS_INTERVAL)
            && let Some(progress) = &self.reader.progress
        {
            progress(self.statements);
        }
        self.reader.limits.check(self.reader.triples, self.statements)
    }

    fn graph_name(&mut self, name: GraphNameRef<'_>) -> Result<Option<TermId>, ReadError> {
        match name {
            GraphNameRef::DefaultGraph => Ok(None),
            _ if self.one_graph => {
                Err(ReadErrorKind::NamedGraph(excerpt(&name.to_string())).into())
            }
            GraphNameRef::NamedNode(iri) => Ok(Some(self.intern(iri.into()))),
            GraphNameRef::BlankNode(node) => Ok(Some(self.intern(node.into()))),
        }
    }

    fn intern(&mut self, term: TermRef<'_>) -> TermId {
        self.dataset.terms.intern(term)
    }
}
