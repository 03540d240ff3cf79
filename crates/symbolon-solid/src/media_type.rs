//! What a name says of content that does not say its own type.

use symbolon_rdf::Syntax;

/// The extensions that leave no doubt. The `mime_guess` crate takes `.ts` for video and `.org` for
/// a Lotus file, so text could not be stored there, and it has other types for `.xml` and `.vcf`.
const TYPES_BY_EXTENSION: &[(&str, &str)] = &[
    ("css", "text/css"),
    ("csv", "text/csv"),
    ("gif", "image/gif"),
    ("htm", "text/html"),
    ("html", "text/html"),
    ("ics", "text/calendar"),
    ("jpeg", "image/jpeg"),
    ("jpg", "image/jpeg"),
    ("js", "text/javascript"),
    ("json", "application/json"),
    ("jsonld", Syntax::JsonLd.media_type()),
    ("md", "text/markdown"),
    ("mp3", "audio/mpeg"),
    ("mp4", "video/mp4"),
    ("nq", Syntax::NQuads.media_type()),
    ("nt", Syntax::NTriples.media_type()),
    ("pdf", "application/pdf"),
    ("png", "image/png"),
    ("rdf", Syntax::RdfXml.media_type()),
    ("svg", "image/svg+xml"),
    ("trig", Syntax::TriG.media_type()),
    ("ttl", Syntax::Turtle.media_type()),
    ("txt", "text/plain"),
    ("vcf", "text/vcard"),
    ("webp", "image/webp"),
    ("xml", "application/xml"),
    ("zip", "application/zip"),
];

/// The media type that a file name or a resource's URL implies by its extension, in any case.
///
/// ```
/// use symbolon_solid::media_type_by_name;
///
/// assert_eq!(media_type_by_name("https://alice.pod/notes/Today.MD"), Some("text/markdown"));
/// assert_eq!(media_type_by_name("https://alice.pod/v1.json/card"), None);
/// assert_eq!(media_type_by_name("https://alice.pod/todo.org"), None);
/// ```
pub fn media_type_by_name(name: &str) -> Option<&'static str> {
    let (_, extension) = name.rsplit_once('.')?;
    let known = TYPES_BY_EXTENSION.iter().find(|(known, _)| known.eq_ignore_ascii_case(extension));
    known.map(|(_, media_type)| *media_type)
}
