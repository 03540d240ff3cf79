//! Turtle, TriG, N-Triples and N-Quads.

use oxiri::IriRef;
use oxrdf::{GraphNameRef, Quad, Triple};
use oxttl::{NQuadsParser, NTriplesParser, TriGParser, TurtleParser, TurtleSyntaxError};

use super::error::excerpt;
use super::{ReadError, ReadErrorKind, Sink, abbreviations};
use crate::Syntax;

pub(super) fn parse(text: &str, syntax: Syntax, sink: &mut Sink<'_>) -> Result<(), ReadError> {
    let source = Source { text, syntax };
    let base = sink.reader.base();
    if matches!(syntax, Syntax::Turtle | Syntax::TriG) {
        sink.expand(abbreviations::worst_expansion(text, base))?;
    }
    let bad_base = |error| ReadError::syntax(syntax, error);
    match syntax {
        Syntax::NTriples => source.triples(&mut NTriplesParser::new().for_slice(text), sink),
        Syntax::NQuads => source.quads(&mut NQuadsParser::new().for_slice(text), sink),
        Syntax::TriG => {
            let parser = base.into_iter().try_fold(TriGParser::new(), TriGParser::with_base_iri);
            let mut parser = parser.map_err(bad_base)?.for_slice(text);
            source.quads(&mut parser, sink).map(|()| sink.declare(parser.prefixes()))
        }
        _ => {
            let parser =
                base.into_iter().try_fold(TurtleParser::new(), TurtleParser::with_base_iri);
            let mut parser = parser.map_err(bad_base)?.for_slice(text);
            source.triples(&mut parser, sink).map(|()| sink.declare(parser.prefixes()))
        }
    }
}

struct Source<'a> {
    text: &'a str,
    syntax: Syntax,
}

impl Source<'_> {
    fn triples(
        &self,
        parser: &mut impl Iterator<Item = Result<Triple, TurtleSyntaxError>>,
        sink: &mut Sink<'_>,
    ) -> Result<(), ReadError> {
        parser.try_for_each(|triple| match &triple {
            Ok(triple) => sink.push(triple.as_ref().in_graph(GraphNameRef::DefaultGraph)),
            Err(error) => Err(self.explain(error)),
        })
    }

    fn quads(
        &self,
        parser: &mut impl Iterator<Item = Result<Quad, TurtleSyntaxError>>,
        sink: &mut Sink<'_>,
    ) -> Result<(), ReadError> {
        parser.try_for_each(|quad| match &quad {
            Ok(quad) => sink.push(quad.as_ref()),
            Err(error) => Err(self.explain(error)),
        })
    }

    fn explain(&self, error: &TurtleSyntaxError) -> ReadError {
        let span = error.location().start.offset as usize..error.location().end.offset as usize;
        let token = self.text.get(span.clone()).unwrap_or_default();
        let iri = token.strip_prefix('<').and_then(|token| token.strip_suffix('>'));
        let takes_base = matches!(self.syntax, Syntax::Turtle | Syntax::TriG);
        let relative = iri.and_then(|iri| IriRef::parse(iri).ok()).filter(|iri| !iri.is_absolute());
        let error = match relative {
            Some(iri) if takes_base && error.message().contains("No scheme") => {
                ReadErrorKind::RelativeIri(excerpt(iri.as_str())).into()
            }
            _ => ReadError::syntax(self.syntax, error.message()),
        };
        error.at(self.text, span)
    }
}
