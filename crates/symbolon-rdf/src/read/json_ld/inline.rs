//! Turns the value of an `@context` into one local context, with its remote contexts written out.
//!
//! The processor is not left to load them: after a remote context it ignores `@base` and skips a
//! second mention, and it takes the same protected term from two URLs for a redefinition.

use std::cell::OnceCell;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use json_ld_syntax::{Object, Value, is_keyword, is_keyword_like};
use oxiri::Iri;

use super::processor::RemoteContexts;
use super::tree::{Json, Kind, Member, Tree};
use super::{compact_iri, invalid, quoted};
use crate::Limit;
use crate::read::error::excerpt;
use crate::read::{ReadError, ReadErrorKind, Reader, Sink};

/// The keywords that a context may have as keys.
const SETTINGS: [&str; 8] =
    ["@base", "@direction", "@language", "@propagate", "@protected", "@type", "@version", "@vocab"];
/// Looking at one definition takes as long as copying this many bytes.
const VISIT_BYTES: usize = 48;

pub(super) struct Inliner<'a> {
    reader: &'a Reader,
    document: &'a Json<'a>,
    supplied: OnceCell<Rc<Supplied<'a>>>,
    /// The remote contexts that are being written out, innermost last.
    open: Vec<String>,
    /// Those of them that one of their own terms refers to, so that they have to stay remote.
    recursive: HashSet<String>,
    pub remote: RemoteContexts,
}

/// The contexts that the reader was given.
struct Supplied<'a> {
    trees: HashMap<&'a str, Result<Tree<'a>, ReadError>>,
    /// Their terms that nothing mentions. Leaving these out saves most of the work, since the
    /// processor copies every definition each time that it applies a scoped context.
    unused: HashSet<String>,
}

#[derive(Clone, Copy, Default)]
struct Place {
    depth: usize,
    /// It is within a term's definition, and so many remote contexts were open there.
    scoped_at: Option<usize>,
}

impl<'a> Inliner<'a> {
    pub fn new(reader: &'a Reader, document: &'a Json<'a>) -> Self {
        let (supplied, open, recursive, remote) = Default::default();
        Self { reader, document, supplied, open, recursive, remote }
    }

    pub fn inline(&mut self, context: &Json<'_>, sink: &mut Sink<'_>) -> Result<Value, ReadError> {
        self.open.clear();
        self.context(context, Place::default(), sink)
    }

    fn context(
        &mut self,
        context: &Json<'_>,
        place: Place,
        sink: &mut Sink<'_>,
    ) -> Result<Value, ReadError> {
        let entries = match <[Value; 1]>::try_from(self.entries(context, place, sink)?) {
            Ok([only]) => return Ok(only),
            Err(entries) => entries,
        };
        // The standard ignores it there, and other processors do not.
        let mut flags = entries.iter().filter_map(|it| it.as_object()?.get("@propagate").next());
        if flags.any(|flag| place.scoped_at.is_some() || flag.as_boolean() != Some(true)) {
            return Err(invalid("@propagate cannot be read in one of several contexts"));
        }
        Ok(Value::Array(entries))
    }

    fn entries(
        &mut self,
        context: &Json<'_>,
        place: Place,
        sink: &mut Sink<'_>,
    ) -> Result<Vec<Value>, ReadError> {
        let place = Place { depth: place.depth + 1, ..place };
        self.reader.limits.check(Limit::Nesting, place.depth)?;
        let mut entries = Vec::new();
        for item in context.items() {
            sink.expand(VISIT_BYTES)?;
            match &item.kind {
                Kind::String(reference) => entries.extend(self.reference(reference, place, sink)?),
                Kind::Object(_) => entries.push(self.definitions(item, place, sink)?.into()),
                Kind::Null => entries.push(Value::Null),
                _ => return Err(invalid("a context is an object, a URL or null")),
            }
        }
        Ok(entries)
    }

    fn reference(
        &mut self,
        reference: &str,
        place: Place,
        sink: &mut Sink<'_>,
    ) -> Result<Vec<Value>, ReadError> {
        let (url, supplied) = (self.resolve(reference, sink)?, self.supplied());
        if let Some(position) = self.open.iter().position(|open| *open == url) {
            if place.scoped_at.is_none_or(|open| position >= open) {
                return Err(invalid(format_args!("the context <{url}> includes itself")));
            }
            self.recursive.insert(url.clone());
            return Ok(vec![url.into()]);
        }
        let context = supplied.context(&url)?;
        self.open.push(url.clone());
        let mut entries = self.entries(context, place, sink)?;
        self.open.pop();
        for entry in entries.iter_mut().filter_map(Value::as_object_mut) {
            // A remote context cannot set the base.
            entry.remove("@base").for_each(drop);
        }
        if self.recursive.remove(&url) {
            self.remote.0.insert(url, Value::Array(entries.clone()));
        }
        Ok(entries)
    }

    fn definitions(
        &mut self,
        context: &Json<'_>,
        place: Place,
        sink: &mut Sink<'_>,
    ) -> Result<Object, ReadError> {
        let mut definitions = match context.get("@import") {
            Some(reference) => self.import(reference, place, sink)?,
            None => Object::new(),
        };
        let supplied = (!self.open.is_empty()).then(|| self.supplied());
        let mut own = Object::new();
        for Member { key, value, .. } in context.members() {
            sink.expand(VISIT_BYTES + key.len())?;
            let key = &**key;
            let target = value.get("@id").or(value.get("@reverse")).unwrap_or(value).as_str();
            let is_prefix = target.is_some_and(|iri| {
                iri.ends_with([':', '/', '?', '#', '[', ']', '@']) || value.get("@prefix").is_some()
            });
            let is_unused = supplied.as_ref().is_some_and(|it| it.unused.contains(key));
            if SETTINGS.contains(&key) {
                own.push(key.into(), if key == "@vocab" { name(value) } else { value.to_value() });
            } else if is_keyword(key) && key != "@import" {
                return Err(invalid(format_args!("the keyword {key} cannot be redefined")));
            } else if !is_keyword_like(key)
                // The standard ignores a term for what only looks like a keyword.
                && !target.is_some_and(|iri| is_keyword_like(iri) && !is_keyword(iri))
                && (is_prefix || !is_unused)
            {
                sink.expand(value.span.len())?;
                let definition = self.definition(key, value, place, sink)?;
                if let Some(alias) = compact_iri::prefix_alias(key).filter(|_| is_prefix) {
                    // A copy of a scoped context would double the work at each level.
                    let mut twin = definition.clone();
                    twin.as_object_mut()
                        .into_iter()
                        .for_each(|it| it.remove("@context").for_each(drop));
                    own.push(alias.into(), twin);
                }
                own.push((*compact_iri::in_context(key)).into(), definition);
            }
        }
        for imported in std::mem::take(&mut definitions) {
            if !own.contains_key(&imported.key) {
                own.push_entry(imported);
            }
        }
        Ok(own)
    }

    fn import(
        &mut self,
        reference: &Json<'_>,
        place: Place,
        sink: &mut Sink<'_>,
    ) -> Result<Object, ReadError> {
        let reference = reference.as_str().ok_or_else(|| invalid("@import takes a URL"))?;
        let (url, supplied) = (self.resolve(reference, sink)?, self.supplied());
        let context = supplied.context(&url)?;
        if !context.is_object() || context.get("@import").is_some() {
            return Err(invalid("an imported context is one object, with no @import of its own"));
        }
        self.open.push(url);
        let definitions = self.definitions(context, place, sink);
        self.open.pop();
        definitions
    }

    fn definition(
        &mut self,
        term: &str,
        definition: &Json<'_>,
        place: Place,
        sink: &mut Sink<'_>,
    ) -> Result<Value, ReadError> {
        if !definition.is_object() {
            return Ok(name(definition));
        }
        let mut expanded = Object::new();
        for Member { key, value, .. } in definition.members() {
            let value = match &**key {
                // The processor would ignore these.
                "@context" | "@index" if definition.get("@reverse").is_some() => {
                    let term = quoted(term);
                    return Err(invalid(format_args!(
                        "{key} cannot be read in the reverse property {term}"
                    )));
                }
                // It would panic on this, which has no effect.
                "@prefix" if definition.get("@id").is_some_and(Json::is_null) => continue,
                "@context" => {
                    self.context(value, Place { scoped_at: Some(self.open.len()), ..place }, sink)?
                }
                "@id" | "@reverse" | "@type" | "@index" => name(value),
                _ => value.to_value(),
            };
            expanded.push((**key).into(), value);
        }
        Ok(expanded.into())
    }

    fn resolve(&self, reference: &str, sink: &mut Sink<'_>) -> Result<String, ReadError> {
        let base = self.open.last().map(String::as_str).or(self.reader.base());
        sink.expand(reference.len() + base.map_or(0, str::len))?;
        let resolved = base.and_then(|base| Iri::parse(base).ok()?.resolve(reference).ok());
        Ok(resolved.map_or_else(|| reference.to_owned(), Iri::into_inner))
    }

    fn supplied(&self) -> Rc<Supplied<'a>> {
        Rc::clone(self.supplied.get_or_init(|| Rc::new(Supplied::new(self.reader, self.document))))
    }
}

/// A value that may be a compact IRI.
fn name(json: &Json<'_>) -> Value {
    json.as_str().map_or_else(|| json.to_value(), |name| (*compact_iri::in_context(name)).into())
}

impl<'a> Supplied<'a> {
    fn new(reader: &'a Reader, document: &Json<'_>) -> Self {
        let trees: HashMap<_, _> = (reader.contexts.iter())
            .map(|(url, json)| (url.as_str(), Tree::parse(json, &reader.limits)))
            .collect();
        let roots = || trees.values().flatten().map(|tree| &tree.root);
        let mut unused = HashSet::default();
        for root in roots() {
            root.walk(&mut |json| {
                unused.extend(json.members().iter().map(|it| it.key.to_string()))
            });
        }
        let mut mention = |name: &str, is_whole: bool| {
            if is_whole {
                unused.remove(name);
            }
            if let Some((prefix, _)) = name.split_once(':') {
                unused.remove(prefix);
            }
        };
        // A key of a supplied context defines a term, and mentions only its prefix.
        for (root, keys_mention) in roots().map(|root| (root, false)).chain([(document, true)]) {
            root.walk(&mut |json| {
                json.as_str().into_iter().for_each(|name| mention(name, true));
                json.members().iter().for_each(|member| mention(&member.key, keys_mention));
            });
        }
        Self { trees, unused }
    }

    /// The context that was supplied for a URL, with or without a final `/` or `#`.
    fn context(&self, url: &str) -> Result<&Json<'a>, ReadError> {
        let bare = url.strip_suffix(['/', '#']).unwrap_or(url);
        let others = ["", "/", "#"].map(|end| format!("{bare}{end}"));
        match self.trees.get(url).or_else(|| others.iter().find_map(|url| self.trees.get(&**url))) {
            Some(Ok(tree)) => (tree.root.get("@context"))
                .ok_or_else(|| invalid(format_args!("the document <{url}> has no @context"))),
            Some(Err(error)) => Err(invalid(format_args!("in the context <{url}>, {error}"))),
            None => Err(ReadErrorKind::RemoteContext(excerpt(url)).into()),
        }
    }
}
