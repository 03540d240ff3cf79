//! Reading a caller's words. The agent has nobody to ask, so it refuses a change that its grammar
//! had to guess.

use symbolon_protocol::Intent;
use symbolon_protocol::words::{Cause, Grade, Grammar, Reading, Reason, Resolution, Source};
use symbolon_rdf::text::printable_line;

use super::{Caller, Engine, Refusal, Route, Trace};
use crate::wire::ErrorCode;

impl Engine {
    /// Whether the grammar alone reads the words as a request for one of the agent's routes.
    pub(crate) fn understands(&self, words: &str) -> bool {
        self.grammar.read(words).intent().is_some_and(|intent| self.route_of(intent).is_some())
    }

    pub(super) async fn read_words(
        &self,
        caller: &Caller,
        words: &str,
        trace: &mut Trace,
    ) -> Result<Intent, Refusal> {
        if let Reading::Resolved(found) = self.grammar.read(words)
            && found.grade() == Grade::Exact
        {
            trace.draft.words(words, None);
            return Ok(found.into_intent());
        }
        let grammar = self.grammar.clone().with_names(self.names_for(caller));
        let mut reading = self.read_unattended(&grammar, words);
        // A model costs money, so it is not asked for a caller who could use no answer.
        let translator = (self.translator.as_deref())
            .filter(|_| matches!(reading, Reading::Unknown(_)) && self.policy.knows(caller));
        trace.draft.words(words, translator.map(|translator| translator.name()));
        if let Some(translator) = translator {
            self.metrics.translations.inc();
            reading = grammar.parse_or_translate(words, translator).await;
        }
        let found = reading.into_result().map_err(|reason| self.refuse_words(&reason))?;
        trace.reading = Some(describe(&found));
        Ok(found.into_intent())
    }

    /// The grammar takes a protocol's own action for a change, but its route may only read.
    fn read_unattended(&self, grammar: &Grammar, words: &str) -> Reading {
        let only_reads =
            |intent: &Intent| self.route_of(intent).is_some_and(|it| it.traits.is_read_only);
        let reading = grammar.read(words);
        let is_guessed_change = matches!(&reading, Reading::Resolved(found)
            if found.needs_confirmation() && !only_reads(found.intent()));
        if is_guessed_change { grammar.parse(words) } else { reading }
    }

    fn route_of(&self, intent: &Intent) -> Option<&Route> {
        self.routes.of_type(intent.action().type_iri()).map(|route| &**route)
    }

    fn refuse_words(&self, reason: &Reason) -> Refusal {
        let mut refusal = match reason.cause() {
            Cause::Unconfirmed => {
                Refusal::new(ErrorCode::Unresolved, format!("Nothing was done: {reason}."))
            }
            _ => Refusal::of_words(reason, &self.routes.names()),
        };
        // It ends the text with no full stop, so that it can be copied.
        if let Some(suggestion) = reason.suggestion() {
            refusal.status.text += &format!(" Suggestion: {}", printable_line(suggestion));
        }
        refusal
    }
}

/// How words were read, with whatever was guessed.
fn describe(found: &Resolution) -> String {
    let mut doubts: Vec<_> = found.guesses().iter().map(ToString::to_string).collect();
    if found.source() == Source::Translated {
        doubts.push("a translator read them".to_owned());
    }
    let doubts =
        if doubts.is_empty() { String::new() } else { format!(" ({})", doubts.join("; ")) };
    format!("The words were read as: {}{doubts}.", printable_line(&found.sentence()))
}
