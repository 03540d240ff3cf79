//! An intent as one plain sentence, which the grammar reads back as exactly that intent.

use symbolon_rdf::oxrdf::NamedNodeRef;

use super::addresses::{bare_address, is_absolute, party_likeness};
use super::grading::narrowing;
use super::pod::PodVerb;
use super::spelling::{self, closing_quote};
use super::vocabulary::REVOKE;
use crate::{Action, Intent, Parameter};

/// `verb` is the word for an action that a protocol brought.
pub(super) fn sentence(intent: &Intent, verb: Option<&str>) -> String {
    let action = intent.action();
    let target = intent.target().map(|iri| address(iri, narrowing(intent).is_some()));
    let recipient = intent.recipient().map(|iri| address(iri, party_likeness(iri.as_str()) < 0));
    let (target, recipient) = (target.unwrap_or_default(), recipient.unwrap_or_default());
    let parameters = parameters(intent.parameters());
    let (with, modes) = (after("with", &parameters), modes(intent));
    let on_pod = PodVerb::of(action).and_then(|it| it.sentence(intent, &target, &recipient));
    let request = match action {
        _ if let Some(request) = on_pod => request,
        Action::Grant => joined(&["give", &recipient, &modes, "access to", &target, &with]),
        _ if action.type_iri() == REVOKE => {
            joined(&["revoke", &modes, "access to", &target, &after("from", &recipient), &with])
        }
        Action::Append => joined(&["append", &parameters, "to", &target]),
        Action::Query => joined(&["search", &target, &after("for", &parameters)]),
        Action::Subscribe if target.is_empty() => joined(&["subscribe to", &parameters]),
        Action::Subscribe => joined(&["subscribe to", &target, &with]),
        _ => {
            let (recipient, modes) = (after("for", &recipient), after("in mode", &modes));
            joined(&[verb.unwrap_or(action.name()), &target, &recipient, &modes, &with])
        }
    };
    match intent.agent() {
        Some(agent) => format!("on behalf of {}, {request}", address(agent, false)),
        None => request,
    }
}

/// The text after a word, or nothing if there is no text.
pub(super) fn after(word: &str, text: &str) -> String {
    if text.is_empty() { String::new() } else { format!("{word} {text}") }
}

pub(super) fn parameters(all: &[Parameter]) -> String {
    all.iter().map(parameter).collect::<Vec<_>>().join(" ")
}

pub(super) fn joined(parts: &[&str]) -> String {
    parts.iter().copied().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
}

pub(super) fn modes(intent: &Intent) -> String {
    let names: Vec<_> = intent.modes().iter().map(|mode| mode.name().to_lowercase()).collect();
    match names.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => names.concat(),
    }
}

/// An IRI, in angle brackets if it would not be read whole, or only as a guess, without them.
pub(super) fn address(iri: NamedNodeRef<'_>, is_doubtful: bool) -> String {
    let text = iri.as_str();
    if !is_doubtful && is_absolute(text) && bare_address(text, None) == text {
        text.to_owned()
    } else {
        iri.to_string()
    }
}

fn parameter(Parameter { key, value }: &Parameter) -> String {
    let is_plain = spelling::key(&format!("{key}=")) == Some(key.as_str()) && !is_absolute(key);
    format!("{}={}", if is_plain { key.clone() } else { quoted(key) }, quoted(value))
}

/// Text in the first quotation marks that give it back.
fn quoted(text: &str) -> String {
    let escaped = format!("\"{}\"", text.replace('"', "\\\""));
    let reads_back = |quotation: &String| {
        let opening = quotation.chars().next().unwrap_or('"');
        let found = closing_quote(opening).and_then(|it| spelling::quoted(quotation, opening, it));
        found.is_some_and(|(_, length)| length == quotation.len())
            && spelling::unquote(quotation) == text
    };
    let choices = [escaped.clone(), format!("“{text}”"), format!("«{text}»")];
    choices.into_iter().find(reads_back).unwrap_or(escaped)
}
