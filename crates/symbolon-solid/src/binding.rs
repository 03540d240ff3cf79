//! The binding that carries out intents on a pod.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use symbolon_agent::{Binding, Call, CallError, Provenance, Replies, Traits, Transport};
use symbolon_rdf::Limits;
use tokio::sync::Mutex;
use url::Url;

use crate::actions::{self, Job};
use crate::order::{Order, Verb};
use crate::pod::Pod;
use crate::{Target, TargetError};

/// Carries out the nine built-in actions, [revoke](crate::revoke_action) and each
/// [further action](crate::PodAction), on one pod.
///
/// It refuses any target outside the pod before it sends anything. Who may ask for what is left to
/// policy, in front of it. Cheap to clone.
#[derive(Clone)]
pub struct PodBinding {
    pod: Pod,
    provenance: Arc<Provenance>,
    /// This binding's own changes of access take turns, so that only other writers cause retries.
    changing_access: Arc<Mutex<()>>,
}

impl PodBinding {
    /// Acts on what is at or below the container `root`, with or without its last slash.
    /// `transport` brings the identity: see [`Login::transport_to`](crate::oidc::Login::transport_to).
    pub fn new(root: &Url, transport: Arc<dyn Transport>) -> Result<Self, TargetError> {
        let root = Target::parse(&format!("{}/", root.as_str().trim_end_matches('/')))?;
        let pod = Pod::new(root, transport);
        Ok(Self { pod, provenance: Arc::default(), changing_access: Arc::default() })
    }

    /// Fetches WebID profiles and groups through this transport, which must bring no identity and
    /// confine itself to trusted origins. With none, a grant warns that its recipient was not checked.
    #[must_use]
    pub fn with_profiles(mut self, anonymous: Arc<dyn Transport>) -> Self {
        self.pod.elsewhere.anonymous = Some(anonymous);
        self
    }

    /// Follows the pod's links to access rules on this URL's origin. `transport` brings the identity.
    pub fn with_rule_origin(
        mut self,
        url: &Url,
        transport: Arc<dyn Transport>,
    ) -> Result<Self, TargetError> {
        self.pod.elsewhere.rule_origins.push((Target::parse(url.as_str())?, transport));
        Ok(self)
    }

    /// Sets the limits on content, in place of [`Limits::peer`].
    #[must_use]
    pub fn with_limits(mut self, limits: Limits) -> Self {
        self.pod.limits = limits;
        self
    }

    /// Writes even where the server's validators cannot make that safe, as on Node Solid Server. A
    /// change that somebody else makes at the same moment can then be lost.
    #[must_use]
    pub fn with_unsafe_writes(mut self, are_allowed: bool) -> Self {
        self.pod.allows_unsafe_writes = are_allowed;
        self
    }

    /// Sets the time after which its calls are given up, in place of a minute. A search or a move
    /// stops early enough to say how far it came.
    #[must_use]
    pub fn with_call_timeout(mut self, timeout: Duration) -> Self {
        self.pod.time_limit = timeout / 4 * 3;
        self
    }

    /// Sets what the lineage of every call records.
    #[must_use]
    pub fn with_provenance(mut self, provenance: Provenance) -> Self {
        self.provenance = Arc::new(provenance);
        self
    }
}

#[async_trait]
impl Binding for PodBinding {
    fn check(&self, call: &Call) -> Result<(), CallError> {
        Order::read(call, &self.pod.root).map(drop)
    }

    async fn call(&self, call: &Call) -> Result<Replies, CallError> {
        let Order { target, verb } = Order::read(call, &self.pod.root)?;
        let mut pod = self.pod.clone();
        // What is read for a caller who takes no file has to fit in memory anyway.
        let is_read_whole = matches!(verb, Verb::Read { .. }) && !call.accepts_file;
        pod.spool = call.spool.clone().filter(|_| !is_read_whole);
        let job = Job {
            pod: &pod,
            target: &target,
            scope: &call.scope,
            dry_run: call.dry_run,
            expected_version: call.expected_version.as_deref(),
        };
        let reply = match verb {
            Verb::Read { query } => actions::read(job, query).await,
            Verb::List => actions::list(job).await,
            Verb::Create(body) => actions::create(job, body).await,
            Verb::Update(body) => actions::update(job, body).await,
            Verb::Append(body) => actions::append(job, body).await,
            Verb::Delete => actions::delete(job).await,
            Verb::Query(search) => actions::query(job, search).await,
            Verb::Transfer(transfer) => actions::transfer(job, transfer).await,
            Verb::Find(sought) => actions::find(job, sought).await,
            Verb::Browse(page) => actions::browse(job, page).await,
            Verb::Subscribe => return actions::subscribe(job).await,
            Verb::Grant(access) => actions::grant(job, access, &self.changing_access).await,
            Verb::Revoke(access) => actions::revoke(job, access, &self.changing_access).await,
            Verb::WhoHasAccess => actions::who_has_access(job).await,
            Verb::SharedWith(agent) => actions::shared_with(job, agent).await,
        };
        reply.map(Replies::One)
    }

    fn provenance(&self) -> Arc<Provenance> {
        Arc::clone(&self.provenance)
    }

    fn traits(&self) -> Traits {
        Traits::default().confined().private_reads().versioned().streaming_files()
    }
}
