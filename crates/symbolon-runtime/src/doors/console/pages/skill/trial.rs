//! Trying a skill: the form, the call through the engine, and its outcome.

use maud::{Markup, html};
use symbolon_agent::Attachment;
use symbolon_protocol::Action;
use symbolon_rdf::media_type::is_json;

use super::inputs::{self, ROOT};
use super::{PIN, Skill};
use crate::doors::console::form::Form;
use crate::doors::console::view::content::content;
use crate::doors::console::view::{Section, outcome, path, text};
use crate::doors::console::viewer::Viewer;
use crate::doors::mcp::takes_content;
use crate::engine::{Outcome, State};
use crate::wire::{JsonPart, Reply, Request};

const CONTENT: &str = "content";
const MEDIA_TYPE: &str = "media-type";
const MESSAGE_ID: &str = "message-id";
const MODE: &str = "mode";
/// Set by the form that takes the whole request as JSON.
const AS_JSON: &str = "as-json";

/// What came of a form that was sent.
pub enum Trial {
    Answered { outcome: Box<Outcome>, is_dry_run: bool },
    NotSent(String),
}

impl Trial {
    pub async fn run(viewer: &Viewer, skill: &Skill, form: &Form) -> Self {
        let request = match request(skill, form) {
            Ok(request) => request,
            Err(cause) => return Self::NotSent(cause),
        };
        let (is_dry_run, id) = (request.dry_run, form.get(MESSAGE_ID).unwrap_or_default());
        // A form that is sent twice runs once. Its dry run leaves the id unused.
        let id = if is_dry_run || id.is_empty() { new_message_id() } else { id.to_owned() };
        match viewer.agent.call(viewer.caller().clone(), &id, request).await {
            Ok(outcome) => Self::Answered { outcome: outcome.into(), is_dry_run },
            Err(error) => Self::NotSent(error.to_string()),
        }
    }

    pub fn render(&self) -> Markup {
        html! {
            section.card.result id="result" tabindex="-1" aria-labelledby="result-title" {
                @match self {
                    Self::NotSent(cause) => {
                        h2 id="result-title" { "Not sent" }
                        p.notice.bad { (text::line(cause)) }
                    }
                    Self::Answered { outcome, is_dry_run } => {
                        h2 id="result-title" { "Answer " (outcome::badge(name_of(outcome, *is_dry_run))) }
                        (answer(outcome))
                    }
                }
            }
        }
    }
}

fn request(skill: &Skill, form: &Form) -> Result<Request, String> {
    let json = JsonPart::new(inputs::arguments(&skill.arguments, form)?);
    let mut request =
        Request::from(json.under(*skill.protocol.hash()).for_skill(&skill.route.name));
    request.dry_run = form.get(MODE) != Some("run") || subscribes(skill);
    request.attachment = match (form.get(CONTENT), form.get(MEDIA_TYPE)) {
        (Some(text), Some(media_type)) => Some(Attachment::new(text.to_owned(), media_type.trim())),
        (Some(_), None) => return Err("The content needs a media type.".to_owned()),
        (None, _) => None,
    };
    Ok(request)
}

/// A subscription would outlast the page, with nobody to hear of its events.
fn subscribes(skill: &Skill) -> bool {
    skill.protocol.actions().contains(&Action::Subscribe)
}

fn new_message_id() -> String {
    uuid::Uuid::now_v7().to_string()
}

fn name_of(outcome: &Outcome, is_dry_run: bool) -> &'static str {
    match (outcome.error(), outcome.state) {
        (Some(code), _) => code.as_str(),
        (None, State::Completed) if is_dry_run => "dry-run",
        (None, State::Completed) => "completed",
        (None, State::Canceled) => "canceled",
        (None, _) => "input-required",
    }
}

fn answer(outcome: &Outcome) -> Markup {
    html! {
        @if let Some(status) = outcome.status() {
            p { (text::lines(&status.text)) }
            @if let Some(details) = &status.details {
                (content(details.to_string().as_bytes(), "application/json"))
            }
        }
        @if let Some(waiting) = outcome.approval() {
            p { a href=(path(Section::Approvals, &waiting.id)) { "Follow the request" } }
        }
        @for each in outcome.replies() { (reply(each)) }
        @if let Some(receipt) = &outcome.receipt {
            p { a href=(path(Section::Activity, receipt)) { "See the receipt" } }
        }
    }
}

fn reply(reply: &Reply) -> Markup {
    let envelope = content(reply.envelope.text.as_bytes(), reply.envelope.syntax.media_type());
    html! {
        @if let Some(summary) = &reply.summary { p { (text::lines(summary)) } }
        @for warning in &reply.warnings { p.notice.warn { (text::lines(warning)) } }
        @match &reply.attachment {
            Some(attachment) => {
                (content(attachment.bytes(), attachment.media_type()))
                @if !is_json(attachment.media_type()) { details { summary { "Envelope" } (envelope) } }
            }
            None => (envelope),
        }
    }
}

/// A form with an input for each field, and one that takes the whole request as JSON.
pub fn forms(viewer: &Viewer, skill: &Skill, sent: &Form) -> Markup {
    let (root, is_json) = (&skill.arguments, sent.get(AS_JSON).is_some());
    let kept = sent.get(ROOT).filter(|_| !inputs::has_secret(root));
    let whole = html! {
        input type="hidden" name=(AS_JSON) value="1";
        label.field {
            span { "Arguments" }
            (inputs::textarea(ROOT, kept, Some(&inputs::sample(root).to_string())))
        }
    };
    html! {
        (form(viewer, skill, sent, inputs::inputs(root, sent)))
        @if !root.members.is_empty() {
            details open[is_json] { summary { "Write the arguments as JSON" } (form(viewer, skill, sent, whole)) }
        }
    }
}

fn form(viewer: &Viewer, skill: &Skill, sent: &Form, inputs: Markup) -> Markup {
    html! {
        form method="post" action={ (skill.path) "#result" } {
            (viewer.form_key())
            input type="hidden" name=(MESSAGE_ID) value=(new_message_id());
            input type="hidden" name=(PIN) value=(skill.protocol.hash());
            (inputs)
            @if takes_content(&skill.protocol, &skill.schema) {
                label.field { span { "Content" } (inputs::textarea(CONTENT, sent.get(CONTENT), None)) }
                label.field {
                    span { "Its media type" }
                    input name=(MEDIA_TYPE) value=[sent.get(MEDIA_TYPE)] autocapitalize="off";
                    span.hint { "such as text/plain or text/turtle" }
                }
            }
            div.actions {
                // The Enter key presses the first button.
                button name=(MODE) value="dry-run" { "Dry run" }
                @if !subscribes(skill) { button.primary name=(MODE) value="run" { "Run" } }
            }
        }
    }
}
