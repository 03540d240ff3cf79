//! `symbolon validate`.

use std::fs;
use std::process::Command;

use crate::support::{Run, Sandbox, shared};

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

#[test]
fn a_refusal_lists_every_fault_and_says_if_leniency_helps() {
    let faulty = "\n:Lid sh:targetClass :Box ; sh:property [ ] .\n:Oven sh:targetClass :Kitchen ; sh:pattern '(' .";
    let shapes = [NEEDS_A_BASE, faulty].concat();
    let sandbox = folder(&shapes, NO_BASE);
    let run = validate(&sandbox, &[]).exits(2);
    for part in ["shapes.ttl: :Lid is ill-formed", "(line 5)", "(line 6)", "--lenient reads"] {
        assert!(run.stderr.contains(part), "{}", run.stderr);
    }
    let run = validate(&sandbox, &["--lenient"]).exits(1);
    assert!(run.stdout.ends_with("1 result (1 focus node), and 2 checks did not run.\n"));

    let reached = folder(&shapes, ":k a :Kitchen .");
    assert!(!validate(&reached, &[]).exits(2).stderr.contains("--lenient"));
    validate(&reached, &["--lenient"]).exits(2).on_stderr("the data reaches it");
}

#[test]
fn each_data_file_gets_a_report_of_its_own() {
    let sandbox = folder(NEEDS_A_BASE, NO_BASE);
    sandbox.write("good.ttl", [PREFIXES, ":calzone a :Pizza ; :base :thin ."].concat());
    validate(&sandbox, &["good.ttl"])
        .exits(1)
        .on_stdout("== good.ttl\nConforms")
        .on_stdout("1 of 2 files passed");
    let reports =
        validate(&sandbox, &["absent.ttl", "good.ttl", "--format", "json"]).exits(2).json();
    let verdicts =
        [0, 1, 2].map(|n| (reports[n]["file"].as_str(), reports[n]["conforms"].as_bool()));
    assert_eq!(
        verdicts,
        [
            (Some("data.ttl"), Some(false)),
            (Some("absent.ttl"), None),
            (Some("good.ttl"), Some(true))
        ]
    );
    let graph = validate(&sandbox, &["good.ttl", "--format", "turtle"]).exits(1).stdout;
    assert_eq!(graph.matches("dcterms:source").count(), 2, "{graph}");
}

#[test]
fn flags_choose_what_fails() {
    let mild = folder(&NEEDS_A_BASE.replace(']', "; sh:severity sh:Warning ]"), NO_BASE);
    validate(&mild, &[]).exits(1);
    validate(&mild, &["--fail-on", "warning"]).exits(1);
    validate(&mild, &["--fail-on", "violation"]).exits(0).on_stdout(":base is missing");

    let idle = folder(NEEDS_A_BASE, "");
    validate(&idle, &[]).exits(0);
    validate(&idle, &["--deny-warnings"]).exits(1).on_stdout("It fails on 1 warning.");
}

#[test]
fn an_ontology_and_imports_come_from_local_files() {
    let sandbox =
        folder("[] owl:imports <https://example.org/shapes> .", ":calzone :topping :ham .");
    let domain = ":topping <http://www.w3.org/2000/01/rdf-schema#domain> :Pizza .";
    sandbox
        .write("copies/catalog.json", r#"{"https://example.org/shapes": "more.ttl"}"#)
        .write("copies/more.ttl", [PREFIXES, NEEDS_A_BASE].concat())
        .write("menu.ttl", [PREFIXES, domain].concat());
    let flags =
        ["--catalog", "copies/catalog.json", "--ontology", "menu.ttl", "--inference", "rdfs"];
    assert_eq!(validate(&sandbox, &flags).exits(1).on_stdout(":base is missing").stderr, "");
    validate(&sandbox, &flags[..4]).exits(0).on_stderr("no shape found a target");
}

#[test]
#[ignore = "needs ../shared"]
fn published_sets_give_the_counts_of_pyshacl() {
    let sets: serde_json::Value =
        serde_json::from_slice(&fs::read(shared("real-shapes/sets.json")).unwrap()).unwrap();
    assert!(sets.as_array().unwrap().len() >= 6);
    for set in sets.as_array().unwrap() {
        let sandbox = Sandbox::new();
        let path = |file: &str| {
            let path = shared(&format!("real-shapes/{}/{file}", set["name"].as_str().unwrap()));
            let Some(name) = file.strip_suffix(".gz") else { return path };
            sandbox.write(name, Command::new("gzip").args(["-dc", &path]).output().unwrap().stdout);
            name.to_owned()
        };
        let counts = set["results"].as_object().unwrap();
        let mut args = Vec::from_iter(counts.keys().map(|file| path(file)));
        for role in ["shapes", "ontology"] {
            let files = set[role].as_array().unwrap().iter();
            args.extend(files.map(|file| format!("--{role}={}", path(file.as_str().unwrap()))));
        }
        for (url, file) in set["contexts"].as_object().unwrap() {
            args.push(format!("--context={url}={}", path(file.as_str().unwrap())));
        }
        let fixed = ["validate", "--lenient", "--format=json"].into_iter();
        let reports = sandbox
            .run(&Vec::from_iter(fixed.chain(args.iter().map(String::as_str))))
            .exits(1)
            .json();
        for (position, (file, count)) in counts.iter().enumerate() {
            assert_eq!(*count, reports[position]["results"].as_array().unwrap().len(), "{file}");
        }
    }
}
