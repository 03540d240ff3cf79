//! Sets of access modes.

use std::fmt;
use std::ops::{BitAnd, BitOr, Sub};

use symbolon_protocol::Mode;
use symbolon_rdf::oxrdf::TermRef;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Modes(u8);

impl Modes {
    /// Those that these terms name.
    pub fn named<'a>(terms: impl IntoIterator<Item = TermRef<'a>>) -> Self {
        let mode = |term: TermRef<'_>| Mode::ALL.into_iter().find(|it| term == it.iri().into());
        terms.into_iter().filter_map(mode).collect()
    }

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
        Self(self.0 | other.0)
    }
}

impl BitAnd for Modes {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Sub for Modes {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.iter().filter(|&mode| !other.has(mode)).collect()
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
