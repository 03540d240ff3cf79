//! Reading documents, and the folder that is written.

use http::StatusCode;
use serde_json::{Value, json};

use super::{allow_changes, document};
use crate::invoke::mock::Mock;
use crate::support::{Run, Sandbox, repository, shared};

/// Nothing listens here, and no test calls it.
const NOWHERE: &str = "http://127.0.0.1:9";

fn init(sandbox: &Sandbox, file: &str, flags: &[&str]) -> Run {
    Run::of(sandbox.command(&["init", "a", "--openapi", file, "--format", "json"]).args(flags))
}

fn names(report: &Value, imported: bool) -> Vec<&str> {
    let operations = report["operations"].as_array().unwrap().iter();
    operations
        .filter(|it| it["imported"] == imported)
        .map(|it| it["name"].as_str().unwrap())
        .collect()
}

fn shop() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("shop.yaml", std::fs::read(repository("examples/shop/openapi.yaml")).unwrap());
    sandbox
}

#[test]
fn the_example_works_with_no_service() {
    let sandbox = shop();
    let report = init(&sandbox, "shop.yaml", &[]).exits(0).json();
    assert_eq!(names(&report, true), ["cancelOrder", "createOrder", "getOrder", "listOrders"]);
    let check = ["model", "check", "a/architecture.ttl", "a/deployments.ttl", "--format", "json"];
    assert_eq!(sandbox.run(&check).exits(0).json()["findings"], json!([]));
    sandbox.run(&["model", "show", "a/architecture.ttl"]).exits(0).on_stdout("DELETE /orders/{id}");
    sandbox.run(&["skills", "--local", "a"]).exits(0).on_stdout("listOrders");
    assert!(sandbox.read("a/agent.toml").contains(r#"openapi = "../shop.yaml""#));

    let ask = |skill, json: &str| {
        let ask = ["ask", "--local", "a", "--dry-run", "--json", "-", "--skill", skill];
        sandbox.run_with_stdin(&ask, json)
    };
    ask("listOrders", r#"{"status":"open"}"#)
        .exits(0)
        .on_stdout("http://127.0.0.1:8000/orders?status=open");
    ask("listOrders", r#"{"status":"lost"}"#).exits(1).on_stderr("/status");
    ask("cancelOrder", r#"{"id":1}"#).exits(1).on_stderr("denied");
    allow_changes(&sandbox);
    ask("cancelOrder", r#"{"id":1}"#).exits(0).on_stdout("DELETE");
}

#[test]
fn a_file_gives_the_same_pins_however_it_was_saved() {
    let pins = |save: fn(&str) -> Vec<u8>| {
        let sandbox = shop();
        sandbox.write("saved.yaml", save(&sandbox.read("shop.yaml")));
        init(&sandbox, "saved.yaml", &[]).exits(0).json()["operations"].clone()
    };
    let windows = |text: &str| {
        let text = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        text.encode_utf16().flat_map(u16::to_le_bytes).collect()
    };
    assert_eq!(pins(|text| text.into()), pins(windows));
}

#[test]
fn yaml_is_read_as_version_1_2_with_merge_keys() {
    let sandbox = Sandbox::new();
    let yaml = "
openapi: 3.0
info: { title: 2024 }
servers:
  - url: 'http://{host}:{port}/v1'
    variables: { host: { default: 127.0.0.1 }, port: { default: 9 } }
x-query: &query { in: query, required: true }
paths:
  /rates:
    $ref: '#/x-paths/~1rates'
x-huge: -9223372036854776000
x-paths:
  /rates:
    get:
      parameters:
        - { <<: *query, name: on, schema: { type: string, enum: [NO, 2024-01-01, 1_0] } }
      responses: { 200: { description: Rates. } }
";
    sandbox.write("api.yml", yaml);
    init(&sandbox, "api.yml", &[]).exits(0);
    let ask = ["ask", "--local", "a", "--dry-run", "--json", "-", "--skill", "get_rates"];
    for value in ["NO", "2024-01-01", "1_0"] {
        let run = sandbox.run_with_stdin(&ask, json!({ "on": value }).to_string());
        run.exits(0).on_stdout(&format!("{NOWHERE}/v1/rates?on={value}"));
    }
    sandbox.run_with_stdin(&ask, "{}").exits(1);
}

#[test]
fn odd_names_get_skills_and_files_of_their_own() {
    let (sandbox, odd) = (Sandbox::new(), "../say \"hi\"\n[[allow]]");
    let paths = json!({
        "/a": { "get": { "operationId": "same" }, "post": { "operationId": "same" } },
        "/b/{id}": { "get": {}, "put": { "operationId": odd } },
        "/c": { "get": { "operationId": "read" }, "head": { "operationId": "READ" } },
    });
    sandbox.write("api.json", document(paths).to_string());
    let report = init(&sandbox, "api.json", &["--base-url", NOWHERE]).exits(0).json();
    assert_eq!(
        names(&report, true),
        [odd, "READ", "get_b_id", "read", "same_get_a", "same_post_a"]
    );
    assert_eq!(std::fs::read_dir(sandbox.path("a/protocols")).unwrap().count(), 6);
    let ask = ["ask", "--local", "a", "--dry-run", "--json", "-", "--skill"];
    sandbox.run_with_stdin(&[&ask[..], &["READ"]].concat(), "{}").exits(0).on_stdout("HEAD");
    sandbox
        .run_with_stdin(&[&ask[..], &[odd]].concat(), r#"{"id":"1"}"#)
        .exits(1)
        .on_stderr("denied");
}

#[test]
fn what_cannot_be_imported_is_named_and_nothing_is_fetched() {
    let (sandbox, other) = (Sandbox::new(), Mock::start(|_, _| "{}"));
    let remote = json!({ "$ref": format!("{}/schema.json", other.url) });
    let body = |schema| json!({ "content": { "application/json": { "schema": schema } } });
    let mut api = document(json!({
        "/a": {
            "get": { "operationId": "fine" },
            "put": { "operationId": "remoteSchema", "requestBody": body(remote.clone()) },
            "post": { "operationId": "remoteParameter", "parameters": [remote] },
            "patch": { "operationId": "cycle", "requestBody": { "$ref": "#/paths/~1a/patch/requestBody" } },
            "delete": { "operationId": "elsewhere", "servers": [{ "url": other.url }] },
        },
        "/../b": { "get": { "operationId": "climbs" } },
    }));
    api["servers"] = json!([{ "url": NOWHERE }]);
    sandbox.write("api.json", api.to_string());
    let report = init(&sandbox, "api.json", &[]).exits(0).json();
    assert_eq!(names(&report, true), ["fine"]);
    let skipped =
        report["operations"].as_array().unwrap().iter().filter(|it| it["imported"] == false);
    let causes = ["dot segment", "cycle", "--base-url", "schema.json", "schema.json"];
    assert_eq!(skipped.clone().count(), causes.len());
    for (operation, cause) in skipped.zip(causes) {
        assert!(operation["reason"].as_str().unwrap().contains(cause), "{operation}");
    }
    assert!(other.requests().is_empty());
}

#[test]
fn operations_and_tags_select() {
    let sandbox = Sandbox::new();
    let operation = |id, tag| json!({ "operationId": id, "tags": [tag] });
    let paths = json!({ "/a": {
        "get": operation("one", "x"), "put": operation("two", "y"), "post": operation("three", "z"),
    } });
    sandbox.write("api.json", document(paths).to_string());
    let init =
        |flags: &[&str]| init(&sandbox, "api.json", &[flags, &["--base-url", NOWHERE]].concat());
    init(&["--operation", "four"]).exits(2).on_stderr("one, three, two");
    init(&["--tag", "w"]).exits(2).on_stderr("x, y, z");
    let report = init(&["--operation", "one", "--tag", "y"]).exits(0).json();
    assert_eq!(names(&report, true), ["one", "two"]);
}

#[test]
fn a_document_that_cannot_be_used_writes_nothing() {
    let sandbox = Sandbox::new();
    let mut bomb = "a0: &a0 [x, x, x, x, x, x, x, x]\n".to_owned();
    for level in 1..20 {
        bomb += &format!("a{level}: &a{level} [{}]\n", format!("*a{},", level - 1).repeat(8));
    }
    for (text, cause) in [
        ("swagger: '2.0'", "Swagger 2.0"),
        ("openapi: 4.0.0", "OpenAPI 4.0.0"),
        ("", "not an OpenAPI document"),
        ("{\"openapi\": ", "not valid JSON"),
        ("openapi: [3", "not valid YAML"),
        (&bomb, "not valid YAML"),
        (&"[".repeat(100_000), "not valid YAML"),
        ("openapi: 3.1.0", "no operations"),
        ("{openapi: 3.1.0, paths: {/a: {get: {}}}}", "names no server; say where"),
        ("{openapi: 3.1.0, servers: [{url: /v1}], paths: {/a: {get: {}}}}", "--base-url"),
    ] {
        sandbox.write("api.yaml", text);
        init(&sandbox, "api.yaml", &[]).exits(2).on_stderr(cause);
        assert!(!sandbox.path("a").exists());
    }
    let run = init(&sandbox, "api.yaml", &["--base-url", "http://me:hunter2@127.0.0.1:9"]).exits(2);
    assert!(!run.stderr.contains("hunter2"));
}

#[test]
fn relative_servers_resolve_against_the_url_of_the_document() {
    let service = Mock::start(|head, _| {
        let mut api = document(json!({ "/a": { "get": {} } }));
        match head.uri.path() {
            "/docs/relative.json" => api["servers"] = json!([{ "url": "../v2" }]),
            "/docs/bare.json" => {}
            _ => return (StatusCode::NOT_FOUND, String::new()),
        }
        (StatusCode::OK, api.to_string())
    });
    for (file, base) in [("relative", "/v2"), ("bare", "/")] {
        let sandbox = Sandbox::new();
        init(&sandbox, &format!("{}/docs/{file}.json", service.url), &[]).exits(0);
        assert!(sandbox.read("a/deployments.ttl").contains(&format!("\"{}{base}\"", service.url)));
    }
    init(&Sandbox::new(), &format!("{}/gone", service.url), &[]).exits(2).on_stderr("404");
}

#[test]
#[ignore = "needs ../shared/data/openapi"]
fn public_documents_import_and_start() {
    for file in ["museum.yaml", "petstore.yaml", "qdrant.json", "twilio.json"] {
        let sandbox = Sandbox::new();
        let path = shared(&format!("openapi/{file}"));
        let report = init(&sandbox, &path, &["--base-url", NOWHERE]).exits(0).json();
        let (imported, skipped) = (names(&report, true), names(&report, false));
        assert!(imported.len() >= 19 * skipped.len(), "{file} lacks {skipped:?}");
        sandbox.run(&["model", "check", "a/architecture.ttl", "a/deployments.ttl"]).exits(0);
        allow_changes(&sandbox);
        let skills = sandbox.run(&["skills", "--local", "a"]).exits(0);
        assert!(imported.iter().all(|name| skills.stdout.contains(name)), "{file}");
    }
}

#[test]
fn an_xml_body_and_the_far_end_of_a_huge_reply_are_named_as_unchecked() {
    let link = |at: usize| json!({ "$ref": format!("#/components/schemas/{at}") });
    let content = |media_type: &str| json!({ "content": { media_type: { "schema": link(0) } } });
    let mut api = document(json!({ "/a": {
        "get": { "responses": { "200": content("application/json") } },
        "put": { "requestBody": content("application/xml") },
    } }));
    let schema = |at: usize| json!({ "properties": { "left": link(2 * at + 1), "right": link(2 * at + 2) } });
    let schemas =
        (0..4_001).map(|at| (at.to_string(), if at < 2_000 { schema(at) } else { json!({}) }));
    api["components"]["schemas"] = schemas.collect();
    let sandbox = Sandbox::new();
    sandbox.write("api.json", api.to_string());
    let report = init(&sandbox, "api.json", &["--base-url", NOWHERE]).exits(0).json();
    for (at, keyword) in ["$ref", "application/xml"].into_iter().enumerate() {
        assert!(
            report["operations"][at]["unchecked"][0].as_str().unwrap().contains(keyword),
            "{report}"
        );
    }
}
