//! Create, update and delete.

use http::{Method, StatusCode};
use symbolon_agent::{Attachment, CallError, CallErrorKind, Reply};
use symbolon_protocol::Mode;
use symbolon_rdf::Syntax;
use symbolon_rdf::media_type::essence;

use super::Job;
use super::version::{ABSENT, PRESENT, Seen};
use crate::Target;
use crate::content::{Body, Content};
use crate::pod::{Answer, Only, Pod};

pub async fn create(job: Job<'_>, body: Option<Body<'_>>) -> Result<Reply, CallError> {
    let Job { pod, target, .. } = job;
    let content = body.map(|body| body.prepare(target, None, &pod.limits)).transpose()?;
    let exists = || {
        let why = format!(
            "{target} already exists, and create never overwrites: use update, or another name"
        );
        CallError::new(CallErrorKind::Conflict, why)
    };
    // Node Solid Server ignores the condition for a container. An agent that may only append
    // cannot look, so only a dry run needs an answer here.
    let head = pod.head(target).await?;
    if head.status.is_success() {
        return Err(exists());
    } else if job.dry_run && !head.is_missing() {
        return Err(head.refusal());
    }
    job.check_version(ABSENT)?;
    let body = content.as_ref().map(|content| &content.body);
    if !job.dry_run && !put_new(pod, target, body).await? {
        return Err(exists());
    }
    let what = content.as_ref().map_or("a container".to_owned(), Content::to_string);
    let mut reply = job.reply(("Created", "create"), format_args!("{target} ({what})"));
    if let Some(content) = &content {
        reply = stored(job, reply, content).await;
        if let Some(after) = content.text().filter(|_| job.dry_run) {
            reply = reply.with_text_change("", after);
        }
    }
    Ok(job.saw(reply, ABSENT))
}

/// Stores a document or, with no body, makes a container. Says whether the name was free.
pub(super) async fn put_new(
    pod: &Pod,
    target: &Target,
    body: Option<&Attachment>,
) -> Result<bool, CallError> {
    let body = body.cloned().unwrap_or_else(|| Attachment::new("", Syntax::Turtle.media_type()));
    let written = pod.upload(Method::PUT, target.as_str(), Only::IfAbsent, &body).await?;
    match written.status {
        StatusCode::PRECONDITION_FAILED => Ok(false),
        // A pod may refuse to replace a container before it looks at the condition.
        StatusCode::CONFLICT if pod.head(target).await?.status.is_success() => Ok(false),
        _ => written.ok().map(|_| true),
    }
}

pub async fn update(job: Job<'_>, body: Body<'_>) -> Result<Reply, CallError> {
    let Job { pod, target, .. } = job;
    let seen = Seen::read(job).await?;
    let content = body.prepare(target, Some(seen.answer.media_type()), &pod.limits)?;
    let only = pod.condition(&seen.answer)?;
    seen.answer.require(Mode::Write)?;
    if !job.dry_run {
        pod.upload(Method::PUT, target.as_str(), only, &content.body).await?.ok()?;
    }
    let mut reply = job.reply(("Replaced", "replace"), format_args!("{target} with {content}"));
    reply.warnings.extend(only.warning());
    Ok(seen.preview(job, stored(job, reply, &content).await, |_| content.text().map(Into::into)))
}

/// Adds what there is to say of content that is stored.
async fn stored(job: Job<'_>, mut reply: Reply, content: &Content) -> Reply {
    reply.warnings.extend(content.warning.clone());
    reply.version = (!job.dry_run).then(|| content.body.digest().to_string());
    // Node Solid Server parses plain JSON and writes it anew, which rounds long numbers.
    if !job.dry_run
        && essence(content.body.media_type()) == "application/json"
        && let Ok(held) = job.pod.download(job.target.as_str()).await.and_then(Answer::ok)
        && held.content().digest() != content.body.digest()
    {
        reply.version = None;
        reply.warnings.push(format!(
            "{} holds other bytes than were sent. Its server may rewrite JSON, so read it to check.",
            job.target
        ));
    }
    reply
}

pub async fn delete(job: Job<'_>) -> Result<Reply, CallError> {
    let Job { pod, target, .. } = job;
    let mut reply = job.reply(("Deleted", "delete"), target);
    if target.is_container() {
        let seen = empty_container(pod, target).await?;
        job.check_version(PRESENT)?;
        seen.require(Mode::Write)?;
        if !job.dry_run {
            pod.delete(target.as_str(), if_tagged(&seen)).await?.ok()?;
        }
        return Ok(job.saw(reply, PRESENT));
    }
    let seen = Seen::read(job).await?;
    seen.answer.require(Mode::Write)?;
    // With no version, the caller asks for the end of whatever is there.
    let mut only = if_tagged(&seen.answer);
    if job.expected_version.is_some() {
        only = pod.condition(&seen.answer)?;
        reply.warnings.extend(only.warning());
    }
    if !job.dry_run {
        pod.delete(target.as_str(), only).await?.ok()?;
    }
    Ok(seen.preview(job, reply, |_| Some(String::new())))
}

/// Pods should refuse to delete any other, but one that did not would lose everything in it.
pub(super) async fn empty_container(pod: &Pod, target: &Target) -> Result<Answer, CallError> {
    let listing = pod.list(target).await?;
    if listing.is_empty {
        return Ok(listing.answer);
    }
    let why =
        format!("{target} is not empty, and delete is never recursive: delete its members first");
    Err(CallError::new(CallErrorKind::Conflict, why))
}

pub(super) fn if_tagged(seen: &Answer) -> Only<'_> {
    seen.etag().map_or(Only::Always, Only::IfStill)
}
