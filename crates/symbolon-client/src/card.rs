//! Finding and reading the agent's card.

use std::error::Error;

use a2a::AgentCard;
use serde::Deserialize;
use serde_json::{Value, json};
use symbolon_rdf::{Limits, text};
use url::Url;

use super::address::Address;
use super::{AgentKeys, ClientError, profile};
use crate::outbound::{FetchError, Fetched, Guarded, redacted};

/// Room for some hundred skills with their examples.
/// An imported API can have a thousand skills, each with its description.
const MAX_CARD_BYTES: usize = 4 << 20;
/// Members that the client never acts on, and that other SDKs write in forms that ours refuses.
const UNUSED: [&str; 4] = ["provider", "securityRequirements", "securitySchemes", "signatures"];
const UNREAD: &str = "cannot read the agent's card";

/// An agent's card, and where the agent is.
pub(super) struct Found {
    pub address: Address,
    pub card: AgentCard,
    /// The sources under the card's `x-solid.protocolSources`.
    pub sources: Vec<String>,
}

/// Finds the card of the agent that a caller named.
pub(super) struct Finder<'a> {
    pub guarded: &'a Guarded,
    pub keys: Option<&'a AgentKeys>,
    pub limits: &'a Limits,
}

impl Finder<'_> {
    /// A URL with a fragment is first taken for a WebID, and any other for an agent's own. If it
    /// is neither, the error is that of the first reading.
    pub(super) async fn find(&self, named: &Url, address: Address) -> Result<Found, ClientError> {
        if named.fragment().is_some() {
            let error = match profile::agents_of(self.guarded, named, self.limits).await {
                Ok(agents) if !agents.is_empty() => {
                    return self.follow(named, &agents, &address).await;
                }
                Ok(_) => ClientError::upstream(
                    "the WebID names no agent by interop:hasAuthorizationAgent or schema:agent",
                ),
                Err(error) => error.context("cannot read the WebID's profile"),
            };
            let fetched = self.fetch(&address).await.map_err(|_| error)?;
            return self.read(&fetched, address);
        }
        let error = match self.fetch(&address).await {
            Ok(fetched) => return self.read(&fetched, address),
            Err(error) => error,
        };
        if is_absent(&error)
            && named != address.card()
            && let Ok(agents) = profile::agents_of(self.guarded, named, self.limits).await
            && !agents.is_empty()
        {
            return self.follow(named, &agents, &address).await;
        }
        Err(unread(error))
    }

    async fn follow(
        &self,
        webid: &Url,
        agents: &[Url],
        named: &Address,
    ) -> Result<Found, ClientError> {
        let url = profile::locate(self.guarded, webid, agents, self.limits).await?;
        self.guarded.check(&url).map_err(unread)?;
        let address = named.leading_to(url.clone())?;
        let error = match self.fetch(&address).await {
            Ok(fetched) => return self.read(&fetched, address),
            Err(error) => error,
        };
        // The URL may be an interface's. The card of its host counts if it lists that interface.
        if is_absent(&error)
            && url.path() != "/"
            && let Ok(host) = url.join("/")
            && let Ok(address) = named.leading_to(host)
            && let Ok(fetched) = self.fetch(&address).await
        {
            let found = self.read(&fetched, address)?;
            let interfaces = &found.card.supported_interfaces;
            if interfaces.iter().any(|it| Url::parse(&it.url).as_ref() == Ok(&url)) {
                return Ok(found);
            }
        }
        Err(unread(error))
    }

    async fn fetch(&self, address: &Address) -> Result<Fetched, FetchError> {
        self.guarded.fetch(address.card(), "application/json", MAX_CARD_BYTES).await
    }

    fn read(&self, fetched: &Fetched, mut address: Address) -> Result<Found, ClientError> {
        let not_a_card = |error: &dyn Error| {
            let url = redacted(&fetched.url);
            ClientError::upstream(format!("{UNREAD}: {url} is not an A2A card: {error}"))
        };
        let text = text::decode(&fetched.body).map_err(|error| not_a_card(&error))?;
        let mut json: Value = serde_json::from_str(&text).map_err(|error| not_a_card(&error))?;
        if let Some(keys) = self.keys {
            let untrusted = |error: ClientError| error.context("the agent's card is not trusted");
            json = keys.verify(&json).map_err(untrusted)?;
            address = address.signed();
        }
        let sources = json.pointer("/x-solid/protocolSources");
        let sources =
            sources.and_then(|sources| Vec::deserialize(sources).ok()).unwrap_or_default();
        Ok(Found { address, card: parse(json).map_err(|error| not_a_card(&error))?, sources })
    }
}

/// A pod answers 401 or 403 for a missing resource that the caller could not read.
fn is_absent(error: &FetchError) -> bool {
    matches!(error, FetchError::Status { status, .. } if matches!(status.as_u16(), 401 | 403 | 404))
}

fn unread(error: FetchError) -> ClientError {
    ClientError::from(error).context(UNREAD)
}

fn parse(mut json: Value) -> serde_json::Result<AgentCard> {
    // ProtoJSON leaves out what is empty, and the SDK's type insists on these.
    let skills = json.get_mut("skills").and_then(Value::as_array_mut).into_iter().flatten();
    for skill in skills.filter_map(Value::as_object_mut) {
        for member in ["id", "name", "description"] {
            skill.entry(member).or_insert("".into());
        }
        skill.entry("tags").or_insert(Value::Array(Vec::new()));
    }
    let interfaces = interfaces_0_3(&json);
    if let Some(members) = json.as_object_mut() {
        members.entry("version").or_insert("".into());
        members.entry("capabilities").or_insert(json!({}));
        members.extend(interfaces.map(|all| ("supportedInterfaces".to_owned(), all)));
    }
    AgentCard::deserialize(&json).or_else(|_| {
        if let Some(members) = json.as_object_mut() {
            members.retain(|name, _| !UNUSED.contains(&name.as_str()));
        }
        serde_json::from_value(json)
    })
}

/// The interfaces of an A2A 0.3 card in the form of 1.0, or `None` if it is no such card.
fn interfaces_0_3(card: &Value) -> Option<Value> {
    if card["supportedInterfaces"].as_array().is_some_and(|all| !all.is_empty()) {
        return None;
    }
    let preferred = card["preferredTransport"].as_str().unwrap_or(a2a::TRANSPORT_PROTOCOL_JSONRPC);
    let first = (card["url"].as_str()?, preferred);
    let others = card["additionalInterfaces"].as_array().into_iter().flatten();
    let others = others.filter_map(|it| Some((it["url"].as_str()?, it["transport"].as_str()?)));
    let all = std::iter::once(first).chain(others.filter(|other| *other != first));
    let interface = |(url, binding): (&str, &str)| json!({"url": url, "protocolBinding": binding, "protocolVersion": "0.3"});
    Some(all.map(interface).collect())
}
