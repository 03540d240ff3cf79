//! Which triples the shapes have a say in.

use foldhash::HashSet;
use symbolon_rdf::{IdTriple, TermId};

use super::{Node, Question, Validation};
use crate::{Constraint, ShapeId, ValidationError};

/// The triples that [`Validation::constrained_triples`] found.
#[derive(Debug, Clone, Default)]
pub struct ConstrainedTriples(HashSet<IdTriple>);

impl ConstrainedTriples {
    /// Whether the shapes constrain this triple.
    pub fn contains(&self, subject: TermId, predicate: TermId, object: TermId) -> bool {
        self.0.contains(&IdTriple { subject, predicate, object })
    }

    /// Each of them, in no particular order.
    pub fn iter(&self) -> impl Iterator<Item = IdTriple> {
        self.0.iter().copied()
    }
}

impl Validation<'_> {
    /// The triples that these shapes constrain, starting at a node that conforms to them.
    ///
    /// They are those on the path of an active property shape, those that a property pair
    /// compares, and the type that satisfies a `sh:class`. Nested shapes count where the value
    /// conforms to them. Shapes under `sh:not` and `sh:ignoredProperties` constrain nothing.
    ///
    /// # Errors
    /// If a limit is reached or a query fails.
    pub fn constrained_triples(
        &mut self,
        node: TermId,
        shapes: &[ShapeId],
    ) -> Result<ConstrainedTriples, ValidationError> {
        let mut triples = ConstrainedTriples::default();
        let mut seen = HashSet::default();
        let mut pending: Vec<Question> =
            shapes.iter().map(|&shape| (Node::Data(node), shape)).collect();
        while let Some(question) = pending.pop() {
            self.budget.spend(4)?;
            if seen.insert(question) {
                self.collect(question, &mut triples.0, &mut pending)?;
            }
        }
        Ok(triples)
    }

    fn collect(
        &mut self,
        (focus, id): Question,
        triples: &mut HashSet<IdTriple>,
        pending: &mut Vec<Question>,
    ) -> Result<(), ValidationError> {
        let shapes = self.shapes;
        let shape = &shapes[id];
        if shape.deactivated {
            return Ok(());
        }
        let values = match &shape.path {
            Some(path) => self.walk(focus, path, &mut |triple| triples.extend([triple]))?,
            None => self.values(focus, None)?,
        };
        for constraint in &shape.constraints {
            self.budget.spend(1 + values.len() as u64)?;
            if let Constraint::Equals(other)
            | Constraint::Disjoint(other)
            | Constraint::LessThan(other)
            | Constraint::LessThanOrEquals(other) = constraint
            {
                self.walk_predicate(focus, other, triples)?;
            }
            for &value in &values {
                if let Constraint::Class(class) = constraint {
                    triples.extend(self.data.typing(value, class, &mut self.budget)?);
                }
                self.follow_satisfied(value, constraint, pending)?;
            }
        }
        Ok(())
    }

    fn walk_predicate(
        &mut self,
        focus: Node,
        predicate: &crate::Iri,
        triples: &mut HashSet<IdTriple>,
    ) -> Result<(), ValidationError> {
        if let (Node::Data(subject), Node::Data(predicate)) =
            (focus, self.data.bind(predicate.slot))
        {
            let objects = self.data.graph.objects(subject, predicate);
            self.budget.spend(2 * objects.len() as u64)?;
            triples.extend(objects.map(|object| IdTriple { subject, predicate, object }));
        }
        Ok(())
    }

    /// Queues the shapes of the constraint that the value conforms to.
    fn follow_satisfied(
        &mut self,
        value: Node,
        constraint: &Constraint,
        pending: &mut Vec<Question>,
    ) -> Result<(), ValidationError> {
        match constraint {
            Constraint::Node(_) | Constraint::Property(_) | Constraint::And(_) => {
                let before = pending.len();
                pending.extend(constraint.shapes().map(|shape| (value, shape)));
                self.budget.spend((pending.len() - before) as u64)?;
            }
            Constraint::Or(shapes) | Constraint::Xone(shapes) => {
                for &shape in shapes {
                    if self.holds(value, shape)? {
                        pending.push((value, shape));
                    }
                }
            }
            Constraint::QualifiedMinCount(qualifier, _)
            | Constraint::QualifiedMaxCount(qualifier, _)
                if self.qualifies(value, qualifier)? =>
            {
                pending.push((value, qualifier.shape));
            }
            _ => {}
        }
        Ok(())
    }
}
