//! Every syntax, as people save it.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use symbolon_rdf::oxrdf::NamedNode;
use symbolon_rdf::{Limit, ReadErrorKind, Syntax};

use crate::{canonical, lenient, repeated, strict};

const EXPECTED: &str = "<urn:x:s> <urn:x:p> \"é\\nb\" .\n";
const XML: &str = "<?xml version='1.0' encoding='UTF-8'?>\n<!DOCTYPE r:RDF [<!ENTITY x 'urn:x:'>]>
<r:RDF xmlns:r='http://www.w3.org/1999/02/22-rdf-syntax-ns#' xmlns:x='urn:x:'>
<r:Description r:about='&x;s'><x:p>é\nb</x:p></r:Description></r:RDF>\n";

const SAMPLES: [(Syntax, &str); 6] = [
    (Syntax::Turtle, "# note\n@prefix : <urn:x:> .\n:s :p 'é\\nb' .\n"),
    (Syntax::NTriples, EXPECTED),
    (Syntax::NQuads, "<urn:x:s> <urn:x:p> \"é\\nb\" <urn:x:g> .\n"),
    (Syntax::TriG, "PREFIX : <urn:x:>\n:g { :s :p 'é\\nb' }\n"),
    (Syntax::JsonLd, "[\n{\"@id\": \"urn:x:s\",\n\"urn:x:p\": \"é\\nb\"}]\n"),
    (Syntax::RdfXml, XML),
];

fn savings(text: &str) -> [Vec<u8>; 6] {
    let marked = format!("\u{FEFF}{text}");
    let utf16 =
        |text: &str, order: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(order).collect();
    [
        text.into(),
        text.replace('\n', "\r\n").into(),
        utf16(text, u16::to_le_bytes),
        utf16(&marked, u16::to_le_bytes),
        utf16(&marked, u16::to_be_bytes),
        marked.into(),
    ]
}

#[test]
fn encoding_line_ends_and_extension_change_nothing() {
    for bytes in SAMPLES.iter().flat_map(|(_, text)| savings(text)) {
        for name in ["-", "a.TTL", "a.nt", "a.nq", "a.trig", "a.jsonld", "a.rdf", "a.txt"] {
            let syntax = Syntax::detect(Some(Path::new(name)), &bytes);
            let graph = lenient().graph(&bytes, syntax).unwrap_or_else(|e| panic!("{name}: {e}"));
            assert_eq!(canonical(&graph), EXPECTED);
        }
    }
}

#[test]
fn a_named_graph_is_found_late_in_a_stream() {
    let triples = repeated(900, |n| format!("<urn:s> <urn:p> <urn:{n}> .\n"));
    for text in [
        format!("{triples}<urn:s> <urn:p> _:o <urn:g> ."),
        format!("PREFIX : <urn:>\n{triples}:g {{ :s :p 1 }}"),
    ] {
        let syntax = Syntax::detect(None, text.as_bytes());
        assert_eq!(lenient().graph(text.as_bytes(), syntax).unwrap().len(), 901);
    }
}

#[test]
fn only_xml_may_declare_another_encoding() {
    let latin1 = |text: &str| Vec::from_iter(text.chars().map(|c| u8::try_from(c).unwrap()));
    let xml = latin1(&XML.replace("UTF-8", "ISO-8859-1"));
    assert_eq!(canonical(&lenient().graph(&xml, Syntax::RdfXml).unwrap()), EXPECTED);
    let error = lenient().graph(&latin1(SAMPLES[0].1), Syntax::Turtle).unwrap_err();
    assert_eq!(error.to_string(), "line 3 is not valid UTF-8; save the file as UTF-8");
}

#[test]
fn a_cut_document_is_an_error_with_a_place() {
    for (syntax, text) in SAMPLES {
        let cut = if syntax == Syntax::RdfXml { "</r:RDF>\n".len() } else { 3 };
        let error = lenient().graph(&text.as_bytes()[..text.len() - cut], syntax).unwrap_err();
        assert_eq!(error.location().unwrap().line, text.lines().count(), "{error}");
    }
}

#[test]
fn a_relative_iri_needs_a_base() {
    let xml = XML.replace("&x;s", "#s").replace('\n', "\r\n");
    for (syntax, text, line, marked) in [
        (Syntax::Turtle, "<urn:é> <urn:p>\r\n <#s> .", 2, "<#s>"),
        (Syntax::JsonLd, "{\"urn:p\":\n{\"@id\": \"#s\"}}", 2, "\"#s\""),
        (Syntax::RdfXml, &xml, 4, "<r:Description r:about='#s'>"),
    ] {
        let error = lenient().graph(text.as_bytes(), syntax).unwrap_err();
        assert_eq!(error.kind(), &ReadErrorKind::RelativeIri("#s".into()));
        let at = error.location().unwrap();
        assert_eq!((at.line, &text[at.span.clone()]), (line, marked));
        let based = strict().with_base(NamedNode::new("http://a.example/d").unwrap());
        assert!(
            canonical(&based.graph(text.as_bytes(), syntax).unwrap())
                .contains("<http://a.example/d#s>")
        );
    }
}

#[test]
fn a_message_is_one_graph_of_bounded_size() {
    let error = strict().graph(SAMPLES[3].1.as_bytes(), Syntax::TriG).unwrap_err();
    assert_eq!(error.kind(), &ReadErrorKind::NamedGraph("<urn:x:g>".into()));
    let limit = |text: String| {
        strict().graph(text.as_bytes(), Syntax::Turtle).err().and_then(|e| e.limit())
    };
    let triples = |count: usize| format!("<urn:s> <urn:p> {} 0 .", "1,".repeat(count - 1));
    assert_eq!(limit(triples(10_000)), None);
    assert_eq!(limit(triples(10_001)).unwrap().limit, Limit::MessageTriples);
    assert_eq!(limit(" ".repeat((1 << 20) + 1)).unwrap().limit, Limit::MessageBytes);
}

#[test]
fn prefixes_and_progress_are_reported() {
    assert_eq!(
        lenient().read(XML.as_bytes(), Syntax::RdfXml).unwrap().prefixes.get("x"),
        Some("urn:x:")
    );
    let seen = Arc::new(AtomicUsize::new(0));
    let counter = Arc::clone(&seen);
    let reader = lenient().with_progress(move |count| counter.store(count, Ordering::Relaxed));
    let text = format!("PREFIX x: <urn:x:> x:s x:p {} 0 .", "1,".repeat(9000));
    assert_eq!(
        reader.read(text.as_bytes(), Syntax::Turtle).unwrap().prefixes.get("x"),
        Some("urn:x:")
    );
    assert_eq!(seen.load(Ordering::Relaxed), 8192);
}

#[test]
fn an_empty_file_is_a_graph_only_where_its_syntax_allows() {
    let read = |name| lenient().graph(b"", Syntax::detect(Some(Path::new(name)), b"")).is_ok();
    assert_eq!(["a.ttl", "a.rdf", "a.jsonld"].map(read), [true, false, false]);
}

fn described_in_xml(properties: &str) -> String {
    format!(
        "<r:RDF xmlns:r='http://www.w3.org/1999/02/22-rdf-syntax-ns#' xmlns='urn:x:' xml:lang='en'>
        <!-- é --><r:Description r:about='urn:x:s'>{properties}</r:Description></r:RDF>"
    )
}

#[test]
fn xml_text_is_whole_however_it_is_spelled() {
    for (element, literal) in [
        ("<p> <![CDATA[hi]]> </p>", "' hi '@en"),
        ("<p>two &amp; <![CDATA[<b>&lt;]]><![CDATA[]]> more</p>", "'two & <b>&lt; more'@en"),
        ("<p>a<!-- note -->b<?page break?>c</p>", "'abc'@en"),
        ("<p xml:lang=''>x</p>", "'x'"),
        ("<p  xml:lang = \"\"/>", "''"),
    ] {
        let graph = lenient().graph(described_in_xml(element).as_bytes(), Syntax::RdfXml);
        let expected = crate::turtle(&format!(":s :p {literal} ."));
        assert_eq!(canonical(&graph.unwrap()), canonical(&expected), "{element}");
    }
}

#[test]
fn xml_attributes_and_entities_are_read_as_xml_says() {
    let doctype = "<!DOCTYPE r:RDF [ <!-- <!ENTITY x 'older'> <!ENTITY y 'older'> -->
        <!ENTITY x 'first'> <!ENTITY x 'second'> <!ENTITY y \"only\"> ]>";
    let body =
        described_in_xml("<p xmlns:e='urn:x:' e:q='&x;\n&y;\tand&#10;' r:resource='urn:x:o'/>");
    let graph = lenient().graph(format!("{doctype}{body}").as_bytes(), Syntax::RdfXml).unwrap();
    let expected = crate::turtle(r":s :p :o . :o :q 'first only and\n'@en .");
    assert_eq!(canonical(&graph), canonical(&expected));
}

#[test]
fn an_error_in_xml_is_placed_in_the_text_as_given() {
    let text = described_in_xml("<p xml:lang=''><![CDATA[<<<]]></p>\n<p r:resource='a b'/>\n<p/>");
    let error = lenient().graph(text.as_bytes(), Syntax::RdfXml).unwrap_err();
    assert_eq!(&text[error.location().unwrap().span.clone()], "<p r:resource='a b'/>");
}
