//! Where words, values and addresses end in running text, and what their form tells.

use super::symbols::{Lexicon, Symbol};

pub(super) const POSSESSIVES: [&str; 3] = ["'s", "’s", "'S"];

/// Schemes without `//`. Any other `word:` is a label or a prefix.
const BARE_SCHEMES: [&str; 4] = ["urn", "did", "mailto", "tag"];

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
fn is_letter(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '\u{300}'..='\u{36F}')
}

fn head(text: &str, length: usize) -> &str {
    text.get(..length).unwrap_or(text)
}

fn until(text: &str, is_end: impl Fn(char) -> bool) -> &str {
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

/// Whether `text` starts as an absolute IRI does.
pub(super) fn is_absolute(text: &str) -> bool {
    let scheme = name(text);
    let Some(rest) = text.get(scheme.len()..).and_then(|rest| rest.strip_prefix(':')) else {
        return false;
    };
    match rest.strip_prefix("//") {
        Some(authority) => !scheme.contains('.') && authority.starts_with(|c| !is_space(c)),
        None => {
            rest.starts_with(char::is_alphanumeric)
                && BARE_SCHEMES.iter().any(|known| known.eq_ignore_ascii_case(scheme))
        }
    }
}

/// Whether an address holds an invisible character, or ends in a sign that may not be its own.
pub(super) fn is_doubtful(address: &str) -> bool {
    let is_invisible = |character| matches!(character, '\u{AD}' | '\u{200B}'..='\u{200F}' | '\u{202A}'..='\u{202E}' | '\u{2060}'..='\u{2069}');
    !address.is_ascii()
        && (address.contains(is_invisible)
            || address.ends_with(|last: char| !last.is_ascii() && !is_letter(last)))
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

pub(super) fn unescape(quoted: &str) -> String {
    quoted.replace("\\\"", "\"")
}

/// The characters up to a space or a delimiter, and up to a separator that `starts_next` follows.
fn chunk(text: &str, starts_next: impl Fn(char, &str) -> bool) -> &str {
    for (at, character) in text.char_indices() {
        let ends = match character {
            'a'..='z' | '/' | '.' => false,
            ',' | ';' | '&' => starts_next(character, text.get(at + 1..).unwrap_or("")),
            '<' | '>' | '"' | '`' | '“' | '”' | '‘' | '«' | '»' | '—' | '…' => true,
            ']' => text.get(at..).is_some_and(|rest| rest.starts_with("](")),
            '。' | '，' | '？' => true,
            _ => is_space(character),
        };
        if ends {
            return head(text, at);
        }
    }
    text
}

/// Drops the punctuation of the sentence, and brackets that were opened before `text`.
fn trimmed(mut text: &str, emphasis: Option<char>) -> &str {
    let count = |bracket| text.bytes().filter(|&byte| byte == bracket).count();
    let opens_square = count(b'[') > 0;
    let mut spare_brackets = count(b')').saturating_sub(count(b'('));
    loop {
        let mut characters = text.chars();
        match characters.next_back() {
            Some('.' | ',' | ';' | ':' | '!' | '?' | '\'' | '’') => {}
            Some(']') if !opens_square => {}
            Some(mark) if emphasis == Some(mark) => {}
            Some(')') if spare_brackets > 0 => spare_brackets -= 1,
            _ => return text,
        }
        text = characters.as_str();
    }
}

pub(super) fn bare_address(text: &str, emphasis: Option<char>) -> &str {
    let whole = chunk(text, |separator, rest| separator != '&' && is_absolute(rest));
    let address = trimmed(whole, emphasis);
    let after = whole.get(address.len()..).unwrap_or("");
    // Without its dots, `/a/..` would name the wrong container.
    if address.ends_with('/') && until(after, |next| next != '.').len() == 2 {
        return head(whole, address.len() + 2);
    }
    POSSESSIVES.iter().find_map(|suffix| address.strip_suffix(suffix)).unwrap_or(address)
}

pub(super) fn bare_value(text: &str, emphasis: Option<char>) -> &str {
    if is_absolute(text) {
        return bare_address(text, emphasis);
    }
    let starts_parameter = |_, rest: &str| rest.as_bytes().get(name(rest).len()) == Some(&b'=');
    trimmed(chunk(text, starts_parameter), emphasis)
}

/// Whether an IRI has the usual form of a WebID or another name for a person or an agent.
pub(super) fn names_party(iri: &str) -> bool {
    const NAMES: [&str; 9] = ["me", "i", "id", "webid", "agent", "self", "moi", "bot", "app"];
    let is_usual = |name: &str| NAMES.iter().any(|usual| usual.eq_ignore_ascii_case(name));
    match iri.split_once('#') {
        Some((document, fragment)) => {
            is_usual(fragment) || document.ends_with("/card") || document.ends_with("/profile")
        }
        None => {
            ["did:", "mailto:"].iter().any(|scheme| iri.starts_with(scheme))
                || ["/me", "/webid"].iter().any(|name| iri.ends_with(name))
        }
    }
}

/// Whether an IRI names a container: its path ends with a slash, or is empty.
pub(super) fn names_container(iri: &str) -> bool {
    let path = until(iri, |character| matches!(character, '?' | '#'));
    path.ends_with('/') || path.split_once("://").is_some_and(|(_, rest)| !rest.contains('/'))
}

/// Whether an IRI names an image file.
pub(super) fn names_picture(iri: &str) -> bool {
    const EXTENSIONS: [&str; 14] = [
        "avif", "bmp", "dng", "gif", "heic", "heif", "ico", "jpeg", "jpg", "png", "svg", "tif",
        "tiff", "webp",
    ];
    let path = until(iri, |character| matches!(character, '?' | '#'));
    let extension = path.rsplit('.').next().unwrap_or_default();
    EXTENSIONS.iter().any(|known| known.eq_ignore_ascii_case(extension))
}
