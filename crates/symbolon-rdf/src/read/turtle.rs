//! Turtle, TriG, N-Triples and N-Quads.

use std::ops::Range;

use foldhash::HashSet;
use oxiri::IriRef;
use oxrdf::{GraphNameRef, Quad, Triple};
use oxttl::{NQuadsParser, NTriplesParser, TriGParser, TurtleParser, TurtleSyntaxError};

use super::{ReadError, Sink, abbreviations, brackets, iri};
use crate::Syntax;

pub(super) fn parse(text: &str, syntax: Syntax, sink: &mut Sink<'_>) -> Result<(), ReadError> {
    let mut source = Source { text, syntax, has_invalid_iri: false, faults: HashSet::default() };
    if source.takes_base() {
        sink.expand(abbreviations::worst_expansion(text, sink.reader.base()))?;
        brackets::check_depth(text, &sink.reader.limits)?;
    }
    source.read(Checks::All, sink)?;
    // The parser skips the rest of a statement that has an invalid IRI.
    if source.has_invalid_iri {
        sink.restart();
        source.read(Checks::Grammar, sink)?;
    }
    Ok(())
}

#[derive(Clone, Copy, PartialEq)]
enum Checks {
    All,
    Grammar,
}

struct Source<'a> {
    text: &'a str,
    syntax: Syntax,
    has_invalid_iri: bool,
    /// Where the faults so far start, since a second reading finds some of them again.
    faults: HashSet<usize>,
}

impl Source<'_> {
    fn takes_base(&self) -> bool {
        matches!(self.syntax, Syntax::Turtle | Syntax::TriG)
    }

    fn read(&mut self, checks: Checks, sink: &mut Sink<'_>) -> Result<(), ReadError> {
        // The parsers have the same methods and no common trait.
        macro_rules! new {
            ($parser:ident) => {
                if checks == Checks::All { $parser::new() } else { $parser::new().lenient() }
            };
        }
        let Self { text, syntax, .. } = *self;
        let base = sink.reader.base();
        let bad_base = |error| ReadError::syntax(syntax, error);
        match syntax {
            Syntax::NTriples => {
                self.triples(&mut new!(NTriplesParser).for_slice(text), checks, sink)
            }
            Syntax::NQuads => self.quads(&mut new!(NQuadsParser).for_slice(text), checks, sink),
            Syntax::TriG => {
                let parser = base.into_iter().try_fold(new!(TriGParser), TriGParser::with_base_iri);
                let mut parser = parser.map_err(bad_base)?.for_slice(text);
                self.quads(&mut parser, checks, sink).map(|()| sink.declare(parser.prefixes()))
            }
            _ => {
                let parser =
                    base.into_iter().try_fold(new!(TurtleParser), TurtleParser::with_base_iri);
                let mut parser = parser.map_err(bad_base)?.for_slice(text);
                self.triples(&mut parser, checks, sink).map(|()| sink.declare(parser.prefixes()))
            }
        }
    }

    fn triples(
        &mut self,
        parser: &mut impl Iterator<Item = Result<Triple, TurtleSyntaxError>>,
        checks: Checks,
        sink: &mut Sink<'_>,
    ) -> Result<(), ReadError> {
        parser.try_for_each(|triple| match &triple {
            Ok(triple) => sink.push(triple.as_ref().in_graph(GraphNameRef::DefaultGraph)),
            Err(error) => self.report(error, checks, sink),
        })
    }

    fn quads(
        &mut self,
        parser: &mut impl Iterator<Item = Result<Quad, TurtleSyntaxError>>,
        checks: Checks,
        sink: &mut Sink<'_>,
    ) -> Result<(), ReadError> {
        parser.try_for_each(|quad| match &quad {
            Ok(quad) => sink.push(quad.as_ref()),
            Err(error) => self.report(error, checks, sink),
        })
    }

    #[cold]
    fn report(
        &mut self,
        error: &TurtleSyntaxError,
        checks: Checks,
        sink: &mut Sink<'_>,
    ) -> Result<(), ReadError> {
        let (Range { start, end }, message) = (error.location(), error.message());
        let span = start.offset as usize..end.offset as usize;
        let token = self.text.get(span.clone()).unwrap_or_default();
        // Skipping a statement can lose a prefix, or the start of a graph.
        let is_echo = checks == Checks::All
            && self.has_invalid_iri
            && (token == "}" || message.ends_with("has not been declared"));
        if !is_echo && self.faults.insert(span.start) {
            match self.faulty_iri(token, message) {
                Some(iri) => {
                    self.has_invalid_iri = true;
                    let has_base = self.takes_base() && sink.reader.base().is_some();
                    iri::report(iri, has_base, self.syntax, span, &mut sink.findings)?;
                }
                None => sink.findings.fault(ReadError::syntax(self.syntax, message), span)?,
            }
        }
        // The parser has counted the characters of the line, which can be the whole document.
        Ok(sink.expand(end.column as usize / 16)?)
    }

    /// The invalid or relative IRI that an error is about.
    fn faulty_iri<'t>(&self, token: &'t str, message: &'t str) -> Option<&'t str> {
        let Some(iri) = token.strip_prefix('<').and_then(|token| token.strip_suffix('>')) else {
            let (_, built) =
                message.strip_prefix("The prefixed name")?.split_once("builds IRI ")?;
            return Some(built.split_once(" that is invalid")?.0);
        };
        match IriRef::parse(iri) {
            Ok(_) => (self.takes_base() && message.starts_with("No scheme")).then_some(iri),
            // An escape is not a fault, so the parser's own words have to do.
            Err(_) => (!iri.contains('\\')).then_some(iri),
        }
    }
}
