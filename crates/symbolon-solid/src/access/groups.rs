//! The members of the groups that rules name.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use symbolon_agent::Scope;
use symbolon_protocol::Action;
use symbolon_rdf::Graph;
use symbolon_rdf::oxrdf::{NamedNodeRef, TermRef};
use tokio::time::{Instant, timeout};

use super::clause::Truth;
use super::{Effective, Grantee};
use crate::pod::Pod;
use crate::vocab::vcard;
use crate::{Target, oidc};

/// How many groups one call looks up, and for how long in all.
const MOST_GROUPS: usize = 32;
const LOOKUP_TIME: Duration = Duration::from_secs(10);

/// The groups that one call has looked up.
#[derive(Default)]
pub struct Groups {
    /// `None` if it could not be read.
    by_name: BTreeMap<Grantee, Option<Group>>,
    time_spent: Duration,
}

struct Group {
    members: BTreeSet<Grantee>,
    /// Community Solid Server reads a group with no credentials, and so ignores a private one.
    is_public: bool,
}

impl Groups {
    /// Reads each group that is public on an allowed origin, or that the caller may read.
    pub async fn look_up(&mut self, effective: &Effective, pod: &Pod, scope: &dyn Scope) {
        for grantee in effective.grantees() {
            let Grantee::Group(iri) = &grantee else { continue };
            if self.by_name.len() < MOST_GROUPS && !self.by_name.contains_key(&grantee) {
                let (start, left) = (Instant::now(), LOOKUP_TIME.saturating_sub(self.time_spent));
                let group = timeout(left, read(iri, pod, scope)).await.ok().flatten();
                self.time_spent += start.elapsed();
                self.by_name.insert(grantee, group);
            }
        }
    }

    pub fn members(&self, group: &Grantee) -> Option<&BTreeSet<Grantee>> {
        self.get(group).map(|group| &group.members)
    }

    pub(super) fn includes(&self, group: &Grantee, who: &Grantee) -> Truth {
        match self.get(group) {
            _ if !matches!(who, Grantee::Agent(_)) => Truth::No,
            Some(group) if !group.members.contains(who) => Truth::No,
            Some(group) if group.is_public => Truth::Yes,
            _ => Truth::Maybe,
        }
    }

    /// Why it is not known whether somebody counts as a member. This continues "if".
    pub(super) fn condition(&self, group: &Grantee) -> String {
        match group {
            _ if self.get(group).is_some() => "the server reads a group that is not public".into(),
            Grantee::Group(_) => format!("they are in {group}"),
            _ => format!("they are {group}"),
        }
    }

    fn get(&self, group: &Grantee) -> Option<&Group> {
        self.by_name.get(group)?.as_ref()
    }
}

async fn read(iri: &str, pod: &Pod, scope: &dyn Scope) -> Option<Group> {
    let name = NamedNodeRef::new(iri).ok()?;
    let group = |graph: Graph, is_public| {
        let members = graph.objects_of(name, vcard::HAS_MEMBER).filter_map(|member| match member {
            TermRef::NamedNode(webid) => Some(Grantee::Agent(webid.as_str().to_owned())),
            _ => None,
        });
        Group { members: members.collect(), is_public }
    };
    if let Some(anonymous) = &pod.elsewhere.anonymous
        && let Ok(graph) = oidc::public_graph(&**anonymous, iri).await
    {
        return Some(group(graph, true));
    }
    let document = Target::parse(iri.split('#').next()?).ok()?;
    if !pod.root.covers(&document) || !scope.allows(&Action::Read, document.iri()) {
        return None;
    }
    let answer = pod.get_turtle(document.as_str()).await.ok()?.ok().ok()?;
    Some(group(answer.graph(&pod.limits).ok()?, false))
}
