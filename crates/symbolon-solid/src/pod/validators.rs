//! Whether a server's validators can make a write safe.

use std::time::Duration;

use chrono::{DateTime, Utc};
use http::header::{DATE, ETAG};
use symbolon_agent::{CallError, CallErrorKind};
use tokio::time::Instant;

use super::{Answer, Only, Pod};
use crate::Target;

/// The pause before a resource is read again, while its ETag names the current second.
const PAUSE: Duration = Duration::from_millis(300);
/// Enough pauses for a dozen other writers to take a second each.
const MOST_PAUSES: usize = 60;

impl Pod {
    /// The condition under which a write replaces only the state in `seen`, which must come from
    /// [`head_settled`](Self::head_settled) or [`get_settled`](Self::get_settled). Where the server
    /// has none, this refuses, unless the operator has opted in.
    pub fn condition<'a>(&self, seen: &'a Answer) -> Result<Only<'a>, CallError> {
        self.check_validators(seen)?;
        if seen.has_current_second() {
            let why = format!(
                "{} keeps changing, and its server's ETags change only once a second, so nothing \
                 was written: ask again",
                seen.url()
            );
            return Err(CallError::new(CallErrorKind::Conflict, why));
        }
        Ok(seen.etag().map_or(Only::Always, Only::IfStill))
    }

    /// Refuses unless the server that gave this answer can make a later write conditional, or the
    /// operator has opted in.
    pub fn check_validators(&self, seen: &Answer) -> Result<(), CallError> {
        if seen.etag().is_some() || self.allows_unsafe_writes {
            return Ok(());
        }
        Err(CallError::unsupported(format!(
            "the server gives no strong ETag for {}, so a change could overwrite somebody else's, \
             and none was made. To take that risk, the operator sets `unsafe_writes = true` under \
             [pod] in agent.toml",
            seen.url()
        )))
    }

    /// As [`head`](Self::head), on the way to a write.
    pub async fn head_settled(&self, target: &Target) -> Result<Answer, CallError> {
        settled(|| self.head(target)).await
    }

    /// As [`get`](Self::get), on the way to a write.
    pub async fn get_settled(&self, url: &str, accept: &str) -> Result<Answer, CallError> {
        settled(|| self.get(url, accept)).await
    }

    /// As [`download`](Self::download), on the way to a write.
    pub async fn download_settled(&self, url: &str) -> Result<Answer, CallError> {
        settled(|| self.download(url)).await
    }
}

/// An ETag that counts whole seconds stays the same through further writes in its second, so
/// this reads again until that second is over.
async fn settled<F>(read: impl Fn() -> F) -> Result<Answer, CallError>
where
    F: Future<Output = Result<Answer, CallError>>,
{
    let (mut known_time, mut pauses) = (i64::MIN, 0);
    loop {
        let mut answer = read().await?;
        answer.read_after = answer.read_after.max(known_time);
        if !answer.has_current_second() || pauses == MOST_PAUSES {
            return Ok(answer);
        }
        (known_time, pauses) = (answer.date(), pauses + 1);
        tokio::time::sleep(PAUSE).await;
    }
}

impl Only<'_> {
    /// What to say of a write that [`Pod::condition`] allowed only because the operator opted in.
    pub fn warning(self) -> Option<String> {
        let warning = "The server cannot make this write conditional, so a change that somebody \
                       makes at the same moment can be lost.";
        matches!(self, Self::Always).then(|| warning.to_owned())
    }
}

impl Answer {
    /// Its ETag, if that is strong.
    pub fn etag(&self) -> Option<&str> {
        self.header(ETAG).filter(|etag| !etag.starts_with("W/"))
    }

    /// Whether its ETag spells a whole second that may not have been over when it was read.
    pub fn has_current_second(&self) -> bool {
        let Some(etag) = self.etag().filter(|_| self.status.is_success()) else { return false };
        // A file system's clock may run a little ahead of the server's.
        let current = self.read_after..=self.date().saturating_add(1);
        etag.split(|letter: char| !letter.is_ascii_alphanumeric()).any(|part| {
            let decimal = part.parse::<i64>().ok();
            let from_milliseconds = decimal.filter(|it| it % 1000 == 0).map(|it| it / 1000);
            let readings = [decimal, from_milliseconds, i64::from_str_radix(part, 16).ok()];
            readings.into_iter().flatten().any(|second| current.contains(&second))
        })
    }

    /// Notes the earliest second in which the server can have read the resource.
    pub(super) fn asked_at(mut self, sent: Instant) -> Self {
        let elapsed = i64::try_from(sent.elapsed().as_secs()).unwrap_or_default();
        self.read_after = self.date().saturating_sub(elapsed + 1);
        self
    }

    /// The second in which it was sent, by the server's clock if it tells it.
    fn date(&self) -> i64 {
        let date = self.header(DATE).and_then(|date| DateTime::parse_from_rfc2822(date).ok());
        date.map_or_else(|| Utc::now().timestamp(), |date| date.timestamp())
    }
}
