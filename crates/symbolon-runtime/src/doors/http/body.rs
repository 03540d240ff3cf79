//! Reading a request's body within a size, a time and a share of memory.

use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use a2a::{Message, Part};
use a2a_server::jsonrpc::MAX_REQUEST_BODY_BYTES;
use axum::body::{BodyDataStream, HttpBody};
use bytes::Bytes;
use futures::StreamExt;
use http::StatusCode;
use serde_json::{Value, json};
use symbolon_rdf::Limits;
use tokio::time::{Instant, timeout_at};

use super::admission::Rejection;
use super::count;
use crate::engine::{Caller, Capacity, Share, Shares};

/// Room for ids, metadata and a handshake.
pub(super) const FRAME_BYTES: usize = 64 * 1024;
/// How many bodies of the largest size may be in memory at once.
const LARGEST_AT_ONCE: usize = 8;
/// How many bodies with the most values may be. A value takes far more memory than its bytes.
const FULLEST_AT_ONCE: usize = 4;
/// The values of an ordinary request, which come out of nobody's share.
const FREE_VALUES: usize = 128;
/// A sender earns time by keeping up this many bytes a second, so a large body can be slow.
const SLOWEST_RATE: u64 = 64 * 1024;

/// How long the rest of a refused request is read and thrown away.
pub(super) const LINGER: Duration = Duration::from_secs(2);

/// The size of the largest request whose message and attachment are within the limits.
pub(crate) fn largest_body(limits: &Limits) -> usize {
    // Base64 and JSON's usual escapes at most double what they carry.
    let content = limits.data_bytes.saturating_add(limits.message_bytes);
    content.saturating_mul(2).saturating_add(FRAME_BYTES)
}

pub(super) struct Bodies {
    largest: usize,
    timeout: Duration,
    limits: Limits,
    bytes: Shares,
    values: Shares,
}

/// What a body takes of its caller's shares of memory, until this is dropped.
pub(super) struct Memory {
    bytes: Share,
    values: Share,
}

impl Bodies {
    pub fn new(capacity: &Capacity) -> Self {
        let largest = largest_body(&capacity.rdf);
        Self {
            largest,
            timeout: capacity.read_timeout,
            limits: capacity.rdf,
            bytes: Shares::new(largest.saturating_mul(LARGEST_AT_ONCE)),
            values: Shares::new(count::most_values(&capacity.rdf).saturating_mul(FULLEST_AT_ONCE)),
        }
    }

    /// Reads a body, and counts its values before any door builds them.
    pub async fn read(
        &self,
        caller: &Caller,
        chunks: &mut BodyDataStream,
    ) -> Result<(Bytes, Memory), Rejection> {
        self.check_size(HttpBody::size_hint(chunks).lower().try_into().unwrap_or(usize::MAX))?;
        let started = Instant::now();
        let mut memory = Memory { bytes: self.bytes.of(caller), values: self.values.of(caller) };
        let mut bytes = Vec::new();
        loop {
            let earned = Duration::from_secs(bytes.len() as u64 / SLOWEST_RATE);
            let next = timeout_at(started + self.timeout + earned, chunks.next()).await;
            let chunk = match next.map_err(|_| self.too_slow())? {
                Some(chunk) => chunk.map_err(|_| {
                    Rejection::malformed(StatusCode::BAD_REQUEST, "The request's body broke off.")
                })?,
                None => break,
            };
            self.check_size(bytes.len() + chunk.len())?;
            bytes.extend_from_slice(&chunk);
            // Small bodies are bounded by the connections, so large ones cannot crowd them out.
            reserve(&mut memory.bytes, bytes.len().saturating_sub(FRAME_BYTES))?;
        }
        let values = count::values(&bytes, &self.limits)?;
        reserve(&mut memory.values, values.saturating_sub(FREE_VALUES))?;
        Ok((bytes.into(), memory))
    }

    fn check_size(&self, size: usize) -> Result<(), Rejection> {
        if size > self.largest { Err(too_large(self.largest)) } else { Ok(()) }
    }

    fn too_slow(&self) -> Rejection {
        let timeout = humantime::format_duration(self.timeout);
        let sentence = format!("The request's body did not arrive within the limit of {timeout}.");
        Rejection::limit(StatusCode::REQUEST_TIMEOUT, sentence)
    }
}

fn reserve(share: &mut Share, units: usize) -> Result<(), Rejection> {
    if share.grow_to(units) {
        return Ok(());
    }
    let sentence = "The limit on this caller's share of memory has been hit. Try again.";
    Err(Rejection::limit(StatusCode::SERVICE_UNAVAILABLE, sentence))
}

/// A caller who is still sending would see a broken connection in place of its refusal.
pub(super) fn discard(mut chunks: BodyDataStream) {
    let read_on = async move { while let Some(Ok(_)) = chunks.next().await {} };
    tokio::spawn(tokio::time::timeout(LINGER, read_on));
}

fn too_large(limit: usize) -> Rejection {
    let sentence = format!("The request is larger than the limit of {limit} bytes.");
    Rejection::limit(StatusCode::PAYLOAD_TOO_LARGE, sentence)
}

/// The SDK's limit on a body is fixed, and below the largest attachment in base64. Such an
/// attachment is lifted out of the body and put back into the message once the SDK has read it.
#[derive(Default)]
pub(crate) struct LargePart(Mutex<Option<(usize, Part)>>);

impl LargePart {
    /// An A2A request's body as the SDK can take it, and what had to be lifted out.
    pub(super) fn split(body: Bytes) -> Result<(Bytes, Self), Rejection> {
        if body.len() <= MAX_REQUEST_BODY_BYTES {
            return Ok((body, Self::default()));
        }
        Self::lift(&body).ok_or_else(|| too_large(MAX_REQUEST_BODY_BYTES))
    }

    fn lift(body: &[u8]) -> Option<(Bytes, Self)> {
        let mut json: Value = serde_json::from_slice(body).ok()?;
        let place =
            if json.get("params").is_some() { "/params/message/parts" } else { "/message/parts" };
        let size = |part: &Value| Some(part.get("raw").or(part.get("text"))?.as_str()?.len());
        let parts = json.pointer_mut(place)?.as_array_mut()?;
        let (index, part) = parts.iter_mut().enumerate().max_by_key(|(_, part)| size(part))?;
        let part = serde_json::from_value(std::mem::replace(part, json!({ "text": "" }))).ok()?;
        let rest =
            serde_json::to_vec(&json).ok().filter(|rest| rest.len() <= MAX_REQUEST_BODY_BYTES)?;
        Some((rest.into(), Self(Mutex::new(Some((index, part))))))
    }

    pub fn put_back(&self, message: &mut Message) {
        if let Some((index, part)) = self.0.lock().unwrap_or_else(PoisonError::into_inner).take()
            && let Some(stand_in) = message.parts.get_mut(index)
        {
            *stand_in = part;
        }
    }
}
