//! Finding a document's operations, and giving each a name of its own.

use std::collections::{BTreeSet, HashMap, HashSet};

use http::Method;
use percent_encoding::percent_decode_str;
use serde_json::Value;

use crate::openapi::document::{entries, items, label, members, prose};
use crate::openapi::{Document, DocumentError};
use crate::{Origin, Skipped, names};

const METHODS: [&str; 9] =
    ["get", "put", "post", "delete", "options", "head", "patch", "trace", "query"];
/// How many known names an error spells out.
const MOST_NAMES: usize = 20;

/// An operation as the document has it.
pub(super) struct Listed<'a> {
    pub name: String,
    pub method: Method,
    /// It starts with a slash, and may end in a fixed query.
    pub path: String,
    pub operation: &'a Value,
    /// The path item, which holds what its operations share.
    pub item: &'a Value,
}

impl Listed<'_> {
    pub fn is_read_only(&self) -> bool {
        [Method::GET, Method::HEAD, Method::OPTIONS].contains(&self.method)
    }

    /// Its `summary` or `description`, or else its path's.
    pub fn text(&self, field: &str) -> Option<&str> {
        prose(&self.operation[field]).or_else(|| prose(&self.item[field]))
    }

    pub fn is_selected(&self, origin: &Origin) -> bool {
        origin.operations.is_empty() && origin.tags.is_empty()
            || origin.operations.iter().any(|name| self.answers_to(name))
            || self.tags().any(|tag| origin.tags.contains(&tag))
    }

    /// Refuses a path that would leave the base URL, and a method that would show its secrets.
    pub fn check_path(&self) -> Result<(), String> {
        let path = percent_decode_str(&self.path).decode_utf8_lossy();
        if path.split(['/', '\\', '?']).any(|segment| matches!(segment, "." | "..")) {
            return Err(format!("its path {:?} has a dot segment", self.path));
        }
        if self.method == Method::TRACE {
            return Err("TRACE would show callers the secrets in the request".into());
        }
        Ok(())
    }

    fn answers_to(&self, name: &str) -> bool {
        self.name == name || self.id().as_deref() == Some(name)
    }

    fn id(&self) -> Option<String> {
        label(&self.operation["operationId"])
    }

    fn tags(&self) -> impl Iterator<Item = String> {
        items(&self.operation["tags"]).iter().filter_map(label)
    }

    /// `GET /pets/{id}` is `get_pets_id`.
    fn route_name(&self) -> String {
        let method = self.method.as_str().to_ascii_lowercase();
        [method.as_str()].into_iter().chain(names::words(&self.path)).collect::<Vec<_>>().join("_")
    }
}

impl Document {
    /// Fails if `origin` selects an operation or a tag that the document does not have.
    pub fn check_selection(&self, origin: &Origin) -> Result<(), DocumentError> {
        let (all, _) = self.list();
        let is_known = |name: &&String| all.iter().any(|listed| listed.answers_to(name));
        if let Some(name) = origin.operations.iter().find(|name| !is_known(name)) {
            return Err(unknown("operation", name, all.into_iter().map(|it| it.name).collect()));
        }
        let tags: BTreeSet<_> = all.iter().flat_map(Listed::tags).collect();
        match origin.tags.iter().find(|tag| !tags.contains(*tag)) {
            Some(tag) => Err(unknown("tag", tag, tags)),
            None => Ok(()),
        }
    }

    /// Every operation, ordered by name, and the paths whose operations cannot be read.
    pub(super) fn list(&self) -> (Vec<Listed<'_>>, Vec<Skipped>) {
        let (mut all, mut unreadable) = (Vec::new(), Vec::new());
        for (key, item) in entries(&self.root["paths"]) {
            let item = match self.resolve(item) {
                Ok(item) => item,
                Err(reason) => {
                    unreadable.push(Skipped { name: key.into(), reason });
                    continue;
                }
            };
            // Some documents tell two operations on one path apart by a fragment.
            let path = key.split('#').next().unwrap_or_default().trim_start_matches('/');
            let fixed = METHODS.iter().filter_map(|&method| Some((method, item.get(method)?)));
            for (method, operation) in fixed.chain(members(&item["additionalOperations"])) {
                let parsed = Method::from_bytes(method.to_ascii_uppercase().as_bytes());
                let read = parsed.map_err(|error| error.to_string()).and_then(|method| {
                    let (operation, path) = (self.resolve(operation)?, format!("/{path}"));
                    Ok(Listed { name: String::new(), method, path, operation, item })
                });
                match read {
                    Ok(listed) => all.push(listed),
                    Err(reason) => {
                        unreadable.push(Skipped { name: format!("{method} {key}"), reason })
                    }
                }
            }
        }
        assign_names(&mut all);
        all.sort_by(|a, b| a.name.cmp(&b.name));
        (all, unreadable)
    }
}

/// An `operationId` that several operations share names none of them. Otherwise a rule that was
/// written for one could come to allow another.
fn assign_names(all: &mut [Listed<'_>]) {
    let mut uses = HashMap::<_, usize>::new();
    for id in all.iter().filter_map(Listed::id) {
        *uses.entry(id).or_default() += 1;
    }
    let mut taken: HashSet<_> = uses.keys().cloned().collect();
    let mut counts = HashMap::<_, usize>::new();
    for listed in all {
        let stem = match listed.id() {
            Some(id) if uses.get(&id) == Some(&1) => {
                listed.name = id;
                continue;
            }
            Some(id) => format!("{id}_{}", listed.route_name()),
            None => listed.route_name(),
        };
        let count = counts.entry(stem.clone()).or_insert(1);
        listed.name.clone_from(&stem);
        while !taken.insert(listed.name.clone()) {
            *count += 1;
            listed.name = format!("{stem}_{count}");
        }
    }
}

fn unknown(kind: &str, name: &str, known: BTreeSet<String>) -> DocumentError {
    let mut listed: Vec<_> = known.iter().take(MOST_NAMES).cloned().collect();
    listed.extend((known.len() > MOST_NAMES).then(|| format!("{} more", known.len() - MOST_NAMES)));
    let listed = if listed.is_empty() { "none".into() } else { listed.join(", ") };
    DocumentError::new(format!("the document has no {kind} {name:?}; it has {listed}"))
}
