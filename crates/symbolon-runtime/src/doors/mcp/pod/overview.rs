//! What a model is told of the pod: its root, the names, and what the caller's own rules cover.

use symbolon_protocol::Action;
use symbolon_protocol::words::Names;
use symbolon_solid::Target;

use super::super::catalog::Catalog;
use super::super::raw::{Members, Raw, raw};
use super::super::server::Backend;
use super::super::tool::ProtocolTool;
use super::is_pods;
use crate::wire::Coverage;

/// A model reads all of this at every turn, so each list ends after this many bytes.
const LIST_BYTES: usize = 4096;
const PLACES_BYTES: usize = 512;

#[derive(Default)]
pub(in super::super) struct Overview {
    names: Names,
    rules: Vec<Coverage>,
}

impl Overview {
    pub async fn of(backend: &Backend, catalog: &Catalog) -> Self {
        if !catalog.tools().iter().any(|tool| is_pods(&tool.protocol)) {
            return Self::default();
        }
        let (names, mut rules) = futures::join!(backend.names(), backend.coverage());
        // A remote agent's text reaches the model only as URLs.
        rules.iter_mut().for_each(|rule| rule.within.retain(|url| Target::parse(url).is_ok()));
        Self { names, rules }
    }

    /// The paragraphs that follow the server's general instructions.
    pub fn instructions(&self, catalog: &Catalog) -> Vec<String> {
        let root = self.names.root().map(|root| {
            format!(
                "The pod's root is {}. A target or a destination may be a path from that root, \
                 such as /notes/a.txt. A container's path ends in a slash. Read a document before \
                 you update it: the update is then refused if somebody has changed it since.",
                root.as_str()
            )
        });
        let names = self.names.iter().map(|(name, iri)| format!("\n- {name}: {}", iri.as_str()));
        let rules = self.rules.iter().filter_map(|rule| describe(rule, catalog));
        let names =
            list("These names may stand for a target, a destination or a recipient:", names);
        let rules = list("Your rules cover these tools and places:", rules);
        [root, names, rules].into_iter().flatten().collect()
    }

    /// A tool's definition, with the root and its places in its description, since some hosts
    /// never show a model the instructions.
    pub fn definition(&self, tool: &ProtocolTool, plain: &Raw) -> Option<Raw> {
        let root = self.names.root().filter(|_| is_pods(&tool.protocol))?;
        let own = self.rules.iter().filter(|rule| rule.protocols.contains(tool.protocol.hash()));
        let mut places: Vec<_> = own.flat_map(|rule| &rule.within).collect();
        places.sort();
        places.dedup();
        let places = places.iter().map(|place| format!(" {place}"));
        let places = shortened(places, PLACES_BYTES).map(|all| format!(" Allowed within:{all}"));
        let mut definition = Members::parse(plain).ok()?;
        let description: String = definition.get("description")?;
        // The pin stays on the last line.
        let (about, pin) = description.rsplit_once('\n')?;
        let (root, places) = (root.as_str(), places.unwrap_or_default());
        definition.set("description", format!("{about}\nPaths start at {root}.{places}\n{pin}"));
        Some(raw(&definition))
    }
}

fn describe(rule: &Coverage, catalog: &Catalog) -> Option<String> {
    let tools = catalog.tools().iter().filter(|it| rule.protocols.contains(it.protocol.hash()));
    let grants = tools.clone().any(|tool| tool.protocol.actions().contains(&Action::Grant));
    let tools: Vec<_> = tools.map(|tool| tool.name.as_str()).collect();
    let places = shortened(rule.within.iter().map(|place| format!(" {place}")), PLACES_BYTES)?;
    let modes: Vec<_> = rule.grant_modes.iter().map(|mode| mode.name()).collect();
    let modes =
        (grants && !modes.is_empty()).then(|| format!(" (a grant may give {})", modes.join(", ")));
    let modes = modes.unwrap_or_default();
    (!tools.is_empty()).then(|| format!("\n- {} within{places}{modes}", tools.join(", ")))
}

fn list(heading: &str, items: impl Iterator<Item = String>) -> Option<String> {
    shortened(items, LIST_BYTES).map(|items| format!("{heading}{items}"))
}

/// The items that fit, and a count of the others; or `None` if there are no items.
pub(super) fn shortened(items: impl Iterator<Item = String>, room: usize) -> Option<String> {
    let (mut text, mut left_out) = (String::new(), 0);
    for item in items {
        match left_out == 0 && text.len() + item.len() <= room {
            true => text += &item,
            false => left_out += 1,
        }
    }
    text.extend((left_out > 0).then(|| format!(" and {left_out} more")));
    (!text.is_empty()).then_some(text)
}
