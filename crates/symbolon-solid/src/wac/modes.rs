//! Sets of access modes.

use std::fmt;
use std::ops::BitOr;

use symbolon_protocol::Mode;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Modes(u8);

impl Modes {
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn iter(self) -> impl Iterator<Item = Mode> {
        Mode::ALL.into_iter().filter(move |&mode| self.has(mode))
    }

    pub fn has(self, mode: Mode) -> bool {
        self.0 & 1 << mode as u8 != 0
    }

    /// Write includes Append.
    pub fn allows(self, mode: Mode) -> bool {
        self.has(mode) || (mode == Mode::Append && self.has(Mode::Write))
    }

    /// Those that `other` does not allow.
    pub fn beyond(self, other: Self) -> Self {
        self.iter().filter(|&mode| !other.allows(mode)).collect()
    }
}

impl BitOr for Modes {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.iter().chain(other.iter()).collect()
    }
}

impl FromIterator<Mode> for Modes {
    fn from_iter<I: IntoIterator<Item = Mode>>(modes: I) -> Self {
        Self(modes.into_iter().fold(0, |set, mode| set | 1 << mode as u8))
    }
}

/// "Read, Write and Control".
impl fmt::Display for Modes {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match Vec::from_iter(self.iter().map(Mode::name)).split_last() {
            None => formatter.write_str("no"),
            Some((only, [])) => formatter.write_str(only),
            Some((last, others)) => write!(formatter, "{} and {last}", others.join(", ")),
        }
    }
}
