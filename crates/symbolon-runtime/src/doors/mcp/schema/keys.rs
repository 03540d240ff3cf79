//! Aliases for the property keys that hosts refuse, and the way back.

use std::collections::{BTreeSet, HashMap};

use rmcp::model::JsonObject;
use serde_json::Value;
use serde_json::value::RawValue;

use super::super::names::{property_key, unused};
use super::super::raw::{Members, Raw, raw};
use super::{Split, listed, properties, visit};

/// The protocol's own key for each alias.
#[derive(Default)]
pub(super) struct Aliases(HashMap<String, String>);

impl Aliases {
    /// Replaces each key that a host would refuse, by one that the schema has nowhere else.
    pub fn introduce(root: &mut Value) -> Self {
        let mut keys = BTreeSet::new();
        visit(root, &mut |schema| keys.extend(declared(schema).map(String::from)));
        let (mut alias_of, mut taken) = (HashMap::new(), keys.clone());
        for key in keys {
            let wanted = property_key(&key);
            if wanted != key {
                let alias = unused(&wanted, |name| taken.contains(name));
                taken.insert(alias.clone());
                alias_of.insert(key, alias);
            }
        }
        if !alias_of.is_empty() {
            visit(root, &mut |schema| rename(schema, &alias_of));
        }
        Self(alias_of.into_iter().map(|(key, alias)| (alias, key)).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The value under the protocol's own keys. An alias counts only where the schema declares it,
    /// so a free-form object stays as it is. So does all below `depth`, which the gate refuses.
    pub fn restore(
        &self,
        json: &RawValue,
        split: &Split,
        schemas: Vec<&Value>,
        depth: usize,
    ) -> Result<Raw, String> {
        if schemas.is_empty() || depth == 0 || !json.get().starts_with(['{', '[']) {
            return Ok(json.to_owned());
        }
        let parts = split.parts(schemas);
        let parts = || parts.iter().map(|part| part.schema);
        if let Ok(items) = serde_json::from_str::<Vec<&RawValue>>(json.get()) {
            let restored = items.into_iter().enumerate().map(|(index, item)| {
                let schemas = parts()
                    .filter_map(|it| listed(it, "prefixItems").nth(index).or(it.get("items")));
                self.restore(item, split, schemas.collect(), depth - 1)
            });
            return Ok(raw(&restored.collect::<Result<Vec<_>, _>>()?));
        }
        let mut restored = Members::default();
        for (key, value) in Members::parse(json).map_err(|error| error.to_string())?.0 {
            let schemas = parts().flat_map(|schema| {
                let own = schema.get("properties").and_then(|all| all.get(&key));
                let patterned = schema.get("patternProperties").and_then(Value::as_object);
                let others = patterned.into_iter().flat_map(JsonObject::values);
                let others = others.chain(schema.get("additionalProperties"));
                own.into_iter().chain(others.filter(move |_| own.is_none()))
            });
            let value = self.restore(&value, split, schemas.collect(), depth - 1)?;
            let own = self.0.get(&key).filter(|_| parts().flat_map(declared).any(|it| it == key));
            let own = own.unwrap_or(&key);
            if restored.0.insert(own.clone(), value).is_some() {
                return Err(format!("the key {own:?} is given twice, once by its alias"));
            }
        }
        Ok(raw(&restored))
    }
}

fn declared(schema: &JsonObject) -> impl Iterator<Item = &str> {
    let required = listed(schema, "required").filter_map(Value::as_str);
    properties(schema).map(|(key, _)| key.as_str()).chain(required)
}

fn rename(schema: &mut JsonObject, alias_of: &HashMap<String, String>) {
    // These speak of the protocol's own keys.
    for keyword in ["propertyNames", "dependentRequired", "dependentSchemas"] {
        schema.remove(keyword);
    }
    for name in schema.get_mut("required").and_then(Value::as_array_mut).into_iter().flatten() {
        if let Some(alias) = name.as_str().and_then(|name| alias_of.get(name)) {
            *name = alias.as_str().into();
        }
    }
    let Some(Value::Object(all)) = schema.get_mut("properties") else { return };
    let renamed = std::mem::take(all).into_iter().map(|(key, mut property)| {
        let Some(alias) = alias_of.get(&key) else { return (key, property) };
        if let Value::Object(property) = &mut property {
            // A refusal names the key that the protocol has.
            let own = property.get("description").and_then(Value::as_str).unwrap_or_default();
            let description = format!("{own} Stands for {key:?}.");
            property.insert("description".into(), description.trim_start().into());
        }
        (alias.clone(), property)
    });
    *all = renamed.collect();
}
