//! The OpenAI-compatible translator, against a scripted endpoint.

mod providers;

use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::response::{IntoResponse, Response};
use axum::{Json, Router, routing};
use http::StatusCode;
use serde_json::{Value, json};
use symbolon_protocol::words::{Grammar, Names, Reading, Reason};
use symbolon_runtime::outbound::Outbound;
use symbolon_runtime::translator::{Config, OpenAiTranslator};
use tokio::net::TcpListener;

const TEXT: &str = "obliterate https://alice.example/x";
const DRAFT: &str = r#"{"action": "delete", "target": "https://alice.example/x"}"#;

struct Endpoint {
    config: Config,
    requests: Arc<Mutex<Vec<Value>>>,
}

impl Endpoint {
    /// Gives its responses in order, and then none at all.
    async fn start(responses: impl IntoIterator<Item = Response>) -> Self {
        let responses = Arc::new(Mutex::new(Vec::from_iter(responses).into_iter()));
        Self::answering(move |_| responses.lock().unwrap().next()).await
    }

    async fn answering(
        respond: impl Fn(&Value) -> Option<Response> + Clone + Send + Sync + 'static,
    ) -> Self {
        let requests = Arc::<Mutex<Vec<Value>>>::default();
        let seen = requests.clone();
        let answer = move |Json(request): Json<Value>| {
            let next = respond(&request);
            seen.lock().unwrap().push(request);
            async move {
                match next {
                    Some(response) => response,
                    None => std::future::pending().await,
                }
            }
        };
        let router = Router::new().route("/v1/chat/completions", routing::post(answer));
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}/v1", listener.local_addr().unwrap());
        tokio::spawn(async { axum::serve(listener, router).await });
        Self { config: Config::new(url.parse().unwrap(), "small"), requests }
    }

    async fn read(&self) -> Reading {
        let translator = OpenAiTranslator::new(&self.config, &Outbound::new()).unwrap();
        Grammar::new().parse_or_translate(TEXT, &translator).await
    }

    async fn failure(&self) -> Reason {
        self.read().await.into_result().unwrap_err()
    }

    fn calls(&self) -> usize {
        self.requests.lock().unwrap().len()
    }
}

fn completion(content: &str) -> Response {
    Json(json!({"choices": [{"message": {"content": content}, "finish_reason": "stop"}]}))
        .into_response()
}

fn busy(seconds: &'static str) -> Response {
    (StatusCode::TOO_MANY_REQUESTS, [("retry-after", seconds)]).into_response()
}

#[tokio::test]
async fn the_text_goes_with_a_schema_and_the_draft_comes_back() {
    let endpoint = Endpoint::start([completion(&format!(r#"{{"request": {DRAFT}}}"#))]).await;
    let found = endpoint.read().await.into_result().unwrap();
    assert_eq!(found.intent().to_string(), "delete <https://alice.example/x>");

    let request = endpoint.requests.lock().unwrap().remove(0);
    assert_eq!(request["model"], "small");
    assert_eq!(request["messages"][1], json!({"role": "user", "content": TEXT}));
    let schema = &request["response_format"]["json_schema"]["schema"];
    assert_eq!(schema["type"], "object");
    assert!(schema["properties"]["request"].to_string().contains("\"delete\""));
}

#[tokio::test]
async fn the_model_learns_and_may_use_only_the_names_in_the_request() {
    let (plan, diary) = ("https://alice.example/x", "https://alice.example/y");
    let names = Names::new().with_name("Plan", plan).unwrap().with_name("diary", diary).unwrap();
    let grammar = Grammar::new().with_names(names);
    let endpoint = Endpoint::start([DRAFT, &DRAFT.replace(plan, diary)].map(completion)).await;
    let translator = OpenAiTranslator::new(&endpoint.config, &Outbound::new()).unwrap();
    let found = grammar.parse_or_translate("weg mit Plan", &translator).await;
    assert_eq!(found.into_result().unwrap().sentence(), format!("delete {plan}"));
    assert!(grammar.parse_or_translate("weg mit Plan", &translator).await.intent().is_none());

    let request = endpoint.requests.lock().unwrap().remove(0).to_string();
    assert!(request.contains(&format!("Plan is {plan}")) && !request.contains(diary));
}

#[tokio::test]
async fn each_spelling_of_the_url_and_of_the_answer_is_understood() {
    let fenced = format!("```json\n{DRAFT}\n```");
    let mut endpoint = Endpoint::start([DRAFT, &fenced, DRAFT].map(completion)).await;
    for path in ["/", "/v1/", "/v1/chat/completions"] {
        endpoint.config.url.set_path(path);
        assert!(endpoint.read().await.intent().is_some(), "{path}");
    }
}

#[tokio::test]
async fn a_busy_endpoint_is_asked_again_but_not_for_ever() {
    let endpoint = Endpoint::start([busy("0"), busy("0"), completion(DRAFT)]).await;
    assert!(endpoint.read().await.intent().is_some());

    let endpoint = Endpoint::start(["0"; 5].map(busy)).await;
    assert!(endpoint.failure().await.to_string().contains("429"));
    assert_eq!(endpoint.calls(), 4);

    let endpoint = Endpoint::start([busy("3600"), completion(DRAFT)]).await;
    assert!(endpoint.failure().await.to_string().contains("429"));
    assert_eq!(endpoint.calls(), 1);
}

#[tokio::test]
async fn a_failure_leaves_the_request_unknown_and_says_why() {
    let no_model = Json(json!({"error": {"message": "no such model"}}));
    let cut = json!({"choices": [{"message": {"content": "{"}, "finish_reason": "length"}]});
    for (response, complaint) in [
        (completion(r#"{"request": null}"#), "found no request"),
        (completion("Sure! I will delete it."), "not a draft"),
        (completion(&DRAFT.replace("/x", "/y")), "does not occur"),
        (Json(cut).into_response(), "cut short"),
        ("<html>".into_response(), "no completion"),
        ((StatusCode::NOT_FOUND, no_model).into_response(), "404 Not Found: no such model"),
        (StatusCode::UNAUTHORIZED.into_response(), "check its key"),
    ] {
        let reason = Endpoint::start([response]).await.failure().await;
        assert!(reason.to_string().contains(complaint), "{reason}");
    }
}

#[tokio::test]
async fn a_silent_endpoint_times_out() {
    let mut endpoint = Endpoint::start([]).await;
    endpoint.config.timeout = Duration::from_millis(50);
    assert!(endpoint.failure().await.to_string().contains("the translator failed"));
}

#[test]
fn settings_are_checked_before_anything_is_sent() {
    let fault = |settings: &str| match toml::from_str(&format!("model = 'm'\n{settings}")) {
        Ok(config) => OpenAiTranslator::new(&config, &Outbound::new()).err().unwrap().to_string(),
        Err(error) => error.to_string(),
    };
    assert!(fault("url = 'file:///model'").contains("http or https"));
    assert!(fault("url = 'https://me:pw@model.example'").contains("no user name"));
    assert!(fault("url = 'https://model.example'\nkey = 'k'").contains("unknown field"));
    assert!(fault("url = 'https://model.example'\nkey_env = 'SYMBOLON_UNSET'").contains("UNSET"));
    let in_clear = fault("url = 'http://model.example'\nkey_env = 'CARGO_PKG_NAME'");
    assert!(in_clear.contains("only over https"));
}
