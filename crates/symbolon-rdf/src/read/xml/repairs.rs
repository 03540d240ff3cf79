//! Other spellings for valid XML that the parser misreads.
//!
//! It keeps one piece of an element's text, so CDATA, a comment or a processing instruction within
//! text loses the rest or is refused. It also refuses `xml:lang=""`, which means no language, and keeps
//! the line ends and tabs in an attribute, which mean spaces.

use std::borrow::Cow;
use std::ops::Range;

use oxrdf::{Literal, Term};
use quick_xml::escape::escape;
use quick_xml::events::BytesStart;

/// Stands for the empty language while the parser runs.
const NO_LANGUAGE: &str = "x-symbolon-unset";

/// Replacements in a document, in order.
#[derive(Default)]
pub(super) struct Repairs(Vec<(Range<usize>, Cow<'static, str>)>);

impl Repairs {
    pub(super) fn remove(&mut self, markup: Range<usize>) {
        self.0.push((markup, "".into()));
    }

    pub(super) fn escape_cdata(&mut self, section: Range<usize>, content: &[u8]) {
        self.0.push((section, escape(String::from_utf8_lossy(content)).into_owned().into()));
    }

    /// `start` is the offset of the tag's `<`.
    pub(super) fn mend_attributes(&mut self, tag: &BytesStart<'_>, start: usize) {
        for attribute in tag.attributes().with_checks(false).map_while(Result::ok) {
            let value = &*attribute.value;
            // The value is a slice of the tag.
            let offset = start + 1 + value.as_ptr().addr().saturating_sub(tag.as_ptr().addr());
            let replacement = if value.is_empty() && attribute.key.as_ref() == b"xml:lang" {
                NO_LANGUAGE.into()
            } else if memchr::memchr2(b'\n', b'\t', value).is_some() {
                String::from_utf8_lossy(value).replace(['\n', '\t'], " ").into()
            } else {
                continue;
            };
            self.0.push((offset..offset + value.len(), replacement));
        }
    }

    pub(super) fn apply<'x>(&self, xml: &'x str) -> Cow<'x, str> {
        if self.0.is_empty() {
            return xml.into();
        }
        let (mut repaired, mut done) = (String::with_capacity(xml.len()), 0);
        for (span, replacement) in &self.0 {
            repaired.extend([xml.get(done..span.start).unwrap_or_default(), replacement]);
            done = span.end;
        }
        (repaired + xml.get(done..).unwrap_or_default()).into()
    }

    /// Where an offset in the repaired document lies in the original.
    pub(super) fn original_offset(&self, mut offset: usize) -> usize {
        for (span, replacement) in &self.0 {
            if offset <= span.start {
                break;
            }
            offset = (offset + span.len()).saturating_sub(replacement.len()).max(span.start);
        }
        offset
    }
}

/// Takes the stand-in for the empty language off a term.
pub(super) fn clear_language(term: &mut Term) {
    if let Term::Literal(literal) = term
        && literal.language() == Some(NO_LANGUAGE)
    {
        *literal = Literal::from(literal.value());
    }
}
