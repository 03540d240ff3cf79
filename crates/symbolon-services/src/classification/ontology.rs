//! Reading an ontology's axioms from functional syntax, OWL/XML or RDF.

use horned_owl::error::{HornedError, Location};
use horned_owl::io::rdf::reader::IncompleteParse;
use horned_owl::io::{self, ParserConfiguration, RDFParserConfiguration, ResourceType};
use horned_owl::model::{Component, MutableOntology, RcAnnotatedComponent, RcStr};
use horned_owl::ontology::set::SetOntology;
use symbolon_rdf::vocab::{owl, rdf, rdfs, xsd};
use symbolon_rdf::write;

use super::{declarations, disjointness, entities, nesting};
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
    let mut imports: Vec<_> = axioms.iter().filter_map(|axiom| match &axiom.component {
        Component::Import(import) => Some(format!(
            "the import of <{}> is not followed, so superclasses may be missing; merge it into the file",
            import.0
        )),
        _ => None,
    }).collect();
    imports.sort();
    warnings.append(&mut imports);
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
    let document = source.rdf()?;
    nesting::check_graph(&document.graph)
        .map_err(|overrun| StartError::limit(&source.path, overrun))?;
    let (graph, disjoint) = disjointness::extract(&declarations::complete(&document.graph));
    let configuration =
        RDFParserConfiguration { common: offline(), format: Some(oxrdfio::RdfFormat::NTriples) };
    let (parsed, left) = io::rdf::reader::read::<RcStr, RcAnnotatedComponent, _, _>(
        &mut write::n_triples(&graph).as_bytes(),
        configuration,
    )
    .map_err(|error| StartError::file(&source.path, explain(&error, "")))?;
    let mut axioms = Axioms::from(parsed);
    for axiom in disjoint {
        axioms.insert(axiom);
    }
    let mut warnings: Vec<_> = document.warnings.iter().map(ToString::to_string).collect();
    warnings.extend(unread(&left));
    Ok((axioms, warnings))
}

/// Says how much RDF made no axiom, with an example to search for.
fn unread(left: &IncompleteParse<RcStr>) -> Option<String> {
    if left.is_complete() {
        return None;
    }
    let named = left.simple.iter().map(|triple| triple.triple());
    let triples = named.chain(left.bnode.iter().flat_map(|node| node.vec_triple()));
    let mut iris = triples.flatten().filter_map(|term| match term {
        io::rdf::reader::Term::Iri(iri) => Some(iri.to_string()),
        _ => None,
    });
    let example = iris.next().map(|iri| format!(", such as one with <{iri}>")).unwrap_or_default();
    Some(format!(
        "some triples make no OWL 2 axiom and were dropped{example}, so superclasses may be missing"
    ))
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
