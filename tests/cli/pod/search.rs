//! Find and browse.

use serde_json::{Value, json};

use super::agent::PodAgent;
use super::servers::{PodServer, on_every_server};

on_every_server!(names_and_text_are_found_below, a_container_is_browsed_in_pages);

fn with_notes(server: PodServer, name: &str) -> PodAgent {
    let agent = PodAgent::on(server, name);
    agent.alice.put(&agent.url("Caf%C3%A9%20list.md"), "text/markdown", "# Today\nBuy basil");
    agent.alice.put(&agent.url("old/2026/list.txt"), "text/plain", "buy BASIL too");
    agent.alice.put(&agent.url("old/other.txt"), "text/plain", "thyme");
    agent.alice.put(&agent.url("scan.pdf"), "application/pdf", "buy basil");
    agent
}

fn arguments(agent: &PodAgent, parameters: &[(&str, &str)]) -> Value {
    let parameters = parameters.iter().map(|(key, value)| json!({"key": key, "value": value}));
    json!({"target": agent.container, "parameters": Value::from_iter(parameters)})
}

fn ask(agent: &PodAgent, skill: &str, arguments: &Value, flags: &[&str]) -> crate::support::Run {
    agent.sandbox.write("arguments.json", arguments.to_string());
    let args = ["ask", "--local", "a", "--skill", skill, "--json", "arguments.json"];
    agent.sandbox.run(&[&args, flags].concat()).exits(0)
}

fn names(json: &Value) -> Vec<&str> {
    json["entries"].as_array().unwrap().iter().map(|it| it["name"].as_str().unwrap()).collect()
}

fn names_and_text_are_found_below(server: PodServer) {
    let agent = with_notes(server, "find");
    let by_text = arguments(&agent, &[("text", "Buy basil")]);
    let run = ask(&agent, "find", &by_text, &[]).on_stdout("Café list.md\n    # Today Buy basil\n");
    run.on_stdout("old/2026/list.txt").on_stderr(&format!("not text ({})", agent.url("scan.pdf")));

    for (document, count) in [("old/other.txt", 1), ("scan.pdf", 0)] {
        let audit = ["receipts", "list", "a", "--action", "find", "--format", "json", "--target"];
        let receipts = agent.sandbox.run(&[&audit[..], &[&agent.url(document)]].concat()).exits(0);
        assert_eq!(receipts.json().as_array().unwrap().len(), count, "{document}");
    }

    let mut host = agent.host();
    let found = host.call("find", by_text)["json"].take();
    assert_eq!(names(&found), ["Café list.md", "old/2026/list.txt"]);
    assert!(found["notSearched"][0].as_str().unwrap().contains("scan.pdf"));
    let found = host.call("find", arguments(&agent, &[("name", "LIST")]));
    assert_eq!(names(&found["json"]), ["Café list.md", "old/2026/list.txt"]);
    host.close();

    let query = agent.ask(&format!("search {} for text=\"Buy basil\"", agent.container)).exits(0);
    query.on_stderr("Found 1 result").on_stderr("1 container").on_stderr("scan.pdf");
}

fn a_container_is_browsed_in_pages(server: PodServer) {
    let agent = with_notes(server, "browse");
    let first = arguments(&agent, &[("limit", "2")]);
    let run = ask(&agent, "browse", &first, &[]).on_stderr("after=\"old/\"");
    run.on_stdout(" 17  text/markdown  Café list.md\n").on_stdout(" -  container      old/\n");
    let page = ask(&agent, "browse", &first, &["--format", "json"]).json()["result"]["json"].take();
    assert_eq!((names(&page), &page["total"]), (vec!["Café list.md", "old/"], &json!(3)));

    let mut host = agent.host();
    let after = page["next"].as_str().unwrap();
    let mut page = host.call("browse", arguments(&agent, &[("after", after)]))["json"].take();
    host.close();
    let modified = page["entries"][0].as_object_mut().unwrap().remove("modified").unwrap();
    modified.as_str().unwrap().parse::<chrono::DateTime<chrono::Utc>>().unwrap();
    let scan = json!({"name": "scan.pdf", "url": agent.url("scan.pdf"), "type": "application/pdf", "size": 9});
    assert_eq!(page, json!({"entries": [scan], "total": 3}));
}
