//! Reads the constraints of SHACL Core.

use symbolon_rdf::oxrdf::{NamedNode, NamedNodeRef, TermRef};
use symbolon_rdf::vocab::{rdfs, sh, xsd};
use symbolon_rdf::{Graph, TermId, TermKind};

use super::Setting;
use super::ShapeReader;
use crate::pattern::PatternError;
use crate::{Bound, Constraint, NodeKind, Path, Pattern, Qualifier, ShapeId, ShapesFault, TermSet};

/// Parameters that a shape may have once, cheapest check first.
const SINGLE: [NamedNodeRef<'_>; 17] = [
    sh::MIN_COUNT,
    sh::MAX_COUNT,
    sh::NODE_KIND,
    sh::DATATYPE,
    sh::IN,
    sh::MIN_INCLUSIVE,
    sh::MIN_EXCLUSIVE,
    sh::MAX_INCLUSIVE,
    sh::MAX_EXCLUSIVE,
    sh::MIN_LENGTH,
    sh::MAX_LENGTH,
    sh::LANGUAGE_IN,
    sh::UNIQUE_LANG,
    sh::PATTERN,
    sh::CLOSED,
    sh::QUALIFIED_MIN_COUNT,
    sh::QUALIFIED_MAX_COUNT,
];

/// Parameters of which each value is a constraint.
const REPEATABLE: [NamedNodeRef<'_>; 12] = [
    sh::HAS_VALUE,
    sh::CLASS,
    sh::EQUALS,
    sh::DISJOINT,
    sh::LESS_THAN,
    sh::LESS_THAN_OR_EQUALS,
    sh::NOT,
    sh::AND,
    sh::OR,
    sh::XONE,
    sh::NODE,
    sh::PROPERTY,
];

const NEED_A_PATH: [NamedNodeRef<'_>; 6] = [
    sh::MIN_COUNT,
    sh::MAX_COUNT,
    sh::UNIQUE_LANG,
    sh::LESS_THAN,
    sh::LESS_THAN_OR_EQUALS,
    sh::QUALIFIED_VALUE_SHAPE,
];

/// Those of [`SINGLE`] of which pySHACL applies each value.
const REPEATED_IN_PRACTICE: [NamedNodeRef<'_>; 5] =
    [sh::MIN_INCLUSIVE, sh::MIN_EXCLUSIVE, sh::MAX_INCLUSIVE, sh::MAX_EXCLUSIVE, sh::PATTERN];

/// The parameters that the graph mentions, looked up once for all its shapes.
pub(super) struct Parameters {
    single: Vec<(NamedNodeRef<'static>, TermId)>,
    repeatable: Vec<(NamedNodeRef<'static>, TermId)>,
}

impl Parameters {
    pub(super) fn of(graph: &Graph) -> Self {
        let known = |all: &[NamedNodeRef<'static>]| {
            all.iter().filter_map(|&parameter| Some((parameter, graph.id(parameter)?))).collect()
        };
        Self { single: known(&SINGLE), repeatable: known(&REPEATABLE) }
    }
}

impl ShapeReader<'_> {
    pub(super) fn constraints(
        &mut self,
        node: TermId,
        path: Option<&Path>,
        found: &mut Vec<Constraint>,
    ) -> Result<(), ShapesFault> {
        for parameter in NEED_A_PATH.into_iter().filter(|_| path.is_none()) {
            let Some(setting) = self.source.all(node, parameter).next() else { continue };
            let cause = format!("{} needs a sh:path", self.source.show(parameter));
            self.attempt(found, |Self { source, .. }| match parameter {
                sh::QUALIFIED_VALUE_SHAPE => {
                    source.checks_not_run += 1;
                    source.liberty(setting, &cause, "it is ignored")
                }
                _ => Err(source.ill_formed_at(node, setting, cause)),
            })?;
        }
        for parameter in self.source.present(node, &self.parameters.single) {
            let settings = self.attempt(found, |Self { source, .. }| match REPEATED_IN_PRACTICE
                .contains(&parameter)
            {
                true => source.once_or_more(node, parameter, "each applies"),
                false => source.at_most_one(node, parameter).map(Vec::from_iter),
            })?;
            for setting in settings.into_iter().flatten() {
                self.add(setting, found)?;
            }
        }
        for parameter in self.source.present(node, &self.parameters.repeatable) {
            for setting in self.source.all(node, parameter) {
                self.add(setting, found)?;
            }
        }
        for setting in self.source.all(node, sh::QUALIFIED_VALUE_SHAPE) {
            self.attempt(found, |reader| reader.shape_id(setting))?;
        }
        #[cfg(feature = "sparql")]
        {
            self.query_constraints(node, path, found)?;
            self.expression_constraints(node, found)?;
        }
        Ok(())
    }

    fn add(&mut self, setting: Setting, found: &mut Vec<Constraint>) -> Result<(), ShapesFault> {
        let outcome = match setting.parameter {
            sh::QUALIFIED_MIN_COUNT | sh::QUALIFIED_MAX_COUNT => self.qualified(setting, found),
            _ => self.constraint(setting).map(|constraint| found.extend(constraint)),
        };
        outcome.or_else(|fault| self.stand_in(setting, fault).map(|it| found.push(it)))
    }

    /// `None` if the setting is switched off.
    fn constraint(&mut self, setting: Setting) -> Result<Option<Constraint>, ShapesFault> {
        let source = &mut self.source;
        Ok(Some(match setting.parameter {
            sh::MIN_COUNT => Constraint::MinCount(source.count(setting)?),
            sh::MAX_COUNT => Constraint::MaxCount(source.count(setting)?),
            sh::MIN_LENGTH => Constraint::MinLength(source.count(setting)?),
            sh::MAX_LENGTH => Constraint::MaxLength(source.count(setting)?),
            sh::DATATYPE => Constraint::Datatype(self.datatype(setting)?),
            sh::MIN_INCLUSIVE => Constraint::Range(Bound::MinInclusive, source.literal(setting)?),
            sh::MIN_EXCLUSIVE => Constraint::Range(Bound::MinExclusive, source.literal(setting)?),
            sh::MAX_INCLUSIVE => Constraint::Range(Bound::MaxInclusive, source.literal(setting)?),
            sh::MAX_EXCLUSIVE => Constraint::Range(Bound::MaxExclusive, source.literal(setting)?),
            sh::NODE_KIND => Constraint::NodeKind(self.node_kind(setting)?),
            sh::IN => Constraint::In(self.members(setting)?),
            sh::LANGUAGE_IN => Constraint::LanguageIn(self.language_ranges(setting)?),
            sh::PATTERN => Constraint::Pattern(self.pattern(setting)?),
            sh::HAS_VALUE => Constraint::HasValue(self.constant(setting)?),
            sh::CLASS => Constraint::Class(self.iri(setting)?),
            sh::EQUALS => Constraint::Equals(self.iri(setting)?),
            sh::DISJOINT => Constraint::Disjoint(self.iri(setting)?),
            sh::LESS_THAN => Constraint::LessThan(self.iri(setting)?),
            sh::LESS_THAN_OR_EQUALS => Constraint::LessThanOrEquals(self.iri(setting)?),
            sh::NOT => Constraint::Not(self.shape_id(setting)?),
            sh::AND => Constraint::And(self.shape_ids(setting)?),
            sh::OR => Constraint::Or(self.shape_ids(setting)?),
            sh::XONE => Constraint::Xone(self.shape_ids(setting)?),
            sh::NODE => Constraint::Node(self.shape_of_kind(setting, false)?),
            sh::PROPERTY => Constraint::Property(self.shape_of_kind(setting, true)?),
            sh::UNIQUE_LANG => {
                return Ok(self
                    .switch(setting.shape, sh::UNIQUE_LANG)?
                    .then_some(Constraint::UniqueLang));
            }
            sh::CLOSED => return self.closed(setting.shape),
            _ => return Ok(None),
        }))
    }

    fn datatype(&mut self, setting: Setting) -> Result<NamedNode, ShapesFault> {
        let datatype = self.source.iri(setting)?;
        let meant = match datatype {
            _ if !self.source.options.lenient => None,
            rdfs::LITERAL => Some("rdfs:Literal, which is no datatype; any literal"),
            rdfs::DATATYPE => Some("rdfs:Datatype, which is no datatype; any literal but a string"),
            _ => None,
        };
        if let Some(meant) = meant {
            self.source.take_liberty(setting.shape, format!("has sh:datatype {meant} meets it"));
        }
        Ok(datatype.into_owned())
    }

    fn node_kind(&mut self, setting: Setting) -> Result<NodeKind, ShapesFault> {
        let kinds = "sh:IRI, sh:BlankNode, sh:Literal, sh:BlankNodeOrIRI, sh:BlankNodeOrLiteral or sh:IRIOrLiteral";
        NodeKind::named(self.source.iri(setting)?)
            .ok_or_else(|| self.source.expected(setting, kinds))
    }

    fn members(&mut self, list: Setting) -> Result<TermSet, ShapesFault> {
        self.source.list(list)?.into_iter().map(|member| self.source.term(member)).collect()
    }

    fn language_ranges(&mut self, list: Setting) -> Result<Vec<String>, ShapesFault> {
        let members = self.source.list(list)?.into_iter();
        members.map(|member| Ok(self.source.text(member, xsd::STRING)?.to_owned())).collect()
    }

    fn pattern(&mut self, setting: Setting) -> Result<Pattern, ShapesFault> {
        let source = &mut self.source;
        let expression = source.text(setting, xsd::STRING)?;
        let flags = source.once_or_more(setting.shape, sh::FLAGS, "the first is taken")?;
        let flags = flags.first().map_or(Ok(""), |&flags| source.text(flags, xsd::STRING))?;
        let pattern = self.patterns.get(expression, flags, &mut source.budget);
        let pattern = pattern.map_err(|error| match error {
            PatternError::Limit(limit) => limit.into(),
            PatternError::Invalid(cause) => {
                let expression = source.show(source.graph.term(setting.value));
                let cause = format!("sh:pattern {expression} cannot be used: {cause}");
                source.ill_formed_at(setting.shape, setting, cause)
            }
        })?;
        for liberty in pattern.liberties() {
            source.take_liberty(setting.shape, format!("has a sh:pattern with {liberty}"));
        }
        Ok(pattern)
    }

    fn closed(&mut self, shape: TermId) -> Result<Option<Constraint>, ShapesFault> {
        if !self.switch(shape, sh::CLOSED)? {
            return Ok(None);
        }
        let source = &mut self.source;
        let mut allowed = TermSet::default();
        for property in source.all(shape, sh::PROPERTY) {
            if let Some(path) = source.all(property.value, sh::PATH).next()
                && source.graph.kind(path.value) == TermKind::Iri
            {
                allowed.insert(source.term(path)?);
            }
        }
        for ignored in source.once_or_more(shape, sh::IGNORED_PROPERTIES, "each applies")? {
            if source.options.lenient && !source.is_list(ignored.value) {
                source.liberty(ignored, &source.expectation(ignored, "a list"), "it is ignored")?;
                continue;
            }
            for member in source.list(ignored)? {
                match source.term(member)? {
                    iri @ TermRef::NamedNode(_) => _ = allowed.insert(iri),
                    _ => source.liberty(
                        member,
                        &source.expectation(member, "an IRI"),
                        "it is ignored",
                    )?,
                }
            }
        }
        Ok(Some(Constraint::Closed(allowed)))
    }

    fn qualified(
        &mut self,
        setting: Setting,
        found: &mut Vec<Constraint>,
    ) -> Result<(), ShapesFault> {
        let count = self.source.count(setting)?;
        let node = setting.shape;
        let shapes = self.source.once_or_more(node, sh::QUALIFIED_VALUE_SHAPE, "each applies")?;
        if shapes.is_empty() {
            let parameter = self.source.show(setting.parameter);
            self.source.skip(node, format!("has {parameter} but no sh:qualifiedValueShape"));
        }
        if shapes.is_empty() || !self.source.has(node, sh::PATH) {
            return Ok(());
        }
        let is_disjoint = self.switch(node, sh::QUALIFIED_VALUE_SHAPES_DISJOINT)?;
        for shape in shapes {
            let siblings = if is_disjoint { self.siblings(shape)? } else { Vec::new() };
            let qualifier = Qualifier { shape: self.shape_id(shape)?, siblings };
            found.push(match setting.parameter {
                sh::QUALIFIED_MIN_COUNT => Constraint::QualifiedMinCount(qualifier, count),
                _ => Constraint::QualifiedMaxCount(qualifier, count),
            });
        }
        Ok(())
    }

    /// The other qualified value shapes of the shapes that have this one as a property.
    fn siblings(&mut self, own: Setting) -> Result<Vec<ShapeId>, ShapesFault> {
        let graph = self.source.graph;
        let mut siblings = Vec::new();
        for parent in graph.id(sh::PROPERTY).into_iter().flat_map(|p| graph.subjects(p, own.shape))
        {
            for property in self.source.all(parent, sh::PROPERTY) {
                for sibling in self.source.all(property.value, sh::QUALIFIED_VALUE_SHAPE) {
                    self.source.budget.spend(1)?;
                    if sibling.value != own.value {
                        siblings.push(self.shape_id(sibling)?);
                    }
                }
                self.source.budget.spend(2)?;
            }
        }
        siblings.sort_unstable();
        siblings.dedup();
        Ok(siblings)
    }

    pub(crate) fn shape_id(&self, setting: Setting) -> Result<ShapeId, ShapesFault> {
        self.ids
            .get(&setting.value)
            .copied()
            .ok_or_else(|| self.source.expected(setting, "a shape"))
    }

    pub(crate) fn shape_ids(&mut self, list: Setting) -> Result<Vec<ShapeId>, ShapesFault> {
        self.source.list(list)?.into_iter().map(|member| self.shape_id(member)).collect()
    }

    fn shape_of_kind(&self, setting: Setting, with_path: bool) -> Result<ShapeId, ShapesFault> {
        if self.source.has(setting.value, sh::PATH) == with_path {
            return self.shape_id(setting);
        }
        let kind = if with_path { "a shape with a sh:path" } else { "a shape without a sh:path" };
        Err(self.source.expected(setting, kind))
    }
}
