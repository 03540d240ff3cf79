//! JSON as nested lists, with its strings unescaped and every digit and repeated key kept.

use json_event_parser::{JsonEvent, SliceJsonParser};
use maud::{Markup, html};

use super::text;

/// Past this, a value would be indented off the page. Its text is shown instead.
const DEEPEST: usize = 12;

/// `None` if it is not JSON, or is nested too deeply.
pub fn tree(json: &str) -> Option<Markup> {
    let mut parser = SliceJsonParser::new(json.as_bytes());
    let tree = value(parser.parse_next().ok()?, &mut parser, 0)?;
    (parser.parse_next().ok()? == JsonEvent::Eof).then(|| html! { div.json { (tree) } })
}

fn value(first: JsonEvent<'_>, parser: &mut SliceJsonParser<'_>, depth: usize) -> Option<Markup> {
    let literal = |text: &str| html! { code.literal { (text) } };
    Some(match first {
        JsonEvent::String(string) => html! { q { bdi { (text::lines(&string)) } } },
        JsonEvent::Number(number) => literal(&number),
        JsonEvent::Boolean(boolean) => literal(&boolean.to_string()),
        JsonEvent::Null => literal("null"),
        JsonEvent::StartArray if depth < DEEPEST => {
            let mut items = Vec::new();
            loop {
                match parser.parse_next().ok()? {
                    JsonEvent::EndArray if items.is_empty() => break literal("[]"),
                    JsonEvent::EndArray => {
                        break html! { ol { @for item in items { li { (item) } } } };
                    }
                    item => items.push(value(item, parser, depth + 1)?),
                }
            }
        }
        JsonEvent::StartObject if depth < DEEPEST => {
            let mut members = Vec::new();
            while let JsonEvent::ObjectKey(key) = parser.parse_next().ok()? {
                let key = text::line(&key);
                let member = value(parser.parse_next().ok()?, parser, depth + 1)?;
                members.push(html! { div { dt { (key) } dd { (member) } } });
            }
            if members.is_empty() {
                literal("{}")
            } else {
                html! { dl { @for it in members { (it) } } }
            }
        }
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_is_rounded_merged_or_left_escaped() {
        let shown = tree(r#"{"a": 9007199254740993.10, "a": ["\u003cb\u202e"]}"#).unwrap().0;
        for part in ["9007199254740993.10", "&lt;b", "U+202E"] {
            assert!(shown.contains(part), "{shown}");
        }
        assert!(["{", "1 2", &"[".repeat(100_000)].into_iter().all(|text| tree(text).is_none()));
    }
}
