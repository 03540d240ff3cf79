//! MCP's stdio transport: one message a line, with requests answered as they end.

use std::collections::HashMap;
use std::io;
use std::sync::Arc;

use futures::channel::mpsc;
use futures::stream::{self, Stream, StreamExt};
use rmcp::ErrorData;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;
use symbolon_rdf::Limits;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

use super::Tools;
use super::elicitation::Host;
use super::rpc::{Incoming, Message, Response};
use crate::doors::http::body::largest_body;
use crate::doors::http::count;

/// Past this many unanswered requests, the host's next one waits.
const CONCURRENT_REQUESTS: usize = 256;

type Parsed = Result<Incoming, Box<Response>>;

/// Serves until the input ends, and then answers the requests that are under way.
pub(super) async fn serve(
    tools: Arc<Tools>,
    input: impl AsyncRead + Send + Unpin,
    mut output: impl AsyncWrite + Unpin,
) -> io::Result<()> {
    let mut messages = Box::pin(messages(input, tools.server.limits));
    let largest = largest_body(&tools.server.limits);
    let closed = CancellationToken::new();
    let mut running = JoinSet::new();
    // The requests that are under way and have not been cancelled, by their tasks.
    let mut wanted = HashMap::new();
    let (to_host, mut own_requests) = mpsc::unbounded();
    let mut host = Host::CannotAsk;
    // The bytes of running messages. Past the size of one of the largest, the next one waits too.
    let mut bytes = 0;
    loop {
        let takes_more =
            !closed.is_cancelled() && running.len() < CONCURRENT_REQUESTS && bytes < largest;
        let line = tokio::select! {
            next = messages.next(), if takes_more => match next.transpose()? {
                Some((Ok(Incoming::Message(message)), length)) => {
                    if message.method == "initialize" && message.offers_forms() {
                        host = Host::Listens(to_host.clone());
                    }
                    if let Some(id) = message.id.clone() {
                        let cancel = closed.child_token();
                        let answer = respond(tools.clone(), message, host.clone(), cancel.clone());
                        let task = running.spawn(async move { (answer.await, length) });
                        bytes += length;
                        wanted.insert(task.id(), (id, cancel.drop_guard()));
                    } else if let Some(cancelled) = cancelled(&message) {
                        wanted.retain(|_, (id, _)| *id != cancelled);
                    }
                    None
                }
                Some((Ok(Incoming::Response { id, result }), _)) => {
                    tools.server.take_answer(&tools.backend, &id, &result).await;
                    None
                }
                Some((Ok(Incoming::Nothing), _)) => None,
                Some((Err(response), _)) => Some(response.to_json()),
                None => {
                    closed.cancel();
                    None
                }
            },
            Some(ended) = running.join_next_with_id() => {
                let (task, (response, length)) = ended?;
                bytes -= length;
                wanted.remove(&task).map(|_| response.to_json())
            }
            line = own_requests.next(), if !closed.is_cancelled() => line,
            else => return Ok(()),
        };
        if let Some(line) = line {
            match write(&mut output, line).await {
                Err(error) if error.kind() == io::ErrorKind::BrokenPipe => closed.cancel(),
                written => written?,
            }
        }
    }
}

async fn respond(
    tools: Arc<Tools>,
    request: Message,
    host: Host,
    cancel: CancellationToken,
) -> Box<Response> {
    let id = request.id.clone();
    let answer = match request.check_meta() {
        Ok(()) => tools.server.answer(&tools.backend, request, host, &cancel).await,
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

/// The id of a message that is too large to build, so that its sender does not wait for ever.
fn id_of(line: &[u8]) -> Option<Value> {
    #[derive(Deserialize)]
    struct Identified<'a> {
        #[serde(borrow)]
        id: &'a RawValue,
    }
    let id = serde_json::from_slice::<Identified>(line).ok()?.id.get();
    (!id.starts_with(['[', '{'])).then(|| id.parse().ok())?
}

async fn write(output: &mut (impl AsyncWrite + Unpin), line: String) -> io::Result<()> {
    output.write_all((line + "\n").as_bytes()).await?;
    output.flush().await
}

/// Each message with its length. A stream keeps a half-read line while a response is written.
fn messages(
    input: impl AsyncRead + Send + Unpin,
    limits: Limits,
) -> impl Stream<Item = io::Result<(Parsed, usize)>> + Send {
    let longest = largest_body(&limits);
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
            Ok(Incoming::Nothing)
        } else if let Err(overrun) = count::memory(&line, &limits) {
            Err(Response::new(
                id_of(&line),
                Err(ErrorData::invalid_request(overrun.sentence, None)),
            ))
        } else {
            Incoming::parse(&line)
        };
        Ok(Some(((parsed, line.len()), input)))
    })
}
