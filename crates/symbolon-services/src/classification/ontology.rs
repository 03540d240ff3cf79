//! Reading an ontology's axioms from functional syntax, OWL/XML or RDF.

use std::collections::BTreeSet;

use horned_owl::error::{HornedError, Location};
use horned_owl::io::{self, ParserConfiguration, ResourceType};
use horned_owl::model::{Component, RcStr};
use horned_owl::ontology::set::SetOntology;
use symbolon_rdf::vocab::{owl, rdf, rdfs, xsd};

use super::{INCOMPLETE, entities, identifiers, mapping, nesting};
use crate::StartError;
use crate::source::Source;

pub(super) type Axioms = SetOntology<RcStr>;

/// The axioms, and a warning for each thing in the file that they leave out.
pub(super) fn read(source: &Source) -> Result<(Axioms, Vec<String>), StartError> {
    // RDF/XML may declare another encoding, which the RDF reader honours.
    let text = source.text().unwrap_or_default();
    let text = text.trim_end();
    let over_limit = |overrun| StartError::limit(&source.path, overrun);
    let unreadable = |error, text: &str| StartError::file(&source.path, explain(&error, text));
    let (axioms, mut warnings): (Axioms, _) = match syntax(text) {
        Some(ResourceType::OFN) => {
            let text = with_standard_prefixes(text);
            nesting::check_functional(&text).map_err(over_limit)?;
            let read = io::ofn::reader::read(&mut text.as_bytes(), offline());
            (read.map_err(|error| unreadable(error, &text))?.0, Vec::new())
        }
        Some(ResourceType::OWX) => {
            let text = entities::expand(text).map_err(over_limit)?;
            nesting::check_xml(&text).map_err(over_limit)?;
            let read = io::owx::reader::read(&mut text.as_bytes(), offline());
            (read.map_err(|error| unreadable(error, &text))?.0, Vec::new())
        }
        Some(ResourceType::OMN | ResourceType::OBO) => {
            let cause = "save it in functional syntax, OWL/XML, RDF/XML or Turtle";
            return Err(StartError::file(&source.path, cause));
        }
        _ => read_rdf(source)?,
    };
    let ignored = axioms.iter().filter_map(|axiom| ignored(&axiom.component));
    warnings.extend(ignored.collect::<BTreeSet<_>>());
    Ok((axioms, warnings))
}

fn syntax(text: &str) -> Option<ResourceType> {
    let mut lines =
        text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
    // horned-owl's detection misses `Prefix (`, and takes XML on one line for Turtle.
    match lines.next()?.split_once('(') {
        Some((word, _)) if matches!(word.trim_end(), "Prefix" | "Ontology") => {
            Some(ResourceType::OFN)
        }
        _ => io::detect_format(text.replace("> <", "><").as_bytes()).map(|(syntax, _)| syntax),
    }
}

/// OWL 2 predefines four prefixes, and horned-owl none. They go on the first line, so that errors
/// keep their line numbers.
fn with_standard_prefixes(text: &str) -> String {
    let standard = [
        ("owl", owl::NAMESPACE),
        ("rdf", rdf::NAMESPACE),
        ("rdfs", rdfs::NAMESPACE),
        ("xsd", xsd::NAMESPACE),
    ];
    standard.map(|(name, iri)| format!("Prefix({name}:=<{iri}>) ")).concat() + text
}

fn offline() -> ParserConfiguration<RcStr> {
    let mut configuration = ParserConfiguration::default();
    configuration.local_only = true;
    configuration
}

fn read_rdf(source: &Source) -> Result<(Axioms, Vec<String>), StartError> {
    let document = source.rdf().or_else(|error| {
        let mended = source.text().ok().and_then(|xml| identifiers::without_repeats(&xml));
        mended.map_or(Err(error), |xml| source.with_bytes(xml).rdf())
    })?;
    let (axioms, dropped) =
        mapping::axioms(&document).map_err(|overrun| StartError::limit(&source.path, overrun))?;
    Ok((axioms, document.warnings.iter().map(ToString::to_string).chain(dropped).collect()))
}

/// What the reasoner passes over without a word.
fn ignored(axiom: &Component<RcStr>) -> Option<String> {
    match axiom {
        Component::Import(import) => Some(format!(
            "the import of <{}> is not followed, {INCOMPLETE}; merge it into the file",
            import.0
        )),
        Component::Rule(_) => {
            Some(format!("SWRL rules were dropped, {INCOMPLETE}: the reasoner does not run them"))
        }
        _ => None,
    }
}

fn explain(error: &HornedError, text: &str) -> String {
    let (cause, location) = match error {
        HornedError::ParserError(cause, location) => (cause.to_string(), location),
        HornedError::ValidityError(cause, location) => (cause.clone(), location),
        _ => return error.to_string(),
    };
    let offset = match location {
        Location::BytePosition(offset) => Some(*offset),
        Location::ByteSpan(span) => Some(span.start),
        Location::Unknown => None,
    };
    let before = offset.and_then(|offset| text.get(..usize::try_from(offset).ok()?));
    match before.filter(|_| !text.is_empty()) {
        Some(before) => format!("line {}: {cause}", before.matches('\n').count() + 1),
        None => cause,
    }
}
