//! What a lenient compiler reads, and that a strict one never does.

use symbolon_rdf::Limits;
use symbolon_rdf::oxrdf::Literal;
use symbolon_shacl::{Compiler, Options, Report, ValidationError};

use crate::support::{
    compile, compile_with, graph, lines, on_small_stack, options, validate_with, warnings,
};

fn lenient() -> Options {
    options(|options| options.lenient = true)
}

fn validate(shapes: &str, data: &str) -> Result<Report, ValidationError> {
    validate_with(lenient(), shapes, data)
}

fn matches(pattern: &str, text: &str) -> Result<bool, ValidationError> {
    let (text, pattern) = (Literal::from(text), Literal::from(pattern));
    Ok(validate(&format!("[] sh:targetNode {text} ; sh:pattern {pattern} ."), "")?.conforms())
}

#[test]
fn each_liberty_gives_a_verdict_and_a_warning() {
    for (settings, results, warning) in [
        ("sh:pattern '^a', 'c$'", 1, "more than one sh:pattern; each applies"),
        ("sh:maxLength '1'^^xsd:int", 1, "its text is read as one"),
        ("sh:class [ owl:unionOf ( :A :B ) ]", 1, "no value meets it"),
        ("sh:pattern 'AB' ; sh:flags 'gi'", 0, "flags that XPath lacks"),
        ("sh:maxCount 0 ; sh:severity 'high'", 1, "sh:severity needs an IRI"),
        ("sh:qualifiedMinCount 1 ; sh:qualifiedValueShape [ sh:in (1) ], [ sh:in (2) ]", 2, "each"),
        ("sh:targetClass [] ; sh:minCount 1", 0, "it selects nothing"),
        ("sh:js []", 0, "so it is ignored"),
    ] {
        let shapes = format!(":S sh:targetNode :x ; sh:path :p ; {settings} .");
        assert!(compile(&shapes).is_err(), "{settings}");
        let report = validate(&shapes, ":x :p 'ab' .").unwrap();
        assert_eq!(report.results().len(), results, "{settings}");
        assert!(warnings(&report).contains(warning), "{}", warnings(&report));
    }
}

#[test]
fn an_owl_class_targets_its_instances() {
    let class = |n, _| format!(":C{n} a owl:Class, sh:NodeShape ; sh:nodeKind sh:Literal .");
    let report = validate(&lines(0..50, class), ":x a :C49 .").unwrap();
    assert_eq!((report.results().len(), report.checks_not_run()), (1, 0));
    assert!(warnings(&report).contains("and 47 more, each of which is an owl:Class"));
}

#[test]
fn a_fault_is_an_error_only_for_a_node_that_reaches_it() {
    let shapes = ":S sh:targetClass :C ; sh:property [ sh:path :p ; sh:node :Faulty ] .
                  :Faulty sh:nodeKind sh:IRI ; sh:minLength 'one' .";
    let report = validate(shapes, ":x a :C .").unwrap();
    assert_eq!(report.to_string(), "Conforms (1 focus node), but 1 check did not run.");
    assert!(matches!(validate(shapes, ":x a :C ; :p 1 ."), Err(ValidationError::IllFormed(_))));
    let negated = ":S sh:targetNode :x ; sh:not [ sh:class :C ; sh:minCount 1 ] .";
    assert!(matches!(validate(negated, ""), Err(ValidationError::IllFormed(_))));
}

#[test]
fn a_strict_compiler_takes_no_liberty() {
    let strict = Compiler::new(&Limits::peer()).options(lenient()).strict();
    assert!(strict.compile(&graph(":S sh:pattern '(?!a)' .")).is_err());
    assert!(strict.compile(&graph(":S sh:property [] .")).is_err());
}

#[test]
fn patterns_are_read_as_their_authors_meant() {
    let pairs = r"^([a-z]|[\ud800-\udbff][\udc00-\udfff])+$";
    for (pattern, matching, other) in [
        ("^(?!TMP)[A-Z0-9]+$", "PMT1", "TMP1"),
        (r"^(?=.*\d)(?=.*[a-z]).{3,4}$", "é1a", "abc"),
        ("(?<=a|éé)b", "ééb", "éb"),
        (r"(?<!\d)\bx$", "1 x", "1x"),
        ("^((?!ab).)*$", "bba", "bab"),
        (r"^(a+)(b|c)\1\2$", "aacaac", "aacac"),
        (r"^[(?!]\(?!$", "?(!", "a!"),
        (pairs, "a🍕", "aé"),
        (r"^\ud83c[\udf54-\udf55]$", "🍕", "🍖"),
        (r"^[^\ud800-\udfff]$", "🍕", "ab"),
        (r"^[ -\udfff]$", "é", "\u{E000}"),
        (r"^\w[\w.]\Z", "__", "_$"),
        ("^{a{,2}}$", "{aa}", "{aaa}"),
    ] {
        assert_eq!(matches(pattern, matching), Ok(true), "/{pattern}/ on {matching}");
        assert_eq!(matches(pattern, other), Ok(false), "/{pattern}/ on {other}");
    }
}

#[test]
fn an_empty_look_ahead_changes_no_match() {
    const ATOMS: [&str; 8] = ["a", "é", ".", "[^a]", "(a|éb)", "(a*|b)", r"\b", "$"];
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..150 {
        let mut piece = |_| {
            let count = random.choice(["", "", "*", "+", "?", "{2}", "{1,2}"]).unwrap();
            format!("({}){count}", random.choice(ATOMS).unwrap())
        };
        let pattern = format!("^{}$", (0..3).map(&mut piece).collect::<String>());
        let text: String =
            (0..random.usize(..5)).map(|_| random.choice(['a', 'b', 'é', ' ']).unwrap()).collect();
        let expected = regex::Regex::new(&pattern).unwrap().is_match(&text);
        assert_eq!(
            matches(&format!("(?=){pattern}"), &text),
            Ok(expected),
            "/{pattern}/ on {text}"
        );
    }
}

#[test]
fn look_around_takes_bounded_work() {
    assert_eq!(matches("^(?!b)(a+)+$", &("a".repeat(100) + "!")), Ok(false));
    let mut limits = Limits::peer();
    limits.steps = 100_000;
    for pattern in ["(?=.*b)", "(?!b)(a?){999999999}"] {
        let shapes = format!("[] sh:targetNode '{}' ; sh:pattern '{pattern}' .", "a".repeat(1_000));
        let outcome = compile_with(lenient(), &shapes).unwrap().validate(&graph(""), &limits);
        assert!(matches!(outcome, Err(ValidationError::Limit(_))), "{pattern}");
    }
}

#[test]
fn recursion_through_negation_follows_the_data() {
    let shapes = ":Tree sh:targetNode :n0 ; sh:xone (
        [ sh:path :leaf ; sh:minCount 1 ] [ sh:path :child ; sh:minCount 1 ; sh:node :Tree ] ) .";
    assert!(validate(shapes, ":n0 :child [ :child [ :leaf 1 ] ] .").unwrap().conforms());
    assert!(!validate(shapes, ":n0 :child [ :child [] ] .").unwrap().conforms());
    assert!(validate(shapes, ":n0 :child [ :child :n0 ] .").unwrap().conforms());
    on_small_stack(move || {
        let chain = lines(0..5_000, |this, next| format!(":n{this} :child :n{next} ."));
        assert!(matches!(validate(shapes, &chain), Err(ValidationError::Limit(_))));
    });
}

#[cfg(feature = "sparql")]
#[test]
fn queries_are_read_as_rdflib_reads_them() {
    for (select, warning) in [
        ("SELECT $this { $this rdf:type :C }", "does not declare rdf:"),
        ("SELECT $this ?v { $this :p/:q ?v } GROUP BY ?v HAVING (COUNT(*) > 1)", "?this outside"),
        ("SELECT $this (COUNT(?v) AS ?n) { $this :r ?v } HAVING (COUNT(?v) = 0)", "?this outside"),
        ("SELECT $this ?value { $this :p ?value } GROUP BY $this", "?value outside"),
        (
            "SELECT $this { { SELECT (COUNT(*) AS ?n) { $this :p [] } } FILTER (?n = 2) }",
            "subquery",
        ),
        ("SELECT $this { $this (<>|!<>)* :C }", "relative IRI"),
        (r#"SELECT $this { FILTER (REGEX(STR($this), "(?<=/)x")) }"#, "REGEX with look-around"),
        ("SELECT $this { BIND (:f(1) AS ?v) FILTER (!BOUND(?v)) }", ":f, which is not defined"),
    ] {
        let shapes = format!(":S sh:targetClass :C ; sh:sparql [ sh:select '{select}' ] .");
        let report = validate(&shapes, ":x a :C ; :p [ :q 1 ], [ :q 1 ] . :y :p 1 .").unwrap();
        assert_eq!(report.results().len(), 1, "{select}");
        assert!(warnings(&report).contains(warning), "{}", warnings(&report));
    }
}
