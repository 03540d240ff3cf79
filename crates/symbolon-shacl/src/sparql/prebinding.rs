//! Pre-binding (appendix A of SHACL) as a rewriting of the query's algebra: each scope of
//! variables is evaluated laterally, under the pre-bound values. `$PATH` is replaced here too.

use std::mem::take;

use spargebra::Query;
use spargebra::algebra::{Expression, GraphPattern, PropertyPathExpression};
use spargebra::term::{NamedNodePattern, TriplePattern};
use symbolon_rdf::sparql::algebra::{operands, parts};

use super::dataset::{SHAPES_GRAPH, binding_pattern};
use crate::Path;

pub(super) struct PreBinding<'a> {
    /// The variables that have a value.
    pub(super) variables: &'a [&'a str],
    pub(super) path: Option<&'a Path>,
    pub(super) restrictions: Restrictions,
}

/// Which of SHACL's restrictions on a query with pre-bound variables are kept.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Restrictions {
    All,
    /// A subquery need not return `$this`.
    AnySubquery,
    /// `MINUS` and `VALUES` are allowed too, as published rules use them.
    None,
}

/// Why a query cannot be pre-bound.
type Refusal = String;

impl PreBinding<'_> {
    pub(super) fn rewrite(&self, query: &mut Query) -> Result<(), Refusal> {
        match query {
            Query::Construct { dataset: None, pattern, .. } => {
                self.outermost(pattern)?;
                // The template may use a variable that the pattern does not.
                *pattern = self.joined(take(pattern));
                Ok(())
            }
            Query::Select { dataset: None, pattern, .. }
            | Query::Ask { dataset: None, pattern, .. } => self.outermost(pattern),
            _ => Err("FROM is not allowed".into()),
        }
    }

    /// The query's own projection is no subquery.
    fn outermost(&self, pattern: &mut GraphPattern) -> Result<(), Refusal> {
        match pattern {
            GraphPattern::Distinct { inner }
            | GraphPattern::Reduced { inner }
            | GraphPattern::Slice { inner, .. } => self.outermost(inner),
            GraphPattern::Project { inner, .. } => self.outermost_scope(inner),
            _ => self.outermost_scope(pattern),
        }
    }

    fn outermost_scope(&self, pattern: &mut GraphPattern) -> Result<(), Refusal> {
        self.pattern(pattern)?;
        self.bind(pattern);
        Ok(())
    }

    /// Puts the values in scope, below any ordering so that it still takes effect.
    fn bind(&self, pattern: &mut GraphPattern) {
        if self.variables.is_empty() {
            return;
        }
        if let GraphPattern::OrderBy { inner, .. } = pattern {
            return self.bind(inner);
        }
        *pattern = GraphPattern::Lateral {
            left: Box::new(self.bindings()),
            right: Box::new(take(pattern)),
        };
    }

    fn joined(&self, pattern: GraphPattern) -> GraphPattern {
        if self.variables.is_empty() { pattern } else { join(self.bindings(), pattern) }
    }

    fn bindings(&self) -> GraphPattern {
        GraphPattern::Bgp {
            patterns: self.variables.iter().map(|name| binding_pattern(name)).collect(),
        }
    }

    fn pattern(&self, pattern: &mut GraphPattern) -> Result<(), Refusal> {
        self.check(pattern)?;
        let (patterns, expressions) = parts(pattern);
        patterns.into_iter().try_for_each(|inner| self.pattern(inner))?;
        expressions.into_iter().try_for_each(|inner| self.expression(inner))?;
        match pattern {
            GraphPattern::Bgp { patterns } => *pattern = self.with_path(take(patterns))?,
            GraphPattern::Graph { name, .. } if is_variable(name, "shapesGraph") => {
                *name = SHAPES_GRAPH.into_owned().into()
            }
            // Grouping and projecting drop the variables that they do not name.
            GraphPattern::Group { inner, .. } | GraphPattern::Project { inner, .. } => {
                self.bind(inner);
                *pattern = self.joined(take(pattern));
            }
            _ => {}
        }
        Ok(())
    }

    fn check(&self, pattern: &GraphPattern) -> Result<(), Refusal> {
        match pattern {
            GraphPattern::Minus { .. } | GraphPattern::Values { .. }
                if self.restrictions == Restrictions::None =>
            {
                Ok(())
            }
            GraphPattern::Minus { .. } => Err("MINUS is not allowed".into()),
            GraphPattern::Values { .. } => Err("VALUES is not allowed".into()),
            GraphPattern::Extend { variable, .. }
                if self.variables.contains(&variable.as_str()) =>
            {
                Err(format!("{variable} is pre-bound, so AS cannot assign it"))
            }
            GraphPattern::Project { variables, .. } if self.restrictions == Restrictions::All => {
                let is_dropped = |name: &&str| {
                    self.variables.contains(name)
                        && variables.iter().all(|kept| kept.as_str() != *name)
                };
                let dropped = ["this", "value"].into_iter().find(is_dropped);
                dropped.map_or(Ok(()), |name| Err(format!("a subquery must return ${name}")))
            }
            _ => Ok(()),
        }
    }

    fn expression(&self, expression: &mut Expression) -> Result<(), Refusal> {
        match expression {
            Expression::Exists(pattern) => self.pattern(pattern),
            _ => operands(expression).into_iter().try_for_each(|operand| self.expression(operand)),
        }
    }

    fn with_path(&self, triples: Vec<TriplePattern>) -> Result<GraphPattern, Refusal> {
        let mut patterns = Vec::new();
        let mut paths = Vec::new();
        for triple in triples {
            match self.path {
                _ if !is_variable(&triple.predicate, "PATH") => patterns.push(triple),
                Some(Path::Predicate(iri)) => {
                    patterns.push(TriplePattern { predicate: iri.term().clone().into(), ..triple })
                }
                Some(path) => paths.push(GraphPattern::Path {
                    subject: triple.subject,
                    path: algebra(path),
                    object: triple.object,
                }),
                None => return Err("$PATH needs a property shape".into()),
            }
        }
        Ok(paths.into_iter().fold(GraphPattern::Bgp { patterns }, join))
    }
}

fn is_variable(pattern: &NamedNodePattern, name: &str) -> bool {
    matches!(pattern, NamedNodePattern::Variable(variable) if variable.as_str() == name)
}

fn join(left: GraphPattern, right: GraphPattern) -> GraphPattern {
    GraphPattern::Join { left: Box::new(left), right: Box::new(right) }
}

fn algebra(path: &Path) -> PropertyPathExpression {
    use PropertyPathExpression as P;
    let boxed = |inner| Box::new(algebra(inner));
    match path {
        Path::Predicate(iri) => P::NamedNode(iri.term().clone()),
        Path::Sequence(parts) => balanced(parts, P::Sequence),
        Path::Alternative(parts) => balanced(parts, P::Alternative),
        Path::Inverse(inner) => P::Reverse(boxed(inner)),
        Path::ZeroOrMore(inner) => P::ZeroOrMore(boxed(inner)),
        Path::OneOrMore(inner) => P::OneOrMore(boxed(inner)),
        Path::ZeroOrOne(inner) => P::ZeroOrOne(boxed(inner)),
    }
}

/// A shallow tree, since the evaluator recurses. There is always at least one part.
fn balanced(
    parts: &[Path],
    combine: fn(Box<PropertyPathExpression>, Box<PropertyPathExpression>) -> PropertyPathExpression,
) -> PropertyPathExpression {
    if let [only] = parts {
        return algebra(only);
    }
    let (left, right) = parts.split_at(parts.len() / 2);
    combine(Box::new(balanced(left, combine)), Box::new(balanced(right, combine)))
}
