//! Parameters, from the arguments to the request.

use serde_json::{Value, json};

use super::Api;

fn parameter(name: &str, place: &str, schema: Value) -> Value {
    json!({ "name": name, "in": place, "schema": schema })
}

#[test]
fn each_parameter_goes_to_its_place() {
    let (list, text) = (json!({ "type": "array" }), json!({ "type": "string" }));
    let api = Api::new(json!({ "/things/{id}?beta=1": {
        "parameters": [parameter("id", "path", json!({ "type": "integer" })), parameter("q", "query", json!(false))],
        "get": { "operationId": "find", "parameters": [
            parameter("id", "query", json!({ "type": "number" })),
            parameter("q", "query", text.clone()),
            parameter("tag", "query", list.clone()),
            { "name": "csv", "in": "query", "explode": false, "schema": list },
            { "name": "where", "in": "query", "content": { "application/json": {} } },
            parameter("X-Trace", "header", list.clone()),
            parameter("lang", "cookie", text),
        ] },
    } }));
    let arguments = r#"{"id": 1.0, "id_query": 0.10000000000000000001, "q": "a&b=c #é+",
        "tag": ["x", "x"], "csv": [1, "a,b"], "where": [null], "X-Trace": [1, 2], "lang": "en"}"#;
    let sent = api.sends("find", arguments, &[]);
    assert_eq!(
        sent.line,
        "GET /v1/things/1?beta=1&id=0.10000000000000000001&q=a%26b%3Dc%20%23%C3%A9%2B\
         &tag=x&tag=x&csv=1,a%2Cb&where=%5Bnull%5D"
    );
    assert_eq!([&sent.headers["x-trace"], &sent.headers["cookie"]], ["1,2", "lang=en"]);
    assert!(!sent.headers.contains_key("idempotency-key"));
    api.refuses("find", json!({ "id": 1, "other": 1 }), "other");
    api.refuses("find", json!({ "id": 1, "X-Trace": ["a\r\nX-Admin: 1"] }), "a header cannot");
}

#[test]
fn a_value_never_changes_the_path() {
    let api = Api::new(json!({
        "/users/{name}": { "get": { "operationId": "user" } },
        "/users/me": { "get": {} },
        "/users/{name}/keys": { "get": {} },
    }));
    for name in ["", ".", "..", "/", "../admin", "a/..", "..;", "me", "bob/keys"] {
        api.refuses("user", json!({ "name": name }), "path");
    }
    for (name, segment) in [("a/b", "a%2Fb"), ("?a#b", "%3Fa%23b"), ("%2e%2e", "%252e%252e")] {
        let sent = api.sends("user", json!({ "name": name }), &[]);
        assert_eq!(sent.line, format!("GET /v1/users/{segment}"));
    }
}

#[test]
fn a_free_form_object_cannot_set_another_parameter() {
    let limit = parameter("limit", "query", json!({ "maximum": 10 }));
    let filter = parameter("filter", "query", json!({ "type": "object" }));
    let api = Api::new(json!({ "/a": { "get": { "parameters": [limit, filter] } } }));
    assert_eq!(api.sends("get_a", json!({ "filter": { "tea": 1 } }), &[]).line, "GET /v1/a?tea=1");
    api.refuses("get_a", json!({ "filter": { "limit": 999 } }), "would also set");
}

#[test]
fn null_is_left_out_with_a_warning_and_an_empty_list_only_from_a_read() {
    let ids = parameter("ids", "query", json!({ "type": ["array", "null"] }));
    let api = Api::new(json!({ "/a": { "parameters": [ids], "get": {}, "delete": {} } }));
    for ids in [json!(null), json!([])] {
        api.ask("get_a", json!({ "ids": ids })).exits(0).on_stdout("leaving it out");
        assert_eq!(api.take()[0].line, "GET /v1/a");
    }
    api.refuses("delete_a", json!({ "ids": [] }), "is empty");
}

#[test]
fn a_change_carries_a_key_for_its_message_and_runs_once() {
    let api = Api::new(json!({ "/a": { "patch": {} } }));
    let key =
        |id| api.sends("patch_a", "{}", &["--message-id", id]).headers["idempotency-key"].clone();
    assert_ne!(key("first"), key("second"));
    api.ask_with("patch_a", "{}", &["--message-id", "first"]).exits(0);
    assert_eq!(api.take().len(), 0);
}
