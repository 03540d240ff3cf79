//! An MCP server that needs nothing but this test binary. Its tools are those in `tools.json`, and
//! it notes what it receives in files beside that one.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{Write, stdin, stdout};
use std::path::Path;
use std::time::Duration;
use std::{env, process, thread};

use serde_json::value::RawValue;
use serde_json::{Value, json};

const TEST: &str = "upstream::mock::the_mock_lists_its_tools_in_pages";
/// An argument that the test harness takes for a filter which matches nothing.
const AS_SERVER: &str = "as-mcp-server";
const PAGE: usize = 2;

/// The command line that serves `directory` over stdio.
pub fn command(directory: &str) -> String {
    format!(
        "'{}' --exact --nocapture {TEST} {AS_SERVER} {directory}",
        env::current_exe().unwrap().display()
    )
}

/// The messages that answer one from the client.
pub fn answer(directory: &Path, text: &str) -> Vec<String> {
    let message: Value = serde_json::from_str(text).unwrap();
    let (id, params) = (&message["id"], &message["params"]);
    let result = |result: String| format!(r#"{{"jsonrpc":"2.0","id":{id},"result":{result}}}"#);
    let error = |code: i32| {
        json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": "no"}}).to_string()
    };
    let is_stateless = directory.join("stateless").exists();
    let version = &params["_meta"]["io.modelcontextprotocol/protocolVersion"];
    let reply = match message["method"].as_str() {
        _ if id.is_null() || message.get("method").is_none() => return Vec::new(),
        _ if is_stateless && version != "2026-07-28" => error(-32022),
        Some("initialize") => result(
            json!({
                "protocolVersion": "2025-06-18",
                "capabilities": {"tools": {"listChanged": true}},
                "serverInfo": {"name": "mock", "version": "1"},
            })
            .to_string(),
        ),
        Some("server/discover") => result(json!({"supportedVersions": [version]}).to_string()),
        Some("tools/list") => {
            let tools = fs::read(directory.join("tools.json")).unwrap();
            let tools: Vec<Value> = serde_json::from_slice(&tools).unwrap();
            let start = params["cursor"].as_str().map_or(0, |cursor| cursor.parse().unwrap());
            let next = (start + PAGE < tools.len()).then(|| (start + PAGE).to_string());
            let page: Vec<_> = tools.iter().skip(start).take(PAGE).collect();
            result(json!({"tools": page, "nextCursor": next}).to_string())
        }
        Some("tools/call") => {
            let arguments = member(member(text, "params"), "arguments");
            note(directory, "calls", &format!("{} {arguments}", params["name"].as_str().unwrap()));
            match params["name"].as_str().unwrap() {
                "play" => result(params["arguments"]["result"].to_string()),
                "fail" => error(params["arguments"]["code"].as_i64().unwrap() as i32),
                "env" => {
                    let variables: HashMap<_, _> = env::vars().collect();
                    result(json!({"content": [], "structuredContent": variables}).to_string())
                }
                "announce" => {
                    let changed =
                        r#"{"jsonrpc":"2.0","method":"notifications/tools/list_changed"}"#;
                    let ping = r#"{"jsonrpc":"2.0","id":"p","method":"ping"}"#;
                    return vec![changed.into(), ping.into(), result(r#"{"content":[]}"#.into())];
                }
                "die" => process::exit(1),
                "hang" => hang(),
                "flood" => {
                    while stdout().write_all(&[b'x'; 1 << 16]).is_ok() {}
                    hang()
                }
                _ => result(format!(r#"{{"content":[],"structuredContent":{arguments}}}"#)),
            }
        }
        _ => error(-32601),
    };
    vec![reply]
}

fn member<'a>(object: &'a str, name: &str) -> &'a str {
    serde_json::from_str::<HashMap<String, &RawValue>>(object).unwrap()[name].get()
}

fn note(directory: &Path, file: &str, line: &str) {
    let mut file = File::options().append(true).create(true).open(directory.join(file)).unwrap();
    file.write_all(format!("{line}\n").as_bytes()).unwrap();
}

/// It ends at last, in case a test has failed to end it.
fn hang() -> ! {
    thread::sleep(Duration::from_secs(300));
    process::exit(1)
}

fn serve(directory: &Path) -> ! {
    note(directory, "starts", &process::id().to_string());
    println!("\nA banner, which is no JSON.");
    eprintln!("A line for the log.");
    for line in stdin().lines() {
        answer(directory, &line.unwrap()).iter().for_each(|message| println!("{message}"));
    }
    if directory.join("stubborn").exists() {
        hang();
    }
    note(directory, "ends", "stdin was closed");
    process::exit(0)
}

/// Started by [`command`], this test is the server instead.
#[test]
fn the_mock_lists_its_tools_in_pages() {
    if let Some(directory) = env::args().skip_while(|argument| argument != AS_SERVER).nth(1) {
        serve(Path::new(&directory));
    }
    let directory = tempfile::tempdir().unwrap();
    fs::write(directory.path().join("tools.json"), "[1, 2, 3]").unwrap();
    let page = answer(directory.path(), r#"{"id":1,"method":"tools/list"}"#).concat();
    assert_eq!(member(&page, "result"), r#"{"nextCursor":"2","tools":[1,2]}"#);
}
