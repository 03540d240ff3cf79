//! MCP's stdio transport: one message a line, with requests answered as they end.

use std::collections::HashMap;
use std::io;
use std::sync::Arc;

use futures::stream::{self, Stream, StreamExt};
use rmcp::ErrorData;
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

use super::Tools;
use super::rpc::{Message, Response};
use crate::doors::http::body::largest_body;

/// Past this many unanswered requests, the host's next one waits.
const CONCURRENT_REQUESTS: usize = 256;

type Parsed = Result<Option<Message>, Box<Response>>;

/// Serves until the input ends, and then answers the requests that are under way.
pub(super) async fn serve(
    tools: Arc<Tools>,
    input: impl AsyncRead + Send + Unpin,
    mut output: impl AsyncWrite + Unpin,
) -> io::Result<()> {
    let mut messages = Box::pin(messages(input, largest_body(&tools.server.limits)));
    let closed = CancellationToken::new();
    let mut running = JoinSet::new();
    // The requests that are under way and have not been cancelled, by their tasks.
    let mut wanted = HashMap::new();
    loop {
        let takes_more = !closed.is_cancelled() && running.len() < CONCURRENT_REQUESTS;
        let response = tokio::select! {
            next = messages.next(), if takes_more => match next.transpose()? {
                Some(Ok(Some(message))) => {
                    if let Some(id) = message.id.clone() {
                        let cancel = closed.child_token();
                        let task = running.spawn(respond(tools.clone(), message, cancel.clone()));
                        wanted.insert(task.id(), (id, cancel.drop_guard()));
                    } else if let Some(cancelled) = cancelled(&message) {
                        wanted.retain(|_, (id, _)| *id != cancelled);
                    }
                    None
                }
                Some(Ok(None)) => None,
                Some(Err(response)) => Some(response),
                None => {
                    closed.cancel();
                    None
                }
            },
            Some(ended) = running.join_next_with_id() => {
                let (task, response) = ended?;
                wanted.remove(&task).map(|_| response)
            }
            else => return Ok(()),
        };
        if let Some(response) = response {
            match write(&mut output, &response).await {
                Err(error) if error.kind() == io::ErrorKind::BrokenPipe => closed.cancel(),
                written => written?,
            }
        }
    }
}

async fn respond(tools: Arc<Tools>, request: Message, cancel: CancellationToken) -> Box<Response> {
    let id = request.id.clone();
    let answer = match request.check_meta() {
        Ok(()) => tools.server.answer(&tools.backend, request, &cancel).await,
        Err(error) => Err(error),
    };
    Response::new(id, answer)
}

/// The id of the request that a notification cancels.
fn cancelled(notification: &Message) -> Option<Value> {
    notification
        .params
        .get("requestId")
        .filter(|_| notification.method == "notifications/cancelled")
}

async fn write(output: &mut (impl AsyncWrite + Unpin), response: &Response) -> io::Result<()> {
    output.write_all((response.to_json() + "\n").as_bytes()).await?;
    output.flush().await
}

/// A stream keeps a half-read line while a response is written.
fn messages(
    input: impl AsyncRead + Send + Unpin,
    longest: usize,
) -> impl Stream<Item = io::Result<Parsed>> + Send {
    stream::try_unfold(BufReader::new(input), move |mut input| async move {
        let (mut line, mut is_too_long) = (Vec::new(), false);
        // A line that is too long is read to its end, a piece at a time, and thrown away.
        while (&mut input).take(longest as u64).read_until(b'\n', &mut line).await? == longest
            && !line.ends_with(b"\n")
        {
            is_too_long = true;
            line.clear();
        }
        let parsed = if is_too_long {
            let cause = format!("the message is larger than the limit of {longest} bytes");
            Err(Response::new(None, Err(ErrorData::invalid_request(cause, None))))
        } else if line.is_empty() {
            return Ok(None);
        } else if line.trim_ascii().is_empty() {
            Ok(None)
        } else {
            Message::parse(&line)
        };
        Ok(Some((parsed, input)))
    })
}
