//! Strings as canonical N-Quads writes them, which Turtle reads too.

use std::fmt::Write;

/// Appends a string in quotes. It gives what `oxrdf` does, but copies whole runs at once.
pub(crate) fn push_quoted(text: &mut String, value: &str) {
    text.reserve(value.len() + 2);
    text.push('"');
    let mut rest = value;
    // 0xEF starts U+FFFE and U+FFFF.
    while let Some(at) = rest.bytes().position(|b| matches!(b, ..b' ' | b'"' | b'\\' | 0x7F | 0xEF))
    {
        let (run, after) = rest.split_at(at);
        text.push_str(run);
        let mut letters = after.chars();
        letters.next().into_iter().for_each(|letter| push_escaped(text, letter));
        rest = letters.as_str();
    }
    text.push_str(rest);
    text.push('"');
}

fn push_escaped(text: &mut String, letter: char) {
    match letter {
        '\u{8}' => text.push_str("\\b"),
        '\t' => text.push_str("\\t"),
        '\n' => text.push_str("\\n"),
        '\u{C}' => text.push_str("\\f"),
        '\r' => text.push_str("\\r"),
        '"' | '\\' => text.extend(['\\', letter]),
        // Writing to a string cannot fail.
        ..' ' | '\u{7F}' | '\u{FFFE}' | '\u{FFFF}' => {
            _ = write!(text, "\\u{:04X}", u32::from(letter))
        }
        _ => text.push(letter),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_character_is_written_as_oxrdf_writes_it() {
        let value: String = ('\0'..=char::MAX).collect();
        let mut text = String::new();
        super::push_quoted(&mut text, &value);
        assert!(text == oxrdf::LiteralRef::new_simple_literal(&value).to_string());
    }
}
