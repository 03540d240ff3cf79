//! Why data does not conform, from the SHACL report that came with the verdict.

use symbolon_agent::Attachment;
use symbolon_rdf::oxrdf::TermRef;
use symbolon_rdf::text::printable_line;
use symbolon_rdf::vocab::{rdf, sh};
use symbolon_rdf::{Graph, Limits, Prefixes, Reader, Syntax};

/// A line for each validation result; none if the attachment is not a report.
pub fn lines(report: &Attachment, prefixes: &Prefixes) -> Vec<String> {
    let syntax = Syntax::from_media_type(report.media_type());
    let read = |syntax| Reader::data(&Limits::peer()).graph(report.bytes(), syntax).ok();
    let graph = syntax.and_then(read).unwrap_or_default();
    let results = graph.subjects_of(rdf::TYPE, sh::VALIDATION_RESULT);
    let mut lines: Vec<_> = results.map(|result| line(&graph, result, prefixes)).collect();
    lines.sort();
    lines
}

fn line(graph: &Graph, result: TermRef<'_>, prefixes: &Prefixes) -> String {
    let term = |property| graph.objects_of(result, property).next();
    let named = |property| {
        let term = term(property).filter(|term| !term.is_blank_node())?;
        Some(prefixes.display(term))
    };
    let cause = match term(sh::RESULT_MESSAGE) {
        Some(TermRef::Literal(message)) => message.value().to_owned(),
        _ => named(sh::SOURCE_CONSTRAINT_COMPONENT).unwrap_or_default(),
    };
    let focus = named(sh::FOCUS_NODE).unwrap_or_else(|| "[]".to_owned());
    let place: Vec<_> = [Some(focus), named(sh::RESULT_PATH)].into_iter().flatten().collect();
    let found = named(sh::VALUE).map(|value| format!(" (found {value})")).unwrap_or_default();
    printable_line(&format!("{}: {cause}{found}", place.join(" "))).into_owned()
}
