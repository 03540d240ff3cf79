//! Reads a shape's targets and annotations.

use symbolon_rdf::oxrdf::{NamedNodeRef, TermRef};
use symbolon_rdf::vocab::{owl, rdf, sh};
use symbolon_rdf::{TermId, TermKind};

use super::{Setting, ShapeReader, TYPE_SLOT};
use crate::model::Plan;
use crate::value::preferred;
use crate::{Constant, Constraint, Iri, Path, Severity, Shape, ShapesFault, Target};

impl<'g> ShapeReader<'g> {
    pub(super) fn shape(&mut self, node: TermId) -> Result<Shape, ShapesFault> {
        let graph = self.source.graph;
        if graph.outgoing(node).is_empty() && graph.kind(node) == TermKind::Iri {
            let cause = "is used as a shape but is not described, so every node conforms to it";
            self.source.skip(node, cause);
        }
        let mut constraints = Vec::new();
        let found = &mut constraints;
        let path = self.attempt(found, |reader| reader.own_path(node))?;
        // The fault stops a node first, so this only lets the constraints be read for more faults.
        let path =
            path.unwrap_or_else(|| Some(Path::Predicate(Iri::new(rdf::TYPE.into(), TYPE_SLOT))));
        let severity = self.attempt(found, |reader| reader.severity(node))?;
        let targets = self.targets(node)?;
        self.constraints(node, path.as_ref(), found)?;
        let deactivated = self.attempt(found, |reader| reader.switch(node, sh::DEACTIVATED))?;
        let messages = self.attempt(found, |reader| reader.source.messages(node))?;
        // No other constraint may decide on a node before it has reached the fault.
        constraints.sort_by_key(|constraint| !matches!(constraint, Constraint::IllFormed(_)));
        let deactivated = deactivated.unwrap_or(false);
        Ok(Shape {
            node: graph.term(node).into_owned(),
            targets,
            #[cfg(feature = "sparql")]
            custom_targets: if deactivated { Vec::new() } else { self.custom_targets(node)? },
            constraints,
            path,
            deactivated,
            severity: severity.unwrap_or(sh::VIOLATION).into_owned(),
            messages: messages.unwrap_or_default(),
            name: self.annotation(node, sh::NAME)?,
            description: self.annotation(node, sh::DESCRIPTION)?,
            plan: Plan::Direct,
        })
    }

    fn own_path(&mut self, node: TermId) -> Result<Option<Path>, ShapesFault> {
        let source = &self.source;
        match source.at_most_one(node, sh::PATH)? {
            Some(path) if source.has_type(node, sh::NODE_SHAPE) => {
                Err(source.ill_formed_at(node, path, "a sh:NodeShape cannot have a sh:path"))
            }
            None if source.has_type(node, sh::PROPERTY_SHAPE) => {
                Err(source.ill_formed(node, "a sh:PropertyShape needs a sh:path"))
            }
            path => path.map(|setting| self.path(setting)).transpose(),
        }
    }

    fn severity(&mut self, node: TermId) -> Result<NamedNodeRef<'g>, ShapesFault> {
        let source = &mut self.source;
        let mut severities = Vec::new();
        for setting in source.once_or_more(node, sh::SEVERITY, "the most severe is taken")? {
            match source.term(setting)? {
                TermRef::NamedNode(iri) => severities.push(iri),
                _ => source.liberty(
                    setting,
                    &source.expectation(setting, "an IRI"),
                    "it is ignored",
                )?,
            }
        }
        Ok(severities.into_iter().max_by_key(|&iri| Severity::of(iri)).unwrap_or(sh::VIOLATION))
    }

    fn targets(&mut self, node: TermId) -> Result<Vec<Target>, ShapesFault> {
        let mut targets = Vec::new();
        for setting in self.source.all(node, sh::TARGET_NODE) {
            match self.source.graph.kind(setting.value) {
                TermKind::Blank => self.selects_nothing(setting, "an IRI or a literal")?,
                _ => targets.push(Target::Node(self.constant(setting)?)),
            }
        }
        let kinds = [
            (sh::TARGET_CLASS, Target::Class as fn(Iri) -> Target),
            (sh::TARGET_SUBJECTS_OF, Target::SubjectsOf),
            (sh::TARGET_OBJECTS_OF, Target::ObjectsOf),
        ];
        let itself = Setting { shape: node, parameter: sh::TARGET_CLASS, value: node };
        let mut settings = Vec::new();
        for (parameter, target) in kinds {
            settings.extend(self.source.all(node, parameter).map(|setting| (setting, target)));
        }
        if self.targets_its_instances(node, targets.is_empty() && settings.is_empty()) {
            settings.push((itself, Target::Class));
        }
        for (setting, target) in settings {
            match self.source.graph.kind(setting.value) {
                TermKind::Iri => targets.push(target(self.iri(setting)?)),
                _ => self.selects_nothing(setting, "an IRI")?,
            }
        }
        Ok(targets)
    }

    fn targets_its_instances(&mut self, node: TermId, has_no_target: bool) -> bool {
        let source = &mut self.source;
        if self.classes.binary_search(&node).is_ok() {
            return true;
        }
        let names_itself = || source.all(node, sh::TARGET_CLASS).any(|class| class.value == node);
        if !source.has_type(node, owl::CLASS) || names_itself() {
            return false;
        }
        let cause = "is an owl:Class but not an rdfs:Class";
        if source.options.lenient {
            source.take_liberty(node, format!("{cause}, and targets its instances all the same"));
        } else if has_no_target {
            let advice = if source.strict { "" } else { " without --lenient" };
            source.skip(node, format!("{cause}, so it does not target its instances{advice}"));
        }
        source.options.lenient
    }

    fn selects_nothing(&mut self, target: Setting, kind: &str) -> Result<(), ShapesFault> {
        let source = &mut self.source;
        let taken = source.liberty(target, &source.expectation(target, kind), "it selects nothing");
        source.checks_not_run += 1;
        taken.or_else(|fault| source.refuse(fault))
    }

    fn annotation(
        &mut self,
        node: TermId,
        property: NamedNodeRef<'static>,
    ) -> Result<Option<String>, ShapesFault> {
        let mut texts = Vec::new();
        for setting in self.source.all(node, property) {
            if let TermRef::Literal(text) = self.source.term(setting)? {
                texts.push(text);
            }
        }
        Ok(preferred(texts.into_iter()).map(|text| text.value().to_owned()))
    }

    /// Whether a boolean parameter is on. SHACL takes only the spelling `true` for that.
    pub(crate) fn switch(
        &mut self,
        node: TermId,
        parameter: NamedNodeRef<'static>,
    ) -> Result<bool, ShapesFault> {
        let text = self.source.boolean(node, parameter)?;
        let source = &mut self.source;
        if text == "1" {
            let cause =
                format!("has {} \"1\", which SHACL does not read as true", source.show(parameter));
            if source.options.lenient && parameter != sh::UNIQUE_LANG {
                source.take_liberty(node, cause + ", though it is here");
                return Ok(true);
            }
            source.skip(node, cause);
        }
        Ok(text == "true")
    }

    pub(super) fn constant(&mut self, setting: Setting) -> Result<Constant, ShapesFault> {
        let term = self.source.term(setting)?;
        Ok(Constant::new(term.into_owned(), self.constants.insert(term) as u32))
    }

    pub(super) fn iri(&mut self, setting: Setting) -> Result<Iri, ShapesFault> {
        let iri = self.source.iri(setting)?;
        Ok(Constant::new(iri.into_owned(), self.constants.insert(iri.into()) as u32))
    }
}
