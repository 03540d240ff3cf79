//! One protocol as a tool: its name, its hints, and the request that a call stands for.

use std::time::Duration;

use rmcp::model::{JsonObject, MetaObject, Tool, ToolAnnotations};
use serde_json::Value;
use symbolon_protocol::analysis::RequestSchema;
use symbolon_protocol::{Action, PinnedProtocol};
use symbolon_rdf::oxrdf::NamedNodeRef;
use symbolon_rdf::{LimitExceeded, Limits};

use super::extras::Extras;
use super::outcome::Refusal;
use crate::client::{Ask, Client};
use crate::wire::CardParams;

/// Hosts allow 64 characters, and add a prefix of their own.
const NAME_CHARACTERS: usize = 32;

#[derive(Debug)]
pub(super) struct ProtocolTool {
    pub name: String,
    protocol: PinnedProtocol,
    schema: RequestSchema,
    extras: Extras,
}

/// The preferred protocol of an action gets its plain name, and any other adds its hash's start.
pub(super) fn tools(client: &Client) -> Result<Vec<ProtocolTool>, LimitExceeded> {
    let has_dry_runs = matches!(CardParams::read(client.card()), Ok(Some(card)) if card.dry_run);
    let mut tools: Vec<ProtocolTool> = Vec::new();
    for protocol in client.protocols() {
        let mut name = name(protocol);
        if tools.iter().any(|tool| tool.name == name) {
            name = format!("{name}_{:.12}", protocol.hash().to_hex());
        }
        let schema = RequestSchema::of(protocol, &Limits::peer())?;
        let extras = Extras::of(protocol, schema.json_schema(), has_dry_runs);
        tools.push(ProtocolTool { name, protocol: protocol.clone(), schema, extras });
    }
    Ok(tools)
}

fn name(protocol: &PinnedProtocol) -> String {
    let names: Vec<_> = protocol.route_types().map(snake_case).collect();
    let name: String = names.join("_or_").chars().take(NAME_CHARACTERS).collect();
    if name.is_empty() { "request".to_owned() } else { name }
}

/// `PlaceOrderAction` becomes `place_order`. `heck` would split `HTTPCall` otherwise, and hosts
/// know a tool by its name.
fn snake_case(class: NamedNodeRef<'_>) -> String {
    let local = class.as_str().rsplit(['#', '/', ':']).next().unwrap_or_default();
    let mut name = String::new();
    let mut after_lower_case = false;
    for character in local.strip_suffix("Action").unwrap_or(local).chars() {
        if !character.is_ascii_alphanumeric() || (character.is_uppercase() && after_lower_case) {
            name.push('_');
        }
        name.extend(character.is_ascii_alphanumeric().then(|| character.to_ascii_lowercase()));
        after_lower_case = character.is_lowercase();
    }
    name
}

/// An agent's word that an action of its own only reads is not believed.
pub(super) fn only_reads(protocol: &PinnedProtocol) -> bool {
    every_action(protocol, Action::only_reads)
}

fn every_action(protocol: &PinnedProtocol, holds: impl Fn(&Action) -> bool) -> bool {
    !protocol.actions().is_empty() && protocol.actions().iter().all(holds)
}

impl ProtocolTool {
    pub fn definition(&self) -> Tool {
        let protocol = &self.protocol;
        let only_adds = |action: &Action| {
            action.only_reads() || matches!(action, Action::Create | Action::Append)
        };
        let hints = ToolAnnotations::new()
            .read_only(only_reads(protocol))
            .destructive(!every_action(protocol, only_adds));
        let pin = [("protocolHash".to_owned(), protocol.hash().to_string().into())];
        let schema = self.extras.added_to(self.schema.json_schema());
        let mut tool = Tool::new(self.name.clone(), self.description(), schema)
            .with_annotations(hints)
            .with_meta(MetaObject(pin.into_iter().collect()));
        tool.title = protocol.name().map(str::to_owned);
        tool
    }

    fn description(&self) -> String {
        let protocol = &self.protocol;
        let meanings = protocol.actions().iter().filter_map(meaning);
        let mut lines: Vec<_> = protocol.description().into_iter().chain(meanings).collect();
        if lines.is_empty() {
            lines.extend(protocol.name());
        }
        let pin = format!("Pinned protocol: {}", protocol.hash());
        lines.push(&pin);
        lines.join("\n")
    }

    /// The request, and how long to wait for an event if it subscribes.
    pub fn request(&self, mut arguments: JsonObject) -> Result<(Ask, Duration), Refusal> {
        let given = self.extras.take_from(&mut arguments)?;
        let arguments = Value::Object(arguments);
        let graph = self.schema.lift(&arguments).map_err(|error| self.extras.explain(error))?;
        let mut ask = Ask::graph(&graph).under(self.protocol.clone()).dry_run(given.is_dry_run());
        let replaces =
            *self.protocol.actions() == [Action::Update] || arguments["action"] == "update";
        if let Some(attachment) = given.attachment(arguments["target"].as_str(), replaces)? {
            ask = ask.attach(attachment);
        }
        Ok((ask, given.wait()?))
    }
}

fn meaning(action: &Action) -> Option<&str> {
    Some(match action {
        Action::Read => "read: returns the content of the target.",
        Action::Create => "create: stores content at the target, which must not exist yet.",
        Action::Update => "update: replaces all the content of the target.",
        Action::Append => "append: adds content to the target.",
        Action::Delete => "delete: removes the target.",
        Action::List => "list: returns the members of the target, a container.",
        Action::Grant => "grant: gives the recipient access to the target, in the modes named.",
        Action::Subscribe => "subscribe: waits for the next change to the target, and returns it.",
        Action::Query => "query: searches, with the parameters as filters.",
        _ => return None,
    })
}
