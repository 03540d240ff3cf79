//! The version in which each caller last saw a document. A model does not carry versions from call
//! to call, so its update or delete is made to require that one.

use std::num::NonZeroUsize;
use std::sync::{Mutex, PoisonError};

use lru::LruCache;
use symbolon_protocol::Action;
use symbolon_rdf::Digest;
use symbolon_solid::Target;

use super::super::refusal::Refusal;
use super::super::tool::ToolCall;
use crate::engine::Caller;
use crate::wire::ErrorCode;

/// Each caller has room of its own, so that a busy one cannot crowd out what another has read.
const CALLERS: NonZeroUsize = NonZeroUsize::new(256).unwrap();
const ENTRIES: NonZeroUsize = NonZeroUsize::new(1024).unwrap();
/// The longest version that a request can carry.
const VERSION_BYTES: usize = 256;

const READ_AGAIN: &str = "This call required the version that you last read. Read the document \
    again, and make your change to what it holds now.";

pub(in super::super) struct Versions(Mutex<LruCache<Caller, LruCache<Key, Seen>>>);

#[derive(PartialEq, Eq, Hash)]
enum Key {
    Document(Digest),
    /// A call with this retry key must be sent again exactly as it was the first time.
    Retry(Digest),
}

#[derive(Clone, Default)]
struct Seen {
    version: Option<String>,
    /// Whether the result was cut, so that the model has not seen all of it.
    is_partial: bool,
}

/// A call whose answer tells which version its caller has seen.
pub(in super::super) struct Tracked {
    caller: Caller,
    action: Action,
    document: Digest,
    is_dry_run: bool,
    /// What to add if the call meets a conflict.
    pub advice: Option<&'static str>,
}

impl Default for Versions {
    fn default() -> Self {
        Self(Mutex::new(LruCache::sparse(CALLERS)))
    }
}

impl Versions {
    /// Has an update or a delete require the version that was seen, unless it names its own.
    /// `caller` is `None` where callers cannot be told apart.
    pub fn track(
        &self,
        caller: Option<Caller>,
        call: &mut ToolCall,
    ) -> Result<Option<Tracked>, Refusal> {
        let target = call.target.as_deref().and_then(|url| url.split('#').next());
        let target = target.and_then(|url| Target::parse(url).ok()).filter(|it| !it.is_container());
        let (Some(caller), Some(action), Some(target)) = (caller, call.action.clone(), target)
        else {
            return Ok(None);
        };
        let (document, is_dry_run) = (Digest::of_bytes(target.as_str()), call.is_dry_run);
        let mut tracked = Tracked { caller, action, document, is_dry_run, advice: None };
        if matches!(tracked.action, Action::Update | Action::Delete)
            && call.expected_version.is_none()
        {
            call.expected_version = self.required(&tracked, call.retry_key.as_deref())?;
            tracked.advice = call.expected_version.as_ref().map(|_| READ_AGAIN);
        }
        Ok(Some(tracked))
    }

    /// Notes the version that a call was answered with.
    pub fn record(&self, call: Tracked, version: Option<String>, is_partial: bool) {
        let version = version.filter(|it| it.len() <= VERSION_BYTES);
        let is_known = version.is_some();
        let key = Key::Document(call.document);
        self.of(&call.caller, |seen| match call.action {
            _ if call.is_dry_run => {}
            Action::Read | Action::Create | Action::Update if is_known => {
                seen.put(key, Seen { version, is_partial });
            }
            Action::Read | Action::Create | Action::Delete => drop(seen.pop(&key)),
            // The document may now hold what the model has not seen, so it must read it again.
            _ => {}
        });
    }

    /// Notes the version that a call required, for the retry that collects it after its approval.
    pub fn keep_for_retry(&self, call: &Tracked, retry_key: &str, version: Option<String>) {
        let first = Seen { version, is_partial: false };
        self.of(&call.caller, |seen| {
            seen.get_or_insert(Key::Retry(Digest::of_bytes(retry_key)), || first);
        });
    }

    fn required(&self, call: &Tracked, retry_key: Option<&str>) -> Result<Option<String>, Refusal> {
        let retry = retry_key.map(|key| Key::Retry(Digest::of_bytes(key)));
        self.of(&call.caller, |seen| {
            if let Some(first) = retry.as_ref().and_then(|key| seen.get(key)) {
                return Ok(first.version.clone());
            }
            let last = seen.get(&Key::Document(call.document)).cloned().unwrap_or_default();
            if last.is_partial && call.action == Action::Update {
                let cause = "You have read only a part of this document, and an update replaces \
                    all of it. Nothing was sent. Use append to add to it. If the user wants all of \
                    it replaced, give the read's version as expectedVersion.";
                return Err(Refusal::new(ErrorCode::Conflict, cause));
            }
            retry.into_iter().for_each(|key| drop(seen.put(key, last.clone())));
            Ok(last.version)
        })
    }

    fn of<T>(&self, caller: &Caller, work: impl FnOnce(&mut LruCache<Key, Seen>) -> T) -> T {
        let mut callers = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        work(callers.get_or_insert_mut(caller.clone(), || LruCache::sparse(ENTRIES)))
    }
}
