//! Reading a request's words, with the agent's names where the words need them.

use symbolon_protocol::PinnedProtocol;
use symbolon_protocol::words::{Grade, Grammar, Missing, Names, Reading, Resolution, Source};
use symbolon_rdf::Limit;
use symbolon_wire::{ErrorCode, Wording};

use super::channel::Fault;
use super::{Client, ClientError, StepKind};

/// Words that have one reading.
#[derive(Debug, Clone)]
pub(super) struct Words {
    pub(super) text: String,
    pub(super) resolution: Resolution,
    /// Whether the text alone says all of it, with no guess, name or later answer.
    pub(super) is_literal: bool,
}

impl Client {
    /// `completion` is the answer to what an earlier reading of the text lacked.
    pub(super) async fn read_words(
        &self,
        text: &str,
        completion: Option<&(Missing, String)>,
        protocols: &[PinnedProtocol],
    ) -> Result<Words, ClientError> {
        self.limits.check(Limit::TextBytes, text.len())?;
        let read = |grammar: &Grammar| match completion {
            Some((missing, answer)) => grammar.complete(missing, answer),
            None => grammar.read(text),
        };
        let mut grammar =
            protocols.iter().fold(Grammar::new().with_limits(&self.limits), Grammar::with_protocol);
        let mut reading = read(&grammar);
        let is_exact = matches!(&reading, Reading::Resolved(it) if it.grade() == Grade::Exact);
        if !is_exact && let Some(names) = self.names().await {
            grammar = grammar.with_names(names);
            reading = read(&grammar);
        }
        if let (Reading::Unknown(_), None, Some(translator)) =
            (&reading, completion, &self.translator)
        {
            reading = grammar.parse_or_translate(text, translator.as_ref()).await;
        }
        match reading {
            Reading::Resolved(resolution) => {
                let is_literal = is_exact && completion.is_none();
                Ok(Words { text: text.to_owned(), resolution, is_literal })
            }
            Reading::Refused(reason) => Err(ClientError::unresolved(&reason, "")),
            // The protocol that could not be had may be the one with the verb.
            Reading::Unknown(reason) => Err(self
                .catalog
                .missing()
                .unwrap_or_else(|| ClientError::unresolved(&reason, &self.examples()))),
        }
    }

    /// The root and names that the agent lets this caller use. They are never remembered, as a
    /// stale name would send a change to the wrong place.
    pub async fn names(&self) -> Option<Names> {
        if !self.has_credentials || self.params.is_none() {
            return None;
        }
        match self.channel.names().await {
            Ok(names) => Some(names),
            // An agent need not have the route.
            Err(Fault::Known(error)) if error.code() == ErrorCode::UpstreamFailed => None,
            Err(fault) => {
                let why = format!("the words are read without the agent's names: {fault}");
                self.steps.report(StepKind::Warning, why);
                None
            }
        }
    }

    /// What the agent's receipt is to say of the words.
    pub(super) fn wording(&self, words: &Words) -> Wording {
        let is_translated = words.resolution.source() == Source::Translated;
        let asked = self.translator.as_ref().filter(|_| is_translated);
        Wording::new(&words.text, asked.map(|it| it.name().to_string()))
    }
}
