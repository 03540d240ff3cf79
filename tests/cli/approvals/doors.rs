//! How A2A and MCP show a request that waits, and how a host's user is asked.

use symbolon_agent::Transport;
use symbolon_runtime::outbound::Outbound;
use symbolon_runtime::wire;

use super::*;
use crate::mcp::official;

impl Shop {
    /// Sends a request as `bot`: a POST of this JSON, or else a GET.
    fn http(&self, url: &str, headers: &[(&str, &str)], body: Option<Value>) -> String {
        let request =
            if body.is_some() { http::Request::post(url) } else { http::Request::get(url) };
        let request = headers.iter().fold(request, |it, (name, value)| it.header(*name, *value));
        let request = request
            .header("authorization", format!("Bearer {}", self.sandbox.read("token").trim()))
            .header("content-type", "application/json")
            .body(body.map(|json| json.to_string()).unwrap_or_default().into());
        let runtime = tokio::runtime::Runtime::new().unwrap();
        let response = runtime.block_on(Outbound::new().send(request.unwrap())).unwrap();
        String::from_utf8_lossy(response.body()).into_owned()
    }

    fn rpc(&self, url: &str, headers: &[(&str, &str)], method: &str, params: Value) -> Value {
        let call = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
        serde_json::from_str(&self.http(url, headers, Some(call))).unwrap()
    }

    /// Calls the tool over HTTP as a host of 2026 that can ask its user.
    fn call_tool(&self, server: &Server, mut params: Value) -> Value {
        params["name"] = "refund".into();
        params["_meta"] = json!({
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientCapabilities": {"elicitation": {"form": {}}},
        });
        let headers = [
            ("mcp-protocol-version", "2026-07-28"),
            ("mcp-method", "tools/call"),
            ("mcp-name", "refund"),
        ];
        self.rpc(&format!("{}/mcp", server.url), &headers, "tools/call", params)["result"].take()
    }

    /// Calls the tool over stdio as a host that cannot ask.
    fn call_over_stdio(&self, flags: &[&str], arguments: Value) -> Value {
        let params = json!({"name": "refund", "arguments": arguments});
        let call = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params});
        let run = self.sandbox.run_with_stdin(&[&["mcp"], flags].concat(), call.to_string());
        run.exits(0).json()["result"].take()
    }

    fn let_the_host_ask(&self) {
        let both = r#"approvers = ["@host", "local"]"#;
        self.sandbox.edit("a/agent.toml", r#"approvers = ["local"]"#, both);
    }
}

fn with_key(amount: u64, key: &Value) -> Value {
    json!({"body": {"amount": amount}, "retryKey": key})
}

#[test]
fn a2a_shows_it_as_auth_required_in_both_versions_until_it_is_decided_or_cancelled() {
    let shop = Shop::new();
    let server = shop.serve();
    let approval = shop.waiting(Some(&server), 500);
    let v1 = |method, params| shop.rpc(&server.url, &[("a2a-version", "1.0")], method, params);
    let task = v1("ListTasks", json!({}))["result"]["tasks"][0].take();
    assert_eq!(task["status"]["state"], "TASK_STATE_AUTH_REQUIRED", "{task}");
    let link = &task["status"]["message"]["metadata"][wire::APPROVAL]["url"];
    let page = shop.http(link.as_str().unwrap(), &[], None);
    assert!(page.contains(&format!("symbolon approvals approve DIR {approval}")), "{page}");
    let id = json!({"id": task["id"]});
    let old = shop.rpc(&server.url, &[], "tasks/get", id.clone());
    assert_eq!(old["result"]["status"]["state"], "auth-required", "{old}");

    let parts = json!([{"text": "I approve"}]);
    let message =
        json!({"messageId": "yes", "taskId": task["id"], "role": "ROLE_USER", "parts": parts});
    assert!(v1("SendMessage", json!({"message": message}))["error"].is_object());
    shop.approvals("approve", &[&approval]).exits(0);
    assert_eq!(v1("GetTask", id)["result"]["status"]["state"], "TASK_STATE_COMPLETED");

    let approval = shop.waiting(Some(&server), 600);
    let id = json!({"id": v1("ListTasks", json!({}))["result"]["tasks"][0]["id"]});
    assert_eq!(v1("CancelTask", id)["result"]["status"]["state"], "TASK_STATE_CANCELED");
    shop.approvals("approve", &[&approval]).exits(1);
    shop.ask(Some(&server), 600).exits(1);
    assert_eq!(shop.refunds(), [500]);
}

#[test]
fn a_host_that_is_not_asked_gets_the_link_and_a_key_that_collects_by_any_door() {
    let shop = Shop::new();
    let server = shop.serve();
    let remote = ["--agent", &server.url, "--token-file", "token"];
    let error = shop.call_over_stdio(&remote, arguments(500))["structuredContent"]["error"].take();
    let (id, key) = (error["approval"].as_str().unwrap(), &error["retryKey"]);
    assert_eq!(error["approvalUrl"], format!("{}/approvals/{id}", server.url));
    let told = error["message"].as_str().unwrap();
    assert!(told.contains("retry key") && !told.contains("message id"), "{told}");

    // No rule names the host's user, so a yes from the host counts for nothing.
    let digest = &shop.list(&[])[0]["digest"];
    let state = json!({"approval": id, "digest": digest, "message_id": key, "nonce": ""});
    let yes = json!({"approve": {"action": "accept", "content": {"approve": true}}});
    let params = json!({"arguments": arguments(500), "requestState": state.to_string(), "inputResponses": yes});
    assert_eq!(shop.call_tool(&server, params)["structuredContent"]["error"]["approval"], id);

    shop.approvals("approve", &[id]).exits(0);
    assert_eq!(shop.call_tool(&server, json!({"arguments": with_key(500, key)}))["isError"], false);
    let flags = [&remote[..], &["--message-id", key.as_str().unwrap()]].concat();
    shop.ask_with(500, &flags).exits(0);
    shop.ask_with(501, &flags).exits(1).on_stdout("conflict");
    assert_eq!(shop.refunds(), [500]);
}

#[test]
fn only_a_plain_yes_from_the_host_approves() {
    let shop = Shop::new();
    shop.let_the_host_ask();
    let server = shop.serve();
    let accept = |content: Value| json!({"action": "accept", "content": content});
    for (amount, answer, code) in [
        (500, accept(json!({"approve": true})), Value::Null),
        (501, accept(json!({"approve": false})), "denied".into()),
        (502, json!({"action": "decline"}), "denied".into()),
        (503, accept(json!({})), "approval-required".into()),
        (504, json!({"action": "cancel"}), "approval-required".into()),
    ] {
        let mut params = json!({"arguments": arguments(amount)});
        let asked = shop.call_tool(&server, params.clone());
        let question = &asked["inputRequests"]["approve"]["params"]["message"];
        assert!(question.as_str().unwrap().contains(&amount.to_string()), "{asked}");
        params["requestState"] = asked["requestState"].clone();
        params["inputResponses"] = json!({"approve": answer});
        assert_eq!(shop.call_tool(&server, params)["structuredContent"]["error"]["code"], code);
    }
    assert_eq!(shop.refunds(), [500]);
}

#[test]
fn the_hosts_user_is_asked_only_if_every_field_can_be_shown() {
    let shop = Shop::new();
    shop.let_the_host_ask();
    let server = shop.serve();
    let call = |body: Value| shop.call_tool(&server, json!({"arguments": {"body": body}}));
    let asked = call(json!({"a": "x".repeat(9000), "amount": 500}));
    let question = asked["inputRequests"]["approve"]["params"]["message"].as_str().unwrap();
    assert!(question.contains("Request: amount 500 and a"), "{question}");
    let linked = call(json!({"a": vec!["x"; 9000], "amount": 500}));
    assert_eq!(linked["structuredContent"]["error"]["code"], "approval-required");
}

#[test]
fn under_mcp_local_the_command_decides_only_where_the_rule_names_the_hosts_user() {
    let shop = Shop::new();
    let ask = |amount| {
        let result = shop.call_over_stdio(&["--local", "a"], arguments(amount));
        result["structuredContent"]["error"]["approval"].as_str().unwrap().to_owned()
    };
    shop.approvals("approve", &[&ask(500)]).exits(1);
    shop.let_the_host_ask();
    shop.approvals("approve", &[&ask(600)]).exits(0);
    let own = shop.ask_with(700, &["--local", "a"]).exits(3).json();
    shop.approvals("approve", &[own["error"]["approval"].as_str().unwrap()]).exits(1);
    assert_eq!(shop.refunds(), [600]);
}

#[test]
#[ignore = "needs .ci/peers/mcp.sh"]
fn the_official_clients_ask_their_user_over_stdio_and_http() {
    let shop = Shop::new();
    shop.let_the_host_ask();
    shop.sandbox.edit("a/agent.toml", r#""bot", "local""#, r#""alice", "local""#);
    let yes = json!({"action": "accept", "content": {"approve": true}});
    let calls = json!([
        ["refund", arguments(500), yes],
        ["refund", arguments(600), {"action": "decline"}],
        ["refund", arguments(700), {"action": "cancel"}],
    ]);
    let over_stdio = official::sessions(&shop.sandbox.command(&["mcp", "--local", "a"]), &calls);
    let sessions = [over_stdio, official::http_sessions(&shop.sandbox, "a", &calls)].concat();
    for session in &sessions {
        let codes = [0, 1, 2].map(|call| &session["calls"][call]["structured"]["error"]["code"]);
        assert_eq!(json!(codes), json!([null, "denied", "approval-required"]), "{session}");
        let questions = session["questions"].as_array().unwrap();
        assert!(
            questions.len() == 3 && questions[0].as_str().unwrap().contains("500"),
            "{session}"
        );
    }
    assert_eq!(shop.refunds(), vec![500; sessions.len()]);
    let approved = shop.list(&["--decided"]).swap_remove(0);
    assert_eq!(shop.receipt(&approved["receipt"])["approvedBy"], "@host");
}
