//! The door for the program that holds the agent. It opens no port.

use std::future::ready;
use std::sync::Arc;

use futures::stream::{self, BoxStream, StreamExt};

use crate::client::{Client, ClientBuilder};
use crate::engine::{
    Caller, Engine, EngineError, Job, Outcome, Response, ResponseMode, Submission, Update,
};
use crate::router_transport::RouterTransport;
use crate::server::Agent;
use crate::wire::{Dialect, Request, content_digest, file};

impl Agent {
    /// Carries out a request for a caller whom the program has authenticated.
    ///
    /// It meets the same gate, policy, ledger and receipt as one that comes over A2A, and its
    /// message id runs once whichever door a retry comes by. A refusal is an [`Outcome`] too. The
    /// call goes on if this future is dropped.
    ///
    /// ```
    /// use symbolon_agent::Reply;
    /// use symbolon_protocol::{Action, PinnedProtocol};
    /// use symbolon_runtime::engine::{Caller, Capability, Rule, State};
    /// use symbolon_runtime::server::Agent;
    /// use symbolon_runtime::wire::Body;
    ///
    /// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// # let state = tempfile::tempdir()?;
    /// let list = PinnedProtocol::for_action(Action::List)?;
    /// let agent = Agent::builder("Shelf", "https://shelf.example/".parse()?)
    ///     .capability(Capability::function(list, async |_call| Ok(Reply::new("It is empty."))))
    ///     .policy([Rule::callers(["alice"], ["list"])])
    ///     .state_directory(state.path())
    ///     .build()
    ///     .await?;
    ///
    /// let words = Body::Words("list https://shelf.example/books/".into());
    /// let outcome = agent.call(Caller::named("alice"), "message-1", words).await?;
    /// assert_eq!(outcome.state, State::Completed);
    /// # agent.shutdown().await;
    /// # Ok(()) }
    /// ```
    pub async fn call(
        &self,
        caller: Caller,
        message_id: &str,
        request: impl Into<Request>,
    ) -> Result<Outcome, EngineError> {
        Ok(self.submit(caller, message_id, request.into(), ResponseMode::Blocking).await?.outcome)
    }

    /// As [`call`](Self::call), but gives the outcome each time that it changes, with the replies
    /// that are new. A subscription goes on until it is [cancelled](Self::cancel).
    pub async fn stream(
        &self,
        caller: Caller,
        message_id: &str,
        request: impl Into<Request>,
    ) -> Result<BoxStream<'static, Outcome>, EngineError> {
        let Response { outcome, updates } =
            self.submit(caller, message_id, request.into(), ResponseMode::Streaming).await?;
        let mut seen = Arc::new(outcome.clone());
        let later = updates.filter_map(move |update| {
            let Update::Changed(new) = update else { return ready(None) };
            let earlier = std::mem::replace(&mut seen, new);
            ready(Some(seen.since(&earlier)))
        });
        Ok(stream::once(ready(outcome)).chain(later).boxed())
    }

    /// Cancels one of the caller's tasks: a read, a subscription, or one that is paused.
    pub async fn cancel(&self, caller: &Caller, task: &str) -> Result<Outcome, EngineError> {
        self.engine().cancel(caller, task).await
    }

    /// A client of this agent that reaches it within the process. It shows credentials, pins and
    /// gates as any other client does.
    pub fn client(&self) -> ClientBuilder {
        let max_bytes = self.engine().capacity.rdf.data_bytes;
        let transport = RouterTransport::new(self.router(), self.url(), max_bytes);
        Client::builder(self.url().clone()).in_process(Arc::new(transport))
    }

    async fn submit(
        &self,
        caller: Caller,
        message_id: &str,
        request: Request,
        mode: ResponseMode,
    ) -> Result<Response, EngineError> {
        let engine = self.engine();
        engine.submit(submission(engine, caller, message_id, request, mode)).await
    }
}

/// A request as the engine takes it, from a door that has no A2A message.
pub(super) fn submission(
    engine: &Engine,
    caller: Caller,
    message_id: &str,
    mut request: Request,
    mode: ResponseMode,
) -> Submission {
    // In its wire form it has the digest, and meets the limits, that it would at any door.
    // The legacy form keeps JSON-LD as it was written, but has no place for a remark, and would
    // take text beside plain JSON for one.
    let is_legacy = request.remarks.is_empty() && request.json.is_none();
    let dialect = if is_legacy { Dialect::Legacy } else { Dialect::Standard };
    let (reply_form, accepts_file) = (request.reply_form, request.accepts_file);
    let file = request.attachment.take_if(|attachment| attachment.is_in_file());
    let mut message = request.into_message_in(dialect, message_id.to_owned());
    message.parts.extend(file.iter().map(file::part));
    let limits = engine.capacity.rdf;
    Submission {
        caller,
        message_id: message_id.to_owned(),
        digest: content_digest(&message),
        task: None,
        context: None,
        read: Box::new(move |_, _| {
            let mut request = Request::read_with_file(dialect, &message, file, &limits)?;
            (request.reply_form, request.accepts_file) = (reply_form, accepts_file);
            Ok(Job::Request(Box::new(request)))
        }),
        mode,
        permit: None,
        is_withdrawn: Box::new(|| false),
        is_from_model: false,
    }
}
