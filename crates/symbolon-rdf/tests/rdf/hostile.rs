//! No document aborts or hangs a reader, even unoptimised on a 2 MiB stack.

use symbolon_rdf::{Limit, Limits, Reader, Syntax};

use crate::{on_small_stack, repeated};

/// The number of triples, or the limit that was reached.
fn read(syntax: Syntax, text: &str) -> Result<usize, Limit> {
    let outcome = on_small_stack(|| Reader::data(&Limits::peer()).graph(text.as_bytes(), syntax));
    outcome.map(|graph| graph.len()).map_err(|e| e.limit().unwrap_or_else(|| panic!("{e}")).limit)
}

fn nested(open: &str, inner: &str, close: &str, depth: usize) -> String {
    format!("{}{inner}{}", open.repeat(depth), close.repeat(depth))
}

fn xml(doctype: &str, body: &str) -> String {
    format!(
        "{doctype}<r:RDF xmlns:r='http://www.w3.org/1999/02/22-rdf-syntax-ns#' xmlns:x='urn:x:'>{body}</r:RDF>"
    )
}

#[test]
fn json_ld_is_read_up_to_the_nesting_limit() {
    let objects = |depth| nested(r#"{"urn:p":"#, "1", "}", depth);
    assert_eq!(read(Syntax::JsonLd, &objects(64)), Ok(64));
    assert_eq!(read(Syntax::JsonLd, &objects(65)), Err(Limit::Nesting));
    assert_eq!(read(Syntax::JsonLd, &nested("[", "", "]", 100_000)), Err(Limit::Nesting));
    let scoped = |depth| nested(r#"{"@context":{"urn:a":"#, "{}", "}}", depth);
    assert_eq!(read(Syntax::JsonLd, &scoped(31)), Ok(0));
    assert_eq!(read(Syntax::JsonLd, &scoped(512)), Err(Limit::Nesting));
}

#[test]
fn a_chain_of_terms_is_nesting_in_any_order() {
    let chain = |length: usize, reversed: bool| {
        let mut links = Vec::from_iter((0..length).map(|n| format!(r#""t{n}":"t{}:a/","#, n + 1)));
        if reversed {
            links.reverse();
        }
        format!(r#"{{"@context":{{{}"t{length}":"urn:x:"}},"t0":1}}"#, links.concat())
    };
    for reversed in [false, true] {
        assert_eq!(read(Syntax::JsonLd, &chain(60, reversed)), Ok(1));
        assert_eq!(read(Syntax::JsonLd, &chain(2048, reversed)), Err(Limit::Nesting));
    }
    for cycle in [r#"{"a":"b:x","b":"a:x"}"#, r#"{"a":{"@type":"a"}}"#] {
        let text = format!(r#"{{"@context":{cycle},"a":1}}"#);
        assert!(on_small_stack(|| crate::strict().graph(text.as_bytes(), Syntax::JsonLd)).is_err());
    }
}

#[test]
fn json_ld_that_multiplies_is_refused() {
    let terms = repeated(5000, |n| format!(r#""t{n}":"urn:t","#));
    let (long, many) = ("a".repeat(200_000), "1,".repeat(50_000));
    for text in [
        format!(
            r#"{{"@context":{{{terms}"a":null}},"t0":[{}1]}}"#,
            r#"{"@context":{}},"#.repeat(5000)
        ),
        format!(r#"{{"@context":{{{terms}"s":{{"@id":"urn:s","@context":{{}}}}}},"s":[{many}1]}}"#),
        format!(r#"{{"@context":{{"@vocab":"urn:{long}"}},"p":[{many}1]}}"#),
        format!(r#"{{"@id":"urn:{long}","urn:p":[{many}1]}}"#),
        format!(
            r#"{{"urn:p":{}}}"#,
            nested(r#"{"@list":"#, &format!("{:?}", long.repeat(4)), "}", 60)
        ),
        nested(r#"{"urn:p":"#, &format!("[{}1]", many.repeat(4)), "}", 60),
    ] {
        assert_eq!(read(Syntax::JsonLd, &text), Err(Limit::ReadingSteps));
    }
    assert_eq!(read(Syntax::JsonLd, r#"{"urn:p":[0e999999999999,1e-999999999999]}"#), Ok(1));
}

#[test]
fn contexts_that_multiply_are_refused() {
    let scoped = repeated(5000, |n| format!(r#""t{n}":{{"@id":"urn:t","@context":{{}}}},"#));
    let vocabularies = format!(r#"{{"@vocab":"{}"}},"#, "a".repeat(100)).repeat(5000);
    let nulls = "null,".repeat(100_000);
    let typed = |context: &str, types: usize| {
        let types = r#""T","#.repeat(types);
        format!(
            r#"{{"@context":{{"T":{{"@id":"urn:T","@context":{context}}}}},"@type":[{types}"T"]}}"#
        )
    };
    for (text, limit) in [
        (format!(r#"{{"@context":{{{scoped}"a":null}}}}"#), Limit::ReadingSteps),
        (
            format!(r#"{{"@context":[{{"@vocab":"urn:"}},{vocabularies}{{}}]}}"#),
            Limit::ReadingSteps,
        ),
        (typed("{}", 100_000), Limit::ReadingSteps),
        (typed(&format!("[{nulls}null]"), 1), Limit::Nesting),
        (typed("null", 1000), Limit::Nesting),
    ] {
        assert_eq!(read(Syntax::JsonLd, &text), Err(limit), "{}", &text[..60]);
    }
}

#[test]
fn deep_turtle_is_read_but_turtle_that_multiplies_is_not() {
    let deep = format!("[] a {} .", nested("[a(", "1", ")]", 10_000));
    assert_eq!(read(Syntax::Turtle, &deep), Ok(30_001));
    let long = "a".repeat(200_000);
    for text in [
        format!("@prefix : <urn:{long}> . {}", "[:".repeat(100_000)),
        format!("PREFIX # <a>\n : <urn:{long}> {}", "[:".repeat(100_000)),
        format!("BASE <urn:/{long}> {}", repeated(50_000, |n| format!("PREFIX p{n}:<>"))),
        format!("BASE <urn:/> {}", "BASE<a/>".repeat(100_000)),
        format!("<urn:{long}> a {} 1 .", "1,".repeat(100_000)),
    ] {
        assert_eq!(read(Syntax::Turtle, &text), Err(Limit::ReadingSteps));
    }
    let prose =
        format!("<urn:s> <urn:p> <urn:{long}>, {} 1 .", "'the base: a prefix!',".repeat(5000));
    assert_eq!(read(Syntax::Turtle, &prose), Ok(3));
}

#[test]
fn deep_xml_is_read_but_xml_that_multiplies_is_not() {
    let deep = |depth| xml("", &nested("<x:T><x:p>", "1", "</x:p></x:T>", depth));
    assert_eq!(read(Syntax::RdfXml, &deep(500)), Ok(1000));
    let laughs =
        repeated(40, |n| format!("<!ENTITY e{} '{}'>", n + 1, format!("&e{n};").repeat(10)));
    let wide = format!("<!DOCTYPE r [<!ENTITY e \"{}\">]>", "a".repeat(100_000));
    for text in [
        deep(50_000),
        xml(&format!("<!DOCTYPE r [<!ENTITY e0 'ha'>{laughs}]>"), ""),
        xml(&wide, &format!("<x:T><x:p>{}</x:p></x:T>", "&e;".repeat(50_000))),
        xml("", &format!("<x:T {}/>", repeated(50_000, |n| format!("x:a{n}='' ")))),
    ] {
        assert_eq!(read(Syntax::RdfXml, &text), Err(Limit::ReadingSteps));
    }
    let external =
        xml("<!DOCTYPE r [<!ENTITY e SYSTEM \"other.txt\">]>", "<x:T><x:p>&e;</x:p></x:T>");
    assert!(crate::lenient().graph(external.as_bytes(), Syntax::RdfXml).is_err());
}

#[test]
fn what_data_becomes_is_bounded_by_its_triples() {
    let mut limits = Limits::peer();
    limits.data_triples = 100;
    let read = |syntax, text: &str| {
        let graph = Reader::data(&limits).graph(text.as_bytes(), syntax);
        graph.map(|graph| graph.len()).map_err(|error| error.limit().unwrap().limit)
    };
    let numbers = |count| repeated(count, |n| format!("{n},")) + "-1";
    let turtle = |objects: &str| read(Syntax::Turtle, &format!("<urn:s> <urn:p> {objects} ."));
    assert_eq!(turtle(&numbers(99)), Ok(100));
    assert_eq!(turtle(&numbers(100)), Err(Limit::DataTriples));
    assert_eq!(turtle(&format!("'{}'", "x".repeat(5000))), Err(Limit::TermBytes));
    assert_eq!(turtle(&nested("[<urn:p>", "1", "]", 10)), Ok(11));
    // Brackets in a string, an IRI or a comment neither open nor close anything.
    for text in [r#"']'"#, r#""\"]""#, "'''']'''", "<urn:a)>", "1 #]\n", "''"] {
        let deep = nested(&format!("[<urn:p> {text},"), "1", "]", 11);
        assert_eq!(turtle(&deep), Err(Limit::TurtleNesting), "{text}");
    }
    assert_eq!(turtle(&format!("'{}'", "[(".repeat(20))), Ok(1));

    let node = |count| format!(r#"{{"urn:p":[{}]}}"#, numbers(count));
    assert_eq!(read(Syntax::JsonLd, &format!("[{},{}]", node(39), node(39))), Ok(80));
    assert_eq!(read(Syntax::JsonLd, &node(60)), Err(Limit::NodeValues));
    assert_eq!(read(Syntax::JsonLd, &node(100)), Err(Limit::DataValues));
}
