//! OAuth 2 client credentials (RFC 6749, section 4.4), with a cached token for each scope.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use bytes::Bytes;
use http::header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE};
use http::{HeaderValue, Request, Response, StatusCode};
use serde_json::Value;
use symbolon_agent::{CallError, CallErrorKind, Transport};
use tokio::sync::Mutex;
use url::{Url, form_urlencoded};

use super::secrets::{basic, sensitive};
use super::style::encode;

/// A token is renewed this long before its end, or at half of its life if that is later.
const MARGIN: Duration = Duration::from_secs(30);
/// The errors that RFC 6749 defines. An endpoint's other words could quote the secret.
const ERROR_CODES: [&str; 6] = [
    "invalid_client",
    "invalid_grant",
    "invalid_request",
    "invalid_scope",
    "unauthorized_client",
    "unsupported_grant_type",
];

pub(super) struct Client {
    token_url: Url,
    id: String,
    secret: String,
    tokens: Mutex<HashMap<String, Token>>,
}

#[derive(Clone)]
pub(super) struct Token {
    pub text: String,
    pub header: HeaderValue,
    /// With none, it is used until the service refuses it.
    renew_at: Option<Instant>,
}

impl Client {
    pub fn new(token_url: &str, id: String, secret: String) -> Result<Self, String> {
        let url = Url::parse(token_url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let token_url = url.ok_or("symbolon:tokenUrl must be an http or https URL")?;
        Ok(Self { token_url, id, secret, tokens: Mutex::default() })
    }

    /// A token for the scope, and whether it came from the cache.
    pub async fn token(
        &self,
        scope: &str,
        transport: &dyn Transport,
    ) -> Result<(Token, bool), CallError> {
        // The lock is held while fetching, so that calls which arrive together share one token.
        let mut tokens = self.tokens.lock().await;
        let is_fresh = |token: &&Token| token.renew_at.is_none_or(|time| Instant::now() < time);
        if let Some(token) = tokens.get(scope).filter(is_fresh) {
            return Ok((token.clone(), true));
        }
        let token = self.fetch(scope, transport).await.map_err(|fault| {
            CallError::new(
                CallErrorKind::Upstream,
                format!("no OAuth 2 token, so nothing was sent: {fault}"),
            )
        })?;
        tokens.insert(scope.to_owned(), token.clone());
        Ok((token, false))
    }

    pub async fn forget(&self, text: &str) {
        self.tokens.lock().await.retain(|_, token| token.text != text);
    }

    async fn fetch(&self, scope: &str, transport: &dyn Transport) -> Result<Token, String> {
        let asked_at = Instant::now();
        let mut response = self.ask(scope, true, transport).await?;
        // Every endpoint must take basic authentication, but some take the secret only in the form.
        if matches!(response.status(), StatusCode::BAD_REQUEST | StatusCode::UNAUTHORIZED) {
            response = self.ask(scope, false, transport).await?;
        }
        let (url, status) = (&self.token_url, response.status());
        let answer: Value = serde_json::from_slice(response.body()).unwrap_or_default();
        if !status.is_success() {
            let code = ERROR_CODES.iter().find(|code| answer["error"] == **code);
            let code = code.map(|code| format!(" ({code})")).unwrap_or_default();
            return Err(format!("{url} answered {status}{code}"));
        }
        let text = answer["access_token"].as_str().filter(|text| !text.is_empty());
        let usable = text.and_then(|text| Some((text, sensitive(&format!("Bearer {text}"))?)));
        let (text, header) = usable.ok_or_else(|| format!("{url} gave no usable access_token"))?;
        let seconds = &answer["expires_in"];
        let life =
            seconds.as_u64().or_else(|| seconds.as_str()?.parse().ok()).map(Duration::from_secs);
        let renew_at = life.and_then(|life| asked_at.checked_add(life - MARGIN.min(life / 2)));
        Ok(Token { text: text.to_owned(), header, renew_at })
    }

    async fn ask(
        &self,
        scope: &str,
        in_header: bool,
        transport: &dyn Transport,
    ) -> Result<Response<Bytes>, String> {
        let mut request = Request::post(self.token_url.as_str())
            .header(CONTENT_TYPE, "application/x-www-form-urlencoded")
            .header(ACCEPT, "application/json");
        let mut fields = vec![("grant_type", "client_credentials")];
        fields.extend((!scope.is_empty()).then_some(("scope", scope)));
        let login = format!("Basic {}", basic(&encode(&self.id), &encode(&self.secret)));
        match sensitive(&login).filter(|_| in_header) {
            Some(login) => request = request.header(AUTHORIZATION, login),
            None => fields.extend([("client_id", &*self.id), ("client_secret", &*self.secret)]),
        }
        let form = form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish();
        let request = request.body(form.into()).map_err(|error| error.to_string())?;
        transport.send(request).await.map_err(|error| error.to_string())
    }
}
