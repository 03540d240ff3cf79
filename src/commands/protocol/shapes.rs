//! Reading the shapes files that a protocol is made from.

use std::collections::BTreeMap;
use std::path::PathBuf;

use symbolon_protocol::{CoreShapes, ProtocolError, ShapeFault};
use symbolon_rdf::{Document, GraphBuilder, Limit, Limits, Reader, text};

use crate::failure::Failure;
use crate::input::{Options, Source};
use crate::output;

/// A warning names this many of the shapes that have one fault. A refusal names more.
const NAMED_IN_WARNING: usize = 3;
const NAMED_IN_REFUSAL: usize = 20;

/// Reads files as one graph. It takes no base from where they lie, since that would be under the hash.
pub fn read(paths: &[PathBuf], options: &Options) -> Result<Document, Failure> {
    let limits = Limits::local();
    let mut documents = paths.iter().map(|path| {
        let source = Source::open(path, &limits, Limit::DataBytes)?;
        options.read(&source, Reader::data(&limits).strict(), &limits, Reader::read)
    });
    let mut merged = documents.next().ok_or_else(|| Failure::input("no file was given"))??;
    let mut graph = GraphBuilder::from(std::mem::take(&mut merged.graph));
    for document in documents {
        let document = document?;
        graph.merge(&document.graph);
        merged.prefixes.extend(document.prefixes.iter());
    }
    merged.graph = graph.build();
    Ok(merged)
}

/// Keeps what a protocol can hold. Losing a check is refused, unless it is allowed.
pub fn core(mut shapes: Document, allows_unchecked: bool) -> Result<Document, Failure> {
    let core = CoreShapes::of(shapes.graph, &shapes.prefixes, &Limits::local()).map_err(failure)?;
    let (lost, unused): (Vec<_>, Vec<_>) = core.faults().iter().partition(|f| f.loses_check);
    if !lost.is_empty() && !allows_unchecked {
        let faults = grouped(&lost, NAMED_IN_REFUSAL).map(|(fault, shapes)| {
            format!("\n- {shapes}: {}\n  fix: {}", cause(fault), fault.remedy)
        });
        return Err(Failure::input(format!(
            "the protocol's shapes cannot be used:{}\n\
             Mend these, or pass --allow-unchecked to leave them out and say so in the document.",
            faults.collect::<String>()
        )));
    }
    warn("not checked", &lost);
    warn("left out, which changes no verdict", &unused);
    shapes.graph = core.into_graph();
    Ok(shapes)
}

/// Prints one warning for each cause.
pub fn warn(outcome: &str, faults: &[&ShapeFault]) {
    for (fault, shapes) in grouped(faults, NAMED_IN_WARNING) {
        output::note(format_args!("warning: {outcome}: {shapes}: {}", cause(fault)));
    }
}

pub fn failure(error: ProtocolError) -> Failure {
    if error.is_limit() { Failure::undecided(error) } else { Failure::input(error) }
}

fn cause(fault: &ShapeFault) -> String {
    text::printable_line(&fault.cause).to_string()
}

/// One fault for each cause, with the names of the shapes that have it.
fn grouped<'f>(
    faults: &[&'f ShapeFault],
    most_named: usize,
) -> impl Iterator<Item = (&'f ShapeFault, String)> {
    let mut by_cause = BTreeMap::new();
    for &fault in faults {
        by_cause.entry(&fault.cause).or_insert((fault, Vec::new())).1.push(fault.shape.as_str());
    }
    by_cause.into_values().map(move |(fault, mut shapes)| {
        shapes.sort_unstable();
        shapes.dedup();
        let more = shapes.split_off(most_named.min(shapes.len())).len();
        let rest = match more {
            0 => String::new(),
            _ => format!(" and {more} more, which `symbolon protocol lint` lists"),
        };
        (fault, shapes.join(", ") + &rest)
    })
}
