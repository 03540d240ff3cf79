//! Query. Pods have no search endpoint, so documents are fetched and their terms compared here.

use std::borrow::Cow;
use std::collections::HashSet;

use futures::stream::{self, StreamExt};
use http::StatusCode;
use symbolon_agent::{Attachment, CallError, CallErrorKind, Reply};
use symbolon_protocol::{Action, Parameter};
use symbolon_rdf::oxrdf::{NamedNode, TermRef};
use symbolon_rdf::{Graph, GraphBuilder, Prefixes, Syntax, TermId, TermKind, text, write};

use super::skipped::{Cause, Skipped};
use super::{Job, PARALLEL_REQUESTS};
use crate::Target;
use crate::content::{check_size, counted, is_textual, rdf_syntax};
use crate::order::TEXT;
use crate::parameters::LIMIT;
use crate::pod::Answer;

/// Each member costs a request, and a call has to end while its caller still waits.
const MOST_MEMBERS: usize = 500;
/// Each filter is a pass over the triples.
const MOST_FILTERS: usize = 16;

/// Finds the subjects that have every one of some properties.
pub struct Search<'a> {
    filters: Vec<&'a Parameter>,
    limit: usize,
}

impl<'a> Search<'a> {
    pub fn new(parameters: &'a [Parameter]) -> Result<Self, CallError> {
        let (limits, filters): (Vec<_>, _) = parameters.iter().partition(|it| it.key == LIMIT);
        if filters.len() > MOST_FILTERS {
            let why = format!("the query is over the limit of {MOST_FILTERS} filters");
            return Err(CallError::new(CallErrorKind::Limit, why));
        }
        let limit = match limits[..] {
            [] => Some(usize::MAX),
            [limit] => limit.value.parse().ok().filter(|limit| *limit > 0),
            _ => None,
        };
        let limit = limit
            .ok_or_else(|| CallError::unsupported("limit takes one whole number above zero"))?;
        Ok(Self { filters, limit })
    }

    fn matches(&self, graph: &Graph, subject: TermId) -> bool {
        let is_called = |term: TermId, name: &str| match graph.kind(term) {
            TermKind::Blank => false,
            TermKind::Literal => graph.text(term) == name,
            TermKind::Iri => {
                graph.text(term) == name
                    || graph.text(term).rsplit(['#', '/', ':']).next() == Some(name)
            }
        };
        self.filters.iter().all(|Parameter { key, value }| {
            graph.outgoing(subject).iter().any(|triple| {
                is_called(triple.predicate, key) && is_called(triple.object, value)
                    || key == TEXT
                        && graph.kind(triple.object) == TermKind::Literal
                        && contains(graph.text(triple.object), value)
            })
        })
    }

    /// Whether a document of this type is worth fetching. A server can find RDFa in a page, but
    /// would also turn Markdown into an empty graph, which would count as searched.
    fn can_read(&self, media_type: &str) -> bool {
        match self.is_for_text() {
            true => is_textual(media_type),
            false => {
                rdf_syntax(media_type).is_some()
                    || media_type.contains("html")
                    || media_type.ends_with("xml")
            }
        }
    }

    fn cause_of_skipping(&self) -> Cause {
        if self.is_for_text() { Cause::NotText } else { Cause::NotRdf }
    }

    /// Whether it asks only for words, which a document need not be RDF to have.
    fn is_for_text(&self) -> bool {
        !self.filters.is_empty() && self.filters.iter().all(|filter| filter.key == TEXT)
    }
}

fn contains(text: &str, words: &str) -> bool {
    text.len() >= words.chars().count() && text.to_lowercase().contains(&words.to_lowercase())
}

#[derive(Default)]
struct Findings {
    /// The matches that were kept: a blank node goes by its document.
    values: Vec<NamedNode>,
    descriptions: GraphBuilder,
    matches: usize,
    documents: usize,
    bytes: usize,
    warnings: Vec<String>,
    sources: Vec<NamedNode>,
    skipped: Skipped,
}

pub async fn query(job: Job<'_>, search: Search<'_>) -> Result<Reply, CallError> {
    let Job { pod, target, .. } = job;
    let mut findings = Findings::default();
    let documents = documents_of(job, &search, &mut findings).await?;
    if job.dry_run {
        pod.head(target).await?.ok()?;
        let documents = counted(documents.len(), "document");
        return Ok(job.reply(("Searched", "search"), format_args!("{documents} at {target}")));
    }
    // With no preference among the syntaxes, a pod has nothing to convert.
    let accept = Vec::from_iter(Syntax::ALL.iter().map(|syntax| syntax.media_type())).join(", ");
    let accept = if search.is_for_text() { "*/*" } else { &accept };
    let fetch =
        |document: Target| async move { (pod.get(document.as_str(), accept).await, document) };
    let mut answers = stream::iter(documents).map(fetch).buffered(PARALLEL_REQUESTS);
    while let Some((answer, document)) = answers.next().await {
        let answer = answer?;
        if answer.status.is_success() && target.is_container() {
            findings.sources.push(document.clone().into());
        }
        findings.bytes = findings.bytes.saturating_add(answer.body.len());
        check_size(findings.bytes, &pod.limits)?;
        if search.is_for_text()
            && let Some(text) = text_of(&answer)
        {
            findings.search_text(&search, &document, &text);
            continue;
        }
        let graph = match graph_of(job, answer) {
            Ok(Some(graph)) => graph,
            Ok(None) if target.is_container() => {
                findings.skipped.add(search.cause_of_skipping(), document);
                continue;
            }
            Ok(None) => {
                return Err(CallError::unsupported(format!(
                    "{target} is not RDF, so it cannot be searched"
                )));
            }
            Err(error) if target.is_container() && error.kind() != CallErrorKind::Limit => {
                findings.warnings.push(format!("Not searched: {error}."));
                continue;
            }
            Err(error) => return Err(error),
        };
        findings.search(&search, &document, &graph);
    }
    Ok(findings.into_reply(&search))
}

/// The target or, of a container, the documents that the caller may search.
async fn documents_of(
    job: Job<'_>,
    search: &Search<'_>,
    findings: &mut Findings,
) -> Result<Vec<Target>, CallError> {
    let Job { pod, target, .. } = job;
    if !target.is_container() {
        return Ok(vec![target.clone()]);
    }
    let allowed =
        findings.skipped.usable_members(job, &Action::Query, target, &pod.list(target).await?);
    let (allowed, others): (Vec<_>, Vec<_>) = allowed
        .into_iter()
        .partition(|it| it.media_type.as_deref().is_none_or(|held| search.can_read(held)));
    others
        .into_iter()
        .for_each(|other| findings.skipped.add(search.cause_of_skipping(), other.url));
    let (containers, documents): (Vec<_>, Vec<_>) =
        allowed.into_iter().map(|member| member.url).partition(Target::is_container);
    if documents.len() > MOST_MEMBERS {
        let why = format!("{target} is over the limit of {MOST_MEMBERS} documents for one query");
        return Err(CallError::new(CallErrorKind::Limit, why));
    }
    if !containers.is_empty() {
        findings.warnings.push(format!(
            "Not searched: {} inside {target}.",
            counted(containers.len(), "container")
        ));
    }
    Ok(documents)
}

/// `None` unless the document is text that is not RDF.
fn text_of(answer: &Answer) -> Option<Cow<'_, str>> {
    let media_type = answer.media_type();
    let is_text = is_textual(media_type) && rdf_syntax(media_type).is_none();
    (answer.status.is_success() && is_text).then(|| text::decode(&answer.body).ok())?
}

/// `None` if the document is not RDF.
fn graph_of(job: Job<'_>, answer: Answer) -> Result<Option<Graph>, CallError> {
    if matches!(answer.status, StatusCode::NOT_ACCEPTABLE | StatusCode::NOT_IMPLEMENTED) {
        return Ok(None);
    }
    let answer = answer.ok()?;
    rdf_syntax(answer.media_type()).map(|_| answer.graph(&job.pod.limits)).transpose()
}

impl Findings {
    fn search_text(&mut self, search: &Search<'_>, document: &Target, text: &str) {
        self.documents += 1;
        if search.filters.iter().all(|filter| contains(text, &filter.value)) {
            self.matches += 1;
            self.values.extend((self.matches <= search.limit).then(|| document.clone().into()));
        }
    }

    fn search(&mut self, search: &Search<'_>, document: &Target, graph: &Graph) {
        self.documents += 1;
        let subjects = graph.term_ids().filter(|&term| !graph.outgoing(term).is_empty());
        let mut pending = Vec::new();
        for subject in subjects.filter(|&subject| search.matches(graph, subject)) {
            self.matches += 1;
            if self.matches <= search.limit {
                pending.push(subject);
                self.values.push(match graph.term(subject) {
                    TermRef::NamedNode(iri) => iri.into_owned(),
                    _ => document.clone().into(),
                });
            }
        }
        let (mut described, mut seen) = (GraphBuilder::new(), HashSet::new());
        while let Some(node) = pending.pop() {
            let triples = if seen.insert(node) { graph.outgoing(node) } else { &[] };
            for &triple in triples {
                described.insert(graph.triple(triple));
                pending.extend(Some(triple.object).filter(|&it| graph.kind(it) == TermKind::Blank));
            }
        }
        self.descriptions.merge(&described.build());
    }

    fn into_reply(mut self, search: &Search<'_>) -> Reply {
        let (results, documents) =
            (counted(self.matches, "result"), counted(self.documents, "document"));
        let mut reply = Reply::new(format!("Found {results} in {documents}.")).private();
        if self.matches > search.limit {
            self.warnings.push(format!("Results are cut off after {}.", search.limit));
        }
        let mut seen = HashSet::new();
        reply.values.extend(self.values.into_iter().filter(|value| seen.insert(value.clone())));
        (reply.warnings, reply.sources) = (self.warnings, self.sources);
        reply.warnings.extend(self.skipped.warnings());
        let turtle = write::turtle(&self.descriptions.build(), &Prefixes::common());
        reply.with_attachment(Attachment::new(turtle, Syntax::Turtle.media_type()))
    }
}
