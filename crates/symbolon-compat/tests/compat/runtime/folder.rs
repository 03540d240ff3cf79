//! The released API of `symbolon_runtime::folder`.

use std::error::Error;
use std::path::PathBuf;

use secrecy::SecretString;
use symbolon_agent::ModelError;
use symbolon_runtime::folder::{CONFIG_FILE, Folder, FolderError, Listening, LocalAgent};
use symbolon_runtime::ledger::{Ledger, Location};
use symbolon_runtime::server::{Agent, AgentBuilder, Tokens};
use symbolon_services::StartError;
use url::Url;

use crate::pin::{AutoTraits, sendable};

fn constants() {
    let _: &str = CONFIG_FILE;
}

fn folder() {
    implements!(Folder: AutoTraits + Clone);
    let _: fn(&Folder) -> PathBuf = Folder::state_dir;
    let _: fn(&Folder) -> Tokens = Folder::tokens;
    let _: fn(&Folder, &str) -> bool = Folder::names_caller;
    let _: fn(&Folder) -> Result<Location, FolderError> = Folder::ledger_location;
    let _: fn(&Folder) -> PathBuf = Folder::signing_key_path;
    async fn builder(this: &Folder, public_url: Url) -> Result<AgentBuilder, FolderError> {
        sendable(Folder::builder(this, public_url)).await
    }
    async fn listen(this: &Folder, address: Option<&str>) -> Result<Listening, FolderError> {
        sendable(Folder::listen(this, address)).await
    }
    async fn start_local(this: &Folder) -> Result<LocalAgent, FolderError> {
        sendable(Folder::start_local(this)).await
    }
    fn open(directory: impl Into<PathBuf>) -> Result<Folder, FolderError> {
        Folder::open(directory)
    }
    async fn open_ledger(this: &Folder) -> Result<Ledger, FolderError> {
        sendable(Folder::open_ledger(this)).await
    }
}

fn folder_error() {
    implements!(FolderError: AutoTraits + Error + From<ModelError> + From<StartError>);
    let _: fn(&FolderError) -> bool = FolderError::is_input;
}

fn listening() {
    implements!(Listening: Send + Sync + Unpin);
    let _: fn(&Listening) -> &Agent = Listening::agent;
    let _: fn(&Listening) -> &Url = Listening::address;
    async fn serve(this: Listening, stop: impl Future<Output = ()>) {
        Listening::serve(this, stop).await
    }
}

fn local_agent() {
    implements!(LocalAgent: AutoTraits);
    let _: fn(&LocalAgent) -> &Url = LocalAgent::url;
    let _: fn(&LocalAgent) -> &SecretString = LocalAgent::token;
    async fn stop(this: LocalAgent) {
        sendable(LocalAgent::stop(this)).await
    }
}
