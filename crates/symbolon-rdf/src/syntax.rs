//! The six syntaxes, and telling them apart.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use oxttl::{NQuadsParser, NTriplesParser, TriGParser, TurtleParser};

use crate::text;

/// How much of a file is looked at to guess its syntax.
const SAMPLE_BYTES: usize = 8192;

/// A way to write RDF down.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Syntax {
    /// Turtle.
    Turtle,
    /// N-Triples.
    NTriples,
    /// N-Quads.
    NQuads,
    /// TriG.
    TriG,
    /// JSON-LD.
    JsonLd,
    /// RDF/XML.
    RdfXml,
}

impl Syntax {
    /// Every syntax.
    pub const ALL: &[Self] =
        &[Self::Turtle, Self::NTriples, Self::NQuads, Self::TriG, Self::JsonLd, Self::RdfXml];

    /// The registered media type.
    pub const fn media_type(self) -> &'static str {
        match self {
            Self::Turtle => "text/turtle",
            Self::NTriples => "application/n-triples",
            Self::NQuads => "application/n-quads",
            Self::TriG => "application/trig",
            Self::JsonLd => "application/ld+json",
            Self::RdfXml => "application/rdf+xml",
        }
    }

    /// The syntax of a `Content-Type`, whatever its case and parameters.
    pub fn from_media_type(content_type: &str) -> Option<Self> {
        let essence = crate::media_type::essence(content_type);
        Self::ALL.iter().copied().find(|syntax| essence == syntax.media_type())
    }

    /// The syntax that a file's extension suggests, in any case.
    pub fn from_path(path: &Path) -> Option<Self> {
        path.extension()?.to_str()?.parse().ok()
    }

    /// The syntax of a file: what its extension says, unless its content says otherwise.
    ///
    /// ```
    /// use symbolon_rdf::Syntax;
    ///
    /// assert_eq!(Syntax::detect(Some("A.TTL".as_ref()), b""), Syntax::Turtle);
    /// assert_eq!(Syntax::detect(Some("a.ttl".as_ref()), br#"{"@id": "urn:a"}"#), Syntax::JsonLd);
    /// ```
    pub fn detect(path: Option<&Path>, content: &[u8]) -> Self {
        let named = path.and_then(Self::from_path);
        let start = leading_text(content);
        let start = start.trim_start();
        match named {
            _ if looks_like_xml(start) => Self::RdfXml,
            _ if looks_like_json(start) => Self::JsonLd,
            Some(syntax) if start.is_empty() => syntax,
            Some(Self::JsonLd) if start.starts_with(['{', '[']) => Self::JsonLd,
            _ => Self::of_statements(start, named, content.len() <= SAMPLE_BYTES),
        }
    }

    /// Tells Turtle and its relatives apart by which reads furthest.
    fn of_statements(start: &str, named: Option<Self>, is_whole: bool) -> Self {
        // Any base will do: only the grammar is in question.
        let base = "http://base.invalid/";
        let turtle = TurtleParser::new().lenient().with_base_iri(base).unwrap_or_default();
        let trig = TriGParser::new().lenient().with_base_iri(base).unwrap_or_default();
        let end = if is_whole { u64::MAX } else { start.rfind('\n').unwrap_or(0) as u64 };
        let reach = |syntax| {
            let fault = match syntax {
                Self::NTriples => {
                    NTriplesParser::new().lenient().for_slice(start).find_map(Result::err)
                }
                Self::NQuads => {
                    NQuadsParser::new().lenient().for_slice(start).find_map(Result::err)
                }
                Self::TriG => trig.clone().for_slice(start).find_map(Result::err),
                _ => turtle.clone().for_slice(start).find_map(Result::err),
            };
            fault.map_or(end, |fault| fault.location().start.offset.min(end))
        };
        // The last wins a tie. Where more follows, that is one that allows named graphs.
        let candidates = match is_whole {
            true => [Self::NTriples, Self::NQuads, Self::TriG, Self::Turtle],
            false if start.contains("> .") => {
                [Self::NTriples, Self::Turtle, Self::TriG, Self::NQuads]
            }
            false => [Self::NTriples, Self::Turtle, Self::NQuads, Self::TriG],
        };
        let rank = |&syntax: &Self| (reach(syntax), named == Some(syntax));
        candidates.into_iter().max_by_key(rank).unwrap_or(Self::Turtle)
    }
}

/// The first few thousand characters, near enough for a guess.
fn leading_text(content: &[u8]) -> String {
    let start = content.get(..SAMPLE_BYTES).unwrap_or(content);
    // A cut may fall inside a character.
    let cuts = (0..4).filter_map(|cut| start.get(..start.len().saturating_sub(cut)));
    let decoded = cuts.filter_map(|bytes| text::decode(bytes).ok()).next();
    decoded.unwrap_or_else(|| String::from_utf8_lossy(start)).into_owned()
}

fn looks_like_xml(start: &str) -> bool {
    let Some(tag) = start.strip_prefix('<').and_then(|rest| rest.split('>').next()) else {
        return false;
    };
    // An IRI holds no space, and an RDF/XML root needs one before its namespaces.
    tag.starts_with("!--")
        || tag.contains(char::is_whitespace)
            && (tag.starts_with(['?', '!']) || tag.contains("xmlns"))
}

fn looks_like_json(start: &str) -> bool {
    let inner = start.trim_start_matches(|c: char| c == '[' || c.is_whitespace());
    match inner.strip_prefix('{').map(str::trim_start) {
        Some(members) => members.starts_with('"') || members.trim_end() == "}",
        None => start.starts_with('[') && inner.trim_end() == "]",
    }
}

impl fmt::Display for Syntax {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Turtle => "Turtle",
            Self::NTriples => "N-Triples",
            Self::NQuads => "N-Quads",
            Self::TriG => "TriG",
            Self::JsonLd => "JSON-LD",
            Self::RdfXml => "RDF/XML",
        })
    }
}

/// A name that is not that of a [`Syntax`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("the RDF syntaxes are turtle, ntriples, nquads, trig, jsonld and rdfxml")]
#[non_exhaustive]
pub struct UnknownSyntax;

impl FromStr for Syntax {
    type Err = UnknownSyntax;

    /// Reads a name, an extension or a media type, in any case.
    fn from_str(name: &str) -> Result<Self, UnknownSyntax> {
        match name.to_ascii_lowercase().replace(['-', '/'], "").as_str() {
            "turtle" | "ttl" => Ok(Self::Turtle),
            "ntriples" | "nt" => Ok(Self::NTriples),
            "nquads" | "nq" => Ok(Self::NQuads),
            "trig" => Ok(Self::TriG),
            "jsonld" | "json" => Ok(Self::JsonLd),
            "rdfxml" | "rdf" | "xml" | "owl" => Ok(Self::RdfXml),
            _ => Self::from_media_type(name).ok_or(UnknownSyntax),
        }
    }
}
