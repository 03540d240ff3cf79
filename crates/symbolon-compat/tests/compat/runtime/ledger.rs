//! The released API of `symbolon_runtime::ledger`.

use std::error::Error;
use std::fmt::Debug;
use std::path::PathBuf;
use std::time::Duration;

use chrono::{DateTime, Utc};
use futures::Stream;
use secrecy::SecretString;
use symbolon_protocol::PinnedProtocol;
use symbolon_rdf::Digest;
use symbolon_runtime::ledger::{
    AcceptedOffer, Claim, Claimed, Entry, Ledger, LedgerError, Location, OnRetry, ReceiptFilter,
    StoredTask, TaskHead, TaskPage, TaskQuery, new_task_id,
};
use symbolon_runtime::receipt::{ExportError, KeySet, PublicKey, Receipt, Summary};
use symbolon_runtime::server::BuildError;
use symbolon_solid::oidc::ReplayGuard;

use crate::pin::{AutoTraits, sendable};

fn functions() {
    let _: fn() -> String = new_task_id;
}

fn accepted_offer() {
    implements!(AcceptedOffer: AutoTraits + Debug + Clone);
    some_fields! { AcceptedOffer { source: String, turtle: String } }
}

fn claim() {
    implements!(Claim: Send + Sync + Unpin + Debug);
    async fn mark_sent(this: &mut Claim, unknown: Entry) -> Result<(), LedgerError> {
        sendable(Claim::mark_sent(this, unknown)).await
    }
    async fn save_task(this: &mut Claim, head: &TaskHead, body: &str) -> Result<(), LedgerError> {
        sendable(Claim::save_task(this, head, body)).await
    }
    async fn finish(this: Claim, entry: Entry) -> Result<(), LedgerError> {
        sendable(Claim::finish(this, entry)).await
    }
}

fn claimed() {
    implements!(Claimed: Send + Sync + Unpin + Debug);
    let _ = |value: Claimed| match value {
        Claimed::Fresh(..)
        | Claimed::Answered(..)
        | Claimed::Conflict
        | Claimed::Running(..)
        | Claimed::OutcomeUnknown(..)
        | Claimed::Expired => {}
    };
    let _: fn(Claim) -> Claimed = Claimed::Fresh;
    let _: fn(String) -> Claimed = Claimed::Answered;
    let _: fn(Option<String>) -> Claimed = Claimed::Running;
    let _: fn(String) -> Claimed = Claimed::OutcomeUnknown;
}

fn entry() {
    implements!(Entry: AutoTraits + Debug + Clone);
    let _: fn(Entry, TaskHead) -> Entry = Entry::task;
    let _: fn(Entry, OnRetry) -> Entry = Entry::on_retry;
    fn new(receipt: Receipt, answer: impl Into<String>) -> Entry {
        Entry::new(receipt, answer)
    }
}

fn ledger() {
    implements!(Ledger: Send + Sync + Unpin + Clone + Debug + ReplayGuard);
    async fn record(this: &Ledger, entry: Entry) -> Result<(), LedgerError> {
        sendable(Ledger::record(this, entry)).await
    }
    async fn claim(
        this: &Ledger,
        caller: Option<&str>,
        message_id: &str,
        content: &Digest,
    ) -> Result<Claimed, LedgerError> {
        sendable(Ledger::claim(this, caller, message_id, content)).await
    }
    async fn claim_or_wait(
        this: &Ledger,
        caller: Option<&str>,
        message_id: &str,
        content: &Digest,
        patience: Duration,
    ) -> Result<Claimed, LedgerError> {
        sendable(Ledger::claim_or_wait(this, caller, message_id, content, patience)).await
    }
    async fn receipt(this: &Ledger, id: &str) -> Result<Option<Receipt>, LedgerError> {
        sendable(Ledger::receipt(this, id)).await
    }
    fn summaries<'a>(
        this: &'a Ledger,
        filter: &'a ReceiptFilter,
    ) -> impl Stream<Item = Result<Summary, LedgerError>> + Send + 'a {
        sendable(Ledger::summaries(this, filter))
    }
    fn receipts<'a>(
        this: &'a Ledger,
        filter: &'a ReceiptFilter,
    ) -> impl Stream<Item = Result<Receipt, LedgerError>> + Send + 'a {
        sendable(Ledger::receipts(this, filter))
    }
    async fn keep_protocol(this: &Ledger, protocol: &PinnedProtocol) -> Result<(), LedgerError> {
        sendable(Ledger::keep_protocol(this, protocol)).await
    }
    async fn protocol(this: &Ledger, hash: &Digest) -> Result<Option<String>, LedgerError> {
        sendable(Ledger::protocol(this, hash)).await
    }
    async fn accept_offer(
        this: &Ledger,
        caller: Option<&str>,
        protocol: &PinnedProtocol,
        source: &str,
    ) -> Result<(), LedgerError> {
        sendable(Ledger::accept_offer(this, caller, protocol, source)).await
    }
    async fn accepted_offer(
        this: &Ledger,
        caller: Option<&str>,
        hash: &Digest,
    ) -> Result<Option<AcceptedOffer>, LedgerError> {
        sendable(Ledger::accepted_offer(this, caller, hash)).await
    }
    async fn publish_key(this: &Ledger, key: &PublicKey) -> Result<(), LedgerError> {
        sendable(Ledger::publish_key(this, key)).await
    }
    async fn public_keys(this: &Ledger) -> Result<KeySet, LedgerError> {
        sendable(Ledger::public_keys(this)).await
    }
    async fn first_use(
        this: &Ledger,
        proof: &str,
        expires: DateTime<Utc>,
    ) -> Result<bool, LedgerError> {
        sendable(Ledger::first_use(this, proof, expires)).await
    }
    async fn task(
        this: &Ledger,
        caller: Option<&str>,
        id: &str,
    ) -> Result<Option<StoredTask>, LedgerError> {
        sendable(Ledger::task(this, caller, id)).await
    }
    async fn tasks(
        this: &Ledger,
        caller: &str,
        query: &TaskQuery,
    ) -> Result<TaskPage, LedgerError> {
        sendable(Ledger::tasks(this, caller, query)).await
    }
    async fn update_task(
        this: &Ledger,
        caller: Option<&str>,
        from: &str,
        head: &TaskHead,
        body: &str,
    ) -> Result<bool, LedgerError> {
        sendable(Ledger::update_task(this, caller, from, head, body)).await
    }
    async fn request_cancel(
        this: &Ledger,
        caller: Option<&str>,
        id: &str,
    ) -> Result<bool, LedgerError> {
        sendable(Ledger::request_cancel(this, caller, id)).await
    }
    async fn cancel_requested(this: &Ledger, id: &str) {
        sendable(Ledger::cancel_requested(this, id)).await
    }
    fn retain(this: &Ledger, retention: impl Into<Option<Duration>>) {
        Ledger::retain(this, retention)
    }
    async fn prune(this: &Ledger, before: DateTime<Utc>) -> Result<u64, LedgerError> {
        sendable(Ledger::prune(this, before)).await
    }
    async fn open(location: &Location) -> Result<Ledger, LedgerError> {
        sendable(Ledger::open(location)).await
    }
    async fn ping(this: &Ledger) -> Result<(), LedgerError> {
        sendable(Ledger::ping(this)).await
    }
    async fn close(this: &Ledger) {
        sendable(Ledger::close(this)).await
    }
}

fn ledger_error() {
    implements!(LedgerError: AutoTraits + Clone + Error);
    implements!(ExportError: From<LedgerError>);
    implements!(BuildError: From<LedgerError>);
    let _ = [LedgerError::PageToken];
    all_variant_fields! { LedgerError::Open { place: String, cause: String } }
    let _: fn(String) -> LedgerError = LedgerError::Read;
    let _: fn(String) -> LedgerError = LedgerError::Write;
    let _: fn(String) -> LedgerError = LedgerError::Unconfirmed;
}

fn location() {
    implements!(Location: AutoTraits + Debug + Clone);
    let _: fn(PathBuf) -> Location = Location::Folder;
    let _: fn(SecretString) -> Location = Location::Postgres;
}

fn on_retry() {
    implements!(OnRetry: AutoTraits + Debug + Copy + Default + Eq);
    let _ = [OnRetry::Replay, OnRetry::RunAgain, OnRetry::Forget];
}

fn receipt_filter() {
    implements!(ReceiptFilter: AutoTraits + Debug + Clone + Default);
    some_fields! { ReceiptFilter {
        caller: Option<String>,
        action: Option<String>,
        target: Option<String>,
        since: Option<DateTime<Utc>>,
        until: Option<DateTime<Utc>>,
    }}
}

fn stored_task() {
    implements!(StoredTask: AutoTraits + Debug + Clone);
    some_fields! { StoredTask {
        head: TaskHead,
        body: String,
        updated: DateTime<Utc>,
        interrupted: bool,
    }}
}

fn task_head() {
    implements!(TaskHead: AutoTraits + Debug + Clone + Eq);
    all_fields! { TaskHead { id: String, context: String, state: String } }
}

fn task_page() {
    implements!(TaskPage: AutoTraits + Debug + Clone);
    some_fields! { TaskPage {
        tasks: Vec<StoredTask>,
        next_page_token: Option<String>,
        total: u64,
    }}
}

fn task_query() {
    implements!(TaskQuery: AutoTraits + Debug + Clone + Default);
    all_fields! { TaskQuery {
        context: Option<String>,
        state: Option<String>,
        updated_after: Option<DateTime<Utc>>,
        page_size: Option<u32>,
        page_token: Option<String>,
    }}
}
