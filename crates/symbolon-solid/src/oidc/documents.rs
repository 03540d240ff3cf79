//! The public documents behind an identity: a WebID's profile, and an issuer's metadata and keys.

use bytes::Bytes;
use http::header::{ACCEPT, CONTENT_TYPE, LOCATION};
use http::{Request, Response, StatusCode};
use jsonwebtoken::jwk::Jwk;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use symbolon_agent::{Transport, TransportError};
use symbolon_rdf::oxrdf::{NamedNode, NamedNodeRef, TermRef};
use symbolon_rdf::{Graph, Limits, Reader, Syntax};
use url::{Host, Url};

use crate::vocab::OIDC_ISSUER;

/// Enough for a permanent identifier and a 303.
const MAX_REDIRECTS: usize = 3;

/// Bounds what a stranger's issuer can make us keep and try.
const MAX_ENTRIES: usize = 16;

#[derive(Debug, thiserror::Error)]
pub(crate) enum DocumentError {
    /// It may work later.
    #[error("{0}")]
    Unreachable(String),
    #[error("{0}")]
    Unusable(String),
}

impl From<TransportError> for DocumentError {
    fn from(error: TransportError) -> Self {
        Self::Unreachable(error.to_string())
    }
}

/// What we use of an issuer's `openid-configuration`.
#[derive(Deserialize)]
pub(super) struct Metadata {
    issuer: String,
    pub token_endpoint: Option<Url>,
    jwks_uri: Option<Url>,
}

/// Whether secrets and keys can travel to and from a URL unseen and unaltered.
pub(crate) fn is_secure(url: &Url) -> bool {
    let is_loopback = match url.host() {
        Some(Host::Domain(name)) => name == "localhost" || name.ends_with(".localhost"),
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    };
    url.scheme() == "https" || (url.scheme() == "http" && is_loopback)
}

/// Profiles and tokens disagree in practice on an issuer's last slash, and on nothing else.
pub(super) fn same_issuer(one: &str, other: &str) -> bool {
    one.trim_end_matches('/') == other.trim_end_matches('/')
}

pub(super) async fn metadata(
    transport: &dyn Transport,
    issuer: &str,
) -> Result<Metadata, DocumentError> {
    let address = format!("{}/.well-known/openid-configuration", issuer.trim_end_matches('/'));
    let metadata: Metadata = get_json(transport, &address).await?;
    if !same_issuer(&metadata.issuer, issuer) {
        return Err(DocumentError::Unusable(format!("{address} describes another issuer")));
    }
    Ok(metadata)
}

/// The issuer's keys, without those of a kind that we cannot read.
pub(super) async fn keys(
    transport: &dyn Transport,
    issuer: &str,
) -> Result<Vec<Jwk>, DocumentError> {
    #[derive(Deserialize)]
    struct KeySet {
        keys: Vec<serde_json::Value>,
    }
    let address = metadata(transport, issuer).await?.jwks_uri;
    let address =
        address.ok_or_else(|| DocumentError::Unusable(format!("{issuer} publishes no keys")))?;
    let set: KeySet = get_json(transport, address.as_str()).await?;
    Ok(set
        .keys
        .into_iter()
        .filter_map(|key| serde_json::from_value(key).ok())
        .take(MAX_ENTRIES)
        .collect())
}

/// The document that describes a WebID or a group.
pub(crate) async fn public_graph(
    transport: &dyn Transport,
    iri: &str,
) -> Result<Graph, DocumentError> {
    let (url, response) = get(transport, iri, "text/turtle").await?;
    let unreadable =
        || DocumentError::Unusable(format!("the profile of {iri} is not readable RDF"));
    let media_type = response.headers().get(CONTENT_TYPE).and_then(|value| value.to_str().ok());
    let syntax = media_type.and_then(Syntax::from_media_type).ok_or_else(unreadable)?;
    let reader =
        Reader::data(&Limits::peer()).with_base(NamedNode::new(url).map_err(|_| unreadable())?);
    reader.graph(response.body(), syntax).map_err(|_| unreadable())
}

/// The issuers that a WebID's profile lets speak for it.
pub(super) async fn issuers(
    transport: &dyn Transport,
    webid: &str,
) -> Result<Vec<String>, DocumentError> {
    let profile = public_graph(transport, webid).await?;
    let subject = NamedNodeRef::new(webid)
        .map_err(|_| DocumentError::Unusable(format!("{webid} is not an IRI")))?;
    let issuers = profile.objects_of(subject, OIDC_ISSUER).filter_map(|issuer| match issuer {
        TermRef::NamedNode(issuer) => Some(issuer.as_str().to_owned()),
        _ => None,
    });
    Ok(issuers.take(MAX_ENTRIES).collect())
}

async fn get_json<T: DeserializeOwned>(
    transport: &dyn Transport,
    address: &str,
) -> Result<T, DocumentError> {
    let (_, response) = get(transport, address, "application/json").await?;
    serde_json::from_slice(response.body()).map_err(|_| {
        DocumentError::Unusable(format!("{address} is not the JSON that OpenID Connect asks for"))
    })
}

/// Gets a document with no credentials. The transport checks each address that a redirect gives.
async fn get(
    transport: &dyn Transport,
    address: &str,
    accept: &str,
) -> Result<(Url, Response<Bytes>), DocumentError> {
    let unusable = |cause: &str| DocumentError::Unusable(format!("{address} {cause}"));
    let mut url = Url::parse(address).map_err(|_| unusable("is no URL"))?;
    for _ in 0..=MAX_REDIRECTS {
        if !is_secure(&url) {
            return Err(unusable("is not served over https"));
        }
        url.set_fragment(None);
        let request = Request::get(url.as_str()).header(ACCEPT, accept).body(Bytes::new());
        let response = transport.send(request.map_err(|_| unusable("is no URL"))?).await?;
        let status = response.status();
        let location =
            response.headers().get(LOCATION).and_then(|value| url.join(value.to_str().ok()?).ok());
        match location {
            _ if status.is_success() => return Ok((url, response)),
            Some(next) if status.is_redirection() => url = next,
            _ if status.is_server_error() || status == StatusCode::TOO_MANY_REQUESTS => {
                return Err(DocumentError::Unreachable(format!("{address} answered {status}")));
            }
            _ => return Err(unusable(&format!("answered {status}"))),
        }
    }
    Err(unusable("redirects too often"))
}
