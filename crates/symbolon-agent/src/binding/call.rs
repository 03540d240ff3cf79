//! One request on its way to a binding.

use std::sync::Arc;

use symbolon_protocol::{Action, Admitted, Intent};
use symbolon_rdf::oxrdf::NamedNodeRef;
use symbolon_rdf::{Digest, Limits, write};

use crate::{Attachment, Entity, Spool};

/// Asks the caller's policy about targets that a call meets on its way, such as the members of a
/// container or the subjects of events. A closure with the same arguments is one.
pub trait Scope: Send + Sync {
    /// Whether the caller may, at this moment, apply the action to the target.
    fn allows(&self, action: &Action, target: NamedNodeRef<'_>) -> bool;
}

impl<F: Fn(&Action, NamedNodeRef<'_>) -> bool + Send + Sync> Scope for F {
    fn allows(&self, action: &Action, target: NamedNodeRef<'_>) -> bool {
        self(action, target)
    }
}

/// An admitted request with all that came beside it. Cheap to clone.
#[derive(Clone)]
#[non_exhaustive]
pub struct Call {
    /// The request, as the gate admitted it.
    pub request: Arc<Admitted>,
    /// The graph to validate, the bytes to store.
    pub attachment: Option<Attachment>,
    /// Whether to say what would happen and change nothing.
    pub dry_run: bool,
    /// Whether the operator lets a reply that breaks its contract through, with a warning.
    pub replies_only_warn: bool,
    /// Who asks, unless they are anonymous.
    pub caller: Option<String>,
    /// The same for a message and its retries, and for no other, so that a service can tell too.
    pub idempotency_key: Option<String>,
    /// The [version](crate::Reply::version) that the target must still have. A binding that gave
    /// one changes nothing if the target has another now.
    pub expected_version: Option<String>,
    /// Where a binding that [streams files](crate::Traits::streams_files) receives large content.
    pub spool: Option<Spool>,
    /// Whether the reply's attachment may be [in a file](Attachment::is_in_file).
    pub accepts_file: bool,
    /// The caller's policy for further targets.
    pub scope: Arc<dyn Scope>,
}

impl Call {
    /// A real call by an anonymous caller, with no attachment, that allows no further target.
    pub fn new(request: impl Into<Arc<Admitted>>) -> Self {
        Self {
            request: request.into(),
            attachment: None,
            dry_run: false,
            replies_only_warn: false,
            caller: None,
            idempotency_key: None,
            expected_version: None,
            spool: None,
            accepts_file: false,
            scope: Arc::new(|_: &Action, _: NamedNodeRef<'_>| false),
        }
    }

    /// The input as lineage names it: the attachment, or else the intent's target, or else the
    /// request's JSON or graph.
    pub fn input(&self) -> Entity {
        let request = &self.request;
        let target = request.intent().and_then(Intent::target).map(|target| target.as_str());
        match (&self.attachment, target) {
            (Some(attachment), _) => Entity::new("attachment", attachment.digest()),
            (None, Some(target)) => Entity::new(target, Digest::of_bytes(target)),
            (None, None) => {
                if let Some(json) = request.json() {
                    return Entity::new("request", Digest::of_bytes(json));
                }
                // A graph too tangled to canonicalize is still named by its triples.
                let digest = Digest::of_graph(request.graph(), &Limits::peer())
                    .unwrap_or_else(|_| Digest::of_bytes(write::n_triples(request.graph())));
                Entity::new("request", digest)
            }
        }
    }
}
