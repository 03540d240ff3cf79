//! Putting together an artifact that is streamed in chunks.

use a2a::{Artifact, Part, PartContent, TaskArtifactUpdateEvent};
use symbolon_rdf::{Limit, LimitExceeded, Limits};

/// The artifact whose last chunk has not come.
#[derive(Default)]
pub(super) struct Chunks {
    open: Option<Artifact>,
    bytes: usize,
}

impl Chunks {
    /// Takes a chunk, and gives the artifacts that are now whole.
    ///
    /// A first chunk looks like a whole artifact whose sender left `lastChunk` out, so one with no
    /// such mark waits until it is appended to, the next starts, or the task completes.
    pub fn add(
        &mut self,
        update: TaskArtifactUpdateEvent,
        limits: &Limits,
    ) -> Result<Vec<Artifact>, LimitExceeded> {
        let TaskArtifactUpdateEvent { artifact, append, last_chunk, .. } = update;
        let size = artifact.parts.iter().map(size).sum::<usize>();
        let mut whole = Vec::new();
        match self.open.as_mut().filter(|open| open.artifact_id == artifact.artifact_id) {
            Some(open) if append == Some(true) => {
                self.bytes += size;
                limits.check(Limit::DataBytes, self.bytes.saturating_sub(limits.message_bytes))?;
                artifact.parts.into_iter().for_each(|part| append_part(open, part));
            }
            Some(open) => (*open, self.bytes) = (artifact, size),
            None => {
                whole.extend(self.finish());
                (self.open, self.bytes) = (Some(artifact), size);
            }
        }
        if last_chunk == Some(true) {
            whole.extend(self.finish());
        }
        Ok(whole)
    }

    /// Gives what is still open, as no more will come.
    pub fn finish(&mut self) -> Option<Artifact> {
        self.open.take()
    }
}

/// Text or bytes go on where the last part ended, unless they say that they are something else.
fn append_part(artifact: &mut Artifact, part: Part) {
    let continued = artifact.parts.last_mut().filter(|last| {
        (part.media_type.is_none() || part.media_type == last.media_type)
            && (part.metadata.is_none() || part.metadata == last.metadata)
    });
    match (continued.map(|last| &mut last.content), &part.content) {
        (Some(PartContent::Text(text)), PartContent::Text(more)) => text.push_str(more),
        (Some(PartContent::Raw(bytes)), PartContent::Raw(more)) => bytes.extend(more),
        _ => artifact.parts.push(part),
    }
}

/// An empty part still takes room.
fn size(part: &Part) -> usize {
    size_of::<Part>()
        + match &part.content {
            PartContent::Text(text) | PartContent::Url(text) => text.len(),
            PartContent::Raw(bytes) => bytes.len(),
            PartContent::Data(json) => json.to_string().len(),
        }
}
