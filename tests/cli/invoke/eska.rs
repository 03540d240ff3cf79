//! ESKA's own models, unchanged, against what its Python agent recorded.

use std::collections::HashSet;
use std::fs;

use http::StatusCode;
use serde_json::Value;
use symbolon_rdf::vocab::prov;
use symbolon_rdf::{Digest, Graph, Limits, Reader, Syntax};

use super::mock::Mock;
use super::turtle;
use crate::support::{Sandbox, shared};

const CLASSIFICATION: &str = "urn:eska:example:pizza:service:PizzaClassificationService";
const VALIDATION: &str = "urn:eska:example:pizza:validation-service:PizzaValidationService";
const CASES: [&str; 5] = [
    "classification-blue",
    "classification-green",
    "validation-valid-blue",
    "validation-valid-green",
    "validation-invalid-green",
];

fn read(path: &str) -> String {
    fs::read_to_string(shared(&format!("eska/{path}"))).unwrap()
}

fn json_ld(json: &Value) -> Graph {
    Reader::data(&Limits::local()).graph(json.to_string().as_bytes(), Syntax::JsonLd).unwrap()
}

/// Text with the four recorded addresses replaced by those of servers on free ports.
struct Addresses([String; 4]);

impl Addresses {
    fn moved(&self, text: &str) -> String {
        let recorded = (18083..).map(|port| format!("http://127.0.0.1:{port}"));
        recorded.zip(&self.0).fold(text.to_owned(), |text, (old, new)| text.replace(&old, new))
    }
}

/// The recorded files, under the names that the recording gave them.
fn workspace(addresses: &Addresses) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("architecture.ttl", read("expected/agent/architecture.ttl"));
    for path in
        ["pizza/pizza-deployments.ttl", "domain/conforming.ttl", "domain/non-conforming.ttl"]
    {
        sandbox.write(path, addresses.moved(&read(path)));
    }
    sandbox
}

/// Runs each case, checks all but its report, and gives our report beside the recorded one.
fn run_cases(addresses: &Addresses) -> Vec<(Value, Value)> {
    let sandbox = workspace(addresses);
    let run_case = |case| {
        let expected = addresses.moved(&read(&format!("expected/agent/{case}.json")));
        let mut expected: Value = serde_json::from_str(&expected).unwrap();
        let field = |pointer| expected.pointer(pointer).unwrap().as_str().unwrap();
        let arguments = format!(
            "invoke --architecture architecture.ttl --deployment-model pizza/pizza-deployments.ttl \
             --environment {} --capability {} --input {} --output result.json --provenance run.ttl",
            field("/deployment/environmentIdentifier"),
            field("/targetCapability"),
            field("/invocation/input"),
        );
        let code = i32::from(expected["semanticResult"]["conforms"] == false);
        sandbox.run(&arguments.split(' ').collect::<Vec<_>>()).exits(code);
        has_every_link(&sandbox.read("run.ttl"), &read(&format!("expected/agent/{case}.ttl")));

        let mut found: Value = serde_json::from_str(&sandbox.read("result.json")).unwrap();
        found["semanticResult"].as_object_mut().unwrap().remove("focusNodes");
        let reports =
            (found["semanticResult"]["report"].take(), expected["semanticResult"]["report"].take());
        assert_eq!(found, expected, "{case}");
        reports
    };
    CASES.into_iter().map(run_case).filter(|(_, recorded)| !recorded.is_null()).collect()
}

/// Compares lineage with the run's identity taken out, and times by their presence alone. The
/// recorded title of the agent was fixed in code; ours is the model's.
fn has_every_link(found: &str, recorded: &str) {
    let links = |text: &str| -> HashSet<String> {
        let graph = turtle(text);
        let execution = graph.triples_of(prov::GENERATED).next().unwrap().subject.to_string();
        let run = execution.trim_end_matches("execution>");
        let link = |triple: symbolon_rdf::oxrdf::TripleRef<'_>| match triple.predicate {
            prov::ENDED_AT_TIME | symbolon_rdf::vocab::dcterms::TITLE => {
                format!("{} {}", triple.subject, triple.predicate)
            }
            _ => triple.to_string(),
        };
        graph.iter().map(|triple| link(triple).replace(run, "<")).collect()
    };
    let (found, recorded) = (links(found), links(recorded));
    let missing: Vec<_> = recorded.difference(&found).collect();
    assert!(missing.is_empty() && recorded.len() > 30, "{missing:#?}");
}

#[test]
#[ignore = "reads ../shared"]
fn the_recorded_cases_pass_against_our_services() {
    let sandbox = Sandbox::new();
    let architecture = shared("eska/expected/agent/architecture.ttl");
    let classify = (CLASSIFICATION, "--ontology", shared("eska/domain/spicy-pizza.ofn"));
    let validate = (VALIDATION, "--shapes", shared("eska/domain/pizza-instance-shapes.ttl"));
    let servers = [&classify, &validate, &classify, &validate].map(|(service, option, file)| {
        let contract = ["service", "--architecture", &architecture, "--service", service];
        sandbox.start(&[&contract[..], &[option, file, "--listen", "127.0.0.1:0"]].concat())
    });
    let reports = run_cases(&Addresses(servers.each_ref().map(|server| server.url.clone())));
    assert_eq!(reports.len(), 3);
    for (found, recorded) in reports {
        let component = symbolon_rdf::vocab::sh::SOURCE_CONSTRAINT_COMPONENT;
        let [found, recorded] = [found, recorded].map(|report| {
            let mut components = super::values(&json_ld(&report), component);
            components.sort();
            components
        });
        assert_eq!(found, recorded);
    }
}

/// Gives the recorded response to the recorded request that says the same.
fn replay() -> Mock {
    let exchanges: Vec<Value> = serde_json::from_str(&read("exchanges.json")).unwrap();
    let meaning = |body: &Value| match body.get("data") {
        Some(data) => Digest::of_graph(&json_ld(data), &Limits::local()).unwrap().to_string(),
        None => body.to_string(),
    };
    Mock::start(move |head, body| {
        let asked = meaning(&serde_json::from_slice(body).unwrap());
        let exchange = exchanges.iter().find(|exchange| {
            let request = &exchange["request"];
            request["method"] == head.method.as_str()
                && request["path"] == head.uri.path()
                && meaning(&request["body"]) == asked
        });
        let response = &exchange.unwrap()["response"];
        let status = StatusCode::from_u16(response["status"].as_u64().unwrap().try_into().unwrap());
        (status.unwrap(), response["body"].to_string())
    })
}

#[test]
#[ignore = "reads ../shared"]
fn the_recorded_cases_pass_against_a_replay() {
    let servers = [(); 4].map(|()| replay());
    let reports = run_cases(&Addresses(servers.each_ref().map(|server| server.url.clone())));
    let digest = |report| Digest::of_graph(&json_ld(report), &Limits::local()).unwrap();
    assert!(
        reports.len() == 3
            && reports.iter().all(|(found, recorded)| digest(found) == digest(recorded))
    );
    assert_eq!(servers.map(|server| server.requests().len()), [1, 1, 1, 2]);
}

#[test]
#[ignore = "reads ../shared"]
fn a_second_service_is_ambiguous_until_one_is_chosen() {
    let server = replay();
    let sandbox = workspace(&Addresses([(); 4].map(|()| server.url.clone())));
    sandbox.write("more.ttl", read("pizza/pizza-multi-capability-service.ttl"));
    let arguments = "invoke --architecture architecture.ttl more.ttl --environment blue \
        --deployment-model pizza/pizza-deployments.ttl \
        --capability urn:eska:example:pizza:capability:PizzaClassificationCapability \
        --input http://www.co-ode.org/ontologies/pizza/pizza.owl#AmericanHot";
    let run =
        |more: &[&str]| sandbox.run(&[&arguments.split(' ').collect::<Vec<_>>(), more].concat());
    run(&[]).exits(1).on_stderr("multi-service:PizzaKnowledgeService").on_stderr(CLASSIFICATION);
    run(&["--service", CLASSIFICATION]).exits(0).on_stdout("SpicyPizza");
}
