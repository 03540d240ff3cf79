//! The structural rules of a model, as SHACL shapes.

use symbolon_rdf::{Limits, Reader, Syntax};
use symbolon_shacl::{Report, Shapes, ValidationError};

use crate::{Model, ModelError};

impl Model {
    /// The shapes that [`Model::check`] applies, as Turtle.
    pub const SHAPES: &str = include_str!("shapes.ttl");

    /// Checks the rules that hold in any domain. A result of severity `sh:Warning` marks
    /// something that cannot be invoked yet. Deployments count only if they are in the same graph.
    pub fn check(&self) -> Result<Report, ModelError> {
        let limits = Limits::local();
        let shapes = Reader::data(&limits).graph(Self::SHAPES.as_bytes(), Syntax::Turtle);
        let shapes = Shapes::compile(&shapes.map_err(failed)?, &limits).map_err(failed)?;
        shapes.validate(&self.graph, &self.limits).map_err(|error| match error {
            ValidationError::Limit(limit) => limit.into(),
            other => failed(other),
        })
    }
}

fn failed(cause: impl std::fmt::Display) -> ModelError {
    ModelError::Invalid(format!("cannot check the model: {cause}"))
}
