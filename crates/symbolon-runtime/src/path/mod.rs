//! The one path that every request takes: gate, route, policy, call, reply gate.
//!
//! Each check returns the only key to the next step. An [`Agent`](crate::server::Agent) is made of
//! the [`Capability`]s that it routes to and the [`Rule`]s that say who may use them.

mod admit;
mod authorized;
mod caller;
mod capability;
mod function;
mod offers;
mod policy;
mod refusal;
mod routes;
mod rule;
mod trace;

use std::sync::Arc;
use std::time::Duration;

use prometheus_client::metrics::counter::Counter;
use symbolon_protocol::translate::Translator;
use symbolon_protocol::words::Grammar;
use symbolon_rdf::Limits;

pub(crate) use authorized::Authorized;
pub use caller::Caller;
pub use capability::Capability;
pub(crate) use offers::Offers;
pub(crate) use policy::{Access, Policy};
pub(crate) use refusal::Refusal;
pub(crate) use routes::{Route, Routes};
pub use rule::Rule;
pub(crate) use trace::Trace;

/// All that a request meets between a door and its binding. It is fixed at start-up.
pub(crate) struct Path {
    pub routes: Routes,
    pub policy: Policy,
    pub offers: Offers,
    pub grammar: Grammar,
    pub translator: Option<Arc<dyn Translator>>,
    pub translations: Counter,
    pub limits: Limits,
    pub call_timeout: Duration,
}
