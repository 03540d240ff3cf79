//! Reading a `postgres://` URL. No error quotes it, since it may hold a password.

use std::io;

use secrecy::{ExposeSecret, SecretString};
use sqlx::ConnectOptions;
use sqlx::postgres::PgConnectOptions;
use url::Url;

/// The parameters that the driver shares with PostgreSQL's own clients.
const PARAMETERS: [&str; 12] = [
    "application_name",
    "dbname",
    "host",
    "hostaddr",
    "options",
    "password",
    "port",
    "sslcert",
    "sslkey",
    "sslmode",
    "sslrootcert",
    "user",
];

/// Those that only the driver reads, beside `options[NAME]`.
const DRIVER_PARAMETERS: [&str; 6] =
    ["ssl-ca", "ssl-cert", "ssl-key", "ssl-mode", "ssl-root-cert", "statement-cache-capacity"];

pub(super) fn connect_options(url: &SecretString) -> sqlx::Result<PgConnectOptions> {
    let options = PgConnectOptions::from_url(&parse(url)?)
        .map_err(|_| io::Error::other("a parameter of its URL has a value that cannot be read"))?;
    // PgBouncer refuses this setting at start-up, and the ledger holds no floating-point number.
    Ok(options.extra_float_digits(None).disable_statement_logging())
}

/// The driver would ignore a parameter that it does not know, such as a misspelt `sslmode`, and
/// log its value.
pub(super) fn parse(url: &SecretString) -> io::Result<Url> {
    let url = Url::parse(url.expose_secret().trim()).ok();
    let url =
        url.filter(|url| matches!(url.scheme(), "postgres" | "postgresql")).ok_or_else(|| {
            io::Error::other("its URL is not like postgres://user:password@host/database")
        })?;
    let is_known = |name: &str| {
        PARAMETERS.contains(&name)
            || DRIVER_PARAMETERS.contains(&name)
            || (name.starts_with("options[") && name.ends_with(']'))
    };
    if let Some((name, _)) = url.query_pairs().find(|(name, _)| !is_known(name)) {
        return Err(io::Error::other(format!(
            "the driver does not know the parameter {name:?} in its URL, which may have: {}",
            PARAMETERS.join(", ")
        )));
    }
    Ok(url)
}
