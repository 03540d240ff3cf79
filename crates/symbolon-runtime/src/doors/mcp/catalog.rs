//! All of an agent's tools, whoever asks.

use std::collections::HashMap;

use symbolon_protocol::PinnedProtocol;

use super::names::tool_names;
use super::pod::only_reads;
use super::tool::{ProtocolTool, every_action};
use crate::client::Client;
use crate::engine::Engine;
use crate::wire::CardParams;

pub(super) struct Catalog {
    tools: Vec<ProtocolTool>,
    by_name: HashMap<String, usize>,
}

impl Catalog {
    /// The operator's own word that a capability only reads is believed.
    pub fn of_engine(engine: &Engine) -> Self {
        let protocols = engine.routes.protocols().iter().map(|served| &served.protocol);
        let only_reads = |protocol: &PinnedProtocol| {
            let mut routes = protocol.route_types().map(|it| engine.routes.of_type(it));
            routes.all(|route| route.is_some_and(|route| route.traits.is_read_only))
        };
        Self::new(&protocols.collect::<Vec<_>>(), true, only_reads)
    }

    pub fn of_client(client: &Client, trusts_card: bool) -> Self {
        let params = CardParams::read(client.card()).ok().flatten().unwrap_or_default();
        let is_tagged = |id: &String| {
            let mut skills = client.card().skills.iter().filter(|skill| skill.id == *id);
            skills.any(|skill| skill.tags.iter().any(|tag| tag == "read-only"))
        };
        let card_says_so = |protocol: &PinnedProtocol| {
            let listed = params.protocol_documents.iter().find(|it| it.hash == *protocol.hash());
            listed.is_some_and(|it| !it.skills.is_empty() && it.skills.iter().all(is_tagged))
        };
        Self::new(&client.protocols().iter().collect::<Vec<_>>(), params.dry_run, |protocol| {
            every_action(protocol, only_reads) || trusts_card && card_says_so(protocol)
        })
    }

    fn new(
        protocols: &[&PinnedProtocol],
        has_dry_runs: bool,
        only_reads: impl Fn(&PinnedProtocol) -> bool,
    ) -> Self {
        let names = tool_names(protocols);
        let by_name = names.iter().cloned().zip(0..).collect();
        let tools = names.into_iter().zip(protocols).map(|(name, &protocol)| {
            ProtocolTool::new(name, protocol.clone(), only_reads(protocol), has_dry_runs)
        });
        Self { tools: tools.collect(), by_name }
    }

    pub fn tools(&self) -> &[ProtocolTool] {
        &self.tools
    }

    pub fn find(&self, name: &str) -> Option<&ProtocolTool> {
        self.tools.get(*self.by_name.get(name)?)
    }
}
