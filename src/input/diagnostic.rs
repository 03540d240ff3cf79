//! Showing where in a file reading went wrong.

use miette::{Diagnostic, MietteError, MietteSpanContents, SourceCode, SourceSpan, SpanContents};
use symbolon_rdf::text::{decode, printable_line};
use symbolon_rdf::{Location, ReadError, ReadErrorKind};

use super::Source;

/// The characters shown on each side of a fault; a whole file can be one line.
const MARGIN: usize = 60;

#[derive(Debug, thiserror::Error, Diagnostic)]
#[error("{message}")]
pub(super) struct Located {
    message: String,
    #[source_code]
    excerpt: Option<Excerpt>,
    #[label("here")]
    span: Option<SourceSpan>,
    #[help]
    remedy: Option<String>,
}

impl Located {
    pub fn new(source: &Source, error: &ReadError, remedy: Option<String>) -> Self {
        let text = decode(source.bytes()).ok();
        let found =
            text.zip(error.location()).and_then(|(text, at)| Excerpt::new(source, &text, at));
        let (excerpt, span) = found.unzip();
        let faults = [error].into_iter().chain(error.others());
        let mut lines: Vec<_> = faults
            .map(|fault| printable_line(&format!("{}: {fault}", source.name())).into_owned())
            .collect();
        if let more @ 1.. = error.fault_count().saturating_sub(lines.len()) {
            lines.push(format!("{}: {more} more faults are not shown", source.name()));
        }
        let message = lines.join("\n");
        Self {
            message,
            excerpt,
            span,
            remedy: remedy.map(|text| printable_line(&text).into_owned()),
        }
    }
}

/// What the options of a command can do about an error.
pub(super) fn remedy(error: &ReadError, has_lenient: bool) -> Option<String> {
    if has_lenient && error.lenient_would_read() {
        return Some("--lenient reads this file, with a warning for each fault".to_owned());
    }
    [error].into_iter().chain(error.others()).find_map(|fault| match fault.kind() {
        ReadErrorKind::RelativeIri(_) => Some("give a base with --base IRI".to_owned()),
        ReadErrorKind::RemoteContext(url) => Some(format!(
            "save the context, and give it with --context {url}=FILE, or list it in a --catalog"
        )),
        _ => None,
    })
}

/// Part of one line, escaped, that still knows its place in the file.
#[derive(Debug)]
struct Excerpt {
    name: String,
    text: String,
    line: usize,
    column: usize,
}

impl Excerpt {
    /// The text around a location, and the location within it.
    fn new(source: &Source, text: &str, at: &Location) -> Option<(Self, SourceSpan)> {
        let (before, rest) = text.split_at_checked(at.span.start)?;
        let before = before.rsplit(['\n', '\r']).next()?;
        let before =
            before.get(before.floor_char_boundary(before.len().saturating_sub(MARGIN))..)?;
        let rest = rest.split(['\n', '\r']).next()?;
        let rest = rest.get(..rest.floor_char_boundary(2 * MARGIN))?;
        let (fault, after) = rest.split_at_checked(at.span.len()).unwrap_or((rest, ""));
        let shown = [before, fault, after]
            .map(|part| printable_line(&part.replace('\t', " ")).into_owned());
        let [before, fault, _] = &shown;
        let span = (before.len(), fault.len()).into();
        // The space gives a fault at the end of a line something to point to.
        let (name, text) = (source.name().to_owned(), shown.concat() + " ");
        Some((Self { name, text, line: at.line - 1, column: at.column - 1 }, span))
    }
}

impl SourceCode for Excerpt {
    fn read_span<'a>(
        &'a self,
        _span: &SourceSpan,
        _lines_before: usize,
        _lines_after: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let (name, whole) = (self.name.clone(), (0, self.text.len()).into());
        let text = self.text.as_bytes();
        Ok(Box::new(MietteSpanContents::new_named(name, text, whole, self.line, self.column, 1)))
    }
}
