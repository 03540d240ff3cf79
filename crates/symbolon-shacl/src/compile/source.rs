//! Reads values of the right kind from the shapes graph, and names what is wrong with the others.

use foldhash::HashSet;
use symbolon_rdf::oxrdf::{Literal, NamedNodeRef, TermRef};
use symbolon_rdf::vocab::{rdf, rdfs, sh, xsd};
use symbolon_rdf::{Budget, Graph, Limit, Limits, Prefixes, TermId, TermKind};

use crate::{ShapesError, Warning, is_well_formed};

/// More warnings of one kind would bury the report.
pub(super) const MOST_WARNINGS: usize = 20;
/// How far to climb from a blank shape in search of a named one.
const MOST_ANCESTORS: usize = 64;

pub(crate) struct Source<'g> {
    pub(crate) graph: &'g Graph,
    pub(crate) limits: &'g Limits,
    pub(crate) budget: Budget,
    pub(super) warnings: Vec<Warning>,
    prefixes: &'g Prefixes,
}

/// One value of one property of a shape.
#[derive(Clone, Copy)]
pub(crate) struct Setting {
    pub(crate) shape: TermId,
    pub(crate) parameter: NamedNodeRef<'static>,
    pub(crate) value: TermId,
}

impl<'g> Source<'g> {
    pub(crate) fn new(graph: &'g Graph, prefixes: &'g Prefixes, limits: &'g Limits) -> Self {
        let budget = limits.budget(Limit::ValidationSteps, graph.len());
        Self { graph, limits, budget, warnings: Vec::new(), prefixes }
    }

    pub(crate) fn all(
        &self,
        shape: TermId,
        parameter: NamedNodeRef<'static>,
    ) -> impl Iterator<Item = Setting> + use<'g> {
        let graph = self.graph;
        let values = graph.id(parameter).into_iter().flat_map(move |p| graph.objects(shape, p));
        values.map(move |value| Setting { shape, parameter, value })
    }

    pub(crate) fn at_most_one(
        &self,
        shape: TermId,
        parameter: NamedNodeRef<'static>,
    ) -> Result<Option<Setting>, ShapesError> {
        let mut settings = self.all(shape, parameter);
        match (settings.next(), settings.next()) {
            (only, None) => Ok(only),
            _ => {
                Err(self
                    .ill_formed(shape, format!("it has more than one {}", self.show(parameter))))
            }
        }
    }

    #[cfg(feature = "sparql")]
    pub(crate) fn exactly_one(
        &self,
        node: TermId,
        property: NamedNodeRef<'static>,
    ) -> Result<Setting, ShapesError> {
        let setting = self.at_most_one(node, property)?;
        setting.ok_or_else(|| self.ill_formed(node, format!("it needs a {}", self.show(property))))
    }

    pub(crate) fn has(&self, node: TermId, property: NamedNodeRef<'static>) -> bool {
        self.all(node, property).next().is_some()
    }

    pub(crate) fn has_type(&self, node: TermId, class: NamedNodeRef<'_>) -> bool {
        self.graph.has(self.graph.term(node), rdf::TYPE, class)
    }

    /// The setting's value, charged for the copy that the caller will make.
    pub(crate) fn term(&mut self, setting: Setting) -> Result<TermRef<'g>, ShapesError> {
        let term = self.graph.term(setting.value);
        self.budget.spend(10 + crate::engine::text_length(term) / 4)?;
        Ok(term)
    }

    pub(crate) fn iri(&mut self, setting: Setting) -> Result<NamedNodeRef<'g>, ShapesError> {
        match self.term(setting)? {
            TermRef::NamedNode(iri) => Ok(iri),
            _ => Err(self.expected(setting, "an IRI")),
        }
    }

    pub(crate) fn literal(&mut self, setting: Setting) -> Result<Literal, ShapesError> {
        match self.term(setting)? {
            TermRef::Literal(literal) if is_well_formed(literal) => Ok(literal.into_owned()),
            _ => Err(self.expected(setting, "a well-formed literal")),
        }
    }

    pub(crate) fn text(
        &mut self,
        setting: Setting,
        datatype: NamedNodeRef<'_>,
    ) -> Result<&'g str, ShapesError> {
        match self.term(setting)? {
            TermRef::Literal(text) if text.datatype() == datatype && is_well_formed(text) => {
                Ok(text.value())
            }
            _ => Err(self.expected(setting, &format!("an {}", self.show(datatype)))),
        }
    }

    pub(crate) fn count(&mut self, setting: Setting) -> Result<u64, ShapesError> {
        let text = self.text(setting, xsd::INTEGER)?;
        if text.starts_with('-') && text.contains(|digit| ('1'..='9').contains(&digit)) {
            return Err(self.expected(setting, "zero or more"));
        }
        Ok(text.trim_start_matches('-').parse().unwrap_or(u64::MAX))
    }

    /// The text of a boolean that may be absent.
    pub(crate) fn boolean(
        &mut self,
        shape: TermId,
        parameter: NamedNodeRef<'static>,
    ) -> Result<&'g str, ShapesError> {
        self.at_most_one(shape, parameter)?
            .map_or(Ok("false"), |setting| self.text(setting, xsd::BOOLEAN))
    }

    pub(crate) fn messages(&mut self, node: TermId) -> Result<Vec<Literal>, ShapesError> {
        let settings = self.all(node, sh::MESSAGE);
        let message = |setting| match self.term(setting)? {
            TermRef::Literal(text) if matches!(text.datatype(), xsd::STRING | rdf::LANG_STRING) => {
                Ok(text.into_owned())
            }
            _ => Err(self.expected(setting, "a string")),
        };
        settings.map(message).collect()
    }

    /// The members of a list, each as a setting of the same parameter.
    pub(crate) fn list(&mut self, setting: Setting) -> Result<Vec<Setting>, ShapesError> {
        let members = self.graph.list(setting.value).map_err(|error| {
            let parameter = self.show(setting.parameter);
            self.ill_formed(setting.shape, format!("{parameter} needs a well-formed list: {error}"))
        })?;
        self.budget.spend(5 * members.len() as u64)?;
        Ok(members.into_iter().map(|value| Setting { value, ..setting }).collect())
    }

    /// The nodes typed with the class or one of its subclasses, sorted.
    pub(crate) fn instances(
        &mut self,
        class: NamedNodeRef<'_>,
    ) -> Result<Vec<TermId>, ShapesError> {
        let graph = self.graph;
        let (Some(class), Some(has_type)) = (graph.id(class), graph.id(rdf::TYPE)) else {
            return Ok(Vec::new());
        };
        let classes: HashSet<TermId> = crate::engine::subclasses(
            graph,
            class,
            graph.id(rdfs::SUB_CLASS_OF),
            &mut self.budget,
        )?;
        let mut nodes: Vec<_> =
            classes.iter().flat_map(|&class| graph.subjects(has_type, class)).collect();
        nodes.sort_unstable();
        nodes.dedup();
        Ok(nodes)
    }

    pub(crate) fn show<'a>(&self, term: impl Into<TermRef<'a>>) -> String {
        crate::report::show(self.prefixes, term.into())
    }

    pub(crate) fn expected(&self, setting: Setting, kind: &str) -> ShapesError {
        let (parameter, value) =
            (self.show(setting.parameter), self.show(self.graph.term(setting.value)));
        self.ill_formed(setting.shape, format!("{parameter} needs {kind}, not {value}"))
    }

    pub(crate) fn ill_formed(&self, shape: TermId, cause: impl Into<String>) -> ShapesError {
        ShapesError::IllFormed { shape: self.name(shape), cause: cause.into() }
    }

    /// Notes that part of a shape has no effect.
    pub(crate) fn warn(&mut self, shape: TermId, cause: impl Into<String>) {
        if self.warnings.len() < MOST_WARNINGS {
            self.warnings.push(Warning::NoEffect { shape: self.name(shape), cause: cause.into() });
        }
    }

    /// Names a shape so that people can find it, though it be a blank node.
    pub(crate) fn name(&self, shape: TermId) -> String {
        let graph = self.graph;
        let is_named = |node: &TermId| graph.kind(*node) == TermKind::Iri;
        if is_named(&shape) {
            return self.show(graph.term(shape));
        }
        let parent = |&node: &TermId| graph.incoming(node).next().map(|triple| triple.subject);
        let lineage = || std::iter::successors(Some(shape), parent).take(MOST_ANCESTORS);
        let subject =
            |node| [sh::PATH, sh::TARGET_CLASS].into_iter().find_map(|p| self.all(node, p).next());
        let mut name =
            match lineage().filter_map(subject).map(|setting| setting.value).find(is_named) {
                Some(subject) => format!("the shape for {}", self.show(graph.term(subject))),
                None => "an unnamed shape".to_owned(),
            };
        if let Some(owner) = lineage().find(is_named) {
            name += &format!(" in {}", self.show(graph.term(owner)));
        }
        name
    }
}
