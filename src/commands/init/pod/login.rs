//! From an account's email and password to client credentials that are known to work.

use std::env;
use std::io::{IsTerminal, stdin};
use std::sync::Arc;

use axum::http::Request;
use console::Term;
use secrecy::{ExposeSecret, SecretString};
use symbolon_agent::Transport;
use symbolon_runtime::outbound::Outbound;
use symbolon_solid::Target;
use symbolon_solid::oidc::{ClientCredentials, Login};
use url::Url;

use super::account::{Account, Server};
use super::root;
use crate::failure::Failure;
use crate::output;

const PASSWORD: &str = "SYMBOLON_POD_PASSWORD";
/// Whoever has set this has client credentials already.
const CLIENT_ID: &str = "SYMBOLON_POD_CLIENT_ID";

#[derive(clap::Args)]
#[group(skip)]
pub struct Flags {
    /// Log the agent in with this account on Community Solid Server. The password is asked for, or
    /// taken from SYMBOLON_POD_PASSWORD, and is not kept
    #[arg(long, value_name = "ADDRESS", requires = "pod")]
    email: Option<String>,

    /// The server that keeps the account, if it is not the pod's own
    #[arg(long, value_name = "URL", value_parser = root, requires = "email")]
    issuer: Option<Target>,

    /// Which of the account's WebIDs the agent acts as, if it has several
    #[arg(long, value_name = "IRI", requires = "email")]
    webid: Option<String>,
}

impl Flags {
    /// Logs in to the account that the flags name or, at a terminal, that the person does.
    pub async fn account(
        &self,
        pod: &Target,
        outbound: &Outbound,
    ) -> Result<Option<Account>, Failure> {
        let place = self.issuer.as_ref().unwrap_or(pod);
        let (server, email) = match &self.email {
            Some(email) => {
                let server = Server::find(place, outbound).await?.ok_or_else(|| {
                    Failure::refused(format!(
                        "{place} has no account API of Community Solid Server 7. If the account is \
                         on another server, add --issuer URL. Otherwise leave out --email, and \
                         give the agent client credentials from your provider"
                    ))
                })?;
                (server, email.clone())
            }
            None if !is_attended() || env::var_os(CLIENT_ID).is_some() => return Ok(None),
            None => {
                let Ok(Some(server)) = Server::find(place, outbound).await else { return Ok(None) };
                let question =
                    format!("Your email at {} (or nothing, to log in later)", server.url);
                match prompt(&question, Term::read_line)?.trim() {
                    "" => return Ok(None),
                    email => (server, email.to_owned()),
                }
            }
        };
        let password = password(&email, &server.url)?;
        server.log_in(&email, &password).await.map(Some)
    }

    /// Makes client credentials, tries them on the pod, and hands their file's content to `keep`.
    /// If any of that fails, they are deleted. Gives the WebID that they act as.
    pub async fn connect(
        &self,
        account: &Account,
        pod: &Target,
        outbound: &Outbound,
        keep: impl FnOnce(&str) -> Result<(), Failure>,
    ) -> Result<String, Failure> {
        let webid = self.choose(account.webids().await?, pod)?;
        let pods = account.pods().await?;
        let own = match pods.as_slice() {
            [] => "The account has no pod".to_owned(),
            pods => format!("The account's own pods are: {}", pods.join(", ")),
        };
        let issued = account.issue(&webid).await?;
        let json = issued.json.expose_secret();
        let kept = try_login(json, pod, outbound, &own).await.and_then(|()| keep(json));
        if kept.is_err() && !account.delete(&issued).await {
            output::note("warning: unused client credentials are left on the account's page");
        }
        if kept.is_ok() && !pods.iter().any(|it| root(it).is_ok_and(|it| it.covers(pod))) {
            output::note(format_args!(
                "warning: the agent can do only what is shared with {webid} at {pod}. {own}"
            ));
        }
        kept.map(|()| webid)
    }

    fn choose(&self, mut webids: Vec<String>, pod: &Target) -> Result<String, Failure> {
        let all = webids.join(", ");
        if webids.is_empty() {
            return Err(Failure::refused("the account has no WebID yet: make a pod on its page"));
        } else if let Some(wanted) = &self.webid {
            webids.retain(|webid| webid == wanted);
        } else if webids.len() > 1 {
            webids.retain(|webid| webid.starts_with(pod.as_str()));
        }
        <[String; 1]>::try_from(webids)
            .map(|[only]| only)
            .map_err(|_| Failure::input(format!("give --webid one of the account's WebIDs: {all}")))
    }
}

/// Reads the pod's root as the agent will. `own` says which pods the account has.
async fn try_login(
    json: &str,
    pod: &Target,
    outbound: &Outbound,
    own: &str,
) -> Result<(), Failure> {
    let credentials = ClientCredentials::from_json(json.as_bytes(), None);
    let login = credentials.and_then(|it| Login::new(Arc::new(outbound.clone()), it));
    let url = Url::parse(pod.as_str()).map_err(Failure::input)?;
    let transport = login.map_err(Failure::undecided)?.transport_to(&url);
    let request = Request::head(url.as_str()).body(Default::default()).map_err(Failure::input)?;
    match transport.send(request).await.map_err(Failure::undecided)?.status() {
        status if status.is_success() => Ok(()),
        status if status.is_server_error() => {
            Err(Failure::undecided(format!("{pod} answered {status}, so nothing was written")))
        }
        status => Err(Failure::refused(format!(
            "{pod} answered {status} to the new login, so nothing was written. {own}"
        ))),
    }
}

fn password(email: &str, server: &Url) -> Result<SecretString, Failure> {
    let password = match env::var(PASSWORD) {
        Ok(password) if !password.is_empty() => password,
        _ if is_attended() => {
            prompt(&format!("Password for {email} at {server}"), Term::read_secure_line)?
        }
        _ => {
            let cause = format!("there is no terminal to ask for the password, so set {PASSWORD}");
            return Err(Failure::input(cause));
        }
    };
    Ok(password.into())
}

fn is_attended() -> bool {
    stdin().is_terminal() && Term::stderr().is_term()
}

fn prompt(question: &str, read: fn(&Term) -> std::io::Result<String>) -> Result<String, Failure> {
    let terminal = Term::stderr();
    let asked = terminal.write_str(&format!("{}: ", output::printable(question)));
    asked.and_then(|()| read(&terminal)).map_err(Failure::input)
}
