//! Playing either side of a recorded HTTP exchange.

use std::sync::{Arc, Mutex};

use axum::Router;
use axum::body::{Body, Bytes};
use http::{HeaderMap, Method, Request, Response, Uri};
use serde_json::{Map, Value, json};
use symbolon_agent::Transport;
use symbolon_runtime::outbound::Outbound;

use super::comparison::Comparison;
use super::fixture::{Fixture, list, text};
use crate::ask::mock::Mock;

const KIND: &str = "https://w3id.org/jeswr/a2a-rdf/v1/kind";
/// The labels that the released server takes on a request's parts.
const RELEASED_KINDS: [&str; 3] = ["handshake", "intent", "attachment"];
/// The request headers that the released server acts on.
const NEEDED_HEADERS: [&str; 3] = ["a2a-version", "a2a-extensions", "authorization"];

/// Sends a recorded request to an agent, whose answer must hold the recorded one.
#[track_caller]
pub fn resend(agent: &str, exchange: &Value, comparison: &mut Comparison) {
    let recorded = comparison.with_todays_ids(&exchange["request"]);
    let url = format!("{agent}{}", text(&recorded["path"]));
    let mut request = Request::builder().method(text(&recorded["method"])).uri(url);
    request.headers_mut().unwrap().extend(headers(&recorded));
    let request = request.body(body(&recorded).into()).unwrap();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let response = runtime.block_on(async { Outbound::new().send(request).await }).unwrap();

    let mut today = read(response.headers(), response.body());
    today["status"] = response.status().as_u16().into();
    let mut released = exchange["response"].clone();
    // An entity tag covers the agent's port, and fields that have been added.
    released["headers"].as_object_mut().unwrap().remove("etag");
    comparison.assert(&recorded.to_string(), &released, &today);
}

/// A mock of the released server. It answers only requests that hold a recorded one.
pub struct ReleasedAgent {
    pub mock: Mock,
    pub wire: Value,
    script: Arc<Mutex<Script>>,
}

#[derive(Default)]
struct Script {
    documents: Vec<Value>,
    /// The messages that are still to come, the next one last.
    expected: Vec<Value>,
    label_refusals: Vec<Value>,
    unexpected: Vec<Value>,
}

impl ReleasedAgent {
    pub fn start(fixture: &Fixture) -> Self {
        let script = Arc::<Mutex<Script>>::default();
        let shared = script.clone();
        let answer = move |method: Method, uri: Uri, headers: HeaderMap, body: Bytes| {
            let mut request = read(&headers, &body);
            request["method"] = method.as_str().into();
            request["path"] = uri.path().into();
            std::future::ready(shared.lock().unwrap().answer(request))
        };
        let mock = Mock::start(|_| Router::new().fallback(answer));
        let wire = fixture.recording("wire.json", &mock.url);
        script.lock().unwrap().label_refusals = list(&wire["unknownLabel"]).to_vec();
        Self { mock, wire, script }
    }

    /// Serves the documents while `client` runs, which must send these messages and no others.
    #[track_caller]
    pub fn expect(&self, documents: &[Value], messages: &[Value], client: impl FnOnce()) {
        let mut script = self.script.lock().unwrap();
        script.documents = documents.to_vec();
        script.expected = messages.iter().rev().cloned().collect();
        drop(script);
        client();
        let script = self.script.lock().unwrap();
        assert!(script.unexpected.is_empty(), "unexpected: {:#?}", script.unexpected);
        assert!(script.expected.is_empty(), "never sent: {:#?}", script.expected);
    }
}

impl Script {
    fn answer(&mut self, request: Value) -> Response<Body> {
        let mut ids = Comparison::fresh();
        let same_path = |exchange: &&Value| exchange["request"]["path"] == request["path"];
        let exchange = if request["method"] == "GET" {
            // The released server has no other documents, and a client may look for some.
            let Some(document) = self.documents.iter().find(same_path) else {
                return Response::builder().status(404).body(Body::empty()).unwrap();
            };
            Some(document.clone())
        } else if has_unknown_label(&request) {
            self.label_refusals.iter().find(same_path).cloned()
        } else {
            self.expected.pop_if(|next| is_same_message(&next["request"], &request, &mut ids))
        };
        let Some(exchange) = exchange else {
            eprintln!("The release was never sent this: {request:#}");
            self.unexpected.push(request);
            return Response::builder().status(500).body(Body::empty()).unwrap();
        };
        let mut recorded = ids.with_todays_ids(&exchange["response"]);
        if let Some(id) = request["json"].get("id") {
            echo_id(&mut recorded, id);
        }
        let status = u16::try_from(recorded["status"].as_u64().unwrap()).unwrap();
        let mut response = Response::builder().status(status);
        response.headers_mut().unwrap().extend(headers(&recorded));
        response.body(body(&recorded).into()).unwrap()
    }
}

/// The A2A message in a request of either binding.
fn message(request: &Value) -> &Value {
    &request["json"].get("params").unwrap_or(&request["json"])["message"]
}

fn parts(request: &Value) -> &[Value] {
    message(request)["parts"].as_array().map_or(&[], Vec::as_slice)
}

fn has_unknown_label(request: &Value) -> bool {
    let mut labels = parts(request).iter().filter_map(|part| part["metadata"].get(KIND));
    labels.any(|label| !RELEASED_KINDS.iter().any(|known| label == known))
}

/// The released server gives every part a meaning, so no part or label may be added.
fn is_same_message(released: &Value, today: &Value, ids: &mut Comparison) -> bool {
    let labels = |request| -> Vec<&Value> {
        parts(request).iter().map(|part| &part["metadata"][KIND]).collect()
    };
    released["path"] == today["path"]
        && NEEDED_HEADERS.iter().all(|name| released["headers"][name] == today["headers"][name])
        && labels(released) == labels(today)
        && released["json"]["method"] == today["json"]["method"]
        && ids.holds(message(released), message(today))
}

/// Gives each JSON-RPC response the id of today's request.
fn echo_id(response: &mut Value, id: &Value) {
    let mut set = |pointer: &str| response.pointer_mut(pointer).map(|old| *old = id.clone());
    set("/json/id");
    let mut event = 0;
    while set(&format!("/events/{event}/id")).is_some() {
        event += 1;
    }
}

/// A request or response in the form of the recordings.
fn read(headers: &HeaderMap, body: &[u8]) -> Value {
    let pairs = headers.iter().map(|(name, it)| (name.to_string(), it.to_str().unwrap().into()));
    let content = str::from_utf8(body).unwrap();
    let events = content.lines().filter_map(|line| line.strip_prefix("data:"));
    json!({
        "headers": pairs.collect::<Map<_, _>>(),
        "text": content,
        "json": serde_json::from_str::<Value>(content).ok(),
        "events": events.map(|it| serde_json::from_str(it).unwrap()).collect::<Vec<Value>>(),
    })
}

fn headers(recorded: &Value) -> HeaderMap {
    let pairs = recorded["headers"].as_object().unwrap().iter();
    pairs.map(|(name, value)| (name.parse().unwrap(), text(value).parse().unwrap())).collect()
}

fn body(recorded: &Value) -> String {
    match (recorded.get("json"), recorded.get("events")) {
        (Some(json), _) => json.to_string(),
        (_, Some(events)) => list(events).iter().map(|it| format!("data: {it}\n\n")).collect(),
        _ => text(&recorded["text"]).to_owned(),
    }
}
