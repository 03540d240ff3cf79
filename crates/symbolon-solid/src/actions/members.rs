//! The resources below a container that a change to its rules does not reach.

use std::time::Duration;

use futures::stream::{self, StreamExt};
use symbolon_protocol::Action;

use super::{Job, PARALLEL_REQUESTS};
use crate::Target;
use crate::wac::{Acl, Rules};

/// How many resources below a container are looked at for rules of their own.
const MOST_INSPECTED: usize = 200;
/// The change has been made by then, and its reply must not be lost to a time-out.
const INSPECTION_TIME: Duration = Duration::from_secs(20);

/// What `warn` says of each resource below the target that has an ACL of its own. Only those on
/// which the caller may use `action` are looked at.
pub async fn with_own_rules(
    job: Job<'_>,
    action: &Action,
    warn: impl Fn(&Target, Rules) -> Vec<String>,
) -> Vec<String> {
    let mut warnings = Vec::new();
    if job.target.is_container() {
        let inspection = inspect(job, action, |member, rules| warnings.extend(warn(member, rules)));
        if tokio::time::timeout(INSPECTION_TIME, inspection).await != Ok(true) {
            warnings.push(format!("Not all in {} was checked for rules of its own.", job.target));
        }
    }
    warnings
}

/// Says whether every member was seen.
async fn inspect(job: Job<'_>, action: &Action, mut found: impl FnMut(&Target, Rules)) -> bool {
    let Job { pod, scope, .. } = job;
    let (mut containers, mut inspected, mut is_complete) = (vec![job.target.clone()], 0, true);
    while let Some(container) = containers.pop() {
        let Ok(listing) = pod.list(&container).await else { return false };
        let (members, hidden): (Vec<_>, Vec<_>) =
            listing.members.into_iter().partition(|it| scope.allows(action, it.iri()));
        is_complete &= hidden.is_empty();
        let read = |member: Target| async move { (Acl::read(pod, &member).await, member) };
        let mut acls = stream::iter(members).map(read).buffered(PARALLEL_REQUESTS);
        while let Some((acl, member)) = acls.next().await {
            inspected += 1;
            if inspected > MOST_INSPECTED {
                return false;
            }
            is_complete &= acl.is_ok();
            if let Some(rules) = acl.ok().and_then(|acl| acl.rules()) {
                found(&member, rules);
            }
            containers.extend(Some(member).filter(Target::is_container));
        }
    }
    is_complete
}
