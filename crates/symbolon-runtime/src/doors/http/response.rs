//! Keeping what a request holds until its response has been sent.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use axum::body::{Body, HttpBody};
use axum::response::Response;
use bytes::Bytes;
use hyper::body::{Frame, SizeHint};

/// A response up to this size goes into the connection's own buffers.
const SMALL_BYTES: u64 = 16 * 1024;

type Held = Arc<dyn Send + Sync>;

/// Drops `held` once the last byte is written, or the connection is gone.
pub(super) fn holding(response: Response, held: impl Send + Sync + 'static) -> Response {
    if response.body().size_hint().upper().is_some_and(|bytes| bytes <= SMALL_BYTES) {
        return response;
    }
    response.map(|body| Body::new(Holding { body, held: Arc::new(held) }))
}

struct Holding {
    body: Body,
    held: Held,
}

/// The server drops a body as soon as it has taken the last chunk, however large that is.
struct Chunk {
    bytes: Bytes,
    _held: Held,
}

impl AsRef<[u8]> for Chunk {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

impl HttpBody for Holding {
    type Data = Bytes;
    type Error = axum::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, axum::Error>>> {
        let frame = Pin::new(&mut self.body).poll_frame(context);
        let chunk = |bytes| Bytes::from_owner(Chunk { bytes, _held: self.held.clone() });
        frame.map_ok(|frame| frame.map_data(chunk))
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint()
    }
}
