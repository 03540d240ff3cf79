//! Makes the queries of a shapes graph ready to run.

use std::cell::OnceCell;
use std::sync::Arc;

use foldhash::HashSet;
use spargebra::Query as Algebra;
use spargebra::algebra::{Expression, Function, GraphPattern};
use symbolon_rdf::oxrdf::NamedNode;
use symbolon_rdf::vocab::{sh, xsd};
use symbolon_rdf::{Graph, TermId, sparql};

use super::constraints::Component;
use super::dataset::SHAPES_GRAPH;
use super::{Arguments, Functions, Query, Role, Usage};
use crate::ShapesFault;
use crate::compile::Source;

/// What the queries of one shapes graph share.
pub(crate) struct Queries {
    pub(super) components: Vec<Component>,
    pub(crate) functions: Arc<Functions>,
    /// The IRIs of the functions that have a query, whether or not they may run.
    declared_functions: HashSet<NamedNode>,
    shapes_graph: OnceCell<Arc<Graph>>,
}

impl Queries {
    pub(crate) fn read(source: &mut Source<'_>) -> Result<Self, ShapesFault> {
        let nodes = Functions::nodes(source)?;
        let name = |&node: &TermId| NamedNode::new_unchecked(source.graph.text(node));
        let mut queries = Self {
            declared_functions: nodes.iter().map(name).collect(),
            components: Component::read_all(source)?,
            functions: Arc::default(),
            shapes_graph: OnceCell::new(),
        };
        if source.options.advanced {
            queries.functions = Arc::new(Functions::read(source, &nodes, &queries)?);
        }
        Ok(queries)
    }

    pub(crate) fn compile(
        &self,
        source: &mut Source<'_>,
        usage: &Usage<'_>,
        arguments: Arguments,
    ) -> Result<Query, ShapesFault> {
        let algebra = usage.parse(source)?;
        self.prepare(source, usage, algebra, arguments, &[])
    }

    /// `variables` are pre-bound too, with values that come with each run.
    pub(super) fn prepare(
        &self,
        source: &mut Source<'_>,
        usage: &Usage<'_>,
        mut algebra: Algebra,
        mut arguments: Arguments,
        variables: &[&str],
    ) -> Result<Query, ShapesFault> {
        let graph = source.graph;
        let text = graph.text(usage.text.value);
        let optional = [
            ("shapesGraph", SHAPES_GRAPH.into()),
            ("currentShape", graph.term(usage.owner).into_owned()),
        ];
        let mentioned = optional.into_iter().filter(|(name, _)| text.contains(name));
        arguments.extend(mentioned.map(|(name, value)| (name.to_owned(), value)));

        let mut variables = variables.to_vec();
        variables.extend(matches!(usage.role, Role::Constraint | Role::Rule).then_some("this"));
        let is_validator = usage.role == Role::Constraint && usage.text.parameter == sh::ASK;
        variables.extend(is_validator.then_some("value"));
        variables.extend(arguments.iter().map(|(name, _)| name.as_str()));
        let calls = self.calls(source, usage.owner, &mut algebra);
        let patterns = usage.patterns(source, &mut algebra)?;
        usage.pre_bind(source, &mut algebra, &variables)?;

        let reads_shapes =
            sparql::algebra::any(&mut algebra, |part| matches!(part, GraphPattern::Graph { .. }));
        Ok(Query {
            owner: source.name(usage.owner),
            plan: sparql::Plan::new(algebra),
            arguments,
            calls,
            patterns,
            shapes_graph: reads_shapes
                .then(|| self.shapes_graph.get_or_init(|| graph.clone().into()).clone()),
        })
    }

    /// The SHACL functions that the query calls. Any other unknown function stops the query when it
    /// runs, or for a lenient compiler is an error of its expression, as in RDFLib.
    fn calls(
        &self,
        source: &mut Source<'_>,
        owner: TermId,
        algebra: &mut Algebra,
    ) -> Vec<NamedNode> {
        let (mut calls, mut unknown) = (Vec::new(), Vec::new());
        let options = source.options;
        sparql::algebra::for_each_expression(algebra, |expression| {
            let Expression::FunctionCall(Function::Custom(name), _) = expression else { return };
            if options.advanced && self.declared_functions.contains(name) {
                calls.push(name.clone());
            } else if !name.as_str().starts_with(xsd::NAMESPACE) {
                unknown.push(name.clone());
                if options.lenient {
                    *expression = Expression::Coalesce(Vec::new());
                }
            }
        });
        for names in [&mut calls, &mut unknown] {
            names.sort_unstable();
            names.dedup();
        }
        for name in unknown {
            let why = if self.declared_functions.contains(&name) {
                "needs --advanced"
            } else {
                "is not defined"
            };
            source
                .skip(owner, format!("has a query that calls {}, which {why}", source.show(&name)));
        }
        calls
    }
}
