//! All that is below a container.

use futures::stream::{self, StreamExt};
use symbolon_agent::CallError;
use symbolon_protocol::Action;
use tokio::time::{Instant, timeout_at};

use super::skipped::{Cause, Skipped};
use super::{Job, PARALLEL_REQUESTS};
use crate::Target;
use crate::pod::{Listing, Member};

/// Each costs a request.
const MOST_CONTAINERS: usize = 500;

#[derive(Default)]
pub struct Tree {
    /// Level by level, so a container comes before its members.
    pub members: Vec<Member>,
    pub skipped: Skipped,
    listings: usize,
}

impl Tree {
    /// Lists up to `most` resources below the target, of those on which the caller may use `action`.
    /// Only a failure to list the target itself is an error.
    pub async fn read(
        job: Job<'_>,
        action: &Action,
        most: usize,
        deadline: Instant,
    ) -> Result<Self, CallError> {
        let mut tree = Self::default();
        let mut level = tree.add(job, action, most, job.target, &job.pod.list(job.target).await?);
        while !level.is_empty() {
            let mut waiting = std::mem::take(&mut level).into_iter();
            let list = |container: Target| async move { job.pod.list(&container).await };
            let mut listings = stream::iter(waiting.clone()).map(list).buffered(PARALLEL_REQUESTS);
            while tree.members.len() <= most
                && tree.listings < MOST_CONTAINERS
                && let Ok(Some(listing)) = timeout_at(deadline, listings.next()).await
                && let Some(container) = waiting.next()
            {
                match listing {
                    Ok(listing) => level.extend(tree.add(job, action, most, &container, &listing)),
                    Err(_) => tree.skipped.add(Cause::Unreadable, container),
                }
            }
            waiting.for_each(|container| tree.skipped.add(Cause::OverLimit, container));
        }
        tree.members.truncate(most);
        Ok(tree)
    }

    /// Gives the containers among the new members. One member past `most` is kept, to end the walk.
    fn add(
        &mut self,
        job: Job<'_>,
        action: &Action,
        most: usize,
        container: &Target,
        listing: &Listing,
    ) -> Vec<Target> {
        self.listings += 1;
        let members = self.skipped.usable_members(job, action, container, listing);
        let room = most.saturating_sub(self.members.len());
        for member in members.iter().skip(room) {
            self.skipped.add(Cause::OverLimit, member.url.clone());
        }
        let inner = members.iter().take(room).map(|member| member.url.clone());
        let inner = inner.filter(Target::is_container).collect();
        self.members.extend(members.into_iter().take(room + 1));
        inner
    }
}
