//! MCP over a child's stdin and stdout, one message to a line.
//!
//! Each pipe has a thread, so the child is ended in order even when the async runtime has gone.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{ChildStderr, ChildStdin, ChildStdout};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::thread;
use std::time::Duration;

use async_trait::async_trait;
use symbolon_rdf::text::printable_line;
use tokio::sync::{mpsc, oneshot};

use super::process::{Launch, Process};
use super::rpc::{Answer, Connection, Fault, Incoming, Outgoing, Received, too_large};

/// The messages that may wait for a server that does not read.
const QUEUE: usize = 64;
/// A longer line of the server's log is taken in pieces.
const LONGEST_LOG_LINE: u64 = 1_000;
/// How long the log of a server that has ended may take to arrive.
const LOG_DELAY: Duration = Duration::from_millis(100);
const ENDED: &str = "the MCP server has ended";

pub(super) struct Stdio {
    // It is dropped first, which closes the server's stdin and so asks it to end.
    queue: mpsc::Sender<Outgoing>,
    process: Arc<Mutex<Process>>,
    shared: Arc<Shared>,
}

struct Shared {
    /// Who waits for which request. There is no map once the server has ended.
    waiting: Mutex<Option<HashMap<u64, oneshot::Sender<Answer>>>>,
    tools_changed: AtomicBool,
    last_log_line: Mutex<Option<String>>,
}

/// Forgets a request when its caller stops waiting.
struct Waiting<'a>(&'a Shared, u64);

impl Stdio {
    pub fn start(launch: &Launch, max_bytes: usize) -> Result<Self, Fault> {
        let (process, (stdin, stdout, stderr)) = launch.start().map_err(Fault::not_sent)?;
        let (queue, queued) = mpsc::channel(QUEUE);
        let shared = Arc::new(Shared {
            waiting: Mutex::new(Some(HashMap::new())),
            tools_changed: AtomicBool::new(false),
            last_log_line: Mutex::new(None),
        });
        let stdio = Self { queue, process: Arc::new(Mutex::new(process)), shared };
        let (replies, process) = (stdio.queue.downgrade(), Arc::downgrade(&stdio.process));
        stdio.spawn(move |shared| shared.write(stdin, queued))?;
        stdio.spawn(move |shared| shared.log(stderr))?;
        stdio.spawn(move |shared| {
            let fault = shared.read(stdout, &replies, max_bytes);
            shared.end(&fault, &process);
        })?;
        Ok(stdio)
    }

    fn spawn(&self, work: impl FnOnce(&Shared) + Send + 'static) -> Result<(), Fault> {
        let shared = self.shared.clone();
        let thread = thread::Builder::new().name("mcp-server".into()).spawn(move || work(&shared));
        thread.map(drop).map_err(|error| Fault::not_sent(format!("cannot start a thread: {error}")))
    }
}

#[async_trait]
impl Connection for Stdio {
    async fn request(&self, id: u64, message: Outgoing) -> Answer {
        let (sender, answer) = oneshot::channel();
        lock(&self.shared.waiting).as_mut().ok_or_else(closed)?.insert(id, sender);
        let _waiting = Waiting(&self.shared, id);
        self.notify(message).await?;
        answer.await.unwrap_or_else(|_| Err(Fault::interrupted(ENDED)))
    }

    async fn notify(&self, message: Outgoing) -> Result<(), Fault> {
        self.queue.send(message).await.map_err(|_| closed())
    }

    fn try_notify(&self, message: Outgoing) {
        let _ = self.queue.try_send(message);
    }

    fn take_tools_changed(&self) -> bool {
        self.shared.tools_changed.swap(false, Ordering::SeqCst)
    }

    fn is_open(&self) -> bool {
        lock(&self.shared.waiting).is_some() && !lock(&self.process).has_ended()
    }

    fn last_log_line(&self) -> Option<String> {
        lock(&self.shared.last_log_line).clone()
    }

    fn abort(&self) {
        let fault = Fault::interrupted("the MCP server stopped answering, and was ended");
        self.shared.end(&fault, &Arc::downgrade(&self.process));
    }
}

impl Shared {
    fn write(&self, mut stdin: ChildStdin, mut queued: mpsc::Receiver<Outgoing>) {
        while let Some(Outgoing { id, mut text, .. }) = queued.blocking_recv() {
            let is_awaited =
                |id| lock(&self.waiting).as_ref().is_some_and(|it| it.contains_key(&id));
            text.push('\n');
            if id.is_none_or(is_awaited)
                && stdin.write_all(text.as_bytes()).is_err()
                && let Some(id) = id
            {
                thread::sleep(LOG_DELAY);
                self.answer(id, Err(closed()));
            }
        }
    }

    /// Hands out the server's messages, and says why there are no more.
    fn read(
        &self,
        stdout: ChildStdout,
        replies: &mpsc::WeakSender<Outgoing>,
        max_bytes: usize,
    ) -> Fault {
        let mut stdout = BufReader::new(stdout);
        // All that comes between two answers is counted, so a flood of short lines ends too.
        let mut left = max_bytes as u64;
        loop {
            let mut line = Vec::new();
            match stdout.by_ref().take(left.saturating_add(1)).read_until(b'\n', &mut line) {
                Ok(length) if length as u64 > left => return too_large(max_bytes).into(),
                Ok(length @ 1..) => left -= length as u64,
                Ok(0) | Err(_) => {
                    thread::sleep(LOG_DELAY);
                    return Fault::interrupted("the MCP server ended before it answered");
                }
            }
            for message in Incoming::parse(&line) {
                match message.receive(&self.tools_changed) {
                    Received::Answer(id, answer) => {
                        if self.answer(id, answer) {
                            left = max_bytes as u64;
                        }
                    }
                    Received::Reply(reply) => {
                        let _ = replies.upgrade().map(|queue| queue.try_send(reply));
                    }
                    Received::Nothing => {}
                }
            }
        }
    }

    fn log(&self, stderr: ChildStderr) {
        let (mut stderr, mut line) = (BufReader::new(stderr), Vec::new());
        while let Ok(1..) = stderr.by_ref().take(LONGEST_LOG_LINE).read_until(b'\n', &mut line) {
            let text = printable_line(String::from_utf8_lossy(&line).trim()).into_owned();
            if !text.is_empty() {
                tracing::debug!("MCP server: {text}");
                let mut last = lock(&self.last_log_line);
                // Runtimes follow an error with a stack trace or their version, which say less.
                let is_error = |text: &str| text.contains("Error") || text.contains("error");
                if is_error(&text) || !last.as_deref().is_some_and(is_error) {
                    *last = Some(text);
                }
            }
            line.clear();
        }
    }

    /// Whether anyone waited for it.
    fn answer(&self, id: u64, answer: Answer) -> bool {
        let sender = lock(&self.waiting).as_mut().and_then(|waiting| waiting.remove(&id));
        sender.is_some_and(|sender| sender.send(answer).is_ok())
    }

    fn end(&self, fault: &Fault, process: &Weak<Mutex<Process>>) {
        let waiting = lock(&self.waiting).take();
        if let Some(process) = process.upgrade() {
            lock(&process).kill();
        }
        for sender in waiting.into_iter().flat_map(HashMap::into_values) {
            let _ = sender.send(Err(fault.clone()));
        }
    }
}

impl Drop for Waiting<'_> {
    fn drop(&mut self) {
        lock(&self.0.waiting).as_mut().map(|waiting| waiting.remove(&self.1));
    }
}

fn closed() -> Fault {
    Fault::Closed(ENDED.into())
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
