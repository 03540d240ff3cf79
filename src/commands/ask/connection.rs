//! The flags for logging in and for HTTP, which `ask`, `mcp` and `protocol publish` share.

use std::path::PathBuf;
use std::time::Duration;

use symbolon_rdf::{Limit, Limits};
use symbolon_runtime::outbound::Outbound;
use symbolon_runtime::webid::CredentialSource;
use symbolon_solid::oidc::Login;

use crate::failure::Failure;
use crate::input::Source;

const LOGIN_PREFIX: &str = "SYMBOLON_SOLID";

#[derive(clap::Args)]
pub struct ConnectionArgs {
    /// Log in as a WebID, with the Solid-OIDC client credentials in this private JSON file
    #[arg(long, value_name = "FILE")]
    login_file: Option<PathBuf>,

    /// The same, with SYMBOLON_SOLID_CLIENT_ID, _CLIENT_SECRET and _ISSUER
    #[arg(long, conflicts_with = "login_file")]
    login: bool,

    /// Trust the CA certificates in this PEM file too
    #[arg(long, value_name = "FILE")]
    ca_file: Option<PathBuf>,

    /// How long to wait for each answer
    #[arg(long, value_name = "DURATION", default_value = "60s", value_parser = humantime::parse_duration)]
    timeout: Duration,

    /// Let credentials go to another machine over plain HTTP
    #[arg(long)]
    pub insecure_http: bool,
}

impl ConnectionArgs {
    pub fn outbound(&self) -> Result<Outbound, Failure> {
        let builder = Outbound::builder().timeout(self.timeout);
        let Some(path) = &self.ca_file else { return Ok(builder.build()) };
        let pem = Source::open(path, &Limits::peer(), Limit::DataBytes)?;
        let unusable = |error| Failure::input(format!("{}: {error}", pem.name()));
        Ok(builder.ca_pem(pem.bytes()).map_err(unusable)?.build())
    }

    pub fn login(&self, outbound: &Outbound) -> Result<Option<Login>, Failure> {
        let source = match &self.login_file {
            Some(path) => CredentialSource::File(path.clone()),
            None if self.login => CredentialSource::Environment(LOGIN_PREFIX.to_owned()),
            None => return Ok(None),
        };
        source.login(outbound, None).map(Some).map_err(Failure::input)
    }
}
