//! What a transfer takes where, and all that can be checked before anything is written.

use futures::stream::{self, StreamExt, TryStreamExt};
use symbolon_agent::{CallError, CallErrorKind};
use symbolon_protocol::Mode;
use symbolon_rdf::Digest;
use tokio::time::Instant;

use super::Transfer;
use crate::Target;
use crate::actions::skipped::Cause;
use crate::actions::tree::Tree;
use crate::actions::version::{self, Seen};
use crate::actions::{Job, PARALLEL_REQUESTS};
use crate::content::counted;
use crate::pod::{Answer, Member};

/// Each costs several requests, and a call has to end while its caller still waits.
const MOST_MEMBERS: usize = 200;

pub struct Plan {
    /// A container comes before its members.
    pub items: Vec<Item>,
    /// The version of the source, with all that is in it.
    pub version: Option<String>,
    /// That a move's deletes cannot be made conditional.
    pub warning: Option<String>,
}

pub struct Item {
    pub from: Target,
    pub to: Target,
    /// The source as it was planned for, with no content.
    pub seen: Answer,
    /// The digest of the source, once it has been read.
    pub digest: Option<Digest>,
}

impl Plan {
    pub async fn make(
        job: Job<'_>,
        transfer: &Transfer<'_>,
        deadline: Instant,
    ) -> Result<Self, CallError> {
        let mut plan = match job.target.is_container() {
            true => Self::of_container(job, transfer, deadline).await?,
            false => Self::of_document(job, transfer).await?,
        };
        for Item { from, seen, .. } in &plan.items {
            if transfer.removes_source() {
                seen.require(Mode::Write)?;
            }
            if transfer.removes_source() && !from.is_container() {
                plan.warning = job.pod.condition(seen)?.warning().or(plan.warning);
            }
            let size = seen.content_length().unwrap_or_default();
            check_document_size(job, from, size)?;
        }
        check_free(job, transfer).await?;
        Ok(plan)
    }

    /// How much a container holds, to follow its name in a sentence.
    pub fn extent(&self) -> String {
        if self.items.first().is_none_or(|first| !first.from.is_container()) {
            return String::new();
        }
        let documents = self.items.iter().filter(|item| !item.from.is_container()).count();
        let inner = counted(self.items.len() - documents - 1, "inner container");
        format!(" ({} and {inner})", counted(documents, "document"))
    }

    async fn of_document(job: Job<'_>, transfer: &Transfer<'_>) -> Result<Self, CallError> {
        let seen = Seen::read(job).await?;
        let (version, digest, seen) =
            (seen.version(), seen.digest(), seen.answer.without_content());
        let item =
            Item { from: job.target.clone(), to: transfer.destination.clone(), seen, digest };
        Ok(Self { items: vec![item], version, warning: None })
    }

    async fn of_container(
        job: Job<'_>,
        transfer: &Transfer<'_>,
        deadline: Instant,
    ) -> Result<Self, CallError> {
        let members = whole_tree(job, transfer, deadline).await?;
        let sources =
            [job.target.clone()].into_iter().chain(members.iter().map(|it| it.url.clone()));
        let sources = Vec::from_iter(sources);
        let items: Vec<_> = stream::iter(sources)
            .map(|from| Item::new(job, transfer, from))
            .buffered(PARALLEL_REQUESTS)
            .try_collect()
            .await?;
        let states = members.iter().zip(items.iter().skip(1)).map(|(member, item)| {
            let Member { url, size, modified, .. } = member;
            format!("{url} {size:?} {modified:?} {:?}\n", item.seen.etag())
        });
        let version = version::of_content(states.collect::<String>().as_bytes());
        job.check_version(&version)?;
        Ok(Self { items, version: Some(version), warning: None })
    }
}

impl Item {
    async fn new(job: Job<'_>, transfer: &Transfer<'_>, from: Target) -> Result<Self, CallError> {
        let path = from.as_str().strip_prefix(job.target.as_str()).unwrap_or_default();
        let to = Target::parse(&format!("{}{path}", transfer.destination));
        let to =
            to.map_err(|why| CallError::unsupported(format!("{from} cannot go there: {why}")))?;
        if from != *job.target && !job.scope.allows(&transfer.action.action(), to.iri()) {
            let why = format!("policy does not let the caller write {to}, so nothing was done");
            return Err(CallError::new(CallErrorKind::Denied, why));
        }
        let seen = job.pod.head_settled(&from).await?.ok()?;
        Ok(Self { from, to, seen, digest: None })
    }
}

/// All that is in the container. A part of it is never taken for the whole.
async fn whole_tree(
    job: Job<'_>,
    transfer: &Transfer<'_>,
    deadline: Instant,
) -> Result<Vec<Member>, CallError> {
    let Tree { members, skipped, .. } =
        Tree::read(job, &transfer.action.action(), MOST_MEMBERS, deadline).await?;
    let (kind, limit) = match skipped.first_cause() {
        None => {
            for member in &members {
                check_document_size(job, &member.url, member.size.unwrap_or_default())?;
            }
            return Ok(members);
        }
        Some(Cause::OverLimit) => {
            (CallErrorKind::Limit, format!(" (up to {MOST_MEMBERS} members)"))
        }
        Some(Cause::UnusableName) => (CallErrorKind::Unsupported, String::new()),
        Some(_) => (CallErrorKind::Denied, String::new()),
    };
    let (name, left_out) = (transfer.action.name, Vec::from_iter(skipped.phrases()).join("; "));
    let why = format!(
        "nothing was done, since {name} takes all of {}{limit} or none, and would leave out {left_out}",
        job.target
    );
    Err(CallError::new(kind, why))
}

fn check_document_size(job: Job<'_>, document: &Target, size: u64) -> Result<(), CallError> {
    job.pod
        .check_file_size(size)
        .map_err(|error| CallError::new(error.kind(), format!("{document}: {error}")))
}

/// The destination must be known to be free. An agent that cannot see it could not verify a copy.
async fn check_free(job: Job<'_>, transfer: &Transfer<'_>) -> Result<(), CallError> {
    let Transfer { action, destination, .. } = transfer;
    let head = job.pod.head(destination).await?;
    if head.is_missing() {
        return check_no_twin(job, destination).await;
    }
    head.ok()?;
    let inside = destination.is_container().then(|| destination.child(&job.target.name()).ok());
    let advice = match inside.flatten() {
        Some(inside) => format!("to put it inside, name {inside}/"),
        None => "choose another name".to_owned(),
    };
    let why =
        format!("{destination} already exists, and {} never overwrites: {advice}", action.name);
    Err(CallError::new(CallErrorKind::Conflict, why))
}

/// A pod cannot hold both `a` and `a/`, and whoever names the one has often meant the other.
async fn check_no_twin(job: Job<'_>, destination: &Target) -> Result<(), CallError> {
    let url = destination.as_str();
    let twin = url.strip_suffix('/').map_or_else(|| format!("{url}/"), str::to_owned);
    let Ok(twin) = Target::parse(&twin) else { return Ok(()) };
    if job.pod.head(&twin).await?.ok().is_err() {
        return Ok(());
    }
    let advice = if twin.is_container() { "; to put it inside, add the slash" } else { "" };
    let why = format!("{destination} cannot be made, since {twin} exists{advice}");
    Err(CallError::new(CallErrorKind::Conflict, why))
}
