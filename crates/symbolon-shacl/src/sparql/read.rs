//! Reads queries, their prefixes and constraint components from the shapes graph.

use std::cell::OnceCell;
use std::sync::Arc;

use foldhash::HashSet;
use spargebra::Query;
use spargebra::algebra::GraphPattern;
use symbolon_rdf::oxrdf::{Literal, NamedNodeRef, Term};
use symbolon_rdf::sparql::{self, QueryError};
use symbolon_rdf::vocab::{owl, sh, xsd};
use symbolon_rdf::{Graph, Prefixes, TermId, TermKind};

use super::SparqlConstraint;
use super::dataset::SHAPES_GRAPH;
use super::prebinding::PreBinding;
use crate::compile::{Setting, Source};
use crate::{Constraint, Path, ShapesError, vocabulary};

/// Steps to parse one byte of a query.
const PARSE_STEPS: u64 = 4;
/// Names that a parameter cannot have.
const RESERVED: [&str; 6] = ["this", "shapesGraph", "currentShape", "path", "PATH", "value"];

/// The constraint components that the shapes graph declares.
pub(crate) struct Queries {
    components: Vec<Component>,
    shapes_graph: OnceCell<Arc<Graph>>,
}

struct Component {
    node: TermId,
    parameters: Vec<Parameter>,
}

struct Parameter {
    predicate: TermId,
    variable: String,
    is_optional: bool,
}

/// A query as one shape uses it.
struct Usage<'a> {
    shape: TermId,
    path: Option<&'a Path>,
    /// The node with the query's text, and the property that holds it.
    executable: TermId,
    form: NamedNodeRef<'static>,
    component: Option<TermId>,
    parameters: Vec<(String, Term)>,
}

impl Queries {
    pub(crate) fn read(source: &mut Source<'_>) -> Result<Self, ShapesError> {
        let mut components = Vec::new();
        for node in source.instances(sh::CONSTRAINT_COMPONENT)? {
            // A copy of SHACL's own vocabulary declares the built-in components.
            if !source.graph.text(node).starts_with(vocabulary::NAMESPACE) {
                components.push(Component::read(source, node)?);
            }
        }
        Ok(Self { components, shapes_graph: OnceCell::new() })
    }

    pub(crate) fn constraints(
        &self,
        source: &mut Source<'_>,
        shape: TermId,
        path: Option<&Path>,
    ) -> Result<Vec<Constraint>, ShapesError> {
        let mut usages = Vec::new();
        for Setting { value: executable, .. } in source.all(shape, sh::SPARQL) {
            if source.boolean(executable, sh::DEACTIVATED)? != "true" {
                usages.push(Usage {
                    shape,
                    path,
                    executable,
                    form: sh::SELECT,
                    component: None,
                    parameters: Vec::new(),
                });
            }
        }
        for component in &self.components {
            for parameters in component.arguments(source, shape)? {
                let Some((executable, form)) = component.validator(source, path.is_some()) else {
                    let cause = format!(
                        "uses {}, which has no SPARQL validator for it",
                        source.name(component.node)
                    );
                    source.warn(shape, cause);
                    break;
                };
                usages.push(Usage {
                    shape,
                    path,
                    executable,
                    form,
                    component: Some(component.node),
                    parameters,
                });
            }
        }
        usages
            .into_iter()
            .map(|usage| Ok(Constraint::Sparql(Box::new(self.compile(source, usage)?))))
            .collect()
    }

    fn compile(
        &self,
        source: &mut Source<'_>,
        mut usage: Usage<'_>,
    ) -> Result<SparqlConstraint, ShapesError> {
        let graph = source.graph;
        let (mut query, text) = usage.parse(source)?;
        let optional = [
            ("shapesGraph", SHAPES_GRAPH.into()),
            ("currentShape", graph.term(usage.shape).into_owned()),
        ];
        let mentioned = optional.into_iter().filter(|(name, _)| text.contains(name));
        usage.parameters.extend(mentioned.map(|(name, value)| (name.to_owned(), value)));

        let mut variables = vec!["this"];
        variables.extend((usage.form == sh::ASK).then_some("value"));
        variables.extend(usage.parameters.iter().map(|(name, _)| name.as_str()));
        let rewritten = PreBinding { variables: &variables, path: usage.path }.rewrite(&mut query);
        rewritten
            .map_err(|cause| source.ill_formed(usage.shape, format!("in its query, {cause}")))?;

        let reads_shapes =
            sparql::algebra::any(&mut query, |part| matches!(part, GraphPattern::Graph { .. }));
        let component = usage.component.map(|node| NamedNodeRef::new_unchecked(graph.text(node)));
        Ok(SparqlConstraint {
            component: component.unwrap_or(sh::SPARQL_CONSTRAINT_COMPONENT).into_owned(),
            node: component.is_none().then(|| graph.term(usage.executable).into_owned()),
            shape: source.name(usage.shape),
            is_on_property: usage.path.is_some(),
            plan: sparql::Plan::new(query),
            messages: usage.messages(source)?,
            parameters: usage.parameters,
            shapes_graph: reads_shapes
                .then(|| self.shapes_graph.get_or_init(|| graph.clone().into()).clone()),
        })
    }
}

impl Component {
    fn read(source: &mut Source<'_>, node: TermId) -> Result<Self, ShapesError> {
        let mut parameters: Vec<Parameter> = Vec::new();
        for Setting { value: declaration, .. } in source.all(node, sh::PARAMETER) {
            let path = source.exactly_one(declaration, sh::PATH)?;
            let variable = local_name(source.iri(path)?.as_str());
            source.budget.spend(parameters.len() as u64)?;
            if variable.is_empty()
                || RESERVED.contains(&variable)
                || parameters.iter().any(|p| p.variable == variable)
            {
                return Err(
                    source.ill_formed(node, format!("a parameter cannot be named {variable:?}"))
                );
            }
            let is_optional = source.boolean(declaration, sh::OPTIONAL)? == "true";
            parameters.push(Parameter {
                predicate: path.value,
                variable: variable.to_owned(),
                is_optional,
            });
        }
        if source.graph.kind(node) != TermKind::Iri || parameters.iter().all(|p| p.is_optional) {
            return Err(source.ill_formed(
                node,
                "a constraint component needs an IRI and a mandatory parameter",
            ));
        }
        Ok(Self { node, parameters })
    }

    /// The parameters' values for each constraint of this kind that the shape declares.
    fn arguments(
        &self,
        source: &mut Source<'_>,
        shape: TermId,
    ) -> Result<Vec<Vec<(String, Term)>>, ShapesError> {
        source.budget.spend(self.parameters.len() as u64)?;
        let graph = source.graph;
        let count = |parameter: &Parameter| graph.objects(shape, parameter.predicate).len();
        if self.parameters.iter().any(|parameter| !parameter.is_optional && count(parameter) == 0) {
            return Ok(Vec::new());
        }
        let arguments = self.parameters.iter().flat_map(|parameter| {
            let values = graph.objects(shape, parameter.predicate);
            values.map(|value| (parameter.variable.clone(), graph.term(value).into_owned()))
        });
        match self.parameters.iter().find(|parameter| count(parameter) > 1) {
            None => Ok(vec![arguments.collect()]),
            Some(_) if self.parameters.len() == 1 => {
                Ok(arguments.map(|argument| vec![argument]).collect())
            }
            Some(repeated) => Err(source.ill_formed(
                shape,
                format!("it has more than one {}", source.name(repeated.predicate)),
            )),
        }
    }

    fn validator(
        &self,
        source: &Source<'_>,
        on_property: bool,
    ) -> Option<(TermId, NamedNodeRef<'static>)> {
        let specific = if on_property { sh::PROPERTY_VALIDATOR } else { sh::NODE_VALIDATOR };
        let candidates =
            source.all(self.node, specific).chain(source.all(self.node, sh::VALIDATOR));
        let mut forms =
            candidates.flat_map(|setting| [(setting.value, sh::SELECT), (setting.value, sh::ASK)]);
        forms.find(|&(validator, form)| source.has(validator, form))
    }
}

impl Usage<'_> {
    fn parse<'g>(&self, source: &mut Source<'g>) -> Result<(Query, &'g str), ShapesError> {
        let text = source.text(source.exactly_one(self.executable, self.form)?, xsd::STRING)?;
        source.budget.spend(PARSE_STEPS * text.len() as u64)?;
        let prefixes = self.prefixes(source)?;
        match (sparql::parse(text, &prefixes, None, source.limits), self.form) {
            (Ok(query @ Query::Select { .. }), sh::SELECT)
            | (Ok(query @ Query::Ask { .. }), sh::ASK) => Ok((query, text)),
            (Ok(_), form) => Err(source.ill_formed(
                self.shape,
                format!("{} holds a query of another form", source.show(form)),
            )),
            (Err(QueryError::Limit(limit)), _) => Err(limit.into()),
            (Err(error), _) => Err(source.ill_formed(self.shape, error.to_string())),
        }
    }

    /// Those declared at `sh:prefixes/owl:imports*/sh:declare`.
    fn prefixes(&self, source: &mut Source<'_>) -> Result<Prefixes, ShapesError> {
        let mut prefixes = Prefixes::new();
        let mut seen = HashSet::default();
        let mut pending: Vec<_> = source.all(self.executable, sh::PREFIXES).collect();
        while let Some(Setting { value: holder, .. }) = pending.pop() {
            source.budget.spend(1)?;
            if !seen.insert(holder) {
                continue;
            }
            pending.extend(source.all(holder, owl::IMPORTS));
            for Setting { value: declaration, .. } in source.all(holder, sh::DECLARE) {
                let prefix =
                    source.text(source.exactly_one(declaration, sh::PREFIX)?, xsd::STRING)?;
                let namespace = source.exactly_one(declaration, sh::NAMESPACE_PROPERTY)?;
                let namespace = source.literal(namespace)?;
                if prefixes.get(prefix).is_some_and(|earlier| earlier != namespace.value()) {
                    return Err(source.ill_formed(
                        self.shape,
                        format!("its query has two namespaces for {prefix}:"),
                    ));
                }
                prefixes.insert(prefix, namespace.value());
            }
        }
        Ok(prefixes)
    }

    /// The most specific messages that are given.
    fn messages(&self, source: &mut Source<'_>) -> Result<Vec<Literal>, ShapesError> {
        let holders = match self.component {
            Some(component) => vec![self.shape, self.executable, component],
            None => vec![self.executable, self.shape],
        };
        let holder = holders.into_iter().find(|&holder| source.has(holder, sh::MESSAGE));
        holder.map_or(Ok(Vec::new()), |holder| source.messages(holder))
    }
}

/// The longest name at the end of an IRI.
fn local_name(iri: &str) -> &str {
    let is_name_part = |c: char| c.is_alphanumeric() || matches!(c, '_' | '-' | '.');
    let tail = iri.rsplit(|c| !is_name_part(c)).next().unwrap_or_default();
    tail.trim_start_matches(|c: char| !c.is_alphabetic() && c != '_')
}
