//! What becomes of the tokens that the intent's fields do not take, and what that costs.

use std::ops::Range;

use super::frame::Frame;

/// A use of a token that has to be remembered.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Mark {
    /// Courtesy after the request.
    Closing,
    /// Quoted text to store or to find.
    Quote,
    /// Text to store or to find, where only the words around it show its ends.
    Text,
    /// A file's name or a quoted one, to find or to give.
    Label,
    /// The same, where only the words around it show its ends.
    Term,
    /// The key of a parameter that has no `=`.
    Key,
    /// The value of the key before it, or more of the value of the `key=value` before it.
    Value,
    /// Wording that has more than one sense.
    Sense,
    /// Words that are set aside, from a class that holds no obstacle.
    Aside,
    /// Words that are set aside, unless they turn out to be an obstacle.
    Skip,
    /// Words that stand where an address should.
    Unknown,
    /// A known name, a quoted path or a quoted mode, taken for what it names.
    Name,
    /// A file's name, taken to lie under the root.
    Relative,
    /// A word that is taken for another.
    Mended,
}

impl Mark {
    /// The mark that the rules call by this name.
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "CLOSING" => Self::Closing,
            "QUOTE" => Self::Quote,
            "TEXT" => Self::Text,
            "LABEL" => Self::Label,
            "TERM" => Self::Term,
            "KEY" => Self::Key,
            "VALUE" => Self::Value,
            "SENSE" => Self::Sense,
            "ASIDE" => Self::Aside,
            "SKIP" => Self::Skip,
            "UNKNOWN" => Self::Unknown,
            _ => return None,
        })
    }

    /// The cost of each token. The cheapest reading is the one that carries the most words.
    pub fn cost(self) -> u32 {
        match self {
            Self::Closing | Self::Quote | Self::Label | Self::Name => 0,
            Self::Key | Self::Sense => 1,
            Self::Relative | Self::Value => 2,
            Self::Text | Self::Term => 3,
            Self::Aside => 4,
            Self::Skip | Self::Mended => 5,
            Self::Unknown => 9,
        }
    }
}

/// One way through the rules that took every token.
#[derive(Debug, Clone)]
pub(super) struct Parse {
    pub frame: Frame,
    /// Zero if the rules guessed nothing.
    pub cost: u32,
    /// Each run of tokens with one mark, in the order of the text.
    pub marks: Vec<(Mark, Range<usize>)>,
}

impl Parse {
    pub fn mark_of(&self, token: usize) -> Option<Mark> {
        self.marks.iter().find(|(_, tokens)| tokens.contains(&token)).map(|(mark, _)| *mark)
    }

    pub fn marked(&self, wanted: Mark) -> impl Iterator<Item = Range<usize>> {
        self.marks.iter().filter(move |(mark, _)| *mark == wanted).map(|(_, run)| run.clone())
    }

    pub fn has(&self, mark: Mark) -> bool {
        self.marked(mark).next().is_some()
    }
}
