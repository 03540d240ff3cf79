//! RDF/XML.

use oxrdfio::{RdfFormat, RdfParser};

use super::{ReadError, Sink};
use crate::Syntax;

pub(super) fn parse(text: &str, sink: &mut Sink<'_>) -> Result<(), ReadError> {
    let parser = RdfParser::from_format(RdfFormat::RdfXml);
    let parser = sink.reader.base().into_iter().try_fold(parser, RdfParser::with_base_iri);
    let mut parser =
        parser.map_err(|error| ReadError::syntax(Syntax::RdfXml, error))?.for_slice(text);
    for quad in &mut parser {
        sink.push(quad.map_err(|error| ReadError::syntax(Syntax::RdfXml, error))?.as_ref())?;
    }
    sink.declare(parser.prefixes());
    Ok(())
}
