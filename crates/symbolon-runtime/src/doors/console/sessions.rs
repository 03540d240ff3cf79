//! Who is signed in. Sessions live in memory, so they end with the process.

use std::collections::HashMap;
use std::io;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use http::HeaderMap;
use http::header::COOKIE;
use secrecy::SecretString;
use subtle::ConstantTimeEq;
use symbolon_rdf::Digest;

use crate::engine::Caller;

/// A working day, and some.
const SESSION_LIFETIME: Duration = Duration::from_hours(12);
/// The link is printed, and logs are read by more people than the operator.
const LINK_LIFETIME: Duration = Duration::from_hours(1);
/// More browsers than one person has. The oldest session makes room.
const MOST_FOR_A_CALLER: usize = 16;

pub(super) struct Sessions {
    cookie_name: String,
    is_secure: bool,
    /// By the digest of the cookie, so that the time of a lookup tells nothing of it.
    open: Mutex<HashMap<Digest, Session>>,
    /// The code of the operator's link while it is unused, and when it was made.
    link: Mutex<Option<(String, Instant)>>,
}

#[derive(Clone)]
pub(super) struct Session {
    pub caller: Caller,
    /// It is checked again at every request. The operator has none.
    pub token: Option<SecretString>,
    /// What each form must send back, which a page of another origin cannot know.
    pub form_key: String,
    started: Instant,
}

impl Sessions {
    pub fn new(is_secure: bool) -> io::Result<Self> {
        // Browsers share cookies between the ports of a host, so each console names its own.
        let prefix = if is_secure { "__Host-" } else { "" };
        let cookie_name = format!("{prefix}symbolon-{:.8}", secret()?);
        Ok(Self { cookie_name, is_secure, open: Mutex::default(), link: Mutex::default() })
    }

    /// The code that is still unused, or else a new one.
    pub fn link_code(&self, now: Instant) -> io::Result<String> {
        let mut link = lock(&self.link);
        match &*link {
            // One that is about to expire would not last until it is opened.
            Some((code, made)) if now - *made < LINK_LIFETIME / 2 => Ok(code.clone()),
            _ => Ok(link.insert((secret()?, now)).0.clone()),
        }
    }

    /// Whether this is the link's code, which then works no more.
    pub fn redeem(&self, given: &str, now: Instant) -> bool {
        let link = lock(&self.link).take_if(|(code, _)| is_same_secret(code, given));
        link.is_some_and(|(_, made)| now - made < LINK_LIFETIME)
    }

    /// Starts a session, and gives its `Set-Cookie` header.
    pub fn start(
        &self,
        caller: Caller,
        token: Option<SecretString>,
        now: Instant,
    ) -> io::Result<String> {
        let (id, form_key) = (secret()?, secret()?);
        let mut open = lock(&self.open);
        open.retain(|_, session| session.is_open(now));
        let own = || open.iter().filter(|(_, session)| session.caller == caller);
        if own().count() >= MOST_FOR_A_CALLER
            && let Some(oldest) = own().min_by_key(|(_, it)| it.started).map(|(key, _)| *key)
        {
            open.remove(&oldest);
        }
        open.insert(Digest::of_bytes(&id), Session { caller, token, form_key, started: now });
        Ok(self.cookie(&id, SESSION_LIFETIME))
    }

    pub fn find(&self, request: &HeaderMap, now: Instant) -> Option<Session> {
        let open = lock(&self.open);
        self.keys(request).find_map(|key| open.get(&key).filter(|it| it.is_open(now)).cloned())
    }

    /// Ends the request's session, and gives the `Set-Cookie` header that removes its cookie.
    pub fn end(&self, request: &HeaderMap) -> String {
        for key in self.keys(request) {
            lock(&self.open).remove(&key);
        }
        self.cookie("", Duration::ZERO)
    }

    /// Other programs on the host set cookies too, and theirs need not be ASCII.
    fn keys(&self, request: &HeaderMap) -> impl Iterator<Item = Digest> {
        let headers = request.get_all(COOKIE).iter();
        let cookies = headers.flat_map(|header| header.as_bytes().split(|&byte| byte == b';'));
        let ours =
            cookies.filter_map(|it| it.trim_ascii().strip_prefix(self.cookie_name.as_bytes()));
        ours.filter_map(|rest| rest.strip_prefix(b"=")).map(Digest::of_bytes)
    }

    fn cookie(&self, value: &str, lifetime: Duration) -> String {
        let (name, seconds) = (&self.cookie_name, lifetime.as_secs());
        let secure = if self.is_secure { "; Secure" } else { "" };
        format!("{name}={value}; Path=/; Max-Age={seconds}; HttpOnly; SameSite=Strict{secure}")
    }
}

impl Session {
    fn is_open(&self, now: Instant) -> bool {
        now - self.started < SESSION_LIFETIME
    }
}

pub(super) fn is_same_secret(known: &str, given: &str) -> bool {
    known.as_bytes().ct_eq(given.as_bytes()).into()
}

fn secret() -> io::Result<String> {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).map_err(io::Error::other)?;
    Ok(BASE64_URL_SAFE_NO_PAD.encode(bytes))
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use http::HeaderValue;

    use super::*;

    fn request(set_cookie: &str) -> HeaderMap {
        let cookies = format!("other=é; {}", set_cookie.split(';').next().unwrap());
        HeaderMap::from_iter([(COOKIE, HeaderValue::from_bytes(cookies.as_bytes()).unwrap())])
    }

    #[test]
    fn links_and_sessions_expire() {
        let (sessions, now) = (Sessions::new(false).unwrap(), Instant::now());
        let code = sessions.link_code(now).unwrap();
        assert_eq!(sessions.link_code(now).unwrap(), code);
        assert!(!sessions.redeem(&code, now + LINK_LIFETIME));

        let request = request(&sessions.start(Caller::named("alice"), None, now).unwrap());
        assert!(sessions.find(&request, now + SESSION_LIFETIME / 2).is_some());
        assert!(sessions.find(&request, now + SESSION_LIFETIME).is_none());
    }

    #[test]
    fn a_caller_with_too_many_sessions_loses_its_own_oldest() {
        let (sessions, mut now) = (Sessions::new(false).unwrap(), Instant::now());
        let mut start = |name: &str| {
            now += Duration::from_secs(1);
            request(&sessions.start(Caller::named(name), None, now).unwrap())
        };
        let bob = start("bob");
        let alice: Vec<_> = (0..=MOST_FOR_A_CALLER).map(|_| start("alice")).collect();
        let is_open = [&bob, &alice[0], &alice[1]].map(|it| sessions.find(it, now).is_some());
        assert_eq!(is_open, [true, false, true]);
    }
}
