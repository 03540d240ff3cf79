//! How the access to two resources differs, which a move must say first.

use std::collections::{BTreeMap, BTreeSet};

use symbolon_agent::CallError;

use super::{Effective, Grantee, Groups, Modes, Reach, RuleSet};
use crate::Target;
use crate::pod::Pod;

/// The modes that somebody has, by what they depend on.
type Held = BTreeMap<Option<String>, Modes>;

impl Effective {
    /// The access to a resource that exists. The agent needs Control of it.
    pub async fn of(pod: &Pod, target: &Target) -> Result<Self, CallError> {
        RuleSet::read(pod, target).await?.effective()
    }

    /// The access that a resource would have if it were made now.
    pub async fn if_created(pod: &Pod, target: &Target) -> Result<Self, CallError> {
        RuleSet::of_new(pod, target).await?.effective()
    }

    /// A sentence on each gain and loss, if this access gave way to that, and on each part of
    /// either that could not be compared. Where there is none, the two are the same.
    pub fn changes_to(&self, after: &Self) -> Vec<String> {
        let mut sentences = Vec::new();
        for who in self.grantees().union(&after.grantees()) {
            // What a whole class gains or loses is not said again of each person.
            let of_class = who.class().map(|class| self.changes_for(&class, after));
            let own = self.changes_for(who, after);
            let own =
                own.iter().filter(|it| of_class.as_ref().is_none_or(|all| !all.contains(*it)));
            sentences.extend(own.map(|change| format!("{who} would {change}.")));
        }
        let [before, after] = [self, after].map(|it| BTreeSet::from_iter(&it.gaps));
        sentences.extend(before.symmetric_difference(&after).map(|gap| (*gap).clone()));
        sentences
    }

    fn changes_for(&self, who: &Grantee, after: &Self) -> BTreeSet<String> {
        let mut changes = BTreeMap::<_, Vec<Reach>>::new();
        for &reach in Reach::of(&self.target) {
            let (old, new) = (self.held(who, reach), after.held(who, reach));
            for (verb, more, fewer) in [("gain", &new, &old), ("lose", &old, &new)] {
                for (condition, modes) in more {
                    let kept =
                        [condition, &None].map(|it| fewer.get(it).copied().unwrap_or_default());
                    let modes = modes.beyond(kept[0] | kept[1]);
                    let condition = condition.as_ref().map(|it| format!(", if {it}"));
                    let key = (format!("{verb} {modes} access"), condition.unwrap_or_default());
                    changes.entry(key).or_default().extend((!modes.is_empty()).then_some(reach));
                }
            }
        }
        let sentence = |((change, condition), reaches): ((String, String), Vec<Reach>)| {
            let place = match reaches[..] {
                [] => return None,
                [Reach::Itself] if self.target.is_container() => " to the container alone",
                [Reach::Members] => " to what is in the container",
                _ => "",
            };
            Some(format!("{change}{place}{condition}"))
        };
        changes.into_iter().filter_map(sentence).collect()
    }

    /// Groups are compared as wholes, so their members are not looked up.
    fn held(&self, who: &Grantee, reach: Reach) -> Held {
        let (groups, mut held) = (Groups::default(), Held::new());
        for way in self.ways(who, &groups) {
            if way.only.is_none_or(|only| only == reach) && !way.is_guess(&groups) {
                let modes = held.entry(way.condition).or_default();
                *modes = *modes | way.modes;
            }
        }
        held
    }
}
