//! JSON-LD, with nothing dropped unnoticed.
//!
//! The `json-ld` crates give a document its meaning. Before they get a part of it, a survey charges
//! for the work that they will do, and reports what JSON-LD would drop.

mod compact_iri;
mod cost;
mod inline;
mod legacy;
mod literals;
mod processor;
mod quads;
mod scope;
mod survey;
mod tree;

use std::fmt::Display;
use std::rc::Rc;

use json_ld_syntax::{Keyword, Value};
pub use legacy::changed_reading;
pub(super) use literals::Forms;

use super::error::excerpt;
use super::{ReadError, Reader, Sink, Strictness, iri};
use crate::Syntax;
use quads::Quads;
use scope::Scope;
use survey::Survey;
use tree::{Json, Kind, Tree};

/// The nodes at the top of a document are expanded this many bytes at a time, since the processor's
/// forms are many times the size of the text.
const BATCH_BYTES: usize = 64 << 10;

pub(super) fn parse(text: &str, sink: &mut Sink<'_>) -> Result<(), ReadError> {
    let mut tree = Tree::parse(text, &sink.reader.limits)?;
    tree.repeats.sort_by_key(|(_, span)| span.start);
    for (key, span) in &tree.repeats {
        let cause = format_args!("the key {} is given twice in one object", quoted(key));
        sink.findings.liberty(Syntax::JsonLd, cause, "its last value is read", span.clone())?;
    }
    if !matches!(tree.root.kind, Kind::Object(_) | Kind::Array(_)) {
        return Err(invalid("a document is an object or an array"));
    }
    let error = match Batches::new(Survey::new(&tree, text, sink)).read(&tree.root) {
        Err(error) if error.location().is_none() && error.limit().is_none() => error,
        outcome => return outcome,
    };
    if !sink.reader.lists_faults {
        return Err(error);
    }
    // The processor does not say where an error is, so each object is now expanded alone.
    let located = Batches::new(Survey::new(&tree, text, sink).seeking(&error)).read(&tree.root);
    Err(located.err().filter(|located| located.kind() == error.kind()).unwrap_or(error))
}

/// Hands the nodes at the top of a document to the processor, several at a time.
struct Batches<'a, 'r> {
    survey: Survey<'a, 'r>,
    quads: Quads,
    nodes: Vec<Value>,
    /// The scope that the waiting nodes share, and their size as text.
    scope: Rc<Scope>,
    bytes: usize,
}

impl<'a, 'r> Batches<'a, 'r> {
    fn new(survey: Survey<'a, 'r>) -> Self {
        let scope = Scope::initial(survey.sink.reader.base());
        Self { survey, quads: Quads::default(), nodes: Vec::new(), scope, bytes: 0 }
    }

    fn read(mut self, root: &Json<'_>) -> Result<(), ReadError> {
        let initial = Rc::clone(&self.scope);
        let limits = self.survey.sink.reader.limits;
        root.get("@context").map(|context| context.check_size(&limits)).transpose()?;
        let scope = self.survey.own_scope(root, &initial)?;
        self.survey.sink.declare(scope.prefixes());
        let mut members = root.members().iter().filter(|member| member.key != "@context");
        match (members.next(), members.next()) {
            (Some(only), None)
                if scope.keyword(&only.key) == Some(Keyword::Graph) && !scope.reverts() =>
            {
                only.value.items().iter().try_for_each(|node| self.add(node, &scope))?;
            }
            _ if root.is_object() => {
                root.check_size(&limits)?;
                // Only a whole document can stand for the default graph, so this is not wrapped.
                if let (Some(node), scope) = self.survey.top(root, &initial)? {
                    self.expand(&node, &scope)?;
                }
            }
            _ => root.items().iter().try_for_each(|node| self.add(node, &initial))?,
        }
        self.flush()?;
        let Sink { findings, reader, .. } = self.survey.sink;
        // The survey has reported whatever it foresaw, which a strict reader has refused.
        if self.quads.has_dropped && (reader.is_strict() || findings.count() == 0) {
            findings.dropped("a statement has no form in RDF", Strictness::Statements, 0..0)?;
        }
        Ok(())
    }

    fn add(&mut self, json: &Json<'_>, outer: &Rc<Scope>) -> Result<(), ReadError> {
        json.check_size(&self.survey.sink.reader.limits)?;
        let (node, scope) = self.survey.top(json, outer)?;
        if self.bytes > BATCH_BYTES || !Rc::ptr_eq(&scope, &self.scope) {
            self.flush()?;
            self.scope = scope;
        }
        self.nodes.extend(node);
        self.bytes += json.span.len();
        Ok(())
    }

    fn flush(&mut self) -> Result<(), ReadError> {
        self.bytes = 0;
        if self.nodes.is_empty() {
            return Ok(());
        }
        let nodes = Value::Array(std::mem::take(&mut self.nodes));
        self.expand(&processor::object("@graph", nodes), &Rc::clone(&self.scope))
    }

    fn expand(&mut self, document: &Value, scope: &Scope) -> Result<(), ReadError> {
        if self.survey.sink.findings.has_faults() {
            return Ok(());
        }
        let expanded = self.survey.expand(document, scope)?;
        self.quads.add(&expanded, self.survey.sink)
    }
}

/// Whether a reader keeps this invalid IRI. Neither rdflib nor jsonld.js keeps one with a space.
fn is_kept(text: &str, reader: &Reader) -> bool {
    reader.is_lenient()
        && iri::has_scheme(text)
        && iri::is_tolerable(text)
        && !text.contains(char::is_whitespace)
}

fn invalid(cause: impl Display) -> ReadError {
    ReadError::syntax(Syntax::JsonLd, cause)
}

fn quoted(name: &str) -> String {
    format!("{:?}", excerpt(name))
}
