//! Noticing that an agent has rewritten its log of receipts.

use std::fmt::Display;

use symbolon_agent::Effect;
use symbolon_log::{Checkpoint, Proof};
use symbolon_wire::ErrorCode;
use url::Url;

use super::address::Address;
use super::{AgentKeys, Client, ClientError, Memory, Remedy, StepKind};
use crate::outbound::{FetchError, Guarded};

/// Room for a checkpoint that witnesses have signed too, and for hundreds of keys.
const MAX_BYTES: usize = 128 << 10;

/// Where an agent's log is, and where its last checkpoint is kept.
pub(super) struct AgentLog {
    pub address: Address,
    /// The interface that the log's routes are beside.
    pub interface: Url,
    pub guarded: Guarded,
    pub memory: Memory,
    /// The keys that the caller gave. Without them, those that the agent publishes count.
    pub keys: Option<AgentKeys>,
}

impl Client {
    /// Checks that the agent's log has only grown since the checkpoint in [`Memory`], and keeps the
    /// new one. Connecting does so too; call it after an answer, so that its receipt is covered.
    ///
    /// It asks nothing if the memory keeps nothing, or if the agent has never had a log.
    pub async fn check_log(&self) -> Result<(), ClientError> {
        let AgentLog { address, memory, .. } = &self.log;
        // It is read first, since another client may keep a later one than we are about to get.
        let kept = memory.checkpoint(address).map_err(|error| {
            let cause =
                format!("the checkpoint that was kept of the agent's log is unusable: {error}");
            ClientError::input(ErrorCode::Conflict, cause).with_remedy(Remedy::Forget)
        })?;
        let has_log = self.params.as_ref().is_some_and(|params| params.log);
        let current = match kept {
            Some(kept) if has_log => match self.log.successor_of(&kept).await? {
                current if current == kept => return Ok(()),
                current => Ok(current),
            },
            Some(kept) => return Err(self.log.rewritten(&kept, "is gone from its card")),
            None if has_log && memory.keeps_anything() => self.log.current(None).await,
            None => return Ok(()),
        };
        let keep =
            |current| memory.keep_checkpoint(address, &current).map_err(ClientError::upstream);
        if let Err(error) = current.and_then(keep) {
            let warning = format_args!("no new checkpoint of the agent's log is kept: {error}");
            self.steps.report(StepKind::Warning, warning);
        }
        Ok(())
    }
}

impl AgentLog {
    /// The current checkpoint, once it is proven to extend the kept one.
    async fn successor_of(&self, kept: &Checkpoint) -> Result<Checkpoint, ClientError> {
        let unchecked = |error: ClientError| {
            error.context("cannot check the agent's log against the checkpoint that was kept")
        };
        let current = self.current(Some(kept)).await.map_err(unchecked)?;
        let (old, size) = (kept.size(), current.size());
        if current.origin() != kept.origin() {
            return Err(self.rewritten(kept, "has been started afresh"));
        }
        if size < old {
            return Err(self.rewritten(kept, format_args!("has shrunk to a size of {size}")));
        }
        let proof = match old == 0 || old == size {
            true => Proof::default(),
            false => {
                let text = self.get(&format!("log/consistency/{old}/{size}")).await;
                text.and_then(|it| it.parse().map_err(ClientError::upstream)).map_err(unchecked)?
            }
        };
        match current.extends(kept, &proof) {
            true => Ok(current),
            false => Err(self.rewritten(kept, "has been rewritten")),
        }
    }

    /// The current checkpoint, with its signature checked unless it is the one that was kept.
    async fn current(&self, kept: Option<&Checkpoint>) -> Result<Checkpoint, ClientError> {
        let current = self.get("log/checkpoint").await?.parse().map_err(ClientError::upstream)?;
        let is_signed = match &self.keys {
            _ if kept == Some(&current) => true,
            Some(given) => given.has_signed_checkpoint(&current),
            None => AgentKeys::parse(&self.get(".well-known/jwks.json").await?)
                .is_ok_and(|published| published.has_signed_checkpoint(&current)),
        };
        let unsigned =
            || ClientError::upstream("its checkpoint is not signed with the agent's key");
        is_signed.then_some(current).ok_or_else(unsigned)
    }

    async fn get(&self, route: &str) -> Result<String, ClientError> {
        let url = super::channel::beside(&self.interface, route);
        let fetched = self.guarded.fetch(&url, "*/*", MAX_BYTES).await.map_err(|error| {
            // An agent whose ledger is down cannot tell whether an earlier attempt ran.
            let is_down =
                matches!(&error, FetchError::Status { status, .. } if status.is_server_error());
            ClientError::from(error).with_effect(if is_down {
                Effect::Unknown
            } else {
                Effect::NotRun
            })
        })?;
        Ok(String::from_utf8_lossy(&fetched.body).into_owned())
    }

    fn rewritten(&self, kept: &Checkpoint, what: impl Display) -> ClientError {
        let (size, file) = (kept.size(), self.memory.checkpoint_path(&self.address));
        let cause = format!(
            "the agent's log of receipts {what}. It signed for a size of {size} in {}, so \
             receipts may have been removed",
            file.unwrap_or_default().display()
        );
        ClientError::new(ErrorCode::Conflict, cause).with_remedy(Remedy::Forget)
    }
}
