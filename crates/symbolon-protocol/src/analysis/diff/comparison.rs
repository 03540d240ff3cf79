//! One side of a diff: its gaps, and a witness for each that has one.

use symbolon_rdf::{Limits, write};

use super::roots::gaps;
use super::{Change, Diff, Side, Verdict, Witness};
use crate::PinnedProtocol;
use crate::analysis::Bounded;
use crate::analysis::gap::{Gap, Need};
use crate::analysis::model::Model;
use crate::gate::Gate;

/// Tries at a witness for one gap. The first is plain, and the rest vary every choice.
const ATTEMPTS: u64 = 24;

/// Whether the messages that `from` admits are admitted by `to`.
pub(super) struct Comparison<'s> {
    pub side: Side,
    pub from: &'s PinnedProtocol,
    pub to: &'s PinnedProtocol,
    pub limits: &'s Limits,
}

impl<'s> Comparison<'s> {
    fn gate(&self, protocol: &'s PinnedProtocol) -> &'s Gate {
        if self.side == Side::Request { protocol.request_gate() } else { protocol.reply_gate() }
    }

    /// Each stage has an allowance of its own, so that a long search cannot cost a proof.
    fn model(&self, protocol: &'s PinnedProtocol) -> Model<'s> {
        Model::new(protocol, self.gate(protocol), self.limits)
    }

    pub fn record(&self, diff: &mut Diff) -> Bounded<()> {
        let mut found = gaps(&self.model(self.from), &self.model(self.to))?;
        // A message made for one of these could be refused for another's sake, so they are tried
        // last, and only while there is no witness.
        let is_vague = |gap: &Gap<'_>| !gap.is_reported || matches!(gap.need, Need::Opaque(_));
        found.sort_by_key(|gap| (!gap.is_reported, is_vague(gap)));
        let search = self.model(self.from);
        for gap in &found {
            let is_tried = !is_vague(gap) || diff.witness.is_none();
            match is_tried.then(|| self.witness(&search, gap)) {
                Some(Ok(Some(witness))) => {
                    diff.add(self.change(&search, gap, Verdict::Breaking));
                    diff.witness.get_or_insert(witness);
                }
                _ if gap.is_reported => diff.add(self.change(&search, gap, Verdict::Unknown)),
                _ => {}
            }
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
            Need::Constraint(constraint) | Need::Opaque(constraint) => {
                format!("{second} {asks} {constraint}")
            }
            Need::Room => format!("{first} has a shape that makes room for it in an intent"),
            Need::Target(target) => format!("{first} has {target}"),
        };
        Change { verdict, side: self.side, path: model.name_path(gap.path()), message }
    }

    fn witness(&self, model: &Model<'s>, gap: &Gap<'s>) -> Bounded<Option<Witness>> {
        for attempt in 0..ATTEMPTS {
            let Some(graph) = gap.message(model, attempt)? else { continue };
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
