//! `symbolon init --mcp-command` and `--mcp-url`.

use std::path::Path;
use std::sync::Arc;

use symbolon_agent::{SecretHeader, ServerCommand};
use symbolon_gateway::Import;
use symbolon_gateway::mcp::McpServer;
use symbolon_runtime::folder::FolderError;
use symbolon_runtime::outbound::Outbound;
use url::Url;

use crate::failure::Failure;

#[derive(clap::Args)]
#[group(skip)]
pub(super) struct Flags {
    /// Write an agent for the tools of the MCP server that this command starts. No shell runs it
    #[arg(long, value_name = "LINE", group = "source")]
    mcp_command: Option<String>,

    /// Pass this environment variable to that server. Repeat it for more
    #[arg(long, value_name = "NAME", requires = "mcp_command")]
    mcp_env: Vec<String>,

    /// Write an agent for the tools of the MCP server at this streamable HTTP endpoint
    #[arg(long, value_name = "URL", group = "source")]
    mcp_url: Option<String>,

    /// Send that server a header whose whole value is in the environment variable NAME
    #[arg(long, value_name = "HEADER=NAME", requires = "mcp_url")]
    mcp_header: Option<String>,
}

impl Flags {
    /// The server that the flags name, if they name one.
    pub fn server(&self) -> Result<Option<McpServer>, Failure> {
        let server = if let Some(line) = &self.mcp_command {
            let mut command = ServerCommand::new(line);
            command.directory = Some(std::env::current_dir().map_err(Failure::input)?);
            command.variables.clone_from(&self.mcp_env);
            McpServer::command(&command, Path::new("."))
        } else if let Some(url) = &self.mcp_url {
            let url = Url::parse(url).map_err(|error| {
                Failure::input(format!("--mcp-url takes an http(s) URL: {error}"))
            })?;
            let secret = self.mcp_header.as_deref().map(secret_header).transpose()?;
            McpServer::url(url, secret, Arc::new(Outbound::builder().build()))
        } else {
            return Ok(None);
        };
        server.map(Some).map_err(Failure::input)
    }
}

pub(super) async fn import(server: McpServer) -> Result<Import, Failure> {
    Ok(server.import(None).await.map_err(FolderError::from)?)
}

/// A refusal does not quote the flag, which may hold the secret itself.
fn secret_header(flag: &str) -> Result<SecretHeader, Failure> {
    let is_name = |name: &str| name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_');
    let pair = flag.split_once('=').filter(|(_, variable)| is_name(variable));
    pair.and_then(|(header, variable)| Some(SecretHeader::new(header.parse().ok()?, variable)))
        .ok_or_else(|| {
            Failure::input(
                "--mcp-header takes a header and the name of an environment variable, as in \
                 Authorization=NOTES_AUTH",
            )
        })
}
