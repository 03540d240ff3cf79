//! Append: a member to a container, triples to RDF, or lines to text.

use http::header::LOCATION;
use http::{Method, StatusCode};
use symbolon_agent::{CallError, CallErrorKind, Reply};
use symbolon_protocol::Mode;
use symbolon_rdf::media_type::essence;
use symbolon_rdf::{Graph, Reader, TermKind, text, write};

use super::Job;
use super::version::{self, PRESENT, Seen};
use crate::content::{self, Body, Content, counted, rdf_syntax};
use crate::pod::{Only, Race};

const VERB: (&str, &str) = ("Added", "add");

pub async fn append(job: Job<'_>, body: Body<'_>) -> Result<Reply, CallError> {
    let Job { pod, target, .. } = job;
    if target.is_container() {
        return add_member(job, body.prepare(target, None, &pod.limits)?).await;
    }
    let head = pod.head(target).await?;
    if head.is_forbidden() && !job.dry_run && job.expected_version.is_none() {
        // A patch needs Append alone, which does not let the agent look first.
        let content = body.prepare(target, None, &pod.limits)?;
        if content.graph.is_some() {
            return add_triples(job, &content).await;
        }
    }
    let head = head.ok()?;
    let held = head.media_type();
    if rdf_syntax(held).is_some() {
        head.require(Mode::Append)?;
        add_triples(job, &body.prepare(target, Some(held), &pod.limits)?).await
    } else if essence(held).starts_with("text/") {
        head.require(Mode::Write)?;
        add_lines(job, body).await
    } else {
        let held = essence(held);
        Err(CallError::unsupported(format!(
            "{target} is {held}, and only RDF and text can be added to"
        )))
    }
}

async fn add_member(job: Job<'_>, content: Content) -> Result<Reply, CallError> {
    let Job { pod, target, .. } = job;
    job.check_version(PRESENT)?;
    let mut reply = job.reply(VERB, format_args!("a member to {target} ({content})"));
    reply.warnings.extend(content.warning.clone());
    if job.dry_run {
        pod.head(target).await?.ok()?.require(Mode::Append)?;
        let reply =
            content.text().into_iter().fold(reply, |it, text| it.with_text_change("", text));
        return Ok(reply.with_version(PRESENT));
    }
    let written =
        pod.upload(Method::POST, target.as_str(), Only::Always, &content.body).await?.ok()?;
    let location = written.header(LOCATION).and_then(|location| written.resolve(location));
    let member = location.and_then(|location| target.member(location.as_str()));
    let member = member
        .ok_or_else(|| CallError::bad_reply(format!("{target} did not name its new member")))?;
    reply.values = vec![member.into()];
    Ok(reply)
}

async fn add_triples(job: Job<'_>, content: &Content) -> Result<Reply, CallError> {
    let Job { pod, target, .. } = job;
    // A patch holds triples alone, so whatever else the content says would be lost.
    let reader = Reader::data(&pod.limits).strict().with_base(target.clone().into());
    let syntax = rdf_syntax(content.body.media_type());
    let syntax =
        syntax.ok_or_else(|| CallError::unsupported(format!("{target} takes only RDF")))?;
    let graph = reader.graph(content.body.bytes(), syntax);
    let graph = graph.map_err(|error| content::unreadable(syntax, &error))?;
    if graph.is_empty() {
        return Err(CallError::unsupported("the content holds no triple to add"));
    }
    let mut reply = job.reply(VERB, format_args!("{} to {target}", counted(graph.len(), "triple")));
    let seen = match job.dry_run || job.expected_version.is_some() {
        true => Some(Seen::read(job).await?),
        false => None,
    };
    // Without a condition, a patch creates a missing document.
    let only = match seen.as_ref().filter(|_| job.expected_version.is_some()) {
        Some(seen) => pod.condition(&seen.answer)?,
        None => Only::IfPresent,
    };
    reply.warnings.extend(only.warning());
    if let Some(seen) = seen.as_ref().filter(|_| job.dry_run) {
        // The server chooses the layout, so this shows only what is added.
        return Ok(seen.preview(job, reply, |old| Some(joined(old, &write::n_triples(&graph)))));
    }
    let (media_type, patch) = patch(&graph);
    let written =
        pod.write(Method::PATCH, target.as_str(), only, (media_type, patch.into())).await?;
    if written.status == StatusCode::PRECONDITION_FAILED && seen.is_none() {
        let why = format!("{target} does not exist, so check the URL or create it");
        return Err(CallError::new(CallErrorKind::Conflict, why));
    }
    written.ok().map(|_| reply)
}

/// A fixed frame around serialised terms: none of the caller's text reaches it unparsed.
fn patch(graph: &Graph) -> (&'static str, String) {
    let triples = write::n_triples(graph);
    // Community Solid Server refuses blank nodes in an N3 Patch, and takes them in SPARQL.
    if graph.term_ids().any(|term| graph.kind(term) == TermKind::Blank) {
        return ("application/sparql-update", format!("INSERT DATA {{\n{triples}}}\n"));
    }
    let prefix = "@prefix solid: <http://www.w3.org/ns/solid/terms#> .";
    (
        "text/n3",
        format!("{prefix}\n_:patch a solid:InsertDeletePatch ; solid:inserts {{\n{triples}}} .\n"),
    )
}

async fn add_lines(job: Job<'_>, body: Body<'_>) -> Result<Reply, CallError> {
    let Job { pod, target, .. } = job;
    let attached;
    let added = match body {
        Body::Text(text) => Some(text.into()),
        Body::Attached(attachment) => {
            attached = content::whole(attachment, &pod.limits)?;
            text::decode(&attached).ok()
        }
    };
    let added = added.filter(|text| !text.contains('\0') && !text.is_empty());
    let added = added
        .ok_or_else(|| CallError::unsupported(format!("only text can be added to {target}")))?;
    let mut race = Race::default();
    loop {
        let seen = Seen::read_whole(job).await?;
        let old = &seen.answer;
        let old_text = str::from_utf8(&old.body).ok().filter(|text| !text.contains('\0'));
        let old_text = old_text.filter(|_| rdf_syntax(old.media_type()).is_none());
        let old_text = old_text.ok_or_else(|| {
            CallError::unsupported(format!(
                "{target} is not UTF-8 text, so adding to it would garble it"
            ))
        })?;
        let new = joined(old_text, &added);
        content::check_size(new.len(), &pod.limits)?;
        let only = pod.condition(old)?;
        let lines = counted(added.lines().count(), "line");
        let mut reply = job.reply(VERB, format_args!("{lines} to {target}"));
        reply.warnings.extend(only.warning());
        if job.dry_run {
            return Ok(seen.preview(job, reply, |_| Some(new)));
        }
        // Only a caller who knew what was there knows what is there now.
        reply.version = job.expected_version.map(|_| version::of_content(new.as_bytes()));
        let body = (old.media_type(), new.into());
        if race.is_won(pod.write(Method::PUT, target.as_str(), only, body).await?).await? {
            return Ok(reply);
        }
    }
}

/// Adds whole lines, which end as the document's own do.
fn joined(old: &str, added: &str) -> String {
    let line_end = if old.contains("\r\n") { "\r\n" } else { "\n" };
    let mut new = old.to_owned();
    if !old.is_empty() && !old.ends_with('\n') {
        new.push_str(line_end);
    }
    new.extend(added.lines().flat_map(|line| [line, line_end]));
    new
}
