//! What passes between the command and the person before a request is sent.

use std::io::{self, IsTerminal};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use symbolon_protocol::words::Missing;
use symbolon_runtime::client::{
    Answer, Ask, Client, ClientBuilder, ClientError, Prepared, StepKind,
};
use symbolon_runtime::wire::ErrorCode;

use super::print::{Printer, step};
use crate::output;

pub struct Dialogue {
    /// Whether there is a person to ask.
    is_interactive: bool,
    /// A dry run's steps are left out, or they would look like those of the change.
    is_in_dry_run: Arc<AtomicBool>,
}

impl Dialogue {
    pub fn new() -> Self {
        let is_interactive = io::stdin().is_terminal() && io::stderr().is_terminal();
        Self { is_interactive, is_in_dry_run: Arc::default() }
    }

    /// Shows every step, or only those that a person must see.
    pub fn show_steps(&self, builder: ClientBuilder, shows_all: bool) -> ClientBuilder {
        let is_in_dry_run = self.is_in_dry_run.clone();
        builder.on_step(move |taken| {
            let is_wanted = shows_all && !is_in_dry_run.load(Ordering::Relaxed);
            if is_wanted
                || matches!(
                    taken.kind,
                    StepKind::Downgrade | StepKind::Warning | StepKind::Approval
                )
            {
                step(taken.kind, &taken.detail);
            }
        })
    }

    /// Prepares the request, and asks the person for each thing that it lacks.
    pub async fn prepare(&self, client: &Client, mut ask: Ask) -> Result<Prepared, ClientError> {
        ask = ask.wait_for_approval(self.is_interactive);
        let mut has_asked = false;
        loop {
            let outcome = client.prepare(ask.clone()).await;
            let Some(missing) = self.missing(client, &outcome).await else { return outcome };
            // The first reason only repeats the question, unless it lists the known names.
            if let Err(error) = &outcome
                && (has_asked || error.is_unknown_name())
            {
                output::note(error.to_string().lines().next().unwrap_or_default());
            }
            let Some(answer) = question(&missing.question()).await else { return outcome };
            (ask, has_asked) = (ask.complete(missing, answer), true);
        }
    }

    async fn missing(
        &self,
        client: &Client,
        outcome: &Result<Prepared, ClientError>,
    ) -> Option<Missing> {
        match outcome {
            _ if !self.is_interactive => None,
            Err(error) => error.missing().cloned(),
            // Not every agent needs a text, and a dry run tells.
            Ok(prepared) => {
                let missing = prepared.missing_text()?;
                let refusal = self.dry_run(client, prepared).await.err()?;
                (refusal.code() == ErrorCode::NotConforming).then_some(missing)
            }
        }
    }

    /// Shows what a change would do, and asks the person if there is one.
    pub async fn agrees(
        &self,
        client: &Client,
        prepared: &Prepared,
        printer: &mut Printer,
    ) -> Result<bool, ClientError> {
        match self.dry_run(client, prepared).await {
            // The agent may have taken it for the change itself.
            Err(error) if error.code() == ErrorCode::OutcomeUnknown => return Err(error),
            // A retry's dry run may fail just because the first try worked, so a yes still counts.
            outcome => printer.dry_run(&outcome),
        }
        if !self.is_interactive {
            return Ok(false);
        }
        let reply = question("Send it? [y/N]").await.unwrap_or_default();
        Ok(matches!(reply.trim().to_lowercase().as_str(), "y" | "yes"))
    }

    async fn dry_run(&self, client: &Client, prepared: &Prepared) -> Result<Answer, ClientError> {
        self.is_in_dry_run.store(true, Ordering::Relaxed);
        let outcome = client.dry_run(prepared).await;
        self.is_in_dry_run.store(false, Ordering::Relaxed);
        outcome
    }
}

/// The line that the person answers with, unless it is empty.
async fn question(text: &str) -> Option<String> {
    output::note(text);
    // The runtime must go on meanwhile, or it would reuse a connection that the agent has closed.
    let line = tokio::task::spawn_blocking(|| io::stdin().lines().next()?.ok()).await.ok()??;
    Some(line).filter(|line| !line.trim().is_empty())
}
