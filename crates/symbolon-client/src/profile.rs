//! Following a WebID's profile to its agent.

use symbolon_rdf::oxrdf::{NamedNode, NamedNodeRef, TermRef};
use symbolon_rdf::vocab::rdf;
use symbolon_rdf::{Graph, Limits, Reader};
use symbolon_wire::ErrorCode;
use symbolon_wire::description::{AGENT_POINTERS, ad};
use url::{Position, Url};

use super::ClientError;
use super::catalog::{ACCEPT, syntax};
use crate::outbound::{Guarded, redacted};

/// The agents that the WebID names. There are none if the URL is no WebID.
pub(super) async fn agents_of(
    guarded: &Guarded,
    webid: &Url,
    limits: &Limits,
) -> Result<Vec<Url>, ClientError> {
    let profile = fetch_graph(guarded, webid, limits).await?;
    let named_by = |pointer: &str| {
        let triples = profile.triples_of(NamedNodeRef::new_unchecked(pointer));
        let own = triples.filter(|triple| url_of(triple.subject.into()).as_ref() == Some(webid));
        Vec::from_iter(own.filter_map(|triple| url_of(triple.object)))
    };
    let mut agents = AGENT_POINTERS.into_iter().map(named_by);
    Ok(agents.find(|agents| !agents.is_empty()).unwrap_or_default())
}

/// Where a WebID's one agent is, if its description names that WebID as its owner in return.
pub(super) async fn locate(
    guarded: &Guarded,
    webid: &Url,
    agents: &[Url],
    limits: &Limits,
) -> Result<Url, ClientError> {
    let refused = |cause: String| ClientError::new(ErrorCode::Denied, cause);
    let [agent] = agents else {
        let all = Vec::from_iter(agents.iter().map(redacted)).join(", ");
        return Err(refused(format!("the profile names several agents; ask one of {all}")));
    };
    let graph = fetch_graph(guarded, agent, limits)
        .await
        .map_err(|error| error.context("cannot read the description of the WebID's agent"))?;
    let name = redacted(agent);
    let subject = only(graph.subjects_of(rdf::TYPE, ad::AGENT_DESCRIPTION))
        .filter(|&subject| url_of(subject).as_ref() == Some(agent))
        .ok_or_else(|| refused(format!("{name} must describe one agent, which is itself")))?;
    let value_of = |property| only(graph.objects_of(subject, property)).and_then(url_of);
    if value_of(ad::OWNER).as_ref() != Some(webid) {
        return Err(refused(format!("the agent {name} does not name this WebID as its one owner")));
    }
    value_of(ad::URL)
        .ok_or_else(|| ClientError::upstream(format!("the agent {name} does not have one ad:url")))
}

async fn fetch_graph(guarded: &Guarded, url: &Url, limits: &Limits) -> Result<Graph, ClientError> {
    let reader = Reader::data(limits);
    let fetched = guarded.fetch(url, ACCEPT, reader.max_bytes()).await?;
    let unreadable = |error: &dyn std::error::Error| {
        ClientError::upstream(format!("{} cannot be read as RDF: {error}", redacted(&fetched.url)))
    };
    let base = NamedNode::new(&fetched.url[..Position::AfterQuery]);
    let reader = reader.with_base(base.map_err(|error| unreadable(&error))?);
    reader.graph(&fetched.body, syntax(&fetched)).map_err(|error| unreadable(&error))
}

/// IRIs are compared as URLs, since people leave out the slash after a host.
fn url_of(term: TermRef<'_>) -> Option<Url> {
    match term {
        TermRef::NamedNode(iri) => iri.as_str().parse().ok(),
        _ => None,
    }
}

fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}
