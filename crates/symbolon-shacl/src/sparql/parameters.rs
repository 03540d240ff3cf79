//! The parameters of a constraint component, a target type or a function.

use symbolon_rdf::TermId;
use symbolon_rdf::vocab::sh;

use super::Arguments;
use crate::ShapesFault;
use crate::compile::{Setting, Source};

pub(crate) struct Parameters(pub(super) Vec<Parameter>);

pub(super) struct Parameter {
    pub(super) declaration: TermId,
    pub(super) predicate: TermId,
    pub(super) variable: String,
    pub(super) is_optional: bool,
}

impl Parameters {
    pub(crate) fn of(source: &mut Source<'_>, node: TermId) -> Result<Self, ShapesFault> {
        let mut parameters: Vec<Parameter> = Vec::new();
        for Setting { value: declaration, .. } in source.all(node, sh::PARAMETER) {
            let path = source.exactly_one(declaration, sh::PATH)?;
            let variable = local_name(source.iri(path)?.as_str()).to_owned();
            source.budget.spend(parameters.len() as u64)?;
            if variable.is_empty() || parameters.iter().any(|other| other.variable == variable) {
                let cause = format!("a parameter cannot be named {variable:?}");
                return Err(source.ill_formed_at(node, path, cause));
            }
            let is_optional = source.boolean(declaration, sh::OPTIONAL)? == "true";
            parameters.push(Parameter {
                declaration,
                predicate: path.value,
                variable,
                is_optional,
            });
        }
        Ok(Self(parameters))
    }

    /// The values that a node gives the parameters: none if it lacks a mandatory one, and several
    /// if it repeats the only one.
    pub(crate) fn arguments(
        &self,
        source: &mut Source<'_>,
        node: TermId,
    ) -> Result<Vec<Arguments>, ShapesFault> {
        source.budget.spend(self.0.len() as u64)?;
        let graph = source.graph;
        let count = |parameter: &Parameter| graph.objects(node, parameter.predicate).len();
        if self.0.iter().any(|parameter| !parameter.is_optional && count(parameter) == 0) {
            return Ok(Vec::new());
        }
        let arguments = self.0.iter().flat_map(|parameter| {
            let values = graph.objects(node, parameter.predicate);
            values.map(|value| (parameter.variable.clone(), graph.term(value).into_owned()))
        });
        match self.0.iter().find(|parameter| count(parameter) > 1) {
            None => Ok(vec![arguments.collect()]),
            Some(_) if self.0.len() == 1 => Ok(arguments.map(|argument| vec![argument]).collect()),
            Some(repeated) => {
                let cause = format!("it has more than one {}", source.name(repeated.predicate));
                Err(source.ill_formed(node, cause))
            }
        }
    }
}

/// The longest name at the end of an IRI.
fn local_name(iri: &str) -> &str {
    let is_name_part = |c: char| c.is_alphanumeric() || matches!(c, '_' | '-' | '.');
    let tail = iri.rsplit(|c| !is_name_part(c)).next().unwrap_or_default();
    tail.trim_start_matches(|c: char| !c.is_alphabetic() && c != '_')
}
