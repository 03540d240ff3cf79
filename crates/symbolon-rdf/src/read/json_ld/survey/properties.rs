//! The members of an object whose keys are properties, and the maps that they can hold.

use std::borrow::Cow;
use std::rc::Rc;

use json_ld_core::{ContainerKind, Type};
use json_ld_syntax::{Keyword, Object, Value};

use super::names::Role;
use super::{Cause, Json, Member, Place, Survey};
use crate::read::ReadError;
use crate::read::json_ld::processor::{self, Definition, Term};

impl Survey<'_, '_> {
    /// Adds a property to `object`, unless it states nothing.
    pub(super) fn property(
        &mut self,
        member: &Member<'_>,
        place: Place<'_>,
        object: &mut Object,
    ) -> Result<(), ReadError> {
        self.sink.expand(place.scope.reach)?;
        let Some(key) = self.predicate(&member.key, place.scope, &member.span)? else {
            return Ok(());
        };
        let definition = place.scope.definition(&key);
        let holds = |kind| definition.is_some_and(|it| it.container().contains(kind));
        let floats = holds(ContainerKind::Graph);
        let place = Place { property: Some((&key, member)), floats, ..place };
        let is_map = [ContainerKind::Index, ContainerKind::Id, ContainerKind::Type].map(holds);
        let json = &member.value;
        let value = match definition {
            Some(it) if it.typ() == Some(&Type::Json) => Some(self.opaque(json, place)?),
            Some(it) if json.is_object() && holds(ContainerKind::Language) => {
                Some(self.language_map(json, it, place)?)
            }
            Some(it) if json.is_object() && is_map.contains(&true) => {
                Some(self.map(json, it, place)?)
            }
            _ => self.value(json, place)?,
        };
        if let Some(value) = value {
            object.push((*key).into(), value);
        }
        Ok(())
    }

    fn language_map(
        &mut self,
        map: &Json<'_>,
        definition: Definition<'_>,
        place: Place<'_>,
    ) -> Result<Value, ReadError> {
        self.direction(Some(definition), place.scope, &map.span)?;
        for Member { key, span, value } in map.members() {
            // The tag is expanded again for each of its strings.
            self.sink
                .expand((key.len() + place.scope.reach).saturating_mul(value.items().len()))?;
            if place.scope.keyword(key) != Some(Keyword::None) {
                self.language(key, span)?;
            }
            if value.items().iter().any(Json::is_null) {
                self.omit(key, "has a null value, which says nothing in RDF", span)?;
            }
        }
        self.opaque(map, place)
    }

    /// Surveys an index, identifier or type map.
    fn map(
        &mut self,
        map: &Json<'_>,
        definition: Definition<'_>,
        place: Place<'_>,
    ) -> Result<Value, ReadError> {
        let holds = |kind| definition.container().contains(kind);
        if let (true, Some((key, member))) = (holds(ContainerKind::Id), place.property) {
            // The standard reverts the scope here, and jsonld.js does not. Either way, the term's
            // container has been read, so its definition matters only for what it does to values.
            let matters = definition.context().is_some() || definition.typ().is_some();
            self.refuse_if_reversion_changes(if matters { key } else { "" }, member, place)?;
        }
        let outer = match holds(ContainerKind::Index) {
            true => Rc::clone(place.scope),
            false => self.scopes.reverted(place.scope, self.sink)?,
        };
        let mut object = Object::new();
        for member in map.members() {
            let key = self.map_key(member, definition, place)?;
            // Each value gets a copy of the key, and of the property that the key is a value of.
            let mut values = 0;
            member.value.walk(&mut |_| values += 1);
            let index = definition.index().map_or(0, |index| index.as_str().len());
            self.sink.expand((key.len() + index).saturating_mul(values))?;
            let scope = match holds(ContainerKind::Type) {
                true => self.scoped(outer.clone(), (&outer, &key), Cause::TypeMap, &member.span)?,
                false => Rc::clone(&outer),
            };
            // The standard lets this context reach inner nodes, and jsonld.js and PyLD do not.
            if !Rc::ptr_eq(&scope, &outer) && has_inner_nodes(&member.value) {
                let why =
                    "has a scoped context, which cannot be read in a type map of nested nodes";
                self.refuse(&member.key, why, &member.span)?;
            }
            let place = Place { scope: &scope, in_map: true, depth: place.depth + 1, ..place };
            if let Some(value) = self.value(&member.value, place)? {
                object.push((*key).into(), value);
            }
        }
        Ok(object.into())
    }

    /// Checks what a key of a map says of its values, and gives it as the processor gets it.
    fn map_key<'m>(
        &mut self,
        member: &'m Member<'_>,
        definition: Definition<'_>,
        place: Place<'_>,
    ) -> Result<Cow<'m, str>, ReadError> {
        let (Member { key, span, value }, scope) = (member, place.scope);
        let holds = |kind| definition.container().contains(kind);
        let index = definition.index().map(|index| index.as_str());
        if scope.keyword(key) == Some(Keyword::None) {
            return Ok((**key).into());
        }
        if holds(ContainerKind::Index) && index.is_none() {
            return self
                .omit(key, "is an index, which has no meaning in RDF", span)
                .map(|()| (**key).into());
        }
        let has = |item: &Json<'_>, keyword| {
            item.members().iter().any(|member| scope.keyword(&member.key) == Some(keyword))
        };
        // A value that is wrapped in a graph keeps its @id, and the key names the graph.
        let takes_key = |item: &Json<'_>| match holds(ContainerKind::Graph) {
            true => index.is_some() || !(has(item, Keyword::Graph) && has(item, Keyword::Id)),
            false if holds(ContainerKind::Id) && has(item, Keyword::Id) => false,
            false if item.is_object() => !has(item, Keyword::Value) && !has(item, Keyword::List),
            false => item.is_null() || item.as_str().is_some() && !holds(ContainerKind::Id),
        };
        if processor::expand_iri(&scope.context, key, false, true) == Term::Null {
            self.drop(key, "is a key that the context maps to null", span)?;
        } else if !value.items().iter().all(takes_key) {
            self.omit(key, "is a key of a map that its value has no place for", span)?;
        }
        let role = match index {
            None if holds(ContainerKind::Id) => Role::Id,
            None => Role::TypeKey,
            Some(index) => {
                if self.predicate(index, scope, span)?.is_none() {
                    self.drop(key, "has an index property that is no IRI", span)?;
                }
                match scope.definition(index).and_then(|it| it.typ()) {
                    Some(Type::Id) => Role::Id,
                    Some(Type::Vocab) => Role::Type,
                    _ => return Ok((**key).into()),
                }
            }
        };
        Ok(self.identifier(key, role, scope, span)?.0)
    }
}

/// Whether one of these nodes holds an object that is more than a value or a reference.
fn has_inner_nodes(nodes: &Json<'_>) -> bool {
    let mut found = false;
    let members = nodes.items().iter().flat_map(Json::members);
    for member in members.filter(|member| member.key != "@context") {
        member.value.walk(&mut |json| {
            found |= json.members().iter().any(|member| !member.key.starts_with('@'));
        });
    }
    found
}
