//! What one pinned document gives beside its gate: a JSON Schema, an example, a lint, and a check
//! for breaking changes.
//!
//! All four read shapes as *cases*: one way for a node to conform, with every `sh:node`, `sh:and`
//! and `sh:property` flattened and one branch of each `sh:or` chosen. A message that they make
//! counts only once the gate has seen it.

mod case;
mod contradiction;
mod diff;
mod example;
mod gap;
mod generate;
mod lint;
mod model;
mod opaque;
mod plain;
mod proof;
mod ranges;
mod rules;
mod samples;
pub(crate) mod schema;
mod targets;
mod values;
mod wording;

pub use diff::{Change, Diff, Side, Verdict, Witness, diff, diff_shapes};
pub use example::{ExampleError, example};
pub use lint::{Finding, Rule, lint};
pub use plain::PlainShapes;
pub use schema::{JsonLayout, LiftError, RequestSchema};
pub(crate) use values::meets;

/// The result of work that is counted.
type Bounded<T> = Result<T, symbolon_rdf::LimitExceeded>;
