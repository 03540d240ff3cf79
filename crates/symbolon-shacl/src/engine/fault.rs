//! Where a check puts what it finds wrong.

use symbolon_rdf::LimitExceeded;

use super::{Node, Validation};
use crate::ValidationError;

/// Steps to keep a fault and to make a result of it.
const FAULT_STEPS: u64 = 15;

/// One way in which a focus node breaks one constraint.
pub(super) struct Fault {
    /// The constraint's position in its shape.
    pub(super) constraint: usize,
    pub(super) value: Option<Node>,
    pub(super) evidence: Evidence,
}

/// What a message needs to know beyond the value.
pub(super) enum Evidence {
    None,
    /// The number of values, or of shapes, that were counted.
    Count(usize),
    /// A predicate that is not allowed, a value compared with, or one whose language repeats.
    Node(Node),
    #[cfg(feature = "sparql")]
    Solution(Box<crate::sparql::Solution>),
}

pub(super) struct Faults {
    pub(super) kept: Vec<Fault>,
    room: usize,
    /// The position of the constraint being checked.
    pub(super) constraint: usize,
}

impl Faults {
    /// With no room, the first fault ends the check.
    pub(super) fn up_to(room: usize) -> Self {
        Self { kept: Vec::new(), room, constraint: 0 }
    }
}

/// Why a check ended early.
pub(super) enum Stop {
    /// It found a fault for which there was no room.
    Enough,
    Error(ValidationError),
}

impl From<ValidationError> for Stop {
    fn from(error: ValidationError) -> Self {
        Self::Error(error)
    }
}

impl From<LimitExceeded> for Stop {
    fn from(limit: LimitExceeded) -> Self {
        Self::Error(limit.into())
    }
}

impl Validation<'_> {
    pub(super) fn fault(
        &mut self,
        faults: &mut Faults,
        value: Option<Node>,
        evidence: Evidence,
    ) -> Result<(), Stop> {
        if faults.kept.len() == faults.room {
            return Err(Stop::Enough);
        }
        self.budget.spend(FAULT_STEPS)?;
        faults.kept.push(Fault { constraint: faults.constraint, value, evidence });
        Ok(())
    }
}
