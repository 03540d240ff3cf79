//! The members of an object whose keys are keywords.

use std::rc::Rc;

use json_ld_core::{Container, Type};
use json_ld_syntax::{Keyword, Object, Value};

use super::names::Role;
use super::{Cause, FLOATING, Json, Member, Place, Scope, Survey, Surveyed};
use crate::read::ReadError;

const MEANINGLESS: &str = "has no meaning in RDF here";

/// What a member has to know of the object that it belongs to.
#[derive(Clone, Copy)]
pub(super) struct Node<'n> {
    /// The scope before the contexts of its types, in which those types are expanded.
    untyped: &'n Scope,
    is_value: bool,
    /// Its value is a JSON literal.
    is_json: bool,
    /// It has no member but an `@id`.
    pub is_reference: bool,
    pub is_set: bool,
    /// The member stands under `@nest`.
    is_nested: bool,
}

impl<'n> Node<'n> {
    pub fn new(json: &Json<'_>, untyped: &'n Scope, scope: &Scope) -> Self {
        let mut node = Self {
            untyped,
            is_value: false,
            is_json: false,
            is_reference: true,
            is_set: false,
            is_nested: false,
        };
        for Member { key, value, .. } in json.members() {
            let keyword = scope.keyword(key);
            node.is_value |= keyword == Some(Keyword::Value);
            node.is_set |= keyword == Some(Keyword::Set);
            node.is_json |= keyword == Some(Keyword::Type)
                && value.as_str().and_then(|name| scope.keyword(name)) == Some(Keyword::Json);
            node.is_reference &= matches!(keyword, Some(Keyword::Id | Keyword::Context));
        }
        node
    }
}

impl Survey<'_, '_> {
    /// Adds a member to `object`, and says whether that object is still to be kept.
    pub(super) fn member(
        &mut self,
        member: &Member<'_>,
        node: Node<'_>,
        place: Place<'_>,
        object: &mut Object,
    ) -> Result<bool, ReadError> {
        let Some(keyword) = place.scope.keyword(&member.key) else {
            return self.property(member, place, object).map(|()| true);
        };
        let Some(value) = self.keyword(keyword, member, node, place)? else {
            let is_essential = matches!(keyword, Keyword::Value | Keyword::List | Keyword::Set)
                || node.is_value && matches!(keyword, Keyword::Type | Keyword::Language);
            return Ok(!is_essential || node.is_nested);
        };
        object.push((*member.key).into(), value);
        Ok(true)
    }

    fn keyword(
        &mut self,
        keyword: Keyword,
        member: &Member<'_>,
        node: Node<'_>,
        place: Place<'_>,
    ) -> Surveyed {
        let Member { key, span, value } = member;
        if matches!(keyword, Keyword::List | Keyword::Set | Keyword::Graph | Keyword::Included) {
            // The processor copies or hashes all that is within, and does so again at each level.
            self.sink.expand(value.span.len().saturating_mul(3))?;
        }
        let empty = || Value::Array(Vec::new());
        match (keyword, value.as_str()) {
            (Keyword::Id, Some(name)) => {
                self.charge(place)?;
                return Ok(Some(
                    (*self.identifier(name, Role::Id, place.scope, &value.span)?.0).into(),
                ));
            }
            (Keyword::Type, Some(name)) if node.is_value && !node.is_json => {
                self.charge(place)?;
                let (name, is_iri) =
                    self.identifier(name, Role::Datatype, node.untyped, &value.span)?;
                return Ok(is_iri.then(|| (*name).into()));
            }
            (Keyword::Type, _) if !node.is_value => {
                return self.types(value, node, place).map(Some);
            }
            (Keyword::Graph | Keyword::Included, _) => {
                let nodes = self.value(value, Place::top(place.scope, place.depth))?;
                return Ok(Some(nodes.unwrap_or_else(empty)));
            }
            (Keyword::Reverse, _) if value.is_object() => {
                return self.reverse(member, place).map(Some);
            }
            (Keyword::Nest, _) => return self.nest(member, node, place).map(Some),
            (Keyword::Value | Keyword::List, _) if place.floats && !node.is_nested => {
                return self.drop(key, FLOATING, span).map(|()| None);
            }
            (Keyword::List, _) if !node.is_nested => {
                return Ok(Some(self.value(value, place)?.unwrap_or_else(empty)));
            }
            (Keyword::Set, _) if !node.is_nested => return self.value(value, place),
            (Keyword::Value, _) if value.is_null() && !node.is_json => {
                return self.omit(key, "is null, which says nothing in RDF", span).map(|()| None);
            }
            (Keyword::Language, Some(tag)) if node.is_value => {
                return Ok(self.language(tag, &value.span)?.then(|| tag.into()));
            }
            (Keyword::Index, Some(_)) => self.omit(key, "has no meaning in RDF", span)?,
            (Keyword::Language, _) if node.is_value => {}
            (Keyword::Language | Keyword::Direction, _) => self.drop(key, MEANINGLESS, span)?,
            // The processor knows whether these are well formed.
            (
                Keyword::Id | Keyword::Type | Keyword::Reverse | Keyword::Value | Keyword::Index,
                _,
            ) => {}
            _ => return self.drop(key, MEANINGLESS, span).map(|()| None),
        }
        self.opaque(value, place).map(Some)
    }

    fn types(
        &mut self,
        json: &Json<'_>,
        node: Node<'_>,
        place: Place<'_>,
    ) -> Result<Value, ReadError> {
        let mut types = Vec::new();
        for item in json.items() {
            self.charge(place)?;
            self.sink.expand(node.untyped.reach.saturating_sub(place.scope.reach))?;
            let Some(name) = item.as_str() else { return self.opaque(json, place) };
            let (name, is_iri) = self.identifier(name, Role::Type, node.untyped, &item.span)?;
            if is_iri || node.untyped.definition(&name).is_some_and(|it| it.context().is_some()) {
                types.push((*name).into());
            }
        }
        Ok(Value::Array(types))
    }

    /// The processor reads this map in the scope of its node, and ignores the containers in it.
    fn reverse(&mut self, member: &Member<'_>, place: Place<'_>) -> Result<Value, ReadError> {
        self.refuse_if_reversion_changes(&member.key, member, place)?;
        let mut object = Object::new();
        for member in member.value.members() {
            let is_plain = place.scope.definition(&member.key).is_none_or(|it| {
                matches!(it.container(), Container::None | Container::Set)
                    && it.typ() != Some(&Type::Json)
            });
            if !is_plain || place.scope.keyword(&member.key).is_some() {
                self.refuse(&member.key, "cannot be read under @reverse", &member.span)?;
            } else {
                self.property(member, Place { depth: place.depth + 1, ..place }, &mut object)?;
            }
        }
        Ok(object.into())
    }

    fn nest(
        &mut self,
        member: &Member<'_>,
        node: Node<'_>,
        place: Place<'_>,
    ) -> Result<Value, ReadError> {
        let mut nested = Vec::new();
        for item in member.value.items() {
            self.charge(place)?;
            if !item.is_object() {
                return self.opaque(&member.value, place);
            }
            let term = (place.scope, &*member.key);
            let scope = self.scoped(Rc::clone(place.scope), term, Cause::Property, &item.span)?;
            let place = Place { scope: &scope, depth: place.depth + 1, ..place };
            let mut object = Object::new();
            for member in item.members() {
                self.member(member, Node { is_nested: true, ..node }, place, &mut object)?;
            }
            nested.push(object.into());
        }
        Ok(Value::Array(nested))
    }
}
