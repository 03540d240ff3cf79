//! When a request may go in words. Every way to words leads through [`Client::plain_words`].

use std::fmt::Display;

use symbolon_protocol::words::{Grammar, Source};
use symbolon_protocol::{Admitted, Intent};

use super::words::Words;
use super::{Client, ClientError, Remedy};
use symbolon_wire::ErrorCode;

/// Words that may be sent with no pin, and the one thing that they can mean.
#[derive(Debug, Clone)]
pub(super) struct PlainWords {
    pub(super) text: String,
    pub(super) intent: Intent,
}

impl Client {
    /// The words, if they may stand in for the intent; otherwise the reason why not.
    pub(super) fn plain_words(
        &self,
        words: Option<&Words>,
        requires_pin: bool,
    ) -> Result<PlainWords, ClientError> {
        let Some(words) = words else {
            return Err(refusal("a request in RDF has no words to fall back on"));
        };
        let action = words.resolution.intent().action();
        let type_iri = action.type_iri();
        // An agent that has shed the extension is held to all that it ever required.
        let scope = self.params.as_ref().map(|_| type_iri.as_str());
        if !action.only_reads() {
            Err(refusal(format!("{action} may change something, so it is never sent in words")))
        } else if requires_pin {
            Err(refusal("a pin was required for this request"))
        } else if self.catalog.requires(type_iri.as_str()) {
            Err(refusal(format!("its card requires a pin for {action}")))
        } else if self.catalog.missing().is_some() {
            Err(refusal("a protocol on its card cannot be had, and may require a pin"))
        } else if self.catalog.once_required(scope)? {
            Err(refusal("it once required a pin, so it is sent no words")
                .with_remedy(Remedy::Forget))
        } else {
            let doubt = "without a protocol or a translator the words could be read otherwise";
            exact_words(words).ok_or_else(|| refusal(doubt))
        }
    }

    /// Fails if the card has stopped requiring a pin for the request's action.
    pub(super) fn check_requirement(&self, request: &Admitted) -> Result<(), ClientError> {
        let Some(route_type) = request.route_type() else { return Ok(()) };
        let is_listed = self.catalog.find(request.hash()).is_some();
        let iri = route_type.as_str();
        if !is_listed || self.catalog.requires(iri) || !self.catalog.once_required(Some(iri))? {
            return Ok(());
        }
        let dropped =
            format!("the agent once required a pin for {iri}, and its card no longer does");
        Err(refusal(dropped).with_remedy(Remedy::Forget))
    }
}

fn refusal(why: impl Display) -> ClientError {
    ClientError::new(ErrorCode::UpgradeRequired, why)
}

/// Words that the built-in grammar alone reads as the request. Names and guesses do not travel, so
/// the exact sentence goes in place of words that rest on them.
fn exact_words(Words { text, resolution, is_literal }: &Words) -> Option<PlainWords> {
    let sentence = resolution.sentence();
    let text = if *is_literal { text } else { &sentence };
    let plain = Grammar::new().parse(text).into_result().ok()?;
    let is_same = resolution.source() == Source::Deterministic
        && plain.intent().action() == resolution.intent().action()
        && plain.sentence() == sentence;
    is_same.then(|| PlainWords { text: text.clone(), intent: plain.into_intent() })
}
