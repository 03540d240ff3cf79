//! Reads values of the right kind from the shapes graph, and names what is wrong with the others.

use foldhash::HashSet;
use smallvec::SmallVec;
use symbolon_rdf::oxrdf::{Literal, LiteralRef, NamedNodeRef, TermRef};
use symbolon_rdf::vocab::{rdf, rdfs, sh, xsd};
use symbolon_rdf::{Budget, Graph, Limits, Prefixes, TermId};

use super::warnings::Warnings;
use crate::{Options, ShapesFault, SourceFile, is_well_formed};

pub(crate) struct Source<'g> {
    pub(crate) graph: &'g Graph,
    pub(crate) limits: &'g Limits,
    pub(crate) options: Options,
    pub(crate) budget: Budget,
    pub(crate) prefixes: &'g Prefixes,
    pub(super) files: &'g [SourceFile],
    /// Whether the shapes are a stranger's, for which no option can be advised.
    pub(super) strict: bool,
    /// Whether to go on after a fault.
    pub(super) lists_faults: bool,
    pub(super) faults: Vec<ShapesFault>,
    /// The faults that a lenient compiler lets pass until a node reaches them.
    pub(super) deferred: Vec<ShapesFault>,
    pub(super) warnings: Warnings,
    pub(super) checks_not_run: usize,
}

/// One value of one property of a shape.
#[derive(Clone, Copy)]
pub(crate) struct Setting {
    pub(crate) shape: TermId,
    pub(crate) parameter: NamedNodeRef<'static>,
    pub(crate) value: TermId,
}

impl<'g> Source<'g> {
    /// Each use of the parameter in the graph.
    pub(crate) fn uses(
        &self,
        parameter: NamedNodeRef<'static>,
    ) -> impl Iterator<Item = Setting> + use<'g> {
        let graph = self.graph;
        let triples = graph.id(parameter).into_iter().flat_map(|p| graph.with_predicate(p));
        triples.map(move |triple| Setting {
            shape: triple.subject,
            parameter,
            value: triple.object,
        })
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
    ) -> Result<Option<Setting>, ShapesFault> {
        let mut settings = self.all(shape, parameter);
        match (settings.next(), settings.next()) {
            (only, None) => Ok(only),
            (_, Some(second)) => Err(self.ill_formed_at(shape, second, self.repeated(parameter))),
        }
    }

    /// The values of a parameter that SHACL allows once, and a lenient compiler more often.
    pub(crate) fn once_or_more(
        &mut self,
        shape: TermId,
        parameter: NamedNodeRef<'static>,
        reading: &str,
    ) -> Result<Vec<Setting>, ShapesFault> {
        let settings = Vec::from_iter(self.all(shape, parameter));
        if let Some(&second) = settings.get(1) {
            self.liberty(second, &self.repeated(parameter), reading)?;
        }
        Ok(settings)
    }

    fn repeated(&self, parameter: NamedNodeRef<'_>) -> String {
        format!("it has more than one {}", self.show(parameter))
    }

    #[cfg(feature = "sparql")]
    pub(crate) fn exactly_one(
        &self,
        node: TermId,
        property: NamedNodeRef<'static>,
    ) -> Result<Setting, ShapesFault> {
        let setting = self.at_most_one(node, property)?;
        setting.ok_or_else(|| self.ill_formed(node, format!("it needs a {}", self.show(property))))
    }

    pub(crate) fn has(&self, node: TermId, property: NamedNodeRef<'static>) -> bool {
        self.all(node, property).next().is_some()
    }

    /// Those of the parameters for which the node has a value.
    pub(super) fn present(
        &self,
        node: TermId,
        parameters: &[(NamedNodeRef<'static>, TermId)],
    ) -> SmallVec<[NamedNodeRef<'static>; 4]> {
        let given = parameters.iter().filter(|(_, id)| self.graph.objects(node, *id).len() > 0);
        given.map(|(parameter, _)| *parameter).collect()
    }

    pub(crate) fn is_list(&self, node: TermId) -> bool {
        self.has(node, rdf::FIRST) || self.graph.term(node) == rdf::NIL.into()
    }

    pub(crate) fn has_type(&self, node: TermId, class: NamedNodeRef<'_>) -> bool {
        self.graph.has(self.graph.term(node), rdf::TYPE, class)
    }

    /// The setting's value, charged for the copy that the caller will make.
    pub(crate) fn term(&mut self, setting: Setting) -> Result<TermRef<'g>, ShapesFault> {
        let term = self.graph.term(setting.value);
        self.budget.spend(10 + crate::engine::text_length(term) / 4)?;
        Ok(term)
    }

    pub(crate) fn iri(&mut self, setting: Setting) -> Result<NamedNodeRef<'g>, ShapesFault> {
        match self.term(setting)? {
            TermRef::NamedNode(iri) => Ok(iri),
            _ => Err(self.expected(setting, "an IRI")),
        }
    }

    pub(crate) fn literal(&mut self, setting: Setting) -> Result<Literal, ShapesFault> {
        match self.term(setting)? {
            TermRef::Literal(literal) if is_well_formed(literal) => Ok(literal.into_owned()),
            _ => Err(self.expected(setting, "a well-formed literal")),
        }
    }

    pub(crate) fn text(
        &mut self,
        setting: Setting,
        datatype: NamedNodeRef<'_>,
    ) -> Result<&'g str, ShapesFault> {
        match self.term(setting)? {
            TermRef::Literal(text) if text.datatype() == datatype && is_well_formed(text) => {
                Ok(text.value())
            }
            TermRef::Literal(text)
                if is_well_formed(LiteralRef::new_typed_literal(text.value(), datatype)) =>
            {
                let cause = self.expectation(setting, &format!("an {}", self.show(datatype)));
                self.liberty(setting, &cause, "its text is read as one")?;
                Ok(text.value())
            }
            _ => Err(self.expected(setting, &format!("an {}", self.show(datatype)))),
        }
    }

    pub(crate) fn count(&mut self, setting: Setting) -> Result<u64, ShapesFault> {
        let text = self.text(setting, xsd::INTEGER)?;
        if text.starts_with('-') && text.contains(|digit| ('1'..='9').contains(&digit)) {
            return Err(self.expected(setting, "zero or more"));
        }
        Ok(text.trim_start_matches('-').parse().unwrap_or(u64::MAX))
    }

    /// The `sh:order` of a rule, its shape or a parameter.
    #[cfg(feature = "sparql")]
    pub(crate) fn order(&mut self, node: TermId) -> Result<Option<f64>, ShapesFault> {
        let Some(setting) = self.at_most_one(node, sh::ORDER)? else { return Ok(None) };
        let order = self.literal(setting)?.value().parse();
        order.map(Some).map_err(|_| self.expected(setting, "a number"))
    }

    /// The text of a boolean that may be absent.
    pub(crate) fn boolean(
        &mut self,
        shape: TermId,
        parameter: NamedNodeRef<'static>,
    ) -> Result<&'g str, ShapesFault> {
        self.at_most_one(shape, parameter)?
            .map_or(Ok("false"), |setting| self.text(setting, xsd::BOOLEAN))
    }

    pub(crate) fn messages(&mut self, node: TermId) -> Result<Vec<Literal>, ShapesFault> {
        let mut messages = Vec::new();
        for setting in self.all(node, sh::MESSAGE) {
            match self.term(setting)? {
                TermRef::Literal(text)
                    if matches!(text.datatype(), xsd::STRING | rdf::LANG_STRING) =>
                {
                    messages.push(text.into_owned());
                }
                _ => {
                    self.liberty(
                        setting,
                        &self.expectation(setting, "a string"),
                        "its text is shown",
                    )?;
                    messages.push(self.graph.text(setting.value).into());
                }
            }
        }
        Ok(messages)
    }

    /// The members of a list, each as a setting of the same parameter.
    pub(crate) fn list(&mut self, setting: Setting) -> Result<Vec<Setting>, ShapesFault> {
        let members = self.graph.list(setting.value).map_err(|error| {
            let parameter = self.show(setting.parameter);
            let cause = format!("{parameter} needs a well-formed list: {error}");
            self.ill_formed_at(setting.shape, setting, cause)
        })?;
        self.budget.spend(5 * members.len() as u64)?;
        Ok(members.into_iter().map(|value| Setting { value, ..setting }).collect())
    }

    /// The nodes typed with the class or one of its subclasses, sorted.
    pub(crate) fn instances(
        &mut self,
        class: NamedNodeRef<'_>,
    ) -> Result<Vec<TermId>, ShapesFault> {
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
}
