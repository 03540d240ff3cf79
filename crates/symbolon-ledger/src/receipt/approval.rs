//! What a receipt says of a request that waited for approval.

use chrono::{DateTime, Utc};
use symbolon_rdf::Digest;

use super::draft::{text, time};
use super::{Draft, vocab};

impl Draft {
    /// The id of the approval that the request waits for, or has waited for.
    pub fn approval(&mut self, id: &str) -> &mut Self {
        self.set(vocab::APPROVAL, text(id))
    }

    /// Who approved it.
    pub fn approved_by(&mut self, approver: &str) -> &mut Self {
        self.set(vocab::APPROVED_BY, text(approver))
    }

    /// Who denied it, and why.
    pub fn denied_by(&mut self, approver: &str, reason: Option<&str>) -> &mut Self {
        if let Some(reason) = reason {
            self.set(vocab::REASON, text(reason));
        }
        self.set(vocab::DENIED_BY, text(approver))
    }

    /// When they decided, what they were shown in short, and the digest of all of it.
    pub fn decided(&mut self, at: DateTime<Utc>, shown: &str, digest: &Digest) -> &mut Self {
        self.set(vocab::DECIDED_AT, time(at).into()).set(vocab::SHOWN, text(shown));
        self.set(vocab::SHOWN_DIGEST, text(&digest.to_string()))
    }

    /// The request's words and who read them, for the receipt that ends its wait.
    pub fn wording(&self) -> Option<(String, String)> {
        self.get(vocab::WORDS)
            .zip(self.get(vocab::TRANSLATED_BY))
            .map(|(a, b)| (a.into(), b.into()))
    }
}
