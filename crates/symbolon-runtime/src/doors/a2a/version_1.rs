//! Reading the answers that release 0.1 stored, which were A2A tasks.

use std::sync::Arc;

use a2a::{SendMessageResponse, Task};
use serde::Deserialize;
use serde_json::json;
use symbolon_rdf::Limits;

use super::task::state_of;
use crate::engine::{Access, Identified, Kind, Outcome, State, Stored};
use crate::wire::{self, Reply, Status, WireError};

#[derive(Deserialize)]
struct Json {
    format: u32,
    answer: SendMessageResponse,
    access: Option<Access>,
    work: Kind,
}

pub(crate) fn read(text: &str) -> Option<Stored> {
    let Ok(Json { format: 1, answer, access, work: kind }) = serde_json::from_str(text) else {
        return None;
    };
    let mut outcome = Outcome::working(String::new(), String::new(), None);
    outcome.state = State::Completed;
    if let SendMessageResponse::Task(task) = &answer {
        (outcome.task, outcome.context) = (task.id.clone(), task.context_id.clone());
        outcome.state = state_of(&task.status.state);
        outcome.updated = task.status.timestamp.unwrap_or_default();
        outcome.receipt = wire::receipt(&task.metadata);
        if kind != Kind::Delegated && read_content(task, &mut outcome).is_ok() {
            return Some(Stored { outcome, access, kind });
        }
    }
    // What is not in our own forms is shown again just as it was stored.
    outcome.delegated = vec![json!(answer)];
    Some(Stored { outcome, access, kind })
}

fn read_content(task: &Task, outcome: &mut Outcome) -> Result<(), WireError> {
    let limits = Limits::local();
    let status = task.status.message.as_ref().map(|message| {
        Status::read(message, &limits)
            .map(|value| Identified { id: message.message_id.clone(), value })
    });
    let replies = task.artifacts.iter().flatten().map(|artifact| {
        let id = artifact.artifact_id.clone();
        Reply::read(artifact, &limits).map(|value| Arc::new(Identified { id, value }))
    });
    (outcome.status, outcome.replies) = (status.transpose()?, replies.collect::<Result<_, _>>()?);
    Ok(())
}
