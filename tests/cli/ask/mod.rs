//! `symbolon ask`.

mod extension;
pub mod mock;
mod offers;
mod older_peers;
mod peers;
mod scripted;
mod signed;
mod webid;
mod words;

use axum::routing::post;
use axum::{Json, Router};
use serde_json::json;

use self::mock::Mock;
use crate::support::{Run, Sandbox, Server};

const CLASSIFY: &str = "classify pizza:AmericanHot";
const PIZZA: &str = "http://www.co-ode.org/ontologies/pizza/pizza.owl#";
const PIZZERIA: &str = "urn:symbolon:example:pizzeria:";

/// A sandbox with the example agent in `a`.
fn pizzeria() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.run(&["init", "a"]).exits(0);
    sandbox
}

fn configure(sandbox: &Sandbox, lines: &str) {
    sandbox.write("a/agent.toml", format!("{}\n{lines}\n", sandbox.read("a/agent.toml")));
}

fn serve(sandbox: &Sandbox) -> Server {
    sandbox.start(&["serve", "a", "--listen", "127.0.0.1:0"])
}

fn ask_local(sandbox: &Sandbox, args: &[&str]) -> Run {
    sandbox.run(&[&["ask", "--local", "a"], args].concat())
}

fn ask(sandbox: &Sandbox, url: &str, args: &[&str]) -> Run {
    sandbox.run(&[&["ask", "--agent", url], args].concat())
}

/// An intent to classify the AmericanHot, in Turtle.
fn intent() -> String {
    format!(
        "<urn:example:1> a <https://w3id.org/jeswr/a2a#Intent> ; <https://w3id.org/jeswr/a2a#action>
            [ a <{PIZZERIA}ClassifyAction> ; <https://schema.org/object> <{PIZZA}AmericanHot> ] ."
    )
}

#[test]
fn each_step_has_a_line_and_then_comes_what_no_file_asserts() {
    let run = ask_local(&pizzeria(), &[CLASSIFY]).exits(0);
    let steps: Vec<_> = run.stderr.lines().map(|line| line[..10].trim_end()).collect();
    let path = "card,pin,intent,gate,sent,routed,continuity,reply gate,receipt,warning";
    assert_eq!(steps.join(","), path);
    assert!(run.stdout.lines().any(|line| line == "  pizza:SpicyPizza"), "{run:?}");
}

#[test]
fn an_edit_to_the_ontology_changes_the_answer() {
    let sandbox = pizzeria();
    let is_spicy = |pizza: &str| {
        let json = ask_local(&sandbox, &[pizza, "--format", "json"]).exits(0).json();
        json["result"]["values"].as_array().unwrap().contains(&json!(format!("{PIZZA}SpicyPizza")))
    };
    assert!(!is_spicy("classify pizza:American"));
    let hot = "pizza:PeperoniSausageTopping rdfs:subClassOf pizza:SpicyTopping .";
    sandbox.write("a/domain/menu.ttl", sandbox.read("a/domain/menu.ttl") + hot);
    assert!(is_spicy("classify pizza:American"));
}

#[test]
fn an_unknown_class_is_a_no_and_not_the_agents_failure() {
    let json = ask_local(&pizzeria(), &["classify pizza:Nope", "--format", "json"]).exits(1).json();
    assert_eq!(json["error"]["code"], "not-conforming");
}

#[test]
fn a_pizza_that_does_not_conform_exits_1_and_says_why() {
    let sandbox = pizzeria();
    let utf16 = format!("\u{feff}{}", sandbox.read("a/samples/margherita.ttl"));
    sandbox.write(
        "saved-on-windows",
        utf16.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(),
    );
    for file in ["a/samples/margherita.ttl", "saved-on-windows"] {
        ask_local(&sandbox, &["validate", "--attach", file])
            .exits(0)
            .on_stdout("The data conforms");
    }

    let no_base = ["validate", "--attach", "a/samples/no-base.ttl"];
    let run = ask_local(&sandbox, &no_base).exits(1);
    assert!(run.stdout.contains("orders/2#pizza> pizza:hasBase: "), "{run:?}");

    ask_local(&sandbox, &[&no_base[..], &["--stream"]].concat()).exits(1).on_stdout("one base");

    let more = ["--format", "json", "--output", "report"];
    let json = ask_local(&sandbox, &[&no_base[..], &more].concat()).exits(1).json();
    assert_eq!(json["result"]["conforms"], false);
    assert_eq!(json["result"]["content"], sandbox.read("report"));
}

#[test]
fn serve_in_one_process_answers_ask_in_another() {
    let sandbox = pizzeria();
    let server = serve(&sandbox);
    let hash = sandbox.run(&["hash", "a/protocols/classify.ttl"]).exits(0).stdout;
    sandbox.write("intent.ttl", intent());
    for request in [&[CLASSIFY][..], &["--message", "intent.ttl", "--binding", "rest"]] {
        let run = ask(&sandbox, &server.url, &[request, &["--format", "json"]].concat()).exits(0);
        let json = run.json();
        assert_eq!(json["intent"]["action"], format!("{PIZZERIA}ClassifyAction"));
        assert_eq!(json["intent"]["target"], format!("{PIZZA}AmericanHot"));
        assert_eq!(json["protocolHash"], hash.trim());
        assert!(json["receipt"].is_string());
        run.on_stdout("#SpicyPizza");
    }
    ask(&sandbox, &server.url, &[CLASSIFY]).exits(0).on_stderr("from memory");
}

#[test]
fn a_service_that_names_another_capability_breaks_continuity() {
    let answer = json!({
        "capability": format!("{PIZZERIA}Validation"),
        "relation": "http://www.w3.org/2000/01/rdf-schema#subClassOf",
        "classifications": [format!("{PIZZA}SpicyPizza")],
    });
    let service = Mock::start(|_| Router::new().route("/classify", post(Json(answer))));
    let sandbox = pizzeria();
    sandbox.edit("a/deployments.ttl", "services/classification/", &service.url);

    let run = ask_local(&sandbox, &[CLASSIFY])
        .exits(3)
        .on_stderr("upstream-failed")
        .on_stderr("continuity");
    assert!(run.stdout.is_empty() && !run.stderr.contains("reply gate"), "{run:?}");
}

#[test]
fn a_token_names_the_caller_and_its_message_id_runs_once() {
    let sandbox = pizzeria();
    sandbox.edit("a/agent.toml", "public = true", "callers = [\"alice\"]");
    let token = sandbox.run(&["token", "new", "a", "alice"]).exits(0).stdout;
    sandbox.write("token", format!("\u{feff}{}\r\n", token.trim())).write("wrong", "guess");
    let server = serve(&sandbox);
    let once = |words, token| {
        let args = [words, "--token-file", token, "--message-id", "once", "--format", "json"];
        ask(&sandbox, &server.url, &args)
    };
    ask(&sandbox, &server.url, &[CLASSIFY]).exits(1).on_stderr("denied");
    assert_eq!(once(CLASSIFY, "wrong").exits(1).json()["error"]["code"], "denied");

    let first = once(CLASSIFY, "token").exits(0).json();
    assert_eq!(once(CLASSIFY, "token").exits(0).json(), first);
    let other = once("classify pizza:Margherita", "token").exits(1).json();
    assert_eq!(other["error"]["code"], "conflict");
}

#[test]
fn a_dry_run_calls_no_service() {
    let (sandbox, service) = (pizzeria(), Mock::start(|_| Router::new()));
    sandbox.edit("a/deployments.ttl", "services/classification/", &service.url);
    let json = ask_local(&sandbox, &[CLASSIFY, "--dry-run", "--format", "json"]).exits(0).json();
    assert_eq!(json["result"]["values"], json!([]));
    assert_eq!(service.requests(), 0);
}

#[test]
fn a_translated_request_is_shown_and_needs_confirming() {
    let draft = json!({"action": format!("{PIZZERIA}ClassifyAction"), "target": format!("{PIZZA}AmericanHot")});
    let completion =
        json!({"choices": [{"message": {"content": draft.to_string()}, "finish_reason": "stop"}]});
    let model = Mock::start(|_| Router::new().fallback(post(Json(completion))));
    let (sandbox, words) = (pizzeria(), format!("pigeonhole {PIZZA}AmericanHot"));
    let translated = [words.as_str(), "--translator", &model.url, "--model", "m"];

    ask_local(&sandbox, &[&words]).exits(1).on_stderr("unresolved").on_stderr("such as \"classify");
    let run =
        ask_local(&sandbox, &translated).exits(1).on_stderr("read this as").on_stderr("--yes");
    assert!(!run.stderr.contains("\nsent"), "{run:?}");
    ask_local(&sandbox, &[&translated[..], &["--yes"]].concat())
        .exits(0)
        .on_stdout("pizza:SpicyPizza");
}

#[test]
fn bad_usage_and_unreadable_files_exit_2_and_a_limit_exits_3() {
    let sandbox = pizzeria();
    sandbox.write("broken.ttl", "<urn:a> <urn:b> .").write("two", "two words");
    sandbox.write("remote.jsonld", r#"{"@context": "https://contexts.example/", "name": "A"}"#);
    sandbox.write("large.ttl", vec![b' '; (8 << 20) + 1]);
    for (args, code, cause) in [
        (&[][..], 2, "required"),
        (&[CLASSIFY, "--message", "broken.ttl"], 2, "cannot be used with"),
        (&["--message", "broken.ttl"], 2, "broken.ttl"),
        (&[CLASSIFY, "--protocol", "a/deployments.ttl"], 2, "ill formed"),
        (&[CLASSIFY, "--token-file", "two"], 2, "one token"),
        (&[CLASSIFY, "--login-file", "two"], 2, "credentials are unusable"),
        (&[CLASSIFY, "--ca-file", "two"], 2, "no certificate"),
        (&[CLASSIFY, "--output", "absent/file"], 2, "absent/file"),
        (&["validate", "--attach", "absent.ttl"], 2, "absent.ttl"),
        (&["validate", "--attach", "broken.ttl"], 2, "broken.ttl"),
        (&["validate", "--attach", "remote.jsonld"], 1, "never fetched"),
        (&["validate", "--attach", "large.ttl"], 3, "limit"),
    ] {
        ask_local(&sandbox, args).exits(code).on_stderr(cause);
    }
    sandbox.run(&["ask", "--local", "absent", CLASSIFY]).exits(2).on_stderr("absent");
    ask(&sandbox, "agent.example:8080", &[CLASSIFY]).exits(2).on_stderr("http://");
}
