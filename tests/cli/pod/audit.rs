//! What an export tells an auditor of a pod.

use serde_json::{Value, json};

use super::agent::PodAgent;
use super::people::{ALICE, BOB};

#[test]
#[ignore = "needs a pod"]
fn an_export_shows_what_a_query_read_and_what_a_grant_gave() {
    let agent = PodAgent::new("audit");
    let (container, read, deeper) = (&agent.container, agent.url("a.ttl"), agent.note("in/b.txt"));
    ALICE.put(&read, "text/turtle", "<#it> a <#Note> .");
    agent.ask(&format!("search {container} for text=\"nothing\"")).exits(0);
    let granted = agent.result(&format!("share read access to {deeper} with {}", BOB.webid), &[]);
    let receipts = |args: &[&str]| agent.sandbox.run(&[&["receipts"], args].concat()).exits(0);
    agent.sandbox.write("export.json", receipts(&["export", "a"]).stdout);

    for source in ["a", "export.json"] {
        let listed = |option, url: &str, field: &str| -> Vec<Value> {
            let list = receipts(&["list", source, option, url, "--format", "json"]).json();
            list.as_array().unwrap().iter().map(|receipt| receipt[field].clone()).collect()
        };
        assert_eq!(listed("--target", &read, "action"), ["query"]);
        assert_eq!(listed("--target", &deeper, "action"), ["grant"]);
        assert_eq!(listed("--within", container, "action"), ["query", "grant"]);

        let id = listed("--within", &agent.url("in/"), "id").remove(0);
        let show = |format| receipts(&["show", source, id.as_str().unwrap(), "--format", format]);
        let grant = show("json").json();
        assert_eq!((&grant["recipient"], &grant["modes"]), (&json!(BOB.webid), &json!(["Read"])));
        assert_eq!(grant["warnings"], granted["warnings"]);
        show("text").on_stdout("Modes           Read").on_stdout("Warning         The rules of");
    }
}
