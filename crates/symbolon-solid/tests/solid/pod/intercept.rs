//! Things that happen between a binding and its pod: another writer, a failure, an altered request.

use std::time::Duration;

use async_trait::async_trait;
use bytes::Bytes;
use http::{Request, Response};
use symbolon_agent::{Transport, TransportError};

use super::*;

/// Calls `before` ahead of each request. With a status, the request gets that and has no effect.
struct Intercepted<F> {
    pod: MockPod,
    before: F,
}

#[async_trait]
impl<F: Fn(&MockPod, &mut Request<Bytes>) -> Option<u16> + Send + Sync> Transport
    for Intercepted<F>
{
    async fn send(&self, mut request: Request<Bytes>) -> Result<Response<Bytes>, TransportError> {
        match (self.before)(&self.pod, &mut request) {
            Some(SILENCE) => std::future::pending().await,
            Some(status) => Ok(Response::builder().status(status).body(Bytes::new()).unwrap()),
            None => self.pod.send(request).await,
        }
    }
}

/// As a status: no answer ever comes.
pub const SILENCE: u16 = 0;
/// The time-out of a call that meets with silence.
pub const TIMEOUT: Duration = Duration::from_secs(4);

impl MockPod {
    pub fn intercepted(
        &self,
        before: impl Fn(&MockPod, &mut Request<Bytes>) -> Option<u16> + Send + Sync + 'static,
    ) -> PodBinding {
        let transport = Intercepted { pod: self.clone(), before };
        PodBinding::new(&ROOT.parse().unwrap(), Arc::new(transport)).unwrap()
    }

    /// The content of a document, as text.
    pub fn text(&self, path: &str) -> Option<String> {
        self.get(path).map(|held| String::from_utf8_lossy(&held.body).into_owned())
    }
}

pub fn is(request: &Request<Bytes>, method: &str, path: &str) -> bool {
    request.method() == method && *request.uri() == *url(path)
}

pub async fn run_on(binding: &PodBinding, call: Call) -> Result<Reply, CallError> {
    match binding.call(&call).await? {
        Replies::One(reply) => Ok(reply),
        Replies::Stream(_) => panic!("a stream"),
    }
}

pub fn further(action: PodAction, path: &str, parameters: &[(&str, &str)]) -> Call {
    let start = intent(action.action(), path);
    call(parameters.iter().fold(start, |it, (key, value)| it.with_parameter(*key, *value)))
}

pub fn dry(mut call: Call) -> Call {
    call.dry_run = true;
    call
}

pub fn expecting(mut call: Call, version: &Option<String>) -> Call {
    call.expected_version = Some(version.clone().unwrap());
    call
}
