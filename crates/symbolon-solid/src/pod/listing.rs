//! The members of a container, and what the container says of them.

use chrono::{DateTime, Utc};
use http::header::{CONTENT_TYPE, LAST_MODIFIED};
use symbolon_agent::CallError;
use symbolon_rdf::Graph;
use symbolon_rdf::media_type::essence;
use symbolon_rdf::oxrdf::{NamedNodeRef, TermRef};
use symbolon_rdf::vocab::rdf;

use super::{Answer, Pod};
use crate::{Target, TargetError, vocab};

/// A container, as it was when it was read.
pub struct Listing {
    /// Its ordinary members, in order.
    pub members: Vec<Target>,
    /// Other URLs at which the server gives some of those, and under which they may have rules.
    pub aliases: Vec<Target>,
    /// Whether it has members whose names are refused as targets.
    pub has_unusable_names: bool,
    /// Whether it holds nothing at all, not even a member with a name that is refused.
    pub is_empty: bool,
    pub answer: Answer,
    container: Target,
    graph: Graph,
}

/// A resource, with what is known of it. Servers differ in what they tell.
#[derive(Clone)]
pub struct Member {
    pub url: Target,
    pub media_type: Option<String>,
    pub size: Option<u64>,
    pub modified: Option<DateTime<Utc>>,
}

impl Pod {
    pub async fn list(&self, container: &Target) -> Result<Listing, CallError> {
        let answer = self.get_turtle(container.as_str()).await?.ok()?;
        let graph = answer.graph(&self.limits)?;
        let mut members =
            Vec::from_iter(contained(&graph).filter_map(|iri| container.member(iri.as_str())));
        members.sort();
        members.dedup();
        let aliases = self.aliases_among(container, &members).await?;
        for member in &mut members {
            *member = unaliased(container, member.clone(), &aliases);
        }
        members.sort();
        let has_unusable_names = contained(&graph)
            .any(|iri| Target::parse(iri.as_str()).is_err_and(|why| why != TargetError::Auxiliary));
        let is_empty = graph.triples_of(vocab::CONTAINS).next().is_none();
        let container = container.clone();
        Ok(Listing { members, aliases, has_unusable_names, is_empty, answer, container, graph })
    }

    /// Those of the sorted members that are listed under another name than they were given. A server
    /// does that to all such names or to none, so one is tried.
    async fn aliases_among(
        &self,
        container: &Target,
        members: &[Target],
    ) -> Result<Vec<Target>, CallError> {
        let meant = |member: &Target| container.member(member.escaped_once().as_str());
        let unlisted = |member| meant(member).filter(|it| members.binary_search(it).is_err());
        match members.iter().find_map(unlisted) {
            Some(first) if !self.head(&first).await?.is_missing() => {
                Ok(members.iter().filter(|it| unlisted(it).is_some()).cloned().collect())
            }
            _ => Ok(Vec::new()),
        }
    }
}

fn unaliased(container: &Target, member: Target, aliases: &[Target]) -> Target {
    let alias = aliases.binary_search(&member).ok();
    alias.and_then(|_| container.member(member.escaped_once().as_str())).unwrap_or(member)
}

impl Listing {
    /// Its ordinary members, in order, each with what the listing says of it.
    pub fn described(&self) -> Vec<Member> {
        let describe = |iri: NamedNodeRef<'_>| {
            let url = self.container.member(iri.as_str())?;
            let url = unaliased(&self.container, url, &self.aliases);
            let literal = |property| match self.graph.objects_of(iri, property).next()? {
                TermRef::Literal(literal) => Some(literal.value()),
                _ => None,
            };
            let by_class = || {
                self.graph.objects_of(iri, rdf::TYPE).find_map(|class| match class {
                    TermRef::NamedNode(class) => {
                        class.as_str().strip_prefix(vocab::MEDIA_TYPES)?.strip_suffix("#Resource")
                    }
                    _ => None,
                })
            };
            let is_document = !url.is_container();
            Some(Member {
                url,
                media_type: literal(vocab::FORMAT)
                    .or_else(by_class)
                    .filter(|_| is_document)
                    .map(essence),
                size: literal(vocab::SIZE).filter(|_| is_document).and_then(|it| it.parse().ok()),
                modified: literal(vocab::MODIFIED).and_then(|time| time.parse().ok()),
            })
        };
        let mut members = Vec::from_iter(contained(&self.graph).filter_map(describe));
        members.sort_by(|one, other| one.url.cmp(&other.url));
        members.dedup_by(|one, other| one.url == other.url);
        members
    }
}

impl Member {
    /// Fills in what the listing left out of a document, from the answer to a request for it.
    pub fn complete(&mut self, answer: &Answer) {
        let modified =
            answer.header(LAST_MODIFIED).and_then(|it| DateTime::parse_from_rfc2822(it).ok());
        self.media_type = self.media_type.take().or(answer.header(CONTENT_TYPE).map(essence));
        self.size = self.size.or(answer.content_length());
        self.modified = self.modified.or(modified.map(|time| time.to_utc()));
    }
}

fn contained(graph: &Graph) -> impl Iterator<Item = NamedNodeRef<'_>> {
    graph.triples_of(vocab::CONTAINS).filter_map(|triple| match triple.object {
        TermRef::NamedNode(iri) => Some(iri),
        _ => None,
    })
}
