//! Messages as JSON text, under a hand-written protocol.

use serde_json::Value;
use symbolon_rdf::{Limit, Limits};

use super::lift::{LiftError, lift};
use super::order::Order;
use super::places::Places;
use super::value::Json;
use super::{json, wording};
use crate::analysis::{Bounded, Side};
use crate::json::{Violation, Violations};
use crate::{Admitted, GateError, PinnedProtocol};

/// A refusal names this many violations at most. Its report has them all.
const MOST_VIOLATIONS: usize = 20;

pub(crate) fn request_schema(protocol: &PinnedProtocol, limits: &Limits) -> Bounded<Value> {
    Ok(json::schema(protocol.request_forms(limits)?, protocol, Side::Request))
}

pub(crate) fn response_schema(
    protocol: &PinnedProtocol,
    limits: &Limits,
) -> Bounded<Option<Value>> {
    let forms = protocol.has_response_shapes().then(|| protocol.reply_forms(limits)).transpose()?;
    Ok(forms.map(|forms| json::schema(forms, protocol, Side::Reply)))
}

pub(crate) fn admit_json(
    protocol: &PinnedProtocol,
    text: &str,
    limits: &Limits,
) -> Result<Admitted, GateError> {
    limits.check(Limit::MessageBytes, text.len())?;
    let request = Json::parse(text, limits)?;
    let (graph, items) = lift(protocol, &request, limits, None)?;
    match protocol.admit_graph(graph, limits) {
        Ok(mut admitted) => {
            admitted.order = Order::new(&items, admitted.graph());
            Ok(admitted)
        }
        Err(GateError::NotConforming(report)) => {
            // Lifting again gives the same nodes, so only a refusal pays for noting their places.
            let mut places = Places::default();
            lift(protocol, &request, limits, Some(&mut places))?;
            let found = places.locate(report.results());
            let list = found.iter().take(MOST_VIOLATIONS).map(wording::violation).collect();
            Err(Violations::new(list, Some(*report)).into())
        }
        Err(other) => Err(other),
    }
}

impl From<LiftError> for GateError {
    fn from(error: LiftError) -> Self {
        match error {
            LiftError::Unfit { pointer, cause } => {
                Violations::new(vec![Violation::new(pointer, cause)], None).into()
            }
            LiftError::Limit(limit) => Self::Limit(limit),
        }
    }
}
