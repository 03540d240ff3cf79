//! What takes the place of a constraint that cannot be read.

use symbolon_rdf::oxrdf::NamedNodeRef;
use symbolon_rdf::vocab::sh;

use super::{Setting, ShapeReader};
use crate::model::Effect;
use crate::{Constraint, IllFormedConstraint, ShapesError, ShapesFault};

/// pySHACL takes any term for these parameters, and finds that no value meets a wrong one.
const NEVER_MET: [(NamedNodeRef<'_>, NamedNodeRef<'_>); 4] = [
    (sh::CLASS, sh::CLASS_CONSTRAINT_COMPONENT),
    (sh::DATATYPE, sh::DATATYPE_CONSTRAINT_COMPONENT),
    (sh::NODE_KIND, sh::NODE_KIND_CONSTRAINT_COMPONENT),
    (sh::IN, sh::IN_CONSTRAINT_COMPONENT),
];

impl ShapeReader<'_> {
    /// Reads part of a shape. If that fails and compiling goes on, the fault becomes a constraint.
    pub(crate) fn attempt<T>(
        &mut self,
        found: &mut Vec<Constraint>,
        read: impl FnOnce(&mut Self) -> Result<T, ShapesFault>,
    ) -> Result<Option<T>, ShapesFault> {
        read(self).map(Some).or_else(|fault| {
            found.push(ill_formed(self.source.defer(fault)?, Effect::StopsFocusNodes));
            Ok(None)
        })
    }

    /// The constraint for a setting that has this fault, if compiling goes on.
    pub(super) fn stand_in(
        &mut self,
        setting: Setting,
        fault: ShapesFault,
    ) -> Result<Constraint, ShapesFault> {
        let never_met = NEVER_MET.iter().find(|(parameter, _)| *parameter == setting.parameter);
        if self.source.options.lenient
            && let (Some(&(_, component)), ShapesError::IllFormed { cause, .. }) =
                (never_met, &fault.error)
        {
            self.source.liberty(setting, cause, "no value meets it")?;
            return Ok(ill_formed(fault, Effect::FailsValues(component)));
        }
        let effect = match setting.parameter {
            sh::NODE | sh::PROPERTY => Effect::StopsValues,
            _ => Effect::StopsFocusNodes,
        };
        Ok(ill_formed(self.source.defer(fault)?, effect))
    }
}

fn ill_formed(fault: ShapesFault, effect: Effect) -> Constraint {
    Constraint::IllFormed(Box::new(IllFormedConstraint { fault, effect }))
}
