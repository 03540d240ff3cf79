//! The checks and targets that queries and node expressions define.

use symbolon_rdf::oxrdf::{Literal, Term, TermRef};

use super::fault::{Evidence, Faults, Stop};
use super::targets::Targets;
use super::{Node, Validation, text_length};
use crate::advanced::Expression;
use crate::sparql::{Answer, Query, Solution};
use crate::{ExpressionConstraint, SparqlConstraint, TermSet, ValidationError};

/// Steps to evaluate any expression, and to copy one term into a set.
const EXPRESSION_STEPS: u64 = 5;
const TERM_STEPS: u64 = 5;

impl Validation<'_> {
    pub(super) fn check_query(
        &mut self,
        focus: Node,
        values: &[Node],
        query: &SparqlConstraint,
        faults: &mut Faults,
    ) -> Result<(), Stop> {
        let values = values.iter().map(|&value| self.data.term(value));
        for solution in query.run(&self.scope, self.data.term(focus), values, &mut self.budget)? {
            self.fault(faults, None, Evidence::Solution(Box::new(solution)))?;
        }
        Ok(())
    }

    pub(super) fn check_expression(
        &mut self,
        values: &[Node],
        constraint: &ExpressionConstraint,
        faults: &mut Faults,
    ) -> Result<(), Stop> {
        for &value in values {
            let value = self.data.term(value);
            if self.evaluate(&constraint.expression, value)?.members()
                != [Literal::from(true).into()]
            {
                let messages = constraint.messages.clone();
                let solution = Solution { value: Some(value.into_owned()), path: None, messages };
                self.fault(faults, None, Evidence::Solution(Box::new(solution)))?;
            }
        }
        Ok(())
    }

    pub(super) fn select_by_queries(
        &mut self,
        queries: &[Query],
        targets: &mut Targets,
    ) -> Result<(), ValidationError> {
        let mut computed = TermSet::default();
        for query in queries {
            let Answer::Rows(rows) = query.run(&self.scope, &[], &mut self.budget)? else {
                continue;
            };
            for term in rows.iter().filter_map(|row| row.get("this")) {
                match self.data.node(term.as_ref()) {
                    Some(node) => targets.nodes.push(node),
                    None => _ = computed.insert(term.as_ref()),
                }
            }
        }
        targets.computed.extend_from_slice(computed.members());
        Ok(())
    }

    /// Asks about any term. One that has no [`Node`] here gets a validation of its own.
    pub(super) fn at<T>(
        &mut self,
        term: TermRef<'_>,
        ask: impl FnOnce(&mut Validation<'_>, Node) -> Result<T, ValidationError>,
    ) -> Result<T, ValidationError> {
        if let Some(node) = self.data.node(term) {
            return ask(self, node);
        }
        self.budget.spend(10 + self.shapes.0.constants.members().len() as u64 / 16)?;
        let mut own = Validation::new(self.shapes, self.data.graph, &self.limits);
        (own.data.computed, own.budget, own.scope) =
            (term, self.budget.clone(), self.scope.clone());
        let answer = ask(&mut own, Node::Computed);
        self.budget = own.budget;
        answer
    }

    /// The nodes that an expression gives for a focus node.
    pub(super) fn evaluate(
        &mut self,
        expression: &Expression,
        focus: TermRef<'_>,
    ) -> Result<TermSet, ValidationError> {
        self.budget.spend(EXPRESSION_STEPS)?;
        let mut found = TermSet::default();
        match expression {
            Expression::This => self.keep(&mut found, focus)?,
            Expression::Constant(term) => self.keep(&mut found, term.as_ref())?,
            Expression::Path { path, from } => {
                for start in self.evaluate(from, focus)?.members() {
                    self.at(start.as_ref(), |this, node| {
                        let mut values = this.values(node, Some(path))?.into_iter();
                        values.try_for_each(|value| this.keep(&mut found, this.data.term(value)))
                    })?;
                }
            }
            Expression::Filter { shape, nodes } => {
                for term in self.evaluate(nodes, focus)?.members() {
                    if self.at(term.as_ref(), |this, node| this.holds(node, *shape))? {
                        self.keep(&mut found, term.as_ref())?;
                    }
                }
            }
            Expression::Union(parts) | Expression::Intersection(parts) => {
                let sets = self.evaluate_each(parts, focus)?;
                let is_union = matches!(expression, Expression::Union(_));
                for term in sets.iter().flat_map(TermSet::members) {
                    self.budget.spend(if is_union { 0 } else { sets.len() as u64 })?;
                    if is_union || sets.iter().all(|set| set.contains(term)) {
                        self.keep(&mut found, term.as_ref())?;
                    }
                }
            }
            Expression::Call { function, arguments } => {
                let sets = self.evaluate_each(arguments, focus)?;
                for arguments in combinations(&sets) {
                    let result = self.scope.call(function, &arguments, &mut self.budget)?;
                    result.map_or(Ok(()), |term| self.keep(&mut found, term.as_ref()))?;
                }
            }
        }
        Ok(found)
    }

    fn evaluate_each(
        &mut self,
        parts: &[Expression],
        focus: TermRef<'_>,
    ) -> Result<Vec<TermSet>, ValidationError> {
        parts.iter().map(|part| self.evaluate(part, focus)).collect()
    }

    fn keep(&mut self, set: &mut TermSet, term: TermRef<'_>) -> Result<(), ValidationError> {
        self.budget.spend(TERM_STEPS + text_length(term) / 32)?;
        set.insert(term);
        Ok(())
    }
}

/// Each way to take one member of every set. An empty set gives no argument.
fn combinations(sets: &[TermSet]) -> impl Iterator<Item = Vec<Option<&Term>>> {
    let size = |set: &TermSet| set.members().len().max(1);
    (0..sets.iter().map(size).fold(1, usize::saturating_mul)).map(move |mut number| {
        Vec::from_iter(sets.iter().map(|set| {
            let member = set.members().get(number % size(set));
            number /= size(set);
            member
        }))
    })
}
