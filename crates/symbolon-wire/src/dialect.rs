//! The extension's own labels and codes, and those that release 0.1 wrote in their place.

use a2a::{Artifact, Message, Part, StreamResponse, Task};
use serde::Deserialize;
use serde_json::Value;

use super::{ATTACHMENT, CODE, ERROR, KIND};

/// Each label that release 0.1 wrote otherwise, and what it wrote.
const LEGACY_LABELS: [(&str, &str); 3] = [
    ("upgrade-offer", "handshake"),
    ("upgrade-response", "handshake"),
    ("intent-response", "response"),
];

/// Which labels and codes a peer is sent. Both are always read.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[non_exhaustive]
pub enum Dialect {
    /// Those of the extension's text.
    #[default]
    #[serde(rename = "standard")]
    Standard,
    /// Those of Symbolon 0.1, whose client and agent read no others.
    #[serde(rename = "0.1")]
    Legacy,
}

impl Dialect {
    /// The dialect of a caller that sends this `User-Agent`.
    pub fn of_user_agent(user_agent: &str) -> Self {
        if user_agent == "symbolon/0.1.0" { Self::Legacy } else { Self::Standard }
    }

    /// The dialect that the parts' labels show.
    pub fn of_parts<'a>(parts: impl IntoIterator<Item = &'a Part>) -> Self {
        let mut labels = parts.into_iter().filter_map(|part| part.metadata.as_ref()?.get(KIND));
        let is_legacy = labels.any(|label| LEGACY_LABELS.iter().any(|(_, legacy)| label == legacy));
        if is_legacy { Self::Legacy } else { Self::Standard }
    }

    /// The legacy dialect if either is.
    #[must_use]
    pub fn or(self, other: Self) -> Self {
        if self == Self::Legacy { self } else { other }
    }

    /// Rewrites a task that is in the standard dialect.
    pub fn rewrite_task(self, task: &mut Task) {
        task.status.message.iter_mut().for_each(|message| self.rewrite_message(message));
        task.artifacts.iter_mut().flatten().for_each(|artifact| self.rewrite_artifact(artifact));
    }

    /// Rewrites an event that is in the standard dialect.
    pub fn rewrite_event(self, event: &mut StreamResponse) {
        match event {
            StreamResponse::Task(task) => self.rewrite_task(task),
            StreamResponse::Message(message) => self.rewrite_message(message),
            StreamResponse::ArtifactUpdate(update) => self.rewrite_artifact(&mut update.artifact),
            StreamResponse::StatusUpdate(update) => {
                update.status.message.iter_mut().for_each(|message| self.rewrite_message(message));
            }
        }
    }

    pub(super) fn rewrite_message(self, message: &mut Message) {
        message.parts.iter_mut().for_each(|part| self.rewrite_part(part));
        if self == Self::Legacy
            && let Some(metadata) = &mut message.metadata
            && let Some(code) = metadata.get(CODE).cloned()
        {
            metadata.insert(ERROR.to_owned(), code);
            message.parts.retain(|part| !super::parts::is_report(part));
        }
    }

    fn rewrite_artifact(self, artifact: &mut Artifact) {
        artifact.parts.iter_mut().for_each(|part| self.rewrite_part(part));
    }

    fn rewrite_part(self, part: &mut Part) {
        let Some(metadata) = part.metadata.as_mut().filter(|_| self == Self::Legacy) else {
            return;
        };
        metadata.remove(ATTACHMENT);
        if let Some(label) = metadata.get_mut(KIND) {
            *label = legacy_label(label);
        }
    }
}

pub(super) fn legacy_label(label: &Value) -> Value {
    let renamed = LEGACY_LABELS.iter().find(|(standard, _)| label == standard);
    renamed.map_or_else(|| label.clone(), |(_, legacy)| (*legacy).into())
}
