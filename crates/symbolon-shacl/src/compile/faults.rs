//! Names and places what is wrong with shapes, and decides whether compiling goes on.

use symbolon_rdf::oxrdf::TermRef;
use symbolon_rdf::vocab::{rdf, sh};
use symbolon_rdf::{TermId, TermKind};

use super::warnings::Kind;
use super::{Setting, Source};
use crate::{ShapesError, ShapesFault, SourceFile};

/// How far to climb from a blank shape in search of a named one.
const MOST_ANCESTORS: usize = 64;

impl<'g> Source<'g> {
    pub(crate) fn show<'a>(&self, term: impl Into<TermRef<'a>>) -> String {
        crate::report::show(self.prefixes, term.into())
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

    /// The file that holds the setting.
    #[cfg(feature = "sparql")]
    pub(crate) fn file_of(&self, setting: Setting) -> Option<&'g SourceFile> {
        let property = Some((setting.parameter, self.graph.term(setting.value)));
        let subject = self.graph.term(setting.shape);
        self.files.iter().find(|file| !file.statements(subject, property).is_empty())
    }

    /// Gives an error the place of the setting, or else of the node's first statement.
    pub(crate) fn locate(
        &self,
        error: ShapesError,
        node: TermId,
        setting: Option<Setting>,
    ) -> ShapesFault {
        let graph = self.graph;
        let find = |node, property| {
            let statements =
                |file: &'g SourceFile| (file, file.statements(graph.term(node), property));
            self.files.iter().map(statements).find(|(_, triples)| !triples.is_empty())
        };
        let own = setting.and_then(|it| find(it.shape, Some((it.parameter, graph.term(it.value)))));
        let place = own.or_else(|| find(node, None));
        ShapesFault {
            error,
            line: place.as_ref().and_then(|(file, triples)| file.line(triples)),
            file: place.map(|(file, _)| file.name().to_owned()),
        }
    }

    pub(crate) fn ill_formed(&self, shape: TermId, cause: impl Into<String>) -> ShapesFault {
        self.locate(self.error(shape, cause), shape, None)
    }

    /// A fault of a shape that lies in this setting, which may be another node's.
    pub(crate) fn ill_formed_at(
        &self,
        shape: TermId,
        setting: Setting,
        cause: impl Into<String>,
    ) -> ShapesFault {
        self.locate(self.error(shape, cause), shape, Some(setting))
    }

    fn error(&self, shape: TermId, cause: impl Into<String>) -> ShapesError {
        ShapesError::IllFormed { shape: self.name(shape), cause: cause.into() }
    }

    pub(crate) fn expected(&self, setting: Setting, kind: &str) -> ShapesFault {
        self.ill_formed_at(setting.shape, setting, self.expectation(setting, kind))
    }

    pub(crate) fn expectation(&self, setting: Setting, kind: &str) -> String {
        let value = self.graph.term(setting.value);
        let is_newer = match setting.parameter {
            sh::CLASS | sh::DATATYPE | sh::NODE_KIND => self.has(setting.value, rdf::FIRST),
            _ => matches!(value, TermRef::NamedNode(iri) if crate::vocabulary::is_shacl_1_2(iri)),
        };
        let (parameter, value) = (self.show(setting.parameter), self.show(value));
        let version = if is_newer { " (this form is SHACL 1.2)" } else { "" };
        format!("{parameter} needs {kind}, not {value}{version}")
    }

    /// A fault, unless the compiler is lenient. Then it warns of how the setting is read.
    pub(crate) fn liberty(
        &mut self,
        setting: Setting,
        cause: &str,
        reading: &str,
    ) -> Result<(), ShapesFault> {
        if !self.options.lenient {
            return Err(self.ill_formed_at(setting.shape, setting, cause));
        }
        self.take_liberty(setting.shape, format!("is ill-formed: {cause}; {reading}"));
        Ok(())
    }

    pub(crate) fn take_liberty(&mut self, shape: TermId, cause: impl Into<String>) {
        self.warnings.add(Kind::Liberty, shape, cause.into());
    }

    /// Notes that part of a shape has no effect, and counts a check that does not run.
    pub(crate) fn skip(&mut self, shape: TermId, cause: impl Into<String>) {
        self.checks_not_run += 1;
        self.warnings.add(Kind::NoEffect, shape, cause.into());
    }

    /// Keeps a fault that refuses the shapes, so that the search for others can go on.
    pub(crate) fn refuse(&mut self, fault: ShapesFault) -> Result<(), ShapesFault> {
        if !self.lists_faults || matches!(fault.error, ShapesError::Limit(_)) {
            return Err(fault);
        }
        self.faults.push(fault);
        Ok(())
    }

    /// As [`Source::refuse`], but a lenient compiler leaves the fault to whatever reaches it.
    pub(crate) fn defer(&mut self, fault: ShapesFault) -> Result<ShapesFault, ShapesFault> {
        if self.options.lenient && !matches!(fault.error, ShapesError::Limit(_)) {
            self.deferred.push(fault.clone());
        } else {
            self.refuse(fault.clone())?;
        }
        Ok(fault)
    }
}
