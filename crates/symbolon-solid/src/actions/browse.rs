//! Browse: a container's members in detail, a page at a time.

use futures::stream::{self, StreamExt};
use symbolon_agent::{CallError, Reply};
use symbolon_protocol::Intent;

use super::{Job, PARALLEL_REQUESTS};
use crate::content::counted;
use crate::parameters::{self, LIMIT};
use crate::pod::Member;
use crate::{Entries, Entry, PodAction};

const AFTER: &str = "after";
const DEFAULT_LIMIT: usize = 100;

/// Which members are asked for. A page starts after a name, so members that come and go between
/// pages shift nothing.
pub struct Page<'a> {
    after: Option<&'a str>,
    limit: usize,
}

impl<'a> Page<'a> {
    pub const PARAMETERS: &'static [&'static str] = &[AFTER, LIMIT];

    pub fn new(intent: &'a Intent) -> Result<Self, CallError> {
        let limit = parameters::limit(intent, DEFAULT_LIMIT)?;
        Ok(Self { after: parameters::single(intent, AFTER)?, limit })
    }
}

pub async fn browse(job: Job<'_>, page: Page<'_>) -> Result<Reply, CallError> {
    let Job { pod, target, scope, .. } = job;
    if job.dry_run {
        pod.head(target).await?.ok()?;
        return Ok(job.reply(("Listed", "list"), target));
    }
    let (listing, action) = (pod.list(target).await?, PodAction::BROWSE.action());
    let visible = listing.described().into_iter().filter(|it| scope.allows(&action, it.url.iri()));
    let mut members = Vec::from_iter(visible.map(|it| (target.path_to(&it.url), it)));
    let order = |name: &str| (name.to_lowercase(), name.to_owned());
    members.sort_by_cached_key(|(name, _)| order(name));
    let total = members.len();
    let after = page.after.map(order);
    let start = after.map_or(0, |after| members.partition_point(|(it, _)| order(it) <= after));
    let shown = members.into_iter().skip(start).take(page.limit);
    let shown: Vec<_> = stream::iter(shown)
        .map(|(name, member)| async move { (name, completed(job, member).await) })
        .buffered(PARALLEL_REQUESTS)
        .collect()
        .await;

    let end = start + shown.len();
    let next = shown.last().filter(|_| end < total).map(|(name, _)| name.clone());
    let extent = match shown.len() {
        all if all == total => String::new(),
        0 => "; none comes after that name".to_owned(),
        _ => format!("; these are {} to {end}", start + 1),
    };
    let more = next.as_ref().map(|name| format!(" For the next page, add after={name:?}."));
    let has = counted(total, "member");
    let mut reply = Reply::new(format!("{target} has {has}{extent}.{}", more.unwrap_or_default()));
    if listing.has_unusable_names {
        reply.warnings.push("Members whose names cannot be used as targets are left out.".into());
    }
    reply.values.extend(shown.iter().map(|(_, member)| member.url.clone().into()));
    let entries = shown.into_iter().map(|(name, member)| Entry::new(name, member)).collect();
    let entries = Entries { entries, total, next, not_searched: Vec::new() };
    Ok(reply.with_attachment(entries.to_attachment()?).private())
}

/// Asks for a document's type where the listing leaves it out. A refusal leaves it unknown.
async fn completed(job: Job<'_>, mut member: Member) -> Member {
    if !member.url.is_container()
        && member.media_type.is_none()
        && let Ok(answer) = job.pod.head(&member.url).await.and_then(|answer| answer.ok())
    {
        member.complete(&answer);
    }
    member
}
