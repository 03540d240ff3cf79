//! Reads the notation in which the grammar is written. `english/words.rules` explains it.

use std::iter::Peekable;
use std::sync::Arc;
use std::vec;

use foldhash::fast::FixedState;
use hashbrown::HashMap;

use super::frame::{Role, Tag};
use super::marks::Mark;
use super::symbols::{Lexicon, Symbol, Symbols};
use super::tokens::Boundary;

/// A piece of a rule.
pub(super) struct Pattern {
    pub form: Form,
    /// The symbols with which it can start.
    pub first: Arc<Symbols>,
    pub may_be_empty: bool,
}

pub(super) enum Form {
    /// One token out of `first`, which may fill a role.
    Token(Option<Role>),
    Tag(Tag),
    Boundary(Boundary),
    /// Says what becomes of the tokens that the inner pattern takes.
    Marked(Mark, Arc<Pattern>),
    Sequence(Vec<Arc<Pattern>>),
    Choice(Vec<Arc<Pattern>>),
    Optional(Arc<Pattern>),
    Repeat(Arc<Pattern>),
}

impl Pattern {
    fn token(symbols: Symbols, role: Option<Role>) -> Arc<Self> {
        Arc::new(Self { form: Form::Token(role), first: symbols.into(), may_be_empty: false })
    }

    fn optional(first: Arc<Symbols>, form: Form) -> Arc<Self> {
        Arc::new(Self { form, first, may_be_empty: true })
    }

    fn sequence(parts: Vec<Arc<Self>>) -> Arc<Self> {
        if let [only] = parts.as_slice() {
            return only.clone();
        }
        let mut first = parts.first().map(|part| part.first.clone()).unwrap_or_default();
        for [_, next] in parts.array_windows().take_while(|[part, _]| part.may_be_empty) {
            Arc::make_mut(&mut first).add_all(&next.first);
        }
        let may_be_empty = parts.iter().all(|part| part.may_be_empty);
        Arc::new(Self { form: Form::Sequence(parts), first, may_be_empty })
    }

    /// Single words merge into one set, so that a long list costs one test.
    fn choice(mut words: Option<Symbols>, mut options: Vec<Arc<Self>>) -> Arc<Self> {
        if let (None, [only]) = (&words, options.as_slice()) {
            return only.clone();
        }
        options.retain(|option| {
            let Some(set) = option.as_set() else { return true };
            words.get_or_insert_default().add_all(set);
            false
        });
        options.extend(words.map(|words| Self::token(words, None)));
        if let [only] = options.as_slice() {
            return only.clone();
        }
        let mut first = Symbols::default();
        options.iter().for_each(|option| first.add_all(&option.first));
        let may_be_empty = options.iter().any(|option| option.may_be_empty);
        Arc::new(Self { form: Form::Choice(options), first: first.into(), may_be_empty })
    }

    fn as_set(&self) -> Option<&Symbols> {
        matches!(self.form, Form::Token(None)).then_some(&self.first)
    }
}

/// Named patterns. A rule can use only those before it, so none is recursive.
#[derive(Clone)]
pub(super) struct Rules {
    pub lexicon: Arc<Lexicon>,
    named: HashMap<&'static str, Arc<Pattern>, FixedState>,
    pieces: Peekable<vec::IntoIter<&'static str>>,
}

impl Rules {
    pub fn new(files: &[&'static str]) -> Self {
        let pieces = pieces(files);
        let mut lexicon = Lexicon::default();
        pieces.iter().filter(|piece| is_word(piece)).for_each(|word| lexicon.add(word));
        let pieces = pieces.into_iter().peekable();
        Self { lexicon: lexicon.into(), named: HashMap::default(), pieces }
    }

    /// The pattern of a rule. Rules are compiled only as far as the one that is asked for.
    pub fn compile(&mut self, name: &str) -> Result<Arc<Pattern>, String> {
        while !self.named.contains_key(name)
            && let Some(next) = self.pieces.next()
        {
            self.define(next).map_err(|fault| format!("in {next}: {fault}"))?;
        }
        self.get(name).cloned()
    }

    fn get(&self, name: &str) -> Result<&Arc<Pattern>, String> {
        self.named.get(name).ok_or_else(|| format!("{name} is not defined yet"))
    }

    fn define(&mut self, name: &'static str) -> Result<(), String> {
        let pattern = match self.pieces.next() {
            Some("=") => self.choice(";")?,
            Some(":") => self.list()?,
            _ => return Err("a rule starts with = or :".to_owned()),
        };
        self.named.insert(name, pattern).map_or(Ok(()), |_| Err("it is defined twice".to_owned()))
    }

    fn list(&mut self) -> Result<Arc<Pattern>, String> {
        let (mut words, mut others) = (Symbols::default(), Vec::new());
        while self.pieces.next_if_eq(&";").is_none() {
            match self.pieces.peek().and_then(|piece| self.lexicon.get(piece)) {
                Some(word) => {
                    words.insert(word);
                    self.pieces.next();
                }
                None => others.push(self.term()?),
            }
        }
        Ok(Pattern::choice(Some(words), others))
    }

    fn choice(&mut self, end: &str) -> Result<Arc<Pattern>, String> {
        let (mut options, mut parts) = (Vec::new(), Vec::new());
        loop {
            match self.pieces.next_if(|&piece| piece == "|" || piece == end) {
                None => parts.push(self.term()?),
                Some(mark) => {
                    options.push(Pattern::sequence(std::mem::take(&mut parts)));
                    if mark == end {
                        return Ok(Pattern::choice(None, options));
                    }
                }
            }
        }
    }

    fn term(&mut self) -> Result<Arc<Pattern>, String> {
        let mut term = self.atom()?;
        while self.pieces.next_if_eq(&"-").is_some() {
            let excluded = self.atom()?;
            let (all, excluded) = term.as_set().zip(excluded.as_set()).ok_or("- takes words")?;
            let mut rest = all.clone();
            rest.remove_all(excluded);
            term = Pattern::token(rest, None);
        }
        match self.pieces.next_if_eq(&"*") {
            None => Ok(term),
            Some(_) if term.may_be_empty => Err("* follows what may be empty".to_owned()),
            Some(_) => Ok(Pattern::optional(term.first.clone(), Form::Repeat(term))),
        }
    }

    fn atom(&mut self) -> Result<Arc<Pattern>, String> {
        let piece = self.pieces.next().ok_or("it has no end")?;
        let one = |symbol, role| Pattern::token(Symbols::from_iter([symbol]), role);
        Ok(match piece {
            "(" => self.choice(")")?,
            "[" => {
                let inner = self.choice("]")?;
                Pattern::optional(inner.first.clone(), Form::Optional(inner))
            }
            "WORD" => Pattern::token(self.lexicon.any_word(), None),
            "TARGET" => one(Symbol::IRI, Some(Role::Target)),
            "RECIPIENT" => one(Symbol::IRI, Some(Role::Recipient)),
            "AGENT" => one(Symbol::IRI, Some(Role::Agent)),
            "DESTINATION" => one(Symbol::IRI, Some(Role::Destination)),
            "HOLDER" => one(Symbol::HOLDER, Some(Role::Recipient)),
            _ if let Some(boundary) = Boundary::named(piece) => {
                Pattern::optional(Arc::default(), Form::Boundary(boundary))
            }
            _ if let Some(mark) = Mark::named(piece) => {
                let inner = self.atom()?;
                let (first, may_be_empty) = (inner.first.clone(), inner.may_be_empty);
                Arc::new(Pattern { form: Form::Marked(mark, inner), first, may_be_empty })
            }
            _ if piece.starts_with('<') => self.get(piece)?.clone(),
            _ if piece.starts_with('{') => {
                let tag = Tag::named(piece).ok_or_else(|| format!("{piece} is no tag"))?;
                Pattern::optional(Arc::default(), Form::Tag(tag))
            }
            _ => {
                let symbol = self.lexicon.get(piece).or_else(|| Symbol::kind(piece));
                let symbol = symbol.ok_or_else(|| format!("{piece} is out of place"))?;
                self.named.entry(piece).or_insert_with(|| one(symbol, None)).clone()
            }
        })
    }
}

fn is_word(piece: &str) -> bool {
    piece.starts_with(|first: char| first.is_ascii_lowercase() || first == '"')
}

/// Cuts the rules into words and marks. Every start pays for this, so it is one pass over bytes.
fn pieces(files: &[&'static str]) -> Vec<&'static str> {
    let mut pieces = Vec::new();
    for line in files.iter().flat_map(|file| file.lines()).filter(|line| !line.starts_with('#')) {
        let mut start = 0;
        for (at, byte) in line.bytes().enumerate() {
            let is_mark = matches!(byte, b'(' | b')' | b'[' | b']' | b'|' | b'*' | b';');
            if is_mark || byte == b' ' {
                if start < at {
                    pieces.extend(line.get(start..at));
                }
                if is_mark {
                    pieces.extend(line.get(at..=at));
                }
                start = at + 1;
            }
        }
        pieces.extend(line.get(start..).filter(|last| !last.is_empty()));
    }
    pieces
}
