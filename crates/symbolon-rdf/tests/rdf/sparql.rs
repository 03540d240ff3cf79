//! Queries over a graph.

use std::cell::RefCell;

use symbolon_rdf::oxrdf::NamedNodeRef;
use symbolon_rdf::sparql::spareval::{QueryEvaluator, QueryResults};
use symbolon_rdf::sparql::spargebra::Query;
use symbolon_rdf::sparql::{self, QueryError, View};
use symbolon_rdf::{Budget, Limit, Limits, Prefixes};

use crate::{on_small_stack, repeated, turtle};

fn parse(text: &str) -> Result<Query, QueryError> {
    sparql::parse(text, &Prefixes::new().with("", "urn:x:"), None, &Limits::local())
}

fn count(pattern: &str, view: View<'_>) -> Result<usize, QueryError> {
    let mut query = parse(&format!("SELECT * {{ {pattern} }}"))?;
    sparql::plan(&mut query);
    Ok(solutions(&query, view))
}

fn solutions(query: &Query, view: View<'_>) -> usize {
    match QueryEvaluator::new().prepare(query).execute(view).unwrap() {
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
        ("VALUES ?n { 1 } ?o :q ?n", 1),
        ("?s :p ?x OPTIONAL { ?x :q ?n } FILTER(!BOUND(?n))", 1),
    ] {
        let pattern = format!("?s :p ?o FILTER EXISTS {{ {inner} }}");
        let as_written = parse(&format!("SELECT * {{ {pattern} }}")).unwrap();
        assert_eq!(solutions(&as_written, View::new(&data)), expected, "{inner}");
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
