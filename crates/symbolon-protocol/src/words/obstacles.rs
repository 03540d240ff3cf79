//! Explains a request that the rules did not accept.
//!
//! Nothing here keeps a request from being carried out: the rules have already declined it. This
//! only chooses the reason, and with it whether a translator may be asked.

use super::english::ENGLISH;
use super::symbols::Symbol;
use super::tokens::{Sentence, Token};
use super::{Cause, Reason};

/// The most tokens that are tried from each start, which keeps the search linear.
const PHRASE_TOKENS: usize = 16;

fn phrase(tokens: &[Token], start: usize) -> &[Token] {
    tokens.get(start..tokens.len().min(start + PHRASE_TOKENS)).unwrap_or_default()
}

/// Words that an intent could not carry, if the sentence holds any.
pub(super) fn find(sentence: &Sentence) -> Option<Reason> {
    let (tokens, courteous) = without_courtesies(&sentence.tokens);
    for obstacle in &ENGLISH.obstacles {
        for start in 0..tokens.len() {
            if let Some(length) = obstacle.pattern.longest(phrase(&tokens, start)) {
                // The first token is the stop that was put before the text.
                let words = sentence.words(start.saturating_sub(1)..start + length - 1);
                let words = words.trim_start_matches(|c: char| !c.is_alphanumeric());
                return Some(Reason::at(obstacle.cause, words, obstacle.complaint));
            }
        }
    }
    let asks = !courteous && tokens.iter().any(|token| token.symbol == Symbol::QUESTION_MARK);
    asks.then(|| {
        Reason::at(Cause::Question, "?", "asks a question; to have something done, say so")
    })
}

/// The tokens after a stop, so that rules can see where the first sentence starts, and with
/// harmless phrases blanked; and whether there were any.
fn without_courtesies(tokens: &[Token]) -> (Vec<Token>, bool) {
    let mut kept = vec![Token { symbol: Symbol::STOP, span: 0..0, after_pause: false }];
    let mut courteous = false;
    let mut blank = 0;
    for (at, token) in tokens.iter().enumerate() {
        if blank == 0 {
            blank = ENGLISH.harmless.longest(phrase(tokens, at)).unwrap_or(0);
        }
        courteous |= blank > 0;
        let symbol = if blank > 0 { Symbol::OTHER } else { token.symbol };
        kept.push(Token { symbol, ..token.clone() });
        blank = blank.saturating_sub(1);
    }
    (kept, courteous)
}

/// The reason when nothing stands in the way but the token at which the rules gave up.
pub(super) fn stuck(sentence: &Sentence, at: usize) -> Reason {
    let complaint = match sentence.tokens.get(at).map(|token| token.symbol) {
        None if at == 0 => return Reason::whole(Cause::Unrecognised, "the request has no words"),
        None => {
            return Reason::at(Cause::Unrecognised, sentence.text.trim(), "is not a whole request");
        }
        Some(Symbol::QUOTED) => "has no place here; give a value as key=\"value\"",
        Some(Symbol::STRAY) if sentence.words(at..at + 1).contains(':') => "is not a usable IRI",
        Some(_) => "is not understood here, and no word is ever skipped",
    };
    // An unknown word passes as the start of a name, so the rules give up only after it.
    let before = sentence.tokens.iter().take(at).rev();
    let start = at - before.take_while(|token| token.symbol.is_unlisted_word()).count();
    Reason::at(Cause::Unrecognised, sentence.words(start..sentence.tokens.len()), complaint)
}
