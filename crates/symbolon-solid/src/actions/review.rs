//! Who has access to a resource, and what is shared with a person.

use symbolon_agent::{Attachment, CallError, Reply};
use symbolon_rdf::oxrdf::{NamedNode, NamedNodeRef};

use super::Job;
use super::members::{self, Member, abridged};
use crate::access::{Effective, Grantee, Groups, Modes, Reach, RuleSet, Way};
use crate::content::counted;
use crate::{PodAction, Target};

/// How many members of groups are named.
const MOST_MEMBERS: usize = 500;

/// The values are the WebIDs and the groups that have access, or may have.
pub async fn who_has_access(job: Job<'_>) -> Result<Reply, CallError> {
    let (effective, mut groups) = (Effective::of(job.pod, job.target).await?, Groups::default());
    groups.look_up(&effective, job.pod, &**job.scope).await;
    let mut grantees = effective.grantees();
    let mut warnings = effective.gaps.clone();
    let members = grantees.iter().filter_map(|group| groups.members(group)).flatten();
    let mut members = Vec::from_iter(members.take(MOST_MEMBERS + 1).cloned());
    if members.len() > MOST_MEMBERS {
        members.truncate(MOST_MEMBERS);
        warnings.push(format!("Only {MOST_MEMBERS} members of groups are named."));
    }
    grantees.extend(members);

    let (mut lines, mut holders) = (Vec::new(), Vec::new());
    for who in grantees {
        // What a class has is said of the class, and not again of each person.
        let mut ways = effective.ways(&who, &groups);
        ways.retain(|way| !way.is_common() && !way.is_guess(&groups));
        lines.extend(ways.iter().map(|way| format!("{who}: {}", way.describe_briefly())));
        lines.extend(exception(&effective, &who, &groups));
        if !ways.iter().all(Way::is_certain) {
            warnings.push(format!("The access of {who} has a condition that was not evaluated."));
        }
        if !ways.is_empty() {
            let is_collective = matches!(who, Grantee::Group(_) | Grantee::Other(_));
            if is_collective && groups.members(&who).is_none() {
                warnings.push(format!("It could not be read who counts as {who}."));
            }
            holders.push(who);
        }
    }
    let iris = holders.iter().filter_map(|who| match who {
        Grantee::Agent(iri) | Grantee::Group(iri) => NamedNode::new(iri).ok(),
        _ => None,
    });
    let mut summary = format!("Access to {} is given to {}.", job.target, census(&holders));
    if job.target.is_container() {
        summary.push_str(" What is in it may have rules of its own.");
    }
    Ok(report(summary, iris.collect(), &lines, warnings))
}

/// The values are the resources to which they have access, or may have.
pub async fn shared_with(job: Job<'_>, agent: NamedNodeRef<'_>) -> Result<Reply, CallError> {
    let (target, who) = (job.target, Grantee::Agent(agent.as_str().to_owned()));
    let rules = RuleSet::read(job.pod, target).await?;
    let (effective, mut groups) = (rules.effective()?, Groups::default());
    groups.look_up(&effective, job.pod, &**job.scope).await;

    let mut found = Vec::<(Target, Vec<Way>)>::new();
    let mut note = |Member { effective, groups, .. }: Member<'_>| {
        found.push((effective.target.clone(), effective.ways(&who, groups)));
    };
    note(Member { effective: &effective, has_own_rules: rules.own.is_some(), groups: &groups });
    let gaps = members::inspect(job, &PodAction::SHARED.action(), &rules, &mut groups, note).await;

    let looked_at = found.len();
    found.retain(|(_, ways)| !ways.is_empty());
    found.sort_by(|one, other| one.0.cmp(&other.0));
    let lines = found.iter().flat_map(|(resource, ways)| {
        ways.iter().map(move |way| format!("{resource}: {}", way.describe_briefly()))
    });
    let lines = Vec::from_iter(lines);
    let doubtful = found.iter().filter(|(_, ways)| !ways.iter().any(Way::is_certain)).count();
    let perhaps = (doubtful > 0).then(|| format!(", and perhaps to {doubtful} more"));
    let summary = format!(
        "{who} has access to {} of {} looked at in {target}{}.",
        found.len() - doubtful,
        counted(looked_at, "resource"),
        perhaps.unwrap_or_default()
    );
    let values = found.into_iter().map(|(resource, _)| resource.into()).collect();
    Ok(report(summary, values, &lines, effective.gaps.into_iter().chain(gaps).collect()))
}

/// Says what somebody is denied that their class has, as ACP can.
fn exception(effective: &Effective, who: &Grantee, groups: &Groups) -> Option<String> {
    let class = who.class()?;
    let denied = Reach::of(&effective.target).iter().flat_map(|&reach| {
        let held = |who| effective.modes(who, reach, groups, Way::is_certain);
        held(&class).beyond(held(who)).iter()
    });
    let denied = Modes::from_iter(denied);
    (!denied.is_empty()).then(|| format!("{who}: may be denied {denied}, unlike others"))
}

/// "2 WebIDs, 1 group and everyone".
fn census(holders: &[Grantee]) -> String {
    let people = holders.iter().filter(|it| matches!(it, Grantee::Agent(_))).count();
    let groups = holders.iter().filter(|it| matches!(it, Grantee::Group(_))).count();
    let counts = [(people, "WebID"), (groups, "group")].into_iter().filter(|(count, _)| *count > 0);
    let others = holders.iter().filter(|it| !matches!(it, Grantee::Agent(_) | Grantee::Group(_)));
    let counts = counts.map(|(count, noun)| counted(count, noun));
    match Vec::from_iter(counts.chain(others.map(Grantee::to_string))).split_last() {
        None => "nobody".to_owned(),
        Some((only, [])) => only.clone(),
        Some((last, others)) => format!("{} and {last}", others.join(", ")),
    }
}

fn report(
    summary: String,
    values: Vec<NamedNode>,
    lines: &[String],
    warnings: Vec<String>,
) -> Reply {
    let mut reply = Reply::new(summary).with_values(values).private();
    reply.warnings = abridged(warnings);
    let text = String::from_iter(lines.iter().flat_map(|line| [line.as_str(), "\n"]));
    reply.attachment =
        (!text.is_empty()).then(|| Attachment::new(text, "text/plain; charset=utf-8"));
    reply
}
