//! The engine behind every door. It takes a caller, a message id and a request, and gives an
//! [`Outcome`].
//!
//! ```text
//! claim → read → gate → route → policy → approval → call → reply gate → record
//! ```
//!
//! An [`Agent`](crate::server::Agent) builds one from the [`Capability`]s that it routes to and the
//! [`Rule`]s that say who may use them. [`Agent::call`](crate::server::Agent::call) enters it.
//!
//! # No check can be skipped
//!
//! Each check returns the only key to the next step:
//!
//! ```
//! # use std::sync::Arc;
//! # use symbolon_runtime::engine::{Authorized, Caller, Engine, Refusal, Routed, Trace};
//! # use symbolon_runtime::wire::Body;
//! # async fn steps(engine: Arc<Engine>, caller: Caller, body: Body, trace: &mut Trace)
//! # -> Result<(), Refusal> {
//! let routed = engine.gate(&caller, body, trace).await?;
//! let authorized = engine.authorize(&caller, routed, Default::default(), trace)?;
//! authorized.call().await?;
//! # Ok(()) }
//! ```
//!
//! Policy takes nothing that has not been through the gate:
//!
//! ```compile_fail,E0308
//! # use std::sync::Arc;
//! # use symbolon_runtime::engine::{Authorized, Caller, Engine, Refusal, Routed, Trace};
//! # use symbolon_runtime::wire::Body;
//! # async fn steps(engine: Arc<Engine>, caller: Caller, body: Body, trace: &mut Trace)
//! # -> Result<(), Refusal> {
//! let authorized = engine.authorize(&caller, body, Default::default(), trace)?;
//! authorized.call().await?;
//! # Ok(()) }
//! ```
//!
//! Nor can what the gate admitted be exchanged afterwards:
//!
//! ```compile_fail,E0616
//! # use std::sync::Arc;
//! # use symbolon_runtime::engine::{Authorized, Caller, Engine, Refusal, Routed, Trace};
//! # use symbolon_runtime::wire::Body;
//! # async fn steps(engine: Arc<Engine>, caller: Caller, body: Body, trace: &mut Trace)
//! # -> Result<(), Refusal> {
//! let mut routed = engine.gate(&caller, body.clone(), trace).await?;
//! routed.request = engine.gate(&caller, body, trace).await?.request;
//! # Ok(()) }
//! ```
//!
//! What policy has not allowed cannot be called:
//!
//! ```compile_fail,E0599
//! # use std::sync::Arc;
//! # use symbolon_runtime::engine::{Authorized, Caller, Engine, Refusal, Routed, Trace};
//! # use symbolon_runtime::wire::Body;
//! # async fn steps(engine: Arc<Engine>, caller: Caller, body: Body, trace: &mut Trace)
//! # -> Result<(), Refusal> {
//! let routed = engine.gate(&caller, body, trace).await?;
//! routed.call().await?;
//! # Ok(()) }
//! ```
//!
//! And there is no other way to an `Authorized`:
//!
//! ```compile_fail,E0277
//! # use std::sync::Arc;
//! # use symbolon_runtime::engine::{Authorized, Caller, Engine, Refusal, Routed, Trace};
//! # use symbolon_runtime::wire::Body;
//! # async fn steps(engine: Arc<Engine>, caller: Caller, body: Body, trace: &mut Trace)
//! # -> Result<(), Refusal> {
//! let routed = engine.gate(&caller, body, trace).await?;
//! Authorized::from(routed).call().await?;
//! # Ok(()) }
//! ```
//!
//! A binding, too, is called only with what a gate admitted:
//!
//! ```compile_fail,E0277
//! # fn skip(graph: symbolon_rdf::Graph) {
//! symbolon_agent::Call::new(graph);
//! # }
//! ```

mod approval;
mod authorized;
mod call;
mod caller;
mod capability;
mod capacity;
mod claim;
mod content;
mod delegate;
mod error;
mod excerpt;
mod function;
mod gate;
mod json;
mod live;
mod memory;
mod metrics;
mod names;
mod offers;
mod outcome;
mod pipeline;
mod policy;
mod read;
mod record;
mod recovery;
mod refusal;
mod reload;
mod routes;
mod rule;
mod run;
mod shares;
mod storage;
mod stored;
mod subscription;
mod tasks;
mod trace;
mod upstream;
mod words;

use std::sync::Arc;
use std::time::Duration;

use symbolon_protocol::PinnedProtocol;
use symbolon_protocol::translate::Translator;
use symbolon_protocol::words::{Grammar, Names};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

#[doc(hidden)]
pub use self::{authorized::Authorized, gate::Asked, gate::Routed, refusal::Refusal, trace::Trace};
pub use approval::{
    Approval, ApprovalError, ApprovalQuery, ApprovalSettings, ApprovalState, Approvals, DryRun,
    Excerpt, HOST_USER, Review, TextChange,
};
pub(crate) use approval::{ApprovalStep, Webhook, arguments_in_words};
pub use caller::Caller;
pub use capability::Capability;
pub use capacity::Capacity;
pub(crate) use capacity::{Resources, duration};
pub(crate) use delegate::{Delegate, Progress};
pub use error::EngineError;
pub(crate) use live::{LiveTasks, Update, Updates};
pub(crate) use memory::{Account, Shortage, meter};
pub(crate) use metrics::Metrics;
pub(crate) use offers::{Offers, ProtocolSource};
pub(crate) use outcome::Identified;
pub use outcome::{Outcome, State};
pub(crate) use policy::{Access, Policy, RuleSummary};
pub(crate) use reload::Latest;
pub(crate) use routes::{Route, Routes, name_of};
pub use rule::Rule;
pub(crate) use run::{Job, Response, ResponseMode, Submission};
pub(crate) use shares::{Share, Shares};
pub(crate) use stored::{Kind, Stored};

use crate::ledger::Ledger;
use crate::receipt::SigningKey;
use crate::wire::ErrorCode;

/// What a shutdown allows, beyond a call's own time, for its receipt and its reply. Closing the
/// ledger may take a second more, and so may the log.
const SHUTDOWN_MARGIN: Duration = Duration::from_secs(3);

/// All that a request meets between a door and its binding.
#[doc(hidden)]
pub struct Engine {
    /// The agent's IRI in receipts.
    pub(crate) iri: String,
    pub(crate) routes: Routes,
    pub(crate) policy: Policy,
    pub(crate) approvals: ApprovalStep,
    pub(crate) offers: Offers,
    /// It has no names, since each caller has its own share of them.
    pub(crate) grammar: Grammar,
    pub(crate) names: Names,
    pub(crate) translator: Option<Arc<dyn Translator>>,
    pub(crate) capacity: Capacity,
    pub(crate) ledger: Ledger,
    pub(crate) key: SigningKey,
    /// Reads an answer in the ledger's first format, which was a door's own.
    pub(crate) read_version_1: fn(&str) -> Option<Stored>,
    pub(crate) metrics: Arc<Metrics>,
    pub(crate) live: LiveTasks,
    pub(crate) streams: Shares,
    pub(crate) resources: Arc<Resources>,
    /// Calls run apart from their connections, so that a caller who leaves aborts nothing.
    pub(crate) calls: TaskTracker,
    pub(crate) stopping: CancellationToken,
    pub(crate) latest: Latest,
}

impl Engine {
    /// Whether policy lets the caller make some request under the protocol.
    pub(crate) fn permits(&self, caller: &Caller, protocol: &PinnedProtocol) -> bool {
        let mut routes = protocol.route_types().filter_map(|it| self.routes.of_type(it));
        routes.any(|route| self.policy.offers(caller, route))
    }

    /// A permit for one subscription, or one watcher of a task.
    pub(crate) fn stream_permit(&self, caller: &Caller) -> Result<Share, Refusal> {
        if let Some(permit) = self.streams.one_for(caller) {
            return Ok(permit);
        }
        let most = self.capacity.streams;
        let sentence = format!("The limit on this caller's share of {most} streams has been hit.");
        Err(Refusal::new(ErrorCode::Limit, sentence))
    }

    /// Ends subscriptions, waits for the doors and the calls, and closes the ledger.
    pub(crate) async fn shutdown(&self, doors_closed: impl Future<Output = ()>) {
        self.stopping.cancel();
        self.calls.close();
        let finished = async {
            doors_closed.await;
            self.calls.wait().await;
        };
        let timeout = self.capacity.call_timeout + SHUTDOWN_MARGIN;
        if tokio::time::timeout(timeout, finished).await.is_err() {
            tracing::warn!(calls = self.calls.len(), "stopping with work unfinished");
        }
        self.ledger.close().await;
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_engine_names_no_door_and_no_a2a_type() {
        let mut pending = vec![std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("src/engine")];
        while let Some(file) = pending.pop() {
            if let Ok(entries) = std::fs::read_dir(&file) {
                pending.extend(entries.map(|entry| entry.unwrap().path()));
                continue;
            }
            let source = std::fs::read_to_string(&file).unwrap();
            for name in ["a2a", "a2a_server", "rmcp", "axum", "doors", "crate::client"] {
                assert!(!source.contains(&format!("{name}::")), "{file:?} uses {name}");
            }
        }
    }
}
