//! The garden example: all four adapters, with other paths and field names than the pizzas'.

use std::fs;
use std::path::Path;

use http::StatusCode;
use serde_json::json;
use symbolon_agent::vocab::symbolon;

use super::mock::Mock;
use super::{turtle, values};
use crate::support::{Run, Sandbox, Server, repository};

pub const NAMESPACE: &str = "urn:symbolon:example:garden:";
pub const ALMANAC_URL: &str = "http://127.0.0.1:8471";
pub const NURSERY_URL: &str = "http://127.0.0.1:8472";
pub const TOMATO: &str = "https://garden.example/plants/Tomato";

/// A copy of the example.
pub struct Garden(pub Sandbox);

impl Garden {
    pub fn new() -> Self {
        fn copy(from: &Path, sandbox: &Sandbox, to: &str) {
            for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
                let name = format!("{to}/{}", entry.file_name().to_str().unwrap());
                if entry.path().is_file() {
                    sandbox.write(&name, fs::read(entry.path()).unwrap());
                } else if entry.file_name() != ".state" {
                    copy(&entry.path(), sandbox, &name);
                }
            }
        }
        let sandbox = Sandbox::new();
        copy(&repository("examples/garden"), &sandbox, ".");
        Self(sandbox)
    }

    pub fn move_service(&self, from: &str, to: &str) {
        self.0.edit("deployments.ttl", from, to);
    }

    pub fn start_almanac(&self) -> Server {
        let arguments = format!(
            "service --architecture architecture.ttl --service {NAMESPACE}Almanac \
             --ontology domain/plants.ttl --shapes domain/bed-shapes.ttl \
             --rule domain/companions.rq --listen 127.0.0.1:0"
        );
        let server = self.0.start(&arguments.split(' ').collect::<Vec<_>>());
        self.move_service(ALMANAC_URL, &server.url);
        server
    }

    /// Serves the nursery's files, as any web server would.
    fn start_nursery(&self) -> Mock {
        let root = self.0.path("nursery").display().to_string();
        let nursery = Mock::start(move |head, _| {
            fs::read(format!("{root}{}", head.uri.path())).map_err(|_| StatusCode::NOT_FOUND)
        });
        self.move_service(NURSERY_URL, &nursery.url);
        nursery
    }

    pub fn command(&self, capability: &str, input: &str) -> std::process::Command {
        let arguments = format!(
            "invoke --architecture architecture.ttl --deployment-model deployments.ttl \
             --environment apart --provenance out/lineage.ttl --capability {NAMESPACE}{capability}"
        );
        let mut command = self.0.command(&arguments.split(' ').collect::<Vec<_>>());
        command.args(["--input", input]);
        command
    }

    pub fn invoke(&self, capability: &str, input: &str) -> Run {
        Run::of(self.command(capability, input).args(["--format", "json"]))
    }

    pub fn lineage(&self) -> symbolon_rdf::Graph {
        turtle(&self.0.read("out/lineage.ttl"))
    }
}

#[test]
fn invoke_runs_all_four_adapters() {
    let garden = Garden::new();
    let _servers = (garden.start_almanac(), garden.start_nursery());
    let result = |capability, input, code| {
        garden.invoke(capability, input).exits(code).json()["semanticResult"].take()
    };

    let kinds = ["NeedsShelter", "Plant", "Vegetable"].map(|kind| TOMATO.replace("Tomato", kind));
    assert_eq!(result("Identification", TOMATO, 0)["values"], json!(kinds));
    assert_eq!(values(&garden.lineage(), symbolon::CONTINUITY_ATTESTED), ["true"]);

    assert_eq!(result("Assessment", "samples/south-bed.ttl", 0)["conforms"], true);
    assert_eq!(result("Assessment", "samples/shady-bed.ttl", 1)["validationResultCount"], 1);

    let advice = result("Pairing", "samples/south-bed.ttl", 0);
    let welcome = &advice["graph"][0][format!("{NAMESPACE}wouldWelcome")];
    assert_eq!(*welcome, json!([{ "@id": "https://garden.example/plants/Basil" }]));

    let listing = result("Sourcing", TOMATO, 0);
    assert_eq!(
        listing["values"],
        json!(["https://hillside.example/", "https://riverbank.example/"])
    );
    assert_eq!(values(&garden.lineage(), symbolon::CONTINUITY_ATTESTED), ["false"]);
}

#[test]
fn the_folder_answers_in_words() {
    let garden = Garden::new();
    let _nursery = garden.start_nursery();
    let ask = |more: &[&str]| garden.0.run(&[&["ask", "--local", "."], more].concat());
    ask(&["identify plant:Tomato"]).exits(0).on_stdout("NeedsShelter");
    ask(&["assess", "--attach", "samples/shady-bed.ttl"]).exits(1).on_stdout("four hours of sun");
    ask(&["pair", "--attach", "samples/south-bed.ttl"]).exits(0).on_stdout("Basil");
    ask(&["source plant:Basil"]).exits(0).on_stdout("https://hillside.example/");
}

#[test]
fn people_get_text_and_output_gets_json() {
    let garden = Garden::new();
    let _nursery = garden.start_nursery();
    let run = Run::of(garden.command("Sourcing", TOMATO).args(["--output", "out/result.json"]));
    run.exits(0)
        .on_stdout("/{name}.json\ncontinuity  not attested")
        .on_stdout("\n  https://riverbank.example/\n");
    let written: serde_json::Value =
        serde_json::from_str(&garden.0.read("out/result.json")).unwrap();
    assert_eq!(written, garden.invoke("Sourcing", TOMATO).json());
}

#[test]
fn a_secret_comes_from_the_environment_and_is_never_shown() {
    let garden = Garden::new();
    let secret = ":NurseryBinding <urn:symbolon:vocab:secretHeader> 'Authorization' ;
        <urn:symbolon:vocab:secretVariable> 'NURSERY_KEY' .";
    garden.0.write("deployments.ttl", garden.0.read("deployments.ttl") + secret);
    let nursery =
        Mock::start(|_, _| (StatusCode::UNAUTHORIZED, r#"{"message": "s3cret is stale"}"#));
    garden.move_service(NURSERY_URL, &nursery.url);

    Run::of(garden.command("Sourcing", TOMATO).env_remove("NURSERY_KEY"))
        .exits(2)
        .on_stderr("NURSERY_KEY");
    assert!(nursery.requests().is_empty());

    let run = Run::of(garden.command("Sourcing", TOMATO).env("NURSERY_KEY", "Bearer s3cret"));
    assert_eq!(nursery.requests()[0].headers["authorization"], "Bearer s3cret");
    let said =
        run.exits(3).on_stderr("[secret] is stale").stderr + &garden.0.read("out/lineage.ttl");
    assert!(!said.contains("s3cret"), "{said}");

    let echo = Mock::start(|head, _| {
        json!({ "packets": head.headers["authorization"].to_str().unwrap() }).to_string()
    });
    garden.move_service(&nursery.url, &echo.url);
    let run =
        Run::of(garden.command("Sourcing", TOMATO).env("NURSERY_KEY", "Bearer a-longer-s3cret"));
    run.exits(0).on_stdout("\"Bearer [secret]\"");
}

#[test]
fn wrong_input_is_explained_before_any_call() {
    let garden = Garden::new();
    let service = Mock::start(|_, _| "{}");
    garden.move_service(ALMANAC_URL, &service.url);
    garden.0.write("empty.ttl", "# nothing\n").write("broken.ttl", "<urn:a> <urn:b> .");
    garden.invoke("Identification", "samples/south-bed.ttl").exits(2).on_stderr("takes an IRI");
    garden.invoke("Assessment", TOMATO).exits(2).on_stderr("cannot read");
    garden.invoke("Assessment", "empty.ttl").exits(2).on_stderr("no triples");
    garden.invoke("Assessment", "broken.ttl").exits(2).on_stderr("broken.ttl");
    garden.invoke("Weeding", TOMATO).exits(1).on_stderr("garden:Pairing");
    fs::remove_dir_all(garden.0.path("out")).unwrap();
    garden.0.write("out", "a file, where the lineage needs a folder");
    garden.invoke("Identification", TOMATO).exits(2).on_stderr("cannot write");
    assert!(service.requests().is_empty());
}

#[test]
fn a_query_of_ones_own_replaces_the_built_in_one() {
    let garden = Garden::new();
    let _nursery = garden.start_nursery();
    let query = symbolon_agent::Model::QUERY;
    garden
        .0
        .write("all.rq", format!("\u{feff}{query}"))
        .write("none.rq", format!("{query} LIMIT 0"));
    let with = |file| Run::of(garden.command("Sourcing", TOMATO).args(["--query", file]));
    with("all.rq").exits(0);
    with("none.rq").exits(1).on_stderr("the discovery query gives no row");
}
