//! Matching a model's operations with the files that answer them.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use symbolon_agent::{Capability, Model, Operation};
use symbolon_rdf::Limits;
use symbolon_rdf::oxrdf::NamedNode;
use symbolon_rdf::text::printable_line;
use symbolon_rdf::vocab::{rdfs, sh};

use crate::endpoint::Endpoint;
use crate::engine::Engine;
use crate::rule::Rule;
use crate::validation::{self, Validator};
use crate::{Services, StartError, ValidationOptions};

/// Sets up the services of a model.
///
/// Each file answers the operations that fit it: an ontology those whose capability produces
/// `rdfs:subClassOf`, shapes those that give a `sh:ValidationReport`, and a rule any other.
#[must_use]
pub struct Host<'a> {
    model: &'a Model,
    service: Option<NamedNode>,
    ontology: Option<PathBuf>,
    validation: validation::Settings,
    rules: Vec<(Option<NamedNode>, PathBuf)>,
    limits: Limits,
    reasoning_budget: Duration,
}

impl<'a> Host<'a> {
    /// How long classification may reason unless [`Host::reasoning_budget`] says otherwise.
    pub const REASONING_BUDGET: Duration = Duration::from_secs(60);

    /// A host with no files yet, within [`Limits::peer`].
    pub fn new(model: &'a Model) -> Self {
        Self {
            model,
            service: None,
            ontology: None,
            validation: validation::Settings::default(),
            rules: Vec::new(),
            limits: Limits::peer(),
            reasoning_budget: Self::REASONING_BUDGET,
        }
    }

    /// Serves only this service's operations.
    pub fn service(mut self, service: impl Into<NamedNode>) -> Self {
        self.service = Some(service.into());
        self
    }

    /// The OWL 2 ontology to classify, in functional syntax, OWL/XML or any RDF syntax. If no
    /// operation classifies, it is a [`Host::shapes_ontology`].
    pub fn ontology(mut self, path: impl Into<PathBuf>) -> Self {
        self.ontology = Some(path.into());
        self
    }

    /// Adds a file of SHACL shapes.
    pub fn shapes(mut self, path: impl Into<PathBuf>) -> Self {
        self.validation.shapes.push(path.into());
        self
    }

    /// Adds a file whose RDFS and OWL statements join each graph that is validated.
    pub fn shapes_ontology(mut self, path: impl Into<PathBuf>) -> Self {
        self.validation.ontology.push(path.into());
        self
    }

    /// The local copy of a graph that the shapes or their ontology may import.
    pub fn import(mut self, iri: impl Into<String>, path: impl Into<PathBuf>) -> Self {
        self.validation.imports.push((iri.into(), path.into()));
        self
    }

    /// How the shapes are read and run. A request is never read leniently.
    pub fn validation(mut self, options: ValidationOptions) -> Self {
        self.validation.options = options;
        self
    }

    /// A SPARQL CONSTRUCT query, for the one capability that nothing else answers.
    pub fn rule(mut self, path: impl Into<PathBuf>) -> Self {
        self.rules.push((None, path.into()));
        self
    }

    /// A SPARQL CONSTRUCT query for this capability.
    pub fn rule_for(mut self, capability: impl Into<NamedNode>, path: impl Into<PathBuf>) -> Self {
        self.rules.push((Some(capability.into()), path.into()));
        self
    }

    /// The limits on requests.
    pub fn limits(mut self, limits: Limits) -> Self {
        self.limits = limits;
        self
    }

    /// How long to reason at start-up. What is found by then is sound, and replies say that
    /// more may hold.
    pub fn reasoning_budget(mut self, budget: Duration) -> Self {
        self.reasoning_budget = budget;
        self
    }

    /// Reads the files, reasons and compiles. This blocks.
    pub fn start(mut self) -> Result<Services, StartError> {
        let mut plan = Plan { waiting: self.operations()?, endpoints: Vec::new() };
        for (capability, path) in &self.rules {
            if let Some(iri) = capability {
                let operations = plan.take(path, &format!("realizes {iri}"), |c| c.iri == *iri)?;
                plan.serve(operations, Arc::new(Rule::load(path, self.limits)?))?;
            }
        }
        let can_classify = plan.waiting.iter().any(|operation| classifies(&operation.capability));
        if !can_classify && !self.validation.shapes.is_empty() {
            self.validation.ontology.extend(self.ontology.take());
        }
        if let Some(path) = &self.ontology {
            let operations = plan.take(path, "produces rdfs:subClassOf", classifies)?;
            plan.serve(operations, load_classifier(path, self.reasoning_budget)?)?;
        }
        if let Some(path) = self.validation.shapes.first() {
            let operations = plan.take(path, "gives a sh:ValidationReport", validates)?;
            plan.serve(operations, Arc::new(Validator::load(&self.validation, self.limits)?))?;
        }
        for (_, path) in self.rules.iter().filter(|(capability, _)| capability.is_none()) {
            let operations =
                plan.take(path, "is left for a rule", |c| !classifies(c) && !validates(c))?;
            require_one_capability(path, &operations)?;
            plan.serve(operations, Arc::new(Rule::load(path, self.limits)?))?;
        }
        plan.finish(self.service.as_ref(), &self.limits)
    }

    /// The operations that could be served. A plain JSON service's are someone else's.
    fn operations(&self) -> Result<Vec<Operation>, StartError> {
        let mut operations = self.model.operations()?;
        operations.retain(|operation| {
            operation.access.http().is_some_and(|http| http.json_context.is_none())
                && self.service.as_ref().is_none_or(|service| operation.service == *service)
        });
        if operations.is_empty() {
            let of =
                self.service.as_ref().map(|service| format!(" of {service}")).unwrap_or_default();
            return Err(StartError::Contract(format!("the model has no HTTP operation{of}")));
        }
        Ok(operations)
    }
}

struct Plan {
    waiting: Vec<Operation>,
    endpoints: Vec<Endpoint>,
}

impl Plan {
    /// Takes the operations that a file answers. A file that answers none is a mistake.
    fn take(
        &mut self,
        path: &Path,
        need: &str,
        fits: impl Fn(&Capability) -> bool,
    ) -> Result<Vec<Operation>, StartError> {
        let taken: Vec<_> =
            self.waiting.extract_if(.., |operation| fits(&operation.capability)).collect();
        if taken.is_empty() {
            let path = path.display();
            return Err(StartError::Contract(format!("{path} has no use: no operation {need}")));
        }
        Ok(taken)
    }

    fn serve(
        &mut self,
        operations: Vec<Operation>,
        engine: Arc<dyn Engine>,
    ) -> Result<(), StartError> {
        for warning in engine.warnings() {
            tracing::warn!("{}: {}", printable_line(engine.artifact()), printable_line(warning));
        }
        for operation in operations {
            self.endpoints.push(Endpoint::new(operation, Arc::clone(&engine))?);
        }
        Ok(())
    }

    fn finish(
        mut self,
        chosen: Option<&NamedNode>,
        limits: &Limits,
    ) -> Result<Services, StartError> {
        let mut unanswered = self.waiting.iter().map(|Operation { iri, capability, .. }| {
            format!("{iri} needs {}", needed_file(capability))
        });
        if self.endpoints.is_empty() {
            let needs = unanswered.by_ref().collect::<Vec<_>>().join("; ");
            return Err(StartError::Contract(format!("there is nothing to serve: {needs}")));
        }
        if chosen.is_some() {
            unanswered.for_each(|need| tracing::warn!("not served: {need}"));
        }
        self.endpoints.sort_by(|a, b| a.operation.service.cmp(&b.operation.service));
        Services::new(self.endpoints, limits)
    }
}

fn classifies(capability: &Capability) -> bool {
    capability.relations == [rdfs::SUB_CLASS_OF]
}

fn validates(capability: &Capability) -> bool {
    capability.output_type == sh::VALIDATION_REPORT
}

fn needed_file(capability: &Capability) -> &'static str {
    match (classifies(capability), validates(capability)) {
        (true, _) => "an ontology",
        (_, true) => "shapes",
        _ => "a rule",
    }
}

fn require_one_capability(rule: &Path, operations: &[Operation]) -> Result<(), StartError> {
    let capabilities: std::collections::BTreeSet<_> =
        operations.iter().map(|operation| operation.capability.iri.to_string()).collect();
    if capabilities.len() == 1 {
        return Ok(());
    }
    Err(StartError::Contract(format!(
        "{} could be the rule of any of {}: name its service or its capability",
        rule.display(),
        Vec::from_iter(capabilities).join(", ")
    )))
}

#[cfg(feature = "reasoner")]
fn load_classifier(path: &Path, budget: Duration) -> Result<Arc<dyn Engine>, StartError> {
    Ok(Arc::new(crate::classification::Classifier::load(path, budget)?))
}

#[cfg(not(feature = "reasoner"))]
fn load_classifier(path: &Path, _budget: Duration) -> Result<Arc<dyn Engine>, StartError> {
    Err(StartError::file(path, "this build cannot classify: it lacks the `reasoner` feature"))
}
