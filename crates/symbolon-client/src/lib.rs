//! The caller's side of an exchange: read the card, verify the pin, gate the request, send it as RDF,
//! and gate the reply.
//!
//! ```no_run
//! use symbolon_client::{Ask, Client};
//!
//! # async fn classify() -> Result<(), Box<dyn std::error::Error>> {
//! let client = Client::builder("http://127.0.0.1:8080".parse()?).connect().await?;
//! let answer = client.ask(Ask::words("classify pizza:AmericanHot")).await?;
//! for class in answer.values() {
//!     println!("{class}");
//! }
//! # Ok(())
//! # }
//! ```

mod address;
mod answer;
mod approval;
mod ask;
mod builder;
mod card;
mod catalog;
mod channel;
mod chunks;
mod confirm;
mod credentials;
mod downgrade;
mod error;
mod exchange;
mod files;
mod keys;
mod log;
mod memory;
mod offers;
pub mod outbound;
mod permitted;
mod prepare;
mod profile;
mod received;
mod retry;
mod skills;
mod step;
mod stream;
mod timer;
mod words;

use std::sync::Arc;

use a2a::AgentCard;
use symbolon_protocol::PinnedProtocol;
use symbolon_protocol::translate::Translator;
use symbolon_rdf::Limits;

pub use answer::Answer;
pub use ask::Ask;
pub use builder::ClientBuilder;
pub use catalog::fetch_protocol;
pub use channel::Binding;
pub use credentials::{BearerToken, Credentials};
pub use error::{ClientError, Remedy};
pub use keys::AgentKeys;
pub use memory::Memory;
pub use prepare::Prepared;
pub use skills::Skill;
pub use step::{Step, StepKind};
pub use stream::Answers;

use symbolon_wire::CardParams;

/// A connection to one A2A agent, whose card has been read and whose protocols are verified.
pub struct Client {
    card: AgentCard,
    /// `None` if the agent lacks the extension.
    params: Option<CardParams>,
    catalog: catalog::Catalog,
    channel: channel::Channel,
    log: log::AgentLog,
    has_credentials: bool,
    retries: u32,
    translator: Option<Arc<dyn Translator>>,
    steps: step::Steps,
    limits: Limits,
}

impl Client {
    /// Starts from the agent's base URL, the URL of its card, or its owner's WebID.
    pub fn builder(agent: url::Url) -> ClientBuilder {
        ClientBuilder::new(agent)
    }

    /// The agent's card. Its text is the agent's own, and is not escaped.
    pub fn card(&self) -> &AgentCard {
        &self.card
    }

    /// The protocols on the card whose pins hold. Of those for one action, the first is preferred.
    pub fn protocols(&self) -> &[PinnedProtocol] {
        self.catalog.protocols()
    }

    /// Prepares a request, sends it, and waits for its one answer.
    pub async fn ask(&self, ask: Ask) -> Result<Answer, ClientError> {
        self.send(self.prepare(ask).await?).await
    }
}

impl std::fmt::Debug for Client {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Client").field("agent", &self.card.name).finish_non_exhaustive()
    }
}
