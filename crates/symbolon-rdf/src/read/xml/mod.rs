//! RDF/XML.

mod entities;
mod repairs;
mod survey;

use oxrdf::GraphNameRef;
use oxrdfxml::RdfXmlParser;

use super::error::excerpt;
use super::{ReadError, ReadErrorKind, Sink};
use crate::Syntax;
use entities::Entities;

pub(super) fn parse(text: &str, sink: &mut Sink<'_>) -> Result<(), ReadError> {
    let xml = normalize(text);
    let locate = |(error, offset): (ReadError, usize)| {
        // The parsers report where a tag ends.
        let end = xml.floor_char_boundary(offset);
        let start = xml.split_at(end).0.rfind('<').unwrap_or(end);
        error.at(text, original_offset(text, start)..original_offset(text, end))
    };
    let entities = Entities::declared_in(&xml);
    sink.expand(entities.expansion(xml.as_bytes()))?;
    let repairs = survey::survey(&xml, &entities, sink).map_err(locate)?;
    let repaired = repairs.apply(&xml);

    let parser =
        sink.reader.base().into_iter().try_fold(RdfXmlParser::new(), RdfXmlParser::with_base_iri);
    let mut parser = parser
        .map_err(|error| ReadError::syntax(Syntax::RdfXml, error))?
        .for_slice(repaired.as_bytes());
    let mut wants_prefixes = true;
    while let Some(triple) = parser.next() {
        let mut triple = triple.map_err(|error| {
            let offset = repairs.original_offset(parser.buffer_position() as usize);
            locate((explain(&error.to_string()), offset))
        })?;
        repairs::clear_language(&mut triple.object);
        sink.push(triple.as_ref().in_graph(GraphNameRef::DefaultGraph))?;
        // They go out of scope with the root element.
        if std::mem::take(&mut wants_prefixes) {
            sink.declare(parser.prefixes());
        }
    }
    Ok(())
}

fn explain(message: &str) -> ReadError {
    match message.split('\'').nth(1).filter(|_| message.contains("No scheme")) {
        Some(iri) => ReadErrorKind::RelativeIri(excerpt(iri)).into(),
        None => ReadError::syntax(Syntax::RdfXml, message),
    }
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
