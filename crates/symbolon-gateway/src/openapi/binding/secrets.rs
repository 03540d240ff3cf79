//! A deployment's secrets: reading them, adding them to a request, and hiding them in a reply.

use base64::prelude::{BASE64_STANDARD, Engine};
use bytes::Bytes;
use http::header::{AUTHORIZATION, COOKIE};
use http::{HeaderMap, HeaderName, HeaderValue};
use symbolon_agent::{CallError, Deployment, ModelError, Transport};
use symbolon_rdf::Graph;
use url::Url;

use super::oauth;
use super::style::{Pair, encode};
use crate::openapi::access::Requirement;
use crate::openapi::credential::{Credential, Kind};
use crate::openapi::{triples, vocab};

const MASK: &str = "[secret]";
/// Shorter text may be in a result by chance.
const SHORTEST_DISTINCT_SECRET: usize = 12;

pub(super) struct Secrets(Vec<Entry>);

struct Entry {
    scheme: Option<String>,
    variables: Vec<String>,
    /// It is absent while its variables are unset.
    secret: Option<Secret>,
}

enum Secret {
    /// A header's name and value, and the texts that would give the value away.
    Header(HeaderName, HeaderValue, Vec<String>),
    Query(String, String),
    Cookie(String, String),
    Client(oauth::Client),
}

/// The secrets for one operation.
pub(super) struct Chosen<'a> {
    secrets: Vec<&'a Secret>,
    scope: String,
    /// The variables that could have given it what it lacks.
    pub unset: Vec<&'a str>,
}

/// What one request shows to the service.
#[derive(Default)]
pub(super) struct Proof {
    pub headers: HeaderMap,
    pub query: Vec<Pair>,
    pub cookies: Vec<String>,
    /// The OAuth 2 token, if it was not fetched for this very request.
    cached_token: Option<String>,
    hidden: Vec<String>,
}

impl Secrets {
    /// A credential for a security scheme may be unset, since the operator may not use that scheme.
    pub fn from_environment(deployment: &Deployment, graph: &Graph) -> Result<Self, ModelError> {
        let invalid =
            |fault| ModelError::Invalid(format!("a credential of {}: {fault}", deployment.binding));
        let mut credentials: Vec<Credential> = Vec::new();
        for list in graph.objects_of(&deployment.binding, vocab::CREDENTIALS) {
            credentials.extend(triples::read::<Vec<_>>(graph, list).map_err(invalid)?);
        }
        credentials.extend(deployment.secret.as_ref().map(|secret| Credential {
            scheme: None,
            kind: Kind::Header {
                name: secret.header.to_string(),
                variable: secret.variable.clone(),
            },
        }));
        let entry = |Credential { scheme, kind }| {
            let variables: Vec<_> = kind.variables().into_iter().map(|it| it.name).collect();
            match Secret::read(kind)? {
                None if scheme.is_none() => {
                    Err(format!("set the environment variable {}", variables.join(" and ")))
                }
                secret => Ok(Entry { scheme, variables, secret }),
            }
        };
        credentials.into_iter().map(entry).collect::<Result<_, _>>().map(Self).map_err(invalid)
    }

    /// Those for every request, and those of the first requirement that is met. With none met, the
    /// request goes without, and the service decides.
    pub fn choose(&self, security: &[Requirement]) -> Chosen<'_> {
        let of = |scheme: &String| {
            let entries = self.0.iter().filter(|entry| entry.scheme.as_ref() == Some(scheme));
            entries.filter_map(|entry| entry.secret.as_ref()).next()
        };
        let met = security.iter().find(|it| it.schemes.iter().all(|scheme| of(scheme).is_some()));
        let always =
            self.0.iter().filter(|it| it.scheme.is_none()).filter_map(|it| it.secret.as_ref());
        let is_lacking = |entry: &&Entry| {
            let mut schemes = security.iter().flat_map(|requirement| &requirement.schemes);
            met.is_none()
                && entry.secret.is_none()
                && schemes.any(|it| Some(it) == entry.scheme.as_ref())
        };
        Chosen {
            secrets: met.iter().flat_map(|it| &it.schemes).filter_map(of).chain(always).collect(),
            scope: met.map(|requirement| requirement.scopes.join(" ")).unwrap_or_default(),
            unset: self
                .0
                .iter()
                .filter(is_lacking)
                .flat_map(|it| &it.variables)
                .map(String::as_str)
                .collect(),
        }
    }

    /// Refuses a request whose arguments have taken the place of a secret.
    pub fn check_free(
        &self,
        security: &[Requirement],
        url: &Url,
        headers: &HeaderMap,
    ) -> Result<(), CallError> {
        let cookies = headers.get(COOKIE).and_then(|value| value.to_str().ok()).unwrap_or_default();
        for secret in self.choose(security).secrets {
            let name = match secret {
                Secret::Header(name, ..) if headers.contains_key(name) => name.as_str(),
                Secret::Query(name, _) if url.query_pairs().any(|(key, _)| key == *name) => name,
                Secret::Cookie(name, _)
                    if cookies.split(';').any(|it| it.trim().split('=').next() == Some(name)) =>
                {
                    name
                }
                _ => continue,
            };
            return Err(CallError::unsupported(format!(
                "`{name}` is set by the agent, so a caller cannot give it"
            )));
        }
        Ok(())
    }
}

impl Secret {
    fn read(kind: Kind) -> Result<Option<Self>, String> {
        let header = |name: HeaderName, value: String, hidden, variable: &str| {
            let value = sensitive(&value)
                .ok_or_else(|| format!("{variable} holds characters that a header cannot"))?;
            Ok::<_, String>(Self::Header(name, value, hidden))
        };
        match kind {
            Kind::Header { name, variable } => {
                let name = HeaderName::try_from(&name)
                    .map_err(|_| format!("{name:?} is not a header's name"))?;
                let secret = |value: String| {
                    // Services quote a key that they refuse, often without a scheme such as `Bearer`.
                    let key = value.split_whitespace().next_back().map(str::to_owned);
                    header(name, value, key.into_iter().collect(), &variable)
                };
                env(&variable).map(secret).transpose()
            }
            Kind::Query { name, variable } => {
                Ok(env(&variable).map(|value| Self::Query(name, value)))
            }
            Kind::Cookie { name, variable } => {
                Ok(env(&variable).map(|value| Self::Cookie(name, value)))
            }
            Kind::Bearer { variable } => {
                let secret = |value: String| {
                    let token = value.strip_prefix("Bearer ").unwrap_or(&value);
                    header(
                        AUTHORIZATION,
                        format!("Bearer {token}"),
                        vec![token.to_owned()],
                        &variable,
                    )
                };
                env(&variable).map(secret).transpose()
            }
            Kind::Basic { user_variable, password_variable } => {
                let (user, password) = (env(&user_variable), env(&password_variable));
                // Some services take a key as the user name, with no password.
                let Some(key) = password.clone().or_else(|| user.clone()) else { return Ok(None) };
                let pair = basic(&user.unwrap_or_default(), &password.unwrap_or_default());
                header(AUTHORIZATION, format!("Basic {pair}"), vec![pair, key], &user_variable)
                    .map(Some)
            }
            Kind::ClientCredentials { token_url, id_variable, secret_variable } => {
                let pair = env(&id_variable).zip(env(&secret_variable));
                pair.map(|(id, secret)| {
                    oauth::Client::new(&token_url, id, secret).map(Self::Client)
                })
                .transpose()
            }
        }
    }
}

impl Chosen<'_> {
    pub async fn prove(&self, transport: &dyn Transport) -> Result<Proof, CallError> {
        let mut proof = Proof::default();
        for secret in &self.secrets {
            match secret {
                Secret::Header(name, value, hidden) => {
                    proof.headers.insert(name, value.clone());
                    proof.hidden.extend(hidden.iter().cloned());
                }
                Secret::Query(name, value) => {
                    proof.query.push((name.clone(), encode(value)));
                    proof.hidden.extend([value.clone(), encode(value)]);
                }
                Secret::Cookie(name, value) => {
                    proof.cookies.push(format!("{name}={value}"));
                    proof.hidden.push(value.clone());
                }
                Secret::Client(client) => {
                    let (token, was_cached) = client.token(&self.scope, transport).await?;
                    proof.headers.insert(AUTHORIZATION, token.header);
                    proof.cached_token = was_cached.then(|| token.text.clone());
                    proof.hidden.push(token.text);
                }
            }
        }
        Ok(proof)
    }

    /// Drops the cached token that a request showed, and says whether it showed one.
    pub async fn forget(&self, proof: &Proof) -> bool {
        let Some(token) = &proof.cached_token else { return false };
        for secret in &self.secrets {
            if let Secret::Client(client) = secret {
                client.forget(token).await;
            }
        }
        true
    }
}

impl Proof {
    /// Hides every secret, however short, in the text of an error.
    pub fn hide_in(&self, text: &str) -> String {
        self.hidden.iter().fold(text.to_owned(), |text, secret| text.replace(secret, MASK))
    }

    /// Some services echo the request in a result, which is shown and may be stored.
    pub fn hide_in_body(&self, body: Bytes) -> Bytes {
        let distinct = self.hidden.iter().filter(|it| it.len() >= SHORTEST_DISTINCT_SECRET);
        // Some writers of JSON escape a slash.
        let spellings = distinct.flat_map(|secret| [secret.clone(), secret.replace('/', r"\/")]);
        spellings.fold(body, |body, secret| match str::from_utf8(&body) {
            Ok(text) if text.contains(&secret) => text.replace(&secret, MASK).into(),
            _ => body,
        })
    }
}

/// The user name and password as basic authentication writes them.
pub(super) fn basic(user: &str, password: &str) -> String {
    BASE64_STANDARD.encode(format!("{user}:{password}"))
}

/// A header's value that logs leave out.
pub(super) fn sensitive(text: &str) -> Option<HeaderValue> {
    let mut value = HeaderValue::try_from(text).ok().filter(|_| text.is_ascii())?;
    value.set_sensitive(true);
    Some(value)
}

fn env(variable: &str) -> Option<String> {
    let value = std::env::var(variable).ok().map(|value| value.trim().to_owned());
    value.filter(|value| !value.is_empty())
}
