//! Reading the policies of an ACR.

use std::collections::{BTreeMap, BTreeSet};

use symbolon_agent::CallError;
use symbolon_rdf::oxrdf::{NamedNodeRef, TermRef};
use symbolon_rdf::vocab::rdf;

use super::controls;
use crate::access::{Clause, Effective, Grantee, Matcher, Modes, Reach, Stored};
use crate::vocab::{self, acp};

/// Adds the policies of an ACR that govern the target, whether it is its own or a container's.
pub fn policies(acr: &Stored, effective: &mut Effective) -> Result<(), CallError> {
    let (graph, target) = (&acr.graph, effective.target.clone());
    for reach in [Reach::Itself, Reach::Members] {
        for triple in graph.triples_of(controls(reach)) {
            let is_about = |iri| graph.has(triple.subject, acp::RESOURCE, iri);
            let is_in_place = is_about(acr.target.iri());
            let is_own = if is_in_place { acr.target == target } else { is_about(target.iri()) };
            let says_whose = graph.objects_of(triple.subject, acp::RESOURCE).next().is_some();
            let reaches = match reach {
                _ if is_own || !says_whose && acr.target == target => vec![reach],
                Reach::Members => Reach::of(&target).to_vec(),
                Reach::Itself => continue,
            };
            // Community Solid Server goes by what an ACR says it is about, and ACP by where it is.
            let doubt = (!is_in_place).then(|| {
                let doubt = format!("the server applies an ACR that is not about {}", acr.target);
                Matcher::new(Grantee::Everyone, vec![doubt])
            });
            let mut reader = Reader { acr, effective: &mut *effective };
            for policy in reader.described(triple.object, acp::APPLY)? {
                if let Some(mut clause) = reader.policy(policy, &reaches)? {
                    clause.all_of.extend(doubt.clone());
                    reader.effective.add(clause)?;
                }
            }
        }
    }
    Ok(())
}

struct Reader<'a, 'e> {
    acr: &'a Stored,
    effective: &'e mut Effective,
}

impl<'a> Reader<'a, '_> {
    /// The values of a property. A node that another document describes is noted as a gap.
    fn described(
        &mut self,
        node: TermRef<'_>,
        property: NamedNodeRef<'_>,
    ) -> Result<Vec<TermRef<'a>>, CallError> {
        if self.is_elsewhere(node) {
            let (node, url) = (vocab::text(node), &self.acr.url);
            self.effective.gaps.push(format!("{url} refers to {node}, which was not read."));
        }
        let values = Vec::from_iter(self.acr.graph.objects_of(node, property));
        self.effective.count(values.len())?;
        Ok(values)
    }

    fn is_elsewhere(&self, node: TermRef<'_>) -> bool {
        let TermRef::NamedNode(iri) = node else { return false };
        iri.as_str().split('#').next() != Some(self.acr.url.as_str())
            && self.acr.graph.outgoing_of(node).next().is_none()
    }

    /// `None` if it can never be satisfied.
    fn policy(
        &mut self,
        node: TermRef<'_>,
        reaches: &[Reach],
    ) -> Result<Option<Clause>, CallError> {
        let clause = Clause {
            source: self.acr.target.clone(),
            allow: Modes::named(self.described(node, acp::ALLOW)?),
            deny: Modes::named(self.described(node, acp::DENY)?),
            all_of: self.matchers(node, acp::ALL_OF)?,
            any_of: self.matchers(node, acp::ANY_OF)?,
            none_of: self.matchers(node, acp::NONE_OF)?,
            reaches: reaches.to_vec(),
        };
        let is_satisfiable = clause.positive().next().is_some();
        Ok(is_satisfiable.then_some(clause))
    }

    fn matchers(
        &mut self,
        policy: TermRef<'_>,
        property: NamedNodeRef<'_>,
    ) -> Result<Vec<Matcher>, CallError> {
        self.described(policy, property)?.into_iter().map(|node| self.matcher(node)).collect()
    }

    fn matcher(&mut self, node: TermRef<'_>) -> Result<Matcher, CallError> {
        if self.is_elsewhere(node) {
            let condition = format!("they match {}", vocab::text(node));
            return Ok(Matcher::new(Grantee::Everyone, vec![condition]));
        }
        let mut attributes = BTreeMap::<_, Vec<_>>::new();
        for triple in self.acr.graph.outgoing_of(node) {
            self.effective.count(1)?;
            if triple.predicate != rdf::TYPE && !vocab::is_annotation(triple.predicate) {
                attributes.entry(triple.predicate).or_default().push(triple.object);
            }
        }
        let grantees = match attributes.remove(&acp::AGENT) {
            Some(agents) => agents.into_iter().map(grantee).collect(),
            None if attributes.is_empty() => BTreeSet::new(),
            None => [Grantee::Everyone].into(),
        };
        let conditions = attributes.into_iter().filter_map(|(key, values)| condition(key, &values));
        Ok(Matcher { grantees, conditions: conditions.collect() })
    }
}

fn grantee(agent: TermRef<'_>) -> Grantee {
    match agent {
        _ if agent == acp::PUBLIC_AGENT.into() => Grantee::Everyone,
        _ if agent == acp::AUTHENTICATED_AGENT.into() => Grantee::SignedIn,
        _ if agent == acp::CREATOR_AGENT.into() => Grantee::Other("the resource's creator".into()),
        _ if agent == acp::OWNER_AGENT.into() => Grantee::Other("the resource's owner".into()),
        _ => Grantee::Agent(vocab::text(agent)),
    }
}

/// What an attribute asks of a request, unless every request has that.
fn condition(attribute: NamedNodeRef<'_>, values: &[TermRef<'_>]) -> Option<String> {
    if attribute == acp::CLIENT && values.contains(&acp::PUBLIC_CLIENT.into()) {
        return None;
    }
    let name = attribute.as_str().strip_prefix(acp::NAMESPACE).unwrap_or(attribute.as_str());
    let values = BTreeSet::from_iter(values.iter().map(|value| vocab::text(*value)));
    Some(format!("the request's {name} is {}", Vec::from_iter(values).join(" or ")))
}
