//! What commands that use the network need from the process: an async runtime, logs and signals.

use std::io::{IsTerminal, stderr};

use futures::stream::{self, Stream, StreamExt};
use tokio::runtime::Builder;
use tracing_subscriber::EnvFilter;

use crate::failure::{Failure, Outcome};
use crate::log_queue;

/// The variable that overrides a command's log filter.
const LOG_FILTER: &str = "SYMBOLON_LOG";

/// Runs a short exchange on this thread, which starts faster than a pool.
pub fn run_once(work: impl Future<Output = Outcome>) -> Outcome {
    run_on(Builder::new_current_thread(), work)
}

/// Runs a server on every core.
pub fn run_server(work: impl Future<Output = Outcome>) -> Outcome {
    run_on(Builder::new_multi_thread(), work)
}

fn run_on(mut builder: Builder, work: impl Future<Output = Outcome>) -> Outcome {
    let runtime = builder
        .enable_all()
        .build()
        .map_err(|error| Failure::undecided(format!("cannot start the async runtime: {error}")))?;
    let outcome = runtime.block_on(work);
    // A thread that waits on stdin, or a reasoner past its budget, must not hold the process.
    runtime.shutdown_background();
    log_queue::flush();
    outcome
}

/// Sends logs to stderr, filtered by `SYMBOLON_LOG` or else by `default`.
pub fn start_logs(default: &str) {
    let filter = EnvFilter::try_from_env(LOG_FILTER).unwrap_or_else(|_| EnvFilter::new(default));
    // It fails only when logs have already been started.
    let _ = tracing_subscriber::fmt()
        .with_env_filter(filter)
        .with_writer(|| log_queue::Writer)
        .with_ansi(stderr().is_terminal())
        .try_init();
}

/// As [`stop_requested`], or when the terminal closes. `nohup` leaves a command no terminal.
pub async fn person_left() {
    #[cfg(unix)]
    {
        use std::io::{stdin, stdout};

        use tokio::signal::unix::{SignalKind, signal};
        if (stdin().is_terminal() || stdout().is_terminal() || stderr().is_terminal())
            && let Ok(mut hang_up) = signal(SignalKind::hangup())
        {
            return tokio::select! {
                _ = hang_up.recv() => {}
                () = stop_requested() => {}
            };
        }
    }
    stop_requested().await;
}

/// Yields at each SIGHUP, which from now on does not end the process.
pub fn reload_requests() -> impl Stream<Item = ()> + Send + Unpin {
    #[cfg(unix)]
    {
        use tokio::signal::unix::{SignalKind, signal};
        if let Ok(mut hang_up) = signal(SignalKind::hangup()) {
            return stream::poll_fn(move |context| hang_up.poll_recv(context)).boxed();
        }
    }
    stream::empty().boxed()
}

/// Completes on Ctrl-C or, on Unix, SIGTERM.
pub async fn stop_requested() {
    #[cfg(unix)]
    {
        use tokio::signal::unix::{SignalKind, signal};
        if let Ok(mut terminate) = signal(SignalKind::terminate()) {
            tokio::select! {
                _ = terminate.recv() => return,
                Ok(()) = tokio::signal::ctrl_c() => return,
            }
        }
    }
    if tokio::signal::ctrl_c().await.is_err() {
        std::future::pending::<()>().await;
    }
}
