//! What a document's contexts define, and what they cost to apply.
//!
//! This is a cautious summary, not context processing. An object's own context holds within that
//! object. Where a context is scoped to a type or a property, it is not worked out where it applies:
//! its terms are taken to have every trait that any of their definitions in reach gives them.

use foldhash::HashMap;
use oxiri::Iri;

use super::tree::Json;
use super::{has_keyword_form, keyword, span_of, supplied_context};
use crate::read::error::excerpt;
use crate::read::{ReadError, ReadErrorKind, Reader};
use crate::{Limit, LimitExceeded};

/// Copying one definition takes as long as copying this many bytes.
const DEFINITION_BYTES: usize = 192;

#[derive(Clone, Copy, Default)]
pub(super) struct Term {
    pub alias: Option<&'static str>,
    /// It is mapped to null, or to something that only looks like a keyword.
    pub ignored: bool,
    /// Its values are JSON literals.
    pub json: bool,
    /// Its strings are IRIs.
    pub coerced: bool,
    /// Its object is a map, whose keys are not properties.
    pub map: bool,
    /// The keys of that map are identifiers or types.
    pub keyed: bool,
    /// The keys of that map leave no trace.
    pub indexed: bool,
    /// Its values stand at the top of a graph of their own.
    pub graph: bool,
    /// How often the active context is copied when the term is used.
    pub copies: usize,
    /// The most bytes that it expands to.
    length: usize,
    /// One of its definitions holds only in places.
    is_scoped: bool,
}

/// The work of applying a context.
#[derive(Clone, Copy, Default)]
pub(super) struct Cost {
    /// What it adds to the active context.
    pub bytes: usize,
    /// How often the active context is copied.
    pub copies: usize,
}

pub(super) struct Contexts<'a> {
    reader: &'a Reader,
    text: &'a str,
    terms: HashMap<String, Term>,
    /// What each definition took the place of, latest last.
    replaced: Vec<(String, Option<Term>)>,
    /// The context being read holds only in places.
    in_scoped: bool,
    /// The supplied contexts that are being read, innermost last.
    open: Vec<String>,
    /// The most bytes that expansion adds to a string.
    pub reach: usize,
    /// How deep the parser recurses on the worst of them.
    pub depth: usize,
}

/// One context object, and the length of each term's chain of definitions.
struct Local<'j, 't> {
    definitions: HashMap<&'j str, &'j Json<'t>>,
    chains: HashMap<&'j str, usize>,
    cost: Cost,
}

impl<'a> Contexts<'a> {
    pub fn new(reader: &'a Reader, text: &'a str) -> Self {
        let reach = reader.base().map_or(0, str::len);
        let (terms, replaced, open) = Default::default();
        Self { reader, text, terms, replaced, in_scoped: false, open, reach, depth: 0 }
    }

    /// A point to [`rewind`](Self::rewind) to.
    pub fn mark(&self) -> usize {
        self.replaced.len()
    }

    /// Takes back the definitions since the mark.
    pub fn rewind(&mut self, mark: usize) {
        while self.replaced.len() > mark
            && let Some((name, earlier)) = self.replaced.pop()
        {
            match earlier {
                Some(term) => self.terms.insert(name, term),
                None => self.terms.remove(&name),
            };
        }
    }

    pub fn term(&self, name: &str) -> Term {
        self.terms.get(name).copied().unwrap_or_default()
    }

    /// The keyword that a key is, or stands for.
    pub fn keyword(&self, key: &str) -> Option<&'static str> {
        keyword(key).or_else(|| self.term(key).alias)
    }

    /// Whether expansion turns a name into nothing.
    pub fn ignores(&self, name: &str) -> bool {
        self.term(name).ignored || has_keyword_form(name) && keyword(name).is_none()
    }

    pub fn may_map(&self, key: &str) -> bool {
        key.contains(':') || self.terms.contains_key(key) || self.terms.contains_key("@vocab")
    }

    /// Takes in the value of an `@context`, which is reached by `depth` others or definitions.
    pub fn add(&mut self, context: &Json<'_>, depth: usize) -> Result<Cost, ReadError> {
        self.descend(depth)?;
        let mut total = Cost::default();
        let was_scoped = self.in_scoped;
        self.in_scoped |= context.items().iter().any(|item| item.get("@propagate").is_some());
        for item in context.items() {
            let cost = match item {
                Json::String(url) => self.add_remote(url, depth)?,
                _ => self.add_local(item, depth)?,
            };
            total =
                Cost { bytes: total.bytes + cost.bytes, copies: total.copies + cost.copies + 1 };
        }
        self.in_scoped = was_scoped;
        Ok(total)
    }

    fn descend(&mut self, depth: usize) -> Result<(), LimitExceeded> {
        self.depth = self.depth.max(depth);
        self.reader.limits.check(Limit::Nesting, depth)
    }

    fn add_remote(&mut self, reference: &str, depth: usize) -> Result<Cost, ReadError> {
        let base = self.open.last().map(String::as_str).or(self.reader.base());
        let resolved = base.and_then(|base| Iri::parse(base).ok()?.resolve(reference).ok());
        let url = resolved.map_or_else(|| reference.to_owned(), Iri::into_inner);
        if self.open.contains(&url) {
            return Ok(Cost::default());
        }
        let Some(text) = supplied_context(&self.reader.contexts, &url) else {
            let error = ReadError::from(ReadErrorKind::RemoteContext(excerpt(&url)));
            return Err(error.at(self.text, span_of(reference, self.text)));
        };
        let document = Json::parse(text, &self.reader.limits).map_err(|error| {
            ReadError::syntax(
                crate::Syntax::JsonLd,
                format_args!("in the context <{url}>, {error}"),
            )
        })?;
        self.open.push(url);
        let cost = self.add(document.get("@context").unwrap_or(&Json::Null), depth + 1);
        self.open.pop();
        cost
    }

    fn add_local(&mut self, context: &Json<'_>, depth: usize) -> Result<Cost, ReadError> {
        let cost = match context.get("@import").and_then(Json::as_str) {
            Some(url) => self.add_remote(url, depth)?,
            None => Cost::default(),
        };
        let definitions = context.members().iter().map(|(name, value)| (&**name, value)).collect();
        let mut local = Local { definitions, chains: HashMap::default(), cost };
        let names = context.members().iter().map(|(name, _)| &**name);
        for name in ["@base", "@vocab"].into_iter().chain(names) {
            self.define(name, &mut local, depth)?;
        }
        Ok(local.cost)
    }

    /// Defines a term after those that it uses, and gives the length of that chain.
    fn define(
        &mut self,
        name: &str,
        local: &mut Local<'_, '_>,
        depth: usize,
    ) -> Result<usize, ReadError> {
        let Some((&name, &definition)) = local.definitions.get_key_value(name) else {
            return Ok(0);
        };
        if let Some(&chain) = local.chains.get(name) {
            return Ok(chain);
        }
        self.descend(depth)?;
        // The parser reports a cycle; here it only has to end.
        local.chains.insert(name, 0);
        let fields =
            ["@id", "@reverse", "@type", "@index", "@language"].map(|key| definition.get(key));
        let values = fields.into_iter().flatten().chain([definition]).filter_map(Json::as_str);
        let (mut chain, mut length) = (0, 0);
        for value in values.chain([name]) {
            for used in [value, prefix_of(value)] {
                chain = chain.max(self.define(used, local, depth + 1)?);
            }
            length = length.max(self.expanded_length(value));
        }
        let was_scoped = std::mem::replace(&mut self.in_scoped, true);
        let scoped = definition.get("@context").map(|inner| self.add(inner, depth + 1));
        self.in_scoped = was_scoped;
        let scoped = scoped.transpose()?.unwrap_or_default();
        self.descend(depth + chain)?;
        local.chains.insert(name, chain + 1);
        local.cost.bytes += DEFINITION_BYTES + 2 * length + scoped.bytes;
        local.cost.copies += scoped.copies;
        self.record(name, definition, length, scoped.copies);
        Ok(chain + 1)
    }

    fn expanded_length(&self, value: &str) -> usize {
        let length = |name| self.term(name).length;
        let added = match value.split_once(':') {
            _ if has_keyword_form(value) => 0,
            Some((_, rest)) if rest.starts_with("//") => 0,
            Some((prefix, _)) if self.terms.contains_key(prefix) || Iri::parse(value).is_ok() => {
                length(prefix)
            }
            _ => length("@vocab").max(length("@base")),
        };
        (value.len() + added).max(length(value))
    }

    fn record(&mut self, name: &str, definition: &Json<'_>, length: usize, copies: usize) {
        let target = definition.get("@id").or(definition.get("@reverse")).unwrap_or(definition);
        let kind = definition.get("@type").and_then(Json::as_str);
        let containers = definition.get("@container").map_or(&[][..], Json::items);
        let holds = |container| containers.iter().any(|own| own.as_str() == Some(container));
        let mut term = self.term(name);
        term.is_scoped |= self.in_scoped;
        if !term.is_scoped {
            term = Term { copies: term.copies, length: term.length, ..Term::default() };
        }
        if !has_keyword_form(name) {
            term.alias = target.as_str().and_then(|id| self.keyword(id)).or(term.alias);
            term.ignored |=
                matches!(target, Json::Null) || target.as_str().is_some_and(|id| self.ignores(id));
        }
        term.json |= kind == Some("@json");
        term.coerced |= matches!(kind, Some("@id" | "@vocab")) || holds("@type");
        term.keyed |= holds("@id") || holds("@type");
        term.map |= term.keyed || holds("@index") || holds("@language");
        term.indexed |= holds("@index") && definition.get("@index").is_none();
        term.graph |= holds("@graph");
        term.copies = term.copies.max(copies);
        term.length = term.length.max(length);
        self.reach = self.reach.max(length);
        self.replaced.push((name.to_owned(), self.terms.insert(name.to_owned(), term)));
    }
}

fn prefix_of(name: &str) -> &str {
    name.split_once(':').map_or(name, |(prefix, _)| prefix)
}
