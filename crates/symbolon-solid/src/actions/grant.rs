//! Grant, to a WebID or to everyone.

use symbolon_agent::{CallError, Reply};
use symbolon_protocol::{Action, Mode};
use tokio::sync::Mutex;

use super::Job;
use super::members::{self, Member};
use crate::PodAction;
use crate::access::{self, Access, Changed, Groups, Modes, Reach, Way};

pub async fn grant(job: Job<'_>, access: Access<'_>, turn: &Mutex<()>) -> Result<Reply, CallError> {
    let (target, who) = (job.target, access.grantee());
    let (action, unchecked) = match access.agent {
        Some(webid) => (Action::Grant, access::check_webid(job.pod, webid).await?),
        None => (PodAction::SHARE_PUBLIC.action(), None),
    };
    let turn = turn.lock().await;
    let Changed { before, after, outcome, warning } = job.change().grant(access).await?;
    drop(turn);

    let mut reply = match outcome {
        Some(gained) => {
            let below = if target.is_container() { " and all that inherits from it" } else { "" };
            job.reply(("Gave", "give"), format!("{who} {gained} access to {target}{below}"))
        }
        None => {
            let modes = access.modes;
            Reply::new(format!("{who} already has {modes} access to {target}, so nothing changes."))
                .with_values([target.clone().into()])
        }
    };
    reply.version = job.dry_run.then(|| before.version());
    reply.warnings.extend(unchecked.into_iter().chain(warning));
    let is_copy = before.own.is_none() && after.own.is_some() && !after.system.inherits_from_all();
    reply.warnings.extend(after.above.first().filter(|_| is_copy).map(|above| {
        format!("The rules of {} are copied, so later changes there do not reach it.", above.target)
    }));

    let effective = after.effective()?;
    let mut doubts = effective.gaps.clone();
    if !effective.lacking(&who, access.modes, Way::is_certain).is_empty() {
        doubts.push(format!("A policy may deny {who} this access to {target} on some requests."));
    }
    // "Let Bob only read" and "let Bob edit" do not mean what a grant alone does.
    let held = effective.modes(&who, Reach::Itself, &Groups::default(), Way::is_certain);
    let further = held.beyond(access.modes);
    if !further.is_empty() && access.modes.beyond(Modes::from_iter([Mode::Read])).is_empty() {
        doubts.push(format!("{who} keeps {further} access too, which only a revoke takes away."));
    }
    if access.modes.has(Mode::Write) && !held.has(Mode::Read) {
        doubts.push(format!("{who} has no Read access, which editing a document needs too."));
    }
    let unreached = |Member { effective, has_own_rules, groups }: Member<'_>| {
        let member = &effective.target;
        let is_known = |way: &Way| !way.is_guess(groups);
        if has_own_rules && !effective.lacking(&who, access.modes, is_known).is_empty() {
            doubts.push(format!("{member} has rules of its own, so this does not reach it."));
        }
    };
    let gaps = members::inspect(job, &action, &after, &mut Groups::default(), unreached).await;
    reply.warnings.extend(members::abridged(doubts));
    reply
        .warnings
        .extend(members::abridged(gaps.into_iter().filter(|it| !effective.gaps.contains(it))));
    Ok(reply)
}
