//! Compiled shapes: what the compiler writes, the engine runs and tools may read.

mod constant;
mod constraint;
mod path;
mod shape;

pub use constant::{Constant, Iri, TermSet};
pub(crate) use constraint::Effect;
pub use constraint::{Bound, Constraint, IllFormedConstraint, NodeKind, Qualifier};
pub use path::Path;
pub(crate) use shape::Plan;
pub use shape::{Shape, ShapeId, Target};
