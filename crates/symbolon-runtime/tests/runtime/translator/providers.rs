//! Endpoints that refuse and answer as each provider documents, or is reported to.

use axum::Json;
use axum::response::{IntoResponse, Response};
use http::StatusCode;
use serde_json::{Value, json};
use symbolon_protocol::words::Grammar;
use symbolon_protocol::{Action, Limits, PinnedProtocol, Syntax};
use symbolon_runtime::outbound::Outbound;
use symbolon_runtime::translator::OpenAiTranslator;

use super::{DRAFT, Endpoint, TEXT, completion};

const FULL: &str = r#"{"request": {"action": "delete", "target": "https://alice.example/x",
    "recipient": null, "modes": null, "parameters": null}}"#;

/// Why OpenAI's or Anthropic's strict mode would refuse a schema.
fn fault(schema: &Value) -> Option<String> {
    const KNOWN: [&str; 7] =
        ["type", "properties", "required", "additionalProperties", "items", "enum", "description"];
    let keywords = schema.as_object().unwrap();
    if let Some(options) = schema["anyOf"].as_array().filter(|_| keywords.len() == 1) {
        return options.iter().find_map(fault);
    }
    if let Some(keyword) = keywords.keys().find(|keyword| !KNOWN.contains(&keyword.as_str())) {
        return Some(format!("{keyword} is not supported"));
    }
    match schema["type"].as_str() {
        None => Some(format!("{schema} has no type")),
        Some("array") => fault(&schema["items"]),
        Some("object") => {
            let members = schema["properties"].as_object().unwrap();
            let all = json!(members.keys().collect::<Vec<_>>());
            if schema["required"] != all || schema["additionalProperties"] != false {
                return Some(format!("{schema} has an optional member, or is open"));
            }
            members.values().find_map(fault)
        }
        Some(_) => None,
    }
}

fn strict_fault(request: &Value) -> Option<String> {
    let format = &request["response_format"]["json_schema"];
    if format["strict"] != true || format["schema"]["type"] != "object" {
        return Some("strict must be true, and the root an object".to_owned());
    }
    fault(&format["schema"])
}

fn refusing(complaint: Option<String>, otherwise: &str) -> Response {
    let Some(message) = complaint else { return completion(otherwise) };
    let error = json!({"error": {"message": message, "type": "invalid_request_error"}});
    (StatusCode::BAD_REQUEST, Json(error)).into_response()
}

fn open_ai_reasoning(request: &Value) -> Response {
    let refusal = "Unsupported value: 'temperature' does not support 0 with this model.";
    let temperature = request.get("temperature").map(|_| refusal.to_owned());
    refusing(temperature.or_else(|| strict_fault(request)), FULL)
}

fn anthropic(request: &Value) -> Response {
    let refusal = "`temperature` is deprecated for this model.";
    let temperature = request.get("temperature").map(|_| refusal.to_owned());
    refusing(strict_fault(request).or(temperature), &format!("```json\n{FULL}\n```"))
}

/// Its default temperature is 1, which makes a small model erratic.
fn ollama(request: &Value) -> Response {
    let answer = if request["temperature"] == 0 { DRAFT } else { "null" };
    completion(&format!("<think>\nThey want {{it}} gone.\n</think>\n\n{answer}"))
}

/// With no reasoning parser, and a template that opens the thought itself.
fn vllm(_: &Value) -> Response {
    let message = json!({"content": format!("It is a delete.</think>{FULL}"), "refusal": null});
    Json(json!({"choices": [{"message": message, "finish_reason": "stop"}]})).into_response()
}

#[tokio::test]
async fn each_provider_gives_a_draft_and_a_refused_temperature_is_not_sent_again() {
    type Provider = fn(&Value) -> Response;
    let providers: [(Provider, usize); 4] =
        [(open_ai_reasoning, 3), (anthropic, 3), (ollama, 2), (vllm, 2)];
    for (provider, calls) in providers {
        let endpoint = Endpoint::answering(move |request| Some(provider(request))).await;
        let translator = OpenAiTranslator::new(&endpoint.config, &Outbound::new()).unwrap();
        for _ in 0..2 {
            let reading = Grammar::new().parse_or_translate(TEXT, &translator).await;
            assert_eq!(*reading.into_result().unwrap().intent().action(), Action::Delete);
        }
        assert_eq!(endpoint.calls(), calls);
    }
}

#[tokio::test]
async fn the_schema_stays_strict_with_a_protocols_own_constraints() {
    let turtle = include_bytes!("../../../../../examples/pizzeria/protocols/classify.ttl");
    let classify = PinnedProtocol::load(turtle, Syntax::Turtle, &Limits::peer()).unwrap();
    let revoke = symbolon_solid::revoke_protocol().unwrap();
    let grammar = Grammar::new().with_protocol(&classify).with_protocol(&revoke);
    let endpoint = Endpoint::answering(|_| Some(completion("null"))).await;
    let translator = OpenAiTranslator::new(&endpoint.config, &Outbound::new()).unwrap();
    for grammar in [grammar.clone(), grammar.dangerously_allow_invented_iris()] {
        for text in [TEXT, "obliterate it"] {
            grammar.parse_or_translate(text, &translator).await;
            let request = endpoint.requests.lock().unwrap().pop().unwrap();
            assert_eq!(strict_fault(&request), None);
        }
    }
}

#[tokio::test]
async fn content_in_parts_is_joined() {
    let (start, end) = DRAFT.split_at(9);
    let parts = json!([
        {"type": "thinking", "text": "Hm."},
        {"type": "text", "text": start},
        {"type": "text", "text": end},
    ]);
    let answer = Json(json!({"choices": [{"message": {"content": parts}}]})).into_response();
    assert!(Endpoint::start([answer]).await.read().await.intent().is_some());
}

#[tokio::test]
async fn every_kind_of_failure_keeps_its_cause() {
    let choice = |choice: Value| json!({"choices": [choice]});
    let part = json!([{"type": "refusal", "refusal": "Not that."}]);
    for (status, body, cause) in [
        (200, choice(json!({"message": {"content": null, "refusal": "No."}})), "refused: No."),
        (200, choice(json!({"message": {"content": part}})), "refused: Not that."),
        (200, choice(json!({"message": {}, "finish_reason": "content_filter"})), "content filter"),
        (200, choice(json!({"message": {"content": "<think>Hm"}})), "only reasoning"),
        (200, json!({"error": {"message": "no credit\u{1b}[2J"}}), "an error: no credit"),
        (404, json!({"error": "model 'small' not found"}), "model 'small' not found"),
        (400, json!({"object": "error", "message": "too long", "code": 400}), "too long"),
    ] {
        let response = (StatusCode::from_u16(status).unwrap(), Json(body)).into_response();
        let reason = Endpoint::start([response]).await.failure().await.to_string();
        assert!(reason.contains(cause) && !reason.contains('\u{1b}'), "{reason}");
    }
}

#[tokio::test]
async fn an_overloaded_endpoint_is_asked_again_when_it_says() {
    let overloaded = |status, when: &'static str| {
        (StatusCode::from_u16(status).unwrap(), [("retry-after", when)]).into_response()
    };
    let (past, future) = ("Sun, 06 Nov 1994 08:49:37 GMT", "Fri, 01 Jan 2100 00:00:00 GMT");
    let recovering = [overloaded(503, "0"), overloaded(529, past), completion(DRAFT)];
    assert!(Endpoint::start(recovering).await.read().await.intent().is_some());

    let endpoint = Endpoint::start([overloaded(503, future), completion(DRAFT)]).await;
    assert!(endpoint.failure().await.to_string().contains("503"));
}
