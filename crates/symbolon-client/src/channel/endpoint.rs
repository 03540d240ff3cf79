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
    fn of(interface: &AgentInterface) -> Option<Self> {
        let is_version_1 = interface.protocol_version.split('.').next() == Some("1");
        match interface.protocol_binding.to_ascii_uppercase().as_str() {
            a2a::TRANSPORT_PROTOCOL_JSONRPC if is_version_1 => Some(Self::JsonRpc),
            a2a::TRANSPORT_PROTOCOL_HTTP_JSON if is_version_1 => Some(Self::Rest),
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
    pub(super) tenant: Option<String>,
}

impl Endpoint {
    /// The first interface that we speak, on the agent's own origin if there is one.
    pub(crate) fn choose(
        card: &AgentCard,
        address: &Address,
        wanted: Option<Binding>,
        has_credentials: bool,
    ) -> Result<Self, ClientError> {
        let usable = card.supported_interfaces.iter().filter_map(|interface| {
            let binding =
                Binding::of(interface).filter(|&own| wanted.is_none_or(|it| it == own))?;
            let url = address.resolve(&interface.url).ok()?;
            Some(Self { url, binding, tenant: interface.tenant.clone() })
        });
        let chosen =
            usable.min_by_key(|endpoint| !address.owns(&endpoint.url)).ok_or_else(|| {
                let wanted = wanted.map_or("JSON-RPC or REST", Binding::name);
                ClientError::upstream(format!(
                    "the agent's card has no A2A 1.0 interface for {wanted}"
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
