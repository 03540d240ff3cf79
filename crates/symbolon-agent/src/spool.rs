//! Receiving content that is too large for memory.

use std::fmt;
use std::io::Write;
use std::sync::Arc;

use bytes::Bytes;
use futures::TryStreamExt;
use sha2::{Digest as _, Sha256};

use crate::{Attachment, ByteStream, TransportError};

/// What may stay in memory on a machine where no temporary file can be made.
const BYTES_WITHOUT_DISK: usize = 8 << 20;

/// Says whether one file may grow to a size. It is dropped when the file is gone.
pub type Quota = Box<dyn FnMut(usize) -> bool + Send>;

/// Turns a stream into an [`Attachment`], in a temporary file if it is large. The file has no name,
/// so it is gone with the attachment's last clone, or with the process however that ends.
///
/// ```
/// use symbolon_agent::{Attachment, Spool};
///
/// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// let sent = Attachment::new(vec![7; 1000], "image/png");
/// let received = Spool::new(100, 2000).receive(sent.chunks(), "image/png").await?;
/// assert!(received.is_in_file() && received == sent);
/// assert!(Spool::new(100, 999).receive(sent.chunks(), "image/png").await.is_err());
/// # Ok(()) }
/// ```
#[derive(Clone)]
pub struct Spool {
    memory_bytes: usize,
    max_bytes: usize,
    quotas: Option<Arc<dyn Fn() -> Quota + Send + Sync>>,
}

impl Spool {
    /// Keeps content of up to `memory_bytes` in memory, and refuses any over `max_bytes`.
    /// WebAssembly has no files, so there all of it stays in memory.
    pub fn new(memory_bytes: usize, max_bytes: usize) -> Self {
        let memory_bytes = if cfg!(target_family = "wasm") { max_bytes } else { memory_bytes };
        Self { memory_bytes, max_bytes, quotas: None }
    }

    /// Gives each file a quota.
    #[must_use]
    pub fn with_quotas(self, quotas: impl Fn() -> Quota + Send + Sync + 'static) -> Self {
        Self { quotas: Some(Arc::new(quotas)), ..self }
    }

    /// Fails if content of this size would be refused.
    pub fn check(&self, bytes: usize) -> Result<(), TransportError> {
        let most = self.max_bytes;
        match bytes <= most {
            true => Ok(()),
            false => Err(no_room(format_args!("it is over the limit of {most} bytes in a file"))),
        }
    }

    /// Reads the stream to its end. Any lack of room is [`TransportError::TooLarge`].
    pub async fn receive(
        &self,
        mut chunks: ByteStream,
        media_type: &str,
    ) -> Result<Attachment, TransportError> {
        let unwritable = |error| no_room(format_args!("no temporary file can hold it: {error}"));
        let mut start = Vec::new();
        let mut file = loop {
            let Some(chunk) = chunks.try_next().await? else {
                return Ok(Attachment::new(start, media_type));
            };
            self.check(start.len() + chunk.len())?;
            start.extend_from_slice(&chunk);
            match (start.len() > self.memory_bytes).then(tempfile::tempfile) {
                Some(Ok(file)) => break file,
                Some(Err(error)) if start.len() > BYTES_WITHOUT_DISK => {
                    return Err(unwritable(error));
                }
                _ => {}
            }
        };
        let mut quota = self.quotas.as_ref().map(|quotas| quotas());
        let (mut hasher, mut length, mut next) = (Sha256::new(), 0, Some(Bytes::from(start)));
        while let Some(chunk) = next {
            length += chunk.len();
            self.check(length)?;
            if quota.as_mut().is_some_and(|allows| !allows(length)) {
                return Err(no_room("this caller's share of space for files is used up"));
            }
            hasher.update(&chunk);
            file.write_all(&chunk).map_err(unwritable)?;
            next = chunks.try_next().await?;
        }
        Ok(Attachment::hashed((file, quota), length, hasher, media_type.to_owned()))
    }
}

fn no_room(cause: impl fmt::Display) -> TransportError {
    TransportError::TooLarge(format!("there is no room for the content: {cause}"))
}

impl fmt::Debug for Spool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Spool").field("max_bytes", &self.max_bytes).finish_non_exhaustive()
    }
}
