//! What `$ref` refers to, within one document.

use foldhash::HashMap;
use oxiri::Iri;
use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::{SchemaError, unusable};

/// The base of a document that names none. Nothing is there to be fetched.
const DEFAULT_BASE: &str = "https://schema.invalid/root.json";
/// The keywords whose values are instances, in which `$id` is a member like any other.
const DATA: [&str; 5] = ["const", "default", "enum", "example", "examples"];
/// The keywords whose values are schemas by any name, a keyword's too.
const BY_NAME: [&str; 5] =
    ["$defs", "definitions", "dependentSchemas", "patternProperties", "properties"];

pub(super) type Base = Iri<String>;

pub(super) struct References<'a> {
    document: &'a Value,
    base: Base,
    /// The schemas that have an `$id` or an `$anchor`, each with the base outside it. A large
    /// document is searched for them only if a reference needs that.
    named: Option<HashMap<String, (&'a Value, Base)>>,
}

impl<'a> References<'a> {
    pub fn new(document: &'a Value) -> Self {
        Self { document, base: Iri::parse_unchecked(DEFAULT_BASE.to_owned()), named: None }
    }

    pub fn base(&self) -> Base {
        self.base.clone()
    }

    /// The schema that is referred to, and the base outside it.
    pub fn resolve(
        &mut self,
        reference: &str,
        base: &Base,
    ) -> Result<(&'a Value, Base), SchemaError> {
        let missing =
            || unusable(format!("{reference:?} is not in the document, and nothing is fetched"));
        let (address, fragment) = reference.split_once('#').unwrap_or((reference, ""));
        let address = base.resolve(address).map_err(|_| missing())?;
        let fragment = percent_decode_str(fragment).decode_utf8().map_err(|_| missing())?;
        if !fragment.is_empty() && !fragment.starts_with('/') {
            return self.named(&format!("{address}#{fragment}")).ok_or_else(missing);
        }
        let resource = match address == self.base {
            true => Some((self.document, self.base())),
            false => self.named(address.as_str()),
        };
        let (mut schema, mut base) = resource.ok_or_else(missing)?;
        for step in fragment.split('/').skip(1) {
            base = within(schema, &base);
            schema = schema.pointer(&format!("/{step}")).ok_or_else(missing)?;
        }
        Ok((schema, base))
    }

    fn named(&mut self, name: &str) -> Option<(&'a Value, Base)> {
        self.named.get_or_insert_with(|| index(self.document, &self.base)).get(name).cloned()
    }
}

/// The base inside a schema.
pub(super) fn within(schema: &Value, outside: &Base) -> Base {
    let id = schema["$id"].as_str().and_then(|id| id.split('#').next());
    id.and_then(|id| outside.resolve(id).ok()).unwrap_or_else(|| outside.clone())
}

fn index<'a>(document: &'a Value, base: &Base) -> HashMap<String, (&'a Value, Base)> {
    let mut named = HashMap::default();
    let mut pending = vec![(document, base.clone())];
    while let Some((schema, outside)) = pending.pop() {
        let base = within(schema, &outside);
        let old_anchor = schema["$id"].as_str().and_then(|id| id.strip_prefix('#'));
        let anchors = [schema["$anchor"].as_str(), schema["$dynamicAnchor"].as_str(), old_anchor];
        let names = anchors.into_iter().flatten().map(|anchor| format!("{base}#{anchor}"));
        for name in names.chain((base != outside).then(|| base.to_string())) {
            named.insert(name, (schema, outside.clone()));
        }
        let mut inner: Vec<_> = schema.as_array().into_iter().flatten().collect();
        for (keyword, value) in schema.as_object().into_iter().flatten() {
            match value.as_object().filter(|_| BY_NAME.contains(&keyword.as_str())) {
                Some(schemas) => inner.extend(schemas.values()),
                None if DATA.contains(&keyword.as_str()) => {}
                None => inner.push(value),
            }
        }
        let inner = inner.into_iter().filter(|value| value.is_object() || value.is_array());
        pending.extend(inner.map(|value| (value, base.clone())));
    }
    named
}
