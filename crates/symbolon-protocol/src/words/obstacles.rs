//! Finds the words that an intent could not carry.
//!
//! They explain a request that the rules did not accept, and so decide whether a translator may be
//! asked. They also stop a reading that would skip them.

use std::ops::Range;

use super::english::WIDER;
use super::marks::{Mark, Parse};
use super::symbols::Symbol;
use super::tokens::{Pause, Sentence, Token};
use super::{Cause, Reason};

/// The most tokens that are tried from each start, which keeps the search linear.
const PHRASE_TOKENS: usize = 16;

fn phrase(tokens: &[Token], start: usize) -> &[Token] {
    tokens.get(start..tokens.len().min(start + PHRASE_TOKENS)).unwrap_or_default()
}

/// The most telling obstacle in the sentence.
pub(super) fn find(sentence: &Sentence) -> Option<Reason> {
    let (tokens, courteous) = without_courtesies(&sentence.tokens);
    let asks = !courteous && tokens.iter().any(|token| token.symbol == Symbol::QUESTION_MARK);
    search(sentence, &tokens, |_| true).or_else(|| {
        let complaint = "asks a question; to have something done, say so";
        asks.then(|| Reason::at(Cause::Question, "?", complaint))
    })
}

/// The most telling obstacle of which a reading would skip a word.
pub(super) fn skipped(sentence: &Sentence, parse: &Parse) -> Option<Reason> {
    let is_skipped = |token| parse.mark_of(token) == Some(Mark::Skip);
    let (tokens, _) = parse.has(Mark::Skip).then(|| without_courtesies(&sentence.tokens))?;
    search(sentence, &tokens, |mut phrase| phrase.any(is_skipped))
}

fn search(
    sentence: &Sentence,
    tokens: &[Token],
    counts: impl Fn(Range<usize>) -> bool,
) -> Option<Reason> {
    WIDER.obstacles.iter().find_map(|obstacle| {
        let found = (0..tokens.len()).find_map(|start| {
            let length = obstacle.pattern.longest(phrase(tokens, start))?;
            // The first token is the stop that was put before the text.
            Some(start.saturating_sub(1)..start + length - 1).filter(|it| counts(it.clone()))
        })?;
        let words = sentence.words(found).trim_start_matches(|c: char| !c.is_alphanumeric());
        Some(Reason::at(obstacle.cause, words, obstacle.complaint))
    })
}

/// The tokens after a stop, so that rules can see where the first sentence starts, and with
/// harmless phrases blanked; and whether there were any.
fn without_courtesies(tokens: &[Token]) -> (Vec<Token>, bool) {
    let mut kept =
        vec![Token { symbol: Symbol::STOP, alias: None, span: 0..0, pause: Pause::default() }];
    let mut courteous = false;
    let mut blank = 0;
    for (at, token) in tokens.iter().enumerate() {
        if blank == 0 {
            blank = WIDER.harmless.longest(phrase(tokens, at)).unwrap_or(0);
        }
        courteous |= blank > 0;
        let symbol = if blank > 0 { Symbol::OTHER } else { token.symbol };
        let alias = token.alias.filter(|alias| alias.symbol == Symbol::IRI);
        kept.push(Token { symbol, alias, ..token.clone() });
        blank = blank.saturating_sub(1);
    }
    (kept, courteous)
}

/// The reason for an address that cannot be used, which no other wording would mend.
pub(super) fn unusable(sentence: &Sentence, has_root: bool) -> Option<Reason> {
    let at = sentence.tokens.iter().position(|token| token.symbol == Symbol::UNUSABLE)?;
    let words = sentence.word(at);
    let complaint = match words {
        _ if words.starts_with('/') && has_root => "is not a path under the root",
        _ if words.starts_with('/') => "is a path, and no root is known; give the whole URL",
        _ if words.ends_with('=') => "needs a value, as in key=\"value\"",
        _ => "is not a usable IRI",
    };
    Some(Reason::at(Cause::Unrecognised, words, complaint))
}

/// The reason when nothing stands in the way but the token at which the rules gave up.
pub(super) fn stuck(sentence: &Sentence, at: usize) -> Reason {
    let complaint = match sentence.tokens.get(at).map(|token| token.symbol) {
        None if at == 0 => return Reason::whole(Cause::Unrecognised, "the request has no words"),
        None => {
            return Reason::at(Cause::Unrecognised, sentence.text.trim(), "is not a whole request");
        }
        Some(Symbol::QUOTED) => "has no place here; give a value as key=\"value\"",
        Some(_) => "is not understood here",
    };
    // An unknown word passes as the start of a name, so the rules give up only after it.
    let before = sentence.tokens.iter().take(at).rev();
    let start = at - before.take_while(|token| token.symbol.is_unlisted_word()).count();
    Reason::at(Cause::Unrecognised, sentence.words(start..sentence.tokens.len()), complaint)
}
