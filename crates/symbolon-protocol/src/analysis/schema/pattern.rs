//! XPath patterns, as SHACL has them, in the ECMAScript dialect of JSON Schema.

use std::iter::Peekable;
use std::str::Chars;

/// The characters that ECMAScript lets a backslash escape under the `u` flag.
const SYNTAX: &str = r"^$\.*+?()[]{}|/";
/// XPath's `\s`. ECMAScript's has many more.
const SPACES: &str = r" \t\n\r";

/// A pattern that compiles under the `u` flag and matches the same strings, if there is a plain one.
/// Classes of Unicode characters, as `\d` and `\w` are in XPath, give none: hosts differ on `\p`.
pub(super) fn ecmascript(pattern: &str) -> Option<String> {
    let mut rest = pattern.chars().peekable();
    let (mut text, mut can_repeat) = (String::new(), false);
    while let Some(character) = rest.next() {
        match character {
            '*' | '+' | '?' | '{' if !can_repeat => return None,
            '*' | '+' | '?' | '{' => {
                text.push(character);
                if character == '{' {
                    counts(&mut rest, &mut text)?;
                }
                text.extend(rest.next_if_eq(&'?'));
            }
            '(' if rest.next_if_eq(&'?').is_some() => {
                rest.next_if_eq(&':')?;
                text += "(?:";
            }
            '[' => class(&mut rest, &mut text)?,
            // ECMAScript's dot also stops at U+2028 and U+2029.
            '.' => text += r"[^\n\r]",
            ']' | '}' => text.extend(['\\', character]),
            '\\' => match rest.next()? {
                's' => text.extend(["[", SPACES, "]"]),
                'S' => text.extend(["[^", SPACES, "]"]),
                name => escape(name, &mut rest, &mut text)?,
            },
            _ => text.push(character),
        }
        can_repeat = !"*+?{(|^$".contains(character);
    }
    Some(text)
}

/// The rest of `{2}`, `{2,}` or `{2,5}`.
fn counts(rest: &mut Peekable<Chars<'_>>, text: &mut String) -> Option<()> {
    rest.peek().filter(|first| first.is_ascii_digit())?;
    text.extend(std::iter::from_fn(|| rest.next_if(|&next| next.is_ascii_digit() || next == ',')));
    text.push(rest.next_if_eq(&'}')?);
    Some(())
}

/// The rest of a class. One within another has no counterpart.
fn class(rest: &mut Peekable<Chars<'_>>, text: &mut String) -> Option<()> {
    text.push('[');
    text.extend(rest.next_if_eq(&'^'));
    rest.peek().filter(|first| **first != ']')?;
    loop {
        match (rest.next()?, rest.peek()) {
            (']', _) => break,
            ('[', _) | ('-', Some('-')) => return None,
            ('\\', Some('s')) => {
                rest.next();
                // A hyphen would make a range with one of the spaces.
                let mut ahead = rest.clone();
                if text.ends_with('-') || ahead.next() == Some('-') && ahead.next() != Some(']') {
                    return None;
                }
                *text += SPACES;
            }
            ('\\', Some('-')) => text.extend(['\\', rest.next()?]),
            ('\\', _) => escape(rest.next()?, rest, text)?,
            (member, _) => text.push(member),
        }
    }
    text.push(']');
    Some(())
}

/// An escape that stands for one character.
fn escape(name: char, rest: &mut Peekable<Chars<'_>>, text: &mut String) -> Option<()> {
    match name {
        'x' | 'u' => {
            text.extend(['\\', name]);
            for _ in 0..if name == 'x' { 2 } else { 4 } {
                text.push(rest.next_if(char::is_ascii_hexdigit)?);
            }
        }
        'n' | 'r' | 't' => text.extend(['\\', name]),
        _ if SYNTAX.contains(name) => text.extend(['\\', name]),
        _ if name == ' ' || name.is_ascii_punctuation() => text.push(name),
        _ => return None,
    }
    Some(())
}
