//! A look over a document before it is expanded. It follows the active context from value to value,
//! reports what JSON-LD would drop without a word, and charges for the processor's work. It gives
//! back the document in the processor's form, less what states nothing.

mod keywords;
mod names;
mod properties;

use std::ops::Range;
use std::rc::Rc;

use json_ld_core::Type;
use json_ld_syntax::{Keyword, Object, Value};

use super::inline::Inliner;
use super::processor::{self, Expanded};
use super::scope::{Cause, Scope, Scopes};
use super::tree::{Json, Kind, Member, Tree};
use super::{compact_iri, quoted};
use crate::read::{ReadError, Sink, Strictness};
use keywords::Node;
use names::Role;

/// Expanding a value takes as long as copying this many bytes.
const VALUE_BYTES: usize = 192;
/// And as this many more for each object around it, which may copy or hash it.
const LEVEL_BYTES: usize = 32;
const FLOATING: &str = "belongs to no property";

/// What is handed on for a value; `None` where it is left out.
type Surveyed = Result<Option<Value>, ReadError>;

/// Where a value stands.
#[derive(Clone, Copy)]
struct Place<'p> {
    scope: &'p Rc<Scope>,
    /// The property that it is a value of, as the processor gets it and as it was written.
    property: Option<(&'p str, &'p Member<'p>)>,
    /// It is at the top of a graph, where only a node says anything.
    floats: bool,
    /// It is a value of an index, identifier or type map.
    in_map: bool,
    /// The objects around it.
    depth: usize,
}

impl<'p> Place<'p> {
    fn top(scope: &'p Rc<Scope>, depth: usize) -> Self {
        Self { scope, property: None, floats: true, in_map: false, depth }
    }
}

pub(super) struct Survey<'a, 'r> {
    pub sink: &'a mut Sink<'r>,
    scopes: Scopes<'a>,
    text: &'a str,
    depth: usize,
    /// No more than the number of statements so far.
    statements: usize,
    /// The error of the processor whose place is wanted.
    sought: Option<&'a ReadError>,
}

impl<'a, 'r> Survey<'a, 'r> {
    pub fn new(tree: &'a Tree<'a>, text: &'a str, sink: &'a mut Sink<'r>) -> Self {
        let scopes = Scopes::new(Inliner::new(sink.reader, &tree.root), text);
        Self { sink, scopes, text, depth: tree.depth, statements: 0, sought: None }
    }

    /// Makes the survey end at the innermost object that has this error.
    pub fn seeking(self, error: &'a ReadError) -> Self {
        Self { sought: Some(error), ..self }
    }

    /// The scope after a value's own `@context`, if it has one.
    pub fn own_scope(
        &mut self,
        json: &Json<'_>,
        outer: &Rc<Scope>,
    ) -> Result<Rc<Scope>, ReadError> {
        match json.get("@context") {
            Some(context) => self.scopes.embedded(outer, context, self.sink),
            None => Ok(Rc::clone(outer)),
        }
    }

    /// Surveys a value at the top of the default graph, and gives the scope to expand it in. Its
    /// own context is not processed a second time, unless it ends at this node.
    pub fn top(
        &mut self,
        json: &Json<'_>,
        outer: &Rc<Scope>,
    ) -> Result<(Option<Value>, Rc<Scope>), ReadError> {
        let scope = self.own_scope(json, outer)?;
        if json.is_object() && !scope.reverts() {
            let node =
                self.members(json, Rc::clone(&scope), Object::new(), Place::top(&scope, 0))?;
            return Ok((node, scope));
        }
        Ok((self.value(json, Place::top(outer, 0))?, Rc::clone(outer)))
    }

    pub fn expand(&mut self, document: &Value, scope: &Scope) -> Result<Expanded, ReadError> {
        self.sink.expand(scope.bytes + scope.reach)?;
        let depth = self.depth + self.scopes.depth + 1;
        processor::expand(document, &scope.context, &self.scopes.inliner.remote, depth)
    }

    fn value(&mut self, json: &Json<'_>, place: Place<'_>) -> Surveyed {
        self.charge(place)?;
        match (&json.kind, place.property) {
            (Kind::Array(items), _) => {
                let items = items.iter().filter_map(|item| self.value(item, place).transpose());
                Ok(Some(Value::Array(items.collect::<Result<_, _>>()?)))
            }
            (Kind::Object(_), _) => self.object(json, place),
            (Kind::Null, Some((_, Member { key, span, .. }))) => {
                self.omit(key, "has a null value, which says nothing in RDF", span).map(|()| None)
            }
            (_, Some((property, _))) if !place.floats => self.scalar(json, property, place.scope),
            _ => self.drop(json.as_str().unwrap_or("a value"), FLOATING, &json.span).map(|()| None),
        }
    }

    fn scalar(&mut self, json: &Json<'_>, property: &str, outer: &Rc<Scope>) -> Surveyed {
        self.count()?;
        let scope = self.scoped(outer.clone(), (outer, property), Cause::Property, &json.span)?;
        self.sink.expand(scope.reach.saturating_sub(outer.reach))?;
        let definition = scope.definition(property);
        let role = match (json.as_str(), definition.and_then(|it| it.typ())) {
            (Some(name), Some(Type::Id)) => Some((name, Role::Id)),
            (Some(name), Some(Type::Vocab)) => Some((name, Role::Type)),
            (Some(_), None | Some(Type::None)) => {
                self.string(definition, &scope, &json.span)?;
                None
            }
            _ => None,
        };
        let Some((name, role)) = role else { return Ok(Some(json.to_value())) };
        let (name, is_read) = self.identifier(name, role, &scope, &json.span)?;
        Ok(is_read.then(|| (*name).into()))
    }

    /// Applies the contexts that hold within an object, as steps 7 to 9 of expansion do.
    fn object(&mut self, json: &Json<'_>, place: Place<'_>) -> Surveyed {
        let has = |keyword| json.members().iter().any(|it| place.scope.keyword(&it.key) == keyword);
        // The processor copies these members before it knows what they are within the object.
        for Member { key, value, .. } in json.members() {
            if matches!(place.scope.keyword(key), Some(Keyword::Id | Keyword::Value)) {
                self.sink.expand(value.span.len())?;
            }
        }
        let mut scope = Rc::clone(place.scope);
        let keeps_scope = || {
            place.in_map
                || has(Some(Keyword::Value))
                || json.members().len() == 1 && has(Some(Keyword::Id))
        };
        if scope.reverts() && !keeps_scope() {
            scope = self.scopes.reverted(&scope, self.sink)?;
        }
        if let Some((property, _)) = place.property {
            scope = self.scoped(scope, (place.scope, property), Cause::Property, &json.span)?;
        }
        let mut object = Object::new();
        if let Some(context) = json.get("@context") {
            scope = self.scopes.embedded(&scope, context, self.sink)?;
            self.sink.expand(scope.work)?;
            object.push("@context".into(), scope.source.clone());
        }
        self.members(json, scope, object, place)
    }

    /// Adds the members of an object, other than its context, to `object`.
    fn members(
        &mut self,
        json: &Json<'_>,
        untyped: Rc<Scope>,
        mut object: Object,
        place: Place<'_>,
    ) -> Surveyed {
        let scope = self.typed(json, &untyped)?;
        let inner = Place { scope: &scope, in_map: false, depth: place.depth + 1, ..place };
        let node = Node::new(json, &untyped, &scope);
        let mut is_kept = true;
        for member in json.members().iter().filter(|member| member.key != "@context") {
            is_kept &= self.member(member, node, inner, &mut object)?;
        }
        if !is_kept {
            return Ok(None);
        }
        if let (true, Some((_, member)), true) = (place.floats, place.property, node.is_reference) {
            let why = "is a graph, and a node with nothing but an @id says nothing in it";
            return self.drop(&member.key, why, &json.span).map(|()| None);
        }
        if place.property.is_some() && !node.is_set {
            self.count()?;
        }
        // The processor holds the nodes of a graph in a set, where two blank nodes that are alike
        // would become one. An index keeps them apart, and has no meaning in RDF. It also stands in
        // for members that were left out, since an @id alone is read in another scope.
        if place.floats || object.len() < json.members().len() {
            object.push("@index".into(), json.span.start.to_string().into());
        }
        let object = Value::Object(object);
        if let Some(sought) = self.sought {
            let key = place.property.map_or("@graph", |(key, _)| key);
            let alone = self.expand(&processor::object(key, object.clone()), place.scope);
            if let Some(error) = alone.err().filter(|it| it == sought || it.limit().is_some()) {
                return Err(error.at(self.text, json.span.clone()));
            }
        }
        Ok(Some(object))
    }

    /// Applies the scoped contexts of an object's types, in the order of step 11.
    fn typed(&mut self, json: &Json<'_>, untyped: &Rc<Scope>) -> Result<Rc<Scope>, ReadError> {
        let mut types = Vec::new();
        for Member { key, value, .. } in json.members() {
            if untyped.keyword(key) == Some(Keyword::Type) {
                let names = value.items().iter().filter_map(Json::as_str);
                types.extend(names.map(|it| (key, compact_iri::in_document(it, &untyped.context))));
            }
        }
        types.sort();
        types.iter().try_fold(Rc::clone(untyped), |scope, (_, name)| {
            self.scoped(scope, (untyped, name), Cause::Type, &json.span)
        })
    }

    fn scoped(
        &mut self,
        outer: Rc<Scope>,
        term: (&Rc<Scope>, &str),
        cause: Cause,
        span: &Range<usize>,
    ) -> Result<Rc<Scope>, ReadError> {
        let scope = self.scopes.scoped(outer, term, cause, self.sink);
        scope.map_err(|error| error.at(self.text, span.clone()))
    }

    /// Copies JSON that is not read as JSON-LD.
    fn opaque(&mut self, json: &Json<'_>, place: Place<'_>) -> Result<Value, ReadError> {
        let mut values = 0;
        json.walk(&mut |_| values += 1);
        self.sink.expand(values * (VALUE_BYTES / 2 + place.depth * LEVEL_BYTES))?;
        Ok(json.to_value())
    }

    fn charge(&mut self, place: Place<'_>) -> Result<(), ReadError> {
        // An IRI is hashed again for each graph around it.
        let bytes = VALUE_BYTES + place.scope.reach + place.depth * LEVEL_BYTES;
        let key = place.property.map_or(0, |(key, _)| key.len());
        Ok(self.sink.expand(bytes + key + place.scope.reach / 64 * place.depth * 8)?)
    }

    /// Counts a statement, so that a message with too many is refused before it is expanded.
    fn count(&mut self) -> Result<(), ReadError> {
        self.statements += 1;
        Ok(self.sink.reader.limits.check(self.sink.reader.triples, self.statements)?)
    }

    /// Reports a statement that will be lost.
    fn drop(&mut self, name: &str, why: &str, span: &Range<usize>) -> Result<(), ReadError> {
        let reason = format_args!("{} {why}", quoted(name));
        self.sink.findings.dropped(reason, Strictness::Statements, span.clone())
    }

    /// Reports a key that states nothing.
    fn omit(&mut self, name: &str, why: &str, span: &Range<usize>) -> Result<(), ReadError> {
        let reason = format_args!("{} {why}", quoted(name));
        self.sink.findings.dropped(reason, Strictness::Keys, span.clone())
    }

    /// Refuses a member that processors read in different scopes, where that makes a difference.
    fn refuse_if_reversion_changes(
        &mut self,
        term: &str,
        member: &Member<'_>,
        place: Place<'_>,
    ) -> Result<(), ReadError> {
        if place.scope.reverts() {
            self.sink.expand(place.scope.bytes + member.value.span.len())?;
        }
        if place.scope.reversion_changes(term, &member.value) {
            let why = "cannot be read where the scoped context of a type changes what is in it";
            self.refuse(&member.key, why, &member.span)?;
        }
        Ok(())
    }

    /// Reports what the processor would misread.
    fn refuse(&mut self, name: &str, why: &str, span: &Range<usize>) -> Result<(), ReadError> {
        let error = super::invalid(format_args!("{} {why}", quoted(name)));
        self.sink.findings.fault(error, span.clone())
    }
}
