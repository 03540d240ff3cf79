//! Which notification channels a pod offers for a topic (Solid Notifications Protocol, "Discovery").

use symbolon_agent::CallError;
use symbolon_rdf::Graph;
use symbolon_rdf::oxrdf::{NamedNodeRef, TermRef};
use symbolon_rdf::vocab::rdf;
use url::Url;

use crate::Target;
use crate::pod::{Answer, Pod};
use crate::vocab::{self, notify};

/// Bounds the requests that one description can cause.
const MOST_OFFERS: usize = 4;

/// The channel types that need no endpoint of our own, the preferred one first.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ChannelType {
    StreamingHttp,
    WebSocket,
}

/// One way to get a topic's notifications.
pub enum Offer {
    /// A subscription service, which makes a channel on request.
    Service(ChannelType, Url),
    /// A channel that is already open at this address.
    Channel(ChannelType, Url),
    /// Community Solid Server's own link to a stream, which starts with the topic's state.
    Link(Url),
}

impl ChannelType {
    const ALL: [Self; 2] = [Self::StreamingHttp, Self::WebSocket];

    pub fn iri(self) -> NamedNodeRef<'static> {
        match self {
            Self::StreamingHttp => notify::STREAMING_HTTP_CHANNEL,
            Self::WebSocket => notify::WEB_SOCKET_CHANNEL,
        }
    }
}

/// The offers in the order to try them, of which there is at least one. `head` is the topic's.
pub async fn offers(pod: &Pod, topic: &Target, head: &Answer) -> Result<Vec<Offer>, CallError> {
    let (mut offers, mut failure) = (Vec::new(), None);
    for relation in [vocab::STORAGE_DESCRIPTION, "describedby"] {
        let Some(url) = head.links(relation).next().filter(|_| offers.is_empty()) else { continue };
        match description(pod, &url).await {
            Ok(graph) => offers.extend(graph.iter().flat_map(|it| described(it, topic))),
            Err(error) => failure = failure.or(Some(error)),
        }
    }
    offers.truncate(MOST_OFFERS);
    offers.extend(head.links(vocab::UPDATES_VIA_STREAMING_HTTP).next().map(Offer::Link));
    if offers.is_empty() {
        let why = "this pod offers no WebSocketChannel2023 and no StreamingHTTPChannel2023, one \
                   of which subscribe needs";
        return Err(failure.unwrap_or_else(|| CallError::unsupported(why)));
    }
    Ok(offers)
}

/// A server links to descriptions that do not exist yet, or that only the owner may read.
async fn description(pod: &Pod, url: &Url) -> Result<Option<Graph>, CallError> {
    match pod.get_turtle(url.as_str()).await? {
        answer if answer.status.is_client_error() && answer.status != 429 => Ok(None),
        answer => answer.ok()?.graph(&pod.limits).map(Some),
    }
}

fn described(graph: &Graph, topic: &Target) -> Vec<Offer> {
    let listed = |property| graph.triples_of(property).filter_map(|triple| iri(triple.object));
    let values =
        |node, property| graph.objects_of::<NamedNodeRef<'_>>(node, property).filter_map(iri);
    let is_topic = |iri: NamedNodeRef<'_>| Target::parse(iri.as_str()).is_ok_and(|it| it == *topic);
    let url = |iri: NamedNodeRef<'_>| Url::parse(iri.as_str()).ok();
    let mut offers = Vec::new();
    for kind in ChannelType::ALL {
        let has_kind = |node, property| values(node, property).any(|it| it == kind.iri());
        let channels = listed(notify::CHANNEL)
            .filter(|&node| has_kind(node, rdf::TYPE) && values(node, notify::TOPIC).any(is_topic));
        let addresses = channels.flat_map(|node| values(node, notify::RECEIVE_FROM));
        offers.extend(addresses.filter_map(url).map(|url| Offer::Channel(kind, url)));
        let services =
            listed(notify::SUBSCRIPTION).filter(|&node| has_kind(node, notify::CHANNEL_TYPE));
        offers.extend(services.filter_map(url).map(|url| Offer::Service(kind, url)));
    }
    offers
}

fn iri(term: TermRef<'_>) -> Option<NamedNodeRef<'_>> {
    match term {
        TermRef::NamedNode(iri) => Some(iri),
        _ => None,
    }
}
