//! Compiling a condition's SHACL shapes, and refusing those that would always pass.

use std::sync::Arc;

use symbolon_protocol::vocab::{a2a as intents, json};
use symbolon_rdf::oxrdf::NamedNodeRef;
use symbolon_rdf::oxrdf::vocab::rdf;
use symbolon_rdf::{Limits, Reader, Syntax};
use symbolon_shacl::{Compiler, Constraint, Path, Shape, Shapes, Target};

use crate::engine::Route;

pub(super) fn compile(
    text: &str,
    path: &std::path::Path,
    routes: &[Arc<Route>],
) -> Result<Shapes, String> {
    let (limits, bytes) = (Limits::local(), text.as_bytes());
    let document = Reader::data(&limits).read(bytes, Syntax::detect(Some(path), bytes));
    let document =
        document.map_err(|error| format!("it is neither JSON Schema in JSON nor RDF: {error}"))?;
    let shapes = Compiler::new(&limits).compile(&document.graph).map_err(|it| it.to_string())?;
    let mut left_out = shapes.warnings().iter().map(ToString::to_string).chain(document.warnings);
    if let Some(warning) = left_out.next() {
        return Err(format!("it cannot be checked in full: {warning}"));
    }
    let active = shapes.iter().map(|(_, shape)| shape).filter(|shape| !shape.is_deactivated());
    let targeted: Vec<_> = active.filter(|shape| !shape.targets().is_empty()).collect();
    let selects_in =
        |targets: &[Target], route: &Route| targets.iter().any(|it| may_select(it, route));
    if let Some(route) =
        routes.iter().find(|route| !targeted.iter().any(|shape| selects_in(shape.targets(), route)))
    {
        return Err(format!(
            "its shapes target nothing in a request for `{}`, so they would always pass; \
             target the class {}",
            route.name, route.request_type
        ));
    }
    let idle = targeted
        .iter()
        .find(|shape| !routes.iter().any(|route| selects_in(shape.targets(), route)));
    match idle.map(|shape| shape.node().to_string()).filter(|_| !routes.is_empty()) {
        Some(shape) => {
            Err(format!("{shape} targets nothing in a request, so it would always pass"))
        }
        None if routes.is_empty() => Ok(shapes.clone()),
        None => check_paths(&shapes, routes).map(|()| shapes.clone()),
    }
}

/// A request has only the classes and properties that its protocol speaks of. `sh:targetNode`
/// selects its node whether or not the request has it, so it does not count.
fn may_select(target: &Target, route: &Route) -> bool {
    let is_mentioned = |iri: NamedNodeRef<'_>| route.preferred.graph().id(iri).is_some();
    match target {
        Target::Class(class) => {
            let class = class.term().as_ref();
            route.request_type == class
                || route.action.is_some() && class == intents::INTENT
                || is_mentioned(class) && !route.preferred.route_types().any(|it| it == class)
        }
        Target::SubjectsOf(property) | Target::ObjectsOf(property) => {
            is_mentioned(property.term().as_ref())
        }
        _ => false,
    }
}

/// Refuses a path that leads to no value of any request, since such a path meets most constraints.
fn check_paths(shapes: &Shapes, routes: &[Arc<Route>]) -> Result<(), String> {
    let is_mentioned = |iri: NamedNodeRef<'_>| {
        iri == rdf::TYPE || routes.iter().any(|route| route.preferred.graph().id(iri).is_some())
    };
    // A shape that counts its values notices that there are none, or means to forbid them.
    let is_counted = |shape: &Shape| {
        let counts = |it: &_| matches!(it, Constraint::MinCount(1..) | Constraint::MaxCount(0));
        shape.constraints().iter().any(counts)
    };
    for (_, shape) in shapes.iter().filter(|(_, shape)| !is_counted(shape)) {
        if let Some(unknown) = steps(shape).find(|step| !is_mentioned(*step)) {
            return Err(format!(
                "no request has {unknown}, so a path through it would always pass"
            ));
        }
    }
    for (_, shape) in shapes.iter().filter(|(_, shape)| is_for_json_actions(shape, routes)) {
        let properties = shape.constraints().iter().filter_map(|constraint| match constraint {
            Constraint::Property(id) => shapes.get(*id),
            _ => None,
        });
        let mut starts = properties.chain([shape]).filter_map(|it| steps(it).next());
        if let Some(start) = starts.find(|start| start.as_str().starts_with(json::KEYS)) {
            return Err(format!("an action has no {start}; start the path with {}", json::VALUE));
        }
    }
    Ok(())
}

/// The predicates that the shape's path must follow, up to its first choice or repetition.
fn steps(shape: &Shape) -> impl Iterator<Item = NamedNodeRef<'_>> {
    let steps = match shape.path() {
        Some(Path::Sequence(steps)) => steps.as_slice(),
        other => other.map(std::slice::from_ref).unwrap_or_default(),
    };
    steps.iter().map_while(Path::as_predicate)
}

fn is_for_json_actions(shape: &Shape, routes: &[Arc<Route>]) -> bool {
    let from_json = routes.iter().filter(|route| route.preferred.is_from_json_schema());
    shape.targets().iter().any(|target| match target {
        Target::Class(class) => from_json.clone().any(|it| it.request_type == *class.term()),
        _ => false,
    })
}
