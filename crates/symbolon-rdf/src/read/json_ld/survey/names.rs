//! The IRIs and language tags of a document.

use std::borrow::Cow;
use std::ops::Range;

use oxiri::{Iri, IriRef};
use oxrdf::Literal;

use super::{Scope, Survey};
use crate::Syntax;
use crate::read::json_ld::processor::{self, Definition, Id, Term, text};
use crate::read::json_ld::{compact_iri, is_kept};
use crate::read::{ReadError, iri};
use crate::vocab::rdf;

/// What a string stands for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Id,
    /// A type, or another name that may be a term.
    Type,
    Datatype,
    /// A key of a type map, which the processor does not resolve against the base.
    TypeKey,
}

impl Survey<'_, '_> {
    /// Checks the key of a property, and gives it as the processor gets it. The nodes under a
    /// faulty IRI are still read, and those under a key that is none are not.
    pub(super) fn predicate<'k>(
        &mut self,
        key: &'k str,
        scope: &Scope,
        span: &Range<usize>,
    ) -> Result<Option<Cow<'k, str>>, ReadError> {
        let spelled = compact_iri::in_document(key, &scope.context);
        let term = processor::expand_iri(&scope.context, &spelled, false, true);
        match &term {
            Term::Id(id) if id.is_iri() => {}
            Term::Id(Id::Invalid(text)) if iri::has_scheme(text) => {
                self.invalid_iri(key, text, true, span)?;
            }
            _ => self.drop(key, "is a key that the context maps to no IRI", span)?,
        }
        Ok(matches!(&term, Term::Id(id) if text(id).contains(':')).then_some(spelled))
    }

    /// Checks a name. Gives it as the processor gets it, and whether it will be in the graph.
    pub(super) fn identifier<'n>(
        &mut self,
        name: &'n str,
        role: Role,
        scope: &Scope,
        span: &Range<usize>,
    ) -> Result<(Cow<'n, str>, bool), ReadError> {
        let expand = |name: &str, resolves| {
            processor::expand_iri(&scope.context, name, resolves, role != Role::Id)
        };
        let mut spelled = compact_iri::in_document(name, &scope.context);
        let mut term = expand(&spelled, false);
        if let (Term::Id(Id::Invalid(reference)), Some(base)) = (&term, scope.context.base_iri()) {
            // A context can give the resolved IRI another meaning, and then it cannot be handed on.
            let resolved = resolve(reference, base.as_str())
                .filter(|iri| matches!(expand(iri, false), Term::Id(id) if text(&id) == iri));
            spelled = resolved.map_or(spelled, Cow::Owned);
            term = expand(&spelled, role != Role::TypeKey);
        }
        let Term::Id(id) = &term else {
            // The processor would make a blank node of it, and makes nothing of an invalid IRI.
            let spelled = if role == Role::Id { " ".into() } else { spelled };
            return self.drop(name, "is not an IRI", span).map(|()| (spelled, false));
        };
        let is_read = match id {
            _ if text(id).starts_with("_:") => true,
            _ if name.starts_with("_:") && scope.definition(name).is_none() => {
                self.refuse(name, "is a blank node label that cannot be read under @vocab", span)?;
                false
            }
            Id::Invalid(text) => self.invalid_iri(name, text, role != Role::Datatype, span)?,
            _ if role == Role::Datatype && text(id) == rdf::LANG_STRING.as_str() => {
                self.drop(name, "is the type of a value that lacks its language tag", span)?;
                false
            }
            _ => true,
        };
        Ok((spelled, is_read))
    }

    /// Reports a name that expands to no absolute IRI, and says whether it is kept.
    fn invalid_iri(
        &mut self,
        name: &str,
        text: &str,
        may_be_kept: bool,
        span: &Range<usize>,
    ) -> Result<bool, ReadError> {
        let is_kept = may_be_kept && is_kept(text, self.sink.reader);
        if is_kept || IriRef::parse(text).is_ok_and(|iri| !iri.is_absolute()) {
            iri::report(text, false, Syntax::JsonLd, span.clone(), &mut self.sink.findings)?;
        } else {
            self.drop(name, "is not a valid IRI", span)?;
        }
        Ok(is_kept)
    }

    /// Checks what the context adds to a plain string.
    pub(super) fn string(
        &mut self,
        definition: Option<Definition<'_>>,
        scope: &Scope,
        span: &Range<usize>,
    ) -> Result<(), ReadError> {
        let tag = match definition.and_then(|it| it.language()) {
            Some(own) => own.option().map(|tag| tag.as_str()),
            None => scope.context.default_language().map(|tag| tag.as_str()),
        };
        if let Some(tag) = tag {
            self.language(tag, span)?;
        }
        self.direction(definition, scope, span)
    }

    pub(super) fn direction(
        &mut self,
        definition: Option<Definition<'_>>,
        scope: &Scope,
        span: &Range<usize>,
    ) -> Result<(), ReadError> {
        match definition.and_then(|it| it.direction()) {
            Some(own) if own.is_null() => Ok(()),
            None if scope.context.default_base_direction().is_none() => Ok(()),
            _ => self.omit("@direction", "of the context has no meaning in RDF", span),
        }
    }

    /// Checks a language tag, and says whether it is one.
    pub(super) fn language(&mut self, tag: &str, span: &Range<usize>) -> Result<bool, ReadError> {
        if Literal::new_language_tagged_literal("", tag).is_ok() {
            return Ok(true);
        }
        self.drop(tag, "is not a language tag", span).map(|()| false)
    }
}

/// Resolves a reference as in every other syntax, since the processor can add or lose a slash. It
/// is left to the processor where dot segments are not in a relative path, which oxiri would keep.
fn resolve(reference: &str, base: &str) -> Option<String> {
    let has_dots = |iri: &str| iri.split(['/', '?', '#']).any(|it| matches!(it, "." | ".."));
    let is_relative = !iri::has_scheme(reference) && !reference.starts_with("_:");
    let keeps_dots = has_dots(base) || reference.starts_with("//") && has_dots(reference);
    (is_relative && !keeps_dots)
        .then(|| Iri::parse_unchecked(base).resolve_unchecked(reference).into_inner())
}
