//! Where a call's attachments are held: in memory that it has reserved, or in a file.

use futures::stream::{self, StreamExt};
use symbolon_agent::{Attachment, CallError, CallErrorKind, Effect, Quota, Reply, Spool};
use symbolon_rdf::Limit;

use super::memory::{Expansion, Shortage};
use super::{Account, Asked, Authorized, Caller, Engine, EngineError, Refusal, Routed};
use crate::wire::{Body, ErrorCode, Request};

/// A file up to this size stays in memory.
const SPOOL_MEMORY_BYTES: usize = 256 * 1024;

impl Engine {
    /// Receives files, within the limit on their size and the caller's share of space.
    pub(crate) fn spool(&self, caller: &Caller) -> Spool {
        let (space, caller) = (self.resources.spool.clone(), caller.clone());
        Spool::new(SPOOL_MEMORY_BYTES, self.capacity.largest_file()).with_quotas(
            move || -> Quota {
                let mut share = space.of(&caller);
                Box::new(move |bytes| share.grow_to(bytes))
            },
        )
    }

    /// Waits until there is memory for the graph that the gate will make of a request.
    pub(super) async fn reserve_for_request(&self, asked: &Asked) -> Result<(), Refusal> {
        let bytes = match asked {
            Asked::Json(json) => json.text.len(),
            Asked::Body(Body::Rdf(rdf)) => rdf.text.len(),
            Asked::Body(Body::Words(_)) => 0,
        };
        Ok(Account::reserve_content(bytes, || Expansion::Request).await?)
    }

    /// Waits until there is memory for what the binding may make of the attachment. One that is in a
    /// file stays there only for a binding that streams files.
    pub(super) async fn reserve_for_attachment(
        &self,
        Routed { route, request: admitted, .. }: &Routed,
        request: &mut Request,
    ) -> Result<(), Refusal> {
        let Some(attachment) = &mut request.attachment else { return Ok(()) };
        let is_streamed = attachment.is_in_file() && route.traits.streams_files;
        let expansion = match admitted.protocol().is_from_json_schema() {
            true => Expansion::None,
            false => Expansion::of(attachment.media_type()),
        };
        match self.capacity.rdf.check(Limit::DataBytes, attachment.len()) {
            Err(_) if is_streamed => return Ok(()),
            Ok(()) if is_streamed && expansion == Expansion::None => return Ok(()),
            Ok(()) => Account::reserve_content(attachment.len(), || expansion).await?,
            Err(overrun) => {
                let sentence =
                    format!("`{}` reads its attachment whole, and {overrun}", route.name);
                return Err(Refusal::new(ErrorCode::Limit, sentence));
            }
        }
        if !is_streamed {
            *attachment = load(attachment)?;
        }
        Ok(())
    }

    /// The attachment of a request that has waited for approval, held as a new one of its size is.
    pub(super) async fn stored_attachment(
        &self,
        caller: &Caller,
        approval: &str,
        size: usize,
        media_type: &str,
    ) -> Result<Option<Attachment>, EngineError> {
        Account::reserve_content(size, || Expansion::None).await?;
        let Some(bytes) = self.ledger.approval_attachment(approval).await? else { return Ok(None) };
        let chunks = stream::iter([Ok(bytes.into())]).boxed();
        let received = self.spool(caller).receive(chunks, media_type).await;
        received.map(Some).map_err(|error| EngineError::NoMemory(error.to_string()))
    }

    /// Waits until there is memory to gate, record and send a reply. Its attachment stays in a file
    /// only for a caller who accepts one.
    pub(super) async fn reserve_for_reply(
        &self,
        call: &Authorized,
        reply: &mut Reply,
    ) -> Result<(), Refusal> {
        let is_whole = |it: &&mut Attachment| !it.is_in_file() || !call.accepts_file();
        let Some(attachment) = reply.attachment.as_mut().filter(is_whole) else { return Ok(()) };
        let lost = |cause: &dyn std::fmt::Display| {
            let error =
                CallError::new(CallErrorKind::Limit, format!("its reply is withheld: {cause}"));
            call.failure(&error.with_effect(Effect::Ran))
        };
        if attachment.is_in_file() {
            self.capacity.rdf.check(Limit::DataBytes, attachment.len()).map_err(|it| lost(&it))?;
        }
        let expansion = || match call.route().preferred.is_from_json_schema() {
            true => Expansion::of(attachment.media_type()),
            false => Expansion::None,
        };
        let reserved = Account::reserve_content(attachment.len(), expansion).await;
        // The result of a change cannot be had again, and it is in memory already.
        if !call.changes() {
            reserved.map_err(|shortage| lost(&shortage))?;
        }
        *attachment = attachment.load().map_err(|error| lost(&error))?;
        Ok(())
    }
}

impl From<Shortage> for Refusal {
    fn from(shortage: Shortage) -> Self {
        Self::new(ErrorCode::Limit, shortage.to_string())
    }
}

/// The attachment in memory, once there is room for it, since the ledger takes a value whole.
pub(super) async fn load_to_store(attachment: &Attachment) -> Result<Attachment, Refusal> {
    if attachment.is_in_file() {
        Account::reserve_content(attachment.len(), || Expansion::None).await?;
    }
    load(attachment)
}

fn load(attachment: &Attachment) -> Result<Attachment, Refusal> {
    attachment.load().map_err(|error| {
        Refusal::new(ErrorCode::Limit, format!("The file cannot be read back: {error}"))
    })
}
