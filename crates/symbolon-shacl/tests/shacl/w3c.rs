//! The W3C test suite, comparing whole reports.

use std::path::Path;

use symbolon_rdf::oxrdf::{NamedNode, TermRef};
use symbolon_rdf::vocab::{rdf, sh};
use symbolon_rdf::{Graph, GraphBuilder, Limits, Reader, Syntax, canonicalize};
use symbolon_shacl::{Report, Shapes};

mod mf {
    symbolon_rdf::vocabulary!("http://www.w3.org/2001/sw/DataAccess/tests/test-manifest#":
        INCLUDE = "include", ENTRIES = "entries", ACTION = "action", RESULT = "result");
}

mod sht {
    symbolon_rdf::vocabulary!("http://www.w3.org/ns/shacl-test#":
        VALIDATE = "Validate", FAILURE = "Failure", DATA = "dataGraph", SHAPES = "shapesGraph");
}

const BASE: &str = "http://suite.example/";

#[test]
#[ignore = "reads the W3C suite in ../shared"]
fn core() {
    assert_all_pass("core/manifest.ttl", 98);
}

#[test]
#[cfg(feature = "sparql")]
#[ignore = "reads the W3C suite in ../shared"]
fn sparql() {
    assert_all_pass("sparql/manifest.ttl", 22);
}

#[test]
fn an_unknown_test_type_fails() {
    let manifest = crate::support::graph(":test a :Guess .");
    let test = NamedNode::new("http://example.org/test").unwrap();
    assert_eq!(run(&manifest, test.as_ref().into()), Err("unknown test type".to_owned()));
}

fn assert_all_pass(manifest: &str, expected: usize) {
    let mut pending = vec![format!("{BASE}{manifest}")];
    let (mut count, mut failures) = (0, Vec::new());
    while let Some(iri) = pending.pop() {
        let manifest = load(&iri);
        pending.extend(
            manifest.triples_of(mf::INCLUDE).map(|triple| iri_of(triple.object).to_owned()),
        );
        for test in manifest
            .triples_of(mf::ENTRIES)
            .flat_map(|triple| manifest.list_of(triple.object).unwrap())
        {
            count += 1;
            failures.extend(run(&manifest, test).err().map(|cause| format!("{test}: {cause}")));
        }
    }
    assert!(failures.is_empty(), "{} failed:\n{}", failures.len(), failures.join("\n"));
    assert_eq!(count, expected);
}

fn run(manifest: &Graph, test: TermRef<'_>) -> Result<(), String> {
    if !manifest.has(test, rdf::TYPE, sht::VALIDATE) {
        return Err("unknown test type".to_owned());
    }
    let only = |node, property| manifest.objects_of(node, property).next().unwrap();
    let input = |property| load(iri_of(only(only(test, mf::ACTION), property)));
    let expected = only(test, mf::RESULT);
    let outcome = validate(&input(sht::SHAPES), &input(sht::DATA));
    if expected == sht::FAILURE.into() {
        return outcome.map_or(Ok(()), |_| Err("it should have failed".to_owned()));
    }
    let actual = outcome?.to_graph();
    let root = actual.subjects_of(rdf::TYPE, sh::VALIDATION_REPORT).next().unwrap();
    let (actual, expected) =
        (comparable(&actual, root, manifest), comparable(manifest, expected, manifest));
    if actual == expected { Ok(()) } else { Err(format!("expected\n{expected}got\n{actual}")) }
}

fn validate(shapes: &Graph, data: &Graph) -> Result<Report, String> {
    let limits = Limits::peer();
    let shapes = Shapes::compile(shapes, &limits).map_err(|error| error.to_string())?;
    shapes.validate(data, &limits).map_err(|error| error.to_string())
}

/// A report in canonical form, as the suite says to compare it: without details, and with only
/// the messages that the test expects.
fn comparable(graph: &Graph, report: TermRef<'_>, manifest: &Graph) -> String {
    let mut builder = GraphBuilder::new();
    let mut pending = vec![report];
    while let Some(node) = pending.pop() {
        for triple in graph.outgoing_of(node) {
            match triple.predicate {
                sh::DETAIL => continue,
                sh::RESULT_MESSAGE
                    if manifest.subjects_of(sh::RESULT_MESSAGE, triple.object).count() == 0 =>
                {
                    continue;
                }
                sh::FOCUS_NODE | sh::VALUE | sh::SOURCE_SHAPE | sh::SOURCE_CONSTRAINT => {}
                _ => pending.extend(Some(triple.object).filter(TermRef::is_blank_node)),
            }
            builder.insert(triple);
        }
    }
    canonicalize(&builder.build(), &Limits::local()).unwrap().to_string()
}

fn iri_of(term: TermRef<'_>) -> &str {
    let TermRef::NamedNode(iri) = term else { panic!("{term} is not an IRI") };
    iri.as_str()
}

fn load(iri: &str) -> Graph {
    let suite = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data/w3c-shacl");
    let path = suite.join(iri.strip_prefix(BASE).unwrap());
    let bytes = std::fs::read(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    let reader = Reader::data(&Limits::local()).with_base(NamedNode::new(iri).unwrap());
    reader.graph(&bytes, Syntax::Turtle).unwrap()
}
