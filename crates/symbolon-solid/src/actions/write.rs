//! Create, update and delete.

use bytes::Bytes;
use http::{Method, StatusCode};
use symbolon_agent::{CallError, CallErrorKind, Reply};
use symbolon_protocol::Mode;
use symbolon_rdf::Syntax;

use super::Job;
use crate::content::Body;
use crate::pod::Only;

pub async fn create(job: Job<'_>, body: Option<Body<'_>>) -> Result<Reply, CallError> {
    let Job { pod, target, .. } = job;
    let content = body.map(|body| body.prepare(target, None, &pod.limits)).transpose()?;
    let (what, body) = match &content {
        Some(content) => (content.to_string(), (&*content.media_type, content.bytes.clone())),
        None => ("a container".to_owned(), (Syntax::Turtle.media_type(), Bytes::new())),
    };
    let exists = if job.dry_run {
        let head = pod.head(target).await?;
        !head.is_missing() && head.ok().map(|_| true)?
    } else {
        let written = pod.write(Method::PUT, target.as_str(), Only::IfAbsent, body).await?;
        match written.status {
            StatusCode::PRECONDITION_FAILED => true,
            // A pod may refuse to replace a container before it looks at the condition.
            StatusCode::CONFLICT if pod.head(target).await?.status.is_success() => true,
            _ => written.ok().map(|_| false)?,
        }
    };
    if exists {
        let why = format!(
            "{target} already exists, and create never overwrites: use update, or another name"
        );
        return Err(CallError::new(CallErrorKind::Conflict, why));
    }
    Ok(job.reply(("Created", "create"), format_args!("{target} ({what})")))
}

pub async fn update(job: Job<'_>, body: Body<'_>) -> Result<Reply, CallError> {
    let Job { pod, target, .. } = job;
    let head = pod.head_settled(target).await?.ok()?;
    let content = body.prepare(target, Some(head.media_type()), &pod.limits)?;
    let only = pod.condition(&head)?;
    head.require(Mode::Write)?;
    if !job.dry_run {
        let body = (&*content.media_type, content.bytes.clone());
        pod.write(Method::PUT, target.as_str(), only, body).await?.ok()?;
    }
    let mut reply = job.reply(("Replaced", "replace"), format_args!("{target} with {content}"));
    reply.warnings.extend(only.warning());
    Ok(reply)
}

pub async fn delete(job: Job<'_>) -> Result<Reply, CallError> {
    let Job { pod, target, .. } = job;
    let seen = if target.is_container() {
        // Pods should refuse this themselves, but one that did not would lose everything in it.
        let listing = pod.list(target).await?;
        if !listing.is_empty {
            let why = format!(
                "{target} is not empty, and delete is never recursive: delete its members first"
            );
            return Err(CallError::new(CallErrorKind::Conflict, why));
        }
        listing.answer
    } else {
        pod.head(target).await?.ok()?
    };
    seen.require(Mode::Write)?;
    if !job.dry_run {
        let only = seen.strong_etag().map_or(Only::Always, Only::IfStill);
        pod.delete(target.as_str(), only).await?.ok()?;
    }
    Ok(job.reply(("Deleted", "delete"), target))
}
