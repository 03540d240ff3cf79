//! Changing a resource's own rules: read, plan, check, and write unless somebody else has.

use symbolon_agent::{CallError, CallErrorKind};
use symbolon_protocol::Mode;

use super::clause::Truth;
use super::{Access, Document, Effective, Grantee, Groups, Modes, RuleSet, Way};
use crate::Target;
use crate::pod::{Only, Pod, Race};

/// A change that is asked for.
#[derive(Clone, Copy)]
pub struct Change<'a> {
    pub pod: &'a Pod,
    pub target: &'a Target,
    pub dry_run: bool,
    /// The [version](RuleSet::version) that the rules must still have.
    pub expected_version: Option<&'a str>,
}

/// A change that was made, or that a dry run would make.
pub struct Changed {
    pub before: RuleSet,
    pub after: RuleSet,
    /// The modes that were given or taken, unless there was nothing to change.
    pub outcome: Option<Modes>,
    pub warning: Option<String>,
}

/// The rules as they are to be and the modes that differ, or `None` if the rules are to stay.
type Plan = Result<Option<(RuleSet, Modes)>, CallError>;

impl Change<'_> {
    /// Adds a rule for those of the modes that the grantee does not have by name.
    pub async fn grant(self, access: Access<'_>) -> Result<Changed, CallError> {
        let who = access.grantee();
        self.apply(|document, rules, effective| {
            access.modes.iter().try_for_each(|mode| document.resource.require(mode))?;
            let by_name = |way: &Way| way.is_certain() && way.through.is_none();
            let modes = effective.lacking(&who, access.modes, by_name);
            if modes.is_empty() {
                return Ok(None);
            }
            let graph = rules.system.grant(rules, document.url(), Access { modes, ..access })?;
            let after = rules.with_own(document.url(), Some(graph));
            let denied = after.effective()?.lacking(&who, modes, |_| true);
            if !denied.is_empty() {
                let why = format!(
                    "a policy denies {who} {denied} access to {}, and no grant overrides a denial, \
                     so nothing was changed",
                    self.target
                );
                return Err(CallError::new(CallErrorKind::Conflict, why));
            }
            Ok(Some((after, modes)))
        })
        .await
    }

    /// Takes the modes from each of the target's own rules that names the grantee.
    pub async fn revoke(self, access: Access<'_>) -> Result<Changed, CallError> {
        let who = access.grantee();
        self.apply(|document, rules, effective| {
            let (lost, graph) = rules.system.revoke(rules, document.url(), access);
            if lost.is_empty() {
                return Ok(None);
            }
            if access.agent.is_some() && controls(effective, &who) {
                protect_owner(rules, &who)?;
            }
            Ok(Some((rules.with_own(document.url(), graph), lost)))
        })
        .await
    }

    /// After a lost race, it plans again.
    async fn apply(
        self,
        plan: impl Fn(&Document, &RuleSet, &Effective) -> Plan,
    ) -> Result<Changed, CallError> {
        let Self { pod, target, dry_run, expected_version } = self;
        let mut race = Race::default();
        loop {
            let document = Document::read_settled(pod, target).await?;
            let before = RuleSet::around(pod, &document).await?;
            if expected_version.is_some_and(|expected| expected != before.version()) {
                let why = format!(
                    "the access rules of {target} are not at the version that was expected, so \
                     nothing was changed: a new dry run gives the version that they have"
                );
                return Err(CallError::new(CallErrorKind::Conflict, why));
            }
            let effective = before.effective()?;
            let Some((after, modes)) = plan(&document, &before, &effective)? else {
                return Ok(Changed { after: before.clone(), before, outcome: None, warning: None });
            };
            keep_a_controller(&effective, &after.effective()?)?;
            let (only, warning) = condition(pod, &document, &before)?;
            let graph = after.own.as_ref().map(|own| &own.graph);
            if dry_run || race.is_won(document.write(pod, graph, only).await?).await? {
                return Ok(Changed { before, after, outcome: Some(modes), warning });
            }
        }
    }
}

/// A first document can be written anywhere, but on a server that has no strong ETags it could
/// never be changed safely again. The nearest document above shows whether this is one.
fn condition<'a>(
    pod: &Pod,
    document: &'a Document,
    rules: &RuleSet,
) -> Result<(Only<'a>, Option<String>), CallError> {
    if document.stored.is_some() {
        return pod.condition(&document.answer).map(|only| (only, only.warning()));
    }
    let nearest = rules.above.first().and_then(|stored| stored.answer.as_deref());
    let sample = nearest.unwrap_or(&document.resource);
    pod.check_validators(sample)?;
    Ok((Only::IfAbsent, Only::Always.warning().filter(|_| sample.etag().is_none())))
}

/// Whether a rule gives them Control by name.
fn controls(effective: &Effective, who: &Grantee) -> bool {
    let ways = effective.ways(who, &Groups::default());
    ways.iter().any(|way| way.through.is_none() && way.modes.has(Mode::Control))
}

/// Whoever is in control above a resource, or may be, is taken for its owner.
fn protect_owner(rules: &RuleSet, who: &Grantee) -> Result<(), CallError> {
    let mut is_owner = rules.unread.is_some() || rules.above.is_empty();
    for container in rules.containers() {
        is_owner |= controls(&container.effective()?, who);
    }
    if !is_owner {
        return Ok(());
    }
    let target = &rules.target;
    let why =
        format!("{who} controls {target} as its owner does, and an owner is never locked out");
    Err(CallError::new(CallErrorKind::Denied, why))
}

/// Refuses rules that nobody could change again. A pod would accept them.
fn keep_a_controller(before: &Effective, after: &Effective) -> Result<(), CallError> {
    if after.has_controller() >= before.has_controller().max(Truth::Maybe) {
        return Ok(());
    }
    let why =
        format!("this would leave nobody with Control of {}, so nothing was changed", after.target);
    Err(CallError::new(CallErrorKind::Denied, why))
}
