//! Which URLs a peer may have us fetch.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use url::{Host, Origin, Url};

/// The origins from which a URL that a peer supplied may be fetched. It starts empty.
///
/// ```
/// use symbolon_client::outbound::Origins;
///
/// let origins = Origins::none().allow(&"https://contracts.example".parse()?);
/// assert!(origins.check(&"https://contracts.example/order.ttl".parse()?).is_ok());
/// assert!(origins.check(&"https://contracts.example:8443/order.ttl".parse()?).is_err());
/// # Ok::<(), url::ParseError>(())
/// ```
#[derive(Debug, Clone, Default)]
pub struct Origins {
    listed: Vec<(Origin, Reach)>,
    any_public: bool,
}

/// The addresses at which an allowed origin may be reached.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Reach {
    Anywhere,
    PublicOnly,
}

/// A URL that may not be fetched.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Forbidden {
    /// Its scheme is neither `http` nor `https`.
    #[error("only http and https URLs are fetched, not {0}: ones")]
    Scheme(String),
    /// It holds a user name or a password.
    #[error("a URL with a user name or password is not fetched")]
    Credentials,
    /// Its origin is not allowed.
    #[error("{0} is not an allowed origin")]
    Origin(String),
    /// Its host is, or resolves to, an address off the public internet.
    #[error("{0} is not at a public address")]
    Address(String),
}

impl Origins {
    /// Allows nothing.
    pub fn none() -> Self {
        Self::default()
    }

    /// Allows the URL's origin. Whoever controls a name can point it at our own network, so a
    /// name other than `localhost` must resolve to public addresses.
    #[must_use]
    pub fn allow(mut self, url: &Url) -> Self {
        let is_name = matches!(url.host(), Some(Host::Domain(name)) if name != "localhost");
        self.listed.push((url.origin(), if is_name { Reach::PublicOnly } else { Reach::Anywhere }));
        self
    }

    /// Allows the URL's origin wherever its name resolves: for a host of one's own.
    #[must_use]
    pub fn allow_private(mut self, url: &Url) -> Self {
        self.listed.insert(0, (url.origin(), Reach::Anywhere));
        self
    }

    /// Allows every `https` origin at a public address, as looking up a stranger's WebID needs.
    #[must_use]
    pub fn allow_any_public(mut self) -> Self {
        self.any_public = true;
        self
    }

    /// Checks all that can be checked before the host's name is resolved.
    pub fn check(&self, url: &Url) -> Result<(), Forbidden> {
        self.reach(url).map(drop)
    }

    pub(super) fn allows_any(&self) -> bool {
        self.any_public || !self.listed.is_empty()
    }

    /// Whether the URL's origin was allowed by name.
    pub(crate) fn lists(&self, url: &Url) -> bool {
        self.listed.iter().any(|(listed, _)| *listed == url.origin())
    }

    pub(super) fn reach(&self, url: &Url) -> Result<Reach, Forbidden> {
        if !matches!(url.scheme(), "http" | "https") {
            return Err(Forbidden::Scheme(url.scheme().to_owned()));
        }
        if !url.username().is_empty() || url.password().is_some() {
            return Err(Forbidden::Credentials);
        }
        let origin = url.origin();
        if let Some((_, reach)) = self.listed.iter().find(|(listed, _)| *listed == origin) {
            return Ok(*reach);
        }
        if !self.any_public || url.scheme() != "https" {
            return Err(Forbidden::Origin(origin.ascii_serialization()));
        }
        // An address in the URL never reaches the resolver, so it is judged here.
        match address(url) {
            Some(address) if !is_public(address) => Err(Forbidden::Address(address.to_string())),
            _ => Ok(Reach::PublicOnly),
        }
    }
}

fn address(url: &Url) -> Option<IpAddr> {
    match url.host()? {
        Host::Ipv4(address) => Some(address.into()),
        Host::Ipv6(address) => Some(address.into()),
        Host::Domain(_) => None,
    }
}

/// Whether the URL names this machine, so that plain HTTP to it crosses no network.
pub fn is_loopback(url: &Url) -> bool {
    url.domain() == Some("localhost") || address(url).is_some_and(|ip| ip.is_loopback())
}

/// Whether the URL is plain HTTP to another machine, which anyone on the way can read and alter.
pub fn is_cleartext(url: &Url) -> bool {
    url.scheme() == "http" && !is_loopback(url)
}

/// Whether an address is unicast on the public internet, by IANA's special-purpose registries.
pub fn is_public(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(address) => is_public_v4(address),
        IpAddr::V6(address) => is_public_v6(address),
    }
}

fn is_public_v4(address: Ipv4Addr) -> bool {
    let is_special = matches!(
        address.octets(),
        [0, ..] // this network
            | [100, 64..=127, ..] // carrier-grade NAT
            | [192, 0, 0, _] // protocol assignments
            | [192, 88, 99, _] // 6to4 relays
            | [198, 18..=19, ..] // benchmarking
            | [224..=255, ..] // multicast, reserved, broadcast
    );
    !(is_special
        || address.is_private()
        || address.is_loopback()
        || address.is_link_local()
        || address.is_documentation())
}

fn is_public_v6(address: Ipv6Addr) -> bool {
    match address.segments() {
        // Mapped and NAT64 addresses lead to the IPv4 address that they end with.
        [0, 0, 0, 0, 0, 0xffff, ..] | [0x64, 0xff9b, 0, 0, 0, 0, ..] => {
            let [.., a, b, c, d] = address.octets();
            is_public_v4(Ipv4Addr::new(a, b, c, d))
        }
        // Protocol assignments (Teredo among them), 6to4, and documentation.
        [0x2001, 0..=0x1ff | 0xdb8, ..] | [0x2002, ..] | [0x3fff, 0..=0xfff, ..] => false,
        [first, ..] => (0x2000..=0x3fff).contains(&first),
    }
}
