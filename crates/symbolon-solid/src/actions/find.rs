//! Find: by name and by text, through inner containers.

use futures::stream::{self, StreamExt};
use symbolon_agent::{CallError, CallErrorKind, Reply};
use symbolon_protocol::Intent;
use symbolon_rdf::{TermKind, text};
use tokio::time::{Instant, timeout_at};

use super::skipped::{Cause, Skipped};
use super::tree::Tree;
use super::{Job, PARALLEL_REQUESTS};
use crate::content::{counted, is_textual};
use crate::order::TEXT;
use crate::parameters::{self, LIMIT};
use crate::pod::{Answer, Member};
use crate::{Entries, Entry, PodAction, Target, media_type_by_name};

const NAME: &str = "name";
const DEFAULT_LIMIT: usize = 50;
/// Names come with listings, so many can be compared.
const MOST_NAMES: usize = 10_000;
/// Each document costs a request, and a line in the receipt.
const MOST_DOCUMENTS: usize = 500;
const LARGEST_DOCUMENT: u64 = 2 << 20;
const MOST_BYTES: usize = 64 << 20;
/// An excerpt's length, and how much of it comes before the match, in characters.
const EXCERPT: (usize, usize) = (160, 60);

/// What is looked for, [folded].
pub struct Sought {
    name: Option<String>,
    text: Option<String>,
    limit: usize,
}

/// A resource that matches, with an excerpt if its text does.
type Match = (Member, Option<String>);

/// The outcome of a search for text.
#[derive(Default)]
struct Findings {
    matches: Vec<Match>,
    fetched: Vec<Target>,
    /// How many of those proved to be text.
    searched: usize,
}

impl Sought {
    pub const PARAMETERS: &[&str] = &[NAME, TEXT, LIMIT];

    pub fn new(intent: &Intent) -> Result<Self, CallError> {
        let name = parameters::single(intent, NAME)?.map(folded);
        let text = parameters::single(intent, TEXT)?.map(folded);
        let mut given = name.iter().chain(&text).peekable();
        if given.peek().is_none() || given.any(String::is_empty) {
            let why = "find needs name=\"…\" or text=\"…\", and neither may be empty";
            return Err(CallError::new(CallErrorKind::Incomplete, why));
        }
        Ok(Self { name, text, limit: parameters::limit(intent, DEFAULT_LIMIT)? })
    }

    /// A `*` separates words as a space does, so `*.pdf` finds what people mean by it.
    fn fits_name(&self, member: &Member) -> bool {
        let name = folded(&member.url.name());
        self.name.iter().flat_map(|words| words.split([' ', '*'])).all(|word| name.contains(word))
    }
}

pub async fn find(job: Job<'_>, sought: Sought) -> Result<Reply, CallError> {
    let Job { pod, target, .. } = job;
    if job.dry_run {
        pod.head(target).await?.ok()?;
        return Ok(job.reply(("Searched", "search"), target));
    }
    let deadline = Instant::now() + pod.time_limit;
    let Tree { mut members, mut skipped, .. } =
        Tree::read(job, &PodAction::FIND.action(), MOST_NAMES, deadline).await?;
    let mut searched = counted(members.len(), "name");
    members.retain(|member| sought.fits_name(member));
    let mut fetched = Vec::new();
    let mut matches = match &sought.text {
        None => Vec::from_iter(members.into_iter().map(|member| (member, None))),
        Some(phrase) => {
            let documents = readable(members, &mut skipped);
            let findings = search(job, documents, phrase, deadline, &mut skipped).await;
            (searched, fetched) = (counted(findings.searched, "document"), findings.fetched);
            findings.matches
        }
    };

    let total = matches.len();
    matches.truncate(sought.limit);
    let found = counted(total, "result");
    let mut reply = Reply::new(format!("Found {found} in {searched} below {target}."));
    reply.sources.extend(fetched.into_iter().map(Into::into));
    reply.warnings.extend(skipped.warnings());
    if total > sought.limit {
        reply.warnings.push(format!("Results are cut off after {}.", sought.limit));
    }
    reply.values.extend(matches.iter().map(|(member, _)| member.url.clone().into()));
    let entry = |(member, excerpt): Match| Entry {
        excerpt,
        ..Entry::new(target.path_to(&member.url), member)
    };
    let entries = matches.into_iter().map(entry).collect();
    let entries = Entries { entries, total, next: None, not_searched: skipped.phrases().collect() };
    Ok(reply.with_attachment(entries.to_attachment()?).private())
}

/// The documents that are worth fetching, by what the listings say.
fn readable(members: Vec<Member>, skipped: &mut Skipped) -> Vec<Member> {
    let mut documents = Vec::new();
    for member in members.into_iter().filter(|member| !member.url.is_container()) {
        let media_type = member.media_type.as_deref().or(media_type_by_name(member.url.as_str()));
        if media_type.is_some_and(|media_type| !is_textual(media_type)) {
            skipped.add(Cause::NotText, member.url);
        } else if member.size > Some(LARGEST_DOCUMENT) {
            skipped.add(Cause::TooLarge, member.url);
        } else if documents.len() == MOST_DOCUMENTS {
            skipped.add(Cause::OverLimit, member.url);
        } else {
            documents.push(member);
        }
    }
    documents
}

async fn search(
    job: Job<'_>,
    documents: Vec<Member>,
    phrase: &str,
    deadline: Instant,
    skipped: &mut Skipped,
) -> Findings {
    let (mut findings, mut bytes) = (Findings::default(), 0);
    let mut waiting = documents.into_iter();
    let fetch =
        |document: Member| async move { job.pod.get(document.url.as_str(), "*/*").await?.ok() };
    let mut answers = stream::iter(waiting.clone()).map(fetch).buffered(PARALLEL_REQUESTS);
    while bytes < MOST_BYTES
        && let Ok(Some(answer)) = timeout_at(deadline, answers.next()).await
        && let Some(mut document) = waiting.next()
    {
        if let Ok(answer) = &answer {
            bytes += answer.body.len();
            document.complete(answer);
            findings.fetched.push(document.url.clone());
        }
        let outcome = match &answer {
            Ok(answer) => first_match(job, answer, phrase),
            Err(error) if error.kind() == CallErrorKind::Limit => Err(Cause::TooLarge),
            Err(_) => Err(Cause::Unreadable),
        };
        findings.searched += usize::from(outcome.is_ok());
        match outcome {
            Ok(None) => {}
            Ok(excerpt) => findings.matches.push((document, excerpt)),
            Err(cause) => skipped.add(cause, document.url),
        }
    }
    waiting.for_each(|document| skipped.add(Cause::OverLimit, document.url));
    findings
}

/// RDF is searched in its literals, whose escapes and markup would otherwise decide.
fn first_match(job: Job<'_>, answer: &Answer, phrase: &str) -> Result<Option<String>, Cause> {
    if answer.body.len() as u64 > LARGEST_DOCUMENT {
        return Err(Cause::TooLarge);
    }
    if let Ok(graph) = answer.graph(&job.pod.limits) {
        let mut literals = graph.term_ids().filter(|&term| graph.kind(term) == TermKind::Literal);
        return Ok(literals.find_map(|literal| excerpt(graph.text(literal), phrase)));
    }
    let text = text::decode(&answer.body).ok();
    let text = text.filter(|text| is_textual(answer.media_type()) && !text.contains('\0'));
    Ok(excerpt(&text.ok_or(Cause::NotText)?, phrase))
}

/// The text around the phrase, on one line, if it is there.
fn excerpt(text: &str, phrase: &str) -> Option<String> {
    let (line, (length, lead)) = (on_one_line(text), EXCERPT);
    let mut offset = 0;
    let found = lower_case(&line).find(phrase)?;
    // A letter's lower case may have another length.
    let before = line.chars().take_while(|letter| {
        offset += letter.to_lowercase().map(char::len_utf8).sum::<usize>();
        offset <= found
    });
    let start = before.count().saturating_sub(lead);
    let mut rest = line.chars().skip(start);
    let kept: String = rest.by_ref().take(length).collect();
    let mark = |is_cut: bool| if is_cut { "…" } else { "" };
    Some([mark(start > 0), &kept, mark(rest.next().is_some())].concat())
}

/// Text as it is compared: neither case nor the kind and amount of space matters.
fn folded(text: &str) -> String {
    lower_case(&on_one_line(text))
}

/// Letter by letter, since `str::to_lowercase` treats a sigma by where it stands.
fn lower_case(text: &str) -> String {
    text.chars().flat_map(char::to_lowercase).map(|it| if it == 'ς' { 'σ' } else { it }).collect()
}

fn on_one_line(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ")
}
