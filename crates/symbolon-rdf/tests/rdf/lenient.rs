//! What a lenient reader lets pass, and how a refusal lists its faults.

use symbolon_rdf::oxrdf::NamedNode;
use symbolon_rdf::{Limits, ReadError, Reader, Syntax, write};

fn data() -> Reader {
    Reader::data(&Limits::local()).with_base(NamedNode::new("http://b/").unwrap()).listing_faults()
}

fn lines(error: &ReadError) -> Vec<usize> {
    [error].into_iter().chain(error.others()).map(|it| it.location().unwrap().line).collect()
}

/// Each document has `<urn:a#b#c>` on line 2 and `<urn:d|e>` on line 3.
const INVALID_IRIS: [(Syntax, &str); 5] = [
    (Syntax::Turtle, "PREFIX : <urn:>\n<urn:a#b#c> :p 'x' ;\n :q <urn:d|e> ."),
    (Syntax::TriG, "PREFIX : <urn:> :g {\n<urn:a#b#c> :p 'x' ;\n :q <urn:d|e> . }"),
    (Syntax::NTriples, "\n<urn:a#b#c> <urn:p> \"x\" .\n<urn:a#b#c> <urn:q> <urn:d|e> .\n"),
    (Syntax::NQuads, "\n<urn:a#b#c> <urn:p> \"x\" .\n<urn:a#b#c> <urn:q> <urn:d|e> <urn:g> .\n"),
    (
        Syntax::RdfXml,
        "<r:RDF xmlns:r='http://www.w3.org/1999/02/22-rdf-syntax-ns#' xmlns='urn:'>
        <r:Description r:about='urn:a#b#c'>
        <p>x</p><q r:resource='urn:d|e'/></r:Description></r:RDF>",
    ),
];

#[test]
fn an_invalid_iri_is_kept_with_a_warning_that_has_its_line() {
    for (syntax, text) in INVALID_IRIS {
        let read = data().lenient().read(text.as_bytes(), syntax).unwrap();
        let mut triples = Vec::from_iter(write::n_triples(&read.graph).lines().map(str::to_owned));
        triples.sort();
        assert_eq!(triples, ["<urn:a#b#c> <urn:p> \"x\" .", "<urn:a#b#c> <urn:q> <urn:d|e> ."]);
        let [first, second] = &read.warnings[..] else { panic!("{:?}", read.warnings) };
        assert!(first.starts_with("line 2: <urn:a#b#c> is not a valid IRI"), "{first}");
        assert!(second.starts_with("line 3: <urn:d|e> is not a valid IRI"), "{second}");
    }
}

#[test]
fn messages_and_protocols_are_never_lenient() {
    let limits = Limits::peer();
    for (syntax, text) in INVALID_IRIS {
        for reader in [Reader::message(&limits), Reader::protocol(&limits), data().strict()] {
            let error = reader.lenient().dataset(text.as_bytes(), syntax).unwrap_err();
            assert!(!error.lenient_would_read());
        }
        assert!(data().lenient().strict().dataset(text.as_bytes(), syntax).is_err());
    }
}

#[test]
fn an_invalid_prefix_is_one_fault() {
    let text = b"@prefix a: <urn:x y#> .\n@prefix b: <urn:b#> .\na:s a:p b:c\\#d, <e f> .";
    let error = data().graph(text, Syntax::Turtle).unwrap_err();
    assert_eq!((lines(&error), error.lenient_would_read()), (vec![1, 3], true));
    let graph = data().lenient().graph(text, Syntax::Turtle).unwrap();
    assert!(write::n_triples(&graph).contains("<urn:x y#s> <urn:x y#p> <http://b/e f> ."));
}

#[test]
fn a_refusal_lists_every_fault() {
    let text = b"<urn:a b> a c:d .\n<urn:s> a .\n<urn:s> a 'x'@not-a-language-tag1234567 .\n";
    let error = data().graph(text, Syntax::Turtle).unwrap_err();
    assert_eq!((lines(&error), error.lenient_would_read()), (vec![1, 1, 2, 3], false));
    assert_eq!(lines(&data().lenient().graph(text, Syntax::Turtle).unwrap_err()), [1, 2, 3]);
    let first_only = Reader::data(&Limits::local()).graph(text, Syntax::Turtle).unwrap_err();
    assert_eq!(lines(&first_only), [1]);
}

#[test]
fn an_iri_that_could_not_be_written_again_is_refused() {
    for iri in ["<urn:a\n<urn:b>", "<urn:a\\u003E>", "<urn:\x1b>"] {
        let text = format!("<urn:s> <urn:p> {iri} .");
        assert!(data().lenient().graph(text.as_bytes(), Syntax::Turtle).is_err(), "{iri}");
    }
    assert!(data().lenient().graph(b"<a b> <urn:p> <urn:o> .", Syntax::NTriples).is_err());
}

#[test]
fn what_is_not_listed_is_counted() {
    let text = crate::repeated(250, |n| format!("<urn:{n}|> a <urn:T> .\n"));
    let error = data().graph(text.as_bytes(), Syntax::Turtle).unwrap_err();
    assert_eq!((lines(&error).len(), error.fault_count()), (100, 250));
    assert!(error.lenient_would_read());
    let read = data().lenient().read(text.as_bytes(), Syntax::Turtle).unwrap();
    assert_eq!(read.graph.len(), 250);
    assert_eq!(read.warnings.last().unwrap(), "150 more warnings are not shown");
}
