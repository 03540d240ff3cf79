//! `sh:pattern`: XPath regular expressions, matched in linear time with their work counted.

mod alphabet;
mod blocks;
mod cost;
mod lookaround;
mod python;
mod xpath;

use std::collections::hash_map::Entry;
use std::sync::Arc;

use foldhash::HashMap;
use regex::{Regex, RegexBuilder};
use regex_syntax::ParserBuilder;
use symbolon_rdf::{Budget, LimitExceeded};

use alphabet::{Alphabet, Alphabets};
use lookaround::Lookaround;
pub(crate) use xpath::{NAME_REST, NAME_START};

/// Steps to build any matcher, and to add one state to it.
const BUILD_STEPS: u64 = 2_000;
const STATE_STEPS: u64 = 40;
/// Groups and operators nested more deeply than this are refused by the parser.
const NESTING: u32 = 64;

/// A compiled `sh:pattern` with its `sh:flags`.
#[derive(Debug, Clone)]
pub struct Pattern(Arc<Matcher>);

#[derive(Debug)]
struct Matcher {
    source: String,
    flags: String,
    liberties: Vec<&'static str>,
    engine: Engine,
}

#[derive(Debug)]
enum Engine {
    Linear { alphabet: Arc<Alphabet>, regex: Regex, width: u64 },
    Lookaround(Lookaround),
}

pub(crate) enum PatternError {
    Invalid(String),
    Limit(LimitExceeded),
}

impl From<LimitExceeded> for PatternError {
    fn from(limit: LimitExceeded) -> Self {
        Self::Limit(limit)
    }
}

/// Compiles the patterns of one shapes graph, each distinct one once.
pub(crate) struct Patterns<'g> {
    lenient: bool,
    by_source_and_flags: HashMap<(&'g str, &'g str), Pattern>,
    alphabets: Alphabets,
}

impl<'g> Patterns<'g> {
    pub(crate) fn new(lenient: bool) -> Self {
        Self { lenient, by_source_and_flags: HashMap::default(), alphabets: Alphabets::default() }
    }

    pub(crate) fn get(
        &mut self,
        source: &'g str,
        flags: &'g str,
        budget: &mut Budget,
    ) -> Result<Pattern, PatternError> {
        Ok(match self.by_source_and_flags.entry((source, flags)) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(new) => {
                let alphabets = &mut self.alphabets;
                new.insert(Pattern::compile(source, flags, self.lenient, alphabets, budget)?)
                    .clone()
            }
        })
    }
}

impl Pattern {
    fn compile(
        source: &str,
        flags: &str,
        lenient: bool,
        alphabets: &mut Alphabets,
        budget: &mut Budget,
    ) -> Result<Self, PatternError> {
        let known_flags: String = match lenient {
            true => {
                flags.to_lowercase().chars().filter(|&flag| xpath::FLAGS.contains(flag)).collect()
            }
            false => flags.to_owned(),
        };
        let rewritten = match lenient && !known_flags.contains('q') {
            true => python::rewrite(source, budget)?,
            false => python::Rewritten::default(),
        };
        let mut liberties = rewritten.liberties;
        let text = if liberties.is_empty() { source } else { &rewritten.text };
        liberties.extend((known_flags != flags).then_some("flags that XPath lacks"));

        let translation = xpath::translate(text, &known_flags).map_err(PatternError::Invalid)?;
        budget.spend(BUILD_STEPS + translation.steps)?;
        let parsed = ParserBuilder::new().nest_limit(NESTING).build().parse(&translation.text);
        let parsed = parsed.map_err(|error| PatternError::Invalid(cause(&error)))?;
        let engine = if rewritten.needs_lookaround {
            Engine::Lookaround(Lookaround::new(parsed, known_flags.contains('i')))
        } else {
            let alphabet = alphabets.of(&parsed, budget)?;
            let restricted = alphabet.restrict(&parsed);
            budget.spend(cost::states(&restricted).saturating_mul(STATE_STEPS))?;
            // The budget has bounded its size already.
            let regex = RegexBuilder::new(&restricted.to_string()).size_limit(usize::MAX).build();
            let regex = regex.map_err(|_| PatternError::Invalid("it is too complex".into()))?;
            Engine::Linear { alphabet, regex, width: cost::width(&restricted) }
        };
        let (source, flags) = (source.to_owned(), flags.to_owned());
        Ok(Self(Arc::new(Matcher { source, flags, liberties, engine })))
    }

    /// The expression as the shape gives it.
    pub fn as_str(&self) -> &str {
        &self.0.source
    }

    /// The flags as the shape gives them.
    pub fn flags(&self) -> &str {
        &self.0.flags
    }

    /// Whether the pattern matches somewhere in the text.
    ///
    /// # Errors
    /// If the budget does not cover the worst case for a text of this length.
    pub fn is_match(&self, text: &str, budget: &mut Budget) -> Result<bool, LimitExceeded> {
        match &self.0.engine {
            Engine::Linear { alphabet, regex, width } => {
                budget.spend(width.saturating_mul(text.len() as u64 + 1) / 4)?;
                Ok(regex.is_match(&alphabet.transcribe(text)))
            }
            Engine::Lookaround(pattern) => pattern.is_match(text, budget),
        }
    }

    /// What a lenient compiler read in it that XPath lacks, or reads otherwise.
    pub(crate) fn liberties(&self) -> &[&'static str] {
        &self.0.liberties
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.as_str() == other.as_str() && self.flags() == other.flags()
    }
}

/// The parser's reason, without its picture of an expression that the user never wrote.
fn cause(error: &regex_syntax::Error) -> String {
    match error {
        regex_syntax::Error::Parse(error) => error.kind().to_string(),
        regex_syntax::Error::Translate(error) => error.kind().to_string(),
        other => other.to_string(),
    }
}
