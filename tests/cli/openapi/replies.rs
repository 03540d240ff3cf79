//! What becomes of a service's response.

use http::StatusCode;
use serde_json::{Value, json};

use super::{Api, document};
use crate::support::Run;

const JSON: &str = "application/json";

/// A service that answers with the status, media type and body that the query asks for.
fn parrot(responses: Value) -> Api {
    let parameters = ["status", "type", "text"].map(|name| json!({ "name": name, "in": "query" }));
    let operation = json!({ "responses": responses });
    let paths = json!({ "/a": { "parameters": parameters, "get": operation, "post": operation } });
    Api::answering(document(paths), |head, _| {
        let query = url::form_urlencoded::parse(head.uri.query().unwrap().as_bytes());
        let values: Vec<_> = query.map(|(_, value)| value.into_owned()).collect();
        let [status, media_type, text] = values.try_into().unwrap();
        (status.parse::<StatusCode>().unwrap(), [("content-type", media_type)], text)
    })
}

fn answer(api: &Api, skill: &str, status: u16, media_type: &str, text: &str) -> Run {
    api.ask(skill, json!({ "status": status, "type": media_type, "text": text }))
}

fn of_type(name: &str) -> Value {
    json!({ "content": { JSON: { "schema": { "type": name } } } })
}

#[test]
fn every_declared_success_is_a_reply() {
    let csv = json!({ "content": { "text/csv": {} } });
    let api = parrot(
        json!({ "200": of_type("array"), "201": of_type("integer"), "204": {}, "2XX": csv }),
    );
    let json = |status, text| {
        answer(&api, "get_a", status, JSON, text).exits(0).json()["result"]["json"].clone()
    };
    assert_eq!(json(200, "[1,1,[]]"), json!([1, 1, []]));
    assert_eq!(json(201, "7"), 7);
    assert_eq!(json(204, ""), Value::Null);
    answer(&api, "get_a", 202, "text/csv", "tea,50").exits(0).on_stdout("tea,50");
}

#[test]
fn a_reply_that_breaks_its_contract_is_withheld_unless_it_only_warns() {
    let api = parrot(json!({ "200": of_type("array"), "default": of_type("object") }));
    let broken = [
        (200, JSON, r#""hidden""#),
        (200, "text/html", "hidden"),
        (201, JSON, r#"["hidden"]"#),
        (200, JSON, ""),
    ];
    for (status, media_type, text) in broken {
        let run = answer(&api, "post_a", status, media_type, text).exits(3).on_stdout("[replies]");
        assert!(
            run.stdout.contains("action ran") && run.json()["result"]["json"].is_null(),
            "{run:?}"
        );
    }
    let config = api.sandbox.read("a/agent.toml") + "\n[replies]\nwarn = [\"post_a\"]\n";
    api.sandbox.write("a/agent.toml", config);
    for (status, media_type, text) in broken {
        answer(&api, "post_a", status, media_type, text).exits(0);
        answer(&api, "get_a", status, media_type, text).exits(3);
    }
}

#[test]
fn a_4xx_is_a_refusal_and_a_5xx_leaves_a_change_unknown() {
    let api = parrot(json!({ "200": of_type("array") }));
    let error =
        answer(&api, "post_a", 409, JSON, r#"{"detail":"shipped"}"#).exits(1).json()["error"]
            .clone();
    assert_eq!(
        (&error["status"], &error["details"]),
        (&json!(409), &json!({ "detail": "shipped" }))
    );
    let long = answer(&api, "get_a", 404, "text/html", &"x".repeat(20_000)).exits(1);
    assert!(long.stdout.len() < 10_000 && long.json()["error"]["status"] == 404);
    for (skill, code) in [("post_a", "outcome-unknown"), ("get_a", "upstream-failed")] {
        assert_eq!(answer(&api, skill, 503, JSON, "").exits(3).json()["error"]["code"], code);
    }
    answer(&api, "get_a", 302, JSON, "").exits(3).on_stdout("not followed");
}
