//! Media types and their ranges.

use symbolon_rdf::media_type::{essence, is_json};

pub(super) const JSON: &str = "application/json";
pub(super) const BYTES: &str = "application/octet-stream";

/// Whether it stands for several types, as `image/*` does.
pub(super) fn is_range(media_type: &str) -> bool {
    essence(media_type).contains('*')
}

/// Whether a declared type or range covers an actual type. All names for JSON are taken as one.
pub(super) fn covers(declared: &str, actual: &str) -> bool {
    let (declared, actual) = (essence(declared), essence(actual));
    match declared.strip_suffix('*') {
        Some("*/" | "") => true,
        Some(family) => actual.starts_with(family),
        None => declared == actual || holds_json(&declared) && holds_json(&actual),
    }
}

/// Whether it names JSON, by the standard's names or by the old `text/json`.
pub(super) fn holds_json(media_type: &str) -> bool {
    is_json(media_type) || essence(media_type) == "text/json"
}
