//! The Solid pod that a folder's capabilities act on.

use std::sync::Arc;

use symbolon_agent::{Binding, Contract, Deployment, Provenance, Transport};
use symbolon_protocol::{Action, PinnedProtocol};
use symbolon_rdf::oxrdf::NamedNode;
use symbolon_rdf::{Graph, GraphBuilder};
use symbolon_solid::oidc::LoginError;
use symbolon_solid::{PodAction, PodBinding, revoke_protocol};
use url::Url;

use super::{Folder, FolderError};
use crate::engine::name_of;
use crate::outbound::{Origins, Outbound, is_cleartext};
use crate::webid::CredentialSource;

/// The prefix of the variables that hold the agent's credentials, unless `[pod]` names another.
pub(super) const VARIABLES: &str = "SYMBOLON_POD";

/// The way to the pod.
pub(super) struct Pod {
    url: Url,
    binding: PodBinding,
    /// Who the agent is there, unless it has no credentials.
    webid: Option<NamedNode>,
}

impl Folder {
    /// Logs in now, so that wrong credentials stop the start and not the first request.
    pub(super) async fn reach_pod(
        &self,
        url: &Url,
        outbound: &Outbound,
    ) -> Result<Pod, FolderError> {
        let reach = |transport_to: &dyn Fn(&Url) -> Arc<dyn Transport>,
                     webid: Option<NamedNode>| {
            let mut binding = PodBinding::new(url, transport_to(url)).map_err(|why| {
                FolderError::input(format!("the pod {url} cannot be used, because {why}"))
            })?;
            for origin in &self.config.pod.rule_origins {
                let unusable =
                    |why| self.misconfigured(format!("[pod] rule_origins: {origin} {why}"));
                if is_cleartext(origin) {
                    return Err(unusable("is not https".to_owned()));
                }
                binding = (binding.with_rule_origin(origin, transport_to(origin)))
                    .map_err(|why| unusable(format!("cannot be used, because {why}")))?;
            }
            let profiles = outbound.guarded(self.profile_origins(url, webid.as_ref()));
            let binding = binding
                .with_profiles(Arc::new(profiles))
                .with_unsafe_writes(self.config.pod.unsafe_writes)
                .with_call_timeout(self.config.limits.call_timeout);
            Ok(Pod {
                url: url.clone(),
                binding: binding.with_limits(self.config.limits.rdf),
                webid,
            })
        };
        let Some(source) = self.credential_source()? else {
            tracing::warn!(
                "{VARIABLES}_CLIENT_ID is not set and [pod] names no credentials, \
                 so the agent can do only what the pod lets anyone do"
            );
            return reach(
                &|to| Arc::new(outbound.guarded(Origins::none().allow_private(to))),
                None,
            );
        };
        let failed = |error: LoginError| match error {
            LoginError::Credentials(_) => FolderError::input(error),
            _ => FolderError::unavailable(error),
        };
        let login = source.login(outbound, url.join("/").ok().as_ref()).map_err(failed)?;
        let webid = Some(login.webid().await.map_err(failed)?);
        reach(&|to| Arc::new(login.transport_to(to)), webid)
    }

    /// Where the profiles of recipients, and groups, may be fetched: where callers' profiles may,
    /// on the pod's server, and on that of the agent's own WebID.
    fn profile_origins(&self, pod: &Url, webid: Option<&NamedNode>) -> Origins {
        let origins = self.webid_origins().unwrap_or_default().allow_private(pod);
        let own = webid.and_then(|webid| Url::parse(webid.as_str()).ok());
        own.iter().fold(origins, Origins::allow)
    }

    /// The model, with a capability for each further action that a rule names and that `init` did
    /// not know when it wrote the model. A name that one of the folder's `own` protocols has stays its.
    pub(super) fn with_named_pod_actions(
        &self,
        model: Graph,
        own: &[PinnedProtocol],
    ) -> Result<Graph, FolderError> {
        let is_named = |name| {
            self.config.allow.iter().any(|rule| rule.names(name))
                && !own.iter().any(|protocol| answers_to(protocol, name))
        };
        let missing =
            PodAction::ALL.iter().filter(|it| is_named(it.name) && it.is_missing_from(&model));
        let added: Vec<_> = missing
            .map(PodAction::capability)
            .collect::<Result<_, _>>()
            .map_err(FolderError::input)?;
        if added.is_empty() {
            return Ok(model);
        }
        let mut whole = GraphBuilder::new();
        for graph in [&model].into_iter().chain(&added) {
            whole.merge(graph);
        }
        Ok(whole.build())
    }

    fn credential_source(&self) -> Result<Option<CredentialSource>, FolderError> {
        let environment = |prefix: &str| CredentialSource::Environment(prefix.to_owned());
        match (&self.config.pod.credentials_file, &self.config.pod.credentials_env) {
            (Some(file), None) => Ok(Some(CredentialSource::File(self.path(file)))),
            (None, Some(prefix)) => Ok(Some(environment(prefix))),
            (None, None) => {
                Ok(std::env::var_os(format!("{VARIABLES}_CLIENT_ID"))
                    .map(|_| environment(VARIABLES)))
            }
            _ => Err(self.misconfigured("[pod] has both `credentials_file` and `credentials_env`")),
        }
    }
}

impl Pod {
    /// The WebIDs whose documents policy must guard: the agent's, and the usual one of the pod's owner.
    pub fn webids(&self) -> impl Iterator<Item = String> {
        let owner = format!("{}/profile/card#me", self.url.as_str().trim_end_matches('/'));
        self.webid.clone().map(NamedNode::into_string).into_iter().chain([owner])
    }

    pub fn binding(
        &self,
        contract: Contract,
        deployment: Deployment,
    ) -> Result<Arc<dyn Binding>, FolderError> {
        if deployment.secret.is_some() {
            let why = "a pod takes client credentials, not a symbolon:secretHeader";
            return Err(FolderError::input(format!("{}: {why}", deployment.binding)));
        }
        let provenance = Provenance::of(&contract, &deployment);
        Ok(Arc::new(self.binding.clone().with_provenance(provenance)))
    }
}

/// Whether a rule could mean the protocol by this name.
fn answers_to(protocol: &PinnedProtocol, name: &str) -> bool {
    protocol.skill() == Some(name)
        || protocol.verbs().iter().any(|verb| verb == name)
        || protocol.route_types().any(|it| name_of(it, &[]) == name)
}

/// The protocols that a capability can name with no file.
pub(super) fn built_in_protocols() -> Result<Vec<PinnedProtocol>, FolderError> {
    let protocols = Action::BUILT_IN.into_iter().map(PinnedProtocol::for_action);
    let further = PodAction::ALL.iter().map(PodAction::protocol);
    protocols
        .chain([revoke_protocol()])
        .chain(further)
        .collect::<Result<_, _>>()
        .map_err(FolderError::input)
}
