//! A compiled SHACL validator whose work is bounded.
//!
//! Compile [`Shapes`] once, then validate any number of graphs. All of SHACL Core is covered, and
//! SHACL-SPARQL with the feature `sparql`. [`Options`] adds leniency, inference and SHACL
//! Advanced Features for the user's own files. Ill-formed shapes, a query that cannot run and a limit
//! that is reached are errors, never a pass. Nothing is fetched.
//!
//! ```
//! use symbolon_rdf::{Limits, Reader, Syntax};
//! use symbolon_shacl::Shapes;
//!
//! let limits = Limits::peer();
//! let read = |turtle: &str| Reader::message(&limits).graph(turtle.as_bytes(), Syntax::Turtle);
//! let shapes = read(
//!     "@prefix sh: <http://www.w3.org/ns/shacl#> .
//!      [] sh:targetClass <urn:Pizza> ; sh:property [ sh:path <urn:base> ; sh:minCount 1 ] .",
//! )?;
//! let shapes = Shapes::compile(&shapes, &limits)?;
//!
//! let report = shapes.validate(&read("<urn:calzone> a <urn:Pizza> .")?, &limits)?;
//! assert!(!report.conforms());
//! assert_eq!(report.results()[0].message(), "<urn:base> is missing");
//! # Ok::<_, Box<dyn std::error::Error>>(())
//! ```

#[cfg(feature = "sparql")]
mod advanced;
mod compile;
mod engine;
mod error;
mod files;
mod inference;
mod model;
mod options;
mod pattern;
mod report;
mod shapes;
#[cfg(feature = "sparql")]
mod sparql;
mod value;
mod vocabulary;

#[cfg(feature = "sparql")]
pub use advanced::ExpressionConstraint;
pub use compile::Compiler;
pub use engine::{ConstrainedTriples, Validation};
pub use error::{ShapesError, ShapesFault, ShapesFaults, ValidationError, Warning};
pub use files::{SourceFile, SourceFiles};
pub use model::{
    Bound, Constant, Constraint, IllFormedConstraint, Iri, NodeKind, Path, Qualifier, Shape,
    ShapeId, Target, TermSet,
};
pub use options::{Inference, Options, Severity, UnknownValue};
pub use pattern::Pattern;
pub use report::{Report, ValidationResult};
pub use shapes::Shapes;
#[cfg(feature = "sparql")]
pub use sparql::SparqlConstraint;
pub use value::{compare, is_well_formed};
pub use vocabulary::{UnknownTerm, unknown_terms};
