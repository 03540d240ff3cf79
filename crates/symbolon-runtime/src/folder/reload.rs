//! Reading a folder again while its agent serves.

use std::sync::Arc;

use axum::Router;
use axum::extract::Request;
use tokio::sync::{Mutex, watch};
use tower::{ServiceExt, service_fn};

use super::config::Config;
use super::{CONFIG_FILE, Folder, FolderError};
use crate::server::Agent;

/// Reloads a [listening](super::Listening) agent. Clones reload the same one.
#[derive(Clone)]
pub struct Reloader(Arc<Shared>);

struct Shared {
    /// The folder as it was at the start. Its lock keeps reloads in order.
    started: Mutex<Folder>,
    current: watch::Sender<(Agent, Router)>,
}

impl Reloader {
    pub(super) fn new(folder: Folder, agent: &Agent) -> Self {
        let current = watch::Sender::new((agent.clone(), agent.router()));
        Self(Arc::new(Shared { started: Mutex::new(folder), current }))
    }

    /// The agent as it was last loaded.
    pub fn agent(&self) -> Agent {
        self.0.current.borrow().0.clone()
    }

    /// Reads the folder again, and has new requests meet its policy, tokens, protocols and model.
    /// Calls under way finish as they began. If anything does not load, nothing changes.
    ///
    /// `listen`, `public_url`, `[limits]` and `[ledger]` stay as they were at the start.
    pub async fn reload(&self) -> Result<(), FolderError> {
        let started = self.0.started.lock().await;
        let mut config = Config::load(&started.root.join(CONFIG_FILE))?;
        let unapplied = config.keep_start_settings(&started.config);
        let folder = Folder::of(started.root.clone(), config, started.program.clone());
        let agent = folder.build(folder.successor(&self.agent()).await?).await?;
        let router = agent.router();
        drop(self.0.current.send_replace((agent, router)));
        for setting in unapplied {
            tracing::warn!("{setting} has changed, which takes a restart");
        }
        Ok(())
    }

    /// Gives each request to the agent as it was last loaded, also on connections that are open.
    pub(super) fn router(&self) -> Router {
        let current = self.0.current.subscribe();
        let forward = move |request: Request| current.borrow().1.clone().oneshot(request);
        Router::new().fallback_service(service_fn(forward))
    }
}

impl Config {
    /// Takes over the settings that hold until a restart, and names those that were different.
    fn keep_start_settings(&mut self, started: &Self) -> Vec<&'static str> {
        let differences = [
            ("`listen`", keep(&mut self.listen, &started.listen)),
            ("`public_url`", keep(&mut self.public_url, &started.public_url)),
            ("[limits]", keep(&mut self.limits, &started.limits)),
            ("[ledger]", keep(&mut self.ledger, &started.ledger)),
        ];
        differences.into_iter().filter_map(|(name, differs)| differs.then_some(name)).collect()
    }
}

/// Puts the old value back, and says whether the new one was different.
fn keep<T: Clone + PartialEq>(new: &mut T, old: &T) -> bool {
    std::mem::replace(new, old.clone()) != *old
}
