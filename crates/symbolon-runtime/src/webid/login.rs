//! Finding client credentials.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use symbolon_solid::oidc::{ClientCredentials, Login, LoginError};
use url::Url;

use crate::outbound::Outbound;

/// Far more than an id and a secret take.
const MAX_FILE_BYTES: u64 = 64 << 10;

/// Where Solid-OIDC client credentials are kept.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum CredentialSource {
    /// A JSON file with `id`, `secret` and `issuer`, which only its owner may read.
    File(PathBuf),
    /// The variables `PREFIX_CLIENT_ID`, `PREFIX_CLIENT_SECRET` and `PREFIX_ISSUER`, for this prefix.
    Environment(String),
}

impl CredentialSource {
    /// Reads the credentials and makes a session of them. Nothing is sent until it is used.
    /// The source need not name the issuer if there is a `default_issuer`.
    pub fn login(
        &self,
        outbound: &Outbound,
        default_issuer: Option<&Url>,
    ) -> Result<Login, LoginError> {
        let credentials = match self {
            Self::File(path) => from_file(path, default_issuer),
            Self::Environment(prefix) => from_environment(prefix, default_issuer),
        };
        Login::new(Arc::new(outbound.clone()), credentials.map_err(LoginError::Credentials)?)
    }
}

fn from_file(path: &Path, default_issuer: Option<&Url>) -> Result<ClientCredentials, String> {
    let json = read_private(path).map_err(|error| format!("{}: {error}", path.display()))?;
    ClientCredentials::from_json(&json, default_issuer).map_err(|error| match error {
        LoginError::Credentials(cause) => format!("{}: {cause}", path.display()),
        error => error.to_string(),
    })
}

fn read_private(path: &Path) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::mode(&file.metadata()?) & 0o077 != 0 {
        return Err(io::Error::other("others can read or write it; run `chmod 600` on it"));
    }
    let mut content = Vec::new();
    file.take(MAX_FILE_BYTES).read_to_end(&mut content)?;
    Ok(content)
}

fn from_environment(
    prefix: &str,
    default_issuer: Option<&Url>,
) -> Result<ClientCredentials, String> {
    let variable = |suffix: &str| {
        let name = format!("{prefix}_{suffix}");
        let value = std::env::var(&name).ok().filter(|value| !value.is_empty());
        value.ok_or_else(|| format!("the variable {name} is not set"))
    };
    let (id, secret) = (variable("CLIENT_ID")?, variable("CLIENT_SECRET")?);
    let issuer = match variable("ISSUER") {
        Ok(issuer) => {
            issuer.parse().map_err(|error| format!("{prefix}_ISSUER is no URL: {error}"))?
        }
        Err(unset) => default_issuer.cloned().ok_or(unset)?,
    };
    Ok(ClientCredentials::new(issuer, id, secret))
}
