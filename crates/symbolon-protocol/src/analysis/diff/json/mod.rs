//! Comparing protocols that were made from JSON Schema, in JSON's words.
//!
//! The proof reads the schemas under the pins. A witness counts only once both gates have seen it.

mod case;
mod proof;
mod sample;
mod schema;
mod wording;

use serde_json::Value;
use symbolon_rdf::{Limits, write};

use super::{Change, Diff, Side, Verdict, Witness};
use crate::analysis::Bounded;
use crate::json::JsonProtocol;
use crate::{GateError, PinnedProtocol};
use proof::{Gap, Need, Proof};
pub(in crate::analysis) use sample::sample_of;

/// Whether both are from JSON Schema, and for the same action.
pub(super) fn applies(old: &PinnedProtocol, new: &PinnedProtocol) -> bool {
    old.is_from_json_schema() && new.is_from_json_schema() && old.actions() == new.actions()
}

pub(super) fn compare(old: &PinnedProtocol, new: &PinnedProtocol, limits: &Limits) -> Diff {
    let mut diff = Diff::of(&[]);
    let mut note = |verdict, message| {
        diff.add(Change { verdict, side: Side::Request, path: String::new(), message });
    };
    for ((what, old), (_, new)) in texts(old).into_iter().zip(texts(new)) {
        let [old, new] = [old, new].map(|text| text.map(Value::from));
        if let Some(sentence) = wording::sentence(what, old.as_ref(), new.as_ref()) {
            note(Verdict::Compatible, sentence);
        }
    }
    for (which, protocol) in [("old", old), ("new", new)] {
        if regenerate(protocol, limits).as_ref() != Some(protocol) {
            let why = "shapes are not just those of its schemas, so nothing is proved from these";
            note(Verdict::Unknown, format!("the {which} protocol's {why}"));
        }
    }
    for (side, from, to) in [(Side::Request, old, new), (Side::Reply, new, old)] {
        if let Err(limit) = (Comparison { side, from, to, limits }).record(&mut diff) {
            let message = format!("the comparison was cut short: {limit}");
            diff.add(Change { verdict: Verdict::Unknown, side, path: String::new(), message });
        }
    }
    diff.changes.sort_by_key(|change| std::cmp::Reverse(change.verdict));
    diff
}

fn texts(protocol: &PinnedProtocol) -> [(&str, Option<&str>); 4] {
    [
        ("skill", protocol.skill()),
        ("title", protocol.name()),
        ("description", protocol.description()),
        ("version", protocol.version()),
    ]
}

/// The protocol that its own schemas give. The gate obeys the shapes, which may have been edited.
fn regenerate(protocol: &PinnedProtocol, limits: &Limits) -> Option<PinnedProtocol> {
    let (id, action) = (protocol.id()?.into(), protocol.route_types().next()?.into());
    let mut builder = JsonProtocol::new(id, action, protocol.request_schema(limits).ok()?);
    if let Some(schema) = protocol.response_schema(limits).ok()? {
        builder = builder.response_schema(schema);
    }
    if protocol.is_response_optional() {
        builder = builder.optional_response();
    }
    let setters: [fn(_, String) -> _; 4] =
        [JsonProtocol::skill, JsonProtocol::name, JsonProtocol::description, JsonProtocol::version];
    for (set, (_, text)) in setters.into_iter().zip(texts(protocol)) {
        builder = text.map(str::to_owned).into_iter().fold(builder, set);
    }
    builder.allow_unchecked().build().ok()
}

/// Whether the messages that `from` admits are admitted by `to`.
struct Comparison<'a> {
    side: Side,
    from: &'a PinnedProtocol,
    to: &'a PinnedProtocol,
    limits: &'a Limits,
}

impl Comparison<'_> {
    fn record(&self, diff: &mut Diff) -> Bounded<()> {
        let schema = |protocol: &PinnedProtocol| match self.side {
            Side::Request => protocol.request_schema(self.limits),
            Side::Reply => Ok(protocol.response_schema(self.limits)?.unwrap_or(Value::Bool(true))),
        };
        let refusals = [self.from, self.to].map(|it| it.check_result(None, self.limits).err());
        if self.side == Side::Reply && refusals[0].is_some() != refusals[1].is_some() {
            let [_, refusal] = refusals;
            let witness = refusal.map(|it| self.shown_by(String::new(), String::new(), &it));
            let need = Need::Absent("a reply with no JSON".into());
            let gap = Gap { path: String::new(), need, recipes: Vec::new() };
            let verdict = if witness.is_some() { Verdict::Breaking } else { Verdict::Compatible };
            diff.add(self.change(gap, verdict));
            diff.witness = diff.witness.take().or(witness);
        }
        self.schemas(&schema(self.from)?, &schema(self.to)?, diff)
    }

    fn schemas(&self, from: &Value, to: &Value, diff: &mut Diff) -> Bounded<()> {
        for gap in Proof::gaps(from, to, self.limits)? {
            let values = gap.recipes.iter().flat_map(|recipe| recipe.values(from));
            let witness = values.map(|value| value.to_string()).find_map(|it| self.witness(it));
            let verdict = if witness.is_some() { Verdict::Breaking } else { Verdict::Unknown };
            diff.add(self.change(gap, verdict));
            diff.witness = diff.witness.take().or(witness);
        }
        // What differs the other way is harmless, and only listed.
        for gap in Proof::gaps(to, from, self.limits).unwrap_or_default() {
            diff.add(self.change(gap, Verdict::Compatible));
        }
        let (old, new) = if self.side == Side::Request { (from, to) } else { (to, from) };
        for (path, message) in wording::changes(old, new) {
            diff.add(Change { verdict: Verdict::Compatible, side: self.side, path, message });
        }
        Ok(())
    }

    fn change(&self, Gap { path, need, .. }: Gap<'_>, verdict: Verdict) -> Change {
        // A gap is something that its second schema has, and its first lacks.
        let second_is_new = (self.side == Side::Request) == (verdict != Verdict::Compatible);
        let [second, first] =
            if second_is_new { ["now", "no longer"] } else { ["no longer", "now"] };
        let asks = if self.side == Side::Request { "requires" } else { "promises" };
        let message = match need {
            Need::Rule(rule) => format!("{second} {asks} {rule}"),
            Need::Absent(what) => format!("{first} allows {what}"),
        };
        Change { verdict, side: self.side, path, message }
    }

    fn witness(&self, json: String) -> Option<Witness> {
        let (turtle, refusal) = if self.side == Side::Request {
            let admitted = self.from.admit_json(&json, self.limits).ok()?;
            let refusal = self.to.admit_json(&json, self.limits).err()?;
            (write::turtle(admitted.graph(), self.from.abbreviations()), refusal)
        } else {
            let content = Some(("application/json", json.as_bytes()));
            self.from.check_result(content, self.limits).ok()?;
            (String::new(), self.to.check_result(content, self.limits).err()?)
        };
        (!refusal.is_limit()).then(|| self.shown_by(json, turtle, &refusal))
    }

    fn shown_by(&self, json: String, turtle: String, refusal: &GateError) -> Witness {
        Witness { side: self.side, turtle, json: Some(json), refusal: refusal.to_string() }
    }
}
