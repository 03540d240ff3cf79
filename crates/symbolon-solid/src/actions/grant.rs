//! Grant.

use symbolon_agent::{CallError, Reply};
use symbolon_protocol::Action;
use tokio::sync::Mutex;

use super::{Job, members};
use crate::Target;
use crate::pod::Race;
use crate::wac::{Access, Acl, Inheritance, Rules};

pub async fn grant(job: Job<'_>, access: Access<'_>, turn: &Mutex<()>) -> Result<Reply, CallError> {
    let turn = turn.lock().await;
    let mut reply = add_rule(job, access).await?;
    drop(turn);
    let unreached = |member: &Target, mut rules: Rules| {
        let warning = || format!("{member} has rules of its own, so this does not reach it.");
        Vec::from_iter((!rules.grant(access).is_empty()).then(warning))
    };
    reply.warnings.extend(members::with_own_rules(job, &Action::List, unreached).await);
    Ok(reply)
}

async fn add_rule(job: Job<'_>, access: Access<'_>) -> Result<Reply, CallError> {
    let Job { pod, target, .. } = job;
    let (agent, mut race) = (access.agent.as_str(), Race::default());
    loop {
        let acl = Acl::read(pod, target).await?;
        access.modes.iter().try_for_each(|mode| acl.resource.require(mode))?;
        let (mut rules, copied_from) = match acl.rules() {
            Some(rules) => (rules, None),
            None => {
                let Inheritance { container, rules, .. } = acl.required_inheritance(pod).await?;
                (rules, Some(container))
            }
        };
        let gained = rules.grant(access);
        if gained.is_empty() {
            let said = format!(
                "{agent} already has {} access to {target}, so nothing changes.",
                access.modes
            );
            return Ok(Reply::new(said).with_values([target.clone().into()]));
        }
        acl.check(&rules)?;
        if job.dry_run || race.is_won(acl.write(pod, &rules).await?).await? {
            let below = if target.is_container() { " and all that inherits from it" } else { "" };
            let what = format!("{agent} {gained} access to {target}{below}");
            let mut reply = job.reply(("Gave", "give"), what);
            reply.warnings.extend(copied_from.map(|container| {
                format!(
                    "The rules of {container} are copied, so later changes there do not reach it."
                )
            }));
            return Ok(reply);
        }
    }
}
