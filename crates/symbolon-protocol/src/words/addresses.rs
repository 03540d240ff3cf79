//! Where addresses and bare values end in running text, and what an address's form tells.

use super::spelling::{head, is_letter, is_space, key, name, until};

pub(super) const POSSESSIVES: [&str; 3] = ["'s", "’s", "'S"];

/// Schemes without `//`. Any other `word:` is a label or a prefix.
const BARE_SCHEMES: [&str; 4] = ["urn", "did", "mailto", "tag"];

/// Words that people run into an address with no space, as in `X,please`.
const COURTESIES: [&str; 7] = ["please", "pls", "plz", "thanks", "thank", "thx", "cheers"];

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

/// The address with which `text` starts, less the punctuation of the sentence.
pub(super) fn bare_address(text: &str, emphasis: Option<char>) -> &str {
    let whole = chunk(text, |separator, rest| separator != '&' && is_absolute(rest));
    let address = trimmed(whole, emphasis);
    let after = whole.get(address.len()..).unwrap_or("");
    // Without its dots, `/a/..` would name the wrong container.
    if address.ends_with('/') && until(after, |next| next != '.').len() == 2 {
        return head(whole, address.len() + 2);
    }
    let address = before_word(address).map_or(address, |address| trimmed(address, emphasis));
    POSSESSIVES.iter().find_map(|suffix| address.strip_suffix(suffix)).unwrap_or(address)
}

/// What comes before punctuation and a word that were run into an address.
fn before_word(address: &str) -> Option<&str> {
    let stem = address.trim_end_matches(|last: char| last.is_ascii_alphabetic());
    let word = address.get(stem.len()..).filter(|word| !word.is_empty())?;
    if COURTESIES.iter().any(|courtesy| courtesy.eq_ignore_ascii_case(word)) {
        return stem.strip_suffix([',', ';', '!', '?', '.']);
    }
    stem.strip_suffix([',', ';', '!']).filter(|before| is_complete(before) && !before.contains('?'))
}

pub(super) fn bare_value(text: &str, emphasis: Option<char>) -> &str {
    if is_absolute(text) {
        return bare_address(text, emphasis);
    }
    trimmed(chunk(text, |_, rest| key(rest).is_some()), emphasis)
}

/// What follows the last dot of a file's name, if it could be an extension.
pub(super) fn extension(path: &str) -> Option<&str> {
    let (_, extension) = path.rsplit('/').next()?.rsplit_once('.')?;
    let is_all =
        |case: fn(&u8) -> bool| extension.bytes().all(|it| case(&it) || it.is_ascii_digit());
    let is_plain =
        is_all(u8::is_ascii_lowercase) || (is_all(u8::is_ascii_uppercase) && extension.len() > 2);
    (is_plain && (1..=6).contains(&extension.len())).then_some(extension)
}

/// Whether an address ends as a file's, a container's or a WebID does, so that what follows it is
/// no part of it.
pub(super) fn is_complete(address: &str) -> bool {
    address.ends_with('/') || extension(address).is_some() || names_party(address)
}

/// How much an IRI looks like a person's or an agent's, and how little like a resource's.
pub(super) fn party_likeness(iri: &str) -> i8 {
    if names_party(iri) {
        2
    } else if ["://id.", "://webid."].iter().any(|host| iri.contains(host)) || iri.contains('#') {
        1
    } else {
        -i8::from(is_complete(iri))
    }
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
