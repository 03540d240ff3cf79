//! `agent.toml`.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Deserializer};
use symbolon_rdf::oxrdf::NamedNode;
use symbolon_rdf::text;
use url::Url;

use super::FolderError;
use crate::engine::{Capacity, Rule, duration};
use crate::translator;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Config {
    pub name: Option<String>,
    pub description: Option<String>,
    pub version: Option<String>,
    pub owner: Option<Iri>,
    pub listen: Option<String>,
    pub public_url: Option<Url>,
    #[serde(default)]
    pub environment: String,
    #[serde(default)]
    pub model: Model,
    #[serde(default)]
    pub services: Vec<Service>,
    #[serde(default)]
    pub allow: Vec<Rule>,
    #[serde(default)]
    pub approvals: Approvals,
    #[serde(default)]
    pub negotiation: Negotiation,
    #[serde(default)]
    pub replies: Replies,
    #[serde(default)]
    pub outbound: Outbound,
    #[serde(default)]
    pub ledger: Ledger,
    #[serde(default)]
    pub limits: Capacity,
    #[serde(default)]
    pub pod: Pod,
    #[serde(default)]
    pub webid: WebId,
    #[serde(default)]
    pub names: BTreeMap<String, String>,
    pub translator: Option<translator::Config>,
    pub import: Option<symbolon_gateway::Origin>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Model {
    pub architecture: Vec<PathBuf>,
    pub deployments: Vec<PathBuf>,
    #[serde(default)]
    pub protocols: Vec<PathBuf>,
    pub agent: Option<Iri>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Service {
    pub service: Option<Iri>,
    pub ontology: Option<PathBuf>,
    pub shapes: Option<PathBuf>,
    pub rule: Option<PathBuf>,
    pub reasoning_budget: Option<Time>,
    pub shapes_ontology: Option<PathBuf>,
    #[serde(default)]
    pub imports: std::collections::BTreeMap<String, PathBuf>,
    #[serde(default)]
    pub lenient: bool,
    #[serde(default)]
    pub advanced: bool,
    #[serde(default)]
    pub iterate_rules: bool,
    #[serde(default)]
    pub inference: symbolon_services::Inference,
    #[serde(default)]
    pub fail_on: symbolon_services::Severity,
    #[serde(default)]
    pub deny_warnings: bool,
}

impl Service {
    pub(super) fn validation(&self) -> symbolon_services::ValidationOptions {
        let mut options = symbolon_services::ValidationOptions::default();
        options.lenient = self.lenient;
        options.advanced = self.advanced;
        options.iterate_rules = self.iterate_rules;
        options.inference = self.inference;
        options.fail_on = self.fail_on;
        options.deny_warnings = self.deny_warnings;
        options
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Approvals {
    pub expiry: Option<Time>,
    pub waiting_per_caller: Option<u32>,
    pub waiting_bytes_per_caller: Option<u64>,
    pub console_url: Option<Url>,
    pub webhook: Option<String>,
    pub webhook_env: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Negotiation {
    pub require: Vec<String>,
    pub offer_origins: Vec<Url>,
    pub require_extension: bool,
    pub labels: crate::wire::Dialect,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Replies {
    pub warn: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Outbound {
    pub ca_file: Option<PathBuf>,
    pub timeout: Option<Time>,
    pub private_origins: Vec<Url>,
}

#[derive(Clone, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Ledger {
    pub url: Option<String>,
    pub url_env: Option<String>,
    pub signing_key: Option<PathBuf>,
    pub retention: Option<Time>,
    pub must_exist: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Pod {
    pub credentials_file: Option<PathBuf>,
    pub credentials_env: Option<String>,
    pub unsafe_writes: bool,
    pub rule_origins: Vec<Url>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct WebId {
    pub origins: Vec<Url>,
    pub any_public: bool,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
pub(super) struct Time(#[serde(deserialize_with = "duration")] pub Duration);

pub(super) struct Iri(pub NamedNode);

impl<'de> Deserialize<'de> for Iri {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let iri = NamedNode::new(String::deserialize(deserializer)?);
        iri.map(Self).map_err(|error| serde::de::Error::custom(format!("not an IRI: {error}")))
    }
}

impl Config {
    pub fn load(path: &Path) -> Result<Self, FolderError> {
        let bytes = std::fs::read(path).map_err(|error| match error.kind() {
            ErrorKind::NotFound | ErrorKind::NotADirectory => FolderError::in_file(
                path,
                "no such file, so this is not an agent's folder; `symbolon init` writes one",
            ),
            _ => FolderError::in_file(path, error),
        })?;
        let text = text::decode(&bytes).map_err(|error| FolderError::in_file(path, error))?;
        let config: Self = toml::from_str(&text).map_err(|error| explain(path, &text, &error))?;
        if config.has_model() && config.environment.is_empty() {
            return Err(FolderError::in_file(path, "missing key `environment`"));
        }
        Ok(config)
    }

    pub fn has_model(&self) -> bool {
        !self.model.architecture.is_empty()
    }
}

/// Gives the place but quotes no value, since one may hold a database's password.
fn explain(path: &Path, text: &str, error: &toml::de::Error) -> FolderError {
    let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
    let line = before.matches('\n').count() + 1;
    let column = before.rsplit('\n').next().unwrap_or_default().chars().count() + 1;
    let message = error.message().replacen("unknown field", "unknown key", 1);
    let message = match message.rsplit_once("\", expected") {
        Some((found, expected)) if found.starts_with("invalid type: string") => {
            format!("found a string, but expected{expected}")
        }
        _ => message.replacen("missing field", "missing key", 1),
    };
    FolderError::input(format!("{}:{line}:{column}: {message}", path.display()))
}
