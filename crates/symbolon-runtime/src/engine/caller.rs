//! Who is asking.

use std::fmt;
use std::sync::Arc;

/// Whoever sent a request: nobody in particular, a name that holds a token, or a WebID.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Caller(Option<Arc<str>>);

impl Caller {
    /// A caller who showed no credential.
    pub const ANONYMOUS: Self = Self(None);
    pub(crate) const LOCAL: &str = "local";

    /// A caller whose credential has been verified. Policy knows it by this name or WebID.
    pub fn named(name: impl Into<Arc<str>>) -> Self {
        Self(Some(name.into()))
    }

    /// The caller `local`: whoever runs the agent. No token can have this name.
    pub fn local() -> Self {
        Self::named(Self::LOCAL)
    }

    /// The name or WebID, unless the caller is anonymous.
    pub fn name(&self) -> Option<&str> {
        self.0.as_deref()
    }
}

impl fmt::Display for Caller {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name().unwrap_or("an anonymous caller"))
    }
}
