//! SHACL validation of the request's graph.

use std::path::PathBuf;

use symbolon_rdf::oxrdf::NamedNodeRef;
use symbolon_rdf::{GraphBuilder, Limits, write};
use symbolon_shacl::{Shapes, ShapesError, ValidationError};

use crate::engine::{Answer, Engine, Input};
use crate::refusal::Refusal;
use crate::source::Source;
use crate::{StartError, graph_input};

pub(crate) struct Validator {
    shapes: Shapes,
    artifact: String,
    warnings: Vec<String>,
    limits: Limits,
}

impl Validator {
    /// Compiles the files as one shapes graph.
    pub fn load(paths: &[PathBuf], limits: Limits) -> Result<Self, StartError> {
        let mut graph = GraphBuilder::new();
        let (mut names, mut warnings) = (Vec::new(), Vec::new());
        for path in paths {
            let source = Source::open(path)?;
            let document = source.rdf()?;
            graph.merge(&document.graph);
            warnings.extend(document.warnings.iter().map(ToString::to_string));
            names.push(source.name());
        }
        let artifact = names.join(", ");
        let shapes =
            Shapes::compile(&graph.build(), &Limits::local()).map_err(|error| match error {
                ShapesError::Limit(_) => StartError::limit(artifact.as_ref(), error),
                _ => StartError::file(artifact.as_ref(), error),
            })?;
        if shapes.iter().next().is_none() {
            return Err(StartError::file(artifact.as_ref(), "there is no SHACL shape in it"));
        }
        warnings.extend(shapes.warnings().iter().map(ToString::to_string));
        Ok(Self { shapes, artifact, warnings, limits })
    }
}

impl Engine for Validator {
    fn answer(&self, input: Input<'_>, _: NamedNodeRef<'_>) -> Result<Answer, Refusal> {
        let data = graph_input::read(input, &self.limits)?;
        let report = self.shapes.validate(&data, &self.limits).map_err(|error| match error {
            ValidationError::Limit(_) => Refusal::limit(error),
            _ => Refusal::unprocessable("validation-failed", error),
        })?;
        let answer = Answer::new(write::expanded_json_ld(&report.to_graph()))?;
        Ok(answer.with("focusNodes", report.focus_nodes()))
    }

    fn artifact(&self) -> &str {
        &self.artifact
    }

    fn warnings(&self) -> &[String] {
        &self.warnings
    }
}
