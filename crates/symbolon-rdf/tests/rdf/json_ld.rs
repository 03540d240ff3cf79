//! JSON-LD loses nothing unnoticed.

use fastrand::Rng;
use symbolon_rdf::{Limit, Limits, ReadErrorKind, Reader, Syntax};

use crate::{canonical, lenient, strict, turtle};

const CONTEXT: &str = r#""@context": {"x": "urn:x:", "off": null, "also": "off", "id": "@id",
    "link": {"@id": "x:link", "@type": "@vocab"}, "raw": {"@id": "x:raw", "@type": "@json"},
    "by": {"@id": "x:by", "@container": "@index"}, "in": {"@id": "x:in", "@container": "@language"},
    "seq": {"@id": "x:seq", "@container": "@list"}, "set": {"@id": "x:set", "@container": "@set"},
    "g": {"@id": "x:g", "@container": "@graph"}, "ids": {"@id": "x:ids", "@container": "@id"}}"#;

fn document(members: &str) -> String {
    format!(r#"{{{CONTEXT}, "id": "x:s", "x:p": 1, {members}}}"#)
}

#[test]
fn what_would_be_dropped_is_refused_or_warned_of() {
    for (members, named, kept) in [
        (r#""until": {"x:q": 2}"#, "until", ""),
        (r#""until": []"#, "until", ""),
        (r#""off": 2"#, "off", ""),
        (r#""also": 2"#, "also", ""),
        (r#""@until": 2"#, "@until", ""),
        (r#""_:b": 2"#, "_:b", ""),
        (r#""@index": "a""#, "@index", ""),
        (r#""@language": "en""#, "@language", ""),
        (r#""@type": "off""#, "off", ""),
        (r#""x:q": null"#, "x:q", ""),
        (r#""x:q": {"@value": null}"#, "@value", ""),
        (r#""x:q": {"@value": "a", "@language": "not a tag"}"#, "not a tag", ""),
        (r#""x:q": {"id": "http://a b"}"#, "http://a b", ""),
        (r#""link": "@nothing""#, "@nothing", ""),
        (r#""@graph": ["loose"]"#, "loose", ""),
        (r#""by": {"first": 2}"#, "first", "; :by 2"),
    ] {
        let text = document(members);
        let error = strict().graph(text.as_bytes(), Syntax::JsonLd).expect_err(members);
        assert!(
            matches!(error.kind(), ReadErrorKind::Dropped(why) if why.contains(named)),
            "{error}"
        );
        assert!(error.location().is_some(), "{error}");
        let read = lenient().read(text.as_bytes(), Syntax::JsonLd).expect(members);
        assert!(read.warnings[0].contains(named), "{:?}", read.warnings);
        assert_eq!(
            canonical(&read.graph),
            canonical(&turtle(&format!(":s :p 1 {kept} ."))),
            "{members}"
        );
    }
}

#[test]
fn what_is_kept_raises_no_alarm() {
    let text = document(
        r#""raw": {"@a": null}, "in": {"EN": "a", "@none": "b"}, "seq": [], "set": [], "x:at": "@me",
        "@reverse": {"x:r": {"id": "x:o"}}, "@nest": {"x:n": true}"#,
    );
    let expected = r#":s :p 1 ; :raw '{"@a":null}'^^rdf:JSON ; :in 'a'@en, 'b' ; :seq () ; :at '@me' ; :n true . :o :r :s ."#;
    let graph = strict().graph(text.as_bytes(), Syntax::JsonLd).unwrap();
    assert_eq!(canonical(&graph), canonical(&turtle(expected)));
}

#[test]
fn outside_messages_what_states_nothing_is_only_warned_of() {
    let reader = lenient().strict();
    let text = document(r#""x:q": [null, {"@value": null}], "@index": "a", "by": {"first": 2}"#);
    let read = reader.read(text.as_bytes(), Syntax::JsonLd).unwrap();
    assert_eq!(canonical(&read.graph), canonical(&turtle(":s :p 1 ; :by 2 .")));
    assert_eq!(read.warnings.len(), 4);
    assert!(reader.graph(document(r#""off": 2"#).as_bytes(), Syntax::JsonLd).is_err());
}

#[test]
fn a_context_holds_within_its_object() {
    let read = |members| strict().graph(document(members).as_bytes(), Syntax::JsonLd);
    let graph = read(
        r#""x:q": {"@context": {"off": "x:on", "link": null}, "id": "x:o", "off": 2}, "link": "x:l""#,
    );
    let expected = turtle(":s :p 1 ; :q :o ; :link :l . :o :on 2 .");
    assert_eq!(canonical(&graph.unwrap()), canonical(&expected));

    for members in [
        r#""x:q": {"@context": {"off": "x:on"}}, "off": 2"#,
        r#""x:q": {"@context": {"raw": "x:raw"}, "raw": {"off": 2}}"#,
        r#""x:q": {"@context": {"@propagate": false, "off": "x:on"}, "x:r": {"off": 2}}"#,
        r#""x:q": {"@context": [{"T": {"@id": "x:T", "@context": {"p": null}}}, {"p": "x:p"}],
            "@type": "T", "p": 2}"#,
    ] {
        assert!(matches!(read(members).unwrap_err().kind(), ReadErrorKind::Dropped(_)));
    }
}

#[test]
fn an_array_in_place_of_a_map_holds_nodes() {
    let text = document(r#""ids": [{"x:q": {"x:r": 2}}]"#);
    let graph = strict().graph(text.as_bytes(), Syntax::JsonLd).unwrap();
    assert_eq!(canonical(&graph), canonical(&turtle(":s :p 1 ; :ids [ :q [ :r 2 ] ] .")));
}

#[test]
fn a_repeated_key_is_an_error_unless_the_reader_is_lenient() {
    let text = b"{\"urn:x:p\": {\"urn:x:q\": 1,\n\"urn:x:\\u0071\": 2}}";
    let error = lenient().listing_faults().graph(text, Syntax::JsonLd).unwrap_err();
    assert!(error.to_string().contains(r#""urn:x:q" is given twice"#));
    assert!(error.lenient_would_read());
    assert!(strict().lenient().graph(text, Syntax::JsonLd).is_err());
    let read = lenient().lenient().read(text, Syntax::JsonLd).unwrap();
    assert_eq!(canonical(&read.graph), canonical(&turtle("[] :p [ :q 2 ] .")));
    assert!(read.warnings[0].starts_with("line 2: the key"), "{:?}", read.warnings);
}

#[test]
fn a_lenient_reader_keeps_an_invalid_iri() {
    let text = document("\n\"x:q\": [{\"id\": \"x:a#b#c\"}, {\"id\": \"x:a b\"}]");
    let read = lenient().lenient().read(text.as_bytes(), Syntax::JsonLd).unwrap();
    assert!(canonical(&read.graph).contains("<urn:x:q> <urn:x:a#b#c>"));
    assert_eq!((read.graph.len(), read.warnings.len()), (2, 2));
    assert!(read.warnings[0].starts_with("line 6: <urn:x:a#b#c> is not a valid IRI"));
}

#[test]
fn a_message_may_have_as_many_statements_as_its_limit() {
    let mut limits = Limits::peer();
    limits.message_triples = 3;
    let read = |text: &str| Reader::message(&limits).graph(text.as_bytes(), Syntax::JsonLd);
    assert_eq!(read(r#"{"urn:p": {"@set": [1, {}, {"@value": 2}]}}"#).unwrap().len(), 3);
    // The fault at the end shows whether the document got as far as the processor.
    let error = read(r#"{"urn:p": [1, {}, 2, {}], "@id": 5}"#).unwrap_err();
    assert_eq!(error.limit().unwrap().limit, Limit::MessageTriples);
}

#[test]
fn a_remote_context_must_be_supplied() {
    let text = br#"{"@context": "https://context.example", "@id": "urn:x:s", "p": 1}"#;
    let error = lenient().graph(text, Syntax::JsonLd).unwrap_err();
    assert_eq!(error.kind(), &ReadErrorKind::RemoteContext("https://context.example".into()));
    let reader =
        strict().with_context("https://context.example/", r#"{"@context": {"p": "urn:x:p"}}"#);
    assert_eq!(
        canonical(&reader.graph(text, Syntax::JsonLd).unwrap()),
        canonical(&turtle(":s :p 1 ."))
    );
}

fn random_json(rng: &mut Rng, depth: u8) -> String {
    let mut keys = [
        "@id",
        "@type",
        "@value",
        "@list",
        "@set",
        "@graph",
        "@reverse",
        "@included",
        "@nest",
        "@index",
        "@language",
        "x:p",
        "x:q",
        "link",
        "raw",
        "by",
        "in",
        "seq",
        "set",
        "g",
        "ids",
    ];
    rng.shuffle(&mut keys);
    let (count, kind) = (rng.usize(..3), rng.u8(..if depth == 0 { 1 } else { 5 }));
    let mut inner = || random_json(rng, depth - 1);
    match kind {
        0 => rng.choice(["1", "null", r#""x:a""#, r#""_:b""#, r#""en""#]).unwrap().to_owned(),
        1 => format!("[{}]", Vec::from_iter((0..count).map(|_| inner())).join(",")),
        _ => format!(
            "{{{}}}",
            Vec::from_iter(keys[..count].iter().map(|k| format!("{k:?}:{}", inner()))).join(",")
        ),
    }
}

#[test]
fn strict_and_lenient_agree_on_random_keywords() {
    let (mut rng, mut admitted) = (Rng::with_seed(5), 0);
    for _ in 0..1500 {
        let key = rng.choice(["x:q", "@graph", "@included", "seq", "g", "ids"]).unwrap();
        let text = document(&format!("{key:?}: {}", random_json(&mut rng, 3)));
        let read = lenient().read(text.as_bytes(), Syntax::JsonLd);
        let tripped = read.as_ref().is_err_and(|error| error.to_string().contains("combined"));
        let unforeseen = |warning: &String| warning.contains("has no form in RDF");
        assert!(!read.iter().flat_map(|read| &read.warnings).any(unforeseen), "{text}");
        assert!(!tripped, "the parser panicked on {text}");
        if let Ok(graph) = strict().graph(text.as_bytes(), Syntax::JsonLd) {
            let read = read.unwrap();
            assert_eq!((canonical(&graph), read.warnings.len()), (canonical(&read.graph), 0));
            admitted += 1;
        }
    }
    assert!(admitted > 100, "{admitted}");
}
