//! Reads `sh:target`: a query, or an instance of a target type that has one.

use symbolon_rdf::TermId;
use symbolon_rdf::vocab::{rdf, sh};

use crate::ShapesFault;
use crate::compile::{Setting, ShapeReader};
use crate::sparql::{Parameters, Query, Role, Usage};
use crate::vocabulary::af;

impl ShapeReader<'_> {
    pub(crate) fn custom_targets(&mut self, shape: TermId) -> Result<Vec<Query>, ShapesFault> {
        let mut queries = Vec::new();
        if self.source.options.advanced {
            for setting in self.source.all(shape, sh::TARGET) {
                // Nobody can tell which nodes a faulty target reaches, so leniency is no help.
                match self.custom_target(setting) {
                    Ok(found) => queries.extend(found),
                    Err(fault) => self.source.refuse(fault)?,
                }
            }
        }
        Ok(queries)
    }

    fn custom_target(&mut self, setting: Setting) -> Result<Vec<Query>, ShapesFault> {
        let (source, Setting { shape, value: target, .. }) = (&mut self.source, setting);
        let types = source.all(target, rdf::TYPE).map(|class| class.value);
        let candidates = Vec::from_iter([target].into_iter().chain(types));
        let Some(&executable) = candidates.iter().find(|&&node| source.has(node, sh::SELECT))
        else {
            if candidates.iter().any(|&node| source.has(node, af::JS_FUNCTION_NAME)) {
                source.skip(shape, "has a target in JavaScript, which this validator cannot run");
                return Ok(Vec::new());
            }
            let cause = "its sh:target needs a sh:select, or a type that has one in the shapes";
            return Err(source.ill_formed_at(shape, setting, cause));
        };
        let arguments = Parameters::of(source, executable)?.arguments(source, target)?;
        if arguments.is_empty() {
            let cause = format!("its sh:target lacks a parameter of {}", source.name(executable));
            return Err(source.ill_formed_at(shape, setting, cause));
        }
        let text = source.exactly_one(executable, sh::SELECT)?;
        let usage = Usage { owner: shape, text, role: Role::Target, path: None };
        arguments.into_iter().map(|bound| self.queries.compile(source, &usage, bound)).collect()
    }
}
