//! Whether a new version of a protocol breaks those who use the old one.

use std::fmt;

use serde::{Serialize, Serializer};
use symbolon_rdf::oxrdf::{BlankNode, NamedNodeRef, Term};
use symbolon_rdf::vocab::rdf;
use symbolon_rdf::{Graph, LimitExceeded, Limits, write};
use symbolon_shacl::Target;

use super::Bounded;
use super::case::Case;
use super::generate::{Generator, Node, Order};
use super::model::{Model, Root};
use super::proof::{Gap, Need, Proof, UNNAMED};
use super::rules::Place;
use crate::PinnedProtocol;
use crate::gate::Gate;

/// Tries at a witness for one gap. The first is plain, and the rest vary every choice.
const ATTEMPTS: u64 = 24;

/// What a change means for those who use the old protocol. Verdicts sort from best to worst.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// It is proved that nothing breaks.
    Compatible,
    /// There is neither a proof nor a witness.
    Unknown,
    /// There is a message that one gate admits and the other refuses.
    Breaking,
}

/// Which messages a change is about.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    /// Every request that the old protocol admits must still be admitted.
    Request,
    /// Every reply that the new protocol admits must satisfy the old one.
    Reply,
}

/// One constraint that differs.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Change {
    /// What it means.
    pub verdict: Verdict,
    /// Which messages it is about.
    pub side: Side,
    /// The predicates that lead to it from the root, joined by `/`.
    pub path: String,
    /// What changed.
    pub message: String,
}

/// A message that shows a break: a request that only the old gate admits, or a reply that only the
/// new one does. It serializes as its Turtle.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Witness {
    /// Whether it is a request or a reply.
    pub side: Side,
    /// The message.
    pub turtle: String,
    /// Why the other gate refuses it.
    pub refusal: String,
}

impl Serialize for Witness {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.turtle)
    }
}

/// The outcome of [`diff`].
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Diff {
    /// The worst verdict of any change.
    pub verdict: Verdict,
    /// What differs, worst first.
    pub changes: Vec<Change>,
    /// The proof of a break.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub witness: Option<Witness>,
}

/// Says whether every request that `old` admits is admitted by `new`, and every reply that `new`
/// admits by `old`. Replies are not compared if neither has response shapes.
///
/// ```
/// use symbolon_protocol::analysis::{Verdict, diff};
/// use symbolon_protocol::{Action, Limits, ProtocolBuilder, iri};
///
/// let id = iri("urn:example:protocol")?;
/// let one = ProtocolBuilder::for_actions(id.clone(), [Action::Read]).build()?;
/// let two = ProtocolBuilder::for_actions(id, [Action::Read, Action::List]).build()?;
/// assert_eq!(diff(&one, &two, &Limits::local()).verdict, Verdict::Compatible);
///
/// let narrowed = diff(&two, &one, &Limits::local());
/// assert_eq!(narrowed.verdict, Verdict::Breaking);
/// assert!(narrowed.witness.unwrap().turtle.contains("a2a:ListAction"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn diff(old: &PinnedProtocol, new: &PinnedProtocol, limits: &Limits) -> Diff {
    let mut diff = Diff { verdict: Verdict::Compatible, changes: Vec::new(), witness: None };
    let has_replies = old.has_response_shapes() || new.has_response_shapes();
    let sides = [(Side::Request, old, new, true), (Side::Reply, new, old, has_replies)];
    for (side, from, to, _) in sides.into_iter().filter(|&(.., compared)| compared && old != new) {
        let comparison = Comparison { side, from, to, limits };
        if let Err(limit) = comparison.record(&mut diff) {
            let message = format!("the comparison was cut short: {limit}");
            diff.add(Change { verdict: Verdict::Unknown, side, path: String::new(), message });
        }
    }
    diff.changes.sort_by_key(|change| std::cmp::Reverse(change.verdict));
    diff
}

impl Diff {
    fn add(&mut self, change: Change) {
        self.verdict = self.verdict.max(change.verdict);
        match self.changes.iter_mut().find(|known| known.is_about(&change)) {
            Some(known) => known.verdict = known.verdict.max(change.verdict),
            None => self.changes.push(change),
        }
    }
}

impl Change {
    fn is_about(&self, other: &Self) -> bool {
        (self.side, &self.path, &self.message) == (other.side, &other.path, &other.message)
    }
}

/// Whether the messages that `from` admits are admitted by `to`.
struct Comparison<'s> {
    side: Side,
    from: &'s PinnedProtocol,
    to: &'s PinnedProtocol,
    limits: &'s Limits,
}

impl<'s> Comparison<'s> {
    fn gate(&self, protocol: &'s PinnedProtocol) -> &'s Gate {
        if self.side == Side::Request { protocol.request_gate() } else { protocol.reply_gate() }
    }

    /// Each stage has an allowance of its own, so that a long search cannot cost a proof.
    fn model(&self, protocol: &'s PinnedProtocol) -> Model<'s> {
        Model::new(protocol, self.gate(protocol), self.limits)
    }

    fn record(&self, diff: &mut Diff) -> Result<(), LimitExceeded> {
        let found = gaps(&self.model(self.from), &self.model(self.to))?;
        let search = self.model(self.from);
        let (reported, guides): (Vec<_>, Vec<_>) = found.iter().partition(|gap| gap.is_reported);
        for gap in reported {
            let change = self.change(&search, gap, Verdict::Unknown);
            let related = guides.iter().copied().filter(|_| diff.witness.is_none());
            let witness =
                [gap].into_iter().chain(related).find_map(|gap| self.witness(&search, gap).ok()?);
            diff.add(if witness.is_some() {
                Change { verdict: Verdict::Breaking, ..change }
            } else {
                change
            });
            diff.witness = diff.witness.take().or(witness);
        }
        // What differs the other way is harmless, and only listed.
        for gap in gaps(&self.model(self.to), &self.model(self.from)).unwrap_or_default() {
            if gap.is_reported {
                diff.add(self.change(&search, &gap, Verdict::Compatible));
            }
        }
        Ok(())
    }

    fn change(&self, model: &Model<'s>, gap: &Gap<'s>, verdict: Verdict) -> Change {
        // A gap is something that its second gate has, and its first lacks.
        let second_is_new = (self.side == Side::Request) == (verdict != Verdict::Compatible);
        let [second, first] =
            if second_is_new { ["now", "no longer"] } else { ["no longer", "now"] };
        let asks = if self.side == Side::Request { "requires" } else { "promises" };
        let message = match &gap.need {
            Need::Constraint(constraint) => format!("{second} {asks} {constraint}"),
            Need::Room => format!("{first} has a shape that makes room for it in an intent"),
            Need::Target(target) => format!("{first} has {target}"),
        };
        Change { verdict, side: self.side, path: model.name_path(gap.path()), message }
    }

    fn witness(&self, model: &Model<'s>, gap: &Gap<'s>) -> Bounded<Option<Witness>> {
        for attempt in 0..ATTEMPTS {
            let Some(graph) = message(model, gap, attempt)? else { continue };
            model.budget().spend(64 * graph.len() as u64)?;
            if self.gate(self.from).pass(graph.clone(), self.limits).is_ok()
                && let Err(refusal) = self.gate(self.to).pass(graph.clone(), self.limits)
                && !refusal.is_limit()
            {
                let turtle = write::turtle(&graph, self.from.abbreviations());
                if turtle.len() <= self.limits.message_bytes {
                    return Ok(Some(Witness {
                        side: self.side,
                        turtle,
                        refusal: refusal.to_string(),
                    }));
                }
            }
        }
        Ok(None)
    }
}

/// A message under the first gate that is made to fall into the gap.
fn message<'s>(model: &Model<'s>, gap: &Gap<'s>, attempt: u64) -> Bounded<Option<Graph>> {
    let mut generator = Generator::new(model, attempt);
    let given = gap.graft.clone().map(|node| (UNNAMED, node));
    let mut node = generator.make(
        &gap.probe,
        gap.place,
        Order { failing: gap.failing, given, taken: None },
    )?;
    for step in &gap.trail {
        let Some(inner) = node else { break };
        let mut case = Case::clone(&step.case);
        case.slot(step.predicate).at_least(1);
        case.settle();
        let order = Order { given: Some((step.predicate, inner)), ..Order::default() };
        node = generator.make(&case, step.place, order)?;
    }
    Ok(node.as_ref().map(Node::to_graph))
}

/// With the same targets, both gates select the same root; the rest is about its shapes.
fn gaps<'s>(from: &Model<'s>, to: &Model<'s>) -> Bounded<Vec<Gap<'s>>> {
    let (own, wanted) = (from.roots()?, to.roots()?);
    let mut gaps = Vec::new();
    for root in &own {
        from.budget().spend((own.len() * wanted.len()) as u64)?;
        let may_be_intent = from.gate.takes_intents && root.place == Place::Free;
        for place in [root.place].into_iter().chain(may_be_intent.then_some(Place::Intent)) {
            let mut at_root = Vec::new();
            match wanted.iter().find(|other| other.target == root.target) {
                None => at_root.push((Need::Target(from.name_target(root.target)), None)),
                Some(_) if place == Place::Intent && !to.gate.takes_intents => {
                    at_root.push((Need::Room, None))
                }
                Some(other) => {
                    gaps.extend(Proof::new(from, to).demand(&root.demand, &other.demand, place)?)
                }
            }
            let added =
                wanted.iter().filter(|other| own.iter().all(|root| root.target != other.target));
            for Root { target, .. } in added.filter(|other| may_select(from, place, other.target)) {
                let need = Need::Constraint(format!(
                    "that {} selects no second node",
                    to.name_target(target)
                ));
                at_root.push((need, selected_by(target)));
            }
            for (need, graft) in at_root {
                for mut case in from.admitted_cases(&root.demand, place)? {
                    if from.refute_case(&case, place)?.is_none() {
                        graft.iter().for_each(|_| _ = case.slot(UNNAMED));
                        gaps.push(Gap {
                            graft: graft.clone(),
                            ..Gap::new(need.clone(), &case, place)
                        });
                    }
                }
            }
        }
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

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Compatible => "compatible",
            Self::Unknown => "unknown",
            Self::Breaking => "breaking",
        })
    }
}

impl fmt::Display for Side {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(if *self == Self::Request { "request" } else { "reply" })
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { verdict, side, path, message } = self;
        write!(f, "{verdict}: {side}{}{path}: {message}", if path.is_empty() { "" } else { " " })
    }
}
