//! Reads node expressions.

use symbolon_rdf::oxrdf::{NamedNode, TermRef};
use symbolon_rdf::vocab::sh;
use symbolon_rdf::{Limit, TermId, TermKind};

use super::{Expression, ExpressionConstraint};
use crate::compile::{Setting, ShapeReader};
use crate::vocabulary::af;
use crate::{Constraint, ShapeId, ShapesFault};

/// What reading one expression keeps.
pub(super) struct Nesting {
    /// The shape that a fault is named after.
    owner: TermId,
    enclosing: Vec<TermId>,
    filter_shapes: Vec<ShapeId>,
}

impl Nesting {
    pub(super) fn within(owner: TermId) -> Self {
        Self { owner, enclosing: Vec::new(), filter_shapes: Vec::new() }
    }
}

impl ShapeReader<'_> {
    pub(crate) fn expression_constraints(
        &mut self,
        shape: TermId,
        found: &mut Vec<Constraint>,
    ) -> Result<(), ShapesFault> {
        if !self.source.options.advanced {
            return Ok(());
        }
        for setting in self.source.all(shape, af::EXPRESSION) {
            let constraint = self.attempt(found, |reader| {
                let mut nesting = Nesting::within(shape);
                Ok(ExpressionConstraint {
                    node: reader.source.term(setting)?.into_owned(),
                    expression: reader.expression(setting, &mut nesting)?,
                    filter_shapes: nesting.filter_shapes,
                    messages: reader.source.messages(setting.value)?,
                })
            })?;
            found.extend(constraint.map(Box::new).map(Constraint::Expression));
        }
        Ok(())
    }

    pub(super) fn expression(
        &mut self,
        setting: Setting,
        nesting: &mut Nesting,
    ) -> Result<Expression, ShapesFault> {
        match self.source.term(setting)? {
            TermRef::NamedNode(af::THIS) => return Ok(Expression::This),
            TermRef::BlankNode(_) => {}
            constant => return Ok(Expression::Constant(constant.into_owned())),
        }
        if nesting.enclosing.contains(&setting.value) {
            return Err(self.source.ill_formed_at(
                nesting.owner,
                setting,
                "a node expression is cyclic",
            ));
        }
        nesting.enclosing.push(setting.value);
        self.source.limits.check(Limit::Nesting, nesting.enclosing.len())?;
        let expression = self.operation(setting, nesting);
        nesting.enclosing.pop();
        expression
    }

    fn operation(
        &mut self,
        setting: Setting,
        nesting: &mut Nesting,
    ) -> Result<Expression, ShapesFault> {
        let node = setting.value;
        let operators = [sh::PATH, af::FILTER_SHAPE, af::UNION, af::INTERSECTION];
        let mut operands = operators.into_iter().flat_map(|p| self.source.all(node, p));
        let operand = match (operands.next(), operands.next()) {
            (Some(only), None) => only,
            (None, _) => return self.call(setting, nesting),
            _ => {
                let cause = "a node expression has more than one operator";
                return Err(self.source.ill_formed_at(nesting.owner, setting, cause));
            }
        };
        Ok(match operand.parameter {
            af::UNION => Expression::Union(self.expressions(operand, nesting)?),
            af::INTERSECTION => Expression::Intersection(self.expressions(operand, nesting)?),
            af::FILTER_SHAPE => {
                let (shape, nodes) =
                    (self.shape_id(operand)?, self.source.exactly_one(node, af::NODES)?);
                nesting.filter_shapes.push(shape);
                Expression::Filter { shape, nodes: self.expression(nodes, nesting)?.into() }
            }
            _ => {
                let from = self.source.at_most_one(node, af::NODES)?;
                let from =
                    from.map_or(Ok(Expression::This), |from| self.expression(from, nesting))?;
                Expression::Path { path: self.path(operand)?, from: from.into() }
            }
        })
    }

    fn expressions(
        &mut self,
        list: Setting,
        nesting: &mut Nesting,
    ) -> Result<Vec<Expression>, ShapesFault> {
        self.source.list(list)?.into_iter().map(|member| self.expression(member, nesting)).collect()
    }

    /// A call is a node's one property whose value is a list.
    fn call(&mut self, setting: Setting, nesting: &mut Nesting) -> Result<Expression, ShapesFault> {
        let (source, owner) = (&self.source, nesting.owner);
        let graph = source.graph;
        let mut calls = graph.outgoing(setting.value).iter().filter(|triple| {
            graph.kind(triple.object) != TermKind::Literal && source.is_list(triple.object)
        });
        let (Some(&call), None) = (calls.next(), calls.next()) else {
            let cause = "a node expression needs sh:path, sh:filterShape, sh:union, \
                         sh:intersection, or one function with a list of arguments";
            return Err(source.ill_formed_at(owner, setting, cause));
        };
        let function = NamedNode::new_unchecked(graph.text(call.predicate));
        let arguments = self.expressions(Setting { value: call.object, ..setting }, nesting)?;
        match self.queries.functions.check_call(&function, arguments.len()) {
            Ok(()) => Ok(Expression::Call { function, arguments }),
            Err(cause) => {
                let cause = format!("it calls {}, which {cause}", self.source.show(&function));
                Err(self.source.ill_formed_at(owner, setting, cause))
            }
        }
    }
}
