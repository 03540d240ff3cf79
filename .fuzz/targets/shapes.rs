//! Any shapes compile or are refused, and give one verdict. The graph is its own data.
#![no_main]

use symbolon_fuzz::{limits, reversed, with_prefixes};
use symbolon_rdf::{Graph, Prefixes, Reader, Syntax, write};
use symbolon_shacl::{Report, Shapes, ShapesError};

enum Outcome {
    Refused,
    Limit,
    Report(Report),
}

fn validate(graph: &Graph) -> Outcome {
    match Shapes::compile(graph, &limits()) {
        Ok(shapes) => shapes.validate(graph, &limits()).map_or(Outcome::Limit, Outcome::Report),
        Err(ShapesError::Limit(_)) => Outcome::Limit,
        Err(_) => Outcome::Refused,
    }
}

/// A verdict and a count of focus nodes, with each result able to explain itself.
fn summary(report: &Report) -> (bool, usize) {
    assert!(!report.display(&Prefixes::common()).to_string().is_empty());
    let turtle = write::turtle(&report.to_graph(), &Prefixes::common());
    assert_eq!(turtle.contains("sh:conforms true"), report.conforms(), "{turtle}");
    (report.conforms(), report.focus_nodes())
}

libfuzzer_sys::fuzz_target!(|turtle: &[u8]| {
    let reader = Reader::protocol(&limits());
    let Ok(graph) = reader.graph(&with_prefixes(turtle), Syntax::Turtle) else { return };
    match (validate(&graph), validate(&reversed(&graph))) {
        (Outcome::Report(first), Outcome::Report(second)) => {
            assert_eq!(summary(&first), summary(&second));
            assert_eq!(first.results().len(), second.results().len());
        }
        (Outcome::Refused, Outcome::Refused) | (Outcome::Limit, _) | (_, Outcome::Limit) => {}
        _ => panic!("the order of triples decides whether the shapes are well formed"),
    }
});
