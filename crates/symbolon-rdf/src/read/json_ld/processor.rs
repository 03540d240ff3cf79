//! The calls into the `json-ld` crates, which process contexts and expand documents. Each generic
//! algorithm is instantiated here alone.

use std::hash::{Hash, Hasher};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::pin;
use std::sync::Arc;
use std::task::{self, Poll, Waker};

use foldhash::HashMap;
use iref::{Iri, IriBuf};
use json_ld_context_processing::algorithm::{Action, expand_iri_simple};
use json_ld_context_processing::{Options, Process, Warning};
use json_ld_core::warning::Handler;
use json_ld_core::{Environment, LoadError, Loader, RemoteDocument};
use json_ld_expansion::Expand;
use json_ld_syntax::{Nullable, Object, Value};
use rdf_types::vocabulary::{
    BlankIdVocabulary, BlankIdVocabularyMut, IriVocabulary, IriVocabularyMut, LiteralVocabulary,
    LiteralVocabularyMut,
};
use rdf_types::{BlankId, BlankIdBuf, Literal, LiteralRef};

use super::{invalid, quoted};
use crate::read::error::excerpt;
use crate::read::{ReadError, ReadErrorKind};
use crate::stack;

pub(super) type ActiveContext = json_ld_core::Context<ExactIri, BlankIdBuf>;
pub(super) type LocalContext = json_ld_syntax::Context;
pub(super) type Expanded = json_ld_core::ExpandedDocument<ExactIri, BlankIdBuf>;
pub(super) type Term = json_ld_core::Term<ExactIri, BlankIdBuf>;
pub(super) type Id = json_ld_core::Id<ExactIri, BlankIdBuf>;
pub(super) type Definition<'c> = json_ld_core::context::TermDefinitionRef<'c, ExactIri, BlankIdBuf>;

/// A context in which nothing is defined.
pub(super) fn initial_context(base: Option<&str>) -> ActiveContext {
    ActiveContext::new(base.and_then(|base| Iri::new(base).ok()).map(|base| Names.insert(base)))
}

/// The Context Processing algorithm, which may recurse `depth` deep.
pub(super) fn process(
    active: &ActiveContext,
    local: &LocalContext,
    options: Options,
    remote: &RemoteContexts,
    depth: usize,
) -> Result<ActiveContext, ReadError> {
    let mut warning = FirstWarning(None);
    let processed = run(depth, || {
        let mut names = Names;
        complete(local.process_full(&mut names, active, remote, None, options, &mut warning))
            .map(|outcome| outcome.map(|done| done.into_processed()).map_err(|error| error.code()))
    })?;
    // Expansion would print a warning on stderr, so a context that has one is refused.
    match (processed, warning.0) {
        (Ok(context), None) => Ok(context),
        (Err(code), None) => Err(invalid(format_args!("{code} in the context"))),
        (Ok(_), Some(iri)) if oxiri::IriRef::parse(&*iri).is_ok() => {
            Err(ReadErrorKind::RelativeIri(excerpt(&iri)).into())
        }
        (_, Some(iri)) => Err(invalid(format_args!("{} in the context is no IRI", quoted(&iri)))),
    }
}

/// The Expansion algorithm, which may recurse `depth` deep.
pub(super) fn expand(
    document: &Value,
    active: &ActiveContext,
    remote: &RemoteContexts,
    depth: usize,
) -> Result<Expanded, ReadError> {
    let expanded = run(depth, || {
        let (mut names, options) = (Names, json_ld_expansion::Options::default());
        complete(document.expand_full(&mut names, active.clone(), None, remote, options, ()))
            .map(|outcome| outcome.map_err(|error| error.code()))
    })?;
    expanded.map_err(invalid)
}

/// The IRI Expansion algorithm, which may resolve against the base, and may use terms and `@vocab`.
pub(super) fn expand_iri(active: &ActiveContext, name: &str, resolves: bool, vocab: bool) -> Term {
    let mut environment = Environment { vocabulary: &mut Names, loader: &(), warnings: &mut () };
    let (name, vocab) = (Nullable::Some(name.into()), vocab.then_some(Action::Keep));
    let term =
        expand_iri_simple::<Warning, _, _, _>(&mut environment, active, name, resolves, vocab);
    term.ok().flatten().unwrap_or(Term::Null)
}

/// The text of an IRI or a blank node identifier.
pub(super) fn text(id: &Id) -> &str {
    match id {
        Id::Valid(rdf_types::Id::Iri(iri)) => iri.as_str(),
        Id::Valid(rdf_types::Id::Blank(label)) => label.as_str(),
        Id::Invalid(text) => text,
    }
}

/// An object with one member.
pub(super) fn object(key: &str, value: Value) -> Value {
    let mut object = Object::new();
    object.push(key.into(), value);
    Value::Object(object)
}

/// What is known to make the processor panic never reaches it; this catches anything else.
fn run<T: Send>(depth: usize, work: impl FnOnce() -> Option<T> + Send) -> Result<T, ReadError> {
    let outcome = stack::with_room(depth, || catch_unwind(AssertUnwindSafe(work)).ok().flatten())?;
    outcome.ok_or_else(|| invalid("its keywords are combined in a way that cannot be read"))
}

/// The algorithms wait only for documents, and ours are at hand.
fn complete<T>(future: impl Future<Output = T>) -> Option<T> {
    match pin!(future).poll(&mut task::Context::from_waker(Waker::noop())) {
        Poll::Ready(outcome) => Some(outcome),
        Poll::Pending => None,
    }
}

struct FirstWarning(Option<String>);

impl Handler<Names, Warning> for FirstWarning {
    fn handle(&mut self, _: &Names, warning: Warning) {
        let (Warning::KeywordLikeTerm(text)
        | Warning::KeywordLikeValue(text)
        | Warning::MalformedIri(text)) = warning;
        self.0.get_or_insert(text);
    }
}

/// The contexts that the processor may ask for, by URL.
#[derive(Default)]
pub(super) struct RemoteContexts(pub HashMap<String, Value>);

impl Loader for RemoteContexts {
    async fn load(&self, url: &Iri) -> Result<RemoteDocument, LoadError> {
        match self.0.get(url.as_str()) {
            Some(context) => {
                Ok(RemoteDocument::new(None, None, object("@context", context.clone())))
            }
            None => Err(LoadError::new(url.to_owned(), std::io::Error::other("it is not fetched"))),
        }
    }
}

/// An IRI that equals only the same text. The crates' own type takes `/%41` and `/./A` for `/A`,
/// which would merge two properties.
#[derive(Clone)]
pub(super) struct ExactIri(Arc<IriBuf>);

impl ExactIri {
    pub fn as_str(&self) -> &str {
        self.0.as_str()
    }
}

impl PartialEq for ExactIri {
    fn eq(&self, other: &Self) -> bool {
        self.as_str() == other.as_str()
    }
}

impl Eq for ExactIri {}

impl Hash for ExactIri {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.as_str().hash(state);
    }
}

/// The vocabulary in which each term stands for itself.
struct Names;

impl IriVocabulary for Names {
    type Iri = ExactIri;

    fn iri<'i>(&'i self, id: &'i ExactIri) -> Option<&'i Iri> {
        Some(id.0.as_iri())
    }

    fn get(&self, iri: &Iri) -> Option<ExactIri> {
        Some(Self.insert(iri))
    }
}

impl IriVocabularyMut for Names {
    fn insert(&mut self, iri: &Iri) -> ExactIri {
        ExactIri(Arc::new(iri.to_owned()))
    }
}

impl BlankIdVocabulary for Names {
    type BlankId = BlankIdBuf;

    fn blank_id<'b>(&'b self, id: &'b BlankIdBuf) -> Option<&'b BlankId> {
        Some(id.as_blank_id_ref())
    }

    fn get_blank_id(&self, id: &BlankId) -> Option<BlankIdBuf> {
        Some(id.to_owned())
    }
}

impl BlankIdVocabularyMut for Names {
    fn insert_blank_id(&mut self, id: &BlankId) -> BlankIdBuf {
        id.to_owned()
    }
}

/// The bounds of the algorithms ask for literals, which they never store.
impl LiteralVocabulary for Names {
    type Literal = ();

    fn literal<'l>(&'l self, (): &'l ()) -> Option<LiteralRef<'l, ExactIri>> {
        None
    }

    fn owned_literal(&self, (): ()) -> Result<Literal<ExactIri>, ()> {
        Err(())
    }

    fn get_literal(&self, _: LiteralRef<ExactIri>) -> Option<()> {
        None
    }
}

impl LiteralVocabularyMut for Names {
    fn insert_literal(&mut self, _: LiteralRef<ExactIri>) {}
}
