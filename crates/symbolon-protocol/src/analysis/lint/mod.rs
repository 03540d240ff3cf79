//! Faults in a Protocol Document, each with its remedy.

mod hashing;
mod shapes;
mod terms;

use std::fmt;

use serde::Serialize;
use symbolon_rdf::oxrdf::NamedNode;
use symbolon_rdf::{Document, Graph, Limit, Limits, Prefixes, ReadErrorKind, Reader, Syntax};

use super::PlainShapes;
use crate::document::FaultKind;
use crate::{CoreShapes, PinnedProtocol, ProtocolError, ShapeFault};

/// Stands in for a missing base, so that the rest of the document can be checked.
const NO_BASE: &str = "relative://base.invalid/";

const REWRITE: &str = "rewrite that shape in well-formed SHACL Core";

/// The kind of a finding.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Rule {
    /// A term that SHACL, XML Schema or the extension does not define.
    UnknownTerm,
    /// An IRI with no base.
    RelativeIri,
    /// Anything else that stops the protocol from loading.
    IllFormed,
    /// Constraints that nothing can meet.
    NeverMatches,
    /// Response shapes that every reply meets.
    CannotFail,
    /// A shape that no message is checked against.
    UnusedShape,
    /// Part of the document that does nothing.
    NoEffect,
    /// Text whose hash differs between implementations.
    UnportableHash,
    /// A nested node that would count as a second root.
    NestedRoot,
    /// SHACL that a protocol cannot hold, such as `sh:sparql`.
    NotCore,
}

/// One fault.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// Its kind.
    pub rule: Rule,
    /// What is wrong.
    pub message: String,
    /// How to mend it.
    pub remedy: String,
}

impl Finding {
    fn new(rule: Rule, message: impl ToString, remedy: impl Into<String>) -> Self {
        Self { rule, message: message.to_string(), remedy: remedy.into() }
    }

    fn of_fault(fault: &ShapeFault) -> Self {
        let rule = match fault.kind {
            FaultKind::UnknownTerm => Rule::UnknownTerm,
            FaultKind::Unsupported => Rule::NotCore,
            FaultKind::IllFormed | FaultKind::Absent => Rule::IllFormed,
        };
        Self::new(rule, fault, &fault.remedy)
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}\n  fix: {}", self.message, self.remedy)
    }
}

/// Finds the faults of a document or of plain shapes, including those that stop it from loading.
/// It fails only if the bytes are not RDF, or a limit is reached.
///
/// ```
/// use symbolon_protocol::analysis::{Rule, lint};
/// use symbolon_protocol::{Action, Limits, PinnedProtocol, Syntax};
///
/// let turtle = PinnedProtocol::for_action(Action::Read)?.to_turtle().replace("maxCount", "maxCont");
/// let findings = lint(turtle.as_bytes(), Syntax::Turtle, &Limits::local())?;
/// assert_eq!(findings[0].rule, Rule::UnknownTerm);
/// assert_eq!(findings[0].remedy, "write sh:maxCount");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn lint(bytes: &[u8], syntax: Syntax, limits: &Limits) -> Result<Vec<Finding>, ProtocolError> {
    let mut findings = Vec::new();
    let Document { graph, prefixes, .. } = read(bytes, syntax, limits, &mut findings)?;
    if PlainShapes::is_plain(&graph) {
        findings.extend(of_plain_shapes(&graph, &prefixes, limits)?);
        return Ok(findings);
    }
    limits.check(Limit::ProtocolBytes, bytes.len())?;
    limits.check(Limit::ProtocolTriples, graph.len())?;
    findings.extend(terms::findings(&graph));
    findings.extend(hashing::findings(bytes, &graph, limits)?);
    findings.extend(hashing::repeated_triples(bytes, syntax, &graph, limits));
    let mended = terms::mended(&graph);
    let is_guess = mended.is_some();
    let graph = mended.unwrap_or(graph);
    match PinnedProtocol::assemble(graph.clone(), &prefixes, None, limits) {
        Ok(protocol) => findings.extend(shapes::findings(&protocol, limits)?),
        Err(ProtocolError::Shapes(_)) if is_guess => {}
        Err(error) if error.is_limit() => return Err(error),
        Err(error @ ProtocolError::Shapes(_)) => match CoreShapes::of(graph, &prefixes, limits) {
            Ok(core) => findings.extend(
                core.faults()
                    .iter()
                    .map(|fault| Finding { rule: Rule::IllFormed, ..Finding::of_fault(fault) }),
            ),
            Err(_) => findings.push(Finding::new(Rule::IllFormed, error, REWRITE)),
        },
        Err(error) => {
            let remedy = "have one a2a:ProtocolDocument that links active, targeted shapes, all in this file";
            findings.push(Finding::new(Rule::IllFormed, error, remedy));
        }
    }
    Ok(findings)
}

fn of_plain_shapes(
    graph: &Graph,
    prefixes: &Prefixes,
    limits: &Limits,
) -> Result<Vec<Finding>, ProtocolError> {
    let mut findings = terms::unknown_datatypes(graph);
    match PlainShapes::compile(graph, prefixes, limits) {
        Ok(plain) => {
            findings.extend(plain.faults().iter().map(Finding::of_fault));
            findings.extend(shapes::of_plain_shapes(&plain, limits)?);
        }
        Err(error) if error.is_limit() => return Err(error),
        Err(error) => findings.push(Finding::new(Rule::IllFormed, error, REWRITE)),
    }
    Ok(findings)
}

fn read(
    bytes: &[u8],
    syntax: Syntax,
    limits: &Limits,
    findings: &mut Vec<Finding>,
) -> Result<Document, ProtocolError> {
    // Plain shapes may be larger than a protocol.
    let reader = Reader::data(limits).strict();
    let error = match reader.read(bytes, syntax) {
        Ok(document) => return Ok(document),
        Err(error) => error,
    };
    let ReadErrorKind::RelativeIri(first) = error.kind() else { return Err(error.into()) };
    let document = reader.with_base(NamedNode::new_unchecked(NO_BASE)).read(bytes, syntax)?;
    let graph = &document.graph;
    let mut relative: Vec<_> =
        graph.term_ids().filter_map(|id| graph.text(id).strip_prefix(NO_BASE)).collect();
    if relative.is_empty() {
        relative.push(first);
    }
    findings.extend(relative.into_iter().map(|iri| {
        let message =
            format!("the IRI <{iri}> is relative, so the hash would depend on where the file lies");
        Finding::new(
            Rule::RelativeIri,
            message,
            "write it in full, or state a base in the document",
        )
    }));
    Ok(document)
}
