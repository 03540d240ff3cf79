//! The JSON form of an intent.

use serde::{Deserialize, Serialize};
use symbolon_rdf::oxrdf::NamedNode;

use super::{Action, Intent, Mode, Parameter};
use crate::{InvalidIri, iri};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Fields {
    id: String,
    action: Action,
    #[serde(skip_serializing_if = "Option::is_none")]
    target: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    recipient: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    modes: Vec<Mode>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    parameters: Vec<Parameter>,
    #[serde(skip_serializing_if = "Option::is_none")]
    agent: Option<String>,
}

impl From<Intent> for Fields {
    fn from(intent: Intent) -> Self {
        Self {
            id: intent.id.into_string(),
            action: intent.action,
            target: intent.target.map(NamedNode::into_string),
            recipient: intent.recipient.map(NamedNode::into_string),
            modes: intent.modes.into_vec(),
            parameters: intent.parameters,
            agent: intent.agent.map(NamedNode::into_string),
        }
    }
}

impl TryFrom<Fields> for Intent {
    type Error = InvalidIri;

    fn try_from(fields: Fields) -> Result<Self, InvalidIri> {
        let optional = |text: Option<String>| text.as_deref().map(iri).transpose();
        let intent = Self::new(iri(&fields.id)?, fields.action)
            .with_target(optional(fields.target)?)
            .with_recipient(optional(fields.recipient)?)
            .with_agent(optional(fields.agent)?)
            .with_modes(fields.modes);
        Ok(Self { parameters: fields.parameters, ..intent })
    }
}
