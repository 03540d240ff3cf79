//! Terms that are nearly those of SHACL, XML Schema or the extension.

use foldhash::HashMap;
use symbolon_rdf::oxrdf::{NamedNode, NamedNodeRef, Term, TermRef, Triple};
use symbolon_rdf::vocab::{sh, xsd};
use symbolon_rdf::{Graph, TermKind};
use symbolon_shacl::unknown_terms;

use super::{Finding, Rule};
use crate::Action;
use crate::document::{explain_term, meant_term};
use crate::vocab::{a2a, schema};

/// With the types of the actions, the terms that a protocol shares with its messages.
const WRITTEN_IN: [NamedNodeRef<'_>; 16] = [
    a2a::INTENT,
    a2a::PARAMETER_CLASS,
    a2a::PROTOCOL_DOCUMENT,
    a2a::ACTION,
    a2a::MODE,
    a2a::PARAMETER,
    a2a::PARAM_KEY,
    a2a::PARAM_VALUE,
    a2a::REQUEST_SHAPE,
    a2a::RESPONSE_SHAPE,
    schema::OBJECT,
    schema::TARGET,
    schema::RECIPIENT,
    schema::AGENT,
    schema::RESULT,
    schema::ACTION_STATUS,
];

/// The datatypes of XML Schema 1.1.
const DATATYPES: &str = "anyAtomicType anySimpleType anyType anyURI base64Binary boolean byte date
    dateTime dateTimeStamp dayTimeDuration decimal double duration ENTITIES ENTITY float gDay gMonth
    gMonthDay gYear gYearMonth hexBinary ID IDREF IDREFS int integer language long Name NCName
    negativeInteger NMTOKEN NMTOKENS nonNegativeInteger nonPositiveInteger normalizedString NOTATION
    positiveInteger QName short string time token unsignedByte unsignedInt unsignedLong
    unsignedShort yearMonthDuration";

pub(super) fn findings(graph: &Graph) -> Vec<Finding> {
    let of_shacl = unknown_terms(graph).map(|term| {
        let (cause, remedy) = explain_term(&term);
        Finding::new(Rule::UnknownTerm, cause, remedy)
    });
    of_shacl.chain(unknown_datatypes(graph)).chain(foreign_terms(graph)).collect()
}

/// The graph as it would be with its SHACL terms mended, so that its other faults can be found in
/// the same run; `None` if all are right.
pub(super) fn mended(graph: &Graph) -> Option<Graph> {
    let nearest: HashMap<_, _> =
        unknown_terms(graph).map(|term| (term.iri().into_owned(), meant_term(&term))).collect();
    let mend = |iri: NamedNode| nearest.get(&iri).cloned().unwrap_or(Some(iri));
    let triples = graph.iter().filter_map(|triple| {
        let Triple { subject, predicate, object } = triple.into_owned();
        let object = match object {
            Term::NamedNode(iri) => mend(iri)?.into(),
            other => other,
        };
        Some(Triple::new(subject, mend(predicate)?, object))
    });
    (!nearest.is_empty()).then(|| triples.collect())
}

/// SHACL takes any IRI for a datatype, so a misspelled one refuses every value that was meant.
pub(super) fn unknown_datatypes(graph: &Graph) -> Vec<Finding> {
    let finding = |datatype: TermRef<'_>| {
        let TermRef::NamedNode(iri) = datatype else { return None };
        let plain = iri.as_str().replacen("https://", "http://", 1);
        let name = plain.strip_prefix(xsd::NAMESPACE)?;
        let distance = |known: &&str| strsim::osa_distance(&known.to_lowercase(), name);
        let nearest = match DATATYPES.split_whitespace().find(|&known| known == name) {
            Some(_) if plain == iri.as_str() => return None,
            Some(known) => known,
            None => DATATYPES.split_whitespace().min_by_key(distance)?,
        };
        let message = format!("{iri} is not a datatype of XML Schema");
        Some(Finding::new(
            Rule::UnknownTerm,
            message,
            format!("write <{}{nearest}>", xsd::NAMESPACE),
        ))
    };
    let mut datatypes: Vec<_> = graph.triples_of(sh::DATATYPE).map(|next| next.object).collect();
    datatypes.sort_by_cached_key(ToString::to_string);
    datatypes.dedup();
    datatypes.into_iter().filter_map(finding).collect()
}

/// Near misses of the terms that an intent is written in.
fn foreign_terms(graph: &Graph) -> Vec<Finding> {
    let actions = Action::BUILT_IN;
    let known: Vec<_> =
        WRITTEN_IN.into_iter().chain(actions.iter().map(Action::type_iri)).collect();
    let iris =
        graph.term_ids().filter(|&id| graph.kind(id) == TermKind::Iri).map(|id| graph.text(id));
    let finding = |iri: &str| {
        let secure = iri.strip_prefix("http://").map(|rest| format!("https://{rest}"));
        let is_near = |term: &&NamedNodeRef<'_>| {
            secure.as_deref() == Some(term.as_str())
                || iri.starts_with(a2a::NAMESPACE)
                    && iri.len().abs_diff(term.as_str().len()) <= 2
                    && strsim::osa_distance(iri, term.as_str()) <= 2
        };
        let is_known = known.iter().any(|term| term.as_str() == iri)
            || iri.ends_with("Shape") && !is_predicate(graph, iri);
        let meant = known.iter().find(is_near).filter(|_| !is_known)?;
        let message = format!("<{iri}> is not a term that intents and protocols are written in");
        Some(Finding::new(Rule::UnknownTerm, message, format!("write {meant}")))
    };
    iris.filter_map(finding).collect()
}

fn is_predicate(graph: &Graph, iri: &str) -> bool {
    graph.triples_of(NamedNodeRef::new_unchecked(iri)).next().is_some()
}
