//! Studies how shapes refer to one another: finds cycles, bounds nesting, and chooses each
//! shape's [`Plan`].

use foldhash::HashSet;
use symbolon_rdf::{Limit, TermId};

use super::Source;
use crate::model::Plan;
use crate::{Constraint, Shape, ShapesError, ShapesFault};

pub(super) fn assign(
    shapes: &mut [Shape],
    nodes: &[TermId],
    source: &mut Source<'_>,
) -> Result<(), ShapesFault> {
    let references: Vec<Vec<usize>> = shapes
        .iter()
        .map(|shape| {
            active(shape).iter().flat_map(Constraint::shapes).map(|id| id.index()).collect()
        })
        .collect();
    let groups = Groups::of(&references);
    let mut negating = HashSet::default();
    for (index, shape) in shapes.iter().enumerate() {
        if let Some(parameter) =
            negation_within_group(shape, &groups.group_of, groups.group_of[index])
        {
            negating.insert(groups.group_of[index]);
            let node = nodes[index];
            if source.options.lenient {
                let cause = format!(
                    "refers to itself through {parameter}; a node that is met again is taken to conform"
                );
                source.take_liberty(node, cause);
            } else {
                let error =
                    ShapesError::RecursionThroughNegation { shape: source.name(node), parameter };
                source.refuse(source.locate(error, node, None))?;
            }
        }
    }
    source.limits.check(Limit::Nesting, nesting(shapes, &groups))?;

    let mut referrers = vec![0_usize; shapes.len()];
    let mut follows_a_path = vec![false; shapes.len()];
    for (shape, targets) in shapes.iter().zip(&references) {
        for &target in targets {
            referrers[target] += 1;
            follows_a_path[target] |= shape.path.is_some();
        }
    }
    for (index, shape) in shapes.iter_mut().enumerate() {
        let (group, targets) = (groups.group_of[index], &references[index]);
        let is_shared = referrers[index] > 1 && !targets.is_empty();
        shape.plan = if active(shape).is_empty() {
            Plan::Pass
        } else if negating.contains(&group) {
            Plan::Descend
        } else if targets.iter().any(|&target| groups.group_of[target] == group) {
            Plan::Cycle(group)
        } else if is_shared || (follows_a_path[index] && looks_beyond_its_node(shape)) {
            Plan::Remember
        } else {
            Plan::Direct
        };
    }
    Ok(())
}

fn active(shape: &Shape) -> &[Constraint] {
    if shape.deactivated { &[] } else { &shape.constraints }
}

fn looks_beyond_its_node(shape: &Shape) -> bool {
    use Constraint::{Class, Datatype, HasValue, In, LanguageIn, NodeKind, Range};
    let is_local = |constraint: &Constraint| {
        matches!(
            constraint,
            Class(_) | Datatype(_) | HasValue(_) | In(_) | LanguageIn(_) | NodeKind(_) | Range(..)
        )
    };
    shape.path.is_some() || !shape.constraints.iter().all(is_local)
}

fn negation_within_group(shape: &Shape, group_of: &[usize], group: usize) -> Option<&'static str> {
    let closes_cycle = |constraint: &&Constraint| {
        constraint.references().1.iter().any(|negated| group_of[negated.index()] == group)
    };
    active(shape).iter().find(closes_cycle).map(|constraint| match constraint {
        Constraint::Not(_) => "sh:not",
        Constraint::Xone(_) => "sh:xone",
        #[cfg(feature = "sparql")]
        Constraint::Expression(_) => "sh:expression",
        Constraint::QualifiedMaxCount(..) => "sh:qualifiedMaxCount",
        _ => "sh:qualifiedValueShapesDisjoint",
    })
}

/// The longest chain of references from group to group, which bounds the engine's stack. A node
/// shape and its property shapes are one level.
fn nesting(shapes: &[Shape], groups: &Groups) -> usize {
    let mut depths = vec![0; shapes.len()];
    for &index in &groups.order {
        let (shape, group) = (&shapes[index], groups.group_of[index]);
        for constraint in active(shape) {
            let is_own_property =
                shape.path.is_none() && matches!(constraint, Constraint::Property(_));
            for below in constraint.shapes().map(|id| groups.group_of[id.index()]) {
                if below != group {
                    depths[group] =
                        depths[group].max(depths[below] + usize::from(!is_own_property));
                }
            }
        }
    }
    depths.into_iter().max().unwrap_or(0)
}

/// The strongly connected components of the references, by Tarjan's method without recursion.
struct Groups {
    /// For each shape, the index of one shape that stands for its group.
    group_of: Vec<usize>,
    /// The shapes, each group after those that it refers to.
    order: Vec<usize>,
}

impl Groups {
    const UNKNOWN: usize = usize::MAX;

    fn of(references: &[Vec<usize>]) -> Self {
        let mut groups =
            Self { group_of: vec![Self::UNKNOWN; references.len()], order: Vec::new() };
        // Each open shape's position in `open`, lowered to the earliest that it is known to reach.
        let mut reach = vec![Self::UNKNOWN; references.len()];
        let mut open = Vec::new();
        for root in 0..references.len() {
            let mut trail = Vec::new();
            let mut entering = Some(root).filter(|&root| reach[root] == Self::UNKNOWN);
            loop {
                if let Some(shape) = entering.take() {
                    reach[shape] = open.len();
                    trail.push((shape, open.len(), references[shape].iter().peekable()));
                    open.push(shape);
                }
                let Some((shape, position, targets)) = trail.last_mut() else { break };
                match targets.peek() {
                    Some(&&target) if reach[target] == Self::UNKNOWN => entering = Some(target),
                    Some(&&target) => {
                        if groups.group_of[target] == Self::UNKNOWN {
                            reach[*shape] = reach[*shape].min(reach[target]);
                        }
                        targets.next();
                    }
                    None => {
                        if reach[*shape] == *position {
                            groups.close(*shape, open.drain(*position..));
                        }
                        trail.pop();
                    }
                }
            }
        }
        groups
    }

    fn close(&mut self, group: usize, members: impl Iterator<Item = usize>) {
        for member in members {
            self.group_of[member] = group;
            self.order.push(member);
        }
    }
}
