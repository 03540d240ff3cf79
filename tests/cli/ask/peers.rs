//! The official Python and JavaScript SDKs, which `.ci/peers/a2a.sh` installs and starts.

use std::process::Command;

use serde_json::{Value, json};
use symbolon_agent::Transport;
use symbolon_runtime::outbound::Outbound;
use symbolon_runtime::wire::ERROR;

use super::{CLASSIFY, ask, configure, intent, pizzeria, serve};
use crate::support::{Run, Sandbox, repository};

pub(super) fn variable(name: &str) -> String {
    std::env::var(name).unwrap_or_else(|_| panic!("{name} is not set; source .ci/peers/a2a.sh"))
}

/// Has a client send words and then RDF, over both bindings, for an optional and a required
/// protocol. Gives the last transcript and the protocol's hash.
fn converse(program: &str, script: &str) -> (Value, String) {
    let sandbox = pizzeria();
    let optional = serve(&sandbox);
    let strict = pizzeria();
    configure(&strict, "[negotiation]\nrequire = [\"classify\"]");
    let required = serve(&strict);
    let is_answered = |task: &Value| {
        let envelope = task["artifacts"][0]["parts"][0]["text"].as_str().unwrap_or_default();
        task["status"]["state"] == "TASK_STATE_COMPLETED" && envelope.contains("SpicyPizza")
    };
    let mut transcript = Value::Null;
    for (server, is_required) in [(&optional, false), (&required, true)] {
        for binding in ["JSONRPC", "HTTP+JSON"] {
            let args = [script, &server.url, binding, CLASSIFY, &intent()];
            transcript = Run::of(Command::new(program).args(args)).exits(0).json();
            let (words, rdf) = (&transcript["words"], &transcript["rdf"]);
            assert_eq!(transcript["offer"]["required"], is_required);
            assert_eq!(is_answered(words), !is_required, "{words}");
            assert!(is_answered(rdf), "{rdf}");
            if is_required {
                assert_eq!(words["status"]["state"], "TASK_STATE_INPUT_REQUIRED");
                assert_eq!(words["status"]["message"]["metadata"][ERROR], "protocol-required");
                assert_eq!(rdf["id"], words["id"]);
            }
        }
    }
    (transcript, sandbox.run(&["hash", "a/protocols/classify.ttl"]).stdout.trim().to_owned())
}

#[test]
#[ignore = "needs the Python A2A SDK"]
fn the_python_client_talks_in_words_takes_the_offer_and_sends_rdf() {
    let script = repository(".ci/peers/a2a/client.py").display().to_string();
    let (transcript, hash) = converse(&variable("A2A_PYTHON"), &script);
    assert_eq!(transcript["offer"]["protocolHash"], hash);
}

#[test]
#[ignore = "needs the JavaScript A2A SDK"]
fn the_javascript_client_does_too_and_verifies_the_pin_with_rdf_canonize() {
    let (transcript, hash) = converse("node", &variable("A2A_JS_CLIENT"));
    assert_eq!(transcript["hash"], hash);
}

#[tokio::test]
#[ignore = "needs the Python agent"]
async fn an_agent_without_the_extension_is_sent_a_read_in_words_but_never_a_delete() {
    let (sandbox, url) = (Sandbox::new(), variable("A2A_PLAIN_AGENT"));
    for binding in ["jsonrpc", "rest"] {
        let read = format!("read https://alice.example/{binding}");
        let run =
            ask(&sandbox, &url, &[&read, "--binding", binding]).exits(0).on_stderr("goes in words");
        assert_eq!(run.stdout, format!("Python heard: {read}\n"));
    }
    let delete = "delete https://alice.example/notes";
    let json = ask(&sandbox, &url, &[delete, "--format", "json"]).exits(1).json();
    assert_eq!(json["error"]["code"], "upgrade-required");

    let request = http::Request::get(format!("{url}/heard")).body(Default::default()).unwrap();
    let heard = Outbound::new().send(request).await.unwrap().into_body();
    let heard: Vec<Value> = serde_json::from_slice(&heard).unwrap();
    assert!(
        heard.contains(&json!("read https://alice.example/rest"))
            && !heard.contains(&json!(delete))
    );
}
