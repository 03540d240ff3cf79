//! The released API of `symbolon_solid`.

mod oidc;

use std::error::Error;
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::sync::Arc;

use symbolon_agent::{Binding, Provenance, Transport};
use symbolon_protocol::{Action, PinnedProtocol, ProtocolError};
use symbolon_rdf::Limits;
use symbolon_rdf::oxrdf::NamedNode;
use symbolon_solid::{
    PodBinding, Target, TargetError, media_type_by_name, revoke_action, revoke_protocol,
};
use url::Url;

use crate::pin::AutoTraits;

fn functions() {
    let _: fn(&str) -> Option<&'static str> = media_type_by_name;
    let _: fn() -> Action = revoke_action;
    let _: fn() -> Result<PinnedProtocol, ProtocolError> = revoke_protocol;
}

fn pod_binding() {
    implements!(PodBinding: Send + Sync + Unpin + Clone + Binding);
    let _: fn(&Url, Arc<dyn Transport>) -> Result<PodBinding, TargetError> = PodBinding::new;
    let _: fn(PodBinding, Limits) -> PodBinding = PodBinding::with_limits;
    let _: fn(PodBinding, Provenance) -> PodBinding = PodBinding::with_provenance;
}

fn target() {
    implements!(Target: AutoTraits + Debug + Clone + Ord + Hash + Display);
    implements!(NamedNode: From<Target>);
    let _: fn(&str) -> Result<Target, TargetError> = Target::parse;
    let _: fn(&Target) -> &str = Target::as_str;
    let _: fn(&Target) -> bool = Target::is_container;
    let _: fn(&Target, &Target) -> bool = Target::covers;
}

fn target_error() {
    implements!(TargetError: AutoTraits + Copy + Eq + Error);
    let _ = [
        TargetError::NotHttp,
        TargetError::UserInfo,
        TargetError::QueryOrFragment,
        TargetError::DotSegment,
        TargetError::Character,
        TargetError::Auxiliary,
        TargetError::ServerEndpoint,
    ];
}
