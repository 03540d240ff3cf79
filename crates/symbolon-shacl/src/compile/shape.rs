//! Reads a shape's targets and annotations.

use symbolon_rdf::oxrdf::{NamedNodeRef, TermRef};
use symbolon_rdf::vocab::{owl, sh};
use symbolon_rdf::{TermId, TermKind};

use super::Setting;
use super::ShapeReader;
use crate::model::Plan;
use crate::value::preferred;
use crate::{Constant, Iri, Shape, ShapesError, Target};

impl ShapeReader<'_> {
    pub(super) fn shape(&mut self, node: TermId) -> Result<Shape, ShapesError> {
        let graph = self.source.graph;
        let path = self.source.at_most_one(node, sh::PATH)?;
        self.check_type(node, path.is_some())?;
        if graph.outgoing(node).is_empty() && graph.kind(node) == TermKind::Iri {
            let cause = "is used as a shape but is not described, so every node conforms to it";
            self.source.warn(node, cause);
        }
        let path = path.map(|setting| self.path(setting)).transpose()?;
        let severity = self.source.at_most_one(node, sh::SEVERITY)?;
        let severity = severity.map_or(Ok(sh::VIOLATION), |setting| self.source.iri(setting))?;
        Ok(Shape {
            node: graph.term(node).into_owned(),
            targets: self.targets(node)?,
            constraints: self.constraints(node, path.as_ref())?,
            path,
            deactivated: self.switch(node, sh::DEACTIVATED)?,
            severity: severity.into_owned(),
            messages: self.source.messages(node)?,
            name: self.annotation(node, sh::NAME)?,
            description: self.annotation(node, sh::DESCRIPTION)?,
            plan: Plan::Direct,
        })
    }

    fn check_type(&self, node: TermId, has_path: bool) -> Result<(), ShapesError> {
        let cause = match has_path {
            true if self.source.has_type(node, sh::NODE_SHAPE) => {
                "a sh:NodeShape cannot have a sh:path"
            }
            false if self.source.has_type(node, sh::PROPERTY_SHAPE) => {
                "a sh:PropertyShape needs a sh:path"
            }
            _ => return Ok(()),
        };
        Err(self.source.ill_formed(node, cause))
    }

    fn targets(&mut self, node: TermId) -> Result<Vec<Target>, ShapesError> {
        let mut targets = Vec::new();
        for setting in self.source.all(node, sh::TARGET_NODE) {
            if self.source.graph.kind(setting.value) == TermKind::Blank {
                return Err(self.source.expected(setting, "an IRI or a literal"));
            }
            targets.push(Target::Node(self.constant(setting)?));
        }
        let kinds = [
            (sh::TARGET_CLASS, Target::Class as fn(Iri) -> Target),
            (sh::TARGET_SUBJECTS_OF, Target::SubjectsOf),
            (sh::TARGET_OBJECTS_OF, Target::ObjectsOf),
        ];
        for (parameter, target) in kinds {
            for setting in self.source.all(node, parameter) {
                targets.push(target(self.iri(setting)?));
            }
        }
        if self.classes.binary_search(&node).is_ok() {
            let itself = Setting { shape: node, parameter: sh::TARGET_CLASS, value: node };
            targets.push(Target::Class(self.iri(itself)?));
        } else if targets.is_empty() && self.source.has_type(node, owl::CLASS) {
            let cause =
                "is an owl:Class but not an rdfs:Class, so it does not target its instances";
            self.source.warn(node, cause);
        }
        Ok(targets)
    }

    fn annotation(
        &mut self,
        node: TermId,
        property: NamedNodeRef<'static>,
    ) -> Result<Option<String>, ShapesError> {
        let mut texts = Vec::new();
        for setting in self.source.all(node, property) {
            if let TermRef::Literal(text) = self.source.term(setting)? {
                texts.push(text);
            }
        }
        Ok(preferred(texts.into_iter()).map(|text| text.value().to_owned()))
    }

    /// Whether a boolean parameter is on. SHACL takes only the spelling `true` for that.
    pub(super) fn switch(
        &mut self,
        node: TermId,
        parameter: NamedNodeRef<'static>,
    ) -> Result<bool, ShapesError> {
        let text = self.source.boolean(node, parameter)?;
        if text == "1" {
            let cause = format!(
                "has {} \"1\", which SHACL does not read as true",
                self.source.show(parameter)
            );
            self.source.warn(node, cause);
        }
        Ok(text == "true")
    }

    pub(super) fn constant(&mut self, setting: Setting) -> Result<Constant, ShapesError> {
        let term = self.source.term(setting)?;
        Ok(Constant::new(term.into_owned(), self.constants.insert(term) as u32))
    }

    pub(super) fn iri(&mut self, setting: Setting) -> Result<Iri, ShapesError> {
        let iri = self.source.iri(setting)?;
        Ok(Constant::new(iri.into_owned(), self.constants.insert(iri.into()) as u32))
    }
}
