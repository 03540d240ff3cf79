//! Where words, keys and quotations end in running text, and what their form tells.

use super::symbols::{Lexicon, Symbol};

/// How far a full-width letter lies from its ASCII twin.
const FULL_WIDTH_OFFSET: u32 = 'Ａ' as u32 - 'A' as u32;

/// Pictures that forbid, doubt or delay, and so are more than decoration.
const MEANINGFUL_PICTURES: &str = "❌❎✖✗✘🚫⛔🛑🙅👎✋❓❔🤔🤷🤡🙃😜⏰⏳⌛🔜";

pub(super) fn is_space(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\u{200B}' | '\u{2060}' | '\u{FEFF}')
}

pub(super) fn is_decoration(character: char) -> bool {
    let is_picture = matches!(
        character,
        '\u{2600}'..='\u{27BF}' | '\u{2B50}' | '\u{1F300}'..='\u{1FAFF}' | '\u{FE0F}' | '\u{200D}'
    );
    is_picture && !MEANINGFUL_PICTURES.contains(character)
}

pub(super) fn closing_quote(opening: char) -> Option<char> {
    Some(match opening {
        '"' | '\'' | '`' => opening,
        '<' => '>',
        '“' => '”',
        '„' => '“',
        '‘' => '’',
        '«' => '»',
        _ => return None,
    })
}

/// A letter, a digit or a combining accent.
pub(super) fn is_letter(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '\u{300}'..='\u{36F}')
}

pub(super) fn head(text: &str, length: usize) -> &str {
    text.get(..length).unwrap_or(text)
}

pub(super) fn until(text: &str, is_end: impl Fn(char) -> bool) -> &str {
    head(text, text.find(is_end).unwrap_or(text.len()))
}

/// Letters and digits, with the joiners that stand between them.
fn joined(text: &str, is_joiner: impl Fn(char) -> bool) -> &str {
    let mut end = 0;
    for (at, character) in text.char_indices() {
        if is_letter(character) {
            end = at + character.len_utf8();
        } else if at != end || !is_joiner(character) {
            break;
        }
    }
    head(text, end)
}

pub(super) fn word(text: &str) -> &str {
    joined(text, |joiner| matches!(joiner, '\'' | '’'))
}

/// What could be a scheme, a prefix, a parameter's key or a file's name.
pub(super) fn name(text: &str) -> &str {
    joined(text, |joiner| matches!(joiner, '-' | '_' | '.'))
}

pub(super) fn is_file_name(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, extension)| {
        extension.len() <= 6 && extension.bytes().all(|byte| byte.is_ascii_lowercase())
    })
}

pub(super) fn fold(word: &str, folded: &mut String) {
    folded.clear();
    let plain = |character| match character {
        '’' => '\'',
        'Ａ'..='ｚ' => {
            char::from_u32(u32::from(character) - FULL_WIDTH_OFFSET).unwrap_or(character)
        }
        _ => character,
    };
    folded.extend(word.chars().map(|character| plain(character).to_ascii_lowercase()));
}

/// The listed verb of which `word` is the -ing form.
pub(super) fn stem(word: &str, lexicon: &Lexicon) -> Option<Symbol> {
    let stem = word.strip_suffix("ing").filter(|stem| stem.len() > 1 && stem.is_ascii())?;
    let (shorter, last) = stem.split_at_checked(stem.len() - 1)?;
    let undoubled = || shorter.ends_with(last).then(|| lexicon.get(shorter)).flatten();
    lexicon.get(&format!("{stem}e")).or_else(|| lexicon.get(stem)).or_else(undoubled)
}

/// The class of a word that the lexicon lacks.
pub(super) fn form(word: &str, folded: &str) -> Symbol {
    if word.starts_with(char::is_numeric) {
        Symbol::NUMBER
    } else if folded.ends_with("'s") {
        Symbol::OWNER
    } else if folded.ends_with("n't") {
        Symbol::STRAY
    } else if word.starts_with(char::is_uppercase) && word.ends_with(char::is_lowercase) {
        Symbol::NAME
    } else if folded.ends_with("ly") {
        Symbol::ADVERB
    } else if folded.ends_with("est") && folded.len() > 5 {
        Symbol::SUPERLATIVE
    } else if folded.ends_with("ed") && folded.len() > 4 {
        Symbol::PARTICIPLE
    } else if folded.ends_with("ing") && folded.len() > 5 {
        Symbol::GERUND
    } else {
        Symbol::OTHER
    }
}

/// What stands between two marks, and the length with them. A mark inside a word, or after a
/// backslash, does not close.
pub(super) fn quoted(text: &str, opening: char, closing: char) -> Option<(&str, usize)> {
    let inside = text.strip_prefix(opening)?;
    let mut characters = inside.char_indices().peekable();
    while let Some((at, character)) = characters.next() {
        let in_word = characters.peek().is_some_and(|(_, next)| next.is_alphanumeric());
        if character == '\\' && closing == '"' {
            characters.next();
        } else if character == closing && !(in_word && matches!(closing, '\'' | '’')) {
            return Some((head(inside, at), opening.len_utf8() + at + closing.len_utf8()));
        }
    }
    None
}

/// The value of a whole quotation, marks and all. Only straight double marks have an escape.
pub(super) fn unquote(quotation: &str) -> String {
    if let Some((inside, _)) = fenced(quotation) {
        return inside.to_owned();
    }
    let mut inside = quotation.chars();
    let opening = inside.next();
    inside.next_back();
    let inside = inside.as_str();
    if opening == Some('"') { inside.replace("\\\"", "\"") } else { inside.to_owned() }
}

/// The lines of the Markdown code block with which `text` starts, and the length of it all.
pub(super) fn fenced(text: &str) -> Option<(&str, usize)> {
    const FENCE: &str = "```";
    let (block, _) = text.strip_prefix(FENCE)?.split_once(FENCE)?;
    let is_language = |line: &str| line.trim_end().chars().all(char::is_alphanumeric);
    let inside = match block.split_once('\n') {
        Some((first, lines)) if is_language(first) => {
            let lines = lines.strip_suffix('\n').unwrap_or(lines);
            lines.strip_suffix('\r').unwrap_or(lines)
        }
        _ => block,
    };
    Some((inside, block.len() + 2 * FENCE.len()))
}

/// The key of the `key=value` with which `text` starts, signs and all: `@type`, `dc:title`, `a[0]`.
pub(super) fn key(text: &str) -> Option<&str> {
    let is_sign = |next| matches!(next, '_' | '-' | '.' | ':' | '@' | '$' | '#' | '[' | ']');
    let key = until(text, |next| !is_letter(next) && !is_sign(next));
    let after = text.get(key.len()..)?;
    let is_key = after.trim_start_matches(' ').starts_with('=') && key.contains(is_letter);
    (is_key && !key.starts_with('[')).then_some(key)
}

/// A number with the signs between its digits and the letters after them: `1,000.5`, `07:45`, `3rd`.
pub(super) fn number(text: &str) -> &str {
    let is_digit = |at| text.as_bytes().get(at).is_some_and(u8::is_ascii_digit);
    let is_sign = |at| text.as_bytes().get(at).is_some_and(|byte| b".,:".contains(byte));
    let mut end = 0;
    while is_digit(end) || (end > 0 && is_sign(end) && is_digit(end + 1)) {
        end += 1;
    }
    head(text, end + until(text.get(end..).unwrap_or(""), |next| !is_letter(next)).len())
}
