//! Revoke, and the report of what access is left.

use symbolon_agent::{CallError, CallErrorKind, Reply};
use symbolon_protocol::Mode;
use symbolon_rdf::oxrdf::NamedNodeRef;
use tokio::sync::Mutex;

use super::{Job, members};
use crate::pod::Race;
use crate::vocab::{acl, foaf};
use crate::wac::{Access, Acl, Inheritance, Modes, Rules};
use crate::{Target, revoke_action};

pub async fn revoke(
    job: Job<'_>,
    mut access: Access<'_>,
    turn: &Mutex<()>,
) -> Result<Reply, CallError> {
    if access.modes.is_empty() {
        access.modes = Mode::ALL.into_iter().collect();
    }
    let turn = turn.lock().await;
    let mut race = Race::default();
    let mut reply = loop {
        if let Some(reply) = attempt(job, access, &mut race).await? {
            break reply;
        }
    };
    drop(turn);
    let left = |member: &Target, rules: Rules| remaining(member, access.agent, &rules, None);
    reply.warnings.extend(members::with_own_rules(job, &revoke_action(), left).await);
    Ok(reply)
}

/// `None` if another change came first.
async fn attempt(
    job: Job<'_>,
    access: Access<'_>,
    race: &mut Race,
) -> Result<Option<Reply>, CallError> {
    let Job { pod, target, .. } = job;
    let acl = Acl::read(pod, target).await?;
    let Some(mut rules) = acl.rules() else {
        let Inheritance { container, rules, .. } = acl.required_inheritance(pod).await?;
        return Ok(Some(unchanged(job, access, &rules, Some(&container))));
    };
    let is_controller = rules.given_to(acl::AGENT, access.agent).has(Mode::Control);
    let lost = rules.revoke(access);
    if lost.is_empty() {
        return Ok(Some(unchanged(job, access, &rules, None)));
    }
    // An agent may control a resource and yet not see the rules above it.
    let inheritance = match acl.inheritance(pod).await {
        Err(error) if error.kind() == CallErrorKind::Denied => None,
        inheritance => inheritance?,
    };
    if is_controller {
        protect_owner(target, access.agent, inheritance.as_ref())?;
    }
    acl.check(&rules)?;
    let restored = inheritance.filter(|inherited| rules.is_same_as(&inherited.rules));
    if !job.dry_run {
        let written =
            if restored.is_some() { acl.delete(pod).await } else { acl.write(pod, &rules).await };
        if !race.is_won(written?).await? {
            return Ok(None);
        }
    }
    let container = restored.map(|inherited| inherited.container);
    let again = container.as_ref().map(|it| format!(", which then inherits from {it} again"));
    let what = format!(
        "{lost} access of {} to {target}{}",
        access.agent.as_str(),
        again.unwrap_or_default()
    );
    let mut reply = job.reply(("Took away the", "take away the"), what);
    reply.warnings = remaining(target, access.agent, &rules, container.as_ref());
    Ok(Some(reply))
}

/// Whoever is in control above a resource, or may be, is taken for its owner.
fn protect_owner(
    target: &Target,
    agent: NamedNodeRef<'_>,
    above: Option<&Inheritance>,
) -> Result<(), CallError> {
    if above
        .is_some_and(|above| !above.container_rules.given_to(acl::AGENT, agent).has(Mode::Control))
    {
        return Ok(());
    }
    let agent = agent.as_str();
    let why =
        format!("{agent} controls {target} as its owner does, and an owner is never locked out");
    Err(CallError::new(CallErrorKind::Denied, why))
}

fn unchanged(job: Job<'_>, access: Access<'_>, rules: &Rules, container: Option<&Target>) -> Reply {
    let (target, agent) = (job.target, access.agent.as_str());
    let mut reply = Reply::new(format!(
        "{target} has no such rule of its own for {agent}, so nothing changes."
    ));
    reply.warnings = remaining(target, access.agent, rules, container);
    reply.with_values([target.clone().into()])
}

/// Each way in which the agent has access under these rules.
fn remaining(
    target: &Target,
    agent: NamedNodeRef<'_>,
    rules: &Rules,
    container: Option<&Target>,
) -> Vec<String> {
    let from = container.map(|it| format!(", inherited from {it}")).unwrap_or_default();
    let sentence = |modes: Modes, how: &str| {
        let agent = agent.as_str();
        (!modes.is_empty())
            .then(|| format!("{agent} still has {modes} access to {target}{how}{from}."))
    };
    let certain = [
        sentence(rules.given_to(acl::AGENT, agent), ""),
        sentence(rules.given_to(acl::AGENT_CLASS, foaf::AGENT), " as everyone does"),
        sentence(
            rules.given_to(acl::AGENT_CLASS, acl::AUTHENTICATED_AGENT),
            " as anyone logged in does",
        ),
    ];
    let groups =
        rules.groups().map(|(group, modes)| sentence(modes, &format!(" if they are in {group}")));
    certain.into_iter().chain(groups).flatten().collect()
}
