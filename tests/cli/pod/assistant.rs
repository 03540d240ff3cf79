//! An assistant that knows only what the MCP server tells it.

use serde_json::json;

use super::agent::PodAgent;
use super::servers::{PodServer, on_every_server};
use super::transfer::to;
use crate::mcp::Host;

on_every_server!(it_finds_the_pod_and_loses_nobodys_edit, a_long_note_gives_a_short_result);

fn it_finds_the_pod_and_loses_nobodys_edit(server: PodServer) {
    let (agent, [alice, ..]) = (PodAgent::on(server, "assistant"), server.people());
    let path = format!("/{}a.txt", agent.container.strip_prefix(&alice.pod).unwrap());
    agent.configure(&format!("[names]\n'to do' = '{path}'"));
    let served = agent.serve();
    let remote = ["mcp", "--agent", &served.url, "--token-file", "token"];
    for mut host in [agent.host(), Host::start(&agent.sandbox, &remote)] {
        let note = agent.note("a.txt");
        let told = host.request("initialize", json!({}))["instructions"].to_string();
        for text in [format!("root is {}", alice.pod), format!("within {}", agent.container)] {
            assert!(told.contains(&text), "no {text:?} in {told}");
        }
        assert_eq!(host.call("read", json!({"target": "to do"}))["content"], "private");
        alice.put(&note, "text/plain", "somebody's edit");

        let update = json!({"target": path, "content": "mine"});
        for (tool, arguments) in [("update", update.clone()), ("delete", json!({"target": path}))] {
            let error = host.call(tool, arguments)["error"].take();
            let is_named = server == PodServer::Node && error.to_string().contains("strong ETag");
            assert!(error["code"] == "conflict" || is_named, "{error}");
            assert_eq!(alice.get(&note), "somebody's edit");
        }
        host.call("read", json!({"target": path}));
        let result = host.call("update", update);
        if server == PodServer::Node {
            assert!(result["error"].to_string().contains("strong ETag"), "{result}");
        } else {
            assert_eq!(alice.get(&note), "mine", "{result}");
        }
        host.close();
    }
}

#[test]
#[ignore = "needs a pod"]
fn what_it_has_read_is_still_guarded_once_it_has_moved_it() {
    let agent = PodAgent::new("carried");
    agent.allow("local", "capabilities = ['move', 'rename']");
    let (mut host, moved) = (agent.host(), agent.url("new/b.txt"));
    host.call("read", json!({"target": agent.note("old/a.txt")}));
    host.call("rename", to(&agent.url("old/a.txt"), "b.txt"));
    host.call("move", to(&agent.url("old/"), &agent.url("new/")));
    assert_eq!(agent.alice.get(&moved), "private");
    agent.alice.put(&moved, "text/plain", "somebody's edit");
    let update = json!({"target": moved, "content": "mine"});
    assert_eq!(host.call("update", update.clone())["error"]["code"], "conflict");
    host.call("read", json!({"target": moved}));
    host.call("update", update);
    assert_eq!(agent.alice.get(&moved), "mine");
    host.close();
}

fn a_long_note_gives_a_short_result(server: PodServer) {
    let agent = PodAgent::on(server, "long");
    let note = agent.url("long.txt");
    agent.alice.put(&note, "text/plain", "Buy some basil today.\n".repeat(22_000));
    let mut host = agent.host();
    let result = host.request("tools/call", json!({"name": "read", "arguments": {"target": note}}));
    assert_eq!(result["structuredContent"]["truncated"], true);
    assert!(result.to_string().len() < 220_000);
    host.close();
}
