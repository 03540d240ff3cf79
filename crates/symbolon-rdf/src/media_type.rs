//! Media types, as peers and servers write them.

/// A media type in lower case and without its parameters.
///
/// ```
/// use symbolon_rdf::media_type::essence;
///
/// assert_eq!(essence("Text/Turtle ;\tcharset=utf-8"), "text/turtle");
/// assert_eq!(essence("application/ld+json; profile=https://example.org/"), "application/ld+json");
/// ```
pub fn essence(media_type: &str) -> String {
    // The `mime` crate refuses both examples, although HTTP allows the first.
    media_type.split(';').next().unwrap_or_default().trim().to_ascii_lowercase()
}

/// Whether a media type is JSON's own, or has the suffix `+json`.
///
/// ```
/// use symbolon_rdf::media_type::is_json;
///
/// assert!(is_json("application/JSON; charset=utf-8") && is_json("application/problem+json"));
/// assert!(!is_json("application/x-ndjson"));
/// ```
pub fn is_json(media_type: &str) -> bool {
    let essence = essence(media_type);
    essence == "application/json" || essence.ends_with("+json")
}
