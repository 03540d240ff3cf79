//! The released API of `symbolon_runtime::mcp`.

use std::error::Error;
use std::fmt::Debug;

use symbolon_rdf::LimitExceeded;
use symbolon_runtime::client::Client;
use symbolon_runtime::mcp::{McpError, Tools};
use tokio::io::{AsyncRead, AsyncWrite};

use crate::pin::{AutoTraits, sendable};

fn mcp_error() {
    implements!(McpError: AutoTraits + Error + From<LimitExceeded>);
    let _ = [McpError::NoProtocols];
    let _: fn(LimitExceeded) -> McpError = McpError::Schema;
    let _: fn(String) -> McpError = McpError::Session;
}

fn tools() {
    implements!(Tools: Send + Sync + Unpin + Debug);
    let _: fn(Client) -> Result<Tools, McpError> = Tools::new;
    async fn serve(
        this: Tools,
        input: impl AsyncRead + Send + Unpin + 'static,
        output: impl AsyncWrite + Send + Unpin + 'static,
    ) -> Result<(), McpError> {
        sendable(Tools::serve(this, input, output)).await
    }
}
