//! Comparing two gates, target by target.

use symbolon_rdf::oxrdf::{BlankNode, NamedNodeRef, Term};
use symbolon_rdf::vocab::rdf;
use symbolon_shacl::Target;

use super::nested::Nested;
use crate::analysis::Bounded;
use crate::analysis::gap::{Gap, Need, UNNAMED};
use crate::analysis::generate::Node;
use crate::analysis::model::Model;
use crate::analysis::proof::Proof;
use crate::analysis::rules::Place;
use crate::analysis::targets::Selection;
use crate::gate::Rooting;

/// Everything that the second gate asks, and the first was not shown to ensure.
pub(super) fn gaps<'s>(from: &Model<'s>, to: &Model<'s>) -> Bounded<Vec<Gap<'s>>> {
    let mut gaps = at_root(from, to)?;
    if from.gate.rooting != Rooting::Selected || to.gate.rooting != Rooting::Selected {
        gaps.extend(below_root(from, to)?);
    }
    Ok(gaps)
}

fn places(from: &Model<'_>, root: &Selection<'_>) -> impl Iterator<Item = Place> + use<> {
    let may_be_intent = from.gate.takes_intents && root.place == Place::Free;
    [root.place].into_iter().chain(may_be_intent.then_some(Place::Intent))
}

/// With the same targets, both gates select the same root; the rest is about its shapes.
fn at_root<'s>(from: &Model<'s>, to: &Model<'s>) -> Bounded<Vec<Gap<'s>>> {
    let are_selected = [from, to].iter().all(|model| model.gate.rooting == Rooting::Selected);
    let added: Vec<_> =
        to.targets.iter().filter(|target| are_selected && !from.targets.has(target)).collect();
    let mut gaps = Vec::new();
    for root in from.roots() {
        let is_kept = to.targets.has(root.target) && to.gate.selects_root(root.target);
        for place in places(from, &root) {
            let whole = |need, graft| of_every_case(from, &root, place, &need, graft);
            gaps.extend(if !is_kept {
                whole(Need::Target(from.name_root(root.target)), None)?
            } else if place == Place::Intent && !to.gate.takes_intents {
                whole(Need::Room, None)?
            } else {
                let wanted = to.selection(root.target).demand;
                Proof::new(from, to).demand(&root.demand, &wanted, place)?
            });
            for target in added.iter().filter(|target| may_select(from, place, target)) {
                gaps.extend(whole(no_second_node(to, target), selected_by(target))?);
            }
        }
    }
    Ok(gaps)
}

/// The gaps at any node that a target selects, where a gate lets there be several.
fn below_root<'s>(from: &Model<'s>, to: &Model<'s>) -> Bounded<Vec<Gap<'s>>> {
    let is_free =
        from.gate.rooting == Rooting::Rootless || from.roots().any(|r| r.place == Place::Free);
    let in_graphs = is_free.then_some(Place::Free);
    let in_intents = from.gate.takes_intents.then_some(Place::Beyond);
    let (mut nested, mut gaps) = (Nested::new(from, to), Vec::new());
    for place in in_graphs.into_iter().chain(in_intents) {
        // In an intent, a shape that is taken away no longer makes room for its triples.
        let removed = from.targets.iter().filter(|t| place != Place::Free && !to.targets.has(t));
        for target in to.targets.iter().chain(removed) {
            let [was_root, is_root] = [from, to]
                .map(|model| model.targets.has(target) && model.gate.selects_root(target));
            if is_root && to.gate.rooting == Rooting::Selected {
                gaps.extend(nested.presence(target, place, &no_second_node(to, target), false)?);
                continue;
            }
            if is_root && !was_root {
                let need = format!("that no node of {} leads to the root", to.name_root(target));
                gaps.extend(nested.presence(target, place, &Need::Constraint(need), true)?);
            }
            // The proof for the root holds for any other node of its class.
            let is_proved = was_root && is_root && from.selection(target).place == Place::Free;
            if !(is_proved && place == Place::Free) {
                gaps.extend(nested.gaps(target, place));
            }
        }
    }
    Ok(gaps)
}

fn no_second_node(to: &Model<'_>, target: &Target) -> Need {
    Need::Constraint(format!("that {} selects no second node", to.name_target(target)))
}

/// A gap that any message with this root could fall into.
fn of_every_case<'s>(
    from: &Model<'s>,
    root: &Selection<'s>,
    place: Place,
    need: &Need,
    graft: Option<Node>,
) -> Bounded<Vec<Gap<'s>>> {
    let mut gaps = Vec::new();
    for mut case in from.possible_cases(&root.demand, place)? {
        if graft.is_some() {
            case.slot(UNNAMED);
        }
        gaps.push(Gap { graft: graft.clone(), ..Gap::new(need.clone(), &case, place) });
    }
    Ok(gaps)
}

/// False where an intent has no room for the triple by which the target would select.
fn may_select(from: &Model<'_>, place: Place, target: &Target) -> bool {
    match target {
        Target::SubjectsOf(link) | Target::ObjectsOf(link) if place == Place::Intent => {
            from.rules.may_hold(link.as_ref())
        }
        _ => true,
    }
}

/// A node that brings a focus node of the target into a message.
fn selected_by(target: &Target) -> Option<Node> {
    let other = || Term::from(BlankNode::new_unchecked("other"));
    let (predicate, value): (NamedNodeRef<'_>, Term) = match target {
        Target::Class(class) => (rdf::TYPE, class.as_ref().into()),
        Target::SubjectsOf(link) | Target::ObjectsOf(link) => (link.as_ref(), other()),
        _ => return None,
    };
    let edges = vec![(predicate.into_owned(), Node::leaf(value))];
    Some(Node { term: BlankNode::new_unchecked("second").into(), edges })
}
