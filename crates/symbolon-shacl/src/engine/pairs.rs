//! Constraints that compare a shape's values with those of another property.

use symbolon_rdf::LimitExceeded;

use super::fault::{Evidence, Faults, Stop};
use super::{Node, Nodes, Validation};
use crate::{Bound, Iri};

impl Validation<'_> {
    /// The values of the other property of a pair.
    fn counterparts(
        &mut self,
        focus: Node,
        values: &[Node],
        other: &Iri,
    ) -> Result<Nodes, LimitExceeded> {
        let others = self.data.objects(focus, other);
        self.budget.spend((1 + values.len() + others.len()) as u64)?;
        Ok(others)
    }

    pub(super) fn check_equals(
        &mut self,
        focus: Node,
        values: &[Node],
        other: &Iri,
        faults: &mut Faults,
    ) -> Result<(), Stop> {
        let others = self.counterparts(focus, values, other)?;
        for (these, those) in [(values, &others[..]), (&others[..], values)] {
            for &value in these.iter().filter(|value| those.binary_search(value).is_err()) {
                self.fault(faults, Some(value), Evidence::None)?;
            }
        }
        Ok(())
    }

    pub(super) fn check_disjoint(
        &mut self,
        focus: Node,
        values: &[Node],
        other: &Iri,
        faults: &mut Faults,
    ) -> Result<(), Stop> {
        let others = self.counterparts(focus, values, other)?;
        for &value in values.iter().filter(|value| others.binary_search(value).is_ok()) {
            self.fault(faults, Some(value), Evidence::None)?;
        }
        Ok(())
    }

    pub(super) fn check_order(
        &mut self,
        focus: Node,
        values: &[Node],
        (bound, other): (Bound, &Iri),
        faults: &mut Faults,
    ) -> Result<(), Stop> {
        let others = self.counterparts(focus, values, other)?;
        for &value in values {
            for &other in &others {
                let limit = self.read(other)?;
                if !self.is_within(self.data.term(value), bound, limit)? {
                    self.fault(faults, Some(value), Evidence::Node(other))?;
                }
            }
        }
        Ok(())
    }
}
