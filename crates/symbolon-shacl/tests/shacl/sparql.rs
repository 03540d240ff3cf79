//! SHACL-SPARQL.

use symbolon_rdf::Limits;
use symbolon_shacl::ValidationError;

use crate::support::{compile, graph, lines, messages, try_validate, validate};

fn shapes(select: &str) -> String {
    format!(
        ": sh:declare [ sh:prefix '' ; sh:namespace 'http://example.org/'^^xsd:anyURI ] .
         :S sh:targetClass :C ; sh:sparql [ sh:prefixes : ; sh:message 'has {{?value}} {{?other}}' ; sh:select '''{select}''' ] ."
    )
}

#[test]
fn a_blank_focus_node_is_itself_and_no_wildcard() {
    let select = "SELECT $this ?value { $this :age ?value FILTER (isBlank($this) && ?value < 0) FILTER NOT EXISTS { $this :excused [] } }";
    let data = "[] a :C ; :age -1 . [] a :C ; :age 1 . [] :age -2 . [] a :C ; :age -3 ; :excused 1 . :named a :C ; :age -4 .";
    assert_eq!(messages(&validate(&shapes(select), data)), ["has -1 {?other}"]);
}

#[test]
fn exists_looks_only_around_the_focus_node() {
    let data =
        lines(0..2_000, |this, next| format!(":n{this} a :C ; :next :n{next} ; :p {this} ."));
    for pattern in [
        "?other a :C ; :p ?p . $this :next ?other",
        "$this :next/:p [] ; :next [ a :C ]",
        "$this :next ?other { ?other :p ?p } UNION { ?other :q ?p }",
        "$this :next ?other . ?other a :C OPTIONAL { ?other :next ?third . ?third :p ?p }",
        "?other a :C . $this :next|:previous ?other",
        "{ $this :next ?other } UNION { $this :previous ?other } ?other a :C",
    ] {
        let select =
            format!("SELECT $this ?value {{ $this :p ?value FILTER NOT EXISTS {{ {pattern} }} }}");
        assert_eq!(
            messages(&validate(&shapes(&select), &data)),
            ["has 1999 {?other}"],
            "{pattern}"
        );
    }
}

#[test]
fn pre_bound_variables_survive_grouping() {
    let select = "SELECT $this (SUM(?part) AS ?value) { $this :part ?part } GROUP BY $this HAVING (SUM(?part) > 5)";
    assert_eq!(
        messages(&validate(&shapes(select), ":a a :C ; :part 3, 4 . :b a :C ; :part 1, 2 .")),
        ["has 7 {?other}"]
    );
}

#[test]
fn pre_bound_variables_reach_every_scope() {
    let data = ":a a :C ; :p 1, 3, 2 ; :q :a . :b a :C . :c :p 9 .";
    for (pattern, value) in [
        ("{ SELECT $this ?value { $this :p ?value } ORDER BY DESC(?value) LIMIT 1 }", "3"),
        ("{ SELECT $this (COUNT(*) AS ?value) { $this :p ?p } GROUP BY $this }", "3"),
        ("{ { $this :r ?value } UNION { ?s :p ?value FILTER (?s = $this && ?value = 2) } }", "2"),
        (
            "OPTIONAL { $this :p ?p } FILTER (!BOUND(?p)) BIND (STR($this) AS ?value)",
            "http://example.org/b",
        ),
        ("$this :q+/:p ?value FILTER NOT EXISTS { $this :p ?less FILTER (?less < ?value) }", "1"),
    ] {
        let report = validate(&shapes(&format!("SELECT $this ?value {{ {pattern} }}")), data);
        assert_eq!(messages(&report), [format!("has {value} {{?other}}")], "{pattern}");
    }
}

#[test]
fn a_component_gets_its_parameter_and_the_path() {
    let shapes = "
        :Forbidden a sh:ConstraintComponent ; sh:parameter [ sh:path :forbidden ] ; sh:propertyValidator [
            sh:message '{$forbidden} is forbidden' ;
            sh:select 'SELECT $this ?value { $this $PATH ?value FILTER sameTerm(?value, $forbidden) }' ] .
        [] sh:targetNode :x ; sh:path ( :p [ sh:zeroOrMorePath :q ] ) ; :forbidden '\" } #', :z .";
    assert_eq!(messages(&validate(shapes, ":x :p :y . :y :q '\" } #' .")), ["\" } # is forbidden"]);
}

#[test]
fn a_query_that_cannot_be_pre_bound_is_ill_formed() {
    for (select, cause) in [
        ("SELECT $this { FILTER EXISTS { SERVICE <urn:elsewhere> { ?s ?p ?o } } }", "SERVICE"),
        ("SELECT $this FROM <urn:elsewhere> { }", "FROM"),
        ("SELECT $this { FILTER EXISTS { ?s ?p ?o MINUS { ?s ?p 1 } } }", "MINUS"),
        ("SELECT $this { $this $PATH ?value }", "$PATH needs a property shape"),
        ("SELECT $this { $this undeclared:p ?value }", "not a valid SPARQL query"),
        ("ASK { }", "another form"),
    ] {
        let error = compile(&shapes(select)).unwrap_err().to_string();
        assert!(error.starts_with(":S is ill-formed") && error.contains(cause), "{error}");
    }
}

#[test]
fn a_query_that_fails_or_runs_out_gives_no_verdict() {
    for select in [
        "SELECT $this ?failure { BIND (true AS ?failure) }",
        "SELECT $this { FILTER (:unknown($this)) }",
    ] {
        assert!(
            matches!(try_validate(&shapes(select), ":x a :C ."), Err(ValidationError::Query(_))),
            "{select}"
        );
    }
    let select = "SELECT $this { FILTER EXISTS { ?s ?p ?o FILTER (STR(?o) = STR($this)) } }";
    let data = lines(0..2_000, |this, _| format!(":n{this} a :C ."));
    assert!(matches!(try_validate(&shapes(select), &data), Err(ValidationError::Limit(_))));
}

#[test]
fn a_join_costs_each_focus_node_only_its_own_triples() {
    let select = "SELECT $this ?value { $this :knows ?friend . ?friend :age ?value OPTIONAL { ?friend :excused ?why } FILTER (?value = 7) }";
    let data = lines(0..2_000, |this, next| {
        format!(":n{this} a :C ; :knows :n{next} ; :age {this} ; :excused 1 .")
    });
    let report =
        compile(&shapes(select)).unwrap().validate(&graph(&data), &Limits::peer()).unwrap();
    assert_eq!(messages(&report), ["has 7 {?other}"]);
}
