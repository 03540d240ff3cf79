//! Tools of an imported OpenAPI document, under the official clients.

use axum::extract::{Path, RawQuery};
use axum::routing::get;
use axum::{Json, Router};
use bytes::Bytes;
use http::StatusCode;
use serde_json::{Value, json};

use super::official::{http_sessions, sessions};
use crate::ask::mock::Mock;
use crate::support::{Sandbox, shared};

fn document() -> Value {
    let reply = |schema| json!({"200": {"description": "", "content": {"application/json": {"schema": schema}}}});
    let note = json!({"$ref": "#/components/schemas/Note"});
    let id = json!([{"name": "id", "in": "path", "required": true, "schema": {"type": "integer"}}]);
    let upload = json!({"required": true, "content": {"image/png": {}}});
    let before = json!({"type": "string", "pattern": "^\\d+\\-\\d+$"});
    json!({
        "openapi": "3.0.3", "info": {"title": "Notes", "version": "1"},
        "paths": {
            "/notes": {"get": {
                "operationId": "notes/list",
                "parameters": [{"name": "Date<", "in": "query", "schema": before}],
                "responses": reply(json!({"type": "array", "items": note})),
            }},
            "/notes/{id}": {
                "parameters": id,
                "put": {"operationId": "putNote", "requestBody": upload, "responses": {"204": {"description": ""}}},
                "get": {"operationId": "getNote", "responses": reply(note.clone())},
                "delete": {"operationId": "deleteNote", "responses": {"204": {"description": ""}}},
            },
        },
        "components": {"schemas": {"Note": {
            "type": "object", "required": ["id"], "additionalProperties": false,
            "properties": {
                "id": {"type": "integer"}, "text": {"type": "string", "nullable": true},
                "author": {"type": "string", "format": "email"},
                "replies": {"type": "array", "items": note},
            },
        }}},
    })
}

fn service(_: &str) -> Router {
    let list = async |RawQuery(query): RawQuery| match query {
        Some(query) => Json(json!([{"id": 1, "text": query}])),
        None => Json((0..3000).map(|id| json!({"id": id, "text": "x".repeat(40)})).collect()),
    };
    let note = async |Path(id): Path<u32>| match id {
        1 => (StatusCode::OK, Json(first_note())),
        _ => (StatusCode::NOT_FOUND, Json(json!({"detail": "no such note"}))),
    };
    let put = async |body: Bytes| match *body {
        [0, 1, 255] => StatusCode::NO_CONTENT,
        _ => StatusCode::BAD_REQUEST,
    };
    let delete = async || StatusCode::NO_CONTENT;
    Router::new().route("/notes", get(list)).route("/notes/{id}", get(note).put(put).delete(delete))
}

fn first_note() -> Value {
    json!({"id": 1, "author": "not an address", "replies": [{"id": 2, "text": null}]})
}

/// Imports a document into the folder `a`, where `local` and `alice` may do everything.
fn import(sandbox: &Sandbox, document: &str, base_url: &str) -> usize {
    let init = ["init", "a", "--openapi", document, "--base-url", base_url, "--format", "json"];
    let report = sandbox.run(&init).exits(0).json();
    let imported =
        report["operations"].as_array().unwrap().iter().filter(|it| it["imported"] == true);
    let skills: Value = imported.map(|operation| operation["name"].clone()).collect();
    let rule = format!("[[allow]]\ncallers = ['local', 'alice']\ncapabilities = {skills}");
    sandbox.write("a/agent.toml", format!("{}\n{rule}\n", sandbox.read("a/agent.toml")));
    skills.as_array().unwrap().len()
}

#[test]
#[ignore = "needs .ci/peers/mcp.sh"]
fn the_clients_accept_every_kind_of_result() {
    let (sandbox, service) = (Sandbox::new(), Mock::start(service));
    import(sandbox.write("notes.json", document().to_string()), "notes.json", &service.url);
    let calls = json!([
        ["getNote", {"id": 1}],
        ["notes_list", {"Date_lt": "2026-01"}],
        ["notes_list", {}],
        ["getNote", {"id": 1, "dryRun": true}],
        ["deleteNote", {"id": 1, "retryKey": "once"}],
        ["getNote", {"id": 9}],
        ["getNote", {"id": "one"}],
        ["putNote", {"id": 1, "content": "AAH/", "contentEncoding": "base64"}],
    ]);
    let over_stdio = sessions(&sandbox.command(&["mcp", "--local", "a"]), &calls);
    for session in [over_stdio, http_sessions(&sandbox, "a", &calls)].concat() {
        assert_eq!(session["tools"], json!(["deleteNote", "getNote", "notes_list", "putNote"]));
        let calls = session["calls"].as_array().unwrap();
        let flags = |name: &str| calls.iter().map(|it| it[name] == true).collect::<Vec<_>>();
        assert_eq!(flags("fitsSchema"), [true, true, true, true, true, true, false, true]);
        assert_eq!(flags("isError"), [false, false, false, false, false, true, true, false]);
        let structured = |index: usize| &calls[index]["structured"];
        assert_eq!(*structured(0), first_note());
        assert_eq!(*structured(1), json!({"result": [{"id": 1, "text": "Date%3C=2026-01"}]}));
        assert_eq!(structured(2)["notice"]["truncated"], true);
        assert_eq!(structured(3)["notice"]["dryRun"], true);
        assert_eq!(structured(5)["error"]["status"], 404);
        assert_eq!(structured(5)["error"]["details"], json!({"detail": "no such note"}));
    }
    // Five calls in each of eight sessions, and one deletion for each of two callers.
    assert_eq!(service.requests(), 5 * 8 + 2);
}

#[test]
#[ignore = "needs .ci/peers/mcp.sh and ../shared/data/openapi"]
fn the_clients_accept_every_tool_of_a_large_document() {
    let (sandbox, service) = (Sandbox::new(), Mock::start(service));
    let operations = import(&sandbox, &shared("openapi/twilio.json"), &service.url);
    for session in http_sessions(&sandbox, "a", &json!([])) {
        assert_eq!(session["tools"].as_array().unwrap().len(), operations);
    }
}
