//! The worst inputs that we know, and large ordinary ones. The JavaScript package is tested on them too.

use std::ops::Range;

/// What goes before each text in Turtle.
pub const PREFIXES: &str = "PREFIX : <http://example.org/> PREFIX sh: <http://www.w3.org/ns/shacl#>
    PREFIX rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#>
    PREFIX xsd: <http://www.w3.org/2001/XMLSchema#> ";

pub enum Work {
    Validate { shapes: String, data: String },
    Hash(String),
    ReadJsonLd(String),
}

/// Every input, with its name.
pub fn all() -> impl Iterator<Item = (&'static str, Work)> {
    [shape_cases(), pattern_cases(), hash_cases(), json_ld_cases()].into_iter().flatten()
}

/// Joins a text for each number, which is given with the next.
fn each(numbers: Range<usize>, text: impl Fn(usize, usize) -> String) -> String {
    numbers.map(|n| text(n, n + 1)).collect()
}

fn validate(shapes: impl Into<String>, data: impl Into<String>) -> Work {
    Work::Validate { shapes: shapes.into(), data: data.into() }
}

fn chain(links: usize) -> String {
    each(0..links, |n, next| format!(":n{n} :next :n{next} .\n"))
}

fn shape_cases() -> Vec<(&'static str, Work)> {
    let nested = each(0..10_000, |n, next| format!(":S{n} sh:node :S{next} ."));
    let doubling = each(0..40, |n, next| format!(":S{n} sh:and (:S{next} :S{next}) ."));
    let forking = each(0..40, |n, next| format!(":S{n} sh:path :p ; sh:property :S{next} ."));
    let alternatives = each(0..500, |n, _| format!("[ sh:path :p{n} ; sh:minCount 1 ] "));
    let any_of = format!(":S0 sh:targetSubjectsOf :next ; sh:or ({alternatives}) .");
    let values = each(0..9_000, |n, _| format!(":x :p {n} ; :q 1{n:05} ."));
    let on_x = |shapes: &str| format!(":S0 sh:targetNode :x . {shapes}");
    let all_paths = ":S sh:targetSubjectsOf :next ; sh:path [ sh:zeroOrMorePath :next ] ; \
                     sh:minCount 1 .";
    let recursive = ":S sh:targetNode :n0 ; sh:property [ sh:path :next ; sh:node :S ] .";
    vec![
        ("a cyclic list", validate(on_x(":S0 sh:in :l . :l rdf:first 1 ; rdf:rest :l ."), "")),
        ("a cyclic path", validate(on_x(":S0 sh:path _:p . _:p sh:inversePath _:p ."), "")),
        ("a chain of 10,000 shapes", validate(on_x(&nested), "")),
        ("sh:and doubling 40 deep", validate(on_x(&(doubling + ":S40 sh:class :C .")), "")),
        (
            "a report of 2^40 results",
            validate(
                on_x(&(forking + ":S40 sh:path :q ; sh:minCount 1 .")),
                ":x :p :x, :y . :y :p :x, :y .",
            ),
        ),
        ("sh:or of 500, failed by 9,000 nodes", validate(any_of, chain(9_000))),
        (
            "sh:lessThan on 9,000 by 9,000",
            validate(on_x(":S0 sh:path :p ; sh:lessThan :q ."), values),
        ),
        ("every path in a chain of 9,000", validate(all_paths, chain(9_000))),
        ("a recursive shape on 100,000 links", validate(recursive, chain(100_000))),
    ]
}

fn pattern_cases() -> Vec<(&'static str, Work)> {
    let matching = |pattern: &str, text: &str| {
        validate(
            format!(":S sh:targetObjectsOf :p ; sh:pattern '{pattern}' ."),
            format!(":x :p '{text}' ."),
        )
    };
    let mut rng = fastrand::Rng::with_seed(1);
    let noise: String = (0..900_000).map(|_| if rng.bool() { 'a' } else { 'b' }).collect();
    let similar = each(0..500, |n, _| {
        format!(r":S sh:property [ sh:path :p{n} ; sh:maxCount 1 ; sh:pattern '^\\w+-{n}$' ] .")
    });
    vec![
        ("pattern ^(a+)+$", matching("^(a+)+$", &("a".repeat(100_000) + "!"))),
        ("pattern of 90,000 states", matching("(a{1,300}){1,300}", &"a".repeat(100))),
        ("pattern that defeats a DFA", matching("[ab]*a[ab]{18}[cd]", &noise[..400_000])),
        (
            "500 property shapes with patterns",
            validate(similar + ":S sh:targetNode :x .", ":x :p7 'a-7' ."),
        ),
    ]
}

fn hash_cases() -> Vec<(&'static str, Work)> {
    let clique = each(0..12, |a, _| each(0..12, |b, _| format!("_:n{a} :p _:n{b} .")));
    let tree = each(1..1365, |n, _| format!("_:n{} :p _:n{n} .", (n - 1) / 4));
    let ring = each(0..5_000, |n, next| format!("_:n{n} :p _:n{} .", next % 5_000));
    let list = format!(":x :p ({}) .", "1 ".repeat(5_000));
    let protocol = |link: &str| {
        let shapes =
            each(0..500, |n, _| format!("[ sh:property [ sh:path :p{n} ; sh:minCount 1 ] ] "));
        Work::Hash(format!(":S {link} ({shapes}) ."))
    };
    vec![
        ("hash: a clique of 12", Work::Hash(clique)),
        ("hash: a regular tree of 1,365", Work::Hash(tree)),
        ("hash: a ring of 5,000", Work::Hash(ring)),
        ("hash: a list of 5,000 equal members", Work::Hash(list)),
        ("hash: sh:or of 500 similar shapes", protocol("sh:or")),
    ]
}

fn json_ld_cases() -> Vec<(&'static str, Work)> {
    let deep = r#"{"urn:p":"#.repeat(10_000) + "1" + &"}".repeat(10_000);
    let terms = |definition: fn(usize) -> String| {
        each(0..4_000, |n, next| format!(r#""t{n}": "{}","#, definition(next)))
    };
    let linked =
        format!(r#"{{"@context": {{{} "t4000": "urn:"}}, "t0": 1}}"#, terms(|n| format!("t{n}:a")));
    let copied = format!(
        r#"{{"@context": {{{} "p": "urn:p"}}, "p": [{} 1]}}"#,
        terms(|n| format!("urn:{n}")),
        r#"{"@context": {}, "p": 1},"#.repeat(9_000)
    );
    let scoped = each(0..4_000, |n, _| format!(r#""t{n}": {{"@id": "urn:t", "@context": {{}}}},"#));
    let scoped = format!(r#"{{"@context": {{{scoped} "p": "urn:p"}}}}"#);
    let values = format!(r#"{{"urn:p": [{} 1]}}"#, "{},".repeat(200_000));
    vec![
        ("JSON-LD with 4,000 scoped contexts", Work::ReadJsonLd(scoped)),
        ("JSON-LD node with 200,000 values", Work::ReadJsonLd(values)),
        ("JSON-LD 10,000 deep", Work::ReadJsonLd(deep)),
        ("JSON-LD context chain of 4,000", Work::ReadJsonLd(linked)),
        ("JSON-LD context copied 9,000 times", Work::ReadJsonLd(copied)),
    ]
}
