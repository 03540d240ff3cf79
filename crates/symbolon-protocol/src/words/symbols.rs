//! The alphabet of the grammar: a number for each word that it names, and for each kind of token.

use foldhash::fast::FixedState;
use hashbrown::HashMap;

/// A word of the lexicon, or a kind of token.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Symbol(usize);

impl Symbol {
    /// A sign that means nothing to the rules.
    pub const STRAY: Self = Self(0);
    pub const IRI: Self = Self(1);
    pub const PARAMETER: Self = Self(2);
    pub const QUOTED: Self = Self(3);
    pub const NUMBER: Self = Self(4);
    pub const FILE_NAME: Self = Self(5);
    pub const STOP: Self = Self(6);
    pub const QUESTION_MARK: Self = Self(7);
    /// The bracket that opens a Markdown link.
    pub const LINK: Self = Self(8);
    /// The `'s` after an IRI.
    pub const POSSESSIVE: Self = Self(9);
    /// A verb that a protocol brought.
    pub const VERB: Self = Self(10);
    /// A dash that starts a word, as in `-write`.
    pub const MINUS: Self = Self(11);
    /// A known name with `'s`.
    pub const HOLDER: Self = Self(12);
    /// An address or a parameter that cannot be used. No rule accepts it.
    pub const UNUSABLE: Self = Self(13);
    /// A word outside the lexicon that has none of the forms below. Words start here.
    pub const OTHER: Self = Self(14);
    pub const NAME: Self = Self(15);
    pub const OWNER: Self = Self(16);
    pub const ADVERB: Self = Self(17);
    pub const SUPERLATIVE: Self = Self(18);
    pub const PARTICIPLE: Self = Self(19);
    pub const GERUND: Self = Self(20);
    const FIRST_LISTED: usize = 21;

    /// The kind of token that the rules call by this name.
    pub fn kind(name: &str) -> Option<Self> {
        Some(match name {
            "IRI" => Self::IRI,
            "PARAMETER" => Self::PARAMETER,
            "QUOTED" => Self::QUOTED,
            "NUMBER" => Self::NUMBER,
            "FILE_NAME" => Self::FILE_NAME,
            "STOP" => Self::STOP,
            "QUESTION_MARK" => Self::QUESTION_MARK,
            "LINK" => Self::LINK,
            "POSSESSIVE" => Self::POSSESSIVE,
            "MINUS" => Self::MINUS,
            "STRAY" => Self::STRAY,
            "VERB" => Self::VERB,
            "NAME" => Self::NAME,
            "OWNER" => Self::OWNER,
            "ADVERB" => Self::ADVERB,
            "SUPERLATIVE" => Self::SUPERLATIVE,
            "PARTICIPLE" => Self::PARTICIPLE,
            "GERUND" => Self::GERUND,
            _ => return None,
        })
    }

    pub fn is_unlisted_word(self) -> bool {
        (Self::OTHER.0..Self::FIRST_LISTED).contains(&self.0)
    }

    pub fn is_word(self) -> bool {
        self.0 >= Self::OTHER.0
    }
}

/// Every word that the rules name, in lower case.
#[derive(Default)]
pub(super) struct Lexicon(HashMap<&'static str, Symbol, FixedState>);

impl Lexicon {
    pub fn add(&mut self, word: &'static str) {
        let next = Symbol(Symbol::FIRST_LISTED + self.0.len());
        self.0.entry(word).or_insert(next);
    }

    pub fn get(&self, word: &str) -> Option<Symbol> {
        self.0.get(word).copied()
    }

    pub fn word(&self, symbol: Symbol) -> Option<&'static str> {
        self.0.iter().find(|(_, listed)| **listed == symbol).map(|(word, _)| *word)
    }

    /// The listed words that are in a set.
    pub fn words_in(&self, set: &Symbols) -> Vec<(&'static str, Symbol)> {
        let all = self.0.iter().map(|(word, symbol)| (*word, *symbol));
        all.filter(|(_, symbol)| set.contains(*symbol)).collect()
    }

    /// All words, listed or not.
    pub fn any_word(&self) -> Symbols {
        (Symbol::OTHER.0..Symbol::FIRST_LISTED + self.0.len()).map(Symbol).collect()
    }
}

/// A set of symbols, a bit for each.
#[derive(Debug, Clone, Default)]
pub(super) struct Symbols(Vec<u64>);

impl Symbols {
    pub fn contains(&self, Symbol(index): Symbol) -> bool {
        self.0.get(index / 64).is_some_and(|bits| bits >> (index % 64) & 1 == 1)
    }

    pub fn add_all(&mut self, other: &Self) {
        self.0.resize(self.0.len().max(other.0.len()), 0);
        self.0.iter_mut().zip(&other.0).for_each(|(ours, theirs)| *ours |= theirs);
    }

    pub fn remove_all(&mut self, other: &Self) {
        self.0.iter_mut().zip(&other.0).for_each(|(ours, theirs)| *ours &= !theirs);
    }

    pub fn insert(&mut self, Symbol(index): Symbol) {
        self.0.resize(self.0.len().max(index / 64 + 1), 0);
        self.0[index / 64] |= 1 << (index % 64);
    }
}

impl FromIterator<Symbol> for Symbols {
    fn from_iter<I: IntoIterator<Item = Symbol>>(symbols: I) -> Self {
        let mut set = Self::default();
        symbols.into_iter().for_each(|symbol| set.insert(symbol));
        set
    }
}
