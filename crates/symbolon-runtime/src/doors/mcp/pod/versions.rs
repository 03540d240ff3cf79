//! The version in which each caller last saw a document. A model does not carry versions from call
//! to call, so its update or delete is made to require that one.

use std::num::NonZeroUsize;
use std::sync::{Mutex, PoisonError};

use lru::LruCache;
use symbolon_protocol::Action;
use symbolon_rdf::Digest;
use symbolon_solid::{PodAction, Target};

use super::super::refusal::Refusal;
use super::super::result::Answered;
use super::super::tool::ToolCall;
use crate::engine::Caller;
use crate::wire::ErrorCode;

/// Each caller has room of its own, so that a busy one cannot crowd out what another has read.
const CALLERS: NonZeroUsize = NonZeroUsize::new(256).unwrap();
const ENTRIES: NonZeroUsize = NonZeroUsize::new(1024).unwrap();
/// The longest version that a request can carry.
const VERSION_BYTES: usize = 256;
const URL_BYTES: usize = 1024;
/// Moves are followed back this far, which also ends a cycle of them.
const MOST_MOVES: usize = 16;

const READ_AGAIN: &str = "This call required the version that you last read. Read the document \
    again, and make your change to what it holds now.";

pub(in super::super) struct Versions(Mutex<LruCache<Caller, LruCache<Key, Seen>>>);

#[derive(PartialEq, Eq, Hash)]
enum Key {
    Document(Digest),
    /// The caller has moved or renamed something to this URL.
    Destination(Digest),
    /// A call with this retry key must be sent again exactly as it was the first time.
    Retry(Digest),
}

#[derive(Clone, Default)]
struct Seen {
    version: Option<String>,
    /// Whether the result was cut, so that the model has not seen all of it.
    is_partial: bool,
    /// For a destination, the URL that it had before.
    source: Option<Target>,
}

/// A call whose answer tells which version its caller has seen.
pub(in super::super) struct Tracked {
    caller: Caller,
    action: Action,
    target: Target,
    is_dry_run: bool,
    /// What to add if the call meets a conflict.
    pub advice: Option<&'static str>,
}

/// What is kept of an answer.
pub(in super::super) struct Noted {
    version: Option<String>,
    /// Where a move has put its target.
    destination: Option<Digest>,
}

impl Noted {
    pub fn of(answered: &Answered) -> Self {
        let first = answered.reply.as_ref().and_then(|reply| reply.values().first());
        let destination = first.map(|url| Digest::of_bytes(url.as_str()));
        Self { version: answered.version.clone(), destination }
    }
}

fn moves(action: &Action) -> bool {
    matches!(PodAction::of(action), Some(PodAction::MOVE | PodAction::RENAME))
}

/// What was seen of a document, here or where it was before the caller moved it or its container.
/// The moved one has a new version, so the caller must then read it again.
fn last_seen(seen: &mut LruCache<Key, Seen>, url: &str) -> Option<Seen> {
    let mut url = url.to_owned();
    for _ in 0..=MOST_MOVES {
        if let Some(found) = seen.get(&Key::Document(Digest::of_bytes(&url))) {
            return Some(found.clone());
        }
        let containers = url.rmatch_indices('/').map(|(at, _)| at + 1);
        let mut ends = [url.len()].into_iter().chain(containers).filter(|end| *end <= URL_BYTES);
        url = ends.find_map(|end| {
            let (place, rest) = url.split_at(end);
            let source = seen.get(&Key::Destination(Digest::of_bytes(place)))?.source.as_ref()?;
            Some(format!("{source}{rest}"))
        })?;
    }
    None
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
        let target = target.and_then(|url| Target::parse(url).ok());
        let (Some(caller), Some(action), Some(target)) = (caller, call.action.clone(), target)
        else {
            return Ok(None);
        };
        if target.is_container() && !moves(&action) {
            return Ok(None);
        }
        let is_dry_run = call.is_dry_run;
        let mut tracked = Tracked { caller, action, target, is_dry_run, advice: None };
        if matches!(tracked.action, Action::Update | Action::Delete)
            && call.expected_version.is_none()
        {
            call.expected_version = self.required(&tracked, call.retry_key.as_deref())?;
            tracked.advice = call.expected_version.as_ref().map(|_| READ_AGAIN);
        }
        Ok(Some(tracked))
    }

    /// Notes the version that a call was answered with.
    pub fn record(&self, call: Tracked, answer: Noted, is_partial: bool) {
        let Noted { version, destination } = answer;
        let version = version.filter(|it| it.len() <= VERSION_BYTES);
        let is_known = version.is_some();
        let key = Key::Document(Digest::of_bytes(call.target.as_str()));
        self.of(&call.caller, |seen| match call.action {
            _ if call.is_dry_run => {}
            Action::Read | Action::Create | Action::Update if is_known => {
                seen.put(key, Seen { version, is_partial, source: None });
            }
            _ if moves(&call.action) && call.target.as_str().len() <= URL_BYTES => {
                let source = Seen { source: Some(call.target.clone()), ..Seen::default() };
                destination
                    .into_iter()
                    .for_each(|url| drop(seen.put(Key::Destination(url), source.clone())));
            }
            Action::Read | Action::Create | Action::Delete => drop(seen.pop(&key)),
            // The document may now hold what the model has not seen, so it must read it again.
            _ => {}
        });
    }

    /// Notes the version that a call required, for the retry that collects it after its approval.
    pub fn keep_for_retry(&self, call: &Tracked, retry_key: &str, version: Option<String>) {
        let first = Seen { version, ..Seen::default() };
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
            let last = last_seen(seen, call.target.as_str()).unwrap_or_default();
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
