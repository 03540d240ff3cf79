//! Finds where lifted JSON fails its shapes. The verdict is SHACL's; this only follows it down.

use symbolon_rdf::oxrdf::{NamedNodeRef, TermRef};
use symbolon_rdf::vocab::{rdf, xsd};
use symbolon_rdf::{Budget, Graph, Limit, Limits, TermId};
use symbolon_shacl::{Constraint, Path, Shape, ShapeId, Shapes, Validation};

use super::layout::key_of;
use super::violation::{Violation, demand, pointer_step};
use crate::GateError;
use crate::analysis::meets;
use crate::vocab::json;

const MOST_VIOLATIONS: usize = 10;
const MOST_ALTERNATIVES: usize = 3;
/// Shapes may lead to one another without going further into the value.
const DEEPEST: usize = 400;
const VISIT_STEPS: u64 = 50;

pub(super) const OF_TYPE: &str = "must be of type ";
pub(super) const EXCLUDED: &str = "has a form that the schema excludes";
pub(super) const SEVERAL: &str = "fits more than one of the alternatives in oneOf";

/// Why a value does not conform to a shape.
pub(super) fn explain(
    (graph, value): (&Graph, TermId),
    (shapes, shape): (&Shapes, ShapeId),
    validation: &mut Validation<'_>,
    limits: &Limits,
) -> Vec<Violation> {
    let budget = limits.budget(Limit::ValidationSteps, graph.len());
    let mut explainer = Explainer { graph, shapes, validation, budget, depth: 0 };
    let place = Place { node: value, pointer: String::new(), index: 0 };
    let mut found = explainer.shape(&place, shape).unwrap_or_default();
    found.dedup();
    if found.is_empty() {
        found.push(Violation::new("", "does not fit the schema"));
    }
    found
}

/// A node, and where it is in the JSON.
#[derive(Clone)]
struct Place {
    node: TermId,
    pointer: String,
    /// How far along its array the node is, if it is a cell.
    index: usize,
}

impl Place {
    fn fault(&self, message: impl Into<String>) -> Vec<Violation> {
        vec![Violation::new(&self.pointer, message)]
    }
}

type Found = Result<Vec<Violation>, GateError>;

struct Explainer<'a, 'v> {
    graph: &'a Graph,
    shapes: &'a Shapes,
    validation: &'a mut Validation<'v>,
    budget: Budget,
    depth: usize,
}

impl Explainer<'_, '_> {
    fn shape(&mut self, place: &Place, id: ShapeId) -> Found {
        self.budget.spend(VISIT_STEPS)?;
        let shape = match self.shapes.get(id) {
            Some(shape) if !self.validation.conforms(place.node, id)? => shape,
            _ => return Ok(Vec::new()),
        };
        if let Some(message) = shape.messages().first() {
            return Ok(place.fault(message.value()));
        }
        if self.depth >= DEEPEST {
            return Ok(place.fault("does not fit the schema"));
        }
        self.depth += 1;
        let found = match shape.path() {
            None => self.constraints(place, shape)?,
            Some(path) => self.property(place, shape, path)?,
        };
        self.depth -= 1;
        Ok(found)
    }

    fn property(&mut self, place: &Place, shape: &Shape, path: &Path) -> Found {
        let values = self.follow(vec![place.clone()], path)?;
        if values.is_empty()
            && let Some(key) = path.as_predicate().and_then(|link| key_of(link.as_str()))
        {
            return Ok(vec![Violation::new(
                place.pointer.clone() + &pointer_step(&key),
                "is required",
            )]);
        }
        let mut found = Vec::new();
        for value in &values {
            let mut own = self.constraints(value, shape)?;
            if path.as_predicate() == Some(json::HAS_KEY) {
                own.iter_mut().for_each(|it| it.message.insert_str(0, "has a key that "));
            }
            found.append(&mut own);
            if found.len() >= MOST_VIOLATIONS {
                break;
            }
        }
        Ok(if found.is_empty() { place.fault(EXCLUDED) } else { found })
    }

    fn constraints(&mut self, place: &Place, shape: &Shape) -> Found {
        let mut found = Vec::new();
        for constraint in shape.constraints() {
            found.extend(self.constraint(place, constraint)?);
        }
        // What else fails for a value of the wrong type is beside the point.
        if let Some(wrong) = found.iter().find(|it| is_of_type(it, place)) {
            return Ok(vec![wrong.clone()]);
        }
        found.sort_by(|a, b| (a.pointer.len(), &a.pointer).cmp(&(b.pointer.len(), &b.pointer)));
        found.truncate(MOST_VIOLATIONS);
        Ok(found)
    }

    fn constraint(&mut self, place: &Place, constraint: &Constraint) -> Found {
        let (graph, term) = (self.graph, self.graph.term(place.node));
        let of_type = |name: &str| place.fault(format!("{OF_TYPE}{name}"));
        Ok(match constraint {
            Constraint::Node(inner) | Constraint::Property(inner) => self.shape(place, *inner)?,
            Constraint::Or(members) => self.alternatives(place, members, false)?,
            Constraint::Xone(members) => self.alternatives(place, members, true)?,
            Constraint::Not(inner) if self.validation.conforms(place.node, *inner)? => {
                place.fault(EXCLUDED)
            }
            Constraint::Class(class) if !graph.has(term, rdf::TYPE, class.as_ref()) => {
                of_type("object")
            }
            Constraint::Closed(allowed) => {
                let others = graph.outgoing(place.node).iter().filter_map(|&triple| {
                    let predicate = graph.triple(triple).predicate;
                    (!allowed.contains(predicate))
                        .then(|| self.step(place, predicate, triple.object))
                });
                others.take(MOST_VIOLATIONS).flat_map(|it| it.fault("is not allowed")).collect()
            }
            _ if meets(&term.into_owned(), constraint, &mut self.budget)? => Vec::new(),
            Constraint::Datatype(of) if *of == xsd::BOOLEAN => of_type("boolean"),
            Constraint::Datatype(_) => of_type("string"),
            Constraint::HasValue(value) if value.as_ref() == json::NULL.into() => of_type("null"),
            _ => demand(constraint).map(|it| place.fault(it)).unwrap_or_default(),
        })
    }

    /// Of alternatives that all fail, it tells of those that the value was likely meant for.
    fn alternatives(&mut self, place: &Place, members: &[ShapeId], only_one: bool) -> Found {
        let mut fitting = 0;
        for &member in members {
            fitting += usize::from(self.validation.conforms(place.node, member)?);
        }
        if fitting > 0 {
            return Ok(if only_one && fitting > 1 { place.fault(SEVERAL) } else { Vec::new() });
        }
        let mut failures = Vec::new();
        for &member in members {
            failures.push(self.shape(place, member)?);
        }
        let nearest = failures.iter().map(|found| distance(found, place)).min();
        failures.retain(|found| Some(distance(found, place)) == nearest);
        failures.sort_by_key(Vec::len);
        let mut firsts: Vec<_> = failures.iter().filter_map(|found| found.first()).collect();
        firsts.dedup();
        let types: Option<Vec<_>> = (firsts.iter())
            .map(|it| it.message.strip_prefix(OF_TYPE).filter(|_| it.pointer == place.pointer))
            .collect();
        Ok(match (&firsts[..], types) {
            ([], _) => place.fault("is not allowed"),
            ([_], _) => failures.swap_remove(0),
            (_, Some(types)) => place.fault(format!("{OF_TYPE}{}", types.join(" or "))),
            _ => {
                let causes = firsts
                    .iter()
                    .take(MOST_ALTERNATIVES)
                    .map(|it| format!("{:.300}", it.to_string()));
                place.fault(format!(
                    "fits no alternative ({})",
                    Vec::from_iter(causes).join(", or ")
                ))
            }
        })
    }

    fn follow(&mut self, mut places: Vec<Place>, path: &Path) -> Result<Vec<Place>, GateError> {
        self.budget.spend(1 + places.len() as u64)?;
        let mut reached = Vec::new();
        match path {
            Path::Predicate(link) => {
                let (graph, link) = (self.graph, link.as_ref());
                for place in &places {
                    let values =
                        graph.id(link).into_iter().flat_map(|it| graph.objects(place.node, it));
                    reached.extend(values.map(|value| self.step(place, link, value)));
                }
            }
            Path::Sequence(steps) => {
                reached =
                    steps.iter().try_fold(places, |places, step| self.follow(places, step))?;
            }
            Path::Alternative(options) => {
                for option in options {
                    reached.extend(self.follow(places.clone(), option)?);
                }
            }
            // Lifted JSON is a tree, so this ends.
            Path::ZeroOrMore(step) if step.as_predicate().is_some() => {
                while !places.is_empty() {
                    reached.extend_from_slice(&places);
                    places = self.follow(places, step)?;
                }
            }
            _ => {}
        }
        self.budget.spend(reached.iter().map(|it| it.pointer.len() as u64 / 32).sum())?;
        Ok(reached)
    }

    fn step(&self, from: &Place, link: NamedNodeRef<'_>, node: TermId) -> Place {
        let text = |term: TermRef<'_>| self.graph.id(term).map(|id| self.graph.text(id).to_owned());
        let key = match link {
            rdf::FIRST => Some(from.index.to_string()),
            json::HAS_KEY => text(self.graph.term(node)),
            json::MEMBER => self.graph.objects_of(self.graph.term(node), json::KEY).find_map(text),
            _ => key_of(link.as_str()),
        };
        let pointer = from.pointer.clone() + &key.as_deref().map(pointer_step).unwrap_or_default();
        Place { node, pointer, index: if link == rdf::REST { from.index + 1 } else { 0 } }
    }
}

fn is_of_type(violation: &Violation, place: &Place) -> bool {
    violation.pointer == place.pointer && violation.message.starts_with(OF_TYPE)
}

/// How far the value is from an alternative that it fails in these ways.
fn distance(found: &[Violation], place: &Place) -> u8 {
    let is_other_tag = |it: &Violation| {
        let rest = it.pointer.get(place.pointer.len()..).unwrap_or_default();
        rest.rfind('/') == Some(0) && it.message.starts_with("must be \"")
    };
    match found {
        [] => 4,
        _ if found.iter().any(|it| it.message == EXCLUDED) => 3,
        _ if found.iter().any(|it| is_of_type(it, place)) => 2,
        _ if found.iter().any(is_other_tag) => 1,
        _ => 0,
    }
}
