//! Accepting connections, and letting go of those that are too many or too slow.

use std::collections::VecDeque;
use std::io::{self, IoSlice};
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::pin::{Pin, pin};
use std::task::{Context, Poll, ready};
use std::time::Duration;

use axum::Router;
use axum::extract::ConnectInfo;
use http::StatusCode;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, ReadBuf};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::AbortHandle;
use tokio::time::{Sleep, sleep, timeout};
use tower::ServiceExt;
use url::Url;

use super::body::LINGER;
use super::connections::Connections;
use crate::engine::Capacity;
use crate::wire::{ErrorCode, http_refusal};

/// Enough for a DPoP token and its proof, several times over.
const MAX_HEADER_BYTES: usize = 64 * 1024;
/// How many connections past the limit may be waiting for their one answer.
const MAX_EXCESS: usize = 64;
/// The requests that are served even past the limit, as they start.
const HEALTH_CHECKS: [&[u8]; 4] =
    [b"GET /health ", b"GET /ready ", b"HEAD /health ", b"HEAD /ready "];
const ACCEPT_BACKOFF: Duration = Duration::from_millis(100);

/// Serves until `stop` completes, and gives what waits for the connections that are still open.
pub(crate) async fn accept(
    listener: TcpListener,
    router: Router,
    capacity: &Capacity,
    stop: impl Future<Output = ()>,
) -> GracefulShutdown {
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(capacity.read_timeout);
    http.max_buf_size(MAX_HEADER_BYTES);
    let mut connections = Connections::new(capacity.connections.get() as usize);
    let mut excess = VecDeque::<AbortHandle>::new();
    let open = GracefulShutdown::new();
    let mut stop = pin!(stop);
    loop {
        let accepted = tokio::select! {
            accepted = listener.accept() => accepted,
            () = &mut stop => return open,
        };
        let (stream, peer) = match accepted {
            Ok(accepted) => accepted,
            Err(error) => {
                // Usually there are no file descriptors left, and trying at once would spin.
                tracing::warn!(%error, "cannot accept a connection");
                sleep(ACCEPT_BACKOFF).await;
                continue;
            }
        };
        if !connections.make_room() {
            // The oldest makes room, so that silent connections cannot keep a health check out.
            excess.retain(|task| !task.is_finished());
            if excess.len() >= MAX_EXCESS
                && let Some(oldest) = excess.pop_front()
            {
                oldest.abort();
            }
            let answer = answer_once(stream, http.clone(), router.clone());
            excess.push_back(tokio::spawn(timeout(LINGER, answer)).abort_handle());
            continue;
        }
        // Without this a reply is only slower.
        let _ = stream.set_nodelay(true);
        let stream = WriteTimeout { stream, timeout: capacity.read_timeout, stalled: None };
        connections.spawn(|connection| {
            let router = router.clone();
            let service = hyper::service::service_fn(move |mut request: http::Request<_>| {
                request.extensions_mut().insert(ConnectInfo(peer));
                request.extensions_mut().insert(connection.clone());
                router.clone().oneshot(request)
            });
            let served = open.watch(http.serve_connection(TokioIo::new(stream), service));
            async move {
                if let Err(error) = served.await {
                    tracing::debug!(%error, %peer, "a connection ended early");
                }
            }
        });
    }
}

/// Where a listener is reached from its own machine.
pub(crate) fn url_of(mut address: SocketAddr) -> Result<Url, url::ParseError> {
    if address.ip().is_unspecified() {
        let is_v4 = address.is_ipv4();
        address.set_ip(if is_v4 { Ipv4Addr::LOCALHOST.into() } else { Ipv6Addr::LOCALHOST.into() });
    }
    format!("http://{address}/").parse()
}

/// Serves a health check on a connection past the limit, and rejects anything else.
async fn answer_once(
    stream: TcpStream,
    mut http: http1::Builder,
    router: Router,
) -> io::Result<()> {
    // A client takes an answer that comes before its request for a broken connection.
    let mut start = [0; 16];
    stream.peek(&mut start).await?;
    if !HEALTH_CHECKS.iter().any(|check| start.starts_with(check)) {
        return reject(stream).await;
    }
    let service = hyper::service::service_fn(move |request: http::Request<_>| {
        router.clone().oneshot(request)
    });
    let connection = http.keep_alive(false).serve_connection(TokioIo::new(stream), service);
    connection.await.map_err(io::Error::other)
}

async fn reject(mut stream: TcpStream) -> io::Result<()> {
    let (status, sentence) =
        (StatusCode::SERVICE_UNAVAILABLE, "The limit on connections has been hit.");
    let body = http_refusal(status, ErrorCode::Limit, sentence).to_string();
    let response = format!(
        "HTTP/1.1 {status}\r\nretry-after: 1\r\nconnection: close\r\n\
         content-type: application/json\r\ncontent-length: {}\r\n\r\n{body}",
        body.len()
    );
    stream.write_all(response.as_bytes()).await?;
    stream.shutdown().await?;
    // Closing with the request unread would reset the connection and lose the answer.
    while stream.read(&mut [0; 1024]).await? > 0 {}
    Ok(())
}

/// A connection that fails once its peer has stopped reading for too long.
struct WriteTimeout {
    stream: TcpStream,
    timeout: Duration,
    stalled: Option<Pin<Box<Sleep>>>,
}

impl WriteTimeout {
    fn unless_stalled(
        &mut self,
        context: &mut Context<'_>,
        written: Poll<io::Result<usize>>,
    ) -> Poll<io::Result<usize>> {
        if written.is_ready() {
            self.stalled = None;
            return written;
        }
        let stalled = self.stalled.get_or_insert_with(|| Box::pin(sleep(self.timeout)));
        ready!(stalled.as_mut().poll(context));
        Poll::Ready(Err(io::ErrorKind::TimedOut.into()))
    }
}

impl AsyncRead for WriteTimeout {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_read(context, buffer)
    }
}

impl AsyncWrite for WriteTimeout {
    fn poll_write(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.poll_write_vectored(context, &[IoSlice::new(bytes)])
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        slices: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        let written = Pin::new(&mut self.stream).poll_write_vectored(context, slices);
        self.unless_stalled(context, written)
    }

    fn is_write_vectored(&self) -> bool {
        self.stream.is_write_vectored()
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(context)
    }
}
