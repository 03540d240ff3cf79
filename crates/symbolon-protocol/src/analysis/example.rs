//! A request that the gate admits.

use symbolon_rdf::{LimitExceeded, Limits};

use super::diff::json::sample_of;
use super::generate::Generator;
use super::model::Model;
use crate::{Admitted, GateError, PinnedProtocol};

/// The first attempt meets the constraints that are flattened. The rest vary every choice, for
/// those that are not, such as `sh:not` and `sh:lessThan`.
const ATTEMPTS: u64 = 200;

/// Why there is no example.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ExampleError {
    /// The constraints contradict one another.
    #[error("no request can conform: {0}")]
    Impossible(String),
    /// There may be one, but this constraint was not met.
    #[error("no request was found that the gate admits: {0}")]
    NotFound(String),
    /// A limit was reached.
    #[error("no request was found that the gate admits: {0}")]
    Limit(#[from] LimitExceeded),
}

/// Makes a small request that the protocol's gate admits. It is the same on every run.
///
/// ```
/// use symbolon_protocol::{Action, Limits, PinnedProtocol, analysis};
///
/// let request = analysis::example(&PinnedProtocol::for_action(Action::Grant)?, &Limits::local())?;
/// assert!(request.to_turtle().contains("acl:Read"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn example(protocol: &PinnedProtocol, limits: &Limits) -> Result<Admitted, ExampleError> {
    if protocol.is_from_json_schema() {
        return of_schema(protocol, limits);
    }
    let model = Model::new(protocol, protocol.request_gate(), limits);
    let (mut roots, mut contradiction) = (Vec::new(), None);
    for root in model.intended_roots(protocol) {
        match model.refute(&root.demand, root.place)? {
            Some(found) => contradiction = Some(found),
            None => roots.push(root),
        }
    }
    if let Some(found) = contradiction.filter(|_| roots.is_empty()) {
        return Err(ExampleError::Impossible(model.explain(found)));
    }
    let mut obstacle = None;
    for (attempt, root) in
        (0..ATTEMPTS).flat_map(|attempt| roots.iter().map(move |root| (attempt, root)))
    {
        let mut generator = Generator::new(&model, attempt);
        let node = match generator.meet(&root.demand, root.place, None) {
            Err(_) if obstacle.is_some() => break,
            made => made?,
        };
        let cause = match node.map(|node| protocol.admit_graph(node.to_graph(), limits)) {
            Some(Ok(admitted)) => return Ok(admitted),
            Some(Err(GateError::Limit(limit))) => return Err(limit.into()),
            Some(Err(refusal)) => Some(refusal.to_string()),
            None => generator.obstacle,
        };
        obstacle = obstacle.or(cause);
    }
    Err(ExampleError::NotFound(obstacle.unwrap_or_default()))
}

fn of_schema(protocol: &PinnedProtocol, limits: &Limits) -> Result<Admitted, ExampleError> {
    const SAMPLES: u64 = 4;
    let (schema, mut obstacle) = (protocol.request_schema(limits)?, None);
    for sample in (0..SAMPLES).filter_map(|serial| sample_of(&schema, serial)) {
        match protocol.admit_json(&sample.to_string(), limits) {
            Ok(admitted) => return Ok(admitted),
            Err(refusal) => obstacle = obstacle.or(Some(refusal.to_string())),
        }
    }
    Err(ExampleError::NotFound(obstacle.unwrap_or("no value fits its schema".into())))
}
