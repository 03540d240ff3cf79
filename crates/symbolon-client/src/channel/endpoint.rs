//! Choosing one of the interfaces on a card.

use a2a::{AgentCard, AgentInterface};
use symbolon_wire::ErrorCode;
use url::Url;

use crate::ClientError;
use crate::address::Address;
use crate::outbound::redacted;

/// How A2A's operations are put into HTTP.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Binding {
    /// JSON-RPC 2.0.
    JsonRpc,
    /// HTTP+JSON.
    Rest,
}

impl Binding {
    /// The interface's binding, and whether it speaks A2A 0.3.
    fn of(interface: &AgentInterface) -> Option<(Self, bool)> {
        let version: Vec<_> = interface.protocol_version.split('.').take(2).collect();
        match (interface.protocol_binding.to_ascii_uppercase().as_str(), &version[..]) {
            (a2a::TRANSPORT_PROTOCOL_JSONRPC, ["1", ..]) => Some((Self::JsonRpc, false)),
            (a2a::TRANSPORT_PROTOCOL_HTTP_JSON, ["1", ..]) => Some((Self::Rest, false)),
            (a2a::TRANSPORT_PROTOCOL_JSONRPC, ["0", "3"]) => Some((Self::JsonRpc, true)),
            _ => None,
        }
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::JsonRpc => "JSON-RPC",
            Self::Rest => "REST",
        }
    }
}

/// One of the interfaces on a card.
pub(crate) struct Endpoint {
    pub(crate) url: Url,
    pub(super) binding: Binding,
    pub(super) is_v0_3: bool,
    pub(super) tenant: Option<String>,
}

impl Endpoint {
    /// The first interface that we speak: on the agent's own origin, and in A2A 1.0, if there is one.
    pub(crate) fn choose(
        card: &AgentCard,
        address: &Address,
        wanted: Option<Binding>,
        has_credentials: bool,
    ) -> Result<Self, ClientError> {
        let usable = card.supported_interfaces.iter().filter_map(|interface| {
            let (binding, is_v0_3) =
                Binding::of(interface).filter(|(own, _)| wanted.is_none_or(|it| it == *own))?;
            let url = address.resolve(&interface.url).ok()?;
            Some(Self { url, binding, is_v0_3, tenant: interface.tenant.clone() })
        });
        let chosen =
            usable.min_by_key(|endpoint| (!address.owns(&endpoint.url), endpoint.is_v0_3)).ok_or_else(|| {
                let wanted = wanted.map_or("JSON-RPC or REST", Binding::name);
                ClientError::upstream(format!(
                    "the agent's card has no A2A 1.0 interface for {wanted}, and none of 0.3 for JSON-RPC"
                ))
            })?;
        if has_credentials && !address.owns(&chosen.url) {
            let (own, other) =
                (address.card().origin().ascii_serialization(), redacted(&chosen.url));
            let rule =
                format!("the card sends requests to {other}, but credentials go only to {own}");
            return Err(ClientError::new(ErrorCode::Denied, rule));
        }
        Ok(chosen)
    }
}
