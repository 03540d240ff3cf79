//! Words that may stand for a word of the rules: typing slips, and other forms of a verb.

use super::english::{ENGLISH, WIDER};
use super::marks::Mark;
use super::spelling;
use super::symbols::Symbol;
use super::tokens::{Alias, Sentence};

/// Words after which "creating" asks for what "create" does.
const BEFORE_GERUND: [&str; 8] = ["by", "with", "in", "start", "begin", "try", "me", "you"];

/// Lets each such word be taken for the one that it may stand for.
pub(super) fn mend(sentence: &mut Sentence) {
    let mut word = String::new();
    for at in 0..sentence.tokens.len() {
        let follows_lead = BEFORE_GERUND.contains(&word.as_str());
        spelling::fold(sentence.word(at), &mut word);
        let token = &mut sentence.tokens[at];
        if token.alias.is_some() || !token.symbol.is_word() {
            continue;
        }
        let other_form = match word.strip_suffix('s') {
            // Manuals say "Lists the files in X".
            Some(stem) if at == 0 => ENGLISH.lexicon.get(stem),
            _ => follows_lead.then(|| spelling::stem(&word, &ENGLISH.lexicon)).flatten(),
        };
        let meant = other_form.or_else(|| token.symbol.is_unlisted_word().then(|| slip(&word))?);
        token.alias = meant.map(|symbol| Alias { symbol, mark: Mark::Mended });
    }
}

/// The only mendable word that is one slip away.
fn slip(word: &str) -> Option<Symbol> {
    let mut near = WIDER.mendable.iter().filter(|(meant, _)| is_slip(word, meant));
    let (_, symbol) = near.next()?;
    near.next().is_none().then_some(*symbol)
}

/// One wrong letter in a short word mostly makes another word, and a last "d" makes a report.
fn is_slip(word: &str, meant: &str) -> bool {
    let letters = |text: &str| {
        let mut letters = text.as_bytes().to_vec();
        letters.sort_unstable();
        letters
    };
    word.len() >= 3
        && word.len().abs_diff(meant.len()) <= 1
        && word.strip_suffix('d').is_none_or(|stem| stem != meant || stem.ends_with('d'))
        && strsim::osa_distance(word, meant) == 1
        && (letters(word) == letters(meant)
            || (word.bytes().next() == meant.bytes().next()
                && (meant.len() > 5 || word.len() != meant.len())))
}
