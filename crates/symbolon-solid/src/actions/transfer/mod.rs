//! Copy, move and rename. Solid has none of them, so each is made of reads, writes and deletes.

mod access;
mod consequences;
mod plan;
mod progress;

use std::fmt::Display;

use symbolon_agent::{CallError, CallErrorKind, Reply};
use symbolon_protocol::Intent;
use tokio::time::{Instant, timeout_at};

use self::plan::Plan;
use super::Job;
use crate::destination::DESTINATION;
use crate::{PodAction, Target, destination, parameters};

const ACCEPT: &str = "accept";

/// A copy, a move or a rename, as it was asked for.
pub struct Transfer<'a> {
    action: PodAction,
    destination: Target,
    /// The code of the consequences that the caller accepts.
    accepted: Option<&'a str>,
}

impl<'a> Transfer<'a> {
    pub const PARAMETERS_OF_COPY: &'static [&'static str] = &[DESTINATION];
    pub const PARAMETERS_OF_MOVE: &'static [&'static str] = &[DESTINATION, ACCEPT];

    pub fn new(
        action: PodAction,
        intent: &'a Intent,
        source: &Target,
        root: &Target,
    ) -> Result<Self, CallError> {
        let name = action.name;
        let (Some(given), Some(resolved)) =
            (parameters::single(intent, DESTINATION)?, destination(intent))
        else {
            return Err(CallError::new(
                CallErrorKind::Incomplete,
                format!("{name} needs a destination"),
            ));
        };
        let denied = |why: &dyn Display| {
            let why = format!("the destination {given} cannot be used, because {why}");
            CallError::new(CallErrorKind::Denied, why)
        };
        let destination = resolved.map_err(|why| denied(&why))?;
        if !root.covers(&destination) {
            return Err(denied(&format_args!("it is not in this agent's pod, {root}")));
        }
        if source.covers(&destination) {
            let why = format!("the destination {destination} is the source {source}, or inside it");
            return Err(CallError::unsupported(why));
        }
        if action == PodAction::RENAME && source.parent() != destination.parent() {
            let why =
                format!("rename stays within a container, so use move to reach {destination}");
            return Err(CallError::unsupported(why));
        }
        Ok(Self { action, destination, accepted: parameters::single(intent, ACCEPT)? })
    }

    fn removes_source(&self) -> bool {
        self.action != PodAction::COPY
    }
}

pub async fn transfer(job: Job<'_>, transfer: Transfer<'_>) -> Result<Reply, CallError> {
    // The engine's own time-out could not say how far the transfer had come.
    let deadline = Instant::now() + job.pod.time_limit;
    let prepare = async {
        let plan = Plan::make(job, &transfer, deadline).await?;
        let warnings = consequences::review(job, &transfer, &plan).await?;
        Ok::<_, CallError>((plan, warnings))
    };
    let (mut plan, warnings) = timeout_at(deadline, prepare).await.map_err(|_| out_of_time())??;
    if !job.dry_run {
        progress::carry_out(job, &transfer, &mut plan.items, deadline).await?;
    }
    let verb = match transfer.action {
        PodAction::COPY => ("Copied", "copy"),
        PodAction::RENAME => ("Renamed", "rename"),
        _ => ("Moved", "move"),
    };
    let (source, destination) = (job.target, transfer.destination);
    let mut reply = job.reply(verb, format_args!("{source} to {destination}{}", plan.extent()));
    reply.values = vec![destination.into()];
    // Both ends of each document were read, so an audit of either finds this call.
    let documents = plan.items.iter().filter(|item| !job.dry_run && !item.from.is_container());
    let ends = documents.flat_map(|item| [&item.from, &item.to]).filter(|end| *end != source);
    reply.sources.extend(ends.cloned().map(Into::into));
    reply.version = plan.version.filter(|_| job.dry_run);
    reply.warnings = warnings;
    reply.warnings.extend(plan.warning);
    Ok(reply)
}

fn out_of_time() -> CallError {
    CallError::new(CallErrorKind::Limit, "the time for one call ran out, so ask for less at once")
}
