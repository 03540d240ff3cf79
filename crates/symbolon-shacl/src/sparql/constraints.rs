//! Reads `sh:sparql` constraints, constraint components and their uses.

use symbolon_rdf::oxrdf::{NamedNode, NamedNodeRef};
use symbolon_rdf::vocab::sh;
use symbolon_rdf::{TermId, TermKind};

use super::{Arguments, Parameters, Role, SparqlConstraint, Usage};
use crate::compile::{Setting, ShapeReader, Source};
use crate::{Constraint, Path, ShapesFault, vocabulary};

/// Names that a parameter cannot have.
const RESERVED: [&str; 6] = ["this", "shapesGraph", "currentShape", "path", "PATH", "value"];

pub(super) struct Component {
    node: TermId,
    parameters: Parameters,
    /// What a lenient compiler let pass, for the shapes that use the component.
    fault: Option<ShapesFault>,
}

impl Component {
    /// The constraint components that the shapes graph declares.
    pub(super) fn read_all(source: &mut Source<'_>) -> Result<Vec<Self>, ShapesFault> {
        let mut components = Vec::new();
        for node in source.instances(sh::CONSTRAINT_COMPONENT)? {
            // A copy of SHACL's own vocabulary declares the built-in components.
            if !source.graph.text(node).starts_with(vocabulary::NAMESPACE) {
                match Self::read(source, node) {
                    Ok(component) => components.push(component),
                    Err(fault) => _ = source.defer(fault)?,
                }
            }
        }
        Ok(components)
    }

    fn read(source: &mut Source<'_>, node: TermId) -> Result<Self, ShapesFault> {
        let parameters = Parameters::of(source, node)?;
        if source.graph.kind(node) != TermKind::Iri || parameters.0.iter().all(|p| p.is_optional) {
            let cause = "a constraint component needs an IRI and a mandatory parameter";
            return Err(source.ill_formed(node, cause));
        }
        let reserved = parameters.0.iter().find(|p| RESERVED.contains(&p.variable.as_str()));
        let fault = reserved.map(|parameter| {
            let cause = format!("a parameter cannot be named {:?}", parameter.variable);
            source.defer(source.ill_formed(node, cause))
        });
        Ok(Self { node, fault: fault.transpose()?, parameters })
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

/// One constraint of a shape, before its query is read.
struct Declared {
    executable: TermId,
    form: NamedNodeRef<'static>,
    component: Option<TermId>,
    arguments: Arguments,
}

impl ShapeReader<'_> {
    pub(crate) fn query_constraints(
        &mut self,
        shape: TermId,
        path: Option<&Path>,
        found: &mut Vec<Constraint>,
    ) -> Result<(), ShapesFault> {
        let mut declared = Vec::new();
        for Setting { value: executable, .. } in self.source.all(shape, sh::SPARQL) {
            let is_off =
                self.attempt(found, |reader| reader.source.boolean(executable, sh::DEACTIVATED))?;
            if is_off != Some("true") {
                declared.push(Declared {
                    executable,
                    form: sh::SELECT,
                    component: None,
                    arguments: Vec::new(),
                });
            }
        }
        for position in 0..self.queries.components.len() {
            let uses =
                self.attempt(found, |reader| reader.uses_of(position, shape, path.is_some()))?;
            declared.extend(uses.into_iter().flatten());
        }
        for one in declared {
            let constraint =
                self.attempt(found, |reader| reader.query_constraint(shape, path, one))?;
            found.extend(constraint.map(Box::new).map(Constraint::Sparql));
        }
        Ok(())
    }

    fn uses_of(
        &mut self,
        component: usize,
        shape: TermId,
        on_property: bool,
    ) -> Result<Vec<Declared>, ShapesFault> {
        let (source, component) = (&mut self.source, &self.queries.components[component]);
        let uses = component.parameters.arguments(source, shape)?;
        if uses.is_empty() {
            return Ok(Vec::new());
        }
        component.fault.clone().map_or(Ok(()), Err)?;
        let Some((executable, form)) = component.validator(source, on_property) else {
            let name = source.name(component.node);
            source.skip(shape, format!("uses {name}, which has no SPARQL validator for it"));
            return Ok(Vec::new());
        };
        let component = Some(component.node);
        Ok(uses
            .into_iter()
            .map(|arguments| Declared { executable, form, component, arguments })
            .collect())
    }

    fn query_constraint(
        &mut self,
        shape: TermId,
        path: Option<&Path>,
        Declared { executable, form, component, arguments }: Declared,
    ) -> Result<SparqlConstraint, ShapesFault> {
        let source = &mut self.source;
        let graph = source.graph;
        let text = source.exactly_one(executable, form)?;
        let usage = Usage { owner: shape, text, role: Role::Constraint, path };
        // The most specific messages that are given.
        let holders = match component {
            Some(component) => vec![shape, executable, component],
            None => vec![executable, shape],
        };
        let holder = holders.into_iter().find(|&holder| source.has(holder, sh::MESSAGE));
        Ok(SparqlConstraint {
            component: match component {
                Some(node) => NamedNode::new_unchecked(graph.text(node)),
                None => sh::SPARQL_CONSTRAINT_COMPONENT.into_owned(),
            },
            node: component.is_none().then(|| graph.term(executable).into_owned()),
            is_on_property: path.is_some(),
            query: self.queries.compile(source, &usage, arguments)?,
            messages: holder.map_or(Ok(Vec::new()), |holder| source.messages(holder))?,
        })
    }
}
