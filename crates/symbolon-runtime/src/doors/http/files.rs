//! The [file](crate::wire::file) that follows a request's JSON, and the one that follows its
//! response's.

use std::sync::{Mutex, MutexGuard, PoisonError};

use axum::body::{Body, HttpBody};
use axum::response::Response;
use futures::{StreamExt, TryStreamExt};
use http::header::{CONTENT_LENGTH, CONTENT_TYPE};
use http::request::Parts;
use http::{HeaderValue, StatusCode};
use symbolon_agent::Attachment;

use super::admission::Rejection;
use crate::wire::file;

/// The SDK knows nothing of files, so they go around it.
pub(crate) struct Files {
    /// Whether the caller can read a response that has one.
    pub is_accepted: bool,
    received: Mutex<Option<Attachment>>,
    to_send: Mutex<Option<Attachment>>,
}

/// The length of the JSON in a request that has a file.
pub(super) fn json_length(head: &Parts) -> Result<Option<usize>, Rejection> {
    let read = |value: &HeaderValue| {
        value.to_str().ok().and_then(|text| text.parse().ok()).ok_or_else(|| {
            let sentence = format!("The header {} must be a number of bytes.", file::JSON_LENGTH);
            Rejection::malformed(StatusCode::BAD_REQUEST, sentence)
        })
    };
    head.headers.get(file::JSON_LENGTH).map(read).transpose()
}

impl Files {
    /// Leaves the head as that of a request with only its JSON.
    pub(super) fn new(head: &mut Parts, received: Option<Attachment>) -> Self {
        if received.is_some() {
            head.headers.remove(CONTENT_LENGTH);
            head.headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        }
        let is_accepted = head.headers.get(file::ACCEPT_FILE).is_some_and(|it| it == "true");
        Self { is_accepted, received: received.into(), to_send: Mutex::default() }
    }

    pub fn take_received(&self) -> Option<Attachment> {
        lock(&self.received).take()
    }

    /// Has the file follow the response.
    pub fn send(&self, file: Attachment) {
        *lock(&self.to_send) = Some(file);
    }

    pub(super) fn append_to(&self, response: Response) -> Response {
        let file = lock(&self.to_send).take();
        let Some((file, length)) = file.zip(response.body().size_hint().exact()) else {
            return response;
        };
        let (mut head, json) = response.into_parts();
        head.headers.insert(file::JSON_LENGTH, length.into());
        head.headers.insert(CONTENT_LENGTH, (length + file.len() as u64).into());
        head.headers.insert(CONTENT_TYPE, HeaderValue::from_static(file::MEDIA_TYPE));
        let chunks = json.into_data_stream().chain(file.chunks().map_err(axum::Error::new));
        Response::from_parts(head, Body::from_stream(chunks))
    }
}

fn lock(file: &Mutex<Option<Attachment>>) -> MutexGuard<'_, Option<Attachment>> {
    file.lock().unwrap_or_else(PoisonError::into_inner)
}
