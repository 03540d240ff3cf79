//! The passes over a request: the exact rules, then the likely ones, then the reason for neither.

use super::automaton::Automaton;
use super::english::{ENGLISH, WIDER};
use super::frame::Verb;
use super::grading::Grader;
use super::marks::{Mark, Parse};
use super::meaning::{Fault, Judge};
use super::pod::{DESTINATION, PodVerb};
use super::tokens::Sentence;
use super::walk::{Guessing, Run};
use super::{
    Cause, Grammar, Guess, GuessKind, Missing, Reason, Resolution, Slot, Source, mending, obstacles,
};
use crate::{Action, Mode};

/// The most tokens of a likely request. Quoted text is one token, however long it is.
const MOST_LIKELY_TOKENS: usize = 200;

/// Why a pass gave no reading.
enum Miss {
    /// The rules could not place the token at this index.
    Stuck(usize),
    Fault(Fault),
}

type Outcome = Result<(Parse, Action), Miss>;

impl Grammar {
    pub(super) fn resolve(&self, mut sentence: Sentence) -> Result<Resolution, Reason> {
        let sentence = &mut sentence;
        let mut outcome = self.pass(sentence, &ENGLISH.request, Guessing::Forbidden);
        // "Browse" and "find" list and query, unless a pod offers more under those words.
        let may_be_pods = |outcome: &Outcome| {
            self.vocabulary.has_pod_actions
                && matches!(outcome, Err(_) | Ok((_, Action::List | Action::Query)))
        };
        if may_be_pods(&outcome)
            && let Ok(found) = self.exact_on_pod(sentence)
        {
            outcome = Ok(found);
        }
        if outcome.is_err() && sentence.tokens.len() <= MOST_LIKELY_TOKENS {
            outcome = self.likely(sentence);
        }
        match outcome {
            Ok((parse, action)) => match obstacles::skipped(sentence, &parse) {
                Some(obstacle) => Err(obstacle),
                None => self.finish(sentence, &parse, action),
            },
            Err(Miss::Stuck(_) | Miss::Fault(Fault::Misfit)) => Err(self.explain(sentence)),
            Err(Miss::Fault(fault)) => Err(fault.reason(sentence)),
        }
    }

    fn likely(&self, sentence: &mut Sentence) -> Outcome {
        match self.vocabulary.has_pod_actions.then(|| self.likely_on_pod(sentence)) {
            Some(Ok(found)) => Ok(found),
            None | Some(Err(Fault::Misfit)) => {
                mending::mend(sentence);
                self.pass(sentence, &WIDER.request, Guessing::Allowed)
            }
            Some(Err(fault)) => Err(Miss::Fault(fault)),
        }
    }

    /// Runs some rules, with and without the protocol's verb that the sentence may hold.
    fn pass(&self, sentence: &Sentence, rules: &Automaton, guessing: Guessing) -> Outcome {
        let run = |sentence: &Sentence, brought| match rules.run(&sentence.tokens, guessing) {
            Run::Stuck(at) => Err(Miss::Stuck(at)),
            Run::Accepted(parses) => {
                let judge = Judge { sentence, vocabulary: &self.vocabulary, brought };
                let (parse, action) = judge.choose(&parses).map_err(Miss::Fault)?;
                Ok((parse.clone(), action))
            }
        };
        let built_in = run(sentence, None);
        if self.vocabulary.protocols.is_empty() {
            return built_in;
        }
        let mut marked = sentence.clone();
        let Some((verb, actions)) = self.vocabulary.mark_verb(&mut marked) else { return built_in };
        let brought = match run(&marked, actions.first().copied()) {
            Ok((_, found)) if actions.iter().any(|&action| *action != found) => {
                Err(Miss::Fault(Fault::TwoReadings))
            }
            other => other,
        };
        // A protocol's "discard" is not the grammar's. A phrase might hold a built-in verb, so it
        // counts only where there is no exact reading.
        let is_noun = matches!(brought, Err(Miss::Stuck(at)) if at < verb.end);
        let comes_first = !is_noun && (verb.len() == 1 || guessing == Guessing::Allowed);
        if comes_first || matches!(built_in, Err(Miss::Stuck(_))) { brought } else { built_in }
    }

    /// Grades the chosen parse, and asks for what it lacks.
    fn finish(
        &self,
        sentence: &Sentence,
        parse: &Parse,
        action: Action,
    ) -> Result<Resolution, Reason> {
        let judge = Judge { sentence, vocabulary: &self.vocabulary, brought: None };
        let intent = judge.intent(parse, action, &self.base);
        let mut found = self.resolution(intent, Source::Deterministic);
        let grader = Grader { sentence, parse, intent: &found.intent, verb: found.verb() };
        found.guesses = grader.guesses();
        let on_pod = PodVerb::of(found.intent.action());
        if on_pod.is_some_and(PodVerb::searches)
            && found.intent.target().is_none()
            && !parse.has(Mark::Unknown)
            && let Some(root) = self.vocabulary.names.root()
        {
            let what = "no container is named, so all of the pod is searched";
            found.guesses.push(Guess::whole(GuessKind::Address, what));
            found.intent = found.intent.with_target(root.into_owned());
        }
        let has_destination = found.intent.parameters().iter().any(|it| it.key == DESTINATION);
        if on_pod.is_some_and(PodVerb::transfers)
            && !(has_destination && found.intent.target().is_some())
        {
            // The destination depends on the target, so neither can be given later.
            let complaint = "needs a target and a destination, as in “move /a.txt to /old/”";
            return Err(self.lacking(sentence, parse, complaint));
        }
        if let Some(slot) = self.lack(&found, parse) {
            return Err(self.incomplete(sentence, parse, Missing { slot, partial: found }));
        }
        if *found.intent.action() == Action::Grant && found.intent.modes().is_empty() {
            let what = "no mode is named, so only read access is given";
            found.guesses.push(Guess::whole(GuessKind::Mode, what));
            found.intent = found.intent.with_modes([Mode::Read]);
        }
        Ok(found)
    }

    fn lack(&self, Resolution { intent, .. }: &Resolution, parse: &Parse) -> Option<Slot> {
        let verb = parse.frame.verb;
        let needs_target = || {
            let says_enough = verb == Some(Verb::Brought) || !intent.parameters().is_empty();
            !says_enough
                || parse.has(Mark::Unknown)
                || parse.has(Mark::Text)
                || self.vocabulary.needs_target(intent.action())
        };
        let needs_recipient =
            matches!(verb, Some(Verb::Grant | Verb::Revoke | Verb::Pod(PodVerb::Shared)));
        if needs_recipient && intent.recipient().is_none() {
            return Some(Slot::Recipient);
        }
        (intent.target().is_none() && needs_target()).then_some(Slot::Target)
    }

    fn incomplete(&self, sentence: &Sentence, parse: &Parse, missing: Missing) -> Reason {
        let complaint = match missing.slot {
            Slot::Recipient => "names no recipient; give their IRI",
            _ => "names no target; give its IRI",
        };
        self.lacking(sentence, parse, complaint).with_missing(missing)
    }

    fn lacking(&self, sentence: &Sentence, parse: &Parse, complaint: &str) -> Reason {
        let unknown = parse.marked(Mark::Unknown).next();
        let reason = unknown.and_then(|words| self.unknown_name(sentence.words(words)));
        reason.unwrap_or_else(|| Reason::at(Cause::Incomplete, sentence.text.trim(), complaint))
    }

    /// The reason for a request that no rule reads.
    fn explain(&self, sentence: &Sentence) -> Reason {
        let mut marked = sentence.clone();
        let has_verb = self.vocabulary.mark_verb(&mut marked).is_some();
        let has_root = self.vocabulary.names.root().is_some();
        let obstacle = obstacles::find(&marked).or_else(|| obstacles::unusable(sentence, has_root));
        obstacle.unwrap_or_else(|| {
            // The likely rules pass over words, so the others show better where the trouble is.
            let run =
                |sentence: &Sentence| ENGLISH.request.run(&sentence.tokens, Guessing::Allowed);
            let brought = if has_verb { run(&marked) } else { Run::Stuck(0) };
            match (run(sentence), brought) {
                (Run::Stuck(at), Run::Stuck(other)) => obstacles::stuck(sentence, at.max(other)),
                _ => Fault::Misfit.reason(sentence),
            }
        })
    }
}
