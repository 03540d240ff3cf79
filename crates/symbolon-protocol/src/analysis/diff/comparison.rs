//! One side of a diff: its gaps, and a witness for each that has one.

use symbolon_rdf::write;

use super::roots::gaps;
use super::{Change, Diff, Side, Verdict, Witness};
use crate::analysis::Bounded;
use crate::analysis::gap::{Gap, Need};
use crate::analysis::model::Model;
use crate::analysis::plain::stands_in_for;

/// Tries at a witness for one gap. The first is plain, and the rest vary every choice.
const ATTEMPTS: u64 = 24;

/// Whether the messages that `from` admits are admitted by `to`.
/// Each stage has an allowance of its own, so that a long search cannot cost a proof.
pub(super) struct Comparison<'s> {
    pub side: Side,
    pub from: Model<'s>,
    pub to: Model<'s>,
}

impl<'s> Comparison<'s> {
    pub fn record(&self, diff: &mut Diff) {
        if let Err(limit) = self.compare(diff) {
            let message = format!("the comparison was cut short: {limit}");
            let (verdict, side) = (Verdict::Unknown, self.side);
            diff.add(Change { verdict, side, path: String::new(), message });
        }
    }

    fn compare(&self, diff: &mut Diff) -> Bounded<()> {
        let mut found = gaps(&self.from.fresh(), &self.to.fresh())?;
        // A message made for one of these could be refused for another's sake, so they are tried
        // last, and only while there is no witness.
        let is_vague = |gap: &Gap<'_>| !gap.is_reported || matches!(gap.need, Need::Opaque(_));
        found.sort_by_key(|gap| (!gap.is_reported, is_vague(gap)));
        let search = self.from.fresh();
        for gap in &found {
            let is_tried =
                !matches!(gap.need, Need::Limit(_)) && (!is_vague(gap) || diff.witness.is_none());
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
        for gap in gaps(&self.to.fresh(), &self.from.fresh()).unwrap_or_default() {
            if gap.is_reported && !matches!(gap.need, Need::Limit(_)) {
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
        let mut message = match &gap.need {
            Need::Constraint(constraint) | Need::Opaque(constraint) => {
                format!("{second} {asks} {constraint}")
            }
            Need::Room => format!("{first} has a shape that makes room for it in an intent"),
            Need::Target(target) => format!("{first} has {target}"),
            Need::Limit(limit) => format!("the comparison was cut short: {limit}"),
        };
        if let Some(scope) = &gap.scope {
            message += &format!(", under {}", model.name_target(scope.target));
        }
        Change { verdict, side: self.side, path: model.name_path(gap.path()), message }
    }

    fn witness(&self, model: &Model<'s>, gap: &Gap<'s>) -> Bounded<Option<Witness>> {
        for attempt in 0..ATTEMPTS {
            let Some(graph) = gap.message(model, attempt)? else { continue };
            model.budget().spend(64 * graph.len() as u64)?;
            // Both gates look at every target, however small the message.
            model.budget().spend(4 * self.from.gate.linked().count() as u64)?;
            let limits = model.limits;
            if graph.iter().all(|triple| stands_in_for(triple.predicate).is_none())
                && self.from.gate.check(&graph, limits).is_ok()
                && let Err(refusal) = self.to.gate.check(&graph, limits)
                && !refusal.is_limit()
            {
                let turtle = write::turtle(&graph, self.from.prefixes);
                if turtle.len() <= limits.message_bytes {
                    return Ok(Some(Witness {
                        side: self.side,
                        turtle,
                        json: None,
                        refusal: refusal.to_string(),
                    }));
                }
            }
        }
        Ok(None)
    }
}
