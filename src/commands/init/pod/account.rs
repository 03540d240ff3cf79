//! The account API of Community Solid Server 7.

use std::fmt::Display;

use axum::http::header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE};
use axum::http::{Method, Request, StatusCode};
use secrecy::{ExposeSecret, SecretString};
use serde_json::{Value, json};
use symbolon_agent::Transport;
use symbolon_runtime::outbound::Outbound;
use symbolon_solid::Target;
use url::Url;

use crate::failure::Failure;

const INDEX: &str = ".account/";
const JSON: &str = "application/json";
/// How far below its origin a server's base URL is looked for.
const DEEPEST_BASE: usize = 4;

/// A server that has the API.
pub struct Server {
    /// Its base URL, which is also its name as an issuer.
    pub url: Url,
    outbound: Outbound,
    /// The addresses of what can be done, which depend on who is logged in.
    controls: Value,
    token: Option<SecretString>,
}

/// An account that is logged in.
pub struct Account(Server);

/// Client credentials that the server has just made.
pub struct Issued {
    /// The content of a credentials file.
    pub json: SecretString,
    /// Where they are deleted.
    resource: Value,
}

impl Server {
    /// The server whose base URL is `url` or a container above it. The highest is tried first,
    /// since what lies below it may be a user's own documents.
    pub async fn find(url: &Target, outbound: &Outbound) -> Result<Option<Self>, Failure> {
        let url = url.as_str();
        let bases = url.match_indices('/').skip(2).filter_map(|(at, _)| url.get(..=at));
        for base in bases.take(DEEPEST_BASE + 1) {
            let url = Url::parse(base).map_err(Failure::input)?;
            let mut server =
                Self { url, outbound: outbound.clone(), controls: Value::Null, token: None };
            server.read_controls().await?;
            if server.controls["password"]["login"].is_string() {
                return Ok(Some(server));
            }
        }
        Ok(None)
    }

    pub async fn log_in(
        mut self,
        email: &str,
        password: &SecretString,
    ) -> Result<Account, Failure> {
        let login = json!({"email": email, "password": password.expose_secret()});
        let control = &self.controls["password"]["login"];
        let session = self.call(Method::POST, control, Some(login), "log in").await?;
        let token =
            session["authorization"].as_str().ok_or_else(|| self.fault("gave no session"))?;
        self.token = Some(token.into());
        self.read_controls().await?;
        Ok(Account(self))
    }

    async fn read_controls(&mut self) -> Result<(), Failure> {
        let (_, index) = self.send(Method::GET, &json!(INDEX), None).await?;
        self.controls = index["controls"].clone();
        Ok(())
    }

    /// `purpose` continues "cannot".
    async fn call(
        &self,
        method: Method,
        address: &Value,
        body: Option<Value>,
        purpose: &str,
    ) -> Result<Value, Failure> {
        let (status, answer) = self.send(method, address, body).await?;
        if status.is_success() {
            return Ok(answer);
        }
        let said = answer["message"].as_str().map(|text| format!(": {text:.200}"));
        let (url, said) = (&self.url, said.unwrap_or_default());
        let cause = format!("cannot {purpose} at {url}, which answered {status}{said}");
        Err(if status.is_client_error() {
            Failure::refused(cause)
        } else {
            Failure::undecided(cause)
        })
    }

    /// The server chooses the addresses, so the password and the session are kept to its origin.
    async fn send(
        &self,
        method: Method,
        address: &Value,
        body: Option<Value>,
    ) -> Result<(StatusCode, Value), Failure> {
        let url = address.as_str().and_then(|address| self.url.join(address).ok());
        let url = url.ok_or_else(|| self.fault("lacks a part of the account API"))?;
        if url.origin() != self.url.origin() {
            let other = url.origin().ascii_serialization();
            return Err(Failure::refused(format!(
                "{} keeps its accounts at {other}; if you trust that with your password, add \
                 --issuer {other}",
                self.url
            )));
        }
        let mut request = Request::builder().method(method).uri(url.as_str()).header(ACCEPT, JSON);
        if let Some(token) = &self.token {
            let session = format!("CSS-Account-Token {}", token.expose_secret());
            request = request.header(AUTHORIZATION, session);
        }
        if body.is_some() {
            request = request.header(CONTENT_TYPE, JSON);
        }
        let body = body.map(|body| body.to_string()).unwrap_or_default();
        let request = request.body(body.into()).map_err(|error| self.fault(error))?;
        let response = self.outbound.send(request).await.map_err(Failure::undecided)?;
        Ok((response.status(), serde_json::from_slice(response.body()).unwrap_or_default()))
    }

    fn fault(&self, what: impl Display) -> Failure {
        Failure::undecided(format!("the server at {} {what}", self.url))
    }
}

impl Account {
    pub async fn webids(&self) -> Result<Vec<String>, Failure> {
        self.keys("webId", "webIdLinks", "list the account's WebIDs").await
    }

    pub async fn pods(&self) -> Result<Vec<String>, Failure> {
        self.keys("pod", "pods", "list the account's pods").await
    }

    /// Makes client credentials that act as the WebID.
    pub async fn issue(&self, webid: &str) -> Result<Issued, Failure> {
        let request = Some(json!({"name": "symbolon", "webId": webid}));
        let control = self.control("clientCredentials");
        let made = self.0.call(Method::POST, control, request, "make client credentials").await?;
        let file = json!({"issuer": self.0.url, "id": made["id"], "secret": made["secret"]});
        Ok(Issued { json: format!("{file:#}\n").into(), resource: made["resource"].clone() })
    }

    /// Says whether they are gone.
    pub async fn delete(&self, issued: &Issued) -> bool {
        self.0.call(Method::DELETE, &issued.resource, None, "delete").await.is_ok()
    }

    /// The session was never stored, so it is harmless if this fails.
    pub async fn log_out(self) {
        drop(self.0.send(Method::POST, self.control("logout"), Some(json!({}))).await);
    }

    async fn keys(
        &self,
        control: &str,
        member: &str,
        purpose: &str,
    ) -> Result<Vec<String>, Failure> {
        let listed = self.0.call(Method::GET, self.control(control), None, purpose).await?;
        Ok(listed[member].as_object().into_iter().flat_map(|all| all.keys().cloned()).collect())
    }

    fn control(&self, name: &str) -> &Value {
        &self.0.controls["account"][name]
    }
}
