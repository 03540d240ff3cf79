//! Checking an export offline: its seal, each signature, and each verdict of a gate.

use std::collections::{BTreeSet, HashMap};
use std::io::{self, BufRead, Read};

use serde::Serialize;
use sha2::{Digest as _, Sha256};
use symbolon_protocol::PinnedProtocol;
use symbolon_rdf::{Digest, Limits, Syntax, changed_reading, text};

use super::export::{AFTER_RECORD, AFTER_SEAL, FIRST_LINE, Record, seal_text};
use super::{Details, Envelope, KeySet, Signed, Verdict, hash_of};

/// Checking stops after this many problems.
const MOST_PROBLEMS: usize = 20;

/// Far more than a receipt with two envelopes at the default limit.
const LONGEST_LINE: u64 = 256 << 20;

/// What checking an export found.
#[derive(Debug, Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Verification {
    /// Whether there is no problem.
    pub verified: bool,
    /// Whether signers were held against keys that the auditor gave, and not just the file's own.
    pub keys_checked: bool,
    /// How many receipts passed.
    pub receipts: u64,
    /// How many verdicts a gate gave again.
    pub verdicts: u64,
    /// How many verdicts are on envelopes of which only the digest was kept.
    pub withheld: u64,
    /// The ids of the keys that signed.
    pub keys: BTreeSet<String>,
    /// What is wrong, up to the first 20.
    pub problems: Vec<Problem>,
}

/// Something wrong with an export.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Problem {
    /// Its line, from 1.
    pub line: u64,
    /// What it is.
    pub message: String,
    /// Whether a limit stopped the check, which leaves the question open.
    pub limit: bool,
}

impl From<String> for Problem {
    fn from(message: String) -> Self {
        Self { line: 0, message, limit: false }
    }
}

impl From<&str> for Problem {
    fn from(message: &str) -> Self {
        message.to_owned().into()
    }
}

/// Checks an export, and with `trusted`, that those keys alone signed it. Only reading can fail.
///
/// A byte-order mark, UTF-16 and CRLF throughout are the ways of saving a file, not changes to it.
pub fn verify(mut export: impl BufRead, trusted: Option<&KeySet>) -> io::Result<Verification> {
    let mut check = Check { trusted, ..Check::default() };
    if export.fill_buf()?.starts_with(b"{\"") {
        check.lines(export)?;
    } else {
        let mut bytes = Vec::new();
        export.read_to_end(&mut bytes)?;
        check.lines(text::decode(&bytes).as_deref().map_or(&bytes[..], str::as_bytes))?;
    }
    let verified = check.found.problems.is_empty();
    Ok(Verification { verified, keys_checked: trusted.is_some(), ..check.found })
}

#[derive(Default)]
struct Check<'a> {
    trusted: Option<&'a KeySet>,
    keys: KeySet,
    protocols: HashMap<Digest, PinnedProtocol>,
    hasher: Sha256,
    sealed: bool,
    found: Verification,
}

impl Check<'_> {
    fn lines(&mut self, mut export: impl BufRead) -> io::Result<()> {
        let mut line_end: &[u8] = b"\n";
        let mut buffer = Vec::new();
        for number in 1.. {
            buffer.clear();
            let length = export.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut buffer)?;
            if number == 1 && buffer.ends_with(b"\r\n") {
                line_end = b"\r\n";
            }
            let line = buffer.strip_suffix(line_end).unwrap_or(&buffer);
            let (checked, last) = match (number, length, self.sealed) {
                (1, ..) if line == FIRST_LINE.as_bytes() => (Ok(()), false),
                (1, ..) => {
                    (Err("this is not a version 1 export, or it was reformatted".into()), true)
                }
                (_, 0, true) => (Ok(()), true),
                (_, 0, false) => (Err("the export ends without its seal".into()), true),
                (_, _, true) => (Err("something follows the seal".into()), true),
                _ => (self.line(line), false),
            };
            self.found
                .problems
                .extend(checked.err().map(|problem| Problem { line: number, ..problem }));
            if last || self.found.problems.len() >= MOST_PROBLEMS {
                break;
            }
            self.hasher.update(line);
            self.hasher.update("\n");
        }
        Ok(())
    }

    fn line(&mut self, line: &[u8]) -> Result<(), Problem> {
        let json = line.strip_suffix(AFTER_RECORD.as_bytes());
        let json = json.or_else(|| line.strip_suffix(AFTER_SEAL.as_bytes())).unwrap_or(line);
        let record =
            serde_json::from_slice(json).map_err(|error| format!("not a record: {error}"))?;
        match &record {
            Record::Key(key) => self.keys.extend([(**key).clone()]),
            Record::Protocol { hash, turtle } => {
                let protocol =
                    PinnedProtocol::verify(turtle.as_bytes(), Syntax::Turtle, hash, &limits())
                        .map_err(|error| Problem {
                            limit: error.is_limit(),
                            ..format!("protocol {hash}: {error}").into()
                        })?;
                self.protocols.insert(*hash, protocol);
            }
            Record::Receipt(signed) => self.receipt(signed)?,
            Record::Seal { hash, key_id, signature } => {
                self.sealed = true;
                // No hash covers this line, so it has one spelling.
                let exact = serde_json::to_string(&record)
                    .is_ok_and(|json| (json + AFTER_SEAL).as_bytes() == line);
                if !exact || hash.as_bytes()[..] != self.hasher.clone().finalize()[..] {
                    return Err("the export was altered after it was sealed".into());
                }
                self.signature(key_id, &seal_text(hash), signature)
                    .map_err(|cause| format!("the seal {cause}"))?;
            }
        }
        Ok(())
    }

    fn receipt(&mut self, signed: &Signed) -> Result<(), Problem> {
        let graph = signed.graph().map_err(|error| error.to_string())?;
        let details = Details::read(&graph).map_err(|error| error.to_string())?;
        let named = |problem: Problem| Problem {
            message: format!("receipt {} {}", details.summary.id, problem.message),
            ..problem
        };
        if !hash_of(&graph).is_ok_and(|hash| hash == signed.hash) || details.key_id != signed.key_id
        {
            return Err(named("was altered after it was signed".into()));
        }
        self.signature(&signed.key_id, &signed.hash.to_string(), &signed.signature)
            .map_err(|cause| named(cause.into()))?;
        for (side, envelope) in [(Side::Request, &details.request), (Side::Reply, &details.reply)] {
            let Some(envelope) = envelope else { continue };
            for verdict in envelope.verdicts() {
                self.verdict(side, envelope, verdict).map_err(named)?;
            }
        }
        self.found.receipts += 1;
        Ok(())
    }

    fn signature(&mut self, key_id: &str, message: &str, signature: &str) -> Result<(), String> {
        let key = self
            .keys
            .get(key_id)
            .ok_or_else(|| format!("names the key {key_id}, which the export lacks"))?;
        if !key.has_signed(message, signature) {
            return Err(format!("does not bear the signature of the key {key_id}"));
        }
        if self.trusted.is_some_and(|trusted| trusted.get(key_id).is_none()) {
            return Err(format!(
                "is signed by the key {key_id}, which is not among the trusted keys"
            ));
        }
        self.found.keys.insert(key_id.to_owned());
        Ok(())
    }

    fn verdict(
        &mut self,
        side: Side,
        envelope: &Envelope,
        verdict: &Verdict,
    ) -> Result<(), Problem> {
        let hash = &verdict.protocol_hash;
        let protocol = self.protocols.get(hash);
        let protocol =
            protocol.ok_or_else(|| format!("names the protocol {hash}, which the export lacks"))?;
        let Some(bytes) = envelope.bytes() else {
            self.found.withheld += 1;
            return Ok(());
        };
        let json =
            str::from_utf8(bytes).ok().filter(|_| envelope.media_type() == super::envelope::JSON);
        let syntax = Syntax::from_media_type(envelope.media_type()).filter(|_| json.is_none());
        let (name, refusal) = match (side, syntax, json) {
            (Side::Request, _, Some(json)) => {
                ("request", protocol.admit_json(json, &limits()).err())
            }
            (Side::Request, Some(syntax), _) => {
                ("request", protocol.admit(bytes, syntax, &limits()).err())
            }
            (Side::Reply, Some(syntax), _) => {
                ("reply", protocol.admit_reply(bytes, syntax, &limits()).err())
            }
            _ => return Err("has an envelope that is not RDF".into()),
        };
        let mismatch = match refusal {
            Some(error) if error.is_limit() => {
                let problem = format!("has a {name} that cannot be judged: {error}").into();
                return Err(Problem { limit: true, ..problem });
            }
            Some(error) if verdict.admitted => {
                format!("says that its {name} was admitted, but the gate refuses it: {error}")
            }
            None if !verdict.admitted => {
                format!("says that its {name} was refused, but the gate admits it")
            }
            _ => {
                self.found.verdicts += 1;
                return Ok(());
            }
        };
        // It stays a problem, or such a feature would excuse a forged verdict.
        let cause = syntax
            .and_then(|syntax| changed_reading(bytes, syntax))
            .map(|feature| format!("; it has {feature}, which Symbolon 0.1.0 could misread"));
        Err((mismatch + &cause.unwrap_or_default()).into())
    }
}

#[derive(Clone, Copy)]
enum Side {
    Request,
    Reply,
}

/// Wider than the defaults, since the agent's operator may have raised them.
fn limits() -> Limits {
    const FACTOR: usize = 32;
    let mut limits = Limits::local();
    limits.message_bytes *= FACTOR;
    limits.message_triples *= FACTOR;
    limits.json_values *= FACTOR;
    limits.protocol_bytes *= FACTOR;
    limits.protocol_triples *= FACTOR;
    limits.steps *= FACTOR as u64;
    limits
}
