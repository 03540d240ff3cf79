//! What a resource's rules come to, for each person.

use std::collections::{BTreeMap, BTreeSet};

use symbolon_agent::{CallError, CallErrorKind};
use symbolon_protocol::Mode;

use super::clause::Truth;
use super::{Clause, Grantee, Groups, Modes, Reach};
use crate::Target;

/// How many grantees and conditions a resource's rules may name. Each is tried against each rule.
const MOST_TERMS: usize = 5_000;

/// The access that a resource's rules give.
pub struct Effective {
    pub target: Target,
    /// A sentence on each part of the rules that could not be read.
    pub gaps: Vec<String>,
    clauses: Vec<Clause>,
    terms: usize,
}

/// One way in which somebody has access.
#[derive(Clone)]
pub struct Way {
    pub modes: Modes,
    /// The container that it is inherited from.
    pub inherited_from: Option<Target>,
    /// The class or group that they have it through, unless a rule names them.
    pub through: Option<Grantee>,
    /// What it depends on that could not be evaluated. This continues "if".
    pub condition: Option<String>,
    /// Set if it is about only a container, or only what is in it.
    pub only: Option<Reach>,
}

impl Effective {
    pub(super) fn new(target: &Target) -> Self {
        Self { target: target.clone(), gaps: Vec::new(), clauses: Vec::new(), terms: 0 }
    }

    pub fn add(&mut self, clause: Clause) -> Result<(), CallError> {
        self.count(1)?;
        self.clauses.push(clause);
        Ok(())
    }

    /// Counts terms as they are read, since rules that share their parts multiply them.
    pub fn count(&mut self, terms: usize) -> Result<(), CallError> {
        self.terms += terms;
        if self.terms <= MOST_TERMS {
            return Ok(());
        }
        let why = format!(
            "the access rules of {} have more than {MOST_TERMS} parts, which is the limit",
            self.target
        );
        Err(CallError::new(CallErrorKind::Limit, why))
    }

    /// Everybody whom a rule names, and the two classes.
    pub fn grantees(&self) -> BTreeSet<Grantee> {
        let named = self.clauses.iter().flat_map(Clause::matchers).flat_map(|it| &it.grantees);
        named.cloned().chain([Grantee::Everyone, Grantee::SignedIn]).collect()
    }

    /// Every way in which somebody has access, or may have.
    pub fn ways(&self, who: &Grantee, groups: &Groups) -> Vec<Way> {
        let mut merged = BTreeMap::<_, [Modes; 2]>::new();
        for &reach in Reach::of(&self.target) {
            for way in self.ways_to(reach, who, groups) {
                let key = (way.inherited_from, way.through, way.condition);
                let modes = &mut merged.entry(key).or_default()[reach as usize];
                *modes = *modes | way.modes;
            }
        }
        let mut ways = Vec::new();
        for ((inherited_from, through, condition), [itself, members]) in merged {
            let both = if self.target.is_container() { itself & members } else { itself };
            let way = Way { modes: both, inherited_from, through, condition, only: None };
            let rest = [(Reach::Itself, itself), (Reach::Members, members)]
                .map(|(reach, all)| Way { modes: all - both, only: Some(reach), ..way.clone() });
            ways.extend([way].into_iter().chain(rest).filter(|way| !way.modes.is_empty()));
        }
        ways
    }

    /// The modes that somebody has in ways of some kind.
    pub fn modes(
        &self,
        who: &Grantee,
        reach: Reach,
        groups: &Groups,
        counts: impl Fn(&Way) -> bool,
    ) -> Modes {
        let ways = self.ways_to(reach, who, groups);
        ways.into_iter().filter(counts).flat_map(|way| way.modes.iter()).collect()
    }

    /// Those of the modes that somebody lacks anywhere, in ways of some kind.
    pub fn lacking(&self, who: &Grantee, modes: Modes, counts: impl Fn(&Way) -> bool) -> Modes {
        let held = |&reach: &Reach| self.modes(who, reach, &Groups::default(), &counts);
        Reach::of(&self.target).iter().flat_map(|it| modes.beyond(held(it)).iter()).collect()
    }

    /// Whether anybody can change the rules. Those that could not be read may say so.
    pub(super) fn has_controller(&self) -> Truth {
        let giving = self.clauses.iter().filter(|clause| clause.allow.has(Mode::Control));
        let named = giving.flat_map(Clause::positive).flat_map(|matcher| &matcher.grantees);
        let ways = named.flat_map(|who| self.ways_to(Reach::Itself, who, &Groups::default()));
        let mut ways = ways.filter(|way| way.modes.has(Mode::Control)).peekable();
        let may_have = ways.peek().is_some() || !self.gaps.is_empty();
        match (ways.any(|way| way.is_certain()), may_have) {
            (true, _) => Truth::Yes,
            (false, true) => Truth::Maybe,
            (false, false) => Truth::No,
        }
    }

    fn ways_to(&self, reach: Reach, who: &Grantee, groups: &Groups) -> Vec<Way> {
        let clauses = self.clauses.iter().filter(|clause| clause.reaches.contains(&reach));
        let judged = clauses.map(|clause| (clause, clause.applies_to(who, groups)));
        let judged = Vec::from_iter(judged.filter(|(_, truth)| *truth != Truth::No));
        let denials = |truth: Truth| {
            let found = judged.iter().filter(move |(it, is)| *is == truth && !it.deny.is_empty());
            found.map(|(clause, _)| *clause)
        };
        let [denied, may_be_denied]: [Modes; 2] = [Truth::Yes, Truth::Maybe]
            .map(|truth| denials(truth).flat_map(|clause| clause.deny.iter()).collect());
        let exceptions = denials(Truth::Maybe).map(|clause| clause.condition(who, groups));
        let exceptions = Vec::from_iter(exceptions).join(", or ");

        let mut ways = Vec::new();
        for &(clause, truth) in judged.iter().filter(|(it, _)| !(it.allow - denied).is_empty()) {
            let modes = clause.allow - denied;
            let way = Way {
                modes: modes - may_be_denied,
                inherited_from: Some(clause.source.clone()).filter(|it| *it != self.target),
                through: clause.through(who, groups),
                condition: (truth == Truth::Maybe).then(|| clause.condition(who, groups)),
                only: None,
            };
            if !(modes & may_be_denied).is_empty() {
                let first = way.condition.as_ref().map(|it| format!("{it} and "));
                let condition =
                    format!("{}it is not so that {exceptions}", first.unwrap_or_default());
                let modes = modes & may_be_denied;
                ways.push(Way { modes, condition: Some(condition), ..way.clone() });
            }
            ways.extend(Some(way).filter(|way| !way.modes.is_empty()));
        }
        ways
    }
}

impl Way {
    pub fn is_certain(&self) -> bool {
        self.condition.is_none()
    }

    /// Whether everyone, or anyone who is signed in, has it too.
    pub fn is_common(&self) -> bool {
        matches!(self.through, Some(Grantee::Everyone | Grantee::SignedIn))
    }

    /// Whether all that suggests it is a group, or the like, whose members are not known.
    pub fn is_guess(&self, groups: &Groups) -> bool {
        !self.is_common() && self.through.as_ref().is_some_and(|it| groups.members(it).is_none())
    }

    /// "Read access to X as everyone does, inherited from C/".
    pub fn describe(&self, target: &Target) -> String {
        let place = match self.only {
            None => target.to_string(),
            Some(Reach::Itself) => format!("{target} but not what is in it"),
            Some(Reach::Members) => format!("what is in {target}"),
        };
        format!("{} access to {place}{}", self.modes, self.circumstances(""))
    }

    /// "Read, inherited from C/", where the resource goes without saying.
    pub fn describe_briefly(&self) -> String {
        let place = match self.only {
            None => "",
            Some(Reach::Itself) => " of the container alone",
            Some(Reach::Members) => " of what is in it",
        };
        format!("{}{place}{}", self.modes, self.circumstances(", by its own rules"))
    }

    fn circumstances(&self, own: &str) -> String {
        let through = match &self.through {
            None | Some(Grantee::Other(_)) => String::new(),
            Some(group @ Grantee::Group(_)) => format!(" through {group}"),
            Some(class) => format!(" as {class} does"),
        };
        let from = self.inherited_from.as_ref().map(|it| format!(", inherited from {it}"));
        let condition = self.condition.as_ref().map(|it| format!(", if {it}"));
        [through, from.unwrap_or_else(|| own.to_owned()), condition.unwrap_or_default()].concat()
    }
}
