//! The HTTP client, and the guard for URLs that a peer supplied.

#[cfg(feature = "http")]
mod client;
mod guarded;
mod origins;
#[cfg(feature = "http")]
mod pools;
#[cfg(feature = "http")]
mod websocket;

use std::fmt;
use std::time::Duration;

use bytes::{Bytes, BytesMut};
use futures::TryStreamExt;
use http::Request;
use symbolon_agent::{ByteStream, TransportError};
use url::{Position, Url};

use crate::timer;

#[cfg(feature = "http")]
pub use client::{CaError, Meter, Outbound, OutboundBuilder};
pub use guarded::{FetchError, Fetched, Guarded};
pub use origins::{Forbidden, Origins, is_cleartext, is_loopback, is_public};

pub(crate) const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);

async fn with_timeout<T, E: From<TransportError>>(
    timeout: Duration,
    url: &Url,
    work: impl Future<Output = Result<T, E>>,
) -> Result<T, E> {
    timer::timeout(timeout, work).await.unwrap_or_else(|| {
        let (url, limit) = (redacted(url), humantime::format_duration(timeout));
        Err(TransportError::TimedOut(format!("{url} did not answer within {limit}")).into())
    })
}

fn url_of(request: &Request<Bytes>) -> Result<Url, TransportError> {
    Url::parse(&request.uri().to_string()).map_err(|error| {
        TransportError::NotSent(format!("cannot reach {}: {error}", request.uri().path()))
    })
}

/// Reads a body of at most `limit` bytes.
pub(crate) async fn collect(
    mut body: ByteStream,
    limit: usize,
    url: &Url,
) -> Result<Bytes, TransportError> {
    let mut bytes = BytesMut::new();
    while let Some(chunk) = body.try_next().await? {
        if chunk.len() > limit - bytes.len() {
            let sentence =
                format!("the answer from {} is over the limit of {limit} bytes", redacted(url));
            return Err(TransportError::TooLarge(sentence));
        }
        bytes.extend_from_slice(&chunk);
    }
    Ok(bytes.freeze())
}

/// A URL without the parts that may hold a secret.
pub(crate) fn redacted(url: &Url) -> String {
    let rest = &url[Position::BeforeHost..Position::AfterPath];
    format!("{}:{}{rest}", url.scheme(), if url.has_host() { "//" } else { "" })
}

fn not_sent(url: &Url, cause: &dyn fmt::Display) -> TransportError {
    TransportError::NotSent(format!("cannot reach {}: {cause}", redacted(url)))
}
