//! Revoke, from a WebID or from everyone. It succeeds only if none of that access is left.

use symbolon_agent::{CallError, CallErrorKind, Effect, Reply};
use symbolon_protocol::Mode;
use tokio::sync::Mutex;

use super::Job;
use super::members::{self, Member, abridged};
use crate::access::{Access, Changed, Effective, Grantee, Groups, RuleSet, Way};
use crate::{PodAction, revoke_action};

pub async fn revoke(
    job: Job<'_>,
    mut access: Access<'_>,
    turn: &Mutex<()>,
) -> Result<Reply, CallError> {
    if access.modes.is_empty() {
        access.modes = Mode::ALL.into_iter().collect();
    }
    let turn = turn.lock().await;
    let Changed { before, after, outcome, warning } = job.change().revoke(access).await?;
    drop(turn);

    let (target, who) = (job.target, access.grantee());
    let mut reply = match outcome {
        Some(lost) => {
            let restored = after.above.first().filter(|_| after.own.is_none());
            let again =
                restored.map(|it| format!(", which then inherits from {} again", it.target));
            let what = format!("{lost} access of {who} to {target}{}", again.unwrap_or_default());
            job.reply(("Took away the", "take away the"), what)
        }
        None => Reply::new(format!(
            "{target} has no such rule of its own for {who}, so nothing changes."
        ))
        .with_values([target.clone().into()]),
    };
    reply.version = job.dry_run.then(|| before.version());
    reply.warnings.extend(warning);

    let left = Left::under(job, access, &after).await?;
    let (kind, verdict) = match (left.certain.is_empty(), left.possible.is_empty()) {
        (true, true) => {
            reply.warnings.extend(abridged(left.other));
            return Ok(reply);
        }
        (true, false) => {
            (CallErrorKind::Upstream, "it cannot be told whether the access has ended")
        }
        (false, _) => (CallErrorKind::Conflict, "the access has not ended"),
    };
    let reasons = abridged(left.certain.into_iter().chain(left.possible));
    // Whoever approves a change must be able to approve one that goes part of the way.
    if job.dry_run && outcome.is_some() {
        reply
            .warnings
            .push(format!("It would not count as a success, since afterwards {verdict}."));
        reply.warnings.extend(reasons);
        return Ok(reply);
    }
    let error = CallError::new(kind, format!("{verdict}. {} {}", reply.summary, reasons.join(" ")));
    Err(if outcome.is_some() { error.with_effect(Effect::Ran) } else { error })
}

/// The access that is left, as sentences.
#[derive(Default)]
struct Left {
    certain: Vec<String>,
    /// What depends on a condition, and what could not be looked at.
    possible: Vec<String>,
    /// What the revoke was not about.
    other: Vec<String>,
}

impl Left {
    async fn under(job: Job<'_>, access: Access<'_>, rules: &RuleSet) -> Result<Self, CallError> {
        let (effective, mut groups) = (rules.effective()?, Groups::default());
        groups.look_up(&effective, job.pod, &**job.scope).await;
        let (who, mut left) = (access.grantee(), Self::default());
        for way in effective.ways(&who, &groups) {
            left.add(access, &effective, &way, true);
        }
        if who == Grantee::Everyone {
            let ways = effective.ways(&Grantee::SignedIn, &groups).into_iter();
            let ways = ways.filter(|way| way.through.is_none()).map(|way| way.describe(job.target));
            left.other.extend(ways.map(|way| format!("Anyone signed in still has {way}.")));
        }
        let in_member = |Member { effective, groups, .. }: Member<'_>| {
            // What a member inherits has been said of its container.
            for way in effective.ways(&who, groups).iter().filter(|it| it.inherited_from.is_none())
            {
                left.add(access, effective, way, !way.is_common());
            }
        };
        let action = access.agent.map_or(PodAction::UNSHARE_PUBLIC.action(), |_| revoke_action());
        let gaps = members::inspect(job, &action, rules, &mut groups, in_member).await;
        left.possible.splice(0..0, effective.gaps.into_iter().chain(gaps));
        Ok(left)
    }

    fn add(&mut self, access: Access<'_>, effective: &Effective, way: &Way, is_theirs: bool) {
        let is_revoked = is_theirs && access.modes.iter().any(|mode| way.modes.allows(mode));
        let list = match (is_revoked, way.is_certain()) {
            (false, _) => &mut self.other,
            (true, true) => &mut self.certain,
            (true, false) => &mut self.possible,
        };
        list.push(format!("{} still has {}.", access.grantee(), way.describe(&effective.target)));
    }
}
