//! What a transfer changes beside the place of content. A move must have that accepted first.

use futures::stream::{self, StreamExt};
use serde_json::json;
use symbolon_agent::{CallError, CallErrorKind};
use symbolon_rdf::Digest;
use symbolon_rdf::oxrdf::{TermRef, TripleRef};
use symbolon_rdf::vocab::rdf;

use super::plan::{Item, Plan};
use super::{ACCEPT, Transfer, access};
use crate::actions::skipped::some_of;
use crate::actions::{Job, PARALLEL_REQUESTS};
use crate::vocab;

/// How many consequences a refusal's message spells out. Its details have them all.
const MOST_SAID: usize = 20;

/// The warnings for the reply, or a refusal that names what must be accepted.
pub async fn review(
    job: Job<'_>,
    transfer: &Transfer<'_>,
    plan: &Plan,
) -> Result<Vec<String>, CallError> {
    let mut consequences = access::changes(job, &plan.items).await;
    if !transfer.removes_source() && !consequences.is_empty() {
        consequences.push("That is so only of the copy. The source keeps its rules.".to_owned());
    }
    consequences.extend(lost_descriptions(job, &plan.items).await);
    // The code stands for these very consequences, so it cannot be given before they are known.
    let shown = json!([job.target.as_str(), transfer.destination.as_str(), consequences]);
    let code = format!("{:.8}", Digest::of_bytes(shown.to_string()).to_hex());
    if consequences.is_empty() || !transfer.removes_source() || transfer.accepted == Some(&code) {
        return Ok(consequences);
    }
    let mut said = Vec::from_iter(consequences.iter().take(MOST_SAID).cloned());
    said.extend((consequences.len() > MOST_SAID).then(|| "The details have more.".to_owned()));
    let stale = transfer.accepted.map_or("", |_| ", and the code given is not for this");
    let why = format!(
        "nothing was done, since the {} has consequences{stale}. {} To go ahead, ask again with \
         {ACCEPT}={code}",
        transfer.action.name,
        said.join(" "),
    );
    let details = json!({"consequences": consequences, ACCEPT: code});
    Err(CallError::new(CallErrorKind::Conflict, why).with_details(details))
}

/// A resource's description resource stays behind, and goes when the resource does.
async fn lost_descriptions(job: Job<'_>, items: &[Item]) -> Option<String> {
    let links =
        items.iter().filter_map(|it| Some((it.from.clone(), it.seen.links("describedby").next()?)));
    let described: Vec<_> = stream::iter(Vec::from_iter(links))
        .map(|(resource, link)| async move {
            let answer = job.pod.get_turtle(link.as_str()).await.ok()?.ok().ok()?;
            let graph = answer.graph(&job.pod.limits).ok()?;
            graph.iter().any(|triple| !is_the_servers(triple)).then_some(resource)
        })
        .buffered(PARALLEL_REQUESTS)
        .collect()
        .await;
    let described = Vec::from_iter(described.into_iter().flatten());
    (!described.is_empty())
        .then(|| format!("The description (.meta) of {} is not carried over.", some_of(&described)))
}

/// Whether it is what servers state of every resource.
fn is_the_servers(triple: TripleRef<'_>) -> bool {
    let term = match triple.object {
        TermRef::NamedNode(class) if triple.predicate == rdf::TYPE => class,
        _ => triple.predicate,
    };
    [vocab::MODIFIED, vocab::FORMAT].contains(&term)
        || vocab::SERVER_NAMESPACES.iter().any(|namespace| term.as_str().starts_with(namespace))
}
