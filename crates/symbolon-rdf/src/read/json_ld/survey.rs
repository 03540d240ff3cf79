//! A look over a document before it is parsed. It finds what JSON-LD would drop without a word,
//! and charges for the parser's work, which cannot be stopped once it has begun.

use super::contexts::{Contexts, Term};
use super::tree::Json;
use super::{has_keyword_form, quoted, span_of};
use crate::Syntax;
use crate::read::{ReadError, Sink, Strictness};

/// Buffering a value for one enclosing object takes as long as copying this many bytes.
const BUFFER_BYTES: usize = 24;

/// Surveys a document, and gives the depth to which the parser will recurse.
pub(super) fn survey(json: &Json<'_>, text: &str, sink: &mut Sink<'_>) -> Result<usize, ReadError> {
    let mut survey = Survey { contexts: Contexts::new(sink.reader, text), text, sink, depth: 0 };
    survey.value(json, Place::default())?;
    Ok(survey.depth + survey.contexts.depth)
}

/// Where a value stands.
#[derive(Clone, Copy, Default)]
struct Place<'j> {
    /// The property that it is a value of; `None` at the top of a graph.
    property: Option<&'j str>,
    term: Term,
    /// It is within a JSON literal, where nothing is dropped.
    literal: bool,
    /// The objects around it.
    depth: usize,
    /// The bytes of the active context.
    context: usize,
    /// The longest key or identifier around it, which each of its triples may repeat.
    repeated: usize,
}

struct Survey<'a, 'r> {
    contexts: Contexts<'a>,
    text: &'a str,
    sink: &'a mut Sink<'r>,
    depth: usize,
}

impl Survey<'_, '_> {
    fn value<'j>(&mut self, json: &'j Json<'_>, place: Place<'j>) -> Result<(), ReadError> {
        self.charge(place, place.term.copies)?;
        match (json, place.property) {
            (Json::Array(items), _) => items.iter().try_for_each(|item| self.value(item, place)),
            (Json::Object(_), _) => self.object(json, place),
            (Json::Null, Some(key)) => {
                self.omit(place, key, "has a null value, which says nothing in RDF")
            }
            (_, None) => {
                self.drop(place, json.as_str().unwrap_or("a value"), "belongs to no property")
            }
            (Json::String(iri), _) if place.term.coerced => self.identifier(place, iri, true),
            _ => Ok(()),
        }
    }

    fn object<'j>(&mut self, object: &'j Json<'_>, mut place: Place<'j>) -> Result<(), ReadError> {
        place.depth += 1;
        self.depth = self.depth.max(place.depth);
        let outside = self.contexts.mark();
        if let Some(context) = object.get("@context") {
            let cost = self.contexts.add(context, 1)?;
            place.context = place.context.saturating_add(cost.bytes);
            self.charge(place, cost.copies)?;
        }
        let stands_for = |wanted| {
            let mut members = object.members().iter();
            members.find(|(key, _)| self.contexts.keyword(key) == Some(wanted)).map(|(_, v)| v)
        };
        let is_value = stands_for("@value").is_some();
        place.repeated =
            place.repeated.max(stands_for("@id").and_then(Json::as_str).map_or(0, str::len));
        object.members().iter().try_for_each(|(key, value)| {
            let place = Place { repeated: place.repeated.max(key.len()), ..place };
            match self.contexts.keyword(key) {
                Some(keyword) => self.keyword(keyword, key, value, is_value, place),
                None => self.property(key, value, place),
            }
        })?;
        self.contexts.rewind(outside);
        Ok(())
    }

    fn keyword<'j>(
        &mut self,
        keyword: &str,
        key: &'j str,
        value: &'j Json<'_>,
        in_value_object: bool,
        place: Place<'j>,
    ) -> Result<(), ReadError> {
        let inner = Place { term: self.contexts.term(key), ..place };
        match keyword {
            "@context" => Ok(()),
            "@id" | "@type" => value.items().iter().filter_map(Json::as_str).try_for_each(|name| {
                self.charge(place, self.contexts.term(name).copies)?;
                if in_value_object && name == "@json" {
                    Ok(())
                } else {
                    self.identifier(place, name, keyword == "@type")
                }
            }),
            "@list" | "@set" if place.term.graph && !place.literal => {
                let cause = format_args!("{keyword} cannot be read in a graph container");
                Err(ReadError::syntax(Syntax::JsonLd, cause).at(self.text, span_of(key, self.text)))
            }
            "@value" | "@list" if place.property.is_none() => {
                self.drop(place, key, "belongs to no property")
            }
            "@value" if matches!(value, Json::Null) => {
                self.omit(place, key, "is null, which says nothing in RDF")
            }
            "@value" => self.opaque(value, place),
            "@language" if in_value_object => Ok(()),
            "@list" | "@set" => self.value(value, place),
            "@graph" | "@included" => self.value(value, Place { property: None, ..inner }),
            "@reverse" | "@nest" => self.value(value, Place { property: Some(key), ..inner }),
            "@index" if value.as_str().is_some() => self.omit(place, key, "has no meaning in RDF"),
            _ => self
                .drop(place, key, "has no meaning in RDF here")
                .and_then(|()| self.opaque(value, place)),
        }
    }

    fn property<'j>(
        &mut self,
        key: &'j str,
        value: &'j Json<'_>,
        place: Place<'j>,
    ) -> Result<(), ReadError> {
        let term = self.contexts.term(key);
        // With values, an unmapped key shows later, as a predicate that is no IRI.
        if self.contexts.ignores(key) || value.items().is_empty() && !self.contexts.may_map(key) {
            self.drop(place, key, super::UNMAPPED)?;
        }
        // Another scope may define a JSON term otherwise, so its value is surveyed for its cost.
        let literal = place.literal || term.json;
        let place = Place { property: (!term.graph).then_some(key), term, literal, ..place };
        // The parser would take each object of the array for a map.
        let is_nested = |item: &Json<'_>| matches!(item, Json::Array(_) | Json::Object(_));
        if term.keyed
            && !literal
            && matches!(value, Json::Array(items) if items.iter().any(is_nested))
        {
            let cause = format_args!("{} is a map, and cannot be read from an array", quoted(key));
            return Err(
                ReadError::syntax(Syntax::JsonLd, cause).at(self.text, span_of(key, self.text))
            );
        }
        if !term.map || value.members().is_empty() {
            return self.value(value, place);
        }
        self.depth = self.depth.max(place.depth + 1);
        value.members().iter().try_for_each(|(index, item)| {
            if term.indexed && index != "@none" {
                self.omit(place, index, "is an index, which has no meaning in RDF")?;
            }
            self.charge(place, self.contexts.term(index).copies)?;
            let repeated = place.repeated.max(index.len());
            self.value(item, Place { depth: place.depth + 1, repeated, ..place })
        })
    }

    /// Charges for JSON that is not read as JSON-LD.
    fn opaque(&mut self, json: &Json<'_>, place: Place<'_>) -> Result<(), ReadError> {
        self.sink.expand(place.depth * BUFFER_BYTES)?;
        match json {
            Json::Array(items) => items.iter().try_for_each(|item| self.opaque(item, place)),
            _ => json.members().iter().try_for_each(|(_, value)| self.opaque(value, place)),
        }
    }

    fn identifier(
        &mut self,
        place: Place<'_>,
        name: &str,
        may_be_term: bool,
    ) -> Result<(), ReadError> {
        if has_keyword_form(name) || may_be_term && self.contexts.ignores(name) {
            return self.drop(place, name, "is not an IRI");
        }
        Ok(())
    }

    fn charge(&mut self, place: Place<'_>, context_copies: usize) -> Result<(), ReadError> {
        let value = place.depth * BUFFER_BYTES + place.repeated + self.contexts.reach;
        Ok(self.sink.expand(place.context.saturating_mul(context_copies).saturating_add(value))?)
    }

    /// Reports a statement that will be lost.
    fn drop(&mut self, place: Place<'_>, name: &str, why: &str) -> Result<(), ReadError> {
        self.report(place, name, why, Strictness::Statements)
    }

    /// Reports a key that states nothing.
    fn omit(&mut self, place: Place<'_>, name: &str, why: &str) -> Result<(), ReadError> {
        self.report(place, name, why, Strictness::Keys)
    }

    fn report(
        &mut self,
        place: Place<'_>,
        name: &str,
        why: &str,
        refused_at: Strictness,
    ) -> Result<(), ReadError> {
        if place.literal {
            return Ok(());
        }
        let span = span_of(name, self.text).unwrap_or_default();
        self.sink.findings.dropped(format_args!("{} {why}", quoted(name)), refused_at, span)
    }
}
