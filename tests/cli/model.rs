//! `symbolon model`.

use std::fs;
use std::path::Path;

use crate::support::{Run, Sandbox, repository, shared};

fn example(name: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    for file in ["architecture.ttl", "deployments.ttl"] {
        sandbox.write(file, fs::read(repository(&format!("examples/{name}/{file}"))).unwrap());
    }
    sandbox
}

fn model(sandbox: &Sandbox, command: &str, format: &str) -> Run {
    sandbox.run(&["model", command, "architecture.ttl", "deployments.ttl", "--format", format])
}

#[test]
fn the_examples_have_no_findings() {
    for name in ["garden", "pizzeria"] {
        model(&example(name), "check", "text").exits(0).on_stdout("errors: 0, warnings: 0");
    }
}

#[test]
fn a_warning_passes_and_an_error_fails() {
    let garden = example("garden");
    let alone = garden.run(&["model", "check", "architecture.ttl"]);
    alone.exits(0).on_stdout("warning: :Nursery: This service has no deployment.");

    garden.edit("architecture.ttl", "eska:resultField \"kinds\" ;", "");
    let json = model(&garden, "check", "json").exits(1).json();
    assert_eq!(json["findings"].as_array().unwrap().len(), 1);
    assert_eq!(json["findings"][0]["focusNode"], "urn:symbolon:example:garden:IdentifyBinding");
}

#[test]
fn a_file_with_no_model_does_not_pass() {
    let sandbox = Sandbox::new();
    sandbox.write("data.ttl", "<urn:a> <urn:b> <urn:c> .");
    sandbox.run(&["model", "check", "data.ttl"]).exits(2).on_stderr("nothing to check");
}

#[test]
fn show_lists_each_operation_with_its_contract_if_it_has_one() {
    let garden = example("garden");
    garden.edit("architecture.ttl", " , :JsonAdapter .", " .");
    let table = model(&garden, "show", "text").exits(0).stdout;
    let rows: Vec<_> =
        table.lines().map(|row| row.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    assert_eq!(
        rows[2],
        ":Identification :Gardener iri-list :Almanac GET /plants/kinds apart, local"
    );
    assert_eq!(rows[4], ":Sourcing - - :Nursery GET /v1/stock/{name}.json apart, local");

    let json = model(&garden, "show", "json").exits(0).json();
    assert_eq!(json["contracts"][2]["adapter"]["key"], "rdf-graph");
}

#[test]
fn a_models_text_stays_text_in_a_diagram() {
    let garden = example("garden");
    garden.edit("architecture.ttl", "/plants/kinds", r#"/a\"| x\nclick n0 <b>\u001b"#);
    let chart = model(&garden, "show", "mermaid").exits(0).stdout;
    assert!(chart.starts_with("flowchart LR\n  n0([\":Assessment\"])"), "{chart}");
    assert!(chart.contains("|\"GET /a#34;#124; x#10;click n0 #60;b#62;#27;\"|"), "{chart}");
    assert!(chart.contains("http#58;//127.0.0.1:8472"), "{chart}");
    assert_eq!(model(&garden, "show", "text").stdout.lines().count(), 5);
}

#[test]
#[ignore = "reads ../shared"]
fn the_whole_of_eska_has_warnings_only() {
    let folders = ["eska/model", "eska/pizza"].map(|folder| fs::read_dir(shared(folder)).unwrap());
    let files: Vec<_> = folders.into_iter().flatten().map(|entry| entry.unwrap().path()).collect();
    let sandbox = Sandbox::new();
    let run =
        |command| Run::of(sandbox.command(&["model", command, "--format", "json"]).args(&files));
    // Five capabilities have no service, two agents no adapter, and one service no deployment.
    assert_eq!(run("check").exits(0).json()["warnings"], 8);
    assert_eq!(run("show").exits(0).json()["contracts"].as_array().unwrap().len(), 4);
}

#[test]
fn check_and_start_up_agree() {
    let ask = ["ask", "--local", "garden", "identify plant:Tomato", "--dry-run"];
    for (file, old, new, cause) in [
        (
            "architecture.ttl",
            "\"GET\" ; eska:path \"/v1",
            "\"TRACE\" ; eska:path \"/v1",
            "has the method TRACE",
        ),
        (
            "architecture.ttl",
            ".json\" ; eska:mediaType \"application/json",
            "\" ; eska:mediaType \"text/csv",
            "is not JSON",
        ),
        ("architecture.ttl", "\"packets\":", "\"packets\"", "unusable symbolon:jsonContext"),
        ("architecture.ttl", "\"rdf-graph\"", "\"csv\"", "which is none of"),
        ("architecture.ttl", "dcterms:conformsTo :PairProtocol ;", "", "cannot be asked for"),
        ("deployments.ttl", "http://127.0.0.1:8472", "ftp://127.0.0.1", "must start with http"),
        ("agent.toml", "environment = \"local\"", "environment = \"moon\"", "no environment"),
    ] {
        let sandbox = Sandbox::new();
        copy(&repository("examples/garden"), &sandbox.path("garden"));
        sandbox.edit(&format!("garden/{file}"), old, new);
        sandbox.run(&["model", "check", "garden"]).exits(1).on_stdout(cause);
        if file != "agent.toml" {
            let files = ["model", "check", "garden/architecture.ttl", "garden/deployments.ttl"];
            sandbox.run(&files).exits(1).on_stdout(cause);
        }
        sandbox.run(&ask).exits(2).on_stderr(cause);
    }

    let sandbox = Sandbox::new();
    copy(&repository("examples/garden"), &sandbox.path("garden"));
    sandbox.edit("garden/architecture.ttl", "eska:subject :Bed ;", "");
    sandbox.run(&["model", "check", "garden"]).exits(0).on_stdout("errors: 0, warnings: 2");
    assert!(!sandbox.path("garden/.state").exists());
    sandbox.run(&ask).exits(0);
}

fn copy(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        let (from, to) = (entry.path(), to.join(entry.file_name()));
        if from.is_file() {
            fs::copy(from, to).unwrap();
        } else if entry.file_name() != ".state" {
            copy(&from, &to);
        }
    }
}
