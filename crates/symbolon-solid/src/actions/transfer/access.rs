//! How a transfer changes who has access. Rules stay behind, so what arrives inherits.

use futures::stream::{self, StreamExt};
use symbolon_agent::CallError;
use symbolon_protocol::Action;

use super::plan::Item;
use crate::access::{Document, Effective};
use crate::actions::{Job, PARALLEL_REQUESTS};
use crate::{PodAction, Target, revoke_action};

/// What to say of each resource whose access would change. Rules that cannot be read are not taken
/// to be the same.
pub async fn changes(job: Job<'_>, items: &[Item]) -> Vec<String> {
    let sentences = Vec::from_iter(items.iter().map(|item| sentence(job, item)));
    let sentences: Vec<_> = stream::iter(sentences).buffered(PARALLEL_REQUESTS).collect().await;
    sentences.into_iter().flatten().collect()
}

async fn sentence(job: Job<'_>, item: &Item) -> Option<String> {
    let Item { from, to, .. } = item;
    Some(match gains_and_losses(job, item).await {
        Ok(changes) if changes.is_empty() => return None,
        Ok(changes) if may_review(job, from) && may_review(job, to) => {
            format!("From {from} to {to}: {}", changes.join(" "))
        }
        Ok(_) => format!("Who has access would change from {from} to {to}."),
        Err(error) => format!("Who has access to {from} may change, since {error}."),
    })
}

async fn gains_and_losses(job: Job<'_>, item: &Item) -> Result<Vec<String>, CallError> {
    let Job { pod, target, .. } = job;
    // What is said of a container covers each member that only inherits from it.
    if item.from != *target && Document::read(pod, &item.from).await?.stored.is_none() {
        return Ok(Vec::new());
    }
    let before = Effective::of(pod, &item.from).await?;
    Ok(before.changes_to(&Effective::if_created(pod, &item.to).await?))
}

/// Whether the caller may learn who has access there.
fn may_review(job: Job<'_>, resource: &Target) -> bool {
    let actions = [PodAction::ACCESS.action(), Action::Grant, revoke_action()];
    actions.iter().any(|action| job.scope.allows(action, resource.iri()))
}
