//! JSON-LD, with nothing dropped unnoticed.

mod contexts;
mod survey;
mod tree;

use std::collections::BTreeMap;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use oxiri::IriRef;
use oxjsonld::{JsonLdParser, JsonLdRemoteDocument, SliceJsonLdParser};
use oxrdf::{GraphName, Literal, NamedOrBlankNode, Quad, Term};

use super::error::excerpt;
use super::{ReadError, ReadErrorKind, Reader, Sink, Strictness};
use crate::vocab::rdf;
use crate::{Syntax, stack};
use tree::Json;

const UNMAPPED: &str = "is a key that the context maps to no IRI";

const KEYWORDS: [&str; 23] = [
    "@base",
    "@container",
    "@context",
    "@direction",
    "@graph",
    "@id",
    "@import",
    "@included",
    "@index",
    "@json",
    "@language",
    "@list",
    "@nest",
    "@none",
    "@prefix",
    "@propagate",
    "@protected",
    "@reverse",
    "@set",
    "@type",
    "@value",
    "@version",
    "@vocab",
];

pub(super) fn parse(text: &str, sink: &mut Sink<'_>) -> Result<(), ReadError> {
    let json = Json::parse(text, &sink.reader.limits)?;
    if let Some(key) = json.repeated_key() {
        let cause = format_args!("the key {} is given twice in one object", quoted(key));
        return Err(ReadError::syntax(Syntax::JsonLd, cause).at(text, span_of(key, text)));
    }
    if !matches!(json, Json::Object(_) | Json::Array(_)) {
        return Err(ReadError::syntax(Syntax::JsonLd, "a document is an object or an array"));
    }
    let depth = survey::survey(&json, text, sink)?;
    drop(json);
    // The survey refuses what is known to trip the parser's assertions; this catches any other.
    let outcome = stack::with_room(depth, || catch_unwind(AssertUnwindSafe(|| read(text, sink))))?;
    outcome.unwrap_or_else(|_| {
        Err(ReadError::syntax(
            Syntax::JsonLd,
            "its keywords are combined in a way that cannot be read",
        ))
    })
}

/// Reads without the parser's checks, since it drops in silence what fails them, and makes those
/// checks here. If something may be dropped, a second reading drops it as the standard says.
fn read(text: &str, sink: &mut Sink<'_>) -> Result<(), ReadError> {
    let mut unchecked = parser(JsonLdParser::new().lenient(), text, sink.reader)?;
    let (mut sound, mut seen) = (true, foldhash::HashSet::default());
    for quad in &mut unchecked {
        let mut quad = quad.map_err(|error| ReadError::syntax(Syntax::JsonLd, error))?;
        let Some((name, fault)) = check(&mut quad) else {
            sink.push(quad.as_ref())?;
            continue;
        };
        sound = false;
        let span = || text.find(&format!("\"{name}\"")).map(|start| start..start + name.len() + 2);
        match fault {
            Fault::Relative => {
                let error = ReadError::from(ReadErrorKind::RelativeIri(excerpt(&name)));
                return Err(error.at(text, span()));
            }
            Fault::Dropped(why) if seen.insert(name.clone()) => {
                let span = if seen.len() <= super::findings::MOST_LISTED { span() } else { None };
                let reason = format_args!("{} {why}", quoted(&name));
                sink.findings.dropped(reason, Strictness::Statements, span.unwrap_or_default())?;
            }
            Fault::Dropped(_) => {}
        }
    }
    sink.declare(unchecked.prefixes());
    if !sound {
        sink.restart();
        for quad in parser(JsonLdParser::new(), text, sink.reader)? {
            let mut quad = quad.map_err(|error| ReadError::syntax(Syntax::JsonLd, error))?;
            if check(&mut quad).is_none() {
                sink.push(quad.as_ref())?;
            }
        }
    }
    Ok(())
}

fn parser<'t>(
    parser: JsonLdParser,
    text: &'t str,
    reader: &Reader,
) -> Result<SliceJsonLdParser<'t>, ReadError> {
    let parser = reader.base().into_iter().try_fold(parser, JsonLdParser::with_base_iri);
    let parser = parser.map_err(|error| ReadError::syntax(Syntax::JsonLd, error))?;
    let contexts = reader.contexts.clone();
    Ok(parser.for_slice(text).with_load_document_callback(move |url, _| {
        let document = supplied_context(&contexts, url).ok_or("it is never fetched")?.into();
        Ok(JsonLdRemoteDocument { document, document_url: url.to_owned() })
    }))
}

enum Fault {
    Relative,
    Dropped(&'static str),
}

/// Finds the text that keeps a quad from being RDF, and puts its language tag in lower case.
fn check(quad: &mut Quad) -> Option<(String, Fault)> {
    let fault = |iri: &str| match IriRef::parse(iri) {
        Ok(parsed) if parsed.is_absolute() => None,
        Ok(_) => Some((iri.to_owned(), Fault::Relative)),
        Err(_) => Some((iri.to_owned(), Fault::Dropped("is not a valid IRI"))),
    };
    if let Some((key, _)) = fault(quad.predicate.as_str()) {
        return Some((key, Fault::Dropped(UNMAPPED)));
    }
    if let Term::Literal(literal) = &mut quad.object {
        match literal
            .language()
            .map(|tag| (tag, Literal::new_language_tagged_literal(literal.value(), tag)))
        {
            Some((_, Ok(checked))) => *literal = checked,
            Some((tag, Err(_))) => {
                return Some((tag.to_owned(), Fault::Dropped("is not a language tag")));
            }
            None if literal.datatype() == rdf::LANG_STRING => {
                return Some((
                    literal.value().to_owned(),
                    Fault::Dropped("lacks its language tag"),
                ));
            }
            None => {}
        }
    }
    let subject = if let NamedOrBlankNode::NamedNode(iri) = &quad.subject {
        Some(iri.as_str())
    } else {
        None
    };
    let graph =
        if let GraphName::NamedNode(iri) = &quad.graph_name { Some(iri.as_str()) } else { None };
    let object = match &quad.object {
        Term::NamedNode(iri) => Some(iri.as_str()),
        Term::Literal(literal) => Some(literal.datatype().as_str()),
        Term::BlankNode(_) => None,
    };
    [subject, object, graph].into_iter().flatten().find_map(fault)
}

/// The document that was supplied for a URL, with or without a final slash.
fn supplied_context<'r>(contexts: &'r BTreeMap<String, Arc<str>>, url: &str) -> Option<&'r str> {
    let other = url.strip_suffix('/').map_or_else(|| format!("{url}/"), str::to_owned);
    contexts.get(url).or_else(|| contexts.get(&other)).map(|json| &**json)
}

fn keyword(name: &str) -> Option<&'static str> {
    name.starts_with('@').then(|| KEYWORDS.into_iter().find(|&keyword| keyword == name))?
}

fn has_keyword_form(name: &str) -> bool {
    name.strip_prefix('@')
        .is_some_and(|rest| !rest.is_empty() && rest.bytes().all(|b| b.is_ascii_alphabetic()))
}

fn quoted(name: &str) -> String {
    format!("{:?}", excerpt(name))
}

/// Where a string stands, with its quotes, if it was borrowed from `text`.
fn span_of(part: &str, text: &str) -> Option<Range<usize>> {
    let start = part.as_ptr().addr().checked_sub(text.as_ptr().addr() + 1)?;
    (start < text.len()).then(|| start..start + part.len() + 2)
}
