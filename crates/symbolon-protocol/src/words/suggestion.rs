//! The nearest sentence that would be read, for a request that was not.

use symbolon_rdf::oxrdf::NamedNode;

use super::addresses::{names_container, names_party, party_likeness};
use super::english::WIDER;
use super::frame::Note;
use super::marks::{Mark, Parse};
use super::meaning::Judge;
use super::tokens::Sentence;
use super::walk::{Guessing, Run};
use super::{Cause, Grade, Grammar, Source};
use crate::{Action, Intent, Mode};

/// How much of a request is searched for one that can be read. Any of its IRIs might be passed
/// over, so they multiply the readings.
const MOST_TOKENS: usize = 48;
const MOST_IRIS: usize = 3;

impl Grammar {
    /// A sentence with the request's own address that is read exactly. It is never a change that
    /// the request forbids, nor the whole where the request names a part: then it only reads.
    pub(super) fn suggest(&self, sentence: &Sentence, cause: Cause) -> Option<String> {
        let may_change = !matches!(cause, Cause::Negation | Cause::Part | Cause::Revocation);
        let is_fit = |intent: &Intent| match intent.action() {
            action if action.only_reads() => true,
            Action::Grant => may_change,
            // In "let B delete X" the verb is a mode, and words that were not read may name a part.
            Action::Delete if cause == Cause::Unrecognised => false,
            _ => may_change && !speaks_of_sharing(sentence),
        };
        let nearest =
            self.gist(sentence).filter(is_fit).or_else(|| self.grant(sentence).filter(is_fit));
        nearest
            .into_iter()
            .chain(self.look(sentence))
            .find_map(|intent| self.exact_sentence(intent))
    }

    /// The sentence of an intent, if it is read back as exactly that.
    pub(super) fn exact_sentence(&self, intent: Intent) -> Option<String> {
        let text = self.resolution(intent, Source::Deterministic).sentence();
        let found = self.resolve(self.sentence(&text)).ok()?;
        let is_same = found.grade() == Grade::Exact && found.sentence() == text;
        (is_same && self.is_within_limit(text.len())).then_some(text)
    }

    /// The request that is left when the fewest words around it are dropped.
    fn gist(&self, sentence: &Sentence) -> Option<Intent> {
        let mut sentence = sentence.clone();
        let brought = self.vocabulary.mark_verb(&mut sentence);
        let brought = brought.and_then(|(_, actions)| actions.first().copied());
        let end = sentence.iris.get(MOST_IRIS).map_or(MOST_TOKENS, |(at, _)| MOST_TOKENS.min(*at));
        sentence.tokens.truncate(end);
        let Run::Accepted(parses) = WIDER.gist.run(&sentence.tokens, Guessing::Allowed) else {
            return None;
        };
        let judge = Judge { sentence: &sentence, vocabulary: &self.vocabulary, brought };
        // The words that are dropped could have settled the sense of a verb: "drop X here".
        let is_sound = |parse: &&Parse| {
            let has_text = parse.frame.has(Note::Text);
            !parse.has(Mark::Unknown) && (has_text || !parse.has(Mark::Sense))
        };
        parses.iter().filter(is_sound).find_map(|parse| {
            let intent = judge.intent(parse, judge.check(parse).ok()?, &self.base);
            let lacks_mode = *intent.action() == Action::Grant && intent.modes().is_empty();
            let names_resource = !names_party(intent.target()?.as_str());
            names_resource.then(|| intent.with_modes(lacks_mode.then_some(Mode::Read)))
        })
    }

    /// The least grant, if the request speaks of sharing and names a person and a resource.
    fn grant(&self, sentence: &Sentence) -> Option<Intent> {
        let target = self.resource(sentence)?;
        let people = addresses(sentence).filter(|iri| **iri != target);
        let recipient = people.max_by_key(|iri| party_likeness(iri.as_str()))?.clone();
        let intent = Intent::new(self.base.mint(""), Action::Grant).with_target(target);
        speaks_of_sharing(sentence)
            .then(|| intent.with_recipient(recipient).with_modes([Mode::Read]))
    }

    /// A read or a listing of the resource that the request names, or else of the root.
    fn look(&self, sentence: &Sentence) -> Option<Intent> {
        let root = || self.vocabulary.names.root().map(NamedNode::from);
        let target = self.resource(sentence).or_else(root)?;
        let action = if names_container(target.as_str()) { Action::List } else { Action::Read };
        Some(Intent::new(self.base.mint(""), action).with_target(target))
    }

    fn resource(&self, sentence: &Sentence) -> Option<NamedNode> {
        addresses(sentence).min_by_key(|iri| party_likeness(iri.as_str()).max(0)).cloned()
    }
}

fn speaks_of_sharing(sentence: &Sentence) -> bool {
    sentence.tokens.iter().any(|token| WIDER.sharing.contains(token.symbol))
}

fn addresses<'a>(sentence: &'a Sentence) -> impl Iterator<Item = &'a NamedNode> {
    sentence.iris.iter().chain(&sentence.named).map(|(_, iri)| iri)
}
