//! A queue between logs and stderr, so that a stderr which is full or closed stops no call.

use std::io::{self, Write};
use std::sync::{Condvar, Mutex, MutexGuard, Once, PoisonError};
use std::time::Duration;

/// Bytes that may wait for stderr. Lines past that are dropped and counted.
const CAPACITY: usize = 1 << 20;
const FLUSH_TIMEOUT: Duration = Duration::from_secs(1);

static QUEUE: Mutex<Queue> = Mutex::new(Queue { lines: Vec::new(), dropped: 0, is_writing: false });
static CHANGED: Condvar = Condvar::new();

struct Queue {
    lines: Vec<u8>,
    dropped: u64,
    is_writing: bool,
}

impl Queue {
    fn is_empty(&self) -> bool {
        self.lines.is_empty() && self.dropped == 0
    }
}

/// Takes each write for one whole line of the log.
pub struct Writer;

impl Write for Writer {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        push(line);
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Queues a line with its line feed, and never waits for stderr.
pub fn push(line: &[u8]) {
    static START: Once = Once::new();
    // With no thread to be had, the command goes on without a log.
    START.call_once(|| drop(std::thread::Builder::new().name("log".into()).spawn(write_for_ever)));
    let mut queue = lock();
    if queue.lines.len() + line.len() > CAPACITY {
        queue.dropped += 1;
    } else {
        queue.lines.extend_from_slice(line);
    }
    CHANGED.notify_all();
}

/// Waits a moment for the lines that are queued, before the process ends.
pub fn flush() {
    let is_behind = |queue: &mut Queue| queue.is_writing || !queue.is_empty();
    drop(CHANGED.wait_timeout_while(lock(), FLUSH_TIMEOUT, is_behind));
}

fn write_for_ever() {
    loop {
        let queue = CHANGED.wait_while(lock(), |queue| queue.is_empty());
        let mut queue = queue.unwrap_or_else(PoisonError::into_inner);
        let taken = Queue { lines: Vec::new(), dropped: 0, is_writing: true };
        let Queue { mut lines, dropped, .. } = std::mem::replace(&mut *queue, taken);
        drop(queue);
        if dropped > 0 {
            lines.extend(format!("warning: {dropped} lines of the log were dropped\n").bytes());
        }
        // With stderr closed there is nobody left to tell.
        let _ = io::stderr().write_all(&lines);
        lock().is_writing = false;
        CHANGED.notify_all();
    }
}

fn lock() -> MutexGuard<'static, Queue> {
    QUEUE.lock().unwrap_or_else(PoisonError::into_inner)
}
