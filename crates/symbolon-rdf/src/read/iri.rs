//! Text that stands where an IRI should.

use std::ops::Range;

use oxiri::IriRef;

use super::error::excerpt;
use super::{Findings, ReadError, ReadErrorKind};
use crate::Syntax;

/// Whether text starts with a scheme, whatever follows.
pub(super) fn has_scheme(text: &str) -> bool {
    text.split_once(':').is_some_and(|(scheme, _)| is_scheme(scheme))
}

pub(super) fn is_scheme(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphabetic())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c))
}

/// Whether an invalid IRI can be kept. These characters would end it early where it is written.
pub(super) fn is_tolerable(iri: &str) -> bool {
    !iri.contains(|c: char| c.is_control() || "<>\\".contains(c))
}

/// Reports text that is no absolute IRI. `has_base` is whether a base will complete it.
pub(super) fn report(
    iri: &str,
    has_base: bool,
    syntax: Syntax,
    span: Range<usize>,
    findings: &mut Findings<'_>,
) -> Result<(), ReadError> {
    let Err(error) = IriRef::parse(iri) else {
        return findings.fault(ReadErrorKind::RelativeIri(excerpt(iri)).into(), span);
    };
    let cause = format_args!("<{}> is not a valid IRI ({error})", excerpt(iri));
    if is_tolerable(iri) && (has_base || has_scheme(iri)) {
        findings.liberty(syntax, cause, "it is read as written", span)
    } else {
        findings.fault(ReadError::syntax(syntax, cause), span)
    }
}
