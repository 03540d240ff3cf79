//! Read and list.

use percent_encoding::{CONTROLS, utf8_percent_encode};
use symbolon_agent::{CallError, Reply};
use symbolon_protocol::Action;

use super::{Job, version};
use crate::content::{counted, describe};

pub async fn read(job: Job<'_>, query: Option<&str>) -> Result<Reply, CallError> {
    const VERB: (&str, &str) = ("Read", "read");
    let Job { pod, target, .. } = job;
    if job.dry_run {
        pod.head(target).await?.ok()?;
        return Ok(job.reply(VERB, target));
    }
    let url = match query {
        Some(query) => format!("{target}?{}", utf8_percent_encode(query, CONTROLS)),
        None => target.to_string(),
    };
    let answer =
        if target.is_container() { pod.get_turtle(&url).await } else { pod.download(&url).await };
    let content = answer?.ok()?.content();
    let mut reply = job.reply(VERB, format_args!("{target} ({})", describe(&content)));
    // A query may select a part, or another form.
    reply.version = match query {
        Some(_) => None,
        None if target.is_container() => Some(version::PRESENT.to_owned()),
        None => Some(content.digest().to_string()),
    };
    Ok(reply.with_attachment(content).private())
}

pub async fn list(job: Job<'_>) -> Result<Reply, CallError> {
    let Job { pod, target, scope, .. } = job;
    if job.dry_run {
        pod.head(target).await?.ok()?;
        return Ok(job.reply(("Listed", "list"), target));
    }
    let mut members = pod.list(target).await?.members;
    members.retain(|member| scope.allows(&Action::List, member.iri()));
    let reply = Reply::new(format!("{target} has {}.", counted(members.len(), "member")));
    Ok(reply.with_values(members.into_iter().map(Into::into)).private())
}
