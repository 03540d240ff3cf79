//! The connection pools behind the client, each made when it is first needed.

use std::net::SocketAddr;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use reqwest::{Client, redirect, retry};
use rustls::pki_types::CertificateDer;
use rustls::{ClientConfig, RootCertStore};
use rustls_platform_verifier::Verifier;
use url::Url;

use super::origins::{Forbidden, Reach, is_loopback, is_public};

const USER_AGENT: &str = concat!("symbolon/", env!("CARGO_PKG_VERSION"));
/// Below the default time-out, so that a host that is down reads as "not sent".
const CONNECT_TIMEOUT: Duration = Duration::from_secs(8);
/// Node and uvicorn close an idle connection after 5 s. A change sent just then would have an
/// unknown outcome, so we let go first.
const IDLE_TIMEOUT: Duration = Duration::from_secs(4);

type Lazy<T> = OnceLock<Result<T, String>>;

/// How a connection is made. Each way has its own pool, so that a guarded request never reuses
/// a connection whose address was not checked.
#[derive(Clone, Copy)]
enum Connector {
    /// To this machine, which a proxy could not reach.
    Loopback,
    /// Through the system's proxy, if it has one.
    Usual,
    /// Straight to an address that was checked; a proxy would resolve the name again.
    Checked,
}

#[derive(Default)]
struct PerScheme {
    http: Lazy<Client>,
    https: Lazy<Client>,
}

#[derive(Default)]
pub(super) struct Pools {
    extra_roots: Vec<CertificateDer<'static>>,
    /// Reading the system's roots takes longer than a whole exchange on loopback.
    verifier: Lazy<Arc<Verifier>>,
    loopback: PerScheme,
    usual: PerScheme,
    checked: PerScheme,
}

impl Pools {
    pub(super) fn new(extra_roots: Vec<CertificateDer<'static>>) -> Self {
        Self { extra_roots, ..Self::default() }
    }

    pub(super) fn client(&self, url: &Url, reach: Reach) -> Result<Client, String> {
        let connector = match reach {
            Reach::PublicOnly => Connector::Checked,
            Reach::Anywhere if is_loopback(url) => Connector::Loopback,
            Reach::Anywhere => Connector::Usual,
        };
        self.get(connector, url.scheme() == "https")
    }

    fn get(&self, connector: Connector, is_https: bool) -> Result<Client, String> {
        let pools = match connector {
            Connector::Loopback => &self.loopback,
            Connector::Usual => &self.usual,
            Connector::Checked => &self.checked,
        };
        let pool = if is_https { &pools.https } else { &pools.http };
        pool.get_or_init(|| self.build(connector, is_https)).clone()
    }

    fn build(&self, connector: Connector, is_https: bool) -> Result<Client, String> {
        let builder = Client::builder()
            .tls_backend_preconfigured(self.tls(is_https)?)
            .user_agent(USER_AGENT)
            .redirect(redirect::Policy::none())
            .retry(retry::never())
            .connect_timeout(CONNECT_TIMEOUT)
            .pool_idle_timeout(IDLE_TIMEOUT);
        let builder = match connector {
            Connector::Usual => builder,
            Connector::Loopback => builder.no_proxy(),
            Connector::Checked => builder.no_proxy().dns_resolver(PublicResolver),
        };
        builder.build().map_err(|error| error.to_string())
    }

    fn tls(&self, is_https: bool) -> Result<ClientConfig, String> {
        #[allow(deprecated, reason = "ring has no post-quantum key exchange, but needs no CMake")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let builder = ClientConfig::builder_with_provider(provider.clone())
            .with_safe_default_protocol_versions()
            .map_err(|error| error.to_string())?;
        if !is_https {
            return Ok(builder
                .with_root_certificates(RootCertStore::empty())
                .with_no_client_auth());
        }
        let verifier = self.verifier.get_or_init(|| {
            Verifier::new_with_extra_roots(self.extra_roots.clone(), provider)
                .map(Arc::new)
                .map_err(|error| format!("the trust roots cannot be loaded: {error}"))
        });
        // rustls files every verifier but its own under `dangerous`; this one is the platform's.
        let builder = builder.dangerous().with_custom_certificate_verifier(verifier.clone()?);
        Ok(builder.with_no_client_auth())
    }
}

/// Hands the connector the very addresses that it checked, so a name cannot change in between.
struct PublicResolver;

impl Resolve for PublicResolver {
    fn resolve(&self, name: Name) -> Resolving {
        Box::pin(async move {
            let addresses: Vec<SocketAddr> =
                tokio::net::lookup_host((name.as_str(), 0)).await?.collect();
            if !addresses.iter().all(|address| is_public(address.ip())) {
                return Err(Forbidden::Address(name.as_str().to_owned()).into());
            }
            Ok(Box::new(addresses.into_iter()) as Addrs)
        })
    }
}
