//! The released API of `symbolon_runtime::receipt`.

use std::collections::BTreeSet;
use std::error::Error;
use std::fmt::Debug;
use std::io::{BufRead, Write};
use std::path::{Path, PathBuf};

use chrono::{DateTime, Utc};
use serde::Serialize;
use serde::de::DeserializeOwned;
use symbolon_agent::Lineage;
use symbolon_rdf::{Digest, Syntax};
use symbolon_runtime::ledger::{Ledger, LedgerError, ReceiptFilter};
use symbolon_runtime::receipt::{
    Details, Draft, Envelope, ExportError, KEY_FILE, KeyError, KeySet, Outcome, Problem, PublicKey,
    Receipt, ReceiptError, SigningKey, Summary, Verdict, Verification, export, verify,
};
use symbolon_runtime::server::BuildError;

use crate::pin::{AutoTraits, sendable};

fn constants() {
    let _: &str = KEY_FILE;
}

fn functions() {
    async fn call_export(
        ledger: &Ledger,
        filter: &ReceiptFilter,
        key: &SigningKey,
        output: impl Write,
    ) -> Result<u64, ExportError> {
        export(ledger, filter, key, output).await
    }
    fn call_verify(
        export: impl BufRead,
        trusted: Option<&KeySet>,
    ) -> std::io::Result<Verification> {
        verify(export, trusted)
    }
}

fn details() {
    implements!(Details: AutoTraits + Debug + Clone + Eq + Serialize);
    some_fields! { Details {
        summary: Summary,
        error: Option<String>,
        agent: String,
        capability: Option<String>,
        message_id: Option<String>,
        task: Option<String>,
        words: Option<String>,
        translated_by: Option<String>,
        dry_run: bool,
        protocol_hash: Option<Digest>,
        policy_hash: Option<Digest>,
        request: Option<Envelope>,
        request_attachment: Option<Digest>,
        reply: Option<Envelope>,
        reply_attachment: Option<Digest>,
        execution: Option<String>,
        key_id: String,
    }}
}

fn draft() {
    implements!(Draft: AutoTraits + Debug + Clone);
    let _: fn(&Draft) -> &str = Draft::id;
    let _: fn(&Draft) -> Draft = Draft::fork;
    let _: for<'this> fn(&'this mut Draft, &Digest) -> &'this mut Draft = Draft::protocol;
    let _: for<'this> fn(&'this mut Draft, &Digest) -> &'this mut Draft = Draft::policy;
    let _: fn(&mut Draft) -> &mut Draft = Draft::dry_run;
    let _: fn(&mut Draft, Envelope) -> &mut Draft = Draft::request;
    let _: fn(&mut Draft, Envelope) -> &mut Draft = Draft::reply;
    let _: for<'this> fn(&'this mut Draft, &Digest) -> &'this mut Draft = Draft::request_attachment;
    let _: for<'this> fn(&'this mut Draft, &Digest) -> &'this mut Draft = Draft::reply_attachment;
    let _: for<'this> fn(&'this mut Draft, &Lineage) -> &'this mut Draft = Draft::lineage;
    let _: fn(&Draft, Outcome, &SigningKey) -> Result<Receipt, ReceiptError> = Draft::sign;
    fn new(agent: impl AsRef<str>) -> Draft {
        Draft::new(agent)
    }
    fn caller(this: &mut Draft, caller: impl AsRef<str>) -> &mut Draft {
        Draft::caller(this, caller)
    }
    fn message_id(this: &mut Draft, id: impl AsRef<str>) -> &mut Draft {
        Draft::message_id(this, id)
    }
    fn task(this: &mut Draft, id: impl AsRef<str>) -> &mut Draft {
        Draft::task(this, id)
    }
    fn words<'this>(
        this: &'this mut Draft,
        words: impl AsRef<str>,
        translator: Option<&str>,
    ) -> &'this mut Draft {
        Draft::words(this, words, translator)
    }
    fn action(this: &mut Draft, action: impl AsRef<str>) -> &mut Draft {
        Draft::action(this, action)
    }
    fn target(this: &mut Draft, iri: impl AsRef<str>) -> &mut Draft {
        Draft::target(this, iri)
    }
    fn capability(this: &mut Draft, iri: impl AsRef<str>) -> &mut Draft {
        Draft::capability(this, iri)
    }
}

fn envelope() {
    implements!(Envelope: AutoTraits + Debug + Clone + Eq + Serialize);
    let _: fn(Envelope, &Digest, bool) -> Envelope = Envelope::gated;
    let _: fn(Envelope) -> Envelope = Envelope::withheld;
    let _: fn(&Envelope) -> &str = Envelope::media_type;
    let _: fn(&Envelope) -> Option<&[u8]> = Envelope::bytes;
    let _: fn(&Envelope) -> &[Verdict] = Envelope::verdicts;
    fn new(bytes: impl Into<Vec<u8>>, syntax: Syntax) -> Envelope {
        Envelope::new(bytes, syntax)
    }
}

fn export_error() {
    implements!(ExportError: Send + Sync + Unpin + Error + From<LedgerError>);
    implements!(ExportError: From<std::io::Error>);
    let _: fn(LedgerError) -> ExportError = ExportError::Ledger;
    let _: fn(std::io::Error) -> ExportError = ExportError::Output;
}

fn key_error() {
    implements!(KeyError: Send + Sync + Unpin + Error);
    implements!(BuildError: From<KeyError>);
    let _: fn(PathBuf) -> KeyError = KeyError::Missing;
    let _: fn(PathBuf, std::io::Error) -> KeyError = KeyError::Read;
    let _: fn(PathBuf, std::io::Error) -> KeyError = KeyError::Write;
    let _: fn(PathBuf) -> KeyError = KeyError::NotPrivate;
    let _: fn(PathBuf) -> KeyError = KeyError::NotPublic;
    let _: fn(String) -> KeyError = KeyError::Random;
}

fn key_set() {
    implements!(KeySet: AutoTraits + Debug + Clone + Default + Eq + Serialize + Extend<PublicKey>);
    implements!(KeySet: FromIterator<PublicKey>);
    let _: fn(&Path) -> Result<KeySet, KeyError> = KeySet::load;
    let _: for<'this> fn(&'this KeySet, &str) -> Option<&'this PublicKey> = KeySet::get;
    fn iter(this: &KeySet) -> impl Iterator<Item = &PublicKey> {
        sendable(KeySet::iter(this))
    }
}

fn outcome() {
    implements!(Outcome: AutoTraits + Debug + Clone + Eq);
    let _ = [Outcome::Completed, Outcome::InputRequired, Outcome::Canceled];
    all_variant_fields! { Outcome::Error { code: String, message: String } }
}

fn problem() {
    implements!(Problem: AutoTraits + Debug + Clone + Eq + Serialize + From<String>);
    implements!(Problem: From<&'static str>);
    some_fields! { Problem { line: u64, message: String, limit: bool } }
}

fn public_key() {
    implements!(PublicKey: AutoTraits + Debug + Clone + Eq + Serialize + DeserializeOwned);
    implements!(KeySet: Extend<PublicKey> + FromIterator<PublicKey>);
    let _: fn(&PublicKey) -> &str = PublicKey::id;
    let _: fn(&PublicKey) -> &[u8; 32] = PublicKey::as_bytes;
    let _: fn(&[u8]) -> Option<PublicKey> = PublicKey::from_bytes;
}

fn receipt() {
    implements!(Receipt: AutoTraits + Debug + Clone + Eq + Serialize);
    let _: fn(&Receipt) -> &str = Receipt::id;
    let _: fn(&Receipt) -> Option<&str> = Receipt::caller;
    let _: fn(&Receipt) -> &Summary = Receipt::summary;
    let _: fn(&Receipt) -> &str = Receipt::turtle;
    let _: fn(&Receipt) -> &Digest = Receipt::hash;
    let _: fn(&Receipt) -> &str = Receipt::key_id;
    let _: fn(&Receipt) -> &str = Receipt::signature;
    let _: fn(&Receipt) -> Result<Details, ReceiptError> = Receipt::details;
    let _: fn(&Receipt) -> Result<String, ReceiptError> = Receipt::to_mermaid;
}

fn receipt_error() {
    implements!(ReceiptError: AutoTraits + Clone + Error);
}

fn signing_key() {
    implements!(SigningKey: AutoTraits + Clone + Debug);
    let _: fn() -> Result<SigningKey, KeyError> = SigningKey::generate;
    let _: fn(&SigningKey) -> &PublicKey = SigningKey::public;
    fn load(path: impl AsRef<Path>) -> Result<SigningKey, KeyError> {
        SigningKey::load(path)
    }
    fn load_or_create(path: impl AsRef<Path>) -> Result<SigningKey, KeyError> {
        SigningKey::load_or_create(path)
    }
    fn rotate(path: impl AsRef<Path>) -> Result<SigningKey, KeyError> {
        SigningKey::rotate(path)
    }
    fn public_file(path: impl AsRef<Path>) -> PathBuf {
        SigningKey::public_file(path)
    }
}

fn summary() {
    implements!(Summary: AutoTraits + Debug + Clone + Eq + Serialize);
    some_fields! { Summary {
        id: String,
        started: DateTime<Utc>,
        ended: DateTime<Utc>,
        caller: Option<String>,
        action: Option<String>,
        target: Option<String>,
        outcome: String,
    }}
}

fn verdict() {
    implements!(Verdict: AutoTraits + Debug + Copy + Eq + Serialize);
    some_fields! { Verdict { protocol_hash: Digest, admitted: bool } }
}

fn verification() {
    implements!(Verification: AutoTraits + Debug + Clone + Default + Serialize);
    some_fields! { Verification {
        verified: bool,
        keys_checked: bool,
        receipts: u64,
        verdicts: u64,
        withheld: u64,
        keys: BTreeSet<String>,
        problems: Vec<Problem>,
    }}
}
