//! Which agent to talk to, and as whom. `mcp` shares these flags.

use std::path::{Path, PathBuf};

use symbolon_rdf::{Limit, Limits};
use symbolon_runtime::client::{AgentKeys, BearerToken, Binding, Client, ClientBuilder, Memory};
use symbolon_runtime::folder::{Folder, InProcessAgent};
use symbolon_runtime::outbound::{Origins, Outbound};
use url::Url;

use super::ConnectionArgs;
use crate::failure::Failure;
use crate::input::Source;

#[derive(clap::Args)]
#[command(next_help_heading = "Agent")]
#[command(group(clap::ArgGroup::new("place").required(true).args(["agent", "local"])))]
pub struct AgentArgs {
    /// The URL of a running agent, or its owner's WebID
    #[arg(long, value_name = "URL")]
    agent: Option<Url>,

    /// An agent folder, started for this command
    #[arg(long, value_name = "DIR")]
    local: Option<PathBuf>,

    /// Refuse a card that is not signed with a public key in this file: PEM, a JWK or a JWK Set
    #[arg(long, value_name = "FILE")]
    agent_key: Option<PathBuf>,

    /// A file that holds the caller's bearer token
    #[arg(long, value_name = "FILE", conflicts_with_all = ["login_file", "login"])]
    token_file: Option<PathBuf>,

    /// Another origin at which a card or a profile may point; only a WebID's agent gets credentials there
    #[arg(long, value_name = "URL")]
    allow_origin: Vec<Url>,

    /// Use this A2A binding, rather than the card's first
    #[arg(long, value_enum)]
    binding: Option<BindingArg>,

    /// First forget the actions for which this agent once required a pin, and the checkpoint of its log
    #[arg(long, conflicts_with = "local")]
    forget: bool,

    #[command(flatten)]
    connection: ConnectionArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum BindingArg {
    Jsonrpc,
    Rest,
}

/// An agent that can be reached until this is closed.
pub struct Session {
    builder: ClientBuilder,
    outbound: Outbound,
    local: Option<InProcessAgent>,
    /// Whether the flags ask for what only a client does: showing a credential, or checking a card.
    pub needs_client: bool,
}

impl AgentArgs {
    /// Reads the files that the flags name, and starts the agent if it is a folder.
    pub async fn open(&self) -> Result<Session, Failure> {
        let outbound = self.connection.outbound()?;
        let token = self.token_file.as_deref().map(read_token).transpose()?;
        let login = self.connection.login(&outbound)?;
        let keys = self.agent_key.as_deref().map(read_keys).transpose()?;
        let needs_client = token.is_some() || login.is_some() || keys.is_some();
        let (mut builder, local) = match (&self.agent, &self.local) {
            (Some(url), _) => (Client::builder(url.clone()).memory(self.memory(url)?), None),
            // Its protocols are read from its own files, so there is nothing to remember.
            (None, Some(folder)) => {
                let local = Folder::open(folder)?.start_in_process().await?;
                (local.client(), Some(local))
            }
            (None, None) => return Err(Failure::input("give --agent URL or --local DIR")),
        };
        let origins = self.allow_origin.iter().fold(Origins::none(), Origins::allow);
        // The agent's card sets the limit on files, which go to disk.
        builder = builder.outbound(outbound.clone()).origins(origins).file_bytes(usize::MAX);
        if let Some(token) = token {
            builder = builder.credentials(token);
        }
        if let Some(login) = login {
            builder = builder.credentials(login);
        }
        if let Some(keys) = keys {
            builder = builder.agent_keys(keys);
        }
        if self.connection.insecure_http {
            builder = builder.dangerously_send_credentials_over_http();
        }
        builder = match self.binding {
            Some(BindingArg::Jsonrpc) => builder.binding(Binding::JsonRpc),
            Some(BindingArg::Rest) => builder.binding(Binding::Rest),
            None => builder,
        };
        Ok(Session { builder, outbound, local, needs_client })
    }

    fn memory(&self, agent: &Url) -> Result<Memory, Failure> {
        let memory = Memory::for_user();
        if self.forget {
            memory
                .forget(agent)
                .map_err(|error| Failure::input(format!("cannot forget: {error}")))?;
        }
        Ok(memory)
    }
}

impl Session {
    /// A client's settings, as the flags give them.
    pub fn builder(&self) -> ClientBuilder {
        self.builder.clone()
    }

    pub fn outbound(&self) -> &Outbound {
        &self.outbound
    }

    /// The agent, if it was started for this command.
    pub fn local(&self) -> Option<&InProcessAgent> {
        self.local.as_ref()
    }

    /// Stops the agent, if it was started for this command.
    pub async fn close(self) {
        if let Some(local) = self.local {
            local.agent().shutdown().await;
        }
    }
}

fn read_keys(path: &Path) -> Result<AgentKeys, Failure> {
    let source = Source::open(path, &Limits::peer(), Limit::MessageBytes)?;
    let text = source.text()?;
    AgentKeys::parse(&text).map_err(|error| Failure::input(format!("{}: {error}", source.name())))
}

fn read_token(path: &Path) -> Result<BearerToken, Failure> {
    let source = Source::open(path, &Limits::peer(), Limit::MessageBytes)?;
    let text = source.text()?;
    let token = text.trim();
    if token.is_empty() || !token.bytes().all(|byte| byte.is_ascii_graphic()) {
        return Err(Failure::input(format!(
            "{} must hold one token and nothing else",
            source.name()
        )));
    }
    Ok(BearerToken::new(token))
}
