//! The rules' conditions, and the `[approvals]` table.

use std::path::Path;
use std::sync::Arc;

use symbolon_rdf::oxrdf::TermRef;
use symbolon_rdf::{Graph, text};
use url::Url;

use super::{Folder, FolderError};
use crate::engine::{ApprovalSettings, Rule};
use crate::outbound::Outbound;
use crate::server::{AgentBuilder, base_url};

impl Folder {
    /// The rules, with the files of their conditions read.
    pub(super) fn rules(&self) -> Result<Vec<Rule>, FolderError> {
        let with_condition = |rule: &Rule| {
            let Some(file) = rule.condition_file() else { return Ok(rule.clone()) };
            let (path, bytes) = self.read(Path::new(file))?;
            let content = text::decode(&bytes).map_err(|it| FolderError::in_file(&path, it))?;
            Ok(rule.clone().when(file, content))
        };
        self.config.allow.iter().map(with_condition).collect()
    }

    pub(super) fn with_approvals(
        &self,
        builder: AgentBuilder,
        deployments: Option<&Graph>,
        outbound: &Outbound,
    ) -> Result<AgentBuilder, FolderError> {
        let builder = builder.approvals(self.approval_settings(deployments)?);
        Ok(match self.webhook()? {
            Some(url) => builder.approval_webhook(url, Arc::new(outbound.clone())),
            None => builder,
        })
    }

    fn approval_settings(
        &self,
        deployments: Option<&Graph>,
    ) -> Result<ApprovalSettings, FolderError> {
        let (given, default) = (&self.config.approvals, ApprovalSettings::default());
        let expiry = given.expiry.map_or(default.expiry, |time| time.0);
        let console_url = given.console_url.clone().map(base_url).transpose().map_err(|_| {
            self.misconfigured("[approvals] console_url must be a plain http or https URL")
        })?;
        Ok(ApprovalSettings {
            // Past its retention, the message that collects the outcome would be gone.
            expiry: self.config.ledger.retention.map_or(expiry, |time| time.0.min(expiry)),
            waiting_per_caller: given.waiting_per_caller.unwrap_or(default.waiting_per_caller),
            waiting_bytes_per_caller: (given.waiting_bytes_per_caller)
                .unwrap_or(default.waiting_bytes_per_caller),
            console_url,
            variables: credential_variables(deployments),
        })
    }

    /// No error quotes the URL, which is often the webhook's secret.
    fn webhook(&self) -> Result<Option<Url>, FolderError> {
        let given = &self.config.approvals;
        let text = match (&given.webhook, &given.webhook_env) {
            (None, None) => return Ok(None),
            (Some(url), None) => url.clone(),
            (None, Some(variable)) => self.secret(variable)?,
            (Some(_), Some(_)) => {
                return Err(self.misconfigured("[approvals] has both `webhook` and `webhook_env`"));
            }
        };
        let url = Url::parse(&text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let unusable = || self.misconfigured("the approvals' webhook is not an http or https URL");
        url.map(Some).ok_or_else(unusable)
    }
}

/// Those that are set, of the variables that the deployments and the pod's login may be given.
fn credential_variables(deployments: Option<&Graph>) -> Vec<String> {
    // Each property that names one is called `variable`, or ends in `Variable`.
    let named =
        deployments.into_iter().flat_map(Graph::iter).filter_map(|triple| match triple.object {
            TermRef::Literal(name) if triple.predicate.as_str().ends_with("ariable") => {
                Some(name.value().to_owned())
            }
            _ => None,
        });
    let named = named.chain([format!("{}_CLIENT_ID", super::pod::VARIABLES)]);
    named.filter(|name| std::env::var_os(name).is_some_and(|it| !it.is_empty())).collect()
}
