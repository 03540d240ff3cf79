//! Reads the constraints of SHACL Core.

use symbolon_rdf::oxrdf::{NamedNodeRef, TermRef};
use symbolon_rdf::vocab::{sh, xsd};
use symbolon_rdf::{TermId, TermKind};

use super::Setting;
use super::ShapeReader;
use crate::pattern::PatternError;
use crate::{Bound, Constraint, NodeKind, Path, Pattern, Qualifier, ShapeId, ShapesError, TermSet};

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

impl ShapeReader<'_> {
    pub(super) fn constraints(
        &mut self,
        node: TermId,
        path: Option<&Path>,
    ) -> Result<Vec<Constraint>, ShapesError> {
        if path.is_none()
            && let Some(parameter) = NEED_A_PATH.into_iter().find(|&p| self.source.has(node, p))
        {
            let cause = format!("{} needs a sh:path", self.source.show(parameter));
            return Err(self.source.ill_formed(node, cause));
        }
        let mut constraints = Vec::new();
        for parameter in SINGLE {
            if let Some(setting) = self.source.at_most_one(node, parameter)? {
                constraints.extend(self.constraint(setting)?);
            }
        }
        for parameter in REPEATABLE {
            for setting in self.source.all(node, parameter) {
                constraints.extend(self.constraint(setting)?);
            }
        }
        #[cfg(feature = "sparql")]
        constraints.extend(self.queries.constraints(&mut self.source, node, path)?);
        Ok(constraints)
    }

    /// `None` if the setting is switched off, or lacks the parameter that it goes with.
    fn constraint(&mut self, setting: Setting) -> Result<Option<Constraint>, ShapesError> {
        let source = &mut self.source;
        Ok(Some(match setting.parameter {
            sh::MIN_COUNT => Constraint::MinCount(source.count(setting)?),
            sh::MAX_COUNT => Constraint::MaxCount(source.count(setting)?),
            sh::MIN_LENGTH => Constraint::MinLength(source.count(setting)?),
            sh::MAX_LENGTH => Constraint::MaxLength(source.count(setting)?),
            sh::DATATYPE => Constraint::Datatype(source.iri(setting)?.into_owned()),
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
            _ => return self.qualified(setting),
        }))
    }

    fn node_kind(&mut self, setting: Setting) -> Result<NodeKind, ShapesError> {
        let kinds = "sh:IRI, sh:BlankNode, sh:Literal, sh:BlankNodeOrIRI, sh:BlankNodeOrLiteral or sh:IRIOrLiteral";
        NodeKind::named(self.source.iri(setting)?)
            .ok_or_else(|| self.source.expected(setting, kinds))
    }

    fn members(&mut self, list: Setting) -> Result<TermSet, ShapesError> {
        self.source.list(list)?.into_iter().map(|member| self.source.term(member)).collect()
    }

    fn language_ranges(&mut self, list: Setting) -> Result<Vec<String>, ShapesError> {
        let members = self.source.list(list)?.into_iter();
        members.map(|member| Ok(self.source.text(member, xsd::STRING)?.to_owned())).collect()
    }

    fn pattern(&mut self, setting: Setting) -> Result<Pattern, ShapesError> {
        let source = &mut self.source;
        let expression = source.text(setting, xsd::STRING)?;
        let flags = source.at_most_one(setting.shape, sh::FLAGS)?;
        let flags = flags.map_or(Ok(""), |flags| source.text(flags, xsd::STRING))?;
        self.patterns.get(expression, flags, &mut source.budget).map_err(|error| match error {
            PatternError::Limit(limit) => limit.into(),
            PatternError::Invalid(cause) => {
                let expression = source.show(source.graph.term(setting.value));
                source.ill_formed(
                    setting.shape,
                    format!("sh:pattern {expression} cannot be used: {cause}"),
                )
            }
        })
    }

    fn closed(&mut self, shape: TermId) -> Result<Option<Constraint>, ShapesError> {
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
        if let Some(ignored) = source.at_most_one(shape, sh::IGNORED_PROPERTIES)? {
            for member in source.list(ignored)? {
                allowed.insert(TermRef::from(source.iri(member)?));
            }
        }
        Ok(Some(Constraint::Closed(allowed)))
    }

    fn qualified(&mut self, setting: Setting) -> Result<Option<Constraint>, ShapesError> {
        let count = self.source.count(setting)?;
        let Some(shape) = self.source.at_most_one(setting.shape, sh::QUALIFIED_VALUE_SHAPE)? else {
            let cause = format!(
                "has {} but no sh:qualifiedValueShape",
                self.source.show(setting.parameter)
            );
            self.source.warn(setting.shape, cause);
            return Ok(None);
        };
        let is_disjoint = self.switch(setting.shape, sh::QUALIFIED_VALUE_SHAPES_DISJOINT)?;
        let siblings = if is_disjoint { self.siblings(shape)? } else { Vec::new() };
        let qualifier = Qualifier { shape: self.shape_id(shape)?, siblings };
        Ok(Some(match setting.parameter {
            sh::QUALIFIED_MIN_COUNT => Constraint::QualifiedMinCount(qualifier, count),
            _ => Constraint::QualifiedMaxCount(qualifier, count),
        }))
    }

    /// The other qualified value shapes of the shapes that have this one as a property.
    fn siblings(&mut self, own: Setting) -> Result<Vec<ShapeId>, ShapesError> {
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

    fn shape_id(&self, setting: Setting) -> Result<ShapeId, ShapesError> {
        self.ids
            .get(&setting.value)
            .copied()
            .ok_or_else(|| self.source.expected(setting, "a shape"))
    }

    fn shape_ids(&mut self, list: Setting) -> Result<Vec<ShapeId>, ShapesError> {
        self.source.list(list)?.into_iter().map(|member| self.shape_id(member)).collect()
    }

    fn shape_of_kind(&self, setting: Setting, with_path: bool) -> Result<ShapeId, ShapesError> {
        if self.source.has(setting.value, sh::PATH) == with_path {
            return self.shape_id(setting);
        }
        let kind = if with_path { "a shape with a sh:path" } else { "a shape without a sh:path" };
        Err(self.source.expected(setting, kind))
    }
}
