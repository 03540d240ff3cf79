//! The meaning of each constraint.

use foldhash::HashMap;
use symbolon_rdf::oxrdf::{LiteralRef, NamedNodeRef, TermRef};
use symbolon_rdf::vocab::{rdf, rdfs, xsd};
use symbolon_rdf::{IdTriple, LimitExceeded};

use super::fault::{Evidence, Faults, Stop};
use super::{Node, Validation, text_length};
use crate::model::{Effect, Plan};
use crate::value::{is_well_formed, language_matches};
use crate::{
    Bound, Constraint, IllFormedConstraint, Inference, Qualifier, ShapeId, TermSet, ValidationError,
};

/// Bytes of a term that one step reads.
const BYTES_PER_STEP: u64 = 32;

impl<'a> Validation<'a> {
    /// Finds the faults of a focus node under a shape's own constraints.
    pub(super) fn check(
        &mut self,
        focus: Node,
        id: ShapeId,
        faults: &mut Faults,
    ) -> Result<(), Stop> {
        let shapes = self.shapes;
        let shape = &shapes[id];
        let values = self.values(focus, shape.path.as_ref())?;
        self.budget.spend((values.len() + shape.constraints.len()) as u64 / 4)?;
        for (position, constraint) in shape.constraints.iter().enumerate() {
            faults.constraint = position;
            if let Plan::Cycle(cycle) = shape.plan {
                self.forget_blame(cycle);
            }
            self.check_constraint(focus, &values, constraint, faults)?;
        }
        Ok(())
    }

    #[inline]
    fn check_constraint(
        &mut self,
        focus: Node,
        values: &[Node],
        constraint: &Constraint,
        faults: &mut Faults,
    ) -> Result<(), Stop> {
        let (count, allowed) = match constraint {
            Constraint::MinCount(least) => (values.len(), *least..=u64::MAX),
            Constraint::MaxCount(most) => (values.len(), 0..=*most),
            Constraint::QualifiedMinCount(qualifier, least) => {
                (self.count_qualified(values, qualifier)?, *least..=u64::MAX)
            }
            Constraint::QualifiedMaxCount(qualifier, most) => {
                (self.count_qualified(values, qualifier)?, 0..=*most)
            }
            Constraint::HasValue(wanted) => {
                (usize::from(values.binary_search(&self.data.bind(wanted.slot)).is_ok()), 1..=1)
            }
            Constraint::UniqueLang => return self.check_unique_languages(values, faults),
            Constraint::Closed(allowed) => return self.check_closed(values, allowed, faults),
            Constraint::Equals(other) => return self.check_equals(focus, values, other, faults),
            Constraint::Disjoint(other) => {
                return self.check_disjoint(focus, values, other, faults);
            }
            Constraint::LessThan(other) => {
                return self.check_order(focus, values, (Bound::MaxExclusive, other), faults);
            }
            Constraint::LessThanOrEquals(other) => {
                return self.check_order(focus, values, (Bound::MaxInclusive, other), faults);
            }
            Constraint::Xone(shapes) => return self.check_exactly_one(values, shapes, faults),
            #[cfg(feature = "sparql")]
            Constraint::Sparql(query) => return self.check_query(focus, values, query, faults),
            #[cfg(feature = "sparql")]
            Constraint::Expression(expression) => {
                return self.check_expression(values, expression, faults);
            }
            Constraint::IllFormed(constraint) => {
                return self.check_ill_formed(values, constraint, faults);
            }
            _ => return self.check_each(values, constraint, faults),
        };
        if allowed.contains(&(count as u64)) {
            Ok(())
        } else {
            self.fault(faults, None, Evidence::Count(count))
        }
    }

    #[inline]
    fn check_each(
        &mut self,
        values: &[Node],
        constraint: &Constraint,
        faults: &mut Faults,
    ) -> Result<(), Stop> {
        for &value in values {
            let passes = match constraint {
                Constraint::Node(shape) | Constraint::Property(shape) => {
                    self.holds(value, *shape)?
                }
                Constraint::Not(shape) => !self.holds(value, *shape)?,
                Constraint::And(shapes) => !self.any_gives(false, value, shapes)?,
                Constraint::Or(shapes) => self.any_gives(true, value, shapes)?,
                _ => self.admits(value, constraint)?,
            };
            if !passes {
                self.fault(faults, Some(value), Evidence::None)?;
            }
        }
        Ok(())
    }

    /// The constraints that judge a value without another shape.
    fn admits(&mut self, value: Node, constraint: &Constraint) -> Result<bool, LimitExceeded> {
        if let Constraint::Class(class) = constraint {
            self.budget.spend(2)?;
            return Ok(self.data.typing(value, class, &mut self.budget)?.is_some());
        }
        let term = self.read(value)?;
        let length = || text(term).map(|text| text.chars().count() as u64);
        Ok(match (constraint, term) {
            (Constraint::NodeKind(kind), _) => kind.admits(term),
            (Constraint::In(members), _) => members.contains(term),
            (Constraint::MinLength(least), _) => length().is_some_and(|length| length >= *least),
            (Constraint::MaxLength(most), _) => length().is_some_and(|length| length <= *most),
            (Constraint::Pattern(pattern), _) => {
                text(term).map_or(Ok(false), |text| pattern.is_match(text, &mut self.budget))?
            }
            (Constraint::Range(bound, limit), _) => {
                self.is_within(term, *bound, limit.as_ref().into())?
            }
            (Constraint::Datatype(datatype), TermRef::Literal(literal)) => {
                literal.datatype() == *datatype && is_well_formed(literal)
                    || self.shapes.0.options.lenient && is_of_class(literal, datatype.as_ref())
            }
            (Constraint::LanguageIn(ranges), TermRef::Literal(literal)) => {
                self.budget.spend(ranges.len() as u64 / 2)?;
                literal
                    .language()
                    .is_some_and(|tag| ranges.iter().any(|range| language_matches(tag, range)))
            }
            _ => false,
        })
    }

    /// A node's term, charged for going over it once.
    #[inline]
    pub(super) fn read(&mut self, node: Node) -> Result<TermRef<'a>, LimitExceeded> {
        let term = self.data.term(node);
        self.budget.spend(1 + text_length(term) / BYTES_PER_STEP)?;
        Ok(term)
    }

    pub(super) fn is_within(
        &mut self,
        value: TermRef<'_>,
        bound: Bound,
        limit: TermRef<'_>,
    ) -> Result<bool, LimitExceeded> {
        self.budget.spend((text_length(value) + text_length(limit)) / 16)?;
        Ok(bound.admits(value, limit))
    }

    fn any_gives(
        &mut self,
        answer: bool,
        value: Node,
        shapes: &[ShapeId],
    ) -> Result<bool, ValidationError> {
        self.budget.spend(1)?;
        for &shape in shapes {
            if self.holds(value, shape)? == answer {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub(super) fn qualifies(
        &mut self,
        value: Node,
        qualifier: &Qualifier,
    ) -> Result<bool, ValidationError> {
        Ok(self.holds(value, qualifier.shape)?
            && !self.any_gives(true, value, &qualifier.siblings)?)
    }

    fn count_qualified(
        &mut self,
        values: &[Node],
        qualifier: &Qualifier,
    ) -> Result<usize, ValidationError> {
        values.iter().map(|&value| self.qualifies(value, qualifier).map(usize::from)).sum()
    }

    fn check_exactly_one(
        &mut self,
        values: &[Node],
        shapes: &[ShapeId],
        faults: &mut Faults,
    ) -> Result<(), Stop> {
        for &value in values {
            let answers = shapes.iter().map(|&shape| self.holds(value, shape).map(usize::from));
            let count = answers.sum::<Result<usize, _>>()?;
            if count != 1 {
                self.fault(faults, Some(value), Evidence::Count(count))?;
            }
        }
        Ok(())
    }

    fn check_unique_languages(&mut self, values: &[Node], faults: &mut Faults) -> Result<(), Stop> {
        let mut uses = HashMap::<&str, usize>::default();
        for &value in values {
            let TermRef::Literal(literal) = self.read(value)? else { continue };
            let Some(tag) = literal.language() else { continue };
            if *uses.entry(tag).and_modify(|count| *count += 1).or_insert(1) == 2 {
                self.fault(faults, None, Evidence::Node(value))?;
            }
        }
        Ok(())
    }

    fn check_closed(
        &mut self,
        values: &[Node],
        allowed: &TermSet,
        faults: &mut Faults,
    ) -> Result<(), Stop> {
        for &value in values {
            for triples in self.data.outgoing(value).chunk_by(|a, b| a.predicate == b.predicate) {
                let predicate = Node::Data(triples[0].predicate);
                self.budget.spend(triples.len() as u64 / 8)?;
                if !allowed.contains(self.read(predicate)?) {
                    for triple in triples {
                        if self.is_always_inferred(*triple) {
                            continue;
                        }
                        self.fault(
                            faults,
                            Some(Node::Data(triple.object)),
                            Evidence::Node(predicate),
                        )?;
                    }
                }
            }
        }
        Ok(())
    }

    /// RDFS makes every node an `rdfs:Resource`, which no closed shape means to forbid.
    fn is_always_inferred(&self, triple: IdTriple) -> bool {
        let graph = self.data.graph;
        self.shapes.0.options.inference == Inference::Rdfs
            && graph.term(triple.predicate) == rdf::TYPE.into()
            && graph.term(triple.object) == rdfs::RESOURCE.into()
    }

    fn check_ill_formed(
        &mut self,
        values: &[Node],
        constraint: &IllFormedConstraint,
        faults: &mut Faults,
    ) -> Result<(), Stop> {
        match constraint.effect {
            Effect::FailsValues(_) => {
                values.iter().try_for_each(|&value| self.fault(faults, Some(value), Evidence::None))
            }
            Effect::StopsValues if values.is_empty() => Ok(()),
            _ => Err(ValidationError::IllFormed(Box::new(constraint.fault.clone())).into()),
        }
    }
}

/// pySHACL takes these two classes for datatypes.
fn is_of_class(literal: LiteralRef<'_>, class: NamedNodeRef<'_>) -> bool {
    let is_string = matches!(literal.datatype(), xsd::STRING | rdf::LANG_STRING);
    class == rdfs::LITERAL || class == rdfs::DATATYPE && !is_string
}

/// SPARQL's `str`, which a blank node lacks.
fn text(term: TermRef<'_>) -> Option<&str> {
    match term {
        TermRef::NamedNode(iri) => Some(iri.as_str()),
        TermRef::Literal(literal) => Some(literal.value()),
        TermRef::BlankNode(_) => None,
    }
}
