//! The released API of `symbolon_runtime::outbound`.

use std::error::Error;
use std::fmt::Debug;
use std::net::IpAddr;
use std::time::Duration;

use bytes::Bytes;
use http::StatusCode;
use symbolon_agent::{Transport, TransportError};
use symbolon_runtime::client::ClientError;
use symbolon_runtime::outbound::{
    CaError, FetchError, Fetched, Forbidden, Guarded, Origins, Outbound, OutboundBuilder,
    is_loopback, is_public,
};
use url::Url;

use crate::pin::{AutoTraits, sendable};

fn functions() {
    let _: fn(&Url) -> bool = is_loopback;
    let _: fn(IpAddr) -> bool = is_public;
}

fn ca_error() {
    implements!(CaError: AutoTraits + Error);
}

fn fetch_error() {
    implements!(FetchError: AutoTraits + Error + From<TransportError>);
    implements!(ClientError: From<FetchError>);
    all_variant_fields! { FetchError::Forbidden { url: String, cause: Forbidden } }
    all_variant_fields! { FetchError::Status { url: String, status: StatusCode } }
    let _: fn(String) -> FetchError = FetchError::Redirects;
    let _: fn(TransportError) -> FetchError = FetchError::Transport;
}

fn fetched() {
    implements!(Fetched: AutoTraits + Debug + Clone);
    some_fields! { Fetched { url: Url, media_type: Option<String>, body: Bytes } }
}

fn forbidden() {
    implements!(Forbidden: AutoTraits + Clone + Eq + Error);
    let _ = [Forbidden::Credentials];
    let _: fn(String) -> Forbidden = Forbidden::Scheme;
    let _: fn(String) -> Forbidden = Forbidden::Origin;
    let _: fn(String) -> Forbidden = Forbidden::Address;
}

fn guarded() {
    implements!(Guarded: Send + Sync + Unpin + Debug + Clone + Transport);
    async fn fetch(
        this: &Guarded,
        url: &Url,
        accept: &str,
        max_bytes: usize,
    ) -> Result<Fetched, FetchError> {
        sendable(Guarded::fetch(this, url, accept, max_bytes)).await
    }
}

fn origins() {
    implements!(Origins: AutoTraits + Debug + Clone + Default);
    let _: fn() -> Origins = Origins::none;
    let _: fn(Origins, &Url) -> Origins = Origins::allow;
    let _: fn(Origins, &Url) -> Origins = Origins::allow_private;
    let _: fn(Origins) -> Origins = Origins::allow_any_public;
    let _: fn(&Origins, &Url) -> Result<(), Forbidden> = Origins::check;
}

fn outbound() {
    implements!(Outbound: Send + Sync + Unpin + Clone + Default + Debug + Transport);
    let _: fn() -> Outbound = Outbound::new;
    let _: fn() -> OutboundBuilder = Outbound::builder;
    let _: fn(&Outbound) -> Duration = Outbound::timeout;
    let _: fn(&Outbound, Duration) -> Outbound = Outbound::with_timeout;
    let _: fn(&Outbound, Origins) -> Guarded = Outbound::guarded;
}

fn outbound_builder() {
    implements!(OutboundBuilder: AutoTraits + Debug + Clone);
    let _: fn(OutboundBuilder, Duration) -> OutboundBuilder = OutboundBuilder::timeout;
    let _: fn(OutboundBuilder, usize) -> OutboundBuilder = OutboundBuilder::max_response_bytes;
    let _: fn(OutboundBuilder, &[u8]) -> Result<OutboundBuilder, CaError> = OutboundBuilder::ca_pem;
    let _: fn(OutboundBuilder) -> Outbound = OutboundBuilder::build;
}
