//! What an agent offers, and requests in plain JSON for it.

use serde::Serialize;
use symbolon_protocol::{Admitted, GateError, PinnedProtocol};
use symbolon_rdf::Digest;
use symbolon_wire::{ErrorCode, ListedProtocol};

use super::{Ask, Client, ClientError};

const MOST_NAMED: usize = 20;

/// One thing that an agent's card says it can do. Its text is the agent's own, and is not escaped.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Skill {
    /// What [`Ask::skill`] takes.
    pub name: String,
    /// What it is called, for people.
    pub title: String,
    /// What it does.
    pub description: String,
    /// Whether the agent says that it changes nothing.
    #[serde(rename = "readOnly")]
    pub is_read_only: bool,
    /// The pin of its preferred protocol, if it has one.
    pub protocol_hash: Option<Digest>,
}

impl Client {
    /// The skills on the card.
    pub fn skills(&self) -> Vec<Skill> {
        let skills = self.card.skills.iter().map(|skill| Skill {
            name: skill.id.clone(),
            title: skill.name.clone(),
            description: skill.description.clone(),
            is_read_only: skill.tags.iter().any(|tag| tag == "read-only"),
            protocol_hash: self.listed_for(&skill.id).map(|listed| listed.hash),
        });
        skills.collect()
    }

    /// The preferred protocol of a skill.
    pub fn protocol_of(&self, skill: &str) -> Result<&PinnedProtocol, ClientError> {
        let unknown = |cause| ClientError::new(ErrorCode::UnknownProtocol, cause);
        let listed = self.listed_for(skill).ok_or_else(|| {
            unknown(format!(
                "the agent has no skill {skill:?} under a pin; {}",
                self.skills_near(skill)
            ))
        })?;
        self.catalog.find(&listed.hash).ok_or_else(|| {
            let unfetched = || unknown(format!("the protocol of {skill:?} was not fetched"));
            self.catalog.missing().unwrap_or_else(unfetched)
        })
    }

    fn listed_for(&self, skill: &str) -> Option<&ListedProtocol> {
        let mut listed = self.params.iter().flat_map(|params| &params.protocol_documents);
        listed.find(|listed| listed.skills.iter().any(|name| name == skill))
    }

    fn skills_near(&self, wanted: &str) -> String {
        let listed = self.params.iter().flat_map(|params| &params.protocol_documents);
        let mut names: Vec<_> = listed.flat_map(|it| &it.skills).map(String::as_str).collect();
        let start = |name: &str| name.chars().take(64).collect::<String>().to_lowercase();
        names
            .sort_by_cached_key(|name| (strsim::osa_distance(&start(name), &start(wanted)), *name));
        names.dedup();
        match names.len() {
            0 => "it has none".to_owned(),
            1..=MOST_NAMED => format!("it has: {}", names.join(", ")),
            _ => format!("the nearest are: {}", names[..MOST_NAMED / 4].join(", ")),
        }
    }

    /// Gates JSON under the protocol that the request names. Trying each in turn would be a guess.
    pub(super) fn admit_json(&self, text: &str, ask: &Ask) -> Result<Admitted, ClientError> {
        let protocol = match (&ask.protocol, &ask.skill, self.protocols()) {
            (Some(protocol), ..) => protocol,
            (None, Some(skill), _) => self.protocol_of(skill)?,
            (None, None, [only]) if self.card.skills.len() == 1 => only,
            (None, None, _) => {
                let cause = format!("JSON needs the name of a skill; {}", self.skills_near(""));
                return Err(ClientError::input(ErrorCode::UnknownProtocol, cause));
            }
        };
        let request = protocol.admit_json(text, &self.limits).map_err(|error| match error {
            GateError::NotJson(_) => ClientError::input(ErrorCode::NotConforming, error),
            _ => {
                self.report_pin(protocol);
                error.into()
            }
        })?;
        symbolon_wire::refuse_policy(request.graph())?;
        self.report_admitted(&request);
        Ok(request)
    }
}
