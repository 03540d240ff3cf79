//! Empty ledgers, and entries to put in them.

use std::sync::LazyLock;
use std::time::Duration;

use futures::TryStreamExt;
use secrecy::ExposeSecret;
use sqlx::{AnyConnection, AssertSqlSafe, Connection, Executor, PgConnection};
use symbolon_protocol::{Action, PinnedProtocol};
use symbolon_rdf::Digest;
use symbolon_runtime::ledger::{Claim, Claimed, Entry, Ledger, Location, ReceiptFilter, TaskHead};
use symbolon_runtime::receipt::{Draft, Outcome, Receipt, SigningKey};
use tempfile::TempDir;

pub const ALICE: Option<&str> = Some("alice");
pub const BOB: Option<&str> = Some("bob");
pub const PATIENCE: Duration = Duration::from_secs(60);

pub static KEY: LazyLock<SigningKey> = LazyLock::new(|| SigningKey::generate().unwrap());

/// Where a ledger lies. Each opening stands for one more process.
pub struct Place {
    pub location: Location,
    _folder: Option<TempDir>,
}

impl Place {
    pub fn folder() -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self { location: Location::Folder(folder.path().join("state")), _folder: Some(folder) }
    }

    pub async fn postgres() -> Self {
        let server =
            std::env::var("SYMBOLON_TEST_POSTGRES").expect("SYMBOLON_TEST_POSTGRES is not set");
        let name = format!("test_{}", uuid::Uuid::new_v4().simple());
        let mut admin = PgConnection::connect(&server).await.unwrap();
        admin.execute(AssertSqlSafe(format!("CREATE DATABASE {name}"))).await.unwrap();
        let mut url = url::Url::parse(&server).unwrap();
        url.set_path(&name);
        Self { location: Location::Postgres(url.as_str().into()), _folder: None }
    }

    pub async fn open(&self) -> Ledger {
        Ledger::open(&self.location).await.unwrap()
    }

    /// Runs SQL behind the ledger's back.
    pub async fn execute(&self, sql: &'static str) {
        let url = match &self.location {
            Location::Folder(folder) => format!("sqlite:{}/ledger.sqlite", folder.display()),
            Location::Postgres(url) => url.expose_secret().to_owned(),
            other => panic!("{other:?}"),
        };
        AnyConnection::connect(&url).await.unwrap().execute(sql).await.unwrap();
    }
}

pub fn protocol(action: Action) -> PinnedProtocol {
    PinnedProtocol::for_action(action).unwrap()
}

pub fn content() -> Digest {
    Digest::of_bytes("content")
}

pub fn receipt(caller: Option<&str>, outcome: Outcome) -> Receipt {
    let mut draft = Draft::new("urn:example:agent");
    if let Some(caller) = caller {
        draft.caller(caller);
    }
    draft.sign(outcome, &KEY).unwrap()
}

pub fn done(answer: &str) -> Entry {
    Entry::new(receipt(ALICE, Outcome::Completed), answer)
}

pub fn unknown() -> Entry {
    let outcome = Outcome::Error { code: "outcome-unknown".into(), message: "no telling".into() };
    Entry::new(receipt(ALICE, outcome), "unknown")
}

pub fn head(id: &str, state: &str) -> TaskHead {
    TaskHead { id: id.into(), context: "context".into(), state: state.into() }
}

/// What Alice's retry gets, once the first run is out of the way.
pub async fn retry(ledger: &Ledger, id: &str) -> Claimed {
    ledger.claim_or_wait(ALICE, id, &content(), PATIENCE).await.unwrap()
}

pub async fn fresh(ledger: &Ledger, id: &str) -> Claim {
    match retry(ledger, id).await {
        Claimed::Fresh(claim) => claim,
        other => panic!("{id} is not fresh: {other:?}"),
    }
}

/// The outcome of each receipt, the earliest first.
pub async fn outcomes(ledger: &Ledger) -> Vec<String> {
    let all = ReceiptFilter::default();
    ledger.summaries(&all).map_ok(|summary| summary.outcome).try_collect().await.unwrap()
}
