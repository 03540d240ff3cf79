//! Bearer tokens that replicas share through the ledger.
//!
//! A token starts as a file, and is taken into the ledger. It never changes, so it is read once.
//! Only revocations are looked for, on a timer, and no request waits for the database.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::{Duration, Instant, SystemTime};

use async_trait::async_trait;
use chrono::Utc;
use tokio::sync::watch;

use super::auth::{AuthError, Authenticator, Credentials};
use super::tokens::{PREFIX, TokenError, TokenInfo, Tokens, hash_of, sorted};
use crate::engine::Caller;
use crate::ledger::{Ledger, StoredToken};

const POLL: Duration = Duration::from_millis(400);
/// The oldest that a replica's knowledge of revocations may be when it lets a request in.
const MAX_AGE: Duration = Duration::from_secs(1);
/// How long a request waits for newer knowledge. With the ledger down it can run nothing anyway.
const REFRESH_TIMEOUT: Duration = Duration::from_secs(2);
const LOOKUP_TIMEOUT: Duration = Duration::from_secs(10);

/// The bearer tokens of a directory and of a ledger. Clones share what they have read.
#[derive(Clone)]
pub struct SharedTokens(Arc<Shared>);

struct Shared {
    files: Tokens,
    ledger: Ledger,
    known: Mutex<Known>,
    /// When the last successful look for revocations began.
    refreshed: watch::Sender<Option<Instant>>,
    /// Guessed tokens are looked up one at a time, so that they take one connection at most.
    lookup: tokio::sync::Mutex<()>,
}

/// What has been read from the ledger, by hash.
#[derive(Default)]
struct Known {
    tokens: HashMap<String, TokenInfo>,
    revoked: HashSet<String>,
}

impl SharedTokens {
    pub(crate) fn new(files: Tokens, ledger: Ledger) -> Self {
        let (known, refreshed, lookup) = Default::default();
        Self(Arc::new(Shared { files, ledger, known, refreshed, lookup }))
    }

    /// Takes the directory's tokens into the ledger, and revokes there those that were revoked here.
    pub async fn sync(&self) -> Result<(), TokenError> {
        let Shared { files, ledger, .. } = &*self.0;
        // Marks are read first, since a new token has its file before its mark.
        let (marked, own) = (files.marked()?, files.by_hash()?);
        if marked.is_empty() && own.is_empty() {
            return Ok(());
        }
        let stored = ledger.tokens().await?.into_iter();
        let is_revoked: HashMap<_, _> = stored.map(|it| (it.hash, it.is_revoked)).collect();
        for hash in marked.iter().filter(|hash| !own.contains_key(*hash)) {
            if is_revoked.get(hash) != Some(&true) {
                ledger.revoke_token(hash).await?;
            }
        }
        for (hash, token) in &own {
            if !marked.contains(hash) {
                files.mark(hash)?;
            }
            match is_revoked.get(hash) {
                None => ledger.add_token(hash, &token.caller, token.expires).await?,
                // Otherwise it would work again on a ledger that is restored.
                Some(true) => files.remove(hash)?,
                Some(false) => {}
            }
        }
        Ok(())
    }

    /// Every token that is not revoked, expired ones too, by caller and then by expiry.
    pub async fn list(&self) -> Result<Vec<TokenInfo>, TokenError> {
        Ok(sorted(self.by_hash().await?.into_values()))
    }

    /// Revokes the token with this id, or all that this caller holds, and says which they were.
    /// When it returns, no replica that can reach the ledger accepts them.
    pub async fn revoke(&self, caller_or_id: &str) -> Result<Vec<TokenInfo>, TokenError> {
        let mut revoked = self.by_hash().await?;
        revoked.retain(|_, token| token.is_named(caller_or_id));
        for hash in revoked.keys() {
            // The ledger's word is enough where the directory cannot be written.
            let _ = self.0.files.remove(hash).and_then(|()| self.0.files.mark(hash));
        }
        for hash in revoked.keys() {
            self.0.ledger.revoke_token(hash).await?;
        }
        if !revoked.is_empty() {
            tokio::time::sleep(MAX_AGE).await;
        }
        Ok(sorted(revoked.into_values()))
    }

    /// Follows the directory and the ledger's revocations, for as long as a clone is held.
    pub(crate) async fn start(self) -> Self {
        let mut watcher = Watcher::default();
        watcher.poll(&self).await;
        tokio::spawn(watcher.run(Arc::downgrade(&self.0)));
        self
    }

    async fn by_hash(&self) -> Result<HashMap<String, TokenInfo>, TokenError> {
        let (marked, mut tokens) = (self.0.files.marked()?, self.0.files.by_hash()?);
        for stored in self.0.ledger.tokens().await? {
            if stored.is_revoked {
                tokens.remove(&stored.hash);
            } else if !marked.contains(&stored.hash) {
                tokens.insert(stored.hash.clone(), info(stored));
            }
        }
        Ok(tokens)
    }

    /// The token, if it is in the directory or has been read from the ledger.
    fn find(&self, hash: &str) -> Result<Option<TokenInfo>, AuthError> {
        if self.known().revoked.contains(hash) {
            return Ok(None);
        }
        match self.0.files.find(hash)? {
            None if !self.0.files.is_marked(hash) => Ok(self.known().tokens.get(hash).cloned()),
            own => Ok(own),
        }
    }

    /// Reads a token that another replica has issued.
    async fn look_up(&self, hash: &str) -> Result<(), AuthError> {
        let read = async {
            let _turn = self.0.lookup.lock().await;
            self.0.ledger.token(hash).await.map_err(|error| error.to_string())
        };
        let stored = tokio::time::timeout(LOOKUP_TIMEOUT, read).await;
        let stored = stored.unwrap_or_else(|_| Err("the ledger did not answer in time".into()));
        if let Some(stored) = stored.map_err(AuthError::Unavailable)?.filter(|it| !it.is_revoked) {
            self.known().tokens.insert(stored.hash.clone(), info(stored));
        }
        Ok(())
    }

    fn known(&self) -> MutexGuard<'_, Known> {
        self.0.known.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[async_trait]
impl Authenticator for SharedTokens {
    fn scheme(&self) -> &str {
        "Bearer"
    }

    async fn authenticate(&self, request: &Credentials<'_>) -> Result<Option<Caller>, AuthError> {
        let is_recent = |time: &Option<Instant>| time.is_some_and(|it| it.elapsed() < MAX_AGE);
        if !is_recent(&self.0.refreshed.borrow()) {
            let mut refreshed = self.0.refreshed.subscribe();
            let _ = tokio::time::timeout(REFRESH_TIMEOUT, refreshed.wait_for(is_recent)).await;
        }
        let hash = hash_of(request.token());
        let mut token = self.find(&hash)?;
        let is_revoked = || self.known().revoked.contains(&hash);
        if token.is_none() && request.token().starts_with(PREFIX) && !is_revoked() {
            self.look_up(&hash).await?;
            token = self.find(&hash)?;
        }
        token.map(TokenInfo::into_caller).transpose()
    }

    fn is_withdrawn(&self, token: &str) -> bool {
        !matches!(self.find(&hash_of(token)), Ok(Some(token)) if token.expires > Utc::now())
    }
}

#[derive(Default)]
struct Watcher {
    /// When the directory had last been changed, as of the last sync.
    synced: Option<SystemTime>,
}

impl Watcher {
    async fn run(mut self, shared: Weak<Shared>) {
        loop {
            tokio::time::sleep(POLL).await;
            let Some(shared) = shared.upgrade() else { return };
            self.poll(&SharedTokens(shared)).await;
        }
    }

    async fn poll(&mut self, tokens: &SharedTokens) {
        let (began, known) = (Instant::now(), tokens.known().revoked.len());
        // Calls and `/ready` report a ledger that is down.
        let Ok(revoked) = tokens.0.ledger.revoked_tokens(known).await else { return };
        if let Some(revoked) = revoked {
            tokens.known().revoked = revoked.into_iter().collect();
            self.synced = None;
        }
        tokens.0.refreshed.send_replace(Some(began));

        let modified = tokens.0.files.modified();
        if modified == self.synced {
            return;
        }
        match tokens.sync().await {
            Ok(()) => {}
            Err(TokenError::Ledger(_)) => return,
            Err(error) => {
                tracing::warn!(%error, "this folder's tokens are not all shared through the ledger");
            }
        }
        self.synced = modified;
    }
}

fn info(stored: StoredToken) -> TokenInfo {
    TokenInfo::new(&stored.hash, stored.caller, stored.expires)
}
