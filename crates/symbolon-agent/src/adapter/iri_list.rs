//! `iri-list`: an IRI in, a list of IRIs out.

use serde_json::Value;
use symbolon_rdf::Limits;
use symbolon_rdf::oxrdf::NamedNode;

use super::{Adapter, Input, InputKind, Interpretation, counted};
use crate::model::short;
use crate::{CallError, Contract, Reply};

pub(super) struct IriList {
    relation: String,
}

impl IriList {
    pub fn new(contract: &Contract) -> Self {
        Self { relation: short(&contract.relation) }
    }
}

impl Adapter for IriList {
    fn takes(&self) -> InputKind {
        InputKind::Iri
    }

    fn encode(&self, input: Input<'_>, _: &Limits) -> Result<Value, CallError> {
        Ok(input.iri()?.as_str().into())
    }

    fn decode(&self, result: Value, _: &Limits) -> Result<Interpretation, CallError> {
        let Some(members) = result.as_array() else {
            return Err(CallError::bad_reply("the service's result is not a list of IRIs"));
        };
        let values = members.iter().map(iri).collect::<Result<Vec<_>, _>>()?;
        let summary = format!("Found {} for {}.", counted(values.len(), "value"), self.relation);
        Ok(Interpretation::new(Reply::new(summary).with_values(values))
            .with_field("values", result))
    }
}

fn iri(member: &Value) -> Result<NamedNode, CallError> {
    member.as_str().and_then(|text| NamedNode::new(text).ok()).ok_or_else(|| {
        CallError::bad_reply(format!("the service's result holds {member}, which is not an IRI"))
    })
}
