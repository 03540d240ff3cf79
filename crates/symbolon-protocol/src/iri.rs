//! IRIs from text that people and other programs wrote.

use std::fmt::Write;

use symbolon_rdf::oxrdf::NamedNode;

/// Text that is not an absolute IRI.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{text:?} is not an absolute IRI: {cause}")]
pub struct InvalidIri {
    text: String,
    cause: String,
}

/// Reads an absolute IRI, percent-encoding the characters that RDF forbids in one. Nothing is
/// normalised, so the result names what the text names.
///
/// ```
/// use symbolon_protocol::iri;
///
/// assert_eq!(iri("https://alice.pod/my notes")?.as_str(), "https://alice.pod/my%20notes");
/// assert!(iri("../secret").is_err());
/// # Ok::<(), symbolon_protocol::InvalidIri>(())
/// ```
pub fn iri(text: &str) -> Result<NamedNode, InvalidIri> {
    let invalid = |cause: String| InvalidIri { text: text.to_owned(), cause };
    if text.starts_with(is_blank) || text.ends_with(is_blank) {
        return Err(invalid("it starts or ends with a space or a control character".to_owned()));
    }
    NamedNode::new(escape(text)).map_err(|error| invalid(error.to_string()))
}

fn is_blank(character: char) -> bool {
    character <= ' '
}

fn is_forbidden(character: char) -> bool {
    is_blank(character) || matches!(character, '<' | '>' | '"' | '{' | '}' | '|' | '^' | '`' | '\\')
}

fn escape(text: &str) -> String {
    if !text.bytes().any(|byte| is_forbidden(byte.into())) {
        return text.to_owned();
    }
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        if is_forbidden(character) {
            // Writing to a string cannot fail.
            let _ = write!(escaped, "%{:02X}", u32::from(character));
        } else {
            escaped.push(character);
        }
    }
    escaped
}
