//! SHACL Advanced Features.

use symbolon_rdf::Limits;
use symbolon_shacl::{Options, Report, ValidationError};

use crate::support::{compile_with, graph, messages, on_small_stack, options, validate_with};

const PREFIX: &str = "PREFIX : <http://example.org/>";

fn advanced() -> Options {
    options(|options| options.advanced = true)
}

fn validate(shapes: &str, data: &str) -> Result<Report, ValidationError> {
    validate_with(advanced(), shapes, data)
}

#[track_caller]
fn assert_derives(options: Options, shapes: &str, data: &str, derived: &str) {
    let sorted = |graph: &symbolon_rdf::Graph| {
        std::collections::BTreeSet::from_iter(graph.iter().map(|triple| triple.to_string()))
    };
    let (shapes, given) = (compile_with(options, shapes).unwrap(), graph(data));
    let inferred = shapes.infer(&given, &Limits::peer()).unwrap();
    assert_eq!(sorted(&inferred), sorted(&graph(&[data, derived].concat())));
}

#[test]
fn a_query_selects_focus_nodes() {
    let shapes = format!(
        ":ByColour sh:parameter [ sh:path :wanted ] ; sh:select '{PREFIX} SELECT ?this {{ ?this :colour $wanted }}' .
         :S sh:target [ a :ByColour ; :wanted :red ],
              [ sh:select '{PREFIX} SELECT ?this {{ VALUES ?this {{ :a :elsewhere }} }}' ] ;
            sh:property [ sh:path :serial ; sh:minCount 1 ] ."
    );
    let data = ":a :colour :red . :b :colour :red ; :serial 1 . :c :colour :blue .";
    let report = validate(&shapes, data).unwrap();
    assert_eq!((report.focus_nodes(), report.results().len()), (3, 2));
    assert_eq!(crate::support::validate(&shapes, data).checks_not_run(), 2);
}

#[test]
fn triple_rules_take_node_expressions() {
    let data = ":x :p :a, :b ; :q :b, :c . :a a :C ; :r 1 .";
    for (expression, objects) in [
        ("sh:this", ":x"),
        ("[ sh:path :r ; sh:nodes [ sh:path :p ] ]", "1"),
        ("[ sh:union ( [ sh:path :q ] 7 ) ]", ":b, :c, 7"),
        ("[ sh:intersection ( [ sh:path :p ] [ sh:path :q ] ) ]", ":b"),
        ("[ sh:filterShape [ sh:class :C ] ; sh:nodes [ sh:path :p ] ]", ":a"),
        ("[ sh:filterShape [ sh:minInclusive 8 ] ; sh:nodes [ sh:union ( 7 9 ) ] ]", "9"),
    ] {
        let shapes = format!(
            "[] sh:targetNode :x ; sh:rule [ sh:subject sh:this ; sh:predicate :new ; sh:object {expression} ] ."
        );
        assert_derives(advanced(), &shapes, data, &format!(":x :new {objects} ."));
    }
}

#[test]
fn rules_run_in_order_under_their_conditions() {
    let shapes = |first: i32| {
        format!(
            ":S sh:targetClass :C ; sh:rule
               [ sh:order 1 ; sh:construct '{PREFIX} CONSTRUCT {{ $this :second ?v }} {{ $this :first ?v }}' ],
               [ sh:order {first} ; sh:condition [ sh:path :on ; sh:minCount 1 ] ;
                 sh:construct '{PREFIX} CONSTRUCT {{ $this :first 1 }} {{ }}' ],
               [ sh:deactivated true ; sh:subject sh:this ; sh:predicate :never ; sh:object 1 ] ."
        )
    };
    let data = ":x a :C ; :on true . :y a :C .";
    assert_derives(advanced(), &shapes(0), data, ":x :first 1 ; :second 1 .");
    assert_derives(advanced(), &shapes(2), data, ":x :first 1 .");
    let mut iterating = advanced();
    iterating.iterate_rules = true;
    assert_derives(iterating, &shapes(2), data, ":x :first 1 ; :second 1 .");
}

#[test]
fn rules_that_never_end_reach_the_limit() {
    let shapes =
        "[] sh:targetClass :C ; sh:rule [ sh:construct 'CONSTRUCT { [] a ?c } { $this a ?c }' ] .";
    assert_eq!(validate(shapes, ":x a :C .").unwrap().focus_nodes(), 2);
    let mut iterating = advanced();
    iterating.iterate_rules = true;
    let mut limits = Limits::peer();
    limits.steps = 100_000;
    let outcome = compile_with(iterating, shapes).unwrap().validate(&graph(":x a :C ."), &limits);
    assert!(matches!(outcome, Err(ValidationError::Limit(_))));
}

#[test]
fn functions_serve_queries_and_expressions() {
    let shapes = format!(
        ":less a sh:SPARQLFunction ; sh:ask 'ASK {{ FILTER ($a < COALESCE($b, 10)) }}' ;
           sh:parameter [ sh:path :b ; sh:optional true ], [ sh:path :a ] .
         :total a sh:SPARQLFunction ; sh:parameter [ sh:path :node ] ;
           sh:select '{PREFIX} SELECT (SUM(?part) AS ?sum) {{ $node :part ?part }}' .
         :S sh:targetClass :C ;
           sh:sparql [ sh:message 'query: {{?value}}' ;
             sh:select '{PREFIX} SELECT $this ?value {{ BIND (:total($this) AS ?value) FILTER (!:less(?value)) }}' ] ;
           sh:expression [ sh:message 'expression' ; :less ( [ :total ( sh:this ) ] [ sh:path :most ] ) ] ."
    );
    let data =
        "[] a :C ; :part 5, 6 ; :most 20 . [] a :C ; :part 3 ; :most 2 . [] a :C ; :part 1 .";
    assert_eq!(messages(&validate(&shapes, data).unwrap()), ["query: 11", "expression"]);
}

#[test]
fn a_function_that_calls_itself_for_ever_is_a_limit() {
    on_small_stack(|| {
        let shapes = format!(
            ":f a sh:SPARQLFunction ; sh:ask '{PREFIX} ASK {{ FILTER (:f()) }}' .
             [] sh:targetNode 1 ; sh:sparql [ sh:select '{PREFIX} SELECT $this {{ FILTER (:f()) }}' ] ."
        );
        assert!(matches!(validate(&shapes, ""), Err(ValidationError::Limit(_))));
    });
}

#[test]
fn an_ill_formed_extension_is_refused() {
    for (settings, cause) in [
        ("sh:rule []", "a rule needs either sh:construct"),
        ("sh:rule [ sh:construct 'ASK {}' ]", "another form"),
        ("sh:target [ a :Unknown ]", "needs a sh:select"),
        ("sh:expression [ :unknown ( 1 ) ]", "is no sh:SPARQLFunction"),
        ("sh:expression _:e . _:e sh:union ( _:e )", "is cyclic"),
        ("sh:expression [ sh:filterShape :S ; sh:nodes 1 ]", "through sh:expression"),
    ] {
        let error = compile_with(advanced(), &format!(":S {settings} .")).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
