//! Versions: names for the state of a target, which a later change can require.
//!
//! The version of content that was fetched or written is its digest. That holds on every server,
//! and a write's own answer has no ETag. Content that nobody needs to fetch goes by its ETag.

use symbolon_agent::{CallError, CallErrorKind, Reply};
use symbolon_rdf::Digest;

use super::Job;
use crate::content::{LONGEST_REVIEWED, is_textual, reviewable};
use crate::pod::Answer;

/// The version of what does not exist.
pub const ABSENT: &str = "absent";
/// The version of a container, for a change that does not depend on what its members hold.
pub const PRESENT: &str = "present";
const BY_ETAG: &str = "etag:";

/// A document, as it was on the way to a change.
pub struct Seen {
    pub answer: Answer,
    /// Whether the answer has the content.
    is_whole: bool,
}

pub fn of_content(bytes: &[u8]) -> String {
    Digest::of_bytes(bytes).to_string()
}

impl Job<'_> {
    /// Refuses unless the target's version is the one that the caller expects, if any is.
    pub fn check_version(&self, current: &str) -> Result<(), CallError> {
        if self.expected_version.is_none_or(|expected| expected == current) {
            return Ok(());
        }
        let why = format!(
            "{} has changed since the version that this request requires, so nothing was done: \
             read it again, and ask with its new version",
            self.target
        );
        Err(CallError::new(CallErrorKind::Conflict, why))
    }

    /// A dry run's reply, with the version that it saw.
    pub fn saw(&self, reply: Reply, version: &str) -> Reply {
        if self.dry_run { reply.with_version(version) } else { reply }
    }
}

impl Seen {
    /// Looks at the target, and refuses if it lacks the expected version. The content is fetched
    /// only for a version or a review that needs it.
    pub async fn read(job: Job<'_>) -> Result<Self, CallError> {
        let Job { pod, target, .. } = job;
        if job.expected_version.is_some_and(|version| !version.starts_with(BY_ETAG)) {
            return Self::download(job).await;
        }
        let head = Self { answer: pod.head_settled(target).await?.ok()?, is_whole: false };
        let is_short = head.answer.content_length() <= Some(LONGEST_REVIEWED as u64);
        let is_reviewed = is_short && is_textual(head.answer.media_type());
        if job.dry_run && (is_reviewed || head.version().is_none()) {
            match Self::download(job).await {
                // What is too large to fetch can still be replaced or deleted.
                Err(error) if error.kind() == CallErrorKind::Limit => {}
                whole => return whole,
            }
        }
        head.checked(job)
    }

    /// As [`read`](Self::read), always with the content.
    pub async fn read_whole(job: Job<'_>) -> Result<Self, CallError> {
        let answer = job.pod.get_settled(job.target.as_str(), "*/*").await?.ok()?;
        Self { answer, is_whole: true }.checked(job)
    }

    /// As [`read_whole`](Self::read_whole), but large content may be in a file.
    async fn download(job: Job<'_>) -> Result<Self, CallError> {
        let answer = job.pod.download_settled(job.target.as_str()).await?.ok()?;
        Self { answer, is_whole: true }.checked(job)
    }

    /// The digest of its content, if that was fetched.
    pub fn digest(&self) -> Option<Digest> {
        self.is_whole.then(|| self.answer.content().digest())
    }

    pub fn version(&self) -> Option<String> {
        self.digest().map(|digest| digest.to_string()).or_else(|| self.version_by_etag())
    }

    /// Gives a dry run's reply this version and, for text, what `change` makes of it.
    pub fn preview(
        &self,
        job: Job<'_>,
        mut reply: Reply,
        change: impl FnOnce(&str) -> Option<String>,
    ) -> Reply {
        if !job.dry_run {
            return reply;
        }
        reply.version = self.version();
        let before = reviewable(&self.answer.body, self.answer.media_type());
        match before
            .filter(|_| self.is_whole && !self.answer.has_file())
            .and_then(|before| Some((change(&before)?, before)))
        {
            Some((after, before)) => reply.with_text_change(before, after),
            None => reply,
        }
    }

    fn version_by_etag(&self) -> Option<String> {
        let etag = self.answer.etag().filter(|_| !self.answer.has_current_second())?;
        Some(format!("{BY_ETAG}{:.32}", Digest::of_bytes(etag).to_hex()))
    }

    fn checked(self, job: Job<'_>) -> Result<Self, CallError> {
        let current = match job.expected_version {
            None => return Ok(self),
            Some(expected) if expected.starts_with(BY_ETAG) => self.version_by_etag(),
            Some(_) => self.version(),
        };
        job.check_version(&current.unwrap_or_default()).map(|()| self)
    }
}
