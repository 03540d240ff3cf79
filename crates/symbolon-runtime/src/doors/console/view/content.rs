//! The bytes of a request, a reply or an attachment.

use std::borrow::Cow;

use maud::{Markup, html};
use symbolon_rdf::media_type::{essence, is_json};

use super::{count, json, text};

/// Some fifty pages. An attachment can be a hundred times that.
const MOST_BYTES: usize = 128 * 1024;

/// Shows the start of what is long, and says so.
pub fn content(bytes: &[u8], media_type: &str) -> Markup {
    let Some(whole) = as_text(bytes, media_type) else {
        return html! { p.muted { (count(bytes.len(), "byte")) " that are not text." } };
    };
    let (start, rest) = whole.split_at(whole.floor_char_boundary(MOST_BYTES));
    html! {
        (all_of(start, media_type))
        @if !rest.is_empty() {
            p.notice.warn { "Too long to show in full: " (count(rest.len(), "more byte")) "." }
        }
    }
}

/// Shows a text of any length.
pub fn all_of(text: &str, media_type: &str) -> Markup {
    let tree = is_json(media_type).then(|| json::tree(text)).flatten();
    // A parser drops a line end that comes right after `<pre>`.
    tree.unwrap_or_else(|| html! { pre { code { (text::lines(text)) } } })
}

/// Text may have been saved as UTF-16, and binary content may happen to be valid UTF-8.
pub fn as_text<'a>(bytes: &'a [u8], media_type: &str) -> Option<Cow<'a, str>> {
    match essence(media_type).starts_with("text/") {
        true => symbolon_rdf::text::decode(bytes).ok(),
        false => str::from_utf8(bytes).ok().filter(|text| !text.contains('\0')).map(Cow::from),
    }
}
