//! All of an agent's tools, whoever asks.

use std::collections::HashMap;

use symbolon_protocol::PinnedProtocol;

use super::names::tool_names;
use super::pod::only_reads;
use super::tool::{ProtocolTool, every_action};
use crate::client::Client;
use crate::engine::Engine;
use crate::wire::{APPROVAL_TAG, CardParams};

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
        let may_wait = |protocol: &PinnedProtocol| {
            let mut routes = protocol.route_types().filter_map(|it| engine.routes.of_type(it));
            routes.any(|route| engine.policy.may_wait(route))
        };
        Self::new(&protocols.collect::<Vec<_>>(), true, only_reads, may_wait)
    }

    pub fn of_client(client: &Client, trusts_card: bool) -> Self {
        let params = CardParams::read(client.card()).ok().flatten().unwrap_or_default();
        // Whether each of a protocol's skills has the tag.
        let tagged = |protocol: &PinnedProtocol, tag: &str| -> Vec<bool> {
            let listed = params.protocol_documents.iter().find(|it| it.hash == *protocol.hash());
            let is_tagged = |id: &String| {
                let mut skills = client.card().skills.iter().filter(|skill| skill.id == *id);
                skills.any(|skill| skill.tags.iter().any(|other| other == tag))
            };
            listed.iter().flat_map(|it| &it.skills).map(is_tagged).collect()
        };
        let is_read_only = |protocol: &PinnedProtocol| {
            let skills = tagged(protocol, "read-only");
            let card_says_so = !skills.is_empty() && !skills.contains(&false);
            every_action(protocol, only_reads) || trusts_card && card_says_so
        };
        let may_wait = |protocol: &PinnedProtocol| tagged(protocol, APPROVAL_TAG).contains(&true);
        let protocols: Vec<_> = client.protocols().iter().collect();
        Self::new(&protocols, params.dry_run, is_read_only, may_wait)
    }

    fn new(
        protocols: &[&PinnedProtocol],
        has_dry_runs: bool,
        only_reads: impl Fn(&PinnedProtocol) -> bool,
        may_wait: impl Fn(&PinnedProtocol) -> bool,
    ) -> Self {
        let names = tool_names(protocols);
        let by_name = names.iter().cloned().zip(0..).collect();
        let tools = names.into_iter().zip(protocols).map(|(name, &protocol)| {
            let (only_reads, may_wait) = (only_reads(protocol), may_wait(protocol));
            ProtocolTool::new(name, protocol.clone(), only_reads, has_dry_runs, may_wait)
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
