//! Cutting a result down to its cap, and saying what was cut.

use serde::Serialize;
use serde_json::value::RawValue;

use super::raw::{Members, Raw, raw};
use super::server::MAX_RESULT_BYTES;

/// How far into a reply its one large member is looked for.
const DEEPEST: usize = 8;

/// What is left of a value, and what that is of the whole.
pub(super) struct Cut<T> {
    pub kept: T,
    pub extent: String,
}

/// Tells a model what is missing, and how to get a result that is whole.
pub(super) fn notice(extent: &str, cap: usize) -> String {
    format!(
        "The result is over the cap of {cap} bytes, so it is not whole: {extent}. Ask for less, \
         with a filter, a page or a narrower target. A program can set _meta.{MAX_RESULT_BYTES}."
    )
}

/// The start of a text that is longer than `room`.
pub(super) fn text(text: &str, room: usize) -> Cut<&str> {
    let kept = &text[..text.floor_char_boundary(room)];
    Cut { kept, extent: format!("the first {} of {} bytes", kept.len(), text.len()) }
}

/// As many leading items as fit.
pub(super) fn list<T: Serialize>(items: &[T], room: usize) -> Cut<&[T]> {
    let mut bytes = 1;
    let fitting = items.iter().take_while(|item| {
        bytes += raw(item).get().len() + 1;
        bytes <= room
    });
    let kept = &items[..fitting.count()];
    Cut { kept, extent: format!("the first {} of {} items", kept.len(), items.len()) }
}

/// JSON that is longer than `room`, with its one large array or string shortened. Failing that,
/// it is the start of its text.
pub(super) fn json(json: &RawValue, room: usize) -> Cut<Raw> {
    shorten(json, room, "", 0).unwrap_or_else(|| {
        let Cut { kept, extent } = text(json.get(), room);
        Cut { kept: raw(&kept), extent: format!("this is {extent} of its JSON, as text") }
    })
}

fn shorten(json: &RawValue, room: usize, pointer: &str, depth: usize) -> Option<Cut<Raw>> {
    let place = if pointer.is_empty() { "it" } else { pointer };
    let found = |kept, extent| Some(Cut { kept, extent: format!("{place} has only {extent}") });
    match json.get().bytes().next()? {
        b'[' => {
            let items: Vec<&RawValue> = serde_json::from_str(json.get()).ok()?;
            let Cut { kept, extent } = list(&items, room);
            if kept.is_empty() { None } else { found(raw(&kept), extent) }
        }
        b'"' => {
            let whole: String = serde_json::from_str(json.get()).ok()?;
            let escapes = json.get().len() - whole.len();
            let Cut { kept, extent } = text(&whole, room.saturating_sub(escapes).max(room / 2));
            found(raw(&kept), extent)
        }
        b'{' if depth < DEEPEST => {
            let mut members = Members::parse(json).ok()?;
            let (key, largest) = members.0.iter_mut().max_by_key(|(_, it)| it.get().len())?;
            let room = room.checked_sub(json.get().len() - largest.get().len())?;
            let pointer = format!("{pointer}/{}", key.replace('~', "~0").replace('/', "~1"));
            let Cut { kept, extent } = shorten(largest, room, &pointer, depth + 1)?;
            *largest = kept;
            Some(Cut { kept: raw(&members), extent })
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_large_part_is_cut_and_named() {
        for (whole, room, kept, extent) in [
            ("[1.10,2.20,3.30]", 12, "[1.10,2.20]", "it has only the first 2 of 3 items"),
            (r#"{"a/b":[10,20,30],"n":3}"#, 21, r#"{"a/b":[10,20],"n":3}"#, "/a~1b has only"),
            (r#""crème brûlée""#, 5, r#""cr""#, "the first 2 of 15 bytes"),
            (r#"{"a":1,"b":2,"c":3}"#, 6, r#""{\"a\":1""#, "6 of 19 bytes of its JSON"),
        ] {
            let cut = json(serde_json::from_str(whole).unwrap(), room);
            assert_eq!(cut.kept.get(), kept);
            assert!(cut.extent.contains(extent), "{}", cut.extent);
        }
    }
}
