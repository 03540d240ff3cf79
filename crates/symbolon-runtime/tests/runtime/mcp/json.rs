//! Tools of protocols from JSON Schema.

use serde_json::{Value, json};
use symbolon_agent::{Attachment, Call, CallError, CallErrorKind, Reply};
use symbolon_protocol::json::JsonProtocol;
use symbolon_protocol::{PinnedProtocol, iri};
use symbolon_runtime::path::{Capability, Rule};

use super::{DOORS, Door, Served, keys, names};

fn protocol(skill: &str, request: Value, reply: Option<Value>) -> PinnedProtocol {
    let id = format!("urn:test:{}", symbolon_rdf::Digest::of_bytes(skill.as_bytes()).to_hex());
    let action = iri(&format!("{id}:Action")).unwrap();
    let builder = JsonProtocol::new(iri(&id).unwrap(), action, request).skill(skill);
    let builder = reply.into_iter().fold(builder, JsonProtocol::response_schema);
    builder.optional_response().allow_unchecked().build().unwrap()
}

fn with_json(text: impl Into<String>) -> Result<Reply, CallError> {
    Ok(Reply::new("Done.").with_attachment(Attachment::new(text.into(), "application/json")))
}

/// Answers with the request.
fn echo(protocol: PinnedProtocol) -> Capability {
    Capability::function(protocol, async |call: Call| with_json(call.request.json().unwrap()))
}

async fn serving(capabilities: Vec<(String, Capability)>) -> Served {
    let (skills, capabilities): (Vec<_>, Vec<_>) = capabilities.into_iter().unzip();
    Served::new(|builder| {
        let builder = builder.policy([Rule::callers(["alice"], skills)]);
        capabilities.into_iter().fold(builder, |builder, it| builder.capability(it))
    })
    .await
}

async fn echoing(request: Value) -> Served {
    serving(vec![("echo".into(), echo(protocol("echo", request, None)))]).await
}

fn closed(properties: Value) -> Value {
    json!({"type": "object", "properties": properties, "additionalProperties": false})
}

/// Whether an SDK would accept the result, by a gate made from the tool's output schema.
#[track_caller]
pub fn assert_fits(tool: &Value, result: &Value) {
    let check = protocol("check", tool["outputSchema"].clone(), None);
    let structured = result["structuredContent"].to_string();
    let verdict = check.admit_json(&structured, &symbolon_rdf::Limits::peer());
    assert!(verdict.is_ok(), "{:?}\n{structured:.300}\n{}", verdict.err(), tool["outputSchema"]);
}

#[tokio::test]
async fn no_digit_is_lost_and_a_repeated_key_is_refused() {
    let served = echoing(json!({"type": "object"})).await;
    for door in DOORS {
        let mut host = served.host(door).await;
        let exact = r#"{"n":[123456789012345678901234567890,0.1000000000000000000001]}"#;
        let answer = host.call_text("echo", exact).await;
        assert!(answer.contains(&format!(r#""structuredContent":{exact}"#)), "{door:?} {answer}");
        for repeated in [r#"{"a":1,"a":2}"#, r#"{"b":[{"a":1,"a":2}]}"#, "[]"] {
            let answer = host.call_text("echo", repeated).await;
            assert!(answer.contains("not-conforming"), "{door:?} {answer}");
        }
    }
}

#[tokio::test]
async fn a_misspelled_dry_run_is_refused_unless_the_tool_declares_it() {
    let own = json!({"type": "object", "properties": {"dry_run": {"type": "boolean"}}});
    for (schema, is_refused) in [(json!({"type": "object"}), true), (own, false)] {
        let served = echoing(schema).await;
        let mut host = served.host(Door::Http).await;
        let answer = host.call_text("echo", r#"{"dry_run":true}"#).await;
        assert_eq!(answer.contains("but dryRun is"), is_refused, "{answer}");
    }
}

#[tokio::test]
async fn a_tool_has_its_skills_name_as_far_as_hosts_allow() {
    let long = "x".repeat(70);
    let skills = ["repos/get", "repos_get", "listOrders", "a.b-c", &long, &format!("{long}y")];
    let capability = |skill: &str| {
        let capability = echo(protocol(skill, json!({"type": "object"}), None));
        (skill.to_owned(), if skill == "listOrders" { capability.read_only() } else { capability })
    };
    let served = serving(skills.map(capability).into()).await;
    for door in DOORS {
        let mut host = served.host(door).await;
        let tools = host.tools().await;
        let names = names(&tools);
        assert!(names[0].starts_with("repos_get_"));
        assert_eq!(names[1..4], ["repos_get", "listOrders", "a_b-c"]);
        assert!(names[4] != names[5] && names[4..].iter().all(|name| name.len() == 64));
        host.success(names[0], json!({})).await;
        // Only the operator's own word is believed.
        let is_marked = door != Door::Remote;
        let hints = json!({"readOnlyHint": is_marked, "destructiveHint": !is_marked});
        assert_eq!(tools[2]["annotations"], hints);
        assert_eq!(tools[1]["annotations"]["readOnlyHint"], false);
    }
}

#[tokio::test]
async fn a_long_list_comes_in_pages() {
    let capability = |number| {
        let skill = format!("tool{number}");
        (skill.clone(), echo(protocol(&skill, json!({"type": "object"}), None)))
    };
    let served = serving((0..252).map(capability).collect()).await;
    let mut host = served.host(Door::Http).await;
    let first = host.request("tools/list", json!({})).await["result"].take();
    assert_eq!(first["tools"].as_array().unwrap().len(), 250);
    let last = host.request("tools/list", json!({"cursor": first["nextCursor"]})).await;
    assert_eq!(names(last["result"]["tools"].as_array().unwrap()), ["tool250", "tool251"]);
    assert!(last["result"].get("nextCursor").is_none());
    assert_eq!(host.request("tools/list", json!({"cursor": "?"})).await["error"]["code"], -32602);
}

#[tokio::test]
async fn extras_give_way_to_an_operations_own_arguments() {
    let served = echoing(closed(json!({"dryRun": {"type": "string"}}))).await;
    for door in DOORS {
        let mut host = served.host(door).await;
        assert_eq!(keys(&host.tool("echo").await["inputSchema"]), "_dryRun dryRun retryKey");
        let own = host.success("echo", json!({"dryRun": "All", "retryKey": "one"})).await;
        assert_eq!(own["structuredContent"], json!({"dryRun": "All"}));
        let tried = host.success("echo", json!({"_dryRun": true})).await;
        assert_eq!(tried["structuredContent"]["notice"]["dryRun"], true);
    }
}

#[tokio::test]
async fn an_operation_that_takes_bytes_gets_them_beside_its_own_content() {
    let mut request = closed(json!({"content": {"type": "integer"}}));
    request["contentMediaType"] = "image/png".into();
    let upload = async |call: Call| {
        let bytes = call.attachment.unwrap().bytes().to_vec();
        with_json(format!("[{},{bytes:?}]", call.request.json().unwrap()))
    };
    let upload = Capability::function_with_attachment(protocol("upload", request, None), upload);
    let served = serving(vec![("upload".into(), upload)]).await;
    for door in DOORS {
        let arguments = json!({"content": 7, "_content": "AAH/", "contentEncoding": "base64"});
        let result = served.host(door).await.success("upload", arguments).await;
        assert_eq!(result["structuredContent"]["result"], json!([{"content": 7}, [0, 1, 255]]));
    }
}

#[tokio::test]
async fn keys_and_patterns_are_shown_as_hosts_accept_them_and_the_gate_still_decides() {
    let text = json!({"type": "string"});
    let mut request = closed(json!({
        "Date<": text, "Date>": text, "filter[name]": text, "filter_name": text, "free": true,
        "part": {"type": "string", "pattern": "^[A-Z]\\-[0-9]+$"},
        "word": {"type": "string", "pattern": "^\\p{L}+$"},
        "rows": {"type": "array", "items": {"$ref": "#/$defs/row"}},
    }));
    request["required"] = json!(["Date<"]);
    request["$defs"] = json!({"row": closed(json!({"@id": text}))});
    let served = echoing(request).await;
    let mut host = served.host(Door::Http).await;
    let schema = host.tool("echo").await["inputSchema"].take();
    assert_eq!(
        keys(&schema),
        "Date_gt Date_lt dryRun filter_name filter_name_2 free part retryKey rows word"
    );
    assert_eq!(schema["required"], json!(["Date_lt"]));
    assert!(schema["properties"]["free"].is_object());
    assert_eq!(schema["properties"]["part"]["pattern"], "^[A-Z]-[0-9]+$");
    assert!(schema["properties"]["word"].get("pattern").is_none());

    let arguments = json!({
        "Date_lt": "a", "Date>": "b", "filter_name": "c", "filter_name_2": "d",
        "rows": [{"id": "e"}], "free": {"id": "f", "Date_lt": "g"},
    });
    let sent = json!({
        "Date<": "a", "Date>": "b", "filter_name": "c", "filter[name]": "d",
        "rows": [{"@id": "e"}], "free": {"id": "f", "Date_lt": "g"},
    });
    assert_eq!(host.success("echo", arguments).await["structuredContent"], sent);
    for wrong in [json!({"Date_lt": "a", "Date<": "b"}), json!({"Date_lt": "a", "word": "1"})] {
        assert_eq!(host.call("echo", wrong).await["isError"], true);
    }
}

#[tokio::test]
async fn the_root_of_an_input_schema_is_a_plain_object() {
    let form = |key: &str| json!({"properties": {key: {"type": "integer"}}, "required": [key]});
    let request = json!({"allOf": [form("a")], "oneOf": [form("b"), form("c")]});
    let served = echoing(request).await;
    let mut host = served.host(Door::Http).await;
    let schema = host.tool("echo").await["inputSchema"].take();
    assert_eq!((&schema["type"], &schema["required"]), (&json!("object"), &json!(["a"])));
    assert_eq!(keys(&schema), "a b c dryRun retryKey");
    assert!(schema.get("allOf").or(schema.get("oneOf")).or(schema.get("anyOf")).is_none());
    host.success("echo", json!({"a": 1, "b": 2})).await;
    assert_eq!(host.call("echo", json!({"a": 1, "b": 2, "c": 3})).await["isError"], true);

    let nested = json!({"type": "array", "items": {"$ref": "#"}});
    let served = echoing(nested).await;
    let mut host = served.host(Door::Http).await;
    assert_eq!(keys(&host.tool("echo").await["inputSchema"]), "dryRun retryKey value");
    let result = host.success("echo", json!({"value": [[], [[]]]})).await;
    assert_eq!(result["structuredContent"], json!({"result": [[], [[]]]}));
}

/// Answers as its arguments say.
async fn scripted(call: Call) -> Result<Reply, CallError> {
    let request: Value = serde_json::from_str(call.request.json().unwrap()).unwrap();
    if let Some(count) = request["rows"].as_u64() {
        return with_json(Value::from_iter((0..count).map(|id| json!({"id": id}))).to_string());
    }
    if let Some(details) = request.get("refuse") {
        let error = CallError::new(CallErrorKind::Rejected, "the service refused");
        return Err(error.with_status(404).with_details(details.clone()));
    }
    request.get("reply").map_or(Ok(Reply::new("No content.")), |it| with_json(format!("{it:#}")))
}

#[tokio::test]
async fn every_result_fits_the_output_schema() {
    let mut tree = closed(json!({
        "id": {"type": "integer"}, "notice": {"type": "string"}, "receipt": {"type": "integer"},
        "mail": {"type": "string", "format": "email"}, "next": {"$ref": "#"},
    }));
    tree["required"] = json!(["id"]);
    let rows = json!({
        "type": "array", "items": {"$ref": "#/$defs/row"}, "minItems": 1,
        "$defs": {"row": {"type": "object", "required": ["id"]}},
    });
    let capability = |(skill, reply): (&str, Value)| {
        let protocol = protocol(skill, json!({"type": "object"}), Some(reply));
        (skill.to_owned(), Capability::function(protocol, scripted))
    };
    let served = serving([("tree", tree), ("rows", rows)].map(capability).into()).await;
    let object = json!({"id": 1, "mail": "none", "next": {"id": 2}});
    let array = json!([{"id": 1}, {"id": 1}]);
    for door in DOORS {
        let mut host = served.host(door).await;
        for (name, reply, structured) in
            [("tree", &object, &object), ("rows", &array, &json!({"result": array}))]
        {
            let tool = host.tool(name).await;
            assert_eq!(tool["outputSchema"]["type"], "object");
            assert!(!tool["outputSchema"].to_string().contains("email"));
            let whole = host.success(name, json!({"reply": reply})).await;
            assert_eq!(whole["structuredContent"], *structured);
            assert_eq!(whole["content"][0]["text"], reply.to_string());
            assert_eq!(whole["_meta"]["protocolHash"], tool["_meta"]["protocolHash"]);
            assert!(whole["_meta"]["receipt"].is_string());

            let refused = host.call(name, json!({"refuse": {"why": "gone"}})).await;
            let error = &refused["structuredContent"]["error"];
            assert_eq!((&error["status"], &error["details"]["why"]), (&json!(404), &json!("gone")));
            let said = refused["content"][0]["text"].as_str().unwrap();
            assert!(said.contains("404") && said.contains("gone"), "{said}");
            let broken = host.call(name, json!({"reply": "wrong"})).await;
            assert_eq!(broken["structuredContent"]["error"]["ran"], "yes");
            let empty = host.success(name, json!({})).await;
            let tried = host.success(name, json!({"dryRun": true})).await;
            for result in [whole, refused, broken, empty, tried] {
                assert_fits(&tool, &result);
            }
        }
    }
}

#[tokio::test]
async fn a_large_reply_is_cut_between_items_unless_the_call_lifts_the_cap() {
    let reply = json!({"type": "array", "items": {"type": "object"}});
    let rows = protocol("rows", json!({"type": "object"}), Some(reply));
    let served = serving(vec![("rows".into(), Capability::function(rows, scripted))]).await;
    let mut host = served.host(Door::Http).await;
    let mut params = json!({"name": "rows", "arguments": {"rows": 10_000}});
    let cut = host.request("tools/call", params.clone()).await["result"].take();
    assert_fits(&host.tool("rows").await, &cut);
    let kept = cut["structuredContent"]["notice"]["json"].as_array().unwrap().len();
    assert!(cut["content"][0]["text"].as_str().unwrap().len() <= 100_000 && kept > 8_000);
    let said = cut["content"][1]["text"].as_str().unwrap();
    assert!(said.contains(&format!("first {kept} of 10000 items")), "{said}");
    assert_eq!(cut["_meta"]["truncated"], true);

    params["_meta"] = json!({"maxResultBytes": 1_000_000});
    let whole = host.request("tools/call", params).await["result"].take();
    assert_eq!(whole["structuredContent"]["result"].as_array().unwrap().len(), 10_000);
}
