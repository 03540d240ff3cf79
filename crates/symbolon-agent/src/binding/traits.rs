//! What a binding declares about itself.

/// What the engine must know of a binding in order to run it safely.
///
/// The default is a binding that may change something, has no targets to confine, and whose replies
/// may be stored.
///
/// ```
/// use symbolon_agent::Traits;
///
/// let files = Traits::default().confined().private_reads();
/// assert!(files.is_confined && !files.is_read_only);
/// ```
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
#[must_use]
pub struct Traits {
    /// No call changes anything, so a request may come in words and run again.
    pub is_read_only: bool,
    /// It acts on whatever URL a request names, so every rule for it must say `within`.
    pub is_confined: bool,
    /// What it reads is never stored, so a retried read runs again.
    pub has_private_reads: bool,
    /// It honours [`Call::expected_version`](crate::Call::expected_version), so callers may give one.
    pub checks_versions: bool,
    /// It takes an attachment that is [in a file](crate::Attachment::is_in_file), of any size that
    /// the agent allows, and never reads one into memory past a limit of its own.
    pub streams_files: bool,
}

impl Traits {
    /// Sets [`is_read_only`](Self::is_read_only).
    pub fn read_only(self) -> Self {
        Self { is_read_only: true, ..self }
    }

    /// Sets [`is_confined`](Self::is_confined).
    pub fn confined(self) -> Self {
        Self { is_confined: true, ..self }
    }

    /// Sets [`checks_versions`](Self::checks_versions).
    pub fn versioned(self) -> Self {
        Self { checks_versions: true, ..self }
    }

    /// Sets [`has_private_reads`](Self::has_private_reads).
    pub fn private_reads(self) -> Self {
        Self { has_private_reads: true, ..self }
    }

    /// Sets [`streams_files`](Self::streams_files).
    pub fn streaming_files(self) -> Self {
        Self { streams_files: true, ..self }
    }
}
