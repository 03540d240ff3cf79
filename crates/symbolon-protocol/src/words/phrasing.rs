//! An intent as one plain sentence, which the grammar reads back as exactly that intent.

use symbolon_rdf::oxrdf::NamedNodeRef;

use super::addresses::{bare_address, is_absolute, party_likeness};
use super::grading::narrowing;
use super::spelling::{self, closing_quote};
use super::vocabulary::REVOKE;
use crate::{Action, Intent, Parameter};

/// `verb` is the word for an action that a protocol brought.
pub(super) fn sentence(intent: &Intent, verb: Option<&str>) -> String {
    let action = intent.action();
    let target = intent.target().map(|iri| address(iri, narrowing(intent).is_some()));
    let recipient = intent.recipient().map(|iri| address(iri, party_likeness(iri.as_str()) < 0));
    let (target, recipient) = (target.unwrap_or_default(), recipient.unwrap_or_default());
    let parameters: Vec<_> = intent.parameters().iter().map(parameter).collect();
    let parameters = parameters.join(" ");
    let after =
        |word, text: &str| if text.is_empty() { String::new() } else { format!("{word} {text}") };
    let (with, modes) = (after("with", &parameters), modes(intent));
    let request = match action {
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

fn joined(parts: &[&str]) -> String {
    parts.iter().copied().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
}

fn modes(intent: &Intent) -> String {
    let names: Vec<_> = intent.modes().iter().map(|mode| mode.name().to_lowercase()).collect();
    match names.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => names.concat(),
    }
}

/// An IRI, in angle brackets if it would not be read whole, or only as a guess, without them.
fn address(iri: NamedNodeRef<'_>, is_doubtful: bool) -> String {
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
