//! `symbolon validate`.

use crate::support::{Run, Sandbox};

const PREFIXES: &str = "@prefix : <http://example.org/> .
    @prefix sh: <http://www.w3.org/ns/shacl#> .
    @prefix owl: <http://www.w3.org/2002/07/owl#> .
";
const NEEDS_A_BASE: &str =
    ":Shape sh:targetClass :Pizza ; sh:property [ sh:path :base ; sh:minCount 1 ] .";
const NO_BASE: &str = ":calzone a :Pizza .";

fn folder(shapes: &str, data: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox
        .write("shapes.ttl", [PREFIXES, shapes].concat())
        .write("data.ttl", [PREFIXES, data].concat());
    sandbox
}

fn validate(sandbox: &Sandbox, options: &[&str]) -> Run {
    sandbox.run(&[&["validate", "data.ttl", "--shapes", "shapes.ttl"], options].concat())
}

#[test]
fn the_exit_code_gives_the_verdict() {
    let run = validate(&folder(NEEDS_A_BASE, ":calzone a :Pizza ; :base :thin ."), &[]).exits(0);
    assert_eq!((&*run.stdout, &*run.stderr), ("Conforms (1 focus node).\n", ""));
    validate(&folder(NEEDS_A_BASE, NO_BASE), &[])
        .exits(1)
        .on_stdout(":calzone\n  violation: :base is missing");
}

#[test]
fn json_has_the_fixed_fields() {
    let report = validate(&folder(NEEDS_A_BASE, NO_BASE), &["--format", "json"]).exits(1).json();
    assert_eq!((&report["conforms"], &report["focusNodes"]), (&false.into(), &1.into()));
    assert_eq!(report["results"][0]["focusNode"], "http://example.org/calzone");
    assert_eq!(report["results"][0]["path"], "http://example.org/base");
}

#[test]
fn the_report_graph_is_the_same_in_both_syntaxes() {
    let sandbox = folder(NEEDS_A_BASE, NO_BASE);
    let [turtle, json_ld] = ["turtle", "jsonld"].map(|format| {
        let report = validate(&sandbox, &["--format", format]).exits(1).stdout;
        sandbox
            .run_with_stdin(&["hash", "-", "--canonical"], report)
            .exits(0)
            .on_stdout("MinCountConstraintComponent")
    });
    assert_eq!(turtle.stdout, json_ld.stdout);
}

#[test]
fn data_may_come_from_stdin_in_another_syntax_and_in_named_graphs() {
    let quads = "<http://example.org/calzone> <http://www.w3.org/1999/02/22-rdf-syntax-ns#type> <http://example.org/Pizza> <urn:menu> .";
    let args = ["validate", "-", "--shapes", "shapes.ttl", "--input-format", "nquads"];
    folder(NEEDS_A_BASE, "").run_with_stdin(&args, quads).exits(1).on_stdout(":base is missing");
}

#[test]
fn an_import_is_reported_unless_it_is_given() {
    let sandbox = folder("<> owl:imports <more.ttl> .", NO_BASE);
    sandbox.write("more.ttl", [PREFIXES, NEEDS_A_BASE].concat());
    validate(&sandbox, &[])
        .exits(0)
        .on_stderr("more.ttl> was not followed")
        .on_stderr("no shape found a target");
    assert_eq!(validate(&sandbox, &["--shapes", "more.ttl"]).exits(1).stderr, "");
}

#[test]
fn sparql_constraints_run() {
    let shapes = ":Shape sh:targetClass :Pizza ; sh:sparql [ sh:message 'sold out' ; sh:select 'SELECT $this {}' ] .";
    validate(&folder(shapes, NO_BASE), &[]).exits(1).on_stdout("sold out");
}

#[test]
fn bad_input_exits_2() {
    let ill_formed = folder(&NEEDS_A_BASE.replace('1', "'one'"), NO_BASE);
    validate(&ill_formed, &[])
        .exits(2)
        .on_stderr("shapes.ttl: the shape for :base in :Shape is ill-formed");
    validate(&folder(":S sh:not :S .", NO_BASE), &[])
        .exits(2)
        .on_stderr("recursion through negation");
    validate(&folder(NEEDS_A_BASE, ":calzone a"), &[]).exits(2).on_stderr("data.ttl");
    validate(&folder(NEEDS_A_BASE, NO_BASE), &["--shapes", "absent.ttl"])
        .exits(2)
        .on_stderr("absent.ttl");
}

#[test]
fn a_limit_exits_3_with_no_verdict() {
    let chain: String =
        (0..100).map(|level| format!(":S{level} sh:node :S{} .", level + 1)).collect();
    validate(&folder(&chain, NO_BASE), &[]).exits(3).on_stderr("64 levels of nesting");

    let menu: String = (0..1_000).map(|number| format!(":p{number} a :Pizza .")).collect();
    let run = validate(&folder(NEEDS_A_BASE, &menu), &["--max-steps", "500"]).exits(3);
    assert_eq!(run.on_stderr("500 validation steps").stdout, "");
}
