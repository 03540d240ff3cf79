//! Other people's text. It stays text, and nothing in it is hidden from whoever decides on it.

use std::borrow::Cow;
use std::sync::LazyLock;

use maud::{Markup, html};
use regex::Regex;

/// Runs of what has no glyph, passes for a plain space, or changes the direction of text.
static INVISIBLE: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r"[[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\x{2800}\x{FFFC}]--[ \t\n]]+").ok()
});

/// Text within a line. It cannot reorder the words around it, or start a line of its own.
pub fn line(text: &str) -> Markup {
    html! {
        bdi {
            @for piece in text.split_inclusive(['\n', '\t']) {
                @let (words, end) = piece.split_at(piece.trim_end_matches(['\n', '\t']).len());
                (lines(words))
                @if !end.is_empty() { (code_points(end)) }
            }
        }
    }
}

/// Text with its line ends and tabs, for an element that keeps them.
pub fn lines(text: &str) -> Markup {
    html! {
        @for (visible, invisible) in runs(text) {
            (visible)
            @if !invisible.is_empty() { (code_points(invisible)) }
        }
    }
}

/// Text for where there can be no markup, cut to so many characters.
pub fn plain(text: &str, most: usize) -> String {
    let mut plain = String::new();
    for (visible, invisible) in runs(&shortened(text, most)) {
        plain.push_str(visible);
        plain.extend(invisible.chars().map(|it| format!("[{}]", code_point(it))));
    }
    shortened(&plain, most).into_owned()
}

/// At most so many characters, the last of which is then an ellipsis.
pub fn shortened(text: &str, most: usize) -> Cow<'_, str> {
    match text.chars().nth(most) {
        Some(_) => text.chars().take(most.saturating_sub(1)).chain(['…']).collect(),
        None => text.into(),
    }
}

/// Whether an invisible character is named anywhere in this. Text cannot hold the tag unescaped.
pub fn shows_invisible(markup: &Markup) -> bool {
    markup.0.contains(r#"<mark class="invisible""#)
}

/// The text as pairs of what is visible and what then is not.
fn runs(mut text: &str) -> impl Iterator<Item = (&str, &str)> {
    std::iter::from_fn(move || {
        let rest = Some(text).filter(|rest| !rest.is_empty())?;
        let found = INVISIBLE.as_ref().and_then(|pattern| pattern.find(rest));
        let run = found.map_or(rest.len()..rest.len(), |found| found.range());
        text = &rest[run.end..];
        Some((&rest[..run.start], &rest[run]))
    })
}

fn code_points(run: &str) -> Markup {
    html! {
        mark.invisible dir="ltr" {
            @for (index, character) in run.chars().enumerate() {
                @if index > 0 { " " }
                (code_point(character))
            }
        }
    }
}

fn code_point(character: char) -> String {
    format!("U+{:04X}", u32::from(character))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_of_invisible_character_is_named() {
        let hidden = "\0\r\u{1B}\u{85}\u{A0}\u{AD}\u{34F}\u{61C}\u{115F}\u{200B}\u{200F}\u{2028}\
            \u{202E}\u{2060}\u{2066}\u{2800}\u{3164}\u{E000}\u{FE0F}\u{FEFF}\u{E0041}\u{10FFFF}";
        for character in hidden.chars() {
            let (text, name) = (format!("a{character}b"), code_point(character));
            let shown = format!(r#"a<mark class="invisible" dir="ltr">{name}</mark>b"#);
            assert_eq!(lines(&text).into_string(), shown);
            assert!(shows_invisible(&lines(&text)) && !shows_invisible(&lines(&shown)));
            assert_eq!(plain(&text, 20), format!("a[{name}]b"));
        }
    }

    #[test]
    fn other_text_is_only_escaped() {
        assert_eq!(lines("<b>é שלום 茶\n\t&").into_string(), "&lt;b&gt;é שלום 茶\n\t&amp;");
        assert!(line("a\nb").into_string().contains("U+000A"));
        assert_eq!([shortened("éééé", 4), shortened("ééééé", 4)], ["éééé", "ééé…"]);
    }
}
