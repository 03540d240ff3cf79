//! Reading a request's body within a size, a time and a share of memory.

use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use a2a::{Message, Part};
use a2a_server::jsonrpc::MAX_REQUEST_BODY_BYTES;
use axum::body::{Body, BodyDataStream, HttpBody};
use bytes::Bytes;
use futures::{StreamExt, stream};
use http::StatusCode;
use serde_json::{Value, json};
use symbolon_agent::{Attachment, TransportError};
use symbolon_rdf::Limits;
use tokio::time::{Instant, timeout_at};

use super::admission::Rejection;
use super::count;
use crate::engine::{Account, Caller, Engine};
use crate::wire::file;

/// Room for ids, metadata and a handshake.
pub(super) const FRAME_BYTES: usize = 64 * 1024;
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

/// A body that is yet to be read. Whatever is left of it is thrown away.
pub(super) struct Unread {
    /// `None` once it has ended.
    chunks: Option<BodyDataStream>,
    timeout: Duration,
    started: Option<Instant>,
    bytes: u64,
}

impl Unread {
    pub fn new(body: Body, timeout: Duration) -> Self {
        let chunks = (!body.is_end_stream()).then(|| body.into_data_stream());
        Self { chunks, timeout, started: None, bytes: 0 }
    }

    /// Reads the JSON, and counts its values before any door builds them. If it has a length of its
    /// own, a file follows.
    pub async fn read(
        mut self,
        engine: &Engine,
        (caller, account): (&Caller, &Account),
        json_length: Option<usize>,
    ) -> Result<(Bytes, Option<Attachment>), Rejection> {
        let largest = largest_body(&engine.capacity.rdf);
        let check = |size| if size > largest { Err(too_large(largest)) } else { Ok(()) };
        let declared = self.chunks.as_ref().map_or(0, |chunks| HttpBody::size_hint(chunks).lower());
        let declared = usize::try_from(declared).unwrap_or(usize::MAX);
        let expected = json_length.unwrap_or(declared);
        check(expected)?;
        let spool = json_length.map(|length| (length, engine.spool(caller)));
        if let Some((length, spool)) = &spool {
            spool.check(declared.saturating_sub(*length))?;
        }
        account.expect_body(expected, self.timeout).await?;

        let (mut json, mut more) = (Vec::new(), Bytes::new());
        while json_length.is_none_or(|length| json.len() < length)
            && let Some(mut chunk) = self.next().await?
        {
            if let Some(length) = json_length {
                more = chunk.split_off(chunk.len().min(length - json.len()));
            }
            check(json.len() + chunk.len())?;
            account.reserve_body(json.len() + chunk.len(), 0)?;
            json.extend_from_slice(&chunk);
        }
        account.reserve_body(json.len(), count::memory(&json, &engine.capacity.rdf)?)?;
        let Some((_, spool)) = spool else { return Ok((json.into(), None)) };
        let rest = stream::try_unfold(self, async |mut body| {
            Ok(body.next().await?.map(|chunk| (chunk, body)))
        });
        let chunks = stream::iter([Ok(more)]).chain(rest).boxed();
        Ok((json.into(), Some(spool.receive(chunks, file::MEDIA_TYPE).await?)))
    }

    async fn next(&mut self) -> Result<Option<Bytes>, TransportError> {
        let Some(chunks) = &mut self.chunks else { return Ok(None) };
        let earned = Duration::from_secs(self.bytes / SLOWEST_RATE);
        let deadline = *self.started.get_or_insert_with(Instant::now) + self.timeout + earned;
        match timeout_at(deadline, chunks.next()).await {
            Ok(Some(Ok(chunk))) => {
                self.bytes += chunk.len() as u64;
                Ok(Some(chunk))
            }
            Ok(None) => {
                self.chunks = None;
                Ok(None)
            }
            Ok(Some(Err(_))) => {
                Err(TransportError::Interrupted("The request's body broke off.".into()))
            }
            Err(_) => Err(TransportError::TimedOut(format!(
                "The request's body did not arrive within the limit of {}.",
                humantime::format_duration(self.timeout)
            ))),
        }
    }
}

/// A caller who is still sending would see a broken connection in place of its refusal.
impl Drop for Unread {
    fn drop(&mut self) {
        if let Some(mut chunks) = self.chunks.take()
            && let Ok(runtime) = tokio::runtime::Handle::try_current()
        {
            let read_on = async move { while let Some(Ok(_)) = chunks.next().await {} };
            runtime.spawn(tokio::time::timeout(LINGER, read_on));
        }
    }
}

impl From<TransportError> for Rejection {
    fn from(error: TransportError) -> Self {
        match error {
            TransportError::TimedOut(sentence) => {
                Self::limit(StatusCode::REQUEST_TIMEOUT, sentence)
            }
            TransportError::TooLarge(sentence) => {
                Self::limit(StatusCode::PAYLOAD_TOO_LARGE, sentence)
            }
            _ => Self::malformed(StatusCode::BAD_REQUEST, error.to_string()),
        }
    }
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
