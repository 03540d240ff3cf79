//! One connection to a notification channel.

use std::collections::VecDeque;

use futures::StreamExt;
use serde_json::{Value, json};
use symbolon_agent::{ByteStream, CallError, CallErrorKind, TransportError};
use symbolon_rdf::media_type::is_json;
use url::{Position, Url};

use super::discovery::{self, ChannelType, Offer};
use super::notification::{self, Change, Notification, strings};
use crate::Target;
use crate::pod::{Answer, Only, Pod};

const CONTEXT: &str = "https://www.w3.org/ns/solid/notification/v1";
/// A notification is a few hundred bytes, so this much that does not parse never will.
const MOST_UNREAD_BYTES: usize = 64 << 10;

pub struct Channel {
    stream: ByteStream,
    framing: Framing,
    unread: Vec<u8>,
    ready: VecDeque<Notification>,
    /// Whether the pod is yet to send the state at which the channel opened.
    awaits_initial: bool,
    _subscription: Option<Subscription>,
}

/// How notifications lie in a stream.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Framing {
    Turtle,
    Json,
    /// Each chunk is one message, of JSON.
    Messages,
}

/// A channel that the pod made for us. It is deleted when this is dropped, since Community Solid
/// Server would keep it for two weeks.
struct Subscription {
    pod: Pod,
    id: String,
}

impl Channel {
    /// Opens the first of the pod's offers that works. `head` is the topic's.
    pub async fn open(pod: &Pod, topic: &Target, head: &Answer) -> Result<Self, CallError> {
        let mut failure = None;
        for offer in discovery::offers(pod, topic, head).await? {
            match Self::accept(pod, topic, offer).await {
                Ok(channel) => return Ok(channel),
                Err(error) => failure = failure.or(Some(error)),
            }
        }
        Err(failure.unwrap_or_else(|| head.fault("has no notification channel")))
    }

    async fn accept(pod: &Pod, topic: &Target, offer: Offer) -> Result<Self, CallError> {
        let (kind, url, subscription) = match offer {
            Offer::Link(url) => {
                let channel = Self::connect(pod, ChannelType::StreamingHttp, &url, None).await?;
                return Ok(Self { awaits_initial: true, ..channel });
            }
            Offer::Channel(kind, url) => (kind, url, None),
            Offer::Service(kind, service) => {
                let (url, subscription) = subscribe(pod, topic, kind, &service).await?;
                (kind, url, subscription)
            }
        };
        let mut channel = Self::connect(pod, kind, &url, subscription).await?;
        channel.ready.extend(present_state(pod, topic).await?);
        Ok(channel)
    }

    async fn connect(
        pod: &Pod,
        kind: ChannelType,
        url: &Url,
        _subscription: Option<Subscription>,
    ) -> Result<Self, CallError> {
        let (stream, framing) = match kind {
            ChannelType::WebSocket => {
                (pod.open_websocket(&over_http(url)).await?, Framing::Messages)
            }
            ChannelType::StreamingHttp => {
                let (answer, stream) = pod.open(url.as_str()).await?;
                let is_json = is_json(answer.ok()?.media_type());
                (stream, if is_json { Framing::Json } else { Framing::Turtle })
            }
        };
        let (unread, ready) = Default::default();
        Ok(Self { stream, framing, unread, ready, awaits_initial: false, _subscription })
    }

    /// `None` once the connection has ended or broken.
    pub async fn next(&mut self) -> Result<Option<Notification>, CallError> {
        while self.ready.is_empty() {
            match self.stream.next().await {
                Some(Ok(chunk)) => self.unread.extend_from_slice(&chunk),
                Some(Err(TransportError::TooLarge(_))) => return Err(unreadable()),
                _ => return Ok(None),
            }
            self.ready.extend(match self.framing {
                Framing::Turtle => notification::take_turtle(&mut self.unread),
                Framing::Json | Framing::Messages => notification::take_json(&mut self.unread),
            });
            if self.unread.len() > MOST_UNREAD_BYTES {
                return Err(unreadable());
            }
            // Community Solid Server says in plain words that a channel has expired.
            if self.framing == Framing::Messages && self.ready.is_empty() && !self.unread.is_empty()
            {
                return Ok(None);
            }
        }
        Ok(self.ready.pop_front().map(|mut next| {
            let is_first = std::mem::take(&mut self.awaits_initial);
            next.is_initial |= is_first && next.change == Change::Updated;
            next
        }))
    }
}

/// Asks a service for a channel, and gives the address to receive from.
async fn subscribe(
    pod: &Pod,
    topic: &Target,
    kind: ChannelType,
    service: &Url,
) -> Result<(Url, Option<Subscription>), CallError> {
    let (kind, topic) = (kind.iri().as_str(), topic.as_str());
    let request = json!({"@context": [CONTEXT], "type": kind, "topic": topic});
    let answer = pod.subscribe(service.as_str(), &request).await?;
    let channel: Value = serde_json::from_slice(&answer.body).unwrap_or_default();
    let url = |key| strings(&channel, key).find_map(|reference| answer.resolve(reference));
    // The protocol does not say that a channel can be deleted, so nothing else is put at risk.
    let is_below_service = |id: &String| {
        let rest = id.strip_prefix(service.as_str()).filter(|_| service.path().ends_with('/'));
        rest.is_some_and(|rest| !rest.is_empty())
            && !Target::parse(id).is_ok_and(|id| pod.root.covers(&id))
    };
    let id = url("id").map(String::from).filter(is_below_service);
    let subscription = id.map(|id| Subscription { pod: pod.clone(), id });
    let address = url("receiveFrom");
    Ok((address.ok_or_else(|| answer.fault("made a channel with no receiveFrom"))?, subscription))
}

/// What a channel that has just opened cannot tell: a change made before it did.
async fn present_state(pod: &Pod, topic: &Target) -> Result<Option<Notification>, CallError> {
    let head = pod.head(topic).await?;
    let (change, state) = match head.is_missing() {
        true => (Change::Deleted, None),
        false => (Change::Updated, super::etag(&head.ok()?)),
    };
    let is_telling = change == Change::Deleted || state.is_some();
    let object = topic.clone().into();
    Ok(is_telling.then_some(Notification { change, object, state, is_initial: true }))
}

/// The URL of the request that opens a WebSocket.
fn over_http(url: &Url) -> String {
    let scheme = match url.scheme() {
        "ws" => "http",
        "wss" => "https",
        other => other,
    };
    format!("{scheme}{}", &url[Position::AfterScheme..Position::AfterQuery])
}

/// The pod's fault, but not one that connecting again would mend.
fn unreadable() -> CallError {
    CallError::new(CallErrorKind::Continuity, "the pod's notifications cannot be read")
}

impl Drop for Subscription {
    fn drop(&mut self) {
        let Ok(runtime) = tokio::runtime::Handle::try_current() else { return };
        let (pod, id) = (self.pod.clone(), std::mem::take(&mut self.id));
        // If this fails, the channel expires.
        runtime.spawn(async move { drop(pod.delete(&id, Only::Always).await) });
    }
}
