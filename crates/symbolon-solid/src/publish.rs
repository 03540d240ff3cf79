//! Putting a new document on a pod, for everyone to read.

use std::sync::Arc;

use http::{Method, StatusCode};
use symbolon_agent::{CallError, CallErrorKind, Transport};
use symbolon_protocol::Mode;
use symbolon_rdf::Syntax;

use crate::Target;
use crate::access::{Access, Change};
use crate::pod::{Only, Pod};

/// Stores Turtle at a URL where nothing is, and lets everyone read it. Nobody loses any access.
///
/// `signed_in` brings the publisher's identity, and `anonymous` brings none. A document that
/// cannot be made public is deleted again.
pub async fn publish(
    target: &Target,
    turtle: String,
    signed_in: Arc<dyn Transport>,
    anonymous: Arc<dyn Transport>,
) -> Result<(), CallError> {
    if target.is_container() {
        return Err(CallError::unsupported(format!("{target} is a container; name a document")));
    }
    let (pod, public) = (Pod::new(target.clone(), signed_in), Pod::new(target.clone(), anonymous));
    let body = (Syntax::Turtle.media_type(), turtle.into());
    let written = pod.write(Method::PUT, target.as_str(), Only::IfAbsent, body).await?;
    if written.status == StatusCode::PRECONDITION_FAILED {
        let why = format!("{target} already exists, and is never overwritten: use another name");
        return Err(CallError::new(CallErrorKind::Conflict, why));
    }
    written.ok()?;
    let Err(error) = make_public(&pod, &public, target).await else { return Ok(()) };
    let deleted = pod.delete(target.as_str(), Only::Always).await;
    let fate = match deleted.is_ok_and(|answer| answer.status.is_success()) {
        true => "so it was deleted again",
        false => "and is still on the pod",
    };
    Err(CallError::new(error.kind(), format!("{target} could not be made public, {fate}: {error}")))
}

async fn make_public(pod: &Pod, public: &Pod, target: &Target) -> Result<(), CallError> {
    // In a public container it needs no rules of its own, and so its publisher needs no Control.
    if public.head(target).await?.status.is_success() {
        return Ok(());
    }
    // Nobody else knows of the document yet, so no change to its rules can be lost.
    let mut pod = pod.clone();
    pod.allows_unsafe_writes = true;
    let change = Change { pod: &pod, target, dry_run: false, expected_version: None };
    change.grant(Access { agent: None, modes: [Mode::Read].into_iter().collect() }).await.map(drop)
}
