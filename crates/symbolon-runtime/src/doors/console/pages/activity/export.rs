//! The file of `symbolon receipts export`, as a download.

use std::io::{self, BufWriter, Write};
use std::sync::Arc;

use axum::Extension;
use axum::body::Body;
use axum::extract::State;
use axum::response::{IntoResponse, Response};
use futures::SinkExt;
use futures::channel::mpsc;
use http::StatusCode;
use http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use tokio::runtime::Handle;

use super::filter;
use crate::doors::console::Site;
use crate::doors::console::form::Form;
use crate::doors::console::view::Page;
use crate::doors::console::viewer::Viewer;

const CHUNK_BYTES: usize = 64 * 1024;

/// Only the operator may have one, since it tells when every other call was made.
pub async fn export(
    State(site): State<Arc<Site>>,
    Extension(viewer): Extension<Viewer>,
    Extension(query): Extension<Form>,
) -> Result<Response, Page> {
    if !viewer.is_operator() {
        return Err(Page::not_found());
    }
    let filter = filter::read(&viewer, &query)
        .map_err(|cause| Page::error(StatusCode::BAD_REQUEST, "Nothing was exported", &cause))?;
    let permit = site.exports.clone().try_acquire_owned().map_err(|_| {
        let advice = "Other exports are under way. Try again when they have ended.";
        Page::error(StatusCode::TOO_MANY_REQUESTS, "Nothing was exported", advice)
    })?;
    let (engine, runtime) = (viewer.engine().clone(), Handle::current());
    let (mut sender, chunks) = mpsc::channel(1);
    // An export writes without yielding, and a slow download makes it wait.
    tokio::task::spawn_blocking(move || {
        let output = BufWriter::with_capacity(CHUNK_BYTES, Download(sender.clone()));
        let written = crate::receipt::export(&engine.ledger, &filter, &engine.key, output);
        if let Err(error) = runtime.block_on(written) {
            tracing::warn!(%error, "an export was not completed");
            // This breaks the download off, so that the browser keeps no part of a file.
            let _ = sender.try_send(Err(io::Error::other(error.to_string())));
        }
        drop(permit);
    });
    let headers = [
        (CONTENT_TYPE, "application/json"),
        (CONTENT_DISPOSITION, r#"attachment; filename="receipts.json""#),
    ];
    Ok((headers, Body::from_stream(chunks)).into_response())
}

struct Download(mpsc::Sender<io::Result<Vec<u8>>>);

impl Write for Download {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let sent = futures::executor::block_on(self.0.send(Ok(bytes.to_vec())));
        sent.map(|()| bytes.len()).map_err(|_| io::ErrorKind::BrokenPipe.into())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
