//! JSON-LD is given its standard meaning, or is refused.

use symbolon_rdf::oxrdf::NamedNode;
use symbolon_rdf::{Digest, Limits, ReadError, Reader, Syntax, changed_reading};

use crate::{PREFIXES, canonical, canonical_quads, lenient, strict, turtle};

fn read(reader: Reader, json: &str) -> Result<String, ReadError> {
    Ok(canonical_quads(&reader.dataset(json.as_bytes(), Syntax::JsonLd)?.graph))
}

#[track_caller]
fn means(reader: Reader, json: &str, trig: &str) {
    let expected = lenient().dataset(format!("{PREFIXES}{trig}").as_bytes(), Syntax::TriG).unwrap();
    assert_eq!(read(reader, json).unwrap(), canonical_quads(&expected.graph));
}

/// A document whose vocabulary is `urn:x:`, with more terms and these members.
fn with(terms: &str, members: &str) -> String {
    format!(r#"{{"@context": {{"@vocab": "urn:x:", {terms}}}, "@id": "urn:x:s", {members}}}"#)
}

#[test]
fn the_scoped_context_of_every_type_applies() {
    let terms = r#""A": {"@context": {"m": "urn:x:am", "n": "urn:x:an"}},
        "B": {"@context": {"n": "urn:x:bn"}}"#;
    let json = with(terms, r#""@type": ["B", "A"], "m": -5, "n": {"m": 1}"#);
    means(strict(), &json, ":s a :A, :B ; :am -5 ; :bn [ :m 1 ] .");
    assert_eq!(changed_reading(json.as_bytes(), Syntax::JsonLd), Some("a scoped context"));
}

#[test]
fn a_property_context_holds_at_every_depth_and_in_maps() {
    let terms = r#""A": {"@context": {"p": {"@context": {"n": "urn:x:pn"}}}}"#;
    let json = with(terms, r#""@type": "A", "p": {"n": 1, "q": {"n": 2}}"#);
    means(strict(), &json, ":s a :A ; :p [ :pn 1 ; :q [ :pn 2 ] ] .");
    let terms = r#""g": {"@container": ["@graph", "@id"], "@context": {"n": "urn:x:gn"}}"#;
    means(strict(), &with(terms, r#""g": {"urn:x:h": {"n": 1}}"#), ":s :g :h . :h { [] :gn 1 }");
}

#[test]
fn a_map_is_read_under_a_type_whose_context_does_not_change_it() {
    let terms = r#""A": {"@context": {"m": {"@container": "@id"}}}"#;
    let members = r#""@type": "A", "m": {"urn:x:o": {"p": 1}}, "@reverse": {"r": {"p": 2}}"#;
    means(strict(), &with(terms, members), ":s a :A ; :m :o . :o :p 1 . [] :r :s ; :p 2 .");
}

#[test]
fn what_is_dropped_goes_by_the_scope() {
    let terms = r#""A": {"@context": {"n": null}}"#;
    means(strict(), &with(terms, r#""n": 1"#), ":s :n 1 .");
    let error = read(strict(), &with(terms, r#""@type": "A", "n": 1"#)).unwrap_err();
    assert!(error.to_string().contains("would be dropped"), "{error}");
}

#[test]
fn numbers_have_the_standard_forms() {
    for (number, expected) in [
        ("9.95", "'9.949999999999999E0'^^xsd:double"),
        ("0.30000000000000004", "3.0E-1"),
        ("1e-7", "1.0E-7"),
        ("-1234567890123456.5", "-1.234567890123457E15"),
        ("100000000000000000001", "100000000000000000001"),
        ("1e20", "100000000000000000000"),
        ("1000000000000000000000", "1.0E21"),
        ("-0", "0"),
        ("2.0", "2"),
        (r#"{"@value": 20, "@type": "http://www.w3.org/2001/XMLSchema#double"}"#, "2.0E1"),
    ] {
        means(strict(), &format!(r#"{{"urn:x:n": {number}}}"#), &format!("[] :n {expected} ."));
    }
    assert!(read(strict(), r#"{"urn:x:n": 1e999}"#).is_err());
}

#[test]
fn a_json_literal_is_canonical() {
    let json =
        with(r#""j": {"@type": "@json"}"#, r#""j": {"Ａ": [1.50, null], "😀": {"@id": 1E2}}"#);
    means(strict(), &json, r#":s :j '{"😀":{"@id":100},"Ａ":[1.5,null]}'^^rdf:JSON ."#);
}

#[test]
fn the_literals_of_the_first_release_can_be_had() {
    let json =
        with(r#""j": {"@type": "@json"}"#, r#""n": [9.95, 1e20, 7], "j": {"😀": 1, "Ａ": 2}"#);
    let graph = strict().with_legacy_literals().graph(json.as_bytes(), Syntax::JsonLd).unwrap();
    let expected = turtle(r#":s :n 9.95E0, 1.0E20, 7 ; :j '{"Ａ":2,"😀":1}'^^rdf:JSON ."#);
    let hash = |graph| Digest::of_graph(graph, &Limits::peer()).unwrap();
    assert_eq!(hash(&graph), hash(&expected));
}

#[test]
fn blank_nodes_that_are_alike_stay_apart() {
    let twice = r#"[{"urn:x:p": 1}, {"urn:x:p": 1}]"#;
    means(strict(), twice, "[] :p 1 . [] :p 1 .");
    means(strict(), &format!(r#"{{"@included": {twice}}}"#), "[] :p 1 . [] :p 1 .");
    let named = format!(r#"{{"@id": "urn:x:g", "@graph": {{"@set": {twice}}}}}"#);
    means(strict(), &named, ":g { [] :p 1 . [] :p 1 }");
}

#[test]
fn iris_are_compared_as_text() {
    let json = r#"{"http://h/A": 1, "http://h/%41": 2, "http://h/./A": 3}"#;
    means(strict(), json, "[] <http://h/A> 1 ; <http://h/%41> 2 ; <http://h/./A> 3 .");
}

#[test]
fn a_reference_keeps_its_slashes() {
    let json = with(r#""@base": "http://h", "p": {"@type": "@id"}"#, r##""p": ["#me", "..//a"]"##);
    means(strict(), &json, ":s :p <http://h#me>, <http://h//a> .");
    let json = r##"{"@context": {"@base": "http://h", "@vocab": "#"}, "p": 1}"##;
    assert!(read(strict(), json).unwrap_err().to_string().contains("has no path"));
}

#[test]
fn a_prefix_need_not_be_a_scheme() {
    let terms =
        r#""my_ns": "urn:m:", "é": "my_ns:é/", "n": "my_ns:n", "my_ns:l": {"@type": "@id"}"#;
    let json = with(terms, r#""@type": "my_ns:T", "n": 1, "my_ns:l": "é:o", "my_ns:p": 2"#);
    means(strict(), &json, ":s a <urn:m:T> ; <urn:m:n> 1 ; <urn:m:l> <urn:m:é/o> ; <urn:m:p> 2 .");
    assert!(read(strict(), &with(r#""n": "no_ns:n""#, r#""n": 1"#)).is_err());
}

#[test]
fn a_remote_context_does_not_change_those_after_it() {
    let reader = strict()
        .with_base(NamedNode::new("urn:x:/").unwrap())
        .with_context("urn:c", r#"{"@context": {"@base": "urn:no:", "p": "urn:x:p"}}"#);
    let json = r##"{"@context": ["urn:c", {"@base": "urn:b", "p": "urn:x:q"}, "urn:c"],
        "@id": "#s", "p": 1}"##;
    means(reader, json, "<urn:b#s> :p 1 .");
}

#[test]
fn two_remote_contexts_may_protect_the_same_term() {
    let context = r#"{"@context": {"@protected": true,
        "T": {"@id": "urn:x:T", "@context": {"p": "urn:x:p"}}}}"#;
    let reader = || strict().with_context("urn:a", context).with_context("urn:b", context);
    means(
        reader(),
        r#"{"@context": ["urn:a", "urn:b"], "@type": "T", "p": 1}"#,
        "[] a :T ; :p 1 .",
    );
    let error = read(reader(), r#"{"@context": ["urn:a", {"T": "urn:x:U"}]}"#).unwrap_err();
    assert!(error.to_string().contains("protected term redefinition"), "{error}");
}

#[test]
fn a_null_is_no_empty_list() {
    let json = with(r#""l": {"@container": "@list"}"#, r#""l": null, "p": 1"#);
    means(lenient(), &json, ":s :p 1 .");
}

#[test]
fn a_large_graph_shares_its_blank_nodes_throughout() {
    let nodes = crate::repeated(3000, |n| format!(r#"{{"@id": "_:a b", "urn:x:p": {n}}},"#));
    let json = format!(r#"{{"@graph": [{nodes} {{}}]}}"#);
    let values = crate::repeated(2999, |n| format!("{n},"));
    let graph = lenient().graph(json.as_bytes(), Syntax::JsonLd).unwrap();
    assert_eq!(canonical(&graph), canonical(&turtle(&format!("[] :p {values} 2999 ."))));
}

#[test]
fn what_the_processor_would_misread_is_refused() {
    for (terms, members) in [
        (r#""A": {"@context": {"r": "urn:x:other"}}"#, r#""@type": "A", "@reverse": {"r": {}}"#),
        (
            r#""A": {"@context": {"m": {"@container": "@id", "@context": {"p": "urn:x:q"}}}}"#,
            r#""@type": "A", "m": {"urn:x:o": {"p": 1}}"#,
        ),
        (r#""r": {"@container": "@id"}"#, r#""@reverse": {"r": {"urn:x:o": {}}}"#),
        (r#""r": {"@reverse": "urn:x:r", "@context": {}}"#, r#""r": {}"#),
        (r#""p": {"@context": [{"@propagate": false}, {}]}"#, r#""p": {}"#),
        (
            r#""m": {"@container": "@type"}, "A": {"@context": {}}"#,
            r#""m": {"A": {"p": {"q": 1}}}"#,
        ),
        (r#""p": "urn:x:p""#, r#""@type": "_:a.b""#),
    ] {
        let error = read(lenient(), &with(terms, members)).unwrap_err();
        assert!(error.to_string().contains("cannot be read"), "{error}");
    }
}

#[test]
fn an_error_of_expansion_has_its_line() {
    let json = "{\"urn:x:p\": [\n{\"urn:x:q\": 1},\n{\"@id\": 5}]}";
    let error = read(lenient().listing_faults(), json).unwrap_err();
    assert_eq!(error.to_string(), "line 3, column 1: not valid JSON-LD: invalid @id value");
}
