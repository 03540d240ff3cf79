//! Queries over a graph.

use std::cell::RefCell;

use symbolon_rdf::oxrdf::NamedNodeRef;
use symbolon_rdf::sparql::spareval::{QueryEvaluator, QueryResults};
use symbolon_rdf::sparql::spargebra::Query;
use symbolon_rdf::sparql::{self, Plan, QueryError, View};
use symbolon_rdf::vocab::xsd;
use symbolon_rdf::{Budget, Limit, Limits, Prefixes};

use crate::{on_small_stack, repeated, turtle};

fn parse(text: &str) -> Result<Query, QueryError> {
    let prefixes = Prefixes::new().with("", "urn:x:").with("xsd", xsd::NAMESPACE);
    sparql::parse(text, &prefixes, None, &Limits::local())
}

fn count(pattern: &str, view: View<'_>) -> Result<usize, QueryError> {
    let plan = Plan::new(parse(&format!("SELECT * {{ {pattern} }}"))?);
    Ok(solutions(plan.execute(view).unwrap()))
}

fn solutions(results: QueryResults<'_>) -> usize {
    match results {
        QueryResults::Solutions(solutions) => solutions.flatten().count(),
        _ => unreachable!(),
    }
}

#[test]
fn planning_changes_no_answer() {
    let data = turtle(":a :p :b, :c . :b :p :c ; :q 1 . :c :q 2 . :d :p :d .");
    for (inner, expected) in [
        ("?o :q ?n . ?x :p ?o", 3),
        ("?s :p [ :q 1 ]", 2),
        ("?s :p+ ?x . ?x :q 2", 3),
        ("?s :p ?x MINUS { ?x :p ?y . ?y :q 2 }", 4),
        ("?s :p ?x { ?x :q 1 } UNION { ?x :p :d }", 3),
        ("?o :p ?x OPTIONAL { ?x :q ?n FILTER(?o = :b) } FILTER(BOUND(?n))", 1),
        ("VALUES ?n { 1 } ?o :q ?n", 1),
        ("?s :p ?x OPTIONAL { ?x :q ?n } FILTER(!BOUND(?n))", 1),
    ] {
        let pattern = format!("?s :p ?o FILTER EXISTS {{ {inner} }}");
        let as_written = parse(&format!("SELECT * {{ {pattern} }}")).unwrap();
        let unplanned = QueryEvaluator::new().prepare(&as_written).execute(&data).unwrap();
        assert_eq!(solutions(unplanned), expected, "{inner}");
        assert_eq!(count(&pattern, View::new(&data)), Ok(expected), "{inner}");
    }
}

#[test]
fn every_kind_of_pattern_matches() {
    let (data, shapes) = (turtle(":a :p :b, :c . :b :p :c ; :q 1 ."), turtle(":z :r :b, :y ."));
    let view = View::new(&data).with_named(NamedNodeRef::new("urn:x:g").unwrap(), &shapes);
    for (pattern, expected) in [
        ("?s ?p ?o", 4),
        (":a :p :b", 1),
        (":b ?p ?o", 2),
        (":b ?p :c", 1),
        ("?s :p :c", 2),
        ("?s ?p 1", 1),
        ("?s :p+ ?o", 3),
        ("?s :r ?o", 0),
        ("GRAPH :g { :z :r ?o } ?o :q ?n", 1),
        ("GRAPH ?g { ?s ?p ?o }", 2),
    ] {
        assert_eq!(count(pattern, view.clone()), Ok(expected), "{pattern}");
    }
    let budget = RefCell::new(Budget::new(Limit::ValidationSteps, 30));
    assert_eq!(count("?s ?p ?o", view.with_budget(&budget)), Ok(1));
    assert!(budget.borrow_mut().spend(0).is_err());
}

#[test]
fn filters_hold_where_their_values_say_so() {
    for (x, y, filter) in [
        ("'2024-05-01'^^xsd:date", "'2020-01-01'^^xsd:date", "?x > ?y && YEAR(?x) = 2024"),
        ("'2024'^^xsd:gYear", "'2020'^^xsd:gYear", "?x > ?y"),
        ("'10:00:00'^^xsd:time", "'09:00:00'^^xsd:time", "?x > ?y"),
        ("10", "3", "?x / ?y * 1.5 = 4.999999999999999999"),
        ("-10", "3", "?x / ?y * -1.5 = 4.999999999999999999"),
        ("1000", "3", "?x / (10 / ?y) > 300 && ?x / (10 / ?y) < 300.001"),
        ("0", "1.5", "?x / ?y = 0"),
        ("6", "7", "sameTerm(?x * ?y, 42) && sameTerm(?x / 4, 1.5)"),
        ("2e0", "'3'^^xsd:float", "?x * ?y = 6 && DATATYPE(?y / 2) = DATATYPE(?y)"),
        ("1", "0", "COALESCE(?x / ?y, ?x * 'a', 9) = 9"),
        ("10.50", "007", "STR(?x) = '10.50' && STR(?y) = '007' && STR(?x + ?y) = '17.5'"),
        ("'5'^^xsd:int", ":b", "DATATYPE(?x) = xsd:int && ?x = 5 && STR(?y) = 'urn:x:b'"),
        ("100000000000000000000", "0.30000000000000004441", "?x > 100 && ?y > 0.3 && ?y < 0.31"),
        ("-1000000000000000000000000", "'1.5'^^xsd:integer", "?x < 0 && !isNumeric(?y)"),
        ("'a b'", r"'^\\w{3,30}$'", "!REGEX(?x, ?y) && REGEX('A_b', ?y) && REGEX('A', 'a', 'i')"),
        ("'a1'", "'(a)(1)'", r"REPLACE(?x, ?y, '$1_$20\\$\\\\') = 'a_10$\\'"),
        ("'a.'@en", "'.'", "REPLACE(?x, ?y, '$1', 'q') = 'a$1'@en"),
        ("1.0", "'a'@en", "?x = 1 && STR(?y) = 'a'"),
        ("1.0", "[]", "?x = 1 && COALESCE(STR(?y), DATATYPE(?y), STR(?unbound), 9) = 9"),
    ] {
        let data = turtle(&format!(":a :x {x} ; :y {y} ."));
        let pattern = format!("?s :x ?x ; :y ?y FILTER({filter})");
        assert_eq!(count(&pattern, View::new(&data)), Ok(1), "{filter}");
    }
}

#[test]
fn a_regular_expression_that_cannot_run_is_refused() {
    let filtered = |filter| parse(&format!("ASK {{ ?s ?p ?o FILTER({filter}) }}"));
    for filter in ["!REGEX(?o, '^(?!x)')", "REGEX(?o, 'a', 'z')", "REPLACE(?o, '(', '') = ''"] {
        assert!(matches!(filtered(filter), Err(QueryError::Regex(_))), "{filter}");
    }
    for filter in ["REGEX(?o, '^a+$', 'i')", "REGEX(?o, '(', 'q')", "REGEX(?o, ?p)"] {
        assert!(filtered(filter).is_ok(), "{filter}");
    }
    let data = turtle(":a :p '(' .");
    let run =
        |form| Plan::new(parse(&format!("{form} {{ ?s ?p ?o FILTER(!REGEX('', ?o)) }}")).unwrap());
    assert!(run("ASK").execute(&data).is_err());
    let Ok(QueryResults::Solutions(mut rows)) = run("SELECT *").execute(&data) else { panic!() };
    assert!(rows.next().unwrap().unwrap_err().to_string().contains("regular expression"));
}

#[test]
fn iris_and_numbers_can_be_concatenated() {
    let pattern = "{ SELECT (GROUP_CONCAT(?o) AS ?all) { ?s ?p ?o } } FILTER(STRLEN(?all) = 12)";
    assert_eq!(count(pattern, View::new(&turtle(":a :p :b, 1.50 ."))), Ok(1));
}

#[test]
fn an_undeclared_prefix_is_named() {
    let error =
        parse("PREFIX my-ns: <urn:m:> ASK { _:b my-ns:p owl:Thing ; :q 'a:b'^^xsd:string }");
    assert!(error.unwrap_err().to_string().ends_with("no prefix is declared for owl:"));
    assert!(!parse("ASK { ?s owl:p }").unwrap_err().to_string().contains("declared"));
}

#[test]
fn service_is_refused_wherever_it_hides() {
    for query in
        ["ASK { SERVICE SILENT :s {} }", "SELECT * {} ORDER BY (!EXISTS { SERVICE :s {} })"]
    {
        assert_eq!(parse(query), Err(QueryError::Service));
    }
    assert!(parse(&format!("ASK {{ ?s :service 'SERVICE {0}' # {0}\n}}", "{".repeat(99))).is_ok());
}

#[test]
fn groups_that_are_joined_count_as_one() {
    let group = repeated(30, |i| format!("?v{i} :p ?v{} .", i + 1));
    let query = |groups| format!("ASK {{ {} }}", format!("{group} ?v0 :p+ ?v1 .").repeat(groups));
    assert!(parse(&query(1)).is_ok());
    assert!(matches!(parse(&query(8)), Err(QueryError::Limit(_))));
}

#[test]
fn a_query_runs_or_is_too_deep() {
    let graph = turtle(":a :p :a .");
    let shapes: [&(dyn Fn(usize) -> String + Sync); 10] = [
        &|n| format!("FILTER({}1{})", "STR(".repeat(n), ")".repeat(n)),
        &|n| format!("{}{}", "FILTER EXISTS {".repeat(n), "}".repeat(n)),
        &|n| format!("FILTER({}true)", "?a || ".repeat(n)),
        &|n| format!("{}?s ?p ?o{}", "{".repeat(n), "}".repeat(n)),
        &|n| format!("FILTER({}1{})", "(".repeat(n), ")".repeat(n)),
        &|n| format!("FILTER({}1)", "1+".repeat(n)),
        &|n| format!("?s {}:p ?o", ":p|".repeat(n)),
        &|n| format!("{}{{}}", "{ ?s :p ?o } UNION ".repeat(n)),
        &|n| repeated(n, |i| format!("BIND(1 AS ?v{i})")),
        &|n| repeated(n, |i| format!("?v{i} :p ?v{} .", i + 1)),
    ];
    for shape in shapes {
        let run = |size| on_small_stack(|| count(&shape(size), View::new(&graph)));
        assert!(run(20).unwrap() > 0, "{}", shape(2));
        for size in [30, 41, 58, 61, 123] {
            assert!(matches!(run(size), Ok(1..) | Err(QueryError::Limit(_))), "{}", shape(2));
        }
        assert!(matches!(run(5000), Err(QueryError::Limit(_))), "{}", shape(2));
    }
}

#[test]
fn a_name_may_hold_any_number_of_dots() {
    let graph = turtle("<urn:x:s> <urn:x:a.b.c> <urn:x:1.2..3> , 'x:a.b.c' .");
    for pattern in [r"?s :a.b.c :1.2..3.", r"?s :a\.b.c 'x:a.b.c'", "_:a.b.c :a.b.c :1.2..3"] {
        assert_eq!(count(pattern, View::new(&graph)), Ok(1), "{pattern}");
    }
}

#[test]
fn a_syntax_error_is_a_sentence() {
    for (query, cause) in [
        ("SELECT ?s {\n ?s :p }", "it breaks the grammar, at or just before its line 2: ?s :p }"),
        ("SELECT ?s { ?s my_ns.2:p ?o }", "no prefix is declared for my_ns.2:"),
        ("SELECT ?s ?o { ?s :p ?o } GROUP BY ?s", "it selects ?o, which GROUP BY does not name"),
    ] {
        assert_eq!(parse(query), Err(QueryError::Syntax(cause.to_owned())));
    }
}

#[test]
fn nested_calls_do_not_double_the_work_of_parsing() {
    let nested = |open: &str, close: &str| {
        format!("FILTER ({}'a'{} = 'b')", open.repeat(30), close.repeat(30))
    };
    let graph = turtle("");
    assert_eq!(count(&nested("REPLACE(", ", 'a', 'b')"), View::new(&graph)), Ok(1));
    for (open, close) in [("SUBSTR(", ", 1)"), ("!(", ")")] {
        assert!(matches!(
            count(&nested(open, close), View::new(&graph)),
            Err(QueryError::Limit(_))
        ));
    }
}
