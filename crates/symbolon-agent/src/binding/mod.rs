//! What a routing table holds: something that carries out an admitted request.

mod call;
mod error;
mod reply;
mod traits;

use std::sync::Arc;

use async_trait::async_trait;

pub use call::{Call, Scope};
pub use error::{CallError, CallErrorKind, Effect};
pub use reply::{Replies, Reply, TextChange};
pub use traits::Traits;

use crate::Provenance;

/// Carries out the requests for one capability: over HTTP, on a Solid pod, or in a function.
#[async_trait]
pub trait Binding: Send + Sync {
    /// Refuses a call that this binding could not honour in full. It has no effects.
    fn check(&self, call: &Call) -> Result<(), CallError>;

    /// Carries the call out or, for a dry run, says what it would do.
    async fn call(&self, call: &Call) -> Result<Replies, CallError>;

    /// What the lineage of every call through this binding records.
    fn provenance(&self) -> Arc<Provenance>;

    /// What the engine must know to run it safely. A binding that wraps another passes these on.
    fn traits(&self) -> Traits {
        Traits::default()
    }
}
