//! The people who have a pod on the test server, and requests made directly as each of them.

use std::sync::{Arc, LazyLock};
use std::time::{Duration, SystemTime};

use bytes::Bytes;
use http::{HeaderMap, Method, Request, Response};
use serde_json::{Value, json};
use symbolon_agent::Transport;
use symbolon_runtime::outbound::Outbound;
use symbolon_solid::oidc::{ClientCredentials, Login, SignedIn};
use tokio::runtime::Runtime;
use url::Url;

use super::servers::PodServer;

pub static ALICE: LazyLock<Person> = LazyLock::new(|| Person::log_in(PodServer::Wac, "alice"));
pub static BOB: LazyLock<Person> = LazyLock::new(|| Person::log_in(PodServer::Wac, "bob"));
pub static CAROL: LazyLock<Person> = LazyLock::new(|| Person::log_in(PodServer::Wac, "carol"));

static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().unwrap());
static HTTP: LazyLock<Outbound> =
    LazyLock::new(|| Outbound::builder().timeout(Duration::from_secs(120)).build());

/// The URL of the server under WAC, which ends in a slash. It is also the issuer.
pub fn server() -> String {
    PodServer::Wac.url()
}

/// The status of a GET with no credentials.
pub fn public_status(url: &str) -> u16 {
    status_with(url, &HeaderMap::new())
}

/// The status of a GET with just these headers.
pub fn status_with(url: &str, headers: &HeaderMap) -> u16 {
    let request =
        headers.iter().fold(Request::get(url), |it, (name, value)| it.header(name, value));
    send(&*HTTP, request, "").status().as_u16()
}

pub struct Person {
    /// The root of their pod.
    pub pod: String,
    pub webid: String,
    /// Client credentials that act for them: `issuer`, `id` and `secret`.
    pub credentials: Value,
    login: Login,
    transport: SignedIn,
}

impl Person {
    pub(super) fn log_in(server: PodServer, name: &str) -> Self {
        let pod = format!("{}{name}/", server.url());
        let webid = format!("{pod}profile/card#me");
        let credentials = make_credentials(&server.url(), name, &webid);
        let parsed = ClientCredentials::from_json(credentials.to_string().as_bytes(), None);
        let login = Login::new(Arc::new(HTTP.clone()), parsed.unwrap()).unwrap();
        let transport = login.transport_to(&Url::parse(&pod).unwrap());
        Self { pod, webid, credentials, login, transport }
    }

    /// The same person, at a pod on another server.
    pub(super) fn visiting(&self, pod: &str) -> Self {
        Self {
            pod: pod.to_owned(),
            webid: self.webid.clone(),
            credentials: self.credentials.clone(),
            login: self.login.clone(),
            transport: self.login.transport_to(&Url::parse(pod).unwrap()),
        }
    }

    /// The headers that prove who they are, for one request.
    pub fn proof(&self, method: &Method, url: &str) -> HeaderMap {
        RUNTIME.block_on(self.login.headers(method, &Url::parse(url).unwrap())).unwrap()
    }

    /// Makes an empty container that no other test, and no earlier run, has used.
    pub fn new_container(&self, name: &str) -> String {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_nanos();
        let container = format!("{}{name}-{now}/", self.pod);
        self.put(&container, "text/turtle", "");
        container
    }

    pub fn send(&self, request: http::request::Builder, body: impl Into<Bytes>) -> Response<Bytes> {
        send(&self.transport, request, body)
    }

    /// The status of a GET.
    pub fn status(&self, url: &str) -> u16 {
        self.send(Request::get(url), "").status().as_u16()
    }

    /// The content of a resource that they may read.
    #[track_caller]
    pub fn get(&self, url: &str) -> String {
        let response = self.send(Request::get(url), "");
        assert_eq!(response.status(), 200, "GET {url}");
        String::from_utf8_lossy(response.body()).into_owned()
    }

    /// Writes a resource that they may write.
    #[track_caller]
    pub fn put(&self, url: &str, media_type: &str, body: impl Into<Bytes>) {
        let response = self.send(Request::put(url).header("content-type", media_type), body);
        assert!(response.status().is_success(), "PUT {url}: {response:?}");
    }
}

fn send(
    transport: &dyn Transport,
    request: http::request::Builder,
    body: impl Into<Bytes>,
) -> Response<Bytes> {
    RUNTIME.block_on(transport.send(request.body(body.into()).unwrap())).unwrap()
}

/// Goes through Community Solid Server's account API.
fn make_credentials(server: &str, name: &str, webid: &str) -> Value {
    let index = json!(format!("{server}.account/"));
    let password =
        json!({"email": format!("{name}@example.org"), "password": format!("{name}-pw")});
    let login = &account_api(&index, None, None)["controls"]["password"]["login"];
    let session = account_api(login, None, Some(password));
    let token = session["authorization"].as_str();
    let endpoint = &account_api(&index, token, None)["controls"]["account"]["clientCredentials"];
    let made = account_api(endpoint, token, Some(json!({"name": "test", "webId": webid})));
    json!({"issuer": server, "id": made["id"], "secret": made["secret"]})
}

fn account_api(url: &Value, token: Option<&str>, body: Option<Value>) -> Value {
    let url = url.as_str().unwrap();
    let mut request = match body {
        Some(_) => Request::post(url).header("content-type", "application/json"),
        None => Request::get(url),
    };
    if let Some(token) = token {
        request = request.header("authorization", format!("CSS-Account-Token {token}"));
    }
    let response = send(&*HTTP, request, body.map(|body| body.to_string()).unwrap_or_default());
    assert!(response.status().is_success(), "{url}: {response:?}");
    serde_json::from_slice(response.body()).unwrap()
}
