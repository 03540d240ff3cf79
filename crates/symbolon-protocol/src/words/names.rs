//! A root and names, which let a request do without URLs.

use std::collections::BTreeMap;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use symbolon_rdf::oxrdf::{NamedNode, NamedNodeRef};

use super::marks::Mark;
use super::symbols::Symbol;
use super::tokens::{Alias, Sentence, Token};
use super::{addresses, spelling, values};

/// What `encodeURIComponent` escapes, which is how a pod spells a file's name.
pub(super) const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'_')
    .remove(b'.')
    .remove(b'!')
    .remove(b'~')
    .remove(b'*')
    .remove(b'\'')
    .remove(b'(')
    .remove(b')')
    .remove(b'/');

/// The most tokens in a name.
const MOST_WORDS: usize = 8;

/// The most names that are looked up in one request. Each could fill any role, so they multiply
/// the readings.
const MOST_MENTIONS: usize = 8;

/// The root under which paths lie, and the names of people and places.
///
/// ```
/// use symbolon_protocol::words::{Grammar, Names};
///
/// let names = Names::new().with_root("https://pod.example/alice/")?;
/// let grammar = Grammar::new().with_names(names.with_name("Bob", "https://bob.example/#me")?);
/// let grant = grammar.read("let Bob read /notes/a.txt").into_result()?;
/// assert_eq!(
///     grant.sentence(),
///     "give https://bob.example/#me read access to https://pod.example/alice/notes/a.txt",
/// );
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Names {
    root: Option<NamedNode>,
    /// Each name as it was given and its IRI, by the name's folded form.
    known: BTreeMap<String, (String, NamedNode)>,
}

/// A root or a name that cannot be used.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum NameError {
    /// The root is not the URL of a container.
    #[error("the root {0:?} is not a URL with a host, and with no query or fragment")]
    Root(String),
    /// The name is not a few plain words.
    #[error("the name {0:?} is not one to {MOST_WORDS} plain words")]
    Name(String),
    /// What the name stands for is no IRI.
    #[error("{0:?} is neither an absolute IRI nor a path under a root")]
    Iri(String),
    /// The name already stands for another IRI.
    #[error("the name {0:?} is given two meanings; case does not tell names apart")]
    Repeated(String),
}

impl Names {
    /// No root and no names.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the container that `/` stands for. A final slash is added if it lacks one.
    pub fn with_root(mut self, url: &str) -> Result<Self, NameError> {
        let slash = if url.ends_with('/') { "" } else { "/" };
        let has_host = url.split_once("://").is_some_and(|(_, rest)| !rest.is_empty());
        let root = NamedNode::new(format!("{url}{slash}")).ok();
        let root = root.filter(|_| has_host && !url.contains(['?', '#']));
        self.root = Some(root.ok_or_else(|| NameError::Root(url.to_owned()))?);
        Ok(self)
    }

    /// Adds a name, in any case, for an IRI or for a path under the root that is already set.
    pub fn with_name(mut self, name: &str, iri: &str) -> Result<Self, NameError> {
        let is_plain = |next| spelling::is_letter(next) || " -_.'’".contains(next);
        let name = name.trim();
        if !name.starts_with(spelling::is_letter)
            || !name.ends_with(spelling::is_letter)
            || !name.chars().all(is_plain)
            || name.split([' ', '-', '_', '.']).count() > MOST_WORDS
        {
            return Err(NameError::Name(name.to_owned()));
        }
        let found =
            if iri.starts_with('/') { self.below_root(iri) } else { NamedNode::new(iri).ok() };
        let iri = found.ok_or_else(|| NameError::Iri(iri.to_owned()))?;
        match self.known.insert(folded(name), (name.to_owned(), iri.clone())) {
            Some((_, earlier)) if earlier != iri => Err(NameError::Repeated(name.to_owned())),
            _ => Ok(self),
        }
    }

    /// The root, if there is one.
    pub fn root(&self) -> Option<NamedNodeRef<'_>> {
        self.root.as_ref().map(NamedNode::as_ref)
    }

    /// Each name with its IRI, in the order of the alphabet.
    pub fn iter(&self) -> impl Iterator<Item = (&str, NamedNodeRef<'_>)> {
        self.known.values().map(|(name, iri)| (name.as_str(), iri.as_ref()))
    }

    /// What a name stands for, in any case.
    pub fn get(&self, name: &str) -> Option<&NamedNode> {
        self.known.get(&folded(name)).map(|(_, iri)| iri)
    }

    /// What a name stands for, or else a path from the root. With no first slash, a path must end
    /// in a slash or an extension, since anything else may be a name that is not known.
    ///
    /// ```
    /// let names = symbolon_protocol::words::Names::new().with_root("https://alice.pod/")?;
    /// assert_eq!(names.locate("notes/a b.txt").unwrap().as_str(), "https://alice.pod/notes/a%20b.txt");
    /// assert_eq!([names.locate("/../a.txt"), names.locate("Bob")], [None, None]);
    /// # Ok::<(), symbolon_protocol::words::NameError>(())
    /// ```
    pub fn locate(&self, text: &str) -> Option<NamedNode> {
        match self.get(text) {
            Some(iri) => Some(iri.clone()),
            None if text.starts_with('/') => self.file(text),
            None => self.relative(text),
        }
    }

    /// The IRI of a path that is written as in a URL, so that it may have a query or a fragment.
    pub(super) fn below_root(&self, path: &str) -> Option<NamedNode> {
        let name = spelling::until(path, |next| matches!(next, '?' | '#'));
        let file = self.file(name)?;
        NamedNode::new(format!("{}{}", file.as_str(), path.get(name.len()..)?)).ok()
    }

    /// The IRI of a path of which every character belongs to a name. No path leaves the root.
    pub(super) fn file(&self, path: &str) -> Option<NamedNode> {
        let mut iri = self.root.as_ref()?.as_str().to_owned();
        let path = path.strip_prefix('/').unwrap_or(path);
        let decoded = percent_encoding::percent_decode_str(path).decode_utf8().ok()?;
        let is_odd = |segment: &str| matches!(segment, "/" | "." | "./" | ".." | "../");
        if decoded.split_inclusive('/').any(is_odd)
            || decoded.matches('/').count() != path.matches('/').count()
            || decoded.contains(|next: char| next.is_control() || next == '\\')
            || addresses::is_doubtful(&decoded)
        {
            return None;
        }
        iri.extend(utf8_percent_encode(&decoded, ESCAPED));
        NamedNode::new(iri).ok()
    }

    /// Lets each token that could stand for an IRI be taken for one. A name of several words
    /// becomes one token.
    pub(super) fn mark(&self, sentence: &mut Sentence) {
        if self.root.is_none() && self.known.is_empty() {
            return;
        }
        let mut tokens = Vec::with_capacity(sentence.tokens.len());
        let mut indexes = Vec::with_capacity(sentence.tokens.len());
        while let Some(token) = sentence.tokens.get(indexes.len()) {
            let (at, mut token) = (indexes.len(), token.clone());
            let has_room = sentence.named.len() < MOST_MENTIONS;
            let found = has_room.then(|| self.mention(sentence, at)).flatten();
            let length = found.as_ref().map_or(1, |(length, ..)| *length);
            if let Some((_, alias, iri)) = found {
                // Where it is no name, the phrase does what its last word would.
                let last = &sentence.tokens[at + length - 1];
                let span = token.span.start..last.span.end;
                token = Token { symbol: last.symbol, alias: Some(alias), span, ..token };
                sentence.named.push((tokens.len(), iri));
            }
            indexes.resize(at + length, tokens.len());
            tokens.push(token);
        }
        sentence.iris.iter_mut().for_each(|(index, _)| *index = indexes[*index]);
        sentence.tokens = tokens;
    }

    /// The longest name that starts at a token: its length, its alias and its IRI.
    fn mention(&self, sentence: &Sentence, at: usize) -> Option<(usize, Alias, NamedNode)> {
        let alias = |mark| Alias { symbol: Symbol::IRI, mark };
        let is_plain = |token: &&Token| {
            token.symbol.is_word()
                || matches!(token.symbol, Symbol::NUMBER | Symbol::FILE_NAME | Symbol::STOP)
        };
        let most = sentence.tokens.iter().skip(at).take(MOST_WORDS).take_while(is_plain).count();
        let name = (1..=most).rev().find_map(|length| {
            let words = sentence.words(at..at + length);
            let owner = addresses::POSSESSIVES.iter().find_map(|suffix| words.strip_suffix(suffix));
            let (symbol, iri) = match self.get(words) {
                Some(iri) => (Symbol::IRI, iri),
                None => (Symbol::HOLDER, self.get(owner?)?),
            };
            Some((length, Alias { symbol, mark: Mark::Name }, iri.clone()))
        });
        let word = sentence.word(at);
        let (mark, iri) = match sentence.tokens.get(at)?.symbol {
            _ if name.is_some() => return name,
            symbol
                if names_folder(sentence, at) && (symbol.is_word() || symbol == Symbol::QUOTED) =>
            {
                let name = values::value(sentence, at..at + 1);
                (Mark::Relative, self.file(&format!("{}/", name.trim_end_matches('/')))?)
            }
            Symbol::QUOTED => self.quoted(&spelling::unquote(word))?,
            Symbol::FILE_NAME => (Mark::Relative, self.relative(word)?),
            _ if word.eq_ignore_ascii_case("pod") => (Mark::Relative, self.root.clone()?),
            _ => return None,
        };
        Some((1, alias(mark), iri))
    }

    /// What a quoted name or path stands for.
    pub(super) fn quoted(&self, text: &str) -> Option<(Mark, NamedNode)> {
        match self.get(text) {
            Some(iri) => Some((Mark::Name, iri.clone())),
            // A final full stop may belong to the sentence.
            None if text.ends_with(['.', ',', ' ']) => None,
            None if text.starts_with('/') => Some((Mark::Name, self.file(text)?)),
            None => Some((Mark::Relative, self.relative(text)?)),
        }
    }

    /// A path with no first slash. One that starts with a host is a URL with no scheme.
    fn relative(&self, path: &str) -> Option<NamedNode> {
        let has_host = path.split_once('/').is_some_and(|(first, _)| first.contains(['.', ':']));
        (addresses::is_complete(path) && !has_host).then(|| self.file(path))?
    }
}

/// Whether a token follows "folder called" or the like.
fn names_folder(sentence: &Sentence, at: usize) -> bool {
    let is_among = |back, words: &[&str]| {
        let word = at.checked_sub(back).map(|at| sentence.word(at));
        word.is_some_and(|word| words.iter().any(|known| known.eq_ignore_ascii_case(word)))
    };
    is_among(1, &["called", "named"]) && is_among(2, &["folder", "directory", "container"])
}

fn folded(name: &str) -> String {
    let words: Vec<_> = name.split(spelling::is_space).filter(|word| !word.is_empty()).collect();
    words.join(" ").replace('’', "'").to_lowercase()
}
