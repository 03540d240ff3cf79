//! RDF/XML.

mod entities;
mod repairs;
mod survey;

use std::ops::Range;

use foldhash::HashSet;
use oxiri::Iri;
use oxrdf::{GraphNameRef, Literal, Term, TermRef, Triple};
use oxrdfxml::RdfXmlParser;

use super::findings::MOST_LISTED;
use super::{ReadError, Sink, iri};
use crate::Syntax;
use entities::Entities;
use repairs::Repairs;

pub(super) fn parse(text: &str, sink: &mut Sink<'_>) -> Result<(), ReadError> {
    let xml = normalize(text);
    let entities = Entities::declared_in(&xml);
    sink.expand(entities.expansion(xml.as_bytes()))?;
    let repairs = survey::survey(&xml, &entities, sink)
        .map_err(|(error, offset)| error.at(text, tag_before(offset, &xml, text)))?;
    let source = Source { text, xml: &xml, repaired: &repairs.apply(&xml), repairs: &repairs };

    let Some((message, span)) = source.read(false, sink)? else { return Ok(()) };
    let Some(iri) = faulty_iri(&message) else {
        return sink.findings.fault(ReadError::syntax(Syntax::RdfXml, message), span);
    };
    let (has_base, reported) = (sink.reader.base().is_some(), sink.findings.count());
    // The parser cannot go on after an error, so a second reading makes its checks of terms here.
    if sink.findings.reads_on() {
        sink.restart();
        if let Some((message, span)) = source.read(true, sink)? {
            sink.findings.fault(ReadError::syntax(Syntax::RdfXml, message), span)?;
        }
    }
    if sink.findings.count() == reported {
        iri::report(iri, has_base, Syntax::RdfXml, span, &mut sink.findings)?;
    }
    Ok(())
}

/// A document as it was given, in its normal form, and as the parser gets it.
struct Source<'a> {
    text: &'a str,
    xml: &'a str,
    repaired: &'a str,
    repairs: &'a Repairs,
}

impl Source<'_> {
    /// Reads up to the parser's first error, and gives its message and place.
    fn read(
        &self,
        unchecked: bool,
        sink: &mut Sink<'_>,
    ) -> Result<Option<(String, Range<usize>)>, ReadError> {
        let parser = if unchecked { RdfXmlParser::new().lenient() } else { RdfXmlParser::new() };
        let parser = sink.reader.base().into_iter().try_fold(parser, RdfXmlParser::with_base_iri);
        let mut parser = parser
            .map_err(|error| ReadError::syntax(Syntax::RdfXml, error))?
            .for_slice(self.repaired.as_bytes());
        let mut wants_prefixes = true;
        let mut seen = HashSet::default();
        while let Some(triple) = parser.next() {
            let offset = parser.buffer_position() as usize;
            let mut triple = match triple {
                Ok(triple) => triple,
                Err(error) => return Ok(Some((error.to_string(), self.span(offset, None)))),
            };
            repairs::clear_language(&mut triple.object);
            if unchecked {
                self.check(&mut triple, offset, &mut seen, sink)?;
            }
            sink.push(triple.as_ref().in_graph(GraphNameRef::DefaultGraph))?;
            // They go out of scope with the root element.
            if std::mem::take(&mut wants_prefixes) {
                sink.declare(parser.prefixes());
            }
        }
        Ok(None)
    }

    /// Reports the faulty terms of a triple that ends at `offset`, unless they were `seen`.
    fn check(
        &self,
        triple: &mut Triple,
        offset: usize,
        seen: &mut HashSet<String>,
        sink: &mut Sink<'_>,
    ) -> Result<(), ReadError> {
        if let Term::Literal(literal) = &mut triple.object
            && let Some(tag) = literal.language()
        {
            match Literal::new_language_tagged_literal(literal.value(), tag) {
                Ok(checked) => *literal = checked,
                Err(_) => {
                    let cause = format_args!("{tag:?} is not a language tag");
                    let error = ReadError::syntax(Syntax::RdfXml, cause);
                    return Err(error.at(self.text, self.span(offset, None)));
                }
            }
        }
        let triple = triple.as_ref();
        for term in [triple.subject.into(), triple.predicate.into(), triple.object] {
            let iri = match term {
                TermRef::NamedNode(iri) => iri.as_str(),
                TermRef::Literal(literal) => literal.datatype().as_str(),
                TermRef::BlankNode(_) => continue,
            };
            if Iri::parse(iri).is_err() && seen.insert(iri.to_owned()) {
                // Finding a place scans the document.
                let is_listed = seen.len() <= MOST_LISTED;
                let span = if is_listed { self.span(offset, Some(iri)) } else { 0..0 };
                iri::report(iri, false, Syntax::RdfXml, span, &mut sink.findings)?;
            }
        }
        Ok(())
    }

    /// The place in the text of the tag that the parser has reached, or of an earlier one that
    /// spells out `iri`.
    fn span(&self, offset: usize, iri: Option<&str>) -> Range<usize> {
        let end = self.xml.floor_char_boundary(self.repairs.original_offset(offset));
        let written = iri.and_then(|iri| Some(self.xml.split_at(end).0.rfind(iri)? + iri.len()));
        tag_before(written.unwrap_or(end), self.xml, self.text)
    }
}

/// The place in `text` of a tag that goes up to `offset` in the normal form.
fn tag_before(offset: usize, xml: &str, text: &str) -> Range<usize> {
    let end = xml.floor_char_boundary(offset);
    let start = xml.split_at(end).0.rfind('<').unwrap_or(end);
    original_offset(text, start)..original_offset(text, end)
}

/// The invalid or relative IRI that a message of the parser is about.
fn faulty_iri(message: &str) -> Option<&str> {
    Some(message.strip_prefix("error while parsing IRI '")?.rsplit_once("': ")?.0)
}

/// Does what XML asks for and the parser does not: it ends every line with a line feed, and reads
/// entities by XML's rules. The declaration is blanked, since the text is already decoded.
fn normalize(text: &str) -> String {
    let mut xml = text.replace("\r\n", "\n");
    if xml.contains('\r') {
        xml = xml.replace('\r', "\n");
    }
    let start = xml.len() - xml.trim_start().len();
    if xml.trim_start().starts_with("<?xml ")
        && let Some(end) = xml.find("?>")
    {
        xml.replace_range(start..end + 2, &" ".repeat(end + 2 - start));
    }
    entities::with_plain_declarations(xml)
}

/// The offset in `text` of an offset in its normal form.
fn original_offset(text: &str, offset: usize) -> usize {
    let pairs = text.match_indices("\r\n").enumerate();
    offset + pairs.take_while(|(removed, (position, _))| position - removed < offset).count()
}
