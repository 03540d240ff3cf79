//! A pod in memory. It honours conditions, and enforces no access rules.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard};

use async_trait::async_trait;
use bytes::Bytes;
use futures::StreamExt;
use futures::channel::mpsc::{UnboundedReceiver, UnboundedSender, unbounded};
use http::{HeaderValue, Method, Request, Response};
use symbolon_agent::{ByteStream, Transport, TransportError};

use super::{ALICE, ROOT, url};

const STREAM_LINK: &str = "</events>; title=\"a, b; rel=acl\"; \
    rel=\"http://www.w3.org/ns/solid/terms#updatesViaStreamingHttp2023\"";

type Tamper = Box<dyn FnMut(&Request<Bytes>, &mut Response<Bytes>) + Send>;
type Chunk = Result<Bytes, TransportError>;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Resource {
    pub media_type: String,
    pub body: Bytes,
    pub version: usize,
}

#[derive(Default)]
struct State {
    resources: BTreeMap<String, Resource>,
    writes: usize,
    requests: Vec<Request<Bytes>>,
    tamper: Option<Tamper>,
    channels: VecDeque<UnboundedReceiver<Chunk>>,
}

#[derive(Clone, Default)]
pub struct MockPod(Arc<Mutex<State>>);

impl MockPod {
    /// Alice's pod: its root is public, the rest is hers, and `notes/a.txt` exists.
    pub fn new() -> Self {
        let pod = Self::default();
        pod.put("", "text/turtle", "");
        pod.put("notes/", "text/turtle", "");
        pod.put("notes/a.txt", "text/plain", "private");
        pod.put_acl("", "<#all> a acl:Authorization ; acl:accessTo <./> ; acl:agentClass foaf:Agent ; acl:mode acl:Read .");
        pod
    }

    pub fn put(&self, path: &str, media_type: &str, body: impl AsRef<[u8]>) {
        self.state().store(url(path), media_type, Bytes::copy_from_slice(body.as_ref()));
    }

    /// Stores an ACL that has these rules beside Alice's.
    pub fn put_acl(&self, path: &str, rules: &str) {
        let target = url(path);
        let default =
            if target.ends_with('/') { format!("acl:default <{target}> ;") } else { String::new() };
        let turtle = format!(
            "PREFIX acl: <http://www.w3.org/ns/auth/acl#> PREFIX foaf: <http://xmlns.com/foaf/0.1/>
             <#owner> a acl:Authorization ; acl:agent <{ALICE}> ; acl:accessTo <{target}> ; {default}
                 acl:mode acl:Read, acl:Write, acl:Control . {rules}"
        );
        self.put(&format!("{path}.acl"), "text/turtle", turtle);
    }

    pub fn get(&self, path: &str) -> Option<Resource> {
        self.state().resources.get(&url(path)).cloned()
    }

    pub fn snapshot(&self) -> BTreeMap<String, Resource> {
        self.state().resources.clone()
    }

    pub fn requests(&self) -> Vec<Request<Bytes>> {
        self.state().requests.clone()
    }

    /// Alters every response from now on.
    pub fn tamper(
        &self,
        tamper: impl FnMut(&Request<Bytes>, &mut Response<Bytes>) + Send + 'static,
    ) {
        self.state().tamper = Some(Box::new(tamper));
    }

    pub fn set_header(&self, name: &'static str, value: &'static str) {
        self.tamper(move |_, response| {
            drop(response.headers_mut().insert(name, HeaderValue::from_static(value)))
        });
    }

    pub fn set_status(&self, path: &str, status: u16) {
        let url = url(path);
        self.tamper(move |request, response| {
            if *request.uri() == *url {
                *response.status_mut() = status.try_into().unwrap();
            }
        });
    }

    /// Feeds the next notification channel that is opened.
    pub fn next_channel(&self) -> UnboundedSender<Chunk> {
        let (sender, receiver) = unbounded();
        self.state().channels.push_back(receiver);
        sender
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap()
    }
}

impl State {
    fn store(&mut self, url: String, media_type: &str, body: Bytes) {
        self.writes += 1;
        self.resources
            .insert(url, Resource { media_type: media_type.into(), body, version: self.writes });
    }

    fn answer(&mut self, request: &Request<Bytes>) -> Response<Bytes> {
        let url = format!("https://pod.example{}", request.uri().path());
        let header = |name| request.headers().get(name).map(|value| value.to_str().unwrap());
        let held = self.resources.get(&url).cloned();
        let etag = held.as_ref().map(|held| format!("\"{}\"", held.version));
        let is_stale = header("if-match")
            .is_some_and(|tag| etag.as_ref().is_none_or(|etag| tag != "*" && tag != etag));
        let mut response =
            Response::builder().header("link", format!("{STREAM_LINK}, <{url}.acl>; REL=acl"));
        if url == ROOT {
            response =
                response.header("link", "<http://www.w3.org/ns/pim/space#Storage>; rel=\"type\"");
        }
        let status = match (request.method().clone(), held) {
            _ if is_stale || header("if-none-match").is_some() && etag.is_some() => 412,
            (Method::PUT, _) => {
                self.store(url, header("content-type").unwrap(), request.body().clone());
                205
            }
            (_, None) => 404,
            (Method::DELETE, _) => {
                self.resources.remove(&format!("{url}.acl"));
                self.resources.remove(&url).map(|_| 205).unwrap()
            }
            (Method::PATCH | Method::POST, _) => 205,
            (_, Some(held)) => {
                let body = if url.ends_with('/') { self.listing(&url).into() } else { held.body };
                let response =
                    response.header("etag", etag.unwrap()).header("content-type", held.media_type);
                return response.body(body).unwrap();
            }
        };
        response.status(status).body(Bytes::new()).unwrap()
    }

    /// It names whatever is below, which a client must not take for members.
    fn listing(&self, container: &str) -> String {
        let own = [container.to_owned(), format!("{container}.acl")];
        let below =
            self.resources.keys().filter(|url| url.starts_with(container) && !own.contains(url));
        below.map(|url| format!("<> <http://www.w3.org/ns/ldp#contains> <{url}> .\n")).collect()
    }
}

#[async_trait]
impl Transport for MockPod {
    async fn send(&self, request: Request<Bytes>) -> Result<Response<Bytes>, TransportError> {
        // Lets concurrent calls interleave.
        tokio::task::yield_now().await;
        let mut state = self.state();
        let mut response = state.answer(&request);
        if let Some(tamper) = &mut state.tamper {
            tamper(&request, &mut response);
        }
        state.requests.push(request);
        Ok(response)
    }

    async fn open(&self, _: Request<Bytes>) -> Result<Response<ByteStream>, TransportError> {
        let channel = self.state().channels.pop_front();
        channel.map(|it| Response::new(it.boxed())).ok_or(TransportError::NotSent("down".into()))
    }

    async fn open_websocket(
        &self,
        request: Request<Bytes>,
    ) -> Result<Response<ByteStream>, TransportError> {
        self.state().requests.push(request.clone());
        let mut response = self.open(request).await?;
        *response.status_mut() = http::StatusCode::SWITCHING_PROTOCOLS;
        Ok(response)
    }
}
