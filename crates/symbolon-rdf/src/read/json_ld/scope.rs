//! The active context at each place in a document, and what it costs the processor to get there.

use std::cell::RefCell;
use std::iter::successors;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use json_ld_context_processing::Options;
use json_ld_core::Type;
use json_ld_syntax::{ContextEntry, Keyword, TryFromJson, Value};
use oxiri::Iri;

use super::cost::Weight;
use super::inline::Inliner;
use super::processor::{self, ActiveContext, Definition, LocalContext, Term};
use super::tree::Json;
use super::{compact_iri, invalid};
use crate::Limit;
use crate::read::{ReadError, Sink};

/// The most scopes that are kept for a second use.
const MOST_KEPT: usize = 512;

/// An active context.
pub(super) struct Scope {
    pub context: ActiveContext,
    /// The work of copying it, in bytes.
    pub bytes: usize,
    /// The most bytes that it adds to a key or a value.
    pub reach: usize,
    /// The work of making it from the scope around it.
    pub work: usize,
    /// The `@context` that made it, written out; null for a scoped context.
    pub source: Value,
    inner: RefCell<HashMap<(Cause, String), Rc<Scope>>>,
}

/// Why a context is applied.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Cause {
    Embedded,
    Property,
    Type,
    TypeMap,
    Reversion,
}

impl Scope {
    pub fn initial(base: Option<&str>) -> Rc<Self> {
        Rc::new(Self::new(processor::initial_context(base), 0, 0))
    }

    fn new(context: ActiveContext, bytes: usize, work: usize) -> Self {
        let length = |term: Option<&Term>| match term {
            Some(Term::Id(id)) => processor::text(id).len(),
            _ => 0,
        };
        let terms = context.definitions().iter().map(|binding| {
            let definition = binding.definition();
            let language = definition.language().and_then(|tag| tag.option());
            let annotation = match definition.typ() {
                Some(Type::Iri(datatype)) => datatype.as_str().len(),
                _ => language.map_or(0, |tag| tag.as_str().len()),
            };
            length(definition.value()).max(annotation)
        });
        let settings = [
            length(context.vocabulary()),
            context.base_iri().map_or(0, |base| base.as_str().len()),
            context.default_language().map_or(0, |tag| tag.as_str().len()),
        ];
        let reach = terms.chain(settings).max().unwrap_or(0);
        Self { context, bytes, reach, work, source: Value::Null, inner: RefCell::default() }
    }

    pub fn definition(&self, term: &str) -> Option<Definition<'_>> {
        self.context.get(term)
    }

    /// The keyword that a key is, or stands for.
    pub fn keyword(&self, key: &str) -> Option<Keyword> {
        Keyword::try_from(key).ok().or_else(|| match self.definition(key)?.value()? {
            Term::Keyword(keyword) => Some(*keyword),
            _ => None,
        })
    }

    /// Whether it holds for one node alone, as a context that is scoped to a type does.
    pub fn reverts(&self) -> bool {
        self.context.previous_context().is_some()
    }

    /// Whether a member would mean something else without the contexts that do not propagate.
    pub fn reversion_changes(&self, key: &str, value: &Json<'_>) -> bool {
        let (own, Some(previous)) = (&self.context, self.context.previous_context()) else {
            return false;
        };
        let mut names = HashSet::default();
        names.insert(key);
        value.walk(&mut |json| {
            for name in json.members().iter().map(|member| &*member.key).chain(json.as_str()) {
                names.extend([name, name.split_once(':').map_or(name, |(prefix, _)| prefix)]);
            }
        });
        let language =
            |it: &ActiveContext| it.default_language().map(|tag| tag.as_str().to_owned());
        own.vocabulary() != previous.vocabulary()
            || own.base_iri() != previous.base_iri()
            || language(own) != language(previous)
            || names.into_iter().any(|name| {
                let term = compact_iri::in_context(name);
                own.get(&*term) != previous.get(&*term)
            })
    }

    /// Its prefixes and their namespaces.
    pub fn prefixes(&self) -> impl Iterator<Item = (&str, &str)> {
        self.context.definitions().iter().filter_map(|binding| match binding {
            json_ld_core::context::BindingRef::Normal(term, definition)
                if definition.prefix && !compact_iri::has_alias(term.as_str()) =>
            {
                Some((term.as_str(), definition.value.as_ref()?.as_iri()?.as_str()))
            }
            _ => None,
        })
    }
}

/// Makes scopes, and charges for each before the processor works on it.
pub(super) struct Scopes<'a> {
    pub inliner: Inliner<'a>,
    /// How deep the processor recurses on the worst context so far.
    pub depth: usize,
    text: &'a str,
    kept: usize,
}

impl<'a> Scopes<'a> {
    pub fn new(inliner: Inliner<'a>, text: &'a str) -> Self {
        Self { inliner, depth: 0, text, kept: 0 }
    }

    /// The scope within an object that has this `@context`.
    pub fn embedded(
        &mut self,
        outer: &Scope,
        context: &Json<'_>,
        sink: &mut Sink<'_>,
    ) -> Result<Rc<Scope>, ReadError> {
        let written = self.text.get(context.span.clone()).unwrap_or_default();
        let scope = self.once(outer, Cause::Embedded, written, |this| {
            let source = this.inliner.inline(context, sink)?;
            let local = LocalContext::try_from_json(source.clone())
                .map_err(|error| invalid(format_args!("{} in the context", error.code())))?;
            Ok(Scope { source, ..this.apply(outer, &local, Options::default(), sink)? })
        });
        scope.map_err(|error| error.at(self.text, context.span.clone()))
    }

    /// The scope after the scoped context of `term`, which `definer` defines, if it has one.
    pub fn scoped(
        &mut self,
        outer: Rc<Scope>,
        (definer, term): (&Rc<Scope>, &str),
        cause: Cause,
        sink: &mut Sink<'_>,
    ) -> Result<Rc<Scope>, ReadError> {
        let Some(local) = definer.definition(term).and_then(|it| it.context()) else {
            return Ok(outer);
        };
        let options = match cause {
            Cause::Property => Options::default().with_override(),
            Cause::Type => Options::default().without_propagation(),
            _ => Options::default(),
        };
        // What is kept goes by the term alone, so the term has to mean the same in both scopes.
        let is_same = Rc::ptr_eq(&outer, definer)
            || outer.definition(term).and_then(|it| it.context()) == Some(local);
        let scope = match is_same {
            true => self.once(&outer, cause, term, |it| it.apply(&outer, local, options, sink))?,
            false => Rc::new(self.apply(&outer, local, options, sink)?),
        };
        sink.expand(scope.work)?;
        Ok(scope)
    }

    /// The scope of the nodes within one whose context does not propagate.
    pub fn reverted(
        &mut self,
        scope: &Rc<Scope>,
        sink: &mut Sink<'_>,
    ) -> Result<Rc<Scope>, ReadError> {
        let Some(previous) = scope.context.previous_context() else {
            return Ok(Rc::clone(scope));
        };
        sink.expand(scope.bytes)?;
        // Its size is that of the scope, less its own copy.
        let bytes =
            if previous.previous_context().is_some() { scope.bytes } else { scope.bytes / 2 };
        self.once(scope, Cause::Reversion, "", |_| Ok(Scope::new(previous.clone(), bytes, 0)))
    }

    fn once(
        &mut self,
        outer: &Scope,
        cause: Cause,
        name: &str,
        make: impl FnOnce(&mut Self) -> Result<Scope, ReadError>,
    ) -> Result<Rc<Scope>, ReadError> {
        let key = (cause, name.to_owned());
        if let Some(scope) = outer.inner.borrow().get(&key) {
            return Ok(Rc::clone(scope));
        }
        let scope = Rc::new(make(self)?);
        if self.kept < MOST_KEPT {
            self.kept += 1;
            outer.inner.borrow_mut().insert(key, Rc::clone(&scope));
        }
        Ok(scope)
    }

    fn apply(
        &mut self,
        outer: &Scope,
        local: &LocalContext,
        options: Options,
        sink: &mut Sink<'_>,
    ) -> Result<Scope, ReadError> {
        let (limits, remote) = (&sink.reader.limits, &self.inliner.remote);
        let weight = Weight::of(local, remote, limits)?;
        let work = weight.work(outer.bytes + outer.reach, outer.reach);
        sink.expand(work)?;
        self.depth = self.depth.max(weight.depth);
        let context = processor::process(&outer.context, local, options, remote, weight.depth)?;
        // The processor would put a slash before such a reference.
        if context
            .base_iri()
            .is_some_and(|base| Iri::parse_unchecked(base.as_str()).path().is_empty())
            && local.iter().any(has_pathless_vocabulary)
        {
            return Err(invalid(
                "a relative @vocab cannot be read against a base that has no path",
            ));
        }
        let chain = successors(context.previous_context(), |it| it.previous_context()).count();
        limits.check(Limit::Nesting, chain)?;
        let copies = if chain > 0 && !outer.reverts() { 2 } else { 1 };
        Ok(Scope::new(context, outer.bytes * copies + weight.bytes, work))
    }
}

fn has_pathless_vocabulary(context: &ContextEntry) -> bool {
    let ContextEntry::Definition(definitions) = context else { return false };
    let vocabulary = definitions.vocab.as_ref().and_then(|it| it.as_ref().option());
    vocabulary.is_some_and(|it| it.as_str().is_empty() || it.as_str().starts_with(['#', '?']))
}
