//! OWL 2 DL classification. The reasoning is done once, at start-up; a request is a look-up.

mod entities;
mod hierarchy;
mod identifiers;
mod mapping;
mod nesting;
mod ontology;

use std::collections::HashSet;
use std::path::Path;
use std::time::Duration;

use axum::http::StatusCode;
use serde_json::json;
use symbolon_rdf::oxrdf::NamedNodeRef;

use self::hierarchy::{Hierarchy, Standing};
use crate::StartError;
use crate::engine::{Answer, Engine, Input};
use crate::refusal::Refusal;
use crate::source::Source;

/// The words in every warning that an answer may lack a superclass.
const INCOMPLETE: &str = "so the answer may be incomplete";

pub(crate) struct Classifier {
    hierarchy: Hierarchy,
    /// The namespaces of the ontology's classes. An IRI in none of them is out of scope.
    scope: HashSet<String>,
    artifact: String,
}

impl Classifier {
    pub fn load(path: &Path, budget: Duration) -> Result<Self, StartError> {
        let source = Source::open(path)?;
        let artifact = source.name();
        let hierarchy = Hierarchy::reason(source, budget)?;
        let scope = hierarchy.classes().map(|class| namespace(class).to_owned()).collect();
        Ok(Self { hierarchy, scope, artifact })
    }

    fn superclasses(&self, class: &str) -> Result<Vec<&str>, Refusal> {
        let artifact = &self.artifact;
        match self.hierarchy.standing(class) {
            Standing::Below(superclasses) => Ok(superclasses),
            Standing::Inconsistent => Err(Refusal::unprocessable(
                "inconsistent-ontology",
                format!("{artifact} contradicts itself, so no classification means anything"),
            )),
            Standing::Unsatisfiable => Err(Refusal::unprocessable(
                "unsatisfiable-class",
                format!("by the axioms of {artifact}, nothing can be a {class}"),
            )),
            Standing::Unknown if self.scope.contains(namespace(class)) => {
                Err(Refusal::new(StatusCode::NOT_FOUND, "class-not-found-or-unclassified"))
            }
            Standing::Unknown => Err(Refusal::unprocessable(
                "outside-capability-scope",
                format!("{artifact} has no class in this IRI's namespace"),
            )),
        }
    }
}

impl Engine for Classifier {
    fn answer(&self, input: Input<'_>, capability: NamedNodeRef<'_>) -> Result<Answer, Refusal> {
        let class: Option<String> = match input {
            Input::Member(member) => serde_json::from_str(member.get()).ok(),
            Input::Parameter(text) => Some(text.to_owned()),
            Input::Absent | Input::Graph(_) => None,
            Input::NoObject => return Err(Refusal::bad_request("request-must-be-json-object")),
        };
        let class = class
            .filter(|class| !class.is_empty())
            .ok_or_else(|| Refusal::bad_request("missing-class-iri"))?;
        match self.superclasses(&class) {
            Ok(found) => Ok(Answer::new(json!(found).to_string())?.with("input", class)),
            Err(refusal) => {
                Err(refusal.with("class", class).with("capability", capability.as_str()))
            }
        }
    }

    fn artifact(&self) -> &str {
        &self.artifact
    }

    fn warnings(&self) -> &[String] {
        &self.hierarchy.warnings
    }

    fn is_look_up(&self) -> bool {
        true
    }
}

fn namespace(iri: &str) -> &str {
    iri.trim_end_matches(|letter| !matches!(letter, '#' | '/' | ':'))
}
