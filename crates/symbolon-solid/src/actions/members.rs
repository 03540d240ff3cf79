//! The access to each resource below a container.

use std::collections::{HashSet, VecDeque};

use futures::stream::{self, StreamExt};
use symbolon_protocol::Action;

use super::{Job, PARALLEL_REQUESTS};
use crate::Target;
use crate::access::{Document, Effective, Groups, RuleSet};

/// How many resources below a container are looked at.
const MOST_INSPECTED: usize = 1_000;
/// How many sentences of one kind a reply holds.
const MOST_SENTENCES: usize = 20;

/// A resource below the target.
pub struct Member<'a> {
    pub effective: &'a Effective,
    pub has_own_rules: bool,
    pub groups: &'a Groups,
}

/// Shows `visit` each resource below the target, which has these rules, and gives a sentence on
/// each part that it did not look at. It sees only what the caller may list or use `action` on.
pub async fn inspect(
    job: Job<'_>,
    action: &Action,
    rules: &RuleSet,
    groups: &mut Groups,
    visit: impl FnMut(Member<'_>),
) -> Vec<String> {
    let mut walk = Walk { job, action, groups, visit, inspected: 0, gaps: Vec::new() };
    if job.target.is_container() {
        // A change has been made by then, and its reply must not be lost to a time-out.
        let time = job.pod.time_limit * 2 / 3;
        let limit = match tokio::time::timeout(time, walk.run(rules.clone())).await {
            Ok(true) => None,
            Ok(false) => Some(format!("{MOST_INSPECTED} resources")),
            Err(_) => Some(format!("{} s", time.as_secs())),
        };
        if let Some(limit) = limit {
            let gap = format!("Not all in {} was looked at: the limit is {limit}.", job.target);
            walk.gaps.insert(0, gap);
        }
    }
    walk.gaps
}

/// The first few of these sentences, each once, and a count of the rest.
pub fn abridged(sentences: impl IntoIterator<Item = String>) -> Vec<String> {
    let mut seen = HashSet::new();
    let mut kept = Vec::from_iter(sentences.into_iter().filter(|it| seen.insert(it.clone())));
    let rest = kept.len().saturating_sub(MOST_SENTENCES);
    kept.truncate(MOST_SENTENCES);
    kept.extend((rest > 0).then(|| format!("There are {rest} more like these.")));
    kept
}

struct Walk<'a, V> {
    job: Job<'a>,
    action: &'a Action,
    groups: &'a mut Groups,
    visit: V,
    inspected: usize,
    gaps: Vec<String>,
}

impl<V: FnMut(Member<'_>)> Walk<'_, V> {
    /// Says whether it came to the end.
    async fn run(&mut self, rules: RuleSet) -> bool {
        let Job { pod, scope, .. } = self.job;
        let mut containers = VecDeque::from([rules]);
        while let Some(container) = containers.pop_front() {
            let (mut members, aliases) = self.members(&container.target).await;
            members.extend(aliases.iter().cloned());
            let read = |member: Target| async move { (Document::read(pod, &member).await, member) };
            let mut documents = stream::iter(members).map(read).buffered(PARALLEL_REQUESTS);
            while let Some((document, member)) = documents.next().await {
                if self.inspected == MOST_INSPECTED {
                    return false;
                }
                self.inspected += 1;
                // Under another URL, only rules of its own could give other access.
                let is_alias = aliases.binary_search(&member).is_ok();
                if is_alias && document.as_ref().is_ok_and(|it| it.stored.is_none()) {
                    continue;
                }
                let rules = document.map(|document| container.below(&member, document.stored));
                let (effective, rules) = match rules.and_then(|it| Ok((it.effective()?, it))) {
                    Ok(read) => read,
                    Err(error) => {
                        self.gaps.push(format!("{member} was not looked at: {error}."));
                        continue;
                    }
                };
                self.groups.look_up(&effective, pod, &**scope).await;
                let (has_own_rules, groups) = (rules.own.is_some(), &*self.groups);
                (self.visit)(Member { effective: &effective, has_own_rules, groups });
                self.gaps.extend(effective.gaps);
                containers.extend((member.is_container() && !is_alias).then_some(rules));
            }
        }
        true
    }

    /// The members that the caller may see, and their sorted aliases.
    async fn members(&mut self, container: &Target) -> (Vec<Target>, Vec<Target>) {
        let Job { pod, scope, .. } = self.job;
        let listing = match pod.list(container).await {
            Ok(listing) => listing,
            Err(error) => {
                self.gaps.push(format!("Nothing in {container} was looked at: {error}."));
                return Default::default();
            }
        };
        let may_see = |member: &Target| {
            [self.action, &Action::List].iter().any(|action| scope.allows(action, member.iri()))
        };
        let (members, hidden): (Vec<_>, Vec<_>) = listing.members.into_iter().partition(may_see);
        if !hidden.is_empty() {
            self.gaps.push(format!("Not all in {container} was looked at: policy hides some."));
        }
        if listing.has_unusable_names {
            self.gaps
                .push(format!("Not all in {container} was looked at: some names are unusable."));
        }
        (members, listing.aliases.into_iter().filter(may_see).collect())
    }
}
