//! Comparing two gates, target by target.

use symbolon_rdf::oxrdf::{BlankNode, NamedNodeRef, Term};
use symbolon_rdf::vocab::rdf;
use symbolon_shacl::Target;

use crate::analysis::Bounded;
use crate::analysis::gap::{Gap, Need, UNNAMED};
use crate::analysis::generate::Node;
use crate::analysis::model::{Model, Root};
use crate::analysis::proof::Proof;
use crate::analysis::rules::Place;

/// With the same targets, both gates select the same root; the rest is about its shapes.
pub(super) fn gaps<'s>(from: &Model<'s>, to: &Model<'s>) -> Bounded<Vec<Gap<'s>>> {
    let (own, wanted) = (from.roots()?, to.roots()?);
    let targets = wanted.iter().map(|other| other.target);
    let added: Vec<_> =
        targets.filter(|&target| own.iter().all(|root| root.target != target)).collect();
    let mut gaps = Vec::new();
    for root in &own {
        let may_be_intent = from.gate.takes_intents && root.place == Place::Free;
        for place in [root.place].into_iter().chain(may_be_intent.then_some(Place::Intent)) {
            let whole = |need, graft| of_every_case(from, root, place, &need, graft);
            gaps.extend(match wanted.iter().find(|other| other.target == root.target) {
                None => whole(Need::Target(from.name_target(root.target)), None)?,
                Some(_) if place == Place::Intent && !to.gate.takes_intents => {
                    whole(Need::Room, None)?
                }
                Some(other) => Proof::new(from, to).demand(&root.demand, &other.demand, place)?,
            });
            for target in added.iter().filter(|target| may_select(from, place, target)) {
                let need = format!("that {} selects no second node", to.name_target(target));
                gaps.extend(whole(Need::Constraint(need), selected_by(target))?);
            }
        }
    }
    Ok(gaps)
}

/// A gap that any message with this root could fall into.
fn of_every_case<'s>(
    from: &Model<'s>,
    root: &Root<'s>,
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
