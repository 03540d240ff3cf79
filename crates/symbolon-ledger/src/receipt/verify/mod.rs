//! Checking an export offline: its seal, its log, each signature, and each verdict of a gate.

mod leaves;
mod verdicts;

use std::collections::{BTreeSet, HashMap};
use std::io::{self, BufRead, Read};

use serde::Serialize;
use sha2::{Digest as _, Sha256};
use symbolon_log::{Checkpoint, Leaf};
use symbolon_protocol::PinnedProtocol;
use symbolon_rdf::{Digest, text};

pub use self::leaves::LogSummary;
use self::leaves::Tree;
use super::export::{AFTER_RECORD, AFTER_SEAL, Record, Version};
use super::{Details, KeySet, Receipt, Selection, Signed};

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
    /// Whether it also proves that every logged call of its range is there, or has expired. An
    /// export that is filtered by more than time does not, and neither does one of version 1.
    pub complete: bool,
    /// The filter that it was made with, if there was one.
    pub filter: Option<Selection>,
    /// What it shows of the log, unless it is of version 1.
    pub log: Option<LogSummary>,
    /// Whether signers were held against keys that the auditor gave, and not just the file's own.
    pub keys_checked: bool,
    /// How many receipts passed.
    pub receipts: u64,
    /// How many verdicts a gate gave again.
    pub verdicts: u64,
    /// How many verdicts are on envelopes of which only the digest was kept.
    pub withheld: u64,
    /// How many receipts name a policy that the export lacks, as those of release 0.1.0 can.
    pub without_policy: u64,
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
pub fn verify(export: impl BufRead, trusted: Option<&KeySet>) -> io::Result<Verification> {
    verify_since(export, trusted, None)
}

/// As [`verify`], and with `earlier`, that the export's log starts with all of that checkpoint's.
pub fn verify_since(
    export: impl BufRead,
    trusted: Option<&KeySet>,
    earlier: Option<&Checkpoint>,
) -> io::Result<Verification> {
    Check { trusted, earlier, ..Check::default() }.run(export)
}

/// Hands over each signed receipt of an export, with its policy as JSON if that is there.
///
/// It checks all that [`verify`] does but the gates' verdicts. Whether the file as a whole holds
/// is known only at its end.
pub fn read_export(
    export: impl BufRead,
    mut each: impl FnMut(Receipt, Details, Option<&str>),
) -> io::Result<Verification> {
    Check { reader: Some(&mut each), ..Check::default() }.run(export)
}

type Reader<'a> = &'a mut dyn FnMut(Receipt, Details, Option<&str>);

#[derive(Default)]
struct Check<'a> {
    trusted: Option<&'a KeySet>,
    earlier: Option<&'a Checkpoint>,
    /// Takes the receipts in place of the gates.
    reader: Option<Reader<'a>>,
    version: Version,
    keys: KeySet,
    protocols: HashMap<Digest, PinnedProtocol>,
    policies: HashMap<Digest, String>,
    tree: Tree,
    hasher: Sha256,
    sealed: bool,
    found: Verification,
}

impl Check<'_> {
    fn run(mut self, mut export: impl BufRead) -> io::Result<Verification> {
        if export.fill_buf()?.starts_with(b"{\"") {
            self.lines(export)?;
        } else {
            let mut bytes = Vec::new();
            export.read_to_end(&mut bytes)?;
            self.lines(text::decode(&bytes).as_deref().map_or(&bytes[..], str::as_bytes))?;
        }
        let verified = self.found.problems.is_empty();
        let is_range = self.found.filter.as_ref().is_none_or(Selection::is_range);
        let complete = verified && is_range && self.version != Version::One;
        Ok(Verification { verified, complete, keys_checked: self.trusted.is_some(), ..self.found })
    }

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
                (1, ..) => match self.first_line(line) {
                    Ok(()) => (Ok(()), false),
                    unknown => (unknown, true),
                },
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

    fn first_line(&mut self, line: &[u8]) -> Result<(), Problem> {
        let mut known = [Version::One, Version::Two].into_iter();
        self.version = known
            .find(|version| version.first_line().as_bytes() == line)
            .ok_or("this is not a version 1 or 2 export, or it was reformatted")?;
        Ok(())
    }

    fn line(&mut self, line: &[u8]) -> Result<(), Problem> {
        let json = line.strip_suffix(AFTER_RECORD.as_bytes());
        let json = json.or_else(|| line.strip_suffix(AFTER_SEAL.as_bytes())).unwrap_or(line);
        match serde_json::from_slice(json).map_err(|error| format!("not a record: {error}"))? {
            Record::Key(key) => self.keys.extend([*key]),
            Record::Protocol { .. } if self.reader.is_some() => {}
            Record::Protocol { hash, turtle } => self.protocol(hash, &turtle)?,
            Record::Receipt(signed) => self.receipt(signed, true)?,
            Record::Seal { hash, key_id, signature } => self.seal(hash, key_id, signature, line)?,
            _ if self.version == Version::One => return Err("not a record of version 1".into()),
            Record::Filter(selection) => self.filter(selection)?,
            Record::Checkpoint(note) => self.checkpoint(&note)?,
            Record::Policy { hash, json } if Digest::of_bytes(&json) == hash => {
                self.policies.insert(hash, json);
            }
            Record::Policy { hash, .. } => return Err(format!("policy {hash} was altered").into()),
            Record::Omitted { started, hash } => self.omitted(&Leaf::new(started, hash))?,
            Record::Expired { started, hash } => self.expired(&Leaf::new(started, hash))?,
            Record::Missing { id, started, hash } => {
                self.leaf(&Leaf::new(started, hash));
                let problem =
                    "is in the log, but was removed from the ledger, and not by retention";
                return Err(format!("receipt {id} {problem}").into());
            }
            Record::Unlogged(signed) => {
                self.log()?.unlogged += 1;
                self.receipt(signed, false)?;
            }
        }
        Ok(())
    }

    fn seal(
        &mut self,
        hash: Digest,
        key_id: String,
        signature: String,
        line: &[u8],
    ) -> Result<(), Problem> {
        self.sealed = true;
        let signed = self.signature(&key_id, &self.version.seal_text(&hash), &signature);
        // No hash covers this line, so it has one spelling.
        let exact = serde_json::to_string(&Record::Seal { hash, key_id, signature })
            .is_ok_and(|json| (json + AFTER_SEAL).as_bytes() == line);
        if !exact || hash.as_bytes()[..] != self.hasher.clone().finalize()[..] {
            return Err("the export was altered after it was sealed".into());
        }
        signed.map_err(|cause| format!("the seal {cause}"))?;
        match (self.version, self.earlier) {
            (Version::One, None) => Ok(()),
            _ => self.all_leaves(),
        }
    }

    fn receipt(&mut self, signed: Signed, is_logged: bool) -> Result<(), Problem> {
        let (details, is_intact) = signed.read_checked().map_err(|error| error.to_string())?;
        let receipt = Receipt { summary: details.summary.clone(), signed };
        if is_logged {
            self.leaf(&receipt.leaf());
        }
        let named = |problem: Problem| Problem {
            message: format!("receipt {} {}", receipt.id(), problem.message),
            ..problem
        };
        if !is_intact {
            return Err(named("was altered after it was signed".into()));
        }
        self.signature(receipt.key_id(), &receipt.hash().to_string(), receipt.signature())
            .map_err(|cause| named(cause.into()))?;
        let policy = details.policy_hash.map(|hash| self.policies.get(&hash));
        self.found.without_policy += u64::from(policy == Some(None));
        match &mut self.reader {
            Some(reader) => reader(receipt, details, policy.flatten().map(String::as_str)),
            None => self.verdicts(&details).map_err(named)?,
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
        self.accept_signer(key_id)
    }

    fn accept_signer(&mut self, key_id: &str) -> Result<(), String> {
        if self.trusted.is_some_and(|trusted| trusted.get(key_id).is_none()) {
            return Err(format!(
                "is signed by the key {key_id}, which is not among the trusted keys"
            ));
        }
        self.found.keys.insert(key_id.to_owned());
        Ok(())
    }
}
