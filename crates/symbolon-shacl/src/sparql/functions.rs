//! SHACL functions, which queries and node expressions call.

use foldhash::HashMap;
use symbolon_rdf::oxrdf::{Literal, NamedNode, Term};
use symbolon_rdf::vocab::sh;
use symbolon_rdf::{Budget, Limit, Limits, TermId, TermKind};

use super::{Answer, Parameters, Queries, Query, Role, Scope, Usage};
use crate::compile::Source;
use crate::vocabulary::af;
use crate::{ShapesFault, ValidationError};

/// The functions of a shapes graph. A lenient compiler keeps a fault for whatever calls it.
#[derive(Default)]
pub(crate) struct Functions {
    by_name: HashMap<NamedNode, Result<Function, ShapesFault>>,
    /// For the depth of calls within calls.
    limits: Limits,
}

struct Function {
    /// Each parameter's variable, and whether it is optional, in the order of the arguments.
    parameters: Vec<(String, bool)>,
    /// A query for each choice of the optional parameters, which is a bit for each.
    queries: Vec<Query>,
}

impl Functions {
    /// The nodes that are functions and have a query.
    pub(super) fn nodes(source: &mut Source<'_>) -> Result<Vec<TermId>, ShapesFault> {
        let mut nodes = source.instances(af::SPARQL_FUNCTION)?;
        nodes.retain(|&node| source.graph.kind(node) == TermKind::Iri);
        nodes.retain(|&node| source.has(node, sh::SELECT) || source.has(node, sh::ASK));
        Ok(nodes)
    }

    pub(super) fn read(
        source: &mut Source<'_>,
        nodes: &[TermId],
        queries: &Queries,
    ) -> Result<Self, ShapesFault> {
        let mut by_name = HashMap::default();
        for &node in nodes {
            let function = match Function::read(source, node, queries) {
                Err(fault) => Err(source.defer(fault)?),
                function => function,
            };
            by_name.insert(NamedNode::new_unchecked(source.graph.text(node)), function);
        }
        Ok(Self { by_name, limits: *source.limits })
    }

    pub(super) fn is_empty(&self) -> bool {
        self.by_name.is_empty()
    }

    /// Says what is wrong with a call that has this many arguments.
    pub(crate) fn check_call(&self, name: &NamedNode, arguments: usize) -> Result<(), String> {
        match self.by_name.get(name) {
            None => Err("is no sh:SPARQLFunction of the shapes".to_owned()),
            Some(Ok(Function { parameters, .. }))
                if arguments > parameters.len()
                    || parameters.iter().skip(arguments).any(|(_, is_optional)| !is_optional) =>
            {
                Err(format!("has {} parameters, not {arguments}", parameters.len()))
            }
            Some(_) => Ok(()),
        }
    }
}

impl Function {
    fn read(source: &mut Source<'_>, node: TermId, queries: &Queries) -> Result<Self, ShapesFault> {
        let mut declared = Vec::new();
        for parameter in Parameters::of(source, node)?.0 {
            declared.push((source.order(parameter.declaration)?, parameter));
        }
        // With no `sh:order` at all, the names decide.
        declared.sort_by(|(a_order, a), (b_order, b)| {
            let [a_order, b_order] = [a_order, b_order].map(|order| order.unwrap_or_default());
            a_order.total_cmp(&b_order).then_with(|| a.variable.cmp(&b.variable))
        });
        let parameters =
            Vec::from_iter(declared.into_iter().map(|(_, p)| (p.variable, p.is_optional)));

        let form = if source.has(node, sh::ASK) { sh::ASK } else { sh::SELECT };
        let text = source.exactly_one(node, form)?;
        let usage = Usage { owner: node, text, role: Role::Function, path: None };
        let algebra = usage.parse(source)?;
        let optional = parameters.iter().filter(|(_, is_optional)| *is_optional).count();
        let choices = 2_u64.saturating_pow(optional.try_into().unwrap_or(u32::MAX));
        source.budget.spend(choices.saturating_mul(source.graph.text(text.value).len() as u64))?;
        let query = |mut choice: u64| {
            let mut is_chosen = || {
                let bit = choice & 1;
                choice >>= 1;
                bit == 1
            };
            let bound = parameters.iter().filter(|(_, is_optional)| !is_optional || is_chosen());
            let variables = Vec::from_iter(bound.map(|(name, _)| name.as_str()));
            queries.prepare(source, &usage, algebra.clone(), Vec::new(), &variables)
        };
        let queries = (0..choices).map(query).collect::<Result<_, _>>()?;
        Ok(Self { parameters, queries })
    }
}

impl Scope<'_> {
    /// The function's result. It has none if a mandatory argument is missing, or no row is found.
    pub(crate) fn call(
        &self,
        name: &NamedNode,
        arguments: &[Option<&Term>],
        budget: &mut Budget,
    ) -> Result<Option<Term>, ValidationError> {
        budget.spend(1 + arguments.len() as u64)?;
        self.functions.limits.check(Limit::Nesting, self.depth)?;
        let refused =
            |cause| ValidationError::Query(format!("a query calls {name}, which {cause}").into());
        self.functions.check_call(name, arguments.len()).map_err(refused)?;
        let Some(function) = self.functions.by_name.get(name) else { return Ok(None) };
        let function =
            function.as_ref().map_err(|it| ValidationError::IllFormed(it.clone().into()))?;

        let (mut bindings, mut choice, mut bit) = (Vec::new(), 0, 1);
        for (position, (variable, is_optional)) in function.parameters.iter().enumerate() {
            let argument = arguments.get(position).copied().flatten();
            bindings.extend(argument.map(|term| (variable.as_str(), term.as_ref())));
            match (is_optional, argument) {
                (false, None) => return Ok(None),
                (false, Some(_)) => {}
                (true, _) => (choice, bit) = (choice | argument.map_or(0, |_| bit), bit << 1),
            }
        }
        Ok(match function.queries[choice].run(self, &bindings, budget)? {
            Answer::Boolean(answer) => Some(Literal::from(answer).into()),
            Answer::Rows(rows) => rows.first().and_then(|row| row.get(0).cloned()),
            Answer::Triples(_) => None,
        })
    }
}
