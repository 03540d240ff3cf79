//! Carrying a transfer out, and saying what is where if it stops half-way.

use serde_json::{Map, Value, json};
use symbolon_agent::{Attachment, CallError, CallErrorKind, Effect};
use symbolon_rdf::media_type::essence;
use tokio::time::{Instant, timeout_at};

use super::plan::Item;
use super::{Transfer, out_of_time};
use crate::actions::Job;
use crate::actions::skipped::some_of;
use crate::actions::write::{empty_container, if_tagged, put_new};

/// Where one resource is. It is set before each write, so it holds however the write ends.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Source,
    MaybeCopied,
    Unverified,
    Both,
    MaybeRemoved,
    Destination,
}

/// Each place, with its key in an error's details and its words in the message.
const PLACES: [(Place, &str, &str); 6] = [
    (Place::Destination, "onlyAtDestination", "Only at the destination"),
    (
        Place::MaybeRemoved,
        "maybeStillAtSource",
        "At the destination, and perhaps still at the source",
    ),
    (Place::Both, "atBoth", "At both the source and the destination"),
    (Place::Unverified, "copyNotVerified", "At the source, with a copy that is not verified"),
    (Place::MaybeCopied, "maybeCopied", "At the source, and perhaps at the destination"),
    (Place::Source, "onlyAtSource", "Only at the source"),
];

/// Copies and verifies everything before it removes anything. Nothing is undone after a failure,
/// since undoing it would be one more change that can fail.
pub async fn carry_out(
    job: Job<'_>,
    transfer: &Transfer<'_>,
    items: &mut [Item],
    deadline: Instant,
) -> Result<(), CallError> {
    let mut places = vec![Place::Source; items.len()];
    let steps = async {
        for (item, place) in items.iter_mut().zip(&mut places) {
            copy(job, item, place).await?;
        }
        if transfer.removes_source() {
            for (item, place) in items.iter().zip(&mut places).rev() {
                remove(job, item, place).await?;
            }
        }
        Ok(())
    };
    let outcome = timeout_at(deadline, steps).await.unwrap_or_else(|_| Err(out_of_time()));
    outcome.map_err(|cause| stopped(transfer, items, &places, cause))
}

async fn copy(job: Job<'_>, item: &mut Item, place: &mut Place) -> Result<(), CallError> {
    let source = match item.from.is_container() {
        true => None,
        false => Some(read_unchanged(job, item).await?),
    };
    *place = Place::MaybeCopied;
    let is_new = put_new(job.pod, &item.to, source.as_ref()).await;
    if is_new.as_ref().map_or_else(|error| error.effect() == Effect::NotRun, |is_new| !is_new) {
        *place = Place::Source;
    }
    if !is_new? {
        let why = format!("somebody has just made {}, and it is not overwritten", item.to);
        return Err(CallError::new(CallErrorKind::Conflict, why));
    }
    *place = Place::Unverified;
    if let Some(source) = source {
        let (digest, media_type) = (source.digest(), essence(source.media_type()));
        drop(source);
        let copy = job.pod.download(item.to.as_str()).await?.ok()?;
        if copy.content().digest() != digest || essence(copy.media_type()) != media_type {
            return Err(copy.fault("differs from what was written to it"));
        }
        item.digest = Some(digest);
    }
    *place = Place::Both;
    Ok(())
}

async fn remove(job: Job<'_>, item: &Item, place: &mut Place) -> Result<(), CallError> {
    let Job { pod, .. } = job;
    let container;
    let only = if item.from.is_container() {
        container = empty_container(pod, &item.from).await.map_err(|error| match error.kind() {
            CallErrorKind::Conflict => changed(item),
            _ => error,
        })?;
        if_tagged(&container)
    } else {
        if item.seen.etag().is_none() {
            // The server will not compare it, so this is the last moment to.
            read_unchanged(job, item).await?;
        }
        pod.condition(&item.seen)?
    };
    *place = Place::MaybeRemoved;
    let removed = pod.delete(item.from.as_str(), only).await;
    // Somebody else may have deleted it first, which leaves it in the same place.
    let removed =
        removed.and_then(|answer| if answer.is_missing() { Ok(answer) } else { answer.ok() });
    *place = match &removed {
        Ok(_) => Place::Destination,
        Err(error) if error.effect() == Effect::NotRun => Place::Both,
        Err(_) => Place::MaybeRemoved,
    };
    removed.map(drop)
}

/// The source's content, if it is still what was planned for.
async fn read_unchanged(job: Job<'_>, item: &Item) -> Result<Attachment, CallError> {
    let source = job.pod.download(item.from.as_str()).await?.ok()?;
    let content = source.content();
    let is_same = source.etag() == item.seen.etag()
        && item.digest.is_none_or(|digest| digest == content.digest());
    if is_same { Ok(content) } else { Err(changed(item)) }
}

fn changed(item: &Item) -> CallError {
    CallError::new(CallErrorKind::Conflict, format!("somebody changed {} meanwhile", item.from))
}

fn stopped(
    transfer: &Transfer<'_>,
    items: &[Item],
    places: &[Place],
    cause: CallError,
) -> CallError {
    let Some(first) = items.first().filter(|_| places.iter().any(|it| *it != Place::Source)) else {
        return cause;
    };
    let mut message = format!(
        "the {} of {} to {} stopped half-way: {cause}.",
        transfer.action.name, first.from, first.to
    );
    let mut details = Map::new();
    for (place, key, words) in PLACES {
        let here = items.iter().zip(places).filter(|(_, it)| **it == place).map(|(item, _)| item);
        let here = Vec::from_iter(here);
        if !here.is_empty() {
            let name = |item: &&Item| match first.from.path_to(&item.from) {
                path if path.is_empty() => item.from.to_string(),
                path => path,
            };
            message += &format!(" {words}: {}.", some_of(&Vec::from_iter(here.iter().map(name))));
            let ends = |item: &&Item| json!({"from": item.from.as_str(), "to": item.to.as_str()});
            details.insert(key.to_owned(), here.iter().map(ends).collect());
        }
    }
    let is_unsure = places.iter().any(|it| matches!(it, Place::MaybeCopied | Place::MaybeRemoved));
    // A service's own rejection with details would be read as the caller's mistake.
    let kind = match cause.kind() {
        CallErrorKind::Rejected => CallErrorKind::Upstream,
        kind => kind,
    };
    CallError::new(kind, message)
        .with_effect(if is_unsure { Effect::Unknown } else { Effect::Ran })
        .with_details(Value::Object(details))
}
