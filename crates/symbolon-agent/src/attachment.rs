//! Content that travels beside a request or a reply.

use std::fmt;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use bytes::Bytes;
use futures::stream::{self, StreamExt};
use sha2::{Digest as _, Sha256};
use symbolon_rdf::Digest;

use crate::{ByteStream, Quota, TransportError};

/// How much of a file is read at a time.
const CHUNK_BYTES: usize = 64 * 1024;

/// Bytes with their media type and digest, in memory or in a file. Cheap to clone.
#[derive(Clone)]
pub struct Attachment {
    content: Content,
    media_type: String,
    digest: Digest,
}

#[derive(Clone)]
enum Content {
    Memory(Bytes),
    File(Arc<InFile>),
}

struct InFile {
    /// The quota is given back when the file is closed.
    file: Mutex<(File, Option<Quota>)>,
    length: usize,
    loaded: OnceLock<Bytes>,
}

impl Attachment {
    /// Takes the content and hashes it.
    pub fn new(bytes: impl Into<Bytes>, media_type: impl Into<String>) -> Self {
        let bytes = bytes.into();
        let digest = Digest::of_bytes(&bytes);
        Self { digest, content: Content::Memory(bytes), media_type: media_type.into() }
    }

    /// Hashes a file, and leaves the content there. If the file changes before it is sent, its
    /// receiver finds that it does not have its digest.
    pub fn from_file(mut file: File, media_type: impl Into<String>) -> io::Result<Self> {
        let (mut hasher, mut length, mut chunk) = (Sha256::new(), 0, vec![0; CHUNK_BYTES]);
        file.rewind()?;
        while let read @ 1.. = file.read(&mut chunk)? {
            hasher.update(chunk.split_at(read).0);
            length += read;
        }
        Ok(Self::hashed((file, None), length, hasher, media_type.into()))
    }

    pub(crate) fn hashed(
        file: (File, Option<Quota>),
        length: usize,
        hasher: Sha256,
        media_type: String,
    ) -> Self {
        let file = InFile { file: Mutex::new(file), length, loaded: OnceLock::new() };
        let digest = Digest::from(<[u8; 32]>::from(hasher.finalize()));
        Self { content: Content::File(Arc::new(file)), media_type, digest }
    }

    /// The content. What is [in a file](Self::is_in_file) is read whole, and is empty if that fails,
    /// so code that may be given a file uses [`load`](Self::load) or [`chunks`](Self::chunks).
    pub fn bytes(&self) -> &Bytes {
        match &self.content {
            Content::Memory(bytes) => bytes,
            Content::File(file) => {
                file.loaded.get_or_init(|| file.read(0, file.length).unwrap_or_default())
            }
        }
    }

    /// The number of bytes.
    pub fn len(&self) -> usize {
        match &self.content {
            Content::Memory(bytes) => bytes.len(),
            Content::File(file) => file.length,
        }
    }

    /// Whether there are no bytes.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether the content is in a file. A binding is given such content only if it
    /// [streams files](crate::Traits::streams_files).
    pub fn is_in_file(&self) -> bool {
        matches!(self.content, Content::File(_))
    }

    /// The same attachment in memory.
    pub fn load(&self) -> io::Result<Self> {
        let Content::File(file) = &self.content else { return Ok(self.clone()) };
        let loaded = Self::new(file.read(0, file.length)?, self.media_type.as_str());
        if loaded.digest != self.digest {
            return Err(io::Error::other("the file has changed since it was hashed"));
        }
        Ok(loaded)
    }

    /// The content, a piece at a time. Each call starts from the beginning.
    pub fn chunks(&self) -> ByteStream {
        let file = match &self.content {
            Content::Memory(bytes) => return stream::iter([Ok(bytes.clone())]).boxed(),
            Content::File(file) => Arc::clone(file),
        };
        let offsets = stream::iter((0..file.length).step_by(CHUNK_BYTES));
        let broke = |error| TransportError::Interrupted(format!("cannot read the file: {error}"));
        offsets
            .map(move |at| file.read(at, CHUNK_BYTES.min(file.length - at)).map_err(broke))
            .boxed()
    }

    /// The media type, as its sender gave it.
    pub fn media_type(&self) -> &str {
        &self.media_type
    }

    /// The same content under another media type.
    #[must_use]
    pub fn with_media_type(self, media_type: impl Into<String>) -> Self {
        Self { media_type: media_type.into(), ..self }
    }

    /// The SHA-256 of the bytes.
    pub fn digest(&self) -> Digest {
        self.digest
    }
}

impl InFile {
    fn read(&self, offset: usize, length: usize) -> io::Result<Bytes> {
        let (file, _) = &mut *self.file.lock().unwrap_or_else(PoisonError::into_inner);
        let mut bytes = vec![0; length];
        file.seek(SeekFrom::Start(offset as u64))?;
        file.read_exact(&mut bytes)?;
        Ok(bytes.into())
    }
}

impl PartialEq for Attachment {
    fn eq(&self, other: &Self) -> bool {
        self.digest == other.digest && self.media_type == other.media_type
    }
}

impl Eq for Attachment {}

/// Leaves the content out, since it may be private and ends up in logs.
impl fmt::Debug for Attachment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Attachment({}, {} bytes, {})", self.media_type, self.len(), self.digest)
    }
}
